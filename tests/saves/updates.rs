//! Saves and running worlds outlive changes to the game that keep its names.

use crate::game::*;

const CHILL: EffectId = EffectId::new("AChill");

/// [`Bolt`] a release later: the type is renamed, and its steps are reordered around a new one.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(
    name = "Bolt",
    tags(tag::ABILITY_SPELL),
    owned_tags(tag::STATE_CASTING)
)]
struct Lightning(Bolt);

#[ability_steps]
impl Lightning {
    fn fizzle(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(cx, "fizzle")
    }

    fn arc(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        note(cx, "arc")
    }

    #[gas(name = "land")]
    fn strike(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply(self.0.payload.take().unwrap(), cx.target())?;
        cx.wait_delay(ticks(1.0)).then(Self::ARC);
        Ok(())
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Amble;

#[ability_steps]
impl Amble {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

#[derive(AttributeSet)]
struct Aardvark {
    ants: f32,
}

fn combo() -> Montage {
    swing().window(tag::ANIM_COMBO, ticks(5.0), ticks(18.0))
}

#[test]
fn a_save_plays_the_same_after_names_are_added_and_reordered() -> Outcome {
    // The new names come first, whether by order of registering or by alphabet.
    let added = Schema::builder()
        .tag("Aaa.First")
        .tag("State.Aching")
        .set::<Aardvark>()
        .effect(CHILL, Effect::infinite())
        .montage(MontageId::new("Bow"), Montage::new(ticks(3.0)))
        .ability::<Amble>()
        .ability::<Bolt>();
    let later = foundation(with_effects(added, effects().into_iter().rev()))
        .montage(SWING, combo())
        .build()?;
    assert_ne!(later.hash(), schema().hash());
    for seed in 100..130 {
        let (mut original, mut player) = brawl(seed, seed)?;
        let (mut loaded, mut twin) = (
            World::load(later.clone(), &original.save()?)?,
            player.clone(),
        );
        assert_eq!(loaded.state_hash(), original.state_hash(), "seed {seed}");
        for _ in 0..50 {
            let expected = (player.step(&mut original), story(&mut original));
            assert_eq!(
                (twin.step(&mut loaded), story(&mut loaded)),
                expected,
                "seed {seed}"
            );
        }
        assert_eq!(loaded.state_hash(), original.state_hash(), "seed {seed}");
    }
    Ok(())
}

#[test]
fn values_follow_their_names_and_a_new_attribute_starts_at_its_default() -> Outcome {
    #[derive(AttributeSet)]
    #[gas(name = "Stats")]
    struct Later {
        #[gas(derived(from(armour), with = |armour| armour * 3.0))]
        weight: f32,
        #[gas(default = 7)]
        luck: f32,
        armour: f32,
        #[gas(default = 99)]
        power: f32,
    }
    let plate = || Effect::infinite().add(Stats::ARMOUR, 4.0);
    let mut w = World::new(
        Schema::builder()
            .set::<Stats>()
            .effect(AURA, plate())
            .build()?,
    );
    let hero = w.spawn().with(Stats::default()).effect(AURA).id()?;
    w.set_base(hero, Stats::ARMOUR, 1.0)?;

    let later = Schema::builder()
        .set::<Later>()
        .effect(AURA, plate())
        .build()?;
    let w = World::load(later, &w.save()?)?;
    let stats = w.get::<Later>(hero)?;
    assert_eq!(
        [
            stats.power(),
            stats.armour_base(),
            stats.armour(),
            stats.luck(),
            stats.weight()
        ],
        [10.0, 1.0, 5.0, 7.0, 15.0]
    );
    Ok(())
}

#[test]
fn a_cast_resumes_the_step_of_the_same_name() -> Outcome {
    let (mut w, hero, foe) = duel()?;
    w.activate_with::<Bolt>(hero, foe)?;
    run_to(&mut w, 5);
    let later = with_effects(foundation(Schema::builder()), effects())
        .montage(SWING, combo())
        .ability::<Lightning>()
        .tune(Bolt::ID, |def| def.cooldown(ticks(35.0)))
        .build()?;
    let mut w = World::load(later, &w.save()?)?;
    let mut interrupted = w.clone();
    interrupted.send_event(hero, tag::EVENT_PING)?;
    assert_eq!(journal(&mut interrupted, hero), ["5 fizzle"]);
    run_to(&mut w, 30);
    assert_eq!(journal(&mut w, hero), ["21 arc"]);
    assert_eq!(w.value(foe, Vitals::HEALTH)?, 90.0);
    Ok(())
}

#[test]
fn an_open_window_stays_open_when_its_montage_gains_another() -> Outcome {
    let (mut w, hero, _) = duel()?;
    w.activate::<Slash>(hero)?;
    run_to(&mut w, 10);
    let longer = swing()
        .window(tag::ANIM_STRIKE, ticks(1.0), ticks(2.0))
        .window(tag::ANIM_COMBO, ticks(5.0), ticks(15.0));
    let later = with_effects(foundation(Schema::builder()), effects()).ability::<Bolt>();
    w.reload(later.montage(SWING, longer).build()?)?;
    run_to(&mut w, 50);
    assert_eq!(
        journal(&mut w, hero),
        ["5 open", "15 close", "22 strike", "40 done"]
    );
    Ok(())
}

#[test]
fn reloading_keeps_an_effects_time_and_stacks_and_gives_it_the_rest() -> Outcome {
    let (mut w, hero, _) = duel()?;
    let haste = w
        .apply(Spec::new(HASTE).with_stacks(2), hero)?
        .handle()
        .unwrap();
    w.apply(BURN, hero)?;
    run_to(&mut w, 20);
    w.drain_events().for_each(drop);

    let faster = Effect::timed(ticks(500.0))
        .add(Vitals::SPEED, 8.0)
        .grants([tag::STATE_MARKED])
        .cue(tag::CUE_GLOW);
    let hotter = Effect::timed(ticks(5.0))
        .period(ticks(1.0))
        .add(Vitals::DAMAGE, 10.0);
    w.reload(
        tuned(&[
            (HASTE, faster.stacking(Stacking::by_source(5))),
            (BURN, hotter),
        ])
        .build()?,
    )?;

    let effect = w.effect(haste)?;
    assert_eq!(
        (effect.stacks(), effect.remaining().unwrap().ticks()),
        (2, 10)
    );
    assert!(w.has_tag(hero, tag::STATE_MARKED)? && !w.has_tag(hero, tag::STATE_BURNING)?);
    assert_eq!(
        w.actor(hero)?.cues().map(Cue::tag).collect::<Vec<_>>(),
        [tag::CUE_GLOW]
    );
    let changes = w.drain_events().filter_map(|event| match event {
        Event::AttributeChanged {
            attribute,
            old,
            new,
            ..
        } => Some((attribute, old, new)),
        _ => None,
    });
    assert_eq!(changes.collect::<Vec<_>>(), [(Vitals::SPEED, 20.0, 26.0)]);

    // One period of 2 has passed, and three of 10 are to come.
    run_to(&mut w, 60);
    assert_eq!(
        [
            w.value(hero, Vitals::HEALTH)?,
            w.value(hero, Vitals::SPEED)?
        ],
        [68.0, 10.0]
    );
    assert_eq!(
        w.actor(hero)?.tags().count() + w.actor(hero)?.cues().count(),
        0
    );
    Ok(())
}

#[test]
fn reloading_fits_stacks_and_inhibition_to_the_new_definition() -> Outcome {
    let (mut w, hero, _) = duel()?;
    w.add_tag(hero, tag::STATE_WET)?;
    let burn = w.apply(BURN, hero)?.handle().unwrap();
    w.apply(Spec::new(VENOM).with_stacks(3), hero)?;
    w.apply(Spec::new(AURA).with_source(hero), hero)?;
    let timed = || Effect::timed(ticks(40.0));
    let changes = [
        (
            BURN,
            timed().add(Vitals::SPEED, 1.0).grants([tag::STATE_MARKED]),
        ),
        (
            VENOM,
            timed()
                .add(Stats::POWER, -1.0)
                .stacking(Stacking::by_target(2)),
        ),
        (
            AURA,
            timed()
                .add(Stats::ARMOUR, 5.0)
                .ongoing(TagQuery::none([tag::STATE_WET])),
        ),
    ];
    w.reload(tuned(&changes).build()?)?;
    assert!(!w.effect(burn)?.is_inhibited() && w.has_tag(hero, tag::STATE_MARKED)?);
    let values = [Vitals::SPEED, Stats::POWER, Stats::ARMOUR]
        .map(|attribute| w.value(hero, attribute).unwrap());
    assert_eq!(values, [11.0, 8.0, 0.0]);
    Ok(())
}

#[test]
fn a_reload_that_fails_changes_nothing() -> Outcome {
    let (mut w, hero, _) = duel()?;
    w.apply(HASTE, hero)?;
    w.apply(Spec::new(AURA).with_source(hero), hero)?;
    let mut untouched = w.clone();
    let failures = [
        (Schema::builder(), "attribute set `Vitals`"),
        (tuned(&[]).tick_rate(30), "60 ticks a second"),
        (
            tuned(&[(HASTE, Effect::infinite()), (AURA, Effect::instant())]),
            "`Aura` is on an actor, but is now instant",
        ),
        (
            tuned(&[(
                AURA,
                Effect::infinite().add(Stats::ARMOUR, Magnitude::set_by_caller(tag::DATA_AMOUNT)),
            )]),
            "Data.Amount",
        ),
    ];
    for (builder, reason) in failures {
        let error = w.reload(builder.build()?).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        assert_eq!(
            (w.state_hash(), w.schema().hash()),
            (untouched.state_hash(), schema().hash())
        );
    }
    assert_eq!(story(&mut w), story(&mut untouched));
    Ok(())
}
