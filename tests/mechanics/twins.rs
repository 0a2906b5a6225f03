//! Abilities of the example kit, written again in Rust. Each gives the same events as its data.

use gas_core::prelude::*;
use gas_core::task::PickTarget;
use gas_core::{SetId, SetValues};
use gas_data::{Find, Loader};
use serde::{Deserialize, Serialize};

use crate::stage::*;

const KIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../gas-data/examples/kit/data");
const LIFE: Attribute = Attribute::new("Stats.life");
const MANA: Attribute = Attribute::new("Stats.mana");
const POWER: Attribute = Attribute::new("Stats.power");
const HASTE: Attribute = Attribute::new("Stats.haste");
const STUNNED: Tag = Tag::new("State.Stunned");
const ON_HIT: Tag = Tag::new("Event.Hit");

fn amount(effect: &'static str, amount: f32) -> Spec {
    Spec::new(EffectId::new(effect)).with_value(Tag::new("Data.Amount"), amount)
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(MANA = Magnitude::formula("10 + 5 * level")), cooldown = "6s")]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        for _ in 0..3 {
            cx.wait_delay(secs(0.2)).await;
            cx.apply(amount("Hit", 10.0 + 0.5 * cx.value(POWER)?), cx.target())?;
        }
        Ok(())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 0, cost(MANA = 10.0), cooldown = "3s", cancelled_by(STUNNED))]
struct ChargedShot;

#[ability_steps]
impl ChargedShot {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let held = race! {
            held = cx.wait_release() => held.secs(),
            _ = cx.wait_delay(secs(2.0)) => 2.0,
        };
        let target = cx.wait_target().await;
        cx.commit()?;
        cx.apply(amount("Hit", cx.value(POWER)? * (1.0 + held)), target)
            .map(drop)
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 1, cost(MANA = 5.0), cancelled_by(STUNNED))]
struct Drain;

#[ability_steps]
impl Drain {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.wait_target().await;
        for _ in 0..6 {
            race! {
                _ = cx.wait_delay(secs(0.5)) => (),
                _ = cx.wait_release() => return cx.end(),
            }
            cx.commit()?;
            cx.apply(amount("Hit", 8.0), &target)?;
            cx.apply_self(amount("Heal", 4.0))?;
        }
        Ok(())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 2, cooldown = "2s")]
struct Combo;

#[ability_steps]
impl Combo {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        let target = cx.wait_target().await;
        for strike in 1..3 {
            cx.apply(amount("Hit", 10.0 * strike as f32), &target)?;
            race! {
                _ = cx.wait_press() => (),
                _ = cx.wait_delay(secs(0.6)) => return cx.end(),
            }
        }
        cx.apply(amount("Hit", 30.0), &target)?;
        cx.end()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 3)]
struct Guard;

#[ability_steps]
impl Guard {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply_self(EffectId::new("Guarding"))?;
        cx.wait_press().await;
        Ok(())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(MANA = 20.0), cooldown = "4s", cancelled_by(STUNNED))]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let play = Play::new(MontageId::new("Cast")).rate(cx.value(HASTE)?);
        cx.wait_montage(play).then(Self::HEAR);
        Ok(())
    }

    fn hear(&mut self, cx: &mut AbilityCx<Self>, signal: MontageSignal) -> AbilityResult {
        match signal {
            MontageSignal::Notify(_) => {
                cx.commit()?;
                cx.apply(amount("FireHit", 40.0), cx.target())?;
                cx.apply(EffectId::new("Burning"), cx.target()).map(drop)
            }
            MontageSignal::Interrupted | MontageSignal::Cancelled => cx.cancel(),
            _ => Ok(()),
        }
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(event = ON_HIT), cooldown = "1s")]
struct Thirst;

#[ability_steps]
impl Thirst {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.apply_self(amount(
            "Heal",
            0.25 * cx.event().map_or(0.0, GameplayEvent::magnitude),
        ))
        .map(drop)
    }
}

#[derive(Clone, Default)]
struct Engine(TargetData);

impl Host for Engine {
    fn answer(&mut self, ask: &mut Ask) {
        ask.on(|_: PickTarget| Some(self.0.clone()))
            .on(|_: Find| self.0.clone());
    }
}

type Script = fn(&mut Scene<Engine>, ActorId, ActorId);

/// Plays a script with the data and with the twins. `lost` is the life that it costs the orc in the single world.
fn assert_twins(abilities: &[&str], lost: f32, script: Script) -> Outcome {
    let rust = Schema::builder()
        .ability::<Volley>()
        .ability::<ChargedShot>()
        .ability::<Drain>()
        .ability::<Combo>()
        .ability::<Guard>()
        .ability::<Fireball>()
        .ability::<Thirst>();
    let rest = Loader::new()
        .path(format!("{KIT}/stats.toml"))
        .path(format!("{KIT}/effects.toml"));
    let [data, twins] = [
        Loader::new().path(KIT).load(&Schema::builder())?,
        rest.load(&rust)?,
    ]
    .map(|loaded| -> Outcome<_> {
        let mut scene = Scene::under(loaded.schema, Engine::default());
        let stats = SetValues::new(SetId::new("Stats"));
        let hero = scene.hero().with(stats.clone().with(LIFE, 50.0));
        let hero = abilities
            .iter()
            .fold(hero, |hero, name| hero.grant_with(AbilityId::named(name)))
            .id()?;
        let orc = scene
            .npc()
            .with(stats.with(Attribute::new("Stats.vigour"), 95.0))
            .id()?;
        scene.engine.0 = orc.into();
        script(&mut scene, hero, orc);
        let transcripts = scene.transcripts(420)?;
        let left = transcripts[0].iter().rev().find_map(|line| {
            line.split_once(&format!("{orc}: Stats.life "))?
                .1
                .split_once("-> ")
        });
        assert_eq!(
            left.map_or(Ok(1000.0), |(_, life)| life.parse()),
            Ok(1000.0 - lost)
        );
        Ok(transcripts)
    });
    let (data, twins) = (data?, twins?);
    assert_eq!(data[0], data[1], "saving changed what the data did");
    for (data, twin) in data.iter().zip(&twins) {
        let parted = data.iter().zip(twin).find(|(data, twin)| data != twin);
        assert!(parted.is_none() && data.len() == twin.len(), "{parted:?}");
    }
    Ok(())
}

#[test]
fn a_volley_and_its_proc() -> Outcome {
    assert_twins(&["Volley", "Thirst"], 120.0, |scene, hero, orc| {
        scene.cast_at([0, 100, 360], hero, Volley::ID, orc)
    })
}

#[test]
fn a_charged_shot_released_and_held_to_the_end() -> Outcome {
    assert_twins(&["ChargedShot"], 30.0 + 60.0, |scene, hero, _| {
        scene.hold(0..30, hero, 0);
        scene.hold(240..400, hero, 0);
    })
}

#[test]
fn a_channel_released_and_stunned() -> Outcome {
    assert_twins(&["Drain"], 8.0 * (2.0 + 3.0), |scene, hero, _| {
        scene.hold(0..70, hero, 1);
        scene.hold(100..400, hero, 1);
        scene.server([200], move |world| world.add_tag(hero, STUNNED));
    })
}

#[test]
fn a_combo_finished_and_dropped() -> Outcome {
    assert_twins(&["Combo"], 60.0 + 30.0, |scene, hero, _| {
        scene.tap([0, 20, 40, 200, 220, 280], hero, 2)
    })
}

#[test]
fn a_toggle() -> Outcome {
    assert_twins(&["Guard"], 0.0, |scene, hero, _| {
        scene.tap([0, 50, 55, 200], hero, 3)
    })
}

#[test]
fn a_montage_finished_and_stunned() -> Outcome {
    assert_twins(&["Fireball"], 40.0 + 4.0 * 2.0, |scene, hero, orc| {
        scene.cast_at([0, 300], hero, Fireball::ID, orc);
        scene.server([330], move |world| world.add_tag(hero, STUNNED));
    })
}
