//! The logical view: coordinates in a grid, each naming its offset.

use std::ops::Range;

use super::grid::Cut;
use super::{Error, Frame, Grid, Label, Options};
use crate::layout::{Chain, Stage, ceil_div};

impl Grid {
    /// Coordinates in a grid, each naming its offset. Rank 1 is one row, and each coordinate of the
    /// axes past the second has a panel.
    pub fn logical(chain: &Chain, options: &Options) -> Result<Self, Error> {
        let ((rows, columns, panels), vector) = (plane(chain), options.vector()?);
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
        let blocks = if chain.rank() == 1 {
            [rows, block(chain, 0)]
        } else {
            [0, 1].map(|axis| block(chain, axis))
        };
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

/// The rows and columns of the logical view, and the extent of its panels.
pub(crate) fn plane(chain: &Chain) -> (i64, i64, &[i64]) {
    match chain.extent() {
        [rows, columns, panels @ ..] => (*rows, *columns, panels),
        _ => (1, chain.size(), &[]),
    }
}

/// How many coordinates of `axis` pass before its second nested mode takes a step.
pub(super) fn block(chain: &Chain, axis: usize) -> i64 {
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

/// The coordinates past the second of panel number `panel`, the last fastest.
pub(crate) fn panel_coordinate(panels: &[Range<i64>], mut panel: i64) -> impl Iterator<Item = i64> {
    (1..).zip(panels).map(move |(next, places)| {
        let weight: i64 = panels[next..].iter().map(|later| later.end - later.start).product();
        let place = places.start + panel / weight;
        panel %= weight;
        place
    })
}
