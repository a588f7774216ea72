use num_traits::NumCast;

use super::{Error, Tensor};
use crate::Chain;

/// What a tensor holds at first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fill {
    /// One value everywhere.
    Constant(f64),
    /// 0, 1, 2 and so on, with the last axis fastest.
    Sequential,
    /// 1 where every part of the coordinate is the same, and 0 elsewhere.
    Identity,
    /// Random numbers from the first up to the second.
    Uniform(f64, f64),
    /// Random whole numbers between these two, ends included. Small ones make a float's sums exact.
    Integers(i32, i32),
    /// Random numbers with this mean and standard deviation.
    Gaussian(f64, f64),
}

impl<T: Copy + Default + NumCast> Tensor<T> {
    /// Law: a fill and a seed give each coordinate the same value in any layout. Of coordinates that
    /// share a slot, the last gives its value. Unused slots have the type's default.
    pub fn filled(layout: Chain, fill: Fill, seed: u64) -> Result<Self, Error> {
        let mut tensor = Self::new(layout, T::default)?;
        let (start, extent) = (tensor.layout.first_slot()?, tensor.layout.extent());
        // The diagonal's places are evenly spaced, as far as the shortest axis goes.
        let diagonal = extent[1..].iter().fold(1, |step, size| step * size + 1);
        let shortest = extent.iter().copied().fold(i64::MAX, i64::min);
        let is_integer = T::from(0.5).and_then(|half| half.to_f64()) == Some(0.0);
        let mut rng = fastrand::Rng::with_seed(seed);
        for (place, offset) in (0..).zip(tensor.layout.offsets()?) {
            let value = match fill {
                Fill::Constant(value) => value,
                Fill::Sequential => place as f64,
                Fill::Identity => (place % diagonal == 0 && place / diagonal < shortest).into(),
                Fill::Uniform(low, high) => low + (high - low) * rng.f64(),
                Fill::Integers(a, b) => rng.i32(a.min(b)..=a.max(b)).into(),
                Fill::Gaussian(mean, deviation) => {
                    // The Box-Muller transform.
                    let radius = (-2.0 * (1.0 - rng.f64()).ln()).sqrt();
                    mean + deviation * radius * (std::f64::consts::TAU * rng.f64()).cos()
                }
            };
            tensor.slots[(offset - start) as usize] = T::from(value)
                .filter(|_| !is_integer || value.fract() == 0.0)
                .ok_or_else(|| {
                    format!(
                        "{fill:?} gives {value}, which {} cannot hold",
                        std::any::type_name::<T>()
                    )
                })?;
        }
        Ok(tensor)
    }
}
