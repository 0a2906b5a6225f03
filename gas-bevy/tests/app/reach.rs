//! Previews, exports, teams and messages, by entity and by type.

use gas_bevy::{GasSetupExt, Received};
use gas_core::Team;
use gas_net::{Delivery, MessageError};

use crate::{
    game::*,
    network::{ANN, Pair},
};

#[test]
fn a_hero_is_previewed_exported_and_imported_onto_an_entity() {
    let mut first = app();
    let orc = first.spawn(hero());
    first.act(move |gas| gas.apply(HIT, orc));
    let read = move |gas: Gas| {
        (
            gas.actor(orc)
                .unwrap()
                .grant_of(Dash::ID)
                .unwrap()
                .preview()
                .unwrap(),
            gas.export([orc]).unwrap(),
        )
    };
    let (preview, bytes) = first.world_mut().run_system_once(read).unwrap();
    assert_eq!(preview.costs[0].1, 20.0);

    let mut second = app();
    let orc = second.spawn((
        Position(0.0),
        NewActor::import(bytes, |hero| hero.owner(ANN)),
    ));
    second.act(move |gas| {
        gas.set_team(ANN, Team::new(2));
        gas.activate_id(orc, Dash::ID);
    });
    assert_eq!(
        (
            second.value(orc, Vitals::HEALTH),
            second.value(orc, Vitals::MANA)
        ),
        (90.0, 30.0)
    );
    assert_eq!(
        second.gas().actor(second.id(orc)).unwrap().team(),
        Some(Team::new(2))
    );
    second.spawn(NewActor::import(vec![1, 2, 3], |hero| hero));
    assert!(matches!(errors(&mut second)[..], [GasError::Load(_)]));
    assert_eq!(second.actor_entities(), 1);
}

#[derive(Resource, Default)]
struct Inbox(Vec<(Option<PlayerId>, String)>);

#[test]
fn messages_arrive_as_their_types_and_bad_ones_are_dropped() {
    let mut pair = Pair::connected();
    for app in [&mut pair.server, &mut pair.client] {
        let read = |mut chat: MessageReader<Received<String>>, mut inbox: ResMut<Inbox>| {
            inbox
                .0
                .extend(chat.read().map(|line| (line.from, line.message.clone())));
        };
        app.add_net_message::<u8>(Delivery::Unreliable)
            .add_net_message::<String>(Delivery::Reliable);
        app.init_resource::<Inbox>().add_systems(Update, read);
    }
    for junk in [&[][..], &[9], &[1, 200]] {
        pair.client
            .gas_mut()
            .client_mut()
            .unwrap()
            .send_message(Delivery::Reliable, junk)
            .unwrap();
    }
    pair.client.act(|gas| gas.send_to_server("gg".to_owned()));
    pair.server
        .act(|gas| gas.send_to_player(ANN, "wp".to_owned()));
    pair.frames(20);
    assert_eq!(
        pair.server.world().resource::<Inbox>().0,
        [(Some(ANN), "gg".to_owned())]
    );
    assert_eq!(
        pair.client.world().resource::<Inbox>().0,
        [(None, "wp".to_owned())]
    );

    pair.server.act(|gas| {
        gas.send_to_player(PlayerId::new(9), 1_u8);
        gas.send_to_player(ANN, 1.5_f32);
    });
    let errors = errors(&mut pair.server);
    assert!(matches!(
        errors[..],
        [
            GasError::Message(MessageError::NotConnected),
            GasError::UnfitMessage { name: "f32", .. }
        ]
    ));
}
