//! Ammo outside attributes: a custom cost on a component, held fire, and a reload when it runs dry.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{basics, common};

const TRIGGER: u32 = 0;
const CLIP: u32 = 30;

#[derive(Replicate, Clone, PartialEq, Serialize, Deserialize)]
struct Gun {
    loaded: u32,
    reserve: u32,
}

impl Component for Gun {
    const NAME: &str = "Gun";
}

/// A client replays `pay` on the server's last word, so a rejected shot needs no refund code.
impl Cost for Gun {
    const NAME: &str = "Round";

    fn check(cx: &mut CheckCx) -> Result<(), Refusal> {
        let loaded = cx.owner().component::<Gun>()?.loaded > 0;
        loaded.then_some(()).ok_or(Refusal::custom("no ammo"))
    }

    fn pay(cx: &mut CostCx) -> Result<(), Error> {
        cx.update_component(|gun: &mut Gun| gun.loaded = gun.loaded.saturating_sub(1))
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = TRIGGER, trigger(input_held), blocked_by(common::STATE_STUNNED))]
#[gas(custom_cost(Gun), cooldown = "6 ticks")]
struct Fire;

#[ability_steps]
impl Fire {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

/// It shares the trigger, and starts when a shot would fail for want of ammo.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = TRIGGER, trigger(input_held))]
struct Reload;

#[ability_steps]
impl Reload {
    fn can_activate(&self, cx: &mut CheckCx) -> Result<(), Refusal> {
        let dry = cx.owner().ability::<Fire>()?.can_activate() == Err(Refusal::custom("no ammo"));
        let spare = cx.owner().component::<Gun>()?.reserve > 0;
        (dry && spare)
            .then_some(())
            .ok_or(Refusal::custom("nothing to reload"))
    }

    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(secs(1.5)).await;
        cx.update_component(|gun: &mut Gun| {
            gun.loaded = gun.reserve.min(CLIP);
            gun.reserve -= gun.loaded;
        })
    }
}

fn schema() -> SchemaBuilder {
    basics()
        .component::<Gun>()
        .ability::<Fire>()
        .ability::<Reload>()
}

mod tests {
    use super::*;
    use crate::basics::{STUN, Vitals};
    use crate::stage::*;

    fn armed(schema: SchemaBuilder) -> Outcome<(Scene, ActorId)> {
        let mut scene = Scene::new(schema)?;
        let hero = scene.hero().with(Vitals::default()).component(Gun {
            loaded: 5,
            reserve: 12,
        });
        let hero = hero.grant::<Fire>().grant::<Reload>().id()?;
        Ok((scene, hero))
    }

    fn display(seen: &Record, hero: ActorId) -> Vec<(u64, (u32, u32))> {
        seen.trace(hero, |hero| {
            hero.component::<Gun>().map(|gun| (gun.loaded, gun.reserve))
        })
    }

    #[test]
    fn held_fire_empties_the_gun_at_full_rate_and_reloads() -> Outcome {
        let (mut scene, hero) = armed(schema())?;
        scene.hold(0..100, hero, TRIGGER);
        for seen in scene.play(150)?.predicted() {
            assert_eq!(seen.starts::<Fire>(hero), [0, 6, 12, 18, 24]);
            assert_eq!(
                seen.at(30).can_activate::<Fire>(hero),
                Err(Refusal::custom("no ammo").into())
            );
            assert_eq!(seen.starts::<Reload>(hero), [30]);
            let counts = [
                (0, (4, 12)),
                (6, (3, 12)),
                (12, (2, 12)),
                (18, (1, 12)),
                (24, (0, 12)),
                (120, (12, 0)),
            ];
            assert_eq!(display(seen, hero), counts);
        }
        Ok(())
    }

    #[test]
    fn a_trigger_still_held_fires_as_the_reload_ends() -> Outcome {
        let (mut scene, hero) = armed(schema())?;
        scene.hold(0..127, hero, TRIGGER);
        for seen in scene.play(150)?.predicted() {
            assert_eq!(display(seen, hero)[5..], [(120, (11, 0)), (126, (10, 0))]);
        }
        Ok(())
    }

    #[test]
    fn a_rejected_shot_refunds_exactly_one_round() -> Outcome {
        let (mut scene, hero) = armed(schema())?;
        scene.tap([0, 6, 12], hero, TRIGGER);
        scene.server([11], move |world| world.apply(STUN, hero));
        let show = scene.play(60)?;

        for seen in show.authorities() {
            assert_eq!(display(seen, hero), [(0, (4, 12)), (6, (3, 12))]);
        }
        let shown: Vec<_> = display(&show.player, hero)
            .iter()
            .map(|(_, gun)| gun.0)
            .collect();
        assert_eq!(shown, [4, 3, 2, 3]);
        Ok(())
    }

    #[test]
    fn a_round_is_spent_with_the_other_costs_or_not_at_all() -> Outcome {
        let (mut scene, hero) =
            armed(schema().tune(Fire::ID, |fire| fire.cost(Vitals::MANA, 40.0)))?;
        scene.hold(0..60, hero, TRIGGER);
        for seen in scene.play(60)?.predicted() {
            assert_eq!(seen.values(hero, Vitals::MANA), [(0, 60.0), (6, 20.0)]);
            assert_eq!(display(seen, hero), [(0, (4, 12)), (6, (3, 12))]);
        }
        Ok(())
    }
}
