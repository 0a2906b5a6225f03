//! Format 1's names, ids, handles, cues, events and small values, as live ones.

use rand_pcg::Pcg32;

use super::convert::{Upgrade, enums, structs};
use crate::ability::{GameplayEvent, TargetData, TargetEntry};
use crate::codec::Translation;
use crate::cue::{Cue, ShownTo};
use crate::handle::{ActorId, ActorIndex, CueHandle, EffectHandle, Hint, Id, PlayHandle, PlayerId};
use crate::hit::Hit;
use crate::id::{AbilityId, Attribute, BundleId, CurveId, EffectId, MontageId, SetId, Tag};
use crate::name::wire_salt;
use crate::payload::AnyPayload;
use crate::save::format1;
use crate::save::migration::NameKind;
use crate::tag::{TagQuery, TagSet, Term};
use crate::time::{Span, Unit};

structs! {
    ActorId => ActorId { index, generation } + { world: 0 }
    Handle => EffectHandle { actor, id } + { hint: Hint::default() }
    Handle => CueHandle { actor, id }
    Handle => PlayHandle { actor, id }
    Span => Span { amount, unit }

    Hit => Hit { actor, point, normal }
    TargetData => TargetData { entries }
    TagSet => TagSet { tags }
    TagQuery => TagQuery { terms }
    Cue => Cue {
        tag, instigator, magnitude, level, location, payload, local
    } + { shown_to: ShownTo::default() }
    GameplayEvent => GameplayEvent {
        tag, instigator, target, magnitude, tags, payload, to_owner
    } + { id: 0, audience: None, to_instigator: false }
}

enums! {
    NameKind => NameKind {
        Tag, Set, Attribute, Effect, Ability, Step, Task, Component, Montage, Bundle, AbilityState
    }
    Unit => Unit { Seconds, Ticks }
    Entry => TargetEntry { Actor(a), Point(a), Hit(a), Custom(a) }
    Term => Term { Has(a), Exact(a), All(a), Any(a), None(a) }
}

macro_rules! name_ids {
    ($($live:ident: $kind:literal),*) => {$(
        impl Upgrade<$live> for format1::NameId {
            fn upgrade(self) -> $live {
                $live::from_hash(u64::from_le_bytes(self.0) ^ const { wire_salt($kind) })
            }
        }
    )*};
}
name_ids! {
    Tag: "tag", Attribute: "attribute", SetId: "attribute set", EffectId: "effect",
    CurveId: "curve", AbilityId: "ability", BundleId: "bundle", MontageId: "montage"
}

impl Upgrade<u64> for format1::BareHash {
    fn upgrade(self) -> u64 {
        u64::from_le_bytes(self.0)
    }
}

impl Upgrade<Id> for format1::Id {
    fn upgrade(self) -> Id {
        Id(self.0)
    }
}

impl Upgrade<PlayerId> for format1::PlayerId {
    fn upgrade(self) -> PlayerId {
        PlayerId::new(self.0)
    }
}

impl Upgrade<Pcg32> for format1::Generator {
    fn upgrade(self) -> Pcg32 {
        // `new` adds the increment to the state and takes a step. Both are undone, the step by
        // going the long way round.
        let mut rng = Pcg32::new(self.state.wrapping_sub(self.increment), self.increment >> 1);
        rng.advance(u64::MAX);
        rng
    }
}

impl Upgrade<ActorIndex> for u32 {
    fn upgrade(self) -> ActorIndex {
        ActorIndex(self)
    }
}

impl Upgrade<AnyPayload> for format1::AnyPayload {
    fn upgrade(self) -> AnyPayload {
        Translation::payload_read(AnyPayload {
            kind: self.kind,
            bytes: self.bytes.into(),
        })
    }
}
