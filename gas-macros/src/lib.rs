//! Derive macros for gas, a Gameplay Ability System. Use them through `gas-core`.

//!
//! | Macro | Declares |
//! |---|---|
//! | [`tags!`] | Gameplay tags, as constants |
//! | [`AttributeSet`] | A set of attributes, with bounds, hooks and replication |
//! | [`Ability`] and [`#[ability_steps]`](macro@ability_steps) | An ability's rules, and its code |
//! | [`Replicate`] | How the game's own data goes over the network |
//!
//! ```
//! use gas_core::prelude::*;
//! use serde::{Deserialize, Serialize};
//!
//! tags! { mod tag { State.Stunned } }
//!
//! #[derive(AttributeSet)]
//! struct Vitals {
//!     #[gas(default = 50.0, min = 0.0, replicate = owner)]
//!     mana: f32,
//! }
//!
//! #[derive(Ability, Clone, Default, Serialize, Deserialize)]
//! #[gas(cost(Vitals::MANA = 20.0), cooldown = "1s", blocked_by(tag::STATE_STUNNED))]
//! struct Blink;
//!
//! #[ability_steps]
//! impl Blink {
//!     fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
//!         cx.commit()
//!     }
//! }
//!
//! let mut world = World::new(Schema::builder().tags(tag::ALL).set::<Vitals>().ability::<Blink>().build()?);
//! let hero = world.spawn().with(Vitals::default()).grant::<Blink>().id()?;
//! world.activate::<Blink>(hero)?;
//! assert_eq!(world.get::<Vitals>(hero)?.mana(), 30.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each macro parses its input into a model, checks the model and expands it. Mistakes are
// collected along the way and reported together, beside as much output as still makes sense.

mod ability;
mod errors;
#[cfg(test)]
mod fuzz;
mod literal;
mod names;
mod options;
mod replicate;
mod set;
mod steps;
mod tags;

use proc_macro::TokenStream;

/// Declares gameplay tags as a module of constants.
///
/// `tags! { pub mod tag { State.Stunned, Cue.Fire } }` gives `tag::STATE_STUNNED` and
/// `tag::CUE_FIRE`, their parents `tag::STATE` and `tag::CUE`, and `tag::ALL` for the schema.
///
/// To choose a constant's name, or for a tag that is not made of identifiers, write
/// `WEAPON_9MM = "Weapon.9mm"`. Doc comments and `#[cfg]` on a tag go to its constant.
/// `#[gas(crate = path)]` on the module says where `gas-core` is, if it was renamed.
#[proc_macro]
pub fn tags(input: TokenStream) -> TokenStream {
    tags::generate(input.into()).into()
}

/// Turns a struct of `f32` fields into a set of attributes.
///
/// For a field `health` of `Vitals` it generates the constant `Vitals::HEALTH`, and the accessors
/// `health()` and `health_base()` on `VitalsView`. It also implements `Default`.
///
/// | Option of a field | Meaning |
/// |---|---|
/// | `default = 100` | The starting base value. Otherwise 0. |
/// | `min = 0`, `max = max_health` | A bound: a number, a field of this set, or `Other::ATTRIBUTE`. |
/// | `keep_ratio` | Keep the same share of `max` when that attribute changes. |
/// | `starts_full` | Start at `max`, whatever gives that. |
/// | `meta` | A scratch value for one execution, such as incoming damage. |
/// | `history` | Remember recent values. |
/// | `derived(from(a, Other::B), with = f)` | Compute the base value as `f(a, b)`. |
/// | `replicate`, `replicate = owner` | Send it to `all` (the default), the `owner`, the `others` or `allies`. |
/// | `rep_notify = f`, `notify = always` | Call `f` on a client when the value has `changed` (the default), or `always`. |
/// | `before_change = f`, `before_base_change = f` | `fn(&mut HookCx<Set>, new: f32) -> f32` |
/// | `after_change = f`, `after_base_change = f` | `fn(&mut HookCx<Set>, old: f32) -> Result<(), Error>` |
/// | `before_execute = f` | `fn(&mut HookCx<Set>, magnitude: f32) -> Option<f32>` |
/// | `after_execute = f` | `fn(&mut HookCx<Set>, change: f32) -> Result<(), Error>` |
///
/// On the struct, `name = "Vitals"` pins the name used in saves and data files, and
/// `crate = path` says where `gas-core` is, if it was renamed.
#[proc_macro_derive(AttributeSet, attributes(gas))]
pub fn derive_attribute_set(input: TokenStream) -> TokenStream {
    set::derive(input.into()).into()
}

/// Declares an ability's rules. Its code goes in an [`#[ability_steps]`](macro@ability_steps) block.
///
/// The type holds the state of an activation, so it also needs `Clone`, `Default`, `Serialize` and
/// `Deserialize`. Most options call the `AbilityDef` method of the same name.
///
/// | Subject | Options |
/// |---|---|
/// | Its tags | `tags(..)`, `owned_tags(..)` |
/// | Conditions | `requires(..)`, `blocked_by(..)`, and both with `source_` or `target_` before them |
/// | Other abilities | `blocks(..)`, `cancels(..)`, `cancelled_by(..)`, `uncancellable`, `exclusive = replaceable \| blocking` |
/// | Triggers | `trigger(event = TAG, tag_added = TAG, tag_present = TAG, granted, input_held)` |
/// | Cost | `cost(Vitals::MANA = 20)`, `cost_effect = EFFECT`, `custom_cost(Type)` |
/// | Cooldown | `cooldown = "1.5s"`, `cooldown_tag = TAG`, `cooldown_effect = EFFECT`, `charges = 2`, `extra_charges = Stats::CHARGES`, `remeasured` |
/// | Input | `input = 1`, `input_buffer = "8 ticks"` |
/// | Instances | `instancing = stateless \| per_actor \| per_activation`, `retriggerable` |
/// | Network | `net = local_predicted \| local_only \| server_initiated \| server_only` |
/// | Trust | `security = client_or_server \| server_starts \| server_ends \| server_only`, `ignore_client_cancel`, `montage_control = limited \| free \| forbidden` |
/// | Names | `name = "Fireball"`, `crate = path` |
///
/// On a field, `#[gas(replicate)]` sends the server's value to the owner, and `rep_notify = f` calls
/// `fn(&Self, &mut NotifyCx, old)` there when it changes.
#[proc_macro_derive(Ability, attributes(gas))]
pub fn derive_ability(input: TokenStream) -> TokenStream {
    ability::derive(input.into()).into()
}

/// Marks the `impl` block that holds an ability's code.
///
/// The block needs `fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult`, and may
/// have `can_activate`, `validate_target` and `on_end`. Every other method is a step. It has the
/// signature of `activate`, with one more argument if it wants the result of its task. A step
/// `hit` gets the constant `Self::HIT`, to pass to `then`.
///
/// `activate` may be `async`. It is compiled to steps, so there is no future and no executor.
///
/// | In an `async` body | Gives |
/// |---|---|
/// | `cx.wait_target().await` | The last output of any task |
/// | `cx.wait_press().timeout(secs(1.0)).await` | `None` if the time runs out |
/// | `cx.wait_target().named("aim").await` | The same, at a place that saves know by name |
/// | `race! { a = cx.wait_press() => .., b = cx.wait_release() => .. }` | The result of the arm whose task finishes first |
/// | `for n in cx.wait_repeat(secs(1.0), 3).each() { .. }` | Each output in turn |
/// | `self.swing(cx, 2).await` | What another `async` method of the block returns |
///
/// On a method, `#[gas(skip)]` marks a helper that is not a step, and `#[gas(name = "hit")]` pins
/// the name used in saves. `#[ability_steps(crate = path)]` says where `gas-core` is, if it was
/// renamed.
#[proc_macro_attribute]
pub fn ability_steps(args: TokenStream, item: TokenStream) -> TokenStream {
    steps::attribute(args.into(), item.into()).into()
}

/// Implements `Replicate` for a struct or an enum, field by field.
///
/// | On | Option | Meaning |
/// |---|---|---|
/// | a field | `quantize(0.0..=1.0, bits = 8)` | Send the nearest of 2⁸ values in the range. |
/// | a field | `skip` | Never send it. A value that arrives whole has its `Default`. |
/// | the type | `crate = path` | Where `gas-core` is, if it was renamed. |
#[proc_macro_derive(Replicate, attributes(gas))]
pub fn derive_replicate(input: TokenStream) -> TokenStream {
    replicate::derive(input.into()).into()
}
