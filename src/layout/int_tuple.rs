use std::fmt;

/// An integer or a tuple of them, nested to any depth: a shape, a stride or a coordinate.
///
/// Rust's integers, tuples, arrays, slices and vectors convert to it. A bare literal is an `i32`,
/// so one past 2^31 needs a suffix, as in `1_i64 << 40`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IntTuple {
    /// `8`
    Int(i64),
    /// `(8,(2,4))`
    Tuple(Vec<IntTuple>),
}

impl IntTuple {
    /// The top-level items. An integer is its own only item.
    pub fn items(&self) -> &[IntTuple] {
        match self {
            Self::Int(_) => std::slice::from_ref(self),
            Self::Tuple(items) => items,
        }
    }

    /// The integers, left to right.
    pub fn leaves(&self) -> Vec<i64> {
        match self {
            Self::Int(number) => vec![*number],
            Self::Tuple(items) => items.iter().flat_map(Self::leaves).collect(),
        }
    }
}

impl From<i64> for IntTuple {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

/// A number too large for an `i64` becomes the largest, which a layout then refuses as an overflow.
macro_rules! from_integers {
    ($($type:ty),*) => {$(
        impl From<$type> for IntTuple {
            fn from(number: $type) -> Self {
                Self::Int(number.try_into().unwrap_or(i64::MAX))
            }
        }
    )*};
}
from_integers!(i32, u32, u64, usize);

macro_rules! from_tuples {
    ($(($($item:ident $index:tt),*)),*) => {$(
        impl<$($item: Into<IntTuple>),*> From<($($item,)*)> for IntTuple {
            fn from(items: ($($item,)*)) -> Self {
                Self::Tuple(vec![$(items.$index.into()),*])
            }
        }
    )*};
}
from_tuples!(
    (A 0),
    (A 0, B 1),
    (A 0, B 1, C 2),
    (A 0, B 1, C 2, D 3),
    (A 0, B 1, C 2, D 3, E 4),
    (A 0, B 1, C 2, D 3, E 4, F 5)
);

impl<T: Into<IntTuple>> From<Vec<T>> for IntTuple {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<IntTuple>, const N: usize> From<[T; N]> for IntTuple {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Copy + Into<IntTuple>> From<&[T]> for IntTuple {
    fn from(items: &[T]) -> Self {
        items.iter().copied().collect()
    }
}

impl<T: Into<IntTuple>> FromIterator<T> for IntTuple {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Tuple(items.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for IntTuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => write!(f, "{number}"),
            Self::Tuple(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(f, "({})", items.join(","))
            }
        }
    }
}
