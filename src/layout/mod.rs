//! Layouts as functions from coordinates to offsets, and back.
//!
//! Every layout is a [`Chain`]: an extent and stages applied right to left, each a [`Layout`]
//! (`shape:stride`), a [`Swizzle`] or an added constant. A *slot* is the room for one element in
//! memory, so each offset names one.

mod algebra;
mod bases;
pub(crate) mod basis;
mod bounds;
mod chain;
mod difference;
mod digits;
mod error;
pub(crate) mod index;
mod int_tuple;
mod inverse;
#[cfg(test)]
pub(crate) mod laws;
mod map;
mod mode;
mod offsets;
mod packing;
mod relayout;
mod runs;
mod scatter;
mod simplify;
mod step;
mod strided;
mod swizzle;
mod table;
pub(crate) mod xor;

pub use algebra::{Coordinate, Grouping, Tiler};
pub use bases::{Bases, Input};
pub use basis::{Coordinates, Path};
pub use chain::{Chain, Stage};
pub use error::Error;
pub use int_tuple::IntTuple;
pub use inverse::{Collisions, Inverse};
pub use mode::Mode;
pub use relayout::relayout;
pub use strided::Layout;
pub use swizzle::Swizzle;

pub(crate) use algebra::{Tiling, Working};
pub(crate) use inverse::Slots;
pub(crate) use map::Map;
pub(crate) use packing::{Field, Packing};

/// Sizes and offsets stay below this in magnitude, so that any two can be subtracted in 64 bits.
pub const MAX_OFFSET: i64 = 1 << 62;

/// The most entries in a table of offsets or of slots.
pub const MAX_TABLE: i64 = 1 << 28;

/// `a / b` rounded up, for positive `b`.
pub(crate) fn ceil_div(a: i64, b: i64) -> i64 {
    a.div_euclid(b) + i64::from(a.rem_euclid(b) != 0)
}

/// `number`, if it is within [`MAX_OFFSET`].
pub(crate) fn in_range(number: i128) -> Result<i64, Error> {
    if number.abs() < i128::from(MAX_OFFSET) { Ok(number as i64) } else { Err(Error::Overflow) }
}

/// The greatest common divisor, which is never negative.
pub(crate) fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// A table can take gigabytes, so a lack of memory is an error and not an abort.
pub(crate) fn reserved<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut values = Vec::new();
    let lacking = |_| Error::OutOfMemory(len.saturating_mul(size_of::<T>()) >> 20);
    values.try_reserve_exact(len).map_err(lacking).map(|()| values)
}

pub(crate) fn zeros<T: Copy + Default>(len: usize) -> Result<Vec<T>, Error> {
    // `vec!` cannot fail, but takes pages that are zero already and so costs nothing until used.
    drop(std::hint::black_box(reserved::<T>(len)?));
    Ok(vec![T::default(); len])
}
