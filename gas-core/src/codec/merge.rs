//! Carrying a change of tuning into state that has moved on.

use rmpv::ValueRef;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Bytes, Encoded, read, tree};

/// `state` with each field that differs between `old` and `new` set to what it is in `new`. It is
/// `None` if they are equal. Where fields cannot be told apart, as in an enum, it is all of `new`.
pub(crate) fn merge<T: Clone + Serialize + DeserializeOwned>(
    state: &T,
    old: &T,
    new: &T,
) -> Option<T> {
    let [Ok(state), Ok(old), Ok(tuned)] = [state, old, new].map(|value| Encoded::new(value, true))
    else {
        return None;
    };
    let merged = merge_bytes(&state.bytes, &old.bytes, &tuned.bytes)?;
    Some(read(true, &merged).unwrap_or_else(|_| new.clone()))
}

fn merge_bytes(state: &[u8], old: &[u8], new: &[u8]) -> Option<Bytes> {
    let (mut state, old, new) = (tree(state).ok()?, tree(old).ok()?, tree(new).ok()?);
    if same(&old, &new) {
        return None;
    }
    match (&mut state, &old, &new) {
        // A tuple struct. Deeper down this could be a list, which is one value.
        (ValueRef::Array(state), ValueRef::Array(old), ValueRef::Array(new))
            if [old.len(), new.len()] == [state.len(); 2] =>
        {
            for (state, (old, new)) in state.iter_mut().zip(old.iter().zip(new)) {
                merge_value(state, old, new);
            }
        }
        _ => merge_value(&mut state, &old, &new),
    }
    let mut bytes = Bytes::new();
    rmpv::encode::write_value_ref(&mut bytes, &state).ok()?;
    Some(bytes)
}

type Fields<'a> = [(ValueRef<'a>, ValueRef<'a>)];

fn field<'f, 'a>(fields: &'f Fields<'a>, key: &ValueRef<'a>) -> Option<&'f ValueRef<'a>> {
    fields
        .iter()
        .find(|field| field.0 == *key)
        .map(|field| &field.1)
}

/// Equality in which NaN is itself, and the order of a map does not matter.
fn same<'a>(a: &ValueRef<'a>, b: &ValueRef<'a>) -> bool {
    match (a, b) {
        (ValueRef::F32(a), ValueRef::F32(b)) => a.to_bits() == b.to_bits(),
        (ValueRef::F64(a), ValueRef::F64(b)) => a.to_bits() == b.to_bits(),
        (ValueRef::Array(a), ValueRef::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (ValueRef::Map(a), ValueRef::Map(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| field(b, key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

fn merge_value<'a>(state: &mut ValueRef<'a>, old: &ValueRef<'a>, new: &ValueRef<'a>) {
    match (&mut *state, old, new) {
        _ if same(old, new) => {}
        // An enum is a map with one key, so state in another variant shares no key with its tuning.
        (ValueRef::Map(fields), ValueRef::Map(old), ValueRef::Map(new))
            if old.len() != 1 || fields.len() != 1 || fields[0].0 == old[0].0 =>
        {
            fields.retain(|(key, _)| field(new, key).is_some() || field(old, key).is_none());
            for (key, new) in new {
                match (
                    fields.iter_mut().find(|field| field.0 == *key),
                    field(old, key),
                ) {
                    (Some((_, state)), Some(old)) => merge_value(state, old, new),
                    (Some((_, state)), None) => *state = new.clone(),
                    (None, Some(old)) if same(old, new) => {}
                    (None, _) => fields.push((key.clone(), new.clone())),
                }
            }
        }
        _ => *state = new.clone(),
    }
}
