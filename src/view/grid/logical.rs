//! The logical view: coordinates in a grid, each naming its offset.

use super::{Cut, Frame, Grid, Label};
use crate::layout::index::as_plane;
use crate::layout::{Chain, Stage, ceil_div};
use crate::view::{Error, Options};

impl Grid {
    /// Coordinates in a grid, each naming its offset. Rank 1 is one row, and each coordinate of the
    /// axes past the second has a panel.
    pub fn logical(chain: &Chain, options: &Options) -> Result<Self, Error> {
        let (([rows, columns], panels), vector) = (as_plane(chain.extent(), 1), options.vector()?);
        let mut window =
            options.window.on(chain).within(rows, ceil_div(columns, vector), panels)?;
        let panels = std::mem::take(&mut window.panels);
        let count: i64 = panels.iter().map(|range| range.end - range.start).product();
        let cut = Cut::new(count * rows * columns, columns, rows, vector, &window)?;

        let (lowest, cosize) = (chain.lowest()?, chain.cosize()?);
        let plane = 0..chain.rank().min(2);
        let panels_first: Vec<_> = (2..chain.rank()).chain(plane.clone()).collect();
        let ranges: Vec<_> =
            panels.iter().cloned().chain(plane.map(|axis| 0..chain.extent()[axis])).collect();
        let map =
            chain.clone().permute(&panels_first)?.then(Stage::Offset(-lowest))?.map_of(&ranges);
        let blocks: Vec<_> = (0..chain.rank().min(2)).map(|axis| block(chain, axis)).collect();
        let (blocks, _) = as_plane(&blocks, 1);
        Ok(Self {
            latest: 0.into(),
            cut,
            label: Label::number(lowest, cosize),
            frame: Frame::Boxes { title: chain.to_string(), panels, blocks },
            collisions: Vec::new(),
            is_all_runs: columns % vector == 0 && map.run() % vector == 0,
            source: Box::new(move |place, stretch| map.fill(place, stretch.firsts)),
        })
    }
}

/// How many coordinates of `axis` pass before its second nested mode takes a step.
pub(in crate::view) fn block(chain: &Chain, axis: usize) -> i64 {
    let mut mode = &chain.inner().modes()[axis];
    while mode.as_leaf().is_none()
        && let Some(first) = mode.modes().iter().find(|part| part.size() > 1)
    {
        if first.size() < mode.size() {
            return first.size();
        }
        mode = first;
    }
    mode.size()
}
