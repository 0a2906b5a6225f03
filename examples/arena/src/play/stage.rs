//! The floor, and the heroes and minions on it.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use gas_core::prelude::*;
use macroquad::prelude::*;

use super::paint::*;
use crate::game::{Body, HALF_FIELD, Kind, Meteor, Profile, Vitals, WALLS, ground, tag};

/// How quickly a correction fades, in e-folds a second.
const EASING: f32 = 14.0;

struct Sprite {
    at: Vec2,
    /// How far it is drawn from its body, to hide corrections.
    error: Vec2,
    facing: Vec2,
    /// When it last fired, and when it last left the ground.
    fired: f32,
    jumped: f32,
}

#[derive(Default)]
pub(super) struct Stage {
    sprites: BTreeMap<ActorId, Sprite>,
}

pub(super) fn draw_floor() {
    let half = HALF_FIELD + Kind::Hero.radius();
    let (min, max) = (to_canvas(-half).round(), to_canvas(half).round());
    panel(
        Rect::new(min.x, min.y, max.x - min.x, max.y - min.y),
        Color::from_hex(0x151b28),
        EDGE,
    );
    let grid = fade(EDGE, 0.28);
    for step in (-14..=14).step_by(2) {
        let at = to_canvas(Vec2::splat(step as f32)).round() + 0.5;
        line(vec2(at.x, min.y), vec2(at.x, max.y), 1.0, grid);
        if (min.y..max.y).contains(&at.y) {
            line(vec2(min.x, at.y), vec2(max.x, at.y), 1.0, grid);
        }
    }
    ring(to_canvas(Vec2::ZERO), 3.0 * METRE, 2.0, fade(EDGE, 0.5));
    for (centre, half) in WALLS {
        let (corner, size) = (
            to_canvas(centre - half).round(),
            (half * 2.0 * METRE).round(),
        );
        panel(Rect::new(corner.x, corner.y, size.x, size.y), EDGE, FAINT);
    }
}

impl Stage {
    /// Puts each sprite where its actor is seen.
    pub(super) fn follow(&mut self, world: &World) {
        self.sprites.retain(|&actor, _| world.contains(actor));
        for actor in world.actors() {
            let Ok(body) = actor.as_seen::<Body>() else {
                continue;
            };
            let at = body.at();
            let sprite = self.sprites.entry(actor.id()).or_insert(Sprite {
                at,
                facing: Vec2::X,
                error: Vec2::ZERO,
                fired: -1.0,
                jumped: -1.0,
            });
            sprite.error *= if actor.has_tag(tag::STATE_DEAD) {
                0.0
            } else {
                (-EASING * get_frame_time()).exp()
            };
            sprite.at = at + sprite.error;
            if clock() - sprite.fired > 0.6 {
                sprite.facing = body
                    .heading()
                    .unit()
                    .try_normalize()
                    .unwrap_or(sprite.facing);
            }
        }
    }

    pub(super) fn hear(&mut self, event: &Event) {
        let Some(sprite) = event.actor().and_then(|actor| self.sprites.get_mut(&actor)) else {
            return;
        };
        match event {
            Event::MovementCorrected { by: [x, y, _], .. } => sprite.error -= vec2(*x, *y),
            Event::TagAdded { tag, .. } if *tag == tag::STATE_AIRBORNE => sprite.jumped = clock(),
            Event::Cue { cue, .. } if cue.tag() == tag::CUE_SHOT => {
                let shot = cue
                    .location()
                    .and_then(|to| (ground(to) - sprite.at).try_normalize());
                (sprite.facing, sprite.fired) = (shot.unwrap_or(sprite.facing), clock());
            }
            _ => {}
        }
    }

    /// Where an actor is drawn, on the field.
    pub(super) fn position(&self, actor: ActorId) -> Option<Vec2> {
        self.sprites.get(&actor).map(|sprite| sprite.at)
    }

    pub(super) fn under(&self, point: Vec2) -> Option<ActorId> {
        self.sprites
            .iter()
            .find(|(_, sprite)| sprite.at.distance(point) < 0.8)
            .map(|(&actor, _)| actor)
    }

    pub(super) fn draw(&self, world: &World, aim: Vec2) {
        let team = world
            .actors()
            .find(|actor| actor.is_local())
            .and_then(ActorRef::team);
        for (&actor, sprite) in &self.sprites {
            let Ok(actor) = world.actor(actor) else {
                continue;
            };
            let mut facing = sprite.facing;
            if actor.is_local() {
                facing = (aim - sprite.at).try_normalize().unwrap_or(facing);
                draw_aim(actor, sprite.at, aim);
            }
            // An actor always arrives whole, with its profile and vitals.
            _ = draw_actor(
                actor,
                sprite,
                facing,
                team.is_some() && actor.team() == team,
            );
        }
    }
}

fn draw_aim(hero: ActorRef, from: Vec2, aim: Vec2) {
    let point = to_canvas(aim);
    if let Some(blast) = Meteor::targeting(hero) {
        let centre = to_canvas(blast.landing(from, ground(aim.extend(0.0).into())));
        disc(centre, blast.radius * METRE, fade(ARCANE, 0.12));
        ring(centre, blast.radius * METRE, 2.0, ARCANE);
        centred(
            "click to call the meteor",
            centre + vec2(0.0, 30.0),
            SMALL,
            ARCANE,
        );
    } else if hero.has_tag(tag::STATE_AIMING) {
        line(to_canvas(from), point, 1.0, fade(HARM, 0.6));
    }
    for arm in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        line(point + arm * 4.0, point + arm * 11.0, 2.0, fade(INK, 0.8));
    }
}

fn draw_actor(actor: ActorRef, sprite: &Sprite, facing: Vec2, is_ally: bool) -> Result<(), Error> {
    let (profile, vitals) = (actor.component::<Profile>()?, actor.get::<Vitals>()?);
    let is_hero = profile.kind == Kind::Hero;
    let colour = if is_hero {
        seat_colour(profile.seat)
    } else {
        Color::from_hex(0x8d6f8f)
    };
    let (feet, radius) = (to_canvas(sprite.at), profile.kind.radius() * METRE);
    if actor.has_tag(tag::STATE_DEAD) {
        ring(
            feet,
            radius * (0.8 + 0.1 * (clock() * 6.0).sin()),
            2.0,
            fade(colour, 0.4),
        );
        return Ok(());
    }

    let lift = (((clock() - sprite.jumped) / 0.6).min(1.0) * PI).sin();
    let (centre, size) = (feet - vec2(0.0, 30.0 * lift), radius * (1.0 + 0.15 * lift));
    draw_ellipse(
        feet.x,
        feet.y + radius * 0.55,
        radius * 1.1,
        radius * 0.65,
        0.0,
        fade(BLACK, 0.35),
    );
    if actor.has_tag(tag::STATE_SPRINTING) {
        let back = -actor.component::<Body>()?.heading().unit();
        (1..4u8).map(f32::from).for_each(|n| {
            disc(
                centre + back * 11.0 * n,
                size - 3.0 * n,
                fade(colour, 0.22 / n),
            )
        });
    }
    if is_hero {
        line(centre, centre + facing * (size + 11.0), 7.0, INK);
        disc(centre, size, colour);
        disc(centre, size * 0.62, fade(NIGHT, 0.35));
        disc(centre + facing * size * 0.25, size * 0.3, INK);
    } else {
        draw_poly(
            centre.x,
            centre.y,
            5,
            size * 1.1,
            facing.to_angle().to_degrees(),
            colour,
        );
        for side in [-1.0, 1.0] {
            disc(
                centre + facing * 5.0 + facing.perp() * 5.0 * side,
                2.5,
                AMBER,
            );
        }
    }
    if vitals.shield() > 0.0 {
        ring(centre, size + 3.0, 2.0, fade(SHIELD, 0.6));
    }
    actor
        .cues()
        .for_each(|cue| draw_lasting_cue(cue.tag(), centre, size));

    let width = if is_hero { 56.0 } else { 30.0 };
    let plate = Rect::new(centre.x - width / 2.0, centre.y - size - 17.0, width, 5.0);
    bar(
        plate,
        vitals.health() / vitals.max_health(),
        if is_ally { HEALTH } else { HARM },
    );
    // Only allies are sent this cooldown.
    let meteor = actor
        .find_effects(Tag::new("Cooldown.Meteor"))
        .find_map(|cooldown| cooldown.remaining());
    if let Some(left) = meteor.filter(|_| !actor.is_local()) {
        centred(
            &format!("meteor {:.0}", left.secs().ceil()),
            vec2(centre.x, feet.y + radius + 16.0),
            SMALL,
            ARCANE,
        );
    }
    if is_hero {
        centred(
            &profile.to_string(),
            vec2(centre.x, plate.y - 5.0),
            SMALL,
            colour,
        );
    }
    Ok(())
}

fn draw_lasting_cue(cue: Tag, centre: Vec2, radius: f32) {
    for n in (0..7u8).map(f32::from) {
        if cue == tag::CUE_BURNING {
            let age = (clock() * 1.8 + n * 0.37).fract();
            let root = centre + Vec2::from_angle(n * 2.4) * radius * 0.7;
            disc(
                root - vec2(0.0, 24.0 * age),
                7.0 * (1.0 - age),
                fade(if age < 0.3 { AMBER } else { FIRE }, 0.9),
            );
        } else if cue == tag::CUE_STUNNED && n < 4.0 {
            let star =
                centre + Vec2::from_angle(clock() * 5.0 + n * TAU / 4.0) * vec2(radius + 8.0, 9.0);
            draw_poly(star.x, star.y - radius * 0.7, 4, 6.0, 0.0, ARCANE);
        }
    }
}
