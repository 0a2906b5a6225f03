//! The definition of an effect.

use serde::{Deserialize, Serialize};

use super::{
    Calculation, EffectQuery, Execution, Interceptor, Magnitude, Modifier, Registered, Requirement,
    Stacking, Timing,
};
use crate::attribute::ModifierOp;
use crate::id::{AbilityId, Attribute, EffectId, Tag};
use crate::tag::TagQuery;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Lifetime {
    #[default]
    Instant,
    Timed(Timing),
    Infinite,
}

/// What a period does when its effect's ongoing requirement passes again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Resume {
    /// Keeps its old rhythm.
    #[default]
    Keep,
    /// Starts again.
    Reset,
    /// Executes at once and starts again.
    Execute,
}

/// What becomes of an ability when the effect that granted it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OnRemoval {
    /// It is cancelled and revoked.
    #[default]
    Cancel,
    /// It is revoked once it is not running.
    Finish,
    /// It stays granted.
    Keep,
}

/// An ability that an effect grants, at the effect's level. An [`AbilityId`] converts into one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct EffectGrant {
    pub(crate) ability: AbilityId,
    pub(crate) input: Option<u32>,
    pub(crate) activate: bool,
    pub(crate) on_removal: OnRemoval,
}

impl EffectGrant {
    /// Grants the ability, and cancels it when the effect ends.
    pub fn new(ability: AbilityId) -> Self {
        Self {
            ability,
            input: None,
            activate: false,
            on_removal: OnRemoval::Cancel,
        }
    }

    /// Binds it to an input.
    pub fn input(self, input: u32) -> Self {
        Self {
            input: Some(input),
            ..self
        }
    }

    /// Starts it as soon as it is granted.
    pub fn activate(self) -> Self {
        Self {
            activate: true,
            ..self
        }
    }

    /// What becomes of it when the effect ends.
    pub fn on_removal(self, on_removal: OnRemoval) -> Self {
        Self { on_removal, ..self }
    }
}

impl From<AbilityId> for EffectGrant {
    fn from(ability: AbilityId) -> Self {
        Self::new(ability)
    }
}

/// What an effect does: shared data, registered once with
/// [`SchemaBuilder::effect`](crate::SchemaBuilder::effect) and applied by its id.
///
/// ```
/// # use gas_core::prelude::*;
/// # tags! { mod tag { State.Burning, Cue.Fire } }
/// # #[derive(AttributeSet)] struct Vitals { health: f32 }
/// let burning = Effect::timed(secs(5.0))
///     .period(secs(1.0))
///     .add(Vitals::HEALTH, -5.0)
///     .grants([tag::STATE_BURNING])
///     .cue(tag::CUE_FIRE);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Effect {
    pub(crate) lifetime: Lifetime,
    pub(crate) period: Option<Timing>,
    pub(crate) execute_on_apply: bool,
    pub(crate) partial_last_period: bool,
    pub(crate) on_resume: Resume,
    pub(crate) modifiers: Vec<Modifier>,
    pub(crate) executions: Vec<Calculation>,
    pub(crate) tags: Vec<Tag>,
    pub(crate) grants: Vec<Tag>,
    pub(crate) blocks: Vec<Tag>,
    pub(crate) cancels: Vec<Tag>,
    pub(crate) cues: Vec<Tag>,
    pub(crate) chance: Option<Magnitude>,
    pub(crate) requires: TagQuery,
    pub(crate) ongoing: TagQuery,
    pub(crate) removed_by: TagQuery,
    pub(crate) paused_by: TagQuery,
    pub(crate) requirements: Vec<Calculation>,
    pub(crate) immune_to: Vec<EffectQuery>,
    pub(crate) interceptors: Vec<Calculation>,
    pub(crate) displaces: Vec<EffectQuery>,
    pub(crate) on_apply: Vec<EffectId>,
    pub(crate) on_expire: Vec<EffectId>,
    pub(crate) on_early_removal: Vec<EffectId>,
    /// The linked effects that those three lists cannot hold.
    pub(crate) links: Vec<(super::Moment, super::Side, EffectId)>,
    pub(crate) sends: Vec<(Tag, super::Side)>,
    pub(crate) ends_with_source: bool,
    pub(crate) ends_with_ability: bool,
    pub(crate) stacking: Option<Stacking>,
    pub(crate) abilities: Vec<EffectGrant>,
}

impl Effect {
    /// An effect that changes base values once and is over.
    pub fn instant() -> Self {
        Self::default()
    }

    /// An effect that lasts for a time.
    pub fn timed(duration: impl Into<Timing>) -> Self {
        Self {
            lifetime: Lifetime::Timed(duration.into()),
            ..Self::default()
        }
    }

    /// An effect that lasts until it is removed.
    pub fn infinite() -> Self {
        Self {
            lifetime: Lifetime::Infinite,
            ..Self::default()
        }
    }

    /// Executes it as if instant once every period, instead of modifying current values.
    /// An execution due exactly at the end still happens.
    pub fn period(self, period: impl Into<Timing>) -> Self {
        Self {
            period: Some(period.into()),
            ..self
        }
    }

    /// Also executes a periodic effect when it is first applied.
    pub fn execute_on_apply(self) -> Self {
        Self {
            execute_on_apply: true,
            ..self
        }
    }

    /// On expiry, executes the share of a period that has passed since the last execution.
    pub fn partial_last_period(self) -> Self {
        Self {
            partial_last_period: true,
            ..self
        }
    }

    /// What the period does when the [`ongoing`](Self::ongoing) requirement passes again.
    pub fn on_resume(self, on_resume: Resume) -> Self {
        Self { on_resume, ..self }
    }

    /// Adds a modifier.
    pub fn modifier(mut self, modifier: Modifier) -> Self {
        self.modifiers.push(modifier);
        self
    }

    /// Adds a [`ModifierOp::Add`] modifier.
    pub fn add(self, attribute: Attribute, magnitude: impl Into<Magnitude>) -> Self {
        self.modifier(Modifier::new(attribute, ModifierOp::Add, magnitude))
    }

    /// Adds a [`ModifierOp::MultiplyAdditive`] modifier.
    pub fn multiply(self, attribute: Attribute, magnitude: impl Into<Magnitude>) -> Self {
        self.modifier(Modifier::new(
            attribute,
            ModifierOp::MultiplyAdditive,
            magnitude,
        ))
    }

    /// Adds a [`ModifierOp::MultiplyCompound`] modifier.
    pub fn compound(self, attribute: Attribute, magnitude: impl Into<Magnitude>) -> Self {
        self.modifier(Modifier::new(
            attribute,
            ModifierOp::MultiplyCompound,
            magnitude,
        ))
    }

    /// Adds a [`ModifierOp::Override`] modifier.
    pub fn set(self, attribute: Attribute, magnitude: impl Into<Magnitude>) -> Self {
        self.modifier(Modifier::new(attribute, ModifierOp::Override, magnitude))
    }

    /// Runs the game's own execution after the modifiers of an instant or periodic effect.
    pub fn execute<E: Execution>(mut self) -> Self {
        self.executions.push(Registered::execution::<E>().into());
        self
    }

    /// Runs an execution registered with [`SchemaBuilder::execution`](crate::SchemaBuilder::execution).
    pub fn execute_named(mut self, name: &str) -> Self {
        self.executions.push(Calculation::named(name));
        self
    }

    /// Adds tags that describe the effect, for queries. The target does not hold them.
    pub fn tags(mut self, tags: impl IntoIterator<Item = Tag>) -> Self {
        self.tags.extend(tags);
        self
    }

    /// Adds tags that the target holds while the effect is active.
    pub fn grants(mut self, tags: impl IntoIterator<Item = Tag>) -> Self {
        self.grants.extend(tags);
        self
    }

    /// Keeps the target's abilities with any of these tags from activating while it is active.
    pub fn blocks(mut self, tags: impl IntoIterator<Item = Tag>) -> Self {
        self.blocks.extend(tags);
        self
    }

    /// Cancels the target's running abilities with any of these tags when it takes effect.
    pub fn cancels(mut self, tags: impl IntoIterator<Item = Tag>) -> Self {
        self.cancels.extend(tags);
        self
    }

    /// Adds a cue, which lasts as long as the effect is active and fires on each execution.
    pub fn cue(mut self, tag: Tag) -> Self {
        self.cues.push(tag);
        self
    }

    /// The chance that it applies, from 0 to 1.
    pub fn chance(self, chance: impl Into<Magnitude>) -> Self {
        Self {
            chance: Some(chance.into()),
            ..self
        }
    }

    /// Applies only if the target's tags pass the query.
    pub fn requires(self, query: impl Into<TagQuery>) -> Self {
        Self {
            requires: self.requires.and(query),
            ..self
        }
    }

    /// Is active only while the target's tags pass the query. Otherwise it stays and its time
    /// runs, but its modifiers, tags, cues and executions are off.
    pub fn ongoing(self, query: impl Into<TagQuery>) -> Self {
        Self {
            ongoing: self.ongoing.and(query),
            ..self
        }
    }

    /// Ends when the target's tags pass the query, and does not apply while they do.
    pub fn removed_by(self, query: impl Into<TagQuery>) -> Self {
        let removed_by = if self.removed_by.is_empty() {
            query.into()
        } else {
            TagQuery::any([self.removed_by, query.into()])
        };
        Self { removed_by, ..self }
    }

    /// Stops its clock while the target's tags pass the query. It stays active, but no time runs
    /// and no period comes, except by [`EffectEdit::advance`](crate::EffectEdit::advance).
    pub fn paused_by(self, query: impl Into<TagQuery>) -> Self {
        Self {
            paused_by: query.into(),
            ..self
        }
    }

    /// Stops its clock for good, so that it ages only by [`EffectEdit::advance`](crate::EffectEdit::advance),
    /// such as on each of its bearer's turns.
    pub fn paused(self) -> Self {
        self.paused_by(TagQuery::all([] as [Tag; 0]))
    }

    /// Applies only if the game's own requirement passes.
    pub fn requirement<R: Requirement>(mut self) -> Self {
        self.requirements
            .push(Registered::requirement::<R>().into());
        self
    }

    /// Applies only if a requirement registered with
    /// [`SchemaBuilder::requirement`](crate::SchemaBuilder::requirement) passes.
    pub fn requirement_named(mut self, name: &str) -> Self {
        self.requirements.push(Calculation::named(name));
        self
    }

    /// Makes the target immune to matching effects while it is active.
    pub fn immune_to(mut self, query: EffectQuery) -> Self {
        self.immune_to.push(query);
        self
    }

    /// Lets the game rewrite or refuse every effect that comes to the target while it is active.
    pub fn intercept<I: Interceptor>(mut self) -> Self {
        self.interceptors
            .push(Registered::interceptor::<I>().into());
        self
    }

    /// Intercepts with what was registered with [`SchemaBuilder::interceptor`](crate::SchemaBuilder::interceptor).
    pub fn intercept_named(mut self, name: &str) -> Self {
        self.interceptors.push(Calculation::named(name));
        self
    }

    /// Removes the target's other matching effects when it applies.
    pub fn displaces(mut self, query: EffectQuery) -> Self {
        self.displaces.push(query);
        self
    }

    /// Applies a linked effect after this one, with its source, level, values and context.
    pub fn on_apply(mut self, effect: EffectId) -> Self {
        self.on_apply.push(effect);
        self
    }

    /// Applies a linked effect when this one runs out.
    pub fn on_expire(mut self, effect: EffectId) -> Self {
        self.on_expire.push(effect);
        self
    }

    /// Applies a linked effect when this one is removed before its time.
    pub fn on_early_removal(mut self, effect: EffectId) -> Self {
        self.on_early_removal.push(effect);
        self
    }

    /// Ends when its source despawns.
    pub fn ends_with_source(self) -> Self {
        Self {
            ends_with_source: true,
            ..self
        }
    }

    /// Ends when the activation that applied it ends.
    pub fn ends_with_ability(self) -> Self {
        Self {
            ends_with_ability: true,
            ..self
        }
    }

    /// Gathers applications into a stack. Without this each is separate.
    pub fn stacking(self, stacking: Stacking) -> Self {
        Self {
            stacking: Some(stacking),
            ..self
        }
    }

    /// Grants an ability for as long as the effect is on the target.
    pub fn grants_ability(mut self, grant: impl Into<EffectGrant>) -> Self {
        self.abilities.push(grant.into());
        self
    }
}
