//! Attributes that follow others.

use crate::support::*;

#[derive(AttributeSet)]
struct Diamond {
    #[gas(derived(from(left, right), with = sum))]
    total: f32,
    #[gas(derived(from(top), with = double))]
    left: f32,
    #[gas(derived(from(top), with = double))]
    right: f32,
    top: f32,
}

fn double(value: f32) -> f32 {
    2.0 * value
}

fn sum(left: f32, right: f32) -> f32 {
    left + right
}

fn follows(attribute: Attribute, input: Capture) -> Effect {
    Effect::infinite().add(attribute, input.live())
}

#[test]
fn a_diamond_settles_with_one_event_for_its_sum() {
    let mut g = game_with::<Diamond, _>([]);
    g.set(Diamond::TOP, 1.0);
    assert_eq!(
        g.log(),
        [
            "Diamond.top 0 -> 1",
            "Diamond.left 0 -> 2",
            "Diamond.right 0 -> 2",
            "Diamond.total 0 -> 4"
        ]
    );
}

#[test]
fn a_derived_base_follows_current_values_and_takes_modifiers() {
    let mut g = game_with::<Diamond, _>([Effect::infinite()
        .add(Diamond::TOP, 2.0)
        .multiply(Diamond::TOTAL, 1.5)]);
    let buff = g.put(A);
    assert_eq!(g.both(Diamond::TOTAL), (8.0, 12.0));
    g.take(buff);
    assert_eq!(g.both(Diamond::TOTAL), (0.0, 0.0));
    assert_matches!(
        g.fails(|world, hero| world.set_base(hero, Diamond::TOTAL, 1.0)),
        Error::Invalid { .. }
    );
}

#[test]
fn a_diamond_across_actors_gives_one_event_for_its_sum() {
    let (power, speed) = (Capture::source(Stats::POWER), Capture::source(Stats::SPEED));
    let mut g = game([
        follows(Stats::SCORE, power).add(Stats::SCORE, speed.live()),
        follows(Stats::SPEED, power),
    ]);
    g.put(g.by_orc(A));
    g.world.apply(g.by_orc(B), g.orc).unwrap();
    g.events();
    g.set_orc(Stats::POWER, 11.0);
    assert_eq!(
        g.log(),
        [
            "Stats.power 10 -> 11",
            "Stats.speed 110 -> 111",
            "Stats.score 120 -> 122"
        ]
    );
}

#[test]
fn a_cycle_across_actors_is_an_error_that_names_it() {
    let mut g =
        game([follows(Stats::POWER, Capture::source(Stats::POWER)).grants([tag::STATE_WET])]);
    let (hero, orc) = (g.hero, g.orc);
    g.put(g.by_orc(A));
    let error = g.fails(|world, _| world.apply(Spec::new(A).with_source(hero), orc));
    let expected = [orc, hero, orc].map(|actor| format!("Stats.power on {actor}"));
    assert_matches!(error, Error::Cycle { path, .. } if *path == expected);
    g.set_orc(Stats::POWER, 1.0);
    assert_eq!(g.current(Stats::POWER), 11.0);
}

#[test]
fn a_cycle_through_a_bound_or_on_itself_is_an_error() {
    let mut g = game([
        follows(Stats::MAX_HEALTH, Capture::target(Stats::HEALTH)),
        follows(Stats::SPEED, Capture::target(Stats::SPEED)),
    ]);
    assert_matches!(g.rejects(A), Error::Cycle { path, .. } if path.len() == 3);
    assert_matches!(g.rejects(B), Error::Cycle { path, .. } if path.len() == 2);
}

#[test]
fn an_attribute_may_follow_its_own_base() {
    let mut g = game([follows(Stats::SPEED, Capture::target(Stats::SPEED).base())]);
    g.put(A);
    g.set(Stats::SPEED, 30.0);
    assert_eq!(g.both(Stats::SPEED), (30.0, 60.0));
}

#[test]
fn a_base_that_feeds_back_into_its_own_current_value_settles() {
    let mut g = game([
        follows(Stats::POWER, Capture::target(Stats::SPEED).base()),
        follows(Stats::SPEED, Capture::target(Stats::POWER)),
        follows(Stats::SCORE, Capture::target(Stats::SPEED)),
    ]);
    for effect in [A, B, C] {
        g.put(effect);
    }
    let values =
        |g: &Game| [Stats::POWER, Stats::SPEED, Stats::SCORE].map(|attribute| g.current(attribute));
    assert_eq!(values(&g), [110.0, 210.0, 210.0]);
    g.set(Stats::SPEED, 50.0);
    assert_eq!(values(&g), [60.0, 110.0, 110.0]);
    g.set(Stats::POWER, 20.0);
    assert_eq!(values(&g), [70.0, 120.0, 120.0]);
}
