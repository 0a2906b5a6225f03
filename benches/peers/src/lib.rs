//! The peers' side of each workload, in the fastest idiom that each one's public API offers.
//!
//! System parameters and queries are fetched once a pass, as they would be once a system.

pub mod gameplay_tag;
pub mod gauge;
pub mod leafwing;
pub mod plain;
pub mod replicon;
