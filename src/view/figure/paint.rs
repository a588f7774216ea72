//! The colours and marks of a layout's elements.

use super::pane::{COLORS, Mark};
use crate::gpu::address::{BANKS, byte_and_bank};
use crate::layout::{Chain, Stage};
use crate::notation::Reading;
use crate::view::{ColorBy, Error, grid};

/// The byte address and the bank of an offset, if the width of an element is known.
pub(crate) fn address(reading: &Reading, offset: i64) -> Option<(i128, i64)> {
    let bits = reading.element_bits.filter(|_| !reading.is_in_tensor_memory())?;
    Some(byte_and_bank(offset, bits, reading.address.unwrap_or(0)))
}

pub(super) struct Painter<'a> {
    reading: &'a Reading,
    by: ColorBy,
    /// The axis that runs along memory, and the nearest other one.
    axes: [usize; 2],
    /// The elements that stay together: what a swizzle moves whole, or else about 16 bytes.
    chunk: i64,
    blocks: Vec<i64>,
    /// Whether it is a divide, or has nested modes.
    pub has_tiles: bool,
}

impl<'a> Painter<'a> {
    pub fn new(
        reading: &'a Reading,
        asked: Option<ColorBy>,
        is_memory: bool,
        vector: i64,
    ) -> Result<Self, Error> {
        let chain = &reading.chain;
        let swizzled = chain
            .simplify()
            .outer()
            .iter()
            .filter_map(|stage| match stage {
                Stage::Swizzle(swizzle) => Some(1 << swizzle.base()),
                _ => None,
            })
            .min();
        let blocks: Vec<_> = (0..chain.rank()).map(|axis| grid::block(chain, axis)).collect();
        let has_tiles = reading.tiling.is_some()
            || (!reading.is_class()
                && blocks.iter().zip(chain.extent()).any(|(block, size)| block < size));
        let by = asked.unwrap_or(match reading.element_bits {
            _ if reading.tiling.is_some() || (has_tiles && swizzled.is_none()) => ColorBy::Tile,
            _ if is_memory => ColorBy::Column,
            Some(_) if !reading.is_in_tensor_memory() => ColorBy::Bank,
            _ => ColorBy::Offset,
        });
        match by {
            ColorBy::Thread | ColorBy::Warp => {
                return Err(Error::ColorNotInView(
                    by,
                    if is_memory { "memory" } else { "logical" },
                ));
            }
            ColorBy::Bank if reading.is_in_tensor_memory() => {
                return Err(Error::ColorNotInView(by, "tensor-memory"));
            }
            ColorBy::Bank if reading.element_bits.is_none() => return Err(Error::NeedsWidth),
            _ => {}
        }
        let axes = chain.axes_by_step();
        let usual = reading
            .element_bits
            .map_or(1, |bits| (128 / i64::from(bits)).min(chain.extent()[axes[0]] / 2));
        let chunk = swizzled.unwrap_or(usual).max(vector);
        Ok(Self { reading, by, axes: [axes[0], axes[1 % axes.len()]], chunk, blocks, has_tiles })
    }

    pub fn by(&self) -> ColorBy {
        self.by
    }

    /// The number that gives an element its colour.
    pub fn number(&self, coordinate: &[i64], offset: i64) -> Option<i64> {
        match (self.by, &self.reading.tiling) {
            (ColorBy::Column, _) => Some(coordinate[self.axes[0]] / self.chunk),
            (ColorBy::Row, _) => Some(coordinate[self.axes[1]]),
            (ColorBy::Offset, _) => Some(offset.div_euclid(self.chunk)),
            (ColorBy::Bank, _) => {
                address(self.reading, offset).map(|(_, bank)| bank / (BANKS / COLORS))
            }
            (ColorBy::Tile, Some(tiling)) => Some(tiling.tile(coordinate)),
            (ColorBy::Tile, None) => {
                Some(block_number(&self.reading.chain, &self.blocks, coordinate))
            }
            _ => None,
        }
    }

    pub fn mark(&self, coordinate: &[i64]) -> Mark {
        if self.reading.tiling.as_ref().is_some_and(|tiling| tiling.overhangs(coordinate)) {
            Mark::Overhang
        } else {
            Mark::None
        }
    }

    /// What the colours mean.
    pub fn meaning(&self) -> String {
        let chunk =
            if self.chunk == 1 { "place".into() } else { format!("{}-element chunk", self.chunk) };
        match self.by {
            ColorBy::Column => format!("{chunk} along axis {}, mod {COLORS}", self.axes[0]),
            ColorBy::Row => format!("place along axis {}, mod {COLORS}", self.axes[1]),
            ColorBy::Offset => format!("{chunk} in memory, mod {COLORS}"),
            ColorBy::Bank => "banks".into(),
            _ => format!("tile mod {COLORS}"),
        }
    }

    /// What one colour means.
    pub fn label(&self, color: i64) -> String {
        let banks = BANKS / COLORS;
        if self.by == ColorBy::Bank {
            format!("{}-{}", color * banks, (color + 1) * banks - 1)
        } else {
            color.to_string()
        }
    }
}

/// Blocks are numbered first axis fastest.
fn block_number(chain: &Chain, blocks: &[i64], coordinate: &[i64]) -> i64 {
    let axes = coordinate.iter().zip(blocks).zip(chain.extent());
    axes.rfold(0, |number, ((place, &block), &size)| {
        number * crate::layout::ceil_div(size, block) + place / block
    })
}
