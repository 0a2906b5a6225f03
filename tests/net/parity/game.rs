//! Abilities that wait for, and set off, many kinds of thing. Each counts its steps in `marks`.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! {
    pub(super) mod tag {
        State.Stunned, State.Casting, State.Tired, State.Blessed, State.Dead, State.Menu,
        Ability.Aim, Cue.Mark, Cue.Loop, Event.Ping, Event.Strike,
    }
}

#[derive(AttributeSet)]
pub(super) struct Score {
    #[gas(replicate)]
    pub(super) marks: f32,
    #[gas(default = 1)]
    pub(super) secret: f32,
    #[gas(replicate)]
    pub(super) rage: f32,
}

pub(super) const STUN: EffectId = EffectId::new("Stun");
pub(super) const HIT: EffectId = EffectId::new("Hit");
pub(super) const WARD: EffectId = EffectId::new("Ward");
pub(super) const BLESSING: EffectId = EffectId::new("Blessing");
const SPRINT: EffectId = EffectId::new("Sprint");
const TIRED: EffectId = EffectId::new("Tired");
const SWING: MontageId = MontageId::new("Swing");

fn mark<A>(cx: &mut AbilityCx<A>) -> AbilityResult {
    cx.add_base(Score::MARKS, 1.0)?;
    cx.fire_cue(tag::CUE_MARK)
}

/// Declares abilities from the body of `activate` and any other methods. All have the steps
/// `mark`, `aim` (which waits for a target and then marks) and `rest`.
macro_rules! abilities {
    ($($(#[$meta:meta])* $name:ident |$cx:ident| $body:block $({ $($more:tt)* })?)*) => {
        $(
            #[derive(Ability, Clone, Default, Serialize, Deserialize)]
            $(#[$meta])*
            pub(super) struct $name;

            #[ability_steps]
            impl $name {
                fn activate(&mut self, $cx: &mut AbilityCx<Self>) -> AbilityResult {
                    $body
                    Ok(())
                }

                fn mark(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    mark(cx)
                }

                fn aim(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    cx.wait_target().then(Self::MARK);
                    Ok(())
                }

                fn rest(&mut self, _: &mut AbilityCx<Self>) -> AbilityResult {
                    Ok(())
                }

                $($($more)*)?
            }
        )*

        fn register(builder: SchemaBuilder) -> SchemaBuilder {
            builder$(.ability::<$name>())*
        }
    };
}

abilities! {
    #[gas(tags(tag::ABILITY_AIM), cancelled_by(tag::STATE_MENU))]
    Aim |cx| { cx.wait_target().then(Self::MARK); }

    #[gas(cancels(tag::ABILITY_AIM), blocked_by(tag::STATE_STUNNED))]
    Dodge |cx| { mark(cx)?; }

    #[gas(instancing = per_activation)]
    Volley |cx| { cx.wait_repeat(ticks(4.0), 3).then(Self::MARK); }

    Tether |cx| { cx.wait_target().then(Self::TIE); } {
        fn tie(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
            if let Some(stun) = cx.apply(STUN, target)?.handle() {
                cx.wait_effect_removed(stun).then(Self::MARK);
            }
            Ok(())
        }
    }

    #[gas(target_blocked_by(tag::STATE_DEAD))]
    Gamble |cx| { cx.wait_target().then(Self::MARK); cx.random(); }

    /// Waits for the player on any roll but the one that a client is given.
    Whim |cx| { cx.wait_delay(ticks(2.0)).then(Self::ROLL); } {
        fn roll(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            if cx.random() != 0.5 {
                cx.wait_delay(ticks(30.0)).then(Self::AIM);
            }
            Ok(())
        }
    }

    /// The same, in its first step.
    Hunch |cx| { if cx.random() != 0.5 { cx.wait_target().then(Self::MARK); } }

    /// The same, in a copy that starts late.
    #[gas(net = server_initiated)]
    Omen |cx| { if cx.random() != 0.5 { cx.wait_target().then(Self::MARK); } }

    /// Its client's copy is over long before its server's copy asks for anything.
    #[gas(uncancellable)]
    Doom |cx| {
        if cx.is_authority() {
            cx.wait_delay(ticks(20.0)).then(Self::AIM);
            cx.wait_delay(ticks(60.0)).then(Self::FALL);
        } else {
            cx.wait_delay(ticks(1.0)).then(Self::REST);
        }
    } {
        fn fall(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult { mark(cx)?; cx.end() }
    }

    Ambush |cx| { cx.wait_event(tag::EVENT_PING).timeout(ticks(30.0), Self::AIM).then(Self::AIM); }

    Brace |cx| { cx.wait_event(tag::EVENT_PING).timeout(ticks(30.0), Self::MARK).then(Self::MARK); }

    #[gas(trigger(tag_added = tag::STATE_MENU), security = client_or_server)]
    Browse |cx| { mark(cx)?; }

    /// Asks afresh for a target each time that its rage changes.
    Fury |cx| { cx.wait_attribute(Score::RAGE).repeat().then(Self::ASK); } {
        fn ask(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_target().timeout(ticks(20.0), Self::REST).then(Self::STRIKE);
            Ok(())
        }

        fn strike(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.add_base(Score::MARKS, 1.0)?;
            cx.end()
        }
    }

    #[gas(owned_tags(tag::STATE_CASTING))]
    Glance |cx| { cx.wait_delay(ticks(30.0)).then(Self::MARK); } {
        fn can_activate(&self, cx: &mut CheckCx) -> Result<(), Refusal> {
            _ = cx.owner().value(Score::SECRET);
            Ok(())
        }
    }

    Riposte |cx| { cx.wait_effect_applied(HIT).then(Self::AIM); }

    Parry |cx| { cx.wait_effect_blocked(HIT).then(Self::AIM); }

    Listen |cx| {
        cx.wait_repeat(ticks(5.0), 12).then(Self::MARK);
        cx.wait_event(tag::EVENT_PING).then(Self::REST);
    }

    Sprint |cx| { cx.apply_self(SPRINT)?; }

    #[gas(trigger(tag_added = tag::STATE_TIRED))]
    Pant |cx| { cx.wait_delay(ticks(5.0)).then(Self::MARK); cx.wait_sync().then(Self::MARK); }

    #[gas(net = server_initiated)]
    Throw |cx| { cx.wait_montage(SWING).then(Self::HEAR); } {
        fn hear(&mut self, cx: &mut AbilityCx<Self>, signal: MontageSignal) -> AbilityResult {
            if signal == MontageSignal::Notify(tag::EVENT_STRIKE) { self.aim(cx) } else { Ok(()) }
        }
    }

    #[gas(input = 0, net = server_initiated)]
    Twice |cx| { cx.wait_press().then(Self::AIM); }

    #[gas(input = 0, net = server_initiated, cooldown = "30 ticks", trigger(input_held))]
    Pulse |cx| { cx.commit()?; mark(cx)?; }

    #[gas(input = 0, net = server_only, input_buffer = "20 ticks", tags(tag::ABILITY_AIM))]
    Toggle |cx| { cx.wait_press().then(Self::MARK); }

    #[gas(net = local_only, cancels(tag::ABILITY_AIM))]
    Menu |cx| { cx.activate::<Volley>()?; }

    #[gas(net = local_only)]
    Hint |cx| { cx.fire_cue(tag::CUE_MARK)?; }

    #[gas(net = local_only, trigger(tag_present = tag::STATE_BLESSED))]
    Halo |cx| { cx.add_cue(tag::CUE_LOOP)?; cx.stay(); }
}

pub(super) fn schema() -> Schema {
    let granting = |length, tag| Effect::timed(ticks(length)).grants([tag]);
    let builder = Schema::builder()
        .tags(tag::ALL)
        .set::<Score>()
        .effect(STUN, granting(10.0, tag::STATE_STUNNED))
        .effect(TIRED, granting(30.0, tag::STATE_TIRED))
        .effect(BLESSING, granting(5.0, tag::STATE_BLESSED))
        .effect(SPRINT, Effect::timed(ticks(30.0)).on_expire(TIRED))
        .effect(HIT, Effect::instant())
        .effect(WARD, Effect::infinite().immune_to(HIT.into()))
        .montage(
            SWING,
            Montage::new(ticks(40.0)).notify(tag::EVENT_STRIKE, ticks(8.0)),
        );
    register(builder).build().unwrap()
}
