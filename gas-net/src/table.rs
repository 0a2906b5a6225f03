//! Tables with a row for each actor index.

/// The row at `index`, after filling the table up to it with default rows.
#[inline]
pub(crate) fn grown<T: Default>(table: &mut Vec<T>, index: u32) -> &mut T {
    let index = index as usize;
    if table.len() <= index {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}
