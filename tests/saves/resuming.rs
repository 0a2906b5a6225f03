//! A loaded world, a clone and a reloaded world go on as the original does.

use crate::game::*;

#[test]
fn copies_made_at_any_tick_go_on_exactly_as_the_original() -> Outcome {
    for seed in 0..40 {
        let (mut original, mut player) = brawl(seed, seed * 37 % 200)?;
        let bytes = original.save()?;
        let mut reloaded = original.clone();
        reloaded.reload(schema())?;
        let copies = [
            ("loaded", World::load(schema(), &bytes)?),
            ("cloned", original.clone()),
            ("reloaded", reloaded),
        ];
        let mut copies = copies.map(|(how, copy)| (how, copy, player.clone()));
        for (how, copy, _) in &copies {
            assert!(
                copy.save()? == bytes,
                "seed {seed}: {how}, it saves otherwise"
            );
        }
        for _ in 0..80 {
            let expected = (player.step(&mut original), story(&mut original));
            let hash = original
                .now()
                .is_multiple_of(8)
                .then(|| original.state_hash());
            for (how, copy, player) in &mut copies {
                let at = format!("seed {seed}, {how}, tick {}", original.now());
                assert_eq!((player.step(copy), story(copy)), expected, "{at}");
                assert!(hash.is_none_or(|hash| hash == copy.state_hash()), "{at}");
            }
        }
    }
    Ok(())
}

#[test]
fn handles_stay_good_and_stale_ones_stay_stale() -> Outcome {
    let (mut w, hero, foe) = duel()?;
    let old = w
        .apply(Spec::new(AURA).with_source(hero), hero)?
        .handle()
        .unwrap();
    let burn = w.apply(BURN, hero)?.handle().unwrap();
    w.remove_effect(old)?;
    let cast = w.activate::<Bolt>(hero)?;
    let grant = w.grant::<Flurry>(hero)?;
    let cue = w.add_cue(hero, tag::CUE_GLOW)?;
    let play = w.play_montage(hero, SWING)?.handle();
    w.despawn(foe)?;

    let mut w = World::load(schema(), &w.save()?)?;
    assert_eq!(w.drain_events().count(), 0);
    let heir = fighter(&mut w)?;
    assert!(heir != foe && !w.contains(foe));
    assert!(matches!(w.effect(old), Err(Error::StaleEffect { .. })));
    assert_eq!(*w.effect(burn)?.id(), BURN);
    w.remove_effect(burn)?;
    w.cancel(cast)?;
    w.revoke(grant)?;
    w.remove_cue(cue)?;
    w.stop_montage(play)?;
    let hero = w.actor(hero)?;
    assert_eq!(
        (
            hero.running().count(),
            hero.cues().count(),
            hero.grants().count()
        ),
        (0, 0, 4)
    );
    assert!(hero.montage(0).is_none_or(|pose| pose.stopped));
    Ok(())
}

#[test]
fn the_hash_tells_apart_worlds_that_differ_in_any_one_thing() -> Outcome {
    let (w, hero, _) = duel()?;
    let changes: [Call; 12] = [
        &|_| Ok(()),
        &|w| {
            w.tick();
            Ok(())
        },
        &|w| w.random().map(drop),
        &|w| w.set_base(hero, Vitals::MANA, 99.0),
        &|w| w.add_tag(hero, tag::STATE_WET),
        &|w| w.add_local_tag(hero, tag::STATE_WET),
        &|w| w.apply(WARD, hero).map(drop),
        &|w| w.press(hero, 9),
        &|w| w.block_input(hero, 9, true),
        &|w| w.set_avatar(hero, Some(1)),
        &|w| w.remove_component::<Journal>(hero),
        &|w| w.despawn(hero),
    ];
    let mut hashes = std::collections::BTreeSet::new();
    for (i, change) in changes.iter().enumerate() {
        let mut w = w.clone();
        change(&mut w)?;
        assert!(hashes.insert(w.state_hash()), "change {i}");
    }
    let (mut twin, ..) = duel()?;
    twin.drain_events().for_each(drop);
    assert_eq!(twin.state_hash(), w.state_hash());
    Ok(())
}
