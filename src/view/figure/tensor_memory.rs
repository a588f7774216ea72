//! The memory view of a tensor in tensor memory: a row for each lane, and a cell for each column.

use std::sync::Arc;

use super::draft::Draft;
use super::memory::paint_slots;
use super::paint::Painter;
use super::{Axis, CellData, Crop, Figure, Pane};
use crate::analysis::tensor_memory::{self, Placed};
use crate::gpu::tensor_memory::{COLUMN_BITS, COLUMNS, LANES, Spot, WARP_LANES};
use crate::layout::ceil_div;
use crate::notation::Reading;
use crate::view::{Error, Grid, Options, Window};

impl Pane {
    /// The lane and the column of each of `offsets`, if they all lie in tensor memory's lanes.
    pub fn spots(&self, offsets: &[i64]) -> Option<Vec<Spot>> {
        let placed = Placed::of(self.reading.as_ref()?).ok()??;
        offsets.iter().map(|&offset| placed.in_any_column(offset).ok()).collect()
    }
}

impl Figure {
    pub(super) fn tensor_memory(
        reading: &Reading,
        placed: &Placed,
        options: &Options,
        crop: Crop,
    ) -> Result<Self, Error> {
        let (used, bits) = (placed.footprint()?, i64::from(placed.bits));
        if !options.output_shape.is_empty() {
            return Err(Error::ShapeOfTensorMemory);
        } else if used.last_column() >= COLUMNS {
            let (column, bits) = (used.last_column(), placed.bits);
            return Err(tensor_memory::Error::NoSuchColumn { column, bits }.into());
        }
        // A cell is whole columns and whole elements.
        let cell_bits = bits.max(COLUMN_BITS) * options.vector()?.min(used.columns);
        let (vector, cells) = (cell_bits / bits, ceil_div(used.columns * COLUMN_BITS, cell_bits));
        let (first, width) = (used.first_column * COLUMN_BITS / bits, cells * vector);
        let mut options = Options {
            output_shape: vec![width, WARP_LANES],
            vectorize: vector,
            at: options.at.as_deref().map(|at| placed.in_matrix(at)).transpose()?,
            ..options.clone()
        };
        let remark = crop.apply(&mut options, [LANES, cells], &[], LANES * width)?;
        let grid = Arc::new(Grid::memory(&placed.packed(first, width)?, &options)?);

        let mut matrix = reading.clone();
        if placed.matrix != placed.chain {
            (matrix.chain, matrix.tiling) = (placed.matrix.clone(), None);
        }
        let painter = Painter::new(&matrix, options.color_by, true, vector)?;
        let Window { rows, columns, .. } = grid.window().clone();
        let slot =
            |lane: i64, cell: i64| lane * placed.lane_stride + first + cell * vector - placed.base;
        let column = |cell: i64| (used.first_column + cell * cell_bits / COLUMN_BITS).to_string();
        let mut axes = [
            Axis::counting("lane", rows.clone(), 1).in_blocks(rows.clone(), WARP_LANES),
            Axis::counting("column", columns.clone(), vector),
        ];
        axes[1].labels = columns.clone().map(column).collect();
        let (first, row_len) = (slot(rows.start, columns.start), placed.lane_stride);
        let data = CellData::Slots { grid: Arc::clone(&grid), first, row_len };
        let plural = if used.columns == 1 { "" } else { "s" };
        let title = format!("Tensor memory: {LANES} lanes × {} column{plural}", used.columns);
        let mut panes = vec![Pane { title, ..Pane::new("Tensor memory".into(), axes, data) }];
        paint_slots(&grid, &mut panes, &painter, &options, slot);

        let caption = "Each cell names the coordinates stored in that lane and 32-bit column.";
        let figure =
            Draft { reading: &matrix, panes, painter, remark }.finish(caption, "asked for");
        Ok(Self { title: placed.chain.to_string(), ..figure })
    }
}
