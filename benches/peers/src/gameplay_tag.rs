//! bevy_gameplay_tag, with tags interned and the query built beforehand.

use bevy_0_18::prelude::*;
use bevy_gameplay_tag::{
    GameplayTag, GameplayTagContainer, GameplayTagCountContainer, GameplayTagsManager,
    GameplayTagsSettings,
};
use harness::tags::{TAGS, WANTED, held, name};
use harness::{ACTORS, Side, each_actor};

/// Asks the counting container, which hashes. The plain one compares strings and is slower.
pub fn tags(count: usize) -> Side {
    let row = |tag| format!(r#"{{"tag_name": "{}", "description": ""}}"#, name(tag));
    let rows: Vec<_> = (0..TAGS).map(row).collect();
    let mut world = World::new();
    world.insert_resource(GameplayTagsSettings {
        json_data: format!("[{}]", rows.join(",")),
        data_path: None,
    });
    let manager = GameplayTagsManager::from_world(&mut world);
    let container = |tags: &[usize]| {
        let mut container = GameplayTagContainer::new();
        for &tag in tags {
            container.add_tag(GameplayTag::new(&name(tag)), &manager);
        }
        container
    };
    let wanted = container(&WANTED);
    let spawn = |actor| {
        let entity = world.spawn_empty().id();
        let (tags, mut counts) = (
            container(&held(actor, count, TAGS)),
            GameplayTagCountContainer::new(),
        );
        counts.update_tag_container_count(&tags, 1, &manager, &mut world.commands(), entity);
        world.entity_mut(entity).insert(counts).id()
    };
    let actors: Vec<_> = (0..ACTORS).map(spawn).collect();
    let mut containers = world.query::<&GameplayTagCountContainer>();
    Box::new(move || {
        let containers = containers.query(&world);
        each_actor(&actors, |&actor| {
            f32::from(
                containers
                    .get(actor)
                    .unwrap()
                    .has_any_matching_gameplay_tags(&wanted),
            )
        })
    })
}
