use std::time::{Duration, Instant};

use bevy_app::TaskPoolPlugin;
use bevy_asset::AssetPlugin;
use gas_bevy::{GasDataPlugin, GasSchema, GasSetupExt, Mirror};

use crate::game::*;

/// Files are read and watched on other threads.
fn until(app: &mut App, what: &str, done: impl Fn(&App) -> bool) {
    let start = Instant::now();
    while !done(app) {
        assert!(start.elapsed() < Duration::from_secs(60), "never {what}");
        std::thread::sleep(Duration::from_millis(5));
        app.update();
    }
}

#[test]
fn an_edited_file_changes_a_mirror_and_a_broken_one_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bonus: &str| {
        let text = format!(
            "[effects.Ring]\nduration = 'infinite'\nmodifiers = [{{ attribute = 'Vitals.mana', value = {bonus} }}]"
        );
        std::fs::write(folder.path().join(name), text).unwrap();
    };
    write("game.toml", "1");
    write("mod.toml", "5");
    let assets = AssetPlugin {
        file_path: folder.path().canonicalize().unwrap().display().to_string(),
        watch_for_changes_override: Some(true),
        ..AssetPlugin::default()
    };
    let data = GasDataPlugin::new(rules())
        .file("game.toml")
        .layer()
        .file("mod.toml");
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        bevy_time::TimePlugin,
        assets,
        GasPlugin,
        data,
    ))
    .mirror_set::<Vitals>();
    until(&mut app, "loaded", |app| {
        app.world().contains_resource::<GasSchema>()
    });
    app.insert_resource(GasWorld::new(
        app.world().resource::<GasSchema>().schema().clone(),
    ));
    let orc = app.spawn(hero());
    app.act(move |gas| gas.apply(EffectId::named("Ring"), orc));
    let mana = move |app: &App| app.world().get::<Mirror<Vitals>>(orc).unwrap().mana;
    assert_eq!(mana(&app), 55.0);

    write("mod.toml", "[");
    let start = Instant::now();
    until(&mut app, "waited", |_| {
        start.elapsed() > Duration::from_secs(1)
    });
    assert_eq!(mana(&app), 55.0);
    write("mod.toml", "20");
    until(&mut app, "reloaded", |app| mana(app) == 70.0);
}
