//! What a game tells the plugin when it builds its app.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use gas_core::{AttributeSet, Request, Tag};
use gas_net::Delivery;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    CueEvent, OutsideTick, Received, answer, clock, cue::CueObservers, message::Kinds, mirror,
};

/// Adds to [`App`].
pub trait GasAppExt: sealed::Sealed {
    /// Has `system` answer every request of type `R`, in place of any system given before.
    ///
    /// It takes `In<R>` and returns `R::Answer`, or a Bevy `Result` of it. If it fails, the cause is
    /// logged and the ability gets [`Unanswered`](gas_core::Error::Unanswered).
    ///
    /// It runs in the middle of a gas call, so it can use any parameter except [`Gas`](crate::Gas)
    /// and [`GasWorld`](crate::GasWorld); [`Actors`](crate::Actors) finds an actor's entity. Its
    /// `Commands` are applied when that call returns. Through the whole ECS `World` it finds only
    /// an empty `GasWorld`, which holds the real one's place.
    fn add_answer<R: Request, M>(
        &mut self,
        system: impl IntoSystem<In<R>, R::Answer, M>,
    ) -> &mut Self;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_app::App {}
}

impl GasAppExt for App {
    fn add_answer<R: Request, M>(
        &mut self,
        system: impl IntoSystem<In<R>, R::Answer, M>,
    ) -> &mut Self {
        answer::add(self.world_mut(), Box::new(IntoSystem::into_system(system)));
        self
    }
}

/// Adds to [`App`] the ways to mirror gas's state in the ECS, show cues, send messages and follow a
/// clock. Each mirror turns on the [kinds of events](gas_core::EventKinds) that it follows.
pub trait GasSetupExt: sealed::Sealed {
    /// Keeps the current values of a set in a [`Mirror`](crate::Mirror).
    fn mirror_set<S: AttributeSet + Send + Sync>(&mut self) -> &mut Self;

    /// Keeps a gas component in a [`Mirror`](crate::Mirror).
    fn mirror_component<C: gas_core::Component>(&mut self) -> &mut Self;

    /// Keeps `Marker` on the entities whose actors have `tag`, or a tag below it.
    fn mirror_tag<Marker: Component + Default>(&mut self, tag: Tag) -> &mut Self;

    /// Keeps the translation of each entity's `Transform` at the position of its actor's `M`, and
    /// the whole `M` in a [`Shown`](crate::Shown).
    ///
    /// It moves every frame: between the last two ticks, or for other players' actors in the
    /// [past that the client shows](gas_net::ClientConfig::view_delay). A correction fades in.
    #[cfg(feature = "transform")]
    fn mirror_movement<M: gas_core::Movement>(&mut self) -> &mut Self;

    /// Keeps an [`ActorReport`](crate::ActorReport) on each actor's entity. It is made anew after
    /// every event of that actor, so leave it out of a build that ships.
    #[cfg(feature = "reflect")]
    fn mirror_reports(&mut self) -> &mut Self;

    /// Runs `system` for each cue with this tag, or with a tag below it that has no nearer observer.
    fn observe_cue<M>(
        &mut self,
        tag: Tag,
        system: impl IntoSystem<In<CueEvent>, (), M> + 'static,
    ) -> &mut Self;

    /// Lets [`Gas`](crate::Gas) send `M`s, which the other side reads as [`Received<M>`]. Both sides
    /// must add the same types in the same order.
    fn add_net_message<M: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        delivery: Delivery,
    ) -> &mut Self;

    /// Has gas follow another crate's clock, which `system` reads before each fixed step. That crate
    /// then sets `Time<Fixed>`, and must set it to the schema's tick rate.
    fn follow_clock<M>(&mut self, system: impl IntoSystem<(), OutsideTick, M>) -> &mut Self;
}

impl GasSetupExt for App {
    fn mirror_set<S: AttributeSet + Send + Sync>(&mut self) -> &mut Self {
        mirror::set::<S>(self);
        self
    }

    fn mirror_component<C: gas_core::Component>(&mut self) -> &mut Self {
        mirror::component::<C>(self);
        self
    }

    fn mirror_tag<Marker: Component + Default>(&mut self, tag: Tag) -> &mut Self {
        mirror::tag::<Marker>(self, tag);
        self
    }

    #[cfg(feature = "transform")]
    fn mirror_movement<M: gas_core::Movement>(&mut self) -> &mut Self {
        crate::movement::add::<M>(self);
        self
    }

    #[cfg(feature = "reflect")]
    fn mirror_reports(&mut self) -> &mut Self {
        crate::report::add(self);
        self
    }

    fn observe_cue<M>(
        &mut self,
        tag: Tag,
        system: impl IntoSystem<In<CueEvent>, (), M> + 'static,
    ) -> &mut Self {
        let system = self.register_system(system);
        self.world_mut()
            .get_resource_or_init::<CueObservers>()
            .0
            .push((tag, system));
        self
    }

    fn add_net_message<M: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        delivery: Delivery,
    ) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<Kinds>()
            .add::<M>(delivery);
        self.add_message::<Received<M>>()
    }

    fn follow_clock<M>(&mut self, system: impl IntoSystem<(), OutsideTick, M>) -> &mut Self {
        self.init_resource::<clock::Outside>()
            .add_systems(FixedPreUpdate, system.pipe(clock::begin_step))
            .add_systems(FixedLast, clock::end_step)
    }
}
