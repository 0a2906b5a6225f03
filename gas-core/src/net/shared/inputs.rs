//! The input of movement as it travels.

use smallvec::SmallVec;

use crate::delta::{DecodeError, Reader, Replicate};
use crate::movement::{InputBytes, MAX_INPUT_BYTES};
use crate::net::expect;
use crate::world::World;

/// The most actors that one client steers.
pub(in crate::net) const MAX_STEERED: usize = 8;
/// For how many ticks each input is repeated.
pub(in crate::net) const REPEATS: u8 = 8;

/// One actor's recent input.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(in crate::net) struct Recent {
    pub(in crate::net) place: u32,
    /// The kind of component that it moves by.
    pub(in crate::net) kind: u32,
    /// Oldest first, each with how many ticks before the client's next one it took hold.
    pub(in crate::net) changes: SmallVec<[(u8, InputBytes); REPEATS as usize]>,
}

/// The input in one packet.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub struct Inputs(pub(in crate::net) SmallVec<[Recent; 1]>);

/// Parses and checks the input in a packet.
pub fn read_inputs(world: &World, bytes: &[u8]) -> Result<Inputs, DecodeError> {
    let inputs = Inputs::read(&mut Reader::new(bytes))?;
    expect(inputs.0.len() <= MAX_STEERED, "count of steered actors")?;
    for Recent { kind, changes, .. } in &inputs.0 {
        let mover = world
            .schema
            .0
            .components
            .get(*kind as usize)
            .and_then(|info| info.mover);
        let mover = mover.ok_or(DecodeError::invalid("movement"))?;
        expect(
            changes
                .iter()
                .all(|change| change.1.len() <= MAX_INPUT_BYTES),
            "length of an input",
        )?;
        changes
            .iter()
            .try_for_each(|change| (mover.check_input)(&change.1))?;
    }
    Ok(inputs)
}
