//! Whatever the bytes, loading gives an error or a world that can be played.

use std::panic::{AssertUnwindSafe, catch_unwind};

use xxhash_rust::xxh3::xxh3_64;

use crate::fixtures;
use crate::game::*;

const HEADER: usize = 32;

fn body(save: &[u8]) -> &[u8] {
    &save[HEADER..save.len() - 8]
}

/// A save with another body, and the length and checksum to match.
fn reframe(save: &[u8], body: &[u8]) -> Vec<u8> {
    let mut bytes = [&save[..HEADER], body].concat();
    bytes[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn error(bytes: &[u8]) -> LoadError {
    World::load(schema(), bytes).unwrap_err()
}

#[test]
fn a_save_cut_at_any_length_says_so() {
    let save = fixtures::EFFECTS.bytes();
    assert_eq!(error(&[]), LoadError::NotASave);
    for length in 1..save.len() {
        let LoadError::Truncated {
            expected, actual, ..
        } = error(&save[..length])
        else {
            panic!("cut to {length} bytes: {}", error(&save[..length]));
        };
        assert_eq!(actual, length as u64);
        assert!(length < 20 || expected == save.len() as u64);
    }
}

#[test]
fn a_body_cut_at_any_length_is_damaged_even_under_a_right_checksum() {
    for save in [
        fixtures::EFFECTS.bytes(),
        fixtures::EFFECTS.load().unwrap().save().unwrap(),
    ] {
        for length in 0..body(&save).len() {
            let error = error(&reframe(&save, &body(&save)[..length]));
            assert!(
                matches!(error, LoadError::Damaged { .. }),
                "{length}: {error}"
            );
        }
    }
}

#[test]
fn a_changed_bit_in_any_byte_is_noticed() {
    let save = fixtures::EFFECTS.bytes();
    for at in 0..save.len() {
        let mut bytes = save.clone();
        bytes[at] ^= 1 << (at % 8);
        let message = error(&bytes).to_string();
        match at {
            0..8 => assert_eq!(message, "this is not a gas save"),
            8..20 => assert!(message.starts_with("the save is"), "{message}"),
            _ => assert_eq!(message, "the save is damaged: its checksum does not match"),
        }
    }
    assert!(matches!(
        error(&[&save[..], &[0]].concat()),
        LoadError::Damaged { .. }
    ));
}

#[test]
fn a_newer_format_says_so_whatever_follows_its_version() {
    let error = error(b"GAS-SAVE\x03\0\0\0");
    assert!(matches!(error, LoadError::Newer { version: 3, .. }));
    assert!(error.to_string().contains("update the game"));
}

/// The save of one actor with nothing, whose last part, one byte long, is its components.
fn bare() -> Vec<u8> {
    let mut w = World::new(schema());
    w.spawn().id().unwrap();
    w.save().unwrap()
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes
        .windows(old.len())
        .position(|part| part == old)
        .unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

#[test]
fn a_save_from_before_a_part_existed_opens_with_that_part_empty() -> Outcome {
    let save = bare();
    let fewer = replaced(body(&save), b"\x0a\x04head", b"\x09\x04head");
    let fewer = replaced(&fewer[..fewer.len() - 1], b"\x0acomponents", b"");
    assert!(World::load(schema(), &reframe(&save, &fewer))?.save()? == save);
    Ok(())
}

#[test]
fn a_part_from_a_later_release_is_named() {
    let save = bare();
    let later = replaced(body(&save), b"\x0acomponents", b"\x05teams");
    let message = error(&reframe(&save, &later)).to_string();
    assert!(
        message.contains("`teams`, from a later release"),
        "{message}"
    );
}

/// Changes a bit or a byte, puts an extreme value in the place of a number, or repeats or cuts a stretch.
fn mutate(body: &mut Vec<u8>, dice: &mut Player) {
    let at = dice.roll(body.len());
    let before = body.len();
    let end = (at + 1 + dice.roll(40)).min(body.len());
    match dice.roll(10) {
        0 | 1 => body[at] ^= 1 << dice.roll(8),
        2 | 3 => body[at] = [0, 1, 2, 3, 0x7f][dice.roll(5)],
        4..=7 => {
            let length = body[at..]
                .iter()
                .position(|byte| byte & 0x80 == 0)
                .map_or(1, |last| last + 1);
            let number = [
                0,
                0xffff,
                u32::MAX.into(),
                u32::MAX.into(),
                1 << 36,
                1 << 60,
                u64::MAX - 1,
                u64::MAX,
            ];
            body.splice(at..at + length, varint(number[dice.roll(number.len())]));
        }
        8 => {
            let floats = [f32::NAN, f32::INFINITY, f32::MAX, -1.0, f32::MIN_POSITIVE];
            body.splice(
                at..(at + 4).min(body.len()),
                floats[dice.roll(floats.len())].to_le_bytes(),
            );
        }
        _ if dice.roll(2) == 0 => _ = body.splice(at..at, body[at..end].to_vec()),
        _ => _ = body.drain(at..end),
    }
    // The state of a task or an ability has its length before it. Guess where, and keep that right.
    let holds_it = |&start: &usize| (at - start..64).contains(&usize::from(body[start]));
    let starts: Vec<_> = (at.saturating_sub(40)..at).filter(holds_it).collect();
    if !starts.is_empty() && dice.roll(3) == 0 {
        let start = starts[dice.roll(starts.len())];
        body[start] = body[start].wrapping_add(body.len().wrapping_sub(before) as u8);
    }
}

/// `GAS_MUTATIONS` sets how many are tried on each fixture, for a longer search.
#[test]
fn a_mutated_save_under_a_right_checksum_is_refused_or_can_be_played() -> Outcome {
    let count = std::env::var("GAS_MUTATIONS").map_or(Ok(500), |count| count.parse())?;
    let schemas = [schema(), tuned(&[]).tag("Added.Later").build()?];
    let (mut opened, mut panicked) = (0, Vec::new());
    for (fixture, format) in fixtures::ALL
        .iter()
        .flat_map(|fixture| [(fixture, 1), (fixture, 2)])
    {
        let save = if format == 1 {
            fixture.bytes()
        } else {
            fixture.load()?.save()?
        };
        let actors = fixtures::cast(&fixture.load()?);
        for seed in 0..count {
            let (mut player, mut mutant) = (Player::new(seed, actors), body(&save).to_vec());
            (0..=player.roll(4) / 3).for_each(|_| mutate(&mut mutant, &mut player));
            let (bytes, schema) = (reframe(&save, &mutant), &schemas[player.roll(2)]);
            let played = catch_unwind(AssertUnwindSafe(|| {
                let mut loaded = None;
                let memory = allocation_counter::measure(|| {
                    loaded = World::load(schema.clone(), &bytes).ok()
                });
                assert!(memory.bytes_max < 100 * bytes.len() as u64, "{memory:?}");
                let Some(mut w) = loaded else { return };
                opened += 1;
                (0..6).for_each(|_| _ = player.step(&mut w));
                (0..45).for_each(|_| w.with(&mut Field::default()).tick());
                w.save().unwrap();
                for actor in w.actors().map(|actor| actor.id()).collect::<Vec<_>>() {
                    _ = w.despawn(actor);
                }
            }));
            panicked.extend(played.err().map(|_| (fixture.name, format, seed)));
        }
    }
    assert_eq!(panicked, []);
    assert!(
        opened > count / 2,
        "only {opened} got as far as being played"
    );
    Ok(())
}

#[test]
fn a_length_in_the_header_is_not_believed() {
    let mut save = fixtures::EFFECTS.bytes();
    save[12..20].copy_from_slice(&u64::MAX.to_le_bytes());
    schema();
    let memory = allocation_counter::measure(|| {
        assert!(matches!(error(&save), LoadError::Truncated { .. }))
    });
    assert!(memory.bytes_max < 100 * save.len() as u64);
}

#[test]
fn a_count_of_stacks_is_never_turned_into_as_many_timers() -> Outcome {
    let mut w = World::new(schema());
    let heap = Effect::timed(ticks(9.0)).stacking(Stacking::by_target(1_000_000));
    w.spawn()
        .effect(Spec::define("Heap", heap).with_stacks(1_000_000))
        .id()?;
    let (save, later) = (w.save()?, tuned(&[]).tag("Added.Later").build()?);
    // One of these gives each stack of the saved definition a timer of its own.
    for (at, byte) in (0..body(&save).len()).flat_map(|at| (1..4).map(move |byte| (at, byte))) {
        let mut mutant = body(&save).to_vec();
        mutant[at] = byte;
        let bytes = reframe(&save, &mutant);
        let memory = allocation_counter::measure(|| _ = World::load(later.clone(), &bytes));
        assert!(memory.bytes_max < 100_000, "byte {at}: {memory:?}");
    }
    Ok(())
}

#[test]
fn an_export_that_is_cut_changed_or_newer_says_so() {
    let (export, mut w) = (fixtures::PARTY.bytes(), World::new(schema()));
    let mut error = |bytes: &[u8]| w.import(bytes).ids().unwrap_err();
    for length in 1..export.len() {
        assert!(matches!(
            error(&export[..length]),
            LoadError::Truncated { .. }
        ));
        let mut changed = export.clone();
        changed[length] ^= 1;
        assert!(length < 20 || matches!(error(&changed), LoadError::Damaged { .. }));
    }
    assert!(matches!(
        error(b"GAS-EXPT\x03\0\0\0"),
        LoadError::Newer { version: 3, .. }
    ));
    assert_eq!(
        World::load(schema(), &export).err(),
        Some(LoadError::NotASave)
    );
}

#[test]
fn a_mutated_export_under_a_right_checksum_changes_nothing_or_can_be_played() -> Outcome {
    let count = std::env::var("GAS_MUTATIONS").map_or(Ok(500), |count| count.parse())?;
    let worlds = [duel()?.0, World::new(tuned(&[]).tick_rate(25).build()?)];
    let mut opened = 0;
    for fixture in &fixtures::ALL[..3] {
        let home = fixture.load()?;
        let export = home.export(Vec::from_iter(home.actors().map(|actor| actor.id())))?;
        for seed in 0..count {
            let (mut dice, mut mutant) = (
                Player::new(seed, fixtures::cast(&home)),
                body(&export).to_vec(),
            );
            mutate(&mut mutant, &mut dice);
            let (bytes, mut w) = (reframe(&export, &mutant), worlds[dice.roll(2)].clone());
            let (before, passed, mut ids) =
                (w.state_hash(), ticks([0.0, 30.0][dice.roll(2)]), None);
            let memory =
                allocation_counter::measure(|| ids = w.import(&bytes).after(passed).ids().ok());
            assert!(memory.bytes_max < 100 * bytes.len() as u64, "{memory:?}");
            let Some(ids) = ids else {
                assert_eq!(w.state_hash(), before, "{} {seed}", fixture.name);
                continue;
            };
            opened += 1;
            let mut player = Player::new(seed, std::array::from_fn(|i| ids[i % ids.len()]));
            (0..6).for_each(|_| _ = player.step(&mut w));
            (0..45).for_each(|_| w.with(&mut Field::default()).tick());
            w.save()?;
        }
    }
    assert!(
        opened > count / 4,
        "only {opened} got as far as being played"
    );
    Ok(())
}
