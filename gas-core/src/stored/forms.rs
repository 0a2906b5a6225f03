//! The stored forms of the public types that can gain fields.

use serde::{Deserialize, Serialize};

use super::stored;
use crate::ability::GameplayEvent;
use crate::cue::Cue;
use crate::effect::{Effect, Modifier, Spec, Stacking};

/// A name's hash as eight fixed bytes, so that a migration can find it.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct FixedBytes(#[serde(with = "crate::codec::fixed")] u64);

stored! {
    Spec {
        released: [
            effect, built, source, level, stacks, captured, ability as FixedBytes, source_object,
            context, data,
        ],
        mark: effect,
        added: [credit],
        skipped: [],
    }
}

stored! {
    Effect {
        released: [
            lifetime, period, execute_on_apply, partial_last_period, on_resume, modifiers,
            executions, tags, grants, blocks, cancels, cues, chance, requires, ongoing, removed_by,
            requirements, immune_to, interceptors, displaces, on_apply, on_expire, on_early_removal,
            ends_with_source, ends_with_ability, stacking, abilities,
        ],
        mark: tags,
        added: [paused_by, links, sends],
        skipped: [],
    }
}

stored! {
    Modifier {
        released: [attribute, op, magnitude, channel, group, if_source, if_target],
        mark: attribute,
        added: [if_hit, if_opponent],
        skipped: [],
    }
}

stored! {
    Stacking {
        released: [by_source, limit, duration, period, expiry, overflow, on_overflow, scales],
        mark: on_overflow,
        added: [winner, remeasured],
        skipped: [],
    }
}

stored! {
    Cue {
        released: [tag, instigator, magnitude, level, location, payload, local],
        mark: tag,
        added: [],
        skipped: [shown_to],
    }
}

stored! {
    GameplayEvent {
        released: [tag, instigator, target, magnitude, tags, payload, to_owner],
        mark: tag,
        added: [audience, to_instigator],
        skipped: [id],
    }
}
