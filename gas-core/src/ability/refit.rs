//! Giving a bundle that is held the changes to its definition. A save has what each bundle listed,
//! so that tuning can be told from what has happened in play.

use super::{Bundle, Bundles, Grant, Grants, Worn};
use crate::effect::{EffectEdit, Fact, Spec};
use crate::error::Error;
use crate::event::tell_game;
use crate::handle::{ActorIndex, EffectHandle, Id};
use crate::id::{AbilityId, Attribute, BundleId, SetId, Tag};
use crate::runtime::Run;
use crate::save::{NameKind, Restoring, record};
use crate::schema::SchemaData;

record! {
    Listing {
        /// Each set, with the bases that it starts with.
        sets: Vec<(SetId, Vec<(Attribute, f32)>)>,
        /// Each ability, with its level. The grant itself has the rest, which play cannot change.
        grants: Vec<(AbilityId, f32)>,
        effects: Vec<Spec>,
    }
}

/// A bundle that an actor holds, and what it listed when it was saved.
pub(crate) struct Refit {
    pub(crate) who: ActorIndex,
    bundle: BundleId,
    slot: Option<u64>,
    old: Listing,
    /// Whether it gives what is new in it. It does not if a migration has dropped part of it, since
    /// the new may be the same thing by another name.
    adds: bool,
}

impl Restoring<'_, '_> {
    pub(super) fn plan_refit(
        &mut self,
        who: ActorIndex,
        (bundle, slot): (BundleId, Option<u64>),
        old: Listing,
    ) {
        let kept = |kind, hash| {
            self.find(kind, hash, Some(()))
                .is_ok_and(|found| found.is_some())
        };
        let adds = old.sets.iter().all(|set| kept(NameKind::Set, set.0.hash))
            && old
                .grants
                .iter()
                .all(|grant| kept(NameKind::Ability, grant.0.hash))
            && old
                .effects
                .iter()
                .all(|spec| kept(NameKind::Effect, spec.effect.hash));
        self.refits.push(Refit {
            who,
            bundle,
            slot,
            old,
            adds,
        });
    }
}

impl Bundle {
    pub(super) fn listing(&self, schema: &SchemaData) -> Listing {
        let sets = self.sets.iter().filter_map(|values| {
            let (set, bases) = values.resolve(schema).ok()?;
            let attributes = schema
                .attributes
                .of_set(set)
                .iter()
                .map(|info| info.attribute.id);
            Some((values.set, attributes.zip(bases).collect()))
        });
        let grants = self.grants.iter().map(|grant| (grant.ability, grant.level));
        Listing {
            sets: sets.collect(),
            grants: grants.collect(),
            effects: self.effects.clone(),
        }
    }
}

/// Takes the first item that is wanted out of a list.
fn take<T>(list: &mut Vec<T>, wanted: impl Fn(&T) -> bool) -> Option<T> {
    Some(list.remove(list.iter().position(wanted)?))
}

/// The edits that turn one spec into another, if edits can.
fn edits(old: &Spec, new: &Spec) -> Option<Vec<EffectEdit>> {
    let (mut edited, mut edits) = (old.clone(), Vec::new());
    if old.level() != new.level() {
        edits.push(EffectEdit::level(new.level()));
    }
    edited.level = new.level;
    for datum in new
        .data
        .iter()
        .filter(|datum| datum.fact == Fact::Value && !old.data.contains(datum))
    {
        let tag = Tag::from_hash(datum.key);
        edits.push(EffectEdit::value(tag, datum.value));
        edited = edited.with_value(tag, datum.value);
    }
    (edited == *new).then_some(edits)
}

impl Run<'_> {
    pub(crate) fn refit_bundle(&mut self, refit: &Refit) {
        let Refit {
            who,
            bundle: id,
            slot,
            ref old,
            adds,
        } = *refit;
        let position = self
            .state(who)
            .bundles
            .iter()
            .position(|worn| (worn.bundle, worn.slot) == (id, slot));
        let (Some(position), Ok(bundle)) = (position, self.schema.bundle(id)) else {
            return;
        };
        let mut worn = self.store.change::<Bundles>(who).0.remove(position);
        let mut gone = Worn {
            bundle: id,
            slot,
            sets: Vec::new(),
            grants: Vec::new(),
            effects: Vec::new(),
        };
        let mut added = Bundle::new();
        self.refit_sets(who, bundle, old, (&mut worn, &mut gone, &mut added));
        self.refit_effects(who, bundle, old, (&mut worn, &mut gone, &mut added));
        if !adds {
            added.sets.clear();
            added
                .effects
                .retain(|new| old.effects.iter().any(|old| old.effect == new.effect));
        }
        self.refit_grants(refit, bundle, &mut worn, &mut gone);
        self.take_off(who, &gone);
        // One that fails is left out, as a refused effect is.
        let mut refitted = worn.clone();
        match self.atomically(|run| run.put_on(who, &added, &mut refitted)) {
            Ok(()) => worn = refitted,
            Err(error) => self.report(who, error),
        }
        self.store.change::<Bundles>(who).0.insert(position, worn);
        self.settle_effects(who);
    }

    fn refit_sets(
        &mut self,
        who: ActorIndex,
        bundle: &Bundle,
        old: &Listing,
        (worn, gone, added): (&mut Worn, &mut Worn, &mut Bundle),
    ) {
        let is_listed = |set: &SetId| bundle.sets.iter().any(|values| values.set == *set);
        (worn.sets, gone.sets) = worn.sets.iter().partition(|set| is_listed(set));
        let is_new = |set| old.sets.iter().all(|old| old.0 != set);
        added.sets.extend(
            bundle
                .sets
                .iter()
                .filter(|values| is_new(values.set))
                .cloned(),
        );

        let new = bundle.listing(self.schema).sets;
        let given = new.iter().filter(|set| worn.sets.contains(&set.0));
        for &(attribute, base) in given.flat_map(|set| &set.1) {
            let was = old
                .sets
                .iter()
                .flat_map(|set| &set.1)
                .find(|old| old.0 == attribute);
            // A base that play has moved is progress.
            if was.is_some_and(|was| {
                was.1 != base && self.view().actor_at(who).base(attribute) == Ok(was.1)
            }) {
                let result = self.set_base_directly(who, attribute, |_| base);
                self.report_any(who, result);
            }
        }
    }

    fn refit_effects(
        &mut self,
        who: ActorIndex,
        bundle: &Bundle,
        old: &Listing,
        (worn, gone, added): (&mut Worn, &mut Worn, &mut Bundle),
    ) {
        let (mut new, mut unmatched) = (bundle.effects.clone(), std::mem::take(&mut worn.effects));
        for old in &old.effects {
            let effects = &self.state(who).effects;
            let live = |id| effects.find_id(id).and_then(|slot| effects.get(slot));
            let held = take(&mut unmatched, |held| {
                live(held.0).is_some_and(|it| it.spec.effect == old.effect)
            });
            let new = take(&mut new, |new| new.effect == old.effect);
            // One that has ended stays ended.
            let Some(held) = held else { continue };
            let Some(edits) = new.as_ref().and_then(|new| edits(old, new)) else {
                gone.effects.push(held);
                added.effects.extend(new);
                continue;
            };
            worn.effects.push(held);
            let handle = EffectHandle {
                actor: self.store.id(who),
                id: held.0,
                hint: Default::default(),
            };
            for edit in edits {
                let result = self.edit_effect(who, handle, &edit);
                self.report_any(who, result);
            }
        }
        worn.effects.append(&mut unmatched);
        // An instant effect belongs to the moment at which the bundle was granted.
        let lasts = |spec: &Spec| {
            let def = spec
                .built
                .as_deref()
                .or(self.schema.effects.find(spec.effect.hash));
            def.is_some_and(|def| !def.is_instant())
        };
        added.effects.extend(new.into_iter().filter(lasts));
    }

    fn refit_grants(&mut self, refit: &Refit, bundle: &Bundle, worn: &mut Worn, gone: &mut Worn) {
        let Refit {
            who, ref old, adds, ..
        } = *refit;
        let mut held: Vec<_> = std::mem::take(&mut worn.grants)
            .into_iter()
            .zip(&old.grants)
            .collect();
        for grant in &bundle.grants {
            let id = match take(&mut held, |held| held.1.0 == grant.ability) {
                Some((id, &(_, level))) => self.retune_grant(who, id, grant, level).map(|()| id),
                None if !adds => Ok(Id::NONE),
                None => self.prepare_grant(who, grant).map(|granted| {
                    let id = granted.id;
                    self.add_grant(who, granted);
                    id
                }),
            };
            worn.grants.push(*id.as_ref().unwrap_or(&Id::NONE));
            self.report_any(who, id.map(drop));
        }
        gone.grants.extend(held.into_iter().map(|held| held.0));
    }

    /// Makes a grant what a bundle now lists. It keeps its level unless the listed one has changed.
    fn retune_grant(
        &mut self,
        who: ActorIndex,
        id: Id,
        listed: &Grant,
        old_level: f32,
    ) -> Result<(), Error> {
        let Some(old) = self.granted(who, id).cloned() else {
            return Ok(());
        };
        let (mut new, info) = (
            listed.resolve(self.schema, Id::NONE)?,
            old.info(self.schema),
        );
        (new.id, new.activate, new.leaving) = (id, old.activate, old.leaving);
        new.set_extra_charges(old.details().extra_charges);
        if new.level == old_level {
            new.level = old.level;
        }
        if new == old || new.ability != old.ability {
            return Ok(());
        }
        let (before, after) = (
            info.code.create(old.values(info))?,
            info.code.create(new.values(info))?,
        );
        let local = self.store.local_mut(who);
        local
            .resting
            .0
            .get_mut(old.state_key())
            .into_iter()
            .for_each(|it| it.body.retune(&*before, &*after));
        for running in local
            .running
            .0
            .iter_mut()
            .filter(|running| running.grant.id == id)
        {
            running
                .body
                .iter_mut()
                .for_each(|body| body.retune(&*before, &*after));
            running.grant = new.clone();
        }
        let (schema, grants) = (self.schema, &mut self.store.change::<Grants>(who).0);
        match grants.get_mut(id.0) {
            Some(grant) if old.input(schema).is_some() == new.input(schema).is_some() => {
                *grant = new
            }
            // The roster files those that have an input apart.
            _ => {
                grants.remove(id.0);
                grants.push(new);
            }
        }
        let grant = self.grant_handle(who, id);
        tell_game!(self, who => GrantChanged { ability: info.id.id, grant });
        Ok(())
    }

    fn report_any(&mut self, who: ActorIndex, result: Result<(), Error>) {
        if let Err(error) = result {
            self.report(who, error);
        }
    }
}
