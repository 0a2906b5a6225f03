//! Keys and mouse.

use macroquad::prelude::*;

use crate::cli::{Link, MAX_RTT_MS};
use crate::game::{Controls, Heading, Tap};

const TAPS: [(KeyCode, Tap); 4] = [
    (KeyCode::Space, Tap::Jump),
    (KeyCode::E, Tap::Dash),
    (KeyCode::Q, Tap::Fireball),
    (KeyCode::F, Tap::Drink),
];

/// Gathers frames into ticks, so that a press between two ticks is neither lost nor doubled.
#[derive(Default)]
pub(super) struct Input {
    controls: Controls,
    clicked: bool,
    /// The buttons that are down were used on a meteor, and do nothing more until they are let go.
    spent: bool,
}

impl Input {
    /// Reads one frame. While `targeting`, the mouse buttons call a meteor down or off.
    pub(super) fn read(&mut self, aim: Vec2, targeting: bool) {
        let axis = |less, more| i8::from(is_key_down(more)) - i8::from(is_key_down(less));
        let buttons = [MouseButton::Left, MouseButton::Right];
        let [left, right] = buttons.map(is_mouse_button_down);
        let [left_click, right_click] = buttons.map(is_mouse_button_pressed);
        self.spent = targeting || (self.spent && (left || right));
        self.clicked |= left_click && !self.spent;

        let controls = &mut self.controls;
        controls.heading = Heading {
            x: axis(KeyCode::A, KeyCode::D),
            y: axis(KeyCode::W, KeyCode::S),
        };
        controls.aim = aim;
        controls.fire = left && !self.spent;
        controls.sights = right && !self.spent;
        controls.sprint = is_key_down(KeyCode::LeftShift);
        let pressed = TAPS.into_iter().filter(|&(key, _)| is_key_pressed(key));
        controls.taps.extend(pressed.map(|(_, tap)| tap));
        controls
            .taps
            .extend(match (targeting, is_key_pressed(KeyCode::R)) {
                (false, true) => Some(Tap::Meteor),
                (true, _) if left_click => Some(Tap::Confirm),
                (true, again) if again || right_click => Some(Tap::Decline),
                _ => None,
            });
    }

    /// The controls of one tick.
    pub(super) fn take(&mut self) -> Controls {
        let taps = std::mem::take(&mut self.controls.taps);
        let fire = std::mem::take(&mut self.clicked) || self.controls.fire;
        Controls {
            fire,
            taps,
            ..self.controls.clone()
        }
    }
}

/// Changes the added lag and loss by the arrow keys, and says whether it did.
pub(super) fn adjust(link: &mut Link) -> bool {
    let steps = |less, more| i32::from(is_key_pressed(more)) - i32::from(is_key_pressed(less));
    let (lag, loss) = (
        steps(KeyCode::Down, KeyCode::Up),
        steps(KeyCode::Left, KeyCode::Right),
    );
    link.rtt_ms = link.rtt_ms.saturating_add_signed(50 * lag).min(MAX_RTT_MS);
    link.loss = (link.loss + 0.05 * f64::from(loss)).clamp(0.0, 1.0);
    (lag, loss) != (0, 0)
}
