//! Laying one definition over another, for mods and for `inherits`.

use std::collections::HashMap;

use crate::name::Name;
use crate::tree::{Node, Value};

/// The keys whose tables are one value: magnitudes, timings, queries and costs.
const WHOLE: [&str; 10] = [
    "cost",
    "cooldown",
    "duration",
    "period",
    "chance",
    "requires",
    "ongoing",
    "removed_by",
    "paused_by",
    "derived",
];

/// Lays a definition in a section over an earlier one: tables key by key, and all else whole.
pub(crate) fn definition(section: &str, under: &mut Node, over: Node) {
    if let (Value::Table(entries), "abilities") = (&mut under.value, section) {
        // Each takes the other's place.
        entries.retain(|(key, _)| {
            !(key.text == "type" && over.field("actions").is_some()
                || key.text == "actions" && over.field("type").is_some())
        });
    }
    match section {
        "attributes" => tables(under, over, |_, under, over| attribute(under, over)),
        _ => settings(under, over),
    }
}

/// A number alone is an attribute's `default`, so it leaves the bounds in place.
fn attribute(under: &mut Node, over: Node) {
    let in_full = |node: Node| match node.value {
        Value::Table(_) | Value::Invalid => node,
        _ => Node {
            span: node.span.clone(),
            value: Value::Table(vec![(Name::new("default", node.span.clone()), node)]),
        },
    };
    *under = in_full(under.clone());
    settings(under, in_full(over));
}

fn settings(under: &mut Node, over: Node) {
    tables(under, over, |key, under, over| match key {
        _ if WHOLE.contains(&key) => *under = over,
        "values" => tables(under, over, |_, under, over| value(under, over)),
        _ => settings(under, over),
    });
}

/// One of an ability's `values`. A formula is whole, and so is another variant of an enum.
fn value(under: &mut Node, over: Node) {
    fn variant(node: &Node) -> Option<&str> {
        let Value::Table(entries) = &node.value else {
            return None;
        };
        Some(&*entries.first()?.0.text).filter(|key| {
            entries.len() == 1 && key.starts_with(char::is_uppercase) && !key.contains('.')
        })
    }
    let is_other = variant(under)
        .zip(variant(&over))
        .is_some_and(|(old, new)| old != new);
    if is_other || under.field("formula").or(over.field("formula")).is_some() {
        *under = over;
    } else {
        tables(under, over, |_, under, over| value(under, over));
    }
}

/// `both` settles each key that both tables have. If either is no table, the later one stands.
fn tables(under: &mut Node, over: Node, both: impl Fn(&str, &mut Node, Node)) {
    match (&mut under.value, over.value) {
        (Value::Table(entries), Value::Table(later)) => {
            let positions: HashMap<_, usize> = entries
                .iter()
                .map(|entry| entry.0.text.clone())
                .zip(0..)
                .collect();
            for (key, node) in later {
                match positions.get(&key.text) {
                    Some(&position) => both(&key.text, &mut entries[position].1, node),
                    None => entries.push((key, node)),
                }
            }
        }
        (_, value) => {
            *under = Node {
                span: over.span,
                value,
            }
        }
    }
}
