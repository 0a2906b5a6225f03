//! An ability's configured values: a file's `values` laid over the type's default, through serde.

use gas_core::{Ability, EffectId, Grant, SchemaBuilder, Tag};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use super::ability::Edit;
use super::quantity::span;
use super::{Names, Scope, Time, formula};
use crate::item::Item;
use crate::name::Name;
use crate::report::quote;
use crate::tree::{Node, Value};

type Decode = fn(Json) -> serde_json::Result<Configured>;

/// What the loader knows of an ability's type.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// Its default value, with each id as its kind and hash, or why JSON cannot hold that.
    pub(crate) default: Result<Json, String>,
    /// An exported schema has none.
    pub(crate) decode: Option<Decode>,
    /// Registers the type under another name.
    pub(crate) register: Option<fn(SchemaBuilder, &str) -> SchemaBuilder>,
}

/// Values of an ability's type, ready for the ability as a whole or for one grant.
pub(crate) struct Configured {
    pub(super) edit: Edit,
    pub(super) grant: Grant,
    /// Every field, as the type understood it.
    pub(super) fields: Json,
}

impl Shape {
    pub(crate) fn of<A: Ability + Serialize + DeserializeOwned>() -> Self {
        let decode: Decode = |json| {
            let values: A = serde_json::from_value(json)?;
            Ok(Configured {
                fields: serde_json::to_value(&values)?,
                grant: Grant::configured(values.clone()),
                edit: Box::new(move |def| def.configure(&values)),
            })
        };
        let encoded = |grant: &Grant| serde_json::to_value(grant).ok();
        let default = serde_json::to_value(A::default())
            .map_err(|error| error.to_string())
            .and_then(|json| {
                let whole = |back: &Configured| encoded(&back.grant) == encoded(&Grant::configured(A::default()));
                decode(json).ok().filter(whole).map(|back| back.fields).ok_or_else(|| {
                    "a file cannot hold its default; use `f32::MAX` for infinity, and `BTreeMap` for a map".into()
                })
            });
        Self {
            default,
            decode: Some(decode),
            register: Some(SchemaBuilder::__ability_as::<A>),
        }
    }
}

/// Lays `item` over the values that the files give the ability as a whole, or else over its default.
pub(super) fn read(ability: &str, item: Item<'_>, scope: &Scope<'_>) -> Option<Configured> {
    let of_type = scope.names.types.borrow().get(ability).cloned();
    let Some(shape) = scope.code.shapes.get(of_type.as_deref().unwrap_or(ability)) else {
        if scope.names.has("ability", ability) {
            item.error(format!("the fields of {} are not known", quote(ability)))
                .help("register its type with `Loader::configurable`");
        }
        return None;
    };
    let default = match scope
        .names
        .values_of(ability)
        .map_or(shape.default.clone(), Ok)
    {
        Ok(Json::Object(fields)) => fields,
        other => {
            let why = other.err().unwrap_or("it has no named fields".into());
            item.error(format!("{} cannot be configured: {why}", quote(ability)));
            return None;
        }
    };

    // Each field is tried alone, so that an error points at its own line and hides no other.
    let mut all = default.clone();
    for (key, item) in item.entries() {
        let Some(old) = default.get(&key.text) else {
            let fields: Vec<_> = default.keys().map(String::as_str).collect();
            item.sink
                .error(&key.span, format!("unknown key {}", quote(&key.text)))
                .suggest_or_list(&key.text, &fields);
            continue;
        };
        let worked_out = work_out(old, item, scope.names);
        let item = Item {
            node: &worked_out,
            ..item
        };
        let understood = |decode: Decode, new: Json| {
            let mut trial = default.clone();
            trial.insert(key.text.clone(), new);
            decode(trial.into()).map(|mut configured| configured.fields[&key.text].take())
        };
        let guide = shape.decode.and_then(|decode| {
            let mut drafts = Draft::all(scope.names, old, item);
            drafts.find_map(|draft| understood(decode, draft).ok())
        });
        let reader = Reader {
            names: scope.names,
            has_type: shape.decode.is_some(),
            is_sure: guide.is_some(),
        };
        let Some(new) = reader.overlay(old, guide.as_ref().unwrap_or(old), item) else {
            continue;
        };
        match shape.decode.map(|decode| understood(decode, new.clone())) {
            Some(Err(error)) => {
                _ = item.error(format!("{} does not fit: {error}", quote(&key.text)))
            }
            _ => _ = all.insert(key.text.clone(), new),
        }
    }
    shape.decode?(all.into())
        .map_err(|error| _ = item.error(format!("the values do not fit: {error}")))
        .ok()
}

/// The item, with a number or a time in place of each `{ formula = "..." }`. Only a field whose default is a number or a time takes one.
fn work_out(old: &Json, item: Item<'_>, names: &Names) -> Node {
    let value = match item.value() {
        Value::Table(_)
            if formula::wrapped(item).is_some() && (old.is_number() || is_span(old)) =>
        {
            match formula::constant(item, names) {
                Some(seconds) if is_span(old) => Value::Text(format!("{seconds}s")),
                Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e18 => {
                    Value::Integer(whole as i64)
                }
                Some(number) => Value::Float(number.into()),
                None => Value::Invalid,
            }
        }
        Value::Table(_) => Value::Table(
            item.entries()
                .map(|(key, item)| (key.clone(), work_out(&old[&key.text], item, names)))
                .collect(),
        ),
        Value::List(_) => Value::List(
            item.list()
                .map(|item| work_out(&old[0], item, names))
                .collect(),
        ),
        other => other.clone(),
    };
    Node {
        span: item.span().clone(),
        value,
    }
}

/// A guess at what a field's text means. Serde does not tell a type's shape, but shows it in what
/// it gives back for the first guess that fits.
struct Draft<'a> {
    names: &'a Names,
    /// Whether text that reads as a time is a `Span` even where the default does not show one.
    has_times: bool,
    /// A table of one field that is given another takes it too, as a map does, or is replaced, as
    /// an enum is. This has a bit for each such table, set if it is replaced.
    replaced: u32,
    /// How many such tables it has met.
    choices: u32,
}

impl<'a> Draft<'a> {
    /// Tables beyond so many share the last one's choice.
    const MAX_CHOICES: u32 = 8;

    /// Every guess. Each comes before those that replace all that it does and more.
    fn all(names: &'a Names, old: &'a Json, item: Item<'a>) -> impl Iterator<Item = Json> {
        let guess = move |has_times, replaced| {
            let mut draft = Self {
                names,
                has_times,
                replaced,
                choices: 0,
            };
            (draft.of(old, item), draft.choices)
        };
        let choices = guess(false, 0).1.min(Self::MAX_CHOICES);
        [false, true].into_iter().flat_map(move |has_times| {
            (0..1 << choices).map(move |replaced| guess(has_times, replaced).0)
        })
    }

    fn replaces(&mut self) -> bool {
        self.choices += 1;
        (self.replaced >> (self.choices.min(Self::MAX_CHOICES) - 1)) & 1 == 1
    }

    fn of(&mut self, old: &Json, item: Item<'_>) -> Json {
        match item.value() {
            Value::Text(_) if self.has_times || is_span(old) => {
                let time = Time::read(Item {
                    sink: &item.sink.fork(),
                    ..item
                });
                time.map_or_else(
                    || item.node.to_json(),
                    |time| serde_json::json!(time.span()),
                )
            }
            Value::List(_) => item.list().map(|item| self.of(&Json::Null, item)).collect(),
            Value::Table(_) => self.table(old, item),
            _ => item.node.to_json(),
        }
    }

    fn table(&mut self, old: &Json, item: Item<'_>) -> Json {
        let mut fields = old.as_object().cloned().unwrap_or_default();
        let kind = fields.keys().find_map(|key| kind_of(key));
        let key = |name: &str| match kind {
            Some("tag") => id_of("tag", self.names.find_tag(name).unwrap_or(name)),
            Some(kind) => id_of(kind, name),
            None => name.to_owned(),
        };
        let entries: Vec<_> = item
            .entries()
            .map(|(name, item)| (key(&name.text), item))
            .collect();
        let is_other = entries.iter().any(|(key, _)| !fields.contains_key(key));
        if fields.len() == 1 && is_other && kind.is_none() && self.replaces() {
            fields.clear();
        }
        for (key, item) in entries {
            let new = self.of(&old[&key], item);
            fields.insert(key, new);
        }
        fields.into()
    }
}

struct Reader<'a> {
    names: &'a Names,
    has_type: bool,
    /// Whether the guide came from the type, and so has every key that the type took.
    is_sure: bool,
}

impl Reader<'_> {
    /// `old` with the item's changes. `guide` is a value of the same shape as the result.
    fn overlay(&self, old: &Json, guide: &Json, item: Item<'_>) -> Option<Json> {
        match (guide, item.value()) {
            (_, Value::Invalid) => None,
            _ if is_span(guide) => serde_json::to_value(span(item)?).ok(),
            (Json::String(id), _) if let Some(kind) = kind_of(id) => Some(
                self.id(kind, &Name::new(item.text()?, item.span().clone()), item)
                    .into(),
            ),
            (Json::Object(guide), Value::Table(_)) => self.table(old, guide, item),
            (Json::Array(guides), Value::List(_)) => {
                let guide = |i| guides.get(i).or(guides.first()).unwrap_or(&Json::Null);
                let items = (0..).zip(item.list());
                let items: Vec<_> = items
                    .map(|(i, item)| self.overlay(&Json::Null, guide(i), item))
                    .collect();
                items.into_iter().collect()
            }
            (Json::Array(_), _) => item.expected("a list", "`[...]`"),
            (Json::Number(number), Value::Float(_)) if !self.has_type && !number.is_f64() => {
                item.whole(i64::MIN, i64::MAX).map(Json::from)
            }
            (
                Json::Number(_),
                Value::Text(_) | Value::Bool(_) | Value::List(_) | Value::Table(_),
            ) => item.number().map(Json::from),
            // JSON has no infinity, which is what a number too large for its field becomes.
            (Json::Null, Value::Float(_)) => item.number().map(|_| item.node.to_json()),
            (Json::Bool(_), _) => item.flag().map(Json::from),
            _ => Some(item.node.to_json()),
        }
    }

    fn table(&self, old: &Json, guide: &Map<String, Json>, item: Item<'_>) -> Option<Json> {
        let mut fields = old.as_object().cloned().unwrap_or_default();
        // The variant of an enum that has been replaced.
        fields.retain(|key, _| guide.contains_key(key));
        let keyed = guide
            .iter()
            .find_map(|(key, value)| Some((kind_of(key)?, value)));
        let (mut given, mut whole) = (Vec::<(String, &Name)>::new(), true);
        for (name, item) in item.entries() {
            let key =
                keyed.map_or_else(|| name.text.clone(), |(kind, _)| self.id(kind, name, item));
            if let Some((_, first)) = given.iter().find(|(other, _)| *other == key) {
                item.sink.duplicate("key", name, &first.span);
            }
            let guide_of = guide.get(&key).or(keyed.map(|(_, value)| value));
            if guide_of.is_none() && self.is_sure {
                item.sink
                    .error(&name.span, format!("unknown key {}", quote(&name.text)))
                    .suggest(&name.text, guide.keys().map(String::as_str));
                continue;
            }
            match self.overlay(&old[&key], guide_of.unwrap_or(&Json::Null), item) {
                Some(new) => _ = fields.insert(key.clone(), new),
                None => whole = false,
            }
            given.extend(keyed.map(|_| (key, name)));
        }
        whole.then(|| fields.into())
    }

    /// The id that a name means, after redirects, as gas-core writes it.
    fn id(&self, kind: &str, name: &Name, item: Item<'_>) -> String {
        let listed = if kind == "attribute set" { "set" } else { kind };
        let name = self
            .names
            .resolve(listed, &name.text, &name.span, item.sink);
        id_of(kind, name)
    }
}

fn id_of(kind: &str, name: &str) -> String {
    match kind {
        "tag" => format!("{kind}{}", Tag::named(name)),
        // All other kinds hash alike.
        _ => format!("{kind}{}", EffectId::named(name)),
    }
}

fn is_span(json: &Json) -> bool {
    let has_keys = |fields: &Map<String, Json>| fields.keys().eq(["amount", "unit"]);
    json.as_object().is_some_and(has_keys)
        && matches!(json["unit"].as_str(), Some("Seconds" | "Ticks"))
}

/// The kind of an id that was read from text, which gas-core writes like `tag#0123456789abcdef`.
fn kind_of(id: &str) -> Option<&str> {
    let (kind, hash) = id.split_once('#')?;
    let is_hash = hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hash && !kind.is_empty()).then_some(kind)
}
