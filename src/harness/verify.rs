use approx::relative_eq;
use ndarray::{ArrayRef, Dimension, IntoDimension};

/// How far a result may lie from its reference. It need be within only one of the two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// For results near zero.
    pub absolute: f64,
    /// As a fraction of the larger of the two values.
    pub relative: f64,
}

impl Tolerance {
    /// For copies.
    pub const EXACT: Self = Self { absolute: 0.0, relative: 0.0 };
}

/// How a result differs from its reference.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Mismatch {
    #[error("the shape is {actual:?}, not {expected:?}")]
    Shape { actual: Vec<usize>, expected: Vec<usize> },
    #[error("{count} wrong; the first, at {index:?}, is {actual} instead of {expected}")]
    Elements { count: usize, index: Vec<usize>, actual: f64, expected: f64 },
    #[error("{count} wrong; the first, at {index:?}, is {actual} instead of {expected}")]
    Integers { count: usize, index: Vec<usize>, actual: i128, expected: i128 },
    #[error("nothing is proved: at this precision, a result without the sums would pass")]
    Blind,
}

/// A number that can be verified: any that converts to `f64` without loss, or a wider integer.
/// `Kind` only keeps those two apart.
pub trait Element<Kind>: Copy {
    /// The nearest `f64`.
    fn real(self) -> f64;

    /// The number itself, if an `f64` might round it.
    fn whole(self) -> Option<i128> {
        None
    }
}

impl<T: Copy + Into<f64>> Element<f64> for T {
    fn real(self) -> f64 {
        self.into()
    }
}

macro_rules! wide_integers {
    ($($type:ty),*) => {$(
        impl Element<i128> for $type {
            fn real(self) -> f64 {
                self as f64
            }

            fn whole(self) -> Option<i128> {
                Some(self as i128)
            }
        }
    )*};
}
wide_integers!(i64, u64, isize, usize);

/// Checks every element. A NaN is always wrong. For sums and products, see [`Sums`](super::Sums).
pub fn verify<T: Element<Kind>, D: Dimension, Kind>(
    actual: &ArrayRef<T, D>,
    expected: &ArrayRef<T, D>,
    Tolerance { absolute, relative }: Tolerance,
) -> Result<(), Mismatch> {
    let is_right = |(a, b): (&T, &T)| match a.whole().zip(b.whole()) {
        Some((x, y)) => {
            x.abs_diff(y) as f64 <= absolute.max(relative * a.real().abs().max(b.real().abs()))
        }
        None => relative_eq!(a.real(), b.real(), epsilon = absolute, max_relative = relative),
    };
    judge(actual, expected, actual.iter().zip(expected).map(is_right))
}

/// Sums up whether each element, in row-major order, is right.
pub(super) fn judge<A: Element<KindA>, B: Element<KindB>, D: Dimension, KindA, KindB>(
    actual: &ArrayRef<A, D>,
    expected: &ArrayRef<B, D>,
    verdicts: impl Iterator<Item = bool>,
) -> Result<(), Mismatch> {
    if actual.shape() != expected.shape() {
        return Err(Mismatch::Shape {
            actual: actual.shape().into(),
            expected: expected.shape().into(),
        });
    }
    let mut wrong = verdicts.enumerate().filter(|&(_, is_right)| !is_right);
    let first = wrong
        .next()
        .and_then(|(place, _)| ndarray::indices(actual.raw_dim()).into_iter().nth(place));
    let Some(index) = first.map(IntoDimension::into_dimension) else { return Ok(()) };
    let (actual, expected) = (actual[index.clone()], expected[index.clone()]);
    let (count, index) = (1 + wrong.count(), index.slice().into());
    Err(match actual.whole().zip(expected.whole()) {
        Some((actual, expected)) => Mismatch::Integers { count, index, actual, expected },
        None => {
            Mismatch::Elements { count, index, actual: actual.real(), expected: expected.real() }
        }
    })
}
