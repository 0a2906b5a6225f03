//! Only the strongest slow counts, and a speed boost multiplies with it.

use gas_core::prelude::*;

use crate::basics::{AMOUNT, Vitals, basics};

/// Its amount is the share of speed that it takes.
const SLOW: EffectId = EffectId::new("Slow");
const BOOST: EffectId = EffectId::new("Boost");

fn schema() -> SchemaBuilder {
    let factor = AMOUNT.times(-1.0).post_add(1.0);
    // The weaker slows stay applied, and take over when the strongest ends.
    let slow =
        Modifier::new(Vitals::SPEED, ModifierOp::MultiplyCompound, factor).strongest_in("slow");
    basics()
        .effect(SLOW, Effect::timed(secs(4.0)).modifier(slow))
        .effect(BOOST, Effect::infinite().multiply(Vitals::SPEED, 1.2))
}

mod tests {
    use super::*;
    use crate::basics::amount;
    use crate::stage::*;

    #[test]
    fn the_strongest_slow_compounds_with_a_boost() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(Vitals::default()).id()?;
        scene.cast([0], hero, amount(SLOW, 0.3), [hero])?;
        scene.cast(
            [60],
            hero,
            amount(SLOW, 0.5).with_duration(ticks(60.0)),
            [hero],
        )?;
        scene.cast([90], hero, BOOST, [hero])?;
        for seen in scene.play(240)?.predicted() {
            let speeds = [
                (0, 420.0),
                (60, 300.0),
                (90, 360.0),
                (120, 504.0),
                (240, 720.0),
            ];
            assert_eq!(seen.values(hero, Vitals::SPEED), speeds);
        }
        Ok(())
    }
}
