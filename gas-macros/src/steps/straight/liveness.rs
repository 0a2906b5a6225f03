//! Which variables each state is handed, and which are dropped before their scope ends.

use super::graph::{Act, Block, Graph, Kind, Vars};
use crate::errors::Errors;

pub(super) fn solve(graph: &mut Graph, errors: &mut Errors) {
    let live = live_variables(graph);
    hand_over(graph, &live);

    let mut reported = Vars::new();
    for edge in &graph.edges {
        let state = &graph.states[edge.to];
        let (Some(held), Some(carried)) = (&edge.held, &state.carried) else {
            continue;
        };
        for &id in &state.scope {
            let var = &mut graph.vars[id];
            let is_users = matches!(var.kind, Kind::Bound | Kind::Deferred(_));
            var.dropped_early |= is_users && held.contains(&id) && !carried.contains(&id);
            if var.borrows && edge.result.is_some() && carried.contains(&id) && reported.insert(id)
            {
                errors.at(&var.ident, format!(
                    "`{}` is a borrow, and is used after a wait; keep an owned copy, or borrow again after the wait",
                    var.key
                ));
            }
        }
    }
}

/// For each state, the variables whose value may be read from there on.
fn live_variables(graph: &Graph) -> Vec<Vars> {
    let mut live = vec![Vars::new(); graph.states.len()];
    loop {
        let before = live.clone();
        for (id, state) in graph.states.iter().enumerate().rev() {
            let read = live_before(graph, &live, &graph.blocks[state.block].acts, Vars::new());
            // A cursor lasts as long as its loop, so what it has left is dropped where Rust drops it.
            let lasts =
                |id: &usize| read.contains(id) || matches!(graph.vars[*id].kind, Kind::Cursor);
            live[id] = state.scope.iter().copied().filter(lasts).collect();
        }
        if live == before {
            return live;
        }
    }
}

fn live_before(graph: &Graph, states: &[Vars], acts: &[Act], after: Vars) -> Vars {
    acts.iter().rfold(after, |mut live, act| {
        match act {
            Act::Read(var) | Act::Consume(var) => _ = live.insert(*var),
            Act::Write(var) => _ = live.remove(var),
            Act::Stop => live.clear(),
            Act::Enter(block) => {
                live = live_before(graph, states, &graph.blocks[*block].acts, live)
            }
            Act::Branch(paths) => {
                let each = paths
                    .iter()
                    .flat_map(|path| live_before(graph, states, path, live.clone()));
                live = each.collect();
            }
            Act::Leave(edge) => {
                let edge = &graph.edges[*edge];
                live.clone_from(&states[edge.to]);
                live.retain(|var| Some(*var) != edge.result);
            }
        }
        live
    })
}

/// What variables may hold at one point.
#[derive(Clone)]
struct Values {
    assigned: Vars,
    /// Those not known to have been moved since.
    held: Vars,
}

/// Gives each state that is reached the live variables that may have a value there.
fn hand_over(graph: &mut Graph, live: &[Vars]) {
    graph.states[0].carried = Some(Vars::new());
    let mut pending = vec![0];
    while let Some(id) = pending.pop() {
        let state = &graph.states[id];
        let carried = state.carried.clone().unwrap_or_default();
        let start = Values {
            assigned: carried.clone(),
            held: carried,
        };
        let mut exits = Vec::new();
        follow(
            &graph.blocks,
            &graph.blocks[state.block].acts,
            start,
            &mut exits,
        );
        for (edge, mut values) in exits {
            let edge = &mut graph.edges[edge];
            edge.held = Some(values.held);
            values.assigned.extend(edge.result);
            let carried = &mut graph.states[edge.to].carried;
            let before = carried.clone();
            carried
                .get_or_insert_default()
                .extend(live[edge.to].intersection(&values.assigned));
            if *carried != before {
                pending.push(edge.to);
            }
        }
    }
}

/// The values after some acts, unless they diverge. It adds the values at each edge to `exits`.
fn follow(
    blocks: &[Block],
    acts: &[Act],
    mut values: Values,
    exits: &mut Vec<(usize, Values)>,
) -> Option<Values> {
    for act in acts {
        match act {
            Act::Read(_) => {}
            Act::Consume(var) => _ = values.held.remove(var),
            Act::Write(var) => _ = (values.assigned.insert(*var), values.held.insert(*var)),
            Act::Stop => return None,
            Act::Enter(block) => values = follow(blocks, &blocks[*block].acts, values, exits)?,
            Act::Leave(edge) => {
                exits.push((*edge, values));
                return None;
            }
            Act::Branch(paths) => {
                let ends = paths
                    .iter()
                    .filter_map(|path| follow(blocks, path, values.clone(), exits));
                values = ends.reduce(|mut all, end| {
                    all.assigned.extend(end.assigned);
                    all.held.extend(end.held);
                    all
                })?;
            }
        }
    }
    Some(values)
}
