//! A seeded player, who makes every kind of call with handles old and new.

use gas_core::task::{Displace, Displaced, Locate};
use gas_core::{CueHandle, PlayHandle};

use super::*;

/// An engine that has everyone at the origin, and lists the moves that it is asked for.
#[derive(Clone, Default)]
pub(crate) struct Field(pub(crate) Vec<[f32; 3]>);

impl Host for Field {
    fn answer(&mut self, ask: &mut Ask) {
        ask.on(|_: Locate| [0.0; 3]).on(|step: Displace| {
            self.0.push(step.by);
            Displaced::Moved
        });
    }
}

#[derive(Clone)]
pub(crate) struct Player {
    dice: u64,
    actors: [ActorId; 3],
    effects: Vec<EffectHandle>,
    activations: Vec<ActivationHandle>,
    grants: Vec<GrantHandle>,
    cues: Vec<CueHandle>,
    plays: Vec<PlayHandle>,
    arrow: Spec,
}

/// A world that has been played for so many ticks, and its player.
pub(crate) fn brawl(seed: u64, length: u64) -> Outcome<(World, Player)> {
    let mut w = World::with_seed(schema(), seed);
    let mut player = Player::new(seed, [fighter(&mut w)?, fighter(&mut w)?, fighter(&mut w)?]);
    (0..length).for_each(|_| _ = player.step(&mut w));
    w.drain_events().for_each(drop);
    Ok((w, player))
}

impl Player {
    pub(crate) fn new(seed: u64, actors: [ActorId; 3]) -> Self {
        Self {
            dice: seed,
            actors,
            effects: Vec::new(),
            activations: Vec::new(),
            grants: Vec::new(),
            cues: Vec::new(),
            plays: Vec::new(),
            arrow: STRIKE.into(),
        }
    }

    pub(crate) fn roll(&mut self, sides: usize) -> usize {
        self.dice = self
            .dice
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.dice >> 33) as usize % sides
    }

    /// Makes two calls and ticks. Gives all that the game can see of it, other than events.
    pub(crate) fn step(&mut self, w: &mut World) -> String {
        let mut field = Field::default();
        let results = [(); 2].map(|()| {
            self.act(w, &mut field)
                .map_err(|error| std::mem::discriminant(&error))
        });
        w.with(&mut field).tick();
        let then = w.now().saturating_sub(5);
        let seen = w.actors().map(|actor| {
            let pose = actor.montage(0).map(|pose| pose.position);
            let casts: Vec<_> = actor.running().map(|running| running.progress()).collect();
            let ready: Vec<_> = actor
                .grants()
                .map(|grant| grant.can_activate().is_ok())
                .collect();
            let tags = (actor.tag_count(tag::STATE), actor.cues().count());
            (
                actor.value_at(Vitals::SPEED, then).ok(),
                pose,
                casts,
                ready,
                tags,
            )
        });
        format!("{results:?} {:?} {:?}", field.0, seen.collect::<Vec<_>>())
    }

    fn act(&mut self, world: &mut World, field: &mut Field) -> Result<(), Error> {
        /// One of the last few, which are the likeliest to be alive.
        fn recent<T: Copy>(handles: &[T], n: usize) -> Result<T, Error> {
            handles
                .iter()
                .rev()
                .nth(n % 3)
                .copied()
                .ok_or(Error::custom("none yet"))
        }
        let (place, other, n) = (self.roll(3), self.roll(3), self.roll(60));
        let (me, other, input) = (self.actors[place], self.actors[other], [0, 1, 2, 4][n % 4]);
        if !world.contains(me) {
            if n < 10 {
                self.actors[place] = fighter(world)?;
            }
            return world.add_tag(me, tag::STATE_WET);
        }
        let held = [tag::STATE_WET, tag::STATE_MARKED][n % 2];
        let lasting = [
            BURN, VENOM, HASTE, AURA, TETHER, STUN, WARD, GIFT, GAMBLE, REST,
        ];
        let mut w = world.with(field);
        match self.roll(40) {
            0..=8 => {
                let spec = Spec::new(lasting[n % lasting.len()]).with_source(other);
                self.effects.extend(w.apply(spec, me)?.handle());
            }
            9 => self
                .effects
                .extend(w.apply(elixir(n as f32).with_source(other), me)?.handle()),
            10 => w.remove_effect(recent(&self.effects, n)?)?,
            11 => {
                let edits = [
                    EffectEdit::extend(ticks(3.3)),
                    EffectEdit::level(2.0),
                    EffectEdit::stacks(2),
                    EffectEdit::state(&Gem(4)),
                ];
                w.edit_effect(recent(&self.effects, n)?, edits[n % 4].clone())?;
            }
            12 => self.arrow = w.capture(Spec::new(GAMBLE).with_source(me))?,
            13 => _ = w.apply(&self.arrow, me)?,
            14 | 15 => w.set_base(me, Stats::POWER, 4.0 + n as f32 / 3.0)?,
            16 => w.add_tag(me, held)?,
            17 => w.add_local_tag(me, held)?,
            18 | 19 => w.remove_tag(me, held).and(w.remove_local_tag(me, held))?,
            20 | 21 => {
                let bolt = w.actor(me)?.grant_of(Bolt::ID)?.handle();
                self.activations
                    .push(w.activate_grant(bolt, Some(other.into()))?);
            }
            22 => self.activations.push(w.activate_with::<Vigil>(me, other)?),
            23..=25 => w.press(me, input)?,
            26 | 27 => w.release(me, input)?,
            28 => w.cancel(recent(&self.activations, n)?)?,
            29 => w.send_event(
                me,
                GameplayEvent::new(tag::EVENT_PING).with_magnitude(n as f32),
            )?,
            30 if n < 30 => w.confirm(me)?,
            30 => _ = w.supply_target(me, other)?,
            31 if n < 35 => w.grant_bundle(me, KIT)?,
            31 => w.revoke_bundle(me, KIT)?,
            32 if n < 30 => self
                .grants
                .push(w.grant_with(me, Grant::new::<Flurry>().activate())?),
            32 => w.revoke(recent(&self.grants, n)?)?,
            33 if n < 30 => self
                .cues
                .push(w.add_cue(me, Cue::new(tag::CUE_GLOW).with_instigator(other))?),
            33 => w.remove_cue(recent(&self.cues, n)?)?,
            34 => self.plays.push(
                w.play_montage(me, Play::new(SWING).slot(n as u8 % 2).rate(1.3))?
                    .handle(),
            ),
            35 | 36 => {
                let play = recent(&self.plays, n / 4)?;
                match n % 4 {
                    0 => w.jump_to_section(play, "raise")?,
                    1 => w.link_sections(play, "fall", Some("raise"))?,
                    2 => w.set_montage_rate(play, (n / 8) as f32 * 0.35)?,
                    _ => w.stop_montage(play)?,
                }
            }
            37 => w.update_component(me, |gems: &mut FastArray<Gem>| {
                let oldest = gems.iter().next().map(|(id, _)| id);
                _ = oldest.map(|id| gems.remove(id));
                _ = gems.push(Gem(n as u16));
            })?,
            38 if n < 30 => w.block_input(me, input, n < 12)?,
            38 => w.inhibit_abilities(me, n < 35)?,
            _ if n < 20 => w.despawn(me)?,
            _ => w.set_avatar(me, Some(n as u64 % 2))?,
        }
        Ok(())
    }
}
