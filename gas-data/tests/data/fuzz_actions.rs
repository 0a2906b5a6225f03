//! Random formulas and actions are refused with a message, or play without a panic or a hang.

use gas_core::prelude::*;
use gas_data::Find;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::*;

const ATOMS: &[&str] = &[
    "0",
    "1",
    "-3",
    "0.5",
    "3e38",
    "level",
    "n",
    "source.Stats.life",
    "target.Stats.power",
    "roll()",
    "event.magnitude",
];
const SCRAPS: &[&str] = &[
    "(", ")", ",", "`", ".", " not ", " and ", "-", "^", "<=", "if(", "has(", "cell(", "source",
    "é", "1e", "\\\\", "level", "2", " ",
];

fn formula() -> impl Strategy<Value = String> {
    select(ATOMS)
        .prop_map(str::to_owned)
        .prop_recursive(4, 16, 3, |inner| {
            let forms = select(
                &[
                    "A + B",
                    "A * B",
                    "A / B",
                    "A % B",
                    "(A) ^ B",
                    "-(A)",
                    "sqrt(A)",
                    "clamp(A, B, 9)",
                    "if(A < B or has(target, State.Wet), B, 2)",
                    "roll(A, B)",
                ][..],
            );
            (forms, inner.clone(), inner)
                .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
        })
}

fn actions() -> impl Strategy<Value = String> {
    let simple = select(
        &[
            "{ do = 'commit' }",
            "{ do = 'end' }",
            "{ do = 'cancel' }",
            "{ do = 'set', name = 'n', value = 'F' }",
            "{ do = 'apply', effect = 'Change', to = 'target', set_by_caller = { 'Data.Amount' = 'F' } }",
            "{ do = 'apply', effect = 'Wet', to = 'self', stacks = 'F', duration = { formula = 'F' } }",
            "{ do = 'remove', effect = 'Wet', to = 'instigator', stacks = 'F' }",
            "{ do = 'send', event = 'Event.Go', magnitude = 'F' }",
            "{ do = 'wait', time = { formula = 'F' } }",
            "{ do = 'wait', time = '2 ticks' }",
            "{ do = 'wait', for = 'ever' }",
            "{ do = 'activate', ability = 'A' }",
            "{ do = 'find', query = 'Near', name = 'all', count = 'n' }, { do = 'cue', cue = 'Cue.Glow', to = 'all', magnitude = 'F' }",
        ][..],
    );
    (simple, formula()).prop_map(|(action, formula)| action.replace("'F'", &format!("'{formula}'"))).prop_recursive(4, 24, 3, |inner| {
        let nesting = select(&[
            "X, Y", "X, Y, X", "{ do = 'repeat', times = 'F', actions = [X] }, Y", "{ do = 'repeat', while = 'F > 0', actions = [X, Y] }",
            "{ do = 'if', when = 'F < 1', actions = [X], else = [Y] }", "{ do = 'wait', for = 'release', name = 'n', timeout = '3 ticks', on_timeout = [X] }, Y",
            "{ do = 'race', waits = [{ event = 'Event.Go', actions = [X] }, { for = 'press', actions = [Y] }, { time = '5 ticks' }] }",
            "{ do = 'montage', montage = 'M', rate = 'F', notifies = { 'Event.Hit' = [X] }, on_interrupted = [Y] }",
        ][..]);
        (nesting, inner.clone(), inner, formula()).prop_map(|(form, x, y, formula)| {
            form.replace("'F", &format!("'{formula}")).chars().map(|c| match c { 'X' => x.clone(), 'Y' => y.clone(), c => c.into() }).collect()
        })
    })
}

struct Engine(ActorId);

impl Host for Engine {
    fn answer(&mut self, ask: &mut Ask) {
        ask.on(|find: Find| [find.owner, self.0].into_iter().collect());
    }
}

/// Plays beside a copy that is saved and loaded half way, and must come to the same.
fn play(text: &str) {
    let schema = match with_stats(text).load(&Schema::builder().max_reactions(2000)) {
        Ok(loaded) => loaded.schema,
        Err(report) => {
            return assert!(
                report.errors() > 0 && report.to_string().contains("a.toml"),
                "{report}"
            );
        }
    };
    let Duel { world, hero, orc } = Duel::under(schema.clone());
    let mut worlds = [world.clone(), world];
    for tick in 0..12 {
        if tick == 5 {
            worlds[1] = World::load(schema.clone(), &worlds[1].save().unwrap()).unwrap();
        }
        for world in &mut worlds {
            let mut engine = Engine(orc);
            let mut world = world.with(&mut engine);
            _ = match tick % 4 {
                0 => world.send_event(
                    hero,
                    GameplayEvent::new(Tag::new("Event.Go"))
                        .with_target(orc)
                        .with_instigator(hero),
                ),
                1 => world.press(hero, 0),
                _ => world.release(hero, 0),
            };
            world.tick();
        }
    }
    assert_eq!(worlds[0].state_hash(), worlds[1].state_hash(), "{text}");
    worlds[0].cancel_all(hero).unwrap();
    assert_eq!(worlds[0].actor(hero).unwrap().running().count(), 0);
}

fn ability(actions: &str) -> String {
    format!(
        "effects.Wet = {{ duration = '1s', grants = ['State.Wet'], stacking.limit = 5, modifiers = [{{ attribute = 'Stats.power', value = '1 / (stacks - 3)' }}] }}
        montages.M = {{ length = '6 ticks', notifies = [{{ tag = 'Event.Hit', at = '0s' }}, {{ tag = 'Event.Hit', at = '2 ticks' }}] }}
        abilities.A = {{ input = 0, triggers = [{{ event = 'Event.Go' }}], cooldown = '2 ticks', values.n = 1, actions = [{actions}] }}"
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_actions(actions in actions()) {
        play(&ability(&actions));
    }

    #[test]
    fn damaged_formulas(formula in formula(), scraps in prop::collection::vec((any::<prop::sample::Index>(), select(SCRAPS)), 1..4)) {
        let mut formula = formula;
        for (at, scrap) in scraps {
            formula.insert_str(formula.floor_char_boundary(at.index(formula.len() + 1)), scrap);
        }
        play(&ability(&change("self", &formula)));
    }
}
