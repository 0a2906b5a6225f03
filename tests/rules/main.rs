//! The rules of time, tags, attributes and effects.
