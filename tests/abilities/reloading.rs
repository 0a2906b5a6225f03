//! Running abilities, cues and montages, through a save or a change of schema.

use gas_core::CuePhase::*;

use crate::support::*;

const HEX: EffectId = EffectId::new("Hex");

fn loaded(w: &World) -> World {
    World::load(w.schema().clone(), &w.save().unwrap()).unwrap()
}

#[test]
fn abilities_hear_of_the_tags_that_a_reload_changes() -> Outcome {
    lasting!(
        #[gas(trigger(tag_present = tag::STATE_STUNNED))]
        Dazed
    );
    lasting!(
        #[gas(trigger(tag_present = tag::STATE_UNDEAD))]
        Rotting
    );
    ability!(Struggle {
        fn activate(cx) { cx.wait_tag_removed(tag::STATE_STUNNED).then(Self::FREE); }
        fn free(cx) { note(cx, "free"); }
    });
    let hexed = |tag| schema().effect(HEX, Effect::infinite().grants([tag]));
    let (mut w, hero, _) = duel!(@ hexed(tag::STATE_STUNNED_FROZEN) => Dazed, Rotting, Struggle);
    w.apply(HEX, hero)?;
    w.activate::<Struggle>(hero)?;
    let new = hexed(tag::STATE_UNDEAD)
        .ability::<Dazed>()
        .ability::<Rotting>();
    w.reload(new.ability::<Struggle>().build().unwrap())
        .unwrap();
    assert_eq!(running(&w, hero), ["Rotting"]);
    assert_eq!(notes(), ["0 free"]);
    Ok(())
}

#[test]
fn a_reload_ends_the_cues_that_it_takes_away_and_starts_the_new() -> Outcome {
    let hexed = |cue| schema().effect(HEX, Effect::infinite().cue(tag::CUE_FIRE_BIG).cue(cue));
    let (mut w, hero, _) = duel!(@ hexed(tag::CUE_FIRE) =>);
    w.apply(HEX, hero)?;
    story(&mut w);
    w.reload(hexed(tag::CUE_GLOW).build().unwrap()).unwrap();
    let cues = w.drain_events().filter_map(|event| match event {
        Event::Cue { phase, cue, .. } => Some((cue.tag(), phase)),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(cues),
        [
            (tag::CUE_FIRE, Removed),
            (tag::CUE_GLOW, OnActive),
            (tag::CUE_GLOW, WhileActive)
        ]
    );
    Ok(())
}

#[test]
fn a_loaded_world_ends_montages_in_the_same_order() -> Outcome {
    let (mut w, hero, _) = duel!();
    w.play_montage(hero, Play::new(SWING).slot(1))?;
    run(&mut w, 5);
    w.play_montage(hero, Play::new(SWING).slot(0))?;
    story(&mut w);
    let mut copy = loaded(&w);
    w.despawn(hero)?;
    copy.despawn(hero)?;
    assert_eq!(story(&mut copy), story(&mut w));
    Ok(())
}

#[test]
fn an_ability_steers_the_last_of_its_montages_that_is_still_there() -> Outcome {
    ability!(Flourish {
        fn activate(cx) {
            cx.play_montage(Play::new(SWING).slot(0))?;
            cx.play_montage(Play::new(SWING).slot(1))?;
            cx.wait_delay(ticks(1.0)).then(Self::STOP);
            cx.stay();
        }
        fn stop(cx) { cx.stop_montage()?; }
    });
    let (mut w, hero, _) = duel!(Flourish);
    w.activate::<Flourish>(hero)?;
    w.play_montage(hero, Play::new(SWING).slot(1))?;
    for mut w in [loaded(&w), w] {
        w.tick();
        let actor = w.actor(hero)?;
        assert_eq!(
            [0, 1].map(|slot| actor.montage(slot).unwrap().stopped),
            [true, false]
        );
    }
    Ok(())
}

#[test]
fn a_montage_that_is_nearly_paused_just_past_a_notify_loads() -> Outcome {
    let nod = MontageId::new("Nod");
    let montage = Montage::new(ticks(9.0)).notify(tag::ANIM_STEP, ticks(2.0005));
    let (mut w, hero, _) = duel!(@ schema().montage(nod, montage) =>);
    let play = w.play_montage(hero, nod)?.handle();
    run(&mut w, 2);
    w.set_montage_rate(play, 1e-4)?;
    assert_eq!(loaded(&w).state_hash(), w.state_hash());
    Ok(())
}

#[test]
fn a_montage_that_a_cascade_put_off_loads_as_it_was() -> Outcome {
    let burst = MontageId::new("Burst");
    let notify = |montage: Montage, _| montage.notify(tag::ANIM_STEP, ticks(0.0));
    let montage = (0..70).fold(Montage::new(ticks(20.0)), notify);
    let (mut w, hero, _) = duel!(@ schema().montage(burst, montage) =>);
    assert_is!(w.play_montage(hero, burst), Err(Error::Cascade { .. }));
    story(&mut w);
    let mut copy = loaded(&w);
    w.tick();
    copy.tick();
    assert_eq!(story(&mut copy), story(&mut w));
    Ok(())
}
