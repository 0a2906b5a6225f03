//! Clocks, the heap counter, and the loop that interleaves the sides.

use std::fmt;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use cpu_time::ThreadTime;

/// Passes that a side runs in a row after one that only refills the caches.
const BURST: usize = 3;

/// Runs one pass of a workload each time it is called.
pub type Side = Box<dyn FnMut() -> Sample>;

/// What one pass cost, and what it computed.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Nanoseconds, bytes or blocks for one unit of work.
    pub cost: f64,
    /// Must be equal on all sides after the same number of passes.
    pub result: Digest,
}

impl Sample {
    /// A cost with no result yet.
    pub fn new(cost: f64) -> Self {
        let result = Digest::default();
        Self { cost, result }
    }

    /// Adds the state that the pass left behind to its result.
    #[must_use]
    pub fn leaving(mut self, state: impl IntoIterator<Item = f32>) -> Self {
        self.result.extend(state);
        self
    }
}

/// A hash of a sequence of values, by their bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest(u64);

impl Digest {
    pub(crate) fn add(&mut self, value: u64) {
        self.0 = (self.0.rotate_left(23) ^ value ^ 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

impl Extend<f32> for Digest {
    fn extend<I: IntoIterator<Item = f32>>(&mut self, values: I) {
        for value in values {
            self.add(value.to_bits().into());
        }
    }
}

impl FromIterator<f32> for Digest {
    fn from_iter<I: IntoIterator<Item = f32>>(values: I) -> Self {
        let mut digest = Self::default();
        digest.extend(values);
        digest
    }
}

static CPU_TIME: AtomicBool = AtomicBool::new(false);

/// Makes [`time`] leave out the time that the thread is not running. That steadies the figures on
/// a busy machine, but each reading of this clock is a system call.
pub fn use_cpu_time() {
    CPU_TIME.store(true, Ordering::Relaxed);
}

/// Whether [`use_cpu_time`] was called.
pub fn uses_cpu_time() -> bool {
    CPU_TIME.load(Ordering::Relaxed)
}

/// Nanoseconds that `work` takes. Counting is off meanwhile, so a side that allocates does not
/// pay for the counter.
pub fn time(work: impl FnOnce()) -> f64 {
    let mut nanos = 0.0;
    allocation_counter::opt_out(|| {
        let cpu = uses_cpu_time().then(ThreadTime::now);
        let wall = Instant::now();
        on_the_clock(work);
        let elapsed = cpu.map_or_else(|| wall.elapsed(), |cpu| cpu.elapsed());
        nanos = elapsed.as_nanos() as f64;
    });
    nanos
}

/// A frame of its own, by which a profiler can tell the work from its set-up.
#[inline(never)]
fn on_the_clock(work: impl FnOnce()) {
    work();
}

/// Bytes that `work` leaves on the heap, spare capacity included, for each of `units`.
pub fn heap(units: usize, work: impl FnOnce()) -> Sample {
    Sample::new(allocation_counter::measure(work).bytes_current as f64 / units as f64)
}

/// Allocations that `work` leaves on the heap, for each of `units`.
pub fn heap_blocks(units: usize, work: impl FnOnce()) -> Sample {
    Sample::new(allocation_counter::measure(work).count_current as f64 / units as f64)
}

/// Times `work` once for each item, in order. What it returns goes into the result.
pub fn each_actor<T>(
    actors: impl IntoIterator<Item = T>,
    mut work: impl FnMut(T) -> f32,
) -> Sample {
    let (mut sum, mut count) = (0_u64, 0_u32);
    let nanos = time(|| {
        // Summing bits, not floats, keeps the latency of a float addition out of the loop.
        (sum, count) = black_box(
            black_box(actors)
                .into_iter()
                .fold((0, 0), |(sum, n), actor| {
                    (sum + u64::from(work(actor).to_bits()), n + 1)
                }),
        );
    });
    let mut result = Digest::default();
    result.add(sum);
    Sample {
        cost: nanos / f64::from(count),
        result,
    }
}

/// Two sides did the same pass and reached different results.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch {
    sides: [&'static str; 2],
    pass: usize,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b] = self.sides;
        write!(f, "{a} and {b} disagree after pass {}", self.pass)
    }
}

impl std::error::Error for Mismatch {}

/// Runs the sides in turn for `rounds` rounds and returns the median cost of each.
///
/// # Errors
///
/// If any pass gives different results on two sides.
pub fn compare(sides: &mut [(&'static str, Side)], rounds: usize) -> Result<Vec<f64>, Mismatch> {
    let mut costs = vec![Vec::new(); sides.len()];
    let mut expected = Vec::new();
    for round in 0..rounds {
        for ((name, side), costs) in sides.iter_mut().zip(&mut costs) {
            for step in 0..=BURST {
                let pass = round * (BURST + 1) + step;
                let sample = side();
                match expected.get(pass) {
                    None => expected.push((*name, sample.result)),
                    Some(&(_, result)) if result == sample.result => {}
                    Some(&(first, _)) => {
                        let sides = [first, *name];
                        return Err(Mismatch { sides, pass });
                    }
                }
                if step > 0 {
                    costs.push(sample.cost);
                }
            }
        }
    }
    Ok(costs.into_iter().map(median).collect())
}

/// The middle value, or the upper of the middle two.
///
/// # Panics
///
/// If there are no values.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scripted(costs: [f64; 4], results: [f32; 4]) -> Side {
        let mut script = costs.into_iter().zip(results);
        Box::new(move || {
            let (cost, result) = script.next().unwrap();
            let result = Digest::from_iter([result]);
            Sample { cost, result }
        })
    }

    #[test]
    fn the_median_leaves_out_the_warming_pass() {
        let mut sides = [
            ("a", scripted([900.0, 3.0, 1.0, 2.0], [0.0; 4])),
            ("b", scripted([900.0, 5.0, 70.0, 6.0], [0.0; 4])),
        ];
        assert_eq!(compare(&mut sides, 1), Ok(vec![2.0, 6.0]));
    }

    #[test]
    fn a_side_with_another_result_is_named() {
        let mut sides = [
            ("a", scripted([1.0; 4], [1.0, 2.0, 3.0, 4.0])),
            ("b", scripted([1.0; 4], [1.0, 2.0, 0.0, 4.0])),
        ];
        let error = compare(&mut sides, 1).unwrap_err();
        assert_eq!(error.to_string(), "a and b disagree after pass 2");
    }

    #[test]
    fn heap_counts_what_is_kept_and_not_what_was_freed() {
        let mut kept = Vec::new();
        let sample = heap(10, || {
            drop(black_box(vec![0_u8; 999]));
            kept = vec![0_u8; 400];
        });
        assert_eq!(sample.cost, 40.0);
    }

    #[test]
    fn blocks_are_counted_whatever_their_size() {
        let mut kept = Vec::new();
        let sample = heap_blocks(2, || kept = vec![vec![0_u8; 400]; 5]);
        assert_eq!(sample.cost, 3.0);
    }
}
