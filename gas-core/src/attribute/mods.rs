//! The lasting modifiers on one actor, filed by attribute.

use std::borrow::Cow;

use thin_vec::ThinVec;

use super::aggregate::{Mod, Order, aggregate};
use super::crowd::{CROWD, Crowd};

#[derive(Clone, Default)]
#[repr(C)] // What every change reads comes first.
pub(crate) struct Mods {
    /// A bit for each attribute that has any, shared by those whose numbers are 64 apart.
    attributes: u64,
    /// By attribute, and then in the order in which they combine.
    list: ThinVec<Mod>,
    /// The attributes that have had too many for the list, and still have some.
    crowds: ThinVec<Crowd>,
}

/// Those of one attribute.
#[derive(Clone, Copy)]
pub(crate) enum ModsOf<'a> {
    Few(&'a [Mod]),
    Many(&'a Crowd),
}

fn bit(attribute: u32) -> u64 {
    1 << (attribute % 64)
}

impl Mods {
    #[inline]
    pub(crate) fn may_modify(&self, attribute: u32) -> bool {
        self.attributes & bit(attribute) != 0
    }

    #[inline(always)]
    fn crowd(&self, attribute: u32) -> Option<usize> {
        self.crowds.iter().position(|it| it.attribute == attribute)
    }

    /// Where the list has, or would have, an attribute's modifiers.
    #[inline(always)]
    fn range(&self, attribute: u32) -> std::ops::Range<usize> {
        let (list, mut start) = (&self.list[..], 0);
        if list.len() > 8 {
            start = list.partition_point(|m| m.attribute < attribute);
        }
        while list.get(start).is_some_and(|m| m.attribute < attribute) {
            start += 1;
        }
        let mut end = start;
        while list.get(end).is_some_and(|m| m.attribute == attribute) {
            end += 1;
        }
        start..end
    }

    #[inline(always)]
    pub(crate) fn of(&self, attribute: u32) -> ModsOf<'_> {
        if !self.may_modify(attribute) {
            return ModsOf::Few(&[]);
        }
        match self.crowd(attribute) {
            Some(crowd) => ModsOf::Many(&self.crowds[crowd]),
            None => ModsOf::Few(&self.list[self.range(attribute)]),
        }
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, new: Mod) {
        self.attributes |= bit(new.attribute);
        let range = self.range(new.attribute);
        if range.len() == CROWD || self.crowd(new.attribute).is_some() {
            return self.join_crowd(new);
        }
        let later = self.list[range.clone()].iter().rev();
        match range.end - later.take_while(|m| m.order() > new.order()).count() {
            end if end == self.list.len() => self.list.push(new),
            position => self.list.insert(position, new),
        }
    }

    #[cold]
    fn join_crowd(&mut self, new: Mod) {
        let position = self.crowd(new.attribute).unwrap_or_else(|| {
            self.crowds.push(Crowd::new(new.attribute));
            self.crowds.len() - 1
        });
        for m in self.list.drain(self.range(new.attribute)).chain([new]) {
            self.crowds[position].insert(m);
        }
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, attribute: u32, order: Order) {
        let range = self.range(attribute);
        let emptied = match range.clone().rfind(|&i| self.list[i].order() == order) {
            Some(i) => {
                if i + 1 == self.list.len() {
                    self.list.pop();
                } else {
                    self.list.remove(i);
                }
                range.len() == 1
            }
            None => self.leave_crowd(attribute, order),
        };
        if emptied {
            self.attributes = 0;
            for m in &self.list {
                self.attributes |= bit(m.attribute);
            }
            for crowd in &self.crowds {
                self.attributes |= bit(crowd.attribute);
            }
        }
    }

    /// Says whether that was the end of the crowd.
    #[cold]
    fn leave_crowd(&mut self, attribute: u32, order: Order) -> bool {
        let Some(position) = self.crowd(attribute) else {
            return false;
        };
        self.crowds[position].remove(order);
        let emptied = self.crowds[position].all().is_empty();
        if emptied {
            self.crowds.remove(position);
        }
        emptied
    }

    /// Puts a modifier in place of the one with its order.
    pub(crate) fn replace(&mut self, new: Mod) {
        let range = self.range(new.attribute);
        if let Some(old) = self.list[range]
            .iter_mut()
            .find(|m| m.order() == new.order())
        {
            *old = new;
        } else if let Some(position) = self.crowd(new.attribute) {
            self.crowds[position].remove(new.order());
            self.crowds[position].insert(new);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.list.clear();
        self.crowds.clear();
        self.attributes = 0;
    }
}

impl<'a> ModsOf<'a> {
    /// What they make of a base, before hooks and bounds.
    #[inline(always)]
    pub(crate) fn combine(self, base: f32) -> f32 {
        match self {
            Self::Few(mods) => aggregate(mods, base),
            Self::Many(crowd) => crowd.combine(base),
        }
    }

    /// The first after a place that follows a live capture.
    #[inline(always)]
    pub(crate) fn next_live(self, after: Option<Order>) -> Option<&'a Mod> {
        match self {
            Self::Few(mods) => mods.iter().find(|m| m.live && Some(m.order()) > after),
            Self::Many(crowd) => crowd.next_live(after),
        }
    }

    pub(crate) fn get(self, order: Order) -> Option<&'a Mod> {
        match self {
            Self::Few(mods) => mods.iter().find(|m| m.order() == order),
            Self::Many(crowd) => crowd.all().get(&order),
        }
    }

    pub(crate) fn ordered(self) -> Cow<'a, [Mod]> {
        match self {
            Self::Few(mods) => mods.into(),
            Self::Many(crowd) => crowd.all().values().copied().collect(),
        }
    }
}
