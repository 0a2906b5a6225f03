//! The borrowed engine.

use gas_core::SpawnHandle;
use gas_core::task::Spawn;

use crate::support::*;

struct Overlap {
    radius: f32,
}

impl Request for Overlap {
    const NAME: &str = "Overlap";
    type Answer = Vec<ActorId>;
}

/// A host that only borrows the engine's state.
struct Physics<'a> {
    distances: &'a [(ActorId, f32)],
    spawned: &'a mut Vec<Spawn>,
}

impl Host for Physics<'_> {
    fn answer(&mut self, ask: &mut Ask) {
        ask.on(|Overlap { radius }| {
            let near = self.distances.iter().filter(|body| body.1 <= radius);
            near.map(|body| body.0).collect()
        })
        .on(|spawn: Spawn| self.spawned.push(spawn));
    }
}

ability!(#[gas(trigger(tag_added = tag::STATE_STUNNED))] Nova {
    fn activate(cx) { Self::blast(&mut Self, cx)?; cx.wait_delay(ticks(1.0)).then(Self::BLAST); }
    fn blast(cx) { let near = cx.ask(Overlap { radius: 5.0 })?; cx.apply(WOUND, near)?; }
});

#[test]
fn any_call_can_lend_the_host_to_what_it_sets_off() -> Outcome {
    let (mut w, hero, foe) = duel!(Nova);
    let far = w.spawn().with(Vitals::default()).id()?;
    let mut physics = Physics {
        distances: &[(foe, 5.0), (far, 6.0)],
        spawned: &mut Vec::new(),
    };
    w.with(&mut physics).apply(STUN, hero)?;
    w.with(&mut physics).tick();
    assert_eq!(
        [w.value(foe, Vitals::HEALTH)?, w.value(far, Vitals::HEALTH)?],
        [80.0, 100.0]
    );
    Ok(())
}

#[test]
fn an_unanswered_request_is_an_error_that_names_it() -> Outcome {
    let (mut w, hero, _) = duel!(Nova);
    assert_is!(
        w.activate::<Nova>(hero),
        Err(Error::Unanswered {
            request: "Overlap",
            ..
        })
    );
    w.apply(STUN, hero)?;
    assert_is!(
        &failures(&mut w)[..],
        [Error::Unanswered {
            request: "Overlap",
            ..
        }]
    );
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[test]
fn the_first_answer_stands() -> Outcome {
    struct Torn(ActorId);
    impl Host for Torn {
        fn answer(&mut self, ask: &mut Ask) {
            ask.on(|_: Overlap| vec![self.0])
                .on(|_: Overlap| Vec::new());
        }
    }
    let (mut w, hero, foe) = duel!(Nova);
    w.with(&mut Torn(foe)).activate::<Nova>(hero)?;
    assert_eq!(w.value(foe, Vitals::HEALTH)?, 90.0);
    Ok(())
}

#[test]
fn each_spawn_reaches_the_engine_with_its_payload_and_a_handle_of_its_own() -> Outcome {
    ability!(Volley {
        fn activate(cx) { cx.spawn(&Element(1))?; cx.wait_spawn(&Element(2)).then(Self::FLYING); }
        fn flying(cx, arrow: SpawnHandle) { note(cx, arrow); }
    });
    let ((mut w, hero, _), mut spawned) = (duel!(Volley), Vec::new());
    w.with(&mut Physics {
        distances: &[],
        spawned: &mut spawned,
    })
    .activate::<Volley>(hero)?;
    let seen: Vec<_> = spawned
        .iter()
        .map(|spawn| (spawn.what.get(), spawn.handle.actor(), spawn.predicted))
        .collect();
    assert_eq!(
        seen,
        [
            (Some(Element(1)), hero, false),
            (Some(Element(2)), hero, false)
        ]
    );
    assert_ne!(spawned[0].handle, spawned[1].handle);
    assert_eq!(notes(), [format!("0 {}", spawned[1].handle)]);
    Ok(())
}
