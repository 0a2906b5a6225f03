use std::collections::HashMap;

use crate::game::*;

type Meter = HashMap<(Option<ActorId>, Option<AbilityId>), f32>;

fn meter(world: &mut World) -> Meter {
    let mut dealt = Meter::new();
    for event in world.drain_events() {
        if let Event::AttributeChanged {
            attribute,
            old,
            new,
            cause,
            ..
        } = event
            && attribute == Stats::LIFE
        {
            let credit = cause.credit();
            *dealt.entry((credit.actor(), credit.ability())).or_default() += old - new;
        }
    }
    dealt
}

#[test]
fn damage_counts_for_its_ability_through_links_periods_and_pets() -> Outcome {
    let (mut world, mage, orc) = start(Ends::Nothing)?;
    let wolf = summon(&mut world, mage)?;
    let cub = summon(&mut world, wolf)?;
    world.activate_with::<Firebolt>(mage, orc)?;
    world.activate_with::<Bite>(wolf, orc)?;
    world.activate_with::<Bite>(cub, orc)?;
    world.add_base(orc, Stats::LIFE, -1.0)?;
    // What they lit burns on without them.
    world.despawn(wolf)?;
    world.despawn(cub)?;
    run(&mut world, 30);
    let expected = [
        ((Some(mage), Some(Firebolt::ID)), 10.0 + 6.0),
        ((Some(mage), Some(Bite::ID)), 2.0 * (3.0 + 6.0)),
        ((None, None), 1.0),
    ];
    assert_eq!(meter(&mut world), expected.into());
    Ok(())
}

#[test]
fn an_execution_has_the_credit_and_passes_it_to_what_it_applies() -> Outcome {
    struct Ignite;

    impl Execution for Ignite {
        const NAME: &str = "Ignite";

        fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
            let (source, target) = (cx.source_id().expect("it is cast"), cx.target().id());
            cx.apply(Spec::new(BURN).with_source(source), target);
            Ok(())
        }
    }

    const SPARK: EffectId = EffectId::new("Spark");

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    struct Kindle;

    #[ability_steps]
    impl Kindle {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.apply(SPARK, cx.target()).map(drop)
        }
    }

    let mut world = World::new(
        rules()
            .effect(SPARK, Effect::instant().execute::<Ignite>())
            .ability::<Kindle>()
            .build()?,
    );
    let [mage, orc] = cast(&mut world, Ends::Nothing)?;
    let imp = world.spawn().pet_of(mage).grant::<Kindle>().id()?;
    world.activate_with::<Kindle>(imp, orc)?;
    run(&mut world, 10);
    let executions = world.drain_events().filter_map(|event| match event {
        Event::EffectExecuted {
            effect,
            source,
            credit,
            ..
        } => Some((effect, source, credit.actor(), credit.ability())),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(executions),
        [SPARK, BURN].map(|effect| (effect, Some(imp), Some(mage), Some(Kindle::ID)))
    );
    Ok(())
}
