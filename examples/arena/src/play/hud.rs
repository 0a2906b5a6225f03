//! The player's bars, abilities, buffs and damage, the score, and the state of the link.

use gas_core::GrantRef;
use gas_core::prelude::*;
use gas_net::Client;
use macroquad::prelude::*;

use super::icons;
use super::paint::*;
use crate::cli::Link;
use crate::game::{
    Dash, Drink, Energy, Fireball, Gun, JUMP, Kind, Meteor, Meter, Notice, Pouch, Profile, Sights,
    Sprint, Vitals, own_hero, tag, tooltip,
};

const TOP: f32 = 684.0;
const SLOT: f32 = 64.0;
const SLOTS: [(AbilityId, &str); 8] = [
    (Gun::ID, "LMB"),
    (Sights::ID, "RMB"),
    (Fireball::ID, "Q"),
    (Meteor::ID, "R"),
    (Dash::ID, "E"),
    (JUMP, "Space"),
    (Sprint::ID, "Shift"),
    (Drink::ID, "F"),
];

#[derive(Default)]
pub(super) struct Hud {
    /// The newest refusal or rejection, and when it came.
    message: Option<(String, f32)>,
    /// Health that was just lost, which drains from the bar more slowly.
    lost: f32,
}

impl Hud {
    pub(super) fn hear(&mut self, world: &World, event: &Event) {
        if !event
            .actor()
            .is_some_and(|actor| world.actor(actor).is_ok_and(ActorRef::is_local))
        {
            return;
        }
        let name = |ability: &AbilityId| world.schema().name(*ability).unwrap_or_default();
        match event {
            Event::AbilityRefused {
                ability, reason, ..
            } => {
                self.message = Some((format!("{}: {reason}", name(ability)), clock()));
            }
            Event::PredictionRejected {
                ability: Some(ability),
                reason,
                ..
            } => {
                self.message = Some((
                    format!("{} was rolled back: {reason}", name(ability)),
                    clock(),
                ));
            }
            Event::Notified { payload, .. } => {
                if let Some(Notice::Health { old, new }) = payload.get() {
                    self.lost = (self.lost + old - new).max(0.0);
                }
            }
            _ => {}
        }
    }

    pub(super) fn draw(&mut self, client: &Client, hero: Option<ActorRef>, link: Link) {
        self.lost *= (-3.0 * get_frame_time()).exp();
        draw_header(client, link);
        let banner = vec2(CANVAS.x / 2.0, 130.0);
        let Some(hero) = hero.filter(|_| client.is_connected()) else {
            return centred("Connecting...", banner, LARGE, INK);
        };
        if let Some(left) = hero
            .find_effects(tag::STATE_DEAD)
            .find_map(|dead| dead.remaining())
        {
            centred(
                &format!("Back in {:.1} s", left.secs()),
                banner,
                LARGE,
                HARM,
            );
        } else if client.is_paused() {
            centred("Waiting for the server...", banner, LARGE, AMBER);
        }
        if let Some((words, since)) = &self.message {
            centred(
                words,
                vec2(CANVAS.x / 2.0, TOP - 36.0),
                SMALL,
                fade(HARM, 2.5 - (clock() - since)),
            );
        }
        // A hero always arrives whole, with all its sets and abilities.
        _ = self.draw_bars(hero);
        _ = draw_slots(hero);
        draw_buffs(hero);
        _ = draw_meter(client.world().schema(), hero);
    }

    fn draw_bars(&self, hero: ActorRef) -> Result<(), Error> {
        let (vitals, energy) = (hero.get::<Vitals>()?, hero.get::<Energy>()?);
        let rows = [
            (
                "Health",
                vitals.health(),
                vitals.max_health(),
                self.lost,
                HEALTH,
            ),
            ("Shield", vitals.shield(), vitals.max_shield(), 0.0, SHIELD),
            ("Mana", energy.mana(), energy.max_mana(), 0.0, MANA),
            (
                "Stamina",
                energy.stamina(),
                energy.max_stamina(),
                0.0,
                AMBER,
            ),
        ];
        for (row, (name, value, most, lost, colour)) in (0u8..).zip(rows) {
            let area = Rect::new(92.0, TOP + 24.0 * f32::from(row), 190.0, 16.0);
            text(name, vec2(30.0, area.y + 12.0), SMALL, FAINT);
            bar(area, (value + lost) / most, HARM);
            fill(
                Rect {
                    w: area.w * value / most,
                    ..area
                },
                colour,
            );
            text(
                &format!("{value:.0}"),
                vec2(area.right() + 8.0, area.y + 12.0),
                SMALL,
                INK,
            );
        }
        Ok(())
    }
}

fn draw_header(client: &Client, link: Link) {
    text("gas arena", vec2(30.0, 34.0), LARGE, INK);
    let profiles = client
        .world()
        .actors()
        .filter_map(|actor| actor.component::<Profile>().ok());
    let mut heroes: Vec<_> = profiles
        .filter(|profile| profile.kind == Kind::Hero)
        .collect();
    heroes.sort_by_key(|hero| (std::cmp::Reverse(hero.kills), hero.seat));
    for (place, hero) in (0..5u8).zip(heroes) {
        let at = vec2(200.0 + 90.0 * f32::from(place), 31.0);
        text(
            &format!("{hero} {}", hero.kills),
            at,
            SMALL,
            seat_colour(hero.seat),
        );
    }
    let words = format!(
        "WASD move   Tab debugger   Up/Down lag {} ms   Left/Right loss {:.0}%",
        link.rtt_ms,
        link.loss * 100.0,
    );
    text(
        &words,
        vec2(CANVAS.x - 30.0 - text_width(&words, SMALL), 31.0),
        SMALL,
        FAINT,
    );
}

fn slot_area(n: u8) -> Rect {
    Rect::new(346.0 + 75.0 * f32::from(n), TOP, SLOT, SLOT)
}

/// Draws the tooltip of the ability under the pointer, if there is one.
pub(super) fn draw_tooltip(world: &mut World, pointer: Vec2) -> Option<()> {
    let (n, (ability, _)) = (0u8..)
        .zip(SLOTS)
        .find(|&(n, _)| slot_area(n).contains(pointer))?;
    let lines = tooltip(world, own_hero(world)?, ability).ok()?;
    let width = lines
        .iter()
        .map(|line| text_width(line, SMALL))
        .fold(0.0, f32::max);
    let size = vec2(width + 20.0, 18.0 * lines.len() as f32 + 14.0);
    let corner = vec2(slot_area(n).center().x - size.x / 2.0, TOP - 8.0 - size.y);
    panel(Rect::new(corner.x, corner.y, size.x, size.y), PANEL, EDGE);
    for (row, line) in (0u8..).zip(&lines) {
        text(
            line,
            corner + vec2(10.0, 20.0 + 18.0 * f32::from(row)),
            SMALL,
            if row == 0 { AMBER } else { INK },
        );
    }
    Some(())
}

fn draw_meter(schema: &Schema, hero: ActorRef) -> Result<(), Error> {
    let rows = hero.component::<Meter>()?.values();
    let most = rows.clone().map(|row| row.damage).fold(1.0, f32::max);
    for (row, tally) in (0u8..).zip(rows) {
        let (ability, damage) = (schema.name(tally.ability).unwrap_or_default(), tally.damage);
        let area = Rect::new(1084.0, TOP - 56.0 - 20.0 * f32::from(row), 150.0, 16.0);
        bar(area, damage / most, fade(FIRE, 0.6));
        text(
            &format!("{ability} {damage:.0}"),
            vec2(area.x + 4.0, area.y + 12.0),
            SMALL,
            INK,
        );
    }
    Ok(())
}

fn draw_slots(hero: ActorRef) -> Result<(), Error> {
    for (n, (ability, key)) in (0u8..).zip(SLOTS) {
        let grant = hero.grant_of(ability)?;
        let area = slot_area(n);
        let cooldown = grant.cooldown();
        let count = match ability {
            _ if ability == Drink::ID => Some(hero.component::<Pouch>()?.len()),
            _ => (cooldown.max_charges > 1).then_some(cooldown.charges as usize),
        };
        draw_slot(grant, area);
        count
            .into_iter()
            .for_each(|count| corner_count(area, count));
        centred(
            grant.id().name(),
            vec2(area.center().x, area.bottom() + 16.0),
            SMALL,
            INK,
        );
        centred(
            key,
            vec2(area.center().x, area.bottom() + 32.0),
            SMALL,
            FAINT,
        );
    }
    Ok(())
}

fn draw_slot(grant: GrantRef, area: Rect) {
    let cooldown = grant.cooldown();
    panel(area, PANEL, if grant.is_active() { AMBER } else { EDGE });
    icons::draw(grant.id().name(), area);
    match grant.can_activate() {
        Ok(())
        | Err(Refusal::OnCooldown { .. } | Refusal::NoCharges { .. } | Refusal::AlreadyActive) => {}
        Err(_) => fill(area, fade(NIGHT, 0.7)),
    }
    if cooldown.remaining.ticks() > 0 {
        sweep(area, cooldown.remaining.secs() / cooldown.total.secs());
    }
    if cooldown.charges == 0 && cooldown.total.secs() > 0.5 {
        fill(area, fade(NIGHT, 0.45));
        centred(
            &format!("{:.1}", cooldown.remaining.secs()),
            area.center() + vec2(0.0, 8.0),
            LARGE,
            INK,
        );
    }
}

fn draw_buffs(hero: ActorRef) {
    let buffs = hero
        .effects()
        .filter(|effect| icons::BUFFS.contains(&effect.id().name()));
    for (n, effect) in (0..4u8).zip(buffs) {
        let area = Rect::new(982.0 + 72.0 * f32::from(n), TOP + 8.0, 48.0, 48.0);
        panel(area, PANEL, EDGE);
        icons::draw(effect.id().name(), area);
        if let Some((left, whole)) = effect.remaining().zip(effect.duration()) {
            sweep(area, 1.0 - left.secs() / whole.secs());
        }
        if effect.stacks() > 1 {
            corner_count(area, effect.stacks() as usize);
        }
        centred(
            effect.id().name(),
            vec2(area.center().x, TOP + SLOT + 16.0),
            SMALL,
            FAINT,
        );
    }
}

fn corner_count(area: Rect, count: usize) {
    text(
        &count.to_string(),
        vec2(area.right() - 12.0, area.bottom() - 5.0),
        SMALL,
        INK,
    );
}
