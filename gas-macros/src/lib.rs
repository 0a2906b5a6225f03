//! Derive macros for gas, a Gameplay Ability System.
