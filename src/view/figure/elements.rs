//! The elements behind every cell of a pane, and the other colours that its cells could have. A page
//! answers the pointer from these.

use super::paint::{Painter, address};
use super::{COLORS, CellData, Figure, Pane};
use crate::layout::index::{as_plane, coordinate_of, index_of};
use crate::layout::{Chain, Layout};
use crate::view::{ColorBy, Error};

/// A memory view finds all of a slot's elements by going through a layout of up to this size. Of a
/// larger one it finds the first.
const MAX_LISTED: i64 = 1 << 23;

/// In place of an element's index: a slot that holds none.
pub(crate) const HOLE: i64 = -1;

/// The elements of a pane, cell after cell.
#[derive(Debug, Default)]
pub(crate) struct Elements {
    /// The extent of the tile that they belong to.
    pub extent: Vec<i64>,
    /// How many each cell has.
    pub counts: Vec<u32>,
    /// Each one's index in that tile, first axis fastest. That is also how `compare` pairs elements.
    pub indices: Vec<i64>,
    /// Each one's offset, if the pane shows offsets or slots.
    pub offsets: Vec<i64>,
}

/// One way to colour a pane.
#[derive(Debug)]
pub(crate) struct Coloring {
    /// None stands for the pane's own colours, if they are no other's.
    pub by: Option<ColorBy>,
    pub meaning: String,
    /// What each colour means.
    pub labels: Vec<String>,
    /// Each cell's colour.
    pub colors: Vec<Option<u8>>,
}

impl Pane {
    pub fn elements(&self) -> Result<Elements, Error> {
        let (span, cells) = (self.columns.span as i64, self.rows.len() * self.columns.len());
        let of_ranges = |extent: &[i64], ranges: &[std::ops::Range<i64>]| {
            let ([_, columns], _) = as_plane(ranges, 0..1);
            let row = columns
                .clone()
                .step_by(span as usize)
                .map(|first| span.min(columns.end - first) as u32);
            Ok::<_, Error>(Elements {
                extent: extent.into(),
                counts: row.cycle().take(cells).collect(),
                indices: numbering(extent)?.offsets_within(ranges),
                offsets: Vec::new(),
            })
        };
        Ok(match (&self.data, &self.reading) {
            (CellData::Offsets { chain, ranges, .. }, _) => Elements {
                offsets: chain.offsets_within(ranges),
                ..of_ranges(chain.extent(), ranges)?
            },
            (CellData::Coordinates { coordinates, ranges }, _) => {
                of_ranges(coordinates.extent(), ranges)?
            }
            (&CellData::Slots { first, row_len, .. }, Some(reading)) => {
                self.slots(&reading.chain, first, row_len)?
            }
            (CellData::Owners(owned), _) => {
                let mut all = Elements { extent: owned.extent.clone(), ..Elements::default() };
                for cell in 0..cells {
                    let places =
                        owned.elements(cell / self.columns.len(), cell % self.columns.len());
                    all.add(places.map(|place| index_of(&place, &owned.owners.tile())));
                }
                all
            }
            (CellData::Lanes { lanes, bytes }, Some(tile)) => {
                let len = (bytes * 8 / i64::from(tile.element_bits.unwrap_or(8))).max(1);
                let mut all =
                    Elements { extent: tile.chain.extent().into(), ..Elements::default() };
                for (own, lane) in lanes {
                    let first = tile.chain.offset(&lane.coordinate)?;
                    let inverse = tile.chain.inverse(first..first + len)?;
                    let others =
                        (first + 1..first + len).filter_map(|offset| inverse.coordinate(offset));
                    let vector: Vec<_> =
                        [lane.coordinate.clone()].into_iter().chain(others).collect();
                    for column in 0..self.columns.len() {
                        let held = if column == *own { &vector[..] } else { &[] };
                        all.add(held.iter().map(|place| index_of(place, tile.chain.extent())));
                    }
                }
                all
            }
            _ => Elements { counts: vec![0; cells], ..Elements::default() },
        })
    }

    /// The elements of a memory view whose rows of `row_len` slots start at `first`.
    fn slots(&self, chain: &Chain, first: i64, row_len: i64) -> Result<Elements, Error> {
        let (span, end) = (self.columns.span as i64, chain.slots()?.end);
        let (rows, width) = (self.rows.len() as i64, self.columns.len() as i64 * span);
        let drawn = || {
            (0..rows).flat_map(|row| (0..width).map(move |column| first + row * row_len + column))
        };
        let mut held: Vec<(i64, i64)> = if chain.size() <= MAX_LISTED {
            let all: Vec<_> = chain.extent().iter().map(|&size| 0..size).collect();
            chain
                .offsets_within(&all)
                .into_iter()
                .zip(numbering(chain.extent())?.offsets_within(&all))
                .collect()
        } else {
            let inverse = chain.inverse(first..end.min(first + (rows - 1) * row_len + width))?;
            let found =
                |offset| Some((offset, index_of(&inverse.coordinate(offset)?, chain.extent())));
            drawn().filter_map(found).collect()
        };
        // The sort is stable, so a slot's first element is the one that its cell names.
        held.sort_by_key(|&(offset, _)| offset);

        let (mut all, mut rest) =
            (Elements { extent: chain.extent().into(), ..Elements::default() }, &held[..]);
        all.counts = vec![0; self.rows.len() * self.columns.len()];
        for (slot, offset) in drawn().enumerate().take_while(|&(_, offset)| offset < end) {
            rest = &rest[rest.iter().take_while(|&&(own, _)| own < offset).count()..];
            let here = &rest[..rest.iter().take_while(|&&(own, _)| own == offset).count()];
            all.indices.extend(
                here.iter().map(|&(_, index)| index).chain(here.is_empty().then_some(HOLE)),
            );
            all.offsets.resize(all.indices.len(), offset);
            all.counts[slot / span as usize] += here.len().max(1) as u32;
        }
        Ok(all)
    }

    /// The byte address and the bank of an offset, if the width of an element is known.
    pub fn address(&self, offset: i64) -> Option<(i128, i64)> {
        address(self.reading.as_ref()?, offset)
    }

    /// Each way to colour it that `elements`, which are its own, allow.
    fn choices(&self, elements: &Elements) -> Vec<Coloring> {
        let starts = || {
            let start = |next: &mut usize, &count: &u32| {
                Some(
                    *next..{
                        *next += count as usize;
                        *next
                    },
                )
            };
            let first = |cell: std::ops::Range<usize>| {
                cell.into_iter().find(|&at| elements.indices[at] != HOLE)
            };
            elements.counts.iter().scan(0, start).map(first)
        };
        let color = |number: Option<i64>| number.map(|number| number.rem_euclid(COLORS) as u8);
        let choice = |by: ColorBy| match (&self.data, &self.reading) {
            (CellData::Owners(owned), _) if by.suits_threads() => {
                let number = |cell: usize| {
                    owned.color(by, cell / self.columns.len(), cell % self.columns.len())
                };
                Some(Coloring {
                    by: Some(by),
                    meaning: format!("{by} mod {COLORS}"),
                    labels: (0..COLORS).map(|color| color.to_string()).collect(),
                    colors: (0..elements.counts.len()).map(|cell| color(number(cell))).collect(),
                })
            }
            (CellData::Offsets { .. } | CellData::Slots { .. }, Some(reading)) => {
                let painter =
                    Painter::new(reading, Some(by), true, self.columns.span as i64).ok()?;
                let mut coordinate = Vec::new();
                let mut number = |at: usize| {
                    coordinate.clear();
                    if matches!(by, ColorBy::Column | ColorBy::Row | ColorBy::Tile) {
                        coordinate.extend(coordinate_of(elements.indices[at], &elements.extent));
                    }
                    painter.number(&coordinate, elements.offsets[at])
                };
                (by != ColorBy::Tile || painter.has_tiles).then(|| Coloring {
                    by: Some(by),
                    meaning: painter.meaning(),
                    labels: (0..COLORS).map(|color| painter.label(color)).collect(),
                    colors: starts().map(|first| color(first.and_then(&mut number))).collect(),
                })
            }
            _ => (by == ColorBy::None).then(|| Coloring {
                by: Some(by),
                meaning: String::new(),
                labels: Vec::new(),
                colors: vec![None; elements.counts.len()],
            }),
        };
        ColorBy::ALL.into_iter().filter_map(|(_, by)| choice(by)).collect()
    }
}

impl Elements {
    fn add(&mut self, cell: impl Iterator<Item = i64>) {
        let before = self.indices.len();
        self.indices.extend(cell);
        self.counts.push((self.indices.len() - before) as u32);
    }
}

impl Figure {
    /// The ways to colour `pane`, whose `elements` these are. The first is the way that it is coloured.
    pub(crate) fn colorings(&self, pane: &Pane, elements: &Elements) -> Vec<Coloring> {
        let (mut all, (meaning, legend)) = (pane.choices(elements), &self.legend);
        let colors: Vec<_> = pane.looks.iter().map(|look| look.color).collect();
        let alike = (0..all.len()).filter(|&choice| all[choice].colors == colors);
        // On a small tile, two ways can come out the same.
        let own = alike.max_by_key(|&choice| {
            (all[choice].meaning == *meaning, all[choice].by == Some(ColorBy::None))
        });
        let label = |color| {
            legend
                .iter()
                .find(|(look, _)| look.color == Some(color as u8))
                .map(|(_, label)| label.clone())
        };
        let own = match own {
            Some(choice) if pane.reading.is_some() || all[choice].meaning == *meaning => {
                all.remove(choice)
            }
            _ => Coloring {
                by: None,
                meaning: meaning.clone(),
                labels: (0..COLORS).map(|it| label(it).unwrap_or_default()).collect(),
                colors,
            },
        };
        all.insert(0, own);
        all
    }
}

/// From each coordinate of `extent` to its index.
fn numbering(extent: &[i64]) -> Result<Chain, Error> {
    Ok(Layout::compact(&extent.into())?.into())
}
