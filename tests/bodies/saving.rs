//! A save made in mid-wait, under a body that has been edited since.

use gas_core::{LoadError, Migration, NameKind};

use crate::support::*;

macro_rules! version {
    ($name:ident, |$this:ident, $cx:ident| { $($body:tt)* } $($more:tt)*) => {
        #[derive(Ability, Clone, Default, Serialize, Deserialize)]
        #[gas(name = "Spell")]
        struct $name;

        #[ability_steps]
        impl $name {
            async fn activate(&mut $this, $cx: &mut AbilityCx<Self>) -> AbilityResult {
                $($body)*
                Ok(())
            }

            $($more)*
        }
    };
}

version!(Unnamed, |self, cx| {
    let power = 7_u32;
    cx.wait_delay(ticks(10.0)).await;
    note(cx, power);
});

version!(Named, |self, cx| {
    let (power, unused_later) = (7_u32, true);
    cx.wait_delay(ticks(10.0)).named("wind_up").await;
    note(cx, format!("{power} {unused_later}"));
});

fn saved<A: Ability>() -> (Vec<u8>, ActorId) {
    let (mut world, hero, _) = duel!(A);
    world.activate::<A>(hero).unwrap();
    run(&mut world, 4);
    (world.save().unwrap(), hero)
}

/// What a `New` notes when it goes on from where an `Old` was saved.
fn resumed<Old: Ability, New: Ability>(migration: &Migration) -> Result<Vec<String>, LoadError> {
    let (bytes, hero) = saved::<Old>();
    let mut world = World::load_with(
        schema().ability::<New>().build().unwrap(),
        &bytes,
        migration,
    )?;
    run(&mut world, 30);
    assert_eq!(running(&world, hero), NOTHING);
    Ok(notes())
}

#[track_caller]
fn assert_refuses<Old: Ability, New: Ability>(cause: &str) {
    let text = resumed::<Old, New>(&Migration::new())
        .unwrap_err()
        .to_string();
    assert!(text.contains("Spell") && text.contains(cause), "{text}");
}

#[test]
fn a_wait_with_no_name_opens_only_under_the_same_body() {
    version!(Edited, |self, cx| {
        let power = 7_u32;
        cx.wait_delay(ticks(10.0)).await;
        note(cx, power + 1);
    });
    assert_eq!(
        resumed::<Unnamed, Unnamed>(&Migration::new()).unwrap(),
        ["10 7"]
    );
    assert_refuses::<Unnamed, Edited>("activate#1");
    let cancel = Migration::new().drop(NameKind::Step, "Spell.activate");
    assert_eq!(resumed::<Unnamed, Edited>(&cancel).unwrap(), NOTHING);
}

#[test]
fn a_named_wait_survives_an_edit() {
    version!(Edited, |self, cx| {
        cx.wait_press().await;
        let power = 0_u32;
        cx.wait_delay(ticks(99.0)).named("charge").await;
        note(cx, power * 2);
    });
    let renamed = Migration::new().rename(NameKind::Step, "Spell.wind_up", "Spell.charge");
    assert_eq!(resumed::<Named, Edited>(&renamed).unwrap(), ["10 14"]);
}

#[test]
fn a_named_wait_that_cannot_go_on_fails_at_load() {
    version!(NewLocal, |self, cx| {
        let bonus = 1_u32;
        cx.wait_delay(ticks(10.0)).named("wind_up").await;
        note(cx, bonus);
    });
    version!(OtherType, |self, cx| {
        let power = String::new();
        cx.wait_delay(ticks(10.0)).named("wind_up").await;
        note(cx, power);
    });
    version!(OtherTask, |self, cx| {
        cx.wait_press().named("wind_up").await;
    });
    version!(Moved, |self, cx| { self.helper(cx).await; }
        async fn helper(&mut self, cx: &mut AbilityCx<Self>) {
            cx.wait_delay(ticks(10.0)).named("wind_up").await;
        }
    );
    version!(Stepped, |self, cx| { cx.wait_delay(ticks(10.0)).then(Self::WIND_UP); }
        fn wind_up(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.end()
        }
    );
    assert_refuses::<Named, NewLocal>("`bonus`");
    assert_refuses::<Named, OtherType>("`power` has changed");
    assert_refuses::<Named, OtherTask>("gas.press");
    assert_refuses::<Named, Moved>("another method");
    assert_refuses::<Named, Stepped>("now a step");
    assert_refuses::<Stepped, Named>("now a wait");
}

#[test]
fn a_helper_resumes_in_the_call_that_it_was_in() {
    macro_rules! with_swing {
        ($name:ident, |$this:ident, $cx:ident| $body:tt) => {
            version!($name, |$this, $cx| $body
                async fn swing(&mut self, cx: &mut AbilityCx<Self>, n: u32) {
                    cx.wait_delay(ticks(3.0)).named("swing").await;
                    note(cx, n);
                }
            );
        };
    }
    with_swing!(Twice, |self, cx| {
        self.swing(cx, 1).named("first").await;
        self.swing(cx, 2).named("second").await;
    });
    with_swing!(Thrice, |self, cx| {
        self.swing(cx, 0).await;
        self.swing(cx, 1).named("first").await;
        self.swing(cx, 20).named("second").await;
        note(cx, "over");
    });
    with_swing!(Once, |self, cx| {
        self.swing(cx, 1).await;
    });
    assert_eq!(
        resumed::<Twice, Thrice>(&Migration::new()).unwrap(),
        ["3 1", "6 2", "6 over"]
    );
    assert_refuses::<Twice, Once>("second");
}

#[test]
fn a_handle_in_a_local_follows_an_import_and_counts_in_the_hash() -> Outcome {
    version!(Marked, |self, cx| {
        let target = cx.wait_target().await;
        cx.wait_delay(ticks(5.0)).await;
        cx.apply(WOUND, target)?;
    });
    let (mut world, hero, pet) = duel!(Marked);
    world.activate::<Marked>(hero)?;
    let mut other = world.clone();
    world.supply_target(hero, pet)?;
    other.supply_target(hero, hero)?;
    assert_ne!(world.state_hash(), other.state_hash());

    let (mut next, stranger, foe) = begin(schema().ability::<Marked>(), &[]);
    let arrived = next.import(&world.export([hero, pet])?).ids().unwrap();
    run(&mut next, 5);
    let health = [stranger, foe, arrived[0], arrived[1]]
        .map(|actor| next.value(actor, Vitals::HEALTH).unwrap());
    assert_eq!(health, [100.0, 100.0, 100.0, 90.0]);
    Ok(())
}
