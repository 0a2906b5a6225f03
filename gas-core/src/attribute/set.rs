//! Sets as Rust types, and the values that a set starts with.

use super::{Bound, SetDef, Slot};
use crate::id::{Attribute, SetId};
use crate::net::Viewer;
use crate::runtime::View;

/// A struct that declares attributes. Derive it: the struct gives their starting values, and the
/// world stores them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an attribute set",
    note = "add `#[derive(AttributeSet)]` to it"
)]
pub trait AttributeSet: Default + 'static {
    /// Reads an actor's values, with a method for each field.
    type View<'w>;

    /// The set's id.
    const ID: SetId;

    /// The set's description, which a game may adjust before registering it.
    fn definition() -> SetDef;

    #[doc(hidden)]
    fn __view(raw: SetRef<'_>) -> Self::View<'_>;

    #[doc(hidden)]
    fn __values(&self, put: &mut dyn FnMut(f32));

    #[doc(hidden)]
    fn __current(_: Self::View<'_>) -> Self {
        Self::default()
    }
}

/// `Into<Bound>`, with a message in the words of the derive's options.
#[diagnostic::on_unimplemented(
    message = "a bound cannot be a `{Self}`",
    label = "expected an `f32`, or an attribute such as `Vitals::MAX_HEALTH`"
)]
pub trait IntoBound: Into<Bound> {}

#[diagnostic::do_not_recommend]
impl<T: Into<Bound>> IntoBound for T {}

impl Bound {
    #[doc(hidden)]
    pub fn __from(bound: impl IntoBound) -> Self {
        bound.into()
    }
}

/// The values of one set of one actor, by position in its definition.
#[derive(Clone, Copy)]
pub struct SetRef<'w> {
    pub(super) slots: &'w [Slot],
    pub(super) view: View<'w>,
    pub(super) set: u16,
    pub(super) watched: bool,
}

impl SetRef<'_> {
    /// The current value of the `i`th attribute.
    #[inline]
    pub fn current(self, i: usize) -> f32 {
        self.known(i, self.slots.get(i).map_or(f32::NAN, |slot| slot.current))
    }

    /// The base value of the `i`th attribute.
    #[inline]
    pub fn base(self, i: usize) -> f32 {
        self.known(i, self.slots.get(i).map_or(f32::NAN, |slot| slot.base))
    }

    /// A value hidden from this client reads as its default, and spoils any prediction that used it.
    #[inline]
    fn known(self, i: usize, value: f32) -> f32 {
        if self.watched {
            note_read(self.view, self.set, i);
        }
        if value.is_nan() {
            hidden(self.view, self.set, i)
        } else {
            value
        }
    }
}

#[cold]
#[inline(never)]
fn note_read(view: View<'_>, set: u16, i: usize) {
    if view
        .schema
        .attributes
        .of_set(set)
        .get(i)
        .is_some_and(|info| !info.def.audience.includes(Viewer::Owner))
    {
        view.store.witness.0.raise();
    }
}

#[cold]
#[inline(never)]
fn hidden(view: View<'_>, set: u16, i: usize) -> f32 {
    let Some(info) = view.schema.attributes.of_set(set).get(i) else {
        return 0.0;
    };
    view.store.unpredictable.raise_for(info.place.id);
    info.def.default
}

/// A set and its starting values. Any [`AttributeSet`] converts into one, and so does a [`SetId`],
/// with its defaults.
#[derive(Clone, Debug, serde::Serialize)]
#[must_use]
pub struct SetValues {
    pub(crate) set: SetId,
    /// In the order of the definition; the rest take their defaults.
    pub(super) fields: Vec<f32>,
    pub(super) named: Vec<(Attribute, f32)>,
    pub(super) table: Option<(String, f32)>,
}

impl SetValues {
    /// A set with its defaults.
    pub fn new(set: SetId) -> Self {
        Self {
            set,
            fields: Vec::new(),
            named: Vec::new(),
            table: None,
        }
    }

    /// Starts one attribute at another value.
    pub fn with(mut self, attribute: Attribute, value: f32) -> Self {
        self.named.push((attribute, value));
        self
    }

    /// Starts each attribute at its curve's value for a level. The curve of `Vitals.max_health` in
    /// the table `Orc` is named `Orc.Vitals.max_health`, `Orc.max_health` or `Orc.MaxHealth`. An
    /// attribute without one keeps its value.
    pub fn from_table(mut self, table: impl Into<String>, level: f32) -> Self {
        self.table = Some((table.into(), level));
        self
    }
}

impl From<SetId> for SetValues {
    fn from(set: SetId) -> Self {
        Self::new(set)
    }
}

impl<S: AttributeSet> From<S> for SetValues {
    fn from(set: S) -> Self {
        let mut values = Self::new(S::ID);
        set.__values(&mut |value| values.fields.push(value));
        values
    }
}
