//! Conditions on tags.

use serde::{Deserialize, Serialize};

use super::{TagCounts, TagTree};
use crate::error::Error;
use crate::id::Tag;
use crate::schema::Schema;

/// How deep a query may nest.
const MAX_DEPTH: usize = 64;

/// A condition on tags, nested from any, all and none. A [`Tag`] converts into the query that asks
/// for it, and the default query passes everything.
///
/// ```
/// # use gas_core::prelude::*;
/// # tags! { mod tag { Wet, Oiled, Dead } }
/// let soaked = TagQuery::any([tag::WET, tag::OILED]).and(TagQuery::none([tag::DEAD]));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TagQuery {
    /// In prefix order. A flat list keeps decoding and dropping free of recursion.
    pub(crate) terms: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Term {
    Has(Tag),
    Exact(Tag),
    /// Each group says how many queries follow as its members.
    All(u32),
    Any(u32),
    None(u32),
}

impl TagQuery {
    /// Passes if every part does. All of nothing is true.
    pub fn all(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::group(Term::All, parts)
    }

    /// Passes if some part does. Any of nothing is false.
    pub fn any(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::group(Term::Any, parts)
    }

    /// Passes if no part does.
    pub fn none(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::group(Term::None, parts)
    }

    /// Passes if this very tag is held; its descendants do not count.
    pub fn exact(tag: Tag) -> Self {
        Self {
            terms: vec![Term::Exact(tag)],
        }
    }

    /// Passes if both do.
    #[must_use]
    pub fn and(mut self, other: impl Into<Self>) -> Self {
        let other = other.into();
        match self.terms.first_mut() {
            None => other,
            Some(_) if other.is_empty() => self,
            // Joining the group keeps a long chain from nesting.
            Some(Term::All(members)) => {
                *members = members.saturating_add(1);
                self.terms.extend(other.terms);
                self
            }
            Some(_) => Self::all([self, other]),
        }
    }

    /// Fails, with an error that names it, if it asks about a tag that the schema lacks. It also
    /// fails if it nests more than 64 deep, and then passes nothing.
    pub fn check(&self, schema: &Schema) -> Result<(), Error> {
        if self.too_deep() {
            return Err(Error::invalid(format!(
                "a tag query is nested more than {MAX_DEPTH} deep"
            )));
        }
        self.tags().try_for_each(|(tag, _)| schema.require(tag))
    }

    fn group(kind: fn(u32) -> Term, parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let mut terms = vec![kind(0)];
        for (count, part) in (1..).zip(parts) {
            let part: Self = part.into();
            if part.is_empty() {
                terms.push(Term::All(0));
            }
            terms.extend(part.terms);
            terms[0] = kind(count);
        }
        Self { terms }
    }

    /// Whether it is the absent requirement.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Each tag that it asks about, and whether exactly.
    pub(crate) fn tags(&self) -> impl Iterator<Item = (Tag, bool)> {
        self.terms.iter().filter_map(|term| match *term {
            Term::Has(tag) => Some((tag, false)),
            Term::Exact(tag) => Some((tag, true)),
            _ => None,
        })
    }

    pub(crate) fn too_deep(&self) -> bool {
        !self.is_empty() && evaluate(&mut self.terms.iter(), &|_, _| false, 0).is_none()
    }

    /// `has` says whether a tag is held, exactly or not.
    #[inline]
    pub(crate) fn test(&self, has: &dyn Fn(Tag, bool) -> bool) -> bool {
        self.is_empty() || evaluate(&mut self.terms.iter(), has, 0).unwrap_or(false)
    }

    #[inline]
    pub(super) fn passes(&self, tree: &TagTree, counts: &TagCounts) -> bool {
        self.test(&|tag, exact| {
            if exact {
                counts.has_exact(tree, tag)
            } else {
                counts.has(tree, tag)
            }
        })
    }

    /// The query in words, such as `none of (State.Wet)`.
    pub(crate) fn describe(&self, tree: &TagTree) -> String {
        let mut text = String::new();
        let mut open: Vec<u32> = Vec::new();
        for term in &self.terms {
            let (word, members) = match *term {
                Term::Has(tag) => (tree.named(tag).to_string(), None),
                Term::Exact(tag) => (format!("exactly {}", tree.named(tag)), None),
                Term::All(members) => ("all of (".into(), Some(members)),
                Term::Any(members) => ("any of (".into(), Some(members)),
                Term::None(members) => ("none of (".into(), Some(members)),
            };
            if !text.is_empty() && !text.ends_with('(') {
                text += ", ";
            }
            text += &word;
            if let Some(left) = open.last_mut() {
                *left -= 1;
            }
            open.extend(members);
            while open.pop_if(|left| *left == 0).is_some() {
                text.push(')');
            }
        }
        text
    }
}

/// `None` if the query is malformed or too deep.
fn evaluate(
    terms: &mut std::slice::Iter<'_, Term>,
    has: &dyn Fn(Tag, bool) -> bool,
    depth: usize,
) -> Option<bool> {
    let term = *terms.next().filter(|_| depth <= MAX_DEPTH)?;
    let mut passed = |members| {
        (0..members).try_fold(0, |sum, _| {
            Some(sum + u32::from(evaluate(terms, has, depth + 1)?))
        })
    };
    Some(match term {
        Term::Has(tag) => has(tag, false),
        Term::Exact(tag) => has(tag, true),
        Term::All(members) => passed(members)? == members,
        Term::Any(members) => passed(members)? > 0,
        Term::None(members) => passed(members)? == 0,
    })
}

impl From<Tag> for TagQuery {
    fn from(tag: Tag) -> Self {
        Self {
            terms: vec![Term::Has(tag)],
        }
    }
}
