//! Tasks that wait for something to happen to an actor.

use gas_core::task::{AbilityNews, AttributeChange, EffectNews};

use crate::support::*;

/// A duel in which the ability is already running, aimed at the foe.
fn watch<A: Ability>() -> (World, ActorId, ActorId) {
    let (mut w, hero, foe) = duel!(A);
    w.activate_with::<A>(hero, foe).unwrap();
    (w, hero, foe)
}

#[test]
fn an_event_task_hears_its_tag_and_descendants_whatever_events_the_game_keeps() -> Outcome {
    ability!(Listen {
        fn activate(cx) { cx.wait_event(tag::EVENT_HIT).then(Self::HEARD); }
        fn heard(cx, event: GameplayEvent) { note(cx, event.magnitude()); }
    });
    let (mut w, hero, foe) = watch::<Listen>();
    w.keep_events(gas_core::EventKinds::empty());
    let sent = [
        (hero, tag::EVENT),
        (foe, tag::EVENT_HIT),
        (hero, tag::EVENT_HIT_CRITICAL),
        (hero, tag::EVENT_HIT),
    ];
    for (n, (actor, tag)) in (0u8..).zip(sent) {
        w.send_event(actor, GameplayEvent::new(tag).with_magnitude(n.into()))?;
    }
    assert_eq!(notes(), ["0 2"]);
    Ok(())
}

#[test]
fn tag_tasks_fire_when_their_condition_comes_to_hold() -> Outcome {
    ability!(Tags {
        fn activate(cx) {
            cx.wait_tag_added(tag::STATE_STUNNED).repeat().then(Self::ADDED);
            cx.wait_tag_removed(tag::STATE_STUNNED).repeat().then(Self::REMOVED);
            cx.wait_tags(TagQuery::all([tag::STATE_STUNNED, tag::STATE_ARMED])).repeat().then(Self::BOTH);
        }
        fn added(cx) { note(cx, "added"); }
        fn removed(cx) { note(cx, "removed"); }
        fn both(cx) { note(cx, "both"); }
    });
    let (mut w, hero, _) = watch::<Tags>();
    w.tick();
    w.apply(STUN, hero)?;
    w.tick();
    w.add_tag(hero, tag::STATE_ARMED)?;
    w.apply(STUN, hero)?;
    run(&mut w, 10);
    w.apply(STUN, hero)?;
    assert_eq!(
        notes(),
        [
            "0 removed",
            "1 added",
            "2 both",
            "12 removed",
            "12 both",
            "12 added"
        ]
    );
    Ok(())
}

#[test]
fn a_tag_added_in_the_step_that_waits_for_it_fires_once() {
    ability!(Eager {
        fn activate(cx) { cx.wait_tag_added(tag::STATE_ARMED).repeat().then(Self::ADDED); cx.add_tag(tag::STATE_ARMED)?; }
        fn added(cx) { note(cx, "added"); }
    });
    watch::<Eager>();
    assert_eq!(notes(), ["0 added"]);
}

#[test]
fn attribute_tasks_hear_changes_thresholds_and_ratios() -> Outcome {
    ability!(Medic {
        fn activate(cx) {
            cx.wait_attribute(Vitals::HEALTH).falling().repeat().then(Self::FELL);
            cx.wait_attribute(Vitals::MANA).then(Self::FELL);
            cx.wait_at_least(Vitals::HEALTH, 120.0).then(Self::CROSSED);
            cx.wait_at_most(Vitals::HEALTH, 0.25).of(Vitals::MAX_HEALTH).repeat().then(Self::CROSSED);
        }
        fn fell(cx, change: AttributeChange) { note(cx, format!("{}>{}", change.old, change.new)); }
        fn crossed(cx, value: f32) { note(cx, value); }
    });
    let (mut w, hero, _) = watch::<Medic>();
    for health in [25.0, 20.0, 120.0] {
        w.set_base(hero, Vitals::HEALTH, health)?;
        w.tick();
    }
    w.set_base(hero, Vitals::MAX_HEALTH, 960.0)?;
    w.set_base(hero, Vitals::MANA, 95.0)?;
    assert_eq!(
        notes(),
        [
            "0 100>25", "0 0.25", "1 25>20", "2 120", "3 0.125", "3 90>95"
        ]
    );
    Ok(())
}

#[test]
fn a_task_can_watch_another_actor_and_is_dropped_when_that_one_goes() -> Outcome {
    ability!(Stalk {
        fn activate(cx) {
            let prey = cx.target().actor().unwrap();
            cx.wait_attribute(Vitals::HEALTH).on(prey).repeat().then(Self::SEEN);
        }
        fn seen(cx, change: AttributeChange) { note(cx, change.new); }
    });
    let (mut w, hero, foe) = watch::<Stalk>();
    w.set_base(hero, Vitals::HEALTH, 1.0)?;
    w.apply(WOUND, foe)?;
    w.despawn(foe)?;
    assert_eq!(notes(), ["0 90"]);
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[test]
fn effect_tasks_hear_it_applied_stacked_and_removed() -> Outcome {
    ability!(Follow {
        fn activate(cx) { cx.wait_effect_applied(tag::STATE_UNDEAD).then(Self::APPLIED); }
        fn applied(cx, news: EffectNews) {
            note(cx, format!("applied by foe: {}", news.by == cx.target().actor()));
            cx.wait_effect_stacked(news.handle.unwrap()).repeat().then(Self::STACKED);
            cx.wait_effect_removed(news.handle.unwrap()).then(Self::REMOVED);
        }
        fn stacked(cx, news: EffectNews) { note(cx, news.stacks); }
        fn removed(cx, news: EffectNews) { note(cx, format!("{:?}", news.reason)); }
    });
    let (mut w, hero, foe) = watch::<Follow>();
    let curse = Effect::timed(ticks(5.0))
        .tags([tag::STATE_UNDEAD])
        .stacking(Stacking::by_target(3));
    let curse = Spec::define("Curse", curse).with_source(foe);
    w.apply(HASTE, hero)?;
    w.apply(&curse, hero)?;
    w.apply(&curse, hero)?;
    run(&mut w, 5);
    assert_eq!(
        notes(),
        ["0 applied by foe: true", "0 2", "5 0", "5 Some(Expired)"]
    );
    assert_eq!(
        running(&w, hero),
        NOTHING,
        "nothing more can come of the stack"
    );
    Ok(())
}

#[test]
fn effect_tasks_hear_an_instant_effect_and_one_blocked_by_immunity() -> Outcome {
    ability!(Ward {
        fn activate(cx) {
            cx.apply_self(Spec::define("Ward", Effect::infinite().immune_to(STUN.into())))?;
            cx.wait_effect_blocked(tag::STATE_STUNNED).then(Self::HEARD);
            cx.wait_effect_applied(WOUND).then(Self::HEARD);
        }
        fn heard(cx, news: EffectNews) { note(cx, cx.schema().name(news.effect).unwrap()); }
    });
    let (mut w, hero, _) = watch::<Ward>();
    assert_refused!(w.apply(STUN, hero), Refusal::Immune { .. });
    w.apply(WOUND, hero)?;
    assert_eq!(notes(), ["0 Stun", "0 Wound"]);
    Ok(())
}

#[test]
fn ability_tasks_hear_others_activate_and_commit() -> Outcome {
    instant!(
        #[gas(tags(tag::ABILITY_MELEE))]
        Jab
    );
    ability!(#[gas(tags(tag::ABILITY_SPELL))] Bolt {
        fn activate(cx) { cx.wait_delay(ticks(2.0)).then(Self::FIRE); }
        fn fire(cx) { cx.commit()?; }
    });
    ability!(#[gas(tags(tag::ABILITY_SPELL))] Spy {
        fn activate(cx) {
            cx.wait_ability_activated(tag::ABILITY_SPELL).then(Self::SEEN);
            cx.wait_ability_committed(tag::ABILITY_SPELL).then(Self::SEEN);
            cx.commit()?;
        }
        fn seen(cx, news: AbilityNews) { note(cx, news.ability == Bolt::ID); }
    });
    let (mut w, hero, _) = duel!(Spy, Jab, Bolt);
    w.activate::<Spy>(hero)?;
    w.activate::<Jab>(hero)?;
    w.activate::<Bolt>(hero)?;
    run(&mut w, 2);
    assert_eq!(notes(), ["0 Jab", "0 true", "2 true"]);
    Ok(())
}

#[test]
fn a_wait_hears_of_a_removal_later_in_its_own_step() -> Outcome {
    ability!(Snuff {
        fn activate(cx) {
            let haste = cx.apply_self(HASTE)?.handle().unwrap();
            cx.wait_effect_removed(haste).then(Self::GONE);
            cx.remove_effect(haste)?;
        }
        fn gone(cx) { note(cx, "gone"); }
    });
    let (mut w, hero, _) = duel!(Snuff);
    w.activate::<Snuff>(hero)?;
    assert_eq!(notes(), ["0 gone"]);
    Ok(())
}

#[test]
fn a_refusal_that_a_task_overhears_changes_nothing() -> Outcome {
    ability!(Listen {
        fn activate(cx) { cx.wait_effect_applied(HASTE).then(Self::HEARD); }
        fn heard(cx) { note(cx, "heard"); }
    });
    let (mut w, hero, _) = duel!(Listen);
    w.activate::<Listen>(hero)?;
    w.tick();
    let before = w.state_hash();
    let picky = Spec::define("Picky", Effect::instant().requires(tag::STATE_UNDEAD));
    assert_refused!(w.apply(picky, hero), Refusal::TagRequirement);
    assert_eq!(w.state_hash(), before);
    Ok(())
}

#[test]
fn a_repeating_threshold_fires_once_for_a_crossing_in_its_own_step() -> Outcome {
    ability!(Wince {
        fn activate(cx) {
            cx.wait_at_most(Vitals::HEALTH, 85.0).repeat().then(Self::LOW);
            cx.apply_self(WOUND)?;
            cx.apply_self(WOUND)?;
        }
        fn low(cx) { note(cx, "low"); }
    });
    let (mut w, hero, _) = duel!(Wince);
    w.activate::<Wince>(hero)?;
    assert_eq!(notes(), ["0 low"]);
    Ok(())
}

#[test]
fn an_instant_effect_that_was_built_at_run_time_is_heard_by_its_name() -> Outcome {
    ability!(Ground {
        fn activate(cx) { cx.wait_effect_applied(EffectId::new("Zap")).repeat().then(Self::HEARD); }
        fn heard(cx) { note(cx, "zap"); }
    });
    let (mut w, hero, _) = duel!(Ground);
    w.activate::<Ground>(hero)?;
    w.apply(Spec::define("Zip", Effect::instant()), hero)?;
    w.apply(Spec::define("Zap", Effect::instant()), hero)?;
    assert_eq!(notes(), ["0 zap"]);
    Ok(())
}

#[test]
fn a_timeout_still_fires_when_the_watched_actor_is_gone() -> Outcome {
    ability!(Stalk {
        fn activate(cx) {
            let prey = cx.target().actor().unwrap();
            cx.wait_event(tag::EVENT_HIT).on(prey).timeout(ticks(10.0), Self::LATE).then(Self::LATE);
        }
        fn late(cx) { note(cx, "late"); }
    });
    let (mut w, hero, foe) = duel!(Stalk);
    w.activate_with::<Stalk>(hero, foe)?;
    w.despawn(foe)?;
    run(&mut w, 20);
    assert_eq!(notes(), ["10 late"]);
    Ok(())
}

#[test]
fn cancelling_a_task_whose_actor_is_gone_drops_its_timeout() -> Outcome {
    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    struct Stalk {
        watch: TaskId,
    }

    #[ability_steps]
    impl Stalk {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            let prey = cx.target().actor().unwrap();
            let hit = cx.wait_event(tag::EVENT_HIT).on(prey);
            self.watch = hit.timeout(ticks(10.0), Self::STOP).then(Self::STOP);
            cx.wait_delay(ticks(5.0)).then(Self::STOP);
            Ok(())
        }

        fn stop(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            note(cx, "stop");
            cx.cancel_task(self.watch);
            Ok(())
        }
    }

    let (mut w, hero, foe) = duel!(Stalk);
    w.activate_with::<Stalk>(hero, foe)?;
    w.despawn(foe)?;
    run(&mut w, 20);
    assert_eq!(notes(), ["5 stop"]);
    Ok(())
}
