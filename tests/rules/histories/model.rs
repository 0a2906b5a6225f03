//! The rules at their most naive: one list of effects, no timers, no indexes and nothing cached.

use gas_core::{ModifierOp, Overflow, Resume, StackDuration, StackExpiry};

use super::script::*;

struct Actor {
    alive: bool,
    bases: [f32; 2],
    loose: [u32; LOOSE],
}

#[derive(Clone)]
pub struct Instance<'a> {
    pub id: usize,
    pub target: usize,
    pub stacks: u32,
    pub on: bool,
    /// When it ends, or when each stack does, soonest first.
    pub ends: Vec<u32>,
    effect: usize,
    def: &'a Def,
    source: usize,
    level: f32,
    /// The source's might when it was applied, and when the source went.
    might: f32,
    last_might: f32,
    next: u32,
    /// The target's tags when it last answered to them. It does so after the change that moved them.
    seen: [bool; TAGS],
}

impl<'a> Instance<'a> {
    fn lasting(&self) -> &'a Lasting {
        self.def.lasting.as_ref().unwrap()
    }
}

#[derive(Debug, PartialEq)]
pub enum No {
    Immune,
    Requirement,
    RemovalTags,
    Denied,
    Cleared,
    Stale,
}

#[derive(Default)]
pub struct Model<'a> {
    pub now: u32,
    pub instances: Vec<Instance<'a>>,
    actors: Vec<Actor>,
    made: usize,
}

fn bounded(attribute: usize, value: f32) -> f32 {
    match attribute {
        MIGHT => value.clamp(-500.0, 500.0),
        WARD => value.clamp(0.0, 300.0),
        _ => value,
    }
}

fn divided(value: f32, divisor: f32) -> f32 {
    value / if divisor.abs() < 1e-6 { 1.0 } else { divisor }
}

impl<'a> Model<'a> {
    pub fn spawn(&mut self) -> usize {
        self.actors.push(Actor {
            alive: true,
            bases: [10.0, 100.0],
            loose: [0; LOOSE],
        });
        self.actors.len() - 1
    }

    fn active(&self, actor: usize) -> impl Iterator<Item = &Instance<'a>> {
        self.instances
            .iter()
            .filter(move |it| it.target == actor && it.on)
    }

    pub fn count(&self, actor: usize, tag: usize) -> u32 {
        let granted = self
            .active(actor)
            .filter(|it| it.lasting().grants == Some(tag));
        granted.count() as u32 + self.actors[actor].loose.get(tag).unwrap_or(&0)
    }

    fn has(&self, actor: usize, tag: usize) -> bool {
        self.count(actor, tag) > 0
    }

    fn tags(&self, actor: usize) -> [bool; TAGS] {
        std::array::from_fn(|tag| self.has(actor, tag))
    }

    pub fn base(&self, actor: usize, attribute: usize) -> f32 {
        match attribute {
            TOTAL => self.current(actor, MIGHT) + self.current(actor, WARD),
            _ => self.actors[actor].bases[attribute],
        }
    }

    /// The changes of an instance whose conditions pass, with their magnitudes.
    fn changes(
        &self,
        it: &Instance<'a>,
        wanted: impl Fn(&Change) -> bool,
    ) -> Vec<(&'a Change, f32)> {
        let magnitude = |change: &Change| {
            let one = match change.amount {
                Amount::Fixed(value) => value,
                Amount::Level => it.level,
                Amount::SourceMight { live: true } if self.actors[it.source].alive => {
                    self.current(it.source, MIGHT)
                }
                Amount::SourceMight { live: true } => it.last_might,
                Amount::SourceMight { live: false } => it.might,
            };
            match change.op {
                _ if it.stacks == 1 => one,
                ModifierOp::Override => one,
                ModifierOp::Add | ModifierOp::AddFinal => one * it.stacks as f32,
                ModifierOp::MultiplyCompound => (0..it.stacks).map(|_| one).product(),
                _ => 1.0 + (one - 1.0) * it.stacks as f32,
            }
        };
        let passes =
            |change: &&Change| wanted(change) && change.if_tag.is_none_or(|tag| it.seen[tag]);
        it.def
            .changes
            .iter()
            .filter(passes)
            .map(|change| (change, magnitude(change)))
            .collect()
    }

    pub fn current(&self, actor: usize, attribute: usize) -> f32 {
        let mut all: Vec<_> = self
            .active(actor)
            .filter(|it| it.lasting().period.is_none())
            .flat_map(|it| self.changes(it, |change| change.attribute == attribute))
            .collect();
        all.sort_by_key(|(change, _)| change.channel);
        let worst = all
            .iter()
            .filter(|(change, _)| change.grouped)
            .fold(0.0, |worst, (_, m)| m.abs().max(worst));
        let mut taken = false;
        all.retain(|(change, m)| {
            !change.grouped || (m.abs() == worst && !std::mem::replace(&mut taken, true))
        });

        let mut value = self.base(actor, attribute);
        for channel in all.chunk_by(|a, b| a.0.channel == b.0.channel) {
            let of = |op| {
                channel
                    .iter()
                    .filter(move |(change, _)| change.op == op)
                    .map(|&(_, m)| m)
            };
            let additive = |op| of(op).fold(1.0, |sum, m| sum + (m - 1.0));
            let scaled =
                (value + of(ModifierOp::Add).sum::<f32>()) * additive(ModifierOp::MultiplyAdditive);
            let result = divided(scaled, additive(ModifierOp::DivideAdditive))
                * of(ModifierOp::MultiplyCompound).product::<f32>()
                + of(ModifierOp::AddFinal).sum::<f32>();
            value = of(ModifierOp::Override).next_back().unwrap_or(result);
        }
        bounded(attribute, value)
    }

    pub fn set_base(&mut self, actor: usize, attribute: usize, value: f32) {
        self.actors[actor].bases[attribute] = bounded(attribute, value);
    }

    fn execute(&mut self, it: &Instance<'a>) {
        let it = &Instance {
            seen: self.tags(it.target),
            ..it.clone()
        };
        for (change, m) in self.changes(it, |_| true) {
            let base = self.base(it.target, change.attribute);
            let new = match change.op {
                ModifierOp::Override => m,
                ModifierOp::Add | ModifierOp::AddFinal => base + m,
                ModifierOp::DivideAdditive => divided(base, m),
                _ => base * m,
            };
            self.set_base(it.target, change.attribute, new);
        }
    }

    fn should_be_on(&self, it: &Instance) -> bool {
        it.lasting()
            .ongoing
            .is_none_or(|(tag, held)| self.has(it.target, tag) == held)
    }

    fn should_go(&self, it: &Instance) -> bool {
        it.lasting()
            .removed_by
            .is_some_and(|tag| self.has(it.target, tag))
    }

    /// Visits every instance, oldest first, until none answers to its target's tags any more.
    pub fn settle(&mut self) {
        let (mut i, mut again) = (0, false);
        while let Some(it) = self.instances.get(i) {
            if self.should_go(it) {
                self.instances.remove(i);
                again = true;
                continue;
            }
            let target = it.target;
            if self.should_be_on(it) != it.on {
                self.switch(i);
                again = true;
            }
            self.instances[i].seen = self.tags(target);
            i += 1;
        }
        if again {
            self.settle();
        }
    }

    fn switch(&mut self, i: usize) {
        let it = &mut self.instances[i];
        it.on = !it.on;
        let Some(period) = it.lasting().period.as_ref().filter(|_| it.on) else {
            return;
        };
        if period.resume != Resume::Keep {
            it.next = self.now;
        }
        while it.next <= self.now {
            it.next += period.length;
        }
        if period.resume == Resume::Execute {
            self.execute(&self.instances[i].clone());
        }
    }

    /// Gives the id of the instance that it made or joined, if it lasts.
    pub fn apply(
        &mut self,
        (effect, def): (usize, &'a Def),
        source: usize,
        target: usize,
        level: f32,
    ) -> Result<Option<usize>, No> {
        if self
            .active(target)
            .any(|it| it.lasting().immune_to == Some(effect))
        {
            return Err(No::Immune);
        }
        if def.requires.is_some_and(|tag| !self.has(target, tag)) {
            return Err(No::Requirement);
        }
        let might = self.current(source, MIGHT);
        let mut new = Instance {
            id: self.made,
            target,
            stacks: 1,
            on: true,
            ends: Vec::new(),
            effect,
            def,
            source,
            level,
            might,
            last_might: 0.0,
            next: 0,
            seen: self.tags(target),
        };
        let Some(lasting) = &def.lasting else {
            self.execute(&new);
            return Ok(None);
        };
        if self.should_go(&new) {
            return Err(No::RemovalTags);
        }
        new.on = self.should_be_on(&new);
        new.ends
            .extend(lasting.duration.map(|length| self.now + length));
        new.next = lasting
            .period
            .as_ref()
            .map_or(u32::MAX, |period| self.now + period.length);
        if let Some(stack) = &lasting.stack {
            let same = |it: &Instance| {
                (it.effect, it.target) == (effect, target)
                    && (!stack.by_source || it.source == source)
            };
            if let Some(i) = self.instances.iter().position(same) {
                return self.join(i, stack, new).map(Some);
            }
        }
        self.made += 1;
        self.instances.push(new.clone());
        if new.on
            && lasting
                .period
                .as_ref()
                .is_some_and(|period| period.on_apply)
        {
            self.execute(&new);
        }
        Ok(Some(new.id))
    }

    fn join(&mut self, i: usize, stack: &Stack, new: Instance<'a>) -> Result<usize, No> {
        let it = &mut self.instances[i];
        match (it.stacks == stack.limit, stack.overflow) {
            (false, _) => it.stacks += 1,
            (true, Overflow::Allow) => {}
            (true, Overflow::Deny) => return Err(No::Denied),
            (true, _) => {
                self.instances.remove(i);
                return Err(No::Cleared);
            }
        }
        (it.source, it.level, it.might) = (new.source, new.level, new.might);
        if stack.reset_period {
            it.next = new.next;
        }
        match (new.ends.first(), stack.expiry, stack.duration) {
            (Some(&end), StackExpiry::Independent, _) => it.ends.push(end),
            (Some(&end), _, StackDuration::Refresh) => it.ends[0] = end,
            (Some(&end), _, StackDuration::Extend) => it.ends[0] += end - self.now,
            _ => {}
        }
        it.ends
            .drain(..it.ends.len().saturating_sub(it.stacks as usize));
        Ok(it.id)
    }

    pub fn remove(&mut self, id: usize, stacks: u32) -> Result<(), No> {
        let it = self
            .instances
            .iter_mut()
            .find(|it| it.id == id)
            .ok_or(No::Stale)?;
        it.stacks = it.stacks.saturating_sub(stacks);
        it.ends
            .drain(..it.ends.len().saturating_sub(it.stacks as usize));
        self.instances.retain(|it| it.stacks > 0);
        Ok(())
    }

    pub fn tag(&mut self, actor: usize, tag: usize, add: bool) {
        let count = &mut self.actors[actor].loose[tag];
        *count = if add {
            *count + 1
        } else {
            count.saturating_sub(1)
        };
    }

    pub fn despawn(&mut self, actor: usize) {
        let might = self.current(actor, MIGHT);
        self.actors[actor].alive = false;
        self.instances.retain(|it| {
            it.target != actor && !(it.source == actor && it.lasting().ends_with_source)
        });
        for it in self.instances.iter_mut().filter(|it| it.source == actor) {
            it.last_might = might;
        }
    }

    pub fn tick(&mut self) {
        self.now += TICK;
        let now = self.now;
        let beats = |it: &Instance| {
            it.on && it.next <= now && it.ends.last().is_none_or(|&end| it.next <= end)
        };
        let expires = |it: &Instance| it.ends.first().is_some_and(|&end| end <= now);
        loop {
            if let Some(it) = self.instances.iter_mut().find(|it| beats(it)) {
                it.next += it.lasting().period.as_ref().unwrap().length;
                let it = it.clone();
                self.execute(&it);
            } else if let Some(it) = self.instances.iter_mut().find(|it| expires(it)) {
                let lasting = it.lasting();
                let (lost, restarts) = match lasting.stack.as_ref().map(|stack| stack.expiry) {
                    Some(StackExpiry::Restart) => (0, true),
                    Some(StackExpiry::RemoveOne) => (1, true),
                    Some(StackExpiry::Independent) => (1, false),
                    _ => (u32::MAX, false),
                };
                if restarts {
                    it.ends[0] += lasting.duration.unwrap();
                }
                let id = it.id;
                self.remove(id, lost).unwrap();
                self.settle();
            } else {
                return;
            }
        }
    }
}
