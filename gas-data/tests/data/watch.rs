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
