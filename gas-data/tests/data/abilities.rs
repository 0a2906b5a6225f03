use gas_core::*;

use crate::game::*;
use crate::support::{assert_says, file};

pub(crate) const SETTINGS: &str = r#"
[effects.Toll]
[effects.Global]
duration = "1s"
grants = ["State.Stunned"]

[abilities.Fireball]
tags = ["Spell"]
owned_tags = ["State"]
requires = ["State.Wet"]
blocked_by = ["State.Stunned"]
source_requires = ["State.Burning"]
source_blocked_by = ["Data"]
target_requires = ["Data.Damage"]
target_blocked_by = ["Cue"]
blocks = ["Cue.Fire"]
cancels = ["Spell.Fire"]
cancelled_by = ["Data", "Cue"]
triggers = [{ event = "Cue" }, { tag_added = "Data" }, { tag_present = "State" }, "granted", "input_held"]
cost = { Vitals.health = { level = true }, "Vitals.mana" = 5 }
cost_effects = ["Toll"]
custom_costs = ["Ammo"]
cooldown = "90 ticks"
cooldown_tag = "Cue.Fire"
cooldown_effects = ["Global"]
charges = 2
input = 3
input_buffer = "100ms"
instancing = "per_activation"
retriggerable = false
exclusive = "blocking"
net = "server_initiated"
security = "server_ends"
ignore_client_cancel = true
montage_control = "forbidden"
values = { recoil = 2.5, blast.radius = 9, mark = "State.Wet", fuse = "250ms" }
"#;

#[test]
fn settings_in_a_file_give_the_hash_of_the_same_definition_in_rust() {
    let values = Fireball {
        recoil: 2.5,
        blast: Blast {
            radius: 9.0,
            pellets: 3,
        },
        mark: tag::STATE_WET,
        fuse: secs(0.25),
    };
    let def = AbilityDef::new()
        .tags([tag::SPELL])
        .owned_tags([tag::STATE])
        .requires([tag::STATE_WET])
        .blocked_by([tag::STATE_STUNNED])
        .source_requires([tag::STATE_BURNING])
        .source_blocked_by([tag::DATA])
        .target_requires([tag::DATA_DAMAGE])
        .target_blocked_by([tag::CUE])
        .blocks([tag::CUE_FIRE])
        .cancels([tag::SPELL_FIRE])
        .cancelled_by([tag::DATA, tag::CUE])
        .trigger(Trigger::Event(tag::CUE))
        .trigger(Trigger::TagAdded(tag::DATA))
        .trigger(Trigger::TagPresent(tag::STATE))
        .trigger(Trigger::Granted)
        .trigger(Trigger::InputHeld)
        .cost(Vitals::HEALTH, Magnitude::level())
        .cost(Vitals::MANA, 5.0)
        .cost_effect(EffectId::new("Toll"))
        .custom_cost::<Ammo>()
        .cooldown(ticks(90.0))
        .cooldown_tag(tag::CUE_FIRE)
        .cooldown_effect(EffectId::new("Global"))
        .charges(2)
        .input(3)
        .input_buffer(secs(0.1))
        .instancing(Instancing::PerActivation)
        .exclusive(Exclusive::Blocking)
        .net(NetPolicy::ServerInitiated)
        .security(Security::ServerEnds)
        .ignore_client_cancel()
        .montage_control(gas_core::MontageControl::Forbidden)
        .configure(&values);
    let rust = game()
        .effect("Toll", Effect::instant())
        .effect(
            "Global",
            Effect::timed(secs(1.0)).grants([tag::STATE_STUNNED]),
        )
        .tune(Fireball::ID, move |_| def.clone());
    assert_eq!(schema(SETTINGS).hash(), rust.build().unwrap().hash());
}

#[test]
fn a_key_replaces_its_setting_and_leaves_the_others() {
    let (mut world, hero) = start(schema(
        "[abilities.Fireball]\ncost = { 'Vitals.mana' = 5 }\nvalues.recoil = 10",
    ));
    world.activate::<Fireball>(hero).unwrap();
    // Three pellets, as in Rust, at the file's recoil.
    assert_eq!(
        (
            world.value(hero, Vitals::HEALTH),
            world.value(hero, Vitals::MANA)
        ),
        (Ok(70.0), Ok(45.0))
    );
    assert!(matches!(
        world.activate::<Fireball>(hero),
        Err(Error::Refused(Refusal::OnCooldown { .. }))
    ));
}

#[test]
fn every_mistake_in_configured_values_has_its_line() {
    let toml = "[abilities.Fireball.values]\nrecoyl = 1\nrecoil = '2'\nmark = 'State.Wte'\nfuse = 3\nblast = { radus = 1 }";
    let expected = [
        (2, "did you mean `recoil`?"),
        (3, "without quotes"),
        (4, "did you mean `State.Wet`?"),
        (5, "`\"3s\"`"),
        (6, "did you mean `radius`?"),
    ];
    assert_says(&mistakes(toml), &expected);
    assert_says(
        &mistakes("abilities.Fireball.values.blast.pellets = 300"),
        &[(1, "expected u8")],
    );
    assert_says(
        &mistakes("abilities.Fireball.values.recoil = 1e300"),
        &[(1, "too large")],
    );
    let unregistered = file("a.toml", "abilities.Fireball.values.recoil = 1")
        .load(&game())
        .unwrap_err();
    assert_says(&unregistered, &[(1, "`Loader::configurable`")]);
}

#[test]
fn a_setting_that_contradicts_the_rust_ones_is_reported_in_the_file() {
    assert_says(
        &mistakes("\n[abilities.Fireball]\ninstancing = 'stateless'"),
        &[(2, "retriggerable")],
    );
}

#[test]
fn a_cost_given_twice_in_two_spellings_is_a_duplicate() {
    let toml = "abilities.Fireball.cost = { 'Vitals.mana' = 5, Vitals.mana = 7 }";
    assert_says(&mistakes(toml), &[(1, "duplicate")]);
}
