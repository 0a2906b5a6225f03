//! A mage, alone or on a client.

use std::time::Duration;

use gas_core::prelude::*;
use gas_net::sim::{Conditions, Harness, Side};
use serde::{Deserialize, Serialize};

tags! { pub mod tag { State.Hasted, State.Stunned } }

#[derive(AttributeSet)]
pub struct Stats {
    #[gas(default = 50.0, replicate)]
    pub mana: f32,
    #[gas(default = 600.0, replicate)]
    pub speed: f32,
}

pub const HASTE: EffectId = EffectId::new("Haste");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Stats::MANA = 20.0), blocked_by(tag::STATE_STUNNED))]
#[gas(cooldown = "3s")]
pub struct Channel;

#[ability_steps]
impl Channel {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(secs(1.0)).then(Self::PEAK);
        Ok(())
    }

    fn peak(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_confirm().then(Self::FINISH);
        Ok(())
    }

    fn finish(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

fn empty_world() -> Result<World, Box<dyn std::error::Error>> {
    let haste = Effect::timed(secs(5.0))
        .add(Stats::SPEED, 50.0)
        .grants([tag::STATE_HASTED])
        .requires(TagQuery::none([tag::STATE_STUNNED]));
    let schema = Schema::builder().tags(tag::ALL).set::<Stats>();
    let schema = schema.effect(HASTE, haste).ability::<Channel>().build()?;
    Ok(World::new(schema))
}

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub fn alone() -> Outcome<(World, ActorId)> {
    let mut world = empty_world()?;
    let mage = world.spawn().with(Stats::default());
    let mage = mage.grant::<Channel>().id()?;
    Ok((world, mage))
}

pub fn online() -> Outcome<(Harness, PlayerId, ActorId)> {
    let link = Conditions::new().round_trip(Duration::from_millis(200));
    let mut net = Harness::new(empty_world()?, link, 1);
    let ann = net.join();
    let mage = net.world_mut(Side::Server).spawn().with(Stats::default());
    let mage = mage.grant::<Channel>().owner(ann).id()?;
    net.settle()?;
    Ok((net, ann, mage))
}
