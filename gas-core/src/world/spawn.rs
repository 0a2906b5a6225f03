//! Describing a new actor.

use super::World;
use crate::ability::{Ability, AbilityCx, Bound, Grant, RawCx};
use crate::attribute::SetValues;
use crate::codec::encode;
use crate::component::{AnyComponent, Component};
use crate::effect::Spec;
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorId, ActorIndex, PlayerId};
use crate::host::Host;
use crate::id::{Attribute, BundleId, Tag};
use crate::net::ReplicationMode;
use crate::runtime::{AbilityJob, Label, Op, Run, View};
use crate::schema::SchemaData;

/// What an actor starts with, by kind, in the order in which the kinds are given to it.
#[derive(Default)]
struct Parts {
    owner: Option<PlayerId>,
    master: Option<ActorId>,
    team: Option<crate::Team>,
    ends_with_master: bool,
    mode: ReplicationMode,
    avatar: Option<u64>,
    sets: Vec<SetValues>,
    components: Vec<Result<AnyComponent, Error>>,
    tags: Vec<Tag>,
    /// Each with its slot, if it is equipped.
    bundles: Vec<(BundleId, Option<u64>)>,
    effects: Vec<Spec>,
    grants: Vec<Grant>,
}

/// An actor being described, from [`World::spawn`]. Nothing happens until [`id`](Self::id).
///
/// The order of the calls does not matter, except that a second owner, avatar, mode or component of
/// one type replaces the first. The actor gets all sets at once, those of its bundles included, then
/// components, tags, bundles, effects and grants. Abilities start once it has them all.
#[must_use = "the actor is spawned by `.id()`"]
pub struct Spawning<'a> {
    world: &'a mut World,
    host: Option<&'a mut dyn Host>,
    parts: Parts,
}

impl<'a> Spawning<'a> {
    pub(super) fn new(world: &'a mut World, host: Option<&'a mut dyn Host>) -> Self {
        let parts = Parts::default();
        Self { world, host, parts }
    }

    fn schema(&self) -> &SchemaData {
        &self.world.schema.0
    }

    /// Makes it the pet of another actor, who gets the [`Credit`](crate::Credit) for what it does.
    pub fn pet_of(mut self, master: ActorId) -> Self {
        self.parts.master = Some(master);
        self
    }

    /// Spawns it. If any part fails, there is no actor. If what the parts set off has no end, the actor
    /// stays, and that is an [`Event::Failed`](crate::Event::Failed).
    pub fn id(self) -> Result<ActorId, Error> {
        self.world.call(self.host.unwrap_or(&mut ()), |run| {
            let who = run.spawn(self.parts)?;
            let actor = run.store.id(who);
            run.settle();
            run.report_cascade(who);
            Ok(actor)
        })
    }
}

/// A pet being described, from [`AbilityCx::summon`]. Its parts are given as for [`Spawning`].
#[must_use = "the pet is spawned by `.id()`"]
pub struct Summoning<'c, 'a> {
    cx: &'c mut RawCx<'a>,
    parts: Parts,
    ends_with_ability: bool,
}

/// Pets.
impl<'a, A> AbilityCx<'a, A> {
    /// Describes a new actor that is a pet of the ability's owner, who gets the
    /// [`Credit`](crate::Credit) for what it does.
    pub fn summon(&mut self) -> Summoning<'_, 'a> {
        self.reveal();
        let parts = Parts {
            master: Some(self.owner_id()),
            ..Parts::default()
        };
        Summoning {
            cx: &mut self.raw,
            parts,
            ends_with_ability: false,
        }
    }
}

impl Summoning<'_, '_> {
    fn schema(&self) -> &SchemaData {
        self.cx.run.schema
    }

    /// Despawns it when this activation ends.
    pub fn ends_with_ability(mut self) -> Self {
        self.ends_with_ability = true;
        self.ends_with_master()
    }

    /// Gives it to the player who owns its master, if one does.
    pub fn same_owner(mut self) -> Self {
        self.parts.owner = self.cx.run.store.actor(self.cx.who).owner();
        self
    }

    /// Spawns it, wholly or not at all. Its abilities start after this step. A client leaves it to the
    /// server, and gets `None`.
    pub fn id(self) -> Result<Option<ActorId>, Error> {
        let (run, who, position) = (&mut self.cx.run, self.cx.who, self.cx.position);
        if !run.store.is_authority() {
            return Ok(None);
        }
        let pet = run.spawn(self.parts)?;
        let pet = run.store.id(pet);
        if self.ends_with_ability {
            run.bind(who, position, Bound::Pet(pet));
        }
        Ok(Some(pet))
    }
}

macro_rules! on_both {
    ($($item:item)*) => {
        impl Spawning<'_> { $($item)* }
        impl Summoning<'_, '_> { $($item)* }
    };
}

on_both! {
    /// Gives it an attribute set: a derived struct with its starting values, a `SetId` or [`SetValues`].
    pub fn with(mut self, set: impl Into<SetValues>) -> Self {
        self.parts.sets.push(set.into());
        self
    }

    /// Gives it a loose tag.
    pub fn tag(mut self, tag: Tag) -> Self {
        self.parts.tags.push(tag);
        self
    }

    /// Gives it a component.
    pub fn component<C: Component>(mut self, component: C) -> Self {
        let value = AnyComponent::new(self.schema(), component);
        self.parts.components.push(value);
        self
    }

    /// Grants it an ability.
    pub fn grant<A: Ability>(self) -> Self {
        self.grant_with(Grant::new::<A>())
    }

    /// Grants it an ability with a level, an input or configured values.
    pub fn grant_with(mut self, grant: impl Into<Grant>) -> Self {
        self.parts.grants.push(grant.into());
        self
    }

    /// Grants it a bundle.
    pub fn bundle(mut self, bundle: BundleId) -> Self {
        self.parts.bundles.push((bundle, None));
        self
    }

    /// Puts a bundle in one of its slots, as [`World::equip`] does.
    pub fn equip(mut self, slot: u64, bundle: BundleId) -> Self {
        self.parts.bundles.retain(|other| other.1 != Some(slot));
        self.parts.bundles.push((bundle, Some(slot)));
        self
    }

    /// Applies an effect to it. A refusal is not an error.
    ///
    /// Effects that read attributes or require tags come after those that do not. Within each group
    /// lasting effects come before instant ones, and otherwise they go by name. For an order of your
    /// own, apply them after the spawn.
    pub fn effect(mut self, spec: impl Into<Spec>) -> Self {
        self.parts.effects.push(spec.into());
        self
    }

    /// Sets the game's id for its body.
    pub fn avatar(mut self, avatar: u64) -> Self {
        self.parts.avatar = Some(avatar);
        self
    }

    /// Gives it to a remote player.
    pub fn owner(mut self, player: PlayerId) -> Self {
        self.parts.owner = Some(player);
        self
    }

    /// Sets who is sent its effects.
    pub fn replication(mut self, mode: ReplicationMode) -> Self {
        self.parts.mode = mode;
        self
    }

    /// Puts it on a team of its own. Without one it is on its owner's, and a pet that has no owner
    /// starts on its master's.
    pub fn team(mut self, team: crate::Team) -> Self {
        self.parts.team = Some(team);
        self
    }

    /// Despawns a pet when its master despawns.
    pub fn ends_with_master(mut self) -> Self {
        self.parts.ends_with_master = true;
        self
    }
}

impl Parts {
    /// Puts each kind in an order that depends only on what the parts are.
    fn sort(&mut self, schema: &SchemaData) {
        self.tags.sort_by_key(|&tag| schema.tags.find(tag));
        self.bundles
            .sort_by_key(|&(id, slot)| (schema.bundles.position(id.hash), slot));
        self.bundles.dedup();
        self.effects.sort_by_cached_key(|spec| {
            // One that does not resolve fails the spawn, wherever it comes.
            let rank = View::resolve(schema, &mut spec.clone()).map(|(_, def)| {
                let reads = !def.captures.is_empty() || !def.requires.is_empty();
                (reads, def.is_instant(), def.id.name().to_owned())
            });
            (rank.ok(), encode("", spec).ok())
        });
        self.grants.sort_by_cached_key(|grant| {
            let rank = schema.abilities.position(grant.ability.hash);
            (rank, encode("", grant).ok())
        });
    }
}

impl Run<'_> {
    fn spawn(&mut self, parts: Parts) -> Result<ActorIndex, Error> {
        self.store.require_authority()?;
        match parts.master {
            Some(master) => _ = self.store.index(master)?,
            None if parts.ends_with_master => {
                return Err(Error::invalid(
                    "only a pet can end with its master: use `pet_of`",
                ));
            }
            None => {}
        }
        let (start, places) = (self.checkpoint(), self.store.actors.len());
        let who = self.occupy(parts.avatar)?;
        let master = parts.master.filter(|_| parts.owner.is_none());
        let team = parts.team.or_else(|| self.store.team_of(master?.index));
        let actor = &mut self.store.actors[who];
        actor.set_owner(parts.owner);
        actor.state.head.set_team(team);
        actor.state.head.start_in(parts.mode);
        self.set_master(
            who,
            parts.master.map(|master| (master, parts.ends_with_master)),
        );
        emit!(self, who => Spawned {});
        let mut full = self.add_parts(who, parts).inspect_err(|_| {
            self.clear_effects(who);
            self.roll_back(&start);
            self.unoccupy(&[who], places);
        })?;
        self.join_master(who);
        if self.schema.attributes.any_afterwork {
            self.follow_extra_charges(who, true);
            self.follow_thresholds(who);
        }
        self.settle_effects(who);
        if !full.is_empty() {
            self.top_up(who, &mut full);
            self.settle_effects(who);
            // A passive may yet raise a maximum.
            self.queue_ability(who, Label::Other("a spawn"), AbilityJob::TopUp(full));
        }
        Ok(who)
    }

    fn add_parts(
        &mut self,
        who: ActorIndex,
        mut parts: Parts,
    ) -> Result<Vec<(Attribute, f32)>, Error> {
        parts.sort(self.schema);
        let mut sets: Vec<&SetValues> = parts.sets.iter().collect();
        let mut bundles = Vec::new();
        for (id, slot) in parts.bundles {
            let found = self.schema.bundles.find(id.hash);
            let mut given = Vec::new();
            for values in &found.ok_or_else(|| id.unregistered())?.1.sets {
                if sets.iter().all(|other| other.set != values.set) {
                    sets.push(values);
                    given.push(values.set);
                }
            }
            bundles.push((id, slot, given));
        }
        self.add_sets(who, &sets, false)?;
        let mut full = self.started_full(who);
        for component in parts.components {
            let component = component?;
            self.put_component(who, component.kind, Some(component));
        }
        for tag in parts.tags {
            self.perform(who, &mut Op::LooseTag(tag, 1))?;
        }
        for (id, slot, given) in bundles {
            self.grant_bundle(who, id, slot, given)?;
            self.top_up(who, &mut full);
        }
        for mut spec in parts.effects {
            match self.apply(who, &mut spec) {
                Ok(_) | Err(Error::Refused(_)) => self.top_up(who, &mut full),
                Err(error) => return Err(error),
            }
        }
        for grant in &parts.grants {
            let granted = self.prepare_grant(who, grant)?;
            self.add_grant(who, granted);
        }
        Ok(full)
    }
}
