//! Registers tags and redirects.

use gas_core::{SchemaBuilder, Tag};

use super::{Game, Names};
use crate::name::Name;
use crate::report::{Sink, quote};
use crate::tables::Tables;

pub(super) fn declare(
    mut builder: SchemaBuilder,
    tables: &Tables,
    game: &Game,
    names: &mut Names,
    sink: &Sink,
) -> SchemaBuilder {
    for tag in &tables.tags {
        names.add_tag(&tag.name.text);
        builder = builder.tag(&tag.name.text);
    }
    names.set_redirects(
        game.redirects
            .iter()
            .map(|(old, new)| (&**old, &**new))
            .chain(tables.redirects()),
    );

    // Unreal's files, and what is imported from them, may name a tag of a plugin or a binary table.
    // That is not an error until the tag is used.
    let is_declared = |name: &Name, tag: &str| {
        let declared = names.is_declared_tag(tag);
        if !declared && !names.open {
            sink.warning(
                &name.span,
                format!("{} is not declared, so this entry is skipped", quote(tag)),
            )
            .suggest(tag, names.of_kind("tag"));
        }
        declared
    };
    for redirect in &tables.redirects {
        if is_declared(
            &redirect.new,
            names
                .redirected(&redirect.old.text)
                .unwrap_or(&redirect.new.text),
        ) {
            builder = builder.redirect_tag(&redirect.old.text, &redirect.new.text);
        }
        if names.is_declared_tag(&redirect.old.text) {
            sink.warning(
                &redirect.old.span,
                format!(
                    "{} is still declared, so it is not redirected",
                    quote(&redirect.old.text)
                ),
            );
        }
    }
    let common = tables.common_tags.iter().filter_map(|name| {
        let tag = names.find_tag(&name.text).unwrap_or(&name.text);
        is_declared(name, tag).then(|| Tag::named(tag))
    });
    builder.common_tags(&common.collect::<Vec<_>>())
}
