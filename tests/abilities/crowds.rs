//! Many grants, watchers and held keys behave as a few do, in the same order.

use gas_core::GrantHandle;

use crate::support::*;

const MANY: usize = 100;

ability!(Counted {
    fn activate(cx) { note(cx, cx.level()); }
});

ability!(#[gas(trigger(event = tag::EVENT_PING))] Answering {
    fn activate(cx) { note(cx, cx.level()); }
});

ability!(#[gas(input = 1, trigger(input_held))] Held {
    fn activate(cx) { note(cx, cx.level()); }
});

ability!(Watching {
    fn activate(cx) {
        let foe = cx.target().actor().unwrap();
        cx.wait_event(tag::EVENT_PING).on(foe).then(Self::HEARD);
    }
    fn heard(cx) { note(cx, cx.level()); }
});

fn levels(tick: u64, levels: impl Iterator<Item = usize>) -> Vec<String> {
    levels.map(|level| format!("{tick} {level}")).collect()
}

fn at_level<A: Ability>(level: usize) -> Grant {
    Grant::new::<A>().level(level as f32)
}

/// Actors whose one grant has their number as its level.
fn crowd<A: Ability>(w: &mut World) -> Result<Vec<ActorId>, Error> {
    let spawn = |level| w.spawn().grant_with(at_level::<A>(level)).id();
    (0..MANY).map(spawn).collect()
}

#[test]
fn many_grants_keep_their_order_through_revokes_and_a_save() -> Outcome {
    let (mut w, _, foe) = duel!(Counted, Answering);
    let grant = |level| match level % 2 {
        0 => w.grant_with(foe, at_level::<Counted>(level)),
        _ => w.grant_with(foe, at_level::<Answering>(level)),
    };
    let grants: Vec<GrantHandle> = (0..MANY).map(grant).collect::<Result<_, _>>()?;
    let stays = |level: &usize| level % 5 == 3;
    for level in (0..MANY).filter(|level| !stays(level)) {
        w.revoke(grants[level])?;
        assert_is!(w.revoke(grants[level]), Err(Error::StaleGrant { .. }));
    }
    let loaded = World::load(w.schema().clone(), &w.save()?).unwrap();
    for mut w in [w, loaded] {
        for level in (0..MANY).filter(stays) {
            w.activate_grant(grants[level], None)?;
        }
        assert_eq!(notes(), levels(0, (3..MANY).step_by(5)));
        w.send_event(foe, tag::EVENT_PING)?;
        assert_eq!(notes(), levels(0, (3..MANY).step_by(10)));
        w.activate::<Counted>(foe)?;
        assert_eq!(notes(), ["0 8"]);
    }
    Ok(())
}

#[test]
fn the_watchers_that_are_left_fire_oldest_first() -> Outcome {
    let (mut w, _, foe) = duel!(Watching);
    let watchers = crowd::<Watching>(&mut w)?;
    for &watcher in watchers.iter().rev() {
        w.activate_with::<Watching>(watcher, foe)?;
    }
    for level in (0..MANY).filter(|level| level % 4 != 0) {
        w.despawn(watchers[level])?;
    }
    w.send_event(foe, tag::EVENT_PING)?;
    assert_eq!(notes(), levels(0, (0..MANY).step_by(4).rev()));
    w.send_event(foe, tag::EVENT_PING)?;
    assert_eq!(notes(), NOTHING);
    Ok(())
}

#[test]
fn held_keys_are_tried_once_a_tick_in_the_order_of_their_actors() -> Outcome {
    let (mut w, ..) = duel!(Held);
    let actors = crowd::<Held>(&mut w)?;
    for &actor in actors.iter().rev() {
        w.press(actor, 1)?;
    }
    w.release(actors[0], 1)?;
    w.despawn(actors[1])?;
    // This one takes the place of one that was holding its key.
    w.despawn(actors[2])?;
    let heir = w.spawn().grant_with(at_level::<Held>(2)).id()?;
    w.press(heir, 1)?;
    notes();
    w.tick();
    assert_eq!(notes(), levels(1, 2..MANY));
    w.press(actors[0], 1)?;
    notes();
    w.tick();
    assert_eq!(notes(), levels(2, (0..MANY).filter(|&level| level != 1)));
    Ok(())
}

ability!(Aiming {
    fn activate(cx) { cx.wait_target().then(Self::AIMED); }
    fn aimed(cx, target: TargetData) { note(cx, target.actors().count()); }
});

#[test]
fn each_of_many_targets_counts_once() -> Outcome {
    let (mut w, hero, _) = duel!(Aiming);
    let actors = crowd::<Aiming>(&mut w)?;
    w.activate::<Aiming>(hero)?;
    let twice: TargetData = actors.iter().chain(&actors).copied().collect();
    w.supply_target(hero, twice)?;
    assert_eq!(notes(), [format!("0 {MANY}")]);
    Ok(())
}
