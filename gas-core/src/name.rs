//! Names as hashes, so that one constant works under any schema.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// Scrambles two words into one. Saved ids and names depend on it, so it never changes.
#[inline]
pub(crate) const fn mix(a: u64, b: u64) -> u64 {
    let mut x = a.rotate_left(23) ^ b.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^= x >> 31;
    // Zero stands for "none" wherever a hash or an id is stored.
    if x == 0 { 1 } else { x }
}

/// FNV-1a, because it can fold case in a `const fn` without a buffer.
pub(crate) const fn hash_name(name: &str, fold_case: bool) -> u64 {
    let bytes = name.as_bytes();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut i = 0;
    while i < bytes.len() {
        let byte = if fold_case {
            bytes[i].to_ascii_lowercase()
        } else {
            bytes[i]
        };
        hash = (hash ^ byte as u64).wrapping_mul(0x0100_0000_01b3);
        i += 1;
    }
    mix(hash, bytes.len() as u64)
}

/// Declares an id that is the hash of a name, and that remembers the name when it is static.
macro_rules! name_id {
    ($(#[$doc:meta])* $name:ident, $kind:literal, fold_case: $fold:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name {
            pub(crate) hash: u64,
            pub(crate) name: &'static str,
        }

        impl $name {
            /// The id of a name that is written in code.
            pub const fn new(name: &'static str) -> Self {
                Self { hash: $crate::name::hash_name(name, $fold), name }
            }

            /// The id of a name that is known only at run time. It equals [`new`](Self::new) of
            /// the same name but prints as a hash; [`Schema::name`](crate::Schema::name) has the text.
            pub fn named(name: &str) -> Self {
                Self::from_hash($crate::name::hash_name(name, $fold))
            }

            pub(crate) const fn from_hash(hash: u64) -> Self {
                Self { hash, name: "" }
            }

            /// Tells it from ids of other kinds with the same name.
            pub(crate) const fn key(self) -> u64 {
                self.hash ^ $crate::name::wire_salt($kind)
            }

            #[cold]
            pub(crate) fn unregistered(self) -> $crate::Error {
                $crate::Error::Unregistered { kind: $kind, name: self.to_string() }
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.hash == other.hash
            }
        }

        impl Eq for $name {}

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.hash.cmp(&other.hash)
            }
        }

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u64(self.hash);
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self.name {
                    "" => write!(f, "#{:016x}", self.hash),
                    name => f.pad(name),
                }
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() && !$crate::codec::fixed::in_named_save() {
                    let kind = if self.name.is_empty() { $kind } else { "" };
                    serializer.collect_str(&format_args!("{kind}{self}"))
                } else {
                    $crate::codec::fixed::serialize(&(self.hash ^ const { $crate::name::wire_salt($kind) }), serializer)
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::name::deserialize_hash(deserializer, $kind, $fold, const { $crate::name::wire_salt($kind) }).map(Self::from_hash)
            }
        }

        impl $crate::delta::Replicate for $name {
            fn write(&self, w: &mut $crate::delta::Writer<'_>) {
                w.bits(self.hash, 64);
            }

            fn read(r: &mut $crate::delta::Reader<'_>) -> Result<Self, $crate::delta::DecodeError> {
                r.bits(64).map(Self::from_hash)
            }
        }
    };
}
pub(crate) use name_id;

/// Mixed into an encoded id, so that a migration can rename an effect and leave an ability of the same name.
pub(crate) const fn wire_salt(kind: &str) -> u64 {
    hash_name(kind, false)
}

/// Text formats hold the name, or the kind, `#` and the hash; binary formats hold the hash.
pub(crate) fn deserialize_hash<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
    kind: &str,
    fold_case: bool,
    salt: u64,
) -> Result<u64, D::Error> {
    use serde::Deserialize;
    if !deserializer.is_human_readable() || crate::codec::fixed::in_named_save() {
        return crate::codec::fixed::deserialize(deserializer).map(|hash| hash ^ salt);
    }
    let text = String::deserialize(deserializer)?;
    let hash = (text.strip_prefix(kind).unwrap_or(&text))
        .strip_prefix('#')
        .filter(|hex| hex.len() == 16)
        .and_then(|hex| u64::from_str_radix(hex, 16).ok());
    Ok(hash.unwrap_or_else(|| hash_name(&text, fold_case)))
}

/// An id with its name, so that a message can print it wherever it was declared.
/// It dereferences to the id and compares equal to it.
#[derive(Clone, PartialEq, Eq)]
pub struct Named<T> {
    pub(crate) id: T,
    pub(crate) name: Arc<str>,
}

impl<T> Named<T> {
    pub(crate) fn new(id: T, name: &str) -> Self {
        Self {
            id,
            name: name.into(),
        }
    }

    /// The name as it was declared.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl<T> Deref for Named<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.id
    }
}

impl<T: PartialEq> PartialEq<T> for Named<T> {
    fn eq(&self, other: &T) -> bool {
        self.id == *other
    }
}

impl<T> fmt::Display for Named<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl<T> fmt::Debug for Named<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// A fixed map from name hashes to small values. The hashes are already mixed, so a lookup is a
/// mask and nearly always one probe.
#[derive(Clone)]
pub(crate) struct NameMap<V> {
    slots: Box<[(u64, V)]>,
}

/// The key of an empty slot. No hash that starts there is equal to it, so a first try needs one comparison.
fn vacant(at: usize) -> u64 {
    (at == 0).into()
}

impl<V: Copy + Default> NameMap<V> {
    pub(crate) fn new(entries: impl IntoIterator<Item = (u64, V)>) -> Self {
        let entries: Vec<_> = entries.into_iter().collect();
        let spread = if entries.len() < 1024 { 8 } else { 2 };
        let size = (entries.len() * spread).next_power_of_two().max(2);
        let mut slots: Vec<_> = (0..size).map(|at| (vacant(at), V::default())).collect();
        for (hash, value) in entries {
            let mut at = hash as usize & (size - 1);
            while slots[at].0 != vacant(at) && slots[at].0 != hash {
                at = (at + 1) & (size - 1);
            }
            slots[at] = (hash, value);
        }
        Self {
            slots: slots.into(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, hash: u64) -> Option<V> {
        self.finder()(hash)
    }

    /// [`get`](Self::get) for a loop, which then finds the slots only once.
    #[inline(always)]
    pub(crate) fn finder(&self) -> impl Fn(u64) -> Option<V> {
        let slots = &self.slots[..];
        move |hash| match slots.get(hash as usize & slots.len().wrapping_sub(1)) {
            Some(&(key, value)) if key == hash => Some(value),
            _ => self.probe(hash),
        }
    }

    /// Out of line, so that a caller's loop holds only the first try.
    #[cold]
    fn probe(&self, hash: u64) -> Option<V> {
        let mask = self.slots.len() - 1;
        let places = (0..=mask).map(|step| (hash as usize).wrapping_add(step) & mask);
        let mut run =
            places.map_while(|at| Some(self.slots[at]).filter(|slot| slot.0 != vacant(at)));
        run.find(|slot| slot.0 == hash).map(|slot| slot.1)
    }
}

/// Things in the order of their names, found by position or by name hash.
#[derive(Clone)]
pub(crate) struct Table<T> {
    items: Vec<T>,
    map: NameMap<u32>,
}

impl<T> Table<T> {
    pub(crate) fn new(items: Vec<T>, hash: impl Fn(&T) -> u64) -> Self {
        let map = NameMap::new(items.iter().map(hash).zip(0..));
        Self { items, map }
    }

    #[inline]
    pub(crate) fn position(&self, hash: u64) -> Option<u32> {
        self.map.get(hash)
    }

    #[inline]
    pub(crate) fn find(&self, hash: u64) -> Option<&T> {
        self.items.get(self.map.get(hash)? as usize)
    }

    /// Lets items be found by other hashes too. One that is taken keeps its meaning.
    pub(crate) fn add_aliases(&mut self, aliases: impl Iterator<Item = (u64, u64)>) {
        let aliases = aliases.filter_map(|(alias, of)| Some((alias, self.position(of)?)));
        let slots = self.map.slots.iter().copied().enumerate();
        let own = slots.filter_map(|(at, slot)| (slot.0 != vacant(at)).then_some(slot));
        self.map = NameMap::new(aliases.chain(own));
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self::new(Vec::new(), |_| 0)
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

#[cfg(test)]
mod tests {
    use super::NameMap;

    #[test]
    fn the_keys_of_empty_slots_are_not_found() {
        // The last two start in the last of 16 slots, so the second wraps around into the first.
        for hashes in [&[][..], &[16], &[17], &[31, 47]] {
            let map = NameMap::new(hashes.iter().map(|&hash| (hash, hash)));
            for hash in 0..64 {
                assert_eq!(map.get(hash), hashes.contains(&hash).then_some(hash));
            }
        }
    }
}
