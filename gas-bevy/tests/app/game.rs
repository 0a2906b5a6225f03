//! A small game, and ways to look at its app.

pub(crate) use bevy_app::{App, FixedUpdate, Update};
pub(crate) use bevy_ecs::{prelude::*, system::RunSystemOnce};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
pub(crate) use gas_bevy::prelude::*;
use gas_core::SchemaBuilder;
pub(crate) use gas_core::{Error, Event as Happened};
use serde::{Deserialize, Serialize};

#[derive(AttributeSet)]
pub(crate) struct Vitals {
    #[gas(default = 100.0, replicate)]
    pub(crate) health: f32,
    #[gas(default = 50.0, replicate)]
    pub(crate) mana: f32,
}

/// Takes 10 health.
pub(crate) const HIT: EffectId = EffectId::new("Hit");
/// Takes 1 health each second.
pub(crate) const POISON: EffectId = EffectId::new("Poison");

#[derive(Component, Debug, PartialEq)]
pub(crate) struct Position(pub(crate) f32);

/// Moves an actor's entity, and answers with where it is then.
pub(crate) struct Push(pub(crate) ActorId, pub(crate) f32);

impl Request for Push {
    const NAME: &str = "Push";
    type Answer = f32;
}

pub(crate) fn push(
    In(Push(actor, by)): In<Push>,
    actors: Res<Actors>,
    mut bodies: Query<&mut Position>,
) -> Result<f32> {
    let mut position = bodies.get_mut(actors.entity(actor).ok_or("no entity")?)?;
    position.0 += by;
    Ok(position.0)
}

/// Moves 1 at once, and 2 more after 5 ticks.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Vitals::MANA = 20.0), cooldown = "1s", input = 7)]
pub(crate) struct Dash;

#[ability_steps]
impl Dash {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.ask(Push(cx.owner_id(), 1.0))?;
        cx.wait_delay(ticks(5.0)).then(Self::LAND);
        Ok(())
    }

    fn land(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.ask(Push(cx.owner_id(), 2.0))?;
        cx.end()
    }
}

/// When granted, sets its owner's mana to its position.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(granted), net = server_only)]
pub(crate) struct Attune;

#[ability_steps]
impl Attune {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let position = cx.ask(Push(cx.owner_id(), 0.0))?;
        cx.set_base(Vitals::MANA, position)?;
        cx.end()
    }
}

/// Despawns its target.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Banish;

#[ability_steps]
impl Banish {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.target().actors().for_each(|actor| cx.despawn(actor));
        cx.end()
    }
}

pub(crate) fn rules() -> SchemaBuilder {
    Schema::builder()
        .set::<Vitals>()
        .effect(HIT, Effect::instant().add(Vitals::HEALTH, -10.0))
        .effect(
            POISON,
            Effect::timed(secs(60.0))
                .period(secs(1.0))
                .add(Vitals::HEALTH, -1.0),
        )
        .ability::<Dash>()
        .ability::<Attune>()
        .ability::<Banish>()
}

pub(crate) fn schema() -> Schema {
    rules().build().unwrap()
}

/// Every event of one type that observers were given.
#[derive(Resource)]
struct Heard<E>(Vec<E>);

fn listen<E: Event + Clone>(app: &mut App) {
    app.insert_resource(Heard::<E>(Vec::new()))
        .add_observer(|on: On<E>, mut heard: ResMut<Heard<E>>| heard.0.push(on.event().clone()));
}

/// An app whose clock has started, and whose every update is one tick.
pub(crate) fn app_of(gas: impl Into<GasWorld>) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, GasPlugin))
        .insert_resource(gas.into())
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_answer(push);
    listen::<GasEvent>(&mut app);
    listen::<CallFailed>(&mut app);
    listen::<ConnectionEvent>(&mut app);
    app.finish();
    app.update();
    app
}

pub(crate) fn app() -> App {
    app_of(GasWorld::new(schema()))
}

pub(crate) fn hero() -> impl Bundle {
    (
        Position(0.0),
        NewActor::new(|actor| {
            actor
                .with(Vitals::default())
                .grant::<Dash>()
                .grant::<Banish>()
        }),
    )
}

pub(crate) trait Game {
    fn spawn(&mut self, bundle: impl Bundle) -> Entity;
    fn frames(&mut self, count: u32);
    /// Runs a system that does this and no more.
    fn act(&mut self, act: impl Fn(&mut Gas) + Send + Sync + 'static);
    fn heard<E: Event>(&mut self) -> Vec<E>;
    fn gas(&self) -> &GasWorld;
    fn gas_mut(&mut self) -> &mut GasWorld;
    fn id(&self, entity: Entity) -> ActorId;
    fn entity(&self, actor: ActorId) -> Option<Entity>;
    fn exists(&self, entity: Entity) -> bool;
    fn value(&self, entity: Entity, attribute: Attribute) -> f32;
    fn position(&self, entity: Entity) -> f32;
    fn actor_entities(&mut self) -> usize;
}

impl Game for App {
    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.update());
    }

    fn act(&mut self, act: impl Fn(&mut Gas) + Send + Sync + 'static) {
        self.world_mut()
            .run_system_once(move |mut gas: Gas| act(&mut gas))
            .unwrap();
    }

    fn heard<E: Event>(&mut self) -> Vec<E> {
        std::mem::take(&mut self.world_mut().resource_mut::<Heard<E>>().0)
    }

    fn gas(&self) -> &GasWorld {
        self.world().resource()
    }

    fn gas_mut(&mut self) -> &mut GasWorld {
        self.world_mut().resource_mut::<GasWorld>().into_inner()
    }

    fn id(&self, entity: Entity) -> ActorId {
        self.world().get::<Actor>(entity).unwrap().id()
    }

    fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.world().resource::<Actors>().entity(actor)
    }

    fn exists(&self, entity: Entity) -> bool {
        self.world().get_entity(entity).is_ok()
    }

    fn value(&self, entity: Entity, attribute: Attribute) -> f32 {
        self.gas().value(self.id(entity), attribute).unwrap()
    }

    fn position(&self, entity: Entity) -> f32 {
        self.world().get::<Position>(entity).unwrap().0
    }

    fn actor_entities(&mut self) -> usize {
        self.world_mut()
            .query::<&Actor>()
            .iter(self.world())
            .count()
    }
}

pub(crate) fn errors(app: &mut App) -> Vec<GasError> {
    app.heard::<CallFailed>()
        .into_iter()
        .map(|failed| failed.error)
        .collect()
}

#[derive(Resource, Default)]
struct Changes(u32);

/// Starts counting the frames in which Bevy sees the gas world as changed.
pub(crate) fn count_changes(app: &mut App) {
    let count = |mut changes: ResMut<Changes>| changes.0 += 1;
    app.init_resource::<Changes>()
        .add_systems(bevy_app::Last, count.run_if(resource_changed::<GasWorld>));
}

/// How many there have been since it was last asked.
pub(crate) fn changes(app: &mut App) -> u32 {
    std::mem::take(&mut app.world_mut().resource_mut::<Changes>().0)
}
