//! How much of a view a picture shows.

use crate::layout::index::as_plane;
use crate::message::{Message, Setting, message};
use crate::view::{Error, MAX_CELLS, Options, Window};

/// Joining slots into cells makes a picture no quicker to make, so they have a limit too.
const MAX_PICTURE_SLOTS: i64 = 1 << 23;

/// The most rows and columns of cells to show, if there is a most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Crop(Option<[i64; 2]>);

impl Crop {
    pub const NONE: Self = Self(None);

    /// What can be read on a terminal.
    pub const READABLE: Self = Self(Some([64, 64]));

    /// Enough to show a pattern beside a report.
    pub const CORNER: Self = Self(Some([8, 16]));

    /// A window that, once cropped, shows `coordinate` in a logical view of `vector` slots a cell.
    pub fn window_on(self, coordinate: &[i64], vector: i64) -> Window {
        let Some([rows, columns]) = self.0 else { return Window::default() };
        let ([row, column], panels) = as_plane(coordinate, 0);
        let from = |place: i64, step: i64| place / step * step..i64::MAX;
        Window {
            rows: from(row, rows),
            columns: from(column / vector, columns),
            panels: panels
                .iter()
                .map(|&place| from(place, if place < 2 { 2 } else { 1 }))
                .collect(),
            is_one_range: false,
        }
    }

    /// Narrows the window of `options`, and checks that what is left is not too large. Gives a
    /// remark if it left something out. The whole view has these cells, panels and slots.
    pub(super) fn apply(
        self,
        options: &mut Options,
        [rows, columns]: [i64; 2],
        panels: &[i64],
        slots: i64,
    ) -> Result<Option<Message>, Error> {
        let asked = options.window.within(rows, columns, panels)?;
        let mut window = asked.clone();
        if let Some(most_cells) = self.0 {
            // Four panels along the last axis, two along the one before, and one along any other.
            let most_panels = (0..panels.len()).rev().map(|later| 4 >> later.min(2));
            let ranges =
                [&mut window.rows, &mut window.columns].into_iter().chain(&mut window.panels);
            for (range, most) in ranges.zip(most_cells.into_iter().chain(most_panels)) {
                range.end = range.end.min(range.start + most);
            }
        }
        let ranges = || [&window.rows, &window.columns].into_iter().chain(&window.panels);
        let cells =
            ranges().fold(1_i64, |cells, range| cells.saturating_mul(range.end - range.start));
        if cells > MAX_CELLS {
            return Err(Error::TooManyCells(cells));
        }
        let slots = slots.min(cells * options.vector()?);
        if slots > MAX_PICTURE_SLOTS {
            return Err(Error::TooManySlots(slots));
        }
        let shown: Vec<_> =
            ranges().map(|range| format!("{}..{}", range.start, range.end - 1)).collect();
        let remark = message!(
            "Cropped to ",
            Setting::Window.to(shown.join(",")),
            " of {rows} × {columns} cells. For more, ",
            ways_to_see_more()
        );
        let is_cropped = window != asked;
        options.window = window;
        Ok(is_cropped.then_some(remark))
    }
}

pub(super) fn ways_to_see_more() -> Message {
    let page = Setting::Output.to("FILE.html");
    message!("move the ", Setting::Window, ", add ", Setting::Vectorize, ", or write ", page, ".")
}
