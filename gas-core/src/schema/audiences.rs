//! Who is told of each tag.

use super::Problems;
use crate::attribute::Audience;
use crate::id::Tag;
use crate::tag::TagTree;

/// The audience that each tag has or inherits, or nothing at all if none is declared.
pub(super) fn by_tag(
    declared: &[(Tag, Audience)],
    tree: &TagTree,
    problems: &mut Problems,
) -> Vec<Option<Audience>> {
    let mut audiences = vec![
        None;
        if declared.is_empty() {
            0
        } else {
            tree.infos.len()
        }
    ];
    for &(tag, audience) in declared {
        let fault = match tree.find(tag) {
            None => "is for a tag that is not declared",
            Some(_) if matches!(audience, Audience::Nobody | Audience::Others) => {
                "leaves out the owner, who needs it to predict"
            }
            Some(id) => match audiences[id as usize].replace(audience) {
                Some(other) if other != audience => "is given twice, and differently",
                _ => continue,
            },
        };
        problems.add("audience", &tree.named(tag).to_string(), fault);
    }
    // A parent comes before its descendants.
    for id in 0..audiences.len() {
        audiences[id] = audiences[id].or_else(|| audiences[tree.infos[id].parent? as usize]);
    }
    audiences
}
