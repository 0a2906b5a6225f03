//! All the attributes of a schema, with what depends on what.

use std::ops::Range;

use super::store::Place;
use super::{AttributeDef, Audience, Bound, SetDef};
use crate::error::Error;
use crate::id::{Attribute, SetId};
use crate::name::{NameMap, Named, Table};
use crate::schema::Problems;

/// The most entries in all the `downstream` lists, which grow with the square of a chain's length.
const MAX_PAIRS: usize = 1 << 20;

/// A resolved bound. One that is absent is an infinite constant.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Constant(f32),
    Attribute(Place),
}

pub(crate) struct AttributeInfo {
    pub(crate) attribute: Named<Attribute>,
    pub(crate) place: Place,
    pub(super) min: Limit,
    pub(super) max: Limit,
    /// The inputs of a derived attribute.
    pub(crate) inputs: Vec<Place>,
    /// The attributes that are bounded by this one or derived from it.
    pub(super) dependents: Vec<u32>,
    /// Those and all that depend on them in turn, each after its inputs.
    pub(crate) downstream: Vec<u32>,
    /// Whether a write runs any of its hooks.
    pub(super) hooked: bool,
    /// Whether a threshold or an ability's charges follow it.
    pub(crate) followed: bool,
    pub(crate) def: AttributeDef,
}

impl AttributeInfo {
    /// The attributes that this one is bounded by or derived from.
    pub(super) fn upstream(&self) -> impl Iterator<Item = Place> {
        let bound = |limit| match limit {
            Limit::Attribute(place) => Some(place),
            Limit::Constant(_) => None,
        };
        bound(self.min)
            .into_iter()
            .chain(bound(self.max))
            .chain(self.inputs.iter().copied())
    }
}

#[derive(Clone)]
pub(crate) struct SetInfo {
    pub(crate) set: Named<SetId>,
    pub(super) attributes: Range<usize>,
    /// Its attributes, each after its inputs.
    pub(super) order: Vec<u32>,
}

pub(crate) struct Attributes {
    pub(crate) sets: Table<SetInfo>,
    pub(crate) infos: Vec<AttributeInfo>,
    pub(super) any_history: bool,
    /// Whether any attribute has a history or is followed.
    pub(crate) any_afterwork: bool,
    places: NameMap<Place>,
}

impl Attributes {
    /// Each set comes with the constant that carries its name, if there is one.
    pub(crate) fn build(mut defs: Vec<(SetId, SetDef)>, problems: &mut Problems) -> Self {
        problems.sort_unique("attribute set", &mut defs, |(_, def)| &def.name);
        let (mut sets, mut infos) = (Vec::new(), Vec::<AttributeInfo>::new());
        for (id, def) in defs {
            if def.attributes.is_empty() {
                problems.add("attribute set", &def.name, "has no attributes");
            }
            if infos.len() + def.attributes.len() > usize::from(u16::MAX) {
                problems.add(
                    "attribute set",
                    &def.name,
                    "takes the schema past 65,535 attributes",
                );
                break;
            }
            let start = infos.len();
            for (index, attribute) in (0..).zip(def.attributes) {
                let name = format!("{}.{}", def.name, attribute.name);
                let mut id = Attribute::named(&name);
                id.name = attribute.constant;
                infos.push(AttributeInfo {
                    attribute: Named::new(id, &name),
                    place: Place {
                        id: infos.len() as u32,
                        set: sets.len() as u16,
                        index,
                    },
                    min: Limit::Constant(f32::NEG_INFINITY),
                    max: Limit::Constant(f32::INFINITY),
                    inputs: Vec::new(),
                    dependents: Vec::new(),
                    downstream: Vec::new(),
                    hooked: attribute.hooks.any_on_write(),
                    followed: false,
                    def: attribute,
                });
            }
            sets.push(SetInfo {
                set: Named::new(id, &def.name),
                attributes: start..infos.len(),
                order: Vec::new(),
            });
        }
        let mut names: Vec<_> = infos.iter().map(|info| info.attribute.name()).collect();
        problems.sort_unique("attribute", &mut names, |name| name);

        let mut table = Self {
            sets: Table::new(sets, |info| info.set.hash),
            places: NameMap::new(infos.iter().map(|info| (info.attribute.hash, info.place))),
            any_history: infos.iter().any(|info| info.def.history),
            any_afterwork: infos.iter().any(|info| info.def.history),
            infos,
        };
        for id in 0..table.infos.len() {
            check(&table.infos[id], problems);
            table.link(id, problems);
        }
        table.sort(problems);
        table
    }

    fn link(&mut self, id: usize, problems: &mut Problems) {
        let info = &self.infos[id];
        let mut resolve = |attribute: Attribute| {
            let place = self.find(attribute);
            if place.is_none() {
                let names = self.infos.iter().map(|info| info.attribute.name());
                problems.unknown(
                    "attribute",
                    info.attribute.name(),
                    "attribute",
                    &attribute.to_string(),
                    names,
                );
            }
            place
        };
        let mut limit = |bound, absent| match bound {
            Some(Bound::Constant(value)) => Limit::Constant(value),
            Some(Bound::Attribute(attribute)) => {
                resolve(attribute).map_or(absent, Limit::Attribute)
            }
            None => absent,
        };
        let (min, max) = (limit(info.def.min, info.min), limit(info.def.max, info.max));
        let inputs = info
            .def
            .derived
            .iter()
            .flat_map(|(inputs, _)| inputs)
            // A formula's own check names what it lacks.
            .filter_map(|&input| {
                if info.def.text_formula().is_some() {
                    self.find(input)
                } else {
                    resolve(input)
                }
            })
            .collect();
        let info = &mut self.infos[id];
        (info.min, info.max, info.inputs) = (min, max, inputs);
        for input in info.upstream().collect::<Vec<_>>() {
            self.infos[input.id as usize].dependents.push(id as u32);
        }
    }

    /// Orders the attributes after their inputs, and reports those that cannot be.
    fn sort(&mut self, problems: &mut Problems) {
        let mut waiting: Vec<usize> = self
            .infos
            .iter()
            .map(|info| info.upstream().count())
            .collect();
        let mut order: Vec<u32> = (0..self.infos.len() as u32)
            .filter(|&id| waiting[id as usize] == 0)
            .collect();
        let mut done = 0;
        while let Some(&id) = order.get(done) {
            for &dependent in &self.info(id).dependents {
                waiting[dependent as usize] -= 1;
                if waiting[dependent as usize] == 0 {
                    order.push(dependent);
                }
            }
            done += 1;
        }
        if order.len() < self.infos.len() {
            return self.report_cycles(&waiting, problems);
        }
        let mut rank = vec![0; order.len()];
        for (position, &id) in order.iter().enumerate() {
            rank[id as usize] = position;
        }
        let mut pairs = 0;
        for &id in order.iter().rev() {
            let reach = |&dependent: &u32| {
                self.info(dependent)
                    .downstream
                    .iter()
                    .copied()
                    .chain([dependent])
            };
            let mut downstream: Vec<u32> =
                self.info(id).dependents.iter().flat_map(reach).collect();
            downstream.sort_unstable_by_key(|&id| rank[id as usize]);
            downstream.dedup();
            pairs += downstream.len();
            if pairs > MAX_PAIRS {
                return problems.add(
                    "attribute",
                    self.info(id).attribute.name(),
                    "takes the schema past 1,048,576 pairs of attributes of which one depends on the other",
                );
            }
            self.infos[id as usize].downstream = downstream;
        }
        let mut sets = self.sets.to_vec();
        order
            .into_iter()
            .for_each(|id| sets[usize::from(self.info(id).place.set)].order.push(id));
        self.sets = Table::new(sets, |info| info.set.hash);
    }

    fn report_cycles(&self, waiting: &[usize], problems: &mut Problems) {
        let mut seen = vec![false; waiting.len()];
        for start in (0..waiting.len()).filter(|&id| waiting[id] > 0) {
            let (mut path, mut next) = (Vec::new(), Some(start));
            while let Some(id) = next.filter(|&id| !std::mem::replace(&mut seen[id], true)) {
                path.push(id);
                next = self.infos[id]
                    .upstream()
                    .map(|place| place.id as usize)
                    .find(|&input| waiting[input] > 0);
            }
            if let Some(from) = path.iter().position(|&id| Some(id) == next) {
                let names: Vec<_> = path[from..]
                    .iter()
                    .chain(&next)
                    .map(|&id| self.infos[id].attribute.name())
                    .collect();
                problems.add(
                    "attribute",
                    names[0],
                    format!("is in a cycle: {}", names.join(" -> ")),
                );
            }
        }
    }

    pub(crate) fn mark_followed(&mut self, attribute: Attribute) {
        if let Some(place) = self.find(attribute) {
            (self.infos[place.id as usize].followed, self.any_afterwork) = (true, true);
        }
    }

    #[inline]
    pub(crate) fn find(&self, attribute: Attribute) -> Option<Place> {
        self.places.get(attribute.hash)
    }

    #[inline]
    pub(crate) fn info(&self, id: u32) -> &AttributeInfo {
        &self.infos[id as usize]
    }

    #[inline]
    pub(crate) fn lookup(&self, attribute: Attribute) -> Result<&AttributeInfo, Error> {
        self.find(attribute)
            .map(|place| self.info(place.id))
            .ok_or_else(|| attribute.unregistered())
    }

    #[inline]
    pub(crate) fn set_id(&self, set: SetId) -> Result<u16, Error> {
        self.sets
            .position(set.hash)
            .map(|id| id as u16)
            .ok_or_else(|| set.unregistered())
    }

    #[inline]
    pub(crate) fn of_set(&self, set: u16) -> &[AttributeInfo] {
        &self.infos[self.sets[usize::from(set)].attributes.clone()]
    }
}

fn check(info: &AttributeInfo, problems: &mut Problems) {
    let def = &info.def;
    let constant = |bound| match bound {
        Some(Bound::Constant(value)) => Some(value),
        _ => None,
    };
    let (min, max) = (constant(def.min), constant(def.max));
    let mut fault = |message: &str| problems.add("attribute", info.attribute.name(), message);
    if [Some(def.default), min, max]
        .into_iter()
        .flatten()
        .any(|value| !value.is_finite())
    {
        fault("has a default or a bound that is NaN or infinite");
    } else if min.zip(max).is_some_and(|(min, max)| min > max) {
        fault("has its min above its max");
    } else if def.derived.is_none()
        && (min.is_some_and(|min| def.default < min) || max.is_some_and(|max| def.default > max))
    {
        fault("has its default outside its bounds");
    }
    if def.meta && def.audience != Audience::Nobody {
        fault("is meta, and so cannot be replicated");
    }
    if def.meta && (def.derived.is_some() || def.default != 0.0) {
        fault("is meta, and so must rest at zero: it cannot be derived or have a default");
    }
    if def.starts_full && (def.max.is_none() || def.derived.is_some() || def.meta) {
        fault("starts full, which needs a max and a base of its own");
    }
    if def.keep_ratio && !matches!(def.max, Some(Bound::Attribute(_))) {
        fault("keeps its ratio, which needs another attribute as its max");
    }
}
