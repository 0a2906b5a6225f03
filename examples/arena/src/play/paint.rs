//! The canvas, its colours, and a few shapes.

use std::f32::consts::TAU;

use macroquad::prelude::*;

/// Everything is drawn in these units, and scaled to fit the window.
pub(super) const CANVAS: Vec2 = vec2(1280.0, 800.0);
pub(super) const METRE: f32 = 38.0;
const FIELD_CENTRE: Vec2 = vec2(640.0, 356.0);

pub(super) const NIGHT: Color = Color::from_hex(0x0d1017);
pub(super) const PANEL: Color = Color::from_hex(0x181e2b);
pub(super) const EDGE: Color = Color::from_hex(0x36415a);
pub(super) const INK: Color = Color::from_hex(0xe8ecf4);
pub(super) const FAINT: Color = Color::from_hex(0x8793ab);
pub(super) const HEALTH: Color = Color::from_hex(0x5fd38d);
pub(super) const SHIELD: Color = Color::from_hex(0xa9dcf5);
pub(super) const MANA: Color = Color::from_hex(0x5b8dff);
pub(super) const AMBER: Color = Color::from_hex(0xffd166);
pub(super) const FIRE: Color = Color::from_hex(0xff8a3d);
pub(super) const HARM: Color = Color::from_hex(0xff5c6c);
pub(super) const ARCANE: Color = Color::from_hex(0xc08bff);

/// The height of the built-in font's pixels. It is sharp at multiples of this.
pub(super) const SMALL: f32 = 16.0;
pub(super) const LARGE: f32 = 32.0;

/// Cool for one team, and warm for the other.
pub(super) fn seat_colour(seat: u16) -> Color {
    const COLOURS: [u32; 6] = [0x4cc9f0, 0xf7648a, 0x6f9dff, 0xf9844a, 0x5fe0cf, 0xf9b04f];
    Color::from_hex(COLOURS[usize::from(seat) % COLOURS.len()])
}

pub(super) fn camera() -> Camera2D {
    let window = vec2(screen_width(), screen_height()).max(Vec2::ONE);
    let zoom = 2.0 * (window / CANVAS).min_element() / window;
    Camera2D {
        target: CANVAS / 2.0,
        zoom,
        ..Camera2D::default()
    }
}

pub(super) fn to_canvas(point: Vec2) -> Vec2 {
    FIELD_CENTRE + point * METRE
}

pub(super) fn to_field(point: Vec2) -> Vec2 {
    (point - FIELD_CENTRE) / METRE
}

pub(super) fn fade(colour: Color, alpha: f32) -> Color {
    Color {
        a: colour.a * alpha.clamp(0.0, 1.0),
        ..colour
    }
}

/// Seconds since the window opened.
pub(super) fn clock() -> f32 {
    get_time() as f32
}

pub(super) fn disc(centre: Vec2, radius: f32, colour: Color) {
    draw_poly(
        centre.x,
        centre.y,
        (radius + 10.0).min(64.0) as u8,
        radius,
        0.0,
        colour,
    );
}

pub(super) fn ring(centre: Vec2, radius: f32, width: f32, colour: Color) {
    draw_poly_lines(
        centre.x,
        centre.y,
        (radius + 10.0).min(64.0) as u8,
        radius,
        0.0,
        width,
        colour,
    );
}

pub(super) fn line(from: Vec2, to: Vec2, width: f32, colour: Color) {
    draw_line(from.x, from.y, to.x, to.y, width, colour);
}

pub(super) fn fill(area: Rect, colour: Color) {
    draw_rectangle(area.x, area.y, area.w, area.h, colour);
}

pub(super) fn panel(area: Rect, inside: Color, edge: Color) {
    fill(area, inside);
    draw_rectangle_lines(area.x, area.y, area.w, area.h, 2.0, edge);
}

pub(super) fn bar(area: Rect, share: f32, colour: Color) {
    fill(area, fade(BLACK, 0.55));
    fill(
        Rect {
            w: area.w * share.clamp(0.0, 1.0),
            ..area
        },
        colour,
    );
}

/// Darkens the share of a square that a clock's hand has yet to pass.
pub(super) fn sweep(area: Rect, share: f32) {
    const SLICES: u8 = 48;
    let corner = |slice: u8| {
        let turn = (f32::from(slice) / f32::from(SLICES)).min(share.clamp(0.0, 1.0)) * TAU;
        let out = vec2(-turn.sin(), -turn.cos());
        area.center() + out / out.abs().max_element() * area.w / 2.0
    };
    (0..SLICES).for_each(|slice| {
        draw_triangle(
            area.center(),
            corner(slice),
            corner(slice + 1),
            fade(BLACK, 0.68),
        )
    });
}

/// Text from the left end of its baseline, on whole pixels.
pub(super) fn text(words: &str, at: Vec2, size: f32, colour: Color) {
    let at = at.round();
    draw_text(
        words,
        at.x + 1.0,
        at.y + 1.0,
        size,
        fade(BLACK, colour.a * 0.8),
    );
    draw_text(words, at.x, at.y, size, colour);
}

pub(super) fn text_width(words: &str, size: f32) -> f32 {
    measure_text(words, None, size as u16, 1.0).width
}

pub(super) fn centred(words: &str, at: Vec2, size: f32, colour: Color) {
    text(
        words,
        at - vec2(text_width(words, size) / 2.0, 0.0),
        size,
        colour,
    );
}
