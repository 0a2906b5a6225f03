//! Components that show an actor's state to queries. They follow events, so an idle actor costs nothing.

use std::{ops::Deref, sync::Arc};

use bevy_app::App;
use bevy_ecs::prelude::*;
use gas_core::{ActorRef, AttributeSet, Event as Happened, EventKinds, Tag};

use crate::{Actor, Actors, GasWorld};

/// A copy of an actor's attribute set or gas component, which it dereferences to.
///
/// An entity has it while its actor has the original, and Bevy sees it as changed only when the two
/// came to differ. It cannot be borrowed mutably: make changes through [`Gas`](crate::Gas).
#[derive(Component, Debug, PartialEq)]
#[component(immutable)]
pub struct Mirror<T: Send + Sync + 'static>(T);

impl<T: Send + Sync> Deref for Mirror<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub(crate) fn set<S: AttributeSet + Send + Sync>(app: &mut App) {
    follow(
        app,
        Follower::new(
            EventKinds::ATTRIBUTES | EventKinds::DETAILS,
            |event| {
                matches!(
                    event,
                    Happened::AttributeChanged { .. }
                        | Happened::SetAdded { .. }
                        | Happened::SetRemoved { .. }
                )
            },
            |actor| {
                actor
                    .has_set(S::ID)
                    .then(|| actor.get::<S>().ok())?
                    .map(|view| Mirror(S::__current(view)))
            },
            |old, new| values(&old.0) == values(&new.0),
        ),
    );
}

pub(crate) fn component<C: gas_core::Component>(app: &mut App) {
    follow(
        app,
        Follower::new(
            EventKinds::COMPONENTS,
            is_change_of::<C>,
            |actor| actor.component::<C>().ok().cloned().map(Mirror),
            PartialEq::eq,
        ),
    );
}

pub(crate) fn tag<Marker: Component + Default>(app: &mut App, tag: Tag) {
    follow(
        app,
        Follower::new(
            EventKinds::TAGS,
            |event| {
                matches!(
                    event,
                    Happened::TagAdded { .. } | Happened::TagRemoved { .. }
                )
            },
            move |actor| actor.has_tag(tag).then(Marker::default),
            |_, _| true,
        ),
    );
}

pub(crate) fn is_change_of<C: gas_core::Component>(event: &Happened) -> bool {
    matches!(event, Happened::ComponentChanged { component, .. } if *component == C::NAME)
}

fn values(set: &impl AttributeSet) -> smallvec::SmallVec<[f32; 16]> {
    let mut values = smallvec::SmallVec::new();
    set.__values(&mut |value| values.push(value));
    values
}

type Refresh = dyn Fn(&mut World, Entity) + Send + Sync;

/// Keeps one type of component up to date.
#[derive(Clone)]
pub(crate) struct Follower {
    kinds: EventKinds,
    heeds: fn(&Happened) -> bool,
    refresh: Arc<Refresh>,
}

impl Follower {
    /// After each event that it `heeds`, the entity has what `read` gives. One that is the `same` is left untouched.
    pub(crate) fn new<C: Component>(
        kinds: EventKinds,
        heeds: fn(&Happened) -> bool,
        read: impl Fn(ActorRef<'_>) -> Option<C> + Send + Sync + 'static,
        same: fn(&C, &C) -> bool,
    ) -> Self {
        let refresh = Arc::new(move |ecs: &mut World, entity: Entity| {
            let Ok(held) = ecs.get_entity(entity) else {
                return;
            };
            let new = match held.get::<Actor>().zip(ecs.get_resource::<GasWorld>()) {
                Some((actor, gas)) => match gas.actor(actor.id()) {
                    Ok(actor) => read(actor),
                    // Observers of its last events still find what it had.
                    Err(_) => return,
                },
                None => None,
            };
            match (held.get::<C>(), new) {
                (Some(old), Some(new)) if same(old, &new) => {}
                (_, Some(new)) => _ = ecs.entity_mut(entity).insert(new),
                (Some(_), None) => _ = ecs.entity_mut(entity).remove::<C>(),
                (None, None) => {}
            }
        });
        Self {
            kinds,
            heeds,
            refresh,
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Followers {
    /// Shared, since they need the whole ECS while they run.
    all: Arc<Vec<Follower>>,
    /// One was added that has not seen the actors yet.
    has_new: bool,
}

pub(crate) fn follow(app: &mut App, follower: Follower) {
    let mut followers = app.world_mut().get_resource_or_init::<Followers>();
    Arc::make_mut(&mut followers.all).push(follower);
    followers.has_new = true;
}

/// Brings an entity's mirrors up to date: those that an event bears on, or all.
pub(crate) fn refresh(ecs: &mut World, entity: Entity, event: Option<&Happened>) {
    let Some(followers) = ecs.get_resource::<Followers>() else {
        return;
    };
    for follower in followers.all.clone().iter() {
        if event.is_none_or(follower.heeds) {
            (follower.refresh)(ecs, entity);
        }
    }
}

pub(crate) fn refresh_all(ecs: &mut World) {
    let entities: Vec<Entity> = ecs.resource::<Actors>().entities().collect();
    entities
        .into_iter()
        .for_each(|entity| refresh(ecs, entity, None));
}

/// Turns on the events that mirrors follow, and makes up for any that were missed.
pub(crate) fn keep_events(ecs: &mut World) {
    let Some(mut followers) = ecs.get_resource_mut::<Followers>() else {
        return;
    };
    let has_new = std::mem::take(&mut followers.has_new);
    let needed: EventKinds = followers
        .all
        .iter()
        .map(|follower| follower.kinds)
        .collect();
    let Some(mut gas) = ecs.get_resource_mut::<GasWorld>() else {
        return;
    };
    let kept = gas.kept_events();
    if has_new || !kept.contains(needed) {
        gas.bypass_change_detection()
            .world_mut()
            .keep_events(kept | needed);
        refresh_all(ecs);
    }
}
