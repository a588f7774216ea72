//! Layouts without their broadcasts or gaps, and two swizzles as one.

use crate::layout::{Error, Layout, Mode, Swizzle};

impl Layout {
    /// Law: the same set of offsets and the same nesting, with each stride-0 mode cut to size 1.
    pub fn filter_zeros(&self) -> Result<Layout, Error> {
        let cut = |mode: Mode| if mode.stride == 0 { Mode { size: 1, stride: 0 } } else { mode };
        self.with_leaves(&mut self.leaves().into_iter().map(cut))
    }

    /// The indices that move only along stride-0 modes. Law: `self(R(i)) = 0`, and
    /// `size R · size filter(self) = size self`.
    pub fn nullspace(&self) -> Result<Layout, Error> {
        let modes = self.leaves().into_iter().zip(Layout::compact(&self.shape())?.leaves());
        let broadcast = modes.filter(|(own, _)| own.stride == 0).map(|(_, indices)| indices);
        Layout::flat(&broadcast.collect::<Vec<_>>())
    }

    /// CuTe's `make_fragment_like`. Law: the same shape with no gaps. Mode 0 comes first, in its own
    /// order and with its broadcasts kept, and the other modes follow in the order of their strides.
    pub fn fragment_like(&self) -> Result<Layout, Error> {
        if self.rank() == 1 {
            return Layout::compact(&self.shape());
        }
        let in_first = self.modes()[0].leaves().len();
        let rank = |(mode, k): (Mode, usize)| match k < in_first {
            true => ((mode.stride != 0).then_some(i64::MIN + k as i64), k),
            false => (Some(mode.stride), k),
        };
        self.packed_by(self.leaves().into_iter().zip(0..).map(rank).collect())
    }
}

impl Swizzle {
    /// `self o inner` as one swizzle, if there is one. Law: `R(x) = self(inner(x))`.
    pub fn compose(self, inner: Swizzle) -> Option<Swizzle> {
        let changed = self.target_mask() ^ inner.target_mask();
        let joined = match changed {
            0 => Swizzle::new(0, 0, 0),
            _ => {
                let shift = if self.bits() == 0 { inner.shift() } else { self.shift() };
                let base = i64::from(changed.trailing_zeros()) + shift.min(0);
                Swizzle::new(changed.count_ones().into(), base, shift)
            }
        };
        // Swizzles only XOR, so two that agree on each single bit agree everywhere.
        let mut bits = (0..62).map(|bit| 1 << bit);
        joined.ok().filter(|joined| bits.all(|x| joined.apply(x) == self.apply(inner.apply(x))))
    }
}
