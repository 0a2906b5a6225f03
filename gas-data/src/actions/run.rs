//! The ability that runs a [`Program`]: each of its steps goes on from one site, until the next wait.

use gas_core::__private::script::Formula;
use gas_core::__private::{Arg, Steps};
use gas_core::task::{Locate, Motion, MotionEnd, Task};
use gas_core::{
    Ability, AbilityDef, AbilityId, AbilityResult, ActorId, Cue, Error, GameplayEvent, Grant,
    Interval, MontageSignal, Play, Removal, Span, Spec, Step, TargetData, Targets, secs, ticks,
};
use serde::{Deserialize, Serialize};

use super::numbers::{InStep, Numbers};
use super::{
    ActionCx, Application, Arguments, Awaited, Call, Find, Gift, Instruction, Path, Playing,
    Program, Time, Wait, Who,
};
use crate::define::Chain;
use crate::limits::{
    ABILITY_WAITS, ACTIONS_AT_ONCE, ACTIONS_PER_TICK, LOOP_TIMES, RUNNING_ABILITIES,
};

/// So many operations of formulas count as one action.
const OPERATIONS_PER_ACTION: usize = 32;

/// The steps are `wait000`, `wait001` and so on, since the name of a step must be static.
static STEP_NAMES: [&str; ABILITY_WAITS] = {
    static BYTES: [[u8; 7]; ABILITY_WAITS] = {
        let (mut all, mut i) = ([*b"wait000"; ABILITY_WAITS], 0);
        while i < ABILITY_WAITS {
            all[i][4] += (i / 100) as u8;
            all[i][5] += (i / 10 % 10) as u8;
            all[i][6] += (i % 10) as u8;
            i += 1;
        }
        all
    };
    let (mut names, mut i) = ([""; ABILITY_WAITS], 0);
    while i < ABILITY_WAITS {
        if let Ok(name) = std::str::from_utf8(&BYTES[i]) {
            names[i] = name;
        }
        i += 1;
    }
    names
};

static STEPS: [Step<DataAbility, fn()>; ABILITY_WAITS] = {
    let (mut steps, mut i) = ([Step::__new(""); ABILITY_WAITS], 0);
    while i < ABILITY_WAITS {
        steps[i] = Step::__new(STEP_NAMES[i]);
        i += 1;
    }
    steps
};

/// The state of an ability that is written in data. A game meets it only in [`ActionCx`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DataAbility {
    /// The values that its grant gives, by key.
    pub(super) given: Vec<(u64, f32)>,
    /// The rest belongs to one activation. This is the outline of the actions that it started under.
    pub(super) outline: u64,
    pub(super) set: Vec<(u64, f32)>,
    counters: Vec<u32>,
    lists: Vec<TargetData>,
    target: TargetData,
    instigator: Option<ActorId>,
    magnitude: Option<f32>,
}

impl DataAbility {
    /// A grant with values of its own.
    pub(crate) fn grant(ability: AbilityId, given: Vec<(u64, f32)>) -> Grant {
        Grant::configured(Self {
            given,
            ..Self::default()
        })
        .__of(ability)
    }

    fn hear(&mut self, event: Option<&GameplayEvent>) {
        (self.instigator, self.magnitude) = (
            event.and_then(GameplayEvent::instigator),
            event.map(GameplayEvent::magnitude),
        );
    }
}

impl Ability for DataAbility {
    const ID: AbilityId = AbilityId::new("a data ability");

    fn definition() -> AbilityDef {
        AbilityDef::new()
    }
}

impl Steps for DataAbility {
    const STEPS: &[&str] = &STEP_NAMES;
    const __CHECKS: bool = false;
    const __ENDS: bool = false;

    fn activate(this: &mut Self, cx: &mut ActionCx<'_>) -> AbilityResult {
        (this.outline, this.target) = (0, cx.target());
        this.hear(cx.event());
        this.set.clear();
        this.counters.clear();
        this.lists.clear();
        let mut runner = Runner::new(this, cx)?;
        runner.state.outline = runner.program.outline;
        runner.run(0)
    }

    fn resume(this: &mut Self, cx: &mut ActionCx<'_>, step: usize, arg: Arg<'_>) -> AbilityResult {
        let mut runner = Runner::new(this, cx)?;
        match runner.receive(step, arg)? {
            Some(next) => runner.run(next),
            None => Ok(()),
        }
    }
}

struct Runner<'r, 'a> {
    program: &'a Program,
    state: &'r mut DataAbility,
    cx: &'r mut ActionCx<'a>,
    /// The instruction that is running, and the work of this step so far, in operations.
    at: usize,
    work: usize,
    /// How many reactions there were when the last action began. Each that an action sets off counts as another.
    reactions: usize,
}

impl<'r, 'a> Runner<'r, 'a> {
    fn new(state: &'r mut DataAbility, cx: &'r mut ActionCx<'a>) -> Result<Self, Error> {
        let program: &Program = cx
            .__program()
            .ok_or_else(|| Error::custom("a `DataAbility` comes only from a data file"))?;
        state.counters.resize(program.counters, 0);
        state.lists.resize(program.lists, TargetData::new());
        let limit = if cx.__spend(0) > ACTIONS_PER_TICK {
            format!("{ACTIONS_PER_TICK} actions in one tick")
        } else if cx.__running() > RUNNING_ABILITIES {
            format!("{RUNNING_ABILITIES} abilities running on one actor")
        } else {
            return Ok(Self {
                program,
                state,
                reactions: cx.__reactions(),
                cx,
                at: 0,
                work: 0,
            });
        };
        Err(Error::custom(format!(
            "`{}` is over the limit of {limit}",
            cx.__name()
        )))
    }

    /// Takes what a wait gave, and says where to go on.
    fn receive(&mut self, step: usize, arg: Arg<'_>) -> Result<Option<usize>, Error> {
        let site = &self.program.sites[step];
        let mut went_well = true;
        match site.gift {
            Gift::Nothing => {}
            Gift::Seconds(value) => self.set(value, arg.take::<Interval>()?.secs()),
            Gift::Target => self.state.target = arg.take()?,
            Gift::Event(list) => {
                let event: GameplayEvent = arg.take()?;
                self.state.hear(Some(&event));
                list.into_iter()
                    .for_each(|list| self.state.lists[list] = event.target().clone());
            }
            Gift::Answer => went_well = arg.take()?,
            Gift::MotionEnd => went_well = arg.take::<MotionEnd>()? == MotionEnd::Finished,
            Gift::Signal(ref notifies) => match arg.take()? {
                MontageSignal::Notify(tag) | MontageSignal::WindowOpened(tag) => {
                    return Ok(notifies
                        .iter()
                        .find(|notify| self.cx.schema().satisfies(tag, notify.0))
                        .map(|notify| notify.1));
                }
                signal if signal.is_end() => went_well = signal == MontageSignal::Completed,
                _ => return Ok(None),
            },
        }
        Ok(Some(if went_well { site.next } else { site.otherwise }))
    }

    fn run(&mut self, from: usize) -> AbilityResult {
        self.at = from;
        let result = loop {
            match self.perform(&self.program.instructions[self.at]) {
                Ok(Some(next)) => self.at = next,
                other => break other.map(drop),
            }
        };
        self.cx.__spend(
            self.work / OPERATIONS_PER_ACTION
                + self.cx.__reactions().saturating_sub(self.reactions),
        );
        result.map_err(|error| match error {
            Error::Custom { message, .. } => Error::custom(format!("{}: {message}", self.place())),
            other => other,
        })
    }

    fn place(&self) -> String {
        format!("`{}` at {}", self.cx.__name(), self.program.places[self.at])
    }

    fn count_action(&mut self) -> AbilityResult {
        let before = std::mem::replace(&mut self.reactions, self.cx.__reactions());
        self.work += OPERATIONS_PER_ACTION * (1 + self.reactions.saturating_sub(before));
        if self.work > ACTIONS_AT_ONCE * OPERATIONS_PER_ACTION {
            return Err(Error::custom(format!(
                "it is over the limit of {ACTIONS_AT_ONCE} actions without a wait"
            )));
        }
        Ok(())
    }

    /// Does one instruction, and gives the next, unless the step is over.
    fn perform(&mut self, instruction: &Instruction) -> Result<Option<usize>, Error> {
        match *instruction {
            Instruction::Goto(to) => return Ok(Some(to)),
            Instruction::Stop => return Ok(None),
            _ => self.count_action()?,
        }
        match *instruction {
            Instruction::Commit {
                cost: true,
                cooldown: true,
            } => self.cx.commit()?,
            Instruction::Commit { cost: true, .. } => self.cx.commit_cost()?,
            Instruction::Commit { .. } => self.cx.commit_cooldown()?,
            Instruction::Apply(ref application, to) => {
                self.for_each(to, |this, actor, hit, target| {
                    let spec = this.spec(application, target)?.each(hit, Spec::with_hit);
                    this.cx.apply(spec, actor).map(drop)
                })?
            }
            Instruction::Remove {
                ref query,
                to,
                source,
                ref stacks,
            } => self.for_each(to, |this, actor, _, target| {
                let stacks = stacks
                    .as_ref()
                    .map(|stacks| this.number(stacks, target))
                    .transpose()?;
                let sources = source.map(|source| this.actors(source).actor());
                if sources == Some(None) || stacks.is_some_and(|stacks| stacks < 1.0) {
                    return Ok(());
                }
                let query = (**query)
                    .clone()
                    .each(sources.flatten(), |query, source| query.source(source));
                match this.cx.remove_effects_with(
                    actor,
                    query,
                    Removal::new().each(stacks.map(|it| it as u32), Removal::stacks),
                ) {
                    Ok(_) | Err(Error::StaleActor { .. }) => Ok(()),
                    Err(error) => Err(error),
                }
            })?,
            Instruction::Set { value, ref to } => {
                let number = self.own_number(to)?;
                self.set(value, number);
            }
            Instruction::Send {
                event,
                to,
                target: about,
                ref magnitude,
            } => self.for_each(to, |this, actor, _, target| {
                let magnitude = magnitude
                    .as_ref()
                    .map(|magnitude| this.number(magnitude, target))
                    .transpose()?;
                let event =
                    GameplayEvent::new(event).each(magnitude, GameplayEvent::with_magnitude);
                this.cx.send_event(
                    actor,
                    event.each(
                        about.map(|about| this.actors(about)),
                        GameplayEvent::with_target,
                    ),
                )
            })?,
            Instruction::Cue {
                cue,
                to,
                ref magnitude,
                lasting,
            } => self.for_each(to, |this, actor, hit, target| {
                let magnitude = magnitude
                    .as_ref()
                    .map(|magnitude| this.number(magnitude, target))
                    .transpose()?;
                let cue = Cue::new(cue)
                    .each(magnitude, Cue::with_magnitude)
                    .each(hit.map(|hit| hit.point), Cue::with_location);
                if lasting {
                    this.cx.add_cue(cue).map(drop)
                } else {
                    this.cx.fire_cue_on(actor, cue)
                }
            })?,
            Instruction::Activate(ability) => {
                let target = Some(self.state.target.clone()).filter(|target| !target.is_empty());
                self.cx
                    .__activate(ability, target.map(GameplayEvent::from))?;
            }
            Instruction::Play(ref playing) => {
                let play = self.play(playing)?;
                self.cx.play_montage(play).map(drop)?;
            }
            Instruction::JumpToSection(ref section) => self.cx.jump_to_section(section)?,
            Instruction::Spawn { ref call, shared } => {
                let what = self.arguments(call)?;
                if shared {
                    self.cx.spawn_shared(&what)
                } else {
                    self.cx.spawn(&what)
                }
                .map(drop)?;
            }
            Instruction::Summon {
                ref bundles,
                list,
                ends_with_ability,
            } => {
                let pet = self
                    .cx
                    .summon()
                    .each(bundles, |pet, &bundle| pet.bundle(bundle))
                    .ends_with_master();
                let pet = pet
                    .when(ends_with_ability, |pet| pet.ends_with_ability())
                    .id()?;
                list.into_iter()
                    .for_each(|list| self.state.lists[list] = pet.into_iter().collect());
            }
            Instruction::Find {
                ref call,
                list,
                count,
            } => {
                let find = Find {
                    owner: self.cx.owner_id(),
                    arguments: self.arguments(call)?,
                };
                let found = self.cx.ask(find)?;
                count
                    .into_iter()
                    .for_each(|count| self.set(count, found.actors().count() as f32));
                self.state.lists[list] = found;
            }
            Instruction::Call(ref call, action) => {
                let arguments = self.arguments(call)?;
                action.ok_or_else(|| {
                    Error::custom(format!("the action `{}` is only in the game", call.name))
                })?(self.cx, &arguments)?;
            }
            Instruction::Wait(ref waits) => {
                return waits
                    .iter()
                    .try_for_each(|wait| self.wait(wait, waits.len() > 1))
                    .map(|()| None);
            }
            Instruction::Stay => {
                self.cx.stay();
                return Ok(None);
            }
            Instruction::GotoUnless(ref test, to) if self.own_number(test)? == 0.0 => {
                return Ok(Some(to));
            }
            Instruction::StartCount { counter, ref times } => {
                let times = self.own_number(times)?;
                if times > LOOP_TIMES as f32 {
                    return Err(Error::custom(format!(
                        "a loop of {times} times is over the limit of {LOOP_TIMES}"
                    )));
                }
                self.state.counters[counter] = times as u32;
            }
            Instruction::Count { counter, done } => {
                match self.state.counters[counter].checked_sub(1) {
                    Some(left) => self.state.counters[counter] = left,
                    None => return Ok(Some(done)),
                }
            }
            Instruction::End => return self.cx.end().map(|()| None),
            Instruction::Cancel => return self.cx.cancel().map(|()| None),
            Instruction::GotoUnless(..) | Instruction::Goto(_) | Instruction::Stop => {}
        }
        Ok(Some(self.at + 1))
    }

    fn actors(&self, who: Who) -> TargetData {
        match who {
            Who::Owner => self.cx.owner_id().into(),
            Who::Target => self.state.target.clone(),
            Who::Instigator => self.state.instigator.into_iter().collect(),
            Who::Named(list) => self.state.lists[list].clone(),
        }
    }

    /// Acts on each actor, with where it was hit and whom formulas read as `target`.
    fn for_each(
        &mut self,
        who: Who,
        mut act: impl FnMut(&mut Self, ActorId, Option<gas_core::Hit>, Option<ActorId>) -> AbilityResult,
    ) -> AbilityResult {
        let one = match who {
            Who::Owner => Some(self.cx.owner_id()),
            Who::Instigator => self.state.instigator,
            Who::Target | Who::Named(_) => {
                return self.actors(who).targets().enumerate().try_for_each(
                    |(index, (actor, hit))| {
                        if index > 0 {
                            self.count_action()?;
                        }
                        act(self, actor, hit, Some(actor))
                    },
                );
            }
        };
        one.map_or(Ok(()), |actor| {
            act(self, actor, None, self.state.target.actor())
        })
    }

    #[inline]
    fn number(&mut self, formula: &Formula, target: Option<ActorId>) -> Result<f32, Error> {
        if let Some(constant) = formula.constant() {
            return Ok(constant);
        }
        let world = InStep {
            cx: self.cx,
            target,
            magnitude: self.state.magnitude,
        };
        let mut work = formula.size();
        let number = formula.evaluate(&mut Numbers {
            program: self.program,
            state: self.state,
            world,
            work: &mut work,
        })?;
        self.work += work - work % OPERATIONS_PER_ACTION;
        if !number.is_finite() {
            return Err(Error::__not_finite(format!(
                "`{formula}` in {}",
                self.place()
            )));
        }
        Ok(number)
    }

    /// A number for the ability's own target.
    fn own_number(&mut self, formula: &Formula) -> Result<f32, Error> {
        self.number(formula, self.state.target.actor())
    }

    fn set(&mut self, value: usize, number: f32) {
        let key = self.program.values[value].key;
        match self.state.set.iter_mut().find(|set| set.0 == key) {
            Some(set) => set.1 = number,
            None => self.state.set.push((key, number)),
        }
    }

    fn span(&mut self, time: &Time, target: Option<ActorId>) -> Result<Span, Error> {
        Ok(match time {
            Time::Fixed(span) => *span,
            Time::Seconds(formula) => secs(self.number(formula, target)?.into()),
            Time::Ticks(formula) => ticks(self.number(formula, target)?.into()),
        })
    }

    fn spec(&mut self, application: &Application, target: Option<ActorId>) -> Result<Spec, Error> {
        let mut spec = Spec::new(application.effect);
        if let Some(level) = &application.level {
            spec = spec.with_level(self.number(level, target)?);
        }
        if let Some(stacks) = &application.stacks {
            spec = spec.with_stacks(self.number(stacks, target)? as u32);
        }
        for (tag, value) in &application.values {
            spec = spec.with_value(*tag, self.number(value, target)?);
        }
        if let Some(duration) = &application.duration {
            spec = spec.with_duration(self.span(duration, target)?);
        }
        if let Some(period) = &application.period {
            spec = spec.with_period(self.span(period, target)?);
        }
        Ok(spec
            .each(application.tags.iter().copied(), Spec::with_tag)
            .each(application.source_object, Spec::with_source_object))
    }

    fn arguments(&mut self, call: &Call) -> Result<Arguments, Error> {
        let values = call
            .values
            .iter()
            .map(|(name, value)| Ok((name.clone(), self.own_number(value)?)));
        Ok(Arguments {
            values: values.collect::<Result<_, Error>>()?,
            name: call.name.clone(),
            target: self.actors(call.to),
        })
    }

    fn play(&mut self, playing: &Playing) -> Result<Play, Error> {
        let rate = playing
            .rate
            .as_ref()
            .map(|rate| self.own_number(rate))
            .transpose()?;
        Ok(Play::new(playing.montage)
            .slot(playing.slot)
            .each(rate, Play::rate)
            .each(playing.section.as_deref(), Play::section))
    }

    fn motion(&mut self, path: &Path, span: Span) -> Result<Motion, Error> {
        let mut vector = |[x, y, z]: &[Formula; 3]| {
            Ok::<_, Error>([
                self.own_number(x)?,
                self.own_number(y)?,
                self.own_number(z)?,
            ])
        };
        Ok(match path {
            Path::Velocity(velocity) => Motion::force(vector(velocity)?, span),
            Path::Jump { across, peak } => Motion::jump(vector(across)?, vector(peak)?, span),
            Path::To(who, speed) => {
                let target = self.actors(*who);
                let goal = match (target.point(), target.actor()) {
                    (Some(point), _) => point,
                    (None, Some(actor)) => self.cx.ask(Locate::__new(actor))?,
                    (None, None) => return Err(Error::custom("it has nowhere to move to")),
                };
                match speed {
                    Some(speed) => Motion::radial(goal, -self.own_number(speed)?, span),
                    None => Motion::move_to(goal, span),
                }
            }
        })
    }

    fn wait(&mut self, wait: &Wait, racing: bool) -> AbilityResult {
        let target = self.state.target.actor();
        let timeout = wait
            .timeout
            .as_ref()
            .map(|(time, site)| Ok::<_, Error>((self.span(time, target)?, *site)))
            .transpose()?;
        if let (Gift::Seconds(value), Some((span, _))) =
            (&self.program.sites[wait.site].gift, timeout)
        {
            self.set(*value, self.cx.interval(span)?.secs());
        }
        let way = (wait.site, timeout, racing);
        match &wait.what {
            Awaited::Time(time) => {
                let span = self.span(time, target)?;
                start(self.cx.wait_delay(span), way);
            }
            Awaited::Event(tag) => start(self.cx.wait_event(*tag), way),
            Awaited::Press => start(self.cx.wait_press(), way),
            Awaited::Release => start(self.cx.wait_release(), way),
            Awaited::Target { confirmed } => start(
                self.cx
                    .wait_target()
                    .when(*confirmed, |wait| wait.after_confirm()),
                way,
            ),
            Awaited::Confirm => start(self.cx.wait_confirm(), way),
            Awaited::Montage(playing) => {
                let play = self.play(playing)?;
                start(self.cx.wait_montage(play), way);
            }
            Awaited::Motion(path, time) => {
                let span = self.span(time, target)?;
                let motion = self.motion(path, span)?;
                start(self.cx.wait_motion(motion), way);
            }
        }
        Ok(())
    }
}

fn start<T: Task>(
    wait: gas_core::task::Wait<'_, '_, DataAbility, T>,
    (site, timeout, racing): (usize, Option<(Span, usize)>, bool),
) {
    wait.when(racing, |wait| wait.racing())
        .each(timeout, |wait, (after, site)| {
            wait.timeout(after, STEPS[site])
        })
        .then(STEPS[site]);
}
