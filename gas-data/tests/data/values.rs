//! An ability's `values`, for fields of every kind.

use std::collections::BTreeMap;

use gas_core::Span;
use gas_core::prelude::*;
use gas_data::{Loader, Report};
use serde::{Deserialize, Serialize};

use crate::support::{assert_says, file};

tags! { mod tag { State.Wet, State.Dry } }

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Aim {
    Ray(f32),
    Cone(f32),
}

#[derive(Ability, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Trap {
    mark: Tag,
    effect: Option<EffectId>,
    weights: BTreeMap<Tag, u32>,
    fuse: Option<Span>,
    waves: Vec<Span>,
    aim: Aim,
    stages: Vec<Stage>,
    last: Stage,
    by_state: BTreeMap<Tag, Stage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stage {
    spawns: BTreeMap<String, u32>,
    aim: Aim,
}

fn stage(spawns: &[&str], aim: Aim) -> Stage {
    let spawns = spawns.iter().map(|&name| (name.into(), 1)).collect();
    Stage { spawns, aim }
}

impl Default for Trap {
    fn default() -> Self {
        Self {
            mark: tag::STATE_DRY,
            effect: None,
            weights: [(tag::STATE_WET, 1)].into(),
            fuse: None,
            waves: Vec::new(),
            aim: Aim::Ray(1.0),
            stages: vec![stage(&["Rat"], Aim::Ray(1.0))],
            last: stage(&["Rat"], Aim::Ray(1.0)),
            by_state: [(tag::STATE_WET, stage(&["Rat"], Aim::Ray(1.0)))].into(),
        }
    }
}

#[ability_steps]
impl Trap {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.ask(Sprung(self.clone()))
    }
}

struct Sprung(Trap);

impl Request for Sprung {
    const NAME: &str = "Sprung";
    type Answer = ();
}

struct Engine(Option<Trap>);

impl Host for Engine {
    fn answer(&mut self, ask: &mut Ask<'_>) {
        ask.on(|Sprung(trap)| self.0 = Some(trap));
    }
}

/// The state that the ability starts with, when the bundle `Kit` grants it.
fn sprung(toml: &str, kit: &str) -> Result<Trap, Report> {
    let game = Schema::builder()
        .tags(tag::ALL)
        .effect("Hit", Effect::instant());
    let toml = format!("{toml}\nbundles.Kit.abilities = [{kit}]");
    let loader = file("a.toml", toml).configurable::<Trap>();
    let mut world = World::new(loader.load(&game.ability::<Trap>())?.schema);
    let hero = world.spawn().bundle(BundleId::new("Kit")).id().unwrap();
    let mut engine = Engine(None);
    world.with(&mut engine).activate::<Trap>(hero).unwrap();
    Ok(engine.0.unwrap())
}

fn with(values: &str) -> Result<Trap, Report> {
    let toml = format!("abilities.Trap.values = {{ {values} }}\nredirects.Damp = 'State.Wet'");
    sprung(&toml, "'Trap'")
}

#[test]
fn a_tag_follows_its_redirect() {
    assert_eq!(with("mark = 'Damp'").unwrap().mark, tag::STATE_WET);
}

#[test]
fn a_name_must_be_of_its_fields_kind() {
    assert_eq!(
        with("effect = 'Hit'").unwrap().effect,
        Some(EffectId::new("Hit"))
    );
    assert_says(
        &with("mark = 'Hit'").unwrap_err(),
        &[(1, "unknown tag `Hit`")],
    );
    assert_says(
        &with("effect = 'State.Wet'").unwrap_err(),
        &[(1, "unknown effect `State.Wet`")],
    );
    assert_says(
        &with("weights.Hit = 1").unwrap_err(),
        &[(1, "unknown tag `Hit`")],
    );
}

#[test]
fn a_map_is_laid_over_its_default_however_a_tag_is_spelt() {
    for key in ["State.Wet", "STATE.WET", "state.wet", "Damp"] {
        let weights = with(&format!("weights.'{key}' = 9")).unwrap().weights;
        assert_eq!(weights, [(tag::STATE_WET, 9)].into());
    }
    let weights = with("weights.'State.Dry' = 2").unwrap().weights;
    assert_eq!(weights, [(tag::STATE_WET, 1), (tag::STATE_DRY, 2)].into());
    let twice = with("weights = { Damp = 2, 'State.Wet' = 3 }");
    assert_says(&twice.unwrap_err(), &[(1, "duplicate")]);
}

#[test]
fn another_variant_replaces_an_enum() {
    assert_eq!(with("aim.Cone = 2").unwrap().aim, Aim::Cone(2.0));
}

#[test]
fn a_list_takes_nothing_from_its_default() {
    let trap = with("stages = [{ spawns.Orc = 1, aim.Cone = 2 }]").unwrap();
    assert_eq!(trap.stages, [stage(&["Orc"], Aim::Cone(2.0))]);
}

#[test]
fn a_map_keeps_its_default_beside_an_enum_that_is_replaced() {
    let change = "{ spawns.Orc = 1, aim.Cone = 2 }";
    let trap = with(&format!("last = {change}, by_state.Damp = {change}")).unwrap();
    let expected = stage(&["Orc", "Rat"], Aim::Cone(2.0));
    assert_eq!(trap.by_state, [(tag::STATE_WET, expected.clone())].into());
    assert_eq!(trap.last, expected);
}

#[test]
fn a_typo_under_a_tag_is_reported() {
    let typo = with("by_state.'State.Wet'.spawn.Orc = 1");
    assert_says(&typo.unwrap_err(), &[(1, "unknown key `spawn`")]);
}

#[test]
fn a_span_is_a_time_wherever_it_is() {
    let trap = with("fuse = '2s', waves = ['250ms', '3 ticks']").unwrap();
    assert_eq!(
        (trap.fuse, trap.waves),
        (Some(secs(2.0)), vec![secs(0.25), ticks(3.0)])
    );
    let inner = with("fuse = { amount = -3, unit = 'Seconds' }");
    assert_says(&inner.unwrap_err(), &[(1, "expected a time")]);
}

#[test]
fn a_grants_values_are_laid_over_the_abilitys() {
    let kit = "{ ability = 'Trap', values.fuse = '1s' }";
    let trap = sprung("abilities.Trap.values.mark = 'State.Wet'", kit).unwrap();
    assert_eq!((trap.mark, trap.fuse), (tag::STATE_WET, Some(secs(1.0))));
}

#[test]
fn a_default_that_would_be_lost_is_refused() {
    #[derive(Ability, Clone, Serialize, Deserialize)]
    struct Beam {
        range: Option<f32>,
        damage: f32,
    }

    impl Default for Beam {
        fn default() -> Self {
            Self {
                range: Some(f32::INFINITY),
                damage: 1.0,
            }
        }
    }

    #[ability_steps]
    impl Beam {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.end()
        }
    }

    let loader = Loader::new().text("a.toml", "abilities.Beam.values.damage = 5");
    let report = loader
        .configurable::<Beam>()
        .load(&Schema::builder().ability::<Beam>());
    assert_says(&report.unwrap_err(), &[(1, "use `f32::MAX`")]);
}
