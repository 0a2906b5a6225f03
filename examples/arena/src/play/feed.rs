//! The kill feed. Each kill is an event that the server sends to everyone, reliably.

use std::collections::VecDeque;

use gas_core::prelude::*;
use macroquad::prelude::*;

use super::paint::*;
use crate::game::{Kind, Profile, tag};

const LINES: usize = 5;
const SECONDS: f32 = 8.0;

/// Killers and victims, with the time, newest first.
#[derive(Default)]
pub(super) struct Feed(VecDeque<([Profile; 2], f32)>);

impl Feed {
    pub(super) fn hear(&mut self, world: &World, event: &Event) {
        let profile = |actor| world.component::<Profile>(actor).ok().copied();
        if let Event::Gameplay { actor, event, .. } = event
            && event.tag() == Some(tag::EVENT_KILL)
            && let Some(pair) = profile(*actor).zip(event.target().actor().and_then(profile))
        {
            self.0.push_front((pair.into(), clock()));
            self.0.truncate(LINES);
        }
    }

    pub(super) fn draw(&self) {
        let colour = |who: &Profile| {
            if who.kind == Kind::Hero {
                seat_colour(who.seat)
            } else {
                FAINT
            }
        };
        for (row, ([killer, victim], since)) in (0u8..).zip(&self.0) {
            let mut at = vec2(1226.0, 76.0 + 20.0 * f32::from(row));
            for (words, colour) in [
                (victim.to_string(), colour(victim)),
                (" felled ".into(), INK),
                (killer.to_string(), colour(killer)),
            ] {
                at.x -= text_width(&words, SMALL);
                text(&words, at, SMALL, fade(colour, SECONDS - (clock() - since)));
            }
        }
    }
}
