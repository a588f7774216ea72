//! The figure of a layout that gives coordinates, and of the predicate that keeps them in bounds.

use std::sync::Arc;

use super::logical::draft;
use super::pane::COLORS;
use super::{CellData, Crop, Figure, Look, Mark, Pane};
use crate::layout::Coordinates;
use crate::layout::index::{as_plane, from_plane};
use crate::notation::Reading;
use crate::view::{ColorBy, Error, Options};

const CAPTION: &str = "Each cell names the coordinate that the layout gives there.";

impl Figure {
    /// The logical view of `reading`, whose cells name its `coordinates`.
    pub(super) fn coordinates(
        reading: &Reading,
        coordinates: &Coordinates,
        options: &Options,
        crop: Crop,
    ) -> Result<Self, Error> {
        let colored = match options.color_by {
            None | Some(ColorBy::Row) => Some(0),
            Some(ColorBy::Column) => Some(1),
            Some(ColorBy::None) => None,
            Some(other) => return Err(Error::ColorNotInView(other, "coordinate")),
        };
        if options.vectorize != 1 {
            return Err(Error::VectorOfCoordinates);
        }
        let bound = options.bound_of(coordinates)?;
        let frame =
            draft("Coordinates", reading, &Options { color_by: None, ..options.clone() }, crop)?;
        let shared = Arc::new(coordinates.clone());
        let pane = |frame: Pane| {
            let CellData::Offsets { ranges, .. } = frame.data else {
                unreachable!("the logical view has offsets")
            };
            let data =
                CellData::Coordinates { coordinates: shared.clone(), ranges: ranges.clone() };
            let mut pane = Pane {
                place: frame.place,
                view: frame.view,
                ..Pane::new(frame.name, [frame.rows, frame.columns], data)
            };
            let picked = options.at.as_deref().and_then(|at| place_within(&ranges, at));
            for (place, point) in coordinates.within(&ranges).enumerate() {
                let numbers = point.leaves();
                let mark = match bound {
                    _ if picked == Some(place) => Mark::Picked,
                    Some(bound) if !is_inside(&numbers, bound) => Mark::Overhang,
                    _ => Mark::None,
                };
                pane.push(
                    &point.to_string(),
                    Look::new(colored.and_then(|axis| numbers.get(axis).copied()), mark),
                );
            }
            pane
        };
        let meaning =
            format!("{} number, mod {COLORS}", if colored == Some(0) { "first" } else { "second" });
        let mark = |mark| if mark == Mark::Overhang { "outside the bound" } else { "asked for" };
        let panes = frame.panes.into_iter().map(pane).collect();
        Ok(Self {
            title: coordinates.to_string(),
            remarks: frame.remark.into_iter().collect(),
            ..Self::new(CAPTION.into(), panes, meaning, |color| color.to_string(), mark)
        })
    }
}

/// Whether each number is from 0 to below its part of `bound`.
pub(crate) fn is_inside(numbers: &[i64], bound: &[i64]) -> bool {
    numbers.iter().zip(bound).all(|(number, &size)| (0..size).contains(number))
}

/// The number of the cell at `at`, in a pane that covers `ranges`.
fn place_within(ranges: &[std::ops::Range<i64>], at: &[i64]) -> Option<usize> {
    let place = |place: i64, (range, at): (&std::ops::Range<i64>, &i64)| {
        range.contains(at).then(|| place * (range.end - range.start) + at - range.start)
    };
    ranges.iter().zip(at).try_fold(0, place).map(|place| place as usize)
}

/// The coordinate of a cell, in a pane that covers `ranges`.
pub(super) fn cell_at(ranges: &[std::ops::Range<i64>], row: usize, column: usize) -> Vec<i64> {
    let ([rows, columns], panels) = as_plane(ranges, 0..1);
    let plane = [rows.start + row as i64, columns.start + column as i64];
    from_plane(ranges.len(), plane, panels.iter().map(|range| range.start)).collect()
}
