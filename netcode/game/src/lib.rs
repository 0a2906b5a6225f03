//! The game that both examples play: a hero with a predicted dash, which a stun forbids.

use bevy::{prelude::*, state::app::StatesPlugin, time::TimeUpdateStrategy};
use gas_bevy::{AwaitShared, GasSetupExt, Mirror, SharedActor, prelude::*};
use gas_core::Event::{PredictionCaughtUp, PredictionRejected};
use gas_net::{Client, ClientConfig, Server, ServerConfig};
use serde::{Deserialize, Serialize};

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = 100, replicate)]
    stamina: f32,
}

const STUNNED: Tag = Tag::new("Stunned");
const STUN: EffectId = EffectId::new("Stun");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Vitals::STAMINA = 30.0), blocked_by(STUNNED))]
struct Dash;

#[ability_steps]
impl Dash {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.end()
    }
}

fn schema() -> Result<Schema> {
    let stun = Effect::timed(secs(60.0)).grants([STUNNED]);
    Ok(Schema::builder()
        .tag("Stunned")
        .set::<Vitals>()
        .effect(STUN, stun)
        .ability::<Dash>()
        .build()?)
}

/// A component of the game's own, which the netcode crate replicates.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hero;

#[derive(Component, Default)]
struct Stunned;

/// A player's hero. Add what has the netcode crate replicate it.
pub fn hero(player: PlayerId) -> impl Bundle {
    let actor =
        NewActor::new(move |actor| actor.with(Vitals::default()).grant::<Dash>().owner(player));
    (Hero, actor, SharedActor::default())
}

/// Whether the dash key is down. It stands in for a keyboard.
#[derive(Resource, Default)]
pub struct DashKey(pub bool);

/// What the server said of each dash: whether it stood.
#[derive(Resource, Default)]
struct Verdicts(Vec<bool>);

fn dash(key: Res<DashKey>, mut gas: Gas, hero: Single<Entity, (With<Hero>, With<Actor>)>) {
    if key.0 {
        gas.activate::<Dash>(*hero);
    }
}

fn note_verdict(on: On<GasEvent>, mut verdicts: ResMut<Verdicts>) {
    match on.event {
        PredictionCaughtUp { .. } => verdicts.0.push(true),
        PredictionRejected { .. } => verdicts.0.push(false),
        _ => {}
    }
}

/// A headless app in which each update is a sixtieth of a second.
fn app(gas: impl Into<GasWorld>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin, GasPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(gas.into())
        .mirror_set::<Vitals>()
        .mirror_tag::<Stunned>(STUNNED);
    app
}

/// The server's app, without its netcode.
pub fn server() -> Result<App> {
    Ok(app(Server::new(
        gas_core::World::new(schema()?),
        ServerConfig::new(),
    )))
}

/// The client's app, without its netcode.
pub fn client() -> Result<App> {
    let mut app = app(Client::new(schema()?, ClientConfig::new()));
    app.insert_resource(AwaitShared::when(|actor| actor.owner().is_some()))
        .init_resource::<DashKey>()
        .init_resource::<Verdicts>()
        .add_systems(FixedUpdate, dash.after(GasSystems::Tick))
        .add_observer(note_verdict);
    Ok(app)
}

/// A server and a client, connected by a netcode crate.
pub struct Match {
    /// The server.
    pub server: App,
    /// The client.
    pub client: App,
    /// Carries what each has sent to the other.
    pub exchange: fn(&mut App, &mut App),
}

impl Match {
    /// Runs both apps for some frames.
    pub fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.client.update();
            (self.exchange)(&mut self.server, &mut self.client);
            self.server.update();
        }
    }

    /// The hero's stamina on the server and on the client. It fails unless each has exactly one
    /// entity for the hero, with both crates' components.
    pub fn stamina(&mut self) -> Result<[f32; 2]> {
        let read = |app: &mut App| -> Result<f32> {
            let mut any = app
                .world_mut()
                .query_filtered::<Entity, Or<(With<Hero>, With<Actor>)>>();
            let hero = app.world().entity(any.single(app.world())?);
            Ok(hero.get_components::<(&Hero, &Mirror<Vitals>)>()?.1.stamina)
        };
        Ok([read(&mut self.server)?, read(&mut self.client)?])
    }

    /// Holds the dash key for a frame of the client.
    fn dash(&mut self) {
        self.client.insert_resource(DashKey(true));
        self.frames(1);
        self.client.insert_resource(DashKey(false));
    }

    /// Plays a dash that stands and one that is rejected, and checks each stage.
    pub fn play(&mut self) -> Result {
        self.frames(120);
        assert_eq!(self.stamina()?, [100.0, 100.0]);
        println!("The hero is one entity on each side.");

        self.dash();
        assert_eq!(self.stamina()?, [100.0, 70.0]);
        self.frames(30);
        assert_eq!(self.stamina()?, [70.0, 70.0]);
        println!("A dash was predicted, and confirmed.");

        let hero = self
            .server
            .world()
            .resource::<GasWorld>()
            .actors()
            .next()
            .ok_or("no hero")?
            .id();
        self.server
            .world_mut()
            .with_gas(|world| world.apply(STUN, hero))?;
        self.dash();
        assert_eq!(self.stamina()?, [70.0, 40.0]);
        self.frames(30);
        assert_eq!(self.stamina()?, [70.0, 70.0]);
        assert_eq!(self.client.world().resource::<Verdicts>().0, [true, false]);
        self.client
            .world_mut()
            .query::<(&Hero, &Stunned)>()
            .single(self.client.world())?;
        println!("A dash under an unseen stun was rejected, and both sides agree.");
        Ok(())
    }
}
