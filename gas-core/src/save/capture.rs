//! From a world to what a save holds.

use super::NameKind;
use super::migration::possible_ids;
use super::model::{
    Names, SavedActivation, SavedActor, SavedBound, SavedBundle, SavedCursor, SavedEffect,
    SavedGrant, SavedInputs, SavedMontage, SavedState, SavedTask, SavedWorld,
};
use crate::ability::{Activation, Bound, Granted};
use crate::effect::{ActiveEffect, Fact};
use crate::handle::ActorIndex;
use crate::montage::Playing;
use crate::schema::SchemaData;
use crate::tag::Holding;
use crate::{ActorRef, Error, Instancing, ReplicationMode, Tag, World};

pub(super) fn capture(world: &World) -> Result<(Names, SavedWorld), Error> {
    let (store, mut capturing) = (
        &world.store,
        Capturing {
            schema: &world.schema.0,
            names: Default::default(),
        },
    );
    let mut actors = Vec::with_capacity(store.actors.len());
    for (who, actor) in (0..).map(ActorIndex).zip(&store.actors) {
        let saved = (actor.live != 0)
            .then(|| capturing.actor(world.view().actor_at(who)))
            .transpose()?;
        actors.push((actor.generation, saved.map(Box::new)));
    }
    let step = |(ability, step): (&str, &str)| {
        if step.is_empty() {
            ability.to_owned()
        } else {
            format!("{ability}.{step}")
        }
    };
    let names = capturing
        .names
        .into_iter()
        .map(|(kind, name)| (kind, step(name)))
        .collect();
    let saved = SavedWorld {
        tick_rate: world.schema.tick_rate(),
        now: store.now,
        rng: store.rng.clone(),
        serial: store.serial,
        seq: store.seq,
        free: store.free.clone(),
        actors,
    };
    Ok((names, saved))
}

struct Capturing<'store> {
    schema: &'store SchemaData,
    /// A step's name comes after its ability's.
    names: std::collections::BTreeSet<(NameKind, (&'store str, &'store str))>,
}

impl<'store> Capturing<'store> {
    fn uses(&mut self, kind: NameKind, name: &'store str) {
        self.names.insert((kind, (name, "")));
    }

    fn uses_tag(&mut self, tag: Tag) {
        if let Some(id) = self.schema.tags.find(tag) {
            self.uses(NameKind::Tag, self.schema.tags.info(id).tag.name());
        }
    }

    /// Notes the ids inside encoded state, whose types are the game's own, and gives it back.
    fn uses_all_in(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        self.uses_ids_in(&bytes);
        bytes
    }

    fn uses_ids_in(&mut self, bytes: &[u8]) {
        let schema = self.schema;
        for (kind, hash) in possible_ids(bytes) {
            if let Some(name) = schema.name_of(kind, hash) {
                self.uses(kind, name);
            }
        }
    }

    fn actor(&mut self, actor: ActorRef<'store>) -> Result<SavedActor, Error> {
        let (schema, more, local) = (
            self.schema,
            actor.state.more(),
            actor.view.store.local(actor.who),
        );
        let sets: Vec<_> = actor
            .state
            .attributes
            .sets
            .iter()
            .map(|set| &schema.attributes.sets[usize::from(set.0)].set)
            .collect();
        sets.iter()
            .for_each(|set| self.uses(NameKind::Set, set.name()));
        let slots = || actor.slots().filter(|(info, _)| !info.def.meta);
        slots().for_each(|(info, _)| self.uses(NameKind::Attribute, info.attribute.name()));
        let held = actor.state.tags.held.iter().map(|held| {
            (
                schema.tags.info(held.tag).tag.id,
                held.counts[Holding::Loose as usize],
                held.counts[Holding::Local as usize],
            )
        });
        let tags: Vec<_> = held
            .filter(|&(_, loose, local)| loose > 0 || local > 0)
            .collect();
        tags.iter()
            .map(|held| held.0)
            .chain(more.cues.iter().map(|live| live.cue.tag))
            .for_each(|tag| self.uses_tag(tag));
        more.bundles
            .iter()
            .filter_map(|worn| schema.bundles.find(worn.bundle.hash))
            .for_each(|(id, _)| self.uses(NameKind::Bundle, id.name()));
        more.components.iter().for_each(|component| {
            self.uses(
                NameKind::Component,
                schema.components[component.kind as usize].name,
            )
        });

        let mut grant = |grant: &Granted| {
            let keeps_state = grant.info(schema).def.instancing == Instancing::PerActor;
            let state = local
                .instances
                .iter()
                .find(|instance| keeps_state && instance.0 == grant.key());
            Ok((
                self.grant(grant),
                state
                    .map(|instance| instance.1.encode())
                    .transpose()?
                    .map(|state| SavedState {
                        fields: self.uses_all_in(state),
                        values: grant.values(grant.info(schema)).bytes.to_vec(),
                    }),
            ))
        };
        let grants = more
            .grants
            .iter()
            .map(&mut grant)
            .collect::<Result<_, Error>>()?;
        let component = |component: &crate::component::AnyComponent| {
            Ok((
                schema.components[component.kind as usize].name.into(),
                self.uses_all_in(component.value.encode()?),
            ))
        };
        let components = more
            .components
            .iter()
            .map(component)
            .collect::<Result<_, Error>>()?;
        Ok(SavedActor {
            owner: actor.owner(),
            mode: match actor.replication() {
                ReplicationMode::Full => 0,
                ReplicationMode::Mixed => 1,
                ReplicationMode::Minimal => 2,
            },
            avatar: more.avatar,
            sets: sets.iter().map(|set| set.id).collect(),
            values: slots()
                .map(|(info, slot)| (info.attribute.id, slot.base, slot.current))
                .collect(),
            history: local
                .history
                .iter()
                .map(|past| {
                    (
                        schema.attributes.info(past.attribute).attribute.id,
                        past.tick,
                        past.before,
                    )
                })
                .collect(),
            tags,
            effects: more
                .effects
                .ordered()
                .into_iter()
                .map(|(_, effect)| self.effect(effect))
                .collect(),
            grants,
            bundles: more
                .bundles
                .iter()
                .cloned()
                .map(|worn| SavedBundle {
                    bundle: worn.bundle,
                    sets: worn.sets,
                    grants: worn.grants,
                    effects: worn.effects,
                })
                .collect(),
            running: local
                .running
                .iter()
                .map(|running| self.activation(actor, running))
                .collect::<Result<_, _>>()?,
            inputs: SavedInputs {
                held: local
                    .inputs
                    .held
                    .iter()
                    .map(|held| (held.input, held.since, held.remote))
                    .collect(),
                buffered: local
                    .inputs
                    .buffered
                    .iter()
                    .map(|press| (press.grant, press.until, press.remote))
                    .collect(),
                blocked: local.inputs.blocked.clone(),
                inhibited: local.inputs.inhibited,
            },
            cues: more
                .cues
                .iter()
                .map(|live| (live.id, live.since, live.cue.clone()))
                .collect(),
            montages: more
                .montages
                .iter()
                .map(|playing| self.montage(actor, playing))
                .collect(),
            components,
        })
    }

    fn effect(&mut self, effect: &'store ActiveEffect) -> SavedEffect {
        match &effect.spec.built {
            // A definition is plain data, which always encodes.
            Some(def) => _ = self.uses_all_in(postcard::to_allocvec(def).unwrap_or_default()),
            None => self.uses(NameKind::Effect, effect.def(self.schema).id.name()),
        }
        let tags = effect
            .spec
            .data
            .iter()
            .filter(|datum| matches!(datum.fact, Fact::Value | Fact::Tag));
        tags.for_each(|datum| self.uses_tag(Tag::from_hash(datum.key)));
        if let Some(context) = &effect.spec.context {
            self.uses_ids_in(&context.payload.bytes);
            self.uses_ids_in(&context.state.bytes);
        }
        SavedEffect {
            id: effect.id,
            seq: effect.seq,
            spec: effect.spec.clone(),
            stacks: effect.stacks,
            inhibited: effect.inhibited,
            executions: effect.executions,
            resumes: effect.resumes,
            applied: effect.applied,
            timed: effect.duration.zip(effect.end),
            periodic: (effect.period > 0).then_some((effect.period, effect.next)),
            stack_ends: effect.stack_ends.to_vec(),
            magnitudes: effect.magnitudes.to_vec(),
        }
    }

    fn grant(&mut self, grant: &Granted) -> SavedGrant {
        let (
            &Granted {
                id,
                level,
                input,
                source_object,
                effect,
                activate,
                leaving,
                ..
            },
            name,
        ) = (grant, &grant.info(self.schema).id);
        self.uses(NameKind::Ability, name.name());
        self.uses_ids_in(&grant.config.bytes);
        SavedGrant {
            id,
            ability: name.id,
            level,
            input: input.filter(|_| grant.chose_input),
            source_object,
            config: grant.config.clone(),
            effect,
            activate,
            leaving,
        }
    }

    fn activation(
        &mut self,
        actor: ActorRef<'store>,
        running: &Activation,
    ) -> Result<SavedActivation, Error> {
        let (info, mut tasks) = (running.grant.info(self.schema), Vec::new());
        for waiting in &running.tasks {
            let (kind, step) = (
                self.schema.tasks[waiting.kind as usize].name,
                info.code.steps[usize::from(waiting.step)],
            );
            self.uses(NameKind::Task, kind);
            self.names.insert((NameKind::Step, (info.id.name(), step)));
            tasks.push(SavedTask {
                id: waiting.id,
                kind: kind.into(),
                state: self.uses_all_in(
                    waiting
                        .task
                        .as_ref()
                        .map_or(Ok(Vec::new()), |task| task.encode())?,
                ),
                step: step.into(),
                seq: waiting.seq,
                timer: waiting.timer,
                listens: (waiting.listens.0.bits(), waiting.listens.1),
                fired: waiting.fired,
                repeats: waiting.repeats,
                racing: waiting.racing,
                partner: waiting.partner,
            });
        }
        // What has already ended is dropped from the list at no fixed time, so it is no part of the state.
        let bound = running
            .bound
            .iter()
            .filter(|item| item.is_live(actor.view))
            .map(|item| match *item {
                Bound::Effect(handle, stacks) => SavedBound::Effect(handle, stacks),
                Bound::Cue(cue) => SavedBound::Cue(cue),
                Bound::Play(play) => SavedBound::Play(play),
            });
        Ok(SavedActivation {
            id: running.id,
            grant: self.grant(&running.grant),
            state: self.uses_all_in(
                running
                    .body
                    .as_ref()
                    .map_or(Ok(Vec::new()), |body| body.encode())?,
            ),
            event: running.event.as_deref().cloned(),
            tasks,
            bound: bound.collect(),
            started: running.started,
            tick: running.tick,
            steps: running.steps,
            last_step: running
                .last_step
                .map(|step| info.code.steps[usize::from(step)].into()),
            waits: running.waits.clone(),
            cooled: running.cooled,
            by_input: running.by_input,
            cancellable: running.cancellable,
            blocking: actor
                .state
                .more()
                .holds
                .iter()
                .any(|hold| hold.activation == running.id && hold.blocking),
            stay: running.stay,
            predicts_others: running.predicts_others,
        })
    }

    fn montage(&mut self, actor: ActorRef<'store>, playing: &Playing) -> SavedMontage {
        let (name, timeline) = (
            &self.schema.montages[playing.montage as usize].0,
            playing.timeline(self.schema),
        );
        self.uses(NameKind::Montage, name.name());
        let section = |section: u16| timeline.sections[usize::from(section)].name.clone();
        let cursor = actor
            .view
            .store
            .local(actor.who)
            .cursors
            .iter()
            .find(|cursor| cursor.playing.id == playing.id && !cursor.done);
        let Playing {
            id,
            slot,
            rate,
            tick,
            position,
            jumps,
            stopped,
            local,
            ..
        } = *playing;
        SavedMontage {
            id,
            montage: name.id,
            slot,
            rate,
            tick,
            position,
            jumps,
            links: playing
                .links
                .iter()
                .map(|&(from, to)| (section(from), to.map(section)))
                .collect(),
            stopped,
            local,
            cursor: cursor.map(|cursor| SavedCursor {
                seq: cursor.seq,
                time: cursor.time,
                position: cursor.position,
                section: section(cursor.section),
                passed: cursor.point.saturating_sub(
                    timeline
                        .points
                        .partition_point(|point| point.0 < cursor.position)
                        as u32,
                ),
                open: cursor
                    .open
                    .iter()
                    .map(|&window| timeline.windows[usize::from(window)].0)
                    .collect(),
                blending: cursor.blending,
            }),
        }
    }
}
