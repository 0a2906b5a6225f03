//! Beside another crate's entities and clock.

use gas_bevy::{AwaitShared, GasSetupExt, Mirror, OutsideTick, SharedActor};

use crate::{game::*, network::Pair};

#[test]
fn a_shared_entity_is_adopted_whichever_comes_first_and_outlives_its_actor() {
    for (frames_before_entity, awaits) in [(0, false), (0, true), (20, false), (20, true)] {
        let mut pair = Pair::connected();
        pair.client.mirror_set::<Vitals>();
        if awaits {
            pair.client.insert_resource(AwaitShared::when(|_| true));
        }
        let orc = pair.server.spawn((hero(), SharedActor::default()));
        let (actor, shared) = (
            pair.server.id(orc),
            *pair.server.world().get::<SharedActor>(orc).unwrap(),
        );
        pair.frames(frames_before_entity);
        assert_eq!(
            pair.client.entity(actor).is_some(),
            frames_before_entity > 0 && !awaits
        );
        let replica = pair.client.spawn(shared);
        pair.frames(20);
        assert_eq!(pair.client.entity(actor), Some(replica));
        assert_eq!(
            pair.client.actor_entities(),
            2,
            "the orc and the player's hero"
        );
        assert_eq!(
            pair.client
                .world()
                .get::<Mirror<Vitals>>(replica)
                .unwrap()
                .health,
            100.0
        );

        pair.server.world_mut().despawn(orc);
        pair.frames(20);
        let replica = pair.client.world().entity(replica);
        assert!(!replica.contains::<Actor>() && !replica.contains::<Mirror<Vitals>>());
    }
}

#[test]
fn a_shared_entity_that_is_given_another_actor_stays() {
    let mut pair = Pair::connected();
    let orc = pair.server.spawn(SharedActor::default());
    let replica = pair.client.spawn(());
    for _ in 0..2 {
        pair.server.world_mut().entity_mut(orc).insert(hero());
        let shared = *pair.server.world().get::<SharedActor>(orc).unwrap();
        pair.client.world_mut().entity_mut(replica).insert(shared);
        pair.frames(20);
        assert_eq!(pair.client.id(replica), pair.server.id(orc));
    }
}

#[derive(Resource)]
struct Theirs(OutsideTick);

fn follow(app: &mut App) {
    app.insert_resource(Theirs(OutsideTick::Unknown))
        .follow_clock(|theirs: Res<Theirs>| theirs.0);
}

#[test]
fn both_sides_run_to_the_outside_tick() {
    let mut pair = Pair::connected();
    follow(&mut pair.server);
    follow(&mut pair.client);
    for tick in 100..200 {
        pair.server.insert_resource(Theirs(OutsideTick::At(tick)));
        pair.client
            .insert_resource(Theirs(OutsideTick::At(tick + 12)));
        pair.frames(1);
        assert_eq!(
            (pair.server.gas().now(), pair.client.gas().now()),
            (tick, tick + 12)
        );
    }
}

#[test]
fn a_replayed_step_has_no_tick_and_no_calls() {
    let mut app = app();
    let orc = app.spawn(hero());
    follow(&mut app);
    app.add_systems(
        FixedUpdate,
        (move |mut gas: Gas| gas.apply(HIT, orc)).after(GasSystems::Tick),
    );
    let start = app.gas().now();
    app.insert_resource(Theirs(OutsideTick::Replaying))
        .frames(5);
    assert_eq!(
        (app.gas().now(), app.value(orc, Vitals::HEALTH)),
        (start, 100.0)
    );
    app.act(move |gas| gas.apply(HIT, orc));
    app.insert_resource(Theirs(OutsideTick::At(start + 1)))
        .frames(1);
    assert_eq!(
        (app.gas().now(), app.value(orc, Vitals::HEALTH)),
        (start + 1, 80.0)
    );
}
