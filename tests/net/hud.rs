//! A display that is built from events always equals the world.

use std::collections::BTreeMap;

use gas_core::{EventKinds, Migration, NameKind, SetId, prelude::*};
use gas_net::sim::{Harness, Side};
use serde::{Deserialize, Serialize};

use crate::fight::{ANN, BOB, Dice, SERVER, awful, lag};

tags! { mod tag { State.Stunned, State.Wet, Cue.Glow } }

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = 100, replicate)]
    health: f32,
    #[gas(default = 50, replicate = owner)]
    mana: f32,
    #[gas(replicate = others)]
    threat: f32,
}

#[derive(AttributeSet)]
struct Heat {
    #[gas(default = 1, replicate)]
    warmth: f32,
}

#[derive(Clone, Debug, PartialEq, Replicate, Serialize, Deserialize)]
struct Purse(u32);

impl Component for Purse {
    const NAME: &str = "Purse";
}

const DANCE: MontageId = MontageId::new("Dance");
const KIT: BundleId = BundleId::new("Kit");
const EFFECTS: [&str; 4] = ["Stun", "Rage", "Gift", "Chant"];

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(
    cost(Vitals::MANA = 1.0),
    cooldown = "0.3s",
    blocked_by(tag::STATE_STUNNED)
)]
struct Cast;

#[ability_steps]
impl Cast {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        match cx.owner().has_bundle(KIT) {
            true => cx.revoke_bundle(KIT),
            false => cx.grant_bundle(KIT),
        }
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(net = server_only)]
struct Brood;

#[ability_steps]
impl Brood {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(ticks(20.0)).then(Self::DONE);
        Ok(())
    }

    fn done(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

/// The game, or with a `patch` one in which stacks, conditions and tags differ.
fn schema(patch: bool) -> Schema {
    let rage = Effect::timed(ticks(30.0))
        .add(Vitals::HEALTH, Magnitude::level())
        .cue(tag::CUE_GLOW);
    let chant = Effect::timed(ticks(9.0))
        .grants([tag::STATE_WET])
        .stacking(Stacking::by_target(1).expiry(StackExpiry::Restart));
    let effects = [
        Effect::timed(ticks(15.0)).grants([if patch {
            tag::STATE_WET
        } else {
            tag::STATE_STUNNED
        }]),
        rage.stacking(Stacking::by_target(if patch { 1 } else { 3 })),
        Effect::timed(ticks(50.0))
            .grants_ability(Brood::ID)
            .add(Heat::WARMTH, 1.0),
        if patch {
            chant
        } else {
            chant.ongoing(TagQuery::none([tag::STATE_STUNNED]))
        },
    ];
    let builder = Schema::builder()
        .tags(tag::ALL)
        .set::<Vitals>()
        .set::<Heat>()
        .component::<Purse>();
    let builder = builder.ability::<Cast>().ability::<Brood>();
    let builder = builder.bundle(
        KIT,
        Bundle::new().with(Heat { warmth: 4.0 }).grant::<Brood>(),
    );
    let dance = Montage::new(ticks(if patch { 30.0 } else { 60.0 })).section("Bow", ticks(0.0));
    let builder = builder.montage(DANCE, dance);
    let named = EFFECTS.into_iter().map(EffectId::new).zip(effects);
    named
        .fold(builder, |builder, (id, effect)| builder.effect(id, effect))
        .build()
        .unwrap()
}

/// What is shown, by actor and subject.
#[derive(Debug, Default, PartialEq)]
struct Hud(BTreeMap<(ActorId, String), String>);

impl Hud {
    fn show(&mut self, actor: ActorId, subject: String, text: Option<String>) {
        match text {
            Some(text) => self.0.insert((actor, subject), text),
            None => self.0.remove(&(actor, subject)),
        };
    }

    /// The values of a set as its accessors give them, which is their default where they are hidden.
    fn values(actor: Option<ActorRef<'_>>, set: SetId) -> Vec<(Attribute, f32)> {
        let defaults = match set == Vitals::ID {
            true => vec![
                (Vitals::HEALTH, 100.0),
                (Vitals::MANA, 50.0),
                (Vitals::THREAT, 0.0),
            ],
            false => vec![(Heat::WARMTH, 1.0)],
        };
        let read = |(id, default)| {
            (
                id,
                actor
                    .and_then(|actor| actor.value(id).ok())
                    .unwrap_or(default),
            )
        };
        defaults.into_iter().map(read).collect()
    }

    /// All that `Spawned` stands for.
    fn show_actor(&mut self, actor: ActorRef<'_>) {
        self.show(
            actor.id(),
            "local".into(),
            Some(actor.is_local().to_string()),
        );
        self.show(
            actor.id(),
            "mode".into(),
            Some(format!("{:?}", actor.replication())),
        );
        for set in [Vitals::ID, Heat::ID] {
            for (id, value) in Self::values(Some(actor), set) {
                self.show(
                    actor.id(),
                    key(id),
                    actor.has_set(set).then(|| value.to_string()),
                );
            }
        }
    }

    fn show_effect(&mut self, world: &World, handle: EffectHandle) {
        let text = world.effect(handle).ok().map(|effect| {
            let end = effect.remaining().map(|left| world.now() + left.ticks());
            // Another's effect stays at no time left until the server says that it is over.
            let end = end.filter(|_| {
                world.is_authority() || world.actor(handle.actor()).unwrap().is_local()
            });
            format!(
                "{:?}",
                (
                    key(**effect.id()),
                    effect.stacks(),
                    effect.is_inhibited(),
                    effect.spec().level(),
                    end
                )
            )
        });
        self.show(handle.actor(), handle.to_string(), text);
    }

    fn show_grants(&mut self, world: &World, actor: ActorId, ability: AbilityId) {
        let grants = world.actor(actor).into_iter().flat_map(ActorRef::grants);
        let grants: Vec<_> = grants
            .filter(|grant| **grant.id() == ability)
            .map(|grant| (grant.level(), grant.is_active()))
            .collect();
        self.show(
            actor,
            key(ability),
            (!grants.is_empty()).then(|| format!("{grants:?}")),
        );
    }

    fn show_cues(&mut self, world: &World, actor: ActorId) {
        let cues = world.actor(actor).into_iter().flat_map(ActorRef::cues);
        let mut sizes: Vec<_> = cues
            .map(|cue| (cue.magnitude().to_bits(), cue.level().to_bits()))
            .collect();
        sizes.sort_unstable();
        self.show(
            actor,
            "cues".into(),
            (!sizes.is_empty()).then(|| format!("{sizes:?}")),
        );
    }

    /// Its rate, and where it would have been at tick 0, which time alone does not change.
    fn show_montage(&mut self, world: &World, actor: ActorId) {
        let playing = world.actor(actor).ok().and_then(|actor| actor.montage(0));
        let text = playing.filter(|playing| !playing.stopped).map(|playing| {
            let start = playing.position.ticks() as f32 - playing.rate * world.now() as f32;
            format!("{:?}", (playing.play, playing.rate, start))
        });
        self.show(actor, "montage".into(), text);
    }

    fn show_purse(&mut self, world: &World, actor: ActorId) {
        self.show(
            actor,
            "purse".into(),
            world
                .component::<Purse>(actor)
                .ok()
                .map(|purse| purse.0.to_string()),
        );
    }

    /// Takes values and tags from the event, and looks up only the thing that any other names.
    fn hear(&mut self, world: &World, event: &Event) {
        let held = Some(String::new());
        match *event {
            Event::Spawned { actor, .. } => world
                .actor(actor)
                .into_iter()
                .for_each(|actor| self.show_actor(actor)),
            Event::Despawned { actor, .. } => self.0.retain(|key, _| key.0 != actor),
            Event::OwnerChanged {
                actor, is_local, ..
            } => {
                self.show(actor, "local".into(), Some(is_local.to_string()));
                let effects = world.actor(actor).into_iter().flat_map(ActorRef::effects);
                effects.for_each(|effect| self.show_effect(world, effect.handle()));
            }
            Event::SetAdded { actor, set, .. } | Event::SetRemoved { actor, set, .. } => {
                for (id, value) in Self::values(None, set) {
                    self.show(
                        actor,
                        key(id),
                        matches!(event, Event::SetAdded { .. }).then(|| value.to_string()),
                    );
                }
            }
            Event::AttributeChanged {
                actor,
                attribute,
                new,
                ..
            } => self.show(actor, key(attribute), Some(new.to_string())),
            Event::TagAdded { actor, tag, .. } => self.show(actor, key(tag), held),
            Event::TagRemoved { actor, tag, .. } => self.show(actor, key(tag), None),
            Event::BundleGranted { actor, bundle, .. } => self.show(actor, key(bundle), held),
            Event::BundleRevoked { actor, bundle, .. } => self.show(actor, key(bundle), None),
            Event::ReplicationChanged { actor, mode, .. } => {
                self.show(actor, "mode".into(), Some(format!("{mode:?}")))
            }
            Event::Cue { actor, .. } | Event::CueChanged { actor, .. } => {
                self.show_cues(world, actor)
            }
            Event::Montage { actor, .. } | Event::MontageChanged { actor, .. } => {
                self.show_montage(world, actor)
            }
            Event::ComponentChanged { actor, .. } => self.show_purse(world, actor),
            Event::EffectApplied {
                handle: Some(handle),
                ..
            }
            | Event::EffectStacked { handle, .. }
            | Event::EffectChanged { handle, .. }
            | Event::EffectInhibited { handle, .. }
            | Event::EffectResumed { handle, .. }
            | Event::EffectRemoved { handle, .. } => self.show_effect(world, handle),
            Event::AbilityGranted { actor, ability, .. }
            | Event::AbilityRevoked { actor, ability, .. }
            | Event::GrantChanged { actor, ability, .. }
            | Event::AbilityActivated { actor, ability, .. }
            | Event::AbilityEnded { actor, ability, .. } => self.show_grants(world, actor, ability),
            _ => {}
        }
    }

    fn of(world: &World) -> Self {
        let mut hud = Self::default();
        for actor in world.actors() {
            hud.show_actor(actor);
            hud.show_purse(world, actor.id());
            hud.show_cues(world, actor.id());
            hud.show_montage(world, actor.id());
            hud.show(
                actor.id(),
                key(KIT),
                actor.has_bundle(KIT).then(String::new),
            );
            for (tag, _) in actor.tags() {
                let lineage = std::iter::successors(Some(**tag), |&tag| world.schema().parent(tag));
                lineage.for_each(|tag| hud.show(actor.id(), key(tag), Some(String::new())));
            }
            actor
                .effects()
                .for_each(|effect| hud.show_effect(world, effect.handle()));
            actor
                .grants()
                .for_each(|grant| hud.show_grants(world, actor.id(), **grant.id()));
        }
        hud
    }

    #[track_caller]
    fn follow(&mut self, world: &mut World, case: &str) {
        let mut heard = Vec::new();
        while let Some(event) = world.next_event() {
            self.hear(world, &event);
            heard.push(event.describe(world.schema()));
        }
        assert_eq!(*self, Self::of(world), "{case}, after {heard:#?}");
    }
}

/// Stands for an id, which prints otherwise when it has lost its name on the way.
fn key(id: impl std::hash::Hash) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::new()
        .hash_one(id)
        .to_string()
}

fn spawn(world: &mut World) -> ActorId {
    let hero = world.spawn().with(Vitals {
        mana: 70.0,
        threat: 3.0,
        ..Vitals::default()
    });
    hero.grant::<Cast>().component(Purse(1)).id().unwrap()
}

/// The authority does something to an actor, or fails to.
fn change(world: &mut World, dice: &mut Dice, hero: &mut ActorId) {
    let (me, amount) = (*hero, dice.below(5) as f32 + 1.0);
    let actor = world.actor(me).unwrap();
    let effect = actor
        .effects()
        .nth(dice.below(3))
        .map(|effect| effect.handle());
    let grant = actor
        .grants()
        .nth(dice.below(3))
        .map(|grant| grant.handle());
    let play = actor.montage(0).map(|playing| playing.play);
    let edits = [
        EffectEdit::level(amount),
        EffectEdit::extend(ticks(5.0)),
        EffectEdit::stacks(2),
    ];
    _ = match (dice.below(60), effect, grant) {
        (0..=7, ..) => world
            .apply(EffectId::named(EFFECTS[dice.below(4)]), me)
            .map(drop),
        (8..=10, Some(effect), _) => world.edit_effect(effect, edits[dice.below(3)].clone()),
        (11, Some(effect), _) => world.remove_effect(effect),
        (12, _, Some(grant)) => world.set_level(grant, amount),
        (13..=14, ..) => {
            world.set_owner(me, [None, Some(ANN), Some(ANN), Some(BOB)][dice.below(4)])
        }
        (15, ..) => world.set_replication(
            me,
            [
                ReplicationMode::Full,
                ReplicationMode::Mixed,
                ReplicationMode::Minimal,
            ][dice.below(3)],
        ),
        (16, ..) => world.add_set(me, Heat { warmth: amount }),
        (17, ..) => world.remove_set(me, Heat::ID),
        (18, ..) => world.grant_bundle(me, KIT),
        (19, ..) => world.revoke_bundle(me, KIT),
        (20, ..) => world.insert_component(me, Purse(amount as u32)),
        (21, ..) => world.add_tag(me, tag::STATE_WET),
        (22, ..) => world.activate::<Brood>(me).map(drop),
        (23, ..) if amount == 1.0 => world.despawn(me).map(|()| *hero = spawn(world)),
        (24, ..) => world.play_montage(me, DANCE).map(drop),
        (25..=26, ..) => play.map_or(Ok(()), |play| world.set_montage_rate(play, amount - 1.0)),
        (27, ..) => play.map_or(Ok(()), |play| world.jump_to_section(play, "Bow")),

        _ => Ok(()),
    };
}

#[test]
fn on_every_machine_whatever_the_server_and_the_players_do() {
    for seed in 0..12 {
        let link = [lag(0), lag(200).loss(0.1), awful()][seed as usize % 3];
        let (mut net, mut dice) = (
            Harness::new(World::new(schema(false)), link, seed),
            Dice(seed),
        );
        let mut huds =
            [SERVER, net.join().into(), net.join().into()].map(|side: Side| (side, Hud::default()));
        huds.iter()
            .for_each(|hud| net.world_mut(hud.0).keep_events(EventKinds::all()));
        let mut heroes = [0; 2].map(|_| spawn(net.world_mut(SERVER)));
        for step in 0..600 {
            let (hero, player) = (&mut heroes[dice.below(2)], [ANN, BOB][dice.below(2)]);
            change(net.world_mut(SERVER), &mut dice, hero);
            match dice.below(200) {
                0 => net.client_mut(player).reconnect(),
                1..=3 => net
                    .server_mut()
                    .set_relevant(player, *hero, dice.below(3) > 0)
                    .unwrap(),
                4..=50 => _ = net.world_mut(player).activate::<Cast>(*hero),
                _ => {}
            }
            net.step();
            for (side, hud) in &mut huds {
                hud.follow(
                    net.world_mut(*side),
                    &format!("seed {seed}, step {step}, {side:?}"),
                );
            }
        }
    }
}

#[test]
fn across_reloads_that_change_rename_and_drop() {
    let renames = [
        (NameKind::Tag, "State.Wet", "State.Stunned"),
        (NameKind::Effect, "Stun", "Gift"),
        (NameKind::Attribute, "Vitals.threat", "Heat.warmth"),
    ];
    let drops = [
        (NameKind::Tag, "State.Wet"),
        (NameKind::Effect, "Gift"),
        (NameKind::Effect, "Rage"),
        (NameKind::Ability, "Brood"),
        (NameKind::Set, "Heat"),
        (NameKind::Attribute, "Vitals.mana"),
        (NameKind::Component, "Purse"),
        (NameKind::Bundle, "Kit"),
    ];
    for seed in 0..60 {
        let (mut world, mut dice, mut hud) =
            (World::new(schema(false)), Dice(seed), Hud::default());
        world.keep_events(EventKinds::all());
        let mut hero = spawn(&mut world);
        for round in 0..6 {
            for _ in 0..40 {
                (0..3).for_each(|_| change(&mut world, &mut dice, &mut hero));
                world.tick();
            }
            hud.follow(&mut world, &format!("seed {seed}, round {round}"));
            let ((kind, old, new), (dropped, name)) =
                (renames[dice.below(3)], drops[dice.below(8)]);
            let migration = match dice.below(3) {
                0 => Migration::new(),
                1 => Migration::new().rename(kind, old, new),
                _ => Migration::new().drop(dropped, name),
            };
            world
                .reload_with(schema(round % 2 == 0), &migration)
                .unwrap();
            hud.follow(
                &mut world,
                &format!("seed {seed}, round {round}, {migration:?}"),
            );
        }
    }
}
