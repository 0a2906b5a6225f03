//! The game's abilities, and a task of its own.

use gas_core::EventKinds;
use gas_core::task::{Poll, Task, TaskCx, Wake};

use super::*;

pub(crate) fn note<A>(cx: &mut AbilityCx<A>, what: impl std::fmt::Display) -> AbilityResult {
    let line = format!("{} {what}", cx.now());
    cx.update_component(|journal: &mut Journal| journal.0.push(line))
}

/// Waits until none of the owner's attributes has changed for so many ticks.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Undisturbed(u32);

impl Task for Undisturbed {
    const NAME: &str = "Undisturbed";
    type Output = ();

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::ATTRIBUTES, None)
    }

    fn poll(&mut self, cx: &mut TaskCx, wake: Wake) -> Result<Poll<()>, Error> {
        match wake {
            Wake::Timer => return Ok(Poll::Ready(())),
            Wake::Start | Wake::Event(_) => cx.wake_at(cx.now() as f64 + f64::from(self.0)),
            _ => {}
        }
        Ok(Poll::Pending)
    }
}

/// Strikes its target 20 ticks later, with the power that its owner had at the start.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(
    tags(tag::ABILITY_SPELL),
    owned_tags(tag::STATE_CASTING),
    cancelled_by(tag::STATE_STUNNED)
)]
#[gas(cost(Vitals::MANA = 10), cooldown = "35 ticks", charges = 2)]
pub(crate) struct Bolt {
    pub(crate) casts: u8,
    pub(crate) payload: Option<Spec>,
}

#[ability_steps]
impl Bolt {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        (self.casts, self.payload) = (self.casts.wrapping_add(1), Some(cx.capture(STRIKE)?));
        cx.apply_self(STANCE)?;
        cx.add_cue(tag::CUE_GLOW)?;
        cx.wait_delay(ticks(20.0)).racing().then(Self::LAND);
        cx.wait_event(tag::EVENT_PING).racing().then(Self::FIZZLE);
        Ok(())
    }

    fn land(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        if let Some(spec) = self.payload.take() {
            cx.apply(spec, cx.target())?;
        }
        note(cx, format_args!("bolt {}", self.casts))
    }

    fn fizzle(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.cancel()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 0, input_buffer = "30 ticks", blocks(tag::ABILITY_SPELL))]
pub(crate) struct Slash;

#[ability_steps]
impl Slash {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_montage(SWING).then(Self::HEAR);
        Ok(())
    }

    fn hear(&mut self, cx: &mut AbilityCx<Self>, signal: MontageSignal) -> AbilityResult {
        let what = match signal {
            MontageSignal::Notify(_) => "strike",
            MontageSignal::WindowOpened(tag) if tag == tag::ANIM_COMBO => "open",
            MontageSignal::WindowClosed(tag) if tag == tag::ANIM_COMBO => "close",
            MontageSignal::Completed => "done",
            _ => return Ok(()),
        };
        note(cx, what)
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(instancing = per_activation, trigger(input_held), cooldown = "9 ticks")]
pub(crate) struct Flurry;

#[ability_steps]
impl Flurry {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        let period = ticks(f64::from(2.0 + 6.0 * cx.random()));
        cx.wait_repeat(period, 3).then(Self::BLOW);
        Ok(())
    }

    fn blow(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let roll = cx.random();
        cx.add_base(Vitals::MANA, roll)
    }
}

/// Moves in all four ways at once, for 16 ticks.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 1, retriggerable)]
pub(crate) struct Dash;

#[ability_steps]
impl Dash {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let span = ticks(16.0);
        for motion in [
            Motion::force([60.0, 0.0, 0.0], span),
            Motion::jump([0.0, 32.0, 0.0], [0.0, 0.0, 4.0], span),
            Motion::move_to([0.0, 0.0, 8.0], span),
            Motion::radial([0.0, 0.0, -5.0], 120.0, span),
        ] {
            cx.wait_motion(motion).then(Self::ARRIVE);
        }
        Ok(())
    }

    fn arrive(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(cx, "arrive")
    }
}

/// On a server, waits for its client.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(net = server_initiated)]
pub(crate) struct Greet;

#[ability_steps]
impl Greet {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_sync().then(Self::MEET);
        Ok(())
    }

    fn meet(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(cx, "met")
    }
}

/// Declares [`Vigil`] with a step for each name, which notes that name.
macro_rules! vigil_steps {
    ($($step:ident),*; $($rest:tt)*) => {
        #[ability_steps]
        impl Vigil {
            $($rest)*
            $(fn $step(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                note(cx, stringify!($step))
            })*
        }
    };
}

/// Waits for everything that the others do not, on itself or on its target.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 2)]
pub(crate) struct Vigil;

vigil_steps! {
    delay, timeout, confirm, added, removed, query, mana, low, strong, applied, blocked, stacked, ended,
    activated, committed, calm;

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let other = cx.target().actor().unwrap_or(cx.owner_id());
        let venom = cx.apply_self(VENOM)?.handle().ok_or(Error::custom("no venom"))?;
        cx.wait_delay(ticks(70.0)).then(Self::DELAY);
        cx.wait_repeat(ticks(7.5), 3).then(Self::REPEAT);
        cx.wait_press().then(Self::INPUT);
        cx.wait_release().then(Self::INPUT);
        cx.wait_confirm().then(Self::CONFIRM);
        cx.wait_target().after_confirm().then(Self::AIMED);
        cx.wait_event(tag::EVENT_PING).repeat().timeout(ticks(80.0), Self::TIMEOUT).then(Self::PINGED);
        cx.wait_tag_added(tag::STATE_MARKED).on(other).then(Self::ADDED);
        cx.wait_tag_removed(tag::STATE_WARDED).then(Self::REMOVED);
        cx.wait_tags(TagQuery::all([tag::STATE_MARKED, tag::STATE_WET])).on(other).then(Self::QUERY);
        cx.wait_attribute(Vitals::MANA).falling().on(other).then(Self::MANA);
        cx.wait_at_most(Vitals::HEALTH, 0.5).of(Vitals::MAX_HEALTH).on(other).then(Self::LOW);
        cx.wait_at_least(Stats::POWER, 20.0).on(other).then(Self::STRONG);
        cx.wait_effect_applied(HASTE).on(other).then(Self::APPLIED);
        cx.wait_effect_blocked(STUN).then(Self::BLOCKED);
        cx.wait_effect_stacked(venom).then(Self::STACKED);
        cx.wait_effect_removed(venom).then(Self::ENDED);
        cx.wait_ability_activated(tag::ABILITY_SPELL).on(other).then(Self::ACTIVATED);
        cx.wait_ability_committed(tag::ABILITY_SPELL).on(other).then(Self::COMMITTED);
        cx.wait(Undisturbed(45)).then(Self::CALM);
        Ok(())
    }

    fn repeat(&mut self, cx: &mut AbilityCx<Self>, count: u32) -> AbilityResult {
        note(cx, format_args!("repeat {count}"))
    }

    fn input(&mut self, cx: &mut AbilityCx<Self>, after: Interval) -> AbilityResult {
        note(cx, format_args!("input after {}", after.ticks()))
    }

    fn aimed(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
        note(cx, format_args!("aimed {:?} {:?}", target.point(), target.custom::<Gem>()))
    }

    fn pinged(&mut self, cx: &mut AbilityCx<Self>, event: GameplayEvent) -> AbilityResult {
        note(cx, format_args!("ping {}", event.magnitude()))
    }
}
