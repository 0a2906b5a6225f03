//! A stacking damage-over-time that rain suspends, and a ward that cleanses and then refuses it.

use gas_core::prelude::*;

tags! { mod tag { Debuff.Burning, State.Wet, Cue.Fire } }

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = 100.0, min = 0.0)]
    health: f32,
}

const BURNING: EffectId = EffectId::new("Burning");
const RAIN: EffectId = EffectId::new("Rain");
const WARD: EffectId = EffectId::new("Ward");

fn schema() -> Result<Schema, gas_core::SchemaError> {
    let burning = Effect::timed(secs(10.0))
        .period(secs(1.0))
        .add(Vitals::HEALTH, -5.0)
        .grants([tag::DEBUFF_BURNING])
        .cue(tag::CUE_FIRE)
        .stacking(Stacking::by_target(3))
        .ongoing(TagQuery::none([tag::STATE_WET]));
    let ward = Effect::infinite()
        .displaces(tag::DEBUFF.into())
        .immune_to(tag::DEBUFF.into());
    Schema::builder()
        .tags(tag::ALL)
        .set::<Vitals>()
        .effect(BURNING, burning)
        .effect(RAIN, Effect::timed(secs(2.0)).grants([tag::STATE_WET]))
        .effect(WARD, ward)
        .build()
}

/// Runs for some seconds, and prints what happens on each tick.
fn run(world: &mut World, seconds: u32) {
    for _ in 0..seconds * world.schema().tick_rate() {
        report(world);
        world.tick();
    }
    report(world);
}

fn report(world: &mut World) {
    while let Some(event) = world.next_event() {
        println!("{:>4} {}", world.now(), event.describe(world.schema()));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new(schema()?);
    let orc = world.spawn().with(Vitals::default()).id()?;

    world.apply(BURNING, orc)?;
    world.apply(BURNING, orc)?;
    run(&mut world, 2);
    assert_eq!(world.value(orc, Vitals::HEALTH)?, 80.0);

    // Two seconds of rain cost it two of the next three periods.
    world.apply(RAIN, orc)?;
    run(&mut world, 3);
    assert_eq!(world.value(orc, Vitals::HEALTH)?, 70.0);

    world.apply(WARD, orc)?;
    let refused = world.apply(BURNING, orc);
    assert!(matches!(
        refused,
        Err(Error::Refused(Refusal::Immune { .. }))
    ));
    run(&mut world, 5);
    assert_eq!(world.value(orc, Vitals::HEALTH)?, 70.0);
    assert!(!world.has_tag(orc, tag::DEBUFF)?);
    Ok(())
}
