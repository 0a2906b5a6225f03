//! Cooldowns and charges.

use crate::support::*;

instant!(
    #[gas(cooldown = "10 ticks")]
    Jab
);

/// Charges, ticks remaining and total ticks.
fn dial<A: Ability>(w: &World, hero: ActorId) -> Result<(u32, u64, u64), Error> {
    let cooldown = w.actor(hero)?.ability::<A>()?.cooldown();
    Ok((
        cooldown.charges,
        cooldown.remaining.ticks(),
        cooldown.total.ticks(),
    ))
}

#[test]
fn a_cooldown_reports_its_time_and_outlasts_a_regrant() -> Outcome {
    let (mut w, hero, _) = duel!(Jab);
    assert_eq!(dial::<Jab>(&w, hero)?, (1, 0, 0));
    w.activate::<Jab>(hero)?;
    run(&mut w, 9);
    w.revoke(w.actor(hero)?.ability::<Jab>()?.handle())?;
    w.grant::<Jab>(hero)?;
    assert_eq!(dial::<Jab>(&w, hero)?, (0, 1, 10));
    assert_refused!(w.activate::<Jab>(hero), Refusal::OnCooldown { .. });
    w.tick();
    w.activate::<Jab>(hero).map(drop)
}

#[test]
fn the_tag_is_what_is_checked_so_it_can_be_shared() -> Outcome {
    instant!(
        #[gas(cooldown = "10 ticks", cooldown_tag = tag::COOLDOWN_POTION)]
        Heal
    );
    instant!(
        #[gas(cooldown = "30 ticks", cooldown_tag = tag::COOLDOWN_POTION)]
        Elixir
    );
    let (mut w, hero, _) = duel!(Heal, Elixir);
    w.activate::<Elixir>(hero)?;
    assert_eq!(dial::<Heal>(&w, hero)?, (0, 30, 30));
    run(&mut w, 30);
    w.can_activate::<Heal>(hero)?;
    w.add_tag(hero, tag::COOLDOWN_POTION)?;
    assert_refused!(
        w.activate::<Heal>(hero),
        Refusal::OnCooldown {
            remaining: None,
            ..
        }
    );
    Ok(())
}

#[test]
fn a_global_cooldown_runs_beside_an_abilitys_own() -> Outcome {
    const GLOBAL: EffectId = EffectId::new("Global");
    instant!(
        #[gas(cooldown = "10 ticks", cooldown_effect = GLOBAL)]
        Bolt
    );
    instant!(
        #[gas(cooldown_effect = GLOBAL)]
        Spark
    );
    let global = Effect::timed(ticks(3.0)).grants([tag::COOLDOWN_GLOBAL]);
    let (mut w, hero, _) = duel!(@ schema().effect(GLOBAL, global) => Bolt, Spark);
    w.activate::<Bolt>(hero)?;
    assert_eq!(
        [dial::<Bolt>(&w, hero)?, dial::<Spark>(&w, hero)?],
        [(0, 10, 10), (0, 3, 3)]
    );
    run(&mut w, 3);
    w.activate::<Spark>(hero)?;
    assert_refused!(w.activate::<Bolt>(hero), Refusal::OnCooldown { remaining: Some(left), .. } if left.ticks() == 7);
    Ok(())
}

#[test]
fn charges_come_back_one_at_a_time() -> Outcome {
    instant!(
        #[gas(cooldown = "10 ticks", charges = 2)]
        Dash
    );
    let (mut w, hero, _) = duel!(Dash);
    w.activate::<Dash>(hero)?;
    run(&mut w, 4);
    assert_eq!(dial::<Dash>(&w, hero)?, (1, 6, 10));
    w.activate::<Dash>(hero)?;
    assert_refused!(w.activate::<Dash>(hero), Refusal::NoCharges { next, .. } if next.ticks() == 6);
    run(&mut w, 6);
    assert_eq!(dial::<Dash>(&w, hero)?, (1, 10, 10));
    run(&mut w, 10);
    assert_eq!(dial::<Dash>(&w, hero)?, (2, 0, 0));
    Ok(())
}

#[test]
fn a_cooldown_scales_with_level_and_attributes_and_may_come_to_nothing() -> Outcome {
    instant!(
        #[gas(cooldown = Magnitude::level().times(2.0).secs())]
        Ranked
    );
    instant!(
        #[gas(cooldown = Magnitude::attribute(Capture::source(Vitals::SPEED)).times(-2.0).post_add(30.0).ticks())]
        Hasted
    );
    let (mut w, hero, foe) = duel!(Ranked, Hasted);
    w.grant_with(foe, Grant::new::<Ranked>().level(3.0).activate())?;
    w.activate::<Hasted>(hero)?;
    assert_eq!(
        [dial::<Ranked>(&w, foe)?, dial::<Hasted>(&w, hero)?],
        [(0, 360, 360), (0, 20, 20)]
    );
    run(&mut w, 20);
    w.set_base(hero, Vitals::SPEED, 50.0)?;
    w.activate::<Hasted>(hero)?;
    assert_eq!(dial::<Hasted>(&w, hero)?, (1, 0, 0));
    assert_eq!(failures(&mut w), []);
    Ok(())
}

#[test]
fn a_cooldown_is_an_effect_that_can_be_cut_short() -> Outcome {
    let (mut w, hero, _) = duel!(Jab);
    w.activate::<Jab>(hero)?;
    let effect = w.actor(hero)?.ability::<Jab>()?.cooldown().effect.unwrap();
    w.edit_effect(effect, EffectEdit::shorten(ticks(6.0)))?;
    assert_eq!(dial::<Jab>(&w, hero)?.1, 4);
    w.remove_effect(effect)?;
    w.activate::<Jab>(hero).map(drop)
}

#[test]
fn stacks_that_add_up_past_a_u32_leave_no_charges() -> Outcome {
    instant!(
        #[gas(cooldown = "1s", cooldown_tag = tag::COOLDOWN_POTION, charges = 2)]
        Sip
    );
    let flood = EffectId::new("Flood");
    let effect = Effect::timed(secs(1.0)).grants([tag::COOLDOWN_POTION]);
    let schema = schema().effect(flood, effect.stacking(Stacking::by_source(1_000_000)));
    let (mut w, hero, _) = duel!(@ schema => Sip);
    for _ in 0..=u32::MAX / 1_000_000 {
        let source = w.spawn().id()?;
        w.apply(
            Spec::new(flood).with_source(source).with_stacks(1_000_000),
            hero,
        )?;
    }
    assert_refused!(w.activate::<Sip>(hero), Refusal::NoCharges { .. });
    assert_eq!(w.actor(hero)?.ability::<Sip>()?.cooldown().charges, 0);
    Ok(())
}

#[test]
fn a_cooldown_cannot_end_with_its_ability() {
    instant!(
        #[gas(cooldown_effect = STANCE)]
        Brief
    );
    let error = schema().ability::<Brief>().build().unwrap_err();
    assert!(error.to_string().contains("use `owned_tags`"), "{error}");
}

#[test]
fn the_next_charge_returns_at_the_newest_uses_pace() -> Outcome {
    instant!(
        #[gas(cooldown = Magnitude::level().ticks(), charges = 2)]
        Dash
    );
    let (mut w, hero, _) = begin(schema().ability::<Dash>(), &[]);
    let grant = w.grant_with(hero, Grant::new::<Dash>().level(100.0))?;
    w.activate::<Dash>(hero)?;
    w.set_level(grant, 10.0)?;
    for _ in 0..=120 {
        _ = w.activate::<Dash>(hero);
        let cooldown = w.actor(hero)?.ability::<Dash>()?.cooldown();
        assert!(cooldown.remaining <= cooldown.total);
        w.tick();
    }
    assert_eq!(
        notes(),
        ["0 Dash", "0 Dash", "100 Dash", "110 Dash", "120 Dash"]
    );
    Ok(())
}
