//! However and whenever an ability ends, nothing of it is left.

use std::collections::HashMap;

use gas_core::{Exclusive, Instancing, NetPolicy};
use proptest::prelude::{ProptestConfig, any, prop, proptest};
use proptest::test_runner::RngSeed;

use crate::support::*;

/// The ways out that a step can take, by the magnitude of the event that it hears.
const OWN_WAYS_OUT: u8 = 7;

ability!(
    #[gas(tags(tag::ABILITY_SPELL), owned_tags(tag::STATE_CASTING), blocks(tag::ABILITY_MELEE))]
    #[gas(cancelled_by(tag::STATE_STUNNED), input = 1)]
    Hoarder {
        fn activate(cx) { Self::hoard(&mut Self, cx)?; cx.stay(); }
        fn hoard(cx) {
            note(cx, cx.handle());
            let other = cx.target().actor().filter(|&other| cx.actor(other).is_ok());
            cx.apply(STANCE, other)?;
            cx.apply_self(STANCE)?;
            cx.add_cue(tag::CUE_GLOW)?;
            let (slot, delay) = (u8::from(cx.random() < 0.5), ticks(f64::from(1.0 + 12.0 * cx.random())));
            cx.wait_montage(Play::new(SWING).slot(slot)).then(Self::IDLE);
            cx.wait_delay(delay).racing().then(Self::HOARD);
            cx.wait_confirm().racing().timeout(secs(1.0), Self::IDLE).then(Self::HOARD);
            cx.wait_release().then(Self::IDLE);
            cx.wait_event(tag::EVENT_PING).then(Self::LEAVE);
            let watched = other.unwrap_or(cx.owner_id());
            cx.wait_tag_removed(tag::STATE_ARMED).on(watched).repeat().then(Self::IDLE);
        }
        fn idle(cx) { note(cx, cx.handle()); }
        fn leave(cx, event: GameplayEvent) {
            Self::hoard(&mut Self, cx)?;
            match event.magnitude() as u8 {
                0 => cx.end()?,
                1 => cx.cancel()?,
                2 => Err(Error::custom("failed"))?,
                3 => cx.revoke(cx.grant_handle())?,
                4 => cx.despawn(cx.owner_id()),
                5 => _ = cx.apply_self(STUN)?,
                _ => cx.set_cancellable(false),
            }
        }
        fn on_end(cx, cancelled: bool) { if cancelled { Self::hoard(&mut Self, cx)?; } }
    }
);
instant!(
    #[gas(tags(tag::ABILITY_MELEE))]
    Jab
);
instant!(
    #[gas(exclusive = replaceable, cancels(tag::ABILITY_SPELL))]
    Dodge
);

/// Follows the events, and checks that whatever begins ends exactly once.
#[derive(Default)]
struct Ledger {
    activations: Vec<ActivationHandle>,
    open: HashMap<(ActorId, &'static str), i32>,
}

impl Ledger {
    fn read(&mut self, w: &mut World) {
        let mut alive: Vec<_> = self.activations.iter().map(ToString::to_string).collect();
        for event in w.drain_events() {
            let (what, change) = match event {
                Event::AbilityActivated { activation, .. } => {
                    self.activations.push(activation);
                    alive.push(activation.to_string());
                    ("activation", 1)
                }
                Event::AbilityEnded { activation, .. } => {
                    let position = self
                        .activations
                        .iter()
                        .position(|&other| other == activation);
                    self.activations.remove(position.expect("it ends once"));
                    ("activation", -1)
                }
                Event::Cue {
                    phase: CuePhase::WhileActive,
                    ..
                } => ("cue", 1),
                Event::Cue {
                    phase: CuePhase::Removed,
                    ..
                } => ("cue", -1),
                Event::Montage {
                    signal: MontageSignal::Started,
                    ..
                } => ("montage", 1),
                Event::Montage { signal, .. } if signal.is_end() => ("montage", -1),
                Event::Montage {
                    signal: MontageSignal::WindowOpened(_),
                    ..
                } => ("window", 1),
                Event::Montage {
                    signal: MontageSignal::WindowClosed(_),
                    ..
                } => ("window", -1),
                Event::Failed { ref error, .. } => {
                    assert_is!(&**error, Error::Custom { .. } | Error::StaleGrant { .. });
                    continue;
                }
                _ => continue,
            };
            let count = self.open.entry((event.actor().unwrap(), what)).or_default();
            *count += change;
            assert!(*count >= 0, "a {what} ended that had not begun");
        }
        for line in notes().iter().filter(|line| line.contains("activation")) {
            assert!(
                alive.iter().any(|handle| line.ends_with(handle)),
                "{line} ran after its end"
            );
        }
    }

    /// Checks every actor that runs nothing, and those that are gone.
    fn check(&self, w: &World) -> Outcome {
        for (&(actor, what), &count) in &self.open {
            let busy = self
                .activations
                .iter()
                .any(|activation| activation.actor() == actor);
            assert!(
                count == 0 || (busy && w.contains(actor)),
                "{actor} is left with a {what}"
            );
        }
        for actor in w.actors() {
            assert_eq!(
                actor.tag_count(tag::STATE_CASTING) as usize,
                actor.running().count()
            );
            for effect in actor.find_effects(STANCE) {
                assert!(
                    self.activations
                        .iter()
                        .any(|by| Some(by.actor()) == effect.spec().source())
                );
            }
            if actor.running().next().is_none() {
                assert_eq!(actor.cues().count(), 0);
                assert!(
                    [0, 1]
                        .iter()
                        .all(|&slot| actor.montage(slot).is_none_or(|pose| pose.stopped))
                );
                w.can_activate::<Jab>(actor.id())?;
            }
        }
        Ok(())
    }
}

fn act(
    w: &mut World,
    (me, other): (ActorId, ActorId),
    what: u8,
    n: u8,
    ledger: &Ledger,
) -> Outcome {
    let chosen = ledger
        .activations
        .get(usize::from(n) % ledger.activations.len().max(1));
    let grant = w
        .actor(me)?
        .ability::<Hoarder>()
        .map(|grant| grant.handle());
    match (what % 20, chosen, grant) {
        (_, _, Err(_)) => w.grant::<Hoarder>(me).map(drop),
        (0..=3, ..) => w.activate_with::<Hoarder>(me, other).map(drop),
        (4, ..) if n.is_multiple_of(2) => w.press(me, 1),
        (4, ..) => w.release(me, 1),
        (5, ..) => w.confirm(me),
        (6..=8, ..) => w.send_event(
            me,
            GameplayEvent::new(tag::EVENT_PING).with_magnitude((n % OWN_WAYS_OUT).into()),
        ),
        (9, Some(&activation), _) => w.end(activation),
        (10, Some(&activation), _) => w.cancel(activation),
        (11, _, Ok(grant)) => w.revoke(grant),
        (12, ..) => w.despawn(me),
        (13, ..) => w.set_avatar(me, (n > 50).then_some(n.into())),
        (14, ..) => w.apply(STUN, me).map(drop),
        (15, ..) => w.activate::<Dodge>(me).map(drop),
        _ => {
            run(w, u32::from(n % 12));
            Ok(())
        }
    }
}

fn play(variant: u8, moves: &[(bool, u8, u8)]) -> Outcome {
    let tuned = schema().tune(Hoarder::ID, move |def| match variant % 5 {
        0 => def,
        1 => def.retriggerable(),
        2 => def.instancing(Instancing::PerActivation),
        3 => def.exclusive(Exclusive::Replaceable),
        _ => def.net(NetPolicy::LocalOnly),
    });
    let (mut w, hero, foe) = duel!(@ tuned => Hoarder, Jab, Dodge);
    w.despawn(foe)?;
    let (mut pair, mut ledger) = ([hero, foe], Ledger::default());
    for &(second, what, n) in moves {
        let (me, other) = (usize::from(second), usize::from(!second));
        if !w.contains(pair[me]) {
            pair[me] = w
                .spawn()
                .grant::<Hoarder>()
                .grant::<Jab>()
                .grant::<Dodge>()
                .id()?;
        }
        assert_is!(
            act(&mut w, (pair[me], pair[other]), what, n, &ledger),
            Ok(()) | Err(Error::Refused(_))
        );
        ledger.read(&mut w);
        ledger.check(&w)?;
    }
    ledger
        .activations
        .iter()
        .try_for_each(|&activation| w.end(activation))?;
    ledger.read(&mut w);
    assert_eq!(ledger.activations, []);
    ledger.check(&w)?;

    // With nothing running, nothing may answer time or input.
    for actor in pair
        .into_iter()
        .filter(|&actor| w.contains(actor))
        .collect::<Vec<_>>()
    {
        w.release(actor, 1)?;
        w.confirm(actor)?;
        w.send_event(actor, tag::EVENT_PING)?;
    }
    run(&mut w, 70);
    assert_eq!(notes(), NOTHING);
    assert!(
        w.drain_events()
            .all(|event| !matches!(event, Event::Montage { .. } | Event::Cue { .. }))
    );
    assert!(
        w.actors()
            .all(|actor| actor.tags().count() + actor.effects().count() == 0)
    );
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_way_out_leaves_a_task_tag_block_cue_effect_or_montage(variant: u8, moves in prop::collection::vec(any::<(bool, u8, u8)>(), 1..60)) {
        play(variant, &moves)?;
    }
}
