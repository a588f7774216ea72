/// One `size:stride` of a layout, with nothing nested in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mode {
    /// How many steps there are.
    pub size: i64,
    /// How far each step moves the offset.
    pub stride: i64,
}

impl Mode {
    /// Takes in `next`, the mode after this one, if that goes on where this one ends.
    pub(super) fn absorb(&mut self, next: Mode) -> bool {
        let goes_on = self.size.checked_mul(self.stride) == Some(next.stride);
        if goes_on {
            self.size *= next.size;
        }
        goes_on
    }

    /// The fewest modes that give the same offsets in the same order.
    pub(crate) fn coalesce(mut modes: Vec<Mode>) -> Vec<Mode> {
        modes.retain(|mode| mode.size > 1);
        modes.dedup_by(|next, kept| kept.absorb(*next));
        modes
    }

    /// Each of `modes` with its weight in the index.
    pub(crate) fn weighted(modes: &[Mode]) -> impl Iterator<Item = (Mode, i64)> {
        modes.iter().scan(1_i64, |product, &mode| {
            let weight = *product;
            *product = weight.saturating_mul(mode.size);
            Some((mode, weight))
        })
    }
}
