//! Two layouts side by side.

use super::logical::{CAPTION, draft};
use super::{CellData, Crop, Figure, Mark, Pane};
use crate::layout::index::as_plane;
use crate::layout::{Chain, Layout};
use crate::notation::Reading;
use crate::view::{ColorBy, Error, Options};

impl Figure {
    /// The logical views of two layouts, with the cells that differ marked.
    pub(crate) fn comparison(
        readings: [&Reading; 2],
        options: &Options,
        crop: Crop,
    ) -> Result<Self, Error> {
        let [a, b] = readings.map(|reading| options.applied_to(reading));
        let has_widths = a.element_bits.is_some() && b.element_bits.is_some();
        let by = options.color_by.unwrap_or(if has_widths { ColorBy::Bank } else { ColorBy::None });
        let options = Options { color_by: Some(by), at: None, ..options.clone() };
        let side = |name, own: &Reading, other: &Reading| {
            let mut draft = draft(name, own, &options, crop)?;
            if own.chain.size() == other.chain.size() {
                let other = reshaped(&other.chain, own.chain.extent())?;
                draft.panes.iter_mut().for_each(|pane| mark_differences(pane, &other));
            }
            Ok::<_, Error>(draft.finish(CAPTION, "differs"))
        };
        let (left, right) = (side("A", &a, &b)?, side("B", &b, &a)?);
        let (title, count) =
            (format!("A is {}, and B is {}", left.title, right.title), left.panes.len());
        let mut figure = Self { title, ..left.beside(right) };
        for own in 0..count {
            let is_same_panel =
                |&other: &usize| panel(&figure.panes[other]) == panel(&figure.panes[own]);
            if let Some(other) = (count..figure.panes.len()).find(is_same_panel) {
                figure.pair(own, other);
            }
        }
        Ok(figure)
    }
}

/// `chain` over another extent of the same size, with each index keeping its offset.
fn reshaped(chain: &Chain, extent: &[i64]) -> Result<Chain, Error> {
    if chain.extent() == extent {
        return Ok(chain.clone());
    }
    Ok(Chain::from(Layout::compact(&extent.into())?).into_indices_of(chain)?)
}

/// Where a pane lies on the axes past the second.
fn panel(pane: &Pane) -> Option<&[std::ops::Range<i64>]> {
    let CellData::Offsets { ranges, .. } = &pane.data else { return None };
    Some(as_plane(ranges, 0..1).1)
}

/// Marks each cell in which `other`, which has the same extent, gives some element another offset.
fn mark_differences(pane: &mut Pane, other: &Chain) {
    let CellData::Offsets { chain, ranges, .. } = &pane.data else { return };
    let [own, others] = [&**chain, other].map(|chain| chain.offsets_within(ranges));
    let (row_len, span) = (own.len() / pane.rows.len(), pane.columns.span);
    let [own, others] = [&own, &others]
        .map(|offsets| offsets.chunks(row_len).flat_map(move |row| row.chunks(span)));
    for (look, (own, other)) in pane.looks.iter_mut().zip(own.zip(others)) {
        if own != other {
            look.mark = Mark::Picked;
        }
    }
}
