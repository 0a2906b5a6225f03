//! What is kept: through a save, through an export, on a client and in history.

use crate::game::*;

#[test]
fn every_option_survives_a_save_and_an_export() -> Outcome {
    let (mut home, mage, _) = start(Ends::Master)?;
    let wolf = summon(&mut home, mage)?;
    home.apply(TALENT, mage)?;
    home.set_base(mage, Stats::LIFE, 30.0)?;
    home.activate_with::<Bite>(wolf, mage)?;
    run(&mut home, 15);
    home.add_tag(mage, tag::STATE_FROZEN)?;
    run(&mut home, 40);

    let saved = World::load(home.schema().clone(), &home.save()?)?;
    let mut away = World::new(home.schema().clone());
    run(&mut away, 1000);
    let copies = away.import(&home.export([mage, wolf])?).ids()?;
    for (mut world, mage, wolf) in [
        (home, mage, wolf),
        (saved, mage, wolf),
        (away, copies[0], copies[1]),
    ] {
        let report = world.actor(mage)?.to_string();
        let lines = [
            "State.Frozen, loose",
            "State.Low, while",
            "Stats.life = 25 (starts full)",
            "off: the hit needs Fire",
            "as first applied, paused",
            "remeasured",
            "Firebolt (1/2)",
            "Belt in slot 0",
        ];
        for line in lines {
            assert!(report.contains(line), "no `{line}` in {report}");
        }
        assert!(
            world
                .actor(wolf)?
                .to_string()
                .contains(&format!("pet of {mage}, with which it ends"))
        );

        world.remove_tag(mage, tag::STATE_FROZEN)?;
        world.drain_events().for_each(drop);
        let mut hits = Vec::new();
        for tick in 1..=20 {
            world.tick();
            hits.extend(world.drain_events().filter_map(|event| match event {
                Event::EffectExecuted { credit, .. } => {
                    Some((tick, credit.actor(), credit.ability()))
                }
                _ => None,
            }));
        }
        assert_eq!(hits, [5, 15].map(|tick| (tick, Some(mage), Some(Bite::ID))));
        world.set_base(mage, Stats::LIFE, 100.0)?;
        assert!(!world.has_tag(mage, tag::STATE_LOW)?);
        world.despawn(mage)?;
        assert!(!world.contains(wolf));
    }
    Ok(())
}

#[test]
fn a_client_tells_loose_tags_from_granted_ones() -> Outcome {
    let (mut net, client, mage, _) = online(rules(), Ends::Nothing)?;
    let server = net.world_mut(Side::Server);
    server.apply(
        Spec::define("Frost", Effect::infinite().grants([tag::STATE_FROZEN])),
        mage,
    )?;
    (0..2).try_for_each(|_| server.add_tag(mage, tag::STATE_FROZEN))?;
    net.run(20);
    for side in [Side::Server, client] {
        let mage = net.world(side).actor(mage)?;
        assert_eq!(
            (
                mage.tag_count(tag::STATE_FROZEN),
                mage.loose_tag_count(tag::STATE_FROZEN)
            ),
            (3, 2)
        );
    }
    Ok(())
}

#[test]
fn history_holds_a_three_second_rewind_at_128_hertz() -> Outcome {
    let mut world = World::new(rules().history(secs(3.0)).tick_rate(128).build()?);
    let [_, orc] = cast(&mut world, Ends::Nothing)?;
    for tick in 1..=500u16 {
        world.tick();
        world.set_base(orc, Stats::LIFE, f32::from(tick % 100))?;
    }
    let world = World::load(world.schema().clone(), &world.save()?)?;
    assert_eq!(world.actor(orc)?.value_at(Stats::LIFE, 500 - 384)?, 16.0);
    assert!(world.actor(orc)?.value_at(Stats::LIFE, 500 - 385).is_err());
    assert!(
        world
            .actor(orc)?
            .to_string()
            .contains("history is kept for 384 ticks")
    );
    Ok(())
}
