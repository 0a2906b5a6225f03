//! An ability's own fields in a save. They hold both tuning and progress, so the values that they
//! started from are saved too: whatever differs in those under a new schema is tuning that changed.

use super::{AbilityInfo, Body, Granted};
use crate::codec::Encoded;
use crate::error::Error;
use crate::save::{LoadError, NameKind, Names, Restoring, record};

record! {
    #[derive(Default)]
    SavedState {
        fields: Encoded,
        /// What they started from, if that is known. With no bytes it is the default.
        values: Option<Encoded>,
    }
}

impl SavedState {
    pub(super) fn of(
        body: &dyn Body,
        grant: &Granted,
        info: &AbilityInfo,
        names: &mut Names<'_>,
    ) -> Result<Self, Error> {
        let name = info.id.name();
        // They follow from the schema and the grant, so a hash can do without them.
        let values = names
            .is_save()
            .then(|| names.encode(name, info.code.create(grant.values(info))?.fields()));
        Ok(Self {
            values: values.transpose()?,
            fields: names.encode(name, body.fields())?,
        })
    }
}

impl Restoring<'_, '_> {
    pub(super) fn body(
        &self,
        info: &AbilityInfo,
        saved: &Encoded,
    ) -> Result<Box<dyn Body>, LoadError> {
        let names = [self.saved_name(&info.id), info.id.name()];
        self.read(NameKind::AbilityState, names, saved, info.code.decode)
    }

    /// The saved fields, with the values that have been tuned since.
    pub(super) fn retuned(
        &self,
        grant: &Granted,
        saved: &SavedState,
    ) -> Result<Box<dyn Body>, LoadError> {
        let info = grant.info(self.run.schema);
        let none = crate::payload::AnyPayload::NONE;
        let create = |config| info.code.create(config).map_err(LoadError::incompatible);
        let mut body = self.body(info, &saved.fields)?;
        let old = match &saved.values {
            None => return Ok(body),
            Some(values) if values.bytes.is_empty() => create(&none)?,
            Some(values) => self.body(info, values)?,
        };
        body.retune(&*old, &*create(grant.values(info))?);
        Ok(body)
    }
}

impl crate::runtime::Store {
    /// Gives an actor's abilities the values that differ between two schemas with the same names.
    pub(crate) fn retune_abilities(
        &mut self,
        who: crate::handle::ActorIndex,
        old: &crate::schema::SchemaData,
        new: &crate::schema::SchemaData,
    ) {
        let retune = |body: &mut dyn Body, grant: &Granted| {
            let [before, after] = [old, new]
                .map(|schema| grant.info(schema))
                .map(|info| info.code.create(grant.values(info)));
            if let (Ok(before), Ok(after)) = (before, after) {
                body.retune(&*before, &*after);
            }
        };
        let actor = &mut self.actors[who];
        let Some(local) = &mut actor.local else {
            return;
        };
        for grant in actor.state.grants.iter() {
            local
                .resting
                .0
                .get_mut(grant.state_key())
                .into_iter()
                .for_each(|rested| retune(&mut *rested.body, grant));
        }
        for running in local.running.0.iter_mut().map(|running| &mut **running) {
            running
                .body
                .iter_mut()
                .for_each(|body| retune(&mut **body, &running.grant));
        }
    }
}
