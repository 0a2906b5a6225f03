//! What travels between the two sides, each thing with its encoder and its decoder.

pub(crate) mod baseline;
pub(crate) mod effect_image;
pub(crate) mod image;
pub(crate) mod message;
