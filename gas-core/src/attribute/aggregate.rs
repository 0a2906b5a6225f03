//! Combining lasting modifiers. A current value is always worked out afresh, in one fixed order.

use smallvec::SmallVec;

use super::op::{ModifierOp, divide};

/// Where a modifier comes among those of its attribute: by channel, effect and position.
pub(crate) type Order = (u8, u64, u16);

/// One lasting modifier of one active effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mod {
    pub(crate) attribute: u32,
    /// Its effect's place on the actor.
    pub(crate) slot: u32,
    /// Its effect's order of creation.
    pub(crate) seq: u64,
    pub(crate) group: u64,
    /// With its stacks counted.
    pub(crate) magnitude: f32,
    /// Its position in its effect's definition.
    pub(crate) index: u16,
    pub(crate) channel: u8,
    pub(crate) op: ModifierOp,
    /// Its effect is not inhibited, and its tag conditions pass.
    pub(crate) on: bool,
    /// It follows a live capture.
    pub(crate) live: bool,
}

impl Mod {
    #[inline]
    pub(crate) fn order(&self) -> Order {
        (self.channel, self.seq, self.index)
    }

    pub(super) fn strength(&self) -> f32 {
        (self.magnitude - self.op.neutral()).abs()
    }
}

/// The position of the modifier that counts in each group.
pub(crate) fn strongest(mods: &[Mod]) -> SmallVec<[usize; 8]> {
    let mut winners: SmallVec<[usize; 8]> = SmallVec::new();
    for (i, m) in mods
        .iter()
        .enumerate()
        .filter(|(_, m)| m.on && m.group != 0)
    {
        match winners
            .iter_mut()
            .find(|winner| mods[**winner].group == m.group)
        {
            Some(winner) if m.strength() > mods[*winner].strength() => *winner = i,
            Some(_) => {}
            None => winners.push(i),
        }
    }
    winners
}

/// The value that one attribute's modifiers make of its base, before hooks and bounds.
#[inline]
pub(crate) fn aggregate(mods: &[Mod], base: f32) -> f32 {
    match mods {
        [] => base,
        [only] if only.on && only.op == ModifierOp::Add => base + only.magnitude,
        _ => aggregate_all(mods, base),
    }
}

fn aggregate_all(mods: &[Mod], base: f32) -> f32 {
    let mut winners = None;
    let (mut value, mut channel) = (base, Channel::NEUTRAL);
    let mut number = mods.first().map_or(0, |m| m.channel);
    for (i, m) in mods.iter().enumerate() {
        if m.channel != number {
            value = std::mem::replace(&mut channel, Channel::NEUTRAL).result(value);
            number = m.channel;
        }
        if m.on && (m.group == 0 || wins(mods, i, &mut winners)) {
            channel.count(m);
        }
    }
    channel.result(value)
}

/// Out of line, so that the sums stay in registers where no modifier is in a group.
#[cold]
fn wins(mods: &[Mod], i: usize, winners: &mut Option<SmallVec<[usize; 8]>>) -> bool {
    winners.get_or_insert_with(|| strongest(mods)).contains(&i)
}

/// What the modifiers of one channel come to.
pub(super) struct Channel {
    pub(super) add: f32,
    pub(super) multiply: f32,
    pub(super) divide: f32,
    pub(super) compound: f32,
    pub(super) add_final: f32,
    pub(super) replacement: Option<f32>,
}

impl Channel {
    const NEUTRAL: Self = Self {
        add: 0.0,
        multiply: 1.0,
        divide: 1.0,
        compound: 1.0,
        add_final: 0.0,
        replacement: None,
    };

    #[inline]
    fn count(&mut self, m: &Mod) {
        match m.op {
            ModifierOp::Add => self.add += m.magnitude,
            ModifierOp::MultiplyAdditive => self.multiply += m.magnitude - 1.0,
            ModifierOp::DivideAdditive => self.divide += m.magnitude - 1.0,
            ModifierOp::MultiplyCompound => self.compound *= m.magnitude,
            ModifierOp::AddFinal => self.add_final += m.magnitude,
            ModifierOp::Override => self.replacement = Some(m.magnitude),
        }
    }

    #[inline]
    pub(super) fn result(self, base: f32) -> f32 {
        self.replacement.unwrap_or(
            divide((base + self.add) * self.multiply, self.divide) * self.compound + self.add_final,
        )
    }
}
