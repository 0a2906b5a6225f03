//! All that an ability declares apart from its code. The derive generates these calls.

use serde::Serialize;

use super::{Ability, Cost, CostInfo, Exclusive, Instancing, NetPolicy, Security, Trigger};
use crate::effect::{Magnitude, Timing};
use crate::id::{Attribute, EffectId, Tag};
use crate::montage::MontageControl;
use crate::payload::AnyPayload;
use crate::time::Span;

/// An ability's tags, requirements, triggers, cost, cooldown and policies.
///
/// `#[derive(Ability)]` writes one; [`SchemaBuilder::tune`](crate::SchemaBuilder::tune) changes it,
/// for instance from a data file. Setting a list of tags replaces that list.
#[derive(Clone, Debug, Default, Serialize)]
#[must_use]
pub struct AbilityDef {
    pub(crate) tags: Vec<Tag>,
    pub(crate) owned_tags: Vec<Tag>,
    pub(crate) requires: Vec<Tag>,
    pub(crate) blocked_by: Vec<Tag>,
    pub(super) source_requires: Vec<Tag>,
    pub(super) source_blocked_by: Vec<Tag>,
    pub(super) target_requires: Vec<Tag>,
    pub(super) target_blocked_by: Vec<Tag>,
    pub(crate) blocks: Vec<Tag>,
    pub(super) cancels: Vec<Tag>,
    pub(super) cancelled_by: Vec<Tag>,
    pub(crate) triggers: Vec<Trigger>,
    pub(super) costs: Vec<(Attribute, Magnitude)>,
    pub(crate) cost_effects: Vec<EffectId>,
    pub(super) custom_costs: Vec<CostInfo>,
    pub(super) cooldown: Option<Timing>,
    pub(super) cooldown_tag: Option<Tag>,
    pub(crate) cooldown_effects: Vec<EffectId>,
    pub(super) charges: Option<u32>,
    pub(super) input: Option<u32>,
    pub(super) input_buffer: Option<Span>,
    pub(crate) instancing: Instancing,
    pub(crate) retriggerable: bool,
    pub(super) uncancellable: bool,
    pub(crate) exclusive: Option<Exclusive>,
    pub(crate) net: NetPolicy,
    pub(super) security: Option<Security>,
    pub(crate) ignore_client_cancel: bool,
    pub(super) config: AnyPayload,
    // Left out at its default, so that a schema which does not use it has the hash that its saves hold.
    #[serde(skip_serializing_if = "MontageControl::is_default")]
    pub(crate) montage_control: MontageControl,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) extra_charges: Option<Attribute>,
    // The effect that its cooldown becomes has this in its hash.
    #[serde(skip)]
    pub(super) remeasured: bool,
}

macro_rules! tag_lists {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, tags: impl IntoIterator<Item = Tag>) -> Self {
            self.$name = tags.into_iter().collect();
            self
        }
    )*};
}

impl AbilityDef {
    /// An ability that is free, always ready, one at a time and predicted.
    pub fn new() -> Self {
        Self::default()
    }

    tag_lists! {
        /// Tags that describe it, by which it is activated, blocked and cancelled.
        tags;
        /// Tags that the owner holds while it runs.
        owned_tags;
        /// The owner must have all of these.
        requires;
        /// The owner must have none of these.
        blocked_by;
        /// The instigator of its event must have all of these.
        source_requires;
        /// The instigator of its event must have none of these.
        source_blocked_by;
        /// The target of its event must have all of these.
        target_requires;
        /// The target of its event must have none of these.
        target_blocked_by;
        /// Abilities with any of these cannot start while it runs.
        blocks;
        /// Abilities with any of these are cancelled when it starts.
        cancels;
        /// It is cancelled when the owner gains any of these.
        cancelled_by;
    }

    /// Adds something that starts it.
    pub fn trigger(mut self, trigger: Trigger) -> Self {
        self.triggers.push(trigger);
        self
    }

    /// Adds an amount of an attribute to what it costs.
    pub fn cost(mut self, attribute: Attribute, amount: impl Into<Magnitude>) -> Self {
        self.costs.push((attribute, amount.into()));
        self
    }

    /// Adds an instant effect to what it costs.
    pub fn cost_effect(mut self, effect: EffectId) -> Self {
        self.cost_effects.push(effect);
        self
    }

    /// Adds a cost on the game's own state.
    pub fn custom_cost<C: Cost>(mut self) -> Self {
        self.custom_costs.push(CostInfo::of::<C>());
        self
    }

    /// Drops its costs in attributes and effects, so that others can replace them. Custom costs stay.
    pub fn without_costs(mut self) -> Self {
        self.costs = Vec::new();
        self.cost_effects = Vec::new();
        self
    }

    /// Puts one setting back to its default, so that a data file replaces it instead of adding to it.
    #[doc(hidden)]
    pub fn __reset(mut self, setting: &str) -> Self {
        match setting {
            "triggers" => self.triggers.clear(),
            "cost" => self.costs.clear(),
            "cost_effects" => self.cost_effects.clear(),
            "custom_costs" => self.custom_costs.clear(),
            "cooldown_effects" => self.cooldown_effects.clear(),
            "retriggerable" => self.retriggerable = false,
            "uncancellable" => self.uncancellable = false,
            "ignore_client_cancel" => self.ignore_client_cancel = false,
            "exclusive" => self.exclusive = None,
            "remeasured" => self.remeasured = false,
            _ => {}
        }
        self
    }

    /// Gives it a cooldown: a timed effect named `Ability.cooldown`, which grants the tag
    /// `Cooldown.Ability`. One that works out at zero or less is skipped.
    pub fn cooldown(mut self, cooldown: impl Into<Timing>) -> Self {
        self.cooldown = Some(cooldown.into());
        self
    }

    /// The tag that its [`cooldown`](Self::cooldown) grants and checks. Abilities that name the same one share it.
    pub fn cooldown_tag(mut self, tag: Tag) -> Self {
        self.cooldown_tag = Some(tag);
        self
    }

    /// Adds a lasting effect as a cooldown, such as a global one. The tags that it grants are checked.
    pub fn cooldown_effect(mut self, effect: EffectId) -> Self {
        self.cooldown_effects.push(effect);
        self
    }

    /// Lets it be used this many times in a row. Each [`cooldown`](Self::cooldown) returns one use.
    pub fn charges(mut self, charges: u32) -> Self {
        self.charges = Some(charges);
        self
    }

    /// Adds the whole part of one of the owner's attributes to its [`charges`](Self::charges). The
    /// attribute is read [for a hit](crate::Capture::for_hit) with the ability's tags. A charge that
    /// is gained starts empty.
    pub fn extra_charges(mut self, attribute: Attribute) -> Self {
        self.extra_charges = Some(attribute);
        self
    }

    /// Has each of its charges work out its cooldown when it begins to return, and not when it is spent.
    pub fn remeasured(mut self) -> Self {
        self.remeasured = true;
        self
    }

    /// The input that its grants are bound to, unless they say otherwise.
    pub fn input(mut self, input: u32) -> Self {
        self.input = Some(input);
        self
    }

    /// Remembers a press that came too early for this long, both ends included.
    pub fn input_buffer(mut self, span: Span) -> Self {
        self.input_buffer = Some(span);
        self
    }

    /// How much state it keeps.
    pub fn instancing(self, instancing: Instancing) -> Self {
        Self { instancing, ..self }
    }

    /// Lets a second activation end the running one, instead of being refused.
    pub fn retriggerable(mut self) -> Self {
        self.retriggerable = true;
        self
    }

    /// Starts it unable to be cancelled. Revoking, despawning and a new avatar still end it.
    pub fn uncancellable(mut self) -> Self {
        self.uncancellable = true;
        self
    }

    /// Puts it in the actor's exclusive group.
    pub fn exclusive(mut self, exclusive: Exclusive) -> Self {
        self.exclusive = Some(exclusive);
        self
    }

    /// Where it runs.
    pub fn net(self, net: NetPolicy) -> Self {
        Self { net, ..self }
    }

    /// What a client may ask the server to do with it.
    pub fn security(mut self, security: Security) -> Self {
        self.security = Some(security);
        self
    }

    /// Has the server run it to its end even if the client cancels.
    pub fn ignore_client_cancel(mut self) -> Self {
        self.ignore_client_cancel = true;
        self
    }

    /// How far the owner's client may steer the montages that it plays.
    pub fn montage_control(self, montage_control: MontageControl) -> Self {
        Self {
            montage_control,
            ..self
        }
    }

    /// The values that its grants start with, instead of `A::default()`.
    pub fn configure<A: Ability>(self, values: &A) -> Self {
        Self {
            config: super::steps::configuration(A::ID.name, values),
            ..self
        }
    }
}

/// Rules for every ability that has a tag, so that each need not list them.
#[derive(Clone, Debug)]
#[must_use]
pub struct TagRelation {
    pub(crate) tag: Tag,
    pub(super) blocks: Vec<Tag>,
    pub(super) cancels: Vec<Tag>,
    pub(super) requires: Vec<Tag>,
    pub(super) blocked_by: Vec<Tag>,
    pub(super) cancelled_by: Vec<Tag>,
}

impl TagRelation {
    /// Rules for the abilities that have this tag, or a descendant of it.
    pub fn new(tag: Tag) -> Self {
        let (blocks, cancels, requires, blocked_by, cancelled_by) = Default::default();
        Self {
            tag,
            blocks,
            cancels,
            requires,
            blocked_by,
            cancelled_by,
        }
    }

    tag_lists! {
        /// They block abilities with any of these.
        blocks;
        /// They cancel abilities with any of these.
        cancels;
        /// Their owner must have all of these.
        requires;
        /// Their owner must have none of these.
        blocked_by;
        /// They are cancelled when their owner gains any of these.
        cancelled_by;
    }
}
