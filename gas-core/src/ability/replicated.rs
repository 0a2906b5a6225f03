//! The fields of an ability that are marked `replicate`. They travel with its grant.

use std::any::Any;

use smallvec::SmallVec;

use super::{Body, Grants, Side, State};
use crate::attribute::NotifyCx;
use crate::codec::{Encoded, Purpose};
use crate::error::Error;
use crate::event::tell_game;
use crate::handle::{ActorIndex, Id};
use crate::runtime::{Op, Run};
use crate::state::Placed;

/// A replicated field of an `A`, as the derive describes it.
#[allow(missing_docs)]
pub struct Field<A, T> {
    pub name: &'static str,
    pub get: fn(&A) -> &T,
    pub set: fn(&mut A, T),
    pub notify: Option<fn(&A, &mut NotifyCx<'_>, T)>,
}

/// A field's value, encoded.
#[derive(Clone, Debug, Default, PartialEq, crate::delta::Replicate)]
pub struct Value(Encoded);

/// A [`Field`], with its types erased.
#[allow(missing_docs)]
pub trait Replicated: Sync {
    fn name(&self) -> &'static str;
    /// One that cannot be encoded has no bytes, and fails where it is read.
    fn read(&self, ability: &dyn Any) -> Value;
    fn write(&self, ability: &mut dyn Any, value: &Value) -> Result<(), Error>;
    fn notify(&self, ability: &dyn Any, cx: &mut NotifyCx<'_>, old: &Value);
    fn notifies(&self) -> bool;
}

impl<A: 'static, T: State> Replicated for Field<A, T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn read(&self, ability: &dyn Any) -> Value {
        let encode = |ability| {
            (self.get)(ability)
                .__erased()
                .0
                .encode(self.name, Purpose::Packet)
                .ok()
        };
        Value(ability.downcast_ref().and_then(encode).unwrap_or_default())
    }

    fn write(&self, ability: &mut dyn Any, Value(value): &Value) -> Result<(), Error> {
        let value = T::__decode(self.name, value.by_name, &value.bytes)?;
        if let Some(ability) = ability.downcast_mut() {
            (self.set)(ability, value);
        }
        Ok(())
    }

    fn notify(&self, ability: &dyn Any, cx: &mut NotifyCx<'_>, Value(old): &Value) {
        if let (Some(hook), Some(ability), Ok(old)) = (
            self.notify,
            ability.downcast_ref(),
            T::__decode(self.name, old.by_name, &old.bytes),
        ) {
            hook(ability, cx, old);
        }
    }

    fn notifies(&self) -> bool {
        self.notify.is_some()
    }
}

/// The values of a grant's replicated fields, in the order they are declared.
pub(crate) type Values = SmallVec<[Value; 1]>;

fn values_of(fields: &[&dyn Replicated], body: &dyn Body) -> Values {
    fields.iter().map(|field| field.read(body)).collect()
}

impl crate::runtime::ActorRef<'_> {
    pub(super) fn replicated_fields(self, grant: &super::Granted) -> Values {
        let info = grant.info(self.view.schema);
        let read = |body: &dyn Body| values_of(info.code.replicated, body);
        match self.local().fields(grant) {
            _ if info.code.replicated.is_empty() => Values::new(),
            Some(body) => read(body),
            None => info
                .code
                .create(grant.values(info))
                .map(|body| read(&*body))
                .unwrap_or_default(),
        }
    }
}

impl Run<'_> {
    pub(super) fn replicated_fields(&self, who: ActorIndex, grant: Id) -> Values {
        let granted = self.granted(who, grant);
        granted
            .map(|grant| self.view().actor_at(who).replicated_fields(grant))
            .unwrap_or_default()
    }

    /// Before an ability's code runs in a networked world. It gives a client's replicated fields.
    #[inline(never)]
    pub(super) fn before_code(
        &mut self,
        who: ActorIndex,
        position: usize,
        body: &dyn Body,
    ) -> Values {
        let schema = self.schema;
        let running = self.activation_mut(who, position);
        running.link.guessed &= running.ending.is_some();
        match running.link.side {
            Side::Driver => values_of(running.grant.info(schema).code.replicated, body),
            _ => Values::new(),
        }
    }

    /// A server sends the fields that the code has changed. A client predicts them, so that the
    /// server's older values do not replace them.
    #[inline(never)]
    pub(super) fn after_code(&mut self, who: ActorIndex, position: usize, before: &Values) {
        self.note_witnessed(who, position);
        let grant = &self.activation(who, position).grant;
        if grant.info(self.schema).code.replicated.is_empty() {
            return;
        }
        let grant = grant.id;
        self.store.mark_dirty(who, Grants::DIRTY);
        for field in self.fields_changed(who, grant, before, false) {
            _ = self.submit_at(who, Op::ChangedField(grant, field));
        }
    }

    /// Runs the `rep_notify` hooks of a client's fields that are no longer as `before`, and lists those fields.
    pub(super) fn fields_changed(
        &mut self,
        who: ActorIndex,
        grant: Id,
        before: &Values,
        correction: bool,
    ) -> SmallVec<[usize; 4]> {
        let Some(granted) = self
            .granted(who, grant)
            .filter(|_| !before.is_empty())
            .cloned()
        else {
            return SmallVec::new();
        };
        let (fields, now) = (
            granted.info(self.schema).code.replicated,
            self.replicated_fields(who, grant),
        );
        let changed: SmallVec<[usize; 4]> = (0..before.len())
            .filter(|&i| now.get(i) != before.get(i))
            .collect();
        self.store.doubt_fields();
        // A hook reads the world, so it is given a copy of the ability.
        let notifies = changed.iter().any(|&i| fields[i].notifies());
        if let Some(body) = self
            .local(who)
            .fields(&granted)
            .filter(|_| notifies)
            .map(Body::boxed_clone)
        {
            for &i in &changed {
                fields[i].notify(
                    &*body,
                    &mut NotifyCx::new(self.reborrow(), who, 0, correction),
                    &before[i],
                );
            }
        }
        changed
    }

    /// Gives a client's grant the server's value of each field that is not `predicted`. It is a
    /// correction if a prediction that has just been settled had changed one: see [`field_key`].
    pub(crate) fn receive_fields(
        &mut self,
        who: ActorIndex,
        grant: Id,
        sent: &Values,
        predicted: impl Fn(usize) -> bool,
        suspect: impl Fn(u64) -> bool,
    ) {
        let Some(info) = self
            .granted(who, grant)
            .map(|grant| grant.info(self.schema))
        else {
            return;
        };
        let (before, mut changed, mut correction) =
            (self.replicated_fields(who, grant), false, false);
        for (i, (field, value)) in info.code.replicated.iter().zip(sent).enumerate() {
            if before.get(i) == Some(value) || predicted(i) {
                continue;
            }
            match self
                .fields_mut(who, grant)
                .map(|body| field.write(body, value))
            {
                Some(Err(error)) => self.report(who, error),
                _ => (changed, correction) = (true, correction || suspect(field_key(grant, i))),
            }
        }
        if changed
            && !self
                .fields_changed(who, grant, &before, correction)
                .is_empty()
        {
            let grant = self.grant_handle(who, grant);
            tell_game!(self, who => GrantChanged { ability: info.id.id, grant });
            if correction {
                self.store.mispredicted(who);
            }
        }
    }
}

/// What stands for a field among the things that a prediction has changed.
pub(crate) fn field_key(grant: Id, field: usize) -> u64 {
    grant.child(field as u64).0
}
