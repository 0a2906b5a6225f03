//! Changing gear: a slot takes one bundle in place of another in one step.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics};

const WAIST: u64 = 0;
const LEFT_HAND: u64 = 1;
const RIGHT_HAND: u64 = 2;

const HEAVY_BELT: BundleId = BundleId::new("HeavyBelt");
const STUDDED_BELT: BundleId = BundleId::new("StuddedBelt");
const SASH: BundleId = BundleId::new("Sash");
const RING: BundleId = BundleId::new("Ring");
/// Its level is the life that it adds.
const LIFE: EffectId = EffectId::new("Life");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Wear;

#[derive(Serialize, Deserialize)]
struct Choice(u64, Option<BundleId>);

impl Payload for Choice {
    const NAME: &str = "Choice";
}

#[ability_steps]
impl Wear {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        // The choice comes from a client, so a game also checks that the player has the item.
        let choice = cx.event().and_then(|event| event.payload());
        let Choice(slot, item) = choice.ok_or(Refusal::custom("no item"))?;
        cx.equip(slot, item)
    }
}

fn schema() -> SchemaBuilder {
    let item = |life| Bundle::new().effect(Spec::new(LIFE).with_level(life));
    basics()
        .effect(
            LIFE,
            Effect::infinite().add(Vitals::MAX_HEALTH, Magnitude::level()),
        )
        .bundle(HEAVY_BELT, item(24.0))
        .bundle(STUDDED_BELT, item(24.0))
        .bundle(SASH, item(14.0))
        .bundle(RING, item(20.0))
        .ability::<Wear>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    /// A hero with 100 life and the most that its gear allows makes one choice, at 10.
    fn change(
        worn: &[(u64, BundleId)],
        slot: u64,
        item: Option<BundleId>,
    ) -> Outcome<(Show, ActorId)> {
        let mut scene = Scene::new(schema())?;
        let hero = scene
            .hero()
            .with(Vitals {
                max_health: 100.0,
                ..Vitals::default()
            })
            .grant::<Wear>();
        let hero = worn
            .iter()
            .fold(hero, |hero, &(slot, item)| hero.equip(slot, item));
        let hero = hero
            .effect(Spec::define(
                "Rest",
                Effect::instant().add(Vitals::HEALTH, 100.0),
            ))
            .id()?;
        scene.player([10], move |world| {
            world.activate_with::<Wear>(
                hero,
                GameplayEvent::default().with_payload(&Choice(slot, item)),
            )
        });
        Ok((scene.play(40)?, hero))
    }

    #[test]
    fn life_is_clamped_only_to_the_maximum_that_results() -> Outcome {
        let (show, hero) = change(&[(WAIST, HEAVY_BELT)], WAIST, Some(SASH))?;
        for seen in show.predicted() {
            assert_eq!(seen.values(hero, Vitals::HEALTH), [(0, 124.0), (10, 114.0)]);
            assert_eq!(
                seen.values(hero, Vitals::MAX_HEALTH),
                [(0, 124.0), (10, 114.0)]
            );
        }
        Ok(())
    }

    #[test]
    fn an_equal_belt_changes_no_attribute() -> Outcome {
        let (show, hero) = change(&[(WAIST, HEAVY_BELT)], WAIST, Some(STUDDED_BELT))?;
        for seen in show.everywhere() {
            assert!(
                seen.ticks(hero, |event| matches!(
                    event,
                    Event::AttributeChanged { .. }
                ))
                .is_empty()
            );
            assert_eq!(seen.value(40, hero, Vitals::HEALTH), 124.0);
        }
        for seen in show.predicted() {
            let worn: Vec<_> = seen
                .actor(10, hero)
                .bundles()
                .map(|(item, slot)| (item.name(), slot))
                .collect();
            assert_eq!(worn, [("StuddedBelt", Some(WAIST))]);
        }
        Ok(())
    }

    #[test]
    fn one_of_two_like_rings_stays() -> Outcome {
        let (show, hero) = change(&[(LEFT_HAND, RING), (RIGHT_HAND, RING)], LEFT_HAND, None)?;
        for seen in show.predicted() {
            assert_eq!(
                seen.values(hero, Vitals::MAX_HEALTH),
                [(0, 140.0), (10, 120.0)]
            );
            assert!(
                seen.actor(40, hero)
                    .to_string()
                    .contains("bundles:\n  Ring in slot 2\n")
            );
        }
        Ok(())
    }
}
