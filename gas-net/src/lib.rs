//! Replication and client prediction for gas, a Gameplay Ability System.
