//! Target data: supplying, confirming and validating it.

use gas_core::task::PickTarget;

use crate::support::*;

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(target_blocked_by(tag::STATE_UNDEAD))]
struct Shoot {
    confirm: bool,
}

#[ability_steps]
impl Shoot {
    fn validate_target(&self, cx: &mut CheckCx, target: &mut TargetData) -> Result<(), Refusal> {
        target.retain_actors(|actor| actor != cx.owner().id());
        let near = target.points().all(|point| point[0] <= 10.0);
        near.then_some(()).ok_or(Refusal::custom("too far"))
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let wait = cx.wait_target();
        if self.confirm {
            wait.after_confirm()
        } else {
            wait
        }
        .then(Self::HIT);
        Ok(())
    }

    fn hit(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
        let hit = cx.apply(HASTE, &target)?.count();
        note(
            cx,
            format!(
                "{hit} {:?} {:?}",
                target.point().map(|point| point[0]),
                target.custom::<Element>()
            ),
        );
        Ok(())
    }
}

fn aiming(confirm: bool) -> (World, ActorId, ActorId) {
    let (mut w, hero, foe) = duel!(@ schema().ability::<Shoot>() =>);
    w.grant_with(hero, Grant::configured(Shoot { confirm }).activate())
        .unwrap();
    (w, hero, foe)
}

#[test]
fn a_target_holds_actors_points_hits_and_the_games_data() -> Outcome {
    let (mut w, hero, foe) = aiming(false);
    assert_eq!(story(&mut w).last().unwrap(), "Shoot wants a target");
    let (other, hit) = (
        w.spawn().id()?,
        Hit::new(Some(foe), [3.0, 0.0, 0.0], [0.0, 1.0, 0.0]),
    );
    assert!(
        w.supply_target(
            hero,
            TargetData::from(other)
                .with_hit(hit)
                .with_custom(&Element(2))
        )?
    );
    assert_eq!(notes(), ["0 2 Some(3.0) Some(Element(2))"]);
    let effect = w.actor(foe)?.effects().next().unwrap();
    assert_eq!(
        (effect.spec().hit(), effect.spec().source()),
        (Some(hit), Some(hero))
    );
    assert!(!w.supply_target(hero, foe)?, "nothing waits any more");
    Ok(())
}

#[test]
fn the_host_can_supply_a_target_at_once() -> Outcome {
    struct Crosshair(ActorId);
    impl Host for Crosshair {
        fn answer(&mut self, ask: &mut Ask) {
            ask.on(|pick: PickTarget| (pick.ability == Shoot::ID).then(|| self.0.into()));
        }
    }
    let (mut w, hero, foe) = duel!(Shoot);
    w.with(&mut Crosshair(foe)).activate::<Shoot>(hero)?;
    assert_eq!(notes(), ["0 1 None None"]);
    assert!(!story(&mut w).contains(&"Shoot wants a target".into()));
    Ok(())
}

#[test]
fn a_confirmed_target_is_the_newest_one_supplied() -> Outcome {
    let (mut w, hero, _) = aiming(true);
    w.confirm(hero)?;
    assert!(!w.supply_target(hero, [1.0, 0.0, 0.0])?);
    w.supply_target(hero, [2.0, 0.0, 0.0])?;
    w.tick();
    w.confirm(hero)?;
    assert_eq!(notes(), ["1 0 Some(2.0) None"]);
    Ok(())
}

#[test]
fn declining_cancels_the_ability() -> Outcome {
    let (mut w, hero, _) = aiming(true);
    w.decline(hero)?;
    assert_eq!(story(&mut w).last().unwrap(), "Shoot cancelled");
    Ok(())
}

#[test]
fn the_validator_trims_a_target_and_repeats_are_dropped() -> Outcome {
    let (mut w, hero, foe) = aiming(false);
    w.supply_target(hero, [hero, foe, foe].into_iter().collect::<TargetData>())?;
    assert_eq!(
        [w.value(hero, Vitals::SPEED)?, w.value(foe, Vitals::SPEED)?],
        [5.0, 6.0]
    );
    Ok(())
}

#[test]
fn a_refused_target_cancels_the_ability() -> Outcome {
    let (mut w, hero, foe) = aiming(false);
    w.add_tag(foe, tag::STATE_UNDEAD)?;
    let far = TargetData::from([11.0, 0.0, 0.0]);
    for (target, why) in [
        (far.clone(), "too far"),
        (foe.into(), "the target has the tag `State.Undead`"),
    ] {
        story(&mut w);
        assert!(!w.supply_target(hero, target)?);
        assert_eq!(
            story(&mut w),
            [format!("Shoot refused: {why}"), "Shoot cancelled".into()]
        );
        w.activate::<Shoot>(hero)?;
    }
    w.cancel_all(hero)?;
    assert_eq!(
        w.activate_with::<Shoot>(hero, far),
        Err(Refusal::custom("too far").into())
    );
    Ok(())
}
