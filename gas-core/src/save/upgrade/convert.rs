//! The conversion of a frozen type to a live one, and shorthands for writing it.

use std::num::NonZeroU32;
use std::sync::Arc;

use smallvec::SmallVec;

/// Like `Into`, but it reaches inside containers and adds nothing to the public types.
pub(in crate::save) trait Upgrade<Live> {
    fn upgrade(self) -> Live;
}

/// Converts structs field by field. What the live one has gained is given after a `+`.
macro_rules! structs {
    ($($old:ident => $live:ident { $($field:ident),* } $(+ { $($new:ident: $value:expr),* })?)*) => {$(
        impl Upgrade<$live> for format1::$old {
            fn upgrade(self) -> $live {
                let Self { $($field),* } = self;
                $live { $($field: $field.upgrade(),)* $($($new: $value,)*)? }
            }
        }
    )*};
}
pub(super) use structs;

/// Converts enums variant by variant.
macro_rules! enums {
    ($($old:ident => $live:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* })*) => {$(
        impl Upgrade<$live> for format1::$old {
            fn upgrade(self) -> $live {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        $live::$variant $(($($item.upgrade()),*))? $({ $($field: $field.upgrade()),* })?
                    }
                )*}
            }
        }
    )*};
}
pub(super) use enums;

macro_rules! unchanged {
    ($($plain:ty),*) => {$(
        impl Upgrade<$plain> for $plain {
            fn upgrade(self) -> Self {
                self
            }
        }
    )*};
}
unchanged! { bool, u8, u32, u64, i64, f32, f64, NonZeroU32, String, [f32; 3] }

impl<Old: Upgrade<Live>, Live> Upgrade<Option<Live>> for Option<Old> {
    fn upgrade(self) -> Option<Live> {
        self.map(Old::upgrade)
    }
}

impl<Old: Upgrade<Live>, Live> Upgrade<Box<Live>> for Box<Old> {
    fn upgrade(self) -> Box<Live> {
        Box::new(Old::upgrade(*self))
    }
}

impl<Old: Upgrade<Live>, Live> Upgrade<Arc<Live>> for Box<Old> {
    fn upgrade(self) -> Arc<Live> {
        Arc::new(Old::upgrade(*self))
    }
}

impl<Old: Upgrade<Live>, Live> Upgrade<triomphe::Arc<Live>> for Box<Old> {
    fn upgrade(self) -> triomphe::Arc<Live> {
        triomphe::Arc::new(Old::upgrade(*self))
    }
}

impl<Old: Upgrade<Live>, Live> Upgrade<Vec<Live>> for Vec<Old> {
    fn upgrade(self) -> Vec<Live> {
        self.into_iter().map(Old::upgrade).collect()
    }
}

impl<Old: Upgrade<Live>, Live, const N: usize> Upgrade<SmallVec<[Live; N]>> for Vec<Old> {
    fn upgrade(self) -> SmallVec<[Live; N]> {
        self.into_iter().map(Old::upgrade).collect()
    }
}

impl<A: Upgrade<X>, B: Upgrade<Y>, X, Y> Upgrade<(X, Y)> for (A, B) {
    fn upgrade(self) -> (X, Y) {
        (self.0.upgrade(), self.1.upgrade())
    }
}

impl<A: Upgrade<X>, B: Upgrade<Y>, C: Upgrade<Z>, X, Y, Z> Upgrade<(X, Y, Z)> for (A, B, C) {
    fn upgrade(self) -> (X, Y, Z) {
        (self.0.upgrade(), self.1.upgrade(), self.2.upgrade())
    }
}
