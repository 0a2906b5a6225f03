//! Generated code works wherever it lands.

use gas_core::delta::{Reader, Writer};
use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

fn received<T: Replicate>(value: &T) -> T {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    value.write(&mut writer);
    writer.finish();
    T::read(&mut Reader::new(&bytes)).unwrap()
}

/// Runs `A` on an actor with `S`, and gives the attribute's value two ticks later.
pub(crate) fn after_casting<S: AttributeSet, A: Ability>(
    tags: &[Tag],
    attribute: Attribute,
) -> f32 {
    let mut world = World::new(
        Schema::builder()
            .tags(tags)
            .set::<S>()
            .ability::<A>()
            .build()
            .unwrap(),
    );
    let hero = world.spawn().with(S::default()).grant::<A>().id().unwrap();
    world.activate::<A>(hero).unwrap();
    world.tick();
    world.tick();
    world.actor(hero).unwrap().value(attribute).unwrap()
}

#[expect(
    dead_code,
    non_camel_case_types,
    non_upper_case_globals,
    reason = "they are here to be in the way"
)]
mod crowded {
    use gas_core::{AbilityCx, AbilityResult, HookCx};

    struct Result;
    struct Option;
    struct World;
    struct Tag;
    struct Attribute;
    struct Step;
    struct Error;
    struct Ok;
    struct Err;
    struct Some;
    struct bool;
    struct usize;
    trait Default {}
    mod core {}
    mod std {}
    const cx: () = ();
    const this: () = ();
    const value: () = ();
    const w: () = ();

    gas_core::tags! { pub mod tag { Tag, Result.Ok } }

    #[derive(gas_core::AttributeSet)]
    pub struct Pool {
        #[gas(default = 5, before_execute = allow)]
        pub clone: f32,
        pub default: f32,
        pub fmt: f32,
    }

    fn allow(_: &mut HookCx<'_, Pool>, magnitude: f32) -> ::core::option::Option<f32> {
        magnitude.into()
    }

    #[derive(gas_core::Ability, Clone, Default, serde::Serialize, serde::Deserialize)]
    #[gas(tags(tag::TAG), cost(Pool::CLONE = 2))]
    pub struct Cast;

    #[gas_core::ability_steps]
    impl Cast {
        fn activate(&mut self, context: &mut AbilityCx<Self>) -> AbilityResult {
            context.wait_delay(gas_core::ticks(1.0)).then(Self::RESUME);
            AbilityResult::Ok(())
        }

        fn resume(&mut self, context: &mut AbilityCx<Self>) -> AbilityResult {
            context.commit()
        }
    }

    #[derive(gas_core::Replicate, Clone, Debug, PartialEq)]
    pub enum Sent {
        Ok(u8),
        Err { read: u8, write: u8 },
    }
}

#[test]
fn beside_items_that_shadow_the_usual_names() {
    use crowded::{Cast, Pool, Sent, tag};
    assert_eq!(
        after_casting::<Pool, Cast>(tag::ALL, Pool::CLONE),
        5.0 - 2.0
    );
    assert_eq!(
        received(&Sent::Err { read: 1, write: 2 }),
        Sent::Err { read: 1, write: 2 }
    );
}

#[test]
fn inside_a_function_with_raw_identifiers() {
    tags! { mod tag { r#type.r#move, Move.loop } }

    #[derive(AttributeSet)]
    struct r#Pool {
        #[gas(default = 5, max = r#final)]
        r#type: f32,
        #[gas(default = 9)]
        r#final: f32,
    }

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    #[gas(tags(tag::TYPE_MOVE), cost(Pool::TYPE = 2))]
    struct r#Cast;

    #[ability_steps]
    impl Cast {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(1.0)).then(Self::LOOP);
            Ok(())
        }

        fn r#loop(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()
        }
    }

    #[derive(Replicate, Clone, Debug, PartialEq)]
    struct Sent {
        r#type: u8,
    }

    assert_eq!(
        [tag::TYPE_MOVE, tag::MOVE_LOOP],
        [Tag::new("type.move"), Tag::new("Move.loop")]
    );
    assert_eq!(
        (Pool::TYPE, Cast::ID),
        (Attribute::new("Pool.type"), AbilityId::new("Cast"))
    );
    assert_eq!(after_casting::<Pool, Cast>(tag::ALL, Pool::TYPE), 5.0 - 2.0);
    assert_eq!(received(&Sent { r#type: 3 }).r#type, 3);
}

#[test]
fn inside_macro_rules() {
    macro_rules! spell {
        ($name:ident, $($part:ident).+, $field:ident: $ty:ty = $default:expr, $cost:expr, $cooldown:literal, $net:ident, $range:expr, $step:ident) => {
            tags! { mod tag { $($part).+ } }

            #[derive(AttributeSet)]
            struct Pool {
                #[gas(default = $default, min = -$default, after_change = |_, _| Ok(()))]
                $field: $ty,
            }

            #[derive(Ability, Clone, Default, Serialize, Deserialize)]
            #[gas(cost(Pool::MANA = $cost), cooldown = $cooldown, net = $net)]
            struct $name;

            #[ability_steps]
            impl $name {
                fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    cx.wait_delay(ticks(1.0)).then(Self::PAY);
                    Ok(())
                }

                fn $step(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    cx.commit()
                }
            }

            #[derive(Replicate, Clone, Debug, PartialEq)]
            struct Sent {
                #[gas(quantize($range, bits = 1))]
                $field: $ty,
            }
        };
    }
    spell!(Spark, Spell.Spark, mana: f32 = 5, 1.5 + 0.5, "1s", server_only, 0.0..=4.0, pay);

    assert_eq!(
        after_casting::<Pool, Spark>(tag::ALL, Pool::MANA),
        5.0 - 2.0
    );
    assert_eq!(received(&Sent { mana: 3.0 }), Sent { mana: 4.0 });
}

use gas_core as reexported;

#[test]
fn through_a_crate_that_reexports_gas() {
    macro_rules! declare {
        () => {
            tags! { #[gas(crate = $crate::surroundings::reexported)] mod tag { Spell } }

            #[derive(AttributeSet)]
            #[gas(crate = $crate::surroundings::reexported)]
            struct Pool {
                #[gas(default = 5, before_change = |_, new| new)]
                mana: f32,
            }

            #[derive(Ability, Clone, Default, Serialize, Deserialize)]
            #[gas(crate = $crate::surroundings::reexported, tags(tag::SPELL), cost(Pool::MANA = 2))]
            struct Cast;

            #[ability_steps(crate = $crate::surroundings::reexported)]
            impl Cast {
                fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    cx.commit()
                }
            }
        };
    }
    declare!();
    assert_eq!(after_casting::<Pool, Cast>(tag::ALL, Pool::MANA), 5.0 - 2.0);
}

#[test]
fn cfg_removes_tags_fields_and_steps() {
    tags! {
        mod tag {
            #[cfg(false)] Gone.Away,
            #[cfg(false)] Kept.Twice,
            #[cfg(true)] Kept.Twice,
        }
    }

    #[derive(AttributeSet)]
    struct Pool {
        #[cfg(false)]
        gone: Missing,
        #[cfg_attr(true, gas(default = 5))]
        mana: f32,
    }

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    #[gas(cost(Pool::MANA = 2))]
    struct Cast;

    #[ability_steps]
    impl Cast {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.wait_delay(ticks(1.0)).then(Self::PAY);
            Ok(())
        }

        #[cfg(false)]
        fn pay(&mut self, cx: &mut AbilityCx<Self>, gone: Missing) -> AbilityResult {}

        #[cfg(true)]
        fn pay(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.commit()
        }

        #[cfg(false)]
        fn on_end(&mut self, cx: &mut AbilityCx<Self>, cancelled: bool) -> Missing {}
    }

    assert_eq!(tag::ALL, [tag::KEPT_TWICE, tag::KEPT]);
    assert_eq!(after_casting::<Pool, Cast>(tag::ALL, Pool::MANA), 5.0 - 2.0);
}

#[test]
fn a_set_of_300_attributes() {
    macro_rules! set {
        ($($field:ident)*) => {
            #[derive(AttributeSet)]
            struct Huge { $(#[gas(default = 1, min = 0, replicate)] $field: f32),* }
        };
    }
    set! {
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15 a16 a17 a18 a19
        b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b11 b12 b13 b14 b15 b16 b17 b18 b19
        c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14 c15 c16 c17 c18 c19
        d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 d10 d11 d12 d13 d14 d15 d16 d17 d18 d19
        e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15 e16 e17 e18 e19
        f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 f16 f17 f18 f19
        g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 g10 g11 g12 g13 g14 g15 g16 g17 g18 g19
        h0 h1 h2 h3 h4 h5 h6 h7 h8 h9 h10 h11 h12 h13 h14 h15 h16 h17 h18 h19
        i0 i1 i2 i3 i4 i5 i6 i7 i8 i9 i10 i11 i12 i13 i14 i15 i16 i17 i18 i19
        j0 j1 j2 j3 j4 j5 j6 j7 j8 j9 j10 j11 j12 j13 j14 j15 j16 j17 j18 j19
        k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 k10 k11 k12 k13 k14 k15 k16 k17 k18 k19
        l0 l1 l2 l3 l4 l5 l6 l7 l8 l9 l10 l11 l12 l13 l14 l15 l16 l17 l18 l19
        m0 m1 m2 m3 m4 m5 m6 m7 m8 m9 m10 m11 m12 m13 m14 m15 m16 m17 m18 m19
        n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 n10 n11 n12 n13 n14 n15 n16 n17 n18 n19
        o0 o1 o2 o3 o4 o5 o6 o7 o8 o9 o10 o11 o12 o13 o14 o15 o16 o17 o18 o19
    }

    let mut world = World::new(Schema::builder().set::<Huge>().build().unwrap());
    let hero = world
        .spawn()
        .with(Huge {
            o19: 7.0,
            ..Huge::default()
        })
        .id()
        .unwrap();
    let huge = world.get::<Huge>(hero).unwrap();
    assert_eq!((huge.a0(), huge.o18(), huge.o19()), (1.0, 1.0, 7.0));
}

#[test]
fn replicate_bounds_only_the_parameters_that_it_sends() {
    trait Kind {
        type Part;
    }

    #[derive(Clone, Debug, Default, PartialEq)]
    struct Local;

    impl Kind for Local {
        type Part = u8;
    }

    #[derive(Replicate, Clone, Debug, PartialEq)]
    struct Tree<K: Kind, M, S, const N: usize> {
        parts: [K::Part; N],
        marker: std::marker::PhantomData<fn() -> M>,
        #[gas(skip)]
        cache: S,
        children: Vec<Self>,
    }

    let leaf = Tree::<Local, Local, Local, 2> {
        parts: [1, 2],
        marker: std::marker::PhantomData,
        cache: Local,
        children: Vec::new(),
    };
    let tree = Tree {
        children: vec![leaf.clone()],
        ..leaf
    };
    assert_eq!(received(&tree), tree);
}
