//! What an effect holds while it lasts, and the ways in which it ends.

use serde::{Deserialize, Serialize};

use crate::support::*;

/// Puts `A` on its owner, and runs for a second.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(tags(tag::EVENT_HURT))]
struct Channel;

#[ability_steps]
impl Channel {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply_self(A)?;
        cx.wait_delay(secs(1.0)).then(Self::DONE);
        Ok(())
    }

    fn done(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn channelling<const N: usize>(effects: [Effect; N]) -> Game {
    let mut g = Game::new(builder(effects).ability::<Channel>());
    g.world.grant::<Channel>(g.hero).unwrap();
    g.world.activate::<Channel>(g.hero).unwrap();
    g
}

fn endings(g: &mut Game) -> Vec<(EffectId, RemovalReason, Option<ActorId>)> {
    let ending = |event| match event {
        Event::EffectRemoved {
            effect, reason, by, ..
        } => Some((effect, reason, by)),
        _ => None,
    };
    g.drain_events().filter_map(ending).collect()
}

#[test]
fn asset_tags_describe_and_granted_tags_are_held() {
    let mut g = game([Effect::infinite()
        .tags([tag::DEBUFF_POISON])
        .grants([tag::STATE_WET])]);
    let handle = g.put(A);
    assert!(g.effect(handle).unwrap().has_tag(tag::DEBUFF));
    assert!(!g.me().has_tag(tag::DEBUFF) && g.me().has_tag(tag::STATE_WET));
}

#[test]
fn an_effect_blocks_and_cancels_abilities_by_tag() {
    let mut g = channelling([
        Effect::instant(),
        Effect::infinite()
            .blocks([tag::EVENT])
            .cancels([tag::EVENT]),
    ]);
    let silence = g.put(B);
    assert_eq!(g.log().last().unwrap(), "Channel cancelled");
    assert_matches!(g.can_activate::<Channel>(g.hero), Err(Error::Refused(Refusal::BlockedByEffect { effect, .. })) if *effect == B);
    g.take(silence);
    assert_eq!(g.can_activate::<Channel>(g.hero), Ok(()));
}

#[test]
fn removal_tags_end_an_effect_when_they_are_gained() {
    let mut g = game([
        Effect::infinite().removed_by(tag::STATE),
        Effect::timed(secs(1.0)).grants([tag::STATE_WET]),
    ]);
    g.put(A);
    g.put(B);
    assert_eq!(endings(&mut g), [(A, RemovalReason::Tags, None)]);
}

#[test]
fn an_effect_can_end_with_its_source() {
    let mut g = game([
        scoring(Effect::infinite().ends_with_source()),
        scoring(Effect::infinite()),
    ]);
    g.put(g.by_orc(A));
    g.put(g.by_orc(B));
    g.world.despawn(g.orc).unwrap();
    assert_eq!(
        endings(&mut g),
        [(A, RemovalReason::SourceGone, Some(g.orc))]
    );
    assert_eq!(g.current(Stats::SCORE), 1.0);
}

#[test]
fn an_effect_that_ends_with_its_source_never_outlives_it() {
    let bound = || Effect::infinite().ends_with_source();
    let mut g = game([bound().on_early_removal(B), bound().on_early_removal(A)]);
    let late = g.capture(g.by_orc(B)).unwrap();
    g.put(g.by_orc(A));
    g.world.despawn(g.orc).unwrap();
    assert_eq!(g.effect_ids(), []);
    assert_matches!(g.rejects(late), Error::Refused(Refusal::SourceGone));
}

#[test]
fn an_effect_can_end_with_the_ability_that_applied_it() {
    let mut g = channelling([Effect::infinite().ends_with_ability()]);
    let effect = g.me().effects().next().unwrap();
    assert_eq!(effect.spec().ability(), Some(Channel::ID));
    assert_eq!(g.end_of(effect.handle()), 60);
    assert_matches!(&endings(&mut g)[..], [(_, RemovalReason::AbilityEnded, _)]);
}

#[test]
fn removal_takes_everything_off_then_applies_what_follows_and_says_why_and_by_whom() {
    let fire = scoring(Effect::timed(secs(1.0)))
        .grants([tag::CLEANSED])
        .cue(tag::CUE_FIRE);
    let mut g = game([
        fire.on_expire(B).on_early_removal(C),
        Effect::infinite(),
        Effect::infinite(),
    ]);
    let (handle, orc) = (g.put(A), g.orc);
    g.events();
    g.remove_effect_with(handle, Removal::new().by(orc).because(tag::CLEANSED))
        .unwrap();
    assert!(
        g.clone()
            .drain_events()
            .any(|event| matches!(event, Event::EffectRemoved { by, .. } if by == Some(orc)))
    );
    g.run_secs(2);
    assert_eq!(
        g.log(),
        [
            "loses Cleansed",
            "cue Cue.Fire Removed",
            "Stats.score 1 -> 0",
            "A ended: Because(Cleansed)",
            "C applied"
        ]
    );
    g.put(A);
    g.run_secs(1);
    assert_eq!(g.effect_ids(), [C, B]);
}

#[test]
fn despawning_ends_effects_and_applies_nothing_more() {
    let mut g = game([Effect::infinite().on_early_removal(B), Effect::instant()]);
    g.put(A);
    g.events();
    g.world.despawn(g.hero).unwrap();
    assert_eq!(g.log(), ["A ended: Despawned", "despawned"]);
}

#[test]
fn a_query_selects_by_tags_source_definition_and_attribute_in_order_and_up_to_a_limit() {
    let mut g = game([
        Effect::infinite().tags([tag::DEBUFF_POISON]),
        Effect::timed(secs(9.0)).grants([tag::DEBUFF_CURSE]),
        scoring(Effect::timed(secs(3.0))),
    ]);
    for spec in [A.into(), g.by_orc(B), C.into()] {
        g.put(spec);
    }
    let all = EffectQuery::new;
    for (query, removed) in [
        (all(), vec![A, B, C]),
        (tag::DEBUFF.into(), vec![A, B]),
        (all().tags(tag::DEBUFF).without(tag::DEBUFF_CURSE), vec![A]),
        (all().source(g.orc), vec![B]),
        (all().source(g.orc).effect(A), vec![]),
        (C.into(), vec![C]),
        (all().modifies(Stats::SCORE), vec![C]),
        (all().tags(tag::DEBUFF).newest_first().limit(1), vec![B]),
        (all().soonest_first(), vec![C, B, A]),
    ] {
        let mut world = g.clone();
        assert_eq!(
            world.remove_effects(g.hero, &query).unwrap(),
            removed,
            "{query:?}"
        );
        assert_eq!(
            world.actor(g.hero).unwrap().effects().count(),
            3 - removed.len()
        );
    }
}
