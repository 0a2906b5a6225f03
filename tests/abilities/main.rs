//! The rules of abilities, tasks, montages and cues.
