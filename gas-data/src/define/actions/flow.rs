//! The actions that wait, branch and loop.

use gas_core::__private::script::{Context, Formula, Kind};
use gas_core::Tag;

use super::Compiler;
use crate::actions::{Awaited, Gift, Instruction, Path, Site, Wait};
use crate::item::{Item, Table};
use crate::limits;

/// Stands for a position that is not known yet.
const LATER: usize = 0;

#[derive(Clone, Copy, PartialEq)]
enum Thing {
    Press,
    Release,
    Target,
    ConfirmedTarget,
    Confirm,
    Ever,
}

const THINGS: [(&str, Thing); 6] = [
    ("press", Thing::Press),
    ("release", Thing::Release),
    ("target", Thing::Target),
    ("confirmed_target", Thing::ConfirmedTarget),
    ("confirm", Thing::Confirm),
    ("ever", Thing::Ever),
];

impl<'a> Compiler<'a> {
    fn here(&self) -> usize {
        self.program.instructions.len()
    }

    /// Has these jumps land here.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            if let Instruction::Goto(to)
            | Instruction::GotoUnless(_, to)
            | Instruction::Count { done: to, .. } = &mut self.program.instructions[jump]
            {
                *to = here;
            }
        }
    }

    /// Compiles actions, and a jump from their end to be landed later.
    fn arm(&mut self, at: Item<'a>, actions: Option<Item<'a>>) -> usize {
        self.block(actions);
        self.push(at, Instruction::Goto(LATER))
    }

    fn site(&mut self, at: Item<'_>, gift: Gift) -> usize {
        if self.program.sites.len() == limits::ABILITY_WAITS {
            at.error(format!(
                "the ability is over the limit of {} waits",
                limits::ABILITY_WAITS
            ));
        }
        self.notify_waits |= self.in_notify;
        self.outline.push('.');
        self.program.site_places.push(at.span().to_string());
        self.program.sites.push(Site {
            gift,
            next: LATER,
            otherwise: LATER,
        });
        self.program.sites.len() - 1
    }

    /// Compiles the actions that a site goes on with.
    fn resume(&mut self, site: usize, at: Item<'a>, actions: Option<Item<'a>>) -> usize {
        self.program.sites[site].next = self.here();
        self.arm(at, actions)
    }

    /// Compiles what a site does when its wait goes wrong. With no actions for that, it cancels the ability.
    fn otherwise(&mut self, site: usize, at: Item<'a>, actions: Option<Item<'a>>) -> usize {
        self.program.sites[site].otherwise = self.here();
        if actions.is_none() {
            self.push(at, Instruction::Cancel);
        }
        self.arm(at, actions)
    }

    /// What a wait or one side of a race is for. `Ok(None)` is for ever.
    fn awaited(&mut self, table: &Table<'a>) -> Result<Option<Wait>, ()> {
        const KEYS: [&str; 3] = ["time", "event", "for"];
        let (name, declined) = (table.get("name"), table.get("on_decline"));
        let (key, item) = table
            .at_most_one(&KEYS)
            .or_else(|| table.lacks(&KEYS))
            .ok_or(())?;
        let thing = (key == "for")
            .then(|| item.choice(&THINGS).ok_or(()))
            .transpose()?;
        self.outline += if key == "for" {
            item.text().ok_or(())?
        } else {
            key
        };
        let gives = key == "event" || matches!(thing, Some(Thing::Press | Thing::Release));
        for (stray, message) in [
            (
                name.filter(|_| !gives),
                "`name` goes only with an event, a press or a release",
            ),
            (
                declined.filter(|_| thing != Some(Thing::Confirm)),
                "`on_decline` goes only with a wait for `confirm`",
            ),
        ] {
            stray.map(|stray| stray.error(message));
        }
        let (what, gift) = match thing {
            None if key == "time" => (
                Awaited::Time(self.time(item, None).ok_or(())?),
                Gift::Nothing,
            ),
            None => {
                self.context |= Context::EVENT;
                (
                    Awaited::Event(self.scope.names.tag(item).ok_or(())?),
                    Gift::Event(name.and_then(|name| self.list(name))),
                )
            }
            Some(Thing::Press | Thing::Release) => {
                let gift = name
                    .and_then(|name| self.value(name))
                    .map_or(Gift::Nothing, Gift::Seconds);
                (
                    if thing == Some(Thing::Press) {
                        Awaited::Press
                    } else {
                        Awaited::Release
                    },
                    gift,
                )
            }
            Some(Thing::Target | Thing::ConfirmedTarget) => {
                self.context |= Context::TARGET;
                (
                    Awaited::Target {
                        confirmed: thing == Some(Thing::ConfirmedTarget),
                    },
                    Gift::Target,
                )
            }
            Some(Thing::Confirm) => (Awaited::Confirm, Gift::Answer),
            Some(Thing::Ever) => return Ok(None),
        };
        Ok(Some(Wait {
            what,
            site: self.site(table.item, gift),
            timeout: None,
        }))
    }

    /// Compiles what follows a wait, and gives the jumps out of that.
    fn after(&mut self, wait: &Wait, table: &Table<'a>, actions: Option<Item<'a>>) -> Vec<usize> {
        let declined = matches!(wait.what, Awaited::Confirm)
            .then(|| self.otherwise(wait.site, table.item, table.get("on_decline")));
        declined
            .into_iter()
            .chain([self.resume(wait.site, table.item, actions)])
            .collect()
    }

    pub(super) fn wait(&mut self, table: &Table<'a>) -> Option<()> {
        let (timeout, on_timeout) = (table.get("timeout"), table.get("on_timeout"));
        if on_timeout.is_some() && timeout.is_none() {
            table.lacks::<()>(&["timeout"]);
        }
        let time = timeout.and_then(|item| self.time(item, None));
        let Some(mut wait) = self.awaited(table).ok()? else {
            timeout.map(|timeout| {
                timeout
                    .error("a wait for ever has no timeout")
                    .help("wait for a `time` instead")
            });
            return self.emit(table, Instruction::Stay);
        };
        let at = self.push(table.item, Instruction::Stop);
        let mut exits = Vec::new();
        if let Some(time) = time {
            let site = self.site(table.item, Gift::Nothing);
            exits.push(self.resume(site, table.item, on_timeout));
            wait.timeout = Some((time, site));
        }
        exits.extend(self.after(&wait, table, None));
        self.program.instructions[at] = Instruction::Wait(vec![wait]);
        self.land(exits);
        Some(())
    }

    pub(super) fn race(&mut self, table: &Table<'a>) -> Option<()> {
        if self.in_notify {
            table
                .item
                .error("the actions for a notify cannot have a race")
                .help("a `wait` can have a `timeout`");
        }
        let (at, sides) = (
            self.push(table.item, Instruction::Stop),
            table.require("waits")?,
        );
        let (mut waits, mut exits) = (Vec::new(), Vec::new());
        for side in sides.list().take(limits::ABILITY_WAITS + 1) {
            side.table(|table| {
                let actions = table.get("actions");
                let Some(wait) = self.awaited(table).ok()? else {
                    side.error("a wait for ever can never win a race");
                    return None;
                };
                exits.extend(self.after(&wait, table, actions));
                waits.push(wait);
                Some(())
            });
        }
        if matches!(sides.value(), crate::tree::Value::List(sides) if sides.len() < 2) {
            sides.error("a race needs at least two waits");
        }
        self.program.instructions[at] = Instruction::Wait(waits);
        self.land(exits);
        Some(())
    }

    pub(super) fn montage(&mut self, table: &Table<'a>) -> Option<()> {
        let [notifies, interrupted, waits] =
            ["notifies", "on_interrupted", "wait"].map(|key| table.get(key));
        let playing = self.playing(table)?;
        if waits.and_then(Item::flag) == Some(false) {
            notifies
                .or(interrupted)
                .map(|stray| stray.error("a montage that is not waited for is not heard"));
            return self.emit(table, Instruction::Play(playing));
        }
        let site = self.site(table.item, Gift::Nothing);
        self.push(
            table.item,
            Instruction::Wait(vec![Wait {
                what: Awaited::Montage(playing),
                site,
                timeout: None,
            }]),
        );
        let (outer, mut starts) = (std::mem::replace(&mut self.in_notify, true), Vec::new());
        for (tag, actions) in self.scope.names.keyed(notifies, "tag", Some) {
            self.scope
                .names
                .facts
                .check_notify(table.get("montage")?, &tag);
            starts.push((Tag::named(&tag.text), self.here()));
            self.block(Some(actions));
            self.push(actions, Instruction::Stop);
        }
        (self.in_notify, self.program.sites[site].gift) = (outer, Gift::Signal(starts));
        let exits = [
            self.otherwise(site, table.item, interrupted),
            self.resume(site, table.item, None),
        ];
        self.land(exits);
        Some(())
    }

    fn vector(&self, item: Item<'_>) -> Option<[Formula; 3]> {
        let numbers: Option<Vec<_>> = item.list().map(|item| self.number(item, None)).collect();
        numbers?
            .try_into()
            .ok()
            .or_else(|| item.expected("three numbers", "`[0, 0, 10]`"))
    }

    pub(super) fn motion(&mut self, table: &Table<'a>) -> Option<()> {
        const PATHS: [&str; 3] = ["velocity", "to", "across"];
        let [speed, peak, blocked] = ["speed", "peak", "on_blocked"].map(|key| table.get(key));
        let time = table.require("time").and_then(|item| self.time(item, None));
        let (key, item) = table.at_most_one(&PATHS).or_else(|| table.lacks(&PATHS))?;
        speed
            .filter(|_| key != "to")
            .map(|stray| stray.error("`speed` goes only with `to`"));
        peak.filter(|_| key != "across")
            .map(|stray| stray.error("`peak` goes only with `across`"));
        let path = match key {
            "velocity" => Path::Velocity(self.vector(item)?),
            "to" => Path::To(
                self.who(item)?,
                speed.and_then(|speed| self.number(speed, None)),
            ),
            _ => Path::Jump {
                across: self.vector(item)?,
                peak: self.vector(table.require("peak")?)?,
            },
        };
        let site = self.site(table.item, Gift::MotionEnd);
        self.push(
            table.item,
            Instruction::Wait(vec![Wait {
                what: Awaited::Motion(Box::new(path), time?),
                site,
                timeout: None,
            }]),
        );
        self.program.sites[site].otherwise = self.here();
        self.block(blocked);
        self.program.sites[site].next = self.here();
        Some(())
    }

    pub(super) fn branch(&mut self, table: &Table<'a>) -> Option<()> {
        let test = table
            .require("when")
            .and_then(|item| self.formula(item, None, Kind::Test));
        let failed = self.push(
            table.item,
            Instruction::GotoUnless(test.unwrap_or(Formula::number(1.0)), LATER),
        );
        let exit = self.arm(table.item, table.require("actions"));
        self.land([failed]);
        self.block(table.get("else"));
        self.land([exit]);
        Some(())
    }

    pub(super) fn repeat(&mut self, table: &Table<'a>) -> Option<()> {
        let (bound, faults) = (
            table.at_most_one(&["times", "while"]),
            table.item.sink.faults(),
        );
        self.outline += bound.map_or("", |bound| bound.0);
        let mut test = Some(Formula::number(1.0));
        let first = match bound {
            Some(("times", item)) => {
                let times = self.number(item, None).unwrap_or(Formula::number(1.0));
                if times
                    .constant()
                    .is_some_and(|times| !(0.0..=limits::LOOP_TIMES as f32).contains(&times))
                {
                    item.error(format!("a loop has 0 to {} times", limits::LOOP_TIMES));
                }
                let counter = self.program.counters;
                (self.program.counters, test) = (counter + 1, None);
                self.push(table.item, Instruction::StartCount { counter, times });
                Instruction::Count {
                    counter,
                    done: LATER,
                }
            }
            _ => {
                test = bound
                    .and_then(|(_, item)| self.formula(item, None, Kind::Test))
                    .or(test);
                Instruction::GotoUnless(test.clone()?, LATER)
            }
        };
        let top = self.push(table.item, first);
        self.block(table.require("actions"));
        if table.item.sink.faults() == faults
            && test.is_some_and(|test| self.never_ends(&test, top + 1))
        {
            table
                .item
                .error("this loop never waits, and nothing in it can end it")
                .help("give it `times`, or a `wait`");
        }
        self.push(table.item, Instruction::Goto(top));
        self.land([top]);
        Some(())
    }

    /// Whether a loop that is entered goes on for ever without a wait. Its body runs from `from` to here.
    fn never_ends(&self, test: &Formula, from: usize) -> bool {
        let needs = self
            .values
            .reach(test)
            .map_or(Context::all(), |reach| reach.needs);
        let (reads_world, values) = (
            needs.intersects(Context::SOURCE | Context::TARGET),
            self.values.read_by(test),
        );
        let may_end = |instruction: &Instruction| match instruction {
            Instruction::Wait(_)
            | Instruction::Stay
            | Instruction::End
            | Instruction::Cancel
            | Instruction::Commit { .. }
            | Instruction::Call(..) => true,
            Instruction::Set { value, .. }
            | Instruction::Find {
                count: Some(value), ..
            } => values.contains(value),
            Instruction::Apply(..) | Instruction::Remove { .. } => reads_world,
            _ => false,
        };
        test.constant() != Some(0.0)
            && !needs.contains(Context::ROLL)
            && !self.program.instructions[from..].iter().any(may_end)
    }
}
