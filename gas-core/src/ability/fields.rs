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
