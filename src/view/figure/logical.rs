//! The logical view as a figure.

use std::sync::Arc;

use super::draft::{Draft, fill};
use super::paint::Painter;
use super::{Axis, CellData, Crop, Figure, Look, Mark, Pane};
use crate::layout::index::{as_plane, coordinate_within, from_plane};
use crate::layout::{ceil_div, gcd};
use crate::notation::Reading;
use crate::view::grid::Frame;
use crate::view::{Error, Grid, Options, Window};

/// The most panels in one picture.
pub(super) const MAX_PANELS: i64 = 256;

pub(super) const CAPTION: &str = "Each cell names the offset of that coordinate, in elements.";

impl Figure {
    pub(in crate::view) fn cropped_logical(
        reading: &Reading,
        options: &Options,
        crop: Crop,
    ) -> Result<Self, Error> {
        if let Some(coordinates) = &reading.coordinates {
            return Self::coordinates(reading, coordinates, options, crop);
        }
        Ok(draft("Logical", reading, options, crop)?.finish(CAPTION, "asked for"))
    }
}

/// A pane for each panel, whose names start with `name`.
pub(super) fn draft<'a>(
    name: &str,
    reading: &'a Reading,
    options: &Options,
    crop: Crop,
) -> Result<Draft<'a>, Error> {
    let (mut options, chain) = (options.clone(), Arc::new(reading.clone().into_cute().chain));
    let (([height, width], further), vector) = (as_plane(chain.extent(), 1), options.vector()?);
    options.window = options.window.on(&chain);
    let remark =
        crop.apply(&mut options, [height, ceil_div(width, vector)], further, chain.size())?;
    let grid = Arc::new(Grid::logical(&chain, &options)?);
    let painter = Painter::new(reading, options.color_by, false, vector)?;
    let Frame::Boxes { panels, blocks, .. } = &grid.frame else {
        unreachable!("the logical view has boxes")
    };
    let count: i64 = panels.iter().map(|range| range.end - range.start).product();
    if count > MAX_PANELS {
        return Err(Error::TooManyPanels(count));
    }

    let (Window { rows, columns, .. }, rank) = (grid.window().clone(), chain.rank());
    let column_axis = rank.min(2) - 1;
    let axes = [
        Axis::counting(if rank == 1 { "" } else { "axis 0" }, rows.clone(), 1)
            .in_blocks(rows, blocks[0]),
        Axis::counting(&format!("axis {column_axis}"), columns.clone(), vector)
            .in_blocks(columns, blocks[1] / gcd(blocks[1], vector)),
    ];
    let across = (32 / axes[1].len()).clamp(1, 8);
    let (plane, _) = as_plane(&options.window.coordinates(&chain, vector)?, 0..1);
    let places: Vec<Vec<_>> =
        (0..count).map(|panel| coordinate_within(panels, panel).collect()).collect();
    let pane = |(index, place): (usize, &Vec<i64>)| {
        let slice: String = place.iter().map(|at| format!(",{at}")).collect();
        let view = name.into();
        let name = if rank > 2 { format!("{name} (_,_{slice})") } else { name.into() };
        let ranges = from_plane(rank, plane.clone(), place.iter().map(|&at| at..at + 1)).collect();
        let data =
            CellData::Offsets { grid: grid.clone(), panel: index, chain: chain.clone(), ranges };
        Pane {
            place: [index / across, index % across],
            view,
            ..Pane::new(name, axes.clone(), data)
        }
    };
    let mut panes: Vec<_> = places.iter().enumerate().map(pane).collect();

    let lowest = grid.label.parts[0].origin;
    let in_panel = |place: Vec<i64>| from_plane(rank, [0, 0], place).collect::<Vec<_>>();
    let mut coordinates: Vec<_> = places.into_iter().map(in_panel).collect();
    fill(&grid, &mut panes, |[panel, row, column], cell| {
        let (mut look, coordinate) =
            (Look::new(None, Mark::Unused), &mut coordinates[panel as usize]);
        // At rank 1 there is only the column, which takes the place of this.
        coordinate[0] = row;
        for (value, column) in cell.values.iter().zip(column * vector..) {
            coordinate[column_axis] = column;
            look = look.with(&painter, &options, coordinate, lowest + value);
        }
        look
    });
    Ok(Draft { reading, panes, painter, remark })
}
