//! Charges: three uses, which come back one at a time.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! { mod tag { Cue.Blink } }

const BLINK: u32 = 0;

/// Each cooldown returns one charge. Spending another never restarts the one that is running.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(charges = 3, cooldown = "5s", input = BLINK)]
struct Blink;

#[ability_steps]
impl Blink {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.fire_cue(tag::CUE_BLINK)
    }
}

/// What the button shows: the charges left, and the ticks until the next.
fn button(hero: ActorRef) -> Result<(u32, u64), Error> {
    let cooldown = hero.ability::<Blink>()?.cooldown();
    Ok((cooldown.charges, cooldown.remaining.ticks()))
}

fn schema() -> SchemaBuilder {
    Schema::builder().tags(tag::ALL).ability::<Blink>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn charges_return_one_at_a_time() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().grant::<Blink>().id()?;
        scene.tap([0, 30, 60, 90, 299, 300], hero, BLINK);
        let show = scene.play(1200)?;

        for seen in show.predicted() {
            assert_eq!(seen.starts::<Blink>(hero), [0, 30, 60, 300]);
            // The charge that returns at 300 is spent at once.
            let charges = seen.trace(hero, |hero| Ok(button(hero)?.0));
            assert_eq!(
                charges,
                [(0, 2), (30, 1), (60, 0), (600, 1), (900, 2), (1200, 3)]
            );
            assert_eq!(button(seen.actor(60, hero))?, (0, 240));
            assert_eq!(button(seen.actor(300, hero))?, (0, 300));
        }
        for seen in show.screens() {
            let waits = seen
                .refusals(hero)
                .into_iter()
                .map(|(tick, refusal)| match refusal {
                    Refusal::NoCharges { next, .. } => (tick, next.ticks()),
                    other => panic!("refused at {tick}: {other}"),
                });
            assert_eq!(waits.collect::<Vec<_>>(), [(90, 210), (299, 1)]);
        }
        Ok(())
    }
}
