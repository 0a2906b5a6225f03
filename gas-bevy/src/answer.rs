//! Systems that answer the requests of ability code.

use std::any::TypeId;

use bevy_ecs::{prelude::*, system::BoxedSystem};
use gas_core::{Ask, Host, Request};

use crate::{GasWorld, loan::OutsideGasCall};

pub(crate) fn add<R: Request>(ecs: &mut World, system: BoxedSystem<In<R>, R::Answer>) {
    let mut answers = ecs.get_resource_or_init::<Answers>();
    answers
        .0
        .retain(|other| other.request() != TypeId::of::<R>());
    answers.0.push(Box::new(SystemAnswer::<R> {
        system,
        is_allowed: None,
        ran: false,
    }));
}

#[derive(Resource, Default)]
pub(crate) struct Answers(Vec<Box<dyn Answer>>);

trait Answer: Send + Sync {
    fn request(&self) -> TypeId;
    fn answer(&mut self, ask: &mut Ask<'_>, ecs: &mut World);
    fn queue_commands(&mut self, ecs: &mut World);
}

struct SystemAnswer<R: Request> {
    system: BoxedSystem<In<R>, R::Answer>,
    /// Whether its parameters leave the gas world alone. It is known once the system is initialized.
    is_allowed: Option<bool>,
    ran: bool,
}

impl<R: Request> Answer for SystemAnswer<R> {
    fn request(&self) -> TypeId {
        TypeId::of::<R>()
    }

    fn answer(&mut self, ask: &mut Ask<'_>, ecs: &mut World) {
        ask.try_on(|request: R| {
            // Not sooner, since a `Local` may be built from what later plugins add.
            let is_allowed = *self.is_allowed.get_or_insert_with(|| {
                let access = self.system.initialize(ecs);
                let reads = |id| access.combined_access().has_read(id);
                // One that reads the marker too takes `Gas`, which Bevy withholds, or the whole ECS.
                !reads(ecs.register_component::<GasWorld>())
                    || reads(ecs.register_component::<OutsideGasCall>())
            });
            if !is_allowed {
                tracing::warn!(request = R::NAME, "a system that answers a request cannot take `GasWorld`");
                return None;
            }
            self.ran = true;
            self.system
                .run_without_applying_deferred(request, ecs)
                .inspect_err(|error| tracing::warn!(request = R::NAME, %error, "the system that answers a request failed"))
                .ok()
        });
    }

    fn queue_commands(&mut self, ecs: &mut World) {
        if std::mem::take(&mut self.ran) {
            self.system.queue_deferred(ecs.into());
        }
    }
}

/// The ECS as the engine of one gas call.
pub(crate) struct EcsHost<'a> {
    pub(crate) ecs: &'a mut World,
    answers: Answers,
}

impl<'a> EcsHost<'a> {
    pub(crate) fn new(ecs: &'a mut World) -> Self {
        let answers = std::mem::take(&mut *ecs.resource_mut::<Answers>());
        Self { ecs, answers }
    }
}

impl Host for EcsHost<'_> {
    fn answer(&mut self, ask: &mut Ask<'_>) {
        self.ecs.remove_resource::<OutsideGasCall>();
        for answer in &mut self.answers.0 {
            answer.answer(ask, self.ecs);
        }
    }
}

impl Drop for EcsHost<'_> {
    /// The systems' commands have waited until now because they can set off observers that use `Gas`.
    fn drop(&mut self) {
        for answer in &mut self.answers.0 {
            answer.queue_commands(self.ecs);
        }
        if let Some(mut answers) = self.ecs.get_resource_mut::<Answers>() {
            *answers = std::mem::take(&mut self.answers);
        }
    }
}
