use bevy_ecs::reflect::AppTypeRegistry;
use gas_bevy::{ActorReport, CueEvent, GasSetupExt, Mirror};
use gas_core::{EventKinds, Replicate};
use serde::{Deserialize, Serialize};

use crate::game::*;

const STUNNED: Tag = Tag::new("State.Stunned");
const DAZED: Tag = Tag::new("State.Stunned.Dazed");

#[derive(Component, Default)]
struct Stunned;

#[derive(Replicate, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ammo(u32);

impl gas_core::Component for Ammo {
    const NAME: &str = "Ammo";
}

#[derive(Resource, Default)]
struct Seen(Vec<f32>);

fn mirrored() -> App {
    let rules = rules().tag("State.Stunned.Dazed").component::<Ammo>();
    let mut app = app_of(GasWorld::new(rules.build().unwrap()));
    let watch = |changed: Query<&Mirror<Vitals>, Changed<Mirror<Vitals>>>,
                 mut seen: ResMut<Seen>| {
        seen.0.extend(changed.iter().map(|vitals| vitals.health));
    };
    app.mirror_set::<Vitals>()
        .mirror_component::<Ammo>()
        .mirror_tag::<Stunned>(STUNNED);
    app.init_resource::<Seen>().add_systems(Update, watch);
    app
}

fn seen(app: &mut App) -> Vec<f32> {
    app.frames(3);
    std::mem::take(&mut app.world_mut().resource_mut::<Seen>().0)
}

#[test]
fn a_mirrored_set_changes_only_when_its_values_do() {
    let mut app = mirrored();
    let (orc, _idle) = (app.spawn(hero()), app.spawn(hero()));
    assert_eq!(seen(&mut app), [100.0, 100.0]);
    app.act(move |gas| gas.apply(HIT, orc));
    assert_eq!(seen(&mut app), [90.0]);
    app.act(move |gas| {
        gas.queue(orc, |world, orc| {
            world.apply(HIT, orc)?;
            world.set_base(orc, Vitals::HEALTH, 90.0)
        })
    });
    assert_eq!(seen(&mut app), [0.0; 0], "it ended where it began");
}

#[test]
fn mirrors_come_and_go_with_what_they_show() {
    let mut app = mirrored();
    let orc = app.spawn(hero());
    let has = |app: &App| {
        let orc = app.world().entity(orc);
        (
            orc.contains::<Mirror<Vitals>>(),
            orc.get::<Mirror<Ammo>>().map(|ammo| ammo.0),
            orc.contains::<Stunned>(),
        )
    };
    assert_eq!(has(&app), (true, None, false));
    app.act(move |gas| {
        gas.queue(orc, |world, orc| world.add_tag(orc, DAZED));
        gas.queue(orc, |world, orc| world.insert_component(orc, Ammo(6)));
        gas.queue(orc, |world, orc| world.remove_set(orc, Vitals::ID));
    });
    assert_eq!(has(&app), (false, Some(6), true));
    app.act(move |gas| gas.queue(orc, |world, orc| world.remove_tag(orc, DAZED)));
    assert_eq!(has(&app), (false, Some(6), false));
    app.world_mut().entity_mut(orc).remove::<Actor>();
    assert_eq!(has(&app), (false, None, false));
}

#[test]
fn mirrors_stay_right_when_events_are_turned_off_or_lost_or_the_world_is_loaded() {
    let mut app = mirrored();
    let orc = app.spawn(hero());
    let actor = app.id(orc);
    seen(&mut app);
    app.gas_mut().world_mut().keep_events(EventKinds::ACTORS);
    app.gas_mut().world_mut().apply(HIT, actor).unwrap();
    assert_eq!(seen(&mut app), [90.0]);

    let world = app.gas_mut().world_mut();
    world.set_event_limit(16);
    world.apply(HIT, actor).unwrap();
    (0..100).for_each(|rounds| world.insert_component(actor, Ammo(rounds)).unwrap());
    assert_eq!(seen(&mut app), [80.0]);

    let loaded = gas_core::World::load(app.gas().schema().clone(), &app.gas().save().unwrap());
    app.insert_resource(GasWorld::from(loaded.unwrap()));
    assert_eq!(seen(&mut app), [80.0]);
}

#[test]
fn reflection_reaches_values_effects_and_abilities() {
    use bevy_reflect::GetPath;
    let mut app = app();
    let orc = app.spawn(NewActor::new(|actor| {
        actor.with(Vitals::default()).grant::<Dash>()
    }));
    app.mirror_reports().act(move |gas| gas.apply(POISON, orc));
    let types = app.world().resource::<AppTypeRegistry>().read();
    let reflect = types.get_type_data::<ReflectComponent>(std::any::TypeId::of::<ActorReport>());
    let report = reflect.unwrap().reflect(app.world().entity(orc)).unwrap();
    let values = report.path::<std::collections::BTreeMap<String, f32>>("attributes");
    assert_eq!(values.unwrap()["Vitals.mana"], 50.0);
    assert_eq!(report.path::<String>("effects[0].name").unwrap(), "Poison");
    assert_eq!(report.path::<String>("abilities[0].name").unwrap(), "Dash");
}

#[test]
fn a_cue_goes_to_the_observer_of_the_nearest_tag() {
    const ALL: Tag = Tag::new("Cue");
    const FIRE: Tag = Tag::new("Cue.Fire");
    const SPARK: Tag = Tag::new("Cue.Fire.Spark");
    const ICE: Tag = Tag::new("Cue.Ice");
    let mut app = app_of(GasWorld::new(
        rules()
            .tag("Cue.Fire.Spark")
            .tag("Cue.Ice")
            .build()
            .unwrap(),
    ));
    app.init_resource::<Seen>()
        .observe_cue(ALL, |In(on): In<CueEvent>, mut seen: ResMut<Seen>| {
            seen.0.push(-on.cue.magnitude())
        })
        .observe_cue(FIRE, |In(on): In<CueEvent>, mut seen: ResMut<Seen>| {
            seen.0.push(on.cue.magnitude())
        });
    let orc = app.spawn(hero());
    for (tag, magnitude) in [(FIRE, 1.0), (SPARK, 2.0), (ICE, 3.0)] {
        let cue = move || Cue::new(tag).with_magnitude(magnitude);
        app.act(move |gas| gas.queue(orc, move |world, orc| world.fire_cue(orc, cue())));
    }
    assert_eq!(seen(&mut app), [1.0, 2.0, -3.0]);
}
