//! The determinism check passes on a sound game, and names what is wrong with an unsound one.

use std::sync::atomic::{AtomicU8, Ordering};

use gas_core::Nondeterminism;

use crate::game::*;

#[test]
fn the_game_passes() -> Outcome {
    for seed in 200..204 {
        let (mut w, mut player) = brawl(seed, 30)?;
        w.check_determinism(&mut player, 100, |w, player| _ = player.step(w))?;
        assert_eq!(w.state_hash(), brawl(seed, 130)?.0.state_hash());
    }
    Ok(())
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Fault {
    #[default]
    Attribute,
    Field,
    Component,
    Rolls,
    Event,
    Unsaved,
}

/// Commits its fault three ticks after it starts.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Sloppy {
    fault: Fault,
    seen: u8,
    #[serde(skip)]
    unsaved: f32,
}

#[ability_steps]
impl Sloppy {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.unsaved = 5.0;
        cx.wait_delay(ticks(3.0)).then(Self::SLIP);
        cx.stay();
        Ok(())
    }

    fn slip(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        static CALLS: AtomicU8 = AtomicU8::new(0);
        let calls = CALLS.fetch_add(1, Ordering::Relaxed);
        match self.fault {
            Fault::Attribute => cx.set_base(Vitals::MANA, calls.into())?,
            Fault::Field => self.seen = calls,
            Fault::Component => note(cx, calls)?,
            Fault::Rolls => (0..calls).for_each(|_| _ = cx.random()),
            Fault::Event => cx.fire_cue([tag::CUE_FIRE, tag::CUE_GLOW][usize::from(calls % 2)])?,
            Fault::Unsaved => cx.set_base(Stats::POWER, self.unsaved)?,
        }
        Ok(())
    }
}

fn check(fault: Fault) -> Outcome<(Nondeterminism, ActorId)> {
    let mut w = World::new(tuned(&[]).ability::<Sloppy>().build()?);
    let (_, hero) = (fighter(&mut w)?, fighter(&mut w)?);
    w.grant_with(
        hero,
        Grant::configured(Sloppy {
            fault,
            ..Sloppy::default()
        })
        .activate(),
    )?;
    Ok((
        w.check_determinism(&mut (), 10, |w, ()| w.tick())
            .unwrap_err(),
        hero,
    ))
}

#[test]
fn the_first_difference_is_named_with_its_tick_and_actor() -> Outcome {
    const LOADED: &str = "a saved and loaded copy";
    for (fault, copy, what, of_actor) in [
        (
            Fault::Attribute,
            "a clone",
            "the attribute `Vitals.mana`",
            true,
        ),
        (
            Fault::Field,
            "a clone",
            "the running ability `Sloppy`",
            true,
        ),
        (Fault::Component, "a clone", "the component `Journal`", true),
        (Fault::Rolls, "a clone", "the number of random rolls", false),
        (Fault::Event, "a clone", "its events", false),
        (Fault::Unsaved, LOADED, "the attribute `Stats.power`", true),
    ] {
        let (found, hero) = check(fault)?;
        let expected = format!("at tick 3 {copy} differs from the original in {what}");
        assert!(found.to_string().starts_with(&expected), "{found}");
        assert_eq!((found.tick, found.actor), (3, of_actor.then_some(hero)));
    }
    Ok(())
}
