//! Sets, abilities and effects that come and go together.

use serde::Serialize;

use super::{Ability, Bundles, Grant, Worn};
use crate::attribute::SetValues;
use crate::effect::{Removal, Spec};
use crate::error::Error;
use crate::event::tell_game;
use crate::handle::{ActorIndex, Id};
use crate::id::{BundleId, SetId};
use crate::runtime::Run;
use crate::schema::{Checker, SchemaData};

/// Sets, abilities and effects that are granted together and revoked together, such as a weapon's.
/// Register it with [`SchemaBuilder::bundle`](crate::SchemaBuilder::bundle).
#[derive(Clone, Debug, Default, Serialize)]
#[must_use]
pub struct Bundle {
    pub(crate) sets: Vec<SetValues>,
    pub(super) grants: Vec<Grant>,
    pub(super) effects: Vec<Spec>,
}

impl Bundle {
    /// An empty bundle.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an attribute set. If the actor already has it, the bundle neither resets nor removes it.
    /// One that several bundles gave goes with the last of them.
    pub fn with(mut self, set: impl Into<SetValues>) -> Self {
        self.sets.push(set.into());
        self
    }

    /// Adds an ability.
    pub fn grant<A: Ability>(self) -> Self {
        self.grant_with(Grant::new::<A>())
    }

    /// Adds an ability with a level, an input or configured values.
    pub fn grant_with(mut self, grant: impl Into<Grant>) -> Self {
        self.grants.push(grant.into());
        self
    }

    /// Adds an effect, whose source is the actor itself. One that is refused is left out.
    pub fn effect(mut self, effect: impl Into<Spec>) -> Self {
        self.effects.push(effect.into());
        self
    }

    pub(crate) fn check(&self, checker: &mut Checker<'_>) {
        let schema = checker.schema;
        let sets = self.sets.iter().map(|set| set.resolve(schema).err());
        let grants = (self.grants.iter()).map(|grant| grant.resolve(schema, Id::NONE).err());
        (sets.chain(grants).flatten()).for_each(|error| checker.error(error));
        for spec in self.effects.iter().filter(|spec| spec.built.is_none()) {
            checker.effect(spec.effect);
        }
    }
}

impl SchemaData {
    pub(super) fn bundle(&self, id: BundleId) -> Result<&Bundle, Error> {
        let found = self.bundles.find(id.hash).map(|(_, bundle)| bundle);
        found.ok_or_else(|| id.unregistered())
    }
}

impl Run<'_> {
    /// `given` are those of its sets that the actor has been given on its behalf already.
    pub(crate) fn grant_bundle(
        &mut self,
        who: ActorIndex,
        id: BundleId,
        slot: Option<u64>,
        given: Vec<SetId>,
    ) -> Result<(), Error> {
        let bundle = self.schema.bundle(id)?;
        if self
            .state(who)
            .bundles
            .iter()
            .any(|worn| (worn.bundle, worn.slot) == (id, slot))
        {
            return Ok(());
        }
        let is_new = !self.view().actor_at(who).has_bundle(id);
        let mut worn = Worn {
            bundle: id,
            slot,
            sets: given,
            grants: Vec::new(),
            effects: Vec::new(),
        };
        self.atomically(|run| run.put_on(who, bundle, &mut worn))?;
        self.store.change::<Bundles>(who).0.push(worn);
        if is_new {
            tell_game!(self, who => BundleGranted { bundle: id });
        }
        Ok(())
    }

    /// The new bundle comes before the old one goes, so that what both give never lapses, and
    /// attributes are worked out once, from what is left.
    pub(crate) fn equip(
        &mut self,
        who: ActorIndex,
        slot: u64,
        new: Option<BundleId>,
    ) -> Result<(), Error> {
        let old = self
            .state(who)
            .bundles
            .iter()
            .find(|worn| worn.slot == Some(slot))
            .map(|worn| worn.bundle);
        let Some(old) = old.filter(|&old| Some(old) != new) else {
            return new.map_or(Ok(()), |new| {
                self.grant_bundle(who, new, Some(slot), Vec::new())
            });
        };
        self.in_one_step(who, |run| {
            new.map_or(Ok(()), |new| {
                run.grant_bundle(who, new, Some(slot), Vec::new())
            })?;
            run.revoke_bundle(who, old, Some(slot))
        })
    }

    pub(super) fn put_on(
        &mut self,
        who: ActorIndex,
        bundle: &Bundle,
        worn: &mut Worn,
    ) -> Result<(), Error> {
        self.back_up_actor(who);
        let mut sets = Vec::new();
        for set in &bundle.sets {
            if !self.view().actor_at(who).has_set(set.set) && !worn.sets.contains(&set.set) {
                sets.push(set);
                worn.sets.push(set.set);
            }
        }
        self.add_sets(who, &sets, true)?;
        for spec in &bundle.effects {
            match self.apply(who, &mut spec.clone().with_source(self.store.id(who))) {
                Ok(it) => {
                    (worn.effects).extend(it.handle.map(|handle| (handle.id, it.added_stacks)))
                }
                Err(Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        for grant in &bundle.grants {
            let granted = self.prepare_grant(who, grant)?;
            worn.grants.push(granted.id);
            self.add_grant(who, granted);
        }
        Ok(())
    }

    /// Other bundles that found a stack full take over what they asked for. Says how many of `stacks` are left.
    fn pass_stacks_on(&mut self, who: ActorIndex, slot: u32, mut stacks: u32) -> u32 {
        let schema = self.schema;
        let stacked = self.effect_at(who, slot);
        let Some(effect) = stacked.filter(|effect| effect.def(schema).stacking.is_some()) else {
            return stacks;
        };
        let (id, name) = (effect.id, effect.spec.effect);
        for heir in &mut self.store.change::<Bundles>(who).0 {
            let specs = schema.bundle(heir.bundle).map_or(&[][..], |it| &it.effects);
            let specs = specs.iter().filter(|spec| spec.effect == name);
            let wanted = specs.fold(0, |sum: u32, spec| sum.saturating_add(spec.stacks));
            let held = heir.effects.iter().filter(|held| held.0 == id);
            let share = stacks.min(held.fold(wanted, |lack, held| lack.saturating_sub(held.1)));
            heir.effects.extend((share > 0).then_some((id, share)));
            stacks -= share;
        }
        stacks
    }

    /// The game may already have taken away some of what the bundle gave.
    pub(super) fn take_off(&mut self, who: ActorIndex, worn: &Worn) {
        for &grant in &worn.grants {
            _ = self.revoke(who, grant);
        }
        for &(effect, stacks) in worn.effects.iter().rev() {
            let Some(slot) = self.state(who).effects.find_id(effect) else {
                continue;
            };
            let stacks = self.pass_stacks_on(who, slot, stacks);
            if stacks > 0 {
                self.remove(who, slot, &Removal::new().stacks(stacks));
            }
        }
        for &set in &worn.sets {
            let lists_it = |other: &Worn| {
                let bundle = self.schema.bundle(other.bundle);
                bundle.is_ok_and(|bundle| bundle.sets.iter().any(|values| values.set == set))
            };
            match self.state(who).bundles.iter().position(lists_it) {
                Some(heir) => self.store.change::<Bundles>(who).0[heir].sets.push(set),
                None => _ = self.remove_set(who, set),
            }
        }
    }

    pub(crate) fn revoke_bundle(
        &mut self,
        who: ActorIndex,
        id: BundleId,
        slot: Option<u64>,
    ) -> Result<(), Error> {
        self.schema.bundle(id)?;
        let mut bundles = self.state(who).bundles.iter();
        if let Some(position) = bundles.position(|worn| (worn.bundle, worn.slot) == (id, slot)) {
            let worn = self.store.change::<Bundles>(who).0.remove(position);
            self.take_off(who, &worn);
            if !self.view().actor_at(who).has_bundle(id) {
                tell_game!(self, who => BundleRevoked { bundle: id });
            }
        }
        Ok(())
    }
}
