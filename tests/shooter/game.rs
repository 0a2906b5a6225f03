//! Heroes on a line with a wall at 100. At 6 units a second, a step is 0.1.

pub use gas_core::prelude::*;
use gas_core::task::{Displaced, Spawn};
pub use gas_core::{Interpolate, MoveCx, Movement, Team};
pub use gas_net::sim::{Conditions, Harness, Route, Side};
pub use gas_net::{Client, ClientConfig, Server, ServerConfig};
pub use serde::{Deserialize, Serialize};
pub use std::{cell::RefCell, rc::Rc, time::Duration};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub const SERVER: Side = Side::Server;
/// Ann and Bob are red, and Cat is blue.
pub const ANN: PlayerId = PlayerId::new(1);
pub const BOB: PlayerId = PlayerId::new(2);
pub const CAT: PlayerId = PlayerId::new(3);
pub const RED: Team = Team::new(0);
pub const BLUE: Team = Team::new(1);
pub const WALL: f32 = 100.0;

tags! { pub mod tag { State.Rooted, State.Silenced, Secret.Marked, Secret.Ping, Secret.Glow, Cue.Bang, Cue.Glow, Event.Kill, Event.Shove } }

#[derive(AttributeSet)]
pub struct Stats {
    #[gas(default = 6, replicate = owner)]
    pub speed: f32,
    #[gas(default = 1000, replicate)]
    pub health: f32,
    #[gas(replicate = allies)]
    pub charge: f32,
}

#[derive(Replicate, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stick(pub f32);

impl Component for Stick {
    const NAME: &str = "Stick";
}

#[derive(Replicate, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan(pub String);

impl Component for Plan {
    const NAME: &str = "Plan";
    const AUDIENCE: Audience = Audience::Allies;
}

/// A cheat's build has the other kind, which does not limit its stick.
#[derive(Replicate, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walker<const HONEST: bool>(pub f32);

pub type Body = Walker<true>;

impl<const HONEST: bool> Component for Walker<HONEST> {
    const NAME: &str = "Body";
    const AUDIENCE: Audience = Audience::All;
}

impl<const HONEST: bool> Interpolate for Walker<HONEST> {
    fn interpolate(&self, next: &Self, share: f32) -> Self {
        Self(self.0 + (next.0 - self.0) * share)
    }
}

impl<const HONEST: bool> Movement for Walker<HONEST> {
    type Input = Stick;

    fn step(&mut self, stick: &Stick, cx: &mut MoveCx) -> Result<(), Error> {
        let speed = if cx.has_tag(tag::STATE_ROOTED) {
            0.0
        } else {
            cx.value(Stats::SPEED)?
        };
        self.displace([stick.0 * speed * cx.secs(), 0.0, 0.0], cx)
            .map(drop)
    }

    fn position(&self) -> [f32; 3] {
        [self.0, 0.0, 0.0]
    }

    fn displace(&mut self, by: [f32; 3], cx: &mut MoveCx) -> Result<Displaced, Error> {
        let wall = cx.ask(Wall)?;
        self.0 += by[0];
        Ok(if self.0 > wall {
            self.0 = wall;
            Displaced::Blocked
        } else {
            Displaced::Moved
        })
    }

    fn limit(stick: &mut Stick) {
        if HONEST {
            stick.0 = if stick.0.is_nan() {
                0.0
            } else {
                stick.0.clamp(-1.0, 1.0)
            };
        }
    }
}

struct Wall;

impl Request for Wall {
    const NAME: &str = "Wall";
    type Answer = f32;
}

#[derive(Clone, Default)]
pub struct Engine {
    pub spawns: Vec<Spawn>,
}

impl Host for Engine {
    fn answer(&mut self, ask: &mut Ask) {
        ask.on(|Wall| WALL)
            .on(|spawn: Spawn| self.spawns.push(spawn));
    }
}

pub const ROOT: EffectId = EffectId::new("Root");
pub const SILENCE: EffectId = EffectId::new("Silence");
pub const HASTE: EffectId = EffectId::new("Haste");
pub const MARK: EffectId = EffectId::new("Mark");
pub const WOUND: EffectId = EffectId::new("Wound");
pub const HEX: EffectId = EffectId::new("Hex");
pub const SWING: MontageId = MontageId::new("Swing");

/// Moves 2.5 in 10 ticks.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(blocked_by(tag::STATE_SILENCED))]
pub struct Dash;

#[ability_steps]
impl Dash {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_motion(Motion::force([15.0, 0.0, 0.0], ticks(10.0)))
            .await;
        Ok(())
    }
}

/// Moves 5 back in 30 ticks.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(event = tag::EVENT_SHOVE), net = server_initiated)]
pub struct Shoved;

#[ability_steps]
impl Shoved {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_motion(Motion::force([-10.0, 0.0, 0.0], ticks(30.0)))
            .await;
        Ok(())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub struct Sprint;

#[ability_steps]
impl Sprint {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply_self(HASTE).map(drop)
    }
}

/// Takes 1 from a victim who was within 0.01 of its point.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(target_blocked_by(tag::SECRET_PING))]
pub struct Shoot;

#[ability_steps]
impl Shoot {
    fn validate_target(&self, cx: &mut CheckCx, target: &mut TargetData) -> Result<(), Refusal> {
        assert_eq!(cx.view_tick(), cx.view_time() as u64);
        let aim = target.point().unwrap_or_default()[0];
        target.retain_actors(|actor| {
            cx.actor(actor)
                .and_then(ActorRef::as_seen::<Body>)
                .is_ok_and(|body| (body.0 - aim).abs() <= 0.01)
        });
        Ok(())
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply(WOUND, cx.target()).map(drop)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Rocket;

impl Payload for Rocket {
    const NAME: &str = "Rocket";
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cooldown = "10s")]
pub struct Ultimate;

#[ability_steps]
impl Ultimate {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.spawn(&Rocket)?;
        cx.spawn_shared(&Rocket).map(drop)
    }
}

/// Adds its `amount` to the charge after two seconds.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub struct Channel {
    pub amount: f32,
}

#[ability_steps]
impl Channel {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(secs(2.0)).await;
        cx.add_base(Stats::CHARGE, self.amount)
    }
}

pub fn rules_of<M: Movement>(haste: f32) -> SchemaBuilder {
    Schema::builder()
        .tags(tag::ALL)
        .set::<Stats>()
        .movement::<M>()
        .component::<Plan>()
        .tag_audience(tag::SECRET, Audience::Allies)
        .tag_audience(Tag::new("Cooldown"), Audience::Allies)
        .effect(ROOT, Effect::timed(ticks(60.0)).grants([tag::STATE_ROOTED]))
        .effect(
            SILENCE,
            Effect::timed(ticks(60.0)).grants([tag::STATE_SILENCED]),
        )
        .effect(HASTE, Effect::timed(ticks(20.0)).add(Stats::SPEED, haste))
        .effect(
            MARK,
            Effect::timed(secs(60.0))
                .grants([tag::SECRET_MARKED])
                .cue(tag::SECRET_GLOW),
        )
        .effect(WOUND, Effect::instant().add(Stats::HEALTH, -1.0))
        .effect(
            HEX,
            Effect::infinite().modifier(
                Modifier::new(Stats::CHARGE, ModifierOp::Add, 1.0).if_source(tag::SECRET_MARKED),
            ),
        )
        .montage(SWING, Montage::new(ticks(30.0)))
        .ability::<Dash>()
        .ability::<Shoved>()
        .ability::<Sprint>()
        .ability::<Shoot>()
        .ability::<Ultimate>()
        .ability::<Channel>()
}

pub fn rules() -> SchemaBuilder {
    rules_of::<Body>(6.0)
}

pub fn hero(world: &mut World, owner: Option<PlayerId>) -> Outcome<ActorId> {
    let hero = world
        .spawn()
        .with(Stats::default())
        .component(Walker::<true>(0.0));
    let hero = hero
        .grant::<Dash>()
        .grant::<Shoved>()
        .grant::<Sprint>()
        .grant::<Shoot>()
        .grant::<Ultimate>()
        .grant::<Channel>()
        .id()?;
    world.set_owner(hero, owner)?;
    Ok(hero)
}

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn lag(millis: u64) -> Conditions {
    Conditions::new().round_trip(ms(millis))
}

pub fn rough() -> Conditions {
    lag(250).jitter(ms(20)).loss(0.1).duplication(0.05)
}

#[track_caller]
pub fn assert_near(value: f32, wanted: f32) {
    assert!((value - wanted).abs() < 0.002, "{value} is not {wanted}");
}

/// Three players, each with a hero, connected and up to date.
pub struct Match {
    pub net: Harness<Engine>,
    pub ann: ActorId,

    pub cat: ActorId,
}

impl Match {
    pub fn over(link: Conditions) -> Outcome<Self> {
        Self::new(ServerConfig::new(), ClientConfig::new(), link, 1)
    }

    pub fn new(
        server: ServerConfig,
        client: ClientConfig,
        link: Conditions,
        seed: u64,
    ) -> Outcome<Self> {
        let schema = rules().build()?;
        let mut world = World::new(schema.clone());
        gas_core::__private::core_net::fix_stamp(&mut world);
        let [ann, _, cat] = [ANN, BOB, CAT].map(|player| hero(&mut world, Some(player)));
        for (player, team) in [(ANN, RED), (BOB, RED), (CAT, BLUE)] {
            world.set_team(player, team)?;
        }
        let mut net = Harness::with_host(Server::new(world, server), Engine::default(), link, seed);
        (0..3).for_each(|_| {
            _ = net.join_with_host(
                Client::new(schema.clone(), client.clone()),
                Engine::default(),
            )
        });
        net.run(180);
        net.settle()?;
        let mut game = Self {
            net,
            ann: ann?,

            cat: cat?,
        };
        for side in [SERVER, ANN.into(), BOB.into(), CAT.into()] {
            game.events(side);
        }
        while game.net.server_mut().next_event().is_some() {}
        Ok(game)
    }

    pub fn on(&mut self, side: impl Into<Side>) -> gas_core::WithHost<'_> {
        let (world, engine) = self.net.parts(side);
        world.with(engine)
    }

    /// Takes so many steps, in which Ann's client does something after each of its ticks.
    pub fn play(&mut self, steps: u64, mut each: impl FnMut(&mut gas_core::WithHost)) {
        for _ in 0..steps {
            self.net.step_with(|side, world, engine| {
                if side == ANN.into() {
                    each(&mut world.with(engine));
                }
            });
        }
    }

    /// Where a side has Ann's hero.
    pub fn x(&self, side: impl Into<Side>) -> f32 {
        self.net.world(side).component::<Body>(self.ann).unwrap().0
    }

    /// The events since the last call, of which none may be a failure.
    #[track_caller]
    pub fn events(&mut self, side: impl Into<Side>) -> Vec<Event> {
        let events: Vec<_> = self.net.world_mut(side).drain_events().collect();
        assert_eq!(
            events
                .iter()
                .find(|event| matches!(event, Event::Failed { .. })),
            None
        );
        events
    }

    /// The same as text.
    pub fn log(&mut self, side: PlayerId) -> Vec<String> {
        self.events(side)
            .iter()
            .map(|event| event.describe(self.net.world(side).schema()))
            .collect()
    }

    pub fn corrections(&self) -> u64 {
        self.net.client(ANN).stats().corrections
    }

    /// Collects the packets that go one way. They arrive too if `deliver` says so.
    pub fn tap(
        &mut self,
        chosen: impl Fn(Route) -> bool + 'static,
        deliver: bool,
    ) -> Rc<RefCell<Vec<Vec<u8>>>> {
        let packets = Rc::<RefCell<Vec<Vec<u8>>>>::default();
        let kept = packets.clone();
        self.net.filter(move |route, packet| {
            kept.borrow_mut()
                .extend(chosen(route).then(|| packet.to_vec()));
            deliver || !chosen(route)
        });
        packets
    }
}
