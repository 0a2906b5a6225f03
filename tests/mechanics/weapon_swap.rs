//! Weapon swap: each weapon is a bundle of a bonus and abilities, and cooldowns outlast it.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

const PRIMARY: u32 = 0;
const SWORD: BundleId = BundleId::new("Sword");
const BOW: BundleId = BundleId::new("Bow");
/// Its level is the attack that it adds.
const BONUS: EffectId = EffectId::new("Bonus");

#[derive(AttributeSet)]
struct Stats {
    #[gas(default = 10, replicate)]
    attack: f32,
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Swap;

#[ability_steps]
impl Swap {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let (old, new) = if cx.owner().has_bundle(SWORD) {
            (SWORD, BOW)
        } else {
            (BOW, SWORD)
        };
        // This cancels what the old weapon was doing.
        cx.revoke_bundle(old)?;
        cx.grant_bundle(new)
    }
}

/// `item` is the game's id for it, which its abilities and their effects carry.
fn weapon(item: u64, bonus: f32, primary: AbilityId) -> Bundle {
    Bundle::new()
        .effect(Spec::new(BONUS).with_level(bonus))
        .grant_with(Grant::from(primary).input(PRIMARY).source_object(item))
}

fn schema(sword: Bundle, bow: Bundle) -> SchemaBuilder {
    Schema::builder()
        .set::<Stats>()
        .effect(
            BONUS,
            Effect::infinite().add(Stats::ATTACK, Magnitude::level()),
        )
        .bundle(SWORD, sword)
        .bundle(BOW, bow)
        .ability::<Swap>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    #[gas(cooldown = "5s")]
    struct Whirl;

    #[ability_steps]
    impl Whirl {
        async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()?;
            cx.wait_delay(secs(1.0)).await;
            cx.end()
        }
    }

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    struct Slash;

    #[ability_steps]
    impl Slash {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()
        }
    }

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    struct Shoot;

    #[ability_steps]
    impl Shoot {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()
        }
    }

    fn game() -> SchemaBuilder {
        let sword = weapon(1, 5.0, Slash::ID).grant::<Whirl>();
        schema(sword, weapon(2, 12.0, Shoot::ID))
            .ability::<Slash>()
            .ability::<Whirl>()
            .ability::<Shoot>()
    }

    #[test]
    fn a_swap_changes_bonus_and_abilities_and_keeps_cooldowns() -> Outcome {
        let mut scene = Scene::new(game())?;
        let hero = scene
            .hero()
            .with(Stats::default())
            .grant::<Swap>()
            .bundle(SWORD)
            .id()?;
        scene.player([0], move |world| world.activate::<Whirl>(hero));
        scene.player([30, 120], move |world| world.activate::<Swap>(hero));
        // Two of these use a weapon that the server has not confirmed yet.
        scene.tap([10, 31, 100, 120], hero, PRIMARY);

        for seen in scene.play(300)?.predicted() {
            assert_eq!(
                seen.values(hero, Stats::ATTACK),
                [(0, 15.0), (30, 22.0), (120, 15.0)]
            );
            assert_eq!(seen.ends::<Whirl>(hero), [(30, true)]);
            assert_eq!(
                seen.actor(120, hero)
                    .ability::<Whirl>()?
                    .cooldown()
                    .remaining
                    .ticks(),
                180
            );
            assert_eq!(seen.starts::<Slash>(hero), [10, 120]);
            assert_eq!(seen.starts::<Shoot>(hero), [31, 100]);
            assert_eq!(
                seen.actor(30, hero).ability::<Shoot>()?.source_object(),
                Some(2)
            );

            let old = seen.actor(0, hero).ability::<Whirl>()?.handle();
            for tick in [30, 300] {
                let stale = seen.at(tick).clone().activate_grant(old, None);
                assert!(matches!(stale, Err(Error::StaleGrant { .. })), "{stale:?}");
            }
        }
        Ok(())
    }
}
