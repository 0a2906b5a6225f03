//! A deterministic, engine-independent Gameplay Ability System.
