//! Gold and experience: whole numbers in a component, since an `f32` stops counting at 16,777,216.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Replicate, Clone, PartialEq, Serialize, Deserialize)]
struct Ledger {
    gold: u64,
    experience: u64,
}

impl Component for Ledger {
    const NAME: &str = "Ledger";
}

struct Coin;

impl Cost for Coin {
    const NAME: &str = "Coin";

    fn check(cx: &mut CheckCx) -> Result<(), Refusal> {
        let solvent = cx.owner().component::<Ledger>()?.gold > 0;
        solvent.then_some(()).ok_or(Refusal::custom("no gold"))
    }

    fn pay(cx: &mut CostCx) -> Result<(), Error> {
        cx.update_component(|ledger: &mut Ledger| ledger.gold = ledger.gold.saturating_sub(1))
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(custom_cost(Coin))]
struct Buy;

#[ability_steps]
impl Buy {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

struct Learn;

impl Execution for Learn {
    const NAME: &str = "Learn";

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        cx.update_component(|ledger: &mut Ledger| ledger.experience += 50)
    }
}

const KILL: EffectId = EffectId::new("Kill");

fn schema() -> SchemaBuilder {
    Schema::builder()
        .component::<Ledger>()
        .effect(KILL, Effect::instant().execute::<Learn>())
        .ability::<Buy>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn every_coin_and_every_kill_counts_at_once() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let (gold, experience) = (20_000_000, 2_000_000_000);
        let hero = scene
            .hero()
            .component(Ledger { gold, experience })
            .grant::<Buy>()
            .id()?;
        scene.player((0..2000).step_by(2), move |world| {
            world.activate::<Buy>(hero)
        });
        scene.cast((1..2000).step_by(2), hero, KILL, [hero])?;
        for seen in scene.play(1999)?.predicted() {
            let ledger = seen.trace(hero, |hero| {
                hero.component::<Ledger>()
                    .map(|it| (it.gold, it.experience))
            });
            let by_the_rule = |tick: u64| {
                (
                    tick,
                    (gold - (tick / 2 + 1), experience + 50 * tick.div_ceil(2)),
                )
            };
            assert_eq!(ledger, Vec::from_iter((0..2000).map(by_the_rule)));
            assert_eq!(ledger[1999].1, (19_999_000, 2_000_050_000));
        }
        Ok(())
    }
}
