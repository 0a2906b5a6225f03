use gas_core::{ActorId, Attribute, EffectId, Refusal, World};
use gas_data::Report;
use gas_net::Status;
use gas_net::sim::{Conditions, Harness, Side};

use crate::game::{Fireball, Vitals, game, loader, schema, start, tag};
use crate::support::assert_says;

const DATA: &str = "
[effects.Burning]
duration = '3s'
period = '1s'
grants = ['State.Burning']
modifiers = [{ attribute = 'Vitals.health', value = -5 }]

[effects.Focus]
duration = 'infinite'
modifiers = [{ attribute = 'Vitals.mana', value = 20 }]
";
const BURNING: EffectId = EffectId::new("Burning");
const FOCUS: EffectId = EffectId::new("Focus");

/// One second into both effects.
fn running() -> (World, ActorId) {
    let (mut world, hero) = start(schema(DATA));
    world.apply(BURNING, hero).unwrap();
    world.apply(FOCUS, hero).unwrap();
    (0..60).for_each(|_| world.tick());
    (world, hero)
}

fn reload(world: &mut World, toml: &str) -> Result<Report, Report> {
    loader(toml).reload(&game(), world)
}

#[test]
fn applied_effects_keep_their_time_and_take_the_new_modifiers_and_tags() {
    let (mut world, hero) = running();
    let edited = DATA
        .replace("-5", "-10")
        .replace("20", "30")
        .replace("3s", "9s")
        .replace("1s", "0.5s")
        .replace("State.Burning", "State.Wet");
    reload(&mut world, &edited).unwrap();
    assert_eq!(world.value(hero, Vitals::MANA), Ok(80.0));
    assert_eq!(
        [tag::STATE_BURNING, tag::STATE_WET].map(|tag| world.has_tag(hero, tag)),
        [Ok(false), Ok(true)]
    );

    // It has burnt once for 5. Two of its three periods are left, at 10 each.
    (0..300).for_each(|_| world.tick());
    assert_eq!(world.value(hero, Vitals::HEALTH), Ok(75.0));
    // A new application has the new period.
    world.apply(BURNING, hero).unwrap();
    (0..60).for_each(|_| world.tick());
    assert_eq!(world.value(hero, Vitals::HEALTH), Ok(55.0));
}

#[test]
fn the_same_files_change_nothing() {
    let (mut world, _) = running();
    let before = world.state_hash();
    reload(&mut world, DATA).unwrap();
    assert_eq!(world.state_hash(), before);
}

#[test]
fn a_bad_file_leaves_the_old_data_in_force() {
    let (mut world, hero) = running();
    let before = (world.state_hash(), world.schema().hash());
    let typo = DATA.replace("-5", "-50").replace("period", "perod");
    assert_says(&reload(&mut world, &typo).unwrap_err(), &[(4, "`period`")]);
    let lacks_a_live_effect = DATA.replace("-5", "-50").replace("Focus", "Calm");
    assert_says(
        &reload(&mut world, &lacks_a_live_effect).unwrap_err(),
        &[(0, "`Focus`")],
    );

    assert_eq!((world.state_hash(), world.schema().hash()), before);
    (0..60).for_each(|_| world.tick());
    assert_eq!(world.value(hero, Vitals::HEALTH), Ok(90.0));
}

#[test]
fn granted_abilities_take_the_new_settings_and_a_running_cooldown_stays() {
    const TABLE: &str = "[abilities.Fireball]\n";
    let (mut world, hero) = start(schema(&format!("{TABLE}values.recoil = 2")));
    world.activate::<Fireball>(hero).unwrap();
    reload(
        &mut world,
        &format!("{TABLE}cooldown = '9s'\ncost.Vitals.mana = 1\nvalues.recoil = 10"),
    )
    .unwrap();
    let refused = world.activate::<Fireball>(hero).unwrap_err();
    assert!(
        matches!(refused.refusal(), Some(Refusal::OnCooldown { remaining: Some(left), .. }) if left.ticks() == 60)
    );

    (0..60).for_each(|_| world.tick());
    world.activate::<Fireball>(hero).unwrap();
    assert_eq!(world.value(hero, Vitals::MANA), Ok(50.0 - 20.0 - 1.0));
    assert_eq!(
        world.value(hero, Vitals::HEALTH),
        Ok(100.0 - 3.0 * 2.0 - 3.0 * 10.0)
    );
}

#[test]
fn actors_keep_their_base_values_within_the_new_bounds() {
    let (mut world, hero) = start(schema("attributes.Gear = { armor = 5, speed = 50 }"));
    world.add_set(hero, gas_core::SetId::new("Gear")).unwrap();
    reload(
        &mut world,
        "attributes.Gear = { armor = 9, speed = { max = 30 }, luck = 7 }",
    )
    .unwrap();
    let values = ["Gear.armor", "Gear.speed", "Gear.luck"]
        .map(|name| world.value(hero, Attribute::new(name)).unwrap());
    assert_eq!(values, [5.0, 30.0, 7.0]);
}

#[test]
fn a_client_is_told_what_differs_and_comes_back_with_the_same_files() {
    let (world, hero) = start(schema(DATA));
    let mut net = Harness::new(world, Conditions::new(), 1);
    let player = net.join();
    net.settle().unwrap();

    let edited = DATA.replace("-5", "-10");
    reload(net.world_mut(Side::Server), &edited).unwrap();
    net.run(30);
    let Status::Disconnected(reason) = net.client(player).status() else {
        panic!("the client is still there")
    };
    assert!(reason.to_string().contains("effect Burning"), "{reason}");

    reload(net.world_mut(player), &edited).unwrap();
    net.client_mut(player).reconnect();
    net.world_mut(Side::Server).apply(BURNING, hero).unwrap();
    net.run(240);
    net.settle().unwrap();
    assert_eq!(net.world(player).value(hero, Vitals::HEALTH), Ok(70.0));
}
