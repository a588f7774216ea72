//! How much of a view a picture shows.

use super::{Error, MAX_CELLS, Options, Window};
use crate::message::{Message, Setting, message};

/// Joining slots into cells makes a picture no quicker to make, so they have a limit too.
const MAX_PICTURE_SLOTS: i64 = 1 << 23;

impl Options {
    /// Moves a window that is going to be cropped, so that the logical view shows `coordinate`.
    pub(crate) fn look_at(&mut self, coordinate: &[i64]) {
        let Some([rows, columns]) = self.crop_to else { return };
        let (row, column) =
            if let [row, column, ..] = *coordinate { (row, column) } else { (0, coordinate[0]) };
        let from = |place: i64, step: i64| place / step * step..i64::MAX;
        let panels = coordinate
            .iter()
            .skip(2)
            .map(|&place| from(place, if place < 2 { 2 } else { 1 }))
            .collect();
        self.window = Window {
            rows: from(row, rows),
            columns: from(column / self.vectorize, columns),
            panels,
            is_one_range: false,
        };
    }

    /// Narrows the window to `crop_to`, saying so, and checks that what is left is not too large.
    pub(super) fn crop(
        &mut self,
        [rows, columns]: [i64; 2],
        panels: &[i64],
        slots: i64,
    ) -> Result<Vec<Message>, Error> {
        let asked = self.window.within(rows, columns, panels)?;
        let mut window = asked.clone();
        if let Some([most_rows, most_columns]) = self.crop_to {
            let most_panels = (0..panels.len()).map(|axis| {
                if axis + 1 == panels.len() {
                    4
                } else {
                    2 / (panels.len() - axis - 1).min(2) as i64
                }
            });
            let ranges =
                [&mut window.rows, &mut window.columns].into_iter().chain(&mut window.panels);
            ranges
                .zip([most_rows, most_columns].into_iter().chain(most_panels))
                .for_each(|(range, most)| range.end = range.end.min(range.start + most));
        }
        let ranges = || [&window.rows, &window.columns].into_iter().chain(&window.panels);
        let cells =
            ranges().fold(1_i64, |cells, range| cells.saturating_mul(range.end - range.start));
        if cells > MAX_CELLS {
            return Err(Error::TooManyCells(cells));
        }
        let slots = slots.min(cells * self.vector()?);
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
        self.window = window;
        Ok(Vec::from_iter(is_cropped.then_some(remark)))
    }
}

pub(super) fn ways_to_see_more() -> Message {
    let page = Setting::Output.to("FILE.html");
    message!("move the ", Setting::Window, ", add ", Setting::Vectorize, ", or write ", page, ".")
}
