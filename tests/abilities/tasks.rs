//! Time, and what every task can do: be cancelled, repeat, time out, report progress and race.

use crate::support::*;

/// Starts the ability, lets time pass, and gives its log.
fn play<A: Ability>(ticks: u32) -> Vec<String> {
    let (mut w, hero, _) = duel!(A);
    w.activate::<A>(hero).unwrap();
    run(&mut w, ticks);
    notes()
}

#[test]
fn a_delay_fires_on_the_first_tick_at_or_after_its_time_and_ties_go_in_order() {
    ability!(Timers {
        fn activate(cx) {
            cx.wait_delay(secs(0.1)).then(Self::FIRST);
            cx.wait_delay(ticks(5.5)).then(Self::SECOND);
            cx.wait_delay(ticks(0.0)).then(Self::SECOND);
            note(cx, "set");
        }
        fn first(cx) { note(cx, "first"); }
        fn second(cx) { note(cx, "second"); }
    });
    assert_eq!(
        play::<Timers>(9),
        ["0 set", "0 second", "6 first", "6 second"]
    );
}

#[test]
fn a_repeating_delay_does_not_drift() {
    ability!(Drum {
        fn activate(cx) { cx.wait_delay(ticks(60.0 / 1.3)).repeat().then(Self::BEAT); }
        fn beat(cx) { note(cx, "beat"); }
    });
    let beats = play::<Drum>(3600);
    assert_eq!((beats.len(), beats[77].as_str()), (78, "3600 beat"));
}

#[test]
fn a_repeat_counts_and_then_lets_the_ability_end() {
    ability!(Burst {
        fn activate(cx) { cx.wait_repeat(ticks(1.5), 3).then(Self::SHOT); }
        fn shot(cx, count: u32) { note(cx, count); }
        fn on_end(cx, _cancelled: bool) { note(cx, "end"); }
    });
    assert_eq!(play::<Burst>(20), ["2 1", "3 2", "5 3", "5 end"]);
}

#[test]
fn a_task_due_on_the_tick_of_the_end_does_not_fire() {
    ability!(Quitter {
        fn activate(cx) { cx.wait_delay(ticks(2.0)).then(Self::QUIT); cx.wait_delay(ticks(2.0)).then(Self::QUIT); }
        fn quit(cx) { note(cx, "quit"); cx.end()?; }
    });
    assert_eq!(play::<Quitter>(5), ["2 quit"]);
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Fuse {
    burn: TaskId,
}

#[ability_steps]
impl Fuse {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.burn = cx
            .wait_delay(ticks(8.0))
            .timeout(ticks(9.0), Self::BANG)
            .then(Self::BANG);
        cx.wait_confirm().then(Self::CUT);
        Ok(())
    }

    fn cut(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(cx, format!("{:?}", cx.progress(self.burn)));
        cx.cancel_task(self.burn);
        Ok(())
    }

    fn bang(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(cx, "bang");
        Ok(())
    }
}

#[test]
fn a_task_reports_its_progress_and_can_be_cancelled_with_its_timeout() -> Outcome {
    let (mut w, hero, _) = duel!(Fuse);
    let fuse = w.activate::<Fuse>(hero)?;
    run(&mut w, 2);
    assert_eq!(w.actor(hero)?.activation(fuse)?.progress(), Some(0.25));
    run(&mut w, 4);
    w.confirm(hero)?;
    assert_eq!(running(&w, hero), NOTHING);
    run(&mut w, 9);
    assert_eq!(notes(), ["6 Some(0.75)"]);
    Ok(())
}

/// Starts the ability, confirms on a tick, and gives its log.
fn confirm_at<A: Ability>(tick: u32) -> Vec<String> {
    let (mut w, hero, _) = duel!(A);
    w.activate::<A>(hero).unwrap();
    run(&mut w, tick);
    w.confirm(hero).unwrap();
    run(&mut w, 20);
    assert_eq!(running(&w, hero), NOTHING);
    notes()
}

#[test]
fn either_a_task_or_its_timeout_fires() {
    ability!(Ask {
        fn activate(cx) { cx.wait_confirm().timeout(ticks(5.0), Self::LATE).then(Self::YES); }
        fn yes(cx) { note(cx, "yes"); }
        fn late(cx) { note(cx, "late"); }
    });
    assert_eq!(confirm_at::<Ask>(4), ["4 yes"]);
    assert_eq!(confirm_at::<Ask>(5), ["5 late"]);
}

#[test]
fn a_timeout_limits_the_whole_of_a_repeating_task() {
    ability!(Pulse {
        fn activate(cx) { cx.wait_delay(ticks(2.0)).repeat().timeout(ticks(5.0), Self::OVER).then(Self::BEAT); }
        fn beat(cx) { note(cx, "beat"); }
        fn over(cx) { note(cx, "over"); }
    });
    assert_eq!(play::<Pulse>(20), ["2 beat", "4 beat", "5 over"]);
}

#[test]
fn the_first_of_a_race_wins_and_a_timer_beats_input_of_its_tick() {
    ability!(Race {
        fn activate(cx) {
            cx.wait_confirm().racing().then(Self::INPUT);
            cx.wait_delay(ticks(5.0)).racing().then(Self::TIMER);
            cx.wait_delay(ticks(9.0)).then(Self::BYSTANDER);
        }
        fn input(cx) { note(cx, "input"); }
        fn timer(cx) { note(cx, "timer"); }
        fn bystander(cx) { note(cx, "bystander"); }
    });
    assert_eq!(confirm_at::<Race>(4), ["4 input", "9 bystander"]);
    assert_eq!(confirm_at::<Race>(5), ["5 timer", "9 bystander"]);
}

#[test]
fn alone_a_sync_point_passes_at_once() {
    ability!(Synced {
        fn activate(cx) { cx.wait_sync().repeat().then(Self::GO); }
        fn go(cx) { note(cx, "go"); }
        fn on_end(cx, _cancelled: bool) { note(cx, "end"); }
    });
    assert_eq!(play::<Synced>(0), ["0 go", "0 end"]);
}

#[test]
fn a_step_that_waits_for_itself_never_repeats_a_tasks_id_even_across_a_save() -> Outcome {
    ability!(Pulse {
        fn activate(cx) { cx.wait_delay(ticks(1.0)).then(Self::BEAT); }
        fn beat(cx) {
            let id = cx.wait_delay(ticks(1.0)).then(Self::BEAT);
            note(cx, format!("{id:?}"));
        }
    });
    let (mut w, hero, _) = duel!(Pulse);
    w.activate::<Pulse>(hero)?;
    run(&mut w, 100);
    let mut w = World::load(w.schema().clone(), &w.save()?).unwrap();
    run(&mut w, 100);
    let notes = notes();
    let ids = notes.iter().map(|note| note.split(' ').nth(1));
    assert_eq!(ids.collect::<std::collections::BTreeSet<_>>().len(), 200);
    Ok(())
}
