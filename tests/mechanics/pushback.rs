//! Pushback: each wound sets a cast back by half a second.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Vitals::MANA = 30))]
struct Conjure {
    cast: TaskId,
}

#[ability_steps]
impl Conjure {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.cast = cx.wait_delay(secs(2.0)).then(Self::FINISH);
        cx.wait_attribute(Vitals::HEALTH)
            .falling()
            .repeat()
            .then(Self::FLINCH);
        Ok(())
    }

    fn flinch(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.postpone(self.cast, secs(0.5))
    }

    fn finish(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.end()
    }
}

fn schema() -> SchemaBuilder {
    basics().ability::<Conjure>()
}

mod tests {
    use super::*;
    use crate::basics::{DAMAGE, amount};
    use crate::stage::*;

    fn bar(seen: &Record, tick: u64, hero: ActorId) -> Option<f32> {
        seen.actor(tick, hero)
            .running()
            .find_map(|cast| cast.progress())
            .map(rounded)
    }

    fn casting() -> Outcome<(Scene, ActorId)> {
        let mut scene = Scene::new(schema())?;
        let hero = scene
            .hero()
            .with(Vitals::default())
            .grant::<Conjure>()
            .id()?;
        scene.player([0], move |world| world.activate::<Conjure>(hero));
        Ok((scene, hero))
    }

    #[test]
    fn a_wound_that_the_player_foresees_sets_the_bar_back_at_once() -> Outcome {
        let (mut scene, hero) = casting()?;
        scene.cast([90], hero, amount(DAMAGE, 5.0), [hero])?;
        for seen in scene.play(180)?.predicted() {
            assert_eq!(
                [89, 90].map(|tick| bar(seen, tick, hero)),
                [89.0 / 120.0, 0.5].map(|share| Some(rounded(share)))
            );
            assert_eq!(seen.ends::<Conjure>(hero), [(150, false)]);
        }
        Ok(())
    }

    #[test]
    fn a_wound_that_the_player_hears_of_late_ends_the_cast_on_the_same_tick() -> Outcome {
        let (mut scene, hero) = casting()?;
        scene.server([90], move |world| world.apply(amount(DAMAGE, 5.0), hero));
        for seen in scene.play(180)?.predicted() {
            assert_eq!(bar(seen, 120, hero), Some(0.75));
            assert_eq!(seen.values(hero, Vitals::MANA), [(0, 100.0), (150, 70.0)]);
        }
        Ok(())
    }
}
