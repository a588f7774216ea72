//! What a layout leaves out, and its inverses. All ignore stride-0 modes and refuse negative strides.

use super::compose::{Outer, Segment};
use crate::layout::{Error, Layout, Mode, ceil_div};

/// Each mode that moves, with its weight in the index, by rising stride.
fn rising(
    layout: &Layout,
    modes: &[Mode],
    operation: &'static str,
) -> Result<Vec<(Mode, i64)>, Error> {
    let mut moving: Vec<_> =
        Mode::weighted(modes).filter(|(mode, _)| mode.size > 1 && mode.stride != 0).collect();
    moving.sort_by_key(|(mode, _)| mode.stride);
    match moving.first() {
        Some((mode, _)) if mode.stride < 0 => Err(Error::refused(
            operation,
            layout,
            format!("its stride {} is negative", mode.stride),
        )),
        _ => Ok(moving),
    }
}

impl Layout {
    /// Law: the result's strides rise, and `(self, result)` takes no offset twice. If each mode ends
    /// on a divisor of the next stride, it takes every offset from 0 to at least `cover − 1`.
    /// Otherwise the layout is padded, and the padding stays unused.
    pub fn complement(&self, cover: i64) -> Result<Layout, Error> {
        self.complement_with(cover, true)
    }

    /// The [complement](Self::complement) of a layout that is not padded, as a divide needs it.
    pub(crate) fn exact_complement(&self, cover: i64) -> Result<Layout, Error> {
        self.complement_with(cover, false)
    }

    fn complement_with(&self, cover: i64, may_be_padded: bool) -> Result<Layout, Error> {
        if cover < 1 {
            return Err(Error::NotPositive(cover));
        }
        let (mut gaps, mut end) = (self.leaves(), 1);
        let modes = rising(self, &gaps, "complement")?;
        gaps.clear();
        for (Mode { size, stride }, _) in modes {
            if stride < end || (stride % end != 0 && !may_be_padded) {
                let fault = if stride < end { "passes" } else { "does not divide" };
                let reason = format!(
                    "its smaller strides end at {end}, which {fault} the next stride, {stride}"
                );
                return Err(Error::refused("complement", self, reason));
            }
            gaps.push(Mode { size: stride / end, stride: end });
            end = size * stride;
        }
        gaps.push(Mode { size: ceil_div(cover, end), stride: end });
        Layout::coalesced(gaps)
    }

    /// Law: `self(R(i)) = i` for every i below the result's size.
    pub fn right_inverse(&self) -> Result<Layout, Error> {
        let (mut modes, mut covered) = (Vec::new(), 1);
        for (Mode { size, stride }, weight) in
            rising(self, &Mode::coalesce(self.leaves()), "right_inverse")?
        {
            if stride == covered {
                modes.push(Mode { size, stride: weight });
                covered *= size;
            }
        }
        Layout::coalesced(modes)
    }

    /// Law: `R(self(i)) = i` for every i, but for its stride-0 modes.
    pub fn left_inverse(&self) -> Result<Layout, Error> {
        // Offsets below the first stride come from no coordinate.
        let (mut modes, mut below, mut weight_below) = (Vec::new(), Mode { size: 1, stride: 1 }, 0);
        for (mode, weight) in rising(self, &Mode::coalesce(self.leaves()), "left_inverse")? {
            let (Mode { size, stride }, next) = (below, mode.stride);
            if next % stride != 0 || next / stride < size {
                let reason = format!(
                    "the stride {next} is not a multiple of {stride} that is large enough to clear the mode {size}:{stride}"
                );
                return Err(Error::refused("left_inverse", self, reason));
            }
            modes.push(Mode { size: next / stride, stride: weight_below });
            (below, weight_below) = (mode, weight);
        }
        modes.push(Mode { size: below.size, stride: weight_below });
        Layout::coalesced(modes)
    }

    /// How many elements are contiguous in both layouts, from offset 0.
    ///
    /// Law: with `R = other.right_inverse()`, `self(R(i)) = i` for every i below the result.
    pub fn max_common_vector(&self, other: &Layout) -> Result<i64, Error> {
        let (outer, mut segments, mut common) = (Outer::of(self), Vec::new(), 1);
        for Mode { size, stride } in other.right_inverse()?.leaves() {
            if outer.at(stride) != i128::from(common) {
                break;
            }
            segments.push(Segment {
                size: outer.even_steps(stride, size)?,
                stride,
                weight: common,
            });
            if outer.check_sums(&segments).is_err() {
                break;
            }
            let even = segments[segments.len() - 1].size;
            common *= even;
            if even < size {
                break;
            }
        }
        Ok(common)
    }
}
