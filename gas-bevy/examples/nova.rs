//! A mage burns the orcs near it, in a headless app: `cargo run -p gas-bevy --example nova`.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use gas_bevy::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = 30.0, min = 0.0)]
    health: f32,
}

const BURN: EffectId = EffectId::new("Burn");

#[derive(Component)]
struct Position(f32);

#[derive(Component)]
struct Mage;

/// Asks for the other actors within a distance of one.
struct Near(ActorId, f32);

impl Request for Near {
    const NAME: &str = "Near";
    type Answer = TargetData;
}

fn near(
    In(Near(centre, reach)): In<Near>,
    actors: Res<Actors>,
    bodies: Query<(&Actor, &Position)>,
) -> Result<TargetData> {
    let (_, from) = bodies.get(actors.entity(centre).ok_or("no entity")?)?;
    let others = bodies
        .iter()
        .filter(|(actor, at)| actor.id() != centre && (at.0 - from.0).abs() <= reach);
    Ok(others.map(|(actor, _)| actor.id()).collect())
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cooldown = "2s")]
struct Nova;

#[ability_steps]
impl Nova {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        let targets = cx.ask(Near(cx.owner_id(), 5.0))?;
        cx.apply(BURN, targets)?;
        cx.end()
    }
}

fn spawn(mut commands: Commands) {
    commands.spawn((
        Name::new("mage"),
        Mage,
        Position(0.0),
        NewActor::new(|actor| actor.grant::<Nova>()),
    ));
    for (name, at) in [("near orc", 3.0), ("far orc", 9.0)] {
        commands.spawn((
            Name::new(name),
            Position(at),
            NewActor::new(|actor| actor.with(Vitals::default())),
        ));
    }
}

fn cast(mut gas: Gas, mage: Single<(Entity, &Actor), With<Mage>>) {
    let (entity, actor) = *mage;
    if gas.world().can_activate::<Nova>(actor.id()).is_ok() {
        gas.activate::<Nova>(entity);
    }
}

fn bleed(on: On<GasEvent>, gas: Gas, names: Query<&Name>, mut commands: Commands) -> Result {
    if let gas_core::Event::AttributeChanged {
        attribute,
        old,
        new,
        ..
    } = on.event
        && attribute == Vitals::HEALTH
        && new < old
    {
        println!(
            "tick {:3}: {} has {new} health",
            gas.world().now(),
            names.get(on.entity)?
        );
        if new == 0.0 {
            commands.entity(on.entity).despawn();
        }
    }
    Ok(())
}

fn main() -> Result {
    let burn = Effect::timed(secs(1.0))
        .period(secs(0.5))
        .add(Vitals::HEALTH, -5.0);
    let schema = Schema::builder()
        .set::<Vitals>()
        .effect(BURN, burn)
        .ability::<Nova>()
        .build()?;

    let mut app = App::new();
    app.add_plugins((TimePlugin, GasPlugin))
        .insert_resource(GasWorld::new(schema))
        // One tick an update, without waiting for the clock.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_answer(near)
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, cast.after(GasSystems::Tick))
        .add_observer(bleed);
    for _ in 0..6 * 60 {
        app.update();
    }
    println!(
        "{} actors are left",
        app.world().resource::<GasWorld>().actors().count()
    );
    Ok(())
}
