//! Attributes that follow others: by bound, by formula, or through a live capture on any actor.

use std::collections::HashSet;

use smallvec::SmallVec;

use super::def::Derivation;
use super::table::Limit;
use super::{AttributeInfo, Slot, WriteCause};
use crate::error::Error;
use crate::event::Cause;
use crate::formula::{Read, Surroundings};
use crate::handle::ActorIndex;
use crate::id::{Attribute, CurveId};
use crate::runtime::{EffectJob, Label, Run};
use crate::schema::SchemaData;

/// An attribute of an actor.
type Node = (ActorIndex, u32);

#[derive(Clone, Copy, PartialEq)]
enum Walk {
    /// To all that reads the root's base or its current value.
    FromBase,
    /// To all that reads its current value.
    FromCurrent,
    /// The same, only until the root is reached again.
    ToCycle,
}

/// The old and new values of the maximums that have changed so far.
type Changes = SmallVec<[(Node, (f32, f32)); 8]>;

/// Scratch space for walking dependents.
#[derive(Default)]
pub(crate) struct Search {
    seen: HashSet<Node>,
    /// The path so far, each node with how many of its edges have been tried.
    path: Vec<(Node, usize)>,
    /// Finished nodes: each before all that lead to it.
    finished: Vec<Node>,
}

/// A base that keeps its share of a maximum which goes from `old` to `new`.
pub(crate) fn rescaled(base: f32, old: f32, new: f32) -> f32 {
    (f64::from(base) * f64::from(new) / f64::from(old)) as f32
}

fn followed(root: &AttributeInfo) -> WriteCause<'static> {
    Cause::Followed {
        attribute: root.attribute.id,
    }
    .into()
}

impl Search {
    fn clear(&mut self) {
        self.seen.clear();
        self.path.clear();
        self.finished.clear();
    }
}

impl Run<'_> {
    /// The first edge from a node numbered `from` or above, with its number.
    fn next_edge(
        &self,
        (who, attribute): Node,
        from: usize,
        through_base: bool,
    ) -> Option<(usize, Node)> {
        let info = self.schema.attributes.info(attribute);
        if let Some(&dependent) = info.dependents.get(from) {
            return Some((from, (who, dependent)));
        }
        let base_moves = through_base || info.upstream().next().is_some();
        let (watchers, first) = (self.state(who).effects.watchers(), info.dependents.len());
        let mut from = from - first;
        loop {
            let (i, watcher) = watchers.next(Some(attribute), from)?;
            let node = watcher.feeds.map(|feeds| (watcher.target, feeds));
            let passes =
                |node: &Node| !watcher.base_only || (base_moves && *node != (who, attribute));
            if let Some(node) = node.filter(passes) {
                return Some((first + i, node));
            }
            from = i + 1;
        }
    }

    /// Walks all that depends on `root`, and says whether it came back there. With [`Walk::ToCycle`] it
    /// stops on doing so, and leaves the way round in `path`.
    fn walk(&self, search: &mut Search, root: Node, walk: Walk) -> bool {
        search.clear();
        self.walk_on(search, root, walk)
    }

    /// Adds to a search what it has not seen yet.
    fn walk_on(&self, search: &mut Search, root: Node, walk: Walk) -> bool {
        let mut looped = false;
        if search.seen.insert(root) {
            search.path.push((root, 0));
        }
        while let Some((node, tried)) = search.path.last_mut() {
            let Some((n, next)) =
                self.next_edge(*node, *tried, walk == Walk::FromBase && *node == root)
            else {
                search.finished.push(*node);
                search.path.pop();
                continue;
            };
            *tried = n + 1;
            looped |= next == root;
            if looped && walk == Walk::ToCycle {
                break;
            }
            if search.seen.insert(next) {
                search.path.push((next, 0));
            }
        }
        looped
    }

    /// Fails if an attribute depends on itself.
    pub(crate) fn check_for_cycle(&mut self, who: ActorIndex, attribute: u32) -> Result<(), Error> {
        let mut search = std::mem::take(&mut self.store.pools.search);
        self.walk(&mut search, (who, attribute), Walk::ToCycle);
        let name = |&((who, attribute), _): &(Node, usize)| {
            format!(
                "{} on {}",
                self.schema.attributes.info(attribute).attribute,
                self.store.id(who)
            )
        };
        let path: Vec<_> = search
            .path
            .iter()
            .chain(search.path.first())
            .map(name)
            .collect();
        self.store.pools.search = search;
        if path.is_empty() {
            Ok(())
        } else {
            Err(Error::Cycle { path })
        }
    }

    /// Brings all that depends on a changed attribute up to date, each once and after its inputs.
    pub(super) fn spread(&mut self, who: ActorIndex, root: &AttributeInfo, change: (f32, f32)) {
        let mut changes = Changes::new();
        changes.push(((who, root.place.id), change));
        if self.state(who).effects.watchers().is_empty() {
            let why = followed(root);
            for &attribute in &root.downstream {
                self.follow_inputs((who, attribute), &why, &mut changes);
            }
            return;
        }
        if self.spread_to_watchers(who, root, Walk::FromBase, &mut changes) {
            // Something that reads the root's base feeds its current value, which is now out of date.
            changes.clear();
            if self.follow_inputs((who, root.place.id), &followed(root), &mut changes) {
                self.spread_to_watchers(who, root, Walk::FromCurrent, &mut changes);
            }
        }
    }

    /// Says whether any of what followed leads back to `root`.
    fn spread_to_watchers(
        &mut self,
        who: ActorIndex,
        root: &AttributeInfo,
        walk: Walk,
        changes: &mut Changes,
    ) -> bool {
        self.retime_watchers((who, root.place.id), root);
        let mut search = std::mem::take(&mut self.store.pools.search);
        let looped = self.walk(&mut search, (who, root.place.id), walk);
        for &node in search.finished.iter().rev().skip(1) {
            if self.follow_inputs(node, &followed(root), changes) {
                self.retime_watchers(node, root);
            }
        }
        self.store.pools.search = search;
        looped
    }

    /// Works out again attributes whose modifiers changed together, and all that depends on them,
    /// each once. One at a time, a bound could clamp to a value that holds only in between.
    pub(crate) fn refresh_together(&mut self, who: ActorIndex, attributes: &[u32], cause: Cause) {
        let mut search = std::mem::take(&mut self.store.pools.search);
        let mut reached_from: SmallVec<[u32; 16]> = SmallVec::new();
        search.clear();
        for &root in attributes.iter().rev() {
            self.walk_on(&mut search, (who, root), Walk::FromCurrent);
            reached_from.resize(search.finished.len(), root);
        }
        let mut changes = Changes::new();
        for (&node, &root) in search.finished.iter().zip(&reached_from).rev() {
            let root = self.schema.attributes.info(root);
            let modified = node.0 == who && attributes.contains(&node.1);
            let why = if modified {
                cause.into()
            } else {
                followed(root)
            };
            if self.follow_inputs(node, &why, &mut changes) {
                self.retime_watchers(node, root);
            }
        }
        self.store.pools.search = search;
    }

    fn retime_watchers(&mut self, (who, attribute): Node, root: &AttributeInfo) {
        let mut from = 0;
        while let Some((i, watcher)) = self
            .state(who)
            .effects
            .watchers()
            .next(Some(attribute), from)
        {
            let (slot, seq, label) = (
                watcher.slot,
                watcher.seq,
                Label::Attribute(root.attribute.id),
            );
            if watcher.feeds.is_none() {
                self.queue_effect(watcher.target, label, EffectJob::Retime { slot, seq });
            }
            from = i + 1;
        }
    }

    /// Says whether it changed.
    fn follow_inputs(&mut self, node: Node, why: &WriteCause<'_>, changes: &mut Changes) -> bool {
        let (who, info) = (node.0, self.schema.attributes.info(node.1));
        let Some(position) = self.values(who).position(info.place) else {
            return false;
        };
        let Slot { base: old_base, .. } = self.slot(position);
        let mut base = self.derived_base(who, info).unwrap_or(old_base);
        if let (true, Limit::Attribute(max)) = (info.def.keep_ratio, info.max)
            && let Some(&(_, (old, new))) = changes.iter().find(|change| change.0 == (who, max.id))
            && old != 0.0
        {
            base = rescaled(base, old, new);
        }
        if base != old_base {
            base = self.rewritten_base(who, info, base, why);
        }
        let (old, new) = self.write(who, info, (position, self.slot(position)), base, why);
        if old != new
            && info
                .dependents
                .iter()
                .any(|&id| self.schema.attributes.info(id).def.keep_ratio)
        {
            changes.push((node, (old.current, new.current)));
        }
        old != new
    }

    /// What the formula of a derived attribute gives, unless an input is hidden from this client.
    pub(super) fn derived_base(&self, who: ActorIndex, info: &AttributeInfo) -> Option<f32> {
        let (names, derivation) = info.def.derived.as_ref()?;
        let store = self.values(who);
        let mut inputs = SmallVec::<[f32; 8]>::new();
        for &input in &info.inputs {
            inputs.push(store.get(input).map_or(0.0, |slot| slot.current));
        }
        if let Some(hidden) = inputs.iter().position(|input| input.is_nan()) {
            self.store.unpredictable.raise_for(info.inputs[hidden].id);
            return None;
        }
        Some(match derivation {
            Derivation::Function(function) => function(&inputs),
            Derivation::Formula(formula) => formula
                .evaluate(&mut Inputs {
                    names,
                    values: &inputs,
                    schema: self.schema,
                })
                .unwrap_or(f32::NAN),
        })
    }
}

/// What a derived attribute's formula reads.
struct Inputs<'a> {
    names: &'a [Attribute],
    values: &'a [f32],
    schema: &'a SchemaData,
}

impl Surroundings for Inputs<'_> {
    fn read(&mut self, what: Read) -> Result<f32, Error> {
        let wanted = what.capture().map(|capture| capture.attribute);
        let input = self
            .names
            .iter()
            .zip(self.values)
            .find(|input| Some(*input.0) == wanted);
        Ok(input.map_or(f32::NAN, |input| *input.1))
    }

    fn curve(&self, curve: CurveId, at: f32) -> Result<f32, Error> {
        Ok(self
            .schema
            .curves
            .find(curve.hash)
            .map_or(f32::NAN, |found| found.1.at(at)))
    }
}
