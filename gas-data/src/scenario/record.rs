//! Turns a world's events into a log and a timeline.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use gas_core::{ActorId, Attribute, EffectId, Event, Schema, World};

use super::script::Script;
use super::timeline::{Lane, Presence, Series, Timeline};

pub(super) struct Recorder {
    schema: Schema,
    log: String,
    timeline: Timeline,
    name_width: usize,
    actors: HashMap<ActorId, usize>,
    /// Positions in the timeline.
    series: HashMap<(usize, Attribute), usize>,
    lanes: HashMap<(usize, EffectId), usize>,
    /// The lanes that had an event in this tick.
    touched: BTreeSet<(usize, ActorId, EffectId)>,
}

impl Recorder {
    pub(super) fn new(script: &Script, schema: &Schema) -> Self {
        let actors: Vec<_> = script
            .actors
            .iter()
            .map(|actor| actor.name.text.clone())
            .collect();
        Self {
            schema: schema.clone(),
            log: String::new(),
            name_width: actors
                .iter()
                .map(|name| name.chars().count().min(20))
                .max()
                .unwrap_or(0),
            timeline: Timeline {
                title: script.title.clone(),
                tick_rate: schema.tick_rate(),
                actors,
                ..Timeline::default()
            },
            actors: HashMap::new(),
            series: HashMap::new(),
            lanes: HashMap::new(),
            touched: BTreeSet::new(),
        }
    }

    pub(super) fn name(&mut self, id: ActorId, index: usize) {
        self.actors.insert(id, index);
    }

    pub(super) fn line(&mut self, tick: u64, actor: usize, text: &str) {
        let seconds = tick as f64 / f64::from(self.timeline.tick_rate);
        let (name, width) = (&self.timeline.actors[actor], self.name_width);
        let _ = writeln!(
            self.log,
            "{seconds:>8.3}s  tick {tick:<6} {name:<width$}  {text}"
        );
    }

    pub(super) fn spawn(&mut self, tick: u64, actor: ActorId, what: &str) {
        if let Some(&actor) = self.actors.get(&actor) {
            self.line(tick, actor, &format!("spawns {what}"));
        }
    }

    pub(super) fn event(&mut self, tick: u64, event: &Event) {
        let Some(id) = event.actor() else { return };
        // An ability may have spawned it.
        let actor = *self.actors.entry(id).or_insert_with(|| {
            self.timeline.actors.push(id.to_string());
            self.timeline.actors.len() - 1
        });
        let described = event.describe(&self.schema);
        let text = described
            .strip_prefix(&format!("{id}: "))
            .unwrap_or(&described);
        let source = match event {
            Event::EffectApplied {
                source: Some(source),
                ..
            } if *source != id => self.actors.get(source),
            _ => None,
        };
        let text = source.map_or_else(
            || text.to_owned(),
            |&source| format!("{text} by {}", self.timeline.actors[source]),
        );
        self.line(tick, actor, &text);

        match *event {
            Event::AttributeChanged {
                attribute,
                old,
                new,
                ..
            } => self.series(actor, attribute, old).points.push((tick, new)),
            Event::EffectExecuted { effect, .. } => {
                self.lane(actor, id, effect).executed.push(tick)
            }
            Event::EffectRefused { effect, .. } => self.lane(actor, id, effect).refused.push(tick),
            Event::EffectApplied { effect, .. }
            | Event::EffectStacked { effect, .. }
            | Event::EffectInhibited { effect, .. }
            | Event::EffectResumed { effect, .. }
            | Event::EffectRemoved { effect, .. } => _ = self.lane(actor, id, effect),
            _ => {}
        }
    }

    /// An attribute's series. If it is new, the attribute has been at `so_far` from the start.
    pub(super) fn series(
        &mut self,
        actor: usize,
        attribute: Attribute,
        so_far: f32,
    ) -> &mut Series {
        let all = &mut self.timeline.series;
        let index = *self.series.entry((actor, attribute)).or_insert_with(|| {
            let attribute = self.schema.name(attribute).unwrap_or_default().to_owned();
            all.push(Series {
                actor,
                attribute,
                points: vec![(0, so_far)],
                expected: Vec::new(),
            });
            all.len() - 1
        });
        &mut all[index]
    }

    fn lane(&mut self, actor: usize, id: ActorId, effect: EffectId) -> &mut Lane {
        let all = &mut self.timeline.lanes;
        let index = *self.lanes.entry((actor, effect)).or_insert_with(|| {
            let effect = self
                .schema
                .name(effect)
                .map_or_else(|| effect.to_string(), str::to_owned);
            all.push(Lane {
                actor,
                effect,
                states: Vec::new(),
                executed: Vec::new(),
                refused: Vec::new(),
            });
            all.len() - 1
        });
        self.touched.insert((index, id, effect));
        &mut all[index]
    }

    /// Notes how the effects that had events stand, now that the tick is over.
    pub(super) fn close_tick(&mut self, world: &World) {
        while let Some((index, id, effect)) = self.touched.pop_first() {
            let mut presence = Presence {
                stacks: 0,
                inhibited: true,
            };
            for instance in world
                .actor(id)
                .into_iter()
                .flat_map(|actor| actor.find_effects(effect))
            {
                presence.stacks += u64::from(instance.stacks());
                presence.inhibited &= instance.is_inhibited();
            }
            let states = &mut self.timeline.lanes[index].states;
            if states.last().is_none_or(|(_, last)| *last != presence) {
                states.push((world.now(), presence));
            }
        }
    }

    pub(super) fn finish(mut self, world: &World) -> (String, Timeline) {
        self.close_tick(world);
        self.timeline.end = world.now();
        self.timeline.lanes.sort_by_key(|lane| lane.actor);
        (self.log, self.timeline)
    }
}
