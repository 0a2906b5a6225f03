//! Data files, Unreal import and hot reload for gas, a Gameplay Ability System.
