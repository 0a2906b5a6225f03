//! The server's copy of what one viewer was last told of an actor, and when each part changed.

use crate::attribute::Slot;
use crate::component::Erased;
use crate::delta::{Stamps, Writer};
use crate::net::shared::effect_image::EffectImage;
use crate::net::shared::image::{
    ComponentChange, Head, Lists, TagImage, write_length, write_value,
};
use crate::net::shared::message::CueImage;
use crate::runtime::Dirty;
use crate::schema::SchemaData;
use crate::{ActorId, ActorRef, FastArray, Replicate, ReplicationMode, Schema, World};

/// Whose view of an actor it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// Its owner's.
    Owner,
    /// Anyone else's.
    Other,
}

#[derive(Clone, Copy)]
struct Value {
    attribute: u32,
    /// Its place among the actor's slots.
    position: u32,
    slot: Slot,
    version: u32,
}

struct SentComponent {
    kind: u32,
    /// `None` once it has been removed.
    value: Option<Box<dyn Erased>>,
    stamps: Stamps,
    /// When it was last inserted or removed, and when it last changed in any way.
    replaced: u32,
    version: u32,
}

/// All but the attribute values, which most updates are.
#[derive(Default)]
struct Rest {
    generation: u32,
    head: Head,
    head_stamps: Stamps,
    /// The lists as they are now, and as they were when last compared.
    lists: Lists,
    sent: Lists,
    list_stamps: Stamps,
    components: Vec<SentComponent>,
}

/// What one viewer may see of one actor, with the version at which each field last changed.
#[derive(Default)]
pub struct Baseline {
    version: u32,
    /// When anything but an attribute value last changed.
    rest_version: u32,
    forgotten: u32,
    values: Vec<Value>,
    rest: Box<Rest>,
}

impl Baseline {
    /// Counts the changes so far. It is 0 before the first refresh.
    #[inline]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Takes in the `dirty` parts of an actor, and says whether the viewer can see a change.
    pub fn refresh(&mut self, world: &World, actor: ActorId, viewer: Viewer, dirty: Dirty) -> bool {
        let Ok(actor) = world.actor(actor) else {
            return false;
        };
        let (own, first, version) = (viewer == Viewer::Owner, self.version == 0, self.version + 1);
        let dirty = if first { Dirty::all() } else { dirty };
        let mut changed = first;
        if dirty != Dirty::ATTRIBUTES {
            if dirty.contains(Dirty::HEAD) {
                changed |= self.refresh_head(actor, own, version);
            }
            changed |= self.rest.refresh_lists(actor, own, dirty, version);
            if dirty.contains(Dirty::COMPONENTS) {
                changed |= self.rest.refresh_components(actor, own, version);
            }
            if changed {
                self.rest_version = version;
            }
        }
        if dirty.intersects(Dirty::ATTRIBUTES | Dirty::HEAD) {
            let slots = &actor.state.attributes.slots;
            for value in &mut self.values {
                if let Some(&slot) = slots
                    .get(value.position as usize)
                    .filter(|slot| **slot != value.slot)
                {
                    (value.slot, value.version, changed) = (slot, version, true);
                }
            }
        }
        if changed {
            self.version = version;
        }
        changed
    }

    fn refresh_head(&mut self, actor: ActorRef<'_>, own: bool, version: u32) -> bool {
        let sets = actor
            .state
            .attributes
            .sets
            .iter()
            .map(|set| set.0)
            .collect();
        let head = Head {
            own,
            mode: actor.replication(),
            avatar: actor.avatar(),
            sets,
        };
        if head.sets != self.rest.head.sets {
            let visible = (0..)
                .zip(actor.slots())
                .filter(|(_, (info, _))| info.def.audience.includes(own));
            self.values.clear();
            self.values
                .extend(visible.map(|(position, (info, slot))| Value {
                    attribute: info.place.id,
                    position,
                    slot,
                    version,
                }));
        }
        self.rest.generation = actor.id().generation.get();
        self.rest
            .head
            .track(&head, &mut self.rest.head_stamps, version)
    }

    /// Appends, in whole bytes, all that changed after version `since`: with 0, everything.
    pub fn write(&self, schema: &Schema, since: u32, out: &mut Vec<u8>) {
        let any_value = self.values.iter().any(|value| value.version > since);
        if since >= self.rest_version && since > 0 && any_value {
            let mut w = Writer::new(out);
            self.write_values(&schema.0, since, &mut w);
            return w.finish();
        }
        let (start, rest) = (out.len(), &*self.rest);
        out.extend([0, 0]);
        let mut w = Writer::new(out);
        w.bit(since == 0);
        if since == 0 {
            rest.generation.write(&mut w);
            rest.head.write(&mut w);
            rest.sent.write(&mut w);
        } else {
            rest.head.write_delta(&rest.head_stamps, since, &mut w);
            rest.sent.write_delta(&rest.list_stamps, since, &mut w);
        }
        self.write_values(&schema.0, since, &mut w);
        for component in rest
            .components
            .iter()
            .filter(|component| component.version > since)
        {
            w.bit(true);
            component.write(since, &mut w);
        }
        w.bit(false);
        w.finish();
        write_length(out, start);
    }

    /// Each value behind a 1 bit, and then a 0 bit.
    #[inline]
    fn write_values(&self, schema: &SchemaData, since: u32, w: &mut Writer<'_>) {
        for value in self.values.iter().filter(|value| value.version > since) {
            w.bit(true);
            write_value(schema, value.attribute, value.slot, w);
        }
        w.bit(false);
    }

    /// Drops the records of removals that every receiver has acknowledged.
    #[inline]
    pub fn forget(&mut self, acked_by_all: u32) {
        if self.forgotten < self.rest_version && self.forgotten < acked_by_all {
            self.forgotten = acked_by_all;
            Lists::forget(&mut self.rest.list_stamps, acked_by_all);
            for component in &mut self.rest.components {
                component
                    .value
                    .iter()
                    .for_each(|value| value.forget(&mut component.stamps, acked_by_all));
            }
        }
    }

    /// Reports the bits that each attribute, tag, effect and component takes in an update.
    pub fn costs(&self, schema: &Schema, since: u32, each: &mut dyn FnMut(&str, usize)) {
        let (schema, rest) = (&*schema.0, &*self.rest);
        let mut measure = |kind: &str, name: &str, write: &dyn Fn(&mut Writer<'_>)| {
            let mut bytes = Vec::new();
            let mut w = Writer::new(&mut bytes);
            write(&mut w);
            each(&format!("{kind} {name}"), w.bit_len());
        };
        for value in self.values.iter().filter(|value| value.version > since) {
            measure(
                "attribute",
                schema.attributes.info(value.attribute).attribute.name(),
                &|w| write_value(schema, value.attribute, value.slot, w),
            );
        }
        let tag = |code| {
            schema
                .tag_of_code(code)
                .map_or("", |id| schema.tags.info(id).tag.name())
        };
        let stamps = |list| crate::delta::__private::field(&rest.list_stamps, list);
        item_costs(&rest.sent.tags, stamps(0), since, |item, write| {
            measure("tag", tag(item.code), write)
        });
        item_costs(&rest.sent.effects, stamps(1), since, |item, write| {
            measure("effect", item.name(schema), write)
        });
        item_costs(&rest.sent.grants, stamps(2), since, |item, write| {
            measure("ability", item.info(schema).id.name(), write)
        });
        item_costs(&rest.sent.cues, stamps(5), since, |item, write| {
            measure("cue", tag(item.1.tag), write)
        });
        for component in rest
            .components
            .iter()
            .filter(|component| component.version > since)
        {
            measure(
                "component",
                schema.components[component.kind as usize].name,
                &|w| component.write(since, w),
            );
        }
    }
}

/// An item counts as sent whole, which overstates a change to one field of it.
fn item_costs<T: Replicate>(
    list: &FastArray<T>,
    stamps: &Stamps,
    since: u32,
    mut each: impl FnMut(&T, &dyn Fn(&mut Writer<'_>)),
) {
    for (i, item) in list.values().enumerate() {
        if since == 0 || crate::delta::__private::field(stamps, i).version() > since {
            each(item, &|w| item.write(w));
        }
    }
}

impl SentComponent {
    fn write(&self, since: u32, w: &mut Writer<'_>) {
        self.kind.write(w);
        match &self.value {
            None => ComponentChange::Removed.write(w),
            Some(value) if self.replaced > since => {
                ComponentChange::Whole.write(w);
                value.write(w);
            }
            Some(value) => {
                ComponentChange::Delta.write(w);
                value.write_delta(&self.stamps, since, w);
            }
        }
    }
}

/// Makes a list hold `items`, where new items only ever come last, so that the rest keep their ids.
fn follow_in_order<T, K: PartialEq>(
    list: &mut FastArray<T>,
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) {
    let mut items = items.peekable();
    list.retain(|_, old| {
        items
            .next_if(|new| key(new) == key(old))
            .map(|new| *old = new)
            .is_some()
    });
    items.for_each(|new| _ = list.push(new));
}

/// Makes a list hold `items`, whose order does not matter.
fn follow<T, K: PartialEq>(
    list: &mut FastArray<T>,
    items: impl Iterator<Item = T> + Clone,
    key: impl Fn(&T) -> K,
) {
    list.retain(|_, old| {
        items
            .clone()
            .find(|new| key(new) == key(old))
            .map(|new| *old = new)
            .is_some()
    });
    if list.len() < items.clone().count() {
        for new in items {
            if list.values().all(|old| key(old) != key(&new)) {
                list.push(new);
            }
        }
    }
}

impl ActorRef<'_> {
    /// Whether a viewer is sent its effects.
    pub(crate) fn shows_effects(self, own: bool) -> bool {
        self.replication() == ReplicationMode::Full
            || (own && self.replication() == ReplicationMode::Mixed)
    }
}

impl Rest {
    fn refresh_lists(
        &mut self,
        actor: ActorRef<'_>,
        own: bool,
        dirty: Dirty,
        version: u32,
    ) -> bool {
        let (schema, more, lists) = (actor.view.schema, actor.state.more(), &mut self.lists);
        if dirty.contains(Dirty::TAGS) {
            let held = actor
                .state
                .tags
                .held
                .iter()
                .filter(|held| held.shared() > 0);
            follow(
                &mut lists.tags,
                held.map(|held| TagImage {
                    code: schema.tag_code(held.tag),
                    count: held.shared(),
                }),
                |tag| tag.code,
            );
        }
        if dirty.contains(Dirty::EFFECTS) && (actor.shows_effects(own) || !lists.effects.is_empty())
        {
            let effects = more
                .effects
                .ordered()
                .into_iter()
                .filter(|_| actor.shows_effects(own));
            follow_in_order(
                &mut lists.effects,
                effects.map(|(_, effect)| EffectImage::of(schema, effect, actor.id(), own)),
                |effect| effect.id,
            );
        }
        if dirty.contains(Dirty::ABILITIES) && own {
            follow_in_order(&mut lists.grants, more.grants.iter().cloned(), |grant| {
                grant.id
            });
            follow_in_order(
                &mut lists.holds,
                more.holds.iter().copied().filter(|hold| !hold.local),
                |hold| hold.activation,
            );
            if !lists.bundles.values().eq(&more.bundles) {
                follow_in_order(&mut lists.bundles, more.bundles.iter().cloned(), |worn| {
                    worn.bundle
                });
            }
        }
        if dirty.contains(Dirty::CUES) {
            let cues = more.cues.iter().filter(|live| !live.cue.local);
            follow_in_order(
                &mut lists.cues,
                cues.map(|live| (live.id, CueImage::of(schema, &live.cue, own))),
                |cue| cue.0,
            );
        }
        if dirty.contains(Dirty::MONTAGES) {
            follow(
                &mut lists.montages,
                more.montages
                    .iter()
                    .filter(|playing| !playing.local)
                    .cloned(),
                |playing| playing.slot,
            );
        }
        self.sent.track(lists, &mut self.list_stamps, version)
    }

    fn refresh_components(&mut self, actor: ActorRef<'_>, own: bool, version: u32) -> bool {
        let all = &actor.state.more().components;
        for sent in self
            .components
            .iter_mut()
            .filter(|sent| sent.value.is_some() && all.iter().all(|now| now.kind != sent.kind))
        {
            (sent.value, sent.replaced, sent.version) = (None, version, version);
        }
        for now in all.iter().filter(|now| {
            actor.view.schema.components[now.kind as usize]
                .audience
                .includes(own)
        }) {
            let fresh = || SentComponent {
                kind: now.kind,
                value: Some(now.value.boxed_clone()),
                stamps: Stamps::default(),
                replaced: version,
                version,
            };
            match self
                .components
                .iter_mut()
                .find(|sent| sent.kind == now.kind)
            {
                Some(SentComponent {
                    value: Some(value),
                    stamps,
                    version: changed,
                    ..
                }) => {
                    if value.track(&*now.value, stamps, version) {
                        *changed = version;
                    }
                }
                Some(removed) => *removed = fresh(),
                None => self.components.push(fresh()),
            }
        }
        self.components.iter().any(|sent| sent.version == version)
    }
}
