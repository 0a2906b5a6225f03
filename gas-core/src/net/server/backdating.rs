//! How far back a late command may count. It is checked against the server's present, so without
//! this a false stamp would start an ability at a time when it could not have started, and gain
//! the grace on every use.

use crate::ability::{AbilityInfo, Exclusive, Instancing};
use crate::effect::{Prepared, StackExpiry, Stacking};
use crate::handle::ActorIndex;
use crate::id::Tag;
use crate::runtime::Run;

/// Something that can keep an ability from starting.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Obstacle {
    /// A tag that the actor held.
    Held(Tag),
    /// A tag that the actor lacked.
    Lacked(Tag),
    /// An effect that blocked the abilities with this tag.
    Blocking(Tag),
    /// A running ability.
    Running(u32),
}

crate::state::walled! {
    /// On a server: what has ended within the grace and may have held an ability back, and when.
    Obstacles(thin_vec::ThinVec<(Obstacle, u64)>)
}

impl Run<'_> {
    /// Notes the tags that an effect grants and blocks, as it ends, is inhibited or loses one of its
    ///  `stacks`.
    #[inline(always)]
    pub(crate) fn note_ready(&mut self, who: ActorIndex, def: &Prepared, stacks: u32) {
        // A pool of charges matters when it is empty, and when its last recharge ends.
        let has_charges = |stacking: &Stacking| {
            stacking.expiry == StackExpiry::RemoveOne && (2..stacking.limit).contains(&stacks)
        };
        if self.store.has_player(who) && !def.stacking.as_ref().is_some_and(has_charges) {
            let held = def.grants.iter().copied().map(Obstacle::Held);
            self.note_gone(
                who,
                held.chain(def.blocks.iter().copied().map(Obstacle::Blocking)),
            );
        }
    }

    /// Notes that a tag has come or gone, whatever gave or took it.
    #[inline]
    pub(crate) fn note_flip(&mut self, who: ActorIndex, tag: u32, gained: bool) {
        if self.store.has_player(who) {
            let before = if gained {
                Obstacle::Lacked
            } else {
                Obstacle::Held
            };
            self.note_gone(who, [before(self.schema.tags.info(tag).tag.id)].into_iter());
        }
    }

    /// Notes that an ability is no longer running.
    #[inline]
    pub(crate) fn note_ended(&mut self, who: ActorIndex, ability: u32) {
        if self.store.has_player(who) {
            self.note_gone(who, [Obstacle::Running(ability)].into_iter());
        }
    }

    #[inline(never)]
    fn note_gone(&mut self, who: ActorIndex, obstacles: impl Iterator<Item = Obstacle>) {
        let tick = self.store.effective_tick;
        let oldest = self.store.now.saturating_sub(self.store.grace());
        let gone = &mut self.store.local_mut(who).obstacles.0;
        gone.retain(|&(_, went)| went > oldest);
        if tick > oldest {
            gone.extend(obstacles.map(|obstacle| (obstacle, tick)));
        }
    }

    /// Moves the effective tick up to when the last thing that would have refused an ability went.
    #[inline]
    pub(crate) fn not_before_ready(&mut self, who: ActorIndex, ability: &AbilityInfo) {
        if self.store.effective_tick == self.store.now {
            return;
        }
        let (schema, def) = (self.schema, &ability.def);
        self.not_before(who, |obstacle| match obstacle {
            Obstacle::Held(tag) => schema.tags.overlaps(&[tag], &def.blocked_by),
            Obstacle::Lacked(tag) => def.requires.contains(&tag),
            Obstacle::Blocking(tag) => schema.tags.overlaps(&def.tags, &[tag]),
            Obstacle::Running(other) => {
                let other = &schema.abilities[other as usize];
                let alone = def.instancing == Instancing::PerActor && !def.retriggerable;
                (alone && other.id == ability.id)
                    || (def.exclusive.is_some() && other.def.exclusive == Some(Exclusive::Blocking))
                    || schema.tags.overlaps(&def.tags, &other.def.blocks)
                    || schema.tags.overlaps(&other.def.owned_tags, &def.blocked_by)
            }
        });
        self.not_before_cooled(who, ability);
    }

    /// Moves the effective tick up to the end of an ability's last cooldown.
    #[inline]
    pub(crate) fn not_before_cooled(&mut self, who: ActorIndex, ability: &AbilityInfo) {
        let schema = self.schema;
        for &cooldown in &ability.cooldowns {
            let tags = &schema.effects[cooldown as usize].grants;
            let cools = |tag| schema.tags.overlaps(&[tag], tags);
            let matters = |gone| matches!(gone, Obstacle::Held(tag) if cools(tag));
            self.not_before(who, matters);
        }
    }

    fn not_before(&mut self, who: ActorIndex, matters: impl Fn(Obstacle) -> bool) {
        let gone = self.local(who).obstacles.iter();
        let ticks = gone.filter_map(|&(obstacle, went)| matters(obstacle).then_some(went));
        self.store.effective_tick = ticks.fold(self.store.effective_tick, u64::max);
    }
}
