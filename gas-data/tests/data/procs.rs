//! Effects that send events, and that apply others to their source or on each period.

use crate::support::*;

#[test]
fn an_event_has_the_size_of_what_really_changed() {
    let mut duel = Duel::new(&format!(
        "effects.F = {{ modifiers = [{{ attribute = 'Stats.life', value = -70 }}], sends = [{{ event = 'Event.Hit', to = 'source' }}] }}
        abilities.A = {{ triggers = [{{ event = 'Event.Hit' }}], actions = [{}] }}",
        change("instigator", "event.magnitude + target.Stats.life / 1000")
    ));
    duel.apply("F").unwrap();
    assert_eq!(duel.values(LIFE), [170.03, 30.0]);
    duel.apply("F").unwrap();
    assert_eq!(duel.values(LIFE), [200.03, 0.0]);
}

#[test]
fn a_link_goes_to_the_side_that_it_names_at_each_moment() {
    let mut duel = Duel::new(
        "[effects]
        One.modifiers = [{ attribute = 'Stats.mana', value = 1 }]
        Ten.modifiers = [{ attribute = 'Stats.mana', value = 10 }]
        [effects.F]
        duration = '3s'
        period = '1s'
        on_apply = [{ effect = 'Ten', to = 'source' }]
        on_period = ['One', { effect = 'One', to = 'source' }]
        on_expire = [{ effect = 'Ten', to = 'target' }]
        stacking = { limit = 1, overflow = 'deny', on_overflow = [{ effect = 'Ten', to = 'source' }] }",
    );
    duel.apply("F").unwrap();
    duel.apply("F").unwrap_err();
    assert_eq!(duel.values(MANA), [120.0, 100.0]);
    duel.wait(120);
    assert_eq!(duel.values(MANA), [122.0, 102.0]);
    duel.world.despawn(duel.hero).unwrap();
    duel.wait(60);
    assert_eq!(duel.world.value(duel.orc, MANA), Ok(113.0));
    assert!(!duel.log().contains("failed"));
}

#[test]
fn what_could_never_fire_is_an_error() {
    assert_says(
        &mistakes("effects.F.on_period = ['Change']"),
        &[(1, "no period")],
    );
    assert_says(
        &mistakes(
            "effects.F = { duration = '1s', sends = [{ event = 'Event.Hit', to = 'target' }] }",
        ),
        &[(1, "never executed")],
    );
}
