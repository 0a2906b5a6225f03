//! A hero and a pet go through two levels, a night in the database, and a patch.

use gas_core::prelude::*;
use gas_core::{Migration, NameKind};
use serde::{Deserialize, Serialize};

#[derive(AttributeSet)]
struct Stats {
    #[gas(default = 10.0)]
    might: f32,
}

/// The hero's pack, as the game was released.
#[derive(Clone, PartialEq, Replicate, Serialize, Deserialize)]
struct Pack {
    gold: u32,
    pet: ActorId,
}

impl Component for Pack {
    const NAME: &str = "Pack";
}

/// The same after the patch, which adds a field and renames another.
#[derive(Clone, PartialEq, Replicate, Serialize, Deserialize)]
struct PatchedPack {
    #[serde(alias = "gold")]
    coins: u32,
    #[serde(default)]
    potions: u32,
    pet: ActorId,
}

impl Component for PatchedPack {
    const NAME: &str = "Pack";
}

const ELIXIR: EffectId = EffectId::new("Elixir");
const BLESSING: EffectId = EffectId::new("Blessing");
const FAVOUR: EffectId = EffectId::new("Favour");

fn rules() -> SchemaBuilder {
    let elixir = Effect::timed(secs(60.0)).add(Stats::MIGHT, 5.0);
    Schema::builder().set::<Stats>().effect(ELIXIR, elixir)
}

fn blessing(might: f32) -> Effect {
    Effect::infinite().add(Stats::MIGHT, might)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let released = rules().component::<Pack>().effect(BLESSING, blessing(1.0));

    let mut village = World::new(released.clone().build()?);
    let pet = village.spawn().with(Stats::default()).id()?;
    let hero = village
        .spawn()
        .with(Stats::default())
        .component(Pack { gold: 30, pet });
    let hero = hero.effect(ELIXIR).effect(BLESSING).id()?;
    (0..600).for_each(|_| village.tick());
    let bytes = village.export([hero, pet])?;

    // The next level has its own clock, and its own actors in the places that these two had.
    let mut dungeon = World::new(released.tick_rate(30).build()?);
    dungeon.spawn().with(Stats::default()).id()?;
    let party = dungeon.import(&bytes).ids()?;
    let (hero, pet) = (party[0], party[1]);
    assert_eq!(dungeon.component::<Pack>(hero)?.pet, pet);
    let elixir = dungeon
        .actor(hero)?
        .find_effect(ELIXIR)
        .and_then(|it| it.remaining());
    assert_eq!(elixir.map(Interval::secs), Some(50.0));
    println!("in the dungeon: {}", dungeon.explain(hero, Stats::MIGHT)?);
    dungeon.update_component(hero, |pack: &mut Pack| pack.gold += 70)?;
    let bytes = dungeon.export(party)?;

    // Overnight the elixir runs out, and a patch renames the blessing and strengthens it.
    let patched = rules()
        .component::<PatchedPack>()
        .effect(FAVOUR, blessing(2.0));
    let migration = Migration::new().rename(NameKind::Effect, "Blessing", "Favour");
    let mut town = World::new(patched.build()?);
    let hero = town
        .import(&bytes)
        .migration(&migration)
        .after(secs(8.0 * 3600.0))
        .id()?;
    assert_eq!(town.value(hero, Stats::MIGHT)?, 12.0);
    let PatchedPack {
        coins,
        potions,
        pet,
    } = *town.component(hero)?;
    assert!(town.contains(pet));
    println!("after the patch: {coins} coins, {potions} potions");
    Ok(())
}
