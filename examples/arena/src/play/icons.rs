//! Small pictures of abilities and effects, made of shapes.

use macroquad::prelude::*;

use super::paint::*;

/// The effects that have a picture. The rest, such as cooldowns, are not shown as buffs.
pub(super) const BUFFS: [&str; 7] = [
    "Plating",
    "Burning",
    "Stunned",
    "Aiming",
    "Sprinting",
    "Winded",
    "Airborne",
];

/// Draws the picture for an ability's or an effect's name.
pub(super) fn draw(name: &str, area: Rect) {
    let unit = area.w / 16.0;
    let at = |x: f32, y: f32| area.center() + vec2(x, y) * unit;
    let chevron = |tip: Vec2, back: Vec2, colour| {
        for side in [back.perp(), -back.perp()] {
            line(
                tip,
                tip + (back + side * 1.2) * 3.0 * unit,
                unit * 1.2,
                colour,
            );
        }
        disc(tip, unit * 0.6, colour);
    };
    match name {
        "Gun" => {
            line(at(-5.0, -1.5), at(5.5, -1.5), 3.0 * unit, INK);
            line(at(-2.5, -1.0), at(-4.0, 4.5), 2.8 * unit, FAINT);
        }
        "Sights" | "Aiming" => {
            ring(at(0.0, 0.0), 3.8 * unit, 0.8 * unit, HARM);
            line(at(-6.0, 0.0), at(6.0, 0.0), 0.6 * unit, HARM);
            line(at(0.0, -6.0), at(0.0, 6.0), 0.6 * unit, HARM);
        }
        "Fireball" | "Burning" => {
            draw_triangle(at(0.8, -6.0), at(-3.4, 0.5), at(3.5, 0.9), FIRE);
            disc(at(0.0, 2.0), 3.7 * unit, FIRE);
            disc(at(0.0, 2.8), 2.0 * unit, AMBER);
        }
        "Meteor" | "Stunned" => {
            draw_triangle(
                at(6.0, -6.0),
                at(-4.2, -0.4),
                at(0.4, 4.2),
                fade(ARCANE, 0.5),
            );
            disc(at(-2.0, 2.0), 3.3 * unit, ARCANE);
        }
        "Jump" | "Airborne" => {
            chevron(at(0.0, -4.5), Vec2::Y, SHIELD);
            line(at(0.0, -4.5), at(0.0, 2.5), 1.2 * unit, SHIELD);
            line(at(-5.0, 5.0), at(5.0, 5.0), unit, FAINT);
        }
        "Sprint" | "Sprinting" | "Winded" => {
            let colour = if name == "Winded" { FAINT } else { AMBER };
            for x in [-2.0, 1.5, 5.0] {
                chevron(at(x, 0.0), Vec2::NEG_X, colour);
            }
        }
        "Dash" => {
            for (y, start) in [(-2.2, -4.0), (0.0, -6.0), (2.2, -4.0)] {
                line(at(start, y), at(1.0, y), 0.8 * unit, fade(SHIELD, 0.6));
            }
            disc(at(2.5, 0.0), 3.2 * unit, SHIELD);
        }
        "Drink" => {
            line(at(0.0, -5.5), at(0.0, 0.0), 2.6 * unit, FAINT);
            disc(at(0.0, 1.8), 3.9 * unit, HEALTH);
        }
        "Plating" => {
            line(at(0.0, -4.5), at(0.0, 1.0), 8.0 * unit, SHIELD);
            draw_triangle(at(-4.0, 1.0), at(4.0, 1.0), at(0.0, 5.5), SHIELD);
        }
        _ => {}
    }
}
