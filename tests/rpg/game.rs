//! A mage, a wolf to summon, and an orc.

pub use gas_core::prelude::*;
pub use gas_core::{StackWinner, Threshold};
pub use gas_net::sim::{Conditions, Harness, Side};

pub use serde::{Deserialize, Serialize};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

tags! { pub mod tag { Fire, Friendly, State.Low, State.Frozen } }

#[derive(AttributeSet)]
pub struct Stats {
    #[gas(min = 0, max = max_life, starts_full, history, replicate)]
    pub life: f32,
    #[gas(default = 100, replicate)]
    pub max_life: f32,
    #[gas(default = 100, replicate = owner)]
    pub mana: f32,
    #[gas(default = 1, replicate = owner)]
    pub price: f32,
    #[gas(replicate = owner)]
    pub charges: f32,
    pub secret: f32,
}

/// Takes 10, and lights a `BURN`.
pub const SCORCH: EffectId = EffectId::new("Scorch");
/// Takes 2 every 10 ticks, three times.
pub const BURN: EffectId = EffectId::new("Burn");
pub const BITTEN: EffectId = EffectId::new("Bitten");
/// Takes 10, one time in four.
pub const GAMBLE: EffectId = EffectId::new("Gamble");
/// Halves the price of fire, and adds a charge to it.
pub const TALENT: EffectId = EffectId::new("Talent");
pub const BELT: BundleId = BundleId::new("Belt");
pub const SASH: BundleId = BundleId::new("Sash");
const GIRTH: EffectId = EffectId::new("Girth");

struct Price;

impl CustomMagnitude for Price {
    const NAME: &str = "Price";
    const CAPTURES: &[Capture] = &[Capture::source(Stats::PRICE).for_hit()];

    fn calculate(cx: &CalcCx) -> Result<f32, Error> {
        Ok(10.0 * cx.spec().level() * cx.captured(Self::CAPTURES[0])?)
    }
}

/// Costs 10 mana and cools for 100 ticks, for each level.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(tags(tag::FIRE), cost(Stats::MANA = Magnitude::custom::<Price>()), target_blocked_by(tag::FRIENDLY))]
#[gas(cooldown = Magnitude::level().times(100.0).ticks(), charges = 1, extra_charges = Stats::CHARGES, remeasured)]
pub struct Firebolt {
    pub range: f32,
    pub casts: u32,
}

#[ability_steps]
impl Firebolt {
    fn validate_target(&self, cx: &mut CheckCx, target: &mut TargetData) -> Result<(), Refusal> {
        (target.actor() != Some(cx.owner().id()))
            .then_some(())
            .ok_or(Refusal::custom("not yourself"))
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        self.casts += 1;
        cx.apply(SCORCH, cx.target()).map(drop)
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub struct Bite;

#[ability_steps]
impl Bite {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply(BITTEN, cx.target()).map(drop)
    }
}

/// Calls a wolf, and runs for 50 ticks.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub struct Summon {
    pub ends_with: Ends,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Ends {
    #[default]
    Nothing,
    Master,
    Ability,
}

#[ability_steps]
impl Summon {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        {
            let wolf = cx
                .summon()
                .with(Stats::default())
                .grant::<Bite>()
                .grant::<Self>()
                .same_owner();
            match self.ends_with {
                Ends::Nothing => wolf.id()?,
                Ends::Master => wolf.ends_with_master().id()?,
                Ends::Ability => wolf.ends_with_ability().id()?,
            };
        }
        cx.wait_delay(ticks(50.0)).await;
        Ok(())
    }
}

pub fn rules() -> SchemaBuilder {
    let burn = Effect::timed(ticks(30.0))
        .period(ticks(10.0))
        .add(Stats::LIFE, -2.0)
        .paused_by(tag::STATE_FROZEN)
        .stacking(Stacking::by_source(1).winner(StackWinner::First));
    let talent = Effect::infinite()
        .modifier(Modifier::new(Stats::PRICE, ModifierOp::MultiplyCompound, 0.5).if_hit(tag::FIRE))
        .modifier(Modifier::new(Stats::CHARGES, ModifierOp::Add, 1.0).if_hit(tag::FIRE));
    let item = |life| Bundle::new().effect(Spec::new(GIRTH).with_level(life));
    Schema::builder()
        .tags(tag::ALL)
        .set::<Stats>()
        .tag_while(
            tag::STATE_LOW,
            Threshold::at_most(Stats::LIFE, 0.35).of(Stats::MAX_LIFE),
        )
        .effect(
            SCORCH,
            Effect::instant().add(Stats::LIFE, -10.0).on_apply(BURN),
        )
        .effect(BURN, burn)
        .effect(TALENT, talent)
        .effect(
            BITTEN,
            Effect::instant().add(Stats::LIFE, -3.0).on_apply(BURN),
        )
        .effect(
            GAMBLE,
            Effect::instant().add(Stats::LIFE, -10.0).chance(0.25),
        )
        .effect(
            GIRTH,
            Effect::infinite().add(Stats::MAX_LIFE, Magnitude::level()),
        )
        .bundle(BELT, item(24.0))
        .bundle(SASH, item(14.0))
        .ability::<Firebolt>()
        .ability::<Bite>()
        .ability::<Summon>()
}

/// A mage and an orc.
pub fn cast(world: &mut World, ends_with: Ends) -> Outcome<[ActorId; 2]> {
    let firebolt = Grant::configured(Firebolt {
        range: 12.0,
        casts: 0,
    })
    .level(2.0);
    let mage = world
        .spawn()
        .with(Stats::default())
        .equip(0, BELT)
        .grant_with(firebolt)
        .grant_with(Grant::configured(Summon { ends_with }))
        .id()?;
    let orc = world.spawn().with(Stats::default()).id()?;
    world.drain_events().for_each(drop);
    Ok([mage, orc])
}

pub fn start(ends_with: Ends) -> Outcome<(World, ActorId, ActorId)> {
    let mut world = World::new(rules().build()?);
    let [mage, orc] = cast(&mut world, ends_with)?;
    Ok((world, mage, orc))
}

/// The same on a server, with the side of the client that plays the mage.
pub fn online(rules: SchemaBuilder, ends_with: Ends) -> Outcome<(Harness, Side, ActorId, ActorId)> {
    let mut net = Harness::new(World::new(rules.build()?), Conditions::default(), 1);
    let player = net.join();
    let [mage, orc] = cast(net.world_mut(Side::Server), ends_with)?;
    net.world_mut(Side::Server).set_owner(mage, Some(player))?;
    net.run(60);
    Ok((net, Side::Client(player), mage, orc))
}

pub fn run(world: &mut World, ticks: u64) {
    (0..ticks).for_each(|_| world.tick());
}

/// Has an actor summon a wolf.
pub fn summon(world: &mut World, master: ActorId) -> Outcome<ActorId> {
    world.activate::<Summon>(master)?;
    Ok(world.actor(master)?.pets().last().ok_or("no pet")?)
}
