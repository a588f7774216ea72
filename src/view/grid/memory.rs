//! The memory view: slots in address order, each naming the coordinate that it holds.

use std::sync::OnceLock;

use super::{Cut, Frame, Grid, Label};
use crate::layout::{Chain, ceil_div};
use crate::view::{Error, Options};

impl Grid {
    /// Slots in address order, each naming its coordinate.
    pub fn memory(chain: &Chain, options: &Options) -> Result<Self, Error> {
        let (vector, [width, group]) = (options.vector()?, options.shape()?);
        let slots = chain.slots()?;
        let len = crate::layout::in_range(i128::from(slots.end) - i128::from(slots.start))?;
        let cut = Cut::new(len, width.min(len), ceil_div(len, width), vector, &options.window)?;
        let reach = cut.reach();
        let reach = slots.start + reach.start..slots.start + reach.end;
        let inverse =
            if cut.is_unbroken() { chain.inverse_in_bulk(reach) } else { chain.inverse(reach) }?;
        let bands = if inverse.may_collide() { cut.bands() as usize } else { 0 };
        Ok(Self {
            latest: 0.into(),
            cut,
            label: Label::coordinate(inverse.packing()),
            frame: Frame::Bars { group },
            collisions: vec![OnceLock::new(); bands],
            is_all_runs: false,
            source: Box::new(move |place, stretch| inverse.fill(slots.start + place, stretch)),
        })
    }
}
