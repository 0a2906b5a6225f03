//! Avatars, grants and bundles.

use crate::support::*;

instant!(
    #[gas(cooldown = "10 ticks")]
    Jab
);
lasting!(
    #[gas(uncancellable)]
    Guard
);
lasting!(
    #[gas(trigger(granted))]
    Aura
);

#[derive(AttributeSet)]
struct Weapon {
    #[gas(default = 7.0)]
    damage: f32,
}

const SWORD: BundleId = BundleId::new("Sword");
const SHIELD: BundleId = BundleId::new("Shield");

#[test]
fn a_new_avatar_keeps_grants_and_cooldowns_and_restarts_passives() -> Outcome {
    let (mut w, hero, foe) = duel!(Aura, Jab, Guard);
    assert_eq!(
        (w.actor(hero)?.avatar(), w.actor(foe)?.avatar()),
        (Some(1), None)
    );
    w.activate::<Jab>(hero)?;
    w.activate::<Guard>(hero)?;
    w.set_avatar(hero, None)?;
    assert_eq!(running(&w, hero), NOTHING);
    run(&mut w, 4);
    w.set_avatar(hero, Some(2))?;
    assert_eq!(running(&w, hero), ["Aura"]);
    assert_eq!(w.actor(hero)?.avatar(), Some(2));
    assert_eq!(
        w.actor(hero)?
            .ability::<Jab>()?
            .cooldown()
            .remaining
            .ticks(),
        6
    );
    w.activate::<Guard>(hero).map(drop)
}

#[test]
fn a_grant_has_a_level_an_input_and_a_source_and_is_levelled_in_place() -> Outcome {
    ability!(Report {
        fn activate(cx) { cx.wait_delay(ticks(1.0)).repeat().then(Self::SAY); }
        fn say(cx) { note(cx, format!("{} {:?}", cx.level(), cx.source_object())); }
    });
    let (mut w, hero, _) = duel!(@ schema().ability::<Report>() =>);
    let grant = w.grant_with(
        hero,
        Grant::new::<Report>().level(2.0).input(4).source_object(77),
    )?;
    w.press(hero, 4)?;
    w.tick();
    w.set_level(grant, 3.0)?;
    w.tick();
    assert_eq!(notes(), ["1 2 Some(77)", "2 3 Some(77)"]);
    let held = w.actor(hero)?.grant(grant)?;
    assert_eq!(
        (held.level(), held.input(), held.source_object()),
        (3.0, Some(4), Some(77))
    );
    Ok(())
}

#[test]
fn revoking_cancels_even_what_cannot_be_cancelled() -> Outcome {
    let (mut w, hero, _) = duel!(Guard);
    let grant = w.actor(hero)?.ability::<Guard>()?.handle();
    w.activate::<Guard>(hero)?;
    story(&mut w);
    w.revoke(grant)?;
    assert_eq!(story(&mut w), ["Guard revoked", "Guard cancelled"]);
    assert_is!(w.activate_grant(grant, None), Err(Error::StaleGrant { .. }));
    Ok(())
}

#[test]
fn a_grant_given_once_runs_and_goes() -> Outcome {
    ability!(#[gas(retriggerable, blocked_by(tag::STATE_STUNNED))] Scroll {
        fn activate(cx) { cx.wait_delay(ticks(3.0)).then(Self::READ); }
        fn read(cx) { note(cx, "read"); }
    });
    let (mut w, hero, foe) = duel!(@ schema().ability::<Scroll>() =>);
    w.apply(STUN, foe)?;
    w.grant_with(foe, Grant::new::<Scroll>().once())?;
    assert_eq!(
        w.actor(foe)?.grants().count(),
        0,
        "refused, so it goes at once"
    );

    w.grant_with(hero, Grant::new::<Scroll>().once())?;
    run(&mut w, 2);
    assert_refused!(w.activate::<Scroll>(hero), Refusal::AlreadyActive);
    run(&mut w, 5);
    assert_eq!(notes(), ["3 read"]);
    assert_eq!(w.actor(hero)?.grants().count(), 0);
    Ok(())
}

#[test]
fn a_bundle_comes_and_goes_whole() -> Outcome {
    let sword = Bundle::new()
        .with(Weapon::default())
        .with(Vitals::default())
        .grant::<Aura>()
        .effect(HASTE);
    let (mut w, hero, _) =
        duel!(@ schema().set::<Weapon>().ability::<Aura>().bundle(SWORD, sword) => Jab);
    w.apply(WOUND, hero)?;
    w.grant_bundle(hero, SWORD)?;
    w.grant_bundle(hero, SWORD)?;
    assert_eq!(
        (
            w.value(hero, Weapon::DAMAGE)?,
            w.value(hero, Vitals::SPEED)?
        ),
        (7.0, 6.0)
    );
    assert_eq!(running(&w, hero), ["Aura"]);

    w.revoke_bundle(hero, SWORD)?;
    assert!(!w.actor(hero)?.has_set(Weapon::ID));
    assert_eq!(
        (
            w.value(hero, Vitals::HEALTH)?,
            w.value(hero, Vitals::SPEED)?
        ),
        (90.0, 5.0)
    );
    assert_eq!(running(&w, hero), NOTHING);
    assert_eq!(w.actor(hero)?.grants().count(), 1);
    Ok(())
}

#[test]
fn a_set_from_two_bundles_goes_with_the_last() -> Outcome {
    let armed = || Bundle::new().with(Weapon::default());
    let (mut w, hero, _) =
        duel!(@ schema().set::<Weapon>().bundle(SWORD, armed()).bundle(SHIELD, armed()) =>);
    w.grant_bundle(hero, SWORD)?;
    w.grant_bundle(hero, SHIELD)?;
    w.revoke_bundle(hero, SWORD)?;
    assert!(w.actor(hero)?.has_set(Weapon::ID));
    w.revoke_bundle(hero, SHIELD)?;
    assert!(!w.actor(hero)?.has_set(Weapon::ID));
    Ok(())
}

#[test]
fn a_bundle_that_fails_gives_nothing() -> Outcome {
    const BROKEN: EffectId = EffectId::new("Broken");
    let broken = Effect::instant().add(Vitals::MANA, Magnitude::set_by_caller(tag::EVENT_HIT));
    let sword = Bundle::new()
        .with(Weapon::default())
        .effect(WOUND)
        .effect(HASTE)
        .effect(BROKEN);
    let (mut w, hero, _) =
        duel!(@ schema().set::<Weapon>().effect(BROKEN, broken).bundle(SWORD, sword) =>);
    let before = w.actor(hero)?.to_string();
    assert_is!(w.grant_bundle(hero, SWORD), Err(Error::MissingValue { .. }));
    assert_eq!(w.actor(hero)?.to_string(), before);
    assert_eq!(story(&mut w), NOTHING);
    Ok(())
}

#[test]
fn an_ability_can_revoke_itself_grant_another_and_despawn_its_owner() -> Outcome {
    ability!(Evolve {
        fn activate(cx) {
            cx.revoke(cx.grant_handle())?;
            cx.grant(cx.owner_id(), Aura::ID)?;
            cx.stay();
            note(cx, cx.level());
        }
    });
    ability!(Explode {
        fn activate(cx) {
            cx.despawn(cx.owner_id());
            cx.apply_self(WOUND)?;
            cx.wait_delay(ticks(0.0)).then(Self::NEVER);
            note(cx, cx.value(Vitals::HEALTH)?);
        }
        fn never(cx) { note(cx, "never"); }
    });
    let (mut w, hero, _) = duel!(@ schema().ability::<Aura>() => Evolve, Explode);
    w.activate::<Evolve>(hero)?;
    assert_eq!(running(&w, hero), ["Aura"]);
    w.activate::<Explode>(hero)?;
    assert!(!w.contains(hero));
    assert_eq!(notes(), ["0 1", "0 90"]);
    assert_eq!(failures(&mut w), []);
    Ok(())
}

#[test]
fn a_hook_can_revoke_grant_and_despawn_under_a_running_step() -> Outcome {
    #[derive(AttributeSet)]
    struct Trap {
        #[gas(after_execute = spring)]
        pressure: f32,
    }
    fn spring(cx: &mut HookCx<Trap>, _: f32) -> Outcome {
        let victim = cx.source_id().unwrap();
        cx.revoke(cx.actor(victim)?.ability::<Tread>()?.handle());
        cx.grant(victim, Aura::ID)?;
        cx.despawn(cx.target().id());
        Ok(())
    }
    ability!(Tread {
        fn activate(cx) {
            let press = Spec::define("Press", Effect::instant().add(Trap::PRESSURE, 1.0));
            let applied = cx.apply(press, cx.target())?;
            note(cx, applied.change(Trap::PRESSURE));
            cx.stay();
        }
    });
    let (mut w, hero, _) = duel!(@ schema().set::<Trap>().ability::<Aura>() => Tread);
    let trap = w.spawn().with(Trap::default()).id()?;
    w.activate_with::<Tread>(hero, trap)?;
    assert_eq!(notes(), ["0 1"]);
    assert!(!w.contains(trap));
    assert_eq!(running(&w, hero), ["Aura"]);
    Ok(())
}
