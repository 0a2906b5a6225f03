//! How an actor's components are sent, announced and saved.

use thin_vec::ThinVec;

use super::{AnyComponent, Erased};
use crate::codec::Encoded;
use crate::delta::{DecodeError, Reader, Replicate, Stamps, Writer};
use crate::error::Error;
use crate::event::tell_game;
use crate::handle::ActorIndex;
use crate::name::hash_name;
use crate::net::Viewer;
use crate::net::{Meter, Tracker, expect};
use crate::runtime::{ActorRef, Run};
use crate::save::{Arrival, LoadError, NameKind, Names, Restoring, record};
use crate::schema::SchemaData;
use crate::state::{Diff, Part, Received, walled};

walled! {
    /// Sorted by kind.
    Components(pub(super) ThinVec<AnyComponent>)
}

record! {
    SavedComponent {
        name: String, value: Encoded,
    }
}

impl Part for Components {
    type Sent = Vec<SentComponent>;
    type Saved = Vec<SavedComponent>;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        let all = &actor.state.components;
        let is_gone = |sent: &SentComponent| sent.value.is_some() && find(all, sent.kind).is_none();
        for gone in sent.iter_mut().filter(|sent| is_gone(sent)) {
            (gone.value, gone.replaced, gone.version) = (None, version, version);
        }
        let is_shown = |now: &&AnyComponent| now.info(actor.view.schema).audience.includes(viewer);
        for now in all.iter().filter(is_shown) {
            let stirred = now
                .info(actor.view.schema)
                .interpolated
                .then(|| actor.view.store.stirred(actor.who, now.kind));
            let fresh = || SentComponent {
                kind: now.kind,
                stirred: stirred.map(|tick| (tick, version)),
                value: Some(now.value.boxed_clone()),
                stamps: Stamps::default(),
                replaced: version,
                version,
            };
            let Some(old) = sent.iter_mut().find(|sent| sent.kind == now.kind) else {
                sent.push(fresh());
                continue;
            };
            if let Some(value) = &mut old.value {
                if value.track(&*now.value, &mut old.stamps, version) {
                    old.version = version;
                    if old.stirred.map(|it| it.0) != stirred {
                        old.stirred = stirred.map(|tick| (tick, version));
                    }
                }
            } else {
                *old = fresh();
            }
        }
        sent.iter().any(|sent| sent.version == version)
    }

    fn validate(_: &Received<Self>, _: &SchemaData) -> Result<(), DecodeError> {
        // Reading one is all the check that it needs.
        Ok(())
    }

    fn install(run: &mut Run<'_>, who: ActorIndex, received: &Received<Self>, _: u64, _: &Self) {
        // Copying over the old values keeps their buffers.
        let components = &mut run.store.change::<Self>(who).0;
        components.truncate(received.len());
        let (over, rest) = received.split_at(components.len());
        components.clone_from_slice(over);
        components.extend_from_slice(rest);
    }

    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>) {
        for component in actor.state.components.iter() {
            let (info, mut bytes) = (component.info(actor.view.schema), Vec::new());
            let mut w = Writer::new(&mut bytes);
            component.value.write(&mut w);
            w.finish();
            if viewer.is_none_or(|viewer| info.audience.includes(viewer)) {
                lines.push(format!("{} {bytes:02x?}", info.name));
            }
        }
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        let (who, before) = (diff.who, &diff.before.components);
        // Both lists are in the order of their names, which a reload does not change.
        let was = before.iter().map(|old| old.info(diff.schema).name);
        let now = &run.state(who).components;
        let is = now.iter().map(|new| new.info(run.schema).name);
        let mut names: smallvec::SmallVec<[_; 8]> = was.chain(is).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            let old = before.iter().find(|old| old.info(diff.schema).name == name);
            let kind = run.schema.components.position(hash_name(name, false));
            let new = kind.and_then(|kind| find(&run.state(who).components, kind));
            let both = old.zip(new);
            match kind {
                _ if both.is_some_and(|(old, new)| old.value.same(&*new.value)) => {}
                // Whether a movement was mispredicted is judged by how far it is off.
                Some(kind) if run.schema.components[kind as usize].mover.is_some() => {
                    run.announce_component(who, kind, old, false)
                }
                Some(kind) => run.announce_component(who, kind, old, diff.differs(kind.into())),
                None => tell_game!(run, who => ComponentChanged { component: name }),
            }
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let save = |component: &AnyComponent| {
            let name = component.info(actor.view.schema).name;
            names.add(NameKind::Component, name);
            let value = names.encode(name, &*component.value)?;
            Ok(SavedComponent {
                name: name.into(),
                value,
            })
        };
        actor.state.components.iter().map(save).collect()
    }

    fn carry(_: &mut Self::Saved, _: &mut Arrival<'_>) {}

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        let table = &to.run.schema.components;
        for saved in saved {
            let Some(kind) = to.find_named(NameKind::Component, &saved.name, table)? else {
                continue;
            };
            let info = &table[kind as usize];
            let value = to.read(
                NameKind::Component,
                [&saved.name, info.name],
                &saved.value,
                info.decode,
            )?;
            let components = &mut to.run.store.change::<Self>(who).0;
            let Err(position) = search(components, kind) else {
                let reason = format!("an actor has `{}` twice", info.name);
                return Err(LoadError::incompatible(reason));
            };
            components.insert(
                position,
                AnyComponent {
                    kind,
                    stirred: 0,
                    value,
                },
            );
            to.run.mind_mover(who, kind);
        }
        Ok(())
    }

    fn measure(sent: &Self::Sent, meter: &mut Meter<'_>) {
        let since = meter.since;
        for component in sent.iter().filter(|component| component.version > since) {
            let name = meter.schema.components[component.kind as usize].name;
            meter.measure("component", name, |w| component.write(since, w));
        }
    }
}

pub(super) fn search(components: &[AnyComponent], kind: u32) -> Result<usize, usize> {
    components.binary_search_by_key(&kind, |component| component.kind)
}

pub(crate) fn find(components: &[AnyComponent], kind: u32) -> Option<&AnyComponent> {
    components.get(search(components, kind).ok()?)
}

pub(crate) struct SentComponent {
    kind: u32,
    /// `None` once it has been removed.
    value: Option<Box<dyn Erased>>,
    stamps: Stamps,
    /// For an interpolated one, its [`stirred`](AnyComponent::stirred) and when that changed.
    stirred: Option<(u32, u32)>,
    /// When it was last inserted or removed, and when it last changed in any way.
    replaced: u32,
    version: u32,
}

#[derive(Clone, Copy, PartialEq, Replicate)]
enum ComponentChange {
    Removed,
    Whole,
    Delta,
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
        if let Some((tick, version)) = self.stirred.filter(|_| self.value.is_some()) {
            (version > since).then_some(tick).write(w);
        }
    }
}

/// Each component that changed is behind a 1 bit, and a 0 bit ends them.
impl Tracker for Vec<SentComponent> {
    type Received = Vec<AnyComponent>;

    fn write(&self, _: &SchemaData, since: u32, w: &mut Writer<'_>) {
        for component in self.iter().filter(|component| component.version > since) {
            w.bit(true);
            component.write(since, w);
        }
        w.bit(false);
    }

    fn read(
        to: &mut Self::Received,
        schema: &SchemaData,
        whole: bool,
        r: &mut Reader<'_>,
    ) -> Result<(), DecodeError> {
        if whole {
            to.clear();
        }
        while r.bit()? {
            let kind = u32::read(r)?;
            let info = schema.components.get(kind as usize);
            let info = info.ok_or(DecodeError::invalid("component"))?;
            let read = info.read;
            match (ComponentChange::read(r)?, search(to, kind)) {
                (ComponentChange::Removed, Ok(i)) => drop(to.remove(i)),
                (ComponentChange::Removed, Err(_)) => {}
                (ComponentChange::Whole, Ok(i)) => to[i].value = read(r)?,
                (ComponentChange::Whole, Err(i)) => {
                    let value = read(r)?;
                    to.insert(
                        i,
                        AnyComponent {
                            kind,
                            stirred: 0,
                            value,
                        },
                    );
                }
                (ComponentChange::Delta, Ok(i)) => to[i].value.read_delta(r)?,
                (ComponentChange::Delta, Err(_)) => expect(false, "change to an absent component")?,
            }
            if info.interpolated
                && let Ok(i) = search(to, kind)
            {
                to[i].stirred = Option::read(r)?.unwrap_or(to[i].stirred);
            }
        }
        Ok(())
    }

    fn forget(&mut self, acked: u32) {
        for SentComponent { value, stamps, .. } in self {
            if let Some(value) = value {
                value.forget(stamps, acked);
            }
        }
    }
}
