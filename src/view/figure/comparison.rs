//! Two layouts side by side.

use super::logical::{CAPTION, draft};
use super::{CellData, Crop, Figure, Mark, Pane};
use crate::layout::index::as_plane;
use crate::layout::{Chain, Layout};
use crate::notation::Reading;
use crate::view::{ColorBy, Error, Options};

/// About how many offsets are compared at a time: few enough to stay in the cache.
const BAND: usize = 1 << 12;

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
        let title = format!("A is {}, and B is {}", left.title, right.title);
        Ok(Self { title, ..left.beside(right) })
    }
}

/// `chain` over another extent of the same size, with each index keeping its offset.
fn reshaped(chain: &Chain, extent: &[i64]) -> Result<Chain, Error> {
    if chain.extent() == extent {
        return Ok(chain.clone());
    }
    Ok(Chain::from(Layout::compact(&extent.into())?).into_indices_of(chain)?)
}

/// Marks each cell in which `other`, which has the same extent, gives some element another offset.
fn mark_differences(pane: &mut Pane, other: &Chain) {
    let CellData::Offsets { chain, ranges, .. } = &pane.data else { return };
    let maps = [&**chain, other].map(|chain| chain.map_of(ranges));
    let ([_, columns], _) = as_plane(ranges, 0..1);
    let (row_len, span) = ((columns.end - columns.start) as usize, pane.columns.span);
    let (mut rows, band_len) =
        (pane.looks.chunks_mut(pane.columns.len()), BAND.next_multiple_of(row_len));
    let len = pane.rows.len() * row_len;
    for start in (0..len).step_by(band_len) {
        let [own, others] = maps.each_ref().map(|map| {
            let mut offsets = vec![0; band_len.min(len - start)];
            map.fill(start as i64, &mut offsets);
            offsets
        });
        for ((own, others), looks) in own.chunks(row_len).zip(others.chunks(row_len)).zip(&mut rows)
        {
            for ((own, others), look) in own.chunks(span).zip(others.chunks(span)).zip(looks) {
                if own.iter().ne(others) {
                    look.mark = Mark::Picked;
                }
            }
        }
    }
}
