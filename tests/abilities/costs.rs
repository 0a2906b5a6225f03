//! Committing, and costs on attributes, components and the engine's state.

use crate::support::*;

ability!(#[gas(cost(Vitals::MANA = 50.0, Vitals::STAMINA = 5.0), cooldown = "1s")] Cast {
    fn activate(cx) { cx.wait_delay(ticks(5.0)).then(Self::FIRE); }
    fn fire(cx) { cx.commit()?; note(cx, "fired"); }
});

/// Mana, stamina, and whether a cooldown is running.
fn purse(w: &World, hero: ActorId) -> Result<(f32, f32, bool), Error> {
    let vitals = w.get::<Vitals>(hero)?;
    Ok((
        vitals.mana(),
        vitals.stamina(),
        w.has_tag(hero, tag::COOLDOWN)?,
    ))
}

#[test]
fn nothing_is_spent_until_the_commit() -> Outcome {
    let (mut w, hero, _) = duel!(Cast);
    w.activate::<Cast>(hero)?;
    run(&mut w, 4);
    assert_eq!(purse(&w, hero)?, (90.0, 30.0, false));
    w.tick();
    assert_eq!(purse(&w, hero)?, (40.0, 25.0, true));
    Ok(())
}

#[test]
fn a_commit_checks_again_and_pays_all_or_nothing() -> Outcome {
    let (mut w, hero, _) = duel!(Cast);
    w.activate::<Cast>(hero)?;
    w.set_base(hero, Vitals::STAMINA, 14.0)?;
    story(&mut w);
    run(&mut w, 5);
    assert_eq!(purse(&w, hero)?, (90.0, 14.0, false));
    assert_eq!(
        story(&mut w),
        [
            "Cast refused: it costs 5 of `Vitals.stamina`, and there is 4",
            "Cast cancelled"
        ]
    );
    assert_eq!(notes(), NOTHING);
    Ok(())
}

#[test]
fn a_commit_in_the_first_step_sees_what_that_step_has_done() -> Outcome {
    ability!(#[gas(cost(Vitals::MANA = 50.0))] Twice {
        fn activate(cx) { cx.commit()?; cx.commit()?; }
    });
    ability!(#[gas(cost(Vitals::MANA = 50.0))] Leaky {
        fn activate(cx) {
            cx.apply_self(Spec::define("Leak", Effect::instant().add(Vitals::MANA, -50.0)))?;
            cx.commit()?;
        }
    });
    for ability in [Twice::ID, Leaky::ID] {
        let (mut w, hero, _) = duel!(Twice, Leaky);
        let result = w.activate_id(hero, ability);
        assert!(matches!(
            result,
            Err(Error::Refused(Refusal::CannotAfford { .. }))
        ));
        assert_eq!(purse(&w, hero)?.0, 40.0);
    }
    Ok(())
}

#[test]
fn tuning_can_take_the_costs_away() -> Outcome {
    let free = schema()
        .ability::<Cast>()
        .tune(Cast::ID, |def| def.without_costs());
    let mut w = World::new(free.build().unwrap());
    let hero = w.spawn().with(Vitals::default()).grant::<Cast>().id()?;
    w.activate::<Cast>(hero)?;
    run(&mut w, 5);
    assert_eq!(purse(&w, hero)?, (90.0, 30.0, true));
    Ok(())
}

#[test]
fn cost_and_cooldown_can_be_committed_apart() -> Outcome {
    ability!(#[gas(cost(Vitals::MANA = 40.0), cooldown = "1s")] Beam {
        fn activate(cx) { cx.wait_delay(ticks(1.0)).repeat().then(Self::DRAIN); }
        fn drain(cx) { cx.commit_cost()?; }
        fn on_end(cx, _cancelled: bool) { cx.commit_cooldown()?; }
    });
    let (mut w, hero, _) = duel!(Beam);
    w.activate::<Beam>(hero)?;
    run(&mut w, 2);
    assert_eq!(purse(&w, hero)?, (10.0, 30.0, false));
    w.tick();
    assert_eq!(purse(&w, hero)?, (10.0, 30.0, true));
    Ok(())
}

#[test]
fn costs_on_one_attribute_count_together_and_exactly_enough_passes() -> Outcome {
    const TOLL: EffectId = EffectId::new("Toll");
    instant!(
        #[gas(cost(Vitals::MANA = 50.0), cost_effect = TOLL)]
        Twice
    );
    let (mut w, hero, _) =
        duel!(@ schema().effect(TOLL, Effect::instant().add(Vitals::MANA, -50.0)) => Twice);
    assert_refused!(
        w.activate::<Twice>(hero),
        Refusal::CannotAfford {
            needed: 100.0,
            available: 90.0,
            ..
        }
    );
    w.set_base(hero, Vitals::MANA, 100.0)?;
    w.activate::<Twice>(hero)?;
    assert_eq!(w.value(hero, Vitals::MANA)?, 0.0);
    Ok(())
}

#[test]
fn both_the_base_and_the_current_value_must_cover_a_cost() -> Outcome {
    for (base, bonus) in [(40.0, 100.0), (90.0, -50.0)] {
        let (mut w, hero, _) = duel!(Cast);
        w.set_base(hero, Vitals::MANA, base)?;
        w.apply(
            Spec::define("Bonus", Effect::infinite().add(Vitals::MANA, bonus)),
            hero,
        )?;
        assert_refused!(
            w.activate::<Cast>(hero),
            Refusal::CannotAfford {
                available: 40.0,
                ..
            }
        );
    }
    Ok(())
}

#[test]
fn an_actor_without_the_attribute_cannot_pay() -> Outcome {
    let (mut w, ..) = duel!(Cast);
    let ghost = w.spawn().grant::<Cast>().id()?;
    assert_refused!(
        w.activate::<Cast>(ghost),
        Refusal::CannotAfford { available: 0.0, .. }
    );
    Ok(())
}

#[test]
fn a_cost_scales_with_level_and_attributes() -> Outcome {
    instant!(
        #[gas(cost(Vitals::MANA = Magnitude::level().times(10.0)))]
        #[gas(cost(Vitals::HEALTH = Magnitude::attribute(Capture::source(Vitals::MAX_HEALTH)).times(0.25)))]
        Pact
    );
    let (mut w, _, foe) = duel!(Pact);
    w.grant_with(foe, Grant::new::<Pact>().level(3.0).activate())?;
    assert_eq!(
        (w.value(foe, Vitals::MANA)?, w.value(foe, Vitals::HEALTH)?),
        (60.0, 75.0)
    );
    Ok(())
}

struct Round;

impl Cost for Round {
    const NAME: &str = "Round";

    fn check(cx: &mut CheckCx) -> Result<(), Refusal> {
        let loaded = cx.owner().component::<Ammo>()?.rounds > 0;
        loaded.then_some(()).ok_or(Refusal::custom("no ammo"))
    }

    fn pay(cx: &mut CostCx) -> Outcome {
        cx.update_component(|ammo: &mut Ammo| ammo.rounds -= 1)
    }
}

/// Passes its check, and then cannot be paid.
pub(crate) struct Jam;

impl Cost for Jam {
    const NAME: &str = "Jam";

    fn check(_: &mut CheckCx) -> Result<(), Refusal> {
        Ok(())
    }

    fn pay(_: &mut CostCx) -> Outcome {
        Err(Error::custom("jammed"))
    }
}

/// Adds to the engine's gold, and asks how much there is.
struct AddGold(i32);

impl Request for AddGold {
    const NAME: &str = "AddGold";
    type Answer = i32;
}

struct Bank(i32);

impl Host for Bank {
    fn answer(&mut self, ask: &mut Ask) {
        ask.on(|AddGold(amount)| {
            self.0 += amount;
            self.0
        });
    }
}

struct Coin;

impl Cost for Coin {
    const NAME: &str = "Coin";
    const ON_ENGINE: bool = true;

    fn check(cx: &mut CheckCx) -> Result<(), Refusal> {
        (cx.ask(AddGold(0))? > 0)
            .then_some(())
            .ok_or(Refusal::custom("no gold"))
    }

    fn pay(cx: &mut CostCx) -> Outcome {
        cx.ask(AddGold(-1)).map(drop)
    }

    fn refund(cx: &mut CostCx) -> Outcome {
        cx.ask(AddGold(1)).map(drop)
    }
}

#[test]
fn a_custom_cost_spends_a_component() -> Outcome {
    instant!(
        #[gas(custom_cost(Round))]
        Shoot
    );
    let (mut w, hero, _) = duel!(Shoot);
    assert_refused!(w.activate::<Shoot>(hero), Refusal::Custom { reason, .. } if reason.contains("`Ammo`"));
    w.insert_component(hero, Ammo { rounds: 1 })?;
    w.activate::<Shoot>(hero)?;
    assert_eq!(
        w.activate::<Shoot>(hero),
        Err(Refusal::custom("no ammo").into())
    );
    Ok(())
}

#[test]
fn a_custom_cost_spends_the_engines_state() -> Outcome {
    instant!(
        #[gas(custom_cost(Coin))]
        Bribe
    );
    let ((mut w, hero, _), mut bank) = (duel!(Bribe), Bank(1));
    w.with(&mut bank).can_activate::<Bribe>(hero)?;
    w.with(&mut bank).activate::<Bribe>(hero)?;
    assert_eq!(
        w.with(&mut bank).activate::<Bribe>(hero),
        Err(Refusal::custom("no gold").into())
    );
    assert_eq!(bank.0, 0);
    Ok(())
}

#[test]
fn a_payment_that_fails_takes_back_every_other() -> Outcome {
    instant!(
        #[gas(
            cost(Vitals::MANA = 10.0),
            custom_cost(Coin, Round, Jam),
            cooldown = "1s"
        )]
        Dud
    );
    let ((mut w, hero, _), mut bank) = (duel!(Dud), Bank(1));
    w.insert_component(hero, Ammo { rounds: 1 })?;
    story(&mut w);
    assert_eq!(
        w.with(&mut bank).activate::<Dud>(hero),
        Err(Error::custom("jammed"))
    );
    assert_eq!(
        (purse(&w, hero)?, w.component::<Ammo>(hero)?.rounds, bank.0),
        ((90.0, 30.0, false), 1, 1)
    );
    assert_eq!(story(&mut w), ["Dud activated", "Dud cancelled"]);
    Ok(())
}

/// Takes two rounds, one at a time, and then finds that it cannot be paid.
struct Misfire;

impl Cost for Misfire {
    const NAME: &str = "Misfire";

    fn check(cx: &mut CheckCx) -> Result<(), Refusal> {
        Round::check(cx)
    }

    fn pay(cx: &mut CostCx) -> Outcome {
        Round::pay(cx)?;
        Round::pay(cx)?;
        Jam::pay(cx)
    }
}

#[test]
fn a_cost_that_fails_half_way_is_taken_back() -> Outcome {
    instant!(
        #[gas(custom_cost(Misfire))]
        Dud
    );
    let (mut w, hero, _) = duel!(Dud);
    for rounds in [2, 5] {
        w.insert_component(hero, Ammo { rounds })?;
        assert_eq!(w.activate::<Dud>(hero), Err(Error::custom("jammed")));
        assert_eq!(w.component::<Ammo>(hero)?.rounds, rounds);
    }
    Ok(())
}
