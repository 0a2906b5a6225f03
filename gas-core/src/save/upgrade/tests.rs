//! The fixtures of the stored forms hold every field and variant, which those of whole saves do not.
//! Format 1 lays values out in the same way, so each must come through an upgrade unchanged.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::convert::Upgrade;
use crate::save::format1;

fn fixture(name: &str) -> Vec<u8> {
    let root = env!("CARGO_MANIFEST_DIR");
    let path = format!("{root}/../tests/saves/fixtures/stored/{name}.postcard");
    std::fs::read(&path).expect(&path)
}

/// Checks the list that the bytes start with, and gives what follows it.
fn check_list<Old: DeserializeOwned + Upgrade<Live>, Live: Serialize>(bytes: &[u8]) -> &[u8] {
    let (old, rest): (Vec<Old>, _) = postcard::take_from_bytes(bytes).unwrap();
    let live: Vec<Live> = old.upgrade();
    let expected = &bytes[..bytes.len() - rest.len()];
    assert!(!live.is_empty());
    assert_eq!(postcard::to_allocvec(&live).unwrap(), expected);
    rest
}

macro_rules! check_lists {
    ($name:literal: $($old:ident),*) => {{
        let rest = &fixture($name)[..];
        $(let rest = check_list::<format1::$old, _>(rest);)*
        assert_eq!(rest, [0_u8; 0], $name);
    }};
}

#[test]
fn every_field_and_variant_of_a_value_is_kept() {
    check_lists!("effects": Effect);
    check_lists!("specs": Spec);
    check_lists!("captured": Spec);
    check_lists!("signals": Cue, GameplayEvent);
    check_lists!("kinds": NameKind);
}

#[test]
fn every_field_and_variant_of_a_task_is_kept() {
    check_lists! {
        "tasks": Delay, Repeat, WaitPress, WaitTarget, WaitSpawn, PlayMontage, Motion, WaitAbility,
        WaitAttribute, WaitThreshold, WaitEffect, WaitEvent, WaitTags
    }
}
