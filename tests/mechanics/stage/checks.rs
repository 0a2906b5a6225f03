//! What must hold for every mechanic, whatever its own test asserts.

use std::collections::BTreeMap;

use gas_core::prelude::*;

use super::{Record, Show};

/// Something that a player sees change: an actor, and the name of something of its.
type Subject = (ActorId, String);

fn is_cue(subject: &Subject) -> bool {
    subject.1.starts_with("Cue.")
}

/// What an event is about and the state that it leaves that in, if a player would notice it.
fn sight<'s>(schema: &'s Schema, event: &Event) -> Option<(Option<&'s str>, String)> {
    Some(match *event {
        Event::AttributeChanged { attribute, new, .. } => {
            (schema.name(attribute), format!("{new:.4}"))
        }
        Event::TagAdded { tag, .. } => (schema.name(tag), "added".into()),
        Event::TagRemoved { tag, .. } => (schema.name(tag), "removed".into()),
        Event::EffectApplied { effect, .. } => (schema.name(effect), "applied".into()),
        Event::EffectStacked { effect, new, .. } => (schema.name(effect), format!("x{new}")),
        Event::EffectInhibited { effect, .. } => (schema.name(effect), "inhibited".into()),
        Event::EffectResumed { effect, .. } => (schema.name(effect), "resumed".into()),
        Event::EffectRemoved { effect, .. } => (schema.name(effect), "removed".into()),
        Event::AbilityGranted { ability, .. } => (schema.name(ability), "granted".into()),
        Event::AbilityRevoked { ability, .. } => (schema.name(ability), "revoked".into()),
        Event::AbilityActivated { ability, .. } => (schema.name(ability), "activated".into()),
        Event::AbilityEnded {
            ability, cancelled, ..
        } => (
            schema.name(ability),
            format!("ended, cancelled: {cancelled}"),
        ),
        Event::Cue { phase, ref cue, .. } => (schema.name(cue.tag()), format!("{phase:?}")),
        Event::Montage {
            montage, signal, ..
        } => (schema.name(montage), format!("{signal:?}")),
        Event::ComponentChanged { component, .. } => (Some(component), "changed".into()),
        _ => return None,
    })
}

/// The states that each subject went through, each with its tick.
fn sights<H>(record: &Record<H>) -> BTreeMap<Subject, Vec<(u64, String)>> {
    let mut sights = BTreeMap::<_, Vec<_>>::new();
    for (tick, event) in &record.events {
        if let Some((actor, (name, state))) = event.actor().zip(sight(record.at(0).schema(), event))
        {
            let name = name.expect("events name what the schema has");
            sights
                .entry((actor, name.to_owned()))
                .or_default()
                .push((*tick, state));
        }
    }
    sights
}

pub(super) fn nothing_failed<H>(show: &Show<H>) {
    for record in show.everywhere() {
        assert_eq!(record.errors, [], "on {}", record.name);
    }
}

/// A world that is saved and loaded along the way gives the same events on the same ticks.
pub(super) fn saving_changes_nothing<H>(alone: &Record<H>, reloaded: &Record<H>) {
    for (reloaded, alone) in reloaded.events.iter().zip(&alone.events) {
        assert_eq!(
            reloaded, alone,
            "the saved world, on the left, went another way"
        );
    }
    assert_eq!(reloaded.events.len(), alone.events.len());
}

/// The server shows exactly what the single world does, on the same ticks.
pub(super) fn lag_changes_no_number<H>(show: &Show<H>) {
    let [alone, server] = show.authorities().map(|record| {
        let mut sights = sights(record);
        sights
            .values_mut()
            .for_each(|states| states.retain(|state| state.0 <= record.last));
        sights.retain(|_, states| !states.is_empty());
        sights
    });
    assert_eq!(
        server, alone,
        "the server, on the left, differs from the single world"
    );
}

/// A client may see things late, and skip a state between two packets. It shows no state that the
/// single world did not go through, none twice and none out of order, and it misses no cue.
pub(super) fn sees_only_the_truth<H>(show: &Show<H>, client: &Record<H>) {
    let (truth, seen) = (sights(&show.alone), sights(client));
    for (subject, states) in &seen {
        let real = truth.get(subject).map_or(&[][..], Vec::as_slice);
        let mut rest = real.iter();
        assert!(
            states
                .iter()
                .all(|state| rest.any(|real| real.1 == state.1)),
            "{} saw {subject:?} go {states:?}, and it went {real:?}",
            client.name
        );
    }
    for (subject, real) in truth.iter().filter(|(subject, _)| is_cue(subject)) {
        let due = real.iter().filter(|state| state.0 <= client.last).count();
        let shown = seen.get(subject).map_or(0, Vec::len);
        assert!(
            shown >= due,
            "{} saw {shown} of {due} for {subject:?}",
            client.name
        );
    }
}

/// Over a rough link a cue may be lost, but none shows more often than the server fired it.
pub(super) fn no_cue_is_doubled<H>(server: &Record<H>, client: &Record<H>) {
    let truth = sights(server);
    for (subject, states) in sights(client).iter().filter(|(subject, _)| is_cue(subject)) {
        let shown = states.iter().filter(|state| state.0 <= client.last).count();
        let fired = truth.get(subject).map_or(0, Vec::len);
        assert!(
            shown <= fired,
            "{} saw {shown} of {fired} for {subject:?}",
            client.name
        );
    }
}

impl<H> Show<H> {
    /// The player had no correction, no rejection, no doubled cue and no flicker. A script in which
    /// only the player acts is always checked for this.
    pub fn assert_seamless(&self) {
        let wrong = |(_, event): &&(u64, Event)| {
            matches!(
                event,
                Event::Corrected { .. } | Event::PredictionRejected { .. }
            )
        };
        let wrong: Vec<_> = self.player.events.iter().filter(wrong).collect();
        assert!(wrong.is_empty(), "the player mispredicted: {wrong:?}");
        sees_only_the_truth(self, &self.player);
    }
}
