//! Recharge under haste: each charge takes its length when it begins to return.

use gas_core::{Timing, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(AttributeSet)]
struct Stats {
    #[gas(default = 540, replicate = owner)]
    recharge: f32,
}

const HASTE: EffectId = EffectId::new("Haste");

fn recharge() -> Timing {
    Magnitude::attribute(Capture::source(Stats::RECHARGE)).ticks()
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(charges = 2, cooldown = recharge(), remeasured)]
struct Roll;

#[ability_steps]
impl Roll {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

fn schema() -> SchemaBuilder {
    let haste = Modifier::new(Stats::RECHARGE, ModifierOp::DivideAdditive, 1.5);
    Schema::builder()
        .set::<Stats>()
        .effect(HASTE, Effect::infinite().modifier(haste))
        .ability::<Roll>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn haste_spares_the_charge_on_its_way_and_hurries_the_next() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(Stats::default()).grant::<Roll>().id()?;
        scene.player([0], move |world| {
            world
                .activate::<Roll>(hero)
                .and(world.activate::<Roll>(hero))
        });
        scene.cast([180], hero, HASTE, [hero])?;
        for seen in scene.play(920)?.predicted() {
            let charges = seen.trace(hero, |hero| Ok(hero.ability::<Roll>()?.cooldown().charges));
            assert_eq!(charges, [(0, 0), (540, 1), (900, 2)]);
        }
        Ok(())
    }
}
