use approx::abs_diff_eq;
use ndarray::{
    Array, Array2, ArrayRef, ArrayRef2, Axis, Dimension, IntoDimension, Ix2, Zip, indices,
};
use rayon::prelude::*;

use super::verify::{Element, Mismatch, judge};

/// The reference for a result whose elements are sums, worked out in `f64` by plain loops.
///
/// Each element has a tolerance of its own, `epsilon · √terms · (1.5 · norm + |sum|)`, where `norm`
/// is the root of the sum of its squared terms. An addition rounds by up to half an epsilon of the
/// sum so far, which is about `norm` if the terms cancel and about the sum if they do not. Those
/// roundings add up like a random walk, and the tolerance is seven or more of its standard
/// deviations. Many equal terms round alike, so for those use whole numbers.
///
/// ```
/// use tilescope::{harness::Sums, ndarray::array};
///
/// let (a, b) = (array![[0.1_f32, 0.2]], array![[3.0_f32], [4.0]]);
/// let expected = Sums::product(&a, &b);
/// assert!(expected.verify(&a.dot(&b), f32::EPSILON).is_ok());
/// assert!(expected.verify(&array![[1.1001]], f32::EPSILON).is_err());
/// ```
#[derive(Clone, Debug)]
pub struct Sums<D: Dimension> {
    sums: Array<f64, D>,
    norms: Array<f64, D>,
    /// What [`plus`](Self::plus) has added, which a kernel that does no work might give. There is
    /// none if the sums themselves happen to cancel, since then it would be right.
    idle: Option<Array<f64, D>>,
    /// The most in one sum.
    terms: usize,
    /// The epsilon of the result's type, if that is narrower than the sums'.
    last_rounding: f64,
}

impl Sums<Ix2> {
    /// The matrix product. It panics unless `a` has a column for each row of `b`.
    pub fn product<T: Element<Kind>, Kind>(a: &ArrayRef2<T>, b: &ArrayRef2<T>) -> Self {
        /// This many rows of A share each column of B while it is in cache.
        const ROWS: usize = 16;
        let packed = |it: &ArrayRef2<T>| Array2::from_shape_fn(it.dim(), |at| it[at].real());
        let (rows, columns) = (packed(a), packed(&b.t()));
        let mut sums = Array2::zeros((rows.nrows(), columns.nrows()));
        let blocks =
            sums.axis_chunks_iter_mut(Axis(0), ROWS).zip(rows.axis_chunks_iter(Axis(0), ROWS));
        let add_up = || {
            blocks.par_bridge().for_each(|(mut sums, rows)| {
                for (sums, column) in sums.columns_mut().into_iter().zip(columns.rows()) {
                    Zip::from(sums).and(rows.rows()).for_each(|sum, row| *sum = row.dot(&column));
                }
            })
        };
        let (norms, ()) = rayon::join(|| rows.pow2().dot(&columns.pow2().t()).sqrt(), add_up);
        Self::new(sums, norms, rows.ncols())
    }
}

impl<D: Dimension> Sums<D> {
    /// Adds up the `terms` of each coordinate.
    pub fn from_fn<Terms: IntoIterator<Item = f64>>(
        shape: impl IntoDimension<Dim = D>,
        terms: impl Fn(D::Pattern) -> Terms + Sync,
    ) -> Self {
        let shape = shape.into_dimension();
        let add_up = |at: D| {
            let add =
                |(sum, squares, count), term: f64| (sum + term, squares + term * term, count + 1);
            terms(at.into_pattern()).into_iter().fold((0.0, 0.0, 0), add)
        };
        let places: Vec<_> =
            indices(shape.clone()).into_iter().map(|at| at.into_dimension()).collect();
        let all = Array::from_shape_vec(shape, places.into_par_iter().map(add_up).collect());
        let all = all.expect("a sum for each coordinate");
        let terms = all.fold(0, |most, it| most.max(it.2));
        Self::new(all.map(|it| it.0), all.map(|it| it.1.sqrt()), terms)
    }

    fn new(sums: Array<f64, D>, norms: Array<f64, D>, terms: usize) -> Self {
        let shows = sums.iter().zip(&norms).any(|(sum, norm)| sum.abs() > norm / 2.0);
        let idle = shows.then(|| Array::zeros(sums.raw_dim()));
        Self { sums, norms, idle, terms, last_rounding: 0.0 }
    }

    /// With every term multiplied by `alpha`.
    pub fn scaled(self, alpha: f64) -> Self {
        Self {
            sums: self.sums * alpha,
            norms: self.norms * alpha.abs(),
            idle: self.idle.filter(|_| alpha != 0.0).map(|idle| idle * alpha),
            terms: self.terms + 1,
            ..self
        }
    }

    /// With one more term in each sum: `beta` times the element of `c`, which is not read if `beta` is 0.
    pub fn plus<T: Element<Kind>, Kind>(mut self, beta: f64, c: &ArrayRef<T, D>) -> Self {
        if beta != 0.0 {
            Zip::from(&mut self.sums).and(&mut self.norms).and(c).for_each(|sum, norm, c| {
                (*sum, *norm) = (*sum + beta * c.real(), norm.hypot(beta * c.real()));
            });
            self.idle.iter_mut().for_each(|it| it.zip_mut_with(c, |it, c| *it += beta * c.real()));
        }
        Self { terms: self.terms + 1, ..self }
    }

    /// For sums that are rounded at the end to a narrower type, with this machine epsilon.
    pub fn rounded(self, epsilon: impl Into<f64>) -> Self {
        Self { last_rounding: epsilon.into(), ..self }
    }

    /// Checks sums that were added up in a type with this machine epsilon, or 0 for integers.
    pub fn verify<T: Element<Kind>, Kind>(
        &self,
        actual: &ArrayRef<T, D>,
        epsilon: impl Into<f64>,
    ) -> Result<(), Mismatch> {
        let walk = epsilon.into() * (self.terms as f64).sqrt();
        let fits = |value: f64, (&sum, &norm): (&f64, &f64)| {
            let tolerance = walk * (1.5 * norm + sum.abs()) + self.last_rounding * sum.abs();
            abs_diff_eq!(value, sum, epsilon = tolerance)
        };
        let expected = || self.sums.iter().zip(&self.norms);
        judge(
            actual,
            &self.sums,
            actual.iter().zip(expected()).map(|(it, own)| fits(it.real(), own)),
        )?;
        match &self.idle {
            Some(idle) if idle.iter().zip(expected()).all(|(&it, own)| fits(it, own)) => {
                Err(Mismatch::Blind)
            }
            _ => Ok(()),
        }
    }
}
