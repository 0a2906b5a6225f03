//! Showing other actors a little in the past. Their state is taken in as it arrives, but their
//! interpolated components, cues, montages and spawns wait for the view to reach their tick.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::replica::Confirmed;
use crate::cue::Cues;
use crate::delta::Replicate;
use crate::handle::{ActorIndex, Id, SpawnHandle};
use crate::montage::Montages;
use crate::net::shared::message::{News, Notice, OneShot, VIEW_STEPS};
use crate::net::shared::trail::Trails;
use crate::runtime::Run;
use crate::schema::SchemaData;
use crate::state::{ActorState, Part, Received};
use crate::task::Spawn;
use crate::world::World;

/// No view delay is longer.
const REACH_SECS: u64 = 2;
/// Past this many for one actor, the oldest is skipped.
const MAX_UPCOMING: usize = 256;

/// An actor's lasting cues and montages, as of some tick.
#[derive(Clone)]
struct Scene {
    cues: Received<Cues>,
    montages: Received<Montages>,
}

#[derive(Clone, Default)]
pub(crate) struct Screen {
    pub(in crate::net) trails: Trails,
    /// The generation of the actor that all this is of.
    generation: u32,
    viewer: crate::net::Viewer,
    shown: Option<Box<Scene>>,
    /// Each with the tick at which it is due, oldest first.
    upcoming: VecDeque<(u64, Scene)>,
    /// By how many ticks each montage that is shown plays late.
    lags: SmallVec<[(Id, u64); 1]>,
}

/// Sets the time at which other actors are shown, in ticks.
pub fn set_view_time(world: &mut World, time: f64) {
    world
        .store
        .with_replica(|replica| replica.view = Some((time * VIEW_STEPS).floor() / VIEW_STEPS));
}

impl Confirmed {
    /// Takes in the update that has just been applied, and says whether it has something to show later.
    pub(super) fn take_in(&mut self, schema: &SchemaData) -> bool {
        let (own, generation, tick) = (self.is_own(), self.image.generation, self.as_of.tick);
        let (screen, parts) = (&mut self.screen, &self.image.parts);
        if own || screen.generation != generation {
            *screen = Screen {
                generation,
                ..Screen::default()
            };
        }
        if own {
            return false;
        }
        screen.trails.retain(|kind| {
            parts
                .components
                .iter()
                .any(|component| component.kind == kind)
        });
        for value in parts
            .components
            .iter()
            .filter(|value| value.info(schema).interpolated)
        {
            let moving_for = u64::from((tick as u32).wrapping_sub(value.stirred));
            screen.trails.record(
                value,
                (tick.saturating_sub(moving_for + 1), tick),
                REACH_SECS * u64::from(schema.tick_rate),
            );
        }

        // What comes into sight, or goes out of it, does so with the rest of the actor.
        if std::mem::replace(&mut screen.viewer, parts.head.viewer) != parts.head.viewer {
            screen.upcoming.clear();
            screen.shown = None;
        }
        let last = screen
            .upcoming
            .back()
            .map(|it| &it.1)
            .or(screen.shown.as_deref());
        if last
            .is_some_and(|last| last.cues.same(&parts.cues) && last.montages.same(&parts.montages))
        {
            return false;
        }
        // A montage says when it began, which is earlier if its first update was lost.
        let is_new =
            |play: &&_| last.is_none_or(|last| last.montages.values().all(|old| old != *play));
        let began = parts
            .montages
            .values()
            .filter(is_new)
            .map(|play| play.anchor().1);
        let due = if last.is_some() {
            began.fold(tick, u64::min)
        } else {
            0
        };
        if screen.upcoming.len() == MAX_UPCOMING {
            screen.upcoming.pop_front();
        }
        screen.upcoming.push_back((
            due,
            Scene {
                cues: parts.cues.clone(),
                montages: parts.montages.clone(),
            },
        ));
        true
    }
}

impl Run<'_> {
    /// Stages the actors whose next scene the view has reached. What was predicted on an actor is
    /// on the screen already, so its scenes do not wait.
    pub(super) fn reach_scenes(&mut self) {
        let now = self.store.now;
        let Some(replica) = self.store.replica_mut() else {
            return;
        };
        let Some(view) = replica.view.map(|view| view as u64) else {
            return;
        };
        replica.delayed.retain(|&who| {
            let Some(Some(confirmed)) = replica.confirmed.get_mut(who.get()) else {
                return false;
            };
            let (screen, predicted) = (
                &mut confirmed.screen,
                replica.log.iter().any(|logged| logged.actor.index == who),
            );
            let due =
                std::iter::from_fn(|| screen.upcoming.pop_front_if(|it| predicted || it.0 <= view));
            if let Some((_, scene)) = due.last() {
                let lag = |(id, tick): (Id, u64)| {
                    let old = screen.lags.iter().find(|lag| lag.0 == id).map(|lag| lag.1);
                    let new = if predicted {
                        0
                    } else {
                        now.saturating_sub(view)
                    };
                    (id, old.unwrap_or(new).min(now.saturating_sub(tick)))
                };
                screen.lags = scene
                    .montages
                    .values()
                    .map(|play| lag(play.anchor()))
                    .collect();
                screen.shown = Some(Box::new(scene));
                replica.staged.push(who);
            }
            !screen.upcoming.is_empty()
        });
    }

    /// Puts the scene that the view has reached in place of the newest, which was just installed.
    pub(super) fn install_scene(
        &mut self,
        who: ActorIndex,
        confirmed: &Confirmed,
        before: &ActorState,
    ) {
        let is_delayed = self
            .store
            .replica()
            .is_some_and(|replica| replica.view.is_some());
        let Some(scene) = confirmed.screen.shown.as_ref().filter(|_| is_delayed) else {
            return;
        };
        Cues::install(self, who, &scene.cues, confirmed.as_of.tick, &before.cues);
        Montages::install(
            self,
            who,
            &scene.montages,
            confirmed.as_of.tick,
            &before.montages,
        );
        for &(play, lag) in &confirmed.screen.lags {
            self.store.change::<Montages>(who).delay(play, lag);
        }
    }

    /// Whether a cue is on another actor, and the view has yet to reach it.
    pub(super) fn is_ahead_of_view(&self, one_shot: &OneShot) -> bool {
        let other = self
            .store
            .find(one_shot.actor)
            .filter(|&who| !self.store.drives(who));
        let confirmed = other.and_then(|who| self.store.confirmed(who));
        confirmed
            .is_some_and(|confirmed| confirmed.image.generation == one_shot.actor.generation.get())
            && self
                .store
                .replica()
                .and_then(|replica| replica.view)
                .is_some_and(|view| view < one_shot.sent as f64)
    }

    /// Has the engine spawn what others have, unless this client did so itself.
    pub(super) fn show_spawns(&mut self) {
        while let Some(replica) = self.store.replica_mut()
            && let Some(Notice {
                actor,
                tick,
                news: News::Spawn(id, what),
                ..
            }) = replica
                .spawns
                .pop_front_if(|spawn| replica.view.is_none_or(|view| spawn.tick as f64 <= view))
        {
            if what.check().is_err() || !self.store.see_first(id) {
                continue;
            }
            let spawn = Spawn {
                handle: SpawnHandle { actor, id },
                what,
                tick,
                predicted: false,
            };
            if let (Err(error), Some(who)) =
                (crate::host::ask(self.host, spawn), self.store.find(actor))
            {
                self.report(who, error);
            }
        }
    }
}
