//! What a body can wait for.

use gas_core::task::{Poll, Task, TaskCx, Wake};

use crate::support::*;

macro_rules! body {
    ($name:ident, |$cx:ident| { $($body:tt)* } $($more:tt)*) => {
        #[derive(Ability, Clone, Default, Serialize, Deserialize)]
        #[gas(input = 0)]
        struct $name;

        #[ability_steps]
        impl $name {
            async fn activate(&mut self, $cx: &mut AbilityCx<Self>) -> AbilityResult {
                $($body)*
                Ok(())
            }

            $($more)*
        }
    };
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Vitals::MANA = 20))]
struct Volley {
    shots: u32,
}

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.wait_target().await;
        cx.commit()?;
        for _ in 0..self.shots {
            cx.wait_delay(secs(0.2)).await;
            cx.apply(WOUND, &target)?;
        }
        Ok(())
    }
}

#[test]
fn a_volley_lands_each_shot_and_shows_its_locals() -> Outcome {
    let (mut world, hero, foe) = begin(schema().ability::<Volley>(), &[]);
    world.grant_with(hero, Grant::configured(Volley { shots: 3 }))?;
    world.activate::<Volley>(hero)?;
    world.supply_target(hero, foe)?;
    run(&mut world, 24);
    assert_eq!(
        (
            world.value(foe, Vitals::HEALTH)?,
            world.value(hero, Vitals::MANA)?
        ),
        (80.0, 70.0)
    );
    let waiting = world.actor(hero)?.running().next().unwrap();
    assert_eq!(
        waiting.waiting().collect::<Vec<_>>(),
        [("gas.delay", "activate#2")]
    );
    assert_eq!(
        waiting.locals().map(|local| local.0).collect::<Vec<_>>(),
        ["target", "for _"]
    );
    let report = world.actor(hero)?.to_string();
    assert!(
        report.contains(r#"for _ = {"start": 3, "end": 3}"#),
        "{report}"
    );

    let mut copy = world.clone();
    for world in [&mut world, &mut copy] {
        run(world, 12);
        assert_eq!(world.value(foe, Vitals::HEALTH)?, 70.0);
        assert_eq!(running(world, hero), NOTHING);
    }
    Ok(())
}

#[test]
fn a_timeout_gives_none() -> Outcome {
    body!(Combo, |cx| {
        while let Some(waited) = cx.wait_press().timeout(ticks(10.0)).await {
            note(cx, waited.ticks());
        }
        note(cx, "lapsed");
    });
    let (mut world, hero, _) = duel!(Combo);
    for wait in [4, 9, 30] {
        tap(&mut world, hero, 0)?;
        run(&mut world, wait);
    }
    assert_eq!(notes(), ["4 4", "13 9", "23 lapsed"]);
    Ok(())
}

#[test]
fn the_first_task_of_a_race_to_finish_ends_the_others() -> Outcome {
    body!(Charge, |cx| {
        let base = 100;
        let power = race! {
            held = cx.wait_release() => held.ticks(),
            _ = cx.wait_repeat(ticks(5.0), 4) => {
                cx.wait_delay(ticks(1.0)).await;
                base
            }
            event = cx.wait_event(tag::EVENT_HIT) => event.magnitude() as u64,
        };
        note(cx, power);
        cx.wait_delay(ticks(30.0)).await;
    });
    for (after, hit, expected) in [
        (7, false, "7 7"),
        (12, true, "12 55"),
        (25, false, "21 100"),
    ] {
        let (mut world, hero, _) = duel!(Charge);
        world.press(hero, 0)?;
        run(&mut world, after);
        if hit {
            world.send_event(
                hero,
                GameplayEvent::new(tag::EVENT_HIT).with_magnitude(55.0),
            )?;
        }
        world.release(hero, 0)?;
        run(&mut world, 60);
        assert_eq!(notes(), [expected]);
        assert_eq!(running(&world, hero), NOTHING);
    }
    Ok(())
}

#[test]
fn each_runs_for_every_output_until_the_task_or_the_loop_ends() -> Outcome {
    body!(Pulses, |cx| {
        let mut sum = 0;
        for n in cx.wait_repeat(ticks(2.5), 3).each() {
            if n == 2 {
                continue;
            }
            sum += n;
            note(cx, sum);
        }
        for () in cx
            .wait_delay(ticks(4.0))
            .repeat()
            .timeout(ticks(9.0))
            .each()
        {
            note(cx, "beat");
        }
        for () in cx.wait_delay(ticks(1.0)).repeat().each() {
            if cx.now() == 19 {
                break;
            }
        }
        note(cx, "done");
    });
    let (mut world, hero, _) = duel!(Pulses);
    world.activate::<Pulses>(hero)?;
    run(&mut world, 19);
    assert_eq!(notes(), ["3 1", "8 4", "12 beat", "16 beat", "19 done"]);
    assert_eq!(running(&world, hero), NOTHING);
    Ok(())
}

#[derive(Clone, Serialize, Deserialize)]
struct AtTick(u64);

impl Task for AtTick {
    const NAME: &str = "AtTick";
    type Output = String;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<String>, Error> {
        if let Wake::Start = wake {
            cx.wake_at(self.0 as f64);
        }
        Ok(matches!(wake, Wake::Timer)
            .then(|| format!("at {}", self.0))
            .into())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Mixed;

#[ability_steps]
impl Mixed {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_repeat(ticks(4.0), 3).then(Self::BEAT);
        let word = cx.wait(AtTick(6)).await;
        note(cx, word);
        Ok(())
    }

    fn beat(&mut self, cx: &mut AbilityCx<Self>, n: u32) -> AbilityResult {
        note(cx, n);
        Ok(())
    }
}

#[test]
fn a_body_waits_for_a_games_task_beside_a_named_step() -> Outcome {
    let (mut world, hero, _) = duel!(@ schema().task::<AtTick>() => Mixed);
    world.activate::<Mixed>(hero)?;
    run(&mut world, 12);
    assert_eq!(notes(), ["4 1", "6 at 6", "8 2", "12 3"]);
    assert_eq!(running(&world, hero), NOTHING);
    Ok(())
}

#[test]
fn a_cancelled_body_leaves_nothing_to_the_next_run() -> Outcome {
    body!(Nested, |cx| {
        let n = cx.now();
        cx.wait_delay(ticks(5.0)).await;
        note(cx, n);
    });
    let (mut world, hero, _) = duel!(Nested);
    world.activate::<Nested>(hero)?;
    run(&mut world, 2);
    world.cancel_all(hero)?;
    world.activate::<Nested>(hero)?;
    run(&mut world, 10);
    assert_eq!(notes(), ["7 2"]);
    Ok(())
}

#[test]
fn a_recast_does_not_count_while_another_would_block_the_ability() -> Outcome {
    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    #[gas(
        input = 0,
        owned_tags(tag::STATE_CASTING),
        blocked_by(tag::STATE_CASTING, tag::STATE_STUNNED)
    )]
    struct Wings;

    #[ability_steps]
    impl Wings {
        async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            let waited = cx.wait_recast().await;
            note(cx, waited.ticks());
            Ok(())
        }
    }

    let (mut world, hero, _) = duel!(Wings);
    tap(&mut world, hero, 0)?;
    world.apply(STUN, hero)?;
    for _ in 0..2 {
        run(&mut world, 6);
        tap(&mut world, hero, 0)?;
    }
    assert_eq!(notes(), ["12 12"]);
    Ok(())
}
