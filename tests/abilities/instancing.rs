//! How much state an ability keeps, and how often it runs at once.

use gas_core::Instancing;

use crate::support::*;

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Count {
    count: u32,
}

#[ability_steps]
impl Count {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.count += 1;
        cx.wait_delay(ticks(5.0)).then(Self::SAY);
        Ok(())
    }

    fn say(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(cx, self.count);
        Ok(())
    }
}

fn per_activation() -> SchemaBuilder {
    schema().tune(Count::ID, |def| def.instancing(Instancing::PerActivation))
}

#[test]
fn state_per_actor_lasts_between_activations_and_is_not_shared() -> Outcome {
    let (mut w, hero, foe) = duel!(Count);
    w.grant::<Count>(foe)?;
    for actor in [hero, hero, foe] {
        w.activate::<Count>(actor)?;
        assert_refused!(w.activate::<Count>(actor), Refusal::AlreadyActive);
        run(&mut w, 5);
    }
    assert_eq!(notes(), ["5 1", "10 2", "15 1"]);
    Ok(())
}

#[test]
fn state_per_activation_starts_from_the_configured_values_each_time() -> Outcome {
    let (mut w, hero, foe) = duel!(@ per_activation() => Count);
    w.grant_with(foe, Grant::configured(Count { count: 40 }))?;
    for actor in [hero, foe, foe, hero, foe] {
        w.activate::<Count>(actor)?;
        run(&mut w, 2);
    }
    run(&mut w, 5);
    assert_eq!(notes(), ["5 1", "7 41", "9 41", "11 1", "13 41"]);
    Ok(())
}

#[test]
fn a_stateless_ability_runs_many_times_at_once() -> Outcome {
    lasting!(
        #[gas(instancing = stateless, owned_tags(tag::STATE_ARMED))]
        Orb
    );
    let (mut w, hero, _) = duel!(Orb);
    let first = w.activate::<Orb>(hero)?;
    w.activate::<Orb>(hero)?;
    assert_eq!(w.actor(hero)?.tag_count(tag::STATE_ARMED), 2);
    w.end(first)?;
    assert_eq!(w.actor(hero)?.tag_count(tag::STATE_ARMED), 1);
    Ok(())
}

#[test]
fn a_retrigger_ends_the_old_run_and_inherits_none_of_its_tasks() -> Outcome {
    let (mut w, hero, _) = duel!(@ schema().tune(Count::ID, |def| def.retriggerable()) => Count);
    let first = w.activate::<Count>(hero)?;
    run(&mut w, 3);
    story(&mut w);
    assert_ne!(w.activate::<Count>(hero)?, first);
    assert_eq!(story(&mut w), ["Count ended", "Count activated"]);
    run(&mut w, 10);
    assert_eq!(notes(), ["8 2"]);
    Ok(())
}

#[test]
fn staying_and_resisting_cancels_do_not_carry_into_the_next_activation() -> Outcome {
    ability!(Moody {
        fn activate(cx) {
            if cx.now() == 0 {
                cx.stay();
                cx.set_cancellable(false);
            }
            cx.wait_delay(ticks(2.0)).then(Self::REST);
        }
        fn rest(_cx) {}
    });
    let (mut w, hero, _) = duel!(Moody);
    let first = w.activate::<Moody>(hero)?;
    w.end(first)?;
    w.tick();
    let second = w.activate::<Moody>(hero)?;
    w.cancel(second)?;
    w.activate::<Moody>(hero)?;
    run(&mut w, 2);
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[test]
fn a_clone_in_mid_cast_goes_on_by_itself() -> Outcome {
    let (mut w, hero, _) = duel!(Count);
    let cast = w.activate::<Count>(hero)?;
    run(&mut w, 2);
    let mut copy = w.clone();
    w.cancel(cast)?;
    let state = copy.actor(hero)?.activation(cast)?.state::<Count>();
    assert_eq!(state.map(|state| state.count), Some(1));
    run(&mut w, 5);
    run(&mut copy, 5);
    assert_eq!(notes(), ["5 1"]);
    Ok(())
}
