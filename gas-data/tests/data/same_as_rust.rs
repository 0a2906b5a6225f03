use gas_core::*;
use gas_data::Loader;

use crate::game::*;

pub(crate) const EVERYTHING: &str = include_str!("everything.toml");

const EFFECT_FIRE: Tag = Tag::new("Effect.Fire");
const BURN: CurveId = CurveId::new("Burn");
const ARMOR: Attribute = Attribute::new("Gear.armor");
const LIMIT: Attribute = Attribute::new("Gear.limit");
const HIT: EffectId = EffectId::new("Hit");
const CHILL: EffectId = EffectId::new("Chill");
const BURNING: EffectId = EffectId::new("Burning");

fn gear() -> SetDef {
    SetDef::new("Gear")
        .attribute(
            AttributeDef::new("armor")
                .default_value(5.0)
                .min(0.0)
                .max(LIMIT)
                .keep_ratio()
                .replicate(Audience::Owner)
                .history(),
        )
        .attribute(AttributeDef::new("limit").default_value(10.5))
        .attribute(AttributeDef::new("damage").meta())
        .attribute(
            AttributeDef::new("rating").derived(&[ARMOR, Vitals::MANA], |inputs| {
                2.0 * (inputs[0] + inputs[1])
            }),
        )
}

fn hit() -> Effect {
    Effect::instant()
        .chance(0.75)
        .execute::<Drain>()
        .requirement::<Always>()
        .add(
            Vitals::HEALTH,
            Magnitude::set_by_caller(tag::DATA_DAMAGE).times(-1.0),
        )
        .modifier(
            Modifier::new(
                Vitals::MANA,
                ModifierOp::Override,
                Magnitude::custom::<Seven>(),
            )
            .if_source(tag::STATE_WET),
        )
}

fn chill() -> Effect {
    Effect::infinite()
        .modifier(
            Modifier::new(ARMOR, ModifierOp::MultiplyAdditive, 0.5)
                .channel(2)
                .strongest_in("slow"),
        )
        .modifier(
            Modifier::new(
                ARMOR,
                ModifierOp::DivideAdditive,
                Magnitude::level().pre_add(1.0),
            )
            .if_target(TagQuery::exact(tag::STATE_WET)),
        )
        .compound(ARMOR, Magnitude::from(2.0).through(BURN).post_add(12.0))
        .modifier(Modifier::new(
            LIMIT,
            ModifierOp::AddFinal,
            Capture::target(Vitals::MANA).bonus().live(),
        ))
        .add(LIMIT, Capture::source(Vitals::MANA).base())
}

fn burning() -> Effect {
    let stacking = Stacking::by_source(3)
        .duration(StackDuration::CarryOver(0.3))
        .period(StackPeriod::Reset)
        .expiry(StackExpiry::RemoveOne)
        .overflow(Overflow::Deny)
        .on_overflow(CHILL)
        .unscaled();
    Effect::timed(Magnitude::curve(BURN).times(-12.0).ticks())
        .period(secs(0.25))
        .execute_on_apply()
        .partial_last_period()
        .on_resume(Resume::Execute)
        .add(Vitals::HEALTH, Magnitude::curve(BURN))
        .tags([EFFECT_FIRE])
        .grants([tag::STATE_BURNING])
        .blocks([tag::SPELL])
        .cancels([tag::SPELL_FIRE])
        .cue(tag::CUE_FIRE)
        .requires(TagQuery::all([TagQuery::any([
            tag::STATE.into(),
            TagQuery::none([tag::CUE]),
        ])]))
        .requires(TagQuery::none([tag::DATA]))
        .ongoing(TagQuery::none([tag::STATE_WET]))
        .removed_by(tag::STATE_STUNNED)
        .immune_to(EffectQuery::from(tag::CUE).modifies(ARMOR))
        .intercept::<Pass>()
        .displaces(EffectQuery::from(CHILL).newest_first().limit(1))
        .displaces(EffectQuery::from(tag::DATA).soonest_first())
        .on_apply(CHILL)
        .on_expire(CHILL)
        .on_expire(CHILL)
        .on_early_removal(HIT)
        .ends_with_source()
        .ends_with_ability()
        .grants_ability(Fireball::ID)
        .grants_ability(
            EffectGrant::new(Fireball::ID)
                .input(2)
                .activate()
                .on_removal(OnRemoval::Finish),
        )
        .stacking(stacking)
}

fn staff() -> Bundle {
    let burning = Spec::new(BURNING)
        .with_level(2.0)
        .with_stacks(2)
        .with_value(tag::DATA_DAMAGE, 5.0);
    Bundle::new()
        .with(
            SetValues::new(SetId::new("Gear"))
                .with(LIMIT, 20.0)
                .from_table("Orc", 3.0),
        )
        .grant_with(
            Grant::configured(Fireball {
                recoil: 4.0,
                ..Fireball::default()
            })
            .level(2.0)
            .input(1)
            .source_object(9)
            .once(),
        )
        .effect(CHILL)
        .effect(
            burning
                .with_duration(secs(2.0))
                .with_period(secs(1.0))
                .with_tag(tag::CUE),
        )
}

fn swing() -> Montage {
    Montage::new(secs(2.0))
        .blend(secs(0.1), secs(0.2))
        .section("Wind", secs(0.0))
        .section("Hit", secs(1.0))
        .section("Rest", secs(1.5))
        .link("Wind", Some("Wind"))
        .link("Hit", None)
        .notify(tag::CUE_FIRE, secs(1.1))
        .window(tag::STATE_STUNNED, secs(0.5), secs(1.0))
}

fn in_rust() -> Schema {
    let relation = TagRelation::new(tag::SPELL)
        .blocks([tag::SPELL_FIRE])
        .cancels([tag::CUE])
        .requires([tag::DATA])
        .blocked_by([tag::STATE_STUNNED])
        .cancelled_by([tag::STATE_WET]);
    let builder = game()
        .tick_rate(30)
        .max_reaction_depth(20)
        .max_reactions(5_000)
        .tags(&[EFFECT_FIRE])
        .common_tags(&[tag::STATE_WET])
        .client_event(tag::CUE_FIRE)
        .redirect_tag("State.Soaked", "State.Wet")
        .relation(relation)
        .curve(BURN, Curve::linear([(1.0, -5.0), (5.0, -25.0)]))
        .curve("Orc.armor", Curve::stepped([(1.0, 2.0), (3.0, 4.0)]))
        .set_def(gear())
        .effect(HIT, hit())
        .effect(CHILL, chill())
        .effect(BURNING, burning())
        .bundle("Staff", staff())
        .montage("Swing", swing());
    builder.build().unwrap()
}

#[test]
fn a_file_gives_the_schema_hash_of_the_same_thing_in_rust() {
    assert_eq!(schema(EVERYTHING).hash(), in_rust().hash());
}

#[test]
fn a_file_gives_the_state_hashes_of_the_same_thing_in_rust() {
    let play = |schema| {
        let (mut world, hero) = start(schema);
        world.add_set(hero, SetId::new("Gear")).unwrap();
        world
            .apply(Spec::new(BURNING).with_source(hero), hero)
            .unwrap();
        let hashes = (0..70).map(|_| {
            world.tick();
            world.state_hash()
        });
        (
            hashes.collect::<Vec<_>>(),
            world.value(hero, Vitals::HEALTH).unwrap(),
        )
    };
    let (hashes, health) = play(schema(EVERYTHING));
    // 60 ticks at a period of 7.5 is 8 executions, and one on applying, of 5 each.
    assert_eq!(health, 55.0);
    assert_eq!(hashes, play(in_rust()).0);
}

#[test]
fn rust_and_files_use_each_others_names_in_any_order() {
    let game = game().effect(
        CHILL,
        Effect::infinite()
            .grants([Tag::new("From.Ini")])
            .add(ARMOR, Magnitude::curve(BURN)),
    );
    let files = [
        (
            "a.toml",
            "effects.Hit.on_apply = ['Chill']\nattributes.Gear.armor = 1",
        ),
        ("b.ini", "+GameplayTagList=(Tag=\"From.Ini\")"),
        ("c.csv", "Name,1,2\nBurn,10,20"),
    ];
    let load = |order: [usize; 3]| {
        order
            .into_iter()
            .fold(Loader::new(), |loader, at| {
                loader.text(files[at].0, files[at].1)
            })
            .load(&game)
            .unwrap()
            .schema
    };
    assert_eq!(load([0, 1, 2]).hash(), load([2, 1, 0]).hash());

    let (mut world, hero) = start(load([0, 1, 2]));
    world.add_set(hero, SetId::new("Gear")).unwrap();
    world.apply(Spec::new(HIT).with_level(1.5), hero).unwrap();
    assert_eq!(world.value(hero, ARMOR), Ok(16.0));
    assert_eq!(world.has_tag(hero, Tag::new("From")), Ok(true));
}

#[test]
fn built_in_formulas_derive_attributes() {
    for (formula, expected) in [
        ("sum", 150.0),
        ("product", 5000.0),
        ("min", 50.0),
        ("max", 100.0),
    ] {
        let toml = format!(
            "attributes.Score.total.derived = {{ from = ['Vitals.health', 'Vitals.mana'], with = '{formula}' }}"
        );
        let (mut world, hero) = start(schema(&toml));
        world.add_set(hero, SetId::new("Score")).unwrap();
        assert_eq!(
            world.value(hero, Attribute::new("Score.total")),
            Ok(expected)
        );
    }
}

#[test]
fn the_rules_of_an_rpg_can_be_set_from_a_file() {
    let toml = r#"
history = "3s"
audiences = [{ tag = "State", replicate = "allies" }]
thresholds = [
    { tag = "State.Wet", attribute = "Gear.armor", at_most = 0.35, of = "Vitals.mana" },
    { tag = "State.Wet", attribute = "Vitals.mana", at_least = 200 },
]
attributes.Gear.armor = { max = 5, starts_full = true }
abilities.Fireball = { cooldown = "1s", charges = 1, extra_charges = "Gear.armor", remeasured = true }

[effects.Hit]
modifiers = [{ attribute = "Vitals.health", value = { attribute = "Gear.armor", read = "for_hit" } }]

[effects.Chill]
duration = "2 ticks"
paused = true
modifiers = [{ attribute = "Gear.armor", value = 1, if_hit = "Spell", if_opponent = "State.Wet" }]
stacking = { limit = 1, winner = "highest_level" }

[effects.Burning]
duration = "1s"
paused_by = "State.Stunned"
stacking = { limit = 2, expiry = "remove_one", winner = "first", remeasured = true }
"#;
    let affix = Modifier::new(ARMOR, ModifierOp::Add, 1.0)
        .if_hit(tag::SPELL)
        .if_opponent(tag::STATE_WET);
    let pool = Stacking::by_target(2)
        .expiry(StackExpiry::RemoveOne)
        .winner(StackWinner::First)
        .remeasured();
    let in_rust = game()
        .history(secs(3.0))
        .tag_audience(tag::STATE, Audience::Allies)
        .tag_while(tag::STATE_WET, Threshold::at_least(Vitals::MANA, 200.0))
        .tag_while(
            tag::STATE_WET,
            Threshold::at_most(ARMOR, 0.35).of(Vitals::MANA),
        )
        .set_def(SetDef::new("Gear").attribute(AttributeDef::new("armor").max(5.0).starts_full()))
        .tune(Fireball::ID, |def| {
            def.cooldown(secs(1.0))
                .charges(1)
                .extra_charges(ARMOR)
                .remeasured()
        })
        .effect(
            HIT,
            Effect::instant().add(Vitals::HEALTH, Capture::source(ARMOR).for_hit()),
        )
        .effect(
            CHILL,
            Effect::timed(ticks(2.0))
                .paused()
                .modifier(affix)
                .stacking(Stacking::by_target(1).winner(StackWinner::HighestLevel)),
        )
        .effect(
            BURNING,
            Effect::timed(secs(1.0))
                .paused_by(tag::STATE_STUNNED)
                .stacking(pool),
        );
    let hash = in_rust.build().unwrap().hash();
    assert_eq!(schema(toml).hash(), hash);

    // The hash would not agree by overlooking one of them.
    let options = [
        "history = \"3s\"",
        ", of = \"Vitals.mana\"",
        ", starts_full = true",
        ", extra_charges = \"Gear.armor\"",
        ", remeasured = true",
        ", read = \"for_hit\"",
        "paused = true",
        ", if_hit = \"Spell\"",
        ", if_opponent = \"State.Wet\"",
        ", winner = \"first\"",
        "paused_by = \"State.Stunned\"",
    ];
    for option in options {
        assert_ne!(
            schema(&toml.replacen(option, "", 1)).hash(),
            hash,
            "{option}"
        );
    }
}
