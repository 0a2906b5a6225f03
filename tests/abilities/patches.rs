//! Grants and running abilities, through a patch that changes or drops what they were made from.

use gas_core::task::Spawn;
use gas_core::{AbilityDef, Migration, NameKind, Trigger};

use crate::support::*;

const HEX: EffectId = EffectId::new("Hex");

fn load(w: &World, schema: SchemaBuilder, migration: Migration) -> World {
    World::load_with(schema.build().unwrap(), &w.save().unwrap(), &migration).unwrap()
}

fn grants(w: &World, actor: ActorId) -> Vec<String> {
    let grants = w.actor(actor).unwrap().grants();
    grants.map(|grant| grant.id().to_string()).collect()
}

#[test]
fn an_effects_abilities_end_by_their_own_rules_however_its_list_changes() -> Outcome {
    instant!(Lent);
    instant!(Taught);
    let lent = || EffectGrant::new(Lent::ID);
    let taught = || EffectGrant::new(Taught::ID).on_removal(OnRemoval::Keep);
    let giving = |list: Vec<EffectGrant>| {
        let effect = list
            .into_iter()
            .fold(Effect::timed(ticks(5.0)), Effect::grants_ability);
        schema()
            .ability::<Lent>()
            .ability::<Taught>()
            .effect(HEX, effect)
    };
    let (mut w, hero, _) = duel!(@ giving(vec![lent(), taught()]) =>);
    w.apply(HEX, hero)?;
    for (list, left) in [(vec![taught(), lent()], vec!["Taught"]), (vec![], vec![])] {
        let mut w = load(&w, giving(list), Migration::new());
        run(&mut w, 5);
        assert_eq!(grants(&w, hero), left);
    }
    Ok(())
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Bolt {
    damage: u32,
    effect: Option<EffectId>,
}

#[ability_steps]
impl Bolt {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(cx, self.damage);
        self.damage += 1;
        Ok(())
    }
}

#[test]
fn a_used_ability_starts_afresh_only_if_its_configured_values_changed() -> Outcome {
    let tuned = |damage| {
        let values = Bolt {
            damage,
            effect: None,
        };
        schema()
            .ability::<Bolt>()
            .tune(Bolt::ID, move |def| def.configure(&values))
    };
    let (mut w, hero, _) = begin(tuned(30), &[Bolt::ID]);
    w.activate::<Bolt>(hero)?;
    for patched in [tuned(30).tag("Unrelated"), tuned(50)] {
        load(&w, patched, Migration::new()).activate::<Bolt>(hero)?;
    }
    assert_eq!(notes(), ["0 30", "0 31", "0 50"]);
    Ok(())
}

#[test]
fn a_name_in_a_grants_values_is_listed_when_it_is_gone() -> Outcome {
    let (mut w, hero, _) = begin(
        schema().ability::<Bolt>().effect(HEX, Effect::infinite()),
        &[],
    );
    w.grant_with(
        hero,
        Grant::configured(Bolt {
            damage: 1,
            effect: Some(HEX),
        }),
    )?;
    let error = World::load(schema().ability::<Bolt>().build().unwrap(), &w.save()?).unwrap_err();
    assert!(error.to_string().contains("effect `Hex`"), "{error}");
    Ok(())
}

#[test]
fn a_new_default_input_reaches_grants_that_chose_none() -> Outcome {
    instant!(Jump);
    let bound = |input| {
        schema()
            .ability::<Jump>()
            .tune(Jump::ID, move |def| def.input(input))
    };
    let (mut w, hero, foe) = begin(bound(0), &[Jump::ID]);
    w.grant_with(foe, Grant::new::<Jump>().input(0))?;
    let w = load(&w, bound(1), Migration::new());
    let input = |actor| w.actor(actor).unwrap().ability::<Jump>().unwrap().input();
    assert_eq!([hero, foe].map(input), [Some(1), Some(0)]);
    Ok(())
}

#[test]
fn passives_start_again_and_once_grants_go_when_a_migration_ends_them() -> Outcome {
    ability!(#[gas(trigger(granted))] Regen {
        fn activate(cx) { cx.wait_delay(ticks(5.0)).repeat().then(Self::PULSE); }
        fn pulse(cx) { note(cx, "pulse"); }
    });
    lasting!(Scroll);
    let game = || schema().ability::<Regen>().ability::<Scroll>();
    let (mut w, hero, _) = begin(game(), &[Regen::ID]);
    w.grant_with(hero, Grant::new::<Scroll>().once())?;
    for (kind, name) in [
        (NameKind::AbilityState, "Regen"),
        (NameKind::Step, "Regen.pulse"),
    ] {
        let migration = Migration::new()
            .drop(kind, name)
            .drop(NameKind::AbilityState, "Scroll");
        let w = load(&w, game(), migration);
        assert_eq!(running(&w, hero), ["Regen"]);
        assert_eq!(grants(&w, hero), ["Regen"]);
    }
    Ok(())
}

#[test]
fn a_reload_tells_of_an_activation_whose_state_it_drops() -> Outcome {
    ability!(Brace { fn activate(cx) { cx.apply_self(STANCE)?; cx.stay(); } });
    let (mut w, _, foe) = begin(schema().ability::<Brace>(), &[]);
    w.grant::<Brace>(foe)?;
    w.activate::<Brace>(foe)?;
    story(&mut w);
    let migration = Migration::new().drop(NameKind::AbilityState, "Brace");
    w.reload_with(w.schema().clone(), &migration).unwrap();
    let events: Vec<_> = w.drain_events().collect();
    assert_is!(
        events.as_slice(),
        [.., Event::EffectRemoved { by, .. }, Event::AbilityEnded { cancelled: true, .. }] if *by == Some(foe)
    );
    Ok(())
}

#[test]
fn renaming_a_held_tag_triggers_nothing() -> Outcome {
    instant!(Mourn);
    let game = |name: &'static str| {
        let trigger = move |def: AbilityDef| def.trigger(Trigger::TagAdded(Tag::new(name)));
        schema()
            .tag(name)
            .ability::<Mourn>()
            .tune(Mourn::ID, trigger)
    };
    let (mut w, hero, _) = begin(game("Dead"), &[Mourn::ID]);
    w.add_tag(hero, Tag::new("Dead"))?;
    let renamed = Migration::new().rename(NameKind::Tag, "Dead", "Fallen");
    let respelt = Migration::new().rename(NameKind::Tag, "Dead", "DEAD");
    for (game, migration) in [
        (game("Fallen"), renamed),
        (game("DEAD").tag("Unrelated"), respelt),
        (
            game("Fallen").redirect_tag("Dead", "Fallen"),
            Migration::new(),
        ),
    ] {
        w.clone()
            .reload_with(game.build().unwrap(), &migration)
            .unwrap();
    }
    assert_eq!(notes(), ["0 Mourn"]);
    Ok(())
}

#[test]
fn deleting_a_held_tag_takes_away_its_parent() -> Outcome {
    lasting!(
        #[gas(trigger(tag_present = tag::STATE_STUNNED))]
        Dazed
    );
    let shock = Effect::infinite().grants([Tag::new("State.Stunned.Shocked")]);
    let (mut w, hero, _) =
        duel!(@ schema().tag("State.Stunned.Shocked").effect(HEX, shock) => Dazed);
    w.apply(HEX, hero)?;
    assert_eq!(running(&w, hero), ["Dazed"]);
    let patched = schema().effect(HEX, Effect::infinite()).ability::<Dazed>();
    w.reload(patched.build().unwrap()).unwrap();
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[test]
fn an_ability_that_a_reload_or_a_load_starts_can_reach_the_engine() -> Outcome {
    struct Spawner(u32);

    impl Host for Spawner {
        fn answer(&mut self, ask: &mut Ask<'_>) {
            ask.on(|_: Spawn| self.0 += 1);
        }
    }

    ability!(#[gas(trigger(granted))] Familiar { fn activate(cx) { _ = cx.spawn(&Element(1)); cx.stay(); } });
    let ((mut w, ..), mut engine) = (duel!(Familiar), Spawner(0));
    let (schema, afresh) = (
        w.schema().clone(),
        Migration::new().drop(NameKind::AbilityState, "Familiar"),
    );
    World::load_with_host(schema.clone(), &w.save()?, &afresh, &mut engine).unwrap();
    w.with(&mut engine).reload_with(schema, &afresh).unwrap();
    assert_eq!(engine.0, 2);
    Ok(())
}

#[test]
fn a_window_that_a_reload_takes_away_closes() -> Outcome {
    let (sway, plain) = (MontageId::new("Sway"), || Montage::new(ticks(20.0)));
    let windowed = plain().window(tag::ANIM_COMBO, ticks(2.0), ticks(12.0));
    let (mut w, hero, _) = duel!(@ schema().montage(sway, windowed) =>);
    w.play_montage(hero, sway)?;
    run(&mut w, 5);
    story(&mut w);
    let closed = MontageSignal::WindowClosed(tag::ANIM_COMBO);
    for (patched, migration, expected) in [
        (
            schema().montage(sway, plain()),
            Migration::new(),
            vec![closed],
        ),
        (
            schema(),
            Migration::new().drop(NameKind::Montage, "Sway"),
            vec![closed, MontageSignal::Cancelled],
        ),
    ] {
        let mut w = w.clone();
        w.reload_with(patched.build().unwrap(), &migration).unwrap();
        let signals = w.drain_events().filter_map(|event| match event {
            Event::Montage { signal, .. } => Some(signal),
            _ => None,
        });
        assert_eq!(Vec::from_iter(signals), expected);
    }
    Ok(())
}

#[test]
fn a_cooldown_that_is_tuned_away_ends() -> Outcome {
    instant!(Dash);
    let tuned = |length| {
        schema()
            .ability::<Dash>()
            .tune(Dash::ID, move |def| def.cooldown(ticks(length)))
    };
    let (mut w, hero, _) = begin(tuned(10.0), &[Dash::ID]);
    w.activate::<Dash>(hero)?;
    let cooldown = EffectId::new("Dash.cooldown");
    let affix = Effect::infinite().add(Vitals::SPEED, 1.0);
    let affix = Spec::define("Affix", affix.immune_to(cooldown.into()));
    w.apply(affix, hero)?;
    let mut w = load(&w, tuned(0.0), Migration::new());
    w.activate::<Dash>(hero)?;
    assert_eq!(w.value(hero, Vitals::SPEED)?, 6.0, "what names it stays");
    assert_eq!(notes(), ["0 Dash", "0 Dash"]);
    Ok(())
}

#[test]
fn a_run_time_effect_goes_with_a_name_that_it_uses_unless_it_is_now_registered() -> Outcome {
    let (mut w, hero, _) = duel!(@ schema().tag("Old") =>);
    let affix = Effect::infinite()
        .add(Vitals::SPEED, 1.0)
        .grants([Tag::new("Old")]);
    w.apply(Spec::define("Affix", affix), hero)?;
    let registered = schema().effect("Affix", Effect::infinite().add(Vitals::SPEED, 1.0));
    for (schema, speed) in [(schema(), 5.0), (registered, 6.0)] {
        let w = load(&w, schema, Migration::new().drop(NameKind::Tag, "Old"));
        assert_eq!(w.value(hero, Vitals::SPEED)?, speed);
    }
    Ok(())
}
