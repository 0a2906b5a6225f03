//! The effects, on any actor, that follow one actor. An aura's source can have thousands.

use thin_vec::ThinVec;

use crate::handle::ActorIndex;

/// One way in which an effect follows an actor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Watcher {
    /// The effect's actor, place and order.
    pub(crate) target: ActorIndex,
    pub(crate) slot: u32,
    pub(crate) seq: u64,
    /// The attribute that the capture feeds, or `None` for a duration or a period.
    pub(crate) feeds: Option<u32>,
    /// Whether only the base is read, which modifiers never change.
    pub(crate) base_only: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Watchers(ThinVec<Group>);

/// Those that capture one attribute, or with `None` those that only have to hear of a despawn.
#[derive(Clone)]
struct Group {
    attribute: Option<u32>,
    /// In the order of their effects, so that a loaded world has the same order. One that has left
    /// stays, marked `false`, until most have.
    list: Vec<(Watcher, bool)>,
    present: usize,
}

impl Watchers {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|group| group.present == 0)
    }

    #[inline]
    fn list(&self, attribute: Option<u32>) -> &[(Watcher, bool)] {
        let group = self.0.iter().find(|group| group.attribute == attribute);
        group.map_or(&[], |group| &group.list)
    }

    #[inline]
    pub(super) fn any_of(&self, attribute: u32) -> bool {
        !self.list(Some(attribute)).is_empty()
    }

    /// The first of an attribute's that is at `from` or later, with where it is. Asking again from
    /// the next place visits them all, without holding a borrow.
    pub(crate) fn next(&self, attribute: Option<u32>, from: usize) -> Option<(usize, Watcher)> {
        let mut rest = (from..).zip(self.list(attribute).get(from..)?);
        rest.find_map(|(i, &(watcher, present))| present.then_some((i, watcher)))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Watcher> {
        let all = self.0.iter().flat_map(|group| &group.list);
        all.filter_map(|(watcher, present)| present.then_some(watcher))
    }

    pub(crate) fn add(&mut self, attribute: Option<u32>, new: Watcher) {
        let known = self.0.iter().position(|group| group.attribute == attribute);
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            self.0.push(Group {
                attribute,
                list: Vec::new(),
                present: 0,
            });
        }
        let Group { list, present, .. } = &mut self.0[index];
        *present += 1;
        // An effect that is filed again takes the places that it left.
        let position =
            list.partition_point(|(old, here)| old.seq < new.seq || (old.seq == new.seq && *here));
        match list.get_mut(position).filter(|old| old.0.seq == new.seq) {
            Some(left) => *left = (new, true),
            None => list.insert(position, (new, true)),
        }
    }

    /// Takes out those of the effect with this order of creation.
    pub(crate) fn remove(&mut self, seq: u64) {
        for Group { list, present, .. } in &mut self.0 {
            let first = list.partition_point(|old| old.0.seq < seq);
            for (_, here) in list[first..].iter_mut().take_while(|old| old.0.seq == seq) {
                *present -= usize::from(std::mem::take(here));
            }
            if *present * 2 < list.len() {
                list.retain(|old| old.1);
            }
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&Watcher) -> bool) {
        for Group { list, present, .. } in &mut self.0 {
            list.retain(|(watcher, here)| *here && keep(watcher));
            *present = list.len();
        }
    }

    pub(crate) fn clear(&mut self) {
        self.retain(|_| false);
    }
}
