//! The scene that most tests start from, and ways to read what happened in it.

pub(crate) use crate::dice::Dice;
use crate::game::*;
use gas_core::{ActorId, Attribute, CuePhase, Event, PlayerId, Rejection, Tag, World};
use gas_net::{
    Server, ServerConfig,
    sim::{Conditions, Harness, Route, Side},
};
use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
    rc::Rc,
    time::Duration,
};

pub(crate) const SERVER: Side = Side::Server;
pub(crate) const ANN: PlayerId = PlayerId::new(1);
pub(crate) const BOB: PlayerId = PlayerId::new(2);

/// How many of the events match a pattern.
macro_rules! count {
    ($events:expr, $pattern:pat $(if $guard:expr)?) => {
        $events.iter().filter(|event| matches!(event, $pattern $(if $guard)?)).count()
    };
}

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn lag(millis: u64) -> Conditions {
    Conditions::new().round_trip(ms(millis))
}

/// Every fault at once.
pub(crate) fn awful() -> Conditions {
    lag(300)
        .jitter(ms(40))
        .loss(0.3)
        .duplication(0.1)
        .reordering(0.1)
}

/// Ann plays `hero` and Bob plays `foe`. Both are connected and up to date, with no events waiting.
pub(crate) struct Fight {
    net: Harness<Engine>,
    pub(crate) hero: ActorId,
    pub(crate) foe: ActorId,
}

impl Fight {
    /// With a round trip of 12 ticks.
    pub(crate) fn new() -> Self {
        Self::over(lag(200), 1)
    }

    pub(crate) fn over(link: Conditions, seed: u64) -> Self {
        Self::configured(ServerConfig::new(), link, seed)
    }

    pub(crate) fn configured(config: ServerConfig, link: Conditions, seed: u64) -> Self {
        let mut world = World::with_seed(schema(), seed);
        gas_core::__private::core_net::fix_stamp(&mut world);
        let [hero, foe] = [ANN, BOB].map(|player| spawn_hero(&mut world, Some(player)));
        let mut net = Harness::with_host(Server::new(world, config), Engine::default(), link, seed);
        assert_eq!([net.join(), net.join()], [ANN, BOB]);
        let mut fight = Self { net, hero, foe };
        fight.run(90);
        fight.converge();
        fight.forget_events();
        fight
    }

    #[track_caller]
    pub(crate) fn converge(&mut self) {
        if let Err(divergence) = self.net.settle() {
            panic!("{divergence}");
        }
    }

    pub(crate) fn on(&mut self, side: impl Into<Side>) -> gas_core::WithHost<'_> {
        let (world, engine) = self.net.parts(side);
        world.with(engine)
    }

    /// The events since the last call. None may be a failure.
    #[track_caller]
    pub(crate) fn events(&mut self, side: impl Into<Side>) -> Vec<Event> {
        let events: Vec<_> = self.net.world_mut(side).drain_events().collect();
        assert_eq!(count!(events, Event::Failed { .. }), 0, "{events:#?}");
        events
    }

    pub(crate) fn forget_events(&mut self) {
        for side in self.players().into_iter().map(Side::Client).chain([SERVER]) {
            self.events(side);
        }
    }

    /// An attribute of the hero.
    #[track_caller]
    pub(crate) fn value(&self, side: impl Into<Side>, attribute: Attribute) -> f32 {
        self.world(side).value(self.hero, attribute).unwrap()
    }

    /// Whether the hero has a tag.
    #[track_caller]
    pub(crate) fn has(&self, side: impl Into<Side>, tag: Tag) -> bool {
        self.world(side).has_tag(self.hero, tag).unwrap()
    }

    /// How many abilities of the hero run on that side.
    pub(crate) fn running(&self, side: impl Into<Side>) -> usize {
        self.world(side).actor(self.hero).unwrap().running().count()
    }

    pub(crate) fn corrections(&self) -> u64 {
        self.client(ANN).stats().corrections
    }

    /// Steps until `done`, and says how many steps that took.
    #[track_caller]
    pub(crate) fn until(&mut self, done: impl Fn(&Self) -> bool) -> u64 {
        for steps in 0..2000 {
            if done(self) {
                return steps;
            }
            self.step();
        }
        panic!("it never happened");
    }

    /// Keeps a copy of every packet on a route. They arrive only if `deliver`.
    pub(crate) fn tap(&mut self, route: Route, deliver: bool) -> Rc<RefCell<Vec<Vec<u8>>>> {
        let packets = Rc::new(RefCell::new(Vec::new()));
        let copies = Rc::clone(&packets);
        self.filter(move |on, packet| {
            if on == route {
                copies.borrow_mut().push(packet.to_vec());
            }
            deliver || on != route
        });
        packets
    }

    /// Takes steps in which nothing gets through on a route, and gives the packets.
    pub(crate) fn withhold(&mut self, route: Route, steps: u64) -> Vec<Vec<u8>> {
        let packets = self.tap(route, false);
        self.run(steps);
        self.filter(|_, _| true);
        packets.take()
    }
}

impl Deref for Fight {
    type Target = Harness<Engine>;

    fn deref(&self) -> &Self::Target {
        &self.net
    }
}

impl DerefMut for Fight {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.net
    }
}

/// Each value that an attribute took, on any actor.
pub(crate) fn values(events: &[Event], of: Attribute) -> Vec<f32> {
    let value = |event: &Event| match event {
        Event::AttributeChanged { attribute, new, .. } if *attribute == of => Some(*new),
        _ => None,
    };
    events.iter().filter_map(value).collect()
}

pub(crate) fn phases(events: &[Event], tag: Tag) -> Vec<CuePhase> {
    let phase = |event: &Event| match event {
        Event::Cue { phase, cue, .. } if cue.tag() == tag => Some(*phase),
        _ => None,
    };
    events.iter().filter_map(phase).collect()
}

pub(crate) fn rejections(events: &[Event]) -> Vec<Rejection> {
    let reason = |event: &Event| match event {
        Event::PredictionRejected { reason, .. } => Some(reason.clone()),
        _ => None,
    };
    events.iter().filter_map(reason).collect()
}
