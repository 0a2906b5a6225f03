//! Actors and events as text, for people.

use std::fmt;

use super::ActorRef;
use crate::event::Event;
use crate::id::AbilityId;
use crate::schema::{Schema, SchemaId};

/// Tags, attributes with their modifiers, effects with their time, abilities with their step or
/// why they are blocked, and what a client is predicting.
impl fmt::Display for ActorRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id())?;
        self.team()
            .iter()
            .try_for_each(|team| write!(f, ", on {team}"))?;
        if let Some((master, ends)) = self.bond() {
            write!(
                f,
                ", pet of {master}{}",
                if ends { ", with which it ends" } else { "" }
            )?;
        }
        writeln!(f, "\ntags:")?;
        for (tag, count) in self.tags() {
            let times = if count > 1 {
                format!(" x{count}")
            } else {
                String::new()
            };
            let why = match (self.threshold_for(**tag), self.loose_tag_count(**tag)) {
                (Some(threshold), _) => format!(", while {threshold}"),
                (None, 0) => String::new(),
                (None, loose) if loose == count => ", loose".into(),
                (None, loose) => format!(", {loose} loose"),
            };
            writeln!(f, "  {tag}{times}{why}")?;
        }
        match self.view.schema.history {
            crate::schema::DEFAULT_HISTORY => writeln!(f, "attributes:")?,
            ticks => writeln!(f, "attributes (history is kept for {ticks} ticks):")?,
        }
        let explanations = self.attributes().map(|(id, _)| self.explain(**id));
        for explanation in explanations.flatten() {
            for line in explanation.to_string().lines() {
                writeln!(f, "  {line}")?;
            }
        }
        writeln!(f, "effects:")?;
        self.effects()
            .try_for_each(|effect| writeln!(f, "  {effect}"))?;
        writeln!(f, "abilities:")?;
        self.grants()
            .try_for_each(|grant| writeln!(f, "  {grant}"))?;
        if self.bundles().next().is_some() {
            writeln!(f, "bundles:")?;
        }
        for (bundle, slot) in self.bundles() {
            writeln!(
                f,
                "  {bundle}{}",
                slot.map(|slot| format!(" in slot {slot}"))
                    .unwrap_or_default()
            )?;
        }
        if self.predictions().next().is_some() {
            writeln!(f, "predictions pending:")?;
        }
        for (key, ability) in self.predictions() {
            match ability.and_then(|ability| self.view.schema.abilities.find(ability.hash)) {
                Some(info) => writeln!(f, "  {key} {}", info.id)?,
                None => writeln!(f, "  {key}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for ActorRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An id of any kind.
trait Nameable {
    /// Its declared name, or failing that the id itself.
    fn name_under(&self, schema: &Schema) -> String;
}

impl<T: SchemaId + fmt::Display> Nameable for T {
    fn name_under(&self, schema: &Schema) -> String {
        let name = schema.name(*self);
        name.map_or_else(|| self.to_string(), str::to_owned)
    }
}

impl Event {
    /// One line about the event, with names from the schema. The wording may change between releases.
    pub fn describe(&self, schema: &Schema) -> String {
        let name = |id: &dyn Nameable| id.name_under(schema);
        let of = |ability: &Option<AbilityId>| {
            ability.map_or(String::new(), |id| format!(" ({})", name(&id)))
        };
        let text = match self {
            Self::Spawned { .. } => "spawned".into(),
            Self::Despawned { .. } => "despawned".into(),
            Self::AvatarChanged { avatar, .. } => match avatar {
                Some(avatar) => format!("has avatar {avatar}"),
                None => "has no avatar".into(),
            },
            Self::OwnerChanged { is_local: true, .. } => "is now driven here".into(),
            Self::OwnerChanged { .. } => "is now driven elsewhere".into(),
            Self::ReplicationChanged { mode, .. } => format!("is replicated as {mode:?}"),
            Self::CueChanged { cue, .. } => format!("cue {} changed", name(&cue.tag())),
            Self::MontageChanged { montage, .. } => format!("montage {} changed", name(montage)),
            Self::SetAdded { set, .. } => format!("gains {}", name(set)),
            Self::SetRemoved { set, .. } => format!("loses {}", name(set)),
            Self::EffectChanged { effect, .. } => format!("{} changed", name(effect)),
            Self::GrantChanged { ability, .. } => format!("{} changed", name(ability)),
            Self::BundleGranted { bundle, .. } => format!("gains {}", name(bundle)),
            Self::BundleRevoked { bundle, .. } => format!("loses {}", name(bundle)),
            Self::AttributeChanged {
                attribute,
                old,
                new,
                ..
            } => format!("{} {old} -> {new}", name(attribute)),
            Self::TagAdded { tag, .. } => format!("gains {}", name(tag)),
            Self::TagRemoved { tag, .. } => format!("loses {}", name(tag)),
            Self::TagCountChanged { tag, old, new, .. } => {
                format!("{} x{old} -> x{new}", name(tag))
            }
            Self::EffectApplied { effect, .. } => format!("{} applied", name(effect)),
            Self::EffectExecuted { effect, .. } => format!("{} executed", name(effect)),
            Self::EffectStacked {
                effect, old, new, ..
            } => format!("{} stacks {old} -> {new}", name(effect)),
            Self::EffectInhibited { effect, .. } => format!("{} inhibited", name(effect)),
            Self::EffectResumed { effect, .. } => format!("{} resumed", name(effect)),
            Self::EffectRemoved { effect, reason, .. } => {
                format!("{} ended: {reason:?}", name(effect))
            }
            Self::EffectRefused { effect, reason, .. } => {
                format!("{} refused: {reason}", name(effect))
            }
            Self::AbilityGranted { ability, .. } => format!("{} granted", name(ability)),
            Self::AbilityRevoked { ability, .. } => format!("{} revoked", name(ability)),
            Self::AbilityActivated { ability, .. } => format!("{} activated", name(ability)),
            Self::AbilityCommitted { ability, .. } => format!("{} committed", name(ability)),
            Self::AbilityEnded {
                ability, cancelled, ..
            } if *cancelled => format!("{} cancelled", name(ability)),
            Self::AbilityEnded { ability, .. } => format!("{} ended", name(ability)),
            Self::AbilityRefused {
                ability, reason, ..
            } => format!("{} refused: {reason}", name(ability)),
            Self::TargetRequested { ability, .. } => format!("{} wants a target", name(ability)),
            Self::Gameplay { event, .. } => match event.tag() {
                Some(tag) => format!("hears {}", name(&tag)),
                None => "hears an event".into(),
            },
            Self::Cue { phase, cue, .. } => format!("cue {} {phase:?}", name(&cue.tag())),
            Self::Montage {
                montage, signal, ..
            } => format!("montage {} {signal:?}", name(montage)),
            Self::ComponentChanged { component, .. } => format!("{component} changed"),
            Self::Notified { .. } => "rep-notify".into(),
            Self::Predicted { key, ability, .. } => format!("{key}{} predicted", of(ability)),
            Self::PredictionCaughtUp { key, ability, .. } => {
                format!("{key}{} confirmed", of(ability))
            }
            Self::PredictionRejected {
                key,
                ability,
                reason,
                ..
            } => format!("{key}{} rejected: {reason}", of(ability)),
            Self::Corrected { .. } => "corrected".into(),
            Self::MovementCorrected { by, .. } => format!("was put right by {by:?}"),
            Self::TeamChanged {
                team: Some(team), ..
            } => format!("is now on {team}"),
            Self::TeamChanged { .. } => "is now on no team".into(),
            Self::SpawnCancelled { spawn, .. } => format!("{spawn} cancelled"),
            Self::WindowOpened { .. } => "its client opened a prediction window".into(),
            Self::Failed { error, .. } => format!("failed: {error}"),
            Self::Overflowed { lost } => format!("{lost} undrained events were dropped"),
        };
        let about = self.actor().map(|actor| format!("{actor}: "));
        about.unwrap_or_default() + &text
    }
}
