//! One ability, written as named steps and as an `async` body.

use gas_core::prelude::*;
use harness::{ACTORS, Side, each_actor};
use serde::{Deserialize, Serialize};

const ARROW: EffectId = EffectId::new("Arrow");
const SHOTS: u32 = 3;

#[derive(AttributeSet)]
struct Life {
    #[gas(default = 1e6)]
    health: f32,
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Straight;

#[ability_steps]
impl Straight {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.wait_target().await;
        cx.commit()?;
        for _ in 0..SHOTS {
            cx.wait_delay(ticks(1.0)).await;
            cx.apply(ARROW, &target)?;
        }
        Ok(())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stepped {
    target: TargetData,
    left: u32,
}

#[ability_steps]
impl Stepped {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_target().then(Self::AIMED);
        Ok(())
    }

    fn aimed(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
        cx.commit()?;
        (self.target, self.left) = (target, SHOTS);
        cx.wait_delay(ticks(1.0)).then(Self::LOOSE);
        Ok(())
    }

    fn loose(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply(ARROW, &self.target)?;
        self.left -= 1;
        if self.left > 0 {
            cx.wait_delay(ticks(1.0)).then(Self::LOOSE);
        }
        Ok(())
    }
}

/// Every actor looses a whole volley, 250 of them starting on each tick.
pub(crate) fn volley<A: Ability>() -> Side {
    let arrow = Effect::instant().add(Life::HEALTH, -1.0);
    let schema = Schema::builder()
        .set::<Life>()
        .effect(ARROW, arrow)
        .ability::<A>();
    let mut world = World::new(schema.build().unwrap());
    let spawn = |_| {
        world
            .spawn()
            .with(Life::default())
            .grant::<A>()
            .id()
            .unwrap()
    };
    let actors: Vec<_> = (0..ACTORS).map(spawn).collect();
    Box::new(move || {
        each_actor(actors.iter().enumerate(), |(n, &actor)| {
            world.activate::<A>(actor).unwrap();
            world.supply_target(actor, actor).unwrap();
            let ticks = if n + 1 == ACTORS {
                SHOTS
            } else {
                u32::from(n % 250 == 249)
            };
            (0..ticks).for_each(|_| world.tick());
            world.read_events(|event| _ = std::hint::black_box(event));
            world.value(actors[0], Life::HEALTH).unwrap()
        })
    })
}
