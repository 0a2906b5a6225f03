//! What an actor has as a whole: its owner, its replication mode, its avatar and its team.

use super::{ActorRef, Run, Team};
use crate::delta::{DecodeError, Replicate};
use crate::error::Error;
use crate::event::{emit, tell_game};
use crate::handle::{ActorId, ActorIndex, PlayerId};
use crate::net::Viewer;
use crate::net::{ReplicationMode, Tracked};
use crate::save::{Arrival, LoadError, Names, Restoring, record};
use crate::schema::SchemaData;
use crate::state::{Diff, Dirty, Part, Received};

/// The owner is in the [`Actor`](super::Actor) itself, since a rebuild must know it first.
#[derive(Clone, Default)]
pub(crate) struct Head {
    /// As bytes, which pack closer with the mode.
    avatar: Option<[u8; 8]>,
    mode: ReplicationMode,
    /// Its own team, as bytes. On a client it is the team that it is on, for whatever reason.
    team: Option<[u8; 2]>,
    /// On a client, how that stands to it.
    sight: Viewer,
}

impl Head {
    pub(super) fn team(&self) -> Option<Team> {
        self.team.map(|bytes| Team::new(u16::from_ne_bytes(bytes)))
    }

    pub(crate) fn set_team(&mut self, team: Option<Team>) {
        self.team = team.map(|team| team.get().to_ne_bytes());
    }

    pub(crate) fn sight(&self) -> Viewer {
        self.sight
    }

    pub(super) fn avatar(&self) -> Option<u64> {
        self.avatar.map(u64::from_ne_bytes)
    }

    pub(super) fn set_avatar(&mut self, avatar: Option<u64>) {
        self.avatar = avatar.map(u64::to_ne_bytes);
    }

    #[inline]
    pub(crate) fn mode(&self) -> ReplicationMode {
        self.mode
    }

    /// For an actor that is being spawned, which needs no event.
    pub(crate) fn start_in(&mut self, mode: ReplicationMode) {
        self.mode = mode;
    }
}

impl Run<'_> {
    pub(crate) fn set_replication(&mut self, who: ActorIndex, mode: ReplicationMode) {
        if std::mem::replace(&mut self.store.change::<Head>(who).mode, mode) != mode {
            // It decides what each viewer is sent of the other parts.
            self.store.mark_dirty(who, Dirty::all());
            tell_game!(self, who => ReplicationChanged { mode });
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Replicate)]
pub(crate) struct HeadImage {
    pub(crate) viewer: Viewer,
    team: Option<Team>,
    mode: ReplicationMode,
    avatar: Option<u64>,
    master: Option<ActorId>,
}

/// A saved mode is its place here.
const MODES: [ReplicationMode; 3] = [
    ReplicationMode::Full,
    ReplicationMode::Mixed,
    ReplicationMode::Minimal,
];

record! {
    #[derive(Default)]
    SavedHead {
        owner: Option<PlayerId>,
        mode: u8,
        avatar: Option<u64>,
        /// Its master, and whether it ends with that.
        master: Option<(ActorId, bool)> = None,
        team: Option<Team> = None,
    }
}

impl Part for Head {
    type Sent = Tracked<HeadImage>;
    type Saved = SavedHead;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        let (mode, avatar) = (actor.replication(), actor.avatar());
        sent.update(version, |head| {
            *head = HeadImage {
                viewer,
                team: actor.team(),
                mode,
                avatar,
                master: actor.master(),
            }
        })
    }

    fn validate(_: &Received<Self>, _: &SchemaData) -> Result<(), DecodeError> {
        Ok(())
    }

    fn install(run: &mut Run<'_>, who: ActorIndex, received: &Received<Self>, _: u64, _: &Self) {
        let HeadImage { mode, avatar, .. } = *received;
        let avatar = avatar.map(u64::to_ne_bytes);
        let head = run.store.change::<Self>(who);
        *head = Self {
            avatar,
            mode,
            team: None,
            sight: received.viewer,
        };
        head.set_team(received.team);
        run.set_master(who, received.master.map(|master| (master, false)));
    }

    fn describe(actor: ActorRef<'_>, _: Option<Viewer>, lines: &mut Vec<String>) {
        lines.push(format!("mode {:?}", actor.replication()));
        lines.push(format!("avatar {:?}", actor.avatar()));
        lines.extend(actor.team().map(|team| team.to_string()));
        lines.extend(actor.master().map(|master| format!("pet of {master}")));
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        let head = &run.state(diff.who).head;
        let (avatar, mode) = (head.avatar(), head.mode);
        if mode != diff.before.head.mode && !diff.is_first() {
            tell_game!(run, diff.who => ReplicationChanged { mode });
        }
        if avatar != diff.before.head.avatar() && !diff.is_first() {
            emit!(run, diff.who => AvatarChanged { avatar });
        }
        if !diff.is_first() && !diff.is_reload() {
            run.announce_team(diff.who, diff.before.head.team());
        }
    }

    fn save<'w>(actor: ActorRef<'w>, _: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let mode = MODES.iter().position(|&mode| mode == actor.replication());
        Ok(SavedHead {
            owner: actor.owner(),
            mode: mode.unwrap_or_default() as u8,
            avatar: actor.avatar(),
            master: actor.bond(),
            team: actor.state.head.team(),
        })
    }

    fn carry(_: &mut Self::Saved, _: &mut Arrival<'_>) {}

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        let mode = MODES.get(usize::from(saved.mode));
        let actor = &mut to.run.store.actors[who];
        actor.state.head.mode =
            *mode.ok_or_else(|| LoadError::damaged("a replication mode is unknown"))?;
        actor.set_owner(saved.owner);
        actor.state.head.set_avatar(saved.avatar);
        actor.state.head.set_team(saved.team);
        to.run.set_master(who, saved.master);
        Ok(())
    }

    fn after_restore(to: &mut Restoring<'_, '_>) -> Result<(), LoadError> {
        to.actors.iter().for_each(|&who| to.run.join_master(who));
        Ok(())
    }
}
