//! A client's events, from comparing what the game saw before and after a rebuild. A right
//! prediction is silent.

use smallvec::SmallVec;

use crate::attribute::AttributeInfo;
use crate::handle::ActorIndex;
use crate::runtime::{ActorState, More, Run};
use crate::time::due_tick;
use crate::{Cause, CuePhase, Event, EventKinds, GrantHandle, Notify, NotifyCx, RemovalReason};

/// One actor's comparison in progress.
struct Comparison {
    who: ActorIndex,
    /// Whether the client sees the actor for the first time.
    first: bool,
    corrected: bool,
}

impl Run<'_> {
    /// Whether a difference is in something that an operation now leaving the log had changed,
    /// which makes it a correction and not just news.
    fn is_correction(&self, comparison: &mut Comparison, key: u64) -> bool {
        let suspect = self
            .store
            .replica()
            .is_some_and(|replica| replica.suspects.contains(&(comparison.who, key)));
        comparison.corrected |= suspect;
        suspect
    }

    pub(super) fn compare(&mut self, who: ActorIndex, before: &ActorState, first: bool) {
        let (c, old) = (
            &mut Comparison {
                who,
                first,
                corrected: false,
            },
            before.more(),
        );
        let avatar = self.store.more(who).avatar;
        if avatar != old.avatar && !first {
            self.emit(who, EventKinds::ACTORS, |actor| Event::AvatarChanged {
                actor,
                avatar,
            });
        }
        self.compare_effects(c, old);
        self.compare_tags(c, before);
        let notifies = self.compare_attributes(c, before);
        self.compare_grants(c, old);
        self.announce_bundles(who, &old.bundles);
        self.compare_cues(c, old);
        for playing in &old.montages {
            if self.store.more(who).montages.iter().all(|new| {
                (new.id, new.jumps, new.stopped) != (playing.id, playing.jumps, playing.stopped)
            }) {
                self.is_correction(c, !u64::from(playing.slot));
            }
        }
        self.follow_montages(who, !first);
        self.compare_components(c, old);
        for (attribute, old, correction) in notifies {
            let info = self.schema.attributes.info(attribute);
            if let Some((hook, _)) = &info.def.hooks.rep_notify {
                hook(
                    NotifyCx::new(self.reborrow(), who, info.place.set, correction),
                    old,
                );
            }
        }
        if c.corrected {
            self.store
                .replica_mut()
                .into_iter()
                .for_each(|replica| replica.corrections += 1);
            self.emit(who, EventKinds::NETWORK, |actor| Event::Corrected { actor });
        }
    }

    /// Gives the `rep_notify` hooks to run: each attribute, its old value, and whether it is a correction.
    fn compare_attributes(
        &mut self,
        c: &mut Comparison,
        before: &ActorState,
    ) -> SmallVec<[(u32, f32, bool); 8]> {
        let (who, mut notifies) = (c.who, SmallVec::new());
        let confirmed = self
            .store
            .replica_mut()
            .and_then(|replica| replica.confirmed[who].as_mut());
        let mut received = confirmed
            .map(|confirmed| std::mem::take(&mut confirmed.received))
            .unwrap_or_default();
        for &(set, _) in &before.attributes.sets {
            if self.store.state(who).attributes.start(set).is_none() {
                let set = self.schema.attributes.sets[usize::from(set)].set.id;
                self.tell_game(who, EventKinds::ATTRIBUTES, |actor| Event::SetRemoved {
                    actor,
                    set,
                });
            }
        }
        for set in 0..self.store.state(who).attributes.sets.len() {
            let (set, start) = self.store.state(who).attributes.sets[set];
            let had_set = before.attributes.start(set).is_some();
            if !had_set && !c.first {
                self.announce_set(who, set, Cause::Replicated);
            }
            for (position, info) in (usize::from(start)..).zip(self.schema.attributes.of_set(set)) {
                let (AttributeInfo { place, def, .. }, new) =
                    (info, self.slot(who, position).current);
                let old = before
                    .attributes
                    .get(*place)
                    .map(|slot| slot.current)
                    .filter(|old| !old.is_nan());
                if had_set && old.is_none() != new.is_nan() {
                    self.announce_sight(
                        who,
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
                    self.emit(who, EventKinds::ATTRIBUTES, |actor| {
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
            .store
            .replica_mut()
            .and_then(|replica| replica.confirmed[who].as_mut())
        {
            confirmed.received = received;
        }
        notifies
    }

    fn compare_tags(&mut self, c: &mut Comparison, before: &ActorState) {
        let tree = &self.schema.tags;
        for (tag, old, new) in before.tags.changes_to(&self.store.state(c.who).tags, tree) {
            self.is_correction(c, tree.info(tag).tag.hash);
            self.announce_tag(c.who, tag, old, new);
        }
    }

    fn compare_effects(&mut self, c: &mut Comparison, before: &More) {
        let who = c.who;
        let shown = if self.store.actor(who).owner.is_some() {
            self.store.now
        } else {
            self.store.effective_tick
        };
        for (slot, old) in before.effects.ordered() {
            if self.store.more(who).effects.find_id(old.id).is_none() {
                let reason = match old.end {
                    _ if self.is_correction(c, old.id.0) => RemovalReason::Correction,
                    Some(end) if due_tick(end) <= shown => RemovalReason::Expired,
                    _ => RemovalReason::Replicated,
                };
                let (effect, handle) = (old.spec.effect, self.effect_handle(who, slot, old.id));
                self.emit(who, EventKinds::EFFECTS, |actor| Event::EffectRemoved {
                    actor,
                    effect,
                    handle,
                    reason,
                    by: None,
                });
            }
        }
        let slots: SmallVec<[u32; 16]> = self
            .store
            .more(who)
            .effects
            .ordered()
            .iter()
            .map(|entry| entry.0)
            .collect();
        for slot in slots {
            let Some(now) = self.effect_at(who, slot) else {
                continue;
            };
            let (effect, source, new, inhibited) =
                (now.spec.effect, now.spec.source, now.stacks, now.inhibited);
            let handle = self.effect_handle(who, slot, now.id);
            let old = before
                .effects
                .find(handle)
                .and_then(|slot| before.effects.get(slot));
            if let Some(old) = old {
                self.announce_details(who, slot, old);
            }
            let old = old.map(|old| (old.stacks, old.inhibited));
            if old == Some((new, inhibited)) {
                continue;
            }
            self.is_correction(c, handle.id.0);
            match old {
                None => self.emit(who, EventKinds::EFFECTS, |actor| Event::EffectApplied {
                    actor,
                    effect,
                    handle: Some(handle),
                    source,
                }),
                Some((old, _)) if old != new => {
                    self.emit(who, EventKinds::EFFECTS, |actor| Event::EffectStacked {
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
                if let Some(effect) = self.effect_at(who, slot).filter(|_| inhibited) {
                    // The server cannot end what runs only here.
                    self.on_effect_switched(who, handle.id, &effect.def_ref(self.schema), false);
                }
                self.emit(who, EventKinds::EFFECTS, |actor| match inhibited {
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
            if self.granted(c.who, old.id).is_none() {
                self.is_correction(c, old.id.0);
                self.forget_grant(c.who, old);
            }
        }
        for i in 0..self.store.more(c.who).grants.len() {
            let new = &self.store.more(c.who).grants[i];
            let (id, ability) = (new.id, new.info(self.schema).id.id);
            if before.grants.iter().all(|old| old.id != id) {
                self.is_correction(c, id.0);
                self.emit(c.who, EventKinds::ABILITIES, |actor| {
                    Event::AbilityGranted {
                        actor,
                        ability,
                        grant: GrantHandle { actor, id },
                    }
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
                if self.store.events.kept.contains(EventKinds::DETAILS)
                    && state(before) != state(self.store.more(c.who))
                {
                    self.announce_grant_change(c.who, id, ability);
                }
            }
        }
    }

    fn compare_cues(&mut self, c: &mut Comparison, before: &More) {
        for old in &before.cues {
            if self
                .store
                .more(c.who)
                .cues
                .iter()
                .all(|new| new.id != old.id)
            {
                self.is_correction(c, old.id.0);
                self.announce_cue(c.who, CuePhase::Removed, &old.cue);
            }
        }
        for i in 0..self.store.more(c.who).cues.len() {
            let new = &self.store.more(c.who).cues[i];
            if before.cues.iter().all(|old| old.id != new.id) {
                let (id, cue) = (new.id, new.cue.clone());
                self.is_correction(c, id.0);
                if !c.first && !self.store.has_seen(id) {
                    self.announce_cue(c.who, CuePhase::OnActive, &cue);
                }
                self.store.mark_seen(id);
                self.announce_cue(c.who, CuePhase::WhileActive, &cue);
            }
        }
    }

    fn compare_components(&mut self, c: &mut Comparison, before: &More) {
        let after = &self.store.more(c.who).components;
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
                .store
                .more(c.who)
                .components
                .iter()
                .find(|new| new.kind == kind);
            if !old
                .zip(new)
                .is_some_and(|(old, new)| old.value.same(&*new.value))
            {
                let correction = self.is_correction(c, u64::from(kind));
                self.announce_component(c.who, kind, old, correction);
            }
        }
    }
}
