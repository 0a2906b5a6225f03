//! Finding every problem in a schema, not just the first.

use std::collections::HashMap;
use std::fmt;

use super::SchemaData;
use crate::attribute::AttributeInfo;
use crate::effect::{Calculation, EffectQuery, Prepared, Registered};
use crate::error::Error;
use crate::formula::{Formula, Read};
use crate::id::{AbilityId, Attribute, CurveId, EffectId, Tag};
use crate::name::{Table, hash_name};
use crate::suggest::nearest;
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
        let mut problems = self.problems.iter();
        problems.try_for_each(|problem| write!(f, "\n- {problem}"))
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
        if self.0.len() < MAX_SUGGESTIONS
            && let Some(near) = nearest(missing, known)
        {
            message += &format!("; did you mean `{near}`?");
        }
        let error = Error::unregistered(wanted, missing);
        self.push(kind, name, message, Some(error));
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
            let message = match taken.insert(hash_name(name, false), name.into()) {
                None if name.is_empty() => {
                    "has no name: register it under a string, or an id made with `new`".into()
                }
                None => return true,
                Some(other) if other == name => "is registered twice".into(),
                Some(other) => format!("has the same hash as `{other}`: rename one"),
            };
            self.add(kind, name, message);
            false
        });
    }

    /// Moves things into a table by name, apart from those whose name is taken.
    pub(super) fn table<T>(
        &mut self,
        kind: &'static str,
        items: &mut Vec<T>,
        name: impl Fn(&T) -> &str,
    ) -> Table<T> {
        self.sort_unique(kind, items, &name);
        Table::new(std::mem::take(items), |item| hash_name(name(item), false))
    }

    pub(super) fn checker<'a>(
        &'a mut self,
        schema: &'a SchemaData,
        kind: &'static str,
        name: &'a str,
    ) -> Checker<'a> {
        Checker {
            schema,
            problems: self,
            kind,
            name,
        }
    }

    pub(super) fn finish(self) -> Result<(), SchemaError> {
        let problems = self.0;
        if problems.is_empty() {
            return Ok(());
        }
        Err(SchemaError { problems })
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
    /// Runs checks at run time, where the first problem is the error.
    pub(crate) fn first_error(
        schema: &SchemaData,
        kind: &'static str,
        name: &str,
        check: impl FnOnce(&mut Checker<'_>),
    ) -> Result<(), Error> {
        let mut problems = Problems::default();
        check(&mut problems.checker(schema, kind, name));
        let Some(problem) = problems.0.first() else {
            return Ok(());
        };
        let invalid = || Error::invalid(problem.to_string());
        Err(problem.error.clone().unwrap_or_else(invalid))
    }

    pub(crate) fn fault(&mut self, message: impl Into<String>) {
        self.problems.add(self.kind, self.name, message);
    }

    pub(crate) fn error(&mut self, error: Error) {
        let message = format!("is not valid: {error}");
        self.problems
            .push(self.kind, self.name, message, Some(error));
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
        if let Some(attribute) = query.attribute {
            self.attribute(attribute);
        }
    }

    pub(crate) fn attribute(&mut self, attribute: Attribute) -> Option<&'a AttributeInfo> {
        let table = &self.schema.attributes;
        let info = table.lookup(attribute).ok();
        if info.is_none() {
            let known = table.infos.iter().map(|info| info.attribute.name());
            self.unknown("attribute", attribute, known);
        }
        info
    }

    pub(crate) fn effect(&mut self, effect: EffectId) -> Option<&'a Prepared> {
        let def = self.schema.effects.find(effect.hash);
        if def.is_none() {
            let known = self.schema.effects.iter().map(|def| def.id.name());
            self.unknown("effect", effect, known);
        }
        def
    }

    pub(crate) fn curve(&mut self, curve: CurveId) {
        if self.schema.curves.find(curve.hash).is_none() {
            let known = self.schema.curves.iter().map(|(id, _)| id.name());
            self.unknown("curve", curve, known);
        }
    }

    pub(crate) fn formula(&mut self, formula: &Formula) {
        if let Some(mistake) = formula.mistake() {
            let help = mistake
                .help
                .as_ref()
                .map(|help| format!("; {help}"))
                .unwrap_or_default();
            self.fault(format!(
                "has a mistake in the formula `{formula}`: {}{help}",
                mistake.message
            ));
        }
        let SchemaData {
            tags,
            attributes,
            curves,
            ..
        } = self.schema;
        let spelt = |hash| {
            formula
                .spelling(hash)
                .map_or_else(|| format!("#{hash:016x}"), str::to_owned)
        };
        for read in formula.reads() {
            match read {
                Read::Caller(tag) | Read::Has { tag, .. } if tags.find(tag).is_none() => {
                    self.unknown(
                        "tag",
                        spelt(tag.hash),
                        tags.infos.iter().map(|info| info.tag.name()),
                    );
                }
                Read::Attribute { attribute, .. } if attributes.find(attribute).is_none() => {
                    self.unknown(
                        "attribute",
                        spelt(attribute.hash),
                        attributes.infos.iter().map(|info| info.attribute.name()),
                    );
                }
                _ => {}
            }
        }
        for curve in formula
            .curves()
            .filter(|curve| curves.find(curve.hash).is_none())
        {
            self.unknown(
                "curve",
                spelt(curve.hash),
                curves.iter().map(|(id, _)| id.name()),
            );
        }
    }

    pub(crate) fn ability(&mut self, ability: AbilityId) {
        if self.schema.abilities.find(ability.hash).is_none() {
            let known = self.schema.abilities.iter().map(|info| info.id.name());
            self.unknown("ability", ability, known);
        }
    }

    pub(crate) fn calculation(&mut self, kind: &'static str, used: &Calculation) {
        let table = &self.schema.calculations;
        let fits = |found: &&Registered| found.function.kind() == kind;
        if table.find(used.hash).filter(fits).is_none() {
            let known = table.iter().filter(fits).map(|found| found.name);
            self.unknown(kind, &used.name, known);
        }
    }
}

impl Checker<'_> {
    /// Reports the tags that a threshold holds, among those that something else would grant.
    pub(crate) fn grantable(&mut self, tags: &[crate::id::Tag]) {
        let schema = self.schema;
        for &tag in tags
            .iter()
            .filter(|&&tag| schema.thresholds.iter().any(|rule| rule.0 == tag))
        {
            self.fault(format!(
                "grants `{}`, which a threshold holds: grant a child of it instead",
                schema.tags.named(tag)
            ));
        }
    }
}
