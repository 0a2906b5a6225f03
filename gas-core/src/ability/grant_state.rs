//! How an actor's grants are sent, announced and saved, with the state of those that are not running.

use thin_vec::ThinVec;

use super::{Body, Granted, Instancing};
use crate::delta::DecodeError;
use crate::error::Error;
use crate::event::{emit, tell_game};
use crate::handle::{ActorIndex, Id};
use crate::id::AbilityId;
use crate::net::{Meter, TrackedList, expect};
use crate::payload::AnyPayload;
use crate::runtime::{ActorRef, Run};
use crate::save::{LoadError, NameKind, Names, Restoring, record, require, require_distinct};
use crate::schema::SchemaData;
use crate::state::{ActorState, Diff, Part, Received, walled};

walled! {
    /// In the order they were granted.
    Grants(pub(super) ThinVec<Granted>)
}

walled! {
    /// The state of each grant that is not running, by [`Granted::key`].
    Resting(pub(super) Vec<((Id, u32), Box<dyn Body>)>)
}

record! {
    SavedGrant {
        id: Id,
        ability: AbilityId,
        level: f32,
        /// Absent if the grant chose none.
        input: Option<u32>,
        source_object: Option<u64>,
        config: AnyPayload,
        effect: Id,
        activate: bool,
        leaving: bool,
    }
}

record! {
    SavedState {
        fields: Vec<u8>,
        /// The configured values that it started from.
        values: Vec<u8>,
    }
}

impl Part for Grants {
    type Sent = TrackedList<Granted>;
    type Saved = Vec<(SavedGrant, Option<SavedState>)>;

    fn send(actor: ActorRef<'_>, own: bool, sent: &mut Self::Sent, version: u32) -> bool {
        own && sent.follow(version, actor.state.grants.iter().cloned(), |grant| {
            grant.id
        })
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        expect(
            received.values().all(|grant| grant.is_valid(schema)),
            "grant",
        )
    }

    fn install(run: &mut Run<'_>, who: ActorIndex, received: &Received<Self>, _: u64, _: &Self) {
        let grants = &mut run.store.change::<Self>(who).0;
        grants.clear();
        grants.extend(received.values().cloned());
    }

    fn describe(actor: ActorRef<'_>, own: Option<bool>, lines: &mut Vec<String>) {
        let line = |grant: &Granted| format!("{} {grant:?}", grant.info(actor.view.schema).id);
        lines.extend(
            actor
                .state
                .grants
                .iter()
                .filter(|_| own != Some(false))
                .map(line),
        );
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
        for i in 0..run.state(who).grants.len() {
            let new = &run.state(who).grants[i];
            let (ability, grant) = (new.info(run.schema).id.id, run.grant_handle(who, new.id));
            let details = |state: &ActorState, of: &Granted| {
                (
                    of.level,
                    of.input,
                    state.holds.iter().any(|hold| hold.grant == of.id),
                )
            };
            match before.grants.iter().find(|old| old.id == new.id) {
                None => {
                    diff.differs(grant.id.0);
                    emit!(run, who => AbilityGranted { ability, grant });
                }
                Some(old) if old.info(diff.schema).id != ability => {
                    tell_game!(run, who => AbilityGranted { ability, grant })
                }
                Some(old) if details(before, old) != details(run.state(who), new) => {
                    tell_game!(run, who => GrantChanged { ability, grant })
                }
                Some(_) => {}
            }
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let save = |grant: &Granted| {
            let info = grant.info(actor.view.schema);
            let mut resting = actor
                .local()
                .resting
                .iter()
                .filter(|_| info.def.instancing == Instancing::PerActor);
            let fields = resting
                .find(|resting| resting.0 == grant.key())
                .map(|resting| resting.1.encode())
                .transpose()?;
            let state = fields
                .inspect(|fields| names.add_ids_in(fields))
                .map(|fields| SavedState {
                    fields,
                    values: grant.values(info).bytes.to_vec(),
                });
            Ok((grant.save(actor.view.schema, names), state))
        };
        actor.state.grants.iter().map(save).collect()
    }

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        require_distinct(saved.iter().map(|grant| grant.0.id))?;
        for (saved, state) in saved {
            let Some((grant, keeps_state)) = to
                .granted(saved)?
                .filter(|found| !to.dropped.contains(&found.0.effect))
            else {
                continue;
            };
            let info = grant.info(to.run.schema);
            // A resting ability starts afresh if the values that it is configured with have changed.
            let state = state.filter(|state| *state.values == *grant.values(info).bytes);
            if let Some(state) =
                state.filter(|_| keeps_state && info.def.instancing == Instancing::PerActor)
            {
                let body = (info.code.decode)(&state.fields).map_err(changed_fields)?;
                to.run
                    .store
                    .local_mut(who)
                    .resting
                    .0
                    .push((grant.key(), body));
            }
            to.run.store.change::<Self>(who).0.push(grant);
        }
        Ok(())
    }

    fn measure(sent: &Self::Sent, meter: &mut Meter<'_>) {
        sent.measure(meter, "ability", |schema, grant| {
            grant.info(schema).id.name()
        });
    }
}

impl Granted {
    /// Whether it fits the schema, for one that came from outside.
    pub(crate) fn is_valid(&self, schema: &SchemaData) -> bool {
        (self.ability as usize) < schema.abilities.len()
            && self.level.is_finite()
            && self.config.check().is_ok()
    }

    pub(super) fn save<'w>(&self, schema: &'w SchemaData, names: &mut Names<'w>) -> SavedGrant {
        #[rustfmt::skip]
let Self { id, ability: _, level, input, chose_input, source_object, ref config, effect, activate, leaving } = *self;
        let name = &self.info(schema).id;
        names.add(NameKind::Ability, name.name());
        names.add_ids_in(&config.bytes);
        SavedGrant {
            id,
            ability: name.id,
            level,
            input: input.filter(|_| chose_input),
            source_object,
            config: config.clone(),
            effect,
            activate,
            leaving,
        }
    }
}

pub(super) fn changed_fields(error: Error) -> LoadError {
    LoadError::incompatible(format!(
        "{error}; if the ability's fields changed, drop its `NameKind::AbilityState` with a `Migration`"
    ))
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
        let grant = Granted {
            id: saved.id,
            ability,
            level: saved.level,
            input: saved.input.or(info.def.input),
            chose_input: saved.input.is_some(),
            source_object: saved.source_object,
            config: if keeps_state {
                saved.config
            } else {
                AnyPayload::NONE
            },
            effect: saved.effect,
            activate: saved.activate,
            leaving: saved.leaving,
        };
        require(grant.is_valid(schema), "a grant")?;
        if !grant.config.is_none() {
            info.code.create(&grant.config).map_err(changed_fields)?;
        }
        Ok(Some((grant, keeps_state)))
    }
}
