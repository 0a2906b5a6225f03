//! Names that are gone, renamed or dropped.

use crate::game::*;

/// One game under the names given: one of each kind.
macro_rules! edition {
    ($module:ident: $tag:literal, $set:literal, $field:ident, $effect:literal, $ability:literal, $step:literal,
     $task:literal, $component:literal, $montage:literal, $bundle:literal) => {
        mod $module {
            use gas_core::task::{Poll, Task, TaskCx, Wake};

            use crate::game::*;

            pub(super) const MARK: Tag = Tag::new($tag);
            pub(super) const VALUE: Attribute =
                Attribute::new(concat!($set, ".", stringify!($field)));
            pub(super) const HEX: EffectId = EffectId::new($effect);
            pub(super) const OUTFIT: BundleId = BundleId::new($bundle);
            const GESTURE: MontageId = MontageId::new($montage);

            #[derive(AttributeSet)]
            #[gas(name = $set)]
            pub(super) struct Set {
                #[gas(default = 10, history)]
                $field: f32,
                #[gas(default = 1)]
                size: f32,
            }

            #[derive(Clone, PartialEq, Replicate, Serialize, Deserialize)]
            pub(super) struct Keepsake(pub(super) Tag, pub(super) EffectId);

            impl Component for Keepsake {
                const NAME: &str = $component;
            }

            #[derive(Clone, Serialize, Deserialize)]
            struct Until(f64);

            impl Task for Until {
                const NAME: &str = $task;
                type Output = ();

                fn poll(&mut self, cx: &mut TaskCx, wake: Wake) -> Result<Poll<()>, Error> {
                    if matches!(wake, Wake::Start) {
                        cx.wake_at(self.0);
                    }
                    Ok(matches!(wake, Wake::Timer).then_some(()).into())
                }
            }

            #[derive(Ability, Clone, Default, Serialize, Deserialize)]
            #[gas(name = $ability, cooldown = "50 ticks", owned_tags(tag::STATE_CASTING))]
            pub(super) struct Spell(Option<Spec>);

            #[ability_steps]
            impl Spell {
                fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    cx.commit()?;
                    self.0 = Some(cx.capture(Spec::new(HEX).with_tag(MARK))?);
                    cx.add_cue(tag::CUE_GLOW)?;
                    cx.apply_self(STANCE)?;
                    cx.wait_montage(GESTURE).then(Self::IDLE);
                    cx.wait(Until(20.0)).then(Self::FIRE);
                    Ok(())
                }

                fn idle(&mut self, _: &mut AbilityCx<Self>) -> AbilityResult {
                    Ok(())
                }

                #[gas(name = $step)]
                fn fire(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    cx.apply_self(self.0.take().unwrap()).map(drop)
                }
            }

            pub(super) fn rules() -> SchemaBuilder {
                let hex = Effect::infinite()
                    .add(VALUE, 5.0)
                    .cue(tag::CUE_FIRE)
                    .grants_ability(Dash::ID);
                Schema::builder()
                    .tags(tag::ALL)
                    .tags(&[MARK])
                    .set::<Set>()
                    .effect(HEX, hex)
                    .effect(STANCE, Effect::infinite().ends_with_ability())
                    .ability::<Spell>()
                    .ability::<Dash>()
                    .task::<Until>()
                    .component::<Keepsake>()
                    .montage(GESTURE, Montage::new(ticks(30.0)))
                    .bundle(OUTFIT, Bundle::new().with(Set::default()).grant::<Spell>())
            }

            /// An actor that uses every name, five ticks into a cast.
            pub(super) fn stage() -> Outcome<(World, ActorId)> {
                let mut w = World::new(rules().build()?);
                let hero = w
                    .spawn()
                    .bundle(OUTFIT)
                    .tag(MARK)
                    .component(Keepsake(MARK, HEX))
                    .id()?;
                w.set_base(hero, VALUE, 20.0)?;
                w.apply(Spec::new(HEX).with_value(MARK, 2.0), hero)?;
                w.activate::<Spell>(hero)?;
                run_to(&mut w, 5);
                Ok((w, hero))
            }
        }
    };
}

edition!(old: "Old.Mark", "Body", life, "Curse", "Chant", "finish", "Lull", "Purse", "Wave", "Robe");
edition!(new: "New.Brand", "Frame", vigour, "Jinx", "Canticle", "conclude", "Pause", "Wallet", "Salute", "Gown");

const RENAMES: [(NameKind, &str, &str); 10] = [
    (NameKind::Tag, "Old.Mark", "New.Brand"),
    (NameKind::Set, "Body", "Frame"),
    (NameKind::Attribute, "Body.life", "Frame.vigour"),
    (NameKind::Effect, "Curse", "Jinx"),
    (NameKind::Ability, "Chant", "Canticle"),
    (NameKind::Step, "Chant.finish", "Canticle.conclude"),
    (NameKind::Task, "Lull", "Pause"),
    (NameKind::Component, "Purse", "Wallet"),
    (NameKind::Montage, "Wave", "Salute"),
    (NameKind::Bundle, "Robe", "Gown"),
];

fn renames(rules: &[(NameKind, &str, &str)]) -> Migration {
    rules
        .iter()
        .fold(Migration::new(), |migration, &(kind, old, new)| {
            migration.rename(kind, old, new)
        })
}

fn migrate(migration: &Migration) -> Outcome<(World, ActorId)> {
    let (w, hero) = old::stage()?;
    Ok((
        World::load_with(new::rules().build()?, &w.save()?, migration)?,
        hero,
    ))
}

/// Drops one name and renames the rest. The result saves and loads like any world.
fn without(kind: NameKind, name: &str) -> Outcome<(World, ActorId)> {
    let (w, hero) = migrate(&renames(&RENAMES).drop(kind, name))?;
    assert_eq!(
        World::load(w.schema().clone(), &w.save()?)?.state_hash(),
        w.state_hash()
    );
    Ok((w, hero))
}

fn assert_cast_is_gone(w: &World, hero: ActorId) -> Outcome {
    let hero = w.actor(hero)?;
    assert_eq!((hero.running().count(), hero.stacks(STANCE)), (0, 0));
    assert!(!hero.has_tag(tag::STATE_CASTING));
    assert!(hero.cues().all(|cue| cue.tag() != tag::CUE_GLOW));
    assert!(hero.montage(0).is_none_or(|pose| pose.stopped));
    Ok(())
}

#[test]
fn every_name_that_is_gone_is_listed() -> Outcome {
    let error = World::load(new::rules().build()?, &old::stage()?.0.save()?).unwrap_err();
    let LoadError::Gone { names, .. } = &error else {
        panic!("{error}")
    };
    let implied = [
        (NameKind::Attribute, "Body.size"),
        (NameKind::Effect, "Chant.cooldown"),
        (NameKind::Step, "Chant.idle"),
    ];
    let mut expected: Vec<_> = RENAMES
        .iter()
        .map(|rule| (rule.0, rule.1))
        .chain(implied)
        .map(|(kind, name)| (kind, name.to_owned()))
        .collect();
    expected.sort();
    assert_eq!(*names, expected);
    assert!(
        error
            .to_string()
            .contains("tag `Old.Mark`, attribute set `Body`"),
        "{error}"
    );
    Ok(())
}

/// The hash of the old game's world with everything renamed.
fn renamed() -> Outcome<u64> {
    Ok(migrate(&renames(&RENAMES))?.0.state_hash())
}

#[test]
fn renaming_everything_and_back_loses_nothing() -> Outcome {
    let (mut w, _) = old::stage()?;
    let before = w.state_hash();
    w.reload_with(new::rules().build()?, &renames(&RENAMES))?;
    assert_eq!(w.state_hash(), renamed()?);
    w.reload_with(
        old::rules().build()?,
        &renames(&RENAMES.map(|(kind, old, new)| (kind, new, old))),
    )?;
    assert_eq!(w.state_hash(), before);
    Ok(())
}

#[test]
fn a_renamed_world_plays_as_one_that_the_new_game_made() -> Outcome {
    let ((mut loaded, hero), (mut native, twin)) = (migrate(&renames(&RENAMES))?, new::stage()?);
    assert!(loaded.has_tag(hero, new::MARK)? && loaded.actor(hero)?.has_bundle(new::OUTFIT));
    assert_eq!(
        loaded
            .actor(hero)?
            .find_effect(new::HEX)
            .unwrap()
            .spec()
            .value(new::MARK),
        Some(2.0)
    );
    assert_eq!(
        loaded.actor(hero)?.ability::<new::Spell>()?.can_activate(),
        native.actor(twin)?.ability::<new::Spell>()?.can_activate()
    );
    native.drain_events().for_each(drop);
    run_to(&mut loaded, 60);
    run_to(&mut native, 60);
    assert_eq!(story(&mut loaded), story(&mut native));
    // The second hex came from the spec that the ability had stored.
    assert_eq!(loaded.value(hero, new::VALUE)?, 30.0);
    let keepsake = loaded.component::<new::Keepsake>(hero)?;
    assert_eq!((keepsake.0, keepsake.1), (new::MARK, new::HEX));
    Ok(())
}

#[test]
fn a_tag_redirect_needs_no_migration() -> Outcome {
    let schema = new::rules().redirect_tag("Old.Mark", "New.Brand").build()?;
    let loaded = World::load_with(schema, &old::stage()?.0.save()?, &renames(&RENAMES[1..]))?;
    assert_eq!(loaded.state_hash(), renamed()?);
    Ok(())
}

#[test]
fn renames_chain_but_may_not_loop_or_lead_nowhere() -> Outcome {
    let via = |last| {
        renames(&RENAMES)
            .rename(NameKind::Effect, "Curse", "Bane")
            .rename(NameKind::Effect, "Bane", last)
    };
    assert_eq!(migrate(&via("Jinx"))?.0.state_hash(), renamed()?);
    for (last, reason) in [("Curse", "are a loop"), ("Typo", "lacks: effect `Typo`;")] {
        let error = migrate(&via(last)).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    Ok(())
}

#[test]
fn a_migration_leaves_a_save_of_the_new_game_alone() -> Outcome {
    let (native, _) = new::stage()?;
    let loaded = World::load_with(native.schema().clone(), &native.save()?, &renames(&RENAMES))?;
    assert_eq!(loaded.state_hash(), native.state_hash());
    Ok(())
}

#[test]
fn a_dropped_tag_component_or_bundle_goes_alone() -> Outcome {
    let (w, hero) = without(NameKind::Tag, "Old.Mark")?;
    assert!(!w.has_tag(hero, new::MARK)?);
    assert_eq!(w.value(hero, new::VALUE)?, 25.0);

    let (w, hero) = without(NameKind::Component, "Purse")?;
    assert!(w.component::<new::Keepsake>(hero).is_err());

    let (w, hero) = without(NameKind::Bundle, "Robe")?;
    assert!(!w.actor(hero)?.has_bundle(new::OUTFIT));
    assert!(w.actor(hero)?.ability::<new::Spell>()?.is_active());
    assert_eq!(w.value(hero, new::VALUE)?, 25.0);
    Ok(())
}

#[test]
fn a_dropped_attribute_or_set_loses_its_values() -> Outcome {
    let (w, hero) = without(NameKind::Attribute, "Body.life")?;
    assert_eq!(w.value(hero, new::VALUE)?, 15.0);

    let others = [&RENAMES[..1], &RENAMES[3..]].concat();
    let (w, hero) = migrate(&renames(&others).drop(NameKind::Set, "Body"))?;
    assert_eq!(w.actor(hero)?.attributes().count(), 0);
    Ok(())
}

#[test]
fn a_dropped_effect_takes_its_modifiers_cues_and_abilities() -> Outcome {
    let (w, hero) = without(NameKind::Effect, "Curse")?;
    let hero = w.actor(hero)?;
    assert_eq!((hero.value(new::VALUE)?, hero.stacks(new::HEX)), (20.0, 0));
    assert_eq!(
        hero.cues().map(Cue::tag).collect::<Vec<_>>(),
        [tag::CUE_GLOW]
    );
    assert!(hero.ability::<Dash>().is_err());
    Ok(())
}

#[test]
fn a_dropped_ability_takes_its_cast_and_cooldown() -> Outcome {
    let others = [&RENAMES[..4], &RENAMES[6..]].concat();
    let (w, hero) = migrate(&renames(&others).drop(NameKind::Ability, "Chant"))?;
    assert_cast_is_gone(&w, hero)?;
    assert!(w.actor(hero)?.ability::<new::Spell>().is_err());
    assert_eq!(w.actor(hero)?.effects().count(), 1);
    Ok(())
}

#[test]
fn dropping_what_a_cast_waits_for_ends_it_and_keeps_the_grant() -> Outcome {
    for (kind, name) in [
        (NameKind::Step, "Chant.finish"),
        (NameKind::Task, "Lull"),
        (NameKind::Montage, "Wave"),
        (NameKind::AbilityState, "Canticle"),
        (NameKind::AbilityState, "Chant"),
    ] {
        println!("without the {kind} {name}");
        let (mut w, hero) = without(kind, name)?;
        assert_cast_is_gone(&w, hero)?;
        run_to(&mut w, 49);
        assert!(w.activate::<new::Spell>(hero).is_err());
        w.tick();
        w.activate::<new::Spell>(hero)?;
    }
    Ok(())
}

#[test]
fn an_ability_whose_fields_changed_is_an_error_until_its_state_is_dropped() -> Outcome {
    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    #[gas(name = "Dash")]
    struct LongDash(u32);

    #[ability_steps]
    impl LongDash {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.end()
        }
    }

    let mut w = World::new(Schema::builder().ability::<Dash>().build()?);
    let hero = w.spawn().grant::<Dash>().id()?;
    w.activate::<Dash>(hero)?;
    let later = Schema::builder().ability::<LongDash>().build()?;
    let migration = Migration::new().drop(NameKind::Step, "Dash.arrive");
    let error = w
        .reload_with(later.clone(), &migration)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("`Dash`") && error.contains("AbilityState"),
        "{error}"
    );
    // Its steps go with its state.
    w.reload_with(
        later,
        &Migration::new().drop(NameKind::AbilityState, "Dash"),
    )?;
    w.activate::<LongDash>(hero)?;
    Ok(())
}

#[test]
fn a_name_that_only_a_task_or_a_run_time_effect_uses_is_listed_too() -> Outcome {
    let spark = || Spec::define("Spark", Effect::infinite().grants([old::MARK]));
    let mut w = World::new(tuned(&[]).tags(&[old::MARK]).build()?);
    let hero = fighter(&mut w)?;
    w.apply(spark(), hero)?;
    let error = w.reload(schema()).unwrap_err();
    assert!(
        matches!(&error, LoadError::Gone { names, .. } if *names == [(NameKind::Tag, "Old.Mark".into())]),
        "{error}"
    );
    let drops = Migration::new()
        .drop(NameKind::Tag, "Old.Mark")
        .drop(NameKind::Effect, "Spark");
    w.reload_with(schema(), &drops)?;
    assert_eq!(w.actor(hero)?.effects().count(), 0);

    // Nobody has haste, but the vigil waits for it.
    w.activate::<Vigil>(hero)?;
    let error = w
        .reload(Schema::builder().build()?)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("effect `Haste`") && error.contains("tag `Event.Ping`"),
        "{error}"
    );
    w.reload_with(schema(), &Migration::new().drop(NameKind::Effect, "Haste"))?;
    assert_eq!(w.actor(hero)?.running().count(), 0);
    Ok(())
}
