//! The attribute sets that the workloads share.

use std::hint::black_box;

use gas_core::prelude::*;
use harness::attributes::{initial, link};

#[derive(AttributeSet)]
pub(crate) struct Stats {
    #[gas(min = 0.0, max = max_health, replicate)]
    pub(crate) health: f32,
    #[gas(replicate)]
    pub(crate) max_health: f32,
    #[gas(min = 0.0, replicate)]
    pub(crate) mana: f32,
    #[gas(replicate)]
    pub(crate) speed: f32,
    #[gas(replicate)]
    pub(crate) vitality: f32,
    #[gas(replicate)]
    pub(crate) toughness: f32,
    #[gas(replicate)]
    pub(crate) armor: f32,
    #[gas(replicate)]
    pub(crate) block: f32,
}

/// The same eight attributes, with the last three derived.
#[derive(AttributeSet)]
pub(crate) struct Chain {
    pub(crate) health: f32,
    pub(crate) max_health: f32,
    pub(crate) mana: f32,
    pub(crate) speed: f32,
    pub(crate) vitality: f32,
    #[gas(derived(from(vitality), with = link))]
    pub(crate) toughness: f32,
    #[gas(derived(from(toughness), with = link))]
    pub(crate) armor: f32,
    #[gas(derived(from(armor), with = link))]
    pub(crate) block: f32,
}

pub(crate) fn stats(actor: usize) -> Stats {
    let [
        health,
        max_health,
        mana,
        speed,
        vitality,
        toughness,
        armor,
        block,
    ] = initial(actor);
    Stats {
        health,
        max_health,
        mana,
        speed,
        vitality,
        toughness,
        armor,
        block,
    }
}

/// Takes every event out and shows it to the optimiser as used.
#[inline]
pub(crate) fn drain(world: &mut World) {
    world.read_events(|event| _ = black_box(event));
}
