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

    /// For a sum of `terms` numbers, none larger than `largest`, in a type whose machine epsilon is
    /// `epsilon`.
    ///
    /// Each addition rounds by up to half an epsilon of the sum so far, and the roundings add up
    /// like a random walk, to about √terms of them. If the terms have one sign, that is relative to
    /// the result. If they cancel, the sum so far is itself about √terms times a term.
    pub fn of_sum(terms: usize, largest: f64, epsilon: f64) -> Self {
        let terms = terms as f64;
        Self {
            absolute: 2.0 * terms * epsilon * largest.abs(),
            relative: 2.0 * terms.sqrt() * epsilon,
        }
    }
}

/// How a result differs from its reference.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Mismatch {
    #[error("the shape is {actual:?}, not {expected:?}")]
    Shape { actual: Vec<usize>, expected: Vec<usize> },
    #[error("{count} wrong; the first, at {index:?}, is {actual} instead of {expected}")]
    Elements { count: usize, index: Vec<usize>, actual: f64, expected: f64 },
}

/// Checks every element. A NaN is always wrong.
pub fn verify<T: Copy + Into<f64>, D: Dimension>(
    actual: &ArrayRef<T, D>,
    expected: &ArrayRef<T, D>,
    tolerance: Tolerance,
) -> Result<(), Mismatch> {
    if actual.shape() != expected.shape() {
        return Err(Mismatch::Shape {
            actual: actual.shape().into(),
            expected: expected.shape().into(),
        });
    }
    let Tolerance { absolute, relative } = tolerance;
    let pairs =
        actual.iter().zip(expected).map(|(&actual, &expected)| (actual.into(), expected.into()));
    let mut wrong = pairs.enumerate().filter(|&(_, (a, b)): &(_, (f64, f64))| {
        !relative_eq!(a, b, epsilon = absolute, max_relative = relative)
    });
    let Some((place, (first, instead))) = wrong.next() else { return Ok(()) };
    let index = ndarray::indices(actual.raw_dim()).into_iter().nth(place);
    let index = index.map(|index| index.into_dimension().slice().into()).unwrap_or_default();
    Err(Mismatch::Elements { count: 1 + wrong.count(), index, actual: first, expected: instead })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn rounding_passes_and_a_wrong_element_fails() {
        let (sum, tolerance) = (0.1 + 0.2 - 0.3, Tolerance::of_sum(3, 0.3, f64::EPSILON));
        assert_eq!(verify(&array![sum], &array![0.0], tolerance), Ok(()));
        assert!(verify(&array![sum], &array![0.0], Tolerance::EXACT).is_err());
        let wrong = verify(
            &array![[1.0, 2.0], [3.001, f64::NAN]],
            &array![[1.0, 2.0], [3.0, f64::NAN]],
            tolerance,
        );
        assert_eq!(
            wrong.unwrap_err().to_string(),
            "2 wrong; the first, at [1, 0], is 3.001 instead of 3"
        );
        assert!(matches!(
            verify(&array![1], &array![1, 1], tolerance),
            Err(Mismatch::Shape { .. })
        ));
    }
}
