//! Plays one script in a single world, through saves, and over a steady and a rough network.
//!
//! A test spawns actors, says what the player and the server's own code do on which ticks, and
//! reads the [`Show`]. What must hold for every mechanic is checked in [`checks`].

mod checks;
mod networked;
mod record;

use gas_core::Spawning;
use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

pub use record::{Record, rounded};

/// What a test returns.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The first client to join. The second is the observer.
const PLAYER: PlayerId = PlayerId::new(1);
/// The world's tick at the script's tick 0. The clients connect before it.
const CURTAIN: u64 = 120;
/// How long the machines go on after the script, for its last packets to arrive.
const TAIL: u64 = 30;
/// A prime, so that saves fall at all points of the mechanics' rhythms.
const SAVE_EVERY: u64 = 13;

#[derive(Clone, Copy, PartialEq)]
enum Who {
    Player,
    Server,
}

type Action<H> = Box<dyn Fn(&mut World, &mut H) -> Result<(), Error>>;

struct Line<H> {
    who: Who,
    ticks: Vec<u64>,
    action: Action<H>,
}

/// A world and a script. `H` is the game's engine, of which each machine gets a copy.
pub struct Scene<H = ()> {
    world: World,
    pub engine: H,
    script: Vec<Line<H>>,
    errors_expected: bool,
    rejections_expected: bool,
}

/// What each machine saw.
pub struct Show<H = ()> {
    /// The single world.
    pub alone: Record<H>,
    pub server: Record<H>,
    pub player: Record<H>,
    pub observer: Record<H>,
}

impl<H> Show<H> {
    /// The machines that have the last word.
    pub fn authorities(&self) -> [&Record<H>; 2] {
        [&self.alone, &self.server]
    }

    /// The machines that the player sits at.
    pub fn screens(&self) -> [&Record<H>; 2] {
        [&self.alone, &self.player]
    }

    /// The authorities and the player's client, for what it must predict to the tick.
    pub fn predicted(&self) -> [&Record<H>; 3] {
        [&self.alone, &self.server, &self.player]
    }

    /// Every machine, for what has had time to arrive.
    pub fn everywhere(&self) -> [&Record<H>; 4] {
        [&self.alone, &self.server, &self.player, &self.observer]
    }
}

/// Applies an effect, for the mechanics that need no ability of their own.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Cast {
    spec: Option<Spec>,
    targets: Vec<ActorId>,
}

#[ability_steps]
impl Cast {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.spec
            .iter()
            .try_for_each(|spec| cx.apply(spec, &self.targets).map(drop))
    }
}

impl Scene {
    pub fn new(schema: SchemaBuilder) -> Outcome<Self> {
        Self::with_engine(schema, ())
    }
}

impl<H: Host + Clone> Scene<H> {
    pub fn with_engine(schema: SchemaBuilder, engine: H) -> Outcome<Self> {
        Ok(Self::under(schema.ability::<Cast>().build()?, engine))
    }

    /// With a schema as it is, which has no ability for [`cast`](Self::cast).
    pub fn under(schema: Schema, engine: H) -> Self {
        Self {
            world: World::new(schema),
            engine,
            script: Vec::new(),
            errors_expected: false,
            rejections_expected: false,
        }
    }

    /// The player activates an ability on a target.
    pub fn cast_at(
        &mut self,
        ticks: impl IntoIterator<Item = u64>,
        hero: ActorId,
        ability: AbilityId,
        target: ActorId,
    ) {
        self.line(Who::Player, ticks, move |world, engine| {
            let grant = world.actor(hero)?.grant_of(ability)?.handle();
            world
                .with(engine)
                .activate_grant(grant, Some(target.into()))
        });
    }

    /// Describes an actor that the player controls.
    pub fn hero(&mut self) -> Spawning<'_> {
        self.world.spawn().owner(PLAYER)
    }

    /// Describes an actor that the server's own code controls.
    pub fn npc(&mut self) -> Spawning<'_> {
        self.world.spawn()
    }

    /// Lets errors other than refusals into [`Record::errors`], instead of failing the test.
    pub fn expect_errors(&mut self) {
        self.errors_expected = true;
    }

    /// Lets the player be wrong although no one else acts.
    pub fn expect_rejections(&mut self) {
        self.rejections_expected = true;
    }

    fn line<T>(
        &mut self,
        who: Who,
        ticks: impl IntoIterator<Item = u64>,
        action: impl Fn(&mut World, &mut H) -> Result<T, Error> + 'static,
    ) {
        let action =
            Box::new(move |world: &mut World, engine: &mut H| action(world, engine).map(drop));
        self.script.push(Line {
            who,
            ticks: ticks.into_iter().collect(),
            action,
        });
    }

    /// Does something on the player's machine, on each of these ticks.
    pub fn player<T>(
        &mut self,
        ticks: impl IntoIterator<Item = u64>,
        action: impl Fn(&mut gas_core::WithHost) -> Result<T, Error> + 'static,
    ) {
        self.line(Who::Player, ticks, move |world, engine| {
            action(&mut world.with(engine))
        });
    }

    /// Does something on the authority, after what the player does on the same tick.
    pub fn server<T>(
        &mut self,
        ticks: impl IntoIterator<Item = u64>,
        action: impl Fn(&mut World) -> Result<T, Error> + 'static,
    ) {
        self.line(Who::Server, ticks, move |world, _| action(world));
    }

    /// [`server`](Self::server) with the engine at hand.
    pub fn server_with<T>(
        &mut self,
        ticks: impl IntoIterator<Item = u64>,
        action: impl Fn(&mut World, &mut H) -> Result<T, Error> + 'static,
    ) {
        self.line(Who::Server, ticks, action);
    }

    /// The player presses an input and lets go of it at once.
    pub fn tap(&mut self, ticks: impl IntoIterator<Item = u64>, hero: ActorId, input: u32) {
        self.player(ticks, move |world| {
            world.press(hero, input).and(world.release(hero, input))
        });
    }

    /// The player holds an input down.
    pub fn hold(&mut self, ticks: std::ops::Range<u64>, hero: ActorId, input: u32) {
        self.player([ticks.start], move |world| world.press(hero, input));
        self.player([ticks.end], move |world| world.release(hero, input));
    }

    /// The player applies an effect through a predicted ability of `hero`.
    pub fn cast<const N: usize>(
        &mut self,
        ticks: impl IntoIterator<Item = u64>,
        hero: ActorId,
        effect: impl Into<Spec>,
        targets: [ActorId; N],
    ) -> Outcome {
        let cast = Cast {
            spec: Some(effect.into()),
            targets: targets.into(),
        };
        let grant = self.world.grant_with(hero, Grant::configured(cast))?;
        self.player(ticks, move |world| world.activate_grant(grant, None));
        Ok(())
    }

    /// Plays the script each way up to the tick `last`, and makes the [`checks`].
    pub fn play(self, last: u64) -> Outcome<Show<H>> {
        let alone = self.play_alone("the single world", last, |_| Ok(()))?;
        let reloaded = self.play_alone("a saved world", last, save_often)?;
        checks::saving_changes_nothing(&alone, &reloaded);

        let [server, player, observer] = networked::play(&self, last, networked::steady(), 0)?;
        let show = Show {
            alone,
            server,
            player,
            observer,
        };
        if !self.errors_expected {
            checks::nothing_failed(&show);
        }
        checks::lag_changes_no_number(&show);
        checks::sees_only_the_truth(&show, &show.observer);
        if !self.rejections_expected && self.script.iter().all(|line| line.who == Who::Player) {
            show.assert_seamless();
        }

        let seeds = std::env::var("GAS_MECHANICS_SEEDS").map_or(Ok(1), |seeds| seeds.parse())?;
        for seed in 0..seeds {
            println!("Over a rough link, with seed {seed}:");
            let [server, clients @ ..] = networked::play(&self, last, networked::rough(), seed)?;
            for client in &clients {
                checks::no_cue_is_doubled(&server, client);
            }
        }
        Ok(show)
    }

    /// Every event in words, with its tick: alone, through saves, and on three machines over a rough link.
    pub fn transcripts(&self, last: u64) -> Outcome<Vec<Vec<String>>> {
        let mut records = vec![
            self.play_alone("the single world", last, |_| Ok(()))?,
            self.play_alone("a saved world", last, save_often)?,
        ];
        records.extend(networked::play(self, last, networked::rough(), 0)?);
        let line = |(tick, event): &(u64, Event)| {
            format!("{tick} {}", event.describe(self.world.schema()))
        };
        Ok(records
            .iter()
            .map(|record| record.events.iter().map(line).collect())
            .collect())
    }

    fn play_alone(
        &self,
        name: &'static str,
        last: u64,
        between_ticks: impl Fn(&mut World) -> Outcome,
    ) -> Outcome<Record<H>> {
        let (mut world, mut engine) = (self.world.clone(), self.engine.clone());
        for actor in self.world.actors() {
            world.set_owner(actor.id(), None)?;
        }
        let mut record = Record::new(name, last);
        // Further than a client can get, so that it holds all that one may show.
        while world.now() < CURTAIN + last + 2 * TAIL {
            world.with(&mut engine).tick();
            self.perform(
                &[Who::Player, Who::Server],
                &mut world,
                &mut engine,
                &mut record,
            );
            between_ticks(&mut world)?;
        }
        Ok(record)
    }

    /// Does a machine's part of the script for the tick that it has just reached.
    fn perform(&self, parts: &[Who], world: &mut World, engine: &mut H, record: &mut Record<H>) {
        let Some(tick) = world.now().checked_sub(CURTAIN) else {
            return world.drain_events().for_each(drop);
        };
        for &who in parts {
            for line in self
                .script
                .iter()
                .filter(|line| line.who == who && line.ticks.contains(&tick))
            {
                match (line.action)(world, engine) {
                    // A refusal is an event too.
                    Ok(()) | Err(Error::Refused(_)) => {}
                    Err(error) => record.errors.push((tick, error)),
                }
            }
        }
        record.keep(tick, world, engine);
    }
}

/// An engine whose crosshair is on one actor.
#[derive(Clone, Default)]
pub struct Aim(pub Option<ActorId>);

impl Host for Aim {
    fn answer(&mut self, ask: &mut Ask) {
        ask.on(|_: gas_core::task::PickTarget| self.0.map(TargetData::from));
    }
}

fn save_often(world: &mut World) -> Outcome {
    if world.now().is_multiple_of(SAVE_EVERY) {
        *world = World::load(world.schema().clone(), &world.save()?)?;
    }
    Ok(())
}
