//! Moving through the engine.

use gas_core::task::{Displace, Displaced, Locate};

use crate::support::*;

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Move(Option<Motion>);

#[ability_steps]
impl Move {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_motion(self.0.take().unwrap()).then(Self::STOP);
        Ok(())
    }

    fn stop(&mut self, cx: &mut AbilityCx<Self>, end: MotionEnd) -> AbilityResult {
        note(cx, format!("{end:?}"));
        Ok(())
    }
}

/// One body in a plane, with a wall at x = 20.
struct Track(Vec<[f32; 3]>);

impl Host for Track {
    fn answer(&mut self, ask: &mut Ask) {
        let here = *self.0.last().unwrap();
        ask.on(|_: Locate| here).on(|step: Displace| {
            assert_eq!(step.tick, self.0.len() as u64);
            let there = [0, 1, 2].map(|i| here[i] + step.by[i]);
            if there[0] > 20.0 {
                return Displaced::Blocked;
            }
            self.0.push(there);
            Displaced::Moved
        });
    }
}

fn travel(from: [f32; 2], motion: Motion) -> (World, Vec<[f32; 2]>) {
    let (mut w, hero, _) = duel!(@ schema().tick_rate(4).ability::<Move>() =>);
    let mut track = Track(vec![[from[0], from[1], 0.0]]);
    w.grant_with(hero, Grant::configured(Move(Some(motion))).activate())
        .unwrap();
    (0..10).for_each(|_| w.with(&mut track).tick());
    assert_eq!(running(&w, hero), NOTHING);
    (w, track.0[1..].iter().map(|at| [at[0], at[1]]).collect())
}

#[test]
fn a_force_moves_at_its_speed_to_the_fraction_of_a_tick() {
    let (_, path) = travel([0.0; 2], Motion::force([8.0, 0.0, 0.0], ticks(2.5)));
    assert_eq!(path, [[2.0, 0.0], [4.0, 0.0], [5.0, 0.0]]);
    assert_eq!(notes(), ["3 Finished"]);
}

#[test]
fn a_move_to_arrives_as_its_time_runs_out() {
    let (_, path) = travel([2.0, 0.0], Motion::move_to([10.0, 4.0, 0.0], ticks(2.0)));
    assert_eq!(path, [[6.0, 2.0], [10.0, 4.0]]);
}

#[test]
fn a_jump_peaks_half_way_and_lands() {
    let (_, path) = travel(
        [0.0; 2],
        Motion::jump([8.0, 0.0, 0.0], [0.0, 4.0, 0.0], secs(1.0)),
    );
    assert_eq!(path, [[2.0, 3.0], [4.0, 4.0], [6.0, 3.0], [8.0, 0.0]]);
}

#[test]
fn a_radial_motion_pushes_away_or_pulls_no_further_than_the_centre() {
    let radial = |speed| travel([0.0, 3.0], Motion::radial([0.0; 3], speed, ticks(3.0))).1;
    assert_eq!(radial(8.0), [[0.0, 5.0], [0.0, 7.0], [0.0, 9.0]]);
    assert_eq!(radial(-8.0), [[0.0, 1.0], [0.0, 0.0], [0.0, 0.0]]);
}

#[test]
fn a_motion_hears_that_it_was_blocked() {
    let (_, path) = travel([17.0, 0.0], Motion::force([8.0, 0.0, 0.0], secs(2.0)));
    assert_eq!(path, [[19.0, 0.0]]);
    assert_eq!(notes(), ["2 Blocked"]);
}

#[test]
fn a_motion_that_is_not_a_number_never_reaches_the_engine() {
    let (nan, second) = ([f32::NAN; 3], secs(1.0));
    for motion in [
        Motion::force(nan, second),
        Motion::move_to(nan, second),
        Motion::jump([0.0; 3], nan, second),
        Motion::radial([1.0; 3], f32::NAN, second),
        Motion::radial(nan, 1.0, second),
        Motion::force([1.0; 3], secs(f64::NAN)),
    ] {
        let (mut w, path) = travel([0.0; 2], motion);
        assert_eq!((path.len(), failures(&mut w).len()), (0, 1));
    }
}

#[test]
fn the_game_can_ask_what_an_attribute_was_on_a_recent_tick() -> Outcome {
    let (mut w, hero, _) = duel!();
    run(&mut w, 3);
    w.apply(Spec::new(HASTE).with_duration(ticks(2.0)), hero)?;
    run(&mut w, 4);
    let actor = w.actor(hero)?;
    assert_eq!(
        [2, 3, 4, 5].map(|tick| actor.value_at(Vitals::SPEED, tick).unwrap()),
        [5.0, 6.0, 6.0, 5.0]
    );
    assert!(
        actor.value_at(Vitals::MANA, 3).is_err(),
        "it keeps no history"
    );
    Ok(())
}
