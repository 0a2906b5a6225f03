//! Montages with no ability: the timeline, and steering it.

use proptest::prelude::{ProptestConfig, any, prop, prop_assert, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;

use crate::support::*;

const DANCE: MontageId = MontageId::new("Dance");

/// An intro from 0, a loop from 10 with a step at 12 and a window to its end, and an outro from 20 to 30.
fn stage() -> (World, ActorId, ActorId) {
    let dance = Montage::new(ticks(30.0))
        .section("intro", ticks(0.0))
        .section("loop", ticks(10.0))
        .section("outro", ticks(20.0))
        .link("loop", Some("loop"))
        .notify(tag::ANIM_STRIKE, ticks(0.0))
        .notify(tag::ANIM_STEP, ticks(12.0))
        .window(tag::ANIM_COMBO, ticks(15.0), ticks(20.0))
        .blend(ticks(2.0), ticks(4.0));
    duel!(@ schema().montage(DANCE, dance) =>)
}

pub(crate) fn word(signal: MontageSignal) -> String {
    match signal {
        MontageSignal::Notify(tag) if tag == tag::ANIM_STEP => "step".into(),
        MontageSignal::Notify(_) => "strike".into(),
        MontageSignal::WindowOpened(_) => "open".into(),
        MontageSignal::WindowClosed(_) => "close".into(),
        other => format!("{other:?}"),
    }
}

/// The signals so far and over the next ticks, each as "tick signal".
fn signals(w: &mut World, ticks: u32) -> Vec<String> {
    let mut all = Vec::new();
    for tick in 0..=ticks {
        run(w, tick.min(1));
        while let Some(event) = w.next_event() {
            if let Event::Montage { signal, .. } = event {
                all.push(format!("{} {}", w.now(), word(signal)));
            }
        }
    }
    all
}

#[test]
fn a_montage_plays_at_its_rate_and_gives_its_length() -> Outcome {
    let (mut w, hero, _) = stage();
    assert_eq!(
        w.play_montage(hero, Play::new(SWING).rate(2.0))?
            .length()
            .ticks(),
        10
    );
    assert_eq!(
        signals(&mut w, 30),
        [
            "0 Started",
            "2 open",
            "5 strike",
            "6 close",
            "10 BlendingOut",
            "10 Completed"
        ]
    );
    Ok(())
}

#[test]
fn a_montage_starts_in_a_section_at_a_time_and_tells_the_engine_its_pose() -> Outcome {
    let (mut w, hero, _) = stage();
    let play = w
        .play_montage(
            hero,
            Play::new(DANCE).slot(2).section("loop").start(ticks(6.0)),
        )?
        .handle();
    assert_eq!(
        signals(&mut w, 7),
        ["0 Started", "0 open", "4 close", "6 step"]
    );
    let pose = w.actor(hero)?.montage(2).unwrap();
    assert_eq!(
        (pose.montage, pose.play, pose.section, pose.stopped),
        (DANCE, play, "loop", false)
    );
    assert_eq!(
        (pose.position.ticks(), pose.blend.ticks(), pose.rate),
        (13, 2, 1.0)
    );
    assert_eq!(w.actor(hero)?.montage(0), None);
    Ok(())
}

#[test]
fn playing_interrupts_its_own_slot_alone_and_closes_the_open_window() -> Outcome {
    let (mut w, hero, _) = stage();
    let first = w.play_montage(hero, SWING)?.handle();
    signals(&mut w, 5);
    w.play_montage(hero, Play::new(SWING).slot(1))?;
    assert_eq!(signals(&mut w, 0), ["5 Started"]);
    assert_ne!(w.play_montage(hero, SWING)?.handle(), first);
    w.stop_montage(first)?;
    assert_eq!(
        signals(&mut w, 0),
        ["5 close", "5 Interrupted", "5 Started"]
    );
    Ok(())
}

#[test]
fn every_notify_of_every_lap_fires_in_order_at_any_rate() -> Outcome {
    for (rate, ticks) in [(0.25, 400), (1.0, 100), (12.5, 8), (100.0, 1)] {
        let (mut w, hero, _) = stage();
        w.play_montage(hero, Play::new(DANCE).rate(rate))?;
        let heard = signals(&mut w, ticks);
        let heard: Vec<_> = heard
            .iter()
            .map(|line| line.split_once(' ').unwrap().1)
            .collect();
        assert_eq!(heard[..2], ["Started", "strike"]);
        assert_eq!(
            heard[2..],
            ["step", "open", "close"].repeat(9),
            "at rate {rate}"
        );
    }
    Ok(())
}

#[test]
fn a_jump_skips_what_lies_between_and_blending_out_comes_before_the_end() -> Outcome {
    let (mut w, hero, _) = stage();
    let play = w.play_montage(hero, DANCE)?.handle();
    signals(&mut w, 16);
    w.jump_to_section(play, "outro")?;
    assert_eq!(
        signals(&mut w, 30),
        ["16 close", "22 BlendingOut", "26 Completed"]
    );
    let pose = w.actor(hero)?.montage(0).unwrap();
    assert_eq!(
        (pose.stopped, pose.position.ticks(), pose.blend.ticks()),
        (true, 30, 4)
    );
    Ok(())
}

#[test]
fn relinking_leaves_a_loop_at_its_end() -> Outcome {
    let (mut w, hero, _) = stage();
    let play = w.play_montage(hero, DANCE)?.handle();
    signals(&mut w, 23);
    w.link_sections(play, "loop", Some("outro"))?;
    assert_eq!(
        signals(&mut w, 30),
        ["25 open", "30 close", "36 BlendingOut", "40 Completed"]
    );
    Ok(())
}

#[test]
fn a_paused_montage_goes_on_from_where_it_was() -> Outcome {
    let (mut w, hero, _) = stage();
    let play = w.play_montage(hero, SWING)?.handle();
    signals(&mut w, 6);
    w.set_montage_rate(play, 0.0)?;
    assert_eq!(signals(&mut w, 44), NOTHING);
    w.set_montage_rate(play, 0.5)?;
    assert_eq!(signals(&mut w, 8), ["58 strike"]);
    w.stop_montage(play)?;
    assert_eq!(signals(&mut w, 50), ["58 close", "58 Cancelled"]);
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn however_it_is_steered_the_signals_agree_with_the_pose(moves in prop::collection::vec(any::<(u8, u8, u8)>(), 1..20)) {
        let (mut w, hero, _) = stage();
        let play = w.play_montage(hero, DANCE)?.handle();
        let (mut open, mut ends) = (false, 0);
        let section = |n: u8| ["intro", "loop", "outro"][usize::from(n % 3)];
        for (what, a, b) in moves {
            match what % 3 {
                0 => w.jump_to_section(play, section(a))?,
                1 => w.link_sections(play, section(a), (b % 4 > 0).then(|| section(b / 4)))?,
                _ => w.set_montage_rate(play, f32::from(a % 16) / 4.0)?,
            }
            run(&mut w, u32::from(b % 8));
            for event in w.drain_events() {
                let Event::Montage { signal, .. } = event else { continue };
                prop_assert_eq!(ends, 0);
                ends += u32::from(signal.is_end());
                if let MontageSignal::WindowOpened(_) | MontageSignal::WindowClosed(_) = signal {
                    open = !open;
                    prop_assert_eq!(open, matches!(signal, MontageSignal::WindowOpened(_)));
                }
            }
            let pose = w.actor(hero)?.montage(0).unwrap();
            prop_assert_eq!(pose.stopped, ends == 1);
            prop_assert!(open == (15.0..20.0).contains(&pose.position.exact_ticks()), "{:?}", pose);
        }
    }
}
