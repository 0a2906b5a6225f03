//! An ability's configured values: a file's `values` laid over the type's default, through serde.

use gas_core::{Ability, Grant};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::ability::Edit;
use super::quantity::span;
use super::{Names, Scope};
use crate::item::Item;
use crate::report::quote;
use crate::tree::Value;

type Decode = fn(Json) -> serde_json::Result<(Configured, Json)>;

/// What the loader knows of an ability's type.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// Its default value, or why JSON cannot hold that.
    pub(crate) default: Result<Json, String>,
    /// Gives the values, and the same as the type understood it. An exported schema has none.
    pub(crate) decode: Option<Decode>,
}

/// Values of an ability's type, ready for the ability as a whole or for one grant.
pub(crate) struct Configured {
    pub(super) edit: Edit,
    pub(super) grant: Grant,
}

impl Shape {
    pub(crate) fn of<A: Ability + Serialize + DeserializeOwned>() -> Self {
        Self {
            default: serde_json::to_value(A::default()).map_err(|error| error.to_string()),
            decode: Some(|json| {
                let values: A = serde_json::from_value(json)?;
                let understood = serde_json::to_value(&values)?;
                let grant = Grant::configured(values.clone());
                Ok((
                    Configured {
                        grant,
                        edit: Box::new(move |def| def.configure(&values)),
                    },
                    understood,
                ))
            }),
        }
    }
}

pub(super) fn read(ability: &str, item: Item<'_>, scope: &Scope<'_>) -> Option<Configured> {
    let Some(shape) = scope.code.shapes.get(ability) else {
        if scope.names.has("ability", ability) {
            item.error(format!("the fields of {} are not known", quote(ability)))
                .help("register its type with `Loader::configurable`");
        }
        return None;
    };
    let default = match &shape.default {
        Ok(Json::Object(fields)) => fields,
        other => {
            let why = other
                .as_ref()
                .err()
                .map_or("it has no named fields", String::as_str);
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
        let Some(new) = overlay(old, item, shape.decode.is_some()) else {
            continue;
        };
        let mut trial = default.clone();
        trial.insert(key.text.clone(), new.clone());
        match shape.decode.map(|decode| decode(trial.into())) {
            Some(Err(error)) => {
                item.error(format!("{} does not fit: {error}", quote(&key.text)));
                continue;
            }
            Some(Ok((_, understood))) => {
                check_understood(item, &understood[&key.text], scope.names)
            }
            None => check_name(item, old, scope.names),
        }
        all.insert(key.text.clone(), new);
    }
    let decoded = shape.decode?(all.into())
        .map_err(|error| _ = item.error(format!("the values do not fit: {error}")));
    decoded.ok().map(|(configured, _)| configured)
}

/// `old` with the item's changes. Without the type to judge, the old value's kind stands for it.
fn overlay(old: &Json, item: Item<'_>, has_type: bool) -> Option<Json> {
    match (old, item.value()) {
        (_, Value::Invalid) => None,
        (Json::Object(fields), _) if fields.keys().eq(["amount", "unit"]) && !item.is_table() => {
            serde_json::to_value(span(item)?).ok()
        }
        // An object of one field may be an enum's variant, which another variant replaces whole.
        (Json::Object(fields), Value::Table(entries))
            if fields.len() > 1
                || entries
                    .iter()
                    .all(|(key, _)| fields.contains_key(&key.text)) =>
        {
            let mut fields = fields.clone();
            for (key, item) in item.entries() {
                let new = overlay(fields.get(&key.text).unwrap_or(&Json::Null), item, has_type)?;
                fields.insert(key.text.clone(), new);
            }
            Some(fields.into())
        }
        (Json::Number(number), Value::Float(_)) if !has_type && !number.is_f64() => {
            item.whole(i64::MIN, i64::MAX).map(Json::from)
        }
        (Json::Number(_), Value::Text(_) | Value::Bool(_) | Value::List(_) | Value::Table(_)) => {
            item.number().map(Json::from)
        }
        (Json::Bool(_), _) => item.flag().map(Json::from),
        (Json::Array(_), value) if !matches!(value, Value::List(_)) => {
            item.expected("a list", "`[...]`")
        }
        _ => Some(item.node.to_json()),
    }
}

/// Serde passes over unknown keys, and takes any text for a tag. Comparing what was written with
/// what the type gives back finds both.
fn check_understood(item: Item<'_>, understood: &Json, names: &Names) {
    match (item.value(), understood) {
        (Value::Table(_), Json::Object(fields)) => {
            for (key, inner) in item.entries() {
                match fields.get(&key.text) {
                    Some(understood) => check_understood(inner, understood, names),
                    None if fields.keys().any(|key| is_id(key)) && names.has_any(&key.text) => {}
                    None => {
                        _ = item
                            .sink
                            .error(&key.span, format!("unknown key {}", quote(&key.text)))
                            .suggest(&key.text, fields.keys().map(String::as_str))
                    }
                }
            }
        }
        (Value::List(_), Json::Array(items)) => item
            .list()
            .zip(items)
            .for_each(|(item, json)| check_understood(item, json, names)),
        (Value::Float(_), Json::Null) => _ = item.number(),
        (Value::Text(text), Json::String(id)) if is_id(id) && id != text => {
            report_unknown(item, text, names)
        }
        _ => {}
    }
}

/// Without the type, a field whose default is the name of something must be given such a name.
fn check_name(item: Item<'_>, old: &Json, names: &Names) {
    if let (Value::Text(text), Json::String(old)) = (item.value(), old)
        && (is_id(old) || old.contains('.') && names.has_any(old))
    {
        report_unknown(item, text, names);
    }
}

fn report_unknown(item: Item<'_>, name: &str, names: &Names) {
    if !names.has_any(name) {
        item.error(format!("unknown name {}", quote(name)))
            .suggest(name, names.all());
    }
}

/// How gas-core writes a tag or an id that was read from text.
fn is_id(text: &str) -> bool {
    text.strip_prefix('#')
        .is_some_and(|hash| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
