//! How a value came about.

use std::fmt;

use super::for_hit::HitContext;
use crate::attribute::{Mod, ModifierOp, Place, aggregate, strongest};
use crate::error::Error;
use crate::handle::{ActorId, EffectHandle};
use crate::id::{Attribute, EffectId, Tag};
use crate::name::Named;
use crate::runtime::ActorRef;

/// Why a modifier does not count at the moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Silence {
    /// Its effect's ongoing requirement, which `needs` these tags, fails.
    #[non_exhaustive]
    Inhibited { needs: String },
    /// It `needs` tags that the source did not have.
    #[non_exhaustive]
    SourceTags { needs: String },
    /// It `needs` tags that the target does not have.
    #[non_exhaustive]
    TargetTags { needs: String },
    /// It counts only for a hit that has the tags it `needs`.
    #[non_exhaustive]
    HitTags { needs: String },
    /// It counts only against an opponent who has the tags it `needs`.
    #[non_exhaustive]
    OpponentTags { needs: String },
    /// Another in its group, from the effect `than`, is stronger.
    #[non_exhaustive]
    Weaker { than: Named<EffectId> },
    /// An override from the effect `by` replaces the result that it is part of.
    #[non_exhaustive]
    Overridden { by: Named<EffectId> },
}

impl fmt::Display for Silence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inhibited { needs } => write!(f, "inhibited, needs {needs}"),
            Self::SourceTags { needs } => write!(f, "the source needs {needs}"),
            Self::TargetTags { needs } => write!(f, "the target needs {needs}"),
            Self::HitTags { needs } => write!(f, "the hit needs {needs}"),
            Self::OpponentTags { needs } => write!(f, "the opponent needs {needs}"),
            Self::Weaker { than } => write!(f, "{than} is stronger"),
            Self::Overridden { by } => write!(f, "{by} overrides it"),
        }
    }
}

/// One lasting modifier in an [`Explanation`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// The effect that it is part of.
    pub effect: Named<EffectId>,
    /// That effect on this actor.
    pub handle: EffectHandle,
    /// Who applied it.
    pub source: Option<ActorId>,
    /// What it does.
    pub op: ModifierOp,
    /// By how much, with its stacks counted.
    pub magnitude: f32,
    /// Its channel.
    pub channel: u8,
    /// The formula that gave its magnitude, if one did.
    pub formula: Option<String>,
    /// Its effect's stacks.
    pub stacks: u32,
    /// Why it does not count, if it does not.
    pub off: Option<Silence>,
}

/// An attribute's value, modifier by modifier. Its `Display` is the same as text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The attribute.
    pub attribute: Named<Attribute>,
    /// Its base value.
    pub base: f32,
    /// The formula that its base is derived by, if it is one in text.
    pub formula: Option<String>,
    /// The attributes that the base is derived from, with their values.
    pub inputs: Vec<(Named<Attribute>, f32)>,
    /// Its lasting modifiers, in the order in which they combine. A client has only the effects it is sent.
    pub modifiers: Vec<Contribution>,
    /// What those make of the base, before hooks and bounds.
    pub unbounded: f32,
    /// Its minimum now.
    pub min: Option<f32>,
    /// Its maximum now.
    pub max: Option<f32>,
    starts_full: bool,
    /// Its current value, or its value for the hit.
    pub current: f32,
}

impl ActorRef<'_> {
    /// How an attribute's current value came about.
    pub fn explain(self, attribute: Attribute) -> Result<Explanation, Error> {
        self.explained(attribute, None)
    }

    /// How an attribute's value [for a hit](crate::Capture::for_hit) with these tags comes about.
    pub fn explain_for(
        self,
        attribute: Attribute,
        tags: &[Tag],
        opponent: Option<ActorId>,
    ) -> Result<Explanation, Error> {
        let tree = &self.view.schema.tags;
        tags.iter().try_for_each(|&tag| tree.id(tag).map(drop))?;
        let opponent = opponent.map(|actor| self.view.actor(actor)).transpose()?;
        let has = |wanted, exact| tree.lists(tags, wanted, exact);
        self.explained(
            attribute,
            Some(HitContext {
                has: &has,
                opponent,
            }),
        )
    }

    fn explained(
        self,
        attribute: Attribute,
        hit: Option<HitContext<'_>>,
    ) -> Result<Explanation, Error> {
        self.reveal();
        let (slot, table) = (self.slot(attribute)?, &self.view.schema.attributes);
        let info = table.lookup(attribute)?;
        let all = self.state.effects.mods().of(info.place.id);
        let mut mods = all.ordered();
        let for_hit = hit.filter(|&hit| self.switch_on_for(hit, mods.to_mut()));
        let mods = &*mods;
        let winners = strongest(mods);
        let (min, max) = info.bounds(self.values());
        let input = |&place: &Place| {
            Some((
                table.info(place.id).attribute.clone(),
                self.values().get(place)?.current,
            ))
        };
        Ok(Explanation {
            attribute: info.attribute.clone(),
            base: slot.base,
            formula: info.def.text_formula().map(ToString::to_string),
            inputs: info
                .inputs
                .iter()
                .filter_map(input)
                .filter(|(_, value)| !value.is_nan())
                .collect(),
            modifiers: (0..mods.len())
                .filter_map(|i| self.contribution(mods, &winners, i, hit))
                .collect(),
            unbounded: for_hit
                .map_or_else(|| all.combine(slot.base), |_| aggregate(mods, slot.base)),
            starts_full: info.def.starts_full,
            min: min.is_finite().then_some(min),
            max: max.is_finite().then_some(max),
            current: for_hit
                .and_then(|hit| self.value_for(info.place, hit))
                .unwrap_or(slot.current),
        })
    }

    fn contribution(
        self,
        mods: &[Mod],
        winners: &[usize],
        i: usize,
        hit: Option<HitContext<'_>>,
    ) -> Option<Contribution> {
        let (schema, m) = (self.view.schema, &mods[i]);
        let effect = self.effect_in(m.slot)?;
        let (def, active) = (effect.def(), effect.active);
        let modifier = def.modifiers.get(usize::from(m.index))?;
        let counts = |j: &usize| mods[*j].on && (mods[*j].group == 0 || winners.contains(j));
        let name = |j: usize| Some(self.effect_in(mods[j].slot)?.def().id.clone());
        let last_override = (0..mods.len())
            .filter(counts)
            .rfind(|&j| mods[j].op == ModifierOp::Override);
        let off = if active.inhibited {
            Some(Silence::Inhibited {
                needs: def.ongoing.describe(&schema.tags),
            })
        } else if !active.spec.source_passes(&modifier.if_source) {
            Some(Silence::SourceTags {
                needs: modifier.if_source.describe(&schema.tags),
            })
        } else if let Some(unsuited) = modifier.unsuited(hit, self.view) {
            Some(unsuited)
        } else if !m.on {
            Some(Silence::TargetTags {
                needs: modifier.if_target.describe(&schema.tags),
            })
        } else if !counts(&i) {
            Some(Silence::Weaker {
                than: name(*winners.iter().find(|&&j| mods[j].group == m.group)?)?,
            })
        } else if let Some(j) = last_override.filter(|&j| j != i && mods[j].channel >= m.channel) {
            Some(Silence::Overridden { by: name(j)? })
        } else {
            None
        };
        Some(Contribution {
            effect: def.id.clone(),
            handle: effect.handle(),
            source: active.spec.source,
            op: m.op,
            magnitude: m.magnitude,
            channel: m.channel,
            formula: modifier.magnitude.as_formula().map(ToString::to_string),
            stacks: active.stacks,
            off,
        })
    }
}

impl fmt::Display for Contribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let magnitude = self.magnitude;
        match self.op {
            ModifierOp::Add => write!(f, "{magnitude:+}"),
            ModifierOp::MultiplyAdditive => write!(f, "x{magnitude}"),
            ModifierOp::DivideAdditive => write!(f, "/{magnitude}"),
            ModifierOp::MultiplyCompound => write!(f, "x{magnitude} compound"),
            ModifierOp::AddFinal => write!(f, "{magnitude:+} final"),
            ModifierOp::Override => write!(f, "={magnitude}"),
        }?;
        write!(f, " from {}", self.effect)?;
        if let Some(formula) = &self.formula {
            write!(f, " as `{formula}`")?;
        }
        if self.stacks > 1 {
            write!(f, " ({} stacks)", self.stacks)?;
        }
        if let Some(source) = self.source {
            write!(f, " by {source}")?;
        }
        if self.channel > 0 {
            write!(f, " in channel {}", self.channel)?;
        }
        self.off
            .as_ref()
            .map_or(Ok(()), |why| write!(f, ", off: {why}"))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.attribute, self.current)?;
        if self.starts_full {
            f.write_str(" (starts full)")?;
        }
        if self.modifiers.is_empty() && self.inputs.is_empty() && self.base == self.current {
            return Ok(());
        }
        write!(f, "\n  base {}", self.base)?;
        if let Some(formula) = &self.formula {
            write!(f, " as `{formula}`")?;
        }
        for (i, (input, value)) in self.inputs.iter().enumerate() {
            write!(
                f,
                "{} {input} = {value}",
                if i == 0 { ", from" } else { "," }
            )?;
        }
        self.modifiers
            .iter()
            .try_for_each(|modifier| write!(f, "\n  {modifier}"))?;
        match self.current {
            current if current == self.unbounded => Ok(()),
            current if Some(current) == self.max => {
                write!(f, "\n  {} is held to the maximum", self.unbounded)
            }
            current if Some(current) == self.min => {
                write!(f, "\n  {} is held to the minimum", self.unbounded)
            }
            _ => write!(
                f,
                "\n  {} is changed by a hook, or by effects not sent here",
                self.unbounded
            ),
        }
    }
}
