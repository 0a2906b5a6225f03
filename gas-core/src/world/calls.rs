//! The calls that change a world. Any of them can set off ability code, so each exists both on
//! [`World`] and, with the game's engine, on [`WithHost`].

use std::ops::Deref;

use super::{Spawning, World};
use crate::ability::{Ability, Attempt, GameplayEvent, Grant, Selection, Signal, TargetData};
use crate::attribute::SetValues;
use crate::component::{AnyComponent, Component};
use crate::cue::{Cue, Reach};
use crate::effect::{Applied, EffectEdit, EffectQuery, Removal, Spec};
use crate::error::Error;
use crate::handle::{
    ActivationHandle, ActorId, ActorIndex, CueHandle, EffectHandle, GrantHandle, PlayHandle,
    PlayerId,
};
use crate::host::Host;
use crate::id::{AbilityId, Attribute, BundleId, EffectId, SetId, Tag};
use crate::montage::{MontageOp, Play, Playback};
use crate::net::ReplicationMode;
use crate::runtime::{Op, Run, Team};

/// A world with the game's engine lent to it, from [`World::with`].
pub struct WithHost<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) host: &'a mut dyn Host,
}

impl Deref for WithHost<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}

impl World {
    /// Describes a new actor, which [`id`](Spawning::id) then makes.
    ///
    /// ```
    #[doc = include_str!("../example_game.txt")]
    /// let boss = world.spawn().with(Vitals { health: 900.0, ..Vitals::default() }).grant::<Fireball>().id()?;
    /// assert_eq!(world.get::<Vitals>(boss)?.health(), 900.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn(&mut self) -> Spawning<'_> {
        Spawning::new(self, None)
    }

    #[inline(always)]
    fn run<R>(&mut self, work: impl FnOnce(&mut Run<'_>) -> Result<R, Error>) -> Result<R, Error> {
        self.call(&mut (), work)
    }
}

impl WithHost<'_> {
    /// Makes every check of an activation without activating, those that ask the engine included.
    pub fn can_activate<A: Ability>(&mut self, actor: ActorId) -> Result<(), Error> {
        let grant = self.world.actor(actor)?.ability::<A>()?;
        Ok(grant.can_activate_with_host(self.host)?)
    }

    /// The same, for an activation with this target or event.
    pub fn can_activate_with<A: Ability>(
        &mut self,
        actor: ActorId,
        event: impl Into<GameplayEvent>,
    ) -> Result<(), Error> {
        self.world
            .actor(actor)?
            .ability::<A>()?
            .check_with(event.into(), self.host)
    }

    /// Describes a new actor, as [`World::spawn`] does.
    pub fn spawn(&mut self) -> Spawning<'_> {
        Spawning::new(self.world, Some(self.host))
    }

    #[inline(always)]
    fn run<R>(&mut self, work: impl FnOnce(&mut Run<'_>) -> Result<R, Error>) -> Result<R, Error> {
        self.world.call(self.host, work)
    }
}

impl Run<'_> {
    #[inline]
    fn on<R>(
        &mut self,
        actor: ActorId,
        work: impl FnOnce(&mut Self, ActorIndex) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let who = self.store.index(actor)?;
        work(self, who)
    }

    /// Makes a change that cannot be predicted.
    fn as_authority(
        &mut self,
        actor: ActorId,
        work: impl FnOnce(&mut Self, ActorIndex),
    ) -> Result<(), Error> {
        self.store.require_authority()?;
        work(self, self.store.index(actor)?);
        Ok(())
    }
}

macro_rules! on_both {
    ($($item:item)*) => {
        impl World { $($item)* }
        impl WithHost<'_> { $($item)* }
    };
}

on_both! {
    /// Advances one tick: movement, then periods, then expiries and timers, each in order of creation, then
    /// held and buffered input. Anything that fails in it is an [`Event::Failed`](crate::Event::Failed).
    ///
    /// ```
    #[doc = include_str!("../example_game.txt")]
    /// world.apply(BURNING, orc)?; // 10 damage a second
    /// (0..60).for_each(|_| world.tick());
    /// assert_eq!(world.get::<Vitals>(orc)?.health(), 90.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tick(&mut self) {
        _ = self.run(|run| {
            run.tick();
            Ok(())
        });
    }

    /// Ends an actor's abilities and effects, and the effects that end with it as their source, and removes it.
    pub fn despawn(&mut self, actor: ActorId) -> Result<(), Error> {
        self.run(|run| run.as_authority(actor, Run::despawn))
    }

    /// Gives an actor another body, or none. Its running abilities are cancelled, and with a new
    /// body its passives start again. Grants, effects and cooldowns stay.
    pub fn set_avatar(&mut self, actor: ActorId, avatar: Option<u64>) -> Result<(), Error> {
        self.run(|run| run.as_authority(actor, |run, who| run.set_avatar(who, avatar)))
    }

    /// Gives an actor to a remote player, or with `None` to the server's own code. What the old
    /// owner was driving is cancelled.
    pub fn set_owner(&mut self, actor: ActorId, owner: Option<PlayerId>) -> Result<(), Error> {
        self.run(|run| run.as_authority(actor, |run, who| run.set_owner(who, owner)))
    }

    /// Puts a player on a team, or on none, and with the player each actor of theirs that has no
    /// team of its own. The player need not be connected.
    pub fn set_team(&mut self, player: PlayerId, team: impl Into<Option<Team>>) -> Result<(), Error> {
        self.run(|run| run.set_team(player, team.into()))
    }

    /// Gives an actor a team of its own, as a bot or a turret needs, or with `None` its owner's.
    pub fn set_actor_team(&mut self, actor: ActorId, team: impl Into<Option<Team>>) -> Result<(), Error> {
        self.run(|run| run.as_authority(actor, |run, who| run.set_actor_team(who, team.into())))
    }

    /// Gives an actor's [`Movement`](crate::Movement) its input, which holds from the next tick until
    /// it is given another. On a client it goes to the server too.
    pub fn steer<I: Component>(&mut self, actor: ActorId, input: I) -> Result<(), Error> {
        self.run(|run| run.on(actor, |run, who| run.steer(who, &input)))
    }

    /// Sets who is sent an actor's effects.
    pub fn set_replication(&mut self, actor: ActorId, mode: ReplicationMode) -> Result<(), Error> {
        self.run(|run| {
            run.as_authority(actor, |run, who| run.set_replication(who, mode))
        })
    }

    /// Gives an actor a set that it lacks. Effects already on the actor modify it at once.
    pub fn add_set(&mut self, actor: ActorId, set: impl Into<SetValues>) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::AddSet(set.into())).map(drop))
    }

    /// Takes a set from an actor.
    pub fn remove_set(&mut self, actor: ActorId, set: SetId) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::RemoveSet(set)).map(drop))
    }

    /// Sets the base value of an attribute, through its hooks and bounds.
    #[inline]
    pub fn set_base(&mut self, actor: ActorId, attribute: Attribute, value: f32) -> Result<(), Error> {
        self.run(|run| {
            let who = run.store.index(actor)?;
            run.submit_as(who, || Op::SetBase(attribute, value), |run| run.set_base_directly(who, attribute, |_| value))
        })
    }

    /// Adds to the base value of an attribute, through its hooks and bounds.
    pub fn add_base(&mut self, actor: ActorId, attribute: Attribute, amount: f32) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::AddBase(attribute, amount)).map(drop))
    }

    /// Adds one to the count of a loose tag, here and on every client.
    ///
    /// ```
    #[doc = include_str!("../example_game.txt")]
    /// world.add_tag(hero, tag::STATE_STUNNED)?;
    /// assert!(world.actor(hero)?.has_tag(tag::STATE));
    /// assert!(world.can_activate::<Fireball>(hero).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_tag(&mut self, actor: ActorId, tag: Tag) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::LooseTag(tag, 1)).map(drop))
    }

    /// Takes back one [`add_tag`](Self::add_tag), if there is one. It never takes what an effect or ability grants.
    pub fn remove_tag(&mut self, actor: ActorId, tag: Tag) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::LooseTag(tag, -1)).map(drop))
    }

    /// Adds one to the count of a tag on this machine alone.
    pub fn add_local_tag(&mut self, actor: ActorId, tag: Tag) -> Result<(), Error> {
        self.run(|run| run.on(actor, |run, who| run.change_local_tag(who, tag, 1)))
    }

    /// Takes back one [`add_local_tag`](Self::add_local_tag), if there is one.
    pub fn remove_local_tag(&mut self, actor: ActorId, tag: Tag) -> Result<(), Error> {
        self.run(|run| run.on(actor, |run, who| run.change_local_tag(who, tag, -1)))
    }

    /// Gives an actor a component, or replaces the one it has.
    pub fn insert_component<C: Component>(&mut self, actor: ActorId, component: C) -> Result<(), Error> {
        self.run(|run| {
            let value = AnyComponent::new(run.schema, component)?;
            run.submit(actor, Op::Component(value.kind, Some(value))).map(drop)
        })
    }

    /// Changes an actor's component.
    pub fn update_component<C: Component, R>(&mut self, actor: ActorId, change: impl FnOnce(&mut C) -> R) -> Result<R, Error> {
        self.run(|run| run.on(actor, |run, who| run.update_component(who, change)))
    }

    /// Takes a component from an actor, if it has one.
    pub fn remove_component<C: Component>(&mut self, actor: ActorId) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::Component(run.schema.component_kind::<C>()?, None)).map(drop))
    }

    /// Applies an effect, by its id or as a [`Spec`], and says what changed.
    ///
    /// ```
    #[doc = include_str!("../example_game.txt")]
    /// let applied = world.apply(Spec::new(STAB).with_source(hero), orc)?;
    /// assert_eq!(applied.change(Vitals::HEALTH), -15.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Refused`] if the rules say no, [`Error::StaleActor`] if the target or the source is gone,
    /// [`Error::Unregistered`] for an id that the schema lacks, and on a client [`Error::NotAuthority`].
    #[inline(always)]
    pub fn apply(&mut self, effect: impl Into<Spec>, target: ActorId) -> Result<Applied, Error> {
        self.apply_spec(effect.into(), target)
    }

    /// It is not generic, so that a game compiles it once.
    fn apply_spec(&mut self, mut spec: Spec, target: ActorId) -> Result<Applied, Error> {
        let mut applied = Applied::default();
        self.run(|run| run.submit_effect(target, &mut spec, &mut applied))?;
        Ok(applied)
    }

    /// Ends a lasting effect early.
    ///
    /// ```
    #[doc = include_str!("../example_game.txt")]
    /// let fire = world.apply(BURNING, orc)?.handle().expect("it lasts");
    /// world.remove_effect(fire)?;
    /// assert!(!world.actor(orc)?.has_tag(tag::STATE_BURNING));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::StaleEffect`] if it has ended already.
    #[inline]
    pub fn remove_effect(&mut self, handle: EffectHandle) -> Result<(), Error> {
        self.remove_effect_with(handle, Removal::new())
    }

    /// Ends a lasting effect, or some of its stacks, saying by whom and why.
    #[inline]
    pub fn remove_effect_with(&mut self, handle: EffectHandle, removal: Removal) -> Result<(), Error> {
        self.run(|run| {
            let who = run.store.index(handle.actor)?;
            run.submit_as(who, || Op::Remove(handle, removal), |run| run.remove_by_handle(who, handle, &removal))
        })
    }

    /// Ends an actor's effects that match a query, a tag or an id, and lists them in order.
    pub fn remove_effects(&mut self, actor: ActorId, query: impl Into<EffectQuery>) -> Result<Vec<EffectId>, Error> {
        self.remove_effects_with(actor, query, Removal::new())
    }

    /// Ends matching effects, or some stacks of each, saying by whom and why.
    pub fn remove_effects_with(
        &mut self,
        actor: ActorId,
        query: impl Into<EffectQuery>,
        removal: Removal,
    ) -> Result<Vec<EffectId>, Error> {
        self.run(|run| run.remove_matching(actor, &query.into(), removal))
    }

    /// Changes a lasting effect's level, time, period, stacks, values or state.
    pub fn edit_effect(&mut self, handle: EffectHandle, edit: EffectEdit) -> Result<(), Error> {
        self.run(|run| run.submit(handle.actor, Op::Edit(handle, edit)).map(drop))
    }

    /// Grants an ability at level 1.
    pub fn grant<A: Ability>(&mut self, actor: ActorId) -> Result<GrantHandle, Error> {
        self.grant_with(actor, Grant::new::<A>())
    }

    /// Grants an ability with a level, an input or configured values.
    pub fn grant_with(&mut self, actor: ActorId, grant: impl Into<Grant>) -> Result<GrantHandle, Error> {
        self.run(|run| run.grant(actor, &grant.into()))
    }

    /// Takes a grant away, and cancels it if it is running. Its cooldown stays.
    pub fn revoke(&mut self, grant: GrantHandle) -> Result<(), Error> {
        self.run(|run| run.submit(grant.actor, Op::Revoke(grant.id)).map(drop))
    }

    /// Changes a grant's level in place. A running activation uses it from its next step.
    pub fn set_level(&mut self, grant: GrantHandle, level: f32) -> Result<(), Error> {
        self.run(|run| run.submit(grant.actor, Op::SetLevel(grant.id, level)).map(drop))
    }

    /// Grants a bundle's sets, abilities and effects: all of them or none. It does nothing if the actor has the bundle.
    pub fn grant_bundle(&mut self, actor: ActorId, bundle: BundleId) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::GrantBundle(bundle)).map(drop))
    }

    /// Takes back all that a bundle gave. It does nothing if the actor lacks the bundle.
    pub fn revoke_bundle(&mut self, actor: ActorId, bundle: BundleId) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::RevokeBundle(bundle)).map(drop))
    }

    /// Puts a bundle in one of an actor's slots, which the game numbers, or with `None` empties it.
    /// What was there goes in the same step, so attributes change once. One bundle can be in several
    /// slots, and gives its effects and grants for each.
    pub fn equip(&mut self, actor: ActorId, slot: u64, bundle: impl Into<Option<BundleId>>) -> Result<(), Error> {
        self.run(|run| run.submit(actor, Op::Equip(slot, bundle.into())).map(drop))
    }

    /// Activates an ability. Where its policy has it start on another machine, the request is forwarded.
    ///
    /// ```
    #[doc = include_str!("../example_game.txt")]
    /// world.activate::<Fireball>(hero)?;
    /// world.supply_target(hero, orc)?;
    /// let again = world.activate::<Fireball>(hero);
    /// assert!(matches!(again, Err(Error::Refused(Refusal::OnCooldown { .. }))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Refused`] with the first check that failed, or [`Error::Missing`] if the actor was never granted
    /// it. If its first step fails, it is cancelled and that is the error.
    #[inline]
    pub fn activate<A: Ability>(&mut self, actor: ActorId) -> Result<ActivationHandle, Error> {
        self.activate_id(actor, A::ID)
    }

    /// Activates an ability with an event, which can carry a target, a magnitude and a payload.
    pub fn activate_with<A: Ability>(&mut self, actor: ActorId, event: impl Into<GameplayEvent>) -> Result<ActivationHandle, Error> {
        self.activate_id_with(actor, A::ID, event)
    }

    /// Activates an ability by name: `AbilityId::named("Fireball")`.
    #[inline]
    pub fn activate_id(&mut self, actor: ActorId, ability: AbilityId) -> Result<ActivationHandle, Error> {
        self.run(|run| {
            let (who, grant) = run.grant_to_activate(actor, ability)?;
            run.activate(who, Attempt::by_game(grant))
        })
    }

    /// Activates an ability by name, with an event.
    pub fn activate_id_with(&mut self, actor: ActorId, ability: AbilityId, event: impl Into<GameplayEvent>) -> Result<ActivationHandle, Error> {
        self.run(|run| {
            let (who, grant) = run.grant_to_activate(actor, ability)?;
            let mut attempt = Attempt::by_game(grant);
            attempt.event = run.accept_event(Some(event.into()), actor)?;
            run.activate(who, attempt)
        })
    }

    /// Activates one grant, with an event if one is given.
    pub fn activate_grant(&mut self, grant: GrantHandle, event: Option<GameplayEvent>) -> Result<ActivationHandle, Error> {
        self.run(|run| run.activate_for_game(grant, event))
    }

    /// Tries every ability that has all of the tags, and says how many started.
    pub fn activate_tagged(&mut self, actor: ActorId, tags: &[Tag]) -> Result<usize, Error> {
        self.run(|run| run.on(actor, |run, who| run.activate_tagged(who, tags)))
    }

    /// Ends a running ability as finished.
    pub fn end(&mut self, activation: ActivationHandle) -> Result<(), Error> {
        self.run(|run| run.end_for_game(activation, false))
    }

    /// Cancels a running ability, unless it cannot be cancelled now.
    pub fn cancel(&mut self, activation: ActivationHandle) -> Result<(), Error> {
        self.run(|run| run.end_for_game(activation, true))
    }

    /// Cancels the running abilities that have any of `tags` and none of `except`, and says how many.
    pub fn cancel_tagged(&mut self, actor: ActorId, tags: &[Tag], except: &[Tag]) -> Result<usize, Error> {
        self.run(|run| run.on(actor, |run, who| Ok(run.cancel_for_game(who, &Selection::tagged(run.schema, tags, except)?))))
    }

    /// Cancels every running ability that can be cancelled, and says how many.
    pub fn cancel_all(&mut self, actor: ActorId) -> Result<usize, Error> {
        self.run(|run| run.on(actor, |run, who| Ok(run.cancel_for_game(who, &Selection::All))))
    }

    /// Switches all of an actor's activations off or on, on this machine, as for a menu. Passives still start.
    pub fn inhibit_abilities(&mut self, actor: ActorId, inhibited: bool) -> Result<(), Error> {
        self.run(|run| run.store.index(actor).map(|who| run.store.actors[who].inhibited = inhibited))
    }

    /// Keeps the abilities bound to an input from activating, on this machine, or lets them again.
    pub fn block_input(&mut self, actor: ActorId, input: u32, blocked: bool) -> Result<(), Error> {
        self.run(|run| run.store.index(actor).map(|who| run.store.local_mut(who).inputs.block(input, blocked)))
    }

    /// Presses an input, which stays held until [`release`](Self::release). A running ability that
    /// waits for it hears it; otherwise those bound to it try to activate, and refusals are events.
    /// Pressing what is held does nothing.
    pub fn press(&mut self, actor: ActorId, input: u32) -> Result<(), Error> {
        self.run(|run| run.signal_from_game(actor, Signal::Press(input)))
    }

    /// Releases an input.
    pub fn release(&mut self, actor: ActorId, input: u32) -> Result<(), Error> {
        self.run(|run| run.signal_from_game(actor, Signal::Release(input)))
    }

    /// Tells the abilities that wait for confirmation to go on.
    pub fn confirm(&mut self, actor: ActorId) -> Result<(), Error> {
        self.run(|run| run.signal_from_game(actor, Signal::Confirm))
    }

    /// Tells the abilities that wait for confirmation that the player backed out.
    pub fn decline(&mut self, actor: ActorId) -> Result<(), Error> {
        self.run(|run| run.signal_from_game(actor, Signal::Decline))
    }

    /// Gives a target to the abilities that wait for one, and says whether any went on with it.
    pub fn supply_target(&mut self, actor: ActorId, target: impl Into<TargetData>) -> Result<bool, Error> {
        self.run(|run| run.on(actor, |run, who| run.supply_target(who, &target.into())))
    }

    /// Sends an actor a gameplay event, which triggers abilities and resumes tasks. A client may
    /// send only the schema's [client events](crate::SchemaBuilder::client_event), to its own actors.
    pub fn send_event(&mut self, actor: ActorId, event: impl Into<GameplayEvent>) -> Result<(), Error> {
        self.run(|run| run.on(actor, |run, who| run.send_event_for_game(who, event.into())))
    }

    /// Shows a cue once, here and on every client, or here alone if it is [`local`](Cue::local).
    pub fn fire_cue(&mut self, actor: ActorId, cue: impl Into<Cue>) -> Result<(), Error> {
        self.run(|run| run.on(actor, |run, who| run.request_cue(who, cue.into(), Reach::Everyone)))
    }

    /// Shows a cue until it is removed.
    pub fn add_cue(&mut self, actor: ActorId, cue: impl Into<Cue>) -> Result<CueHandle, Error> {
        self.run(|run| run.on(actor, |run, who| run.request_lasting_cue(who, cue.into(), Reach::Everyone)))
    }

    /// Removes a lasting cue, if it is still there.
    pub fn remove_cue(&mut self, cue: CueHandle) -> Result<(), Error> {
        self.run(|run| run.request_cue_removal(cue))
    }

    /// Plays a montage, interrupting what played in its slot.
    pub fn play_montage(&mut self, actor: ActorId, play: impl Into<Play>) -> Result<Playback, Error> {
        self.run(|run| run.on(actor, |run, who| run.play_montage(who, &play.into(), Reach::Everyone)))
    }

    /// Stops a montage, if it is still playing.
    pub fn stop_montage(&mut self, play: PlayHandle) -> Result<(), Error> {
        self.run(|run| run.steer_montage_for_game(play.actor, MontageOp::Stop(play.id)))
    }

    /// Moves a playing montage to the start of a section.
    pub fn jump_to_section(&mut self, play: PlayHandle, section: &str) -> Result<(), Error> {
        self.run(|run| run.steer_montage_for_game(play.actor, run.view().jump_op(play, section)?))
    }

    /// Changes what follows a section of a playing montage: another section, or with `None` the end.
    pub fn link_sections(&mut self, play: PlayHandle, from: &str, to: Option<&str>) -> Result<(), Error> {
        self.run(|run| run.steer_montage_for_game(play.actor, run.view().link_op(play, from, to)?))
    }

    /// Changes the rate of a playing montage: from 0, which pauses it, to 100.
    pub fn set_montage_rate(&mut self, play: PlayHandle, rate: f32) -> Result<(), Error> {
        self.run(|run| run.steer_montage_for_game(play.actor, MontageOp::Rate(play.id, rate)))
    }
}
