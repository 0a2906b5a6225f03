//! What a Bevy game pays to see attributes in its queries.

use bevy_app::App;
use bevy_ecs::prelude::*;
use gas_bevy::{GasSetupExt, Mirror, prelude::*};
use harness::{ACTORS, Sample, Side, compare, each_actor, time};

use crate::table::{Table, figure};

#[derive(AttributeSet, Component)]
struct Vitals {
    #[gas(default = 1e6)]
    health: f32,
    mana: f32,
    armor: f32,
    speed: f32,
}

const HIT: EffectId = EffectId::new("Hit");

/// Each entity has an actor, and the same values in a plain component.
fn app(is_mirrored: bool) -> crate::Result<App> {
    let hit = Effect::instant().add(Vitals::HEALTH, -1.0);
    let schema = Schema::builder().set::<Vitals>().effect(HIT, hit).build()?;
    let mut app = App::new();
    app.add_plugins((bevy_time::TimePlugin, GasPlugin))
        .insert_resource(GasWorld::new(schema));
    app.insert_resource(bevy_time::TimeUpdateStrategy::FixedTimesteps(1));
    if is_mirrored {
        app.mirror_set::<Vitals>();
    }
    for _ in 0..ACTORS {
        app.world_mut().spawn((
            Vitals::default(),
            NewActor::new(|actor| actor.with(Vitals::default())),
        ));
    }
    Ok(app)
}

fn query<C: Component>(health: impl Fn(&C) -> f32 + 'static) -> crate::Result<Side> {
    let mut app = app(true)?;
    let mut query = app.world_mut().query::<&C>();
    Ok(Box::new(move || {
        each_actor(query.iter(app.world()), &health)
    }))
}

/// Frames in each of which `hits` actors are hit, and others in the next.
fn frames(is_mirrored: bool, hits: usize) -> crate::Result<Side> {
    const FRAMES: usize = 100;
    let mut app = app(is_mirrored)?;
    let actors: Vec<_> = app
        .world()
        .resource::<GasWorld>()
        .actors()
        .map(|actor| actor.id())
        .collect();
    Ok(Box::new(move || {
        let nanos = time(|| {
            for frame in 0..FRAMES {
                let mut victims = actors.iter().skip(frame).step_by(FRAMES).take(hits);
                let hit = app.world_mut().with_gas(|world| {
                    victims.try_for_each(|&actor| world.apply(HIT, actor).map(drop))
                });
                hit.expect("the actors exist");
                app.update();
            }
        });
        Sample::new(nanos / FRAMES as f64 / 1000.0)
    }))
}

pub(crate) fn run(rounds: usize) -> crate::Result<Table> {
    let rows = [
        (
            "Read one value of one entity in a query",
            "ns",
            query(|vitals: &Mirror<Vitals>| vitals.health)?,
            query(|vitals: &Vitals| vitals.health)?,
        ),
        (
            "A frame in which none change",
            "µs",
            frames(true, 0)?,
            frames(false, 0)?,
        ),
        (
            "A frame in which 1% are hit",
            "µs",
            frames(true, ACTORS / 100)?,
            frames(false, ACTORS / 100)?,
        ),
    ];
    let mut lines = Vec::new();
    for (work, unit, mirrored, plain) in rows {
        let costs = compare(&mut [("mirrored", mirrored), ("plain", plain)], rounds)?;
        let show = |side: usize| format!("{} {unit}", figure(costs[side]));
        lines.push([work.to_owned(), show(0), show(1)]);
    }
    Ok(Table::new(["Work", "Mirrored", "Without"], lines))
}
