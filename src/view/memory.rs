//! The memory view: slots in address order, each naming the coordinate that it holds.

use super::grid::Cut;
use super::{Error, Frame, Grid, Label, Options};
use crate::layout::{Chain, ceil_div};

impl Grid {
    /// Slots in address order, each naming its coordinate.
    pub fn memory(chain: &Chain, options: &Options) -> Result<Self, Error> {
        let vector = options.vector()?;
        let (width, group) = match options.output_shape[..] {
            [] => (ceil_div(16, vector) * vector, 8),
            [width @ (1..)] => (width, 8),
            [width @ (1..), group @ (1..)] => (width, group),
            _ => return Err(Error::OutputShape(options.output_shape[..].into())),
        };
        if width % vector != 0 {
            return Err(Error::VectorSplitsRow { vector, width });
        }
        let slots = chain.slots()?;
        let len = crate::layout::in_range(i128::from(slots.end) - i128::from(slots.start))?;
        let cut = Cut::new(len, width.min(len), ceil_div(len, width), vector, &options.window)?;
        let reach = cut.reach();
        let inverse = chain.inverse(slots.start + reach.start..slots.start + reach.end)?;
        Ok(Self {
            cut,
            label: Label::coordinate(inverse.packing()),
            frame: Frame::Bars { group },
            collisions: inverse.collisions(),
            source: Box::new(move |place, stretch| inverse.fill(slots.start + place, stretch)),
        })
    }
}
