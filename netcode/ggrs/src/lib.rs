#![doc = include_str!("../../../docs/rollback.md")]
