//! Events as a `tracing` subscriber gets them.

use std::cell::RefCell;
use std::io;
use std::sync::Once;

use gas_core::prelude::*;
use gas_net::sim::Side;
use tracing_subscriber::filter::LevelFilter;

use crate::game::{Channel, HASTE, Outcome, alone, online, tag};

thread_local! {
    static LOG: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

struct ThreadLog;

impl io::Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.with_borrow_mut(|log| log.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What `work` logs under the target `gas`. The subscriber is global because `tracing` caches for the
/// whole process whether anyone listens, so scoped subscribers in parallel tests can miss events.
fn traced(work: impl FnOnce() -> Outcome) -> Outcome<Vec<String>> {
    static SUBSCRIBE: Once = Once::new();
    SUBSCRIBE.call_once(|| {
        let subscriber = tracing_subscriber::fmt().with_max_level(LevelFilter::DEBUG);
        subscriber
            .without_time()
            .with_ansi(false)
            .with_writer(|| ThreadLog)
            .init();
    });
    LOG.take();
    work()?;
    let log = String::from_utf8(LOG.take())?;
    let ours = log
        .lines()
        .filter_map(|line| line.strip_prefix("DEBUG gas: "));
    Ok(ours.map(str::to_owned).collect())
}

fn count(log: &[String], text: &str) -> usize {
    log.iter().filter(|line| line.contains(text)).count()
}

#[test]
fn each_event_is_traced_once_with_its_tick() -> Outcome {
    let (mut world, mage) = alone()?;
    world.drain_events().for_each(drop);
    (0..7).for_each(|_| world.tick());
    let log = traced(|| {
        world.apply(HASTE, mage)?;
        world.tick();
        Ok(())
    })?;
    assert_eq!(
        count(&log, &format!("{mage}: Haste applied")),
        1,
        "{log:#?}"
    );

    let schema = world.schema().clone();
    let line = |event: Event| format!("{} tick=7 client=false", event.describe(&schema));
    assert_eq!(log, world.drain_events().map(line).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn refusals_are_traced_with_their_reasons() -> Outcome {
    let (mut world, mage) = alone()?;
    world.add_tag(mage, tag::STATE_STUNNED)?;
    let mut expected = Vec::new();
    let log = traced(|| {
        let why = world.apply(HASTE, mage).unwrap_err();
        expected.push(format!("{mage}: Haste refused: {why} tick=0 client=false"));
        let why = world.activate::<Channel>(mage).unwrap_err();
        expected.push(format!(
            "{mage}: Channel refused: {why} tick=0 client=false"
        ));
        Ok(())
    })?;
    assert_eq!(log, expected);
    Ok(())
}

/// Traces a client's activation until the server has answered, and counts each stage of its key.
fn predicted_confirmed_rejected(stunned_on_server: bool) -> Outcome<[usize; 3]> {
    let (mut net, ann, mage) = online()?;
    if stunned_on_server {
        net.world_mut(Side::Server)
            .add_tag(mage, tag::STATE_STUNNED)?;
    }
    let log = traced(|| {
        net.world_mut(ann).activate::<Channel>(mage)?;
        net.run(30);
        Ok(())
    })?;
    Ok(["predicted", "confirmed", "rejected: "]
        .map(|stage| count(&log, &format!("(Channel) {stage}"))))
}

#[test]
fn a_right_prediction_is_traced_as_confirmed() -> Outcome {
    assert_eq!(predicted_confirmed_rejected(false)?, [1, 1, 0]);
    Ok(())
}

#[test]
fn a_wrong_prediction_is_traced_as_rejected() -> Outcome {
    assert_eq!(predicted_confirmed_rejected(true)?, [1, 0, 1]);
    Ok(())
}
