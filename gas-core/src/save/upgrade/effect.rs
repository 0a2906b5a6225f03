//! Format 1's specs and effect definitions, as live ones.

use super::convert::{Upgrade, enums, structs};
use crate::attribute::ModifierOp;
use crate::effect::{
    Calculation, Capture, Captured, Context, Datum, Effect, EffectGrant, EffectQuery, Fact, Input,
    Lifetime, Magnitude, Modifier, OnRemoval, Overflow, Prepared, Reading, Resume, Side, Spec,
    StackDuration, StackExpiry, StackPeriod, Stacking, Timing,
};
use crate::id::EffectId;
use crate::save::format1;

structs! {
    Spec => Spec {
        effect, built, source, level, stacks, captured, ability, source_object, context, data
    } + { credit: None }
    Context => Context { duration, period, causer, hit, payload, state }
    Datum => Datum { key, fact, value }
    Effect => Effect {
        lifetime, period, execute_on_apply, partial_last_period, on_resume, modifiers, executions,
        tags, grants, blocks, cancels, cues, chance, requires, ongoing, removed_by, requirements,
        immune_to, interceptors, displaces, on_apply, on_expire, on_early_removal, ends_with_source,
        ends_with_ability, stacking, abilities
    } + { paused_by: Default::default(), links: Vec::new(), sends: Vec::new() }
    Timing => Timing { amount, unit }
    Modifier => Modifier { attribute, op, magnitude, channel, group, if_source, if_target }
        + { if_hit: Default::default(), if_opponent: Default::default() }
    Magnitude => Magnitude { input, curve, coefficient, pre_add, post_add }
    Capture => Capture { attribute, side, reading, live }
    Calculation => Calculation { name, hash } + { given: None }
    Stacking => Stacking {
        by_source, limit, duration, period, expiry, overflow, on_overflow, scales
    }
        + { winner: Default::default(), remeasured: false }
    EffectGrant => EffectGrant { ability, input, activate, on_removal }
}

enums! {
    Captured => Captured { No, Linked, Yes }
    Fact => Fact { Value, Tag, SourceTag(a), Captured(a, b, c), DurationScale }
    Lifetime => Lifetime { Instant, Timed(a), Infinite }
    Resume => Resume { Keep, Reset, Execute }
    ModifierOp => ModifierOp {
        Add, MultiplyAdditive, DivideAdditive, MultiplyCompound, AddFinal, Override
    }
    Input => Input { Constant(a), Level, Caller(a), Capture(a), Custom(a) }
    Side => Side { Source, Target }
    Reading => Reading { Current, Base, Bonus }
    StackDuration => StackDuration { Refresh, Keep, Extend, CarryOver(a) }
    StackPeriod => StackPeriod { Keep, Reset }
    StackExpiry => StackExpiry { Clear, RemoveOne, Restart, Independent }
    Overflow => Overflow { Allow, Deny, Clear }
    OnRemoval => OnRemoval { Cancel, Finish, Keep }
}

impl Upgrade<Prepared> for format1::Definition {
    fn upgrade(self) -> Prepared {
        Prepared::unchecked(
            EffectId::named(&self.name),
            &self.name,
            self.effect.upgrade(),
        )
    }
}

impl Upgrade<EffectQuery> for format1::EffectQuery {
    fn upgrade(self) -> EffectQuery {
        let mut query = match self.order {
            format1::Order::Oldest => EffectQuery::new(),
            format1::Order::Newest => EffectQuery::new().newest_first(),
            format1::Order::Soonest => EffectQuery::new().soonest_first(),
        };
        query.tags = self.tags.upgrade();
        query.effect = self.effect.upgrade();
        query.source = self.source.upgrade();
        query.attribute = self.attribute.upgrade();
        match self.limit {
            Some(limit) => query.limit(limit),
            None => query,
        }
    }
}
