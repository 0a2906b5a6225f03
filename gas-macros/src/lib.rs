//! Derive macros for gas, a Gameplay Ability System. Use them through `gas-core`.

mod errors;
mod literal;
mod options;
mod replicate;

use proc_macro::TokenStream;

/// Implements `Replicate` for a struct or an enum, field by field.
///
/// | On | Option | Meaning |
/// |---|---|---|
/// | a field | `quantize(0.0..=1.0, bits = 8)` | Send the nearest of 2⁸ values in the range. |
/// | a field | `skip` | Never send it. A value that arrives whole has its `Default`. |
/// | the type | `crate = path` | Where `gas-core` is, if it was renamed. |
#[proc_macro_derive(Replicate, attributes(gas))]
pub fn derive_replicate(input: TokenStream) -> TokenStream {
    replicate::derive(input.into()).into()
}
