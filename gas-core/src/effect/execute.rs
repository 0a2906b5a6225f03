//! Executing an instant effect or one period: cues, modifiers on base values, then executions.

use std::hint::cold_path;

use super::Moment;
use super::calculation::Function;
use super::plan::PlannedModifier;
use super::{CalcCx, Capture, Prepared, Spec};
use crate::attribute::{AttributeInfo, HookCx, ModifierOp, RawHookCx, WriteCause};
use crate::cue::Reach;
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorIndex, EffectHandle};
use crate::id::{Attribute, CurveId, Tag};
use crate::runtime::Run;

/// An effect in the act of executing.
pub(crate) struct Acting<'a> {
    pub(super) def: &'a Prepared,
    pub(crate) spec: &'a Spec,
    pub(super) handle: Option<&'a EffectHandle>,
    pub(super) stacks: u32,
    /// How many times over its modifiers count.
    pub(super) strength: f32,
    /// How much of a period this is.
    pub(super) share: f32,
}

impl Run<'_> {
    /// An error is left in the store's `fault`.
    #[inline(always)]
    pub(super) fn execute(&mut self, who: ActorIndex, acting: &Acting<'_>) {
        if acting.def.plan.constant {
            self.execute_at(who, acting, |_, planned| planned.constant)
        } else {
            self.execute_variable(who, acting)
        }
    }

    #[inline(never)]
    fn execute_variable(&mut self, who: ActorIndex, acting: &Acting<'_>) {
        let calc = self.view().calc(who, acting.def, acting.spec);
        match calc.with_stacks(acting.stacks).variable_magnitudes() {
            Ok(magnitudes) => self.execute_at(who, acting, |i, _| magnitudes[i]),
            Err(error) => self.store.fail(error),
        }
    }

    #[inline(always)]
    fn execute_at(
        &mut self,
        who: ActorIndex,
        acting: &Acting<'_>,
        unscaled: impl Fn(usize, &PlannedModifier) -> f32,
    ) {
        let (def, spec, mut first_change) = (acting.def, acting.spec, 0.0);
        let magnitude = |i, planned: &PlannedModifier| {
            planned.scaled(unscaled(i, planned), acting.strength, acting.share)
        };
        if !def.cues.is_empty() {
            let first = def.plan.modifiers.first();
            self.fire_cues(who, acting, first.map_or(0.0, |first| magnitude(0, first)));
        }
        let why = &WriteCause::Executing(acting);
        for (i, planned) in def.plan.modifiers.iter().enumerate() {
            if !planned.conditional || def.modifiers[i].counts(spec, self.view().actor_at(who)) {
                let (info, op) = (self.schema.attributes.info(planned.place.id), planned.op);
                let position = self.values(who).position(planned.place);
                let change =
                    self.execute_modifier(who, (info, position), op, magnitude(i, planned), why);
                first_change = if i == 0 { change } else { first_change };
            }
        }
        if !def.executions.is_empty() {
            self.run_executions(who, def, why);
        }
        emit!(self, who => EffectExecuted { effect: spec.effect, handle: acting.handle.copied(), source: spec.source, credit: spec.credit() });
        if def.plan.eventful {
            self.follow_execution(who, acting, first_change);
        }
    }

    #[inline(never)]
    fn follow_execution(
        &mut self,
        who: ActorIndex,
        &Acting {
            def, spec, handle, ..
        }: &Acting<'_>,
        first_change: f32,
    ) {
        let first = def
            .plan
            .modifiers
            .first()
            .and_then(|first| self.values(who).get(first.place));
        if !def.sends.is_empty() && first.is_some_and(|slot| slot.base.is_nan()) {
            // A client cannot know what changed in a value that is hidden from it.
            return self.store.unpredictable.raise();
        }
        self.send_effect_events(who, def, spec, first_change);
        if handle.is_some() {
            self.queue_linked(who, def, spec, Moment::Period);
        }
    }

    #[inline(never)]
    fn fire_cues(&mut self, who: ActorIndex, acting: &Acting<'_>, magnitude: f32) {
        let def = acting.def;
        for &tag in &def.cues {
            self.fire_cue(who, def.cue(tag, acting.spec, magnitude), Reach::Everyone);
        }
    }

    #[inline(never)]
    fn run_executions(&mut self, who: ActorIndex, def: &Prepared, why: &WriteCause<'_>) {
        for used in &def.executions {
            if let Some(Function::Execution(execute)) = used.function(self.schema)
                && self.store.fault.is_none()
            {
                let mut cx = HookCx::new(RawHookCx {
                    run: self.reborrow(),
                    who,
                    set: u16::MAX,
                    why,
                });
                let result = execute(&mut cx);
                if let Some(error) = cx.unanswered.into_inner().or(result.err()) {
                    self.store.fail(error);
                }
            }
        }
    }

    /// Returns how much the base changed. A modifier on an attribute that the actor lacks is skipped.
    #[inline(always)]
    fn execute_modifier(
        &mut self,
        who: ActorIndex,
        (info, position): (&AttributeInfo, Option<usize>),
        op: ModifierOp,
        mut magnitude: f32,
        why: &WriteCause<'_>,
    ) -> f32 {
        let hooks = &info.def.hooks;
        let Some(position) = position.filter(|_| self.store.fault.is_none()) else {
            cold_path();
            return 0.0;
        };
        let mut old = self.slot(position);
        if hooks.before_execute.is_some() {
            let Some(Some(said)) = self.hook(&hooks.before_execute, who, info, why, magnitude)
            else {
                cold_path();
                return 0.0;
            };
            (magnitude, old) = (said, self.slot(position));
        }
        // A magnitude that is not finite must give a base that is not, as a sum does by itself.
        let new = match op {
            ModifierOp::Add => old.base + magnitude,
            _ if magnitude.is_finite() => op.execute(old.base, magnitude),
            _ => f32::NAN,
        };
        let change = self.set_base(who, info, (position, old), new, why) - old.base;
        if old.base.is_nan() {
            cold_path();
            // It is hidden from this client. Only a hook could make that matter to what is not.
            if hooks.after_execute.is_some() {
                self.store.unpredictable.raise_for(info.place.id);
            }
            return 0.0;
        }

        if hooks.after_execute.is_some() && self.store.fault.is_none() {
            self.after(&hooks.after_execute, who, info, why, change);
        }
        if info.def.meta {
            self.clear_meta(position);
        }
        change
    }
}

/// Marks the [`HookCx`] of an [`Execution`](crate::Execution).
#[non_exhaustive]
pub struct Executing;

/// What an [`Execution`](crate::Execution) can do: all that a hook can, and read its captures and
/// execute modifiers.
pub type ExecutionCx<'a> = HookCx<'a, Executing>;

impl ExecutionCx<'_> {
    fn acting(&self) -> &Acting<'_> {
        self.raw
            .why
            .acting()
            .expect("an execution's context is made only while its effect executes")
    }

    fn calc(&self) -> CalcCx<'_> {
        self.raw
            .run
            .view()
            .calc(self.raw.who, self.acting().def, self.acting().spec)
    }

    /// The spec that is being executed.
    pub fn spec(&self) -> &Spec {
        self.acting().spec
    }

    /// The effect's stacks. Unlike modifiers, an execution counts them itself.
    pub fn stacks(&self) -> u32 {
        self.acting().stacks
    }

    /// How much of a period this is: 1, except for a [partial last period](crate::Effect::partial_last_period).
    pub fn share(&self) -> f32 {
        self.acting().share
    }

    /// The value of one of the execution's declared captures.
    pub fn captured(&self, capture: Capture) -> Result<f32, Error> {
        self.calc().captured(capture)
    }

    /// A caller-set value. A missing one is an error that names it.
    pub fn caller_value(&self, tag: Tag) -> Result<f32, Error> {
        self.calc().caller_value(tag)
    }

    /// A registered curve's value at the spec's level.
    pub fn curve(&self, curve: CurveId) -> Result<f32, Error> {
        self.calc().curve(curve)
    }

    /// Whether the source had one of the execution's declared `SOURCE_TAGS` when the spec was captured.
    ///
    /// If the tag is not declared, or the source was gone before anything recorded it, this gives
    /// `false`, and the execution fails and is undone whatever it returns.
    pub fn source_had(&self, tag: Tag) -> bool {
        let had = self.calc().source_had(tag, false);
        had.map_err(|error| self.unanswered.set(error))
            .unwrap_or(false)
    }

    /// Executes a modifier on the target at once, with all its hooks, and returns how much the base
    /// really changed. An attribute that the target lacks is skipped.
    pub fn modify(
        &mut self,
        attribute: Attribute,
        op: ModifierOp,
        magnitude: f32,
    ) -> Result<f32, Error> {
        let RawHookCx { run, who, why, .. } = &mut self.raw;
        let found = match run.writable(run.schema, *who, attribute) {
            Ok((info, position)) => (info, Some(position)),
            Err(Error::Missing { .. }) => return Ok(0.0),
            Err(error) => return Err(error),
        };
        let change = run.execute_modifier(*who, found, op, magnitude, why);
        run.store.check_fault().map(|()| change)
    }

    /// Executes a modifier that adds.
    pub fn add(&mut self, attribute: Attribute, amount: f32) -> Result<f32, Error> {
        self.modify(attribute, ModifierOp::Add, amount)
    }
}
