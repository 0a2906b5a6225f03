//! Tags that an actor holds while an attribute is past a threshold.
//!
//! Nothing else may grant such a tag, so its granted count says whether the threshold was met when
//! last looked at, and no other state is needed.

use serde::Serialize;

use crate::handle::ActorIndex;
use crate::id::{Attribute, Tag};
use crate::runtime::{ActorRef, Run};
use crate::schema::{Checker, SchemaData};
use crate::tag::Holding;

/// A condition on an attribute's current value, for [`SchemaBuilder::tag_while`](crate::SchemaBuilder::tag_while).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[must_use]
pub struct Threshold {
    attribute: Attribute,
    limit: f32,
    at_most: bool,
    of: Option<Attribute>,
}

impl Threshold {
    /// The attribute is at or below a limit.
    pub const fn at_most(attribute: Attribute, limit: f32) -> Self {
        Self {
            attribute,
            limit,
            at_most: true,
            of: None,
        }
    }

    /// The attribute is at or above a limit.
    pub const fn at_least(attribute: Attribute, limit: f32) -> Self {
        Self {
            at_most: false,
            ..Self::at_most(attribute, limit)
        }
    }

    /// Compares its share of another attribute instead. The share of nothing is 0.
    pub const fn of(self, whole: Attribute) -> Self {
        Self {
            of: Some(whole),
            ..self
        }
    }

    pub(crate) fn attributes(&self) -> impl Iterator<Item = Attribute> {
        [self.attribute].into_iter().chain(self.of)
    }

    pub(crate) fn check(&self, checker: &mut Checker<'_>) {
        for attribute in self.attributes() {
            if checker
                .attribute(attribute)
                .is_some_and(|info| info.def.meta)
            {
                checker.fault("has a threshold on a meta attribute, which rests at zero");
            }
        }
        if !self.limit.is_finite() {
            checker.fault("has a threshold that is NaN or infinite");
        }
    }

    /// `None` if a client cannot know. An actor that lacks an attribute does not meet it.
    fn is_met(&self, actor: ActorRef<'_>) -> Option<bool> {
        let read = |attribute| {
            Some(
                actor
                    .values()
                    .get(actor.view.schema.attributes.find(attribute)?)?
                    .current,
            )
        };
        let (Some(value), Some(whole)) = (read(self.attribute), self.of.map_or(Some(1.0), read))
        else {
            return Some(false);
        };
        let share = if whole == 0.0 { 0.0 } else { value / whole };
        (!share.is_nan()).then_some(if self.at_most {
            share <= self.limit
        } else {
            share >= self.limit
        })
    }

    fn describe(&self, schema: &SchemaData) -> String {
        let name = |attribute| {
            schema
                .attributes
                .lookup(attribute)
                .map_or("", |info| info.attribute.name())
        };
        let whole = self
            .of
            .map(|whole| format!(" of {}", name(whole)))
            .unwrap_or_default();
        let side = if self.at_most { "most" } else { "least" };
        format!(
            "{} is at {side} {}{whole}",
            name(self.attribute),
            self.limit
        )
    }
}

impl ActorRef<'_> {
    /// The threshold by which it holds a tag, in words.
    pub(crate) fn threshold_for(self, tag: Tag) -> Option<String> {
        let mut all = self.view.schema.thresholds.iter();
        let (_, met) =
            all.find(|(own, threshold)| *own == tag && threshold.is_met(self) == Some(true))?;
        Some(met.describe(self.view.schema))
    }

    /// Whether any of the thresholds of one tag is met.
    fn meets_any(self, thresholds: &[(Tag, Threshold)]) -> Option<bool> {
        let mut each = thresholds
            .iter()
            .map(|(_, threshold)| threshold.is_met(self));
        let unknown = each.clone().any(|met| met.is_none());
        if each.any(|met| met == Some(true)) {
            Some(true)
        } else {
            (!unknown).then_some(false)
        }
    }
}

impl Run<'_> {
    pub(crate) fn follow_thresholds(&mut self, who: ActorIndex) {
        for thresholds in self.schema.thresholds.chunk_by(|a, b| a.0 == b.0) {
            let actor = self.view().actor_at(who);
            if let (Some(tag), Some(met)) = (
                self.schema.tags.find(thresholds[0].0),
                actor.meets_any(thresholds),
            ) {
                let held = actor.holds_as(tag, Holding::Granted);
                if met != (held > 0) {
                    self.change_tag(who, tag, Holding::Granted, i64::from(met) - i64::from(held));
                }
            }
        }
    }

    /// The same for an actor that is being restored, with no events.
    pub(super) fn restore_thresholds(&mut self, who: ActorIndex) {
        for thresholds in self.schema.thresholds.chunk_by(|a, b| a.0 == b.0) {
            if self.view().actor_at(who).meets_any(thresholds) == Some(true) {
                self.restore_tags(who, &[thresholds[0].0], Holding::Granted);
            }
        }
    }
}
