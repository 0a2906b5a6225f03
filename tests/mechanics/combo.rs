//! A three-swing combo: a press in the window chains, and one just before it is remembered.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{DAMAGE, amount, basics};

tags! { mod tag { Notify.Hit, Window.Chain } }

const ATTACK: u32 = 0;
const SWORDPLAY: MontageId = MontageId::new("Swordplay");
/// Each swing's section of the montage, and its damage.
const SWINGS: [(&str, f32); 3] = [("jab", 10.0), ("cut", 15.0), ("cleave", 25.0)];

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = ATTACK, input_buffer = "8 ticks")]
struct Combo {
    swing: usize,
    press: TaskId,
}

#[ability_steps]
impl Combo {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.swing = 0;
        cx.wait_montage(SWORDPLAY).then(Self::SIGNAL);
        Ok(())
    }

    fn signal(&mut self, cx: &mut AbilityCx<Self>, signal: MontageSignal) -> AbilityResult {
        match signal {
            MontageSignal::Notify(_) => _ = cx.wait_target().then(Self::STRIKE),
            MontageSignal::WindowOpened(_) => self.press = cx.wait_press().then(Self::CHAIN),
            MontageSignal::WindowClosed(_) => cx.cancel_task(self.press),
            _ if signal.is_end() => cx.end()?,
            _ => {}
        }
        Ok(())
    }

    fn strike(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
        cx.apply(amount(DAMAGE, SWINGS[self.swing].1), target)
            .map(drop)
    }

    fn chain(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.swing += 1;
        cx.jump_to_section(SWINGS[self.swing].0)
    }
}

fn schema() -> SchemaBuilder {
    let mut montage = Montage::new(ticks(108.0));
    for ((name, _), start) in SWINGS.into_iter().zip([0.0, 36.0, 72.0]) {
        montage = montage.section(name, ticks(start)).link(name, None);
        montage = montage.notify(tag::NOTIFY_HIT, ticks(start + 12.0));
    }
    for start in [0.0, 36.0] {
        montage = montage.window(tag::WINDOW_CHAIN, ticks(start + 20.0), ticks(start + 36.0));
    }
    basics()
        .tags(tag::ALL)
        .montage(SWORDPLAY, montage)
        .ability::<Combo>()
}

mod tests {
    use super::*;
    use crate::basics::Vitals;
    use crate::stage::*;

    /// Presses on these ticks, and checks when each swing starts and what it deals 12 ticks later.
    fn check(presses: &[u64], swings: &[(u64, &str, f32)]) -> Outcome {
        let mut scene = Scene::with_engine(schema(), Aim::default())?;
        let hero = scene.hero().grant::<Combo>().id()?;
        let orc = scene.npc().with(Vitals::default()).id()?;
        scene.engine = Aim(Some(orc));
        scene.tap(presses.to_vec(), hero, ATTACK);
        let show = scene.play(120)?;

        for seen in show.predicted() {
            let starting = (0..=120).filter_map(|tick| {
                let pose = seen.actor(tick, hero).montage(0)?;
                (!pose.stopped && pose.position.ticks() % 36 == 0).then_some((tick, pose.section))
            });
            let expected = swings.iter().map(|&(tick, section, _)| (tick, section));
            assert_eq!(starting.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        }
        for seen in show.authorities() {
            let health = seen.values(orc, Vitals::HEALTH);
            let hits = health
                .windows(2)
                .map(|pair| (pair[1].0, pair[0].1 - pair[1].1));
            let expected = swings.iter().map(|&(tick, _, damage)| (tick + 12, damage));
            assert_eq!(hits.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        }
        Ok(())
    }

    #[test]
    fn a_buffered_press_and_one_in_the_window_both_chain() -> Outcome {
        check(
            &[0, 14, 45],
            &[(0, "jab", 10.0), (20, "cut", 15.0), (45, "cleave", 25.0)],
        )
    }

    #[test]
    fn a_press_is_remembered_for_eight_ticks_and_no_more() -> Outcome {
        check(&[0, 12], &[(0, "jab", 10.0), (20, "cut", 15.0)])?;
        check(&[0, 11], &[(0, "jab", 10.0)])
    }

    #[test]
    fn a_press_after_the_window_starts_again() -> Outcome {
        check(&[0, 35], &[(0, "jab", 10.0), (35, "cut", 15.0)])?;
        check(&[0, 36], &[(0, "jab", 10.0), (36, "jab", 10.0)])
    }
}
