//! The logical view: coordinates in a grid, each naming its offset.

use super::grid::Cut;
use super::{Error, Frame, Grid, Label, Options};
use crate::layout::{Chain, Collisions, Stage};

impl Grid {
    /// Coordinates in a grid, each naming its offset. Rank 1 is one row, and each coordinate of the
    /// axes past the second has a panel.
    pub fn logical(chain: &Chain, options: &Options) -> Result<Self, Error> {
        let (rows, columns, panels) = plane(chain);
        let cut = Cut::new(chain.size(), columns, rows, options.vector()?, &options.window)?;
        let (lowest, cosize) = (chain.lowest()?, chain.cosize()?);
        let panels_first: Vec<_> = (2..chain.rank()).chain(0..chain.rank().min(2)).collect();
        let map = chain.clone().permute(&panels_first)?.then(Stage::Offset(-lowest))?.map();
        Ok(Self {
            cut,
            label: Label::number(lowest, cosize),
            frame: Frame::Boxes { title: chain.to_string(), panels: panels.into() },
            collisions: Collisions::default(),
            source: Box::new(move |place, stretch| map.fill(place, stretch.firsts)),
        })
    }
}

/// The rows and columns of the logical view, and the extent of its panels.
pub(crate) fn plane(chain: &Chain) -> (i64, i64, &[i64]) {
    match chain.extent() {
        [rows, columns, panels @ ..] => (*rows, *columns, panels),
        _ => (1, chain.size(), &[]),
    }
}
