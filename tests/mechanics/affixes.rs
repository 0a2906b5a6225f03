//! Affixes that depend on the hit: ordinary modifiers, of which each hit counts those that suit it.

use gas_core::prelude::*;

use crate::basics::{Vitals, basics};

tags! { mod tag { Hit.Fire, Hit.Axe, Hit.Sword, State.LowLife, State.Burning } }

#[derive(AttributeSet)]
struct Offence {
    #[gas(default = 1, replicate = owner)]
    might: f32,
}

const AFFIXES: EffectId = EffectId::new("Affixes");
/// A weapon gives its hit tags with `Spec::with_tag`, or has them as the tags of its ability.
const STRIKE: EffectId = EffectId::new("Strike");

fn schema() -> SchemaBuilder {
    let increased = |percent: f32| {
        Modifier::new(
            Offence::MIGHT,
            ModifierOp::MultiplyAdditive,
            1.0 + percent / 100.0,
        )
    };
    let affixes = Effect::infinite()
        .modifier(increased(12.0).if_hit(TagQuery::all([tag::HIT_FIRE, tag::HIT_AXE])))
        // The target of an affix is whoever wears it.
        .modifier(increased(30.0).if_target(tag::STATE_LOW_LIFE))
        .modifier(increased(20.0).if_opponent(tag::STATE_BURNING));
    let might = Magnitude::attribute(Capture::source(Offence::MIGHT).for_hit());
    basics()
        .tags(tag::ALL)
        .set::<Offence>()
        .effect(AFFIXES, affixes)
        .effect(
            STRIKE,
            Effect::instant().add(Vitals::HEALTH, might.times(-10.0)),
        )
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn the_affixes_that_suit_a_hit_add_together() -> Outcome {
        let hits = [
            (tag::HIT_SWORD, false, false, 10.0),
            (tag::HIT_AXE, false, false, 11.2),
            (tag::HIT_SWORD, false, true, 12.0),
            (tag::HIT_AXE, true, true, 16.2),
        ];
        for (weapon, low, burning, dealt) in hits {
            let mut scene = Scene::new(schema())?;
            let hero = scene.hero().with(Offence::default()).effect(AFFIXES);
            let hero = if low {
                hero.tag(tag::STATE_LOW_LIFE)
            } else {
                hero
            }
            .id()?;
            let orc = scene.npc().with(Vitals::default());
            let orc = if burning {
                orc.tag(tag::STATE_BURNING)
            } else {
                orc
            }
            .id()?;
            scene.cast(
                [0],
                hero,
                Spec::new(STRIKE).with_tag(tag::HIT_FIRE).with_tag(weapon),
                [orc],
            )?;
            let show = scene.play(30)?;
            for seen in show.everywhere() {
                assert_eq!(seen.value(30, orc, Vitals::HEALTH), rounded(200.0 - dealt));
            }
            for seen in show.predicted() {
                let might = seen.actor(0, hero).explain_for(
                    Offence::MIGHT,
                    &[tag::HIT_FIRE, weapon],
                    Some(orc),
                )?;
                assert_eq!(rounded(10.0 * might.current), dealt);
                assert_eq!(
                    seen.values(hero, Offence::MIGHT),
                    [(0, if low { 1.3 } else { 1.0 })]
                );
            }
        }
        Ok(())
    }

    #[test]
    fn an_explanation_says_what_a_hit_lacks() -> Outcome {
        let mut world = World::new(schema().build()?);
        let hero = world
            .spawn()
            .with(Offence::default())
            .effect(AFFIXES)
            .id()?;
        let text = world
            .actor(hero)?
            .explain_for(Offence::MIGHT, &[tag::HIT_FIRE], None)?
            .to_string();
        for lack in [
            "the hit needs",
            "Hit.Axe",
            "the target needs",
            "the opponent needs",
        ] {
            assert!(text.contains(lack), "{text}");
        }
        Ok(())
    }
}
