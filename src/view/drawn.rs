//! The memory and logical views as figures, from the same grids that are streamed as text.

use std::ops::Range;

use super::figure::{Axis, Link, Look, Mark, Pane};
use super::paint::{Painter, address};
use super::speller::{Speller, Style};
use super::text::Text;
use super::{Cell, ColorBy, Error, Figure, Frame, Grid, Options, Scratch, Window};
use crate::layout::{Chain, IntTuple, ceil_div};
use crate::notation::Reading;

/// The most panels in one picture.
const MAX_PANELS: i64 = 256;

/// A memory view with more rows than this gets wider ones, unless their width was given.
const TALL: i64 = 256;

impl Figure {
    /// Slots in address order, each naming its coordinate.
    pub fn memory(reading: &Reading, options: &Options) -> Result<Self, Error> {
        let (slots, vector) = (reading.chain.slots()?, options.vector()?);
        let mut options = Options { element_bits: reading.element_bits, ..options.clone() };
        let ([mut width, group], len) = (options.shape()?, slots.end.saturating_sub(slots.start));
        let is_free = options.output_shape.is_empty()
            && options.window == Window::default()
            && options.crop_to.is_none();
        while is_free && len / width > TALL.max(2 * width / vector) {
            width *= 2;
        }
        options.output_shape = vec![width, group];
        let remarks =
            options.crop([ceil_div(len, width), ceil_div(width.min(len), vector)], &[], len)?;
        let (grid, painter) = (
            Grid::memory(&reading.chain, &options)?,
            Painter::new(reading, options.color_by, true, vector)?,
        );

        let Window { rows, columns, .. } = grid.window().clone();
        let slot = |row: i64, column: i64| slots.start + row * width + column * vector;
        let byte = |slot| {
            address(reading, slot).map(|(byte, _)| byte - i128::from(reading.address.unwrap_or(0)))
        };
        let unit = if reading.element_bits.is_some() { "byte" } else { "slot" };
        let place = |slot: i64| byte(slot).unwrap_or(slot.into());
        let mut axes = [
            Axis::counting(unit, rows.clone(), 1),
            Axis::counting(&format!("+{unit}"), columns.clone(), vector),
        ];
        axes[0].labels = rows.clone().map(|row| place(slot(row, 0)).to_string()).collect();
        axes[0].blocks = starts(&rows, group);
        axes[1].labels = columns.clone().map(|column| place(column * vector).to_string()).collect();
        let mut pane = Pane::new("Memory".into(), axes[0].clone(), axes[1].clone());
        pane.link =
            Link::Slots { first: slot(rows.start, columns.start), row: width, cell: vector };
        // A column has the same banks in every row only if a row is whole rows of banks.
        if reading.element_bits.is_some_and(|bits| i128::from(width) * i128::from(bits) % 1024 == 0)
        {
            let bank = |slot| address(reading, slot).map_or(0, |(_, bank)| bank);
            let last_word = i64::from(reading.element_bits.unwrap_or(0).saturating_sub(1) / 32);
            let banks = |column| match [
                bank(slot(0, column)),
                (bank(slot(0, column + 1) - 1) + last_word) % 32,
            ] {
                [first, last] if first == last => first.to_string(),
                [first, last] => format!("{first}-{last}"),
            };
            pane.ruler = columns.clone().map(banks).collect();
        }

        let (mut panes, mut coordinate) = (vec![pane], vec![0; reading.chain.rank()]);
        fill(&grid, &mut panes, |[_, row, column], cell| {
            let mut look = Look::new(None, Mark::Unused);
            for (index, &value) in cell.values.iter().enumerate().filter(|&(_, &value)| value >= 0)
            {
                coordinate
                    .iter_mut()
                    .zip(&grid.label.parts)
                    .for_each(|(place, part)| *place = part.field.of(value));
                let is_shared = cell.others.get(index).is_some_and(|&others| others > 0);
                look = look.with(&painter, &options, &coordinate, slot(row, column) + index as i64);
                look.mark = look.mark.max(if is_shared { Mark::Shared } else { Mark::None });
            }
            look
        });
        Ok(finish(
            reading,
            "Each cell names the coordinates stored at that address.",
            panes,
            &painter,
            remarks,
        ))
    }

    /// Coordinates in a grid, each naming its offset, with a pane for each panel.
    pub fn logical(reading: &Reading, options: &Options) -> Result<Self, Error> {
        Self::logical_against(reading, options, None)
    }

    /// Marks each element whose index has another offset in `other`, which is of the same size.
    fn logical_against(
        reading: &Reading,
        options: &Options,
        other: Option<&Chain>,
    ) -> Result<Self, Error> {
        let (mut options, cute) = (options.clone(), reading.clone().into_cute());
        let ((height, width, further), vector) = (super::plane(&cute.chain), options.vector()?);
        options.window = options.window.on(&cute.chain);
        let remarks =
            options.crop([height, ceil_div(width, vector)], further, cute.chain.size())?;
        let (grid, painter) = (
            Grid::logical(&cute.chain, &options)?,
            Painter::new(reading, options.color_by, false, vector)?,
        );
        let Frame::Boxes { panels, blocks, .. } = &grid.frame else {
            unreachable!("the logical view has boxes")
        };
        let count: i64 = panels.iter().map(|range| range.end - range.start).product();
        if count > MAX_PANELS {
            return Err(Error::TooManyPanels(count));
        }

        let (Window { rows, columns, .. }, rank) = (grid.window().clone(), cute.chain.rank());
        let mut axes = [
            Axis::counting(if rank == 1 { "" } else { "axis 0" }, rows.clone(), 1),
            Axis::counting(&format!("axis {}", rank.min(2) - 1), columns.clone(), vector),
        ];
        axes[0].blocks = starts(&rows, blocks[0]);
        axes[1].blocks = starts(&columns, blocks[1] / crate::layout::gcd(blocks[1], vector));
        let side_by_side = (32 / axes[1].len()).clamp(1, 8);
        let places: Vec<_> =
            (0..count).map(|panel| super::panel_coordinate(panels, panel).collect()).collect();
        let pane = |(index, place): (usize, &Vec<i64>)| {
            let title = if rank > 2 {
                format!("Logical (_,_,{}", &IntTuple::from(&place[..]).to_string()[1..])
            } else {
                "Logical".into()
            };
            Pane {
                place: [index / side_by_side, index % side_by_side],
                link: Link::Offsets,
                ..Pane::new(title, axes[0].clone(), axes[1].clone())
            }
        };
        let mut panes: Vec<_> = places.iter().enumerate().map(pane).collect();
        let mut coordinate = Vec::new();
        fill(&grid, &mut panes, |[panel, row, column], cell| {
            cell.values.iter().zip(column * vector..).fold(
                Look::new(None, Mark::Unused),
                |look, (value, column)| {
                    coordinate.clear();
                    coordinate.extend(
                        [row, column][2 - rank.min(2)..].iter().chain(&places[panel as usize]),
                    );
                    let offset = grid.label.parts[0].origin + value;
                    let look = look.with(&painter, &options, &coordinate, offset);
                    let differs = other.is_some_and(|other| {
                        other.offset(&cute.chain.same_index(&coordinate, other)) != Ok(offset)
                    });
                    if differs { Look { mark: Mark::Picked, ..look } } else { look }
                },
            )
        });
        Ok(finish(
            reading,
            "Each cell names the offset of that coordinate, in elements.",
            panes,
            &painter,
            remarks,
        ))
    }

    /// This figure with `other` to its right.
    pub fn beside(mut self, other: Figure) -> Self {
        let columns = self.panes.iter().map(|pane| pane.place[1] + 1).max().unwrap_or(0);
        self.panes.extend(
            other
                .panes
                .into_iter()
                .map(|pane| Pane { place: [pane.place[0], pane.place[1] + columns], ..pane }),
        );
        let new: Vec<_> =
            other.legend.1.into_iter().filter(|entry| !self.legend.1.contains(entry)).collect();
        self.legend.1.extend(new);
        self.legend.1.sort_by_key(|(look, _)| (look.color.is_none(), *look));
        self.remarks.extend(
            other
                .remarks
                .into_iter()
                .filter(|remark| !self.remarks.contains(remark))
                .collect::<Vec<_>>(),
        );
        self
    }

    /// The logical view and the memory view, in the same colours. The window is the first view's,
    /// and the other is left out if it is too large.
    pub fn both(
        reading: &Reading,
        options: &Options,
        is_memory_first: bool,
    ) -> Result<Self, Error> {
        let by = Painter::new(reading, options.color_by, true, options.vector()?)?.by();
        let options = Options { color_by: Some(by), ..options.clone() };
        let whole = Options { window: Window::default(), ..options.clone() };
        let [first, second] = if is_memory_first {
            [Self::memory, Self::logical]
        } else {
            [Self::logical, Self::memory]
        };
        let mut first = first(reading, &options)?;
        Ok(match second(reading, &whole) {
            Ok(second) => {
                let both =
                    if is_memory_first { second.beside(first) } else { first.beside(second) };
                Self { caption: "On the left each coordinate names its offset; on the right each address names its coordinate.".into(), ..both }
            }
            Err(_) => {
                first.remarks.push("The other view is too large to show beside this one.".into());
                first
            }
        })
    }

    /// The logical views of two layouts, with the cells that differ marked.
    pub fn comparison(readings: [&Reading; 2], options: &Options) -> Result<Self, Error> {
        let has_widths = readings.iter().all(|reading| reading.element_bits.is_some());
        let options = Options {
            color_by: options.color_by.or(Some(if has_widths {
                ColorBy::Bank
            } else {
                ColorBy::None
            })),
            ..options.clone()
        };
        // With equal extents the cells' texts are compared below, which is quicker.
        let chains = readings.map(|reading| &reading.chain);
        let by_index =
            chains[0].size() == chains[1].size() && chains[0].extent() != chains[1].extent();
        let [a, b] = [0, 1].map(|k| {
            Self::logical_against(readings[k], &options, by_index.then_some(chains[1 - k]))
        });
        let (mut a, mut b) = (a?, b?);
        let title = format!("A is {}, and B is {}", a.title, b.title);
        let mut differs = false;
        for (left, right) in a.panes.iter_mut().zip(&mut b.panes) {
            let width = left.columns.len().min(right.columns.len());
            for (row, column) in (0..left.rows.len().min(right.rows.len()))
                .flat_map(|row| (0..width).map(move |column| (row, column)))
            {
                if chains[0].extent() == chains[1].extent()
                    && left.cell(row, column).0 != right.cell(row, column).0
                {
                    left.looks[row * width + column].mark = Mark::Picked;
                    right.looks[row * width + column].mark = Mark::Picked;
                    differs = true;
                }
            }
        }
        for (figure, name) in [(&mut a, "A"), (&mut b, "B")] {
            differs |= figure.legend.1.iter().any(|(look, _)| look.mark == Mark::Picked);
            figure.legend.1.retain(|(look, _)| look.mark != Mark::Picked);
            figure.panes.iter_mut().for_each(|pane| {
                (pane.title, pane.link) = (pane.title.replace("Logical", name), Link::Place)
            });
        }
        a.legend.1.extend(differs.then(|| (Look::new(None, Mark::Picked), "differs".into())));
        Ok(Self { title, ..a.beside(b) })
    }
}

impl Look {
    /// With one more element in the cell. The first gives the colour.
    fn with(
        self,
        painter: &Painter<'_>,
        options: &Options,
        coordinate: &[i64],
        offset: i64,
    ) -> Self {
        let mark = if options.at.as_deref() == Some(coordinate) {
            Mark::Picked
        } else {
            painter.mark(coordinate)
        };
        match self.mark {
            Mark::Unused => Look::new(painter.number(coordinate, offset), mark),
            earlier => Look { mark: earlier.max(mark), ..self },
        }
    }
}

/// The places in `range`, but for its first, at which a block of `size` begins.
fn starts(range: &Range<i64>, size: i64) -> Vec<usize> {
    range
        .clone()
        .enumerate()
        .skip(1)
        .filter(|(_, place)| size > 1 && place % size == 0)
        .map(|(index, _)| index)
        .collect()
}

/// Gives each panel's pane its cells. `look` takes a cell's panel, row and column.
fn fill(grid: &Grid, panes: &mut [Pane], mut look: impl FnMut([i64; 3], Cell<'_>) -> Look) {
    let speller = Speller::new(
        grid,
        Style { joint: "\n", unused: "", lists_pairs: false, width: None, row_end: 2 },
    );
    let (mut scratch, mut text) = (Scratch::default(), Text::default());
    for index in 0..grid.bands() {
        for row in grid.band(index, &mut scratch).rows() {
            text.clear();
            speller.rows(&mut text, row.slots, row.row_len, |_| ());
            let texts = str::from_utf8(text.as_bytes()).unwrap_or_default().split('\n');
            for ((cell, text), column) in
                row.slots.cells(grid.vector()).zip(texts).zip(row.column..)
            {
                panes[row.panel as usize].push(text, look([row.panel, row.row, column], cell));
            }
        }
    }
    // A short last row is filled out with cells that are not there.
    for pane in panes {
        (pane.looks.len()..pane.rows.len() * pane.columns.len())
            .for_each(|_| pane.push("", Look::PLAIN));
    }
}

fn finish(
    reading: &Reading,
    caption: &str,
    panes: Vec<Pane>,
    painter: &Painter<'_>,
    remarks: Vec<crate::Message>,
) -> Figure {
    let mark = |mark| match mark {
        Mark::Unused => "unused",
        Mark::Shared => "shared by several elements",
        Mark::Overhang => "overhang of the divide",
        _ => "asked for",
    };
    let figure =
        Figure::new(caption.into(), panes, painter.meaning(), |color| painter.label(color), mark);
    let addressing = reading.element_bits.map(|bits| (bits, reading.address.unwrap_or(0)));
    Figure { title: reading.clone().into_cute().to_string(), remarks, addressing, ..figure }
}
