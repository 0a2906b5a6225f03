//! The values that the fixtures were written from. Between them they use every field and variant.

use gas_core::{AnyPayload, SetId, Span, TagSet, Timing};

use crate::game::*;

fn actor() -> ActorId {
    serde_json::from_str(r#"{ "index": 300, "generation": 2 }"#).unwrap()
}

fn hit() -> Hit {
    Hit::new(Some(actor()), [1.0, 2.0, 3.0], [0.0, -1.0, 0.5])
}

fn query() -> TagQuery {
    TagQuery::all([
        TagQuery::any([tag::STATE_WET, tag::STATE_MARKED]),
        TagQuery::none([TagQuery::exact(tag::STATE_WARDED)]),
    ])
}

fn modifier() -> Modifier {
    let magnitude = Magnitude::curve(CurveId::new("Growth"))
        .times(2.0)
        .pre_add(3.0)
        .post_add(4.0);
    Modifier::new(Stats::ARMOUR, ModifierOp::DivideAdditive, magnitude)
        .channel(200)
        .strongest_in("Auras")
        .if_source(tag::STATE_CASTING)
        .if_target(query())
}

fn full_effect() -> Effect {
    let grant = || EffectGrant::new(Bolt::ID);
    let stacking = Stacking::by_source(300)
        .duration(StackDuration::CarryOver(0.25))
        .period(StackPeriod::Reset)
        .expiry(StackExpiry::Independent)
        .overflow(Overflow::Clear)
        .on_overflow(STUN);
    Effect::timed(Magnitude::set_by_caller(tag::DATA_AMOUNT).secs())
        .period(ticks(12.5))
        .execute_on_apply()
        .on_resume(Resume::Execute)
        .modifier(modifier())
        .add(Vitals::HEALTH, Capture::source(Stats::POWER).live())
        .multiply(Vitals::SPEED, Capture::target(Stats::WEIGHT).base())
        .compound(Vitals::MANA, Capture::source(Stats::ARMOUR).bonus())
        .set(Staff::CHARGE, Magnitude::custom_named("Charge"))
        .modifier(Modifier::new(Stats::POWER, ModifierOp::AddFinal, -1.5))
        .execute_named("Gamble")
        .tags([tag::ABILITY_SPELL])
        .grants([tag::STATE_BURNING, tag::STATE_MARKED])
        .blocks([tag::ANIM_STRIKE])
        .cancels([tag::ANIM_COMBO])
        .cue(tag::CUE_FIRE)
        .chance(0.75)
        .requires(query())
        .ongoing(tag::STATE_CASTING)
        .removed_by(tag::STATE_WET)
        .requirement_named("Alive")
        .immune_to(EffectQuery::new().tags(tag::STATE_STUNNED))
        .intercept_named("Tenacity")
        .displaces(
            EffectQuery::new()
                .effect(HASTE)
                .source(actor())
                .newest_first(),
        )
        .displaces(
            EffectQuery::new()
                .modifies(Vitals::SPEED)
                .soonest_first()
                .limit(2),
        )
        .on_apply(STRIKE)
        .on_expire(REST)
        .on_early_removal(VENOM)
        .ends_with_source()
        .stacking(stacking)
        .grants_ability(grant())
        .grants_ability(grant().input(3).on_removal(OnRemoval::Finish))
        .grants_ability(grant().activate().on_removal(OnRemoval::Keep))
}

pub(super) fn effects() -> Vec<Effect> {
    let stacks = || Stacking::by_target(3);
    let kept = stacks()
        .duration(StackDuration::Keep)
        .expiry(StackExpiry::RemoveOne);
    let extended = stacks()
        .duration(StackDuration::Extend)
        .expiry(StackExpiry::Restart);
    vec![
        Effect::instant(),
        full_effect(),
        Effect::infinite().partial_last_period().stacking(stacks()),
        Effect::infinite()
            .ends_with_ability()
            .stacking(kept.overflow(Overflow::Deny)),
        Effect::timed(secs(2.0))
            .on_resume(Resume::Reset)
            .stacking(extended.unscaled()),
    ]
}

fn full_spec() -> Spec {
    Spec::new(VENOM)
        .with_source(actor())
        .with_level(2.5)
        .with_stacks(300)
        .with_value(tag::DATA_AMOUNT, 7.5)
        .with_tag(tag::ABILITY_SPELL)
        .with_duration(secs(4.0))
        .with_period(ticks(6.0))
        .with_causer(u64::MAX)
        .with_source_object(77)
        .with_hit(hit())
        .with_payload(&Gem(500))
}

pub(super) fn specs() -> Vec<Spec> {
    vec![
        Spec::new(BURN),
        full_spec(),
        Spec::define("Everything", full_effect()),
    ]
}

fn target() -> TargetData {
    TargetData::from(actor())
        .with_point([4.0, 5.0, 6.0])
        .with_hit(hit())
        .with_custom(&Gem(5))
}

fn cue() -> Cue {
    Cue::new(tag::CUE_GLOW)
        .with_instigator(actor())
        .with_magnitude(9.0)
        .with_level(2.0)
        .with_location([7.0, 8.0, 9.0])
        .with_payload(&Gem(6))
        .local()
}

fn event() -> GameplayEvent {
    GameplayEvent::new(tag::EVENT_PING)
        .with_instigator(actor())
        .with_target(target())
        .with_magnitude(1.5)
        .with_tag(tag::STATE_WET)
        .with_tag(tag::ABILITY_SPELL)
        .with_payload(&Gem(7))
        .replicated()
}

pub(super) fn signals() -> (Vec<Cue>, Vec<GameplayEvent>) {
    (
        vec![Cue::new(tag::CUE_FIRE), cue()],
        vec![GameplayEvent::default(), event()],
    )
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ids {
    tag: [Tag; 2],
    attribute: [Attribute; 2],
    set: [SetId; 2],
    effect: [EffectId; 2],
    curve: [CurveId; 2],
    ability: [AbilityId; 2],
    bundle: [BundleId; 2],
    montage: [MontageId; 2],
}

/// Each as written in code, which text holds by name, and as made at run time, which it holds by hash.
pub(super) fn ids() -> Ids {
    Ids {
        tag: [tag::STATE_WET, Tag::named("State.Wet")],
        attribute: [Stats::POWER, Attribute::named("Stats.power")],
        set: [SetId::new("Stats"), SetId::named("Stats")],
        effect: [BURN, EffectId::named("Burn")],
        curve: [CurveId::new("Growth"), CurveId::named("Growth")],
        ability: [Bolt::ID, AbilityId::named("Bolt")],
        bundle: [KIT, BundleId::named("Kit")],
        montage: [SWING, MontageId::named("Swing")],
    }
}

pub(super) fn kinds() -> Vec<NameKind> {
    use NameKind::*;
    vec![
        Tag,
        Set,
        Attribute,
        Effect,
        Ability,
        Step,
        Task,
        Component,
        Montage,
        Bundle,
        AbilityState,
    ]
}

/// A game's own struct. In postcard, a type that read a byte too many or too few would spoil all that follows.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Item {
    name: String,
    on_hit: Spec,
    price: u32,
    worn: Effect,
    cursed: bool,
    affix: Modifier,
    glow: Cue,
    on_break: GameplayEvent,
    finder: (PlayerId, ActorId),
    aim: (TargetData, Hit),
    tags: (TagSet, TagQuery),
    times: (Span, Timing),
    scaling: (Magnitude, Capture),
    dispels: EffectQuery,
    sockets: FastArray<Gem>,
    extra: AnyPayload,
    durability: u16,
}

pub(super) fn item() -> Item {
    Item {
        name: "Ember".into(),
        on_hit: full_spec(),
        price: 70_000,
        worn: full_effect(),
        cursed: true,
        affix: modifier(),
        glow: cue(),
        on_break: event(),
        finder: (PlayerId::new(1 << 40), actor()),
        aim: (target(), hit()),
        tags: (TagSet::from_iter([tag::STATE_WET, tag::CUE_GLOW]), query()),
        times: (secs(1.5), Magnitude::level().ticks()),
        scaling: (3.0.into(), Capture::target(Vitals::MANA)),
        dispels: BURN.into(),
        sockets: FastArray::from_iter([Gem(1), Gem(2)]),
        extra: AnyPayload::new(&Gem(8)),
        durability: 999,
    }
}
