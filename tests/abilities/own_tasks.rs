//! Tasks that a game writes itself.

use gas_core::EventKinds;
use gas_core::task::{Poll, Task, TaskCx, Wake};

use crate::support::*;

/// Waits until the owner has gone so many ticks without losing health.
#[derive(Clone, Serialize, Deserialize)]
struct Calm {
    ticks: u64,
    since: u64,
}

impl Task for Calm {
    const NAME: &str = "Calm";
    type Output = u64;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::ATTRIBUTES, None)
    }

    fn poll(&mut self, cx: &mut TaskCx, wake: Wake) -> Result<Poll<u64>, Error> {
        if matches!(wake, Wake::Timer) {
            return Ok(Poll::Ready(self.since));
        }
        if matches!(wake, Wake::Start | Wake::Event(_)) {
            self.since = cx.now();
            cx.wake_at((self.since + self.ticks) as f64);
        }
        Ok(Poll::Pending)
    }

    fn progress(&self, now: u64) -> Option<f32> {
        Some((now - self.since) as f32 / self.ticks as f32)
    }

    fn stop(&mut self, cx: &mut TaskCx) {
        note(
            cx,
            format!("stop {}", cx.owner().has_tag(tag::STATE_CASTING)),
        );
    }
}

ability!(#[gas(owned_tags(tag::STATE_CASTING))] Rest {
    fn activate(cx) { cx.wait(Calm { ticks: 4, since: 0 }).then(Self::RESTED); }
    fn rested(cx, since: u64) { note(cx, format!("calm since {since}")); }
    fn on_end(cx, _cancelled: bool) { note(cx, "hook"); }
});

#[test]
fn a_games_task_listens_moves_its_timer_and_reports_progress() -> Outcome {
    let (mut w, hero, _) = duel!(@ schema().task::<Calm>() => Rest);
    let rest = w.activate::<Rest>(hero)?;
    run(&mut w, 3);
    w.apply(WOUND, hero)?;
    run(&mut w, 2);
    assert_eq!(w.actor(hero)?.activation(rest)?.progress(), Some(0.5));
    run(&mut w, 9);
    assert_eq!(notes(), ["7 calm since 3", "7 stop true", "7 hook"]);
    Ok(())
}

#[test]
fn on_a_cancel_a_task_stops_after_the_end_hook_and_before_the_tags_go() -> Outcome {
    let (mut w, hero, _) = duel!(@ schema().task::<Calm>() => Rest);
    w.activate::<Rest>(hero)?;
    w.cancel_all(hero)?;
    assert_eq!(notes(), ["0 hook", "0 stop true"]);
    Ok(())
}

#[test]
fn a_task_that_is_not_registered_is_an_error_that_names_it() {
    let (mut w, hero, _) = duel!(Rest);
    assert_is!(w.activate::<Rest>(hero), Err(Error::Unregistered { kind: "task", name, .. }) if name == "Calm");
    assert_eq!(running(&w, hero), NOTHING);
}

/// Applies a lasting effect at the start and every `period`, and never resumes its step.
#[derive(Clone, Serialize, Deserialize)]
struct Quicken {
    period: f64,
}

impl Task for Quicken {
    const NAME: &str = "Quicken";
    type Output = ();

    fn poll(&mut self, cx: &mut TaskCx, _: Wake) -> Result<Poll<()>, Error> {
        cx.apply_self(HASTE)?;
        cx.wake_at(cx.now() as f64 + self.period);
        Ok(Poll::Pending)
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Accelerate {
    period: f64,
}

#[ability_steps]
impl Accelerate {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait(Quicken {
            period: self.period,
        })
        .then(Self::NEVER);
        Ok(())
    }

    fn never(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.cancel()
    }
}

fn accelerate(period: f64) -> (World, ActorId) {
    let (mut w, hero, _) = duel!(@ schema().task::<Quicken>().ability::<Accelerate>() =>);
    w.grant_with(hero, Grant::configured(Accelerate { period }).activate())
        .unwrap();
    run(&mut w, 2);
    (w, hero)
}

#[test]
fn each_poll_makes_handles_of_its_own() -> Outcome {
    let (w, hero) = accelerate(1.0);
    let handles: std::collections::HashSet<_> = w
        .actor(hero)?
        .effects()
        .map(|effect| effect.handle())
        .collect();
    assert_eq!(handles.len(), 3);
    Ok(())
}

#[test]
fn a_timer_that_is_not_a_number_cancels_the_ability() {
    let (mut w, hero) = accelerate(f64::NAN);
    assert_is!(&failures(&mut w)[..], [Error::NotFinite { .. }]);
    assert_eq!(running(&w, hero), NOTHING);
}
