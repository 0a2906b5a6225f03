//! Generated code neither trips these lints nor allows them, since `forbid` refuses an `allow`.

#![forbid(dead_code, deprecated, non_snake_case, unreachable_pub)]

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! {
    pub mod tag { State.Stunned, #[deprecated] State.Dazed }
    mod never_used { Never.Used }
    #[deprecated]
    pub(crate) mod old { Old }
}

#[derive(AttributeSet)]
pub(crate) struct Pool {
    #[gas(default = 5, max = old_limit, before_change = round)]
    pub(crate) mana: f32,
    #[deprecated]
    #[gas(default = 9)]
    old_limit: f32,
    /// Its base is read by `type__base`, which is not snake case.
    pub(in crate::lints) type_: f32,
}

fn round(_: &mut HookCx<'_, Pool>, new: f32) -> f32 {
    new.round()
}

#[derive(AttributeSet)]
#[deprecated]
struct NeverUsed {
    #[gas(before_change = only_for_the_unused_set)]
    value: f32,
}

fn only_for_the_unused_set<S: AttributeSet>(_: &mut HookCx<'_, S>, new: f32) -> f32 {
    new
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(blocked_by(tag::STATE), cost(Pool::MANA = 2))]
struct Cast;

#[ability_steps]
impl Cast {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }

    pub(crate) fn never_waited_on(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }

    #[deprecated]
    fn kept_for_old_saves(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct NeverCast;

#[ability_steps]
impl NeverCast {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(ticks(1.0)).then(Self::FINISH);
        Ok(())
    }

    fn finish(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

macro_rules! declare {
    ($vis:vis $field:ident) => {
        tags! { $vis mod declared { Declared } }

        #[derive(AttributeSet)]
        $vis struct Declared {
            $vis $field: f32,
            pub(in $crate::lints) other: f32,
        }
    };
}
declare!(pub(crate) field);

#[derive(Replicate, Clone, Debug, PartialEq)]
enum Sent {
    New {
        #[deprecated]
        count: u8,
    },
    #[deprecated]
    Old,
}

#[test]
fn under_forbidden_lints() {
    assert_eq!(
        tag::ALL,
        ["State.Stunned", "State.Dazed", "State"].map(Tag::new)
    );
    let left = crate::surroundings::after_casting::<Pool, Cast>(tag::ALL, Pool::MANA);
    assert_eq!(left, 5.0 - 2.0);
    let sent = Sent::read(&mut gas_core::delta::Reader::new(&[0xFF])).unwrap();
    assert_eq!(format!("{sent:?}"), "Old");
}
