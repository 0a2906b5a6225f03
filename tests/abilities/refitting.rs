//! A bundle that is held takes on the changes to its definition, and keeps what play has done.

use crate::support::*;

const KIT: BundleId = BundleId::new("Kit");
const BONUS: EffectId = EffectId::new("Bonus");

#[derive(AttributeSet)]
struct Focus {
    charge: f32,
    limit: f32,
}

#[derive(Ability, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Strike {
    damage: u32,
    casts: u32,
}

#[ability_steps]
impl Strike {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.casts += 1;
        cx.wait_delay(ticks(5.0)).await;
        note(cx, format!("{} {}", self.damage, self.casts));
        Ok(())
    }
}

instant!(Parry);
instant!(Feint);

fn with_kit(kit: Bundle) -> Schema {
    let bonus = Effect::timed(ticks(100.0)).add(Vitals::SPEED, Magnitude::level());
    let schema = schema()
        .set::<Focus>()
        .effect(BONUS, bonus)
        .bundle(KIT, kit);
    schema
        .ability::<Strike>()
        .ability::<Parry>()
        .ability::<Feint>()
        .build()
        .unwrap()
}

fn tuned(n: u32) -> Bundle {
    Bundle::new()
        .with(Focus {
            charge: n as f32,
            limit: n as f32,
        })
        .effect(Spec::new(BONUS).with_level(n as f32))
        .grant_with(
            Grant::configured(Strike {
                damage: n,
                casts: 0,
            })
            .input(n),
        )
}

fn holder(kit: Bundle) -> (World, ActorId) {
    let mut world = World::new(with_kit(kit));
    let hero = world
        .spawn()
        .with(Vitals::default())
        .bundle(KIT)
        .id()
        .unwrap();
    (world, hero)
}

#[test]
fn new_numbers_reach_a_held_bundle_by_a_reload_or_a_load() -> Outcome {
    let (mut world, hero) = holder(tuned(50));
    world.set_base(hero, Focus::CHARGE, 7.0)?;
    let grant = world.actor(hero)?.ability::<Strike>()?.handle();
    world.set_level(grant, 3.0)?;
    tap(&mut world, hero, 50)?;
    run(&mut world, 2);

    let loaded = World::load(with_kit(tuned(5)), &world.save()?).unwrap();
    world.reload(with_kit(tuned(5))).unwrap();
    for mut world in [world, loaded] {
        let values =
            [Vitals::SPEED, Focus::CHARGE, Focus::LIMIT].map(|it| world.value(hero, it).unwrap());
        assert_eq!(values, [10.0, 7.0, 5.0]);
        let actor = world.actor(hero)?;
        assert_eq!(
            actor
                .find_effect(BONUS)
                .unwrap()
                .remaining()
                .unwrap()
                .ticks(),
            98
        );
        assert_eq!(actor.grant(grant)?.level(), 3.0);
        run(&mut world, 3);
        tap(&mut world, hero, 5)?;
        run(&mut world, 5);
        assert_eq!(notes(), ["5 5 1", "10 5 2"]);
    }
    Ok(())
}

#[test]
fn a_held_bundle_gains_and_loses_parts_and_is_still_revoked_whole() -> Outcome {
    let (mut world, hero) = holder(Bundle::new().effect(HASTE).effect(STUN).grant::<Parry>());
    run(&mut world, 10);
    let next = Bundle::new()
        .with(Focus::default())
        .effect(STUN)
        .effect(BONUS)
        .effect(WOUND);
    world.reload(with_kit(next.grant::<Feint>())).unwrap();

    let held = |world: &World| {
        let hero = world.actor(hero).unwrap();
        let effects = hero.effects().map(|it| it.id().to_string());
        (
            effects
                .chain(hero.grants().map(|it| it.id().to_string()))
                .collect::<Vec<_>>(),
            hero.has_set(Focus::ID),
        )
    };
    assert_eq!(held(&world), (vec!["Bonus".into(), "Feint".into()], true));
    assert_eq!(world.value(hero, Vitals::HEALTH)?, 100.0);
    world.revoke_bundle(hero, KIT)?;
    assert_eq!(held(&world), (vec![], false));
    Ok(())
}
