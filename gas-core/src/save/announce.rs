//! Telling the game and running abilities what a reload has changed. A new name is news to the
//! game alone, which hears of the old one going and the new one coming.

use std::collections::BTreeSet;

use super::{Migration, NameKind};
use crate::component::AnyComponent;
use crate::cue::LiveCue;
use crate::handle::ActorIndex;
use crate::montage::Cursor;
use crate::runtime::{Run, View};
use crate::tag::{Holding, TagCounts, TagTree};
use crate::{
    ActorRef, Cause, CuePhase, Event, EventKinds, GrantHandle, MontageSignal, PlayHandle,
    RemovalReason, SetId, Tag,
};

impl Run<'_> {
    /// `before` has the same actors, under the old schema.
    pub(super) fn announce_changes(&mut self, before: View<'_>, migration: &Migration) {
        for who in before.store.living() {
            let actor = before.actor_at(who);
            self.announce_effect_changes(actor);
            let old = self.translated_tags(actor, migration);
            self.announce_tag_names(actor, &old);
            self.announce_tag_changes(who, &old);
            self.announce_set_changes(actor);
            self.announce_grant_changes(actor);
            self.announce_bundles(who, &actor.state.more().bundles);
            self.announce_component_changes(actor);
            self.announce_cue_changes(who, &before.store.more(who).cues);
            for cursor in before
                .store
                .local(who)
                .cursors
                .iter()
                .filter(|cursor| !cursor.done)
            {
                self.announce_montage_changes(who, before, cursor);
            }
        }
    }

    /// An actor's old tags as the new schema knows them. One that is gone counts for its nearest parent.
    fn translated_tags(&self, before: ActorRef<'_>, migration: &Migration) -> TagCounts {
        let (old_tree, mut counts) = (&before.view.schema.tags, TagCounts::default());
        let translate = |id| {
            let name = migration.resolve(NameKind::Tag, old_tree.info(id).tag.name());
            self.schema.tags.find(Tag::named(&name.ok()??))
        };
        for held in &before.state.tags.held {
            if let Some(id) = old_tree.lineage(held.tag).find_map(translate) {
                counts.change(id, Holding::Granted, held.total().into());
            }
        }
        counts
    }

    /// Takes the game from the tags as they were named to the same tags in the new tree.
    fn announce_tag_names(&mut self, before: ActorRef<'_>, translated: &TagCounts) {
        let held = |counts: &TagCounts, tree: &TagTree| -> Vec<(Tag, u32)> {
            let all = TagCounts::default().changes_to(counts, tree).into_iter();
            all.map(|(id, _, count)| (tree.info(id).tag.id, count))
                .collect()
        };
        let (was, is) = (
            held(&before.state.tags, &before.view.schema.tags),
            held(translated, &self.schema.tags),
        );
        let count = |list: &[(Tag, u32)], tag| {
            list.iter()
                .find(|held| held.0 == tag)
                .map_or(0, |held| held.1)
        };
        let added = is.iter().filter(|held| count(&was, held.0) == 0);
        for &(tag, _) in was.iter().chain(added) {
            let (old, new) = (count(&was, tag), count(&is, tag));
            if old != new {
                self.tell_game(before.who, EventKinds::TAG_COUNTS, |actor| {
                    Event::TagCountChanged {
                        actor,
                        tag,
                        old,
                        new,
                    }
                });
            }
            if old == 0 || new == 0 {
                self.tell_game(before.who, EventKinds::TAGS, |actor| match new {
                    0 => Event::TagRemoved { actor, tag },
                    _ => Event::TagAdded { actor, tag },
                });
            }
        }
    }

    /// A set whose attributes are not those it had goes, and comes again.
    fn announce_set_changes(&mut self, before: ActorRef<'_>) {
        let shapes = |actor: ActorRef<'_>| -> Vec<(u16, SetId, BTreeSet<u64>)> {
            let table = &actor.view.schema.attributes;
            let shape = |&(set, _): &(u16, u16)| {
                let attributes = table.of_set(set).iter().map(|info| info.attribute.hash);
                (
                    set,
                    table.sets[usize::from(set)].set.id,
                    attributes.collect(),
                )
            };
            actor.state.attributes.sets.iter().map(shape).collect()
        };
        let (who, was, is) = (
            before.who,
            shapes(before),
            shapes(self.view().actor_at(before.who)),
        );
        for &(_, set, _) in was
            .iter()
            .filter(|old| is.iter().all(|new| (new.1, &new.2) != (old.1, &old.2)))
        {
            self.tell_game(who, EventKinds::ATTRIBUTES, |actor| Event::SetRemoved {
                actor,
                set,
            });
        }
        for new in &is {
            if was.iter().all(|old| (new.1, &new.2) != (old.1, &old.2)) {
                self.announce_set(who, new.0, Cause::Direct);
                continue;
            }
            // A migration can move values between attributes that both stay.
            for info in self.schema.attributes.of_set(new.0) {
                let values = [before, self.view().actor_at(who)]
                    .map(|actor| actor.value(info.attribute.id).unwrap_or(f32::NAN));
                self.announce_sight(who, info, values.into(), Cause::Direct);
            }
        }
    }

    fn announce_effect_changes(&mut self, before: ActorRef<'_>) {
        let who = before.who;
        for (old_slot, old) in before.state.more().effects.ordered() {
            let effects = &self.store.more(who).effects;
            let found = effects
                .find_id(old.id)
                .and_then(|slot| Some((slot, effects.get(slot)?)));
            let (handle, was) = (
                self.effect_handle(who, found.map_or(old_slot, |found| found.0), old.id),
                old.spec.effect,
            );
            let removed = |actor| Event::EffectRemoved {
                actor,
                effect: was,
                handle,
                reason: RemovalReason::Removed,
                by: None,
            };
            let Some((slot, new)) = found else {
                self.emit(who, EventKinds::EFFECTS, removed);
                continue;
            };
            let (effect, source, stacks, inhibited) =
                (new.spec.effect, new.spec.source, new.stacks, new.inhibited);
            if effect != was {
                self.tell_game(who, EventKinds::EFFECTS, removed);
                self.tell_game(who, EventKinds::EFFECTS, |actor| Event::EffectApplied {
                    actor,
                    effect,
                    handle: Some(handle),
                    source,
                });
                if old.inhibited {
                    self.tell_game(who, EventKinds::EFFECTS, |actor| Event::EffectInhibited {
                        actor,
                        effect,
                        handle,
                    });
                }
            }
            if stacks != old.stacks {
                self.emit(who, EventKinds::EFFECTS, |actor| Event::EffectStacked {
                    actor,
                    effect,
                    handle,
                    old: old.stacks,
                    new: stacks,
                });
            }
            if old.inhibited && !inhibited {
                self.emit(who, EventKinds::EFFECTS, |actor| Event::EffectResumed {
                    actor,
                    effect,
                    handle,
                });
            }
            self.announce_details(who, slot, old);
        }
    }

    fn announce_grant_changes(&mut self, before: ActorRef<'_>) {
        let who = before.who;
        for old in &before.state.more().grants {
            let (was, grant) = (
                old.info(before.view.schema).id.id,
                GrantHandle {
                    actor: self.store.id(who),
                    id: old.id,
                },
            );
            let now = self
                .granted(who, old.id)
                .map(|new| (new.info(self.schema).id.id, new.input));
            if now.is_none_or(|now| now.0 != was) {
                self.tell_game(who, EventKinds::ABILITIES, |actor| Event::AbilityRevoked {
                    actor,
                    ability: was,
                    grant,
                });
            }
            match now {
                Some((ability, _)) if ability != was => {
                    self.tell_game(who, EventKinds::ABILITIES, |actor| Event::AbilityGranted {
                        actor,
                        ability,
                        grant,
                    })
                }
                Some((ability, input)) if input != old.input => {
                    self.announce_grant_change(who, old.id, ability)
                }
                _ => {}
            }
        }
    }

    fn announce_component_changes(&mut self, before: ActorRef<'_>) {
        let named = |actor: ActorRef<'_>| -> Vec<_> {
            let name = |component: &AnyComponent| {
                (
                    actor.view.schema.components[component.kind as usize].name,
                    component.value.encode().ok(),
                )
            };
            actor.state.more().components.iter().map(name).collect()
        };
        let (was, is) = (named(before), named(self.view().actor_at(before.who)));
        let added = is.iter().filter(|new| was.iter().all(|old| old.0 != new.0));
        for &(component, _) in was.iter().filter(|old| !is.contains(old)).chain(added) {
            self.tell_game(before.who, EventKinds::COMPONENTS, |actor| {
                Event::ComponentChanged { actor, component }
            });
        }
    }

    fn announce_tag_changes(&mut self, who: ActorIndex, before: &TagCounts) {
        for (id, old, new) in before.changes_to(&self.store.state(who).tags, &self.schema.tags) {
            self.announce_tag(who, id, old, new);
        }
    }

    fn announce_montage_changes(&mut self, who: ActorIndex, before: View<'_>, old: &Cursor) {
        let open = |view: View<'_>, cursor: &Cursor| -> Vec<MontageSignal> {
            let timeline = cursor.playing.timeline(view.schema);
            let closing = |&window| timeline.window_signal(window, false);
            cursor.open.iter().map(closing).collect()
        };
        let mut cursors = self.store.local(who).cursors.iter();
        let new = cursors.find(|new| new.playing.id == old.playing.id);
        let (mut signals, kept) = (open(before, old), new.map(|new| open(self.view(), new)));
        match kept {
            Some(kept) => signals.retain(|closing| !kept.contains(closing)),
            None => signals.push(MontageSignal::Cancelled),
        }
        let montage = before.schema.montages[old.playing.montage as usize].0.id;
        for signal in signals {
            self.emit(who, EventKinds::MONTAGES, |actor| Event::Montage {
                actor,
                montage,
                play: PlayHandle {
                    actor,
                    id: old.playing.id,
                },
                signal,
            });
        }
    }

    fn announce_cue_changes(&mut self, who: ActorIndex, before: &[LiveCue]) {
        let lacks = |cues: &[LiveCue], live: &LiveCue| {
            cues.iter()
                .all(|other| (other.id, other.cue.tag) != (live.id, live.cue.tag))
        };
        let after = self.store.more(who).cues.clone();
        for old in before.iter().filter(|old| lacks(&after, old)) {
            self.announce_cue(who, CuePhase::Removed, &old.cue);
        }
        for new in after.iter().filter(|new| lacks(before, new)) {
            self.announce_cue(who, CuePhase::OnActive, &new.cue);
            self.announce_cue(who, CuePhase::WhileActive, &new.cue);
        }
    }
}
