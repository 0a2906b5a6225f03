//! Optional calls in a chain of builder methods, so that a reader lists each key beside its method.

pub(crate) trait Chain: Sized {
    /// Calls `method` with each value. For an `Option` that is once or not at all.
    fn each<T>(
        self,
        values: impl IntoIterator<Item = T>,
        method: impl FnMut(Self, T) -> Self,
    ) -> Self {
        values.into_iter().fold(self, method)
    }

    fn when(self, condition: bool, method: impl FnOnce(Self) -> Self) -> Self {
        if condition { method(self) } else { self }
    }
}

impl<B> Chain for B {}

/// A builder method without arguments.
pub(super) type Method<B> = fn(B) -> B;
