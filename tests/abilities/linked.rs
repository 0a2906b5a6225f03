//! Effects that an ability sets off without applying them itself.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

const SHOUT: EffectId = EffectId::new("Shout");
const RAGE: EffectId = EffectId::new("Rage");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Roar;

#[ability_steps]
impl Roar {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.stay();
        cx.apply_self(SHOUT).map(drop)
    }
}

#[test]
fn a_linked_effect_can_end_with_the_ability() {
    let schema = Schema::builder()
        .ability::<Roar>()
        .effect(SHOUT, Effect::instant().on_apply(RAGE))
        .effect(RAGE, Effect::infinite().ends_with_ability());
    let mut world = World::new(schema.build().unwrap());
    let hero = world.spawn().grant::<Roar>().id().unwrap();
    let roar = world.activate::<Roar>(hero).unwrap();
    assert_eq!(world.actor(hero).unwrap().stacks(RAGE), 1);
    world.cancel(roar).unwrap();
    assert_eq!(world.actor(hero).unwrap().stacks(RAGE), 0);
}
