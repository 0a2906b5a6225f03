//! Lifesteal: an attack heals by a share of what it really dealt, after armour and overkill.

use gas_core::prelude::*;

use crate::basics::{Vitals, amount, basics, common, mitigated};

tags! { mod tag { Damage.Attack, Damage.Reflected, Event.Overheal } }

#[derive(AttributeSet)]
struct Stats {
    #[gas(replicate = owner)]
    lifesteal: f32,
}

const HIT: EffectId = EffectId::new("Hit");
const HEAL: EffectId = EffectId::new("Heal");
const LIFESTEAL: Capture = Capture::source(Stats::LIFESTEAL);

struct Wound;

impl Execution for Wound {
    const NAME: &str = "Wound";
    const CAPTURES: &[Capture] = &[LIFESTEAL];

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        let damage = mitigated(
            cx.caller_value(common::DATA_AMOUNT)?,
            cx.value(Vitals::ARMOUR)?,
        );
        let dealt = -cx.add(Vitals::HEALTH, -damage)?;
        if let Some(attacker) = cx.source_id()
            && cx.effect_has_tag(tag::DAMAGE_ATTACK)
        {
            cx.apply(amount(HEAL, dealt * cx.captured(LIFESTEAL)?), attacker);
        }
        Ok(())
    }
}

struct Mend;

impl Execution for Mend {
    const NAME: &str = "Mend";

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        let offered = cx.caller_value(common::DATA_AMOUNT)?;
        let wasted = offered - cx.add(Vitals::HEALTH, offered)?;
        if wasted > 0.001 {
            let overheal = GameplayEvent::new(tag::EVENT_OVERHEAL).with_magnitude(wasted);
            cx.send_event(cx.target().id(), overheal.replicated())?;
        }
        Ok(())
    }
}

fn schema() -> SchemaBuilder {
    basics()
        .tags(tag::ALL)
        .set::<Stats>()
        .effect(HIT, Effect::instant().execute::<Wound>())
        .effect(HEAL, Effect::instant().execute::<Mend>())
}

mod tests {
    use super::*;
    use crate::stage::*;

    /// Hits for 120 into 50 armour, and checks what both have left and what was wasted.
    fn check(kind: Option<Tag>, before: [f32; 2], after: [f32; 2], overheal: &[f32]) -> Outcome {
        let mut scene = Scene::new(schema())?;
        let vitals = |health, armour| Vitals {
            health,
            armour,
            max_health: 100.0,
            ..Vitals::default()
        };
        let hero = scene
            .hero()
            .with(vitals(before[0], 0.0))
            .with(Stats { lifesteal: 0.25 })
            .id()?;
        let orc = scene.npc().with(vitals(before[1], 50.0)).id()?;
        scene.cast(
            [0],
            hero,
            kind.into_iter().fold(amount(HIT, 120.0), Spec::with_tag),
            [orc],
        )?;
        let show = scene.play(30)?;

        for seen in show.everywhere() {
            assert_eq!(
                [hero, orc].map(|actor| seen.value(30, actor, Vitals::HEALTH)),
                after
            );
        }
        for seen in show.predicted() {
            let heard = seen.heard(hero, tag::EVENT_OVERHEAL, GameplayEvent::magnitude);
            assert_eq!(
                heard.iter().map(|heard| heard.1).collect::<Vec<_>>(),
                overheal
            );
        }
        Ok(())
    }

    #[test]
    fn it_heals_by_what_gets_through_armour() -> Outcome {
        check(Some(tag::DAMAGE_ATTACK), [50.0, 100.0], [70.0, 20.0], &[])
    }

    #[test]
    fn overkill_does_not_heal() -> Outcome {
        check(Some(tag::DAMAGE_ATTACK), [50.0, 30.0], [57.5, 0.0], &[])
    }

    #[test]
    fn overheal_is_reported() -> Outcome {
        check(
            Some(tag::DAMAGE_ATTACK),
            [95.0, 100.0],
            [100.0, 20.0],
            &[15.0],
        )
    }

    #[test]
    fn only_attacks_steal_life() -> Outcome {
        check(None, [50.0, 100.0], [50.0, 20.0], &[])?;
        check(
            Some(tag::DAMAGE_REFLECTED),
            [50.0, 100.0],
            [50.0, 20.0],
            &[],
        )
    }
}
