//! Lent life: more life for a while. Damage spends the loan first, and only the rest is taken back.

use gas_core::prelude::*;

use crate::basics::{AMOUNT, common};

#[derive(AttributeSet)]
struct Body {
    #[gas(default = 100, min = 0, max = max_life, replicate)]
    life: f32,
    #[gas(default = 100, replicate)]
    max_life: f32,
    /// How much of `life` is owed.
    #[gas(min = 0, replicate = owner)]
    loan: f32,
}

const HIT: EffectId = EffectId::new("Hit");
const LEND: EffectId = EffectId::new("Lend");
const ROOM: EffectId = EffectId::new("Room");
const PAY_OUT: EffectId = EffectId::new("PayOut");
const REPAY: EffectId = EffectId::new("Repay");

fn schema() -> SchemaBuilder {
    let hit = Effect::instant()
        .add(Body::LIFE, AMOUNT.times(-1.0))
        .add(Body::LOAN, AMOUNT.times(-1.0));
    let lend = Effect::timed(secs(10.0))
        .immune_to(LEND.into())
        .on_apply(ROOM)
        .on_apply(PAY_OUT)
        .on_expire(REPAY)
        .on_early_removal(REPAY);
    // The maximum is an effect of its own, so that it falls only after the loan is repaid.
    let owed = Magnitude::attribute(Capture::target(Body::LOAN));
    let repay = Effect::instant()
        .add(Body::LIFE, owed.times(-1.0))
        .set(Body::LOAN, 0.0)
        .displaces(ROOM.into());
    Schema::builder()
        .tags(common::ALL)
        .set::<Body>()
        .effect(HIT, hit)
        .effect(LEND, lend)
        .effect(REPAY, repay)
        .effect(ROOM, Effect::infinite().add(Body::MAX_LIFE, 30.0))
        .effect(
            PAY_OUT,
            Effect::instant()
                .add(Body::LIFE, 30.0)
                .add(Body::LOAN, 30.0),
        )
}

mod tests {
    use super::*;
    use crate::basics::amount;
    use crate::stage::*;

    #[test]
    fn expiry_takes_back_what_is_unspent() -> Outcome {
        let stories: [(_, &[_], &[_]); 5] = [
            (100.0, &[], &[(0, 130.0), (600, 100.0)]),
            (100.0, &[20.0], &[(0, 130.0), (10, 110.0), (600, 100.0)]),
            (100.0, &[120.0], &[(0, 130.0), (10, 10.0)]),
            (
                100.0,
                &[120.0, 1000.0],
                &[(0, 130.0), (10, 10.0), (11, 0.0)],
            ),
            (50.0, &[], &[(0, 80.0), (600, 50.0)]),
        ];
        for (life, hits, expected) in stories {
            let mut scene = Scene::new(schema())?;
            let hero = scene
                .hero()
                .with(Body {
                    life,
                    ..Body::default()
                })
                .id()?;
            scene.cast([0], hero, LEND, [hero])?;
            for (tick, &damage) in (10..).zip(hits) {
                scene.cast([tick], hero, amount(HIT, damage), [hero])?;
            }
            for seen in scene.play(620)?.predicted() {
                assert_eq!(seen.values(hero, Body::LIFE), expected);
                assert_eq!(
                    seen.values(hero, Body::MAX_LIFE),
                    [(0, 130.0), (600, 100.0)]
                );
            }
        }
        Ok(())
    }
}
