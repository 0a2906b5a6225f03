//! The rules of the loaded actors and no others, with checked handles, a timer wheel and events.

use std::hint::black_box;
use std::mem;

use crate::ACTORS;
use crate::loaded::rules::{self, BURN_PERIOD, BURN_TIME, COOLDOWN, COST, POOL};
use crate::loaded::{Game, Heard};

/// More ticks than any timer lasts.
const BUCKETS: usize = 256;

#[derive(Clone, Copy, Debug)]
enum Stat {
    Health,
    MaxHealth,
    Shield,
    Mana,
    Power,
    Armor,
    Speed,
}

#[derive(Clone, Copy, Debug)]
enum Status {
    Burning,
    Casting,
    Stunned,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spell {
    Strike,
    Blink,
}

#[derive(Clone, Copy, Debug)]
struct Id {
    slot: u32,
    generation: u32,
}

/// It has room for every attribute and grant of gas's actor, though the script uses only some.
#[derive(Debug, Default)]
struct Fighter {
    generation: u32,
    statuses: u32,
    base: [f32; 12],
    current: [f32; 12],
    ready_at: [u64; 6],
    burn: Option<Burn>,
    /// What is added to a stat, and what it is then multiplied by.
    modifiers: Vec<(Stat, f32, f32)>,
}

impl Fighter {
    fn get(&self, stat: Stat) -> f32 {
        self.current[stat as usize]
    }

    fn is(&self, status: Status) -> bool {
        self.statuses >> status as u32 & 1 == 1
    }

    #[inline]
    fn can_cast(&self, spell: Spell, now: u64) -> bool {
        let busy = self.is(Status::Stunned) || self.is(Status::Casting);
        self.ready_at[spell as usize] <= now
            && self.get(Stat::Mana) >= COST
            && !(spell == Spell::Strike && busy)
    }
}

#[derive(Clone, Copy, Debug)]
struct Burn {
    source: Id,
    stacks: u32,
    ends: u64,
}

#[derive(Debug)]
enum Timer {
    Land { target: Id },
    Period,
    Expiry,
}

#[derive(Debug)]
#[expect(dead_code, reason = "the fields are written for a game to read")]
enum Event {
    Changed { stat: Stat, from: f32, to: f32 },
    Status { status: Status, on: bool },
    Cue { name: &'static str, source: Id },
    Started(Spell),
    Ended(Spell),
}

/// A cooldown is a number here, and nothing can be undone, predicted or defined as data.
#[derive(Debug)]
pub struct Skirmish {
    now: u64,
    ids: Vec<Id>,
    fighters: Vec<Fighter>,
    wheel: [Vec<(Id, Timer)>; BUCKETS],
    events: Vec<(Id, Event)>,
    heard: Heard,
}

impl Skirmish {
    #[inline]
    fn fighter(&self, id: Id) -> &Fighter {
        let fighter = &self.fighters[id.slot as usize];
        assert!(fighter.generation == id.generation, "stale handle");
        fighter
    }

    fn fighter_mut(&mut self, id: Id) -> &mut Fighter {
        let fighter = &mut self.fighters[id.slot as usize];
        assert!(fighter.generation == id.generation, "stale handle");
        fighter
    }

    fn bucket(&mut self, delay: u32) -> &mut Vec<(Id, Timer)> {
        &mut self.wheel[(self.now + u64::from(delay)) as usize % BUCKETS]
    }

    fn cue(&mut self, id: Id, name: &'static str, source: Id) {
        self.events.push((id, Event::Cue { name, source }));
    }

    fn set(&mut self, id: Id, status: Status, on: bool) {
        let statuses = &mut self.fighter_mut(id).statuses;
        *statuses = *statuses & !(1 << status as u32) | u32::from(on) << status as u32;
        self.events.push((id, Event::Status { status, on }));
    }

    /// Lowers a stat that has no modifiers, within its bounds. Returns what it lost.
    fn lower(&mut self, id: Id, stat: Stat, amount: f32) -> f32 {
        let fighter = self.fighter_mut(id);
        let from = fighter.base[stat as usize];
        let mut to = (from - amount).max(0.0);
        if let Stat::Health = stat {
            to = to.min(fighter.get(Stat::MaxHealth));
        }
        fighter.base[stat as usize] = to;
        fighter.current[stat as usize] = to;
        if to != from {
            self.events.push((id, Event::Changed { stat, from, to }));
        }
        from - to
    }

    fn hurt(&mut self, id: Id, damage: f32) {
        let absorbed = self.lower(id, Stat::Shield, damage);
        self.lower(id, Stat::Health, damage - absorbed);
    }

    fn attack(&mut self, source: Id, target: Id) {
        let power = self.fighter(source).get(Stat::Power);
        let armor = self.fighter(target).get(Stat::Armor);
        self.hurt(target, rules::damage(power, armor));
        self.cue(target, "hit", source);
    }

    fn cast(&mut self, id: Id, spell: Spell) {
        let now = self.now;
        let caster = self.fighter_mut(id);
        assert!(caster.can_cast(spell, now));
        caster.ready_at[spell as usize] = now + u64::from(COOLDOWN);
        self.events.push((id, Event::Started(spell)));
        self.lower(id, Stat::Mana, COST);
    }

    fn ring(&mut self, id: Id, timer: Timer) {
        match (timer, self.fighter(id).burn) {
            (Timer::Land { target }, _) => {
                self.attack(id, target);
                self.set(id, Status::Casting, false);
                self.events.push((id, Event::Ended(Spell::Strike)));
            }
            (Timer::Period, Some(burn)) => {
                self.hurt(id, rules::BURN_DAMAGE * burn.stacks as f32);
                self.cue(id, "fire executed", burn.source);
                if self.now + u64::from(BURN_PERIOD) <= burn.ends {
                    self.bucket(BURN_PERIOD).push((id, Timer::Period));
                }
            }
            (Timer::Expiry, Some(burn)) if burn.ends == self.now => {
                self.fighter_mut(id).burn = None;
                self.set(id, Status::Burning, false);
                self.cue(id, "fire removed", burn.source);
            }
            // A renewed burn leaves its old timer in the wheel.
            (Timer::Period | Timer::Expiry, _) => {}
        }
    }

    fn read_events(&mut self) {
        for event in &self.events {
            match black_box(event).1 {
                Event::Changed { .. } => self.heard.changes += 1,
                Event::Status { .. } => self.heard.tags += 1,
                Event::Cue { .. } => self.heard.cues += 1,
                Event::Started(_) | Event::Ended(_) => {}
            }
        }
        self.events.clear();
    }
}

impl Game for Skirmish {
    fn new() -> Self {
        Self {
            now: 0,
            ids: Vec::with_capacity(ACTORS),
            fighters: Vec::new(),
            wheel: [const { Vec::new() }; BUCKETS],
            events: Vec::new(),
            heard: Heard::default(),
        }
    }

    fn spawn(&mut self) {
        let actor = self.ids.len();
        let mut fighter = Fighter::default();
        for (stat, value) in [
            (Stat::Health, POOL),
            (Stat::MaxHealth, POOL),
            (Stat::Shield, rules::SHIELD),
            (Stat::Mana, POOL),
            (Stat::Power, rules::power(actor)),
            (Stat::Armor, rules::armor(actor)),
            (Stat::Speed, rules::SPEED),
        ] {
            fighter.base[stat as usize] = value;
        }
        fighter.modifiers = vec![
            (Stat::Power, rules::WEAPON, 1.0),
            (Stat::Armor, rules::PLATE, 1.0),
            (Stat::Power, 0.0, rules::RAGE),
            (Stat::Armor, rules::WARD, 1.0),
            (Stat::MaxHealth, rules::STAMINA, 1.0),
            (Stat::Speed, 0.0, rules::SPRINT),
        ];
        fighter.current = fighter.base;
        for &(stat, added, factor) in &fighter.modifiers {
            fighter.current[stat as usize] = (fighter.get(stat) + added) * factor;
        }
        self.ids.push(Id {
            slot: actor as u32,
            generation: fighter.generation,
        });
        self.fighters.push(fighter);
    }

    fn hit(&mut self, source: usize, target: usize) {
        self.attack(self.ids[source], self.ids[target]);
        self.read_events();
    }

    fn burn(&mut self, source: usize, target: usize) {
        let (source, target) = (self.ids[source], self.ids[target]);
        // The source's handle is checked too.
        self.fighter(source);
        let ends = self.now + u64::from(BURN_TIME);
        let burn = &mut self.fighter_mut(target).burn;
        let stacks = burn.map_or(1, |burn| rules::BURN_STACKS.min(burn.stacks + 1));
        let renewed = Burn {
            source,
            stacks,
            ends,
        };
        if burn.replace(renewed).is_none() {
            self.bucket(BURN_PERIOD).push((target, Timer::Period));
            self.set(target, Status::Burning, true);
            self.cue(target, "fire added", source);
            self.cue(target, "fire active", source);
        }
        self.bucket(BURN_TIME).push((target, Timer::Expiry));
        self.read_events();
    }

    fn strike(&mut self, source: usize, target: usize) {
        let (source, target) = (self.ids[source], self.ids[target]);
        self.cast(source, Spell::Strike);
        self.set(source, Status::Casting, true);
        self.bucket(rules::WIND_UP)
            .push((source, Timer::Land { target }));
        self.read_events();
    }

    fn blink(&mut self, actor: usize) {
        let id = self.ids[actor];
        self.cast(id, Spell::Blink);
        self.events.push((id, Event::Ended(Spell::Blink)));
        self.read_events();
    }

    fn tick(&mut self) {
        self.now += 1;
        let mut due = mem::take(self.bucket(0));
        for (id, timer) in due.drain(..) {
            self.ring(id, timer);
        }
        *self.bucket(0) = due;
        self.read_events();
    }

    #[inline]
    fn can_strike(&self, actor: usize) -> bool {
        self.fighter(self.ids[actor])
            .can_cast(Spell::Strike, self.now)
    }

    #[inline]
    fn speed(&self, actor: usize) -> f32 {
        self.fighter(self.ids[actor]).get(Stat::Speed)
    }

    fn state(&self, actor: usize) -> [f32; 5] {
        let fighter = self.fighter(self.ids[actor]);
        [
            fighter.get(Stat::Health),
            fighter.get(Stat::Shield),
            fighter.get(Stat::Mana),
            fighter.is(Status::Burning).into(),
            fighter.is(Status::Casting).into(),
        ]
    }

    fn take_heard(&mut self) -> Heard {
        mem::take(&mut self.heard)
    }
}
