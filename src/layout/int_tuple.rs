use std::fmt;

/// An integer or a tuple of them, nested to any depth: a shape, a stride or a coordinate.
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

impl<T: Into<IntTuple>, const N: usize> From<[T; N]> for IntTuple {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl From<&[i64]> for IntTuple {
    fn from(items: &[i64]) -> Self {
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
