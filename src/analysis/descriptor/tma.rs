//! A tile as boxes of TMA.

use super::tile::Tile;
use super::{Bits, Descriptor, Fields, Illegal, Verdict};
use crate::gpu::HardwareMode;

const MAX_AXES: usize = 5;
const MAX_EXTENT: i64 = 256;

/// The box is the longest run of memory from the first element in which each axis counts up from 0.
/// Each stage has boxes of its own, unless they would start off a 128-byte boundary.
pub(super) fn describe(tile: &Tile, mode: HardwareMode) -> Verdict {
    let (bits, is_blackwell) = (tile.bits, tile.arch.is_blackwell());
    if !(matches!(bits, 8 | 16 | 32 | 64) || (bits == 4 && is_blackwell)) {
        let advice = "; recast the tile to bytes";
        return Err(Illegal::NoSuchType { instruction: "this TMA", bits, advice });
    } else if mode.needs_blackwell() && !is_blackwell {
        return Err(Illegal::Unavailable(mode));
    }
    let run = leading_run(tile, mode);
    let in_stage = run.iter().take_while(|&&(axis, _)| axis < 2).count();
    if tile.has_stages && (2..run.len()).contains(&in_stage) {
        in_boxes(tile, mode, run[..in_stage].to_vec())
            .or_else(|illegal| in_boxes(tile, mode, run).map_err(|_| illegal))
    } else {
        in_boxes(tile, mode, run)
    }
}

/// Each axis of the run, fastest first, with how many of its elements follow evenly.
fn leading_run(tile: &Tile, mode: HardwareMode) -> Vec<(usize, i64)> {
    let (extent, mut run, mut covered) = (tile.extent(), Vec::new(), i64::from(tile.bits));
    while run.len() < MAX_AXES {
        let is_even = |axis, steps| tile.distance(mode, axis, steps) == Some(steps * covered);
        let is_new = |axis| run.iter().all(|&(taken, _)| taken != axis);
        let Some(axis) = (0..extent.len()).find(|&axis| is_new(axis) && is_even(axis, 1)) else {
            break;
        };
        let even = (1..).take_while(|&steps| is_even(axis, steps)).count() as i64 + 1;
        let count = (1..=even).rev().find(|count| extent[axis] % count == 0).unwrap_or(1);
        run.push((axis, count));
        covered *= count;
    }
    run
}

fn in_boxes(tile: &Tile, mode: HardwareMode, mut run: Vec<(usize, i64)>) -> Verdict {
    let (bits, mut cautions) = (i64::from(tile.bits), Vec::new());
    let counts = |run: &[(usize, i64)]| run.iter().map(|&(_, count)| count).collect::<Vec<_>>();
    let whole = counts(&run);
    let line = bits * whole.first().unwrap_or(&1);
    let is_one_long_line = tile.extent().iter().product::<i64>() * bits == line;
    if mode.is_swizzled() && line != 8 * mode.line_bytes {
        let needed = format!("{} in the {} mode", mode.line_bytes, mode.name);
        return Err(Illegal::Line { found: Bits(line), needed });
    } else if line % 128 != 0 {
        return Err(Illegal::Line { found: Bits(line), needed: "a multiple of 16".into() });
    }
    // Boxes can be stacked along their slowest axis with no change to the layout.
    let (slowest, faster) = whole.split_last().expect("a line has several elements");
    let slice = faster.iter().product::<i64>() * bits;
    let fits =
        |count: &i64| slowest % count == 0 && (count == slowest || count * slice % 1024 == 0);
    let stacked =
        (1..=MAX_EXTENT).rev().find(fits).filter(|_| faster.iter().all(|&it| it <= MAX_EXTENT));
    run[faster.len()].1 = stacked.ok_or_else(|| Illegal::BoxTooLarge(whole[..].into()))?;
    if *slowest > MAX_EXTENT && !is_one_long_line {
        cautions.push(format!(
            "a box is limited to 256 along each axis, so the {slowest} is cut into several; CuTe's make_tma_copy does not do that by itself"
        ));
    }

    let (mut steps, mut size) = (vec![vec![0]; tile.extent().len()], bits);
    for &(axis, count) in &run {
        steps[axis] = (0..count).map(|step| step * size).collect();
        size *= count;
    }
    let mut starts = Vec::new();
    for (corner, start) in tile.blocks(mode, &steps)? {
        if start % 1024 != 0 && tile.base % 1024 != 0 {
            return Err(Illegal::Misaligned(128));
        } else if start % 1024 != 0 {
            let (at, start) = (corner[..].into(), Bits(start));
            return Err(Illegal::Start { what: "box", at, start, unit: 128 });
        }
        starts.push(start);
    }
    starts.sort_unstable();
    if starts[0] < tile.base {
        let bytes = Bits(tile.base - starts[0]);
        cautions
            .push(format!("its boxes run backwards, to {bytes} bytes before the buffer's address"));
    }
    if starts.windows(2).any(|pair| pair[1] - pair[0] < size) {
        cautions.push("its boxes overlap, so one load would overwrite another".into());
    }

    let (mut extent, axes) = (counts(&run), if tile.has_stages { 2 } else { steps.len() });
    extent.resize(extent.len().max(axes.min(MAX_AXES)), 1);
    let is_interleave = line == 128 && extent.get(1).is_some_and(|lines| lines % 8 == 0);
    let mode = if mode.is_swizzled() || is_interleave { mode } else { HardwareMode::PLAIN_BOX };
    Ok(Descriptor { mode, fields: Fields::Tma { extent, boxes: starts.len() as i64 }, cautions })
}
