//! Restoring a montage that is playing, on a timeline that may have changed.

use super::{Restoring, require};
use crate::handle::ActorIndex;
use crate::montage::{Cursor, Playing, Point};
use crate::runtime::Dirty;
use crate::save::model::SavedMontage;
use crate::save::{LoadError, NameKind};
use crate::time::{Fine, LONGEST, TICK, fine};

impl Restoring<'_, '_> {
    pub(super) fn montage(
        &mut self,
        who: ActorIndex,
        saved: SavedMontage,
    ) -> Result<(), LoadError> {
        let (schema, hash) = (self.run.schema, saved.montage.hash);
        let Some(montage) =
            self.plan
                .find(NameKind::Montage, hash, schema.montages.position(hash))?
        else {
            return Ok(());
        };
        let timeline = &schema.montages[montage as usize].1.timeline;
        let link = |(from, to): &(String, Option<String>)| {
            Some((
                timeline.find_section(from)?,
                to.as_deref().and_then(|to| timeline.find_section(to)),
            ))
        };
        let SavedMontage {
            id,
            slot,
            rate,
            tick,
            position,
            jumps,
            stopped,
            local,
            ..
        } = saved;
        let (position, links) = (
            position.min(timeline.length),
            saved.links.iter().filter_map(link).collect(),
        );
        let playing = Playing {
            id,
            montage,
            slot,
            rate,
            tick,
            position,
            jumps,
            links,
            steered: None,
            stopped,
            local,
        };
        require(
            playing.is_valid(schema)
                && self
                    .run
                    .store
                    .more(who)
                    .montages
                    .iter()
                    .all(|other| other.id != id),
            "a montage",
        )?;
        self.run
            .store
            .more_mut(who, Dirty::empty())
            .montages
            .push(playing.clone());

        let mut cursor = Cursor {
            playing,
            seq: 0,
            time: 0,
            position: 0,
            section: 0,
            point: 0,
            open: Default::default(),
            heard: Default::default(),
            blending: false,
            done: true,
            due: None,
        };
        if let Some(saved) = saved.cursor {
            require(
                saved.position >= 0
                    && saved.seq <= self.run.store.seq
                    && (-LONGEST..=fine(self.run.store.now) + TICK + LONGEST).contains(&saved.time),
                "a montage",
            )?;
            let position = saved.position.min(timeline.length);
            let holds_it = |&section: &u16| {
                timeline
                    .sections
                    .get(usize::from(section))
                    .is_some_and(|section| (section.start..=section.end).contains(&position))
            };
            cursor.section = timeline
                .find_section(&saved.section)
                .filter(holds_it)
                .unwrap_or_else(|| timeline.section_at(position));
            let points = |keep: fn(Fine, Fine) -> bool| {
                timeline
                    .points
                    .partition_point(|point| keep(point.0, position)) as u32
            };
            cursor.point = points(|at, position| at < position)
                .saturating_add(saved.passed)
                .min(points(|at, position| at <= position));
            for tag in saved.open {
                // Of the windows with this tag, one that is due to be open here comes first.
                let windows = (0..u16::MAX).zip(&timeline.windows);
                let passed = |wanted| {
                    timeline.points[..cursor.point as usize]
                        .iter()
                        .any(|point| point.1 == wanted)
                };
                let window = windows
                    .filter(|(i, window)| window.0 == tag && !cursor.open.contains(i))
                    .min_by_key(|&(i, _)| (passed(Point::Close(i)), !passed(Point::Open(i))));
                cursor.open.extend(window.map(|window| window.0));
            }
            (
                cursor.seq,
                cursor.time,
                cursor.position,
                cursor.blending,
                cursor.done,
            ) = (saved.seq, saved.time, position, saved.blending, false);
        }
        let cursors = &mut self.run.store.local_mut(who).cursors;
        cursors.push(cursor);
        let index = cursors.len() - 1;
        let (cursor, now) = (
            &self.run.store.local(who).cursors[index],
            self.run.store.now,
        );
        if !self.changed && cursor.next_due(timeline) == Some(now) {
            // Only a cascade that ran out of room leaves one due.
            self.run.postpone_montage(who, cursor.seq);
        } else {
            self.run.schedule_cursor(who, index);
        }
        // A timeline that has changed can leave a little to catch up on, but no more.
        let earliest = self
            .run
            .store
            .now
            .saturating_sub(60 * u64::from(schema.tick_rate));
        require(
            self.run.store.local(who).cursors[index]
                .due
                .is_none_or(|due| due >= earliest),
            "the time of a montage",
        )?;
        Ok(())
    }
}
