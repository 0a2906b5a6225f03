//! `[montages.Name]`

use gas_core::{Montage, Span, ticks};

use super::quantity::span;
use super::{Chain, Names};
use crate::item::{Item, Table};
use crate::tree::Value;

pub(super) fn read(table: &Table<'_>, names: &Names) -> Option<Montage> {
    let length = table.require("length").and_then(span);
    let [blend_in, blend_out] =
        ["blend_in", "blend_out"].map(|key| table.get(key).and_then(span).unwrap_or(ticks(0.0)));
    let notifies = table.list("notifies").filter_map(|item| {
        item.table(|notify| {
            notify
                .require("tag")
                .and_then(|tag| names.tag(tag))
                .zip(notify.require("at").and_then(span))
        })
    });
    let windows = table.list("windows").filter_map(|item| {
        item.table(|window| {
            let [from, to] = ["from", "to"].map(|key| window.require(key).and_then(span));
            Some((names.tag(window.require("tag")?)?, from?, to?))
        })
    });

    let mut section_names = Names::default();
    let sections: Vec<_> = table
        .list("sections")
        .filter_map(|item| item.table(|table| section(table, &mut section_names)))
        .collect();
    let links = sections
        .iter()
        .filter_map(|section| match section.next?.value() {
            Value::Bool(false) => Some((section.name, None)),
            _ => Some((
                section.name,
                Some(section_names.name("section", section.next?)?),
            )),
        });

    let montage = Montage::new(length.unwrap_or(ticks(1.0)))
        .blend(blend_in, blend_out)
        .each(&sections, |montage, section| {
            montage.section(section.name, section.start)
        })
        .each(links, |montage, (from, to)| montage.link(from, to))
        .each(notifies, |montage, (tag, at)| montage.notify(tag, at))
        .each(windows, |montage, (tag, from, to)| {
            montage.window(tag, from, to)
        });
    length.map(|_| montage)
}

struct Section<'a> {
    name: &'a str,
    start: Span,
    next: Option<Item<'a>>,
}

fn section<'a>(table: &Table<'a>, names: &mut Names) -> Option<Section<'a>> {
    let (start, next) = (table.require("at").and_then(span), table.get("next"));
    let name = table.require("name")?;
    names.define("section", &name.name()?, name.sink);
    Some(Section {
        name: name.text()?,
        start: start?,
        next,
    })
}
