//! One type through three releases.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mark, stored};
use crate::ability::GameplayEvent;
use crate::cue::Cue;
use crate::effect::{Effect, Spec};
use crate::id::{EffectId, Tag};

const BURN: EffectId = EffectId::new("Burn");
const FIRE: Tag = Tag::new("Fire");

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct First {
    effect: EffectId,
    stacks: u32,
}

#[derive(Debug, PartialEq)]
struct Second {
    effect: EffectId,
    stacks: u32,
    school: Option<Tag>,
}

stored! {
    Second { released: [effect, stacks], mark: effect, added: [school], skipped: [], }
}

#[derive(Debug, PartialEq)]
struct Third {
    effect: EffectId,
    stacks: u32,
    school: Option<Tag>,
    pierce: u8,
}

stored! {
    Third { released: [effect, stacks], mark: effect, added: [school, pierce], skipped: [], }
}

const FIRST: First = First {
    effect: BURN,
    stacks: 3,
};

fn second(school: Option<Tag>) -> Second {
    Second {
        effect: BURN,
        stacks: 3,
        school,
    }
}

fn third(school: Option<Tag>, pierce: u8) -> Third {
    Third {
        effect: BURN,
        stacks: 3,
        school,
        pierce,
    }
}

fn bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

/// Stores a value between two of a game's, in postcard and in JSON, and reads it back as another type.
fn assert_opens_as<T: DeserializeOwned + PartialEq + Debug>(stored: impl Serialize, expected: T) {
    let (stored, expected) = ((7_u8, stored, 9_u8), (7_u8, expected, 9_u8));
    let binary: (u8, T, u8) = postcard::from_bytes(&bytes(&stored)).unwrap();
    let text: (u8, T, u8) = serde_json::from_value(json!(stored)).unwrap();
    assert_eq!([&binary, &text], [&expected; 2]);
}

#[test]
fn older_data_gives_added_fields_their_defaults() {
    assert_opens_as(FIRST, third(None, 0));
    assert_opens_as(second(Some(FIRE)), third(Some(FIRE), 0));
}

#[test]
fn added_fields_are_kept() {
    for (school, pierce) in [(Some(FIRE), 0), (None, 5), (Some(FIRE), 5)] {
        assert_opens_as(third(school, pierce), third(school, pierce));
    }
}

#[test]
fn a_value_that_uses_no_added_field_is_written_as_before() {
    assert_eq!(bytes(&third(None, 0)), bytes(&FIRST));
    assert_eq!(json!(third(None, 0)), json!(FIRST));
    assert_eq!(bytes(&third(Some(FIRE), 0)), bytes(&second(Some(FIRE))));
}

#[test]
fn the_newer_form_is_a_mark_and_a_list_that_holds_ids_as_they_are() {
    let (mark, value) = (EffectId::from_hash(0), third(Some(FIRE), 5));
    let list = (3_u8, (0_u8, BURN), (1_u8, Some(FIRE)), (2_u8, 5_u8));
    assert_eq!(bytes(&value), bytes(&(mark, 3_u32, list)));
    let list = json!([{ "effect": "Burn" }, { "school": "Fire" }, { "pierce": 5 }]);
    assert_eq!(
        json!(value),
        json!({ "effect": "effect#0000000000000000", "stacks": 3, "gas_newer": list })
    );
}

#[test]
fn a_field_from_a_later_release_is_refused() {
    let later = third(Some(FIRE), 5);
    assert_eq!(
        postcard::from_bytes::<Second>(&bytes(&later)),
        Err(postcard::Error::SerdeDeCustom)
    );
    let error = serde_json::from_value::<Second>(json!(later))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("newer release of gas") && error.contains("`pierce`"),
        "{error}"
    );
}

#[test]
fn a_mark_without_what_it_displaced_is_refused() {
    let marked = First {
        effect: EffectId::mark(),
        stacks: 3,
    };
    assert!(serde_json::from_value::<Third>(json!(marked)).is_err());
    assert!(postcard::from_bytes::<Third>(&bytes(&(marked, 1_u8, (2_u8, 5_u8)))).is_err());
    let whole = bytes(&third(Some(FIRE), 5));
    assert!((0..whole.len()).all(|end| postcard::from_bytes::<Third>(&whole[..end]).is_err()));
}

/// Only damaged data gives such an id, and it must not spoil what is stored after it.
#[test]
fn a_value_that_holds_the_mark_itself_is_kept() {
    fn assert_kept<T: Clone + Serialize + DeserializeOwned + PartialEq + Debug>(value: T) {
        assert_opens_as(value.clone(), value);
    }
    assert_kept(Spec::new(EffectId::mark()));
    assert_kept(Effect::instant().tags([Tag::mark()]));
    assert_kept(Cue::new(Tag::mark()));
    assert_kept(GameplayEvent::new(Tag::mark()));
}
