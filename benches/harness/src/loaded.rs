//! Actors as a game has them, and the script that they play.
//!
//! Each has three attribute sets, five lasting effects, six grants and a passive that waits.

pub mod rules;

use std::hint::black_box;

use crate::{ACTORS, Digest, Sample, Side, scatter, time};
use rules::{BURN_PERIOD, BURN_TIME, COOLDOWN, SWEEP, WIND_UP};

/// One side's implementation of the [`rules`]. Each call reads its events before it returns.
pub trait Game: 'static {
    /// A game with no actors, and room for the handles of [`ACTORS`].
    fn new() -> Self;
    /// Adds the next actor, with all that it carries.
    fn spawn(&mut self);
    /// Deals [`rules::damage`] to the target's shield and then its health, with a cue.
    fn hit(&mut self, source: usize, target: usize);
    /// Sets the target alight, or adds a stack and renews the duration.
    fn burn(&mut self, source: usize, target: usize);
    /// Activates the ability that pays, winds up and then hits.
    fn strike(&mut self, source: usize, target: usize);
    /// Activates an ability that pays and ends.
    fn blink(&mut self, actor: usize);
    /// Advances time by one tick.
    fn tick(&mut self);
    /// Whether [`strike`](Self::strike) would start.
    fn can_strike(&self, actor: usize) -> bool;
    /// The actor's current speed.
    fn speed(&self, actor: usize) -> f32;
    /// Health, shield and mana, then 1 or 0 for burning and for casting.
    fn state(&self, actor: usize) -> [f32; 5];
    /// The events read since the last call.
    fn take_heard(&mut self) -> Heard;
}

/// Counts of the events that both sides give.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heard {
    /// An attribute changed.
    pub changes: u32,
    /// An actor began or ceased to burn or to cast.
    pub tags: u32,
    /// A cue was to be shown.
    pub cues: u32,
}

/// Something that happens once to every actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It is hit.
    Hit,
    /// It catches fire.
    Ignite,
    /// Its burn gains a stack.
    Restack,
    /// Its burn deals damage.
    Period,
    /// Its burn ends.
    Expiry,
    /// It is asked whether it can strike, and it can.
    Ready,
    /// It starts a strike.
    WindUp,
    /// Its strike hits.
    Land,
    /// It is asked whether it can strike, during the cooldown.
    Cooling,
    /// The strike's cooldown ends.
    Cooled,
    /// Its speed is read.
    Read,
    /// It blinks.
    Blink,
    /// The blink's cooldown ends.
    Rest,
}

/// Runs of steps, each of which leaves no timer running and so can be repeated.
const SCRIPT: [&[Step]; 5] = {
    use Step::*;
    [
        &[Hit],
        &[Ignite, Restack, Period, Expiry],
        &[Ready, WindUp, Land, Cooling, Cooled],
        &[Read],
        &[Blink, Rest],
    ]
};

/// Plays the whole script once. A pass then repeats the run that has the `timed` steps.
///
/// # Panics
///
/// If no one run has them all.
pub fn side<G: Game>(timed: &'static [Step]) -> Side {
    let run = SCRIPT
        .into_iter()
        .find(|run| timed.iter().all(|step| run.contains(step)))
        .expect("the timed steps belong to one run");
    let (mut game, pairs) = (G::new(), pairs());
    (0..ACTORS).for_each(|_| game.spawn());
    play_script(&mut game, &pairs);
    game.take_heard();
    Box::new(move || {
        let mut sample = Sample::new(0.0);
        for step in run {
            let mut answers = 0;
            let nanos = time(|| answers = play(black_box(&mut game), *step, &pairs));
            if timed.contains(step) {
                sample.cost += nanos / ACTORS as f64;
            }
            sample.result.add(answers);
            observe(&mut game, &mut sample.result);
        }
        sample
    })
}

/// When an actor's heap is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    /// As it was spawned.
    Fresh,
    /// After the whole script.
    Played,
}

/// [`heap`](crate::heap) or [`heap_blocks`](crate::heap_blocks).
pub type Counter = fn(usize, &mut dyn FnMut()) -> Sample;

/// The heap for one actor, with its share of the world's own lists.
pub fn memory<G: Game>(age: Age, count: Counter) -> Side {
    let pairs = pairs();
    Box::new(move || {
        let mut game = G::new();
        let mut sample = count(ACTORS, &mut || {
            (0..ACTORS).for_each(|_| game.spawn());
            // Only gas gives events for spawning.
            game.take_heard();
            if age == Age::Played {
                play_script(&mut game, &pairs);
            }
        });
        observe(&mut game, &mut sample.result);
        sample
    })
}

fn play_script(game: &mut impl Game, pairs: &[(usize, usize)]) {
    for &step in SCRIPT.into_iter().flatten() {
        play(game, step, pairs);
    }
}

/// Returns the sum of the answers, if the step is a question.
fn play<G: Game>(game: &mut G, step: Step, pairs: &[(usize, usize)]) -> u64 {
    match step {
        Step::Hit => sweep(game, pairs, G::hit),
        Step::Ignite | Step::Restack => sweep(game, pairs, G::burn),
        Step::WindUp => sweep(game, pairs, G::strike),
        Step::Blink => sweep(game, pairs, |game, actor, _| game.blink(actor)),
        // Each wait ends as the last actor's timer fires. Restacking took a sweep, and renewed
        // the duration but not the period.
        Step::Period => wait(game, BURN_PERIOD - SWEEP),
        Step::Expiry => wait(game, BURN_TIME - (BURN_PERIOD - SWEEP)),
        Step::Land => wait(game, WIND_UP),
        Step::Cooled => wait(game, COOLDOWN - WIND_UP),
        Step::Rest => wait(game, COOLDOWN),
        Step::Ready | Step::Cooling => return ask(|actor| game.can_strike(actor).into()),
        Step::Read => return ask(|actor| game.speed(actor).to_bits()),
    }
    0
}

fn sweep<G: Game>(game: &mut G, pairs: &[(usize, usize)], act: impl Fn(&mut G, usize, usize)) {
    for this_tick in pairs.chunks(ACTORS / SWEEP as usize) {
        game.tick();
        for &(source, target) in this_tick {
            act(game, source, target);
        }
    }
}

fn wait(game: &mut impl Game, ticks: u32) {
    (0..ticks).for_each(|_| game.tick());
}

/// An AI or a HUD goes through its actors in turn, so questions are not shuffled.
fn ask(question: impl Fn(usize) -> u32) -> u64 {
    (0..ACTORS).map(|actor| u64::from(question(actor))).sum()
}

fn observe(game: &mut impl Game, result: &mut Digest) {
    let heard = game.take_heard();
    for count in [heard.changes, heard.tags, heard.cues] {
        result.add(count.into());
    }
    result.extend((0..ACTORS).flat_map(|actor| game.state(actor)));
}

/// Sources and their targets, shuffled. Every actor is each of them once.
fn pairs() -> Vec<(usize, usize)> {
    let mut sources: Vec<_> = (0..ACTORS).collect();
    sources.sort_by_key(|&actor| scatter(actor));
    let mut targets = sources.clone();
    targets.rotate_left(ACTORS / 2);
    sources.into_iter().zip(targets).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::floor::Skirmish;

    #[test]
    fn each_step_happens_once_to_every_actor() {
        let (mut game, pairs) = (Skirmish::new(), pairs());
        (0..ACTORS).for_each(|_| game.spawn());
        // The first hit uses up the shields.
        play(&mut game, Step::Hit, &pairs);
        game.take_heard();
        for &step in SCRIPT.into_iter().flatten() {
            let (changes_tags_cues, answer) = match step {
                Step::Hit | Step::Period => ([1, 0, 1], 0),
                Step::Ignite => ([0, 1, 2], 0),
                Step::Expiry => ([0, 1, 1], 0),
                Step::WindUp => ([1, 1, 0], 0),
                Step::Land => ([1, 1, 1], 0),
                Step::Blink => ([1, 0, 0], 0),
                Step::Ready => ([0; 3], 1),
                Step::Read => ([0; 3], 9.0_f32.to_bits()),
                Step::Restack | Step::Cooling | Step::Cooled | Step::Rest => ([0; 3], 0),
            };
            let answers = play(&mut game, step, &pairs);
            assert_eq!(answers, u64::from(answer) * ACTORS as u64, "{step:?}");
            let heard = game.take_heard();
            let expected = changes_tags_cues.map(|each| each * ACTORS as u32);
            assert_eq!(
                [heard.changes, heard.tags, heard.cues],
                expected,
                "{step:?}"
            );
        }
    }

    #[test]
    fn neighbours_are_seldom_visited_in_a_row() {
        let pairs = pairs();
        let near = pairs
            .windows(2)
            .filter(|two| two[0].0.abs_diff(two[1].0) < 10);
        // By chance 18 in 10,000 would be.
        assert!(near.count() < 100);
    }
}
