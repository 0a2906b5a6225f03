//! A game's own data on an actor.

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Replicate)]
struct Item(u16);

impl ArrayItem for Item {
    const NAME: &str = "Inventory";
}

#[test]
fn a_component_is_inserted_changed_and_removed_with_an_event_each() -> Outcome {
    let (mut w, hero, foe) = duel!();
    w.insert_component(hero, Ammo { rounds: 3 })?;
    assert_eq!(
        w.update_component(hero, |ammo: &mut Ammo| std::mem::replace(
            &mut ammo.rounds,
            9
        ))?,
        3
    );
    let copy = w.clone();
    assert_is!(w.component::<Ammo>(foe), Err(Error::Missing { name, .. }) if name == "Ammo");
    w.remove_component::<Ammo>(hero)?;
    w.remove_component::<Ammo>(hero)?;
    assert_is!(
        w.update_component(hero, |_: &mut Ammo| ()),
        Err(Error::Missing { .. })
    );
    assert_eq!(story(&mut w), ["Ammo changed"; 3]);
    assert_eq!(copy.component::<Ammo>(hero)?.rounds, 9);
    Ok(())
}

#[test]
fn an_ability_reads_and_changes_components() -> Outcome {
    ability!(Reload {
        fn activate(cx) {
            let (id, rounds) = cx.owner().component::<FastArray<Item>>()?.iter().map(|(id, item)| (id, item.0)).next().unwrap();
            cx.update_component(move |items: &mut FastArray<Item>| items.remove(id))?;
            cx.insert_component(cx.owner_id(), Ammo { rounds: rounds.into() })?;
        }
    });
    let (mut w, ..) = duel!(@ schema().component::<FastArray<Item>>() => Reload);
    let items: FastArray<_> = [Item(6), Item(8)].into_iter().collect();
    let gunner = w.spawn().component(items).grant::<Reload>().id()?;
    w.activate::<Reload>(gunner)?;
    assert_eq!(w.component::<Ammo>(gunner)?.rounds, 6);
    assert_eq!(
        w.component::<FastArray<Item>>(gunner)?
            .values()
            .collect::<Vec<_>>(),
        [&Item(8)]
    );
    Ok(())
}

#[test]
fn a_component_that_is_not_registered_is_an_error_that_names_it() {
    let (mut w, hero, _) = duel!();
    assert_is!(w.insert_component(hero, FastArray::<Item>::new()), Err(Error::Unregistered { name, .. }) if name == "Inventory");
    assert!(w.spawn().component(FastArray::<Item>::new()).id().is_err());
    assert_eq!(w.actors().count(), 2);
}
