//! A projectile that outlives its caster: power counts at launch, and armour on impact.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{AMOUNT, Vitals, amount, basics, mitigated};

#[derive(AttributeSet)]
struct Stats {
    #[gas(default = 40, replicate = owner)]
    power: f32,
}

const IMPACT: EffectId = EffectId::new("Impact");
const LEECH: EffectId = EffectId::new("Leech");
/// A snapshot of the source is taken with the spec. The target is read when the spec is applied.
const POWER: Capture = Capture::source(Stats::POWER);
const ARMOUR: Capture = Capture::target(Vitals::ARMOUR);

struct Impact;

impl Execution for Impact {
    const NAME: &str = "Impact";
    const CAPTURES: &[Capture] = &[POWER, ARMOUR];

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        let damage = mitigated(20.0 + 1.5 * cx.captured(POWER)?, cx.captured(ARMOUR)?);
        let dealt = -cx.add(Vitals::HEALTH, -damage)?;
        if let Some(caster) = cx.source_id() {
            // A caster who is gone is skipped: the handle never means a newcomer.
            cx.apply(amount(LEECH, dealt * 0.25), caster);
        }
        Ok(())
    }
}

/// What the engine flies. On impact the authority calls `world.apply(bolt.spec, bolt.target)`.
#[derive(Clone, Serialize, Deserialize)]
struct Bolt {
    spec: Spec,
    target: ActorId,
}

impl Payload for Bolt {
    const NAME: &str = "Bolt";
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Launch;

#[ability_steps]
impl Launch {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.target().actor().ok_or(Refusal::custom("no target"))?;
        cx.spawn(&Bolt {
            spec: cx.capture(IMPACT)?,
            target,
        })
        .map(drop)
    }
}

fn schema() -> SchemaBuilder {
    basics()
        .set::<Stats>()
        .effect(IMPACT, Effect::instant().execute::<Impact>())
        .effect(LEECH, Effect::instant().add(Vitals::HEALTH, AMOUNT))
        .ability::<Launch>()
}

mod tests {
    use gas_core::task::Spawn;

    use super::*;
    use crate::stage::*;

    /// 30 m at 20 m/s.
    const FLIGHT: u64 = 90;

    #[derive(Clone, Default)]
    struct Sky(Vec<Spawn>);

    impl Host for Sky {
        fn answer(&mut self, ask: &mut Ask) {
            ask.on(|spawn: Spawn| self.0.push(spawn));
        }
    }

    fn land(world: &mut World, sky: &mut Sky) -> Result<(), Error> {
        let now = world.now();
        let landed = sky.0.extract_if(.., |spawn| spawn.tick + FLIGHT <= now);
        landed
            .filter_map(|spawn| spawn.what.get::<Bolt>())
            .try_for_each(|bolt| world.apply(bolt.spec, bolt.target).map(drop))
    }

    fn wounded() -> Vitals {
        Vitals {
            health: 50.0,
            ..Vitals::default()
        }
    }

    fn launched() -> Outcome<(Scene<Sky>, ActorId, ActorId)> {
        let mut scene = Scene::with_engine(schema(), Sky::default())?;
        let caster = scene
            .hero()
            .with(wounded())
            .with(Stats::default())
            .grant::<Launch>()
            .id()?;
        let orc = scene.npc().with(Vitals::default()).id()?;
        scene.player([0], move |world| world.activate_with::<Launch>(caster, orc));
        scene.server([10], move |world| {
            world.set_base(caster, Stats::POWER, 100.0)
        });
        scene.server([60], move |world| world.set_base(orc, Vitals::ARMOUR, 60.0));
        scene.server_with(0..=120, land);
        Ok((scene, caster, orc))
    }

    #[test]
    fn a_living_caster_leeches_from_the_impact() -> Outcome {
        let (scene, caster, _) = launched()?;
        let show = scene.play(120)?;
        for seen in show.authorities() {
            assert_eq!(seen.values(caster, Vitals::HEALTH), [(0, 50.0), (90, 62.5)]);
        }
        // The client's bolt flies at once, under the handle that the server's gets.
        assert_eq!(
            show.player.engine(0).0[0].handle,
            show.server.engine(0).0[0].handle
        );
        show.assert_seamless();
        Ok(())
    }

    #[test]
    fn the_credit_stays_with_a_caster_who_is_gone() -> Outcome {
        let (mut scene, caster, orc) = launched()?;
        scene.server([30], move |world| world.despawn(caster));
        scene.server([40], |world| {
            world.spawn().with(wounded()).with(Stats::default()).id()
        });
        for seen in scene.play(120)?.authorities() {
            assert_eq!(seen.values(orc, Vitals::HEALTH), [(0, 200.0), (90, 150.0)]);
            let credit = seen.events(orc, |event| match *event {
                Event::EffectExecuted { source, .. } => source,
                _ => None,
            });
            assert_eq!(credit, [(90, caster)]);

            // Actors are listed by place, and the caster's was the first.
            let newcomer = seen.at(120).actors().next().ok_or("no actors")?;
            assert!(newcomer.id() != caster && newcomer.id() != orc);
            assert_eq!(newcomer.value(Vitals::HEALTH)?, 50.0);
        }
        Ok(())
    }
}
