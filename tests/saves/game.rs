//! A small game that uses everything a save can hold. The fixtures were saved from it and are
//! played on by it, so change nothing that is here.

mod abilities;
mod player;

pub(crate) use abilities::*;
pub(crate) use gas_core::prelude::*;
pub(crate) use gas_core::{LoadError, Migration, NameKind};
pub(crate) use player::{Field, Player, brawl};
pub(crate) use serde::{Deserialize, Serialize};

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
pub(crate) type Call<'a> = &'a dyn Fn(&mut World) -> Result<(), Error>;

tags! {
    pub(crate) mod tag {
        State.Burning, State.Stunned, State.Casting, State.Warded, State.Marked, State.Wet,
        Cue.Fire, Cue.Glow, Anim.Strike, Anim.Combo, Event.Ping, Data.Amount, Ability.Spell,
    }
}

#[derive(AttributeSet)]
pub(crate) struct Vitals {
    #[gas(default = 100, min = 0, max = max_health)]
    pub(crate) health: f32,
    #[gas(default = 100)]
    pub(crate) max_health: f32,
    #[gas(default = 100, min = 0)]
    pub(crate) mana: f32,
    #[gas(default = 10, history)]
    pub(crate) speed: f32,
    #[gas(meta, after_execute = |cx, damage| cx.add_base(Vitals::HEALTH, -damage).map(drop))]
    pub(crate) damage: f32,
}

#[derive(AttributeSet)]
pub(crate) struct Stats {
    #[gas(default = 10)]
    pub(crate) power: f32,
    pub(crate) armour: f32,
    #[gas(derived(from(armour), with = |armour| armour * 2.0))]
    pub(crate) weight: f32,
}

#[derive(AttributeSet)]
pub(crate) struct Staff {
    #[gas(default = 3)]
    pub(crate) charge: f32,
}

/// What an actor's abilities have heard, each as `tick what`.
#[derive(Clone, Default, PartialEq, Replicate, Serialize, Deserialize)]
pub(crate) struct Journal(pub(crate) Vec<String>);

impl Component for Journal {
    const NAME: &str = "Journal";
}

#[derive(Clone, Debug, PartialEq, Replicate, Serialize, Deserialize)]
pub(crate) struct Gem(pub(crate) u16);

impl ArrayItem for Gem {
    const NAME: &str = "Gems";
}

impl Payload for Gem {
    const NAME: &str = "Gem";
}

/// Deals the source's power, or on a lucky roll twice that.
struct Gamble;

impl Execution for Gamble {
    const NAME: &str = "Gamble";
    const CAPTURES: &[Capture] = &[POWER];

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        let factor = if cx.random() < 0.5 { 2.0 } else { 1.0 };
        cx.add(Vitals::DAMAGE, cx.captured(POWER)? * factor)
            .map(drop)
    }
}

const POWER: Capture = Capture::source(Stats::POWER);

pub(crate) const STRIKE: EffectId = EffectId::new("Strike");
pub(crate) const GAMBLE: EffectId = EffectId::new("Gamble");
pub(crate) const REST: EffectId = EffectId::new("Rest");
pub(crate) const BURN: EffectId = EffectId::new("Burn");
pub(crate) const VENOM: EffectId = EffectId::new("Venom");
pub(crate) const HASTE: EffectId = EffectId::new("Haste");
pub(crate) const AURA: EffectId = EffectId::new("Aura");
pub(crate) const TETHER: EffectId = EffectId::new("Tether");
pub(crate) const STUN: EffectId = EffectId::new("Stun");
pub(crate) const WARD: EffectId = EffectId::new("Ward");
pub(crate) const STANCE: EffectId = EffectId::new("Stance");
pub(crate) const GIFT: EffectId = EffectId::new("Gift");
pub(crate) const SWING: MontageId = MontageId::new("Swing");
pub(crate) const KIT: BundleId = BundleId::new("Kit");

pub(crate) fn effects() -> Vec<(EffectId, Effect)> {
    let timed = |length| Effect::timed(ticks(length));
    let power = || Magnitude::from(POWER.live());
    vec![
        (STRIKE, Effect::instant().add(Vitals::DAMAGE, POWER)),
        (GAMBLE, Effect::instant().execute::<Gamble>().chance(0.75)),
        (
            REST,
            Effect::instant()
                .add(Vitals::HEALTH, 40.0)
                .add(Vitals::MANA, 40.0),
        ),
        (
            BURN,
            timed(50.0)
                .period(ticks(12.5))
                .add(Vitals::DAMAGE, 2.0)
                .grants([tag::STATE_BURNING])
                .cue(tag::CUE_FIRE)
                .ongoing(TagQuery::none([tag::STATE_WET])),
        ),
        (
            VENOM,
            timed(40.0)
                .add(Stats::POWER, -1.0)
                .stacking(Stacking::by_target(3).expiry(StackExpiry::Independent)),
        ),
        (
            HASTE,
            timed(30.0)
                .add(Vitals::SPEED, 5.0)
                .stacking(Stacking::by_source(2).expiry(StackExpiry::RemoveOne)),
        ),
        (AURA, timed(90.0).add(Stats::ARMOUR, power())),
        (
            TETHER,
            Effect::timed(power().times(4.0).ticks())
                .period(ticks(7.0))
                .execute::<Gamble>()
                .ends_with_source(),
        ),
        (
            STUN,
            timed(8.0).grants([tag::STATE_STUNNED]).on_expire(HASTE),
        ),
        (
            WARD,
            timed(100.0)
                .grants([tag::STATE_WARDED])
                .immune_to(STUN.into())
                .removed_by(tag::STATE_BURNING),
        ),
        (
            STANCE,
            Effect::infinite()
                .add(Stats::ARMOUR, 3.0)
                .ends_with_ability(),
        ),
        (
            GIFT,
            timed(45.0).grants_ability(EffectGrant::new(Flurry::ID).activate()),
        ),
    ]
}

/// An effect that no schema has. It adds `amount` to the maximum health for 60 ticks.
pub(crate) fn elixir(amount: f32) -> Spec {
    let boost = Modifier::new(
        Vitals::MAX_HEALTH,
        ModifierOp::Add,
        Magnitude::set_by_caller(tag::DATA_AMOUNT),
    );
    let effect = Effect::timed(ticks(60.0))
        .modifier(boost.if_target(TagQuery::none([tag::STATE_STUNNED])))
        .cue(tag::CUE_GLOW)
        .stacking(Stacking::by_source(2));
    Spec::define("Elixir", effect)
        .with_value(tag::DATA_AMOUNT, amount)
        .with_tag(tag::STATE_MARKED)
        .with_causer(7)
        .with_hit(Hit::new(None, [1.0, 2.0, 3.0], [0.0, 1.0, 0.0]))
        .with_payload(&Gem(9))
}

pub(crate) fn swing() -> Montage {
    Montage::new(ticks(40.0))
        .section("raise", ticks(0.0))
        .section("fall", ticks(20.0))
        .notify(tag::ANIM_STRIKE, ticks(22.0))
}

/// All but the effects, the montage and [`Bolt`], which tests vary.
pub(crate) fn foundation(builder: SchemaBuilder) -> SchemaBuilder {
    let kit = Bundle::new()
        .with(Staff::default())
        .grant_with(Grant::new::<Flurry>().level(2.0).input(4))
        .effect(HASTE);
    builder
        .tags(tag::ALL)
        .set::<Vitals>()
        .set::<Stats>()
        .set::<Staff>()
        .component::<Journal>()
        .component::<FastArray<Gem>>()
        .task::<Undisturbed>()
        .ability::<Slash>()
        .ability::<Flurry>()
        .ability::<Vigil>()
        .ability::<Dash>()
        .ability::<Greet>()
        .bundle(KIT, kit)
}

pub(crate) fn with_effects(
    builder: SchemaBuilder,
    effects: impl IntoIterator<Item = (EffectId, Effect)>,
) -> SchemaBuilder {
    effects
        .into_iter()
        .fold(builder, |builder, (id, effect)| builder.effect(id, effect))
}

/// The game, with these effects in the place of those of the same names.
pub(crate) fn tuned(changes: &[(EffectId, Effect)]) -> SchemaBuilder {
    let kept = effects()
        .into_iter()
        .filter(|(id, _)| changes.iter().all(|change| change.0 != *id));
    with_effects(
        foundation(Schema::builder()),
        kept.chain(changes.iter().cloned()),
    )
    .montage(
        SWING,
        swing().window(tag::ANIM_COMBO, ticks(5.0), ticks(18.0)),
    )
    .ability::<Bolt>()
}

pub(crate) fn schema() -> Schema {
    static SCHEMA: std::sync::LazyLock<Schema> =
        std::sync::LazyLock::new(|| tuned(&[]).build().unwrap());
    SCHEMA.clone()
}

pub(crate) fn fighter(w: &mut World) -> Result<ActorId, Error> {
    w.spawn()
        .with(Vitals::default())
        .with(Stats::default())
        .component(Journal::default())
        .component([Gem(1), Gem(2)].into_iter().collect::<FastArray<_>>())
        .grant_with(Bolt::ID)
        .grant::<Slash>()
        .grant::<Vigil>()
        .grant::<Dash>()
        .id()
}

pub(crate) fn duel() -> Outcome<(World, ActorId, ActorId)> {
    let mut w = World::new(schema());
    let (hero, foe) = (fighter(&mut w)?, fighter(&mut w)?);
    Ok((w, hero, foe))
}

pub(crate) fn run_to(w: &mut World, tick: u64) {
    while w.now() < tick {
        w.tick();
    }
}

/// Drains the events, as text.
pub(crate) fn story(w: &mut World) -> Vec<String> {
    let schema = w.schema().clone();
    w.drain_events()
        .map(|event| event.describe(&schema))
        .collect()
}

/// Empties an actor's journal, and gives what it held.
pub(crate) fn journal(w: &mut World, actor: ActorId) -> Vec<String> {
    w.update_component(actor, |journal: &mut Journal| {
        std::mem::take(&mut journal.0)
    })
    .unwrap()
}
