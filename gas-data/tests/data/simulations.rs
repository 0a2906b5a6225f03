use gas_data::{Figures, Loader};

use crate::kit::{kit, tutorial};
use crate::support::*;

fn fight(definitions: &str, sim: &str) -> Loader {
    with_stats(&format!(
        "actors = {{ hero = {{ sets = ['Stats'], abilities = ['A'] }}, orc = ['Stats'] }}\n{definitions}
        [sim]\nduration = '10s'\nactor = 'hero'\ntarget = 'orc'\nmeasure = 'Stats.life'\npriority = [{{ ability = 'A' }}]\n{sim}"
    ))
}

fn figures(loader: Loader, runs: u32) -> Figures {
    loader.simulation(None).unwrap().0.runs(runs).run().unwrap()
}

fn every_second(actions: &str) -> String {
    format!("abilities.A = {{ cooldown = '1s', actions = [{{ do = 'commit' }}, {actions}] }}")
}

#[test]
fn the_tutorials_figures_are_those_of_arithmetic() {
    let (simulation, _) = file("first.toml", tutorial()).simulation(None).unwrap();
    let [plain, strong] = &simulation.runs(3).weights().run().unwrap().builds[..] else {
        panic!("two builds")
    };
    // Mana pays for 6 volleys of 3 arrows, of 10 + power / 2 each, cut to four fifths. The seventh is ready after 36 s.
    assert_eq!(
        (
            plain.per_second.mean,
            plain.per_second.error,
            strong.per_second.mean
        ),
        (18.0 * 16.0 / 60.0, 0.0, 18.0 * 24.0 / 60.0)
    );
    assert_eq!(
        (&plain.casts[..], &plain.starved[..]),
        (
            &[("Volley".into(), 6.0)][..],
            &[("Stats.mana".into(), 0.4)][..]
        )
    );
    let (best, weight) = &plain.weights[0];
    assert!(
        best == "Stats.power" && (weight.mean - 18.0 * 0.4 / 60.0).abs() < 1e-5,
        "{:?}",
        plain.weights
    );
    assert!(
        plain.weights[1..]
            .iter()
            .all(|(_, weight)| weight.mean == 0.0)
    );
}

#[test]
fn a_mean_with_chance_and_its_interval_match_arithmetic() {
    let figures = figures(
        fight(
            &every_second(&change("target", "if(roll() < 0.25, -30, -10)")),
            "",
        ),
        400,
    );
    // A hit has a mean of 15 and a variance of 75, so ten in ten seconds have a deviation of 2.74.
    let (estimate, error) = (figures.builds[0].per_second, 1.966 * 7.5_f64.sqrt() / 20.0);
    assert!(
        (estimate.mean - 15.0).abs() < 2.0 * error && (estimate.error / error - 1.0).abs() < 0.15,
        "{estimate}"
    );
    let json: serde_json::Value = serde_json::from_str(&figures.to_json()).unwrap();
    let base = &json["builds"]["base"];
    assert_eq!(
        (json["runs"].as_u64(), base["error"].is_f64()),
        (Some(400), true)
    );
    assert!(
        (base["by_ability"]["A"].as_f64().unwrap() - base["per_second"].as_f64().unwrap()).abs()
            < 1e-9
    );
}

#[test]
fn the_target_is_refilled_after_each_loss_and_gains_are_ignored() {
    let hits = [
        change("target", "-80"),
        change("target", "-80"),
        change("target", "5"),
    ]
    .join(", ");
    assert_eq!(
        figures(fight(&every_second(&hits), ""), 1).builds[0]
            .per_second
            .mean,
        160.0
    );
}

#[test]
fn damage_on_the_last_tick_counts_for_the_ability_behind_it() {
    let burn = "effects.Burn = { duration = '2s', period = '1s', modifiers = [{ attribute = 'Stats.life', value = -10 }] }\n";
    let ability =
        every_second("{ do = 'apply', effect = 'Burn', to = 'target' }").replace("'1s'", "'4s'");
    let build = figures(fight(&(burn.to_owned() + &ability), ""), 1)
        .builds
        .remove(0);
    // It burns from 0, 4 and 8 s, twice each time.
    assert_eq!(
        (build.by_ability, build.uptime),
        (vec![("A".into(), 6.0)], vec![("Burn on orc".into(), 0.6)])
    );
}

#[test]
fn the_actor_waits_for_a_running_ability_and_minds_its_when() {
    let slow = format!(
        "abilities.B.actions = [{{ do = 'wait', time = '2s' }}, {}]",
        change("target", "-50")
    );
    let builds = "[sim.builds.Slow]\nabilities = ['B']\npriority = [{ ability = 'B' }, { ability = 'A' }]
        [sim.builds.Never]\nabilities = ['B']\npriority = [{ ability = 'B', when = 'target.Stats.life < 50' }, { ability = 'A' }]";
    let figures = figures(
        fight(
            &format!("{}\n{slow}", every_second(&change("target", "-1"))),
            builds,
        ),
        1,
    );
    assert_eq!(
        Vec::from_iter(figures.builds.iter().map(|build| build.per_second.mean)),
        [25.0, 1.0]
    );
}

#[test]
fn any_number_of_threads_gives_the_same_figures() {
    let (simulation, _) = Loader::new()
        .path(kit("fight.toml"))
        .path(kit("data"))
        .simulation(None)
        .unwrap();
    let simulation = simulation.runs(5);
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| simulation.run().unwrap())
    });
    assert!(one == three && one.builds[1].per_second.error > 0.0);
}

#[test]
fn names_stay_text_on_the_page() {
    let named =
        "[sim.builds.'<script>alert(1)</script>']\n[scenario]\ntitle = '</title><img src=x>'";
    let page = figures(fight(&every_second(&change("target", "-1")), named), 2).to_html();
    assert!(
        !page.contains("<script")
            && !page.contains("<img")
            && page.contains("&lt;script&gt;alert(1)")
    );
}

#[test]
fn a_fight_that_cannot_be_played_says_why() {
    let stopped = |loader: Loader, runs| {
        loader
            .simulation(None)
            .unwrap()
            .0
            .runs(runs)
            .run()
            .unwrap_err()
            .diagnostics()[0]
            .message()
            .to_owned()
    };
    let plain = every_second(&change("target", "-1"));
    assert!(stopped(fight(&plain, ""), 0).contains("1 to 100000 runs"));
    assert!(
        stopped(
            fight(
                &(plain + "\nabilities.B.actions = []"),
                "builds.X.priority = [{ ability = 'B' }]"
            ),
            1
        )
        .contains("does not have `B`")
    );
    assert!(
        stopped(
            fight(&every_second(&change("target", "1 / (level - 1)")), ""),
            50
        )
        .contains("with seed 0, at tick 0")
    );
    assert_says(
        &with_stats("actors.hero = []").simulation(None).unwrap_err(),
        &[(0, "not a simulation")],
    );
}
