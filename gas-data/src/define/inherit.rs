//! `inherits`: each definition laid over the one that it names.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Names;
use crate::item::Item;
use crate::name::Name;
use crate::report::{Sink, quote};
use crate::tree::{Node, Value};
use crate::{limits, overlay};

/// A section's definitions, with what they inherit. `kind` is what one of them is called.
pub(super) fn resolve<'t>(
    (section, kind): (&str, &str),
    files: impl Iterator<Item = Item<'t>>,
    names: &Names,
    sink: &Sink,
) -> Vec<(&'t Name, Cow<'t, Node>)> {
    let all: Vec<_> = files
        .flat_map(Item::entries)
        .map(|(name, item)| (name, item.node))
        .collect();
    let by_name: HashMap<_, _> = all
        .iter()
        .rev()
        .map(|&(name, node)| (&*name.text, node))
        .collect();
    let mut copied = 0;
    let inherit = |&(name, node): &(&'t Name, &'t Node)| {
        let (mut line, mut path, mut in_rust) = (vec![node], vec![&*name.text], None);
        while let Some(item) = line[line.len() - 1]
            .field("inherits")
            .map(|node| Item { node, sink })
            && let Some(parent) = item.text()
        {
            let own = node
                .field("inherits")
                .map_or(item, |node| Item { node, sink });
            if path.contains(&parent) {
                let circle: Vec<_> = path
                    .iter()
                    .chain([&parent])
                    .map(|name| quote(name))
                    .collect();
                own.error(format!(
                    "`inherits` goes round in a loop: {}",
                    circle.join(" -> ")
                ));
                break;
            }
            if path.len() > limits::INHERITS_DEPTH {
                own.error(format!(
                    "`inherits` is over the limit of {} in a chain",
                    limits::INHERITS_DEPTH
                ));
                break;
            }
            let is_rust = names.has(kind, parent) && names.origin(kind, parent).is_none();
            in_rust = is_rust.then_some(item).or(in_rust);
            let Some(&parent_node) = by_name.get(parent) else {
                if is_rust && kind != "ability" {
                    item.error(format!(
                        "{} is defined in Rust, and only what is in files can be inherited",
                        quote(parent)
                    ));
                } else if !is_rust && !names.open {
                    item.error(format!("unknown {kind} {}", quote(parent)))
                        .suggest(parent, by_name.keys().copied().chain(names.of_kind(kind)));
                }
                break;
            };
            line.push(parent_node);
            path.push(parent);
        }
        if node.field("inherits").is_none() {
            return (name, Cow::Borrowed(node));
        }
        if copied <= limits::INHERITED_VALUES {
            copied += line.iter().map(|node| node.size()).sum::<usize>();
            if copied > limits::INHERITED_VALUES {
                sink.error(
                    &name.span,
                    format!(
                        "`inherits` is over the limit of {} copied values",
                        limits::INHERITED_VALUES
                    ),
                );
            }
        }
        line.truncate(if copied > limits::INHERITED_VALUES {
            1
        } else {
            line.len()
        });
        // To inherit a Rust ability is to be of its type.
        let of_type = in_rust
            .filter(|_| kind == "ability")
            .map(|item| (Name::new("type", item.span().clone()), item.node.clone()));
        let mut whole = Node {
            span: node.span.clone(),
            value: Value::Table(of_type.into_iter().collect()),
        };
        line.into_iter()
            .rev()
            .for_each(|layer| overlay::definition(section, &mut whole, layer.clone()));
        (name, Cow::Owned(whole))
    };
    all.iter().map(inherit).collect()
}
