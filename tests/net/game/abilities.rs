//! The abilities of the test game. None has any network code.

use super::*;
use gas_core::Spawning;

pub(crate) const TRIGGER: u32 = 0;
pub(crate) const COMBO: u32 = 1;
pub(crate) const GUN_COOLDOWN: u64 = 12;
pub(crate) const COMBO_STEPS: [&str; 5] = ["begin", "aimed", "paused", "pressed", "finished"];

/// Leaves a mark in an attribute and in a cue.
fn shoot<A>(cx: &mut AbilityCx<A>) -> AbilityResult {
    cx.add_base(Vitals::SHOTS, 1.0)?;
    cx.fire_cue(tag::CUE_SHOT)
}

/// Tells the engine of a step, and shoots unless the engine refuses.
fn perform<A>(cx: &mut AbilityCx<A>, step: &'static str) -> AbilityResult {
    if cx.ask(Reached(step))? {
        shoot(cx)
    } else {
        Err(Refusal::custom("vetoed").into())
    }
}

/// The event that has [`Use`] or [`Strike`] apply an effect.
pub(crate) fn using(effect: EffectId) -> GameplayEvent {
    let place = effects().iter().position(|(id, _)| *id == effect).unwrap();
    GameplayEvent::default().with_magnitude(place as f32)
}

fn chosen<A>(cx: &AbilityCx<A>) -> Result<EffectId, Error> {
    let place = cx.event().map_or(0.0, GameplayEvent::magnitude) as usize;
    effects()
        .get(place)
        .map(|(id, _)| *id)
        .ok_or_else(|| Error::custom("no such effect"))
}

struct Bolt;

impl Cost for Bolt {
    const NAME: &str = "bolt";

    fn check(cx: &mut CheckCx<'_>) -> Result<(), Refusal> {
        if cx.owner().component::<Quiver>()?.bolts > 0 {
            Ok(())
        } else {
            Err(Refusal::custom("no bolts"))
        }
    }

    fn pay(cx: &mut CostCx<'_>) -> Result<(), Error> {
        cx.update_component(|quiver: &mut Quiver| quiver.bolts -= 1)
    }
}

struct Fuel;

impl Cost for Fuel {
    const NAME: &str = "fuel";
    const ON_ENGINE: bool = true;

    fn check(_: &mut CheckCx<'_>) -> Result<(), Refusal> {
        Ok(())
    }

    fn pay(cx: &mut CostCx<'_>) -> Result<(), Error> {
        cx.ask(SpendFuel(1))
    }

    fn refund(cx: &mut CostCx<'_>) -> Result<(), Error> {
        cx.ask(SpendFuel(-1))
    }
}

/// Declares each ability as a unit struct with its steps, and the functions that register and grant them all.
macro_rules! abilities {
    ($($(#[$meta:meta])* $name:ident { $($steps:tt)* })*) => {
        $(
            #[derive(Ability, Clone, Default, Serialize, Deserialize)]
            $(#[$meta])*
            pub(crate) struct $name;

            #[ability_steps]
            impl $name { $($steps)* }
        )*

        pub(super) fn register_abilities(builder: SchemaBuilder) -> SchemaBuilder {
            builder$(.ability::<$name>())*
        }

        pub(super) fn grant_abilities(mut hero: Spawning<'_>) -> Spawning<'_> {
            $(if $name::ID != Gift::ID { hero = hero.grant::<$name>(); })*
            hero
        }
    };
}

abilities! {
    #[gas(cooldown = "0.2s", input = TRIGGER, trigger(input_held), blocked_by(tag::STATE_STUNNED))]
    Gun {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()?;
            shoot(cx)
        }
    }

    #[gas(cost(Vitals::MANA = 20.0), cooldown = "1.5s", owned_tags(tag::STATE_CASTING))]
    #[gas(blocked_by(tag::STATE_STUNNED), cancelled_by(tag::STATE_STUNNED))]
    Fireball {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()?;
            cx.add_cue(tag::CUE_CHARGE)?;
            cx.wait_target().then(Self::HIT);
            Ok(())
        }

        fn validate_target(&self, cx: &mut CheckCx<'_>, target: &mut TargetData) -> Result<(), Refusal> {
            cx.ask(Rewind(cx.view_tick(), cx.now()))?;
            if target.actor() == Some(cx.owner().id()) { Err(Refusal::custom("not yourself")) } else { Ok(()) }
        }

        fn hit(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
            cx.apply(BURNING, target).map(drop)
        }
    }

    /// A step from each kind of cause: a command, a target, a timer and an input.
    #[gas(input = COMBO, owned_tags(tag::STATE_CASTING))]
    Combo {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_target().then(Self::AIMED);
            perform(cx, COMBO_STEPS[0])
        }

        fn aimed(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(2.0)).then(Self::PAUSED);
            perform(cx, COMBO_STEPS[1])
        }

        fn paused(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_press().then(Self::PRESSED);
            perform(cx, COMBO_STEPS[2])
        }

        fn pressed(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(2.0)).then(Self::FINISHED);
            perform(cx, COMBO_STEPS[3])
        }

        fn finished(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            perform(cx, COMBO_STEPS[4])
        }
    }

    Use {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.apply_self(chosen(cx)?).map(drop)
        }
    }

    Strike {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.predict_on_others();
            cx.apply(chosen(cx)?, cx.target()).map(drop)
        }
    }

    #[gas(blocked_by(tag::STATE_STUNNED))]
    Opener {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.apply_self(HASTE)?;
            cx.activate::<Finisher>()
        }
    }

    Finisher {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_target().then(Self::HIT);
            Ok(())
        }

        fn hit(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    #[gas(blocked_by(tag::STATE_STUNNED))]
    Swing {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_montage(SLASH).then(Self::HEARD);
            Ok(())
        }

        fn heard(&mut self, cx: &mut AbilityCx<Self>, signal: MontageSignal) -> AbilityResult {
            if signal == MontageSignal::Notify(tag::EVENT_IMPACT) { shoot(cx) } else { Ok(()) }
        }
    }

    Sway {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.stay();
            cx.play_montage(DANCE).map(drop)
        }

        fn on_end(&mut self, cx: &mut AbilityCx<Self>, _: bool) -> AbilityResult {
            cx.ask(Reached("sway ends")).map(drop)
        }
    }

    /// Thrown 30 units, while it listens for effects.
    #[gas(net = server_initiated)]
    Knocked {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_motion(Motion::force([60.0, 0.0, 0.0], secs(0.5))).then(Self::LANDED);
            cx.wait_effect_applied(HARDEN).repeat().then(Self::HURT);
            Ok(())
        }

        fn hurt(&mut self, _: &mut AbilityCx<Self>) -> AbilityResult {
            Ok(())
        }

        fn landed(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.end()
        }
    }

    /// Soon begins to listen for a blow, and then says so.
    #[gas(net = server_initiated)]
    Guard {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(2.0)).then(Self::RAISED);
            Ok(())
        }

        fn raised(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_effect_applied(HARDEN).then(Self::STRUCK);
            Ok(())
        }

        fn struck(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.stay();
            cx.ask(Reached("struck")).map(drop)
        }
    }

    Dash {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_motion(Motion::force([6.0, 0.0, 0.0], secs(0.5))).then(Self::ARRIVED);
            Ok(())
        }

        fn arrived(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.end()
        }
    }

    #[gas(custom_cost(Bolt), blocked_by(tag::STATE_STUNNED))]
    Crossbow {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()
        }
    }

    #[gas(custom_cost(Fuel), blocked_by(tag::STATE_STUNNED))]
    Flare {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()?;
            cx.spawn(&Note("flare".into())).map(drop)
        }
    }

    Vigil {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_event(tag::EVENT_NEWS).then(Self::HEARD);
            Ok(())
        }

        fn heard(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            perform(cx, "vigil ends")
        }
    }

    #[gas(net = local_only)]
    Emote {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.fire_cue(tag::CUE_GLOW)
        }
    }

    #[gas(net = server_initiated)]
    Rally {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(20.0)).then(Self::AGAIN);
            shoot(cx)
        }

        fn again(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    #[gas(net = server_only)]
    Audit {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    #[gas(net = server_initiated, security = server_only)]
    Curse {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.stay();
            Ok(())
        }
    }

    #[gas(ignore_client_cancel)]
    Stubborn {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(40.0)).then(Self::DONE);
            Ok(())
        }

        fn done(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    /// Shoots after as many ticks as its secret says.
    Peek {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            let delay = cx.value(Vitals::SECRET)?;
            cx.wait_delay(ticks(delay.into())).then(Self::DONE);
            Ok(())
        }

        fn done(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    /// Adds its secret to its shots, through an accessor that cannot fail.
    Boast {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            let secret = cx.owner().get::<Vitals>()?.secret();
            cx.add_base(Vitals::SHOTS, secret)
        }
    }

    /// Needs a secret above 0.
    Gate {
        fn can_activate(&self, cx: &mut CheckCx<'_>) -> Result<(), Refusal> {
            if cx.owner().value(Vitals::SECRET)? > 0.0 { Ok(()) } else { Err(Refusal::custom("shut")) }
        }

        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    /// Shoots later, on any roll but the one that a client is given.
    Echo {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(2.0)).then(Self::ROLL);
            Ok(())
        }

        fn roll(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            if cx.random() != 0.5 {
                cx.wait_delay(ticks(10.0)).then(Self::AGAIN);
            }
            Ok(())
        }

        fn again(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    Spend {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.update_component(|quiver: &mut Quiver| quiver.bolts = quiver.bolts.saturating_sub(1))
        }
    }

    #[gas(custom_cost(Fuel))]
    Lob {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(6.0)).then(Self::THROW);
            Ok(())
        }

        fn throw(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()?;
            cx.spawn(&Note("grenade".into())).map(drop)
        }
    }

    /// Waits for news of its target.
    Spy {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            let target = cx.target().actor().ok_or_else(|| Error::custom("no target"))?;
            cx.wait_event(tag::EVENT_NEWS).on(target).then(Self::HEARD);
            Ok(())
        }

        fn heard(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    Handshake {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_sync().then(Self::SYNCED);
            Ok(())
        }

        fn synced(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_confirm().then(Self::DONE);
            shoot(cx)
        }

        fn done(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    #[gas(cooldown = "0.2s", requires(tag::STATE_WARDED))]
    WardShot {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()?;
            shoot(cx)
        }
    }

    /// Spaced only by the time that it takes.
    Jab {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(GUN_COOLDOWN as f64)).then(Self::LAND);
            Ok(())
        }

        fn land(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            shoot(cx)
        }
    }

    #[gas(trigger(event = tag::EVENT_PARRY), cooldown = "0.2s")]
    Riposte {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()?;
            shoot(cx)
        }
    }

    /// Shoots on each confirmation that its cooldown allows.
    #[gas(cooldown = "0.2s")]
    Turret {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_confirm().repeat().then(Self::FIRE);
            Ok(())
        }

        fn fire(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit().map_or(Ok(()), |()| shoot(cx))
        }
    }

    /// The one that heroes do not start with.
    Gift {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.stay();
            Ok(())
        }
    }
}
