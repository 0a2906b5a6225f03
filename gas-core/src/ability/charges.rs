//! Charges that an attribute adds to an ability.

use smallvec::SmallVec;

use super::{AbilityInfo, Granted, Grants, Payment};
use crate::effect::Removal;
use crate::event::tell_game;
use crate::handle::ActorIndex;
use crate::runtime::Run;

/// The most that an attribute can add.
const MAX_EXTRA: f32 = 1000.0;

impl Run<'_> {
    /// `None` if the ability takes none, or a client cannot know.
    pub(super) fn extra_charges(&self, who: ActorIndex, info: &AbilityInfo) -> Option<u32> {
        let place = self.schema.attributes.find(info.def.extra_charges?)?;
        let value = self
            .view()
            .actor_at(who)
            .value_for_tags(place, &info.def.tags)
            .unwrap_or(0.0);
        (!value.is_nan()).then(|| value.min(MAX_EXTRA) as u32)
    }

    /// Brings each grant's extra charges up to date. Unless the actor is only `starting`, those that
    /// come are empty, and those that go are the empty ones first.
    pub(crate) fn follow_extra_charges(&mut self, who: ActorIndex, starting: bool) {
        let changed = self.state(who).grants.iter().filter_map(|grant| {
            let extra = self.extra_charges(who, grant.info(self.schema))?;
            (extra != grant.details().extra_charges).then(|| (grant.clone(), extra))
        });
        let mut pools = SmallVec::<[_; 2]>::new();
        for (grant, extra) in changed.collect::<SmallVec<[_; 2]>>() {
            if let Some(grant) = self.store.change::<Grants>(who).0.get_mut(grant.id.0) {
                grant.set_extra_charges(extra);
            }
            let (info, handle) = (grant.info(self.schema), self.grant_handle(who, grant.id));
            tell_game!(self, who => GrantChanged { ability: info.id.id, grant: handle });
            // Abilities that share their charges gain the same ones.
            let pool = &self.schema.effects[info.cooldowns[0] as usize].grants;
            if !starting && !pools.contains(&pool) {
                pools.push(pool);
                self.resize_pool(who, &grant, extra);
            }
        }
    }

    fn resize_pool(&mut self, who: ActorIndex, grant: &Granted, extra: u32) {
        let (info, before) = (grant.info(self.schema), grant.details().extra_charges);
        for _ in before..extra {
            self.start_cooldown(who, &Payment::of(grant, false, true), info.cooldowns[0]);
        }
        let (_, next) = self
            .view()
            .actor_at(who)
            .charges_spent(&info.plan.cooling[0]);
        let slot = next.and_then(|next| self.state(who).effects.find_id(next.id));
        if let Some(slot) = slot.filter(|_| extra < before) {
            self.remove(who, slot, &Removal::new().stacks(before - extra));
        }
    }
}
