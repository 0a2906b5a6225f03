//! What a loaded actor is made of: its attribute sets, its effects and its abilities.

use gas_core::prelude::*;
use harness::loaded::rules::{self, COST, POOL};
use serde::{Deserialize, Serialize};

tags! { pub(super) mod tag {
    State.Burning, State.Casting, State.Stunned, Buff.Rage, Buff.Ward, Event.Parried,
    Cue.Hit, Cue.Fire, Cue.Ward,
} }

pub(super) const HIT: EffectId = EffectId::new("Hit");
pub(super) const BURN: EffectId = EffectId::new("Burn");
const EQUIPMENT: EffectId = EffectId::new("Equipment");
const RAGE: EffectId = EffectId::new("Rage");
const WARD: EffectId = EffectId::new("Ward");
const STAMINA: EffectId = EffectId::new("Stamina");
const SPRINT: EffectId = EffectId::new("Sprint");

#[derive(AttributeSet)]
pub(super) struct Pools {
    #[gas(default = POOL, min = 0.0, max = max_health)]
    pub(super) health: f32,
    #[gas(default = POOL)]
    max_health: f32,
    #[gas(default = rules::SHIELD, min = 0.0)]
    pub(super) shield: f32,
    #[gas(default = POOL, min = 0.0)]
    pub(super) mana: f32,
    #[gas(meta, after_execute = shield_then_health)]
    incoming: f32,
}

fn shield_then_health(cx: &mut HookCx<Pools>, incoming: f32) -> Result<(), Error> {
    let unabsorbed = incoming + cx.add_base(Pools::SHIELD, -incoming)?;
    cx.add_base(Pools::HEALTH, -unabsorbed).map(drop)
}

#[derive(AttributeSet)]
struct Attack {
    power: f32,
    accuracy: f32,
    critical: f32,
    reach: f32,
}

#[derive(AttributeSet)]
pub(super) struct Body {
    armor: f32,
    evasion: f32,
    poise: f32,
    #[gas(default = rules::SPEED)]
    pub(super) speed: f32,
}

struct Blow;

impl Blow {
    const POWER: Capture = Capture::source(Attack::POWER);
    const ARMOR: Capture = Capture::target(Body::ARMOR);
}

impl Execution for Blow {
    const NAME: &str = "Blow";
    const CAPTURES: &[Capture] = &[Self::POWER, Self::ARMOR];

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        let (power, armor) = (cx.captured(Self::POWER)?, cx.captured(Self::ARMOR)?);
        cx.add(Pools::INCOMING, rules::damage(power, armor))?;
        Ok(())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Pools::MANA = COST), blocked_by(tag::STATE_STUNNED), owned_tags(tag::STATE_CASTING))]
pub(super) struct Strike;

#[ability_steps]
impl Strike {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.wait_delay(ticks(rules::WIND_UP.into())).then(Self::LAND);
        Ok(())
    }

    fn land(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply(HIT, cx.target())?;
        cx.end()
    }
}

/// The passive. It waits for an event that the script never sends.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(granted))]
struct Counter;

#[ability_steps]
impl Counter {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_event(tag::EVENT_PARRIED)
            .repeat()
            .then(Self::HIT_BACK);
        Ok(())
    }

    fn hit_back(&mut self, cx: &mut AbilityCx<Self>, parry: GameplayEvent) -> AbilityResult {
        cx.apply(HIT, parry.target().clone())?;
        Ok(())
    }
}

spells!(Pools::MANA, COST; Blink, Dodge, Feint, Rally);

pub(super) fn schema() -> Schema {
    let burn = Effect::timed(ticks(rules::BURN_TIME.into()))
        .period(ticks(rules::BURN_PERIOD.into()))
        .stacking(Stacking::by_target(rules::BURN_STACKS).period(StackPeriod::Keep))
        .add(Pools::INCOMING, rules::BURN_DAMAGE)
        .grants([tag::STATE_BURNING])
        .cue(tag::CUE_FIRE);
    let equipment = Effect::infinite()
        .add(Attack::POWER, rules::WEAPON)
        .add(Body::ARMOR, rules::PLATE);
    // It has a timer, which outlasts any run.
    let rage = Effect::timed(secs(36_000.0))
        .multiply(Attack::POWER, rules::RAGE)
        .grants([tag::BUFF_RAGE]);
    let ward = Effect::infinite()
        .stacking(Stacking::by_target(3))
        .add(Body::ARMOR, rules::WARD)
        .grants([tag::BUFF_WARD])
        .cue(tag::CUE_WARD);
    let stamina = Effect::infinite().add(Pools::MAX_HEALTH, rules::STAMINA);
    let sprint = Effect::infinite()
        .multiply(Body::SPEED, rules::SPRINT)
        .ongoing(TagQuery::none([tag::STATE_STUNNED]));
    let mut schema = Schema::builder()
        .tags(tag::ALL)
        .set::<Pools>()
        .set::<Attack>()
        .set::<Body>()
        .effect(HIT, Effect::instant().execute::<Blow>().cue(tag::CUE_HIT))
        .effect(BURN, burn)
        .effect(EQUIPMENT, equipment)
        .effect(RAGE, rage)
        .effect(WARD, ward)
        .effect(STAMINA, stamina)
        .effect(SPRINT, sprint)
        .ability::<Strike>()
        .ability::<Counter>()
        .ability::<Blink>()
        .ability::<Dodge>()
        .ability::<Feint>()
        .ability::<Rally>();
    for ability in [Strike::ID, Blink::ID, Dodge::ID, Feint::ID, Rally::ID] {
        schema = schema.tune(ability, |def| def.cooldown(ticks(rules::COOLDOWN.into())));
    }
    schema.build().unwrap()
}

pub(super) fn spawn(world: &mut World, actor: usize) -> ActorId {
    let attack = Attack {
        power: rules::power(actor),
        ..Attack::default()
    };
    let body = Body {
        armor: rules::armor(actor),
        ..Body::default()
    };
    world
        .spawn()
        .with(Pools::default())
        .with(attack)
        .with(body)
        .grant::<Blink>()
        .grant::<Dodge>()
        .grant::<Strike>()
        .grant::<Feint>()
        .grant::<Rally>()
        .grant::<Counter>()
        .effect(EQUIPMENT)
        .effect(RAGE)
        .effect(WARD)
        .effect(STAMINA)
        .effect(SPRINT)
        .id()
        .unwrap()
}
