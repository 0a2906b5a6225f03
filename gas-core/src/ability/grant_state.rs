//! How an actor's grants are sent, announced and saved, with the state of those that are not running.

use super::grant::Details;
use super::steps::configuration;
use super::{Body, Granted, Instancing, SavedState, Values};
use crate::codec::Encoded;
use crate::delta::{DecodeError, Replicate};
use crate::error::Error;
use crate::event::{emit, tell_game};
use crate::handle::{ActorIndex, Id};
use crate::id::AbilityId;
use crate::net::Viewer;
use crate::net::{Meter, TrackedList, expect};
use crate::runtime::{ActorRef, Run};
use crate::save::{
    Arrival, LoadError, NameKind, Names, Restoring, record, require, require_distinct,
};
use crate::schema::SchemaData;
use crate::state::{ActorState, Diff, Part, Received, Roster, Row, walled};

walled! {
    /// In the order they were granted.
    Grants(pub(super) Roster<Granted>)
}

walled! {
    /// The state of each grant that is not running.
    Resting(pub(super) Roster<Rested>)
}

#[derive(Clone)]
pub(crate) struct Rested {
    /// Its grant's [`state_key`](Granted::state_key), whose lowest bit is spare for [`is_secret`](Self::is_secret).
    key: u64,
    pub(super) body: Box<dyn Body>,
}

impl Rested {
    #[inline]
    pub(super) fn new(key: u64, body: Box<dyn Body>, secret: bool) -> Self {
        Self {
            key: key | u64::from(secret),
            body,
        }
    }

    /// Whether it may hold what the owner's client could not have worked out.
    #[inline]
    pub(super) fn is_secret(&self) -> bool {
        self.key & 1 == 1
    }

    pub(super) fn keep_secret(&mut self) {
        self.key |= 1;
    }
}

impl Row for Rested {
    type Group = ();

    #[inline]
    fn key(&self) -> u64 {
        self.key & !1
    }
}

record! {
    SavedGrant {
        id: Id,
        ability: AbilityId,
        level: f32,
        /// Absent if the grant chose none.
        input: Option<u32>,
        source_object: Option<u64>,
        config: Option<Encoded>,
        effect: Id,
        activate: bool,
        leaving: bool,
        extra_charges: u32 = 0,
    }
}

#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct SentGrant {
    pub(crate) grant: Granted,
    pub(crate) fields: Values,
}

impl Part for Grants {
    type Sent = TrackedList<SentGrant>;
    type Saved = Vec<(SavedGrant, Option<SavedState>)>;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        let grants = actor.state.grants.iter().map(|grant| SentGrant {
            grant: grant.clone(),
            fields: actor.replicated_fields(grant),
        });
        viewer.sees_as_owner() && sent.follow(version, grants, |it| it.grant.id)
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        expect(
            received.values().all(|it| it.grant.is_valid(schema)),
            "grant",
        )
    }

    fn install(run: &mut Run<'_>, who: ActorIndex, received: &Received<Self>, _: u64, _: &Self) {
        let grants = &mut run.store.change::<Self>(who).0;
        grants.clear();
        received
            .values()
            .for_each(|it| grants.push(it.grant.clone()));
        run.store.doubt_fields();
    }

    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>) {
        let line = |grant: &Granted| format!("{} {grant:?}", grant.info(actor.view.schema).id);
        let grants = actor
            .state
            .grants
            .iter()
            .filter(|_| viewer.is_none_or(Viewer::sees_as_owner));
        for grant in grants {
            lines.push(line(grant));
            let info = grant.info(actor.view.schema);
            for (field, value) in info
                .code
                .replicated
                .iter()
                .zip(actor.replicated_fields(grant))
            {
                lines.push(format!("{}.{} = {value:?}", info.id, field.name()));
            }
        }
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        let (who, before) = (diff.who, diff.before);
        for old in before.grants.iter() {
            let (ability, grant) = (old.info(diff.schema).id.id, run.grant_handle(who, old.id));
            match run.granted(who, old.id) {
                Some(new) if new.info(run.schema).id == ability => {}
                None if !diff.is_reload() => {
                    diff.differs(old.id.0);
                    run.forget_grant(who, old);
                }
                // A reload ends by itself what was running.
                _ => tell_game!(run, who => AbilityRevoked { ability, grant }),
            }
        }
        for i in 0..run.state(who).grants.places().len() {
            let Some(new) = &run.state(who).grants.places()[i] else {
                continue;
            };
            let (ability, grant) = (new.info(run.schema).id.id, run.grant_handle(who, new.id));
            let details = |schema, state: &ActorState, of: &Granted| {
                (
                    of.level,
                    of.input(schema),
                    state.holds.runs(of.id),
                    of.details().off.is_some(),
                    of.details().extra_charges,
                )
            };
            let now = details(run.schema, run.state(who), new);
            match before.grants.get(new.id.0) {
                None => {
                    diff.differs(grant.id.0);
                    emit!(run, who => AbilityGranted { ability, grant });
                }
                Some(old) if old.info(diff.schema).id != ability => {
                    tell_game!(run, who => AbilityGranted { ability, grant })
                }
                Some(old) if details(diff.schema, before, old) != now => {
                    tell_game!(run, who => GrantChanged { ability, grant });
                    if old.details().off.is_none() && !diff.is_reload() {
                        // The server cannot end what runs only here.
                        run.cancel_if_off(who, grant.id);
                    }
                }
                Some(_) => {}
            }
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let save = |grant: &Granted| {
            let info = grant.info(actor.view.schema);
            let resting = actor.local().resting.get(grant.state_key());
            let resting = resting.filter(|_| info.def.instancing == Instancing::PerActor);
            let state = resting
                .map(|it| SavedState::of(&*it.body, grant, info, names))
                .transpose()?;
            Ok((grant.save(actor.view.schema, names)?, state))
        };
        actor.state.grants.iter().map(save).collect()
    }

    fn carry(_: &mut Self::Saved, _: &mut Arrival<'_>) {}

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        require_distinct(saved.iter().map(|grant| grant.0.id))?;
        for (saved, state) in saved {
            let dropped = to.dropped.contains(&saved.effect);
            let Some((grant, keeps_state)) = to.granted(saved)?.filter(|_| !dropped) else {
                continue;
            };
            let info = grant.info(to.run.schema);

            let keeps_state = keeps_state && info.def.instancing == Instancing::PerActor;
            if let Some(state) = state.filter(|_| keeps_state) {
                let body = to.retuned(&grant, &state)?;
                let resting = &mut to.run.store.local_mut(who).resting.0;
                resting.push(Rested::new(grant.state_key(), body, true));
            }
            to.run.store.change::<Self>(who).0.push(grant);
        }
        to.run.restore_switches(who);
        Ok(())
    }

    fn measure(sent: &Self::Sent, meter: &mut Meter<'_>) {
        sent.measure(meter, "ability", |schema, it| {
            it.grant.info(schema).id.name()
        });
    }
}

impl Granted {
    /// Whether it fits the schema, for one that came from outside.
    pub(crate) fn is_valid(&self, schema: &SchemaData) -> bool {
        (self.ability as usize) < schema.abilities.len()
            && self.level.is_finite()
            && self.details().config.check().is_ok()
    }

    pub(super) fn save<'w>(
        &self,
        schema: &'w SchemaData,
        names: &mut Names<'w>,
    ) -> Result<SavedGrant, Error> {
        let (details, info) = (self.details(), self.info(schema));
        let name = &info.id;
        names.add(NameKind::Ability, name.name());
        let config = match &details.config {
            none if none.is_none() => None,
            config if !names.is_save() => Some(Encoded::by_position(&config.bytes)),
            config => Some(names.encode(name.name(), info.code.create(config)?.fields())?),
        };
        Ok(SavedGrant {
            id: self.id,
            ability: name.id,
            level: self.level,
            input: details.input,
            source_object: details.source_object,
            config,
            effect: details.effect,
            activate: self.activate,
            leaving: self.leaving,
            extra_charges: details.extra_charges,
        })
    }
}

impl Restoring<'_, '_> {
    /// The grant, unless its ability is dropped, and whether its state is kept.
    pub(super) fn granted(&self, saved: SavedGrant) -> Result<Option<(Granted, bool)>, LoadError> {
        let (schema, hash) = (self.run.schema, saved.ability.hash);
        let Some(ability) = self.find(NameKind::Ability, hash, schema.abilities.position(hash))?
        else {
            return Ok(None);
        };
        let info = &schema.abilities[ability as usize];
        let keeps_state = !self.migration.drops_state(self.saved_name(&info.id));
        let config = saved
            .config
            .filter(|_| keeps_state)
            .map(|config| self.body(info, &config))
            .transpose()?;
        let config = config.map(|body| configuration(info.id.name(), &*body));
        let details = Details {
            input: saved.input,
            source_object: saved.source_object,
            config: config.unwrap_or_default(),
            effect: saved.effect,
            off: None,
            extra_charges: info.def.extra_charges.map_or(0, |_| saved.extra_charges),
        };
        let mut grant = Granted::new(schema, ability, saved.level, details);
        (grant.id, grant.activate, grant.leaving) = (saved.id, saved.activate, saved.leaving);
        require(grant.is_valid(schema), "a grant")?;
        Ok(Some((grant, keeps_state)))
    }
}
