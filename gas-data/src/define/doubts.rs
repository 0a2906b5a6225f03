//! Finds what can never work.
//!
//! In actions and formulas it is an error. Elsewhere it is a warning, which only `gas check` gives.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use gas_core::__private::script::{Formula, Read};

use crate::item::Item;
use crate::name::{Name, fold, lineage};
use crate::report::{Added, Sink, quote};
use crate::source::Span;
use crate::tree::{Node, Value};

/// A caller value or an attribute that a magnitude reads.
pub(super) struct Use {
    is_caller: bool,
    name: Name,
    in_formula: bool,
}

#[derive(Default)]
struct EffectFacts {
    callers: Vec<String>,
    links: Vec<String>,
}

/// What the definitions read so far say, for checking the later ones.
#[derive(Default)]
pub(crate) struct Facts {
    /// Whether to warn.
    pub(crate) is_checking: bool,
    /// Each caller value that a file gives, folded, if nothing but files can give one.
    pub(crate) given: Option<HashSet<String>>,
    pub(super) meta: RefCell<HashSet<String>>,
    uses: RefCell<Vec<Use>>,
    effects: RefCell<HashMap<String, EffectFacts>>,
    /// The folded tags of each montage's notifies and windows.
    pub(super) notifies: RefCell<HashMap<String, Vec<String>>>,
}

impl Facts {
    fn doubt<'s>(
        &self,
        sink: &'s Sink,
        span: &Span,
        is_new: bool,
        message: String,
    ) -> Option<Added<'s>> {
        if is_new {
            Some(sink.error(span, message))
        } else {
            self.is_checking.then(|| sink.warning(span, message))
        }
    }

    pub(super) fn note(&self, is_caller: bool, name: &str, item: Item<'_>) {
        self.uses.borrow_mut().push(Use {
            is_caller,
            name: Name::new(name, item.span().clone()),
            in_formula: false,
        });
    }

    pub(super) fn note_formula(&self, formula: &Formula, item: Item<'_>) {
        let uses = formula.reads().filter_map(|read| match read {
            Read::Caller(tag) => Some((true, formula.tag_name(tag)?)),
            Read::Attribute { attribute, .. } => Some((false, formula.attribute_name(attribute)?)),
            _ => None,
        });
        let uses = uses.map(|(is_caller, name)| Use {
            is_caller,
            name: Name::new(name, item.span().clone()),
            in_formula: true,
        });
        self.uses.borrow_mut().extend(uses);
    }

    /// Takes stock of the effect that was just read.
    pub(super) fn effect(&self, name: &str, Item { node, sink }: Item<'_>) {
        let (callers, attributes): (Vec<_>, Vec<_>) =
            self.uses.take().into_iter().partition(|it| it.is_caller);
        let modified: HashSet<_> = node
            .items("modifiers")
            .filter_map(|modifier| modifier.field("attribute")?.text())
            .collect();
        for read in attributes.iter().filter(|read| {
            modified.contains(&*read.name.text) && self.meta.borrow().contains(&read.name.text)
        }) {
            let message = format!(
                "{} is scratch, so this reads 0 and not what the same effect sets it to",
                quote(&read.name.text)
            );
            self.doubt(sink, &read.name.span, read.in_formula, message)
                .map(|added| added.help("work the amount out in one formula"));
        }
        for caller in callers.iter().filter(|caller| {
            self.given
                .as_ref()
                .is_some_and(|given| !given.contains(&fold(&caller.name.text)))
        }) {
            sink.warning(
                &caller.name.span,
                format!(
                    "nothing in these files sets the caller value {}",
                    quote(&caller.name.text)
                ),
            )
            .help("give it in `set_by_caller`; if the game does, use `gas check --schema`");
        }
        let lists = ["on_apply", "on_period", "on_expire", "on_early_removal"]
            .into_iter()
            .flat_map(|key| node.items(key));
        let links = lists.chain(
            node.field("stacking")
                .into_iter()
                .flat_map(|stacking| stacking.items("on_overflow")),
        );
        let links = links
            .filter_map(|link| link.field("effect").unwrap_or(link).text())
            .map(str::to_owned)
            .collect();
        let callers = callers.into_iter().map(|caller| caller.name.text).collect();
        self.effects
            .borrow_mut()
            .insert(name.to_owned(), EffectFacts { callers, links });

        let query = |key| node.field(key).into_iter();
        let grants = || node.items("grants");
        for key in ["requires", "ongoing"] {
            let why = format!("`{key}` both needs and forbids");
            self.overlap(
                sink,
                query(key).flat_map(needed),
                query(key).flat_map(forbidden),
                false,
                &why,
            );
        }
        self.overlap(
            sink,
            query("requires").flat_map(needed),
            query("removed_by").flat_map(enough),
            false,
            "it can never apply: it requires and is removed by",
        );
        self.overlap(
            sink,
            grants(),
            query("removed_by").flat_map(enough),
            false,
            "it ends as it starts: it grants and is removed by",
        );
        self.overlap(
            sink,
            grants(),
            query("ongoing").flat_map(forbidden),
            false,
            "it switches itself off: it grants what `ongoing` forbids,",
        );
    }

    /// Checks the ability that was just read. gas-core finds some of this itself if it has the ability's type.
    pub(super) fn ability(&self, Item { node, sink }: Item<'_>, is_in_schema: bool) {
        let is_new = node.field("actions").or(node.field("type")).is_some();
        for caller in self.uses.take().into_iter().filter(|it| it.is_caller) {
            self.doubt(
                sink,
                &caller.name.span,
                is_new,
                "nothing can set a caller value for a cost or a cooldown".into(),
            );
        }
        for effect in node
            .items("cost_effects")
            .chain(node.items("cooldown_effects"))
        {
            self.check_callers(
                effect.text().unwrap_or_default(),
                std::iter::empty(),
                Item { node: effect, sink },
                is_new,
            );
        }
        let list = |key| node.items(key);
        let by_tag = list("triggers")
            .filter_map(|trigger| trigger.field("tag_added").or(trigger.field("tag_present")));
        self.overlap(
            sink,
            by_tag,
            list("blocked_by"),
            is_new,
            "this trigger can never start it: it is blocked by",
        );
        self.overlap(
            sink,
            list("owned_tags"),
            list("cancelled_by"),
            is_new,
            "it cancels itself: it owns and is cancelled by",
        );
        if !is_in_schema {
            self.overlap(
                sink,
                list("requires"),
                list("blocked_by"),
                is_new,
                "it can never activate: it requires and is blocked by",
            );
        }
        if let (
            Some(Node {
                value: Value::Bool(true),
                ..
            }),
            Some(tag),
        ) = (node.field("uncancellable"), list("cancelled_by").next())
        {
            self.doubt(
                sink,
                &tag.span,
                false,
                "it is `uncancellable`, so `cancelled_by` does nothing".into(),
            );
        }
    }

    /// Reports a tag that is held and that is, or descends from, one that is barred.
    fn overlap<'n>(
        &self,
        sink: &Sink,
        held: impl Iterator<Item = &'n Node>,
        barred: impl Iterator<Item = &'n Node>,
        is_new: bool,
        why: &str,
    ) {
        let barred: HashSet<_> = barred.filter_map(Node::text).map(fold).collect();
        for (tag, name) in held
            .filter_map(|tag| Some((tag, tag.text()?)))
            .filter(|_| !barred.is_empty())
        {
            if let Some(bar) = lineage(name).find(|parent| barred.contains(&fold(parent))) {
                self.doubt(sink, &tag.span, is_new, format!("{why} {}", quote(bar)));
            }
        }
    }

    /// Reports the caller values that an application lacks, for its effect or for those linked to it.
    pub(crate) fn check_callers<'g>(
        &self,
        effect: &str,
        given: impl Iterator<Item = &'g str>,
        at: Item<'_>,
        is_new: bool,
    ) {
        /// A longer web of links is not followed, so that checking takes time in proportion to the files.
        const MOST: usize = 64;
        let (effects, mut given): (_, HashSet<_>) =
            (self.effects.borrow(), given.map(fold).collect());
        let (mut reached, mut next) = (vec![effect], 0);
        while let Some(&name) = reached.get(next).filter(|_| is_new || self.is_checking) {
            next += 1;
            let Some(facts) = effects.get(name) else {
                continue;
            };
            for lacking in facts
                .callers
                .iter()
                .filter(|caller| given.insert(fold(caller)))
            {
                let message = format!(
                    "{} needs a value for {} in `set_by_caller`",
                    quote(name),
                    quote(lacking)
                );
                self.doubt(at.sink, at.span(), is_new, message);
            }
            for link in facts.links.iter().take(MOST) {
                if reached.len() < MOST && !reached.contains(&&**link) {
                    reached.push(link);
                }
            }
        }
    }

    /// Reports actions for a notify that a montage in the files does not have.
    pub(super) fn check_notify(&self, montage: Item<'_>, tag: &Name) {
        let (all, wanted) = (self.notifies.borrow(), fold(&tag.text));
        let known = montage.node.text().and_then(|name| all.get(name));
        if known.is_some_and(|known| {
            !known
                .iter()
                .any(|notify| lineage(notify).any(|parent| parent == wanted))
        }) {
            montage.sink.error(
                &tag.span,
                format!("the montage has no notify or window {}", quote(&tag.text)),
            );
        }
    }
}

/// Adds the folded keys of every `set_by_caller` table in or below a node.
pub(crate) fn collect_given(node: &Node, given: &mut HashSet<String>) {
    match &node.value {
        Value::List(items) => items.iter().for_each(|item| collect_given(item, given)),
        Value::Table(entries) => {
            if let Some(
                node @ Node {
                    value: Value::Table(_),
                    ..
                },
            ) = node.field("set_by_caller")
            {
                let keys = Item {
                    node,
                    sink: &Sink::default(),
                }
                .dotted_entries(|_, inner| inner[0].0.text == "formula")
                .into_iter()
                .map(|(key, _)| fold(&key.text))
                .collect::<Vec<_>>();
                given.extend(keys);
            }
            entries
                .iter()
                .for_each(|(_, value)| collect_given(value, given));
        }
        _ => {}
    }
}

/// The tags without any of which a query fails.
fn needed(query: &Node) -> Vec<&Node> {
    query.text().map_or_else(
        || {
            query
                .items("all")
                .flat_map(needed)
                .chain(query.field("exact"))
                .collect()
        },
        |_| vec![query],
    )
}

/// The tags with any of which a query fails.
fn forbidden(query: &Node) -> Vec<&Node> {
    query
        .items("none")
        .flat_map(enough)
        .chain(query.items("all").flat_map(forbidden))
        .collect()
}

/// The tags with any of which a query passes.
fn enough(query: &Node) -> Vec<&Node> {
    match &query.value {
        Value::Text(_) => vec![query],
        Value::Table(keys) if keys.len() == 1 => {
            let all = query.items("all");
            query
                .items("any")
                .chain(all.clone().filter(|_| all.len() == 1))
                .flat_map(enough)
                .collect()
        }
        _ => Vec::new(),
    }
}
