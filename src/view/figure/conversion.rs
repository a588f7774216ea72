//! A conversion: one tile twice, with who holds each element before and after.

use std::sync::Arc;

use super::threads::{OwnerCells, spell_owners};
use super::{Axis, COLORS, CellData, Crop, Figure, Look, Mark, Pane};
use crate::analysis::convert::{Moves, Plan};
use crate::layout::ceil_div;
use crate::thread::Owners;
use crate::view::{Error, Options};

const CAPTION: &str = "Each element goes from a thread (T) and value (V) in the first grid to those at the same place in the second.";

impl Figure {
    /// The source and the target, both in the target's `axes`, under these `titles`.
    pub(crate) fn conversion(
        plan: &Plan,
        titles: [String; 2],
        axes: [&str; 2],
        options: &Options,
        crop: Crop,
    ) -> Result<Self, Error> {
        if let Some(by) = options.color_by.filter(|by| !by.suits_threads()) {
            return Err(Error::ColorNotInView(by, "threads"));
        }
        let size = plan.tile.iter().product::<i64>();
        let (sizes, vector) = ([plan.tile[0], size / plan.tile[0]], options.vector()?);
        let runs_down =
            matches!(plan.target.elements[..plan.target.values], [a, b, ..] if b == a + 1);
        let spans = if runs_down && sizes[0] > 1 { [vector, 1] } else { [1, vector] };
        let spans = [0, 1].map(|axis| spans[axis].min(sizes[axis]));
        let mut cropped = options.clone();
        let counts = [0, 1].map(|axis| ceil_div(sizes[axis], spans[axis]));
        let remark = crop.apply(&mut cropped, counts, &[], size)?;
        let (rows, columns) = (cropped.window.rows, cropped.window.columns);
        let corner = [rows.start, columns.start];
        let axes =
            [Axis::counting(axes[0], rows, spans[0]), Axis::counting(axes[1], columns, spans[1])];

        // The furthest that each element goes, and whether the thread that was asked for gives or takes it.
        let (mut furthest, mut picked) =
            (vec![None; size as usize], vec![[false; 2]; size as usize]);
        for it in plan.transfers() {
            let element = it.element as usize;
            furthest[element] = furthest[element].max(Some(it.moves));
            for (is_picked, holder) in picked[element].iter_mut().zip([it.from, it.to]) {
                *is_picked |= options.thread == Some(holder.thread);
            }
        }

        let mut panes = Vec::new();
        for (side, (title, holdings)) in
            titles.into_iter().zip([&plan.source, &plan.target]).enumerate()
        {
            let owners = Owners::of_table(holdings.rows(), sizes);
            let cells = Arc::new(OwnerCells {
                owners: owners.into(),
                extent: sizes.into(),
                panel: Vec::new(),
                corner,
                spans,
                sizes,
                is_transposed: false,
                warp: plan.warp,
            });
            let data = CellData::Owners(Arc::clone(&cells));
            let mut pane = Pane::new(["from", "to"][side].into(), axes.clone(), data);
            // A cell is several times wider than tall, so only a narrow tile has room beside it.
            let is_wide = axes[1].len() > (axes[0].len() / 2).max(8);
            pane.place = if is_wide { [side, 0] } else { [0, side] };
            pane.title = title;
            let (mut text, mut places) = (String::new(), Vec::new());
            for cell in 0..axes[0].len() * axes[1].len() {
                let (row, column) = (cell / axes[1].len(), cell % axes[1].len());
                places.clear();
                places.extend(cells.elements(row, column));
                let elements =
                    || places.iter().map(|[row, column]| (row + column * sizes[0]) as usize);
                let first = places.iter().flat_map(|&place| cells.owners.at(place)).next();
                let number = match options.color_by {
                    None => elements().filter_map(|at| furthest[at]).max().map(|it| it as i64),
                    Some(by) => cells.color(by, row, column),
                };
                let mark = match options.thread {
                    _ if first.is_none() => Mark::Unused,
                    Some(_) if elements().any(|at| picked[at][side]) => Mark::Picked,
                    // The other end of what the thread gives or takes must stay readable.
                    Some(_) if !elements().any(|at| picked[at][1 - side]) => Mark::Faded,
                    _ => Mark::None,
                };
                text.clear();
                spell_owners(&mut text, &cells.owners, &places);
                pane.push(&text, Look::new(number, mark));
            }
            panes.push(pane);
        }

        let meaning =
            options.color_by.map_or("what moves".into(), |by| format!("{by} mod {COLORS}"));
        let color = |color: i64| match options.color_by {
            None => Moves::ALL[color as usize].0.into(),
            Some(_) => color.to_string(),
        };
        let mark = |mark| match mark {
            Mark::Unused => "held by no thread",
            Mark::Picked => "given or taken by the thread that was asked for",
            _ => "the others",
        };
        let mut figure = Self::new(CAPTION.into(), panes, meaning, color, mark);
        figure.pair(0, 1);
        figure.remarks.extend(remark);
        Ok(figure)
    }
}
