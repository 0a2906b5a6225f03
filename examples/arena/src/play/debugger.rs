//! The overlay: gas's own report on an actor, and the fate of the player's predictions.

use std::collections::VecDeque;

use gas_core::PredictionKey;
use gas_core::prelude::*;
use gas_net::Client;
use macroquad::prelude::*;

use super::paint::*;
use crate::game::Profile;

const ROW: f32 = 13.0;
/// A long report goes on in the second area.
const REPORT: [Rect; 2] = [
    Rect::new(864.0, 56.0, 380.0, 600.0),
    Rect::new(36.0, 330.0, 380.0, 326.0),
];
const LEDGER: Rect = Rect::new(36.0, 56.0, 290.0, 260.0);
/// How many pending predictions are listed, and how many settled ones.
const KEPT: usize = 6;

#[derive(Default)]
pub(super) struct Debugger {
    pub(super) open: bool,
    /// Newest first.
    settled: VecDeque<(String, Color)>,
    made: u64,
    confirmed: u64,
    rejected: u64,
}

fn label(schema: &Schema, key: PredictionKey, ability: Option<AbilityId>) -> String {
    format!(
        "{key} {}",
        ability
            .and_then(|ability| schema.name(ability))
            .unwrap_or("input")
    )
}

impl Debugger {
    pub(super) fn hear(&mut self, world: &World, event: &Event) {
        let row = match event {
            Event::Predicted { .. } => return self.made += 1,
            Event::PredictionCaughtUp { key, ability, .. } => {
                self.confirmed += 1;
                (
                    format!("confirmed {}", label(world.schema(), *key, *ability)),
                    HEALTH,
                )
            }
            Event::PredictionRejected {
                key,
                ability,
                reason,
                ..
            } => {
                self.rejected += 1;
                (
                    format!(
                        "rejected  {}: {reason}",
                        label(world.schema(), *key, *ability)
                    ),
                    HARM,
                )
            }
            _ => return,
        };
        self.settled.push_front(row);
        self.settled.truncate(KEPT);
    }

    pub(super) fn draw(&self, subject: Option<ActorRef>, client: &Client) {
        let Some(actor) = subject.filter(|_| self.open) else {
            return;
        };
        let title = actor
            .component::<Profile>()
            .map(ToString::to_string)
            .unwrap_or_default();
        let report = format!("{title}, {actor}");
        let rows = report.lines().map(|row| {
            (
                row.to_owned(),
                if row.starts_with(' ') { INK } else { SHIELD },
            )
        });
        draw_rows(&REPORT, rows);

        let world = client.world();
        let totals = [
            format!(
                "predictions: {} made, {} corrections",
                self.made,
                client.stats().corrections
            ),
            format!("{} confirmed, {} rejected", self.confirmed, self.rejected),
            format!(
                "tick {}, last heard {}",
                world.now(),
                client.server_tick().unwrap_or_default()
            ),
        ];
        let pending: Vec<_> = world.actors().flat_map(ActorRef::predictions).collect();
        let pending = pending.iter().rev().take(KEPT).map(|&(key, ability)| {
            (
                format!("pending   {}", label(world.schema(), key, ability)),
                AMBER,
            )
        });
        draw_rows(
            &[LEDGER],
            totals
                .map(|row| (row, SHIELD))
                .into_iter()
                .chain(pending)
                .chain(self.settled.iter().cloned()),
        );
    }
}

/// Draws as many rows as fit in areas of one width, wrapping the long ones, on panels no taller
/// than needed.
fn draw_rows(areas: &[Rect], rows: impl Iterator<Item = (String, Color)>) {
    let columns = ((areas[0].w - 16.0) / text_width("m", SMALL)) as usize;
    let mut lines = Vec::new();
    for (mut row, colour) in rows {
        while let Some((limit, _)) = row.char_indices().nth(columns) {
            let cut = row[..limit]
                .rfind(' ')
                .filter(|&space| space > columns / 2)
                .unwrap_or(limit);
            let rest = format!("      {}", row.split_off(cut).trim_start());
            lines.push((std::mem::replace(&mut row, rest), colour));
        }
        lines.push((row, colour));
    }
    for area in areas {
        let fit = lines.len().min(((area.h - 10.0) / ROW) as usize);
        if fit > 0 {
            panel(
                Rect {
                    h: fit as f32 * ROW + 12.0,
                    ..*area
                },
                fade(NIGHT, 0.82),
                EDGE,
            );
        }
        for (n, (line, colour)) in (1u8..).zip(lines.drain(..fit)) {
            text(
                &line,
                area.point() + vec2(8.0, 2.0 + ROW * f32::from(n)),
                SMALL,
                colour,
            );
        }
    }
}
