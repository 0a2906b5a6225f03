//! A cookbook of common mechanics. Each file has the mechanic first and its tests below.
//!
//! [`basics`] holds the few attributes and effects that several of them share. [`stage`] plays each
//! test's script in a single world, through saves, and with a predicting client and an observer.

mod basics;
mod stage;

mod affixes;
mod ammo;
mod armour_stacks;
mod aura;
mod beam;
mod bleed;
mod charges;
mod combo;
mod cooldown_reduction;
mod crit;
mod death;
mod diminishing_returns;
mod dispel;
mod gear;
mod gold;
mod haste;
mod interact;
mod knockback;
mod lent_life;
mod lifesteal;
mod low_life;
mod max_health;
mod pandemic;
mod projectile;
mod pushback;
mod ranks;
mod recharge;
mod refunds;
mod shields;
mod slows;
mod sprint;
mod starting_full;
mod stasis;
mod talents;
mod thorns;
mod twins;
mod weapon_swap;
