//! What stands in for the game's engine in a scenario. Nothing has a place there, so all is at the origin and never blocked.

use std::collections::HashMap;

use gas_core::task::{Displace, Displaced, Locate, PickTarget, Spawn};
use gas_core::{ActorId, Ask, Error, Host, Request, TargetData};

use super::Script;
use crate::actions::{Arguments, Find};

#[derive(Clone, Default)]
pub(super) struct Engine {
    /// What each actor is aiming at.
    pub(super) aims: HashMap<ActorId, TargetData>,
    pub(super) finds: HashMap<String, TargetData>,
    /// What any other query finds. Without this it is not answered.
    pub(super) found_otherwise: Option<TargetData>,
    /// What has been spawned and not yet logged, with by whom.
    pub(super) spawned: Vec<(ActorId, String)>,
    /// The last query that had no answer.
    pub(super) unanswered: Option<String>,
}

impl Engine {
    /// Has each query find those of its actors that have been spawned so far.
    pub(super) fn enter(&mut self, script: &Script, actors: &[ActorId]) {
        let found = |all: &[usize]| {
            all.iter()
                .filter_map(|&actor| actors.get(actor).copied())
                .collect()
        };
        self.finds = script
            .finds
            .iter()
            .map(|(query, all)| (query.clone(), found(all)))
            .collect();
    }

    /// Says it in the file's terms, where gas-core's message is for a programmer.
    pub(super) fn explain(&self, error: &Error) -> String {
        match (error, &self.unanswered) {
            (
                Error::Unanswered {
                    request: Find::NAME,
                    ..
                },
                Some(query),
            ) => format!(
                "nothing answers the query `{query}`: list its actors in `[scenario]`'s `finds`"
            ),
            _ => error.to_string(),
        }
    }
}

impl Host for Engine {
    fn answer(&mut self, ask: &mut Ask<'_>) {
        ask.on(|pick: PickTarget| self.aims.get(&pick.owner).cloned())
            .try_on(|find: Find| {
                let found = self
                    .finds
                    .get(find.arguments.name())
                    .or(self.found_otherwise.as_ref())
                    .cloned();
                self.unanswered = found.is_none().then(|| find.arguments.name().to_owned());
                found
            })
            .on(|spawn: Spawn| {
                let name = spawn
                    .what
                    .get::<Arguments>()
                    .map_or("something".into(), |what| what.name().to_owned());
                self.spawned.push((spawn.handle.actor(), name));
            })
            .on(|_: Locate| [0.0; 3])
            .on(|_: Displace| Displaced::Moved);
    }
}
