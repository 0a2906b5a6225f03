//! Names, containers, queries, counts and redirects.

use gas_core::TagSet;

use crate::support::*;

const NOTHING: [Tag; 0] = [];

#[test]
fn a_held_tag_satisfies_its_parents_and_never_its_children() {
    let mut g = game([]);
    g.gain(tag::STATE_STUNNED);
    g.gain(tag::DEBUFF);
    let hero = g.me();
    assert!(hero.has_tag(tag::STATE) && hero.has_exact_tag(tag::STATE_STUNNED));
    assert!(!hero.has_exact_tag(tag::STATE) && !hero.matches(&TagQuery::exact(tag::STATE)));
    assert!(!hero.has_tag(tag::DEBUFF_POISON) && !hero.has_tag(tag::STATE_WET));
}

#[test]
fn case_does_not_matter() {
    let mut g = Game::new(builder([]).tag("STATE.stunned"));
    assert_eq!(g.schema().tags().count(), tag::ALL.len());
    g.gain(Tag::named("state.STUNNED"));
    assert!(g.me().has_exact_tag(tag::STATE_STUNNED));
}

#[test]
fn segments_from_data_may_hold_spaces_signs_and_digits() {
    let names = ["Item.Long Sword.+1", "Item.Long Sword-2", "Item.Long.42"];
    let mut g = Game::new(names.into_iter().fold(builder([]), SchemaBuilder::tag));
    g.gain(Tag::named(names[0]));
    let has = |name| g.has_tag(g.hero, Tag::named(name)).unwrap();
    assert!(has("Item.Long Sword") && has("Item"));
    assert!(!has("Item.Long") && !has(names[1]) && !has(names[2]));
}

#[test]
fn eighteen_thousand_tags_ten_deep_keep_their_hierarchy() {
    let name = |n: u32| format!("G{}.a.b.c.d.e.f.g.h.T{n}", n % 9);
    let mut g = Game::new((0..18_000).fold(builder([]), |schema, n| schema.tag(&name(n))));
    assert_eq!(g.schema().tags().count(), tag::ALL.len() + 18_000 + 9 * 9);
    for n in (4..18_000).step_by(9).take(40) {
        g.gain(Tag::named(&name(n)));
    }
    assert_eq!(g.me().tag_count(Tag::named("G4.a.b")), 40);
    assert!(g.me().has_tag(Tag::named(&name(13))) && !g.me().has_tag(Tag::named("G5")));
}

#[test]
fn a_container_answers_has_any_and_all() {
    let schema = &builder([]).build().unwrap();
    let mut set: TagSet = [tag::STATE_WET, tag::DEBUFF_CURSE].into_iter().collect();
    assert!(set.has(schema, tag::STATE) && !set.has_exact(tag::STATE));
    assert!(set.has_any(schema, &[tag::CUE, tag::DEBUFF]) && !set.has_any(schema, &[]));
    assert!(!set.has_all(schema, &[tag::CUE, tag::DEBUFF]) && set.has_all(schema, &[]));
    assert!(!set.insert(tag::STATE_WET) && set.remove(tag::STATE_WET));
    assert!(!set.matches(schema, &tag::STATE.into()));
}

#[test]
fn queries_nest() {
    let held = [tag::STATE_WET, tag::DEBUFF_POISON, tag::STATE_BURNING];
    let both = TagQuery::all([tag::STATE_WET, tag::DEBUFF]);
    let query = TagQuery::any([both, TagQuery::none([tag::STATE_BURNING])]);
    for bits in 0..8 {
        let mut g = game([]);
        let has = |i: usize| bits >> i & 1 == 1;
        (0..3).filter(|&i| has(i)).for_each(|i| g.gain(held[i]));
        assert_eq!(
            g.me().matches(&query),
            (has(0) && has(1)) || !has(2),
            "{bits:03b}"
        );
    }
}

#[test]
fn any_of_nothing_is_false_and_all_of_nothing_is_true() {
    let g = game([]);
    let hero = g.me();
    assert!(!hero.has_any_tag(&[]) && !hero.matches(&TagQuery::any(NOTHING)));
    assert!(hero.has_all_tags(&[]) && hero.matches(&TagQuery::all(NOTHING)));
    assert!(hero.matches(&TagQuery::none(NOTHING)) && hero.matches(&TagQuery::default()));
}

#[test]
fn a_tag_added_twice_and_removed_once_is_still_held() {
    let mut g = game([]);
    g.lose(tag::STATE_WET);
    g.gain(tag::STATE_WET);
    g.gain(tag::STATE_WET);
    g.lose(tag::STATE_WET);
    assert_eq!(g.me().tag_count(tag::STATE_WET), 1);
}

#[test]
fn two_effects_granting_a_tag_give_one_added_and_one_removed_event() {
    let mut g = game([Effect::infinite().grants([tag::CLEANSED])]);
    g.keep_events(EventKinds::TAGS);
    let handles = [g.put(A), g.put(A)];
    for (handle, count) in handles.into_iter().zip([2, 1]) {
        assert_eq!(g.me().tag_count(tag::CLEANSED), count);
        g.take(handle);
    }
    assert_eq!(g.me().tag_count(tag::CLEANSED), 0);
    assert_eq!(g.log(), ["gains Cleansed", "loses Cleansed"]);
}

#[test]
fn a_stack_grants_its_tags_once() {
    let mut g = game([Effect::infinite()
        .grants([tag::STATE_WET])
        .stacking(Stacking::by_target(5))]);
    g.put(A);
    g.put(A);
    assert_eq!((g.me().stacks(A), g.me().tag_count(tag::STATE_WET)), (2, 1));
}

fn heard(kinds: EventKinds) -> Vec<String> {
    let mut g = game([]);
    g.keep_events(kinds);
    g.gain(tag::STATE_WET);
    g.gain(tag::STATE_BURNING);
    g.lose(tag::STATE_WET);
    g.lose(tag::STATE_BURNING);
    g.log()
}

#[test]
fn the_game_hears_tags_come_and_go_with_their_parents() {
    assert_eq!(
        heard(EventKinds::default()),
        [
            "gains State.Wet",
            "gains State",
            "gains State.Burning",
            "loses State.Wet",
            "loses State.Burning",
            "loses State"
        ]
    );
}

#[test]
fn the_game_can_hear_every_change_of_a_count() {
    let mut log = heard(EventKinds::TAG_COUNTS);
    assert_eq!(log.len(), 8);
    log.retain(|line| line.starts_with("State "));
    assert_eq!(
        log,
        [
            "State x0 -> x1",
            "State x1 -> x2",
            "State x2 -> x1",
            "State x1 -> x0"
        ]
    );
}

#[test]
fn local_loose_and_granted_counts_cannot_take_from_one_another() {
    let wet = tag::STATE_WET;
    let mut g = game([Effect::infinite().grants([wet])]);
    g.put(A);
    g.gain(wet);
    g.world.add_local_tag(g.hero, wet).unwrap();
    assert_eq!(g.me().tag_count(wet), 3);
    g.lose(wet);
    g.lose(wet);
    assert_eq!(g.me().tag_count(wet), 2);
    (0..2).for_each(|_| g.world.remove_local_tag(g.hero, wet).unwrap());
    assert_eq!(g.me().tag_count(wet), 1);
}

#[test]
fn a_chain_of_redirects_is_followed() {
    let old = Effect::infinite().grants([Tag::named("Dazed")]);
    let schema = builder([old])
        .redirect_tag("Dazed", "Stun")
        .redirect_tag("Stun", "State.Stunned");
    let mut g = Game::new(schema);
    assert_eq!(g.schema().tag("dazed"), Ok(tag::STATE_STUNNED));
    g.put(A);
    assert!(g.me().has_exact_tag(tag::STATE_STUNNED));
}

#[test]
fn a_loop_of_redirects_is_an_error_that_shows_it() {
    let schema = builder([]).redirect_tag("X", "Y").redirect_tag("Y", "X");
    let error = schema.build().unwrap_err().to_string();
    assert!(error.contains("is a loop: X -> Y -> X"), "{error}");
}
