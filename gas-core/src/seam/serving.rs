//! What a server's world collects for its clients.

use super::message::{Flash, News, Notice};
use crate::ability::{Ending, Side};
use crate::cue::LiveCue;
use crate::effect::Prepared;
use crate::handle::Id;
use crate::world::{Dirty, Role, Run, Store};
use crate::{ActorId, Cue, Host, PlayerId, Schema, World};

/// True only in the very world that [`serve`] was given, and in no clone of it.
#[derive(Default)]
struct Original(bool);

impl Clone for Original {
    fn clone(&self) -> Self {
        Self(false)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Serving {
    original: Original,
    /// The actors whose `dirty` is not empty.
    pub(crate) dirty: Vec<u32>,
    pub(crate) flashes: Vec<Flash>,
    notices: Vec<(PlayerId, Notice)>,
    /// The players who are connected, sorted.
    players: Vec<PlayerId>,
    /// The activations of players who have gone.
    abandoned: Vec<(ActorId, Id)>,
    grace: u64,
    client_wait: u64,
    /// While a command runs, the tick that its player was looking at.
    pub(super) view_tick: Option<u64>,
}

impl Store {
    /// The connected player who drives an actor, on a server.
    #[inline]
    pub(crate) fn remote_owner(&self, at: u32) -> Option<PlayerId> {
        let Role::Server(serving) = &self.role else {
            return None;
        };
        self.actor(at)
            .owner
            .filter(|owner| serving.players.binary_search(owner).is_ok())
    }

    /// How many ticks late a command may be and still count from its own tick.
    pub(crate) fn grace(&self) -> u64 {
        match &self.role {
            Role::Alone => 0,
            Role::Server(serving) => serving.grace,
            Role::Client(replica) => replica.grace,
        }
    }

    pub(crate) fn client_wait(&self) -> u64 {
        if let Role::Server(serving) = &self.role {
            serving.client_wait
        } else {
            0
        }
    }

    pub(crate) fn view_tick(&self) -> u64 {
        if let Role::Server(serving) = &self.role {
            serving.view_tick.unwrap_or(self.now)
        } else {
            self.now
        }
    }
}

impl Run<'_> {
    pub(crate) fn tell_owner(&mut self, at: u32, news: News) {
        self.tell_owner_about(at, self.w.id(at), news);
    }

    /// Tells the player who drives the actor at `at` something about `actor`.
    pub(crate) fn tell_owner_about(&mut self, at: u32, actor: ActorId, news: News) {
        let (player, tick) = (self.w.remote_owner(at), self.w.at);
        if let (Some(player), Role::Server(serving)) = (player, &mut self.w.role) {
            serving.notices.push((player, Notice { actor, tick, news }));
        }
    }

    /// Passes an executed cue on to clients, or notes that this client has predicted it. It says
    /// whether to show the cue here.
    pub(crate) fn share_cue(&mut self, at: u32, cue: &Cue) -> bool {
        // Outside a window nothing is predicted, and making an id would change the state.
        let id = if self.w.window.origin == 0 {
            Id::NONE
        } else {
            self.fresh_id(at, cue.tag.hash.rotate_left(1))
        };
        let (actor, predictors) = (
            self.w.id(at),
            [self.w.actor(at).owner, self.w.window.player],
        );
        if let Role::Server(serving) = &mut self.w.role {
            serving.flashes.push(Flash {
                actor,
                id,
                cue: cue.clone(),
                since: None,
                predictors,
            });
        }
        let new = !self.w.has_seen(id);
        self.w.mark_seen(id);
        new
    }

    pub(crate) fn share_ended_cue(&mut self, at: u32, live: LiveCue) {
        let (actor, recent) = (
            self.w.id(at),
            self.w.now.saturating_sub(live.since) <= 2 * u64::from(self.schema.tick_rate),
        );
        if let (Role::Server(serving), true) = (&mut self.w.role, recent && !live.cue.local) {
            serving.flashes.push(Flash {
                actor,
                id: live.id,
                cue: live.cue,
                since: Some(live.since),
                predictors: [None; 2],
            });
        }
    }

    /// Notes that an effect which had so many stacks is ending or losing one, in case it was a
    /// cooldown: a late command must not count from before then.
    #[inline]
    pub(crate) fn note_ready(&mut self, at: u32, def: &Prepared, stacks: u32) {
        if self.w.actor(at).owner.is_none() || !matches!(self.w.role, Role::Server(_)) {
            return;
        }
        let charges = def
            .stacking
            .as_ref()
            .filter(|stacking| stacking.expiry == crate::StackExpiry::RemoveOne);
        if charges.is_none_or(|charges| stacks >= charges.limit) {
            let (tick, oldest) = (self.w.at, self.w.now.saturating_sub(self.w.grace()));
            let ready = &mut self.w.local_mut(at).ready;
            ready.retain(|entry| entry.1 >= oldest);
            ready.extend(def.grants.iter().map(|tag| (tag.hash, tick)));
        }
    }

    pub(crate) fn set_owner(&mut self, at: u32, owner: Option<PlayerId>) {
        if self.w.actor(at).owner != owner {
            for id in self.w.drop_driver(at) {
                self.end_activation(at, id, Ending::FORCED);
            }
            self.w.actors[at as usize].owner = owner;
            self.w.state_mut(at, Dirty::all());
        }
    }
}

impl Store {
    /// Lets an actor go on without its client, and gives what that client asked for, to be cancelled.
    fn drop_driver(&mut self, at: u32) -> Vec<Id> {
        let mut asked = Vec::new();
        let Some(local) = &mut self.actors[at as usize].local else {
            return asked;
        };
        local.inputs.held.clear();
        local.inputs.buffered.clear();
        for running in &mut local.running {
            match running.side {
                Side::Follower if running.commanded => asked.push(running.id),
                Side::Follower => running.side = Side::Solo,
                _ => {}
            }
        }
        asked
    }
}

fn serving(world: &mut World) -> Option<&mut Serving> {
    if let Role::Server(serving) = &mut world.store.role {
        Some(serving)
    } else {
        None
    }
}

/// Makes a world a server's, marks every actor as changed, and gives the stamp for its clients.
pub fn serve(world: &mut World, grace_ticks: u32, client_wait_ticks: u32) -> u32 {
    let abandoned = serving(world).map(|serving| std::mem::take(&mut serving.abandoned));
    let w = &mut world.store;
    let dirty: Vec<u32> = w.living().collect();
    w.actors.iter_mut().for_each(|actor| {
        actor.dirty = if actor.live == 0 {
            Dirty::empty()
        } else {
            Dirty::all()
        }
    });
    w.role = Role::Server(Box::new(Serving {
        original: Original(true),
        dirty,
        abandoned: abandoned.unwrap_or_default(),
        grace: grace_ticks.into(),
        client_wait: client_wait_ticks.max(1).into(),
        ..Serving::default()
    }));
    w.stamp
}

/// Whether this is still the world for which [`serve`] gave `stamp`, and not a clone or another.
#[inline]
pub fn is_served(world: &World, stamp: u32) -> bool {
    let w = &world.store;
    w.stamp == stamp && matches!(&w.role, Role::Server(serving) if serving.original.0)
}

/// A player has connected.
pub fn join(world: &mut World, player: PlayerId) {
    if let Some(serving) = serving(world)
        && let Err(position) = serving.players.binary_search(&player)
    {
        serving.players.insert(position, player);
    }
}

/// A player has gone: what they were driving is left for [`cancel_abandoned`].
pub fn leave(world: &mut World, player: PlayerId) {
    let Some(serving) = serving(world) else {
        return;
    };
    serving.players.retain(|&other| other != player);
    serving.notices.retain(|notice| notice.0 != player);
    let owned: Vec<_> = world
        .actors()
        .filter(|actor| actor.owner() == Some(player))
        .map(|actor| actor.id())
        .collect();
    for actor in owned {
        let asked = world.store.drop_driver(actor.index);
        if let Some(serving) = self::serving(world) {
            serving
                .abandoned
                .extend(asked.into_iter().map(|id| (actor, id)));
        }
    }
}

/// Cancels what players who have gone were driving. It is apart from [`leave`] because end hooks
/// may need the engine.
pub fn cancel_abandoned(world: &mut World, host: &mut dyn Host) {
    let abandoned = serving(world).map(|serving| std::mem::take(&mut serving.abandoned));
    for (actor, id) in abandoned.into_iter().flatten() {
        // An earlier one's end may have despawned the actor.
        _ = world.call(host, |run| {
            let at = run.w.index(actor)?;
            run.end_activation(at, id, Ending::FORCED);
            run.settle();
            run.report_cascade(at);
            Ok(())
        });
    }
}

/// Takes the actors that changed, came or went since the last call, each once.
pub fn take_dirty(world: &mut World, out: &mut Vec<(u32, Dirty)>) {
    if let Role::Server(serving) = &mut world.store.role {
        let actors = &mut world.store.actors;
        out.extend(
            serving
                .dirty
                .drain(..)
                .map(|at| (at, std::mem::take(&mut actors[at as usize].dirty))),
        );
    }
}

/// Takes what players must hear, in order.
pub fn take_notices(world: &mut World, out: &mut Vec<(PlayerId, Notice)>) {
    serving(world)
        .into_iter()
        .for_each(|serving| out.append(&mut serving.notices));
}

/// Takes the cues to show once.
pub fn take_flashes(world: &mut World, out: &mut Vec<Flash>) {
    serving(world)
        .into_iter()
        .for_each(|serving| out.append(&mut serving.flashes));
}

/// Each part of a schema with its hash, sorted.
pub fn manifest(schema: &Schema) -> Vec<(String, u64)> {
    schema.0.manifest()
}

/// An actor's place, which a later actor may reuse.
#[inline]
pub fn index_of(actor: ActorId) -> u32 {
    actor.index
}

/// The actor in a place.
#[inline]
pub fn actor_at(world: &World, index: u32) -> Option<ActorId> {
    (world.store.actors.get(index as usize)?.live != 0).then(|| world.store.id(index))
}

/// The player who owns an actor.
#[inline]
pub fn owner_of(world: &World, actor: ActorId) -> Option<PlayerId> {
    world.store.actor(world.store.find(actor)?).owner
}
