//! Once its buffers have grown, a world or a server does the same work again without allocating.

mod game;
mod replication;
mod world;

/// Runs `work` until nothing should grow any more, then counts this thread's allocations.
fn allocations_when_warm(mut work: impl FnMut()) -> u64 {
    let mut run = |rounds| (0..rounds).for_each(|_| work());
    run(600);
    allocation_counter::measure(|| run(300)).count_total
}

#[test]
fn the_counter_sees_an_allocation_in_each_round() {
    let boxing = || drop(std::hint::black_box(Box::new(1)));
    assert_eq!(allocations_when_warm(boxing), 300);
}
