//! The modifiers of an attribute that has too many to go through on every change.
//!
//! Their totals are kept in fixed point, where taking one away exactly undoes adding it. So a value
//! still follows from the modifiers that are there, and never from those that came and went.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use smallvec::SmallVec;

use super::ModifierOp;
use super::aggregate::{Channel, Mod, Order, aggregate};

/// The most modifiers of one attribute that are combined one by one.
pub(super) const CROWD: usize = 32;

/// One, in fixed point. With magnitudes below `LARGEST`, a total has room for 2²⁶ of them.
const ONE: f64 = (1_u128 << 60) as f64;
const LARGEST: f32 = (1_u64 << 40) as f32;

#[derive(Clone)]
pub(crate) struct Crowd {
    pub(super) attribute: u32,
    all: BTreeMap<Order, Mod>,
    live: BTreeSet<Order>,
    /// Those that are on and in a group, by group and strength. The last of a group is the one that counts.
    grouped: BTreeSet<(u64, u32, Reverse<Order>)>,
    channels: BTreeMap<u8, Totals>,
    /// How many are too large for the totals, or hidden from this client.
    unfit: usize,
}

#[derive(Clone, Default)]
struct Totals {
    add: i128,
    multiply: i128,
    divide: i128,
    add_final: i128,
    /// A product is a sum of logarithms, with the factors that have none counted apart.
    log_compound: i128,
    zeros: i128,
    negatives: i128,
    overrides: BTreeSet<Order>,
}

fn fits(m: &Mod) -> bool {
    m.magnitude.abs() < LARGEST
}

impl Crowd {
    pub(super) fn new(attribute: u32) -> Self {
        let (all, live, grouped, channels, unfit) = Default::default();
        Self {
            attribute,
            all,
            live,
            grouped,
            channels,
            unfit,
        }
    }

    pub(super) fn all(&self) -> &BTreeMap<Order, Mod> {
        &self.all
    }

    pub(super) fn insert(&mut self, m: Mod) {
        self.all.insert(m.order(), m);
        self.live.extend(m.live.then(|| m.order()));
        self.unfit += usize::from(!fits(&m));
        self.enter_or_leave(&m, 1);
    }

    pub(super) fn remove(&mut self, order: Order) {
        if let Some(m) = self.all.remove(&order) {
            self.live.remove(&order);
            self.unfit -= usize::from(!fits(&m));
            self.enter_or_leave(&m, -1);
        }
    }

    fn enter_or_leave(&mut self, m: &Mod, sign: i128) {
        if !m.on || !fits(m) {
            return;
        }
        if m.group != 0 {
            // Strengths are not negative, so their bits are in their order.
            let rank = (m.group, m.strength().to_bits(), Reverse(m.order()));
            self.grouped.remove(&rank);
            let mut weaker = self
                .grouped
                .range(..=(m.group, u32::MAX, Reverse(Order::default())));
            let rival = weaker.next_back().copied().filter(|it| it.0 == m.group);
            self.grouped.extend((sign > 0).then_some(rank));
            match rival {
                Some(rival) if rival > rank => return,
                Some((.., Reverse(order))) => self.count(&self.all[&order].clone(), -sign),
                None => {}
            }
        }
        self.count(m, sign);
    }

    fn count(&mut self, m: &Mod, sign: i128) {
        let (totals, magnitude) = (
            self.channels.entry(m.channel).or_default(),
            f64::from(m.magnitude),
        );
        let fixed = |value: f64| (value * ONE) as i128 * sign;
        match m.op {
            ModifierOp::Add => totals.add += fixed(magnitude),
            ModifierOp::MultiplyAdditive => totals.multiply += fixed(magnitude - 1.0),
            ModifierOp::DivideAdditive => totals.divide += fixed(magnitude - 1.0),
            ModifierOp::AddFinal => totals.add_final += fixed(magnitude),
            ModifierOp::MultiplyCompound if magnitude == 0.0 => totals.zeros += sign,
            ModifierOp::MultiplyCompound => {
                totals.log_compound += fixed(libm::log2(magnitude.abs()));
                totals.negatives += i128::from(magnitude < 0.0) * sign;
            }
            ModifierOp::Override if sign > 0 => _ = totals.overrides.insert(m.order()),
            ModifierOp::Override => _ = totals.overrides.remove(&m.order()),
        }
    }

    pub(super) fn next_live(&self, after: Option<Order>) -> Option<&Mod> {
        let mut later = self
            .live
            .range((after.map_or(Unbounded, Excluded), Unbounded));
        self.all.get(later.next()?)
    }

    /// Which way it is worked out depends only on the modifiers that are there.
    pub(super) fn combine(&self, base: f32) -> f32 {
        if self.all.len() <= CROWD || self.unfit > 0 {
            let mods: SmallVec<[Mod; CROWD]> = self.all.values().copied().collect();
            return aggregate(&mods, base);
        }
        self.channels.values().fold(base, |value, totals| {
            let real = |total: i128| if total == 0 { 0.0 } else { total as f64 / ONE };
            let size = if totals.zeros > 0 {
                0.0
            } else {
                libm::exp2(real(totals.log_compound))
            };
            let channel = Channel {
                add: real(totals.add) as f32,
                multiply: (1.0 + real(totals.multiply)) as f32,
                divide: (1.0 + real(totals.divide)) as f32,
                compound: (if totals.negatives % 2 == 0 {
                    size
                } else {
                    -size
                }) as f32,
                add_final: real(totals.add_final) as f32,
                replacement: totals.overrides.last().map(|last| self.all[last].magnitude),
            };
            channel.result(value)
        })
    }
}
