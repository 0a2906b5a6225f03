//! Passive armour: a plate grows every four seconds, up to four, and each hit breaks one.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics, common, mitigated};

const PLATE: EffectId = EffectId::new("Plate");
const HIT: EffectId = EffectId::new("Hit");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(granted))]
struct Plating;

#[ability_steps]
impl Plating {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        loop {
            cx.wait_delay(secs(4.0)).await;
            cx.apply_self(PLATE)?;
        }
    }
}

struct Dent;

impl Execution for Dent {
    const NAME: &str = "Dent";

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        let damage = mitigated(
            cx.caller_value(common::DATA_AMOUNT)?,
            cx.value(Vitals::ARMOUR)?,
        );
        cx.add(Vitals::HEALTH, -damage)?;
        if let Some(plates) = cx.target().find_effect(PLATE) {
            cx.remove_effect(plates.handle(), Removal::new().stacks(1));
        }
        Ok(())
    }
}

fn schema() -> SchemaBuilder {
    // Its modifier counts once for each stack.
    let plate = Effect::infinite()
        .add(Vitals::ARMOUR, 10.0)
        .stacking(Stacking::by_target(4));
    basics()
        .effect(PLATE, plate)
        .effect(HIT, Effect::instant().execute::<Dent>())
        .ability::<Plating>()
}

mod tests {
    use super::*;
    use crate::basics::amount;
    use crate::stage::*;

    #[test]
    fn a_hit_is_mitigated_and_then_breaks_a_plate() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(Vitals::default()).id()?;
        scene.server([0], move |world| world.grant::<Plating>(hero));
        scene.server([1210, 1220], move |world| {
            world.apply(amount(HIT, 91.0), hero)
        });
        let show = scene.play(1470)?;

        for seen in show.authorities() {
            let plates = [
                (0, 0),
                (240, 1),
                (480, 2),
                (720, 3),
                (960, 4),
                (1210, 3),
                (1220, 2),
                (1440, 3),
            ];
            assert_eq!(seen.stacks(hero, PLATE), plates);
            assert_eq!(
                seen.values(hero, Vitals::ARMOUR),
                plates.map(|(tick, n)| (tick, 10.0 * n as f32))
            );
            assert_eq!(
                seen.values(hero, Vitals::HEALTH),
                [(0, 200.0), (1210, 135.0), (1220, 65.0)]
            );
        }
        show.assert_seamless();
        Ok(())
    }
}
