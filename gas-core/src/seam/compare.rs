//! A client's events, from comparing what the game saw before and after a rebuild. A right
//! prediction is silent.

use smallvec::SmallVec;

use crate::attribute::AttributeInfo;
use crate::runtime::{ActorState, More, Run};
use crate::time::due_tick;
use crate::{Cause, CuePhase, Event, EventKinds, GrantHandle, Notify, NotifyCx, RemovalReason};

/// One actor's comparison in progress.
struct Comparison {
    at: u32,
    /// Whether the client sees the actor for the first time.
    first: bool,
    corrected: bool,
}

impl Run<'_> {
    /// Whether a difference is in something that an operation now leaving the log had changed,
    /// which makes it a correction and not just news.
    fn is_correction(&self, comparison: &mut Comparison, key: u64) -> bool {
        let suspect = self
            .w
            .replica()
            .is_some_and(|replica| replica.suspects.contains(&(comparison.at, key)));
        comparison.corrected |= suspect;
        suspect
    }

    pub(super) fn compare(&mut self, at: u32, before: &ActorState, first: bool) {
        let (c, old) = (
            &mut Comparison {
                at,
                first,
                corrected: false,
            },
            before.more(),
        );
        let avatar = self.w.more(at).avatar;
        if avatar != old.avatar && !first {
            self.emit(at, EventKinds::ACTORS, |actor| Event::AvatarChanged {
                actor,
                avatar,
            });
        }
        self.compare_effects(c, old);
        self.compare_tags(c, before);
        let notifies = self.compare_attributes(c, before);
        self.compare_grants(c, old);
        self.announce_bundles(at, &old.bundles);
        self.compare_cues(c, old);
        for playing in &old.montages {
            if self.w.more(at).montages.iter().all(|new| {
                (new.id, new.jumps, new.stopped) != (playing.id, playing.jumps, playing.stopped)
            }) {
                self.is_correction(c, !u64::from(playing.slot));
            }
        }
        self.follow_montages(at, !first);
        self.compare_components(c, old);
        for (attribute, old, correction) in notifies {
            let info = self.schema.attributes.info(attribute);
            if let Some((hook, _)) = &info.def.hooks.rep_notify {
                hook(
                    NotifyCx::new(self.reborrow(), at, info.place.set, correction),
                    old,
                );
            }
        }
        if c.corrected {
            self.w
                .replica_mut()
                .into_iter()
                .for_each(|replica| replica.corrections += 1);
            self.emit(at, EventKinds::NETWORK, |actor| Event::Corrected { actor });
        }
    }

    /// Gives the `rep_notify` hooks to run: each attribute, its old value, and whether it is a correction.
    fn compare_attributes(
        &mut self,
        c: &mut Comparison,
        before: &ActorState,
    ) -> SmallVec<[(u32, f32, bool); 8]> {
        let (at, mut notifies) = (c.at, SmallVec::new());
        let confirmed = self
            .w
            .replica_mut()
            .and_then(|replica| replica.confirmed[at as usize].as_mut());
        let mut received = confirmed
            .map(|confirmed| std::mem::take(&mut confirmed.received))
            .unwrap_or_default();
        for &(set, _) in &before.attributes.sets {
            if self.w.state(at).attributes.start(set).is_none() {
                let set = self.schema.attributes.sets[usize::from(set)].set.id;
                self.tell_game(at, EventKinds::ATTRIBUTES, |actor| Event::SetRemoved {
                    actor,
                    set,
                });
            }
        }
        for set in 0..self.w.state(at).attributes.sets.len() {
            let (set, start) = self.w.state(at).attributes.sets[set];
            let had_set = before.attributes.start(set).is_some();
            if !had_set && !c.first {
                self.announce_set(at, set, Cause::Replicated);
            }
            for (position, info) in (usize::from(start)..).zip(self.schema.attributes.of_set(set)) {
                let (AttributeInfo { place, def, .. }, new) =
                    (info, self.slot(at, position).current);
                let old = before
                    .attributes
                    .get(*place)
                    .map(|slot| slot.current)
                    .filter(|old| !old.is_nan());
                if had_set && old.is_none() != new.is_nan() {
                    self.announce_sight(
                        at,
                        info,
                        (old.unwrap_or(f32::NAN), new),
                        Cause::Replicated,
                    );
                }
                if new.is_nan() {
                    continue;
                }
                let correction =
                    old.is_some_and(|old| old != new) && self.is_correction(c, info.attribute.hash);
                if let Some(old) = old.filter(|&old| old != new) {
                    let (attribute, cause) = (
                        info.attribute.id,
                        if correction {
                            Cause::Correction
                        } else {
                            Cause::Replicated
                        },
                    );
                    self.emit(at, EventKinds::ATTRIBUTES, |actor| {
                        Event::AttributeChanged {
                            actor,
                            attribute,
                            old,
                            new,
                            cause,
                        }
                    });
                }
                let old = old.unwrap_or(def.default);
                if def.hooks.rep_notify.as_ref().is_some_and(|(_, when)| {
                    old != new || (*when == Notify::Always && received.contains(&place.id))
                }) {
                    notifies.push((place.id, old, correction));
                }
            }
        }
        received.clear();
        if let Some(confirmed) = self
            .w
            .replica_mut()
            .and_then(|replica| replica.confirmed[at as usize].as_mut())
        {
            confirmed.received = received;
        }
        notifies
    }

    fn compare_tags(&mut self, c: &mut Comparison, before: &ActorState) {
        let tree = &self.schema.tags;
        for (tag, old, new) in before.tags.changes_to(&self.w.state(c.at).tags, tree) {
            self.is_correction(c, tree.info(tag).tag.hash);
            self.announce_tag(c.at, tag, old, new);
        }
    }

    fn compare_effects(&mut self, c: &mut Comparison, before: &More) {
        let at = c.at;
        let shown = if self.w.actor(at).owner.is_some() {
            self.w.now
        } else {
            self.w.at
        };
        for (slot, old) in before.effects.ordered() {
            if self.w.more(at).effects.find_id(old.id).is_none() {
                let reason = match old.end {
                    _ if self.is_correction(c, old.id.0) => RemovalReason::Correction,
                    Some(end) if due_tick(end) <= shown => RemovalReason::Expired,
                    _ => RemovalReason::Replicated,
                };
                let (effect, handle) = (old.spec.effect, self.effect_handle(at, slot, old.id));
                self.emit(at, EventKinds::EFFECTS, |actor| Event::EffectRemoved {
                    actor,
                    effect,
                    handle,
                    reason,
                    by: None,
                });
            }
        }
        let slots: SmallVec<[u32; 16]> = self
            .w
            .more(at)
            .effects
            .ordered()
            .iter()
            .map(|entry| entry.0)
            .collect();
        for slot in slots {
            let Some(now) = self.effect_at(at, slot) else {
                continue;
            };
            let (effect, source, new, inhibited) =
                (now.spec.effect, now.spec.source, now.stacks, now.inhibited);
            let handle = self.effect_handle(at, slot, now.id);
            let old = before
                .effects
                .find(handle)
                .and_then(|slot| before.effects.get(slot));
            if let Some(old) = old {
                self.announce_details(at, slot, old);
            }
            let old = old.map(|old| (old.stacks, old.inhibited));
            if old == Some((new, inhibited)) {
                continue;
            }
            self.is_correction(c, handle.id.0);
            match old {
                None => self.emit(at, EventKinds::EFFECTS, |actor| Event::EffectApplied {
                    actor,
                    effect,
                    handle: Some(handle),
                    source,
                }),
                Some((old, _)) if old != new => {
                    self.emit(at, EventKinds::EFFECTS, |actor| Event::EffectStacked {
                        actor,
                        effect,
                        handle,
                        old,
                        new,
                    })
                }
                Some(_) => {}
            }
            if inhibited != old.is_some_and(|old| old.1) {
                if let Some(effect) = self.effect_at(at, slot).filter(|_| inhibited) {
                    // The server cannot end what runs only here.
                    self.on_effect_switched(at, handle.id, &effect.def_ref(self.schema), false);
                }
                self.emit(at, EventKinds::EFFECTS, |actor| match inhibited {
                    true => Event::EffectInhibited {
                        actor,
                        effect,
                        handle,
                    },
                    false => Event::EffectResumed {
                        actor,
                        effect,
                        handle,
                    },
                });
            }
        }
    }

    fn compare_grants(&mut self, c: &mut Comparison, before: &More) {
        for old in &before.grants {
            if self.granted(c.at, old.id).is_none() {
                self.is_correction(c, old.id.0);
                self.forget_grant(c.at, old);
            }
        }
        for i in 0..self.w.more(c.at).grants.len() {
            let new = &self.w.more(c.at).grants[i];
            let (id, ability) = (new.id, new.info(self.schema).id.id);
            if before.grants.iter().all(|old| old.id != id) {
                self.is_correction(c, id.0);
                self.emit(c.at, EventKinds::ABILITIES, |actor| Event::AbilityGranted {
                    actor,
                    ability,
                    grant: GrantHandle { actor, id },
                });
            } else {
                let state = |more: &More| {
                    let level = more
                        .grants
                        .iter()
                        .find(|grant| grant.id == id)
                        .map(|grant| grant.level);
                    (level, more.holds.iter().any(|hold| hold.grant == id))
                };
                if self.w.events.kept.contains(EventKinds::DETAILS)
                    && state(before) != state(self.w.more(c.at))
                {
                    self.announce_grant_change(c.at, id, ability);
                }
            }
        }
    }

    fn compare_cues(&mut self, c: &mut Comparison, before: &More) {
        for old in &before.cues {
            if self.w.more(c.at).cues.iter().all(|new| new.id != old.id) {
                self.is_correction(c, old.id.0);
                self.announce_cue(c.at, CuePhase::Removed, &old.cue);
            }
        }
        for i in 0..self.w.more(c.at).cues.len() {
            let new = &self.w.more(c.at).cues[i];
            if before.cues.iter().all(|old| old.id != new.id) {
                let (id, cue) = (new.id, new.cue.clone());
                self.is_correction(c, id.0);
                if !c.first && !self.w.has_seen(id) {
                    self.announce_cue(c.at, CuePhase::OnActive, &cue);
                }
                self.w.mark_seen(id);
                self.announce_cue(c.at, CuePhase::WhileActive, &cue);
            }
        }
    }

    fn compare_components(&mut self, c: &mut Comparison, before: &More) {
        let after = &self.w.more(c.at).components;
        let mut kinds: SmallVec<[u32; 8]> = before
            .components
            .iter()
            .chain(after)
            .map(|component| component.kind)
            .collect();
        kinds.sort_unstable();
        kinds.dedup();
        for kind in kinds {
            let old = before.components.iter().find(|old| old.kind == kind);
            let new = self
                .w
                .more(c.at)
                .components
                .iter()
                .find(|new| new.kind == kind);
            if !old
                .zip(new)
                .is_some_and(|(old, new)| old.value.same(&*new.value))
            {
                let correction = self.is_correction(c, u64::from(kind));
                self.announce_component(c.at, kind, old, correction);
            }
        }
    }
}
