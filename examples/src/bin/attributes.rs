//! Base and current values, bounds, a derived attribute, and `explain`.

use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Stats {
    #[gas(default = 10.0, min = 1.0)]
    stamina: f32,
    #[gas(derived(from(stamina), with = ten_each))]
    max_health: f32,
    #[gas(default = 100.0, min = 0.0, max = max_health, keep_ratio)]
    health: f32,
}

fn ten_each(stamina: f32) -> f32 {
    10.0 * stamina
}

const AMULET: EffectId = EffectId::new("Amulet");
const ELIXIR: EffectId = EffectId::new("Elixir");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let schema = Schema::builder()
        .set::<Stats>()
        .effect(AMULET, Effect::infinite().add(Stats::STAMINA, 2.0))
        .effect(
            ELIXIR,
            Effect::timed(secs(1.0)).multiply(Stats::MAX_HEALTH, 1.5),
        )
        .build()?;
    let mut world = World::new(schema);
    let hero = world.spawn().with(Stats::default()).id()?;

    // Half of 100 stays half of (10 + 2) × 10 × 1.5.
    world.set_base(hero, Stats::HEALTH, 50.0)?;
    world.apply(AMULET, hero)?;
    world.apply(ELIXIR, hero)?;
    println!("{}", world.explain(hero, Stats::MAX_HEALTH)?);
    let stats = world.get::<Stats>(hero)?;
    assert_eq!((stats.stamina_base(), stats.stamina()), (10.0, 12.0));
    assert_eq!((stats.health(), stats.max_health()), (90.0, 180.0));

    // The elixir wears off, and no heal passes the maximum.
    (0..60).for_each(|_| world.tick());
    world.add_base(hero, Stats::HEALTH, 1000.0)?;
    let health = world.value(hero, Stats::HEALTH)?;
    println!("healed to {health}");
    assert_eq!(health, 120.0);
    Ok(())
}
