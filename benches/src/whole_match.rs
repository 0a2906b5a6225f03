//! A whole match: what the server's tick costs, and what each client is sent.

use std::collections::VecDeque;

use gas_core::{Interpolate, MoveCx, Movement, prelude::*, task::Displaced};
use gas_net::{Relevancy, ServerConfig, sim};
use harness::time;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::ours::{Network, Stats, stats};
use crate::table::{Table, figure};

const PLAYERS: usize = 100;
/// Minions around each player. A player sees this camp, the two beside it, and all the heroes.
const CAMP: usize = 100;
const MINIONS: usize = PLAYERS * CAMP;
const ROUND_TRIP: usize = 6;
const JOINING: usize = 120;
/// Until the first burns have run out.
const RAMP: usize = 330;
const MEASURED: usize = 600;

const BURN: EffectId = EffectId::new("Burn");
const CHILL: EffectId = EffectId::new("Chill");
const HIT: EffectId = EffectId::new("Hit");

tags! { mod tag { State.Burning, State.Chilled, Cue.Fire } }

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Stats::MANA = 20.0), cooldown = "0.9s")]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.wait_target().then(Self::LAND);
        Ok(())
    }

    fn land(&mut self, cx: &mut AbilityCx<Self>, targets: TargetData) -> AbilityResult {
        cx.apply(BURN, targets)?;
        cx.end()
    }
}

#[derive(Replicate, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stick([i8; 2]);

impl Component for Stick {
    const NAME: &str = "Stick";
    const AUDIENCE: Audience = Audience::Nobody;
}

#[derive(Replicate, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Body {
    #[gas(quantize(-512.0..=512.0, bits = 18))]
    at: [f32; 2],
}

impl Component for Body {
    const NAME: &str = "Body";
    const AUDIENCE: Audience = Audience::All;
}

impl Interpolate for Body {
    fn interpolate(&self, next: &Self, share: f32) -> Self {
        Self {
            at: [0, 1].map(|i| self.at[i] + (next.at[i] - self.at[i]) * share),
        }
    }
}

impl Movement for Body {
    type Input = Stick;

    fn step(&mut self, stick: &Stick, cx: &mut MoveCx) -> std::result::Result<(), Error> {
        let pace = if cx.has_tag(tag::STATE_CHILLED) {
            4.0
        } else {
            6.0
        } * cx.secs();
        let [x, y] = stick.0.map(|axis| f32::from(axis.signum()) * pace);
        self.displace([x, y, 0.0], cx).map(drop)
    }

    fn position(&self) -> [f32; 3] {
        [self.at[0], self.at[1], 0.0]
    }

    fn displace(&mut self, by: [f32; 3], _: &mut MoveCx) -> std::result::Result<Displaced, Error> {
        self.at = [0, 1].map(|i| self.at[i] + by[i]);
        Ok(Displaced::Moved)
    }
}

fn schema() -> Result<Schema> {
    let burn = Effect::timed(secs(5.0))
        .period(secs(0.5))
        .add(Stats::HEALTH, -3.7);
    let chill = Effect::timed(secs(1.0))
        .stacking(Stacking::by_target(1))
        .multiply(Stats::SPEED, 0.7);
    let schema = Schema::builder()
        .tags(tag::ALL)
        .set::<Stats>()
        .movement::<Body>()
        .effect(BURN, burn.grants([tag::STATE_BURNING]).cue(tag::CUE_FIRE))
        .effect(CHILL, chill.grants([tag::STATE_CHILLED]))
        .effect(HIT, Effect::instant().add(Stats::HEALTH, -11.3))
        .ability::<Fireball>();
    Ok(schema.build()?)
}

struct Cast {
    heroes: Vec<ActorId>,
    minions: Vec<ActorId>,
}

impl Cast {
    fn spawn(world: &mut World) -> Result<Self> {
        let mut cast = Self {
            heroes: Vec::new(),
            minions: Vec::new(),
        };
        for player in 0..PLAYERS {
            let hero = world
                .spawn()
                .with(stats(1))
                .component(Body::default())
                .owner(PlayerId::new(player as u64));
            cast.heroes.push(hero.grant::<Fireball>().id()?);
        }
        for index in 0..MINIONS {
            cast.minions.push(world.spawn().with(stats(index)).id()?);
        }
        Ok(cast)
    }

    /// A run of minions in a player's camp.
    fn near(&self, player: usize, first: usize, count: usize) -> impl Iterator<Item = ActorId> {
        (first..first + count).map(move |place| self.minions[player * CAMP + place % CAMP])
    }

    /// Twice a second each hero's aura chills 20 minions, 5 of them new. Each minion strikes
    /// another every two seconds.
    fn act(&self, world: &mut World) {
        let now = world.now() as usize;
        for player in (now % 30..PLAYERS).step_by(30) {
            for minion in self.near(player, now / 30 * 5, 20) {
                world
                    .apply(Spec::new(CHILL).with_source(self.heroes[player]), minion)
                    .unwrap();
            }
        }
        for minion in (now % 120..MINIONS).step_by(120) {
            let hit = Spec::new(HIT).with_source(self.minions[minion]);
            world.apply(hit, self.minions[minion ^ 1]).unwrap();
        }
    }

    /// The player runs, turning twice a second, and once a second sets 10 minions alight.
    fn play(&self, player: usize, world: &mut World) {
        let now = world.now() as usize + player;
        let stick = [[1, 1], [1, -1], [-1, -1], [-1, 1]][now / 30 % 4];
        world.steer(self.heroes[player], Stick(stick)).unwrap();
        if now.is_multiple_of(60) {
            let minions = self.near(player, now / 60 * 10, 10);
            let targets = minions.fold(TargetData::new(), TargetData::with_actor);
            world.activate::<Fireball>(self.heroes[player]).unwrap();
            assert!(world.supply_target(self.heroes[player], targets).unwrap());
        }
    }

    fn reveal(&self, server: &mut gas_net::Server) -> Result<()> {
        for (player, &hero) in self.heroes.iter().enumerate() {
            server.set_relevancy(hero, Relevancy::Everyone)?;
            for camp in [player + PLAYERS - 1, player, player + 1] {
                for minion in self.near(camp % PLAYERS, 0, CAMP) {
                    server.set_relevant(PlayerId::new(player as u64), minion, true)?;
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn run() -> Result<Table> {
    let mut world = World::new(schema()?);
    let cast = Cast::spawn(&mut world)?;
    let config = ServerConfig::new().relevancy(Relevancy::OwnerOnly);
    let mut network = Network::new(world, config, PLAYERS);
    let mut in_flight: VecDeque<_> = (0..ROUND_TRIP).map(|_| None).collect();
    let mut run = |network: &mut Network, ticks: usize, fighting: bool| -> (Vec<f64>, Vec<usize>) {
        let step = |_| {
            let received = in_flight.pop_front().flatten();
            let act = |world: &mut World| {
                if fighting {
                    cast.act(world)
                }
            };
            let nanos = time(|| network.serve(received, act));
            let (bytes, answers) = network.deliver(|player, world| {
                if fighting {
                    cast.play(player, world)
                } else if world.contains(cast.heroes[player]) {
                    world.steer(cast.heroes[player], Stick::default()).unwrap()
                }
            });
            in_flight.push_back(Some(answers));
            (nanos, bytes)
        };
        (0..ticks).map(step).unzip()
    };

    run(&mut network, JOINING, false);
    cast.reveal(&mut network.server)?;
    run(&mut network, JOINING, false);
    run(&mut network, RAMP, true);
    let (mut nanos, bytes) = run(&mut network, MEASURED, true);
    let effects: usize = network
        .server
        .world()
        .actors()
        .map(|actor| actor.effects().count())
        .sum();
    run(&mut network, RAMP, false);
    for (player, client) in network.clients.iter().enumerate() {
        sim::compare(&network.server, PlayerId::new(player as u64), client)?;
    }

    nanos.sort_by(f64::total_cmp);
    let millis = |nanos: f64| format!("{} ms", figure(nanos / 1e6));
    let bytes = bytes.iter().sum::<usize>() as f64 / (MEASURED * PLAYERS) as f64;
    let stats = network.server.stats();
    let rows = [
        (
            "Server's tick, mean",
            millis(nanos.iter().sum::<f64>() / MEASURED as f64),
        ),
        (
            "Server's tick, 99th percentile",
            millis(nanos[MEASURED * 99 / 100]),
        ),
        ("Server's tick, worst", millis(nanos[MEASURED - 1])),
        ("Sent to a client, a tick", format!("{} B", figure(bytes))),
        ("Lasting effects at the end", effects.to_string()),
        (
            "Casts rejected",
            format!("{} of {}", stats.rejected, stats.activations),
        ),
    ];
    Ok(Table::new(
        ["Measure", "Figure"],
        rows.map(|(what, figure)| [what.into(), figure]),
    ))
}
