use crate::game::*;

#[test]
fn requests_are_answered_in_calls_and_in_ticks() {
    let mut app = app();
    let hero = app.spawn(hero());
    app.act(move |gas| gas.activate::<Dash>(hero));
    app.frames(4);
    assert_eq!(app.position(hero), 1.0);
    app.update();
    assert_eq!(app.position(hero), 3.0);
}

fn attuned() -> impl Bundle {
    (
        Position(12.0),
        NewActor::new(|actor| actor.with(Vitals::default()).grant::<Attune>()),
    )
}

#[test]
fn a_passive_reaches_the_entity_that_is_being_spawned() {
    let mut app = app();
    let monk = app.spawn(attuned());
    assert_eq!(app.value(monk, Vitals::MANA), 12.0);
}

fn assert_dash_is_unanswered(app: &mut App, hero: Entity) {
    app.act(move |gas| gas.activate::<Dash>(hero));
    assert!(matches!(
        errors(app)[..],
        [GasError::World(Error::Unanswered {
            request: "Push",
            ..
        })]
    ));
}

#[test]
fn a_system_that_fails_leaves_the_request_unanswered() {
    let mut app = app();
    let ghost = app.spawn(hero());
    app.world_mut().entity_mut(ghost).remove::<Position>();
    assert_dash_is_unanswered(&mut app, ghost);
}

#[test]
fn a_system_that_wants_the_gas_world_leaves_the_request_unanswered() {
    let mut app = app();
    app.add_answer(|_: In<Push>, _: Gas| 0.0_f32);
    let hero = app.spawn(hero());
    assert_dash_is_unanswered(&mut app, hero);

    app.add_answer(|_: In<Push>, _: Res<GasWorld>| 0.0_f32);
    let other = app.spawn(crate::game::hero());
    assert_dash_is_unanswered(&mut app, other);
}

#[test]
fn an_answer_spawns_an_actor_whose_passive_asks_the_same_system() {
    let mut app = app();
    app.add_answer(|In(Push(_, by)): In<Push>, mut commands: Commands| {
        if by == 1.0 {
            commands.spawn(attuned());
        }
        8.0_f32
    });
    let hero = app.spawn(hero());
    app.act(move |gas| gas.activate::<Dash>(hero));
    let mana: Vec<_> = app
        .gas()
        .actors()
        .map(|actor| actor.value(Vitals::MANA).unwrap())
        .collect();
    assert_eq!(mana, [30.0, 8.0]);
    assert_eq!(app.actor_entities(), 2);
}

#[test]
fn an_exclusive_answer_despawns_the_asker_after_its_step() {
    let mut app = app();
    app.add_answer(|In(Push(actor, _)): In<Push>, ecs: &mut World| {
        assert_eq!(ecs.with_gas(|_| Ok(())), Err(GasError::NoWorld));
        ecs.despawn(ecs.resource::<Actors>().entity(actor).unwrap());
        0.0_f32
    });
    let hero = app.spawn(hero());
    app.act(move |gas| gas.activate::<Dash>(hero));
    app.spawn(attuned());
    assert_eq!((app.gas().actors().count(), app.actor_entities()), (0, 0));
    assert_eq!(errors(&mut app), []);
}
