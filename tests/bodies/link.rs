//! A server and one client, with a hero that the client owns.

use std::time::Duration;

pub(crate) use gas_net::sim::{Conditions, Harness, Side};

use crate::support::*;

pub(crate) const SERVER: Side = Side::Server;

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) struct Link {
    pub(crate) net: Harness,
    pub(crate) ann: PlayerId,
    pub(crate) hero: ActorId,
}

impl Link {
    /// Over a round trip of 12 ticks.
    pub(crate) fn new<A: Ability>(schema: SchemaBuilder) -> Self {
        Self::over::<A>(schema, Conditions::new().round_trip(ms(200)), 1)
    }

    pub(crate) fn over<A: Ability>(
        schema: SchemaBuilder,
        conditions: Conditions,
        seed: u64,
    ) -> Self {
        let world = World::new(schema.ability::<A>().build().unwrap());
        let mut net = Harness::new(world, conditions, seed);
        let ann = net.join();
        let hero = net.world_mut(SERVER).spawn().with(Vitals::default());
        let hero = hero.grant::<A>().owner(ann).id().unwrap();
        net.run(240);
        net.settle().unwrap();
        let mut link = Self { net, ann, hero };
        link.client().drain_events().for_each(drop);
        link.server().drain_events().for_each(drop);
        link
    }

    pub(crate) fn client(&mut self) -> &mut World {
        self.net.world_mut(self.ann)
    }

    pub(crate) fn server(&mut self) -> &mut World {
        self.net.world_mut(SERVER)
    }

    pub(crate) fn tap(&mut self) {
        let hero = self.hero;
        tap(self.client(), hero, 0).unwrap();
    }

    pub(crate) fn stun(&mut self, stunned: bool) {
        let (hero, server) = (self.hero, self.server());
        let change = if stunned {
            World::add_tag
        } else {
            World::remove_tag
        };
        change(server, hero, tag::STATE_STUNNED).unwrap();
    }

    pub(crate) fn settle(&mut self) {
        self.net.run(30);
        self.net.settle().unwrap();
    }

    /// The fields on the client and on the server.
    pub(crate) fn fields<A: Ability>(&self) -> [A; 2] {
        [self.ann.into(), SERVER].map(|side| {
            let hero = self.net.world(side).actor(self.hero).unwrap();
            hero.ability::<A>().unwrap().state().unwrap()
        })
    }

    /// The client's rejections and corrections.
    pub(crate) fn told(&self) -> (u64, u64) {
        let stats = self.net.client(self.ann).stats();
        (stats.rejected, stats.corrections)
    }
}

/// Drains the events, and gives the magnitudes of the cues.
pub(crate) fn cues(world: &mut World) -> Vec<f32> {
    let magnitude = |event| match event {
        Event::Cue { cue, .. } => Some(cue.magnitude()),
        _ => None,
    };
    world.drain_events().filter_map(magnitude).collect()
}
