//! Which actors each chain of reactions has reached.

/// A set of actors' indexes, kept in a [`Reached`]. A copy is a set of its own.
#[derive(Clone, Copy, Default)]
pub(super) struct ActorSet(Option<u32>);

#[derive(Clone, Copy)]
struct Node {
    actor: u32,
    /// By the next bit of the index, so no path is longer than an index has bits.
    children: [ActorSet; 2],
}

/// Sets that share their nodes, so that every reaction can start from its cause's set without
/// copying it. The nodes lie in one buffer, which outlives the cascade.
#[derive(Clone, Default)]
pub(super) struct Reached {
    nodes: Vec<Node>,
    /// The nodes before this one may be in several sets, and so are copied instead of changed.
    shared: usize,
}

impl Reached {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.shared = 0;
    }

    /// Call it whenever a set is copied, before either copy grows.
    pub(super) fn share(&mut self) {
        self.shared = self.nodes.len();
    }

    /// The set with one more actor, or `None` if it has that actor already.
    pub(super) fn adding(&mut self, set: ActorSet, actor: u32) -> Option<ActorSet> {
        self.adding_below(set, actor, actor)
    }

    fn adding_below(&mut self, set: ActorSet, actor: u32, bits: u32) -> Option<ActorSet> {
        let mut node = Node {
            actor,
            children: Default::default(),
        };
        if let Some(index) = set.0.map(|index| index as usize) {
            node = Some(self.nodes[index]).filter(|node| node.actor != actor)?;
            let child = &mut node.children[bits as usize & 1];
            *child = self.adding_below(*child, actor, bits >> 1)?;
            if index >= self.shared {
                self.nodes[index] = node;
                return Some(set);
            }
        }
        self.nodes.push(node);
        Some(ActorSet(Some(self.nodes.len() as u32 - 1)))
    }
}
