//! How an actor's bundles are sent, announced and saved.

use thin_vec::ThinVec;

use super::Listing;
use crate::delta::{DecodeError, Replicate};
use crate::error::Error;
use crate::event::tell_game;
use crate::handle::{ActorIndex, Id};
use crate::id::{BundleId, SetId};
use crate::net::Viewer;
use crate::net::{TrackedList, expect};
use crate::runtime::{ActorRef, Run};
use crate::save::{Arrival, LoadError, NameKind, Names, Restoring, record};
use crate::schema::SchemaData;
use crate::state::{Diff, Part, Received, walled};

walled! {
    /// In the order they were granted.
    Bundles(pub(super) ThinVec<Worn>)
}

/// What a bundle gave an actor.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct Worn {
    pub(super) bundle: BundleId,
    /// The slot that it is equipped in, or `None` if it was granted.
    pub(super) slot: Option<u64>,
    pub(super) sets: Vec<SetId>,
    /// In the order that the bundle lists them.
    pub(super) grants: Vec<Id>,
    /// Each effect, with the stacks that the bundle added to it.
    pub(super) effects: Vec<(Id, u32)>,
}

record! {
    SavedBundle {
        bundle: BundleId,
        sets: Vec<SetId>,
        grants: Vec<Id>,
        effects: Vec<(Id, u32)>,
        /// It follows from the schema, so a hash does without it.
        listing: Option<Listing> = None,
        slot: Option<u64> = None,
    }
}

impl Part for Bundles {
    type Sent = TrackedList<Worn>;
    type Saved = Vec<SavedBundle>;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        let bundles = actor.state.bundles.iter().cloned();
        viewer.sees_as_owner() && sent.follow(version, bundles, |worn| (worn.bundle, worn.slot))
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        let known = |worn: &Worn| schema.bundles.find(worn.bundle.hash).is_some();
        expect(received.values().all(known), "bundle")
    }

    fn install(run: &mut Run<'_>, who: ActorIndex, received: &Received<Self>, _: u64, _: &Self) {
        let bundles = &mut run.store.change::<Self>(who).0;
        if !bundles.iter().eq(received.values()) {
            *bundles = received.values().cloned().collect();
        }
    }

    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>) {
        for worn in actor
            .state
            .bundles
            .iter()
            .filter(|_| viewer.is_none_or(Viewer::sees_as_owner))
        {
            let name = actor.view.schema.bundles.find(worn.bundle.hash);
            let sets: Vec<_> = worn.sets.iter().map(|set| set.hash).collect();
            let gave = (worn.slot, sets, &worn.grants, &worn.effects);
            lines.push(format!("{:?} gave {gave:?}", name.map(|found| &found.0)));
        }
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        let (who, before) = (diff.who, &diff.before.bundles);
        for (i, &Worn { bundle, .. }) in before.iter().enumerate() {
            if before[..i].iter().all(|other| other.bundle != bundle)
                && !run.view().actor_at(who).has_bundle(bundle)
            {
                tell_game!(run, who => BundleRevoked { bundle });
            }
        }
        for i in 0..run.state(who).bundles.len() {
            let bundle = run.state(who).bundles[i].bundle;
            if before
                .iter()
                .chain(&run.state(who).bundles[..i])
                .all(|old| old.bundle != bundle)
            {
                tell_game!(run, who => BundleGranted { bundle });
            }
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let (worn, known) = (actor.state.bundles.iter(), &actor.view.schema.bundles);
        let found = worn.filter_map(|worn| known.find(worn.bundle.hash));
        found.for_each(|(id, _)| names.add(NameKind::Bundle, id.name()));
        let save = |worn: &Worn| {
            let Worn {
                bundle,
                slot,
                sets,
                grants,
                effects,
            } = worn.clone();
            let listed = known.find(bundle.hash).filter(|_| names.is_save());
            let listing = listed.map(|(_, bundle)| bundle.listing(actor.view.schema));
            SavedBundle {
                bundle,
                sets,
                grants,
                effects,
                listing,
                slot,
            }
        };
        Ok(actor.state.bundles.iter().map(save).collect())
    }

    fn carry(_: &mut Self::Saved, _: &mut Arrival<'_>) {}

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        let schema = to.run.schema;
        for SavedBundle {
            bundle,
            sets,
            grants,
            effects,
            listing,
            slot,
        } in saved
        {
            let mut worn = Worn {
                bundle,
                slot,
                sets,
                grants,
                effects,
            };
            let hash = worn.bundle.hash;
            let found = to.find(NameKind::Bundle, hash, schema.bundles.find(hash))?;
            if found.is_some() {
                let known = |set: &SetId| schema.attributes.set_id(*set).is_ok();
                worn.sets.retain(known);
                to.run.store.change::<Self>(who).0.push(worn);
                if let Some(listing) = listing.filter(|_| to.changed) {
                    to.plan_refit(who, (bundle, slot), listing);
                }
            }
        }
        Ok(())
    }
}
