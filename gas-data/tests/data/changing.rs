//! A data ability that is running when its file changes.

use gas_core::Migration;
use gas_core::prelude::*;

use crate::support::*;

fn volley(damage: &str, more: &str) -> String {
    format!(
        "[abilities.A]\nowned_tags = ['State.Wet']\nvalues = {{ {more} damage = {damage} }}
        actions = [{{ do = 'repeat', times = 3, actions = [{{ do = 'wait', time = '1s' }}, {}] }}]",
        change("target", "-damage")
    )
}

/// The duel after a reload, a load and an import under the new text, each made after the first of three arrows.
fn changed(text: &str) -> [Duel; 3] {
    let mut duel = Duel::new(&volley("1", ""));
    duel.cast().unwrap();
    duel.wait(90);
    let (Duel { world, hero, orc }, new) = (duel, schema(with_stats(text)));
    let mut reloaded = world.clone();
    reloaded.reload(new.clone()).unwrap();
    let loaded = World::load_with(new.clone(), &world.save().unwrap(), &Migration::new()).unwrap();
    let mut other = World::new(new);
    let arrived = other
        .import(&world.export([hero, orc]).unwrap())
        .ids()
        .unwrap();
    [
        Duel {
            world: reloaded,
            hero,
            orc,
        },
        Duel {
            world: loaded,
            hero,
            orc,
        },
        Duel {
            world: other,
            hero: arrived[0],
            orc: arrived[1],
        },
    ]
}

#[test]
fn with_new_details_it_goes_on() {
    for mut duel in changed(
        &volley("10", "unused = 0,")
            .replace("1s", "2s")
            .replace("times = 3", "times = 9"),
    ) {
        duel.wait(30);
        assert_eq!(duel.values(LIFE)[1], 89.0);
        duel.wait(120);
        assert_eq!((duel.values(LIFE)[1], duel.is_running()), (79.0, false));
    }
}

#[test]
fn with_other_actions_it_is_cancelled() {
    let with_a_cue = volley("1", "").replace(
        "{ do = 'wait'",
        "{ do = 'cue', cue = 'Cue.Glow' }, { do = 'wait'",
    );
    for text in [
        with_a_cue,
        volley("1", "").replace("time = '1s'", "for = 'press'"),
        "abilities.A.actions = []".into(),
    ] {
        for mut duel in changed(&text) {
            assert!(
                !duel.is_running()
                    && !duel
                        .world
                        .actor(duel.hero)
                        .unwrap()
                        .has_tag(Tag::new("State.Wet"))
            );
            duel.wait(200);
            assert_eq!(duel.values(LIFE)[1], 99.0);
            duel.cast().unwrap();
        }
    }
}

#[test]
fn a_passive_starts_again() {
    let aura = |first| {
        format!(
            "abilities.A = {{ triggers = ['granted'], actions = [{first} {{ do = 'wait', for = 'ever' }}] }}"
        )
    };
    let mut duel = Duel::new(&aura(String::new()));
    with_stats(&aura(change("self", "5") + ","))
        .reload(&Schema::builder(), &mut duel.world)
        .unwrap();
    assert_eq!((duel.values(LIFE)[0], duel.is_running()), (105.0, true));
}

#[test]
fn machines_agree_on_actions_but_not_on_text_or_lines() {
    let hash = |text: String| schema(with_stats(&text)).hash();
    assert_eq!(
        hash(volley("1", "")),
        hash(format!("\n\n{}\ntext.name = 'Salve'", volley("1", "")))
    );
    assert_ne!(hash(volley("1", "")), hash(volley("2", "")));
}
