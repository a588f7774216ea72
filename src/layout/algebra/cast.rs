//! The same memory in wider or narrower elements.

use crate::layout::{Error, Layout, Mode, in_range};

impl Layout {
    /// Law: the same memory in elements `factor` times wider. The offsets of `self` are exactly
    /// `factor · R(i) + k`, for k below `factor`.
    pub fn upcast(&self, factor: i64) -> Result<Layout, Error> {
        if factor < 1 {
            return Err(Error::NotPositive(factor));
        }
        let mut leaves = self.leaves();
        let mut order: Vec<_> = (0..leaves.len()).collect();
        order.sort_by_key(|&k| leaves[k].stride);
        // The modes with small strides must fill one wide element exactly.
        let mut filled = 1;
        for k in order {
            let Mode { size, stride } = leaves[k];
            leaves[k] = if stride % factor == 0 {
                Mode { size, stride: stride / factor }
            } else if size == 1 {
                Mode { size, stride: 1 }
            } else if stride == filled
                && factor % stride == 0
                && (size * stride % factor == 0 || size * stride < factor)
            {
                filled = factor.min(size * stride);
                Mode { size: (size * stride / factor).max(1), stride: 1 }
            } else {
                let reason = format!(
                    "its mode {size}:{stride} does not keep to whole groups of {factor} elements"
                );
                return Err(Error::refused("upcast", self, reason));
            };
        }
        if filled < factor {
            return Err(Error::refused(
                "upcast",
                self,
                format!("only {filled} of each {factor} elements are contiguous"),
            ));
        }
        self.with_leaves(&mut leaves.into_iter())
    }

    /// Law: the same memory in elements `factor` times narrower, so that `upcast` undoes it.
    pub fn downcast(&self, factor: i64) -> Result<Layout, Error> {
        if factor < 1 {
            return Err(Error::NotPositive(factor));
        }
        let mut leaves = self.leaves();
        let contiguous = (0..leaves.len())
            .filter(|&k| leaves[k].stride == 1)
            .min_by_key(|&k| leaves[k].size == 1);
        if contiguous.is_none() && factor > 1 {
            return Err(Error::refused(
                "downcast",
                self,
                "it has no mode of stride 1 to hold the narrower elements".into(),
            ));
        }
        for (k, leaf) in leaves.iter_mut().enumerate() {
            let grown = if Some(k) == contiguous { &mut leaf.size } else { &mut leaf.stride };
            *grown = in_range(i128::from(*grown) * i128::from(factor))?;
        }
        self.with_leaves(&mut leaves.into_iter())
    }
}
