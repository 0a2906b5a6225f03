//! Cues from effects, abilities and the game.

use CuePhase::{Executed, OnActive, Removed, WhileActive};
use gas_core::CueHandlers;

use crate::support::*;

fn cues(w: &mut World) -> Vec<(ActorId, CuePhase, Cue)> {
    let cue = |event| match event {
        Event::Cue {
            actor, phase, cue, ..
        } => Some((actor, phase, cue)),
        _ => None,
    };
    w.drain_events().filter_map(cue).collect()
}

fn phases(w: &mut World) -> Vec<CuePhase> {
    cues(w).into_iter().map(|cue| cue.1).collect()
}

#[test]
fn a_periodic_effects_cue_starts_fires_each_period_and_is_removed_once() -> Outcome {
    let burn = Effect::timed(ticks(4.0))
        .period(ticks(2.0))
        .add(Vitals::HEALTH, -1.0)
        .cue(tag::CUE_FIRE);
    let burn = Spec::define("Burn", burn.stacking(Stacking::by_target(2)));
    let (mut w, hero, _) = duel!();
    w.apply(&burn, hero)?;
    w.apply(&burn, hero)?;
    assert_eq!(w.actor(hero)?.cues().count(), 1);
    run(&mut w, 9);
    assert_eq!(
        phases(&mut w),
        [OnActive, WhileActive, Executed, Executed, Removed]
    );
    Ok(())
}

#[test]
fn a_cue_is_off_while_its_effect_is_and_goes_once_with_its_actor() -> Outcome {
    let glow = Effect::infinite()
        .ongoing(TagQuery::none([tag::STATE_STUNNED]))
        .cue(tag::CUE_GLOW);
    let (mut w, hero, _) = duel!();
    w.apply(Spec::define("Glow", glow), hero)?;
    w.apply(STUN, hero)?;
    run(&mut w, 10);
    w.despawn(hero)?;
    assert_eq!(phases(&mut w), [OnActive, WhileActive, Removed].repeat(2));
    Ok(())
}

#[test]
fn an_instant_effects_cue_carries_its_context() -> Outcome {
    let blast = Spec::define(
        "Blast",
        Effect::instant()
            .add(Vitals::HEALTH, -7.0)
            .cue(tag::CUE_FIRE_BIG),
    );
    let (mut w, hero, foe) = duel!();
    let hit = Hit::new(Some(foe), [1.0, 2.0, 3.0], [0.0; 3]);
    w.apply(
        blast
            .with_source(hero)
            .with_level(4.0)
            .with_hit(hit)
            .with_payload(&Element(9)),
        foe,
    )?;
    let expected = Cue::new(tag::CUE_FIRE_BIG)
        .with_instigator(hero)
        .with_magnitude(-7.0)
        .with_level(4.0)
        .with_location(hit.point)
        .with_payload(&Element(9));
    assert_eq!(cues(&mut w), [(foe, Executed, expected)]);
    Ok(())
}

#[test]
fn a_handler_is_found_by_the_tag_or_its_nearest_parent() {
    let (w, ..) = duel!();
    let mut handlers = CueHandlers::new()
        .on(tag::CUE, "any")
        .on(tag::CUE_FIRE, "fire");
    let found = [tag::CUE_FIRE_BIG, tag::CUE_FIRE, tag::CUE_GLOW, tag::STATE]
        .map(|tag| handlers.find(w.schema(), tag).copied());
    assert_eq!(found, [Some("fire"), Some("fire"), Some("any"), None]);
}

#[test]
fn the_game_fires_adds_and_removes_cues_shared_or_local() -> Outcome {
    let (mut w, hero, _) = duel!();
    for cue in [Cue::new(tag::CUE_GLOW), Cue::new(tag::CUE_GLOW).local()] {
        w.fire_cue(hero, cue.clone())?;
        let lasting = w.add_cue(hero, cue)?;
        w.remove_cue(lasting)?;
        w.remove_cue(lasting)?;
        assert_eq!(phases(&mut w), [Executed, OnActive, WhileActive, Removed]);
    }
    Ok(())
}

#[test]
fn an_abilitys_cues_come_from_its_owner_at_its_level_and_end_with_it() -> Outcome {
    ability!(Shine {
        fn activate(cx) {
            cx.fire_cue_on(cx.target().actor().unwrap(), tag::CUE_FIRE)?;
            let early = cx.add_cue(tag::CUE_FIRE)?;
            cx.remove_cue(early)?;
            for _ in 0..9 { cx.add_cue(Cue::new(tag::CUE_GLOW).local())?; }
            cx.stay();
        }
    });
    let (mut w, hero, foe) = duel!(Shine);
    w.set_level(w.actor(hero)?.ability::<Shine>()?.handle(), 3.0)?;
    w.activate_with::<Shine>(hero, foe)?;
    assert_eq!(
        cues(&mut w)[0],
        (
            foe,
            Executed,
            Cue::new(tag::CUE_FIRE)
                .with_instigator(hero)
                .with_level(3.0)
        )
    );
    w.cancel_all(hero)?;
    assert_eq!(phases(&mut w), [Removed; 9]);
    Ok(())
}
