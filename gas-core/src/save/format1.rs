//! The body of a save of format 1. Players have such files, so **this folder never changes**.
//!
//! The body is [`Names`] and then a [`World`], in postcard, which is positional: the order of fields
//! and variants is the format. These types use none of the rest of gas, which is therefore free to
//! change. [`upgrade`](super::upgrade) turns them into today's.

mod effect;
mod task;
mod value;
mod world;

pub(crate) use effect::*;
pub(crate) use task::*;
pub(crate) use value::*;
pub(crate) use world::*;
