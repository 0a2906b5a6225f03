use gas_core::prelude::*;
use gas_core::{AttributeDef, SetDef};

use crate::support::*;

fn sets_mana(formula: &str) -> String {
    format!(
        "curves.Up = [[0, 0], [10, 50]]\n[effects.F]\nmodifiers = [{{ attribute = 'Stats.power', op = 'override', value = {{ formula = '{formula}' }} }}]"
    )
}

#[test]
fn each_operator_and_function_gives_what_arithmetic_does() {
    for (formula, expected) in [
        ("-2 ^ 2", -4.0),
        ("2 ^ 3 ^ 2", 512.0),
        ("2 ^ -1 * 6", 3.0),
        ("1 + 2 * 3", 7.0),
        ("(1 + 2) * 3", 9.0),
        ("10 - 4 - 3", 3.0),
        ("12 / 3 / 2", 2.0),
        ("7 % 4", 3.0),
        ("-7 % 4", -3.0),
        ("2 - -3", 5.0),
        (".5 + 1e2", 100.5),
        ("min(3, 1, 2) + max(3, 4)", 5.0),
        ("clamp(7, 0, 5) + clamp(-1, 0, 5)", 5.0),
        ("abs(-2) + sqrt(9)", 5.0),
        ("floor(-1.5) * ceil(1.2)", -4.0),
        ("round(2.5)", 3.0),
        ("if(1 < 2, 3, 4)", 3.0),
        ("if(not 1 > 2 and 2 <= 2, 1, 0)", 1.0),
        ("if(1 == 1 or 1 != 1 and 1 >= 2, 1, 0)", 1.0),
        ("curve(Up, 2 * level)", 10.0),
        ("stacks + level", 2.0),
        ("source.Stats.power * 100 / (100 + target.Stats.life)", 10.0),
        ("base(live(`target`.`Stats.life`))", 100.0),
        ("if(has(target, state.wet), 1, 2)", 2.0),
        ("roll(4, 4)", 4.0),
        // Nothing sets the caller value, so to read it would fail.
        ("if(level > 1, caller(Data.Amount), 6)", 6.0),
        ("if(level > 1 and caller(Data.Amount) > 0, 1, 7)", 7.0),
        ("if(level > 0 or caller(Data.Amount) > 0, 8, 1)", 8.0),
    ] {
        let mut duel = Duel::new(&sets_mana(formula));
        duel.apply("F").unwrap();
        assert_eq!(duel.values(POWER)[1], expected, "{formula}");
    }
}

#[test]
fn a_mistake_is_underlined_inside_the_string() {
    for (formula, underlined, message) in [
        (
            "1 + source.Stats.pwer",
            "Stats.pwer",
            "did you mean `Stats.power`?",
        ),
        (
            "power * 2",
            "power",
            "`source.Stats.power` or `target.Stats.power`",
        ),
        (
            "2 * (level > 1)",
            "(level > 1)",
            "expected a number, found a test",
        ),
        ("if(level, 1, 2)", "level", "expected a test"),
        (
            "1 + event.magnitude",
            "event.magnitude",
            "an effect has no `event`",
        ),
        ("flor(1)", "flor", "did you mean `floor`?"),
        ("1 + clamp(1, 2)", "clamp(1, 2)", "`clamp(x, low, high)`"),
        ("if(1 > 0 && 2 > 1, 1, 0)", "&", "did you mean `and`?"),
        ("3 + * 2", "*", "expected a number"),
        ("curve(Upp, 1)", "Upp", "did you mean `Up`?"),
        ("base(level)", "level", "takes an attribute"),
        ("1 / 0", "1 / 0", "NaN or infinite"),
    ] {
        let report = mistakes(&sets_mana(formula));
        assert_says(&report, &[(3, message)]);
        let shown = report.to_string();
        let lines: Vec<_> = shown.lines().collect();
        let marks = lines.iter().position(|line| line.contains('^')).unwrap();
        let (from, to) = (
            lines[marks].find('^').unwrap(),
            lines[marks].rfind('^').unwrap(),
        );
        assert_eq!(&lines[marks - 1][from..=to], underlined);
    }
    assert_says(
        &mistakes("effects.F.chance = '0.5'"),
        &[(1, "without quotes")],
    );
    assert_says(
        &mistakes("attributes.B.x.derived = 'level'"),
        &[(1, "a derived attribute has no `level`")],
    );
    assert_says(
        &mistakes("attributes.B.x.derived = 'B.x + 1'"),
        &[(1, "cycle")],
    );
}

#[test]
fn a_formula_past_a_limit_is_refused() {
    for (formula, message) in [
        ("1 + ".repeat(256) + "1", "1024 bytes"),
        ("(".repeat(33) + "1" + &")".repeat(33), "32 levels"),
        ("-".repeat(1000) + "1", "32 levels"),
        ("1^".repeat(500) + "1", "32 levels"),
        ("roll()+".repeat(64) + "roll()", "64 rolls"),
    ] {
        assert!(
            mistakes(&sets_mana(&formula)).to_string().contains(message),
            "{formula}"
        );
    }
    Duel::new(&sets_mana(&("(".repeat(32) + "1" + &")".repeat(32))));
}

#[test]
fn a_result_that_is_not_finite_fails_and_changes_nothing() {
    for formula in [
        "1 / (level - 1)",
        "min(sqrt(-level), 5)",
        "if(0 / (level - 1) > 1, 1, 2)",
    ] {
        let mut duel = Duel::new(&sets_mana(formula));
        assert!(
            matches!(duel.apply("F"), Err(Error::NotFinite { .. })),
            "{formula}"
        );
        assert_eq!(duel.values(POWER), [20.0; 2]);
    }
}

#[test]
fn a_lasting_modifier_follows_its_stacks_its_live_captures_and_its_targets_tags() {
    let mut duel = Duel::new(
        "[effects.F]
        duration = { formula = 'stacks' }
        stacking = { limit = 3, expiry = 'remove_one' }
        modifiers = [
            { attribute = 'Stats.power', value = 'stacks ^ 2 * if(has(target, State.Wet), 10, 1)' },
            { attribute = 'Stats.mana', value = 'live(source.Stats.power) + source.Stats.power' },
        ]",
    );
    let orc = |duel: &Duel| [POWER, MANA].map(|attribute| duel.values(attribute)[1]);
    (0..4).for_each(|_| _ = duel.apply("F").unwrap());
    assert_eq!(orc(&duel), [20.0 + 9.0, 100.0 + 3.0 * 40.0]);
    duel.world.add_tag(duel.orc, Tag::new("State.Wet")).unwrap();
    duel.world.set_base(duel.hero, POWER, 30.0).unwrap();
    assert_eq!(orc(&duel), [20.0 + 90.0, 100.0 + 3.0 * 50.0]);
    duel.wait(180);
    assert_eq!(orc(&duel), [20.0 + 40.0, 100.0 + 2.0 * 50.0]);
    duel.world = World::load(duel.world.schema().clone(), &duel.world.save().unwrap()).unwrap();
    duel.world
        .remove_tag(duel.orc, Tag::new("State.Wet"))
        .unwrap();
    let explained = duel
        .world
        .actor(duel.orc)
        .unwrap()
        .explain(POWER)
        .unwrap()
        .to_string();
    assert!(
        explained.contains("+4 from F as `stacks ^ 2 * if(has(target, State.Wet), 10, 1)`"),
        "{explained}"
    );
}

#[test]
fn each_roll_is_its_own_and_each_period_rolls_again() {
    let mut duel = Duel::new(
        "[effects.F]
        duration = 'infinite'
        period = '1 tick'
        modifiers = [{ attribute = 'Stats.power', value = 'roll(1, 3)' }, { attribute = 'Stats.mana', value = 'roll(1, 3)' }]",
    );
    duel.apply("F").unwrap();
    duel.wait(1000);
    let gains = [duel.values(POWER)[1] - 20.0, duel.values(MANA)[1] - 100.0];
    // A sum of 1,000 has a mean of 2,000 and a deviation of 18.
    assert!(
        gains.iter().all(|gain| (gain - 2000.0).abs() < 80.0) && (gains[0] - gains[1]).abs() > 0.01,
        "{gains:?}"
    );
}

#[test]
fn rust_builds_the_same_schema() {
    let derived = "Body.vigour * 10 + 50";
    let damage = "-source.Body.vigour / (1 + target.Body.most)";
    let from_file = schema(file(
        "a.toml",
        format!(
            "attributes.Body = {{ vigour = 5, most.derived = '{derived}' }}\neffects.Hit.modifiers = [{{ attribute = 'Body.vigour', value = '{damage}' }}]"
        ),
    ));
    let in_rust = |derived, damage| {
        let set = SetDef::new("Body")
            .attribute(AttributeDef::new("vigour").default_value(5.0))
            .attribute(AttributeDef::new("most").formula(derived));
        Schema::builder()
            .set_def(set)
            .effect(
                "Hit",
                Effect::instant().add(Attribute::new("Body.vigour"), Magnitude::formula(damage)),
            )
            .build()
    };
    assert_eq!(in_rust(derived, damage).unwrap().hash(), from_file.hash());
    assert_ne!(
        in_rust("Body.vigour * 11 + 50", damage).unwrap().hash(),
        from_file.hash()
    );
    let problems = in_rust("Body.vigor", "1 +").unwrap_err().to_string();
    assert!(
        problems.contains("did you mean `Body.vigour`?")
            && problems.contains("the formula `1 +`: expected a number"),
        "{problems}"
    );

    let mut world = World::new(from_file);
    let actor = world
        .spawn()
        .with(gas_core::SetValues::new(gas_core::SetId::new("Body")))
        .id()
        .unwrap();
    let lasting = Effect::infinite().add(
        Attribute::new("Body.vigour"),
        Magnitude::formula("2 * level"),
    );
    world
        .apply(Spec::define("Built", lasting).with_level(2.0), actor)
        .unwrap();
    let world = World::load(world.schema().clone(), &world.save().unwrap()).unwrap();
    let explained = world
        .actor(actor)
        .unwrap()
        .explain(Attribute::new("Body.most"))
        .unwrap()
        .to_string();
    assert_eq!(
        explained,
        format!("Body.most = 140\n  base 140 as `{derived}`, from Body.vigour = 9")
    );
}

#[test]
fn a_client_predicts_a_formula_unless_it_rolls_or_reads_a_hidden_value() {
    use gas_net::sim::{Conditions, Harness};
    for (formula, predicted, settled) in [
        ("source.Stats.power", 120.0, 120.0),
        ("if(level > 1, roll(), 5)", 105.0, 105.0),
        ("roll(7, 7)", 100.0, 107.0),
        ("source.Stats.secret", 100.0, 103.0),
    ] {
        let in_effect = format!(
            "effects.F.modifiers = [{{ attribute = 'Stats.life', value = '{formula}' }}]\nabilities.A.actions = [{{ do = 'apply', effect = 'F', to = 'self' }}]"
        );
        for text in [
            in_effect,
            format!("abilities.A.actions = [{}]", change("self", formula)),
        ] {
            let Duel { world, hero, .. } = Duel::new(&text);
            let mut net = Harness::new(
                world,
                Conditions::new().round_trip(std::time::Duration::from_millis(200)),
                1,
            );
            let player = net.join();
            net.server_mut()
                .world_mut()
                .set_owner(hero, Some(player))
                .unwrap();
            net.run(120);
            net.world_mut(player).activate_id(hero, A).unwrap();
            assert_eq!(net.world(player).value(hero, LIFE), Ok(predicted), "{text}");
            net.settle().unwrap();
            assert_eq!(net.world(player).value(hero, LIFE), Ok(settled), "{text}");
        }
    }
}
