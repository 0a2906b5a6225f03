//! Random effects and calls, as plain data that both the model and the real world can read.

use gas_core::{ModifierOp, Overflow, Resume, StackDuration, StackExpiry};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

/// Lengths of time are in quarters of a tick.
pub const TICK: u32 = 4;
pub const ACTORS: usize = 3;
pub const EFFECTS: usize = 6;
/// Tags below this number are loose, and the rest are granted by effects.
pub const LOOSE: usize = 2;
pub const TAGS: usize = 4;

/// The attributes. Only `WARD` reads from a source, and it reads `MIGHT`, so there are no cycles.
pub const MIGHT: usize = 0;
pub const WARD: usize = 1;
/// Derived as the sum of the other two.
pub const TOTAL: usize = 2;

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Fixed(f32),
    Level,
    SourceMight { live: bool },
}

#[derive(Clone, Debug)]
pub struct Change {
    pub attribute: usize,
    pub op: ModifierOp,
    pub amount: Amount,
    pub channel: u8,
    pub grouped: bool,
    pub if_tag: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Stack {
    pub limit: u32,
    pub by_source: bool,
    pub duration: StackDuration,
    pub reset_period: bool,
    pub expiry: StackExpiry,
    pub overflow: Overflow,
}

#[derive(Clone, Debug)]
pub struct Period {
    pub length: u32,
    pub on_apply: bool,
    pub resume: Resume,
}

#[derive(Clone, Debug)]
pub struct Lasting {
    pub duration: Option<u32>,
    pub period: Option<Period>,
    pub stack: Option<Stack>,
    pub grants: Option<usize>,
    /// A tag, and whether it must be held or must not be.
    pub ongoing: Option<(usize, bool)>,
    pub removed_by: Option<usize>,
    pub immune_to: Option<usize>,
    pub ends_with_source: bool,
}

#[derive(Clone, Debug)]
pub struct Def {
    pub changes: Vec<Change>,
    pub requires: Option<usize>,
    pub lasting: Option<Lasting>,
}

#[derive(Clone, Copy, Debug)]
pub enum Call {
    Apply {
        effect: usize,
        source: usize,
        target: usize,
        level: f32,
    },
    /// The `nth` of all handles ever given out, wrapping round, whether or not it is stale.
    Remove {
        nth: usize,
        stacks: Option<u32>,
    },
    Tag {
        actor: usize,
        tag: usize,
        add: bool,
    },
    SetBase {
        actor: usize,
        attribute: usize,
        value: f32,
    },
    /// Despawns an actor and spawns another in its seat.
    Replace {
        actor: usize,
    },
    Tick(u32),
}

fn tenths(most: i16) -> impl Strategy<Value = f32> {
    (-most..most).prop_map(|n| f32::from(n) / 10.0)
}

fn change() -> impl Strategy<Value = Change> {
    use ModifierOp::*;
    let fixed =
        |ops: &'static [ModifierOp], most| (select(ops), tenths(most).prop_map(Amount::Fixed));
    // Powers of these are exact, so the model needs no particular `powf`.
    let factor = select(&[0.5, 1.5, 2.0][..]).prop_map(Amount::Fixed);
    let part = prop_oneof![
        3 => (0..3_usize, fixed(&[Add, Add, AddFinal, Override], 200)),
        2 => (0..3_usize, fixed(&[MultiplyAdditive, DivideAdditive], 25)),
        1 => (0..3_usize, (Just(MultiplyCompound), factor)),
        1 => (0..3_usize, Just((Add, Amount::Level))),
        2 => any::<bool>().prop_map(|live| (WARD, (Add, Amount::SourceMight { live }))),
    ];
    (
        part,
        0..2_u8,
        prop::bool::weighted(0.3),
        weighted(0.2, 0..TAGS),
    )
        .prop_map(
            |((attribute, (op, amount)), channel, grouped, if_tag)| Change {
                attribute,
                op,
                amount,
                channel,
                if_tag,
                grouped: grouped && op == Add,
            },
        )
}

fn stack() -> impl Strategy<Value = Stack> {
    use StackDuration::*;
    use StackExpiry::*;
    let duration = select(&[Refresh, Keep, Extend][..]);
    let expiry = select(&[Clear, RemoveOne, Restart, Independent][..]);
    let overflow = select(&[Overflow::Allow, Overflow::Deny, Overflow::Clear][..]);
    (1..4_u32, any::<(bool, bool)>(), duration, expiry, overflow).prop_map(
        |(limit, (by_source, reset_period), duration, expiry, overflow)| Stack {
            limit,
            by_source,
            duration,
            reset_period,
            expiry,
            overflow,
        },
    )
}

fn lasting() -> impl Strategy<Value = Lasting> {
    let resume = select(&[Resume::Keep, Resume::Reset, Resume::Execute][..]);
    let period =
        (TICK..5 * TICK, any::<bool>(), resume).prop_map(|(length, on_apply, resume)| Period {
            length,
            on_apply,
            resume,
        });
    let time = (
        weighted(0.8, TICK..20 * TICK),
        weighted(0.4, period),
        weighted(0.6, stack()),
    );
    let tags = (
        weighted(0.4, LOOSE..TAGS),
        weighted(0.5, (0..TAGS, any::<bool>())),
        weighted(0.15, 0..TAGS),
    );
    (
        time,
        tags,
        weighted(0.15, 0..EFFECTS),
        prop::bool::weighted(0.3),
    )
        .prop_map(
            |(
                (duration, period, stack),
                (grants, ongoing, removed_by),
                immune_to,
                ends_with_source,
            )| {
                // What grants a tag answers only to loose ones, so that switching always comes to rest.
                let watchable = if grants.is_some() { LOOSE } else { TAGS };
                Lasting {
                    duration,
                    period,
                    stack,
                    grants,
                    immune_to,
                    ends_with_source,
                    ongoing: ongoing.map(|(tag, held)| (tag % watchable, held)),
                    removed_by: removed_by.map(|tag| tag % watchable),
                }
            },
        )
}

pub fn defs() -> impl Strategy<Value = Vec<Def>> {
    let parts = (
        vec(change(), 1..4),
        weighted(0.1, 0..TAGS),
        weighted(0.85, lasting()),
    );
    let def = parts.prop_map(|(mut changes, requires, lasting)| {
        if lasting
            .as_ref()
            .is_none_or(|lasting| lasting.period.is_some())
        {
            changes.retain(|change| change.attribute != TOTAL);
        }
        Def {
            changes,
            requires,
            lasting,
        }
    });
    vec(def, EFFECTS)
}

pub fn calls() -> impl Strategy<Value = Vec<Call>> {
    // Most of the action is on one actor, so that effects meet.
    let actor = || prop_oneof![Just(0), 0..ACTORS];
    let call = prop_oneof![
        20 => (0..EFFECTS, 0..ACTORS, actor(), tenths(50)).prop_map(|(effect, source, target, level)| Call::Apply { effect, source, target, level }),
        4 => (0..64_usize, weighted(0.5, 1..3_u32)).prop_map(|(nth, stacks)| Call::Remove { nth, stacks }),
        8 => (actor(), 0..LOOSE, prop::bool::weighted(0.4)).prop_map(|(actor, tag, add)| Call::Tag { actor, tag, add }),
        3 => (0..ACTORS, 0..TOTAL, tenths(999)).prop_map(|(actor, attribute, value)| Call::SetBase { actor, attribute, value }),
        1 => (0..ACTORS).prop_map(|actor| Call::Replace { actor }),
        10 => (1..4_u32).prop_map(Call::Tick),
    ];
    vec(call, 0..120)
}
