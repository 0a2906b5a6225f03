use std::fmt::Debug;

use smallvec::{SmallVec, smallvec};

use super::*;

#[derive(Replicate, Clone, PartialEq, Debug, Default)]
struct Item {
    count: u32,
    #[gas(quantize(0.0..=1.0, bits = 8))]
    wear: f32,
    #[gas(skip)]
    hovered: bool,
    charm: Charm<i16>,
    runes: FastArray<u8>,
}

#[derive(Replicate, Clone, PartialEq, Debug, Default)]
enum Charm<T> {
    #[default]
    Plain,
    Pair(T, Option<[T; 2]>),
    Bag {
        items: FastArray<(T, bool)>,
    },
}

#[derive(Replicate, Clone, PartialEq, Debug)]
struct Chain(Option<Box<Chain>>);

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }
}

fn encode(write: impl FnOnce(&mut Writer<'_>)) -> (Vec<u8>, usize) {
    let mut bytes = Vec::new();
    let mut w = Writer::new(&mut bytes);
    write(&mut w);
    let bits = w.bit_len();
    w.finish();
    (bytes, bits)
}

fn decode<T: Replicate>(write: impl FnOnce(&mut Writer<'_>)) -> Result<T, DecodeError> {
    T::read(&mut Reader::new(&encode(write).0))
}

#[track_caller]
fn round_trip<T: Replicate + Debug>(value: T) -> usize {
    let (bytes, bits) = encode(|w| value.write(w));
    let mut r = Reader::new(&bytes);
    let read = T::read(&mut r).unwrap();
    assert!(read.same(&value), "{value:?} became {read:?}");
    assert_eq!((r.bit_len(), r.finish()), (bits, bytes.len()));
    bits
}

fn edit_array<T: Default>(
    array: &mut FastArray<T>,
    random: &mut Random,
    edit: fn(&mut T, &mut Random),
) {
    let chosen = array
        .iter()
        .nth(random.below(array.len().max(1)))
        .map(|entry| entry.0);
    match (random.below(40), chosen) {
        (0, _) => *array = FastArray::new(),
        (1, _) => array.retain(|id, _| id.to_bits() % 2 == 0),
        (2..=6, Some(id)) => drop(array.remove(id)),
        (17.., Some(id)) => edit(array.get_mut(id).unwrap(), random),
        _ => drop(array.push(T::default())),
    }
}

fn edit_item(item: &mut Item, random: &mut Random) {
    // Few distinct values, so that fields often change back.
    let small = random.below(3) as i16 - 1;
    match (random.below(9), &mut item.charm) {
        (0, _) => item.count = random.below(3) as u32,
        (1, _) => item.wear = random.below(1000) as f32 / 999.0,
        (2, _) => item.hovered ^= true,
        (3, _) => edit_array(&mut item.runes, random, |rune, _| *rune ^= 1),
        (4, Charm::Pair(..)) => {
            item.charm = Charm::Bag {
                items: FastArray::new(),
            }
        }
        (4, Charm::Bag { .. }) => item.charm = Charm::Plain,
        (_, Charm::Plain) => item.charm = Charm::Pair(small, None),
        (5, Charm::Pair(first, pair)) => (*first, *pair) = (small, pair.xor(Some([0, 1]))),
        (_, Charm::Pair(_, pair)) => pair.get_or_insert_default()[random.below(2)] = small,
        (_, Charm::Bag { items }) => edit_array(items, random, |item, _| item.1 ^= true),
    }
}

#[test]
fn bits_of_any_width_come_back_at_any_offset() {
    let mut random = Random(1);
    let values: Vec<_> = (0..2000)
        .map(|_| (random.next(), random.below(65) as u32))
        .collect();
    let (bytes, _) = encode(|w| {
        values
            .iter()
            .for_each(|&(value, count)| w.bits(value, count))
    });
    let mut r = Reader::new(&bytes);
    for (value, count) in values {
        assert_eq!(
            u128::from(r.bits(count).unwrap()),
            u128::from(value) % (1 << count)
        );
    }
    assert_eq!(r.bits(8), Err(DecodeError::UnexpectedEnd));
}

#[test]
fn a_writer_appends_to_its_buffer() {
    let mut bytes = vec![0xff];
    let mut w = Writer::new(&mut bytes);
    w.bits(0b101, 3);
    assert_eq!(w.bit_len(), 3);
    w.finish();
    assert_eq!(bytes, [0xff, 0b101]);
}

#[test]
fn varints_have_their_documented_sizes() {
    for (width, bits, above) in [
        (2, 3, 7),
        (5, 7, 12),
        (9, 12, 18),
        (14, 18, 25),
        (20, 25, 38),
        (32, 38, 70),
    ] {
        assert_eq!(
            (round_trip((1_u64 << width) - 1), round_trip(1_u64 << width)),
            (bits, above)
        );
    }
}

#[test]
fn floats_are_exact_and_whole_ones_are_short() {
    let mut random = Random(2);
    let edges = [
        0.0,
        -0.0,
        1_048_575.0,
        1_048_576.0,
        f32::NAN,
        f32::INFINITY,
        f32::MIN,
    ];
    for value in (0..2000)
        .map(|_| f32::from_bits(random.next() as u32))
        .chain(edges)
    {
        assert!(round_trip(value) <= 33);
        round_trip((f64::from(value), f64::from(value) / 3.0));
    }
    assert_eq!(round_trip(-100.0_f32), 2 + 12);
    assert!(!0.0_f32.same(&-0.0));
}

#[test]
fn standard_types_come_back() {
    round_trip((i8::MIN, i16::MIN, i32::MAX, i64::MIN));
    round_trip((u8::MAX, u64::MAX, u128::MAX - 1, [i128::MIN, -1, i128::MAX]));
    round_trip((
        'é',
        String::from("longer than one word ✓"),
        Some(Box::new(-3_isize)),
    ));
    round_trip(vec![(); 100]);
    round_trip::<SmallVec<[Vec<bool>; 1]>>(smallvec![vec![], vec![true, false]]);
}

#[test]
fn values_that_a_type_lacks_are_refused() {
    let invalid = DecodeError::invalid;
    assert_eq!(decode::<u16>(|w| w.varint(65_536)), Err(invalid("u16")));
    assert_eq!(decode::<char>(|w| w.varint(0xd800)), Err(invalid("char")));
    assert_eq!(
        decode::<String>(|w| w.bytes(&[0xff])),
        Err(invalid("UTF-8 text"))
    );
    assert_eq!(
        decode::<Charm<u8>>(|w| w.bits(3, 2)),
        Err(invalid("enum variant"))
    );
    assert_eq!(
        decode::<FastArray<u8>>(|w| w.varint(u64::MAX)),
        Err(invalid("next item id"))
    );
    assert_eq!(
        decode::<Vec<()>>(|w| w.varint(99)),
        Err(DecodeError::TooLong { count: 99 })
    );
    assert_eq!(
        decode::<String>(|w| w.varint(3)),
        Err(DecodeError::TooLong { count: 3 })
    );
}

#[test]
fn nesting_stops_at_the_limit() {
    let chain = |depth| (0..depth).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))));
    round_trip(chain(Reader::MAX_DEPTH));
    assert_eq!(
        decode::<Chain>(|w| chain(Reader::MAX_DEPTH + 1).write(w)),
        Err(DecodeError::TooDeep)
    );
}

#[test]
fn a_quantised_value_goes_to_the_nearest_point_in_range() {
    const REACH: f32 = 3.0;
    #[derive(Replicate, Clone, PartialEq, Debug)]
    struct Aim(#[gas(quantize(-REACH..=REACH, bits = 2))] Option<[f32; 6]>);

    // A centred range gives up one of its four points, to have 0.
    let sent = Aim(Some([-9.0, -1.9, 0.1, 1.6, f32::INFINITY, f32::NAN]));
    assert_eq!(
        decode(|w| sent.write(w)),
        Ok(Aim(Some([-3.0, -3.0, 0.0, 3.0, 3.0, -3.0])))
    );
    assert_eq!(round_trip(sent), 1 + 6 * 2);
}

#[test]
fn skipped_fields_and_changes_below_the_grid_are_not_changes() {
    let (mut shadow, mut stamps) = (Item::default(), Stamps::default());
    let nudged = Item {
        wear: 0.001,
        hovered: true,
        ..Item::default()
    };
    assert!(!shadow.track(&nudged, &mut stamps, 1));
    assert!(shadow.track(
        &Item {
            wear: 0.003,
            ..nudged
        },
        &mut stamps,
        2
    ));
    assert_eq!(stamps.version(), 2);

    let mut held = Item {
        hovered: true,
        ..Item::default()
    };
    let (bytes, bits) = encode(|w| shadow.write_delta(&stamps, 0, w));
    held.read_delta(&mut Reader::new(&bytes)).unwrap();
    assert_eq!((held.wear, held.hovered), (1.0 / 255.0, true));
    assert_eq!(
        bits,
        1 + 4 + 8,
        "a bit for the struct, one for each sent field, and the value"
    );
}

#[test]
fn one_change_in_a_long_array_costs_a_few_bytes() {
    let mut array: FastArray<Item> = (0..5000).map(|_| Item::default()).collect();
    let (mut shadow, mut stamps) = (array.clone(), Stamps::default());
    array.get_mut(ItemId::from_bits(2500)).unwrap().count = 1;
    shadow.track(&array, &mut stamps, 1);
    assert!(encode(|w| shadow.write_delta(&stamps, 0, w)).0.len() <= 7);
    assert_eq!(encode(|w| shadow.write_delta(&stamps, 1, w)).1, 1);
}

#[test]
fn a_delta_is_right_for_every_version_since_its_base() {
    for seed in 0..12 {
        let mut random = Random(seed);
        let mut array = FastArray::<Item>::new();
        let (mut shadow, mut stamps) = (array.clone(), Stamps::default());
        let mut history = vec![array.clone()];
        for version in 1..120_usize {
            for _ in 0..random.below(5) {
                edit_array(&mut array, &mut random, edit_item);
            }
            if random.below(30) == 0 {
                array.clone_from(&history[random.below(version)]);
            }
            let changed = shadow.track(&array, &mut stamps, version as u32);
            assert_eq!(changed, !array.same(&history[version - 1]));
            history.push(decode(|w| array.write(w)).unwrap());
            // Sometimes beyond `since`, which must cost bytes but not correctness.
            FastArray::<Item>::forget(&mut stamps, version.saturating_sub(6) as u32);

            let since = version.saturating_sub(random.below(9));
            let (bytes, bits) = encode(|w| shadow.write_delta(&stamps, since as u32, w));
            for held in &history[since..] {
                let (mut held, mut r) = (held.clone(), Reader::new(&bytes));
                held.read_delta(&mut r).unwrap();
                assert_eq!(
                    (&held, r.bit_len()),
                    (&history[version], bits),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn steady_churn_reuses_stamps_and_forgets_removals() {
    let mut array: FastArray<Item> = (0..8).map(|_| Item::default()).collect();
    let (mut shadow, mut stamps) = (array.clone(), Stamps::default());
    for version in 1..200 {
        array
            .remove(ItemId::from_bits(u64::from(version) - 1))
            .unwrap();
        array.push(Item::default());
        shadow.track(&array, &mut stamps, version);
        FastArray::<Item>::forget(&mut stamps, version.saturating_sub(3));
    }
    assert_eq!(
        (stamps.children.len(), stamps.removals.unwrap().0.len()),
        (8, 3)
    );
}

#[test]
fn damaged_deltas_leave_a_valid_array() {
    let mut random = Random(3);
    let mut array = FastArray::<Item>::new();
    let (mut shadow, mut stamps) = (array.clone(), Stamps::default());
    let mut refused = 0;
    for version in 1..1500 {
        let mut held = array.clone();
        for _ in 0..3 {
            edit_array(&mut array, &mut random, edit_item);
        }
        shadow.track(&array, &mut stamps, version);
        let (mut bytes, bits) = encode(|w| shadow.write_delta(&stamps, version - 1, w));
        bytes[random.below(bits) / 8] ^= 1 << random.below(8);
        refused += usize::from(held.read_delta(&mut Reader::new(&bytes)).is_err());
        assert!(
            held.iter()
                .map(|entry| entry.0)
                .chain([held.next_id()])
                .is_sorted_by(|a, b| a < b)
        );
    }
    assert!(refused > 0);
}

#[test]
fn changes_come_as_removals_then_additions_then_edits() {
    let old: FastArray<u8> = [10, 11, 12, 13].into_iter().collect();
    let (mut new, id) = (old.clone(), ItemId::from_bits);
    *new.get_mut(id(0)).unwrap() = 20;
    new.push(14);
    new.remove(id(2));
    let expected = [
        Change::Removed {
            id: id(2),
            item: &12,
        },
        Change::Added {
            id: id(4),
            item: &14,
        },
        Change::Changed {
            id: id(0),
            old: &10,
            new: &20,
        },
    ];
    assert_eq!(new.changes(&old).collect::<Vec<_>>(), expected);
}

#[test]
fn a_saved_array_keeps_its_ids_and_a_broken_one_is_refused() {
    let load = |ids: &[u64], next: u64| {
        let items: Vec<_> = ids.iter().map(|&id| (id, 0_u8)).collect();
        postcard::from_bytes::<FastArray<u8>>(&postcard::to_allocvec(&(items, next)).unwrap())
    };
    let mut array = load(&[1, 4], 7).unwrap();
    assert_eq!(
        postcard::from_bytes(&postcard::to_allocvec(&array).unwrap()),
        Ok(array.clone())
    );
    assert_eq!(array.push(0), ItemId::from_bits(7));
    for (ids, next) in [([4, 1], 7), ([1, 1], 7), ([1, 7], 7), ([1, 4], u64::MAX)] {
        assert!(load(&ids, next).is_err());
    }
}
