//! An aura: armour for whoever the engine finds in range, of which only the strongest counts.

use std::collections::BTreeMap;

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics};

const WARD: EffectId = EffectId::new("Ward");

/// Asks the engine for the allies near an actor.
struct AlliesNear(ActorId);

impl Request for AlliesNear {
    const NAME: &str = "AlliesNear";
    type Answer = Vec<ActorId>;
}

/// Its level is the armour that it gives.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(granted), instancing = per_activation)]
struct Aura {
    covered: BTreeMap<ActorId, EffectHandle>,
}

#[ability_steps]
impl Aura {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(secs(0.1)).repeat().then(Self::SCAN);
        self.scan(cx)
    }

    fn scan(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let near = cx.ask(AlliesNear(cx.owner_id()))?;
        for (_, ward) in self.covered.extract_if(.., |ally, _| !near.contains(ally)) {
            cx.remove_effect(ward)?;
        }
        for ally in near {
            if !self.covered.contains_key(&ally) {
                self.covered
                    .extend(cx.apply(WARD, ally)?.handle().map(|ward| (ally, ward)));
            }
        }
        Ok(())
    }
}

fn schema() -> SchemaBuilder {
    let armour = Modifier::new(Vitals::ARMOUR, ModifierOp::Add, Magnitude::level());
    // It goes when the aura does, whatever the way: cancelled, revoked or despawned.
    let ward = Effect::infinite()
        .modifier(armour.strongest_in("aura"))
        .ends_with_ability();
    basics().effect(WARD, ward).ability::<Aura>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[derive(Clone, Default)]
    struct Ranges(BTreeMap<ActorId, Vec<ActorId>>);

    impl Host for Ranges {
        fn answer(&mut self, ask: &mut Ask) {
            ask.on(|AlliesNear(centre)| self.0.get(&centre).cloned().unwrap_or_default());
        }
    }

    #[test]
    fn the_strongest_aura_in_range_counts() -> Outcome {
        let mut scene = Scene::with_engine(schema(), Ranges::default())?;
        let ally = scene
            .hero()
            .with(Vitals {
                armour: 20.0,
                ..Vitals::default()
            })
            .id()?;
        let (p, q) = (scene.npc().id()?, scene.npc().id()?);
        scene.engine.0.insert(p, vec![ally]);
        for (paladin, level) in [(p, 10.0), (q, 15.0)] {
            let aura = Grant::new::<Aura>().level(level);
            scene.server_with([0], move |world, ranges| {
                world.with(ranges).grant_with(paladin, aura.clone())
            });
        }
        // The engine moves them between two ticks.
        scene.server_with([59], move |_, ranges| Ok(ranges.0.insert(q, vec![ally])));
        scene.server_with([119], move |_, ranges| Ok(ranges.0.remove(&q)));
        scene.server([180], move |world| world.despawn(p));
        let show = scene.play(210)?;

        for seen in show.authorities() {
            assert_eq!(
                seen.values(ally, Vitals::ARMOUR),
                [(0, 30.0), (60, 35.0), (120, 30.0), (180, 20.0)]
            );
            // The scans between find the same members, and are silent.
            let mut eventful = seen.ticks(ally, |_| true);
            eventful.dedup();
            assert_eq!(eventful, [0, 60, 120, 180]);
        }
        show.assert_seamless();
        Ok(())
    }
}
