//! What games stored through serde with release 0.1.0, which every release must open whole.
//!
//! Each fixture is one value, in postcard and in JSON. Never write one again, and change none of
//! the values in `samples`: players have files like them.

mod samples;

use std::fmt::Debug;

use gas_core::task::*;
use gas_core::{CueHandle, PlayHandle, SpawnHandle};
use serde::de::DeserializeOwned;

use crate::game::*;

fn file(name: &str, extension: &str) -> Vec<u8> {
    let root = env!("CARGO_MANIFEST_DIR");
    let path = format!("{root}/saves/fixtures/stored/{name}.{extension}");
    std::fs::read(&path).expect(&path)
}

fn json(name: &str) -> Outcome<serde_json::Value> {
    Ok(serde_json::from_slice(&file(name, "json"))?)
}

/// The value in each of its two files, having checked that both give the same bytes again.
fn open<T: Serialize + DeserializeOwned>(name: &str) -> Outcome<[T; 2]> {
    let bytes = file(name, "postcard");
    let values = [
        postcard::from_bytes(&bytes)?,
        serde_json::from_slice(&file(name, "json"))?,
    ];
    for value in &values {
        assert_eq!(postcard::to_allocvec(value)?, bytes, "{name}");
    }
    Ok(values)
}

/// For a value that a game can build: it is read, and still written, as its files have it.
fn pinned<T: Serialize + DeserializeOwned + PartialEq + Debug>(name: &str, value: T) -> Outcome {
    for opened in open::<T>(name)? {
        assert_eq!(opened, value);
    }
    assert_eq!(serde_json::to_value(&value)?, json(name)?);
    Ok(())
}

/// For a value that only a running world makes: each file gives all that the other holds.
fn pinned_state<T: Serialize + DeserializeOwned>(name: &str) -> Outcome<T> {
    let [value, _] = open::<T>(name)?;
    assert_eq!(serde_json::to_value(&value)?, json(name)?);
    Ok(value)
}

#[test]
fn effects_open_with_all_their_parts() -> Outcome {
    pinned("effects", samples::effects())
}

#[test]
fn specs_open_with_their_context_and_definition() -> Outcome {
    pinned("specs", samples::specs())
}

#[test]
fn cues_and_events_open() -> Outcome {
    pinned("signals", samples::signals())
}

#[test]
fn ids_open_by_name_and_by_hash() -> Outcome {
    pinned("ids", samples::ids())?;
    pinned("kinds", samples::kinds())
}

#[test]
fn our_types_open_in_the_middle_of_a_games_struct() -> Outcome {
    pinned("item", samples::item())
}

#[test]
fn captured_specs_open_with_what_they_captured() -> Outcome {
    for spec in pinned_state::<Vec<Spec>>("captured")? {
        assert_eq!(spec.effect(), BURN);
        assert_eq!(spec.ability(), Some(Bolt::ID));
        assert_eq!(spec.value(tag::DATA_AMOUNT), Some(7.5));
    }
    Ok(())
}

#[test]
fn handles_open() -> Outcome {
    type OnActors = (
        EffectHandle,
        GrantHandle,
        ActivationHandle,
        PlayHandle,
        CueHandle,
        SpawnHandle,
    );
    let (actor, handles, ..): (ActorId, OnActors, TaskId, ItemId) = pinned_state("handles")?;
    assert_eq!(actor.to_string(), "actor 300v2");
    assert_eq!((handles.0.actor(), handles.5.actor()), (actor, actor));
    Ok(())
}

#[test]
fn the_built_in_tasks_open() -> Outcome {
    type Acting = (
        Vec<Delay>,
        Vec<Repeat>,
        Vec<WaitPress>,
        Vec<WaitTarget>,
        Vec<WaitSpawn>,
        Vec<PlayMontage>,
        Vec<Motion>,
    );
    type Watching = (
        Vec<WaitAbility>,
        Vec<WaitAttribute>,
        Vec<WaitThreshold>,
        Vec<WaitEffect>,
        Vec<WaitEvent>,
        Vec<WaitTags>,
    );
    type Stateless = (WaitRelease, WaitConfirm, WaitSync);
    pinned_state::<(Acting, Watching, Stateless)>("tasks").map(drop)
}

#[test]
fn text_may_still_leave_out_what_is_absent_and_hold_keys_of_its_own() -> Outcome {
    let mut text = json("specs")?[0].take();
    let fields = text.as_object_mut().unwrap();
    fields.retain(|_, value| !value.is_null());
    fields.insert("comment".into(), "the plain one".into());
    assert_eq!(serde_json::from_value::<Spec>(text)?, Spec::new(BURN));
    Ok(())
}

#[test]
fn a_spec_may_still_be_flattened_into_a_games_struct() -> Outcome {
    #[derive(Deserialize)]
    struct Scroll {
        #[serde(flatten)]
        spec: Spec,
        price: u32,
    }
    let mut text = json("specs")?[1].take();
    text["price"] = 40.into();
    let Scroll { spec, price } = serde_json::from_value(text)?;
    assert_eq!((&spec, price), (&samples::specs()[1], 40));
    Ok(())
}
