//! The game's own types change between a save and its load.

use gas_core::task::{Poll, Task, TaskCx, Wake};

use crate::game::*;

const ITEM: EffectId = EffectId::new("Item");

/// A component, a payload, a task and an ability that all have the same fields.
macro_rules! version {
    ($version:ident, $payload:literal, $($fields:tt)*) => {
        mod $version {
            use super::*;

            #[derive(Ability, Clone, Debug, Default, PartialEq, Replicate, Serialize, Deserialize)]
            pub(super) struct Loot { $($fields)* }

            impl Component for Loot { const NAME: &str = "Loot"; }

            impl Payload for Loot { const NAME: &str = $payload; }

            impl Task for Loot {
                const NAME: &str = "Loot";
                type Output = String;

                fn poll(&mut self, _: &mut TaskCx, wake: Wake) -> Result<Poll<String>, Error> {
                    Ok(matches!(wake, Wake::Confirmed).then(|| format!("{self:?}")).into())
                }
            }

            #[ability_steps]
            impl Loot {
                fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    cx.wait(self.clone()).then(Self::TELL);
                    Ok(())
                }

                fn tell(&mut self, cx: &mut AbilityCx<Self>, task: String) -> AbilityResult {
                    let payload = cx.owner().find_effect(ITEM).and_then(|it| it.spec().payload::<Self>());
                    let component = cx.owner().component::<Self>()?.clone();
                    let alike = [Some(component), payload].iter().all(|it| it.as_ref() == Some(self));
                    note(cx, format_args!("{task} {}", alike && task == format!("{self:?}")))
                }
            }

            pub(super) fn schema() -> Schema {
                let schema = Schema::builder().component::<Journal>().effect(ITEM, Effect::infinite());
                schema.component::<Loot>().payload::<Loot>().task::<Loot>().ability::<Loot>().build().unwrap()
            }
        }
    };
}

version!(first, "Loot", pub(super) gold: u32, pub(super) gems: u32, pub(super) junk: bool);
version!(edited, "Loot", #[serde(alias = "gems")] pub(super) jewels: u64, #[serde(default)] pub(super) keys: u8, pub(super) gold: u32);
version!(remade, "Prize", pub(super) worth: u32);

/// A save in which the first version waits, with 7 gold and 2 gems in each of its types.
fn saved() -> Outcome<(Vec<u8>, ActorId)> {
    let loot = first::Loot {
        gold: 7,
        gems: 2,
        junk: true,
    };
    let mut w = World::new(first::schema());
    let hero = w
        .spawn()
        .component(Journal::default())
        .component(loot.clone());
    let hero = hero
        .effect(Spec::new(ITEM).with_payload(&loot))
        .grant_with(Grant::configured(loot).activate())
        .id()?;
    Ok((w.save()?, hero))
}

fn told(mut w: World, hero: ActorId) -> Outcome<Vec<String>> {
    w.confirm(hero)?;
    Ok(journal(&mut w, hero))
}

#[test]
fn a_field_can_be_added_removed_moved_renamed_and_widened() -> Outcome {
    let (save, hero) = saved()?;
    assert_eq!(
        told(World::load(edited::schema(), &save)?, hero)?,
        ["0 Loot { jewels: 2, keys: 0, gold: 7 } true"]
    );
    Ok(())
}

#[test]
fn each_type_that_no_longer_fits_is_an_error_until_it_is_converted() -> Outcome {
    let (save, hero) = saved()?;
    let load = |migration: &Migration| World::load_with(remade::schema(), &save, migration);
    let error = load(&Migration::new()).unwrap_err().to_string();
    assert!(error.contains("payload `Loot`"), "{error}");

    let mut migration = Migration::new().rename(NameKind::Payload, "Loot", "Prize");
    for kind in [
        NameKind::Payload,
        NameKind::AbilityState,
        NameKind::Task,
        NameKind::Component,
    ] {
        let error = load(&migration).unwrap_err().to_string();
        assert!(
            error.contains("`worth`") && error.contains(&format!("{kind:?}")),
            "{error}"
        );
        migration = migration
            .convert(kind, "Loot", |old: first::Loot| edited::Loot {
                jewels: old.gems.into(),
                keys: 1,
                gold: old.gold,
            })
            .convert(kind, "Loot", |old: edited::Loot| remade::Loot {
                worth: old.gold + 100 * old.jewels as u32,
            });
    }
    assert_eq!(
        told(load(&migration)?, hero)?,
        ["0 Loot { worth: 207 } true"]
    );

    let misspelt = migration.convert(NameKind::Component, "Lot", |old: u8| old);
    assert!(load(&misspelt).unwrap_err().to_string().contains("`Lot`"));
    Ok(())
}

#[test]
fn a_save_of_format_1_is_converted_by_position() -> Outcome {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Jewel {
        carats: f32,
        cut: bool,
    }

    impl Payload for Jewel {
        const NAME: &str = "Jewel";
    }

    let (schema, save) = (
        tuned(&[]).payload::<Jewel>().build()?,
        crate::fixtures::EFFECTS.bytes(),
    );
    let renamed = Migration::new().rename(NameKind::Payload, "Gem", "Jewel");
    let error = World::load_with(schema.clone(), &save, &renamed).unwrap_err();
    assert!(error.to_string().contains("`Jewel`"), "{error}");

    let migration = renamed
        .convert(NameKind::Payload, "Jewel", |Gem(size)| Jewel {
            carats: size.into(),
            cut: true,
        })
        .convert(NameKind::AbilityState, "Bolt", |old: Bolt| Bolt {
            casts: old.casts + 40,
            ..old
        });
    let mut w = World::load_with(schema, &save, &migration)?;
    let [hero, ..] = crate::fixtures::cast(&w);
    let elixir = w.actor(hero)?.find_effect(EffectId::new("Elixir")).unwrap();
    assert_eq!(
        elixir.spec().payload(),
        Some(Jewel {
            carats: 9.0,
            cut: true
        })
    );
    run_to(&mut w, 20);
    assert_eq!(journal(&mut w, hero), ["20 bolt 41"]);
    Ok(())
}

#[test]
fn a_dropped_payload_leaves_what_carried_it() -> Outcome {
    let migration = Migration::new().drop(NameKind::Payload, "Gem");
    let w = World::load_with(schema(), &crate::fixtures::EFFECTS.bytes(), &migration)?;
    let elixir = w
        .actor(crate::fixtures::cast(&w)[0])?
        .find_effect(EffectId::new("Elixir"));
    assert_eq!(elixir.unwrap().spec().payload::<Gem>(), None);
    Ok(())
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Blade {
    damage: f32,
    wear: u32,
}

#[derive(Ability, Clone, Debug, Default, Serialize, Deserialize)]
struct Reap {
    blade: Blade,
    souls: u32,
}

#[ability_steps]
impl Reap {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        (self.souls, self.blade.wear) = (self.souls + 1, self.blade.wear + 1);
        cx.wait_confirm().then(Self::TELL);
        Ok(())
    }

    fn tell(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(
            cx,
            format_args!("{} {} {}", self.blade.damage, self.blade.wear, self.souls),
        )
    }
}

#[test]
fn tuning_changes_the_values_that_changed_and_leaves_progress_whether_it_runs_or_rests() -> Outcome
{
    let tuned = |damage| {
        let values = Reap {
            blade: Blade { damage, wear: 0 },
            souls: 0,
        };
        let schema = Schema::builder().component::<Journal>().ability::<Reap>();
        schema
            .tune(Reap::ID, move |def| def.configure(&values))
            .build()
    };
    let mut w = World::new(tuned(10.0)?);
    let hero = w
        .spawn()
        .component(Journal::default())
        .grant::<Reap>()
        .id()?;
    w.activate::<Reap>(hero)?;
    w.reload(tuned(20.0)?)?;
    w.confirm(hero)?;
    w = World::load(tuned(30.0)?, &w.save()?)?;
    w.activate::<Reap>(hero)?;
    w.confirm(hero)?;
    assert_eq!(journal(&mut w, hero), ["0 20 1 1", "0 30 2 2"]);
    Ok(())
}
