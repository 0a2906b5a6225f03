//! How an actor's lasting effects are sent, announced and saved.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::SharedSpec;
use super::pause::STOPPED;
use super::{
    ActiveEffect, Captured, Context, Datum, Effects, Fact, Prepared, RemovalReason, Side, Spec,
};
use crate::attribute::Audience;
use crate::codec::{decode, encode};
use crate::delta::{DecodeError, Replicate};
use crate::error::Error;
use crate::event::{emit, tell_game};
use crate::handle::{ActorId, ActorIndex, Id};
use crate::id::{Attribute, EffectId, Tag};
use crate::net::Viewer;
use crate::net::{Meter, TrackedList, expect};
use crate::runtime::{ActorRef, Run, TimerKind, View};
use crate::save::{
    Arrival, Departure, LoadError, NameKind, Names, Restoring, record, require, require_distinct,
};
use crate::schema::SchemaData;
use crate::state::{Diff, Part, Received};
use crate::tag::Holding;
use crate::time::{Fine, LAST_TICK, LONGEST, SHORTEST, TICK, due_tick, fine};

record! {
    SavedEffect {
        id: Id,
        seq: u64,
        spec: SharedSpec,
        stacks: u32,
        inhibited: bool,
        executions: u32,
        resumes: u32,
        applied: u64,
        /// The duration and the end.
        timed: Option<(Fine, Fine)>,
        /// The period and the next execution.
        periodic: Option<(Fine, Fine)>,
        stack_ends: SmallVec<[Fine; 2]>,
        magnitudes: SmallVec<[f32; 4]>,
        paused: bool = false,
    }
}

/// Names every field of an effect, so that one which is added must be dealt with or marked `_`.
macro_rules! every_field {
    ($effect:expr => $($fields:tt)*) => { let ActiveEffect { $($fields)* } = *$effect; };
}

impl Part for Effects {
    type Sent = TrackedList<EffectImage>;
    type Saved = Vec<SavedEffect>;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        let schema = actor.view.schema;
        let any = actor.shows_effects(viewer) || !schema.tag_audiences.is_empty();
        let all = any
            .then(|| actor.state.effects.ordered())
            .into_iter()
            .flatten();
        let shown =
            all.filter(|(_, effect)| actor.shows_effect(effect.def(schema), &effect.spec, viewer));
        let image = |(_, effect)| EffectImage::of(schema, effect, actor.id(), viewer);
        sent.follow(version, shown.map(image), |effect| effect.id)
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        // The effects are not kept, so they need not each allocate a spec.
        static UNUSED: LazyLock<SharedSpec> =
            LazyLock::new(|| SharedSpec::new(Spec::new(EffectId::new("Unused"))));
        let fits = |image: &EffectImage| image.restore(schema, 0, |_, _| UNUSED.clone()).is_some();
        expect(received.values().all(fits), "effect")
    }

    fn install(run: &mut Run<'_>, who: ActorIndex, received: &Received<Self>, tick: u64, _: &Self) {
        let (effects, specs) = (
            &mut run.store.actors[who].state.effects,
            &mut run.store.pools.specs,
        );
        effects.clear(specs);
        let mut seq = 0;
        for image in received.values() {
            let Some(mut effect) =
                image.restore(run.schema, tick, |def, spec| specs.share(def, spec))
            else {
                continue;
            };
            seq = (seq + 1).max(effect.applied << 24);
            effect.seq = seq;
            let def = effect.def_ref(run.schema);
            effects.insert(&def, || effect);
        }
        run.store.seq = run.store.seq.max(seq);
    }

    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>) {
        for (_, effect) in actor.state.effects.ordered() {
            if viewer.is_some_and(|viewer| {
                !actor.shows_effect(effect.def(actor.view.schema), &effect.spec, viewer)
            }) {
                continue;
            }

            every_field!(effect => id, seq: _, def: _, stacks, inhibited, paused, executions: _, resumes: _, applied: _, duration, end,
    period, next, ref stack_ends, ref magnitudes, ref spec);
            let times = (
                duration,
                end,
                stack_ends,
                (period > 0).then_some((period, next)),
            );
            let state = (stacks, inhibited, paused, times, spec.level(), spec.source);
            lines.push(format!(
                "{} {id:?} {state:?}",
                effect.def(actor.view.schema).id
            ));
            if viewer.is_none() {
                let values: Vec<_> = spec.data.iter().map(|datum| datum.value).collect();
                lines.push(format!("  magnitudes {magnitudes:?}, values {values:?}"));
            }
        }
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        let (who, before) = (diff.who, &diff.before.effects);
        // A client shows its own actors at its own tick, and others at the server's.
        let shown = run
            .store
            .actor(who)
            .owner()
            .map_or(run.store.effective_tick, |_| run.store.now);
        for (slot, old) in before.ordered() {
            let (effect, handle) = (old.spec.effect, run.effect_handle(who, slot, old.id));
            let effects = &run.state(who).effects;
            let new = effects.find(handle).and_then(|slot| effects.get(slot));
            let reason = match old.end {
                _ if new.is_some_and(|new| new.spec.effect == effect) => continue,
                _ if diff.is_reload() => RemovalReason::Removed,
                _ if diff.differs(old.id.0) => RemovalReason::Correction,
                Some(end) if due_tick(end) <= shown => RemovalReason::Expired,
                _ => RemovalReason::Replicated,
            };
            // One that only has a new name is news to the game alone.
            if new.is_some() {
                tell_game!(run, who => EffectRemoved { effect, handle, reason, by: None });
            } else {
                emit!(run, who => EffectRemoved { effect, handle, reason, by: None });
            }
        }
        for slot in run.state(who).effects.ordered_slots() {
            run.announce_effect(diff, slot);
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let save = |(_, effect): (_, &'w ActiveEffect)| {
            every_field!(effect => id, seq, def: _, stacks, inhibited, paused, executions, resumes, applied, duration, end, period,
    next, ref stack_ends, ref magnitudes, ref spec);
            match &spec.built {
                Some(def) => names.add_ids_of(def),
                None => names.add(NameKind::Effect, effect.def(actor.view.schema).id.name()),
            }
            let tags = spec
                .data
                .iter()
                .filter(|datum| matches!(datum.fact, Fact::Value | Fact::Tag));
            tags.for_each(|datum| names.add_tag(Tag::from_hash(datum.key)));
            if let Some(context) = &spec.context {
                names.add_ids_in(&context.payload.bytes);
                names.add_ids_in(&context.state.bytes);
            }
            SavedEffect {
                id,
                seq,
                spec: spec.clone(),
                paused,
                stacks,
                inhibited,
                executions,
                resumes,
                applied,
                timed: duration.zip(end),
                periodic: (period > 0).then_some((period, next)),
                stack_ends: stack_ends.clone(),
                magnitudes: magnitudes.clone(),
            }
        };
        Ok(actor
            .state
            .effects
            .ordered()
            .into_iter()
            .map(save)
            .collect())
    }

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        require_distinct(saved.iter().map(|effect| effect.id))?;
        require(
            saved.is_sorted_by(|a, b| a.seq < b.seq),
            "the order of effects",
        )?;
        saved
            .into_iter()
            .try_for_each(|effect| to.effect(who, effect))
    }

    fn carry<'s>(saved: &'s mut Self::Saved, to: &mut Arrival<'s>) {
        for effect in saved {
            effect.carry(to.schema, &to.shift);
            to.seqs.push(&mut effect.seq);
        }
    }

    fn depart(actor: ActorRef<'_>, saved: &mut Self::Saved, from: &mut Departure) {
        for ((_, effect), saved) in actor.state.effects.ordered().into_iter().zip(saved) {
            effect.depart(actor.view, saved, from);
        }
    }

    fn after_install(run: &mut Run<'_>, who: ActorIndex) {
        // They were put in from the first slot on.
        for slot in 0..run.state(who).effects.len() as u32 {
            if let Some(def) = run
                .effect_at(who, slot)
                .map(|effect| effect.def_ref(run.schema))
            {
                run.index_effect(who, slot, &def);
            }
        }
    }

    /// It goes in the order in which the original world built the same.
    fn after_restore(to: &mut Restoring<'_, '_>) -> Result<(), LoadError> {
        let (schema, store) = (to.run.schema, &*to.run.store);
        let effects = |who| {
            store
                .state(who)
                .effects
                .iter()
                .map(move |(slot, effect)| (effect.seq, who, slot, effect.inhibited))
        };
        let mut all: Vec<_> = to.actors.iter().copied().flat_map(effects).collect();
        all.sort_unstable();
        for (_, who, slot, was_inhibited) in all {
            if to.changed {
                to.run.adapt_effect(who, slot)?;
            }
            let run = &mut *to.run;
            let Some(effect) = run.effect_at(who, slot) else {
                continue;
            };
            let overdue = |kind| effect.due(kind).is_some_and(|due| due < run.store.now);
            require(
                effect.is_valid(effect.def(schema), &effect.spec)
                    && !overdue(TimerKind::Period)
                    && !overdue(TimerKind::Expiry),
                "an effect",
            )?;
            let (def, id, resumes) = (effect.def_ref(schema), effect.id, effect.resumes);
            if was_inhibited {
                // A new schema may have resumed it, and an older release left its abilities running.
                run.on_effect_switched(who, id, &def, !effect.inhibited);
            }
            for id in (0..def.cues.len() as u64).map(|n| ActiveEffect::cue_id(id, resumes, n)) {
                run.revise_cue(who, id, |cue| cue.shown_to.0 = def.cue_audience());
            }
            run.index_effect(who, slot, &def);
            run.set_timers(who, slot);
        }
        Ok(())
    }

    fn measure(sent: &Self::Sent, meter: &mut Meter<'_>) {
        sent.measure(meter, "effect", |schema, image| {
            let def = image
                .spec
                .def
                .and_then(|def| schema.effects.get(def as usize));
            def.map_or("(built at run time)", |def| def.id.name())
        });
    }
}

impl Run<'_> {
    fn announce_effect(&mut self, diff: &mut Diff<'_>, slot: u32) {
        let (who, before) = (diff.who, &diff.before.effects);
        let Some(now) = self.effect_at(who, slot) else {
            return;
        };
        let (effect, source) = (now.spec.effect, now.spec.source);
        let handle = self.effect_handle(who, slot, now.id);
        let new = now.stacks;
        let inhibited = now.inhibited;
        let old = before.find(handle).and_then(|slot| before.get(slot));
        match old {
            None => emit!(self, who => EffectApplied { effect, handle: Some(handle), source }),
            Some(old) if old.spec.effect != effect => {
                tell_game!(self, who => EffectApplied { effect, handle: Some(handle), source });
                if old.inhibited {
                    tell_game!(self, who => EffectInhibited { effect, handle });
                }
            }
            Some(old) => self.announce_details(who, slot, old),
        }
        if old.is_none_or(|old| (old.stacks, old.inhibited) != (new, inhibited)) {
            diff.differs(handle.id.0);
        }
        if let Some(old) = old.map(|old| old.stacks).filter(|&old| old != new) {
            emit!(self, who => EffectStacked { effect, handle, old, new });
        }
        match (old.is_some_and(|old| old.inhibited), inhibited) {
            (true, false) => emit!(self, who => EffectResumed { effect, handle }),
            (false, true) => emit!(self, who => EffectInhibited { effect, handle }),
            _ => {}
        }
    }
}

impl Restoring<'_, '_> {
    fn effect(&mut self, who: ActorIndex, saved: SavedEffect) -> Result<(), LoadError> {
        let SavedEffect {
            id,
            seq,
            spec,
            stacks,
            inhibited,
            executions,
            resumes,
            applied,
            timed,
            periodic,
            stack_ends,
            magnitudes,
            paused,
        } = saved;
        let mut spec = SharedSpec::unwrap_or_clone(spec);
        let (schema, hash) = (self.run.schema, spec.effect.hash);
        let registered = schema.effects.find(hash).is_some();
        let known = (registered || spec.built.is_some()).then_some(());
        if self.changed && registered {
            // The game has since registered a definition under its name.
            spec.built = None;
        }
        // A definition that came with the save cannot do without a name that it uses.
        let built = spec.built.as_ref().and_then(|def| encode("", def).ok());
        if self.find(NameKind::Effect, hash, known)?.is_none()
            || built.is_some_and(|def| self.drops_any_in(&def))
        {
            self.dropped
                .extend(ActiveEffect::possible_cues(id, resumes).chain([id]));
            return Ok(());
        }
        let (index, def) = View::resolve(schema, &mut spec).map_err(LoadError::incompatible)?;
        spec.data.retain(|datum| {
            !matches!(datum.fact, Fact::Value | Fact::Tag)
                || self.find(NameKind::Tag, datum.key, Some(())) != Ok(None)
        });
        let is_time = |time: &Fine| (0..=fine(LAST_TICK) + 2 * LONGEST).contains(time);
        let fits =
            |(length, time): (Fine, Fine)| (SHORTEST..=LONGEST).contains(&length) && is_time(&time);
        let in_time =
            timed.is_none_or(fits) && periodic.is_none_or(fits) && stack_ends.iter().all(is_time);
        require(
            in_time && seq <= self.run.store.seq,
            "the time of an effect",
        )?;
        let finite = spec.data.iter().all(|datum| datum.value.is_finite());
        require(
            finite && magnitudes.iter().all(|m| m.is_finite()),
            "a magnitude",
        )?;
        if !inhibited {
            self.run.restore_tags(who, &def.grants, Holding::Granted);
        }
        let ((duration, end), (period, next)) = (timed.unzip(), periodic.unwrap_or_default());
        let effect = ActiveEffect {
            id,
            seq,
            def: index,
            stacks,
            inhibited,
            paused,
            executions,
            resumes,
            applied,
            duration,
            end,
            period,
            next,
            stack_ends,
            magnitudes,
            spec: self.run.store.pools.specs.share(index, &spec),
        };
        self.run
            .store
            .change::<Effects>(who)
            .insert(&def, || effect);
        Ok(())
    }
}

/// A time or a length as whole ticks and a fraction, which is nearly always 0 and so takes few bits.
#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
struct Time(u64, u32);

impl Time {
    fn of(time: Fine) -> Self {
        Self((time.max(0) / TICK) as u64, (time.max(0) % TICK) as u32)
    }

    fn fine(self) -> Fine {
        self.0.min(2 * LAST_TICK) as Fine * TICK + Fine::from(self.1) % TICK
    }
}

/// The parts that few effects have, encoded as in a save.
#[derive(Clone, Debug, PartialEq, Replicate)]
struct Rare {
    built: Vec<u8>,
    context: Vec<u8>,
}

/// What an effect was applied with. It seldom changes, so an update passes over it in one bit.
#[derive(Clone, Debug, PartialEq, Replicate)]
struct SpecImage {
    def: Option<u32>,
    source: Option<ActorId>,
    level: Option<f32>,
    ability: Option<u32>,
    credit: Option<super::Credit>,
    source_object: Option<u64>,
    data: SmallVec<[(Id, Fact, Option<f32>); 5]>,
    rare: Option<Box<Rare>>,
}

/// A lasting effect as it travels, without what its viewer may not see.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct EffectImage {
    id: Id,
    spec: SpecImage,
    paused: bool,
    stacks: u32,
    inhibited: bool,
    executions: u32,
    resumes: u32,
    /// The tick that it was applied on, counted from the [`start`] of its time, which is mostly the same.
    applied: i64,
    /// The duration and the end.
    timed: Option<(Time, Time)>,
    /// The period and the next execution.
    periodic: Option<(Time, Time)>,
    stack_ends: SmallVec<[Time; 4]>,
    magnitudes: SmallVec<[Option<f32>; 4]>,
}

/// The tick at which a duration that has this end began, or 0 if there is none.
fn start(timed: Option<(Time, Time)>) -> u64 {
    timed.map_or(0, |(duration, end)| end.0.saturating_sub(duration.0))
}

impl EffectImage {
    /// `actor` is the one that has the effect.
    fn of(schema: &SchemaData, effect: &ActiveEffect, actor: ActorId, viewer: Viewer) -> Self {
        every_field!(effect => id, seq: _, def: index, stacks, inhibited, paused, executions, resumes, applied, duration, end, period,
            next, ref stack_ends, ref magnitudes, ref spec);
        let audience = |attribute| {
            schema
                .attributes
                .lookup(attribute)
                .map_or(Audience::Nobody, |info| info.def.audience)
        };
        let datum = |datum: &Datum| {
            let visible = match datum.fact {
                Fact::Captured(Side::Source, ..) if spec.source != Some(actor) => {
                    audience(Attribute::from_hash(datum.key)) == Audience::All
                }
                Fact::Captured(..) => audience(Attribute::from_hash(datum.key)).includes(viewer),
                // Enough of them would give the generator away.
                Fact::Roll => false,
                _ => true,
            };
            (Id(datum.key), datum.fact, visible.then_some(datum.value))
        };
        // Definitions and contexts are plain data, which always encodes.
        let rare = || Rare {
            built: spec
                .built
                .iter()
                .flat_map(|built| encode("", built))
                .flatten()
                .collect(),
            context: spec
                .context
                .iter()
                .flat_map(|context| encode("", context))
                .flatten()
                .collect(),
        };
        let seen = |(modifier, &magnitude): (&super::Modifier, &f32)| {
            audience(modifier.attribute)
                .includes(viewer)
                .then_some(magnitude)
        };
        let modifiers = effect.def(schema).modifiers.iter();
        // A secret tag of the source reads the same whether or not it was held.
        let to_source = if spec.source == Some(actor) {
            viewer
        } else {
            Viewer::Other
        };
        let is_secret = |tag| !schema.shows_tag(tag, to_source);
        let open = spec.data.iter().filter(|datum| {
            !matches!(datum.fact, Fact::SourceTag(_)) || !is_secret(Tag::from_hash(datum.key))
        });
        let asked = effect
            .def(schema)
            .source_tags
            .iter()
            .filter(|asked| spec.source.is_some() && is_secret(asked.0));
        let unknown = asked.map(|&(tag, exact)| {
            (
                Id(tag.hash),
                Fact::SourceTag(exact),
                Some(super::spec::UNKNOWN),
            )
        });
        let timed = duration.map(Time::of).zip(end.map(Time::of));
        Self {
            id,
            spec: SpecImage {
                def: spec.built.is_none().then_some(index),
                source: spec.source,
                level: spec.level.filter(|&level| level != 1.0),
                ability: schema.abilities.position(spec.ability),
                credit: spec.credit.as_deref().copied(),
                source_object: spec.source_object,
                data: open.map(datum).chain(unknown).collect(),
                rare: (spec.built.is_some() || spec.context.is_some()).then(|| Box::new(rare())),
            },
            paused,
            stacks,
            inhibited,
            executions,
            resumes,
            applied: applied.wrapping_sub(start(timed)) as i64,
            timed,
            periodic: (period > 0).then(|| (Time::of(period), Time::of(next))),
            stack_ends: stack_ends.iter().copied().map(Time::of).collect(),
            magnitudes: modifiers.zip(magnitudes).map(seen).collect(),
        }
    }

    /// The effect, confirmed as of `tick`, if it fits the schema. Its `seq` is left for the caller.
    fn restore(
        &self,
        schema: &SchemaData,
        tick: u64,
        share: impl FnOnce(u32, &Spec) -> SharedSpec,
    ) -> Option<ActiveEffect> {
        // Nothing is due before this, which bounds the work of catching up.
        let earliest = if self.paused { STOPPED } else { fine(tick) } - TICK;
        let rare = self.spec.rare.as_deref();
        let (index, mut spec) = match self.spec.def {
            Some(index) => (index, Spec::new(schema.effects.get(index as usize)?.id.id)),
            None => {
                let built =
                    Prepared::adopt(&Arc::new(decode("", &rare?.built).ok()?), schema).ok()?;
                (
                    u32::MAX,
                    Spec {
                        built: Some(built.clone()),
                        ..Spec::new(built.id.id)
                    },
                )
            }
        };
        if let Some(rare) = rare.filter(|rare| !rare.context.is_empty()) {
            spec.context = Some(Arc::new(decode::<Context>("", &rare.context).ok()?));
        }
        (spec.source, spec.level, spec.source_object, spec.captured) = (
            self.spec.source,
            self.spec.level,
            self.spec.source_object,
            Captured::Yes,
        );
        spec.credit = self.spec.credit.map(Into::into);
        spec.ability = self.spec.ability.map_or(Some(0), |ability| {
            Some(schema.abilities.get(ability as usize)?.id.hash)
        })?;
        spec.data = self
            .spec
            .data
            .iter()
            .map(|&(key, fact, value)| Datum {
                key: key.0,
                fact,
                value: value.unwrap_or(f32::NAN),
            })
            .collect();
        let length = |time: Time| time.fine().clamp(SHORTEST, LONGEST);
        let effect = ActiveEffect {
            id: self.id,
            seq: 0,
            def: index,
            stacks: self.stacks,
            inhibited: self.inhibited,
            paused: self.paused,
            executions: self.executions,
            resumes: self.resumes,
            applied: start(self.timed)
                .wrapping_add_signed(self.applied)
                .min(LAST_TICK),
            duration: self.timed.map(|timed| length(timed.0)),
            end: self.timed.map(|timed| timed.1.fine().max(earliest)),
            period: self.periodic.map_or(0, |periodic| length(periodic.0)),
            next: self.periodic.map_or(0, |periodic| {
                periodic
                    .1
                    .fine()
                    .max(if self.inhibited { 0 } else { earliest })
            }),
            stack_ends: self
                .stack_ends
                .iter()
                .map(|end| end.fine().max(earliest))
                .collect(),
            magnitudes: self
                .magnitudes
                .iter()
                .map(|magnitude| magnitude.unwrap_or(f32::NAN))
                .collect(),
            spec: share(index, &spec),
        };
        let def = schema
            .effects
            .get(index as usize)
            .or(spec.built.as_deref())?;
        let finite = self
            .magnitudes
            .iter()
            .chain(self.spec.data.iter().map(|datum| &datum.2))
            .flatten()
            .all(|value| value.is_finite());
        (finite && effect.is_valid(def, &spec)).then_some(effect)
    }
}

impl ActiveEffect {
    /// Whether it fits its definition, for one that came from outside.
    fn is_valid(&self, def: &Prepared, spec: &Spec) -> bool {
        let modifiers = if def.modifies_current() {
            def.modifiers.len()
        } else {
            0
        };
        !def.is_instant()
            && spec.level().is_finite()
            && (1..=def.stacking.as_ref().map_or(1, |stacking| stacking.limit))
                .contains(&self.stacks)
            && (self.stack_ends.is_empty()
                || (self.stack_ends.len() == self.stacks as usize && self.stack_ends.is_sorted()))
            && (self.period > 0) == def.period.is_some()
            && self.magnitudes.len() == modifiers
    }
}
