use proc_macro2::Ident;
use syn::{Data, DeriveInput, Expr, Field, Fields};

use super::{Attribute, Derived, Operand, Set, Value};
use crate::errors::{Errors, nearest};
use crate::literal::{Float, is_literal, ungroup};
use crate::names::{constant, plain};
use crate::options::{Opt, Options, Place};

static SET: Place = Place {
    name: "the set",
    examples: &["name = \"Vitals\"", "crate = my_gas"],
    neighbours: &[&FIELD],
};
static FIELD: Place = Place {
    name: "a field",
    examples: &[
        "default = 100.0",
        "min = 0.0",
        "max = max_health",
        "keep_ratio",
        "starts_full",
        "meta",
        "history",
        "derived(from(strength, level), with = my_function)",
        "replicate = owner",
        "rep_notify = my_function",
        "notify = always",
        "before_change = my_function",
        "after_change = my_function",
        "before_base_change = my_function",
        "after_base_change = my_function",
        "before_execute = my_function",
        "after_execute = my_function",
    ],
    neighbours: &[&SET],
};
static DERIVED: Place = Place {
    name: "`derived`",
    examples: &["from(strength, level)", "with = my_function"],
    neighbours: &[&FIELD],
};

const HOOKS: [&str; 7] = [
    "before_change",
    "after_change",
    "before_base_change",
    "after_base_change",
    "before_execute",
    "after_execute",
    "rep_notify",
];

pub(super) fn set<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Set<'a> {
    let options = Options::new(&input.attrs, &SET, errors);
    let name = options.name(errors);
    if let Some(name) = name.as_ref().filter(|name| name.value().contains('.')) {
        errors.at(name, "a set's name cannot contain a dot, because attributes are known as `Set.field`; remove the dot");
    }
    let fields = fields(input, errors);
    let scope = Scope {
        set: &input.ident,
        fields: fields.iter().map(|(ident, _)| *ident).collect(),
    };
    Set {
        input,
        krate: options.krate(errors),
        name: name.map_or_else(|| plain(&input.ident), |name| name.value()),
        attributes: fields
            .into_iter()
            .map(|(ident, field)| scope.attribute(ident, field, errors))
            .collect(),
    }
}

fn fields<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<(&'a Ident, &'a Field)> {
    let example = format!("`struct {} {{ health: f32 }}`", input.ident);
    let not_struct = format!("an attribute set must be a struct, such as {example}");
    match &input.data {
        Data::Enum(data) => errors.at(data.enum_token, not_struct),
        Data::Union(data) => errors.at(data.union_token, not_struct),
        Data::Struct(data) if data.fields.is_empty() => {
            errors.at(
                &input.ident,
                format!("an attribute set needs at least one field, as in {example}"),
            );
        }
        Data::Struct(data) => match &data.fields {
            Fields::Named(fields) => {
                return fields
                    .named
                    .iter()
                    .filter_map(|field| Some((field.ident.as_ref()?, field)))
                    .collect();
            }
            unnamed => errors.at(unnamed, format!("attributes need names, as in {example}")),
        },
    }
    Vec::new()
}

/// The names that a field's options can refer to.
struct Scope<'a> {
    set: &'a Ident,
    fields: Vec<&'a Ident>,
}

impl Scope<'_> {
    fn attribute<'a>(
        &self,
        ident: &'a Ident,
        field: &'a Field,
        errors: &mut Errors,
    ) -> Attribute<'a> {
        let options = Options::new(&field.attrs, &FIELD, errors);
        let mut bound = |name| self.operand(options.value(name, errors)?, name, errors);
        let (min, max) = (bound("min"), bound("max"));
        let hooks = HOOKS.iter().filter_map(|name| {
            let option = options.once(name, errors)?;
            Some((option.name.clone(), function(option, errors)?))
        });
        Attribute {
            field,
            ident,
            constant: constant(ident),
            hooks: hooks.collect(),
            default: options
                .value("default", errors)
                .and_then(|value| self.default(&value, errors)),
            min,
            max,
            derived: options
                .once("derived", errors)
                .and_then(|option| self.derived(option, errors)),
            flags: ["keep_ratio", "starts_full", "meta", "history"]
                .into_iter()
                .filter(|name| options.flag(name, errors))
                .collect(),
            audience: options.once("replicate", errors).and_then(|option| {
                if option.is_bare() {
                    Some("all")
                } else {
                    option.word(&["all", "owner", "others", "allies"], errors)
                }
            }),
            notify: options.word("notify", &["changed", "always"], errors),
            options,
        }
    }

    fn default(&self, value: &Expr, errors: &mut Errors) -> Option<Float> {
        if self.sibling(value).is_some() {
            errors.at(value, "`default` must be a number, not an attribute; repeat the number, or share a `const`");
            return None;
        }
        Float::new(value, "`default`", errors)
    }

    /// The position of the field that is named as `health`, `Self::HEALTH` or `Vitals::HEALTH`.
    fn sibling(&self, expr: &Expr) -> Option<usize> {
        let Expr::Path(path) = ungroup(expr) else {
            return None;
        };
        let segments: Vec<_> = path
            .path
            .segments
            .iter()
            .map(|segment| &segment.ident)
            .collect();
        self.fields.iter().position(|field| match segments[..] {
            [name] => plain(name) == plain(field),
            [set, name] => (set == "Self" || set == self.set) && *name == constant(field),
            _ => false,
        })
    }

    fn operand(&self, written: Expr, option: &str, errors: &mut Errors) -> Option<Operand> {
        if let Some(index) = self.sibling(&written) {
            return Some(Operand {
                written,
                value: Value::Sibling(index),
            });
        }
        // An upper-case name is a constant, which the compiler will look up.
        if let Expr::Path(path) = ungroup(&written)
            && let Some(name) = path.path.get_ident().map(plain)
            && name.contains(char::is_lowercase)
        {
            let fields: Vec<_> = self.fields.iter().map(|field| plain(field)).collect();
            let hint = match nearest(&name, fields.iter().map(String::as_str)) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => format!(
                    "add it, or name another set's attribute like `OtherSet::{}`",
                    name.to_uppercase()
                ),
            };
            errors.at(
                &written,
                format!("`{}` has no field `{name}`; {hint}", self.set),
            );
            return None;
        }
        let value = Value::Other(Float::new(&written, &format!("`{option}`"), errors)?);
        Some(Operand { written, value })
    }

    fn derived(&self, option: &Opt, errors: &mut Errors) -> Option<Derived> {
        let options = option.nested(&DERIVED, errors)?;
        for (name, need) in [
            ("from", "its inputs: `from(a, b)`"),
            ("with", "its formula: `with = my_function`"),
        ] {
            if !options.mentions(name) {
                errors.at(option, format!("`derived` needs {need}"));
            }
        }
        let with = options
            .once("with", errors)
            .and_then(|with| Some((with.name.clone(), function(with, errors)?)));
        let from = options.once("from", errors)?;
        let inputs = from.list::<Expr>(errors).into_iter().map(|input| {
            if is_literal(&input) {
                errors.at(
                    input,
                    "`from` lists attributes, such as `strength` or `OtherSet::LEVEL`",
                );
                return None;
            }
            self.operand(input, "from", errors)
        });
        // Two passes, so that every bad input is reported.
        let inputs: Vec<_> = inputs.collect();
        let inputs: Vec<_> = inputs.into_iter().collect::<Option<_>>()?;
        (!inputs.is_empty()).then_some(Derived {
            from: (from.name.clone(), inputs),
            with: with?,
        })
    }
}

fn function(option: &Opt, errors: &mut Errors) -> Option<Expr> {
    let function: Expr = option.value(errors)?;
    if is_literal(&function) {
        let name = &option.name;
        errors.at(
            function,
            format!("`{name}` takes a function, without quotes: `{name} = my_function`"),
        );
        return None;
    }
    Some(function)
}
