//! Tells the fight from the clients' events.

use std::collections::BTreeSet;
use std::io::{Write, stdout};
use std::time::Duration;

use gas_core::PredictionKey;
use gas_core::prelude::*;

use crate::Outcome;
use crate::game::{Notice, Profile, own_hero, tag};

/// What the fight is there to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Predicted,
    Confirmed,
    Rejected,
    RepNotify,
    ArrayAdd,
    ArrayRemove,
    State,
}

impl Topic {
    const REQUIRED: [Self; 5] = [
        Self::Confirmed,
        Self::Rejected,
        Self::RepNotify,
        Self::ArrayAdd,
        Self::ArrayRemove,
    ];

    fn label(self) -> &'static str {
        match self {
            Self::Predicted => "predicted",
            Self::Confirmed => "confirmed",
            Self::Rejected => "rejected",
            Self::RepNotify => "rep-notify",
            Self::ArrayAdd => "fast-array add",
            Self::ArrayRemove => "fast-array remove",
            Self::State => "tag",
        }
    }
}

#[derive(Default)]
pub(super) struct Account {
    /// When the fight began, while it lasts.
    began: Option<Duration>,
    /// Each client tells of each topic once for each subject, or every shot would take three lines.
    told: BTreeSet<(Topic, ActorId, String)>,
    /// The predictions that still wait for an answer, and when they were made.
    waiting: Vec<(ActorId, PredictionKey, Duration)>,
}

impl Account {
    pub(super) fn begin(&mut self, now: Duration) {
        self.began = Some(now);
    }

    pub(super) fn end(&mut self) {
        self.began = None;
    }

    /// Fails while something that the fight should show has not happened.
    pub(super) fn complete(&self) -> Outcome {
        let untold = |topic: &Topic| self.told.iter().all(|(told, ..)| told != topic);
        let missing = Topic::REQUIRED.into_iter().find(untold);
        missing.map_or(Ok(()), |topic| {
            Err(format!("the fight showed no `{}`", topic.label()).into())
        })
    }

    /// Takes in an event of one client's world.
    pub(super) fn hear(&mut self, now: Duration, world: &World, event: &Event) -> Outcome {
        let (Some(began), Some(hero)) = (self.began, own_hero(world)) else {
            return Ok(());
        };
        if let Some((topic, subject, detail)) = self.describe(now, world, hero, event)
            && self.told.insert((topic, hero, subject.clone()))
        {
            let (time, name) = (
                (now - began).as_secs_f32(),
                world.component::<Profile>(hero)?.to_string(),
            );
            writeln!(
                stdout(),
                "{time:5.2} s  {name:<4} {:<18} {subject}{detail}",
                topic.label()
            )?;
        }
        Ok(())
    }

    fn describe(
        &mut self,
        now: Duration,
        world: &World,
        hero: ActorId,
        event: &Event,
    ) -> Option<(Topic, String, String)> {
        let name = |ability: &Option<AbilityId>| Some(world.schema().name((*ability)?)?.to_owned());
        let mut waited = |key: &PredictionKey| {
            let made = self
                .waiting
                .extract_if(.., |made| (made.0, made.1) == (hero, *key))
                .next();
            made.map(|(.., made)| (now - made).as_millis())
        };
        let (actor, own) = (event.actor()?, event.actor() == Some(hero));
        let who = world.component::<Profile>(actor).ok()?;
        Some(match event {
            Event::Predicted { key, ability, .. } => {
                self.waiting.push((hero, *key, now));
                (
                    Topic::Predicted,
                    name(ability)?,
                    format!(" starts at once, as {key}"),
                )
            }
            Event::PredictionCaughtUp { key, ability, .. } => {
                let detail = format!(", {key}, after {} ms", waited(key)?);
                (Topic::Confirmed, name(ability)?, detail)
            }
            Event::PredictionRejected {
                key,
                ability,
                reason,
                ..
            } => {
                let detail = format!(
                    ", {key}, after {} ms, and rolled back: {reason}",
                    waited(key)?
                );
                (Topic::Rejected, name(ability)?, detail)
            }
            Event::Notified { payload, .. } => match payload.get()? {
                Notice::Health { old, new } if !own => (
                    Topic::RepNotify,
                    format!("{who}'s health"),
                    format!(" {old:.0} -> {new:.0}"),
                ),
                Notice::Health { .. } => return None,
                Notice::PotionAdded => (Topic::ArrayAdd, "a potion".into(), " is looted".into()),
                Notice::PotionRemoved => {
                    (Topic::ArrayRemove, "a potion".into(), " is drunk".into())
                }
            },
            Event::TagAdded { tag, .. }
                if own
                    && [tag::STATE_STUNNED, tag::STATE_BURNING, tag::STATE_DEAD].contains(tag) =>
            {
                (
                    Topic::State,
                    world.schema().name(*tag)?.to_owned(),
                    String::new(),
                )
            }
            _ => return None,
        })
    }
}
