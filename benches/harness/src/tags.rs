//! A tag tree three levels deep. Each root has 7 groups of 6 leaves, which makes 50 tags.

const GROUPS: usize = 7;
const LEAVES: usize = 6;
const PER_GROUP: usize = 1 + LEAVES;
const PER_ROOT: usize = 1 + GROUPS * PER_GROUP;

/// The size of the tree in the `tags_*` workloads.
pub const TAGS: usize = 500;
/// The three groups that are asked for. Actors hold only leaves, so every match is by parent.
pub const WANTED: [usize; 3] = [group(1, 2), group(4, 0), group(8, 5)];

const fn group(root: usize, group: usize) -> usize {
    root * PER_ROOT + 1 + group * PER_GROUP
}

/// The tag's parent, unless it is a root.
pub fn parent(tag: usize) -> Option<usize> {
    let in_root = (tag % PER_ROOT).checked_sub(1)?;
    Some(match in_root % PER_GROUP {
        0 => tag - in_root - 1,
        in_group => tag - in_group,
    })
}

/// The tag's dotted name.
pub fn name(tag: usize) -> String {
    match parent(tag) {
        Some(parent) => format!("{}.Node{tag}", name(parent)),
        None => format!("Root{tag}"),
    }
}

/// The `count` different leaves that an actor holds, scattered over a tree of `tags` tags.
pub fn held(actor: usize, count: usize, tags: usize) -> Vec<usize> {
    let mut state = actor as u64;
    let mut below = |limit: usize| {
        state = (state ^ (state >> 29))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mut held = Vec::new();
    while held.len() < count {
        let leaf = group(below(tags / PER_ROOT), below(GROUPS)) + 1 + below(LEAVES);
        if !held.contains(&leaf) {
            held.push(leaf);
        }
    }
    held
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_tree() {
        assert_eq!(name(50), "Root50");
        assert_eq!(name(58), "Root50.Node58");
        assert_eq!(name(499), "Root450.Node493.Node499");
    }

    #[test]
    fn about_three_actors_in_ten_match() {
        // Eight draws, each with 3 chances in 70: 1 - (67/70)^8 = 0.296.
        let wanted = |leaf| WANTED.contains(&parent(leaf).unwrap());
        let matches = (0..10_000).filter(|&actor| held(actor, 8, TAGS).into_iter().any(wanted));
        assert!((2_700..3_300).contains(&matches.count()));
    }
}
