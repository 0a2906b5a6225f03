//! Finding every problem in a schema, not just the first.

use std::collections::HashMap;
use std::fmt;

use super::SchemaData;
use crate::attribute::AttributeInfo;
use crate::effect::{Calculation, EffectQuery};
use crate::error::Error;
use crate::id::{AbilityId, Attribute, CurveId, EffectId, Tag};
use crate::name::{hash_name, nearest};
use crate::tag::TagQuery;

/// Past this many problems no more spellings are suggested, as each suggestion reads every name.
const MAX_SUGGESTIONS: usize = 50;

/// One thing wrong with a schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    kind: &'static str,
    name: String,
    message: String,
    /// What to return if the definition was built at run time.
    error: Option<Error>,
}

impl Problem {
    /// The kind of thing that has the problem, such as `effect` or `attribute`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// Whether it is the use of a name that is not registered, which gas-data reports at its own line.
    #[doc(hidden)]
    pub fn __is_unknown_name(&self) -> bool {
        matches!(self.error, Some(Error::Unregistered { .. }))
    }

    /// The name of the thing that has the problem.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}` {}", self.kind, self.name, self.message)
    }
}

/// Everything wrong with a schema, a line each.
#[derive(Clone, PartialEq)]
pub struct SchemaError {
    problems: Vec<Problem>,
}

impl SchemaError {
    /// The problems. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the schema cannot be built:")?;
        self.problems
            .iter()
            .try_for_each(|problem| write!(f, "\n- {problem}"))
    }
}

/// The same text, because this is what `main` prints when it returns the error.
impl fmt::Debug for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SchemaError {}

#[derive(Default)]
pub(crate) struct Problems(Vec<Problem>);

impl Problems {
    pub(crate) fn add(&mut self, kind: &'static str, name: &str, message: impl Into<String>) {
        self.push(kind, name, message.into(), None);
    }

    fn push(&mut self, kind: &'static str, name: &str, message: String, error: Option<Error>) {
        let problem = Problem {
            kind,
            name: name.into(),
            message,
            error,
        };
        if self.0.last() != Some(&problem) {
            self.0.push(problem);
        }
    }

    /// Reports that `name` uses something `missing`, of kind `wanted`.
    pub(crate) fn unknown<'a>(
        &mut self,
        kind: &'static str,
        name: &str,
        wanted: &'static str,
        missing: &str,
        known: impl Iterator<Item = &'a str>,
    ) {
        let mut message = format!("uses the {wanted} `{missing}`, which is not registered");
        if let Some(near) = (self.0.len() < MAX_SUGGESTIONS)
            .then(|| nearest(missing, known))
            .flatten()
        {
            message += &format!("; did you mean `{near}`?");
        }
        self.push(
            kind,
            name,
            message,
            Some(Error::unregistered(wanted, missing)),
        );
    }

    /// Sorts things by name, and reports and drops those whose name or hash is taken.
    pub(crate) fn sort_unique<T>(
        &mut self,
        kind: &'static str,
        items: &mut Vec<T>,
        name: impl Fn(&T) -> &str,
    ) {
        items.sort_by(|a, b| name(a).cmp(name(b)));
        let mut taken: HashMap<u64, String> = HashMap::new();
        items.retain(|item| {
            let name = name(item);
            match taken.insert(hash_name(name, false), name.into()) {
                None if name.is_empty() => self.add(
                    kind,
                    name,
                    "has no name: register it under a string, or an id made with `new`",
                ),
                None => return true,
                Some(other) if other == name => self.add(kind, name, "is registered twice"),
                Some(other) => self.add(
                    kind,
                    name,
                    format!("has the same hash as `{other}`: rename one"),
                ),
            }
            false
        });
    }

    pub(super) fn finish(self) -> Result<(), SchemaError> {
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(SchemaError { problems: self.0 })
        }
    }
}

/// Checks the references of one definition.
pub(crate) struct Checker<'a> {
    pub(crate) schema: &'a SchemaData,
    problems: &'a mut Problems,
    kind: &'static str,
    name: &'a str,
}

impl<'a> Checker<'a> {
    pub(super) fn new(
        schema: &'a SchemaData,
        problems: &'a mut Problems,
        kind: &'static str,
        name: &'a str,
    ) -> Self {
        Self {
            schema,
            problems,
            kind,
            name,
        }
    }

    /// Runs checks at run time, where the first problem is the error.
    pub(crate) fn first_error(
        schema: &SchemaData,
        kind: &'static str,
        name: &str,
        check: impl FnOnce(&mut Checker<'_>),
    ) -> Result<(), Error> {
        let mut problems = Problems::default();
        check(&mut Checker::new(schema, &mut problems, kind, name));
        match problems.0.first() {
            None => Ok(()),
            Some(problem) => Err(problem
                .error
                .clone()
                .unwrap_or_else(|| Error::invalid(problem.to_string()))),
        }
    }

    pub(crate) fn fault(&mut self, message: impl Into<String>) {
        self.problems.add(self.kind, self.name, message);
    }

    pub(crate) fn error(&mut self, error: Error) {
        self.problems.push(
            self.kind,
            self.name,
            format!("is not valid: {error}"),
            Some(error),
        );
    }

    fn unknown(
        &mut self,
        wanted: &'static str,
        missing: impl ToString,
        known: impl Iterator<Item = &'a str>,
    ) {
        self.problems
            .unknown(self.kind, self.name, wanted, &missing.to_string(), known);
    }

    pub(crate) fn tags(&mut self, tags: &[Tag]) {
        let tree = &self.schema.tags;
        for tag in tags.iter().filter(|&&tag| tree.find(tag).is_none()) {
            self.unknown("tag", tag, tree.infos.iter().map(|info| info.tag.name()));
        }
    }

    pub(crate) fn query(&mut self, query: &TagQuery) {
        query.tags().for_each(|(tag, _)| self.tags(&[tag]));
        if query.too_deep() {
            self.fault("has a tag query nested more than 64 deep");
        }
    }

    /// The query's own effect is not checked, because it may name one that is built at run time.
    pub(crate) fn effect_query(&mut self, query: &EffectQuery) {
        self.query(&query.tags);
        query
            .attribute
            .into_iter()
            .for_each(|attribute| _ = self.attribute(attribute));
    }

    pub(crate) fn attribute(&mut self, attribute: Attribute) -> Option<&'a AttributeInfo> {
        let table = &self.schema.attributes;
        let info = table.lookup(attribute).ok();
        if info.is_none() {
            self.unknown(
                "attribute",
                attribute,
                table.infos.iter().map(|info| info.attribute.name()),
            );
        }
        info
    }

    pub(crate) fn effect(&mut self, effect: EffectId) -> Option<&'a crate::effect::Prepared> {
        let def = self.schema.effects.find(effect.hash);
        if def.is_none() {
            self.unknown(
                "effect",
                effect,
                self.schema.effects.iter().map(|def| def.id.name()),
            );
        }
        def
    }

    pub(crate) fn curve(&mut self, curve: CurveId) {
        if self.schema.curves.find(curve.hash).is_none() {
            self.unknown(
                "curve",
                curve,
                self.schema.curves.iter().map(|(id, _)| id.name()),
            );
        }
    }

    pub(crate) fn ability(&mut self, ability: AbilityId) {
        if self.schema.abilities.find(ability.hash).is_none() {
            self.unknown(
                "ability",
                ability,
                self.schema.abilities.iter().map(|info| info.id.name()),
            );
        }
    }

    pub(crate) fn calculation(&mut self, kind: &'static str, used: &Calculation) {
        let table = &self.schema.calculations;
        if table
            .find(used.hash)
            .is_none_or(|found| found.function.kind() != kind)
        {
            self.unknown(
                kind,
                &used.name,
                table
                    .iter()
                    .filter(|found| found.function.kind() == kind)
                    .map(|found| found.name),
            );
        }
    }
}
