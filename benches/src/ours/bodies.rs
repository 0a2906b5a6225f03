//! One ability, written as named steps, as an `async` body and in data.

use gas_core::prelude::*;
use harness::{ACTORS, Side, each_actor};
use serde::{Deserialize, Serialize};

const ARROW: EffectId = EffectId::new("Arrow");
const AMOUNT: Tag = Tag::new("Data.Amount");
const SHOTS: u32 = 3;

#[derive(AttributeSet)]
struct Life {
    #[gas(default = 1e6)]
    health: f32,
    #[gas(default = 20)]
    power: f32,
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
            cx.apply(damage(cx)?, &target)?;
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
        cx.apply(damage(cx)?, &self.target)?;
        self.left -= 1;
        if self.left > 0 {
            cx.wait_delay(ticks(1.0)).then(Self::LOOSE);
        }
        Ok(())
    }
}

const IN_DATA: &str = r#"
    [abilities.Volley]
    values = { shots = 3, damage = "1 + 0.5 * source.Life.power" }
    actions = [
        { do = "wait", for = "target" },
        { do = "commit" },
        { do = "repeat", times = "shots", actions = [
            { do = "wait", time = "1 tick" },
            { do = "apply", effect = "Arrow", to = "target", set_by_caller = { "Data.Amount" = "-damage" } },
        ] },
    ]
"#;

fn damage<A>(cx: &AbilityCx<A>) -> Result<Spec, Error> {
    Ok(Spec::new(ARROW).with_value(AMOUNT, -(1.0 + 0.5 * cx.value(Life::POWER)?)))
}

fn game() -> SchemaBuilder {
    let arrow = Effect::instant().add(Life::HEALTH, Magnitude::set_by_caller(AMOUNT));
    Schema::builder()
        .tags(&[AMOUNT])
        .set::<Life>()
        .effect(ARROW, arrow)
}

pub(crate) fn volley<A: Ability>() -> Side {
    volleys(game().ability::<A>().build().unwrap(), A::ID)
}

pub(crate) fn volley_in_data() -> Side {
    let loaded = gas_data::Loader::new()
        .text("volley.toml", IN_DATA)
        .load(&game());
    volleys(loaded.unwrap().schema, AbilityId::new("Volley"))
}

/// Every actor looses a whole volley, 250 of them starting on each tick.
fn volleys(schema: Schema, ability: AbilityId) -> Side {
    let mut world = World::new(schema);
    let spawn = |_| {
        world
            .spawn()
            .with(Life::default())
            .grant_with(ability)
            .id()
            .unwrap()
    };
    let actors: Vec<_> = (0..ACTORS).map(spawn).collect();
    Box::new(move || {
        each_actor(actors.iter().enumerate(), |(n, &actor)| {
            world.activate_id(actor, ability).unwrap();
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
