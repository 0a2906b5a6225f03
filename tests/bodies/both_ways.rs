//! One ability, written as steps and as a body, gives the same events however it is played.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{link::*, support::*};

fn slash<A>(cx: &mut AbilityCx<A>, target: &TargetData, power: u64) -> AbilityResult {
    cx.apply(WOUND, target)?;
    cx.fire_cue(Cue::new(tag::CUE_FIRE).with_magnitude(power as f32))
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(
    name = "Combo",
    input = 0,
    cost(Vitals::MANA = 5),
    cooldown = "20 ticks"
)]
#[gas(
    owned_tags(tag::STATE_CASTING),
    blocked_by(tag::STATE_STUNNED),
    cancelled_by(tag::STATE_UNDEAD)
)]
struct Straight {
    total: u64,
}

#[ability_steps]
impl Straight {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.wait_target().await;
        cx.commit()?;
        for _ in 0..2 {
            if cx.wait_recast().timeout(ticks(25.0)).await.is_none() {
                return Ok(());
            }
            let power = self.charge(cx).await;
            self.total += power;
            slash(cx, &target, self.total)?;
        }
        for n in cx.wait_repeat(ticks(3.0), 2).each() {
            slash(cx, &target, n.into())?;
        }
        Ok(())
    }

    async fn charge(&mut self, cx: &mut AbilityCx<Self>) -> u64 {
        race! {
            held = cx.wait_release() => held.ticks(),
            () = cx.wait_delay(ticks(8.0)) => 10,
        }
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(
    name = "Combo",
    input = 0,
    cost(Vitals::MANA = 5),
    cooldown = "20 ticks"
)]
#[gas(
    owned_tags(tag::STATE_CASTING),
    blocked_by(tag::STATE_STUNNED),
    cancelled_by(tag::STATE_UNDEAD)
)]
struct Stepped {
    total: u64,
    target: TargetData,
    casts: u32,
}

#[ability_steps]
impl Stepped {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_target().then(Self::AIMED);
        Ok(())
    }

    fn aimed(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
        cx.commit()?;
        (self.target, self.casts) = (target, 0);
        self.next(cx)
    }

    #[gas(skip)]
    fn next(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        match self.casts {
            2 => cx.wait_repeat(ticks(3.0), 2).then(Self::ECHO),
            _ => cx
                .wait_recast()
                .timeout(ticks(25.0), Self::LAPSE)
                .then(Self::PRESSED),
        };
        Ok(())
    }

    fn lapse(&mut self, _: &mut AbilityCx<Self>) -> AbilityResult {
        Ok(())
    }

    fn pressed(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_release().racing().then(Self::RELEASED);
        cx.wait_delay(ticks(8.0)).racing().then(Self::FULL);
        Ok(())
    }

    fn released(&mut self, cx: &mut AbilityCx<Self>, held: Interval) -> AbilityResult {
        self.strike(cx, held.ticks())
    }

    fn full(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.strike(cx, 10)
    }

    #[gas(skip)]
    fn strike(&mut self, cx: &mut AbilityCx<Self>, power: u64) -> AbilityResult {
        (self.total, self.casts) = (self.total + power, self.casts + 1);
        slash(cx, &self.target, self.total)?;
        self.next(cx)
    }

    fn echo(&mut self, cx: &mut AbilityCx<Self>, n: u32) -> AbilityResult {
        slash(cx, &self.target, n.into())
    }
}

#[derive(Clone, Copy, Debug)]
enum Move {
    Press,
    Release,
    Aim,
    Stun,
    Interrupt,
    Save,
}

/// Each move, with the ticks that follow it.
fn scripts() -> impl Strategy<Value = Vec<(Move, u32)>> {
    let any = prop_oneof![
        8 => Just(Move::Press), 8 => Just(Move::Release), 5 => Just(Move::Aim),
        1 => Just(Move::Stun), 1 => Just(Move::Interrupt), 4 => Just(Move::Save),
    ];
    prop::collection::vec((any, 0..6_u32), 40..80)
}

fn by_player(world: &mut World, hero: ActorId, step: Move) {
    // A refusal is among the events.
    _ = match step {
        Move::Press => world.press(hero, 0),
        Move::Release => world.release(hero, 0),
        Move::Aim => world.supply_target(hero, hero).map(drop),
        _ => Ok(()),
    };
}

fn by_game(world: &mut World, hero: ActorId, step: Move) {
    match step {
        Move::Stun => _ = world.apply(STUN, hero).unwrap(),
        Move::Interrupt => {
            world.add_tag(hero, tag::STATE_UNDEAD).unwrap();
            world.remove_tag(hero, tag::STATE_UNDEAD).unwrap();
        }
        _ => {}
    }
}

/// Drains the events, as text with the tick and each cue's magnitude.
fn record(world: &mut World, lines: &mut Vec<String>) {
    let (schema, now) = (world.schema().clone(), world.now());
    lines.extend(world.drain_events().map(|event| match &event {
        Event::Cue { cue, .. } => format!("{now} cue {}", cue.magnitude()),
        _ => format!("{now} {}", event.describe(&schema)),
    }));
}

fn alone<A: Ability>(script: &[(Move, u32)], saves: bool) -> Vec<String> {
    let ((mut world, hero, _), mut lines) = (duel!(A), Vec::new());
    for &(step, ticks) in script {
        by_player(&mut world, hero, step);
        by_game(&mut world, hero, step);
        record(&mut world, &mut lines);
        if saves && matches!(step, Move::Save) {
            let hash = world.state_hash();
            world = World::load(world.schema().clone(), &world.save().unwrap()).unwrap();
            assert_eq!(world.state_hash(), hash);
        }
        for _ in 0..ticks {
            world.tick();
            record(&mut world, &mut lines);
        }
    }
    lines
}

/// The events of the server and of the client, less those that tell of fields, which differ.
fn networked<A: Ability>(
    script: &[(Move, u32)],
    seed: u64,
    total: fn(&A) -> u64,
) -> [Vec<String>; 2] {
    let bad = Conditions::new()
        .round_trip(ms(120))
        .jitter(ms(30))
        .loss(0.1);
    let (mut link, mut lines) = (
        Link::over::<A>(schema(), bad, seed),
        [Vec::new(), Vec::new()],
    );
    let hero = link.hero;
    for &(step, ticks) in script
        .iter()
        .chain(&[(Move::Release, 60), (Move::Interrupt, 90)])
    {
        by_player(link.client(), hero, step);
        by_game(link.server(), hero, step);
        for _ in 0..ticks {
            link.net.step();
            record(link.server(), &mut lines[0]);
            record(link.client(), &mut lines[1]);
        }
    }
    link.settle();
    let [client, server] = link.fields::<A>().each_ref().map(total);
    assert_eq!(client, server);
    lines[1].retain(|line| !line.ends_with("Combo changed") && !line.ends_with("corrected"));
    lines
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    #[test]
    fn alone_and_through_saves(script in scripts()) {
        let expected = alone::<Stepped>(&script, false);
        prop_assert_eq!(&alone::<Straight>(&script, false), &expected);
        prop_assert_eq!(&alone::<Straight>(&script, true), &expected);
    }

    #[test]
    fn over_a_bad_link(script in scripts(), seed in 0..1000_u64) {
        prop_assert_eq!(networked::<Straight>(&script, seed, |it| it.total), networked::<Stepped>(&script, seed, |it| it.total));
    }
}

#[test]
fn the_scripts_can_reach_the_end_of_the_combo() {
    let script = [
        (Move::Press, 0),
        (Move::Release, 0),
        (Move::Aim, 1),
        (Move::Press, 3),
        (Move::Release, 1),
        (Move::Press, 20),
    ];
    let mut lines = alone::<Straight>(&script, true);
    lines.retain(|line| line.contains("cue"));
    assert_eq!(lines, ["4 cue 3", "13 cue 13", "16 cue 1", "19 cue 2"]);
}
