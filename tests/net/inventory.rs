//! A game's own `FastArray` on an actor.

use crate::{fight::*, game::*};
use gas_core::ItemId;
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
enum Edit {
    Add(usize),
    Remove(usize),
    Recount(usize, u32),
    Rename(usize),
    Clear,
    Wait(u64),
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        6 => (1..4usize).prop_map(Edit::Add),
        1 => Just(Edit::Add(150)),
        5 => any::<usize>().prop_map(Edit::Remove),
        // Few counts, so that values often change back.
        6 => (any::<usize>(), 0..3u32).prop_map(|(which, count)| Edit::Recount(which, count)),
        2 => any::<usize>().prop_map(Edit::Rename),
        1 => Just(Edit::Clear),
        12 => (1..8u64).prop_map(Edit::Wait),
    ]
}

fn change(items: &mut Inventory, edit: &Edit) {
    let pick = |items: &Inventory, which: usize| {
        items
            .iter()
            .nth(which % items.len().max(1))
            .map(|(id, _)| id)
    };
    match *edit {
        Edit::Add(count) => hoard(count)
            .values()
            .for_each(|item| _ = items.push(item.clone())),
        Edit::Remove(which) => drop(pick(items, which).map(|id| items.remove(id))),
        Edit::Recount(which, count) => {
            _ = pick(items, which).map(|id| items.get_mut(id).unwrap().count = count)
        }
        Edit::Rename(which) => {
            _ = pick(items, which).map(|id| items.get_mut(id).unwrap().name.push('+'))
        }
        Edit::Clear => items.clear(),
        Edit::Wait(_) => {}
    }
}

fn rebuild(callbacks: &[Callback]) -> BTreeMap<ItemId, Item> {
    let mut items = BTreeMap::new();
    for callback in callbacks.iter().cloned() {
        match callback {
            Callback::Removed(id, item) => assert_eq!(items.remove(&id), Some(item)),
            Callback::Added(id, item) => assert_eq!(items.insert(id, item), None),
            Callback::Changed(id, old, new) => {
                assert_ne!(old, new);
                assert_eq!(items.insert(id, new), Some(old));
            }
        }
    }
    items
}

proptest! {
    #![proptest_config(Config {
        cases: crate::fuzz::rounds(24) as u32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn random_edits_arrive_and_the_callbacks_alone_rebuild_the_array(edits in vec(edit(), 1..120), seed: u64) {
        let mut fight = Fight::over(awful(), seed);
        let hero = fight.hero;
        for edit in &edits {
            fight.on(SERVER).update_component(hero, |items: &mut Inventory| change(items, edit)).unwrap();
            if let Edit::Wait(ticks) = *edit {
                fight.run(ticks);
            }
        }
        fight.converge();
        let items = fight.world(SERVER).component::<Inventory>(hero).unwrap();
        prop_assert_eq!(fight.world(ANN).component::<Inventory>(hero).unwrap(), items);
        let expected: BTreeMap<_, _> = items.iter().map(|(id, item)| (id, item.clone())).collect();
        prop_assert_eq!(rebuild(&fight.host(ANN).callbacks), expected);
    }
}

#[test]
fn callbacks_come_as_remove_add_change_once_each() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).insert_component(hero, hoard(3)).unwrap();
    fight.converge();
    fight.host_mut(ANN).callbacks.clear();
    for edit in [Edit::Rename(0), Edit::Add(1), Edit::Remove(2)] {
        fight
            .on(SERVER)
            .update_component(hero, |items: &mut Inventory| change(items, &edit))
            .unwrap();
    }
    fight.run(60);
    let callbacks = &fight.host(ANN).callbacks[..];
    assert!(matches!(
        callbacks,
        [
            Callback::Removed(..),
            Callback::Added(..),
            Callback::Changed(..)
        ]
    ));
}

#[test]
fn only_the_changed_field_of_the_changed_item_travels() {
    let mut fight = Fight::over(lag(0), 1);
    let hero = fight.hero;
    fight
        .on(SERVER)
        .insert_component(hero, hoard(1000))
        .unwrap();
    fight.converge();
    fight.run(5);
    let idle = fight.withhold(gas_net::sim::Route::ToClient(ANN), 1)[0].len();
    fight
        .on(SERVER)
        .update_component(hero, |items: &mut Inventory| {
            change(items, &Edit::Recount(500, 2))
        })
        .unwrap();
    let busy = fight.withhold(gas_net::sim::Route::ToClient(ANN), 1)[0].len();
    assert!((1..12).contains(&(busy - idle)), "{} bytes", busy - idle);
}

#[test]
fn the_items_of_an_actor_that_goes_are_removed() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).insert_component(hero, hoard(1)).unwrap();
    fight.converge();
    fight.client_mut(ANN).reconnect();
    fight.converge();
    fight.on(SERVER).despawn(hero).unwrap();
    fight.converge();
    use Callback::{Added, Removed};
    let calls = &fight.host(ANN).callbacks[..];
    assert!(
        matches!(calls, [Added(..), Removed(..), Added(..), Removed(..)]),
        "{calls:?}"
    );
}

#[test]
fn the_servers_change_to_a_component_shows_under_steady_prediction() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let bolts = |fight: &Fight| fight.world(ANN).component::<Quiver>(hero).unwrap().bolts;
    let pick_up = |quiver: &mut Quiver| quiver.bolts += 100;
    fight.on(SERVER).update_component(hero, pick_up).unwrap();
    for spent in 1..=20 {
        fight.on(ANN).activate::<Spend>(hero).unwrap();
        fight.run(4);
        // The pickup takes half a round trip, which is 6 ticks, to arrive.
        assert_eq!(bolts(&fight) + spent, if spent < 2 { 5 } else { 105 });
    }
}

#[test]
fn a_cost_is_not_replayed_on_a_component_that_can_no_longer_pay() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let empty = Quiver { bolts: 0 };
    fight
        .on(SERVER)
        .insert_component(hero, empty.clone())
        .unwrap();
    fight.on(ANN).activate::<Crossbow>(hero).unwrap();
    fight.run(9);
    assert_eq!(fight.world(ANN).component(hero), Ok(&empty));
    fight.converge();
    assert_eq!(rejections(&fight.events(ANN)).len(), 1);
}
