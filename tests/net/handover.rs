//! No ability waits for a party that has changed or gone, and no release is lost.

use gas_core::{AbilityDef, NetPolicy, prelude::*};
use gas_net::{
    Server, ServerConfig,
    sim::{Divergence, Harness, Route, Side},
};
use serde::{Deserialize, Serialize};

use crate::fight::{ANN, BOB, SERVER, lag};

tags! { mod tag { Event.Ping } }

const KEY: u32 = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Awaited {
    #[default]
    Release,
    Target,
    Confirmation,
    /// A target, but only after a delay.
    LaterTarget,
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = KEY)]
struct Waiter(Awaited);

#[ability_steps]
impl Waiter {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        match self.0 {
            Awaited::Release => cx.wait_release().then(Self::DONE),
            Awaited::Target => cx.wait_target().then(Self::DONE),
            Awaited::Confirmation => cx.wait_confirm().then(Self::DONE),
            Awaited::LaterTarget => cx.wait_delay(ticks(40.0)).then(Self::AIM),
        };
        Ok(())
    }

    fn aim(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_target().then(Self::DONE);
        Ok(())
    }

    fn done(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn scene(
    config: ServerConfig,
    net: NetPolicy,
    awaited: Awaited,
    owner: Option<PlayerId>,
) -> (Harness, ActorId) {
    let schema = Schema::builder()
        .tags(tag::ALL)
        .client_event(tag::EVENT_PING)
        .ability::<Waiter>();
    let schema = schema.tune(Waiter::ID, move |def: AbilityDef| def.net(net));
    let mut world = World::new(schema.build().unwrap());
    let hero = world
        .spawn()
        .grant_with(Grant::configured(Waiter(awaited)))
        .id()
        .unwrap();
    world.set_owner(hero, owner).unwrap();
    let mut net = Harness::with_host(Server::new(world, config), (), lag(100), 1);
    assert_eq!([net.join(), net.join()], [ANN, BOB]);
    net.run(60);
    (net, hero)
}

fn holding() -> (Harness, ActorId) {
    let (mut net, hero) = scene(
        ServerConfig::new(),
        NetPolicy::LocalPredicted,
        Awaited::Release,
        Some(ANN),
    );
    net.world_mut(ANN).press(hero, KEY).unwrap();
    net.settle().unwrap();
    (net, hero)
}

/// Whether the server runs the ability, and whether it holds the key.
fn on_server(net: &Harness, hero: ActorId) -> (bool, bool) {
    let hero = net.world(SERVER).actor(hero).unwrap();
    (hero.running().count() > 0, hero.is_held(KEY))
}

#[test]
fn after_any_change_of_party_a_wait_is_over_or_the_new_party_can_answer_it() {
    /// Makes the change, and says who drives the actor afterwards.
    type Change = fn(&mut Harness, ActorId) -> Side;
    let changes: [Change; 4] = [
        |net, hero| {
            net.world_mut(SERVER)
                .set_owner(hero, Some(BOB))
                .map(|()| BOB.into())
                .unwrap()
        },
        |net, hero| {
            let owner = net.world(SERVER).actor(hero).unwrap().owner();
            let other = owner.xor(Some(ANN));
            net.world_mut(SERVER).set_owner(hero, other).unwrap();
            other.map_or(SERVER, Side::from)
        },
        |net, hero| {
            net.world_mut(SERVER).set_owner(hero, Some(ANN)).unwrap();
            net.client_mut(ANN).reconnect();
            ANN.into()
        },
        |net, hero| {
            let server = net.world_mut(SERVER);
            server.set_owner(hero, Some(ANN)).unwrap();
            *server = World::load(server.schema().clone(), &server.save().unwrap()).unwrap();
            net.run(30);
            [ANN, BOB]
                .into_iter()
                .for_each(|player| net.client_mut(player).reconnect());
            ANN.into()
        },
    ];
    use {Awaited::*, NetPolicy::*};
    for policy in [LocalPredicted, ServerInitiated, ServerOnly] {
        for awaited in [Release, Target, Confirmation, LaterTarget] {
            for (owner, starter) in [(None, SERVER), (Some(ANN), SERVER), (Some(ANN), ANN.into())] {
                for (n, change) in changes.into_iter().enumerate() {
                    let case =
                        format!("{policy:?}, {awaited:?}, {owner:?}, {starter:?}, change {n}");
                    let (mut net, hero) = scene(ServerConfig::new(), policy, awaited, owner);
                    net.world_mut(starter).press(hero, KEY).unwrap();
                    net.run(20);
                    assert_eq!(on_server(&net, hero), (true, true), "{case}");
                    let party = change(&mut net, hero);
                    net.run(90);
                    assert!(!on_server(&net, hero).1, "{case}");
                    // An ability that runs only on the server always takes its target from there.
                    let aimer = if policy == ServerOnly { SERVER } else { party };
                    net.world_mut(aimer).supply_target(hero, hero).unwrap();
                    net.world_mut(party).confirm(hero).unwrap();
                    assert_eq!(net.settle(), Ok(()), "{case}");
                    assert_eq!(on_server(&net, hero), (false, false), "{case}");
                }
            }
        }
    }
}

#[test]
fn a_bots_wait_ends_in_time_when_it_passes_to_a_player_who_never_comes() {
    for awaited in [Awaited::Target, Awaited::Confirmation] {
        let config = ServerConfig::new().client_wait(crate::fight::ms(1000));
        let (mut net, hero) = scene(config, NetPolicy::LocalPredicted, awaited, None);
        net.world_mut(SERVER).activate::<Waiter>(hero).unwrap();
        net.world_mut(SERVER)
            .set_owner(hero, Some(PlayerId::new(9)))
            .unwrap();
        net.run(59);
        assert!(on_server(&net, hero).0);
        net.run(1);
        assert!(!on_server(&net, hero).0);
    }
}

#[test]
fn the_servers_game_is_asked_for_a_target_that_a_player_was_to_give() {
    let (mut net, hero) = scene(
        ServerConfig::new(),
        NetPolicy::ServerInitiated,
        Awaited::Target,
        Some(ANN),
    );
    net.world_mut(SERVER).activate::<Waiter>(hero).unwrap();
    net.world_mut(SERVER).set_owner(hero, None).unwrap();
    let events: Vec<_> = net.world_mut(SERVER).drain_events().collect();
    assert_eq!(count!(events, Event::TargetRequested { .. }), 1);
}

#[test]
fn a_player_who_takes_over_a_bot_is_asked_for_its_target() {
    let (mut net, hero) = scene(
        ServerConfig::new(),
        NetPolicy::LocalPredicted,
        Awaited::Target,
        None,
    );
    net.world_mut(SERVER).activate::<Waiter>(hero).unwrap();
    net.world_mut(SERVER).set_owner(hero, Some(ANN)).unwrap();
    net.settle().unwrap();
    let events: Vec<_> = net.world_mut(ANN).drain_events().collect();
    assert_eq!(count!(events, Event::TargetRequested { .. }), 1);
    net.world_mut(ANN).supply_target(hero, hero).unwrap();
    net.settle().unwrap();
    let events: Vec<_> = net.world_mut(SERVER).drain_events().collect();
    assert_eq!(
        count!(
            events,
            Event::AbilityEnded {
                cancelled: false,
                ..
            }
        ),
        1
    );
}

#[test]
fn what_a_client_lets_go_of_during_a_stall_still_counts() {
    type LetGo = fn(&mut World, ActorId);
    let ways: [(Awaited, LetGo); 4] = [
        (Awaited::Release, |_, _| {}),
        (Awaited::Target, |world, hero| {
            _ = world.cancel_all(hero).unwrap()
        }),
        (Awaited::Target, |world, hero| world.decline(hero).unwrap()),
        (Awaited::Target, |world, hero| {
            _ = world.supply_target(hero, hero).unwrap()
        }),
    ];
    for (awaited, let_go) in ways {
        let (mut net, hero) = scene(
            ServerConfig::new(),
            NetPolicy::LocalPredicted,
            awaited,
            Some(ANN),
        );
        net.world_mut(ANN).press(hero, KEY).unwrap();
        net.settle().unwrap();
        // The server is frozen and silent, so the client's clock runs on.
        net.hold_server(true);
        net.filter(|route, _| route != Route::ToClient(ANN));
        net.run(90);
        let_go(net.world_mut(ANN), hero);
        net.world_mut(ANN).release(hero, KEY).unwrap();
        net.run(10);
        net.hold_server(false);
        net.filter(|_, _| true);
        net.settle().unwrap();
        assert_eq!(on_server(&net, hero), (false, false));
    }
}

#[test]
fn a_release_goes_however_many_commands_wait() {
    let (mut net, hero) = holding();
    while net.world_mut(ANN).send_event(hero, tag::EVENT_PING).is_ok() {}
    net.world_mut(ANN).release(hero, KEY).unwrap();
    net.settle().unwrap();
    assert_eq!(on_server(&net, hero), (false, false));
}

#[test]
fn a_client_that_loses_and_regains_its_actor_unawares_lets_go_too() {
    let (mut net, hero) = holding();
    net.world_mut(SERVER).set_owner(hero, None).unwrap();
    net.world_mut(SERVER).set_owner(hero, Some(ANN)).unwrap();
    net.settle().unwrap();
    assert!(!net.world(ANN).actor(hero).unwrap().is_held(KEY));
}

#[test]
fn a_press_that_missed_its_turn_starts_nothing_and_is_held_on_both_sides() {
    let config = ServerConfig::new().turn_based();
    let (mut net, hero) = scene(
        config,
        NetPolicy::LocalPredicted,
        Awaited::Release,
        Some(ANN),
    );
    net.world_mut(ANN).press(hero, KEY).unwrap();
    net.server_mut().tick();
    net.settle().unwrap();
    assert_eq!(on_server(&net, hero), (false, true));
}

#[test]
fn the_harness_sees_a_disagreement_about_input() {
    let (mut net, hero) = holding();
    net.world_mut(SERVER).press(hero, 7).unwrap();
    let Err(Divergence::Differs { difference, .. }) = net.check() else {
        panic!()
    };
    assert!(difference.contains("inputs held"), "{difference}");
}

#[test]
fn a_copy_of_a_served_world_does_not_wait_for_the_first_servers_clients() {
    for (starter, goes_on) in [(ANN.into(), false), (SERVER, true)] {
        let (config, policy) = (ServerConfig::new(), NetPolicy::LocalPredicted);
        let (mut net, hero) = scene(config.clone(), policy, Awaited::Target, Some(ANN));
        net.world_mut(starter).activate::<Waiter>(hero).unwrap();
        net.run(20);
        let copy = Server::new(net.world(SERVER).clone(), config);
        let mut net = Harness::with_host(copy, (), lag(100), 1);
        assert_eq!(net.join(), ANN);
        net.run(60);
        // As when a player leaves: what they began is cancelled, and the rest turns to them again.
        assert_eq!(on_server(&net, hero).0, goes_on);
        net.world_mut(ANN).supply_target(hero, hero).unwrap();
        net.run(30);
        assert!(!on_server(&net, hero).0);
    }
}

/// Waits for a target, as [`Waiter`] can, but under rules of its own.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Fussy;

#[ability_steps]
impl Fussy {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_target().then(Self::DONE);
        Ok(())
    }

    fn done(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

#[test]
fn a_target_that_one_ability_refuses_still_reaches_the_others() {
    let schema = Schema::builder().tags(tag::ALL).ability::<Fussy>();
    let schema = schema.tune(Fussy::ID, |def| def.target_blocked_by([tag::EVENT_PING]));
    let mut world = World::new(schema.ability::<Waiter>().build().unwrap());
    let waiter = Grant::configured(Waiter(Awaited::Target));
    let hero = world.spawn().grant::<Fussy>().grant_with(waiter);
    let hero = hero.tag(tag::EVENT_PING).id().unwrap();
    world.activate::<Fussy>(hero).unwrap();
    let waiter = world.activate::<Waiter>(hero).unwrap();
    world.set_owner(hero, Some(ANN)).unwrap();
    let mut net = Harness::new(world, lag(100), 1);
    assert_eq!(net.join(), ANN);
    net.run(60);
    let waits = |net: &Harness| {
        let hero = net.world(SERVER).actor(hero).unwrap();
        hero.activation(waiter).is_ok()
    };
    assert!(waits(&net));
    net.world_mut(ANN).supply_target(hero, hero).unwrap();
    net.run(30);
    assert!(!waits(&net));
}
