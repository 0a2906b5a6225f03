//! Saves of each format, and an export, which every release must open and play on to the same end.
//!
//! Each file is its `stage` function's world, saved. Never write one again: players have files like
//! it. To add one, list it here and run these tests once with `GAS_NEW_FIXTURES=1`, which writes
//! those that are missing. Values are worked out from the rules. The hashes are recorded from a run,
//! and hold every build, profile and machine to that result.

use gas_net::sim::{Conditions, Harness, Side};

use crate::game::*;

pub(crate) struct Fixture {
    pub(crate) name: &'static str,
    stage: fn() -> Outcome<Vec<u8>>,
}

pub(crate) const EFFECTS: Fixture = Fixture {
    name: "effects",
    stage: || Ok(stage_effects()?.save()?),
};
const TASKS: Fixture = Fixture {
    name: "tasks",
    stage: || Ok(stage_tasks()?.save()?),
};
const BRAWL: Fixture = Fixture {
    name: "brawl",
    stage: || Ok(brawl(1, 150)?.0.save()?),
};
const SERVER: Fixture = Fixture {
    name: "server",
    stage: || Ok(stage_server()?.save()?),
};
const EFFECTS_2: Fixture = Fixture {
    name: "effects-2",
    ..EFFECTS
};
const TASKS_2: Fixture = Fixture {
    name: "tasks-2",
    ..TASKS
};
/// The two actors of [`EFFECTS`], exported.
pub(crate) const PARTY: Fixture = Fixture {
    name: "party",
    stage: || {
        let w = stage_effects()?;
        Ok(w.export(&cast(&w)[..2])?)
    },
};
/// Those of format 1.
pub(crate) const ALL: [Fixture; 4] = [EFFECTS, TASKS, BRAWL, SERVER];

impl Fixture {
    pub(crate) fn bytes(&self) -> Vec<u8> {
        static WRITING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _one_at_a_time = WRITING.lock();
        let path = format!(
            "{}/saves/fixtures/{}.gas",
            env!("CARGO_MANIFEST_DIR"),
            self.name
        );
        if std::env::var_os("GAS_NEW_FIXTURES").is_some() && !std::fs::exists(&path).unwrap() {
            std::fs::write(&path, (self.stage)().unwrap()).unwrap();
        }
        std::fs::read(&path).expect(&path)
    }

    pub(crate) fn load(&self) -> Outcome<World> {
        Ok(World::load(schema(), &self.bytes())?)
    }
}

/// A world's first three actors, with repeats if it has fewer.
pub(crate) fn cast(w: &World) -> [ActorId; 3] {
    let actors: Vec<_> = w.actors().map(|actor| actor.id()).collect();
    std::array::from_fn(|i| actors[i % actors.len()])
}

/// Ten ticks after effects of every kind were applied.
fn stage_effects() -> Outcome<World> {
    let (mut w, hero, foe) = duel()?;
    let ghost = fighter(&mut w)?;
    w.set_base(ghost, Stats::POWER, 6.0)?;
    w.apply(Spec::new(AURA).with_source(ghost), foe)?;
    w.despawn(ghost)?;
    w.apply(Spec::new(AURA).with_source(foe), hero)?;
    w.apply(BURN, hero)?;
    w.apply(VENOM, foe)?;
    w.apply(elixir(25.0), hero)?;
    w.add_tag(foe, tag::STATE_WET)?;
    w.apply(BURN, foe)?;
    w.activate_with::<Bolt>(hero, foe)?;
    run_to(&mut w, 4);
    w.apply(VENOM, foe)?;
    w.grant_bundle(hero, KIT)?;
    w.set_base(hero, Stats::POWER, 50.0)?;
    run_to(&mut w, 10);
    Ok(w)
}

#[test]
fn saved_effects_run_on_by_the_rules() -> Outcome {
    assert_eq!(effects_run_on(EFFECTS.load()?)?, 5_710_097_978_329_852_913);
    effects_run_on(EFFECTS_2.load()?)?;
    let mut w = World::new(schema());
    run_to(&mut w, 10);
    w.import(&PARTY.bytes()).ids()?;
    effects_run_on(w).map(drop)
}

fn effects_run_on(mut w: World) -> Outcome<u64> {
    let [hero, foe, _] = cast(&w);
    assert_eq!((w.now(), w.actors().count()), (10, 2));
    let speed = |tick| w.actor(hero)?.value_at(Vitals::SPEED, tick);
    assert_eq!([speed(3)?, speed(4)?], [10.0, 15.0]);
    assert_eq!(
        w.component::<FastArray<Gem>>(hero)?
            .values()
            .collect::<Vec<_>>(),
        [&Gem(1), &Gem(2)]
    );
    assert_eq!(w.value(hero, Staff::CHARGE)?, 3.0);

    // The hero's armour is the foe's power, 10 less its venom, and 3 for the stance while it casts.
    // The foe keeps the 6 of a source that is gone. The bolt deals the 10 that it captured.
    let watched = [
        (hero, Vitals::HEALTH),
        (hero, Vitals::MAX_HEALTH),
        (hero, Stats::WEIGHT),
        (hero, Vitals::SPEED),
        (foe, Vitals::HEALTH),
        (foe, Stats::ARMOUR),
    ];
    for (tick, expected) in [
        (12, [100.0, 125.0, 22.0, 15.0, 100.0, 6.0]),
        (13, [98.0, 125.0, 22.0, 15.0, 100.0, 6.0]),
        (20, [98.0, 125.0, 16.0, 15.0, 90.0, 6.0]),
        (34, [96.0, 125.0, 16.0, 10.0, 90.0, 6.0]),
        (40, [94.0, 125.0, 18.0, 10.0, 90.0, 6.0]),
        (44, [94.0, 125.0, 20.0, 10.0, 90.0, 6.0]),
        (60, [92.0, 100.0, 20.0, 10.0, 88.0, 6.0]),
        (90, [92.0, 100.0, 0.0, 10.0, 88.0, 0.0]),
    ] {
        run_to(&mut w, tick);
        assert_eq!(
            watched.map(|(actor, attribute)| w.value(actor, attribute).unwrap()),
            expected,
            "tick {tick}"
        );
        if tick == 44 {
            // Dry in time for the last period of its burn.
            w.remove_tag(foe, tag::STATE_WET)?;
        }
    }
    assert_eq!(journal(&mut w, hero), ["20 bolt 1"]);
    w.revoke_bundle(hero, KIT)?;
    assert!(w.value(hero, Staff::CHARGE).is_err());
    Ok(w.state_hash())
}

/// Twelve ticks into every built-in task that waits in a world with no clients.
fn stage_tasks() -> Outcome<World> {
    let (mut w, hero, foe) = duel()?;
    let runner = fighter(&mut w)?;
    w.apply(WARD, hero)?;
    w.activate_with::<Vigil>(hero, foe)?;
    w.supply_target(
        hero,
        TargetData::from([1.0, 2.0, 3.0])
            .with_actor(foe)
            .with_custom(&Gem(5)),
    )?;
    w.press(runner, 1)?;
    w.press(runner, 0)?;
    w.release(runner, 0)?;
    (0..12).for_each(|_| w.with(&mut Field::default()).tick());
    // Too early, so it is buffered. It stays held.
    w.press(runner, 0)?;
    Ok(w)
}

#[test]
fn saved_motions_montages_and_presses_run_on_by_the_rules() -> Outcome {
    assert_eq!(motions_run_on(TASKS.load()?)?, 8_587_258_909_112_139_040);
    motions_run_on(TASKS_2.load()?).map(drop)
}

fn motions_run_on(mut w: World) -> Outcome<u64> {
    let mut field = Field::default();
    let [.., runner] = cast(&w);
    assert!(w.actor(runner)?.is_held(0));
    w.with(&mut field).tick();
    // The thirteenth of sixteen steps. The jump's height is 4 × 4t(1 − t), and four steps remain to the goal.
    assert_eq!(
        field.0,
        [
            [1.0, 0.0, 0.0],
            [0.0, 2.0, -0.5625],
            [0.0, 0.0, 2.0],
            [0.0, 0.0, 2.0]
        ]
    );
    (13..50).for_each(|_| w.with(&mut field).tick());
    assert_eq!(field.0.len(), 4 * 4);
    let expected = [
        "5 open",
        "16 arrive",
        "16 arrive",
        "16 arrive",
        "16 arrive",
        "18 close",
        "22 strike",
        "40 done",
        "45 open",
    ];
    assert_eq!(journal(&mut w, runner), expected);
    Ok(w.state_hash())
}

#[test]
fn each_saved_task_fires_for_its_own_cause() -> Outcome {
    assert_eq!(tasks_fire(TASKS.load()?)?, 7_426_865_482_074_351_553);
    tasks_fire(TASKS_2.load()?).map(drop)
}

fn tasks_fire(mut w: World) -> Outcome<u64> {
    let [hero, foe, runner] = cast(&w);
    w.despawn(runner)?;
    assert_eq!(journal(&mut w, hero), ["8 repeat 1"]);
    let ping = |magnitude| GameplayEvent::new(tag::EVENT_PING).with_magnitude(magnitude);
    let causes: [(Call, &[&str]); 14] = [
        (&|w| w.press(hero, 2), &["12 input after 12"]),
        (&|w| w.release(hero, 2), &["12 input after 0"]),
        (
            &|w| w.confirm(hero),
            &["12 confirm", "12 aimed Some([1.0, 2.0, 3.0]) Some(Gem(5))"],
        ),
        (&|w| w.send_event(hero, ping(1.0)), &["12 ping 1"]),
        (&|w| w.send_event(hero, ping(2.0)), &["12 ping 2"]),
        (&|w| w.add_tag(foe, tag::STATE_MARKED), &["12 added"]),
        (&|w| w.add_tag(foe, tag::STATE_WET), &["12 query"]),
        (&|w| w.set_base(foe, Vitals::HEALTH, 50.0), &["12 low"]),
        (&|w| w.set_base(foe, Stats::POWER, 20.0), &["12 strong"]),
        (&|w| w.apply(HASTE, foe).map(drop), &["12 applied"]),
        (
            &|w| w.apply(STUN, hero).map(drop).or(Ok(())),
            &["12 blocked"],
        ),
        (&|w| w.remove_effects(hero, WARD).map(drop), &["12 removed"]),
        (&|w| w.apply(VENOM, hero).map(drop), &["12 stacked"]),
        (
            &|w| w.activate::<Bolt>(foe).map(drop),
            &["12 activated", "12 mana", "12 committed"],
        ),
    ];
    for (cause, expected) in causes {
        cause(&mut w)?;
        assert_eq!(journal(&mut w, hero), expected);
    }
    // The second venom ends at 52, which is the last change to the hero's attributes.
    run_to(&mut w, 100);
    assert_eq!(
        journal(&mut w, hero),
        [
            "15 repeat 2",
            "23 repeat 3",
            "52 ended",
            "70 delay",
            "80 timeout",
            "97 calm"
        ]
    );
    assert_eq!(w.actor(hero)?.running().count(), 0);
    Ok(w.state_hash())
}

/// A server whose ability has just begun to wait for a client.
fn stage_server() -> Outcome<World> {
    let mut net = Harness::new(World::new(schema()), Conditions::default(), 1);
    let player = net.join();
    let hero = fighter(net.world_mut(Side::Server))?;
    net.world_mut(Side::Server).set_owner(hero, Some(player))?;
    net.world_mut(Side::Server).grant::<Greet>(hero)?;
    net.run(30);
    assert!(matches!(net.world(player).save(), Err(Error::NotAuthority)));
    net.world_mut(Side::Server).activate::<Greet>(hero)?;
    Ok(World::load(schema(), &net.world(Side::Server).save()?)?)
}

#[test]
fn a_saved_wait_for_a_client_times_out() -> Outcome {
    for mut w in [SERVER.load()?, stage_server()?] {
        let [hero, ..] = cast(&w);
        assert!(w.actor(hero)?.owner().is_some());
        let waits: Vec<_> = w
            .actor(hero)?
            .running()
            .flat_map(|running| running.waiting())
            .collect();
        assert_eq!(waits, [("gas.sync", "meet")]);
        (0..3600).for_each(|_| w.tick());
        assert!(w.drain_events().any(|event| matches!(event, Event::Failed { error, .. } if matches!(*error, Error::TimedOut))));
        assert_eq!(
            (
                w.actor(hero)?.running().count(),
                journal(&mut w, hero).len()
            ),
            (0, 0)
        );
    }
    Ok(())
}

#[test]
fn a_saved_brawl_plays_on_to_the_same_state_in_every_build() -> Outcome {
    let mut w = BRAWL.load()?;
    let mut player = Player::new(2, cast(&w));
    (0..300).for_each(|_| _ = player.step(&mut w));
    assert_eq!(w.state_hash(), 11_508_502_699_706_160_434);
    Ok(())
}

#[test]
fn an_old_save_is_written_in_the_present_format_and_opens_as_the_same_world() -> Outcome {
    for fixture in ALL {
        let old = fixture.load()?;
        let save = old.save()?;
        assert_eq!((fixture.bytes()[8], save[8]), (1, 2), "{}", fixture.name);
        let new = World::load(schema(), &save)?;
        assert_eq!(new.state_hash(), old.state_hash(), "{}", fixture.name);
        assert!(new.save()? == save, "{}", fixture.name);
    }
    Ok(())
}
