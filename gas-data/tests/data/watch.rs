use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use gas_core::{CurveId, Schema, World};
use gas_data::{Loader, Watcher};

/// Reloads at each change until the curve has the value. The bound only keeps a failure from hanging.
#[track_caller]
fn follow(watcher: &mut Watcher, loader: &Loader, world: &mut World, value: f32) {
    for _ in 0..3000 {
        let reloaded = watcher.changed() && loader.reload(&Schema::builder(), world).is_ok();
        if reloaded
            && world
                .schema()
                .curve(CurveId::new("A"))
                .is_some_and(|curve| curve.at(1.0) == value)
        {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("the change to {value} was never noticed");
}

#[test]
fn writing_a_file_and_replacing_it_are_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, spare) = (folder.path().join("c.csv"), folder.path().join("c.tmp"));
    fs::write(&path, "x,1\nA,1").unwrap();
    let loader = Loader::new().path(&path);
    let mut watcher = Watcher::new(&loader).unwrap();
    let mut world = World::new(loader.load(&Schema::builder()).unwrap().schema);

    fs::write(&path, "x,1\nA,2").unwrap();
    follow(&mut watcher, &loader, &mut world, 2.0);
    for value in [3.0, 4.0] {
        fs::write(&spare, format!("x,1\nA,{value}")).unwrap();
        fs::rename(&spare, &path).unwrap();
        follow(&mut watcher, &loader, &mut world, value);
    }
}

#[test]
fn a_folder_is_still_watched_after_it_is_replaced() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("data");
    fs::create_dir(&folder).unwrap();
    let loader = Loader::new().path(&folder);
    let mut watcher = Watcher::new(&loader).unwrap();
    let mut world = World::new(loader.load(&Schema::builder()).unwrap().schema);

    fs::remove_dir(&folder).unwrap();
    fs::create_dir_all(folder.join("curves")).unwrap();
    for value in [1.0, 2.0] {
        fs::write(folder.join("curves/c.csv"), format!("x,1\nA,{value}")).unwrap();
        follow(&mut watcher, &loader, &mut world, value);
    }
}

#[test]
fn a_missing_path_is_named() {
    let error = Watcher::new(&Loader::new().path("no/such/folder")).unwrap_err();
    assert!(error.to_string().contains("no/such/folder"));
}

#[test]
fn a_watcher_can_be_shared_between_threads() {
    fn share(_: impl Send + Sync) {}
    share(Watcher::new(&Loader::new()).unwrap());
}

/// A temporary folder, in which a game loads and watches one path.
struct Game {
    home: tempfile::TempDir,
    loader: Loader,
    watcher: Watcher,
    world: World,
}

fn write(file: &Path, value: f32) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, format!("x,1\nA,{value}")).unwrap();
}

impl Game {
    fn new(path: &str, prepare: impl FnOnce(&Path)) -> Self {
        let home = tempfile::tempdir().unwrap();
        prepare(home.path());
        let loader = Loader::new().path(home.path().join(path));
        Self {
            watcher: Watcher::new(&loader).unwrap(),
            world: World::new(loader.load(&Schema::builder()).unwrap().schema),
            home,
            loader,
        }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.home.path().join(path)
    }

    /// Expects the value, and lets late events pass, so that none can stand in for the next change.
    #[track_caller]
    fn sees(&mut self, value: f32) {
        follow(&mut self.watcher, &self.loader, &mut self.world, value);
        self.rest();
    }

    #[track_caller]
    fn sees_edit(&mut self, file: &str, value: f32) {
        write(&self.at(file), value);
        self.sees(value);
    }

    #[track_caller]
    fn sees_loss(&mut self) {
        let noticed = (0..3000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            self.watcher.changed() && self.loader.load(&Schema::builder()).is_err()
        });
        assert!(noticed, "the loss was never noticed");
        self.rest();
    }

    /// Waits until the watcher has no more to say, as it must though each change is followed by a load.
    #[track_caller]
    fn rest(&mut self) {
        for _ in 0..100 {
            thread::sleep(Duration::from_millis(250));
            if !self.watcher.changed() {
                return;
            }
            _ = self.loader.load(&Schema::builder());
        }
        panic!("the watcher never came to rest");
    }
}

#[test]
fn a_folder_can_go_and_return() {
    for (path, gone) in [
        ("game/data/c.csv", "game/data"),
        ("game/data", "game/data"),
        ("game/data", "game"),
    ] {
        let mut game = Game::new(path, |home| write(&home.join("game/data/c.csv"), 1.0));
        fs::remove_dir_all(game.at(gone)).unwrap();
        game.sees_loss();
        game.sees_edit("game/data/c.csv", 2.0);
        game.sees_edit("game/data/c.csv", 3.0);
    }
}

#[test]
fn a_folder_far_above_can_be_moved_away_and_back_or_swapped() {
    let mut game = Game::new("game/assets/data", |home| {
        write(&home.join("game/assets/data/c.csv"), 1.0);
        write(&home.join("next/assets/data/c.csv"), 3.0);
    });
    fs::rename(game.at("game"), game.at("old")).unwrap();
    fs::rename(game.at("old"), game.at("game")).unwrap();
    game.rest();
    game.sees_edit("game/assets/data/c.csv", 2.0);

    fs::rename(game.at("game"), game.at("old")).unwrap();
    fs::rename(game.at("next"), game.at("game")).unwrap();
    game.sees(3.0);
    game.sees_edit("game/assets/data/c.csv", 4.0);
}

#[cfg(unix)]
mod links {
    use super::*;

    /// Makes or replaces a link in one step.
    fn point(link: &Path, target: impl AsRef<Path>) {
        let spare = link.with_file_name(".spare");
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, &spare).unwrap();
        fs::rename(spare, link).unwrap();
    }

    /// Loads `path`, which reaches `v1/data/c.csv` through `current` and any `other` link.
    #[track_caller]
    fn survives_a_swap(path: &str, other: Option<(&str, &str)>) {
        let mut game = Game::new(path, |home| {
            write(&home.join("v1/data/c.csv"), 1.0);
            write(&home.join("v2/data/c.csv"), 2.0);
            point(&home.join("current"), "v1");
            if let Some((link, target)) = other {
                point(&home.join(link), target);
            }
        });
        point(&game.at("current"), game.at("v2"));
        game.sees(2.0);
        game.sees_edit("v2/data/c.csv", 3.0);
    }

    #[test]
    fn the_path_itself_is_swapped() {
        survives_a_swap("current", None);
    }

    #[test]
    fn a_link_above_the_path_is_swapped() {
        survives_a_swap("current/data/c.csv", None);
    }

    #[test]
    fn a_link_behind_a_link_is_swapped() {
        survives_a_swap("game/data", Some(("game/data", "../current/data")));
    }

    #[test]
    fn a_link_behind_a_file_in_the_folder_is_swapped() {
        survives_a_swap("game", Some(("game/c.csv", "../current/data/c.csv")));
    }

    #[test]
    fn a_link_that_is_added_later_is_followed() {
        let mut game = Game::new("data", |home| {
            fs::create_dir(home.join("data")).unwrap();
            write(&home.join("mod/c.csv"), 1.0);
        });
        point(&game.at("data/mods/first"), "../../mod");
        game.sees(1.0);
        game.sees_edit("mod/c.csv", 2.0);
    }

    #[test]
    fn a_link_can_loop_and_dangle_before_it_is_mended() {
        let mut game = Game::new("data", |home| {
            write(&home.join("v1/c.csv"), 1.0);
            point(&home.join("v1/again"), ".");
            point(&home.join("data"), "v1");
        });
        for target in ["data", "builds/v2"] {
            point(&game.at("data"), target);
            game.sees_loss();
        }
        game.sees_edit("builds/v2/c.csv", 2.0);
    }
}
