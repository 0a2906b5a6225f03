//! Gameplay events across the network.

use crate::{fight::*, game::*};
use gas_core::{Error, Event, GameplayEvent};

fn magnitudes(events: Vec<Event>) -> Vec<usize> {
    let magnitude = |event| {
        if let Event::Gameplay { event, .. } = event {
            Some(event.magnitude() as usize)
        } else {
            None
        }
    };
    events.into_iter().filter_map(magnitude).collect()
}

#[test]
fn events_reach_the_owner_once_and_in_order_whatever_their_size() {
    for seed in 0..3 {
        let mut fight = Fight::over(awful(), seed);
        let hero = fight.hero;
        for number in 0..100 {
            let note = Note("x".repeat(if number % 20 == 0 { 4000 } else { 3 }));
            let event = GameplayEvent::new(tag::EVENT_NEWS)
                .with_magnitude(number as f32)
                .with_payload(&note);
            fight
                .on(SERVER)
                .send_event(hero, event.replicated())
                .unwrap();
            fight.on(SERVER).add_base(hero, Vitals::SPEED, 1.0).unwrap();
            fight.run(number % 2);
        }
        fight.converge();
        assert_eq!(magnitudes(fight.events(ANN)), Vec::from_iter(0..100));
        assert_eq!(magnitudes(fight.events(BOB)), [0usize; 0]);
    }
}

#[test]
fn an_event_waits_for_the_actor_that_it_is_sent_to() {
    for seed in 0..8 {
        let mut fight = Fight::over(awful(), seed);
        let pet = fight
            .world_mut(SERVER)
            .spawn()
            .owner(ANN)
            .component(hoard(500))
            .id()
            .unwrap();
        fight
            .on(SERVER)
            .send_event(pet, GameplayEvent::new(tag::EVENT_NEWS).replicated())
            .unwrap();
        fight.converge();
        assert_eq!(
            count!(fight.events(ANN), Event::Gameplay { actor, .. } if *actor == pet),
            1
        );
    }
}

#[test]
fn a_client_event_reaches_the_server_once_and_in_order() {
    let mut fight = Fight::over(awful(), 1);
    let hero = fight.hero;
    for number in 0..60 {
        let event = GameplayEvent::new(tag::EVENT_TAUNT).with_magnitude(number as f32);
        fight.on(ANN).send_event(hero, event.replicated()).unwrap();
        fight.step();
    }
    fight.run(60);
    fight.converge();
    assert_eq!(magnitudes(fight.events(SERVER)), Vec::from_iter(0..60));
    assert_eq!(magnitudes(fight.events(ANN)), Vec::from_iter(0..60));
}

#[test]
fn a_client_may_send_only_the_events_that_the_schema_lists() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    assert_eq!(
        fight.on(ANN).send_event(hero, tag::EVENT_NEWS),
        Err(Error::NotAuthority)
    );
}

#[test]
fn an_event_on_the_server_resumes_an_ability_on_both_sides() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Vigil>(hero).unwrap();
    fight.converge();
    fight.on(SERVER).send_event(hero, tag::EVENT_NEWS).unwrap();
    fight.run(30);
    fight.converge();
    assert_eq!(
        [&fight.host(SERVER).steps, &fight.host(ANN).steps],
        [&["vigil ends"]; 2]
    );
    assert_eq!(values(&fight.events(ANN), Vitals::SHOTS), [1.0]);
}

#[test]
fn an_event_too_large_to_send_up_is_an_error() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let event = GameplayEvent::new(tag::EVENT_TAUNT).with_payload(&Note("x".repeat(2000)));
    assert!(matches!(
        fight.on(ANN).send_event(hero, event),
        Err(Error::Invalid { .. })
    ));
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    fight.converge();
}

#[test]
fn an_event_to_an_actor_that_dies_at_once_arrives_and_holds_up_no_other() {
    let mut fight = Fight::new();
    let pet = fight.world_mut(SERVER).spawn().owner(ANN).id().unwrap();
    for (number, actor) in [pet, fight.hero].into_iter().enumerate() {
        let event = GameplayEvent::new(tag::EVENT_NEWS).with_magnitude(number as f32);
        fight
            .on(SERVER)
            .send_event(actor, event.replicated())
            .unwrap();
    }
    fight.on(SERVER).despawn(pet).unwrap();
    fight.run(6);
    assert_eq!(magnitudes(fight.events(ANN)), [0, 1]);
}

fn announcement(number: usize) -> GameplayEvent {
    let event = GameplayEvent::new(tag::EVENT_NEWS);
    event.with_magnitude(number as f32).replicated()
}

#[test]
fn what_a_client_does_by_itself_is_not_taken_for_the_servers() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    for _ in 0..200 {
        fight.on(ANN).activate::<Emote>(hero).unwrap();
    }
    let mut server = fight.on(SERVER);
    (0..20).for_each(|n| server.send_event(hero, announcement(n)).unwrap());
    fight.converge();
    assert_eq!(magnitudes(fight.events(ANN)), Vec::from_iter(0..20));
}

#[test]
fn a_window_that_is_entered_twice_makes_new_ids() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let client = fight.world_mut(ANN);
    client.predict(hero, tag::EVENT_TAUNT, |_| ()).unwrap();
    fight.run(30);
    let opened = fight
        .events(SERVER)
        .into_iter()
        .find_map(|event| match event {
            Event::WindowOpened { window, .. } => Some(window),
            _ => None,
        });
    let marks = [0, 1].map(|n| {
        fight.world_mut(SERVER).in_window(opened.unwrap(), |world| {
            world.send_event(hero, announcement(n)).unwrap();
            world.apply(MARK, hero).unwrap().handle()
        })
    });
    assert_ne!(marks[0], marks[1]);
    fight.converge();
    assert_eq!(magnitudes(fight.events(ANN)), [0, 1]);
}

#[test]
fn an_event_that_an_ability_overhears_is_sent_only_if_its_actor_is_in_view() {
    for (in_view, dies) in [(true, false), (true, true), (false, false), (false, true)] {
        let mut fight = Fight::new();
        let (hero, foe) = (fight.hero, fight.foe);
        fight.on(ANN).activate_with::<Spy>(hero, foe).unwrap();
        fight.converge();
        fight.server_mut().set_relevant(ANN, foe, in_view).unwrap();
        fight.converge();
        fight.on(SERVER).send_event(foe, announcement(7)).unwrap();
        if dies {
            fight.on(SERVER).despawn(foe).unwrap();
        }
        fight.converge();
        assert_eq!(fight.value(SERVER, Vitals::SHOTS), 1.0);
        assert_eq!(
            magnitudes(fight.events(ANN)),
            Vec::from_iter(in_view.then_some(7))
        );
    }
}
