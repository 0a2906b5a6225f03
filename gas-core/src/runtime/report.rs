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
        writeln!(f, "{}\ntags:", self.id())?;
        for (tag, count) in self.tags() {
            writeln!(
                f,
                "  {tag}{}",
                if count > 1 {
                    format!(" x{count}")
                } else {
                    String::new()
                }
            )?;
        }
        writeln!(f, "attributes:")?;
        for explanation in self
            .attributes()
            .filter_map(|(attribute, _)| self.explain(**attribute).ok())
        {
            explanation
                .to_string()
                .lines()
                .try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        writeln!(f, "effects:")?;
        self.effects()
            .try_for_each(|effect| writeln!(f, "  {effect}"))?;
        writeln!(f, "abilities:")?;
        self.grants()
            .try_for_each(|grant| writeln!(f, "  {grant}"))?;
        if self.predictions().next().is_some() {
            writeln!(f, "predictions pending:")?;
        }
        for (key, ability) in self.predictions() {
            let name = ability.and_then(|ability| self.view.schema.abilities.find(ability.hash));
            writeln!(
                f,
                "  {key}{}",
                name.map_or(String::new(), |info| format!(" {}", info.id))
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for ActorRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Event {
    /// One line about the event, with names from the schema. The wording may change between releases.
    pub fn describe(&self, schema: &Schema) -> String {
        fn name(schema: &Schema, id: impl SchemaId + fmt::Display) -> String {
            schema
                .name(id)
                .map_or_else(|| id.to_string(), str::to_owned)
        }
        let of = |ability: &Option<AbilityId>| {
            ability.map_or(String::new(), |id| format!(" ({})", name(schema, id)))
        };
        let text = match self {
            Self::Spawned { .. } => "spawned".into(),
            Self::Despawned { .. } => "despawned".into(),
            Self::AvatarChanged {
                avatar: Some(avatar),
                ..
            } => format!("has avatar {avatar}"),
            Self::AvatarChanged { .. } => "has no avatar".into(),
            Self::OwnerChanged { is_local: true, .. } => "is now driven here".into(),
            Self::OwnerChanged { .. } => "is now driven elsewhere".into(),
            Self::SetAdded { set, .. } => format!("gains {}", name(schema, *set)),
            Self::SetRemoved { set, .. } => format!("loses {}", name(schema, *set)),
            Self::EffectChanged { effect, .. } => format!("{} changed", name(schema, *effect)),
            Self::GrantChanged { ability, .. } => format!("{} changed", name(schema, *ability)),
            Self::BundleChanged {
                bundle, held: true, ..
            } => format!("gains {}", name(schema, *bundle)),
            Self::BundleChanged { bundle, .. } => format!("loses {}", name(schema, *bundle)),
            Self::AttributeChanged {
                attribute,
                old,
                new,
                ..
            } => format!("{} {old} -> {new}", name(schema, *attribute)),
            Self::TagAdded { tag, .. } => format!("gains {}", name(schema, *tag)),
            Self::TagRemoved { tag, .. } => format!("loses {}", name(schema, *tag)),
            Self::TagCountChanged { tag, old, new, .. } => {
                format!("{} x{old} -> x{new}", name(schema, *tag))
            }
            Self::EffectApplied { effect, .. } => format!("{} applied", name(schema, *effect)),
            Self::EffectExecuted { effect, .. } => format!("{} executed", name(schema, *effect)),
            Self::EffectStacked {
                effect, old, new, ..
            } => format!("{} stacks {old} -> {new}", name(schema, *effect)),
            Self::EffectInhibited { effect, .. } => format!("{} inhibited", name(schema, *effect)),
            Self::EffectResumed { effect, .. } => format!("{} resumed", name(schema, *effect)),
            Self::EffectRemoved { effect, reason, .. } => {
                format!("{} ended: {reason:?}", name(schema, *effect))
            }
            Self::EffectRefused { effect, reason, .. } => {
                format!("{} refused: {reason}", name(schema, *effect))
            }
            Self::AbilityGranted { ability, .. } => format!("{} granted", name(schema, *ability)),
            Self::AbilityRevoked { ability, .. } => format!("{} revoked", name(schema, *ability)),
            Self::AbilityActivated { ability, .. } => {
                format!("{} activated", name(schema, *ability))
            }
            Self::AbilityCommitted { ability, .. } => {
                format!("{} committed", name(schema, *ability))
            }
            Self::AbilityEnded {
                ability,
                cancelled: true,
                ..
            } => format!("{} cancelled", name(schema, *ability)),
            Self::AbilityEnded { ability, .. } => format!("{} ended", name(schema, *ability)),
            Self::AbilityRefused {
                ability, reason, ..
            } => format!("{} refused: {reason}", name(schema, *ability)),
            Self::TargetRequested { ability, .. } => {
                format!("{} wants a target", name(schema, *ability))
            }
            Self::Gameplay { event, .. } => format!(
                "hears {}",
                event
                    .tag()
                    .map_or("an event".into(), |tag| name(schema, tag))
            ),
            Self::Cue { phase, cue, .. } => format!("cue {} {phase:?}", name(schema, cue.tag())),
            Self::Montage {
                montage, signal, ..
            } => format!("montage {} {signal:?}", name(schema, *montage)),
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
            Self::SpawnCancelled { spawn, .. } => format!("{spawn} cancelled"),
            Self::WindowOpened { .. } => "its client opened a prediction window".into(),
            Self::Failed { error, .. } => format!("failed: {error}"),
            Self::Overflowed { lost } => format!("{lost} undrained events were dropped"),
        };
        self.actor()
            .map_or_else(|| text.clone(), |actor| format!("{actor}: {text}"))
    }
}
