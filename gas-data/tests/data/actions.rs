use gas_core::prelude::*;
use gas_core::task::{Displace, Displaced, Spawn};
use gas_data::{Arguments, Find};
use serde::{Deserialize, Serialize};

use crate::support::*;

fn ability(keys: &str, actions: &[&str]) -> String {
    format!(
        "[abilities.A]\n{keys}\nactions = [\n{}\n]\n",
        actions.join(",\n")
    )
}

#[test]
fn loops_and_branches_run_in_order_and_each_activation_starts_afresh() {
    let inner = format!(
        "{{ do = 'repeat', times = 'n', actions = [{{ do = 'if', when = 'n % 2 == 1', actions = [{}], else = [{}] }}] }}",
        change("target", "-1"),
        change("self", "tens")
    );
    let outer = format!(
        "{{ do = 'repeat', while = 'n < 3', actions = [{{ do = 'set', name = 'n', value = 'n + 1' }}, {inner}] }}"
    );
    let mut duel = Duel::new(&ability(
        "values = { tens = '10 * n', n = 0 }",
        &[&outer, "{ do = 'end' }", &change("self", "1000")],
    ));
    for casts in [1.0, 2.0] {
        duel.cast().unwrap();
        assert_eq!(
            duel.values(LIFE),
            [100.0 + casts * 2.0 * 20.0, 100.0 - casts * (1.0 + 3.0)]
        );
    }
}

#[test]
fn a_formula_is_worked_out_when_it_is_used() {
    let mut duel = Duel::new(&ability(
        "cost = { 'Stats.mana' = 'price * 2' }\nvalues = { damage = 'source.Stats.power', price = 'damage / 4 + level' }",
        &[
            "{ do = 'commit' }",
            "{ do = 'wait', time = { formula = 'level / 2' } }",
            &change("target", "-damage"),
        ],
    ));
    duel.cast().unwrap();
    duel.world.set_base(duel.hero, POWER, 30.0).unwrap();
    duel.wait(29);
    let report = duel.world.actor(duel.hero).unwrap().to_string();
    assert!(
        report.contains("delay -> `wait000`, at a.toml:6"),
        "{report}"
    );
    duel.wait(1);
    assert_eq!(
        (
            duel.values(LIFE)[1],
            duel.values(MANA)[0],
            duel.is_running()
        ),
        (70.0, 88.0, false)
    );
}

#[test]
fn a_wait_replaces_the_target_or_the_event_and_a_timeout_goes_on() {
    let wait = format!(
        "{{ do = 'wait', event = 'Event.Go', name = 'named', timeout = '1s', on_timeout = [{}] }}",
        change("self", "5")
    );
    let text = ability(
        "",
        &[
            "{ do = 'wait', for = 'target' }",
            &wait,
            &change("target", "event.magnitude + 1"),
            &change("named", "-30"),
        ],
    );
    for (is_sent, lives) in [(true, [108.0, 70.0]), (false, [106.0, 100.0])] {
        let mut duel = Duel::new(&text);
        duel.cast().unwrap();
        duel.world.supply_target(duel.hero, duel.hero).unwrap();
        if is_sent {
            duel.world
                .send_event(
                    duel.hero,
                    GameplayEvent::new(Tag::new("Event.Go"))
                        .with_magnitude(7.0)
                        .with_target(duel.orc),
                )
                .unwrap();
        }
        duel.wait(60);
        assert_eq!((duel.values(LIFE), duel.is_running()), (lives, false));
    }
}

#[test]
fn only_the_winner_of_a_race_runs() {
    let race = format!(
        "{{ do = 'race', waits = [{{ time = '1s', actions = [{}] }}, {{ for = 'confirm', actions = [{}], on_decline = [{}] }}] }}",
        change("self", "1"),
        change("self", "2"),
        change("self", "4")
    );
    let text = ability(
        "",
        &[&race, "{ do = 'wait', time = '2s' }", &change("self", "10")],
    );
    for (answer, life) in [(None, 111.0), (Some(true), 112.0), (Some(false), 114.0)] {
        let mut duel = Duel::new(&text);
        duel.cast().unwrap();
        match answer {
            Some(true) => duel.world.confirm(duel.hero).unwrap(),
            Some(false) => duel.world.decline(duel.hero).unwrap(),
            None => {}
        }
        duel.wait(200);
        assert_eq!(duel.values(LIFE)[0], life);
    }
}

#[test]
fn notifies_run_beside_their_montage() {
    let montage = "[montages.M]
        length = '2s'
        sections = [{ name = 'First', at = '0s', next = false }, { name = 'Second', at = '1s' }]
        notifies = [{ tag = 'Event.Hit', at = '0s' }, { tag = 'Event.Hit', at = '1.5s' }]
        windows = [{ tag = 'Event.Go', from = '0.5s', to = '0.9s' }]\n";
    let play = format!(
        "{{ do = 'montage', montage = 'M', notifies = {{ Event.Hit = [{}], Event.Go = [{{ do = 'wait', for = 'press' }}, {{ do = 'jump', section = 'Second' }}] }} }}",
        change("target", "-10")
    );
    let text = montage.to_owned() + &ability("input = 0", &[&play, &change("self", "1")]);
    for (presses, lives) in [(false, [101.0, 90.0]), (true, [101.0, 80.0])] {
        let mut duel = Duel::new(&text);
        duel.cast().unwrap();
        duel.wait(40);
        if presses {
            duel.world.press(duel.hero, 0).unwrap();
        }
        duel.wait(80);
        assert_eq!((duel.values(LIFE), duel.is_running()), (lives, false));
    }
    let mut duel = Duel::new(&text);
    duel.cast().unwrap();
    duel.world
        .play_montage(duel.hero, MontageId::new("M"))
        .unwrap();
    assert!(duel.log().contains("A cancelled"));
}

#[derive(Default)]
struct Engine {
    near: Vec<ActorId>,
    heard: Vec<String>,
}

impl Host for Engine {
    fn answer(&mut self, ask: &mut Ask) {
        ask.on(|find: Find| {
            self.near
                .iter()
                .copied()
                .take(find.arguments.value("most").unwrap() as usize)
                .collect()
        })
        .on(|spawn: Spawn| {
            let what: Arguments = spawn.what.get().unwrap();
            self.heard.push(format!(
                "{} at {} for {}",
                what.name(),
                what.value("speed").unwrap(),
                what.target().actors().count()
            ));
        })
        .on(|step: Displace| {
            self.heard.push(format!("{:?}", step.by));
            Displaced::Blocked
        });
    }
}

#[test]
fn the_engine_finds_spawns_and_moves_and_rust_adds_actions() {
    let text = ability(
        "",
        &[
            "{ do = 'find', query = 'Near', name = 'all', count = 'n', values = { most = 2 } }",
            &change("all", "-target.Stats.power - n"),
            "{ do = 'spawn', what = 'Orb', to = 'all', values = { speed = '2 * level' } }",
            "{ do = 'move', velocity = [60, 0, '-60 * n'], time = '1s', on_blocked = [{ do = 'call', action = 'Pay', values = { amount = 'n' } }] }",
            "{ do = 'summon', bundles = ['Wolf'], name = 'wolf', ends_with_ability = true }",
            &change("wolf", "-1"),
            "{ do = 'cue', cue = 'Cue.Glow', lasting = true }",
            "{ do = 'wait', for = 'ever' }",
        ],
    ) + "[bundles.Wolf]\nsets = ['Stats']";
    let loader = with_stats(&text).action("Pay", |cx, arguments| {
        cx.add_base(MANA, -arguments.value("amount")?)
    });
    let Duel {
        mut world,
        hero,
        orc,
    } = Duel::under(schema(loader));
    world.set_base(orc, POWER, 5.0).unwrap();
    let mut engine = Engine {
        near: vec![hero, orc, orc],
        ..Engine::default()
    };
    world.with(&mut engine).activate_id(hero, A).unwrap();
    world.with(&mut engine).tick();
    assert_eq!(engine.heard, ["Orb at 2 for 2", "[1.0, 0.0, -2.0]"]);
    let wolf = world.actor(hero).unwrap().pets().next().unwrap();
    assert_eq!(
        [hero, orc, wolf].map(|actor| world.value(actor, LIFE).unwrap()),
        [78.0, 93.0, 99.0]
    );
    assert_eq!(
        (
            world.value(hero, MANA),
            world.actor(hero).unwrap().cues().count()
        ),
        (Ok(98.0), 1)
    );
    world.cancel_all(hero).unwrap();
    assert_eq!(
        (
            world.actors().count(),
            world.actor(hero).unwrap().cues().count()
        ),
        (2, 0)
    );
}

#[test]
fn an_ability_removes_effects_sends_events_and_starts_others() {
    let text = ability("", &[
        "{ do = 'apply', effect = 'Wet', to = 'target', stacks = 'level + 3', duration = { formula = '30', unit = 'ticks' } }",
        "{ do = 'remove', effects = { tags = 'State.Wet' }, to = 'target', stacks = 1, source = 'self' }",
        "{ do = 'remove', effect = 'Wet', to = 'target', source = 'target' }",
        "{ do = 'send', event = 'Event.Go', magnitude = 6, target = 'target' }",
        "{ do = 'activate', ability = 'C' }",
    ]) + &format!(
        "[abilities.B]\ntriggers = [{{ event = 'Event.Go' }}]\nactions = [{}]\n[abilities.C]\nactions = [{}]
        [effects.Wet]\nduration = '9s'\ngrants = ['State.Wet']\nstacking = {{}}",
        change("target", "-event.magnitude"), change("target", "-10")
    );
    let mut duel = Duel::new(&text);
    duel.cast().unwrap();
    let stacks = |duel: &Duel| {
        duel.world
            .actor(duel.orc)
            .unwrap()
            .stacks(EffectId::new("Wet"))
    };
    assert_eq!((duel.values(LIFE)[1], stacks(&duel)), (84.0, 3));
    duel.wait(30);
    assert_eq!(stacks(&duel), 0);
}

#[test]
fn a_preview_fills_in_the_text_for_a_grant_and_a_level() {
    let text = ability(
        "cost = { 'Stats.mana' = '5 * level' }\ncooldown = '1.5s'\nvalues = { shots = 3, damage = 'level * source.Stats.power / 3 + target.Stats.life' }
        text = { name = '<b>{level}</b>', icon = '{x}.png', description = '{shots} x {damage} for {Stats.mana} in {cooldown} s {{shots}} {' }",
        &["{ do = 'commit' }", &change("target", "-shots")],
    ) + "[bundles.Bow]\ntext.name = 'Bow'\nabilities = [{ ability = 'A', values = { shots = 7 } }]";
    let Duel {
        mut world,
        hero,
        orc,
    } = Duel::new(&text);
    world.grant_bundle(orc, BundleId::new("Bow")).unwrap();
    let preview = |actor, level| {
        world
            .actor(actor)
            .unwrap()
            .grant_of(A)
            .unwrap()
            .preview_at(level)
            .unwrap()
    };
    let text = preview(hero, 1.0).text.unwrap();
    assert_eq!(
        [text.name, text.icon, text.description],
        ["<b>1</b>", "{x}.png", "3 x 6.67 for 5 in 1.5 s {shots} {"]
    );
    assert_eq!(
        preview(orc, 3.0).values,
        [("shots".into(), 7.0), ("damage".into(), 20.0)]
    );
    assert_eq!(
        world.schema().text(BundleId::new("Bow")).unwrap().name,
        "Bow"
    );
    assert_says(
        &mistakes(&ability("values.shots = 1\ntext.name = '{shot}'", &[])),
        &[(1, "did you mean `{shots}`?")],
    );
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cooldown = "1s")]
struct Spell {
    damage: f32,
    bounces: u32,
}

#[ability_steps]
impl Spell {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.add_base(LIFE, self.damage * self.bounces as f32)
    }
}

#[test]
fn a_rust_type_makes_new_abilities() {
    let text = "curves.Up = [[0, 0], [10, 50]]
        [abilities]
        Spell.values = { damage = 1, bounces = 2 }
        A = { type = 'Spell', cost = { 'Stats.mana' = 5 }, text.name = '{damage}', values = { damage = { formula = 'curve(Up, 2)' }, bounces = { formula = '1 + 2' } } }
        B = { inherits = 'Spell', values.damage = 100 }";
    let loaded = with_stats(text)
        .configurable::<Spell>()
        .load(&Schema::builder().ability::<Spell>())
        .unwrap();
    let Duel {
        mut world, hero, ..
    } = Duel::under(loaded.schema);
    for ability in ["A", "B", "Spell"].map(AbilityId::named) {
        world.activate_id(hero, ability).unwrap();
        assert!(world.activate_id(hero, ability).is_err());
    }
    assert_eq!(
        [LIFE, MANA].map(|it| world.value(hero, it).unwrap()),
        [100.0 + 30.0 + 200.0 + 2.0, 95.0]
    );
    assert_eq!(
        world
            .actor(hero)
            .unwrap()
            .grant_of(A)
            .unwrap()
            .preview()
            .unwrap()
            .text
            .unwrap()
            .name,
        "10"
    );
}

#[test]
fn each_mistake_in_actions_is_named_once() {
    for (keys, action, line, message) in [
        (
            "",
            "{ do = 'aply', effect = 'Change' }",
            4,
            "did you mean `apply`?",
        ),
        (
            "",
            "{ do = 'cue', cue = 'Cue.Glow', to = 'targt' }",
            4,
            "did you mean `target`?",
        ),
        ("", "{ do = 'wait' }", 4, "`time` or `event` or `for`"),
        (
            "",
            "{ do = 'set', name = 'n', value = 'n + 1' }",
            4,
            "unknown name `n`",
        ),
        (
            "",
            "{ do = 'set', name = 'level', value = 1 }",
            4,
            "means something else",
        ),
        (
            "",
            "{ do = 'set', name = 'n', value = 'stacks' }",
            4,
            "an ability has no `stacks`",
        ),
        ("", "{ do = 'call', action = 'Fly' }", 4, "Loader::action"),
        (
            "",
            "{ do = 'find', query = 'Nar', name = 'x' }",
            4,
            "did you mean `Near`?",
        ),
        (
            "",
            "{ do = 'race', waits = [{ time = '1s' }] }",
            4,
            "at least two",
        ),
        ("values = { a = 'b', b = 'a' }", "", 2, "`a` -> `b` -> `a`"),
        (
            "cost = { 'Stats.mana' = 'x' }\nvalues.x = 'target.Stats.life'",
            "{ do = 'commit' }",
            2,
            "a cost has no `target`",
        ),
        (
            "cost = { 'Stats.mana' = 'roll()' }",
            "{ do = 'commit' }",
            2,
            "a cost has no rolls",
        ),
    ] {
        assert_says(&mistakes(&ability(keys, &[action])), &[(line, message)]);
    }
}

#[test]
fn a_mod_cannot_hang_the_loader_or_the_game() {
    let doubling: Vec<_> = (0..100)
        .map(|n| format!("v{n} = 'v{0} + v{0}'", n + 1))
        .collect();
    for (text, message) in [
        (
            ability(
                &format!("values = {{ {}, v100 = 1 }}", doubling.join(", ")),
                &[],
            ),
            "4096 operations",
        ),
        (ability("", &["{ do = 'end' }"; 4097]), "4096 actions"),
        (
            ability("", &["{ do = 'wait', time = '1s' }"; 257]),
            "256 waits",
        ),
        (
            ability("", &["{ do = 'repeat', times = 1000001, actions = [] }"]),
            "0 to 1000000 times",
        ),
    ] {
        assert!(mistakes(&text).to_string().contains(message), "{message}");
    }
    let echo = "{ do = 'repeat', times = 4000, actions = [{ do = 'set', name = 'n', value = 1 }] }, { do = 'repeat', times = 3, actions = [{ do = 'send', event = 'Event.Go' }] }";
    for (keys, action, message) in [
        (
            "",
            "{ do = 'repeat', times = 1000, actions = [{ do = 'repeat', times = 1000, actions = [] }] }",
            "at a.toml:4: it is over the limit of 10000 actions",
        ),
        (
            "",
            "{ do = 'repeat', times = '1e9 * level', actions = [] }",
            "over the limit of 1000000",
        ),
        (
            "",
            "{ do = 'repeat', actions = [{ do = 'wait', time = '0s' }] }",
            "without end",
        ),
        (
            "triggers = [{ event = 'Event.Go' }]\ninstancing = 'per_activation'",
            echo,
            "without end",
        ),
    ] {
        let mut duel = Duel::new(&ability(keys, &[action]));
        let said = duel
            .cast()
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default()
            + &duel.log();
        assert!(
            said.contains(message) && !duel.is_running(),
            "{action}: {said}"
        );
        // Each activation that a trigger starts counts as 8,000 of the 100,000 reactions.
        assert!(said.matches("A activated").count() < 40);
    }
    // Each activation sets off thousands more, at once or doubling on each tick.
    for (action, message) in [
        (
            "{ do = 'repeat', times = 3000, actions = [{ do = 'send', event = 'Event.Go' }] }",
            "without end",
        ),
        (
            "{ do = 'wait', time = '1 tick' }, { do = 'send', event = 'Event.Go' }, { do = 'send', event = 'Event.Go' }",
            "256 abilities",
        ),
    ] {
        let mut duel = Duel::new(&ability(
            "triggers = [{ event = 'Event.Go' }]\ninstancing = 'per_activation'",
            &[action],
        ));
        let said = duel
            .cast()
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default();
        duel.wait(12);
        assert!((said + &duel.log()).contains(message), "{action}");
    }
    let mut duel = Duel::new(&ability(
        "",
        &["{ do = 'wait', time = '1 tick' }, { do = 'repeat', times = 9000, actions = [] }"],
    ));
    for _ in 0..120 {
        duel.world
            .spawn()
            .grant_with(Grant::from(A).activate())
            .id()
            .unwrap();
    }
    duel.wait(1);
    // 112 of them come to just over a million.
    assert_eq!(duel.log().matches("1000000 actions in one tick").count(), 8);
    // The count starts again with each call, even in a world that never ticks.
    let mut duel = Duel::new(&ability(
        "",
        &["{ do = 'repeat', times = 9000, actions = [] }"],
    ));
    (0..120).for_each(|_| duel.cast().unwrap());
}
