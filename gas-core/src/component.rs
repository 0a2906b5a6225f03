//! A game's own data on an actor, such as ammo or an inventory.

mod state;

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use state::find;
use state::search;
pub(crate) use state::{Components, SavedComponent};

use crate::attribute::{Audience, HookCx, NotifyCx};
use crate::codec::{Encode, Encoded};
use crate::delta::{Change, DecodeError, FastArray, ItemId, Reader, Replicate, Stamps, Writer};
use crate::error::Error;
use crate::event::emit;
use crate::handle::ActorIndex;
use crate::name::hash_name;
use crate::net::Viewer;
use crate::runtime::{ActorRef, Op, Run};
use crate::schema::SchemaData;

/// A game's own data on an actor. It is saved, replicated field by field, and predicted like
/// attributes. Register it with [`SchemaBuilder::component`](crate::SchemaBuilder::component).
///
/// A [`FastArray`] of an [`ArrayItem`] is a component already.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "derive `Replicate`, `Clone`, `PartialEq`, `Serialize` and `Deserialize`, and write `impl Component for {Self} {{ const NAME: &str = \"..\"; }}`"
)]
pub trait Component: Replicate + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name that saves and the network know it by.
    const NAME: &'static str;
    /// Which clients are sent it.
    const AUDIENCE: Audience = Audience::Owner;

    /// Runs on a client when what the game sees of it changes, by an update or by a prediction.
    /// It is `None` before it first comes and after it goes.
    fn rep_notify(cx: &mut NotifyCx<'_>, old: Option<&Self>, new: Option<&Self>) {
        _ = (cx, old, new);
    }
}

/// A component that can be read between ticks, and as it was a moment ago: see
/// [`ActorRef::as_seen`]. Register it with [`SchemaBuilder::interpolated`](crate::SchemaBuilder::interpolated).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be interpolated",
    note = "write `impl Interpolate for {Self} {{ fn interpolate(&self, next: &Self, share: f32) -> Self {{ .. }} }}`"
)]
pub trait Interpolate: Component {
    /// The value that is a `share` of the way to `next`, from 0 to 1. Across a teleport, give one of the two.
    fn interpolate(&self, next: &Self, share: f32) -> Self;
}

/// An item of a [`FastArray`] that is a [`Component`]. On a client the callbacks run once for each
/// change: all removals, then additions, then changes. They alone are enough to rebuild the array.
#[diagnostic::on_unimplemented(
    message = "a `FastArray<{Self}>` is not a component",
    note = "write `impl ArrayItem for {Self} {{ const NAME: &str = \"..\"; }}`"
)]
pub trait ArrayItem: Replicate + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name of the array as a component.
    const NAME: &'static str;
    /// Which clients are sent the array.
    const AUDIENCE: Audience = Audience::Owner;

    /// The item is gone.
    fn on_remove(&self, cx: &mut NotifyCx<'_>, id: ItemId) {
        _ = (cx, id);
    }

    /// The item is new.
    fn on_add(&self, cx: &mut NotifyCx<'_>, id: ItemId) {
        _ = (cx, id);
    }

    /// The item was `old` before.
    fn on_change(&self, cx: &mut NotifyCx<'_>, id: ItemId, old: &Self) {
        _ = (cx, id, old);
    }
}

impl<T: ArrayItem> Component for FastArray<T> {
    const NAME: &'static str = T::NAME;
    const AUDIENCE: Audience = T::AUDIENCE;

    fn rep_notify(cx: &mut NotifyCx<'_>, old: Option<&Self>, new: Option<&Self>) {
        let empty = Self::new();
        for change in new.unwrap_or(&empty).changes(old.unwrap_or(&empty)) {
            match change {
                Change::Removed { id, item, .. } => item.on_remove(cx, id),
                Change::Added { id, item, .. } => item.on_add(cx, id),
                Change::Changed { id, old, new, .. } => new.on_change(cx, id, old),
            }
        }
    }
}

/// A component with its type erased. Methods that take another expect the same type.
pub(crate) trait Erased: Any + Encode + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn Erased>;
    /// Says whether `other` was of the same type.
    fn assign(&mut self, other: &dyn Erased) -> bool;

    fn same(&self, other: &dyn Erased) -> bool;
    fn write(&self, w: &mut Writer<'_>);
    fn track(&mut self, new: &dyn Erased, stamps: &mut Stamps, version: u32) -> bool;
    fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>);
    fn read_delta(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError>;
    fn forget(&self, stamps: &mut Stamps, acked: u32);
}

fn cast<C: Component>(erased: &dyn Erased) -> Option<&C> {
    (erased as &dyn Any).downcast_ref()
}

impl<C: Component> Erased for C {
    fn boxed_clone(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }

    fn assign(&mut self, other: &dyn Erased) -> bool {
        cast(other).map(|other| self.clone_from(other)).is_some()
    }

    fn same(&self, other: &dyn Erased) -> bool {
        cast(other).is_some_and(|other| Replicate::same(self, other))
    }

    fn write(&self, w: &mut Writer<'_>) {
        Replicate::write(self, w);
    }

    fn track(&mut self, new: &dyn Erased, stamps: &mut Stamps, version: u32) -> bool {
        cast(new).is_some_and(|new| Replicate::track(self, new, stamps, version))
    }

    fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>) {
        Replicate::write_delta(self, stamps, since, w);
    }

    fn read_delta(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        Replicate::read_delta(self, r)
    }

    fn forget(&self, stamps: &mut Stamps, acked: u32) {
        <C as Replicate>::forget(stamps, acked);
    }
}

pub(crate) struct AnyComponent {
    /// Its number in the schema.
    pub(crate) kind: u32,
    /// In what a client has received of an interpolated one: the low bits of the tick on which it
    /// began to change, after it was last at rest.
    pub(crate) stirred: u32,
    value: Box<dyn Erased>,
}

impl AnyComponent {
    pub(crate) fn get<C: Component>(&self) -> Option<&C> {
        cast(&*self.value)
    }

    pub(crate) fn same(&self, other: &Self) -> bool {
        self.value.same(&*other.value)
    }

    pub(crate) fn info<'s>(&self, schema: &'s SchemaData) -> &'s ComponentInfo {
        &schema.components[self.kind as usize]
    }

    pub(crate) fn new<C: Component>(schema: &SchemaData, value: C) -> Result<Self, Error> {
        let (kind, value) = (schema.component_kind::<C>()?, Box::new(value));
        Ok(Self {
            kind,
            stirred: 0,
            value,
        })
    }
}

impl Clone for AnyComponent {
    fn clone(&self) -> Self {
        let (kind, value) = (self.kind, self.value.boxed_clone());
        Self {
            kind,
            stirred: self.stirred,
            value,
        }
    }

    fn clone_from(&mut self, other: &Self) {
        (self.kind, self.stirred) = (other.kind, other.stirred);
        if !self.value.assign(&*other.value) {
            self.value = other.value.boxed_clone();
        }
    }
}

/// A change to a component that a client can make any number of times.
pub(crate) type Rerun = Arc<dyn Fn(&mut dyn Any) + Send + Sync>;

type Boxed<E> = Result<Box<dyn Erased>, E>;

#[derive(Clone)]
pub(crate) struct ComponentInfo {
    pub(crate) name: &'static str,
    pub(crate) audience: Audience,
    pub(crate) interpolated: bool,
    pub(crate) mover: Option<crate::movement::Mover>,
    pub(crate) type_id: std::any::TypeId,
    pub(crate) decode: fn(&Encoded) -> Boxed<Error>,
    pub(crate) read: fn(&mut Reader<'_>) -> Boxed<DecodeError>,
    pub(crate) notify: fn(&mut NotifyCx<'_>, Option<&dyn Erased>, Option<&dyn Erased>),
}

impl ComponentInfo {
    /// Adds it to a list, or adds what it can do to the entry that its type has there.
    pub(crate) fn merge_into(self, list: &mut Vec<Self>) {
        match list.iter_mut().find(|other| other.type_id == self.type_id) {
            Some(other) => {
                (other.interpolated, other.mover) = (
                    other.interpolated || self.interpolated,
                    other.mover.or(self.mover),
                )
            }
            None => list.push(self),
        }
    }

    pub(crate) fn of<C: Component>() -> Self {
        Self {
            name: C::NAME,
            audience: C::AUDIENCE,
            interpolated: false,
            mover: None,
            type_id: std::any::TypeId::of::<C>(),
            decode: |saved| Ok(Box::new(saved.decode::<C>(C::NAME)?)),
            read: |r| Ok(Box::new(C::read(r)?)),
            notify: |cx, old, new| C::rep_notify(cx, old.and_then(cast), new.and_then(cast)),
        }
    }
}

impl SchemaData {
    pub(crate) fn component_kind<C: Component>(&self) -> Result<u32, Error> {
        let hash = const { hash_name(C::NAME, false) };
        let kind = self.components.position(hash);
        kind.filter(|&kind| self.components[kind as usize].type_id == std::any::TypeId::of::<C>())
            .ok_or_else(|| Error::unregistered("component", C::NAME))
    }
}

impl<'w> ActorRef<'w> {
    /// One of its components.
    pub fn component<C: Component>(self) -> Result<&'w C, Error> {
        let kind = self.view.schema.component_kind::<C>()?;
        if !C::AUDIENCE.includes(Viewer::Owner) {
            self.reveal();
        }
        let found = find(&self.state.components, kind);
        found.and_then(|found| cast(&*found.value)).ok_or_else(|| {
            if self.view.store.hides(C::AUDIENCE, self.who) {
                self.view.store.cannot_know();
            }
            Error::missing(self.id(), "component", C::NAME)
        })
    }

    /// One of its components as the player sees it. On a client with a view delay, other actors are
    /// seen in the past. While the server runs a player's command, they are as that player saw them
    /// then. Otherwise it is the component as it is now.
    pub fn as_seen<C: Interpolate>(self) -> Result<C, Error> {
        let (now, kind) = (
            self.component::<C>()?,
            self.view.schema.component_kind::<C>()?,
        );
        if !self.view.schema.components[kind as usize].interpolated {
            return Err(Error::unregistered("interpolated component", C::NAME));
        }
        let past = self
            .view
            .store
            .past(self.who)
            .and_then(|(trails, time)| trails.at(kind, time));
        Ok(past.unwrap_or_else(|| now.clone()))
    }
}

impl<S> HookCx<'_, S> {
    /// Changes a component of the target at once. If the application fails, that is undone with the rest.
    pub fn update_component<C: Component, R>(
        &mut self,
        change: impl FnOnce(&mut C) -> R,
    ) -> Result<R, Error> {
        let (run, who) = (&mut self.raw.run, self.raw.who);
        run.back_up_component(who, run.schema.component_kind::<C>()?);
        run.change_component(who, change)
    }
}

impl Run<'_> {
    /// Changes a component in place. A client does this only inside a logged operation.
    pub(crate) fn change_component<C: Component, R>(
        &mut self,
        who: ActorIndex,
        change: impl FnOnce(&mut C) -> R,
    ) -> Result<R, Error> {
        self.view().actor_at(who).component::<C>()?;
        let kind = self.schema.component_kind::<C>()?;
        let result = self.change_erased(who, kind, |value| value.downcast_mut().map(change));
        let missing = || Error::missing(self.store.id(who), "component", C::NAME);
        result.flatten().ok_or_else(missing)
    }

    pub(crate) fn update_component<C: Component, R>(
        &mut self,
        who: ActorIndex,
        change: impl FnOnce(&mut C) -> R,
    ) -> Result<R, Error> {
        if !self.store.logs_changes() {
            return self.change_component(who, change);
        }
        // A closure cannot be replayed, so its result is logged instead.
        let mut value = self.view().actor_at(who).component::<C>()?.clone();
        let result = change(&mut value);
        let value = AnyComponent::new(self.schema, value)?;
        self.submit_at(who, Op::Component(value.kind, Some(value)))?;
        Ok(result)
    }

    /// [`update_component`](Self::update_component) with a closure that can be replayed.
    pub(crate) fn predict_change<C: Component, R>(
        &mut self,
        who: ActorIndex,
        change: impl FnOnce(&mut C) -> R + Clone + Send + Sync + 'static,
    ) -> Result<R, Error> {
        if !self.store.logs_changes() {
            return self.change_component(who, change);
        }
        let mut copy = self.view().actor_at(who).component::<C>()?.clone();
        let result = change.clone()(&mut copy);
        let kind = self.schema.component_kind::<C>()?;
        let rerun = move |value: &mut dyn Any| _ = value.downcast_mut().map(change.clone());
        self.submit_at(who, Op::ChangeComponent(kind, Arc::new(rerun)))?;
        Ok(result)
    }

    /// Does nothing if the actor has no such component.
    pub(crate) fn change_erased<R>(
        &mut self,
        who: ActorIndex,
        kind: u32,
        change: impl FnOnce(&mut dyn Any) -> R,
    ) -> Option<R> {
        let old = self.notified_copy(who, kind);
        let position = search(&self.state(who).components, kind).ok()?;
        let result = change(&mut *self.store.change::<Components>(who).0[position].value);
        self.component_changed(who, kind, old);
        Some(result)
    }

    pub(crate) fn put_component(
        &mut self,
        who: ActorIndex,
        kind: u32,
        value: Option<AnyComponent>,
    ) {
        let old = self.notified_copy(who, kind);
        let components = &mut self.store.change::<Components>(who).0;
        match (search(components, kind), value) {
            (Ok(position), Some(value)) => components[position] = value,
            (Err(position), Some(value)) => {
                components.insert(position, value);
                self.mind_mover(who, kind);
            }
            (Ok(position), None) => drop(components.remove(position)),
            (Err(_), None) => return,
        }
        self.component_changed(who, kind, old);
    }

    /// A copy for `rep_notify`, where that will run.
    fn notified_copy(&self, who: ActorIndex, kind: u32) -> Option<AnyComponent> {
        let component = find(&self.state(who).components, kind)?;
        self.store.runs_rep_notify().then(|| component.clone())
    }

    fn component_changed(&mut self, who: ActorIndex, kind: u32, old: Option<AnyComponent>) {
        self.store.touch(u64::from(kind));
        if self.schema.components[kind as usize].interpolated {
            self.store.remember_component(who, kind);
        }
        self.announce_component(who, kind, old.as_ref(), false);
    }

    fn announce_component(
        &mut self,
        who: ActorIndex,
        kind: u32,
        old: Option<&AnyComponent>,
        correction: bool,
    ) {
        let info = &self.schema.components[kind as usize];
        emit!(self, who => ComponentChanged { component: info.name });
        if self.store.runs_rep_notify() {
            let new = self.notified_copy(who, kind);
            let [old, new] = [old, new.as_ref()].map(|component| Some(&*component?.value));
            let mut cx = NotifyCx::new(self.reborrow(), who, 0, correction);
            (info.notify)(&mut cx, old, new);
        }
    }
}
