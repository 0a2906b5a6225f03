//! Damage for packets. Set `GAS_FUZZ` to a number to run the fuzzers that many times longer.

use crate::dice::Dice;

pub(crate) fn rounds(quick: u64) -> u64 {
    quick
        * std::env::var("GAS_FUZZ")
            .map_or(1, |factor| factor.parse().expect("GAS_FUZZ is a number"))
}

/// The first `spared` bytes stay, so that the damage gets past the check of the connection's token.
pub(crate) fn mutate(packet: &[u8], spared: usize, dice: &mut Dice) -> Vec<u8> {
    let mut bytes = packet.to_vec();
    for _ in 0..1 + dice.below(3) {
        let Some(room @ 1..) = bytes.len().checked_sub(spared) else {
            break;
        };
        let at = spared + dice.below(room);
        match dice.below(10) {
            0..=3 => bytes[at] ^= 1 << dice.below(8),
            4 => bytes[at] = [0, 0x7f, 0x80, 0xff][dice.below(4)],
            5 => bytes.truncate(at),
            6 => _ = bytes.remove(at),
            7 => drop(bytes.splice(at..at, vec![0xff; 1 + dice.below(12)])),
            8 => bytes.extend_from_within(at..),
            _ => bytes[at..]
                .iter_mut()
                .for_each(|byte| *byte = dice.below(256) as u8),
        }
    }
    bytes
}
