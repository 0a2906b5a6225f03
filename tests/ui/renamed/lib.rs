//! Uses every macro from edition 2021, with gas-core under another name and no prelude, under
//! strict lints. Nothing here is used, and nothing may warn.

#![no_implicit_prelude]
#![deny(warnings, missing_docs, missing_debug_implementations)]
#![deny(clippy::pedantic)]
#![forbid(unsafe_code, dead_code, deprecated, non_snake_case, unreachable_pub)]

use ::core::result::Result::Ok;
use ::gas::{AbilityCx, AbilityResult, HookCx, TargetData};

::gas::tags! {
    #[gas(crate = ::gas)]
    pub mod tag { State.Stunned, GUN = "Weapon.9 mm" }

    #[gas(crate = ::gas)]
    mod private_tag { Never.Used }
}

/// A set.
#[derive(::gas::AttributeSet, Debug)]
#[gas(crate = ::gas)]
pub struct Vitals {
    /// A field.
    #[gas(default = 1_000_000, min = -1, max = most, before_change = round, replicate)]
    pub health: f32,
    #[gas(derived(from(level), with = f32::exp))]
    most: f32,
    level: f32,
    /// A keyword only since edition 2024.
    gen: f32,
}

fn round(_: &mut HookCx<'_, Vitals>, new: f32) -> f32 {
    new.round()
}

/// An ability.
#[derive(::gas::Ability, Clone, Copy, Debug, Default, ::serde::Serialize, ::serde::Deserialize)]
#[gas(crate = ::gas, blocked_by(tag::STATE), trigger(event = tag::GUN, input_held))]
#[gas(cost(Vitals::HEALTH = 1), cooldown = "250ms", charges = 2, net = server_only)]
pub struct Shoot;

#[::gas::ability_steps(crate = ::gas)]
impl Shoot {
    fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        cx.wait_target().then(Self::HIT);
        Ok(())
    }

    /// A step.
    ///
    /// # Errors
    /// If the ability cannot end.
    pub fn hit(&mut self, cx: &mut AbilityCx<'_, Self>, _target: TargetData) -> AbilityResult {
        cx.end()
    }

    fn never_waited_on(&mut self, _: &mut AbilityCx<'_, Self>) -> AbilityResult {
        Ok(())
    }
}

const REACH: f32 = 2.5;

/// A replicated enum.
#[derive(::gas::Replicate, Clone, Debug, PartialEq)]
#[gas(crate = ::gas)]
pub enum Shape<T> {
    /// No fields.
    Dot,
    /// Unnamed fields.
    Line(
        #[gas(quantize(-REACH..=REACH, bits = 8))] f32,
        #[gas(skip)] u8,
    ),
    /// Named fields.
    Other {
        /// A parameter.
        part: T,
        /// A keyword only since edition 2024.
        gen: u8,
    },
}

/// A replicated struct with nothing to send.
#[derive(::gas::Replicate, Clone, Debug, PartialEq)]
#[gas(crate = ::gas)]
pub struct Nothing;
