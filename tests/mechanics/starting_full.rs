//! Starting full: life begins at its maximum, whatever gives that.

use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Body {
    #[gas(min = 0, max = max_life, starts_full, replicate)]
    life: f32,
    #[gas(derived(from(vigour), with = ten_each), replicate)]
    max_life: f32,
    #[gas(default = 10, replicate)]
    vigour: f32,
}

fn ten_each(vigour: f32) -> f32 {
    10.0 * vigour
}

const BELT: EffectId = EffectId::new("Belt");

fn schema() -> SchemaBuilder {
    Schema::builder()
        .set::<Body>()
        .effect(BELT, Effect::infinite().add(Body::MAX_LIFE, 90.0))
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn all_that_a_spawn_gives_counts_and_nothing_later() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().effect(BELT).with(Body::default()).id()?;
        let hurt = scene
            .npc()
            .effect(BELT)
            .with(Body {
                life: 30.0,
                ..Body::default()
            })
            .id()?;
        scene.cast([10], hero, BELT, [hero])?;
        for seen in scene.play(30)?.predicted() {
            assert_eq!(seen.values(hero, Body::MAX_LIFE), [(0, 190.0), (10, 280.0)]);
            assert_eq!(seen.values(hero, Body::LIFE), [(0, 190.0)]);
            assert_eq!(seen.values(hurt, Body::LIFE), [(0, 30.0)]);
        }
        Ok(())
    }
}
