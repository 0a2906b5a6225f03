//! Many things that meet at one actor, or in one list of the world's.
//!
//! Each function takes the number of those things, and gives the cost of one unit of work.

use gas_core::prelude::*;
use harness::{Sample, Side, time};
use serde::{Deserialize, Serialize};

use super::stats::{Stats, drain};

const HIT: EffectId = EffectId::new("Hit");
const BUFF: EffectId = EffectId::new("Buff");
const AURA: EffectId = EffectId::new("Aura");
const BUFF_TICKS: u32 = 60;
/// How often a pass does work that is not done once for each thing.
const REPEATS: usize = 500;
/// How many things a pass goes through, in as many crowds as that takes.
const THINGS: usize = 10_000;
const KEY: u32 = 0;

tags! { mod tag { Alarm, Marked } }

/// Waits on its target for an event, a tag or an attribute, and ends at the first.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(net = server_only)]
struct Watch;

#[ability_steps]
impl Watch {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let watched = cx.target().actor().unwrap();
        match cx.event().unwrap().magnitude() as u32 {
            0 => cx.wait_event(tag::ALARM).on(watched).then(Self::WAKE),
            1 => cx.wait_tag_added(tag::MARKED).on(watched).then(Self::WAKE),
            _ => cx.wait_attribute(Stats::MANA).on(watched).then(Self::WAKE),
        };
        Ok(())
    }

    fn wake(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Shrug;

#[ability_steps]
impl Shrug {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

/// A leader and its followers. A step that needs no followers makes `size` things on the leader.
#[derive(Clone)]
struct Crowd {
    world: World,
    size: usize,
    leader: ActorId,
    followers: Vec<ActorId>,
    auras: Vec<EffectHandle>,
    grants: Vec<GrantHandle>,
}

impl Crowd {
    fn new(size: usize) -> Self {
        let buff = Effect::timed(ticks(BUFF_TICKS.into())).add(Stats::SPEED, 1.0);
        let aura = Effect::infinite()
            .add(Stats::ARMOR, Capture::source(Stats::VITALITY).live())
            .ends_with_source();
        let schema = Schema::builder()
            .tags(tag::ALL)
            .set::<Stats>()
            .effect(HIT, Effect::instant().add(Stats::BLOCK, -1.0))
            .effect(BUFF, buff)
            .effect(AURA, aura)
            .ability::<Watch>()
            .ability::<Shrug>();
        let mut world = World::new(schema.build().unwrap());
        let leader = world.spawn().with(Stats::default()).id().unwrap();
        world.set_base(leader, Stats::VITALITY, 1.0).unwrap();
        Self {
            world,
            size,
            leader,
            followers: Vec::new(),
            auras: Vec::new(),
            grants: Vec::new(),
        }
    }

    /// Calls `work` with each number below `count`, and reads the events of each call.
    fn repeat(&mut self, count: usize, work: impl Fn(&mut Self, usize)) -> usize {
        for index in 0..count {
            work(self, index);
            drain(&mut self.world);
        }
        count
    }

    fn each(&mut self, work: impl Fn(&mut Self, usize)) -> usize {
        self.repeat(self.size, work)
    }

    /// One call that reaches every thing.
    fn all(&mut self, work: impl FnOnce(&mut World, ActorId)) -> usize {
        work(&mut self.world, self.leader);
        drain(&mut self.world);
        self.size
    }

    fn gather(&mut self) -> usize {
        self.each(|crowd, _| {
            let follower = crowd.world.spawn().with(Stats::default()).grant::<Watch>();
            crowd.followers.push(follower.id().unwrap());
        })
    }

    fn disperse(&mut self) -> usize {
        self.each(|crowd, n| crowd.world.despawn(crowd.followers[n]).unwrap());
        self.all(|world, _| world.tick())
    }

    fn hit(&mut self) -> usize {
        self.repeat(REPEATS, |crowd, _| {
            crowd.world.apply(HIT, crowd.leader).unwrap();
        })
    }

    fn buff(&mut self) -> usize {
        self.each(|crowd, _| _ = crowd.world.apply(BUFF, crowd.leader).unwrap())
    }

    fn grant(&mut self) -> usize {
        self.each(|crowd, _| {
            let grant = crowd.world.grant::<Shrug>(crowd.leader).unwrap();
            crowd.grants.push(grant);
        })
    }

    fn inspire(&mut self) -> usize {
        self.each(|crowd, n| {
            let aura = Spec::new(AURA).with_source(crowd.leader);
            let applied = crowd.world.apply(aura, crowd.followers[n]).unwrap();
            crowd.auras.push(applied.handle().unwrap());
        })
    }

    /// A third of the followers wait for each kind of thing.
    fn watch(&mut self) -> usize {
        self.each(|crowd, n| {
            let order = GameplayEvent::default()
                .with_target(crowd.leader)
                .with_magnitude((n % 3) as f32);
            crowd
                .world
                .activate_with::<Watch>(crowd.followers[n], order)
                .unwrap();
        })
    }

    /// Last to first, so that a list kept in the actors' order has the most to move.
    fn press(&mut self) -> usize {
        self.each(|crowd, n| {
            let follower = crowd.followers[crowd.size - 1 - n];
            crowd.world.press(follower, KEY).unwrap();
        })
    }

    fn leader_has(&self, attribute: Attribute, value: f32) -> bool {
        self.world.value(self.leader, attribute) == Ok(value)
    }

    fn armor_is(&self, armor: f32) -> bool {
        let has_it = |&follower| self.world.value(follower, Stats::ARMOR) == Ok(armor);
        self.followers.iter().all(has_it)
    }

    fn took_hits(&self) -> bool {
        self.leader_has(Stats::BLOCK, -(REPEATS as f32))
    }

    fn granted(&self) -> usize {
        self.world.actor(self.leader).unwrap().grants().count()
    }

    fn running(&self) -> usize {
        self.world
            .actors()
            .map(|actor| actor.running().count())
            .sum()
    }

    fn holding(&self) -> usize {
        self.world
            .actors()
            .filter(|actor| actor.is_held(KEY))
            .count()
    }

    fn dispersed(&self) -> bool {
        self.world.actors().count() == 1
    }
}

/// Does some work, and returns how many units it was.
type Step = fn(&mut Crowd) -> usize;

/// Takes the steps of `setup` once. Each pass times `work` on copies, and checks that it is `done`.
/// A smaller crowd has more copies, so that its size and not that of the caches is what changes.
fn side(size: usize, setup: &[Step], work: Step, done: fn(&Crowd) -> bool) -> Side {
    let mut prepared = Crowd::new(size);
    for step in setup {
        step(&mut prepared);
    }
    Box::new(move || {
        let (mut crowds, mut units) = (vec![prepared.clone(); THINGS / size], 0);
        let nanos = time(|| units = crowds.iter_mut().map(work).sum());
        assert!(crowds.iter().all(done), "the work had the wrong outcome");
        Sample::new(nanos / units as f64)
    })
}

const INSPIRED: &[Step] = &[Crowd::gather, Crowd::inspire];
const WATCHING: &[Step] = &[Crowd::gather, Crowd::watch];
const HOLDING: &[Step] = &[Crowd::gather, Crowd::press];

pub(crate) fn pile_apply(size: usize) -> Side {
    side(size, &[], Crowd::buff, |crowd| {
        crowd.leader_has(Stats::SPEED, crowd.size as f32)
    })
}

pub(crate) fn pile_hit(size: usize) -> Side {
    side(size, &[Crowd::buff], Crowd::hit, Crowd::took_hits)
}

pub(crate) fn pile_expire(size: usize) -> Side {
    let expire: Step = |crowd| crowd.all(|world, _| (0..BUFF_TICKS).for_each(|_| world.tick()));
    side(size, &[Crowd::buff], expire, |crowd| {
        crowd.leader_has(Stats::SPEED, 0.0)
    })
}

pub(crate) fn grant(size: usize) -> Side {
    side(size, &[], Crowd::grant, |crowd| {
        crowd.granted() == crowd.size
    })
}

pub(crate) fn grant_activate(size: usize) -> Side {
    let activate: Step = |crowd| {
        crowd.each(|crowd, n| _ = crowd.world.activate_grant(crowd.grants[n], None).unwrap())
    };
    side(size, &[Crowd::grant], activate, |crowd| {
        crowd.running() == 0
    })
}

pub(crate) fn grant_tag(size: usize) -> Side {
    let toggle: Step = |crowd| {
        crowd.repeat(REPEATS, |crowd, n| match n % 2 {
            0 => crowd.world.add_tag(crowd.leader, tag::MARKED).unwrap(),
            _ => crowd.world.remove_tag(crowd.leader, tag::MARKED).unwrap(),
        })
    };
    side(size, &[Crowd::grant], toggle, |crowd| {
        !crowd
            .world
            .actor(crowd.leader)
            .unwrap()
            .has_tag(tag::MARKED)
    })
}

pub(crate) fn grant_revoke(size: usize) -> Side {
    let revoke: Step = |crowd| crowd.each(|crowd, n| crowd.world.revoke(crowd.grants[n]).unwrap());
    side(size, &[Crowd::grant], revoke, |crowd| crowd.granted() == 0)
}

pub(crate) fn aura_apply(size: usize) -> Side {
    side(size, &[Crowd::gather], Crowd::inspire, |crowd| {
        crowd.armor_is(1.0)
    })
}

pub(crate) fn aura_follow(size: usize) -> Side {
    let raise: Step =
        |crowd| crowd.all(|world, leader| world.set_base(leader, Stats::VITALITY, 5.0).unwrap());
    side(size, INSPIRED, raise, |crowd| crowd.armor_is(5.0))
}

pub(crate) fn aura_hit(size: usize) -> Side {
    side(size, INSPIRED, Crowd::hit, Crowd::took_hits)
}

pub(crate) fn aura_remove(size: usize) -> Side {
    let remove: Step =
        |crowd| crowd.each(|crowd, n| crowd.world.remove_effect(crowd.auras[n]).unwrap());
    side(size, INSPIRED, remove, |crowd| crowd.armor_is(0.0))
}

pub(crate) fn aura_despawn(size: usize) -> Side {
    let despawn: Step = |crowd| crowd.all(|world, leader| world.despawn(leader).unwrap());
    side(size, INSPIRED, despawn, |crowd| crowd.armor_is(0.0))
}

pub(crate) fn watch(size: usize) -> Side {
    side(size, &[Crowd::gather], Crowd::watch, |crowd| {
        crowd.running() == crowd.size
    })
}

pub(crate) fn watch_wake(size: usize) -> Side {
    let wake: Step = |crowd| {
        crowd.all(|world, leader| {
            world
                .send_event(leader, GameplayEvent::new(tag::ALARM))
                .unwrap();
            world.add_tag(leader, tag::MARKED).unwrap();
            world.set_base(leader, Stats::MANA, 1.0).unwrap();
        })
    };
    side(size, WATCHING, wake, |crowd| crowd.running() == 0)
}

pub(crate) fn watch_despawn(size: usize) -> Side {
    side(size, WATCHING, Crowd::disperse, Crowd::dispersed)
}

pub(crate) fn key_press(size: usize) -> Side {
    side(size, &[Crowd::gather], Crowd::press, |crowd| {
        crowd.holding() == crowd.size
    })
}

pub(crate) fn key_release(size: usize) -> Side {
    let release: Step = |crowd| {
        crowd.each(|crowd, n| crowd.world.release(crowd.followers[n], KEY).unwrap());
        crowd.all(|world, _| world.tick())
    };
    side(size, HOLDING, release, |crowd| crowd.holding() == 0)
}

pub(crate) fn key_despawn(size: usize) -> Side {
    side(size, HOLDING, Crowd::disperse, Crowd::dispersed)
}
