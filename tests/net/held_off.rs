//! A predicting client and the server agree on what holds an ability off: shared charges, costs
//! under an immunity, and an inhibited effect that grants it.

use gas_core::ReplicationMode::{Minimal, Mixed};
use gas_core::prelude::*;
use gas_net::sim::Harness;
use serde::{Deserialize, Serialize};

use crate::fight::{ANN, SERVER, lag};
use crate::game::{Vitals, tag};

macro_rules! ability {
    ($name:ident, $step:expr, $($option:tt)*) => {
        #[derive(Ability, Clone, Default, Serialize, Deserialize)]
        #[gas($($option)*)]
        struct $name;

        #[ability_steps]
        impl $name {
            fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                $step(cx)
            }
        }
    };
}

fn stay<A: Ability>(cx: &mut AbilityCx<A>) -> AbilityResult {
    cx.stay();
    Ok(())
}

const POOL: Tag = Tag::new("Cooldown.Pool");

ability!(
    Left,
    AbilityCx::commit,
    cost(Vitals::MANA = 1.0),
    cooldown = "1s",
    charges = 2,
    cooldown_tag = POOL
);
ability!(
    Right,
    AbilityCx::commit,
    cost(Vitals::MANA = 1.0),
    cooldown = "1s",
    charges = 2,
    cooldown_tag = POOL
);
ability!(Aura, stay, trigger(granted), owned_tags(tag::STATE_WARDED));
ability!(Glow, stay, trigger(granted), net = local_only);
ability!(Stance, stay, owned_tags(tag::STATE_CASTING));
ability!(Faint, stay, owned_tags(tag::STATE_STUNNED));

/// Ann's hero, with an item that grants every ability.
fn playing(item: Effect) -> (Harness, ActorId) {
    let schema = Schema::builder()
        .tags(tag::ALL)
        .tags(&[POOL])
        .set::<Vitals>();
    let schema = schema
        .ability::<Left>()
        .ability::<Right>()
        .ability::<Aura>();
    let schema = schema
        .ability::<Glow>()
        .ability::<Stance>()
        .ability::<Faint>();
    let mut world = World::new(schema.build().unwrap());
    let hero = world
        .spawn()
        .with(Vitals::default())
        .grant::<Faint>()
        .owner(ANN)
        .id()
        .unwrap();
    let mut net = Harness::new(world, lag(200), 1);
    assert_eq!(net.join(), ANN);
    net.run(90);
    let granted = [Left::ID, Right::ID, Aura::ID, Glow::ID, Stance::ID];
    let item = granted.into_iter().fold(item, Effect::grants_ability);
    net.world_mut(SERVER)
        .apply(Spec::define("Item", item), hero)
        .unwrap();
    net.run(30);
    (net, hero)
}

#[test]
fn a_client_predicts_one_pool_and_pays_under_a_wide_immunity() {
    let (mut net, hero) = playing(Effect::infinite().immune_to(EffectQuery::new()));
    let mut used = Vec::new();
    for tick in 0..=180 {
        let next = [Left::ID, Right::ID][used.len() % 2];
        if net.world_mut(ANN).activate_id(hero, next).is_ok() {
            used.push(tick);
        }
        net.step();
    }
    net.settle().unwrap();
    assert_eq!(used, [0, 1, 60, 120, 180]);
    assert_eq!(net.world(SERVER).value(hero, Vitals::MANA), Ok(95.0));
    assert_eq!(net.client(ANN).stats().corrections, 0);
}

#[test]
fn granted_abilities_go_off_and_come_back_on_both_sides_whichever_inhibits_their_effect() {
    // In `Minimal` mode the owner is sent no effects.
    for (side, mode) in [
        (SERVER, Mixed),
        (ANN.into(), Mixed),
        (SERVER, Minimal),
        (ANN.into(), Minimal),
    ] {
        let (mut net, hero) =
            playing(Effect::infinite().ongoing(TagQuery::none([tag::STATE_STUNNED])));
        net.world_mut(SERVER).set_replication(hero, mode).unwrap();
        net.run(30);
        let running = |net: &mut Harness| {
            net.run(40);
            net.settle().unwrap();
            [SERVER, ANN.into()].map(|side| {
                let running = net.world(side).actor(hero).unwrap().running();
                Vec::from_iter(running.map(|running| running.id().to_string())).join(" ")
            })
        };
        net.world_mut(ANN).activate::<Stance>(hero).unwrap();
        assert_eq!(running(&mut net), ["Aura Stance", "Glow Stance"]);

        let faint = net.world_mut(side).activate::<Faint>(hero).unwrap();
        assert_eq!(running(&mut net), ["Faint", "Faint"]);
        let refused = net.world_mut(ANN).activate::<Stance>(hero);
        assert!(matches!(
            refused,
            Err(Error::Refused(Refusal::GrantInhibited { .. }))
        ));

        net.world_mut(side).cancel(faint).unwrap();
        assert_eq!(running(&mut net), ["Aura", "Glow"]);
        assert_eq!(net.client(ANN).stats().corrections, 0);
    }
}
