//! Registering a game's types and data.

use std::mem::take;
use std::sync::Arc;

use super::{DEFAULT_HISTORY, Problems, ReactionLimits, Schema, SchemaData, SchemaError, manifest};
use crate::ability::{Ability, AbilityDef, AbilityInfo, Bundle, TagRelation, TargetData};
use crate::attribute::{AttributeSet, Attributes, Audience, SetDef, Threshold};
use crate::component::{Component, ComponentInfo, Interpolate};
use crate::curve::Curve;
use crate::effect::{
    CustomMagnitude, Effect, Execution, Interceptor, Prepared, Registered, Requirement,
};
use crate::id::{AbilityId, BundleId, CurveId, EffectId, MontageId, SetId, Tag};
use crate::montage::Montage;
use crate::movement::Movement;
use crate::name::{Named, Table};
use crate::payload::{Payload, PayloadInfo};
use crate::tag::TagTree;
use crate::task::{self, Task, TaskInfo};
use crate::text::Text;
use crate::time::{Span, due_tick, ticks};

/// The highest tick rate.
pub const MAX_TICK_RATE: u32 = 1000;
/// The most that a game can raise the limit on the depth of reactions to.
pub const MAX_REACTION_DEPTH: u32 = 10_000;
/// The same for their number.
pub const MAX_REACTIONS: u32 = 10_000_000;

/// An id with its name, as [`SchemaBuilder`] takes it: from a constant, or from a string.
pub trait IntoNamed<T> {
    /// The id and its name.
    fn into_named(self) -> Named<T>;
}

macro_rules! into_named {
    ($($id:ty),*) => {$(
        impl IntoNamed<$id> for $id {
            fn into_named(self) -> Named<$id> {
                Named::new(self, self.name)
            }
        }

        impl IntoNamed<$id> for &str {
            fn into_named(self) -> Named<$id> {
                Named::new(<$id>::named(self), self)
            }
        }
    )*};
}
into_named!(EffectId, CurveId, BundleId, MontageId, AbilityId);

type Tuning = Arc<dyn Fn(AbilityDef) -> AbilityDef + Send + Sync>;

/// Collects what goes into a [`Schema`], in any order. Clone it to build again with other data.
#[derive(Clone)]
#[must_use]
pub struct SchemaBuilder {
    tick_rate: u32,
    history: Span,
    thresholds: Vec<(Tag, Threshold)>,
    reaction_limits: ReactionLimits,
    tags: Vec<(String, Tag)>,
    tag_redirects: Vec<(String, String)>,
    common_tags: Vec<Tag>,
    client_events: Vec<Tag>,
    audiences: Vec<(Tag, Audience)>,
    sets: Vec<(SetId, SetDef)>,
    curves: Vec<(Named<CurveId>, Curve)>,
    calculations: Vec<Registered>,
    effects: Vec<Prepared>,
    pub(super) abilities: Vec<AbilityInfo>,
    tunings: Vec<(Named<AbilityId>, Tuning)>,
    relations: Vec<TagRelation>,
    bundles: Vec<(Named<BundleId>, Bundle)>,
    montages: Vec<(Named<MontageId>, Montage)>,
    tasks: Vec<TaskInfo>,
    components: Vec<ComponentInfo>,
    /// Components that interpolate or move, and their inputs. Each may be among `components` too.
    lively: Vec<ComponentInfo>,
    payloads: Vec<PayloadInfo>,
    texts: std::collections::BTreeMap<u64, Text>,
    pub(super) from_data: super::from_data::FromData,
}

impl SchemaBuilder {
    pub(super) fn new() -> Self {
        Self {
            tick_rate: 60,
            reaction_limits: ReactionLimits::DEFAULT,
            history: ticks(DEFAULT_HISTORY as f64),
            thresholds: Vec::new(),
            tags: Vec::new(),
            tag_redirects: Vec::new(),
            common_tags: Vec::new(),
            client_events: Vec::new(),
            sets: Vec::new(),
            curves: Vec::new(),
            calculations: Vec::new(),
            effects: Vec::new(),
            abilities: Vec::new(),
            tunings: Vec::new(),
            relations: Vec::new(),
            bundles: Vec::new(),
            montages: Vec::new(),
            tasks: task::built_in(),
            components: Vec::new(),
            lively: Vec::new(),
            audiences: Vec::new(),
            payloads: vec![PayloadInfo::of::<TargetData>()],
            texts: Default::default(),
            from_data: Default::default(),
        }
    }

    /// Sets the ticks in a second, from 1 to 1,000.
    pub fn tick_rate(self, tick_rate: u32) -> Self {
        Self { tick_rate, ..self }
    }

    /// Sets how many reactions may follow from one another without reaching an actor that is new to
    /// their chain, from 1 to 10,000. It is 64 by default. One more is an [`Error::Cascade`](crate::Error::Cascade).
    pub fn max_reaction_depth(mut self, depth: u32) -> Self {
        self.reaction_limits.depth = depth;
        self
    }

    /// Sets how many reactions may follow from one change, beyond the first two steps, from 1 to
    /// 10,000,000. It is 100,000 by default. One more is an [`Error::Cascade`](crate::Error::Cascade).
    pub fn max_reactions(mut self, total: u32) -> Self {
        self.reaction_limits.total = total;
        self
    }

    /// Sets how far back attributes that have `history` are remembered, from 1 to 100,000 ticks. It
    /// is 256 ticks by default.
    pub fn history(self, history: Span) -> Self {
        Self { history, ..self }
    }

    /// Has every actor hold a tag while it meets a threshold, or any of several. No effect or
    /// ability may grant that tag.
    pub fn tag_while(mut self, tag: Tag, threshold: Threshold) -> Self {
        self.thresholds.push((tag, threshold));
        self
    }

    /// Declares tags and their parents, usually the `ALL` of a [`tags!`](crate::tags) module.
    /// A tag may be declared more than once.
    pub fn tags(mut self, tags: &[Tag]) -> Self {
        self.tags
            .extend(tags.iter().map(|&tag| (tag.name.into(), tag)));
        self
    }

    /// Declares a tag and its parents by name: at most 64 segments and 1,024 bytes.
    pub fn tag(mut self, name: &str) -> Self {
        self.tags.push((name.into(), Tag::named(name)));
        self
    }

    /// Has an old name of a tag mean a new one, in data and in saves. Chains are followed.
    pub fn redirect_tag(mut self, old: &str, new: &str) -> Self {
        self.tag_redirects.push((old.into(), new.into()));
        self
    }

    /// Gives tags short codes on the network.
    pub fn common_tags(mut self, tags: &[Tag]) -> Self {
        self.common_tags.extend(tags);
        self
    }

    /// Lets a client send gameplay events with this tag, or a descendant, to its own actors on the
    /// server. No other event is taken from a client.
    pub fn client_event(mut self, tag: Tag) -> Self {
        self.client_events.push(tag);
        self
    }

    /// Says who is told of a tag and its descendants: [`Allies`](Audience::Allies), the
    /// [`Owner`](Audience::Owner) or [`All`](Audience::All). That goes for holding it, for cues with it,
    /// and for effects that have or grant it, cooldowns included. The nearest declaration counts.
    pub fn tag_audience(mut self, tag: Tag, audience: Audience) -> Self {
        self.audiences.push((tag, audience));
        self
    }

    /// Registers an attribute set.
    pub fn set<S: AttributeSet>(mut self) -> Self {
        self.sets.push((S::ID, S::definition()));
        self
    }

    /// Registers an attribute set described at run time.
    pub fn set_def(mut self, def: SetDef) -> Self {
        self.sets.push((SetId::named(&def.name), def));
        self
    }

    /// Registers a curve, under a [`CurveId`] constant or a string.
    pub fn curve(mut self, id: impl IntoNamed<CurveId>, curve: Curve) -> Self {
        self.curves.push((id.into_named(), curve));
        self
    }

    /// Registers an effect, under an [`EffectId`] constant or a string, with the calculations that it uses.
    pub fn effect(mut self, id: impl IntoNamed<EffectId>, effect: Effect) -> Self {
        let id = id.into_named();
        self.effects
            .push(Prepared::unchecked(id.id, id.name(), effect));
        self
    }

    /// Registers a magnitude, for definitions that refer to it by name or are built at run time.
    pub fn magnitude<M: CustomMagnitude>(self) -> Self {
        self.calculation(Registered::magnitude::<M>())
    }

    /// Registers an execution, for definitions that refer to it by name or are built at run time.
    pub fn execution<E: Execution>(self) -> Self {
        self.calculation(Registered::execution::<E>())
    }

    /// Registers a requirement, for definitions that refer to it by name or are built at run time.
    pub fn requirement<R: Requirement>(self) -> Self {
        self.calculation(Registered::requirement::<R>())
    }

    /// Registers an interceptor, for definitions that refer to it by name or are built at run time.
    pub fn interceptor<I: Interceptor>(self) -> Self {
        self.calculation(Registered::interceptor::<I>())
    }

    fn calculation(mut self, calculation: Registered) -> Self {
        self.calculations.push(calculation);
        self
    }

    /// Registers an ability.
    pub fn ability<A: Ability>(mut self) -> Self {
        self.abilities.push(AbilityInfo::of::<A>());
        self
    }

    /// Changes the definition of an ability that is registered before or after this call.
    pub fn tune(
        mut self,
        ability: impl IntoNamed<AbilityId>,
        change: impl Fn(AbilityDef) -> AbilityDef + Send + Sync + 'static,
    ) -> Self {
        self.tunings.push((ability.into_named(), Arc::new(change)));
        self
    }

    /// Adds rules for every ability that has a tag.
    pub fn relation(mut self, relation: TagRelation) -> Self {
        self.relations.push(relation);
        self
    }

    /// Registers a bundle, under a [`BundleId`] constant or a string.
    pub fn bundle(mut self, id: impl IntoNamed<BundleId>, bundle: Bundle) -> Self {
        self.bundles.push((id.into_named(), bundle));
        self
    }

    /// Registers a montage, under a [`MontageId`] constant or a string.
    pub fn montage(mut self, id: impl IntoNamed<MontageId>, montage: Montage) -> Self {
        self.montages.push((id.into_named(), montage));
        self
    }

    /// Registers a task of the game's own.
    pub fn task<T: Task>(mut self) -> Self {
        self.tasks.push(TaskInfo::of::<T>());
        self
    }

    /// Registers a component.
    pub fn component<C: Component>(mut self) -> Self {
        self.components.push(ComponentInfo::of::<C>());
        self
    }

    /// Registers a component that is remembered for a while, for [`as_seen`](crate::ActorRef::as_seen).
    pub fn interpolated<C: Interpolate>(mut self) -> Self {
        self.lively.push(ComponentInfo {
            interpolated: true,
            ..ComponentInfo::of::<C>()
        });
        self
    }

    /// Registers a component that moves once a tick, and its input. It is [`interpolated`](Self::interpolated) too.
    pub fn movement<M: Movement>(mut self) -> Self {
        let mover = ComponentInfo {
            mover: Some(crate::movement::Mover::of::<M>()),
            ..ComponentInfo::of::<M>()
        };
        self.lively.extend([mover, ComponentInfo::of::<M::Input>()]);
        self.interpolated::<M>()
    }

    /// Registers a payload, so that saves hold it by field name and an import maps its handles.
    pub fn payload<T: Payload>(mut self) -> Self {
        self.payloads.push(PayloadInfo::of::<T>());
        self
    }

    /// Gives an ability, an effect, a bundle or anything else a name, an icon and a description, in place of any that it had.
    pub fn text(mut self, id: impl super::SchemaId, text: Text) -> Self {
        self.texts.insert(id.key(), text);
        self
    }

    /// The kind and name of everything registered so far, and the tag redirects, for gas-data to check files against.
    #[doc(hidden)]
    #[allow(clippy::type_complexity, reason = "two lists of pairs, for one caller")]
    pub fn __names(&self) -> (Vec<(&'static str, String)>, Vec<(String, String)>) {
        let mut all = self.clone();
        all.expand_abilities(&mut Problems::default());
        let mut names = Vec::new();
        let mut add = |kind, name: &str| names.push((kind, name.to_owned()));
        let given = given_calculations(&all.effects);
        for found in all.calculations.iter().chain(given) {
            add(found.function.kind(), found.name);
        }
        all.tags.iter().for_each(|(name, _)| add("tag", name));
        for (_, set) in &all.sets {
            add("set", &set.name);
            for def in &set.attributes {
                add("attribute", &format!("{}.{}", set.name, def.name));
            }
        }
        for (id, _) in &all.curves {
            add("curve", id.name());
        }
        for def in &all.effects {
            add("effect", def.id.name());
        }
        for info in &all.abilities {
            add("ability", info.id.name());
        }
        for (id, _) in &all.bundles {
            add("bundle", id.name());
        }

        for (id, _) in &all.montages {
            add("montage", id.name());
        }
        (names, all.tag_redirects)
    }

    /// Builds the schema, or reports every problem with it.
    pub fn build(mut self) -> Result<Schema, SchemaError> {
        let mut problems = Problems::default();
        if !(1..=MAX_TICK_RATE).contains(&self.tick_rate) {
            let rate = self.tick_rate.to_string();
            problems.add("tick rate", &rate, "is outside 1 to 1,000");
            self.tick_rate = 60;
        }
        let ReactionLimits { depth, total } = self.reaction_limits;
        for (kind, limit, most) in [
            ("max reaction depth", depth, MAX_REACTION_DEPTH),
            ("max reactions", total, MAX_REACTIONS),
        ] {
            if !(1..=most).contains(&limit) {
                problems.add(kind, &limit.to_string(), format!("is outside 1 to {most}"));
            }
        }
        self.expand_abilities(&mut problems);
        self.from_data.add_refill(&mut self.sets);
        let mut data = self.tabulate(&mut problems);
        self.from_data.add_aliases(&mut data.curves);

        let mut effects = data.effects.to_vec();
        for def in &mut effects {
            def.derive(&data);
        }
        data.effects = Table::new(effects, |def| def.id.hash);
        let mut abilities = data.abilities.to_vec();
        for info in &mut abilities {
            info.derive(&data, &self.relations);
        }
        let moving = abilities.iter().flat_map(AbilityInfo::moving_tags);
        for tag in moving.filter_map(|tag| data.tags.find(tag)) {
            data.tag_moves_abilities[tag as usize] = true;
        }
        let by_thresholds = self
            .thresholds
            .iter()
            .flat_map(|(_, threshold)| threshold.attributes());
        for attribute in
            by_thresholds.chain(abilities.iter().filter_map(AbilityInfo::extra_charges))
        {
            data.attributes.mark_followed(attribute);
        }
        data.abilities = Table::new(abilities, |info| info.id.hash);

        check(&data, &self.relations, &mut problems);
        problems.finish()?;
        data.hash = manifest::hash(&data);
        Ok(Schema(Arc::new(data)))
    }

    /// Applies tunings, and turns costs and cooldowns into effects and tags.
    fn expand_abilities(&mut self, problems: &mut Problems) {
        for (id, change) in &self.tunings {
            match self.abilities.iter_mut().find(|info| info.id.id == id.id) {
                Some(info) => info.def = change(take(&mut info.def)),
                None => {
                    let names = self.abilities.iter().map(|info| info.id.name());
                    problems.unknown("tuning", id.name(), "ability", id.name(), names);
                }
            }
        }
        for info in &mut self.abilities {
            info.expand(&mut self.effects, &mut self.tags);
        }
    }

    fn tabulate(&mut self, problems: &mut Problems) -> SchemaData {
        let calculations = &mut self.calculations;
        let key = |found: &Registered| (found.name, found.function.kind(), found.type_id);
        calculations.extend(given_calculations(&self.effects));
        calculations.sort_by_key(key);
        calculations.dedup_by_key(|found| key(found));
        for tags in [&mut self.common_tags, &mut self.client_events] {
            tags.sort_unstable();
            tags.dedup();
        }
        for (_, montage) in &mut self.montages {
            montage.compile(self.tick_rate);
        }
        let tags = TagTree::build(&self.tags, &self.tag_redirects, problems);
        self.thresholds
            .sort_by_cached_key(|rule| (tags.find(rule.0), crate::codec::encode("", rule).ok()));
        let history = self
            .history
            .fine(self.tick_rate)
            .map(due_tick)
            .filter(|ticks| (1..=100_000).contains(ticks));
        if history.is_none() {
            problems.add(
                "history",
                &self.history.to_string(),
                "is outside 1 to 100,000 ticks",
            );
        }
        for lively in take(&mut self.lively) {
            lively.merge_into(&mut self.components);
        }
        SchemaData {
            tick_rate: self.tick_rate,
            tag_audiences: super::audiences::by_tag(&self.audiences, &tags, problems),
            any_movement: self.components.iter().any(|info| info.mover.is_some()),
            history: history.unwrap_or(DEFAULT_HISTORY),
            thresholds: self.thresholds.clone(),
            reaction_limits: self.reaction_limits,
            tag_moves_abilities: vec![false; tags.infos.len()],
            tags,
            attributes: Attributes::build(take(&mut self.sets), problems),
            curves: problems.table("curve", &mut self.curves, |(id, _)| id.name()),
            calculations: problems.table("calculation", calculations, |found| found.name),
            effects: problems.table("effect", &mut self.effects, |def| def.id.name()),
            abilities: problems.table("ability", &mut self.abilities, |info| info.id.name()),
            bundles: problems.table("bundle", &mut self.bundles, |(id, _)| id.name()),
            montages: problems.table("montage", &mut self.montages, |(id, _)| id.name()),
            tasks: problems.table("task", &mut self.tasks, |info| info.name),
            components: problems.table("component", &mut self.components, |info| info.name),
            payloads: problems.table("payload", &mut self.payloads, |info| info.name),
            client_events: take(&mut self.client_events),
            common_tags: take(&mut self.common_tags),
            tag_redirects: take(&mut self.tag_redirects),
            texts: take(&mut self.texts),
            hash: 0,
        }
    }
}

/// The calculations that effects were given as types, and so need no registering.
fn given_calculations(effects: &[Prepared]) -> impl Iterator<Item = &Registered> {
    let used = effects.iter().flat_map(|def| def.calculations());
    used.filter_map(|(_, used)| used.given.as_deref())
}

fn check(data: &SchemaData, relations: &[TagRelation], problems: &mut Problems) {
    for (id, curve) in data.curves.iter() {
        if let Some(fault) = curve.fault() {
            problems.add("curve", id.name(), fault);
        }
    }
    for info in &data.attributes.infos {
        if let Some(formula) = info.def.text_formula() {
            problems
                .checker(data, "attribute", info.attribute.name())
                .formula(formula);
        }
    }
    for found in data.calculations.iter() {
        let mut checker = problems.checker(data, found.function.kind(), found.name);
        for capture in found.captures.iter() {
            checker.attribute(capture.attribute);
        }
        checker.tags(found.source_tags);
    }
    for def in data.effects.iter() {
        def.check(&mut problems.checker(data, "effect", def.id.name()));
    }
    for info in data.abilities.iter() {
        let mut checker = problems.checker(data, "ability", info.id.name());
        info.check(&mut checker);
        if let Some(text) = data.texts.get(&info.id.id.key()) {
            info.check_text(text, &mut checker);
        }
    }
    for (id, bundle) in data.bundles.iter() {
        bundle.check(&mut problems.checker(data, "bundle", id.name()));
    }
    for (id, montage) in data.montages.iter() {
        montage.check(&mut problems.checker(data, "montage", id.name()));
    }
    for (tag, threshold) in &data.thresholds {
        let name = data.tags.named(*tag).to_string();
        let mut checker = problems.checker(data, "threshold", &name);
        checker.tags(&[*tag]);
        threshold.check(&mut checker);
    }
    for relation in relations {
        let name = relation.tag.to_string();
        let mut checker = problems.checker(data, "tag relation", &name);
        checker.tags(&[relation.tag]);
    }
    for (name, tags) in [
        ("common tags", &data.common_tags),
        ("client events", &data.client_events),
    ] {
        problems.checker(data, "list", name).tags(tags);
    }
}
