//! The memory view as a figure.

use std::sync::Arc;

use super::draft::{Draft, fill};
use super::paint::{Painter, address};
use super::{Axis, CellData, Crop, Figure, Look, Mark, Pane};
use crate::gpu::address::{BANK_BYTES, BANKS};
use crate::layout::ceil_div;
use crate::notation::Reading;
use crate::view::{Error, Grid, Options, Window};

/// A memory view with more rows than this gets wider ones, unless their width was given.
const TALL: i64 = 256;

impl Figure {
    pub(in crate::view) fn cropped_memory(
        reading: &Reading,
        options: &Options,
        crop: Crop,
    ) -> Result<Self, Error> {
        if reading.coordinates.is_some() {
            return Err(Error::NoMemory);
        }
        let (slots, vector) = (reading.chain.slots()?, options.vector()?);
        let mut options = Options { element_bits: reading.element_bits, ..options.clone() };
        let ([mut width, group], len) = (options.shape()?, slots.end.saturating_sub(slots.start));
        let is_free =
            options.output_shape.is_empty() && !options.window.is_given() && crop == Crop::NONE;
        while is_free && len / width > TALL.max(2 * width / vector) {
            width *= 2;
        }
        options.output_shape = vec![width, group];
        let cells = [ceil_div(len, width), ceil_div(width.min(len), vector)];
        let remark = crop.apply(&mut options, cells, &[], len)?;
        let grid = Arc::new(Grid::memory(&reading.chain, &options)?);
        let painter = Painter::new(reading, options.color_by, true, vector)?;

        let Window { rows, columns, .. } = grid.window().clone();
        let slot = |row: i64, column: i64| slots.start + row * width + column * vector;
        let (unit, base) = match reading.element_bits {
            Some(_) => ("byte", i128::from(reading.address.unwrap_or(0))),
            None => ("slot", 0),
        };
        let label =
            |slot| address(reading, slot).map_or(slot.into(), |(byte, _)| byte - base).to_string();
        let mut axes = [
            Axis::counting(unit, rows.clone(), 1).in_blocks(rows.clone(), group),
            Axis::counting(&format!("+{unit}"), columns.clone(), vector),
        ];
        axes[0].labels = rows.clone().map(|row| label(slot(row, 0))).collect();
        axes[1].labels = columns.clone().map(|column| label(column * vector)).collect();
        let first = slot(rows.start, columns.start);
        let data = CellData::Slots { grid: Arc::clone(&grid), first, row_len: width };
        let mut pane = Pane::new("Memory".into(), axes, data);
        // A column has the same banks in every row only if a row is whole rows of banks.
        let bank_bits = i128::from(8 * BANK_BYTES * BANKS);
        if reading
            .element_bits
            .is_some_and(|bits| i128::from(width) * i128::from(bits) % bank_bits == 0)
        {
            let of_column = |column| banks(reading, [slot(0, column), slot(0, column + 1) - 1]);
            pane.ruler = columns.map(of_column).collect();
        }

        let (mut panes, mut coordinate) = (vec![pane], vec![0; reading.chain.rank()]);
        fill(&grid, &mut panes, |[_, row, column], cell| {
            let mut look = Look::new(None, Mark::Unused);
            for (index, &value) in cell.values.iter().enumerate().filter(|&(_, &value)| value >= 0)
            {
                for (place, number) in coordinate.iter_mut().zip(grid.label.numbers(value)) {
                    *place = number;
                }
                let is_shared = cell.others.get(index).is_some_and(|&others| others > 0);
                look = look.with(&painter, &options, &coordinate, slot(row, column) + index as i64);
                look.mark = look.mark.max(if is_shared { Mark::Shared } else { Mark::None });
            }
            look
        });
        let caption = "Each cell names the coordinates stored at that address.";
        Ok(Draft { reading, panes, painter, remark }.finish(caption, "asked for"))
    }
}

/// `4` or `4-7`: the banks from the start of one slot to the end of another.
fn banks(reading: &Reading, slots: [i64; 2]) -> String {
    let [first, last] = slots.map(|slot| address(reading, slot).map_or(0, |(_, bank)| bank));
    let more_words = (i64::from(reading.element_bits.unwrap_or(1)) - 1) / (8 * BANK_BYTES);
    match (last + more_words) % BANKS {
        last if last == first => first.to_string(),
        last => format!("{first}-{last}"),
    }
}
