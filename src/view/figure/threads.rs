//! The threads view: each element naming the threads that hold it, and as which value.

use std::sync::Arc;

use super::crop::ways_to_see_more;
use super::{Axis, COLORS, CellData, Crop, Figure, Look, Mark, Pane};
use crate::layout::ceil_div;
use crate::message::{Message, Setting, message};
use crate::thread::{Operand, Owner, Owners, Role};
use crate::view::{ColorBy, Error, Options};

impl Figure {
    pub(in crate::view) fn cropped_threads(
        operands: &[Operand],
        options: &Options,
        crop: Crop,
    ) -> Result<Self, Error> {
        let is_mma = operands.len() > 1 && operands[0].mma.is_some();
        let by = options.color_by.unwrap_or(ColorBy::Thread);
        if !by.suits_threads() {
            return Err(Error::ColorNotInView(by, "threads"));
        }
        let roles: Vec<_> = operands.iter().filter_map(|it| Some(it.mma.as_ref()?.0)).collect();
        let (mut panes, mut remarks) = (Vec::new(), Vec::new());
        for (index, operand) in operands.iter().enumerate() {
            let role = operand.mma.as_ref().map(|&(role, _)| role).filter(|_| is_mma);
            let is_transposed = role.map(Role::matrix) == Some(Role::B);
            let pane = match pane(operand, is_transposed, options, crop, by, &mut remarks) {
                Err(Error::WindowOutside { .. }) if is_mma => {
                    Err(Error::WindowMissesOperand(operand.name))
                }
                pane => pane,
            }?;
            panes.push(Pane {
                place: role.map_or([0, index], |role| place(role, &roles)),
                // Ranges of threads and of values make long labels.
                is_wide: role.is_some_and(|role| role.matrix() != role),
                ..pane
            });
            if let Some(thread) = options.thread {
                remarks.push(holdings(operand, thread)?);
            }
        }
        let caption = "Each cell names the threads (T) that hold the element, and as which of their values (V).".into();
        let mark = |mark| match mark {
            Mark::Unused => "held by no thread",
            Mark::Picked => "asked for",
            _ => "the others",
        };
        let colors = format!("{by} mod {COLORS}");
        let mut figure = Self::new(caption, panes, colors, |color| color.to_string(), mark);
        if let [source, destination] = operands
            && !is_mma
            && source.tile() == destination.tile()
        {
            figure.pair(0, 1);
        }
        Ok(Self { remarks, ..figure })
    }
}

/// The row and column of an operand's pane. What goes with A is to its left, and what goes with B is
/// above it, so that M and N line up throughout.
fn place(role: Role, all: &[Role]) -> [usize; 2] {
    let before = |line: &[Role]| {
        line.iter().take_while(|&&other| other != role).filter(|other| all.contains(other)).count()
    };
    [before(&[Role::Sfb, Role::B]), before(&[Role::Sfa, Role::E, Role::A])]
}

/// How many elements along K a cell spans at least: those that share a scale factor or a byte of
/// metadata, unless a permutation of K parts them.
fn k_span(operand: &Operand) -> Option<i64> {
    let is_kept = |&block: &i64| {
        let order = operand.orders.as_ref().and_then(|orders| orders[1].coalesce().ok());
        let first = order.and_then(|order| order.leaves().first().copied());
        first.is_none_or(|run| run.stride == 1 && run.size % block == 0)
    };
    let (role, _) = operand.mma.as_ref()?;
    (role.matrix() != *role).then(|| operand.k_block()).filter(is_kept)
}

/// Which elements of an operand each cell of its pane shows. Pairs are rows and columns as drawn.
#[derive(Debug)]
pub(crate) struct OwnerCells {
    pub owners: Owners,
    /// The first cell that is drawn.
    pub(super) corner: [i64; 2],
    /// The elements in a cell, and in the whole tile.
    pub(super) spans: [i64; 2],
    pub(super) sizes: [i64; 2],
    pub(super) is_transposed: bool,
    /// The lanes in a warp.
    pub(super) warp: i64,
}

impl OwnerCells {
    /// The number that gives a cell its colour. Of several threads, the first counts.
    pub fn color(&self, by: ColorBy, row: usize, column: usize) -> Option<i64> {
        let thread =
            self.elements(row, column).find_map(|place| self.owners.at(place).next())?.threads[0];
        match by {
            ColorBy::Thread => Some(thread),
            ColorBy::Warp => Some(thread / self.warp),
            ColorBy::Row => Some(self.corner[0] + row as i64),
            ColorBy::Column => Some(self.corner[1] + column as i64),
            _ => None,
        }
    }

    /// The coordinates in the operand of one cell's elements.
    pub fn elements(&self, row: usize, column: usize) -> impl Iterator<Item = [i64; 2]> {
        let along = |axis: usize, cell: usize| {
            let first = (self.corner[axis] + cell as i64) * self.spans[axis];
            first..self.sizes[axis].min(first + self.spans[axis])
        };
        let (rows, columns) = (along(0, row), along(1, column));
        rows.flat_map(move |row| columns.clone().map(move |column| [row, column]))
            .map(|[row, column]| if self.is_transposed { [column, row] } else { [row, column] })
    }
}

/// How many of one thread's values are spelt out under the picture.
const MAX_LISTED: usize = 64;

/// How many owners of one element are spelt out. The longest cell sets the width of all.
const MAX_OWNERS: usize = 8;

/// Where a thread's values lie.
fn holdings(operand: &Operand, thread: i64) -> Result<Message, Error> {
    let place = |(value, [row, column]): (usize, [i64; 2])| format!("V{value} ({row},{column})");
    let places: Vec<_> =
        operand.coordinates(thread)?.enumerate().map(place).take(MAX_LISTED).collect();
    let (name, places, values) = (operand.name, places.join(", "), operand.values());
    let listed = message!("T{thread} holds in {name}: {places}");
    if values <= MAX_LISTED as i64 {
        return Ok(listed);
    }
    Ok(message!(listed, ", … {values} in all; ", Setting::Format.to("json"), " has each"))
}

fn pane(
    operand: &Operand,
    is_transposed: bool,
    options: &Options,
    crop: Crop,
    by: ColorBy,
    remarks: &mut Vec<Message>,
) -> Result<Pane, Error> {
    let (vector, [height, width]) = (options.vector()?, operand.tile());
    // Values are joined down the first axis if that is the way they run.
    let runs_down = operand.values() > 1 && height > 1 && operand.value_part(1) == 1;
    let drawn = |[a, b]: [i64; 2]| if is_transposed { [b, a] } else { [a, b] };
    let spans = match k_span(operand) {
        Some(block) => [1, ceil_div(vector.min(width), block) * block],
        None if runs_down => [vector.min(height), 1],
        None => [1, vector.min(width)],
    };
    let (spans, sizes) = (drawn(spans), drawn([height, width]));
    let (mut cropped, counts) = (options.clone(), [0, 1].map(|k| ceil_div(sizes[k], spans[k])));
    if crop.apply(&mut cropped, counts, &[], height * width)?.is_some() {
        let remark =
            message!("Cropped. For more, pick an ", Setting::Operand, ", ", ways_to_see_more());
        remarks.extend(Some(remark).filter(|remark| !remarks.contains(remark)));
    }

    let ([rows, columns], window) = (
        if is_transposed { [operand.axes[1], operand.axes[0]] } else { operand.axes },
        cropped.window,
    );
    let corner = [window.rows.start, window.columns.start];
    let cells = OwnerCells {
        owners: Owners::of(operand)?,
        corner,
        spans,
        sizes,
        is_transposed,
        warp: operand.archs.lanes() as i64,
    };
    let axes = [
        Axis::counting(rows, window.rows, spans[0]),
        Axis::counting(columns, window.columns, spans[1]),
    ];
    let ([height, width], cells) = (axes.each_ref().map(Axis::len), Arc::new(cells));
    let mut pane = Pane::new(operand.name.into(), axes, CellData::Owners(Arc::clone(&cells)));
    pane.title = format!("{}: {} × {} ({rows} × {columns})", operand.name, sizes[0], sizes[1]);
    if let Some(block) = k_span(operand) {
        pane.title += &format!(", a byte for each {block}");
    }
    let (owners, mut text, mut places) = (&cells.owners, String::new(), Vec::new());
    for (row, column) in (0..height).flat_map(|row| (0..width).map(move |column| (row, column))) {
        places.clear();
        places.extend(cells.elements(row, column));
        let held = || places.iter().flat_map(|&place| owners.at(place));
        let is_picked = |&place: &[i64; 2]| options.at.as_ref().is_some_and(|at| at[..] == place);
        let mark = match options.thread {
            _ if held().next().is_none() => Mark::Unused,
            _ if places.iter().any(is_picked) => Mark::Picked,
            Some(thread) if held().any(|owner| owner.threads.binary_search(&thread).is_ok()) => {
                Mark::Picked
            }
            Some(_) => Mark::Faded,
            None => Mark::None,
        };
        text.clear();
        spell_owners(&mut text, owners, &places);
        pane.push(&text, Look::new(cells.color(by, row, column), mark));
    }
    Ok(pane)
}

/// `T0 V0..3` if the same threads hold all of `places` as consecutive values, and otherwise each one.
pub(crate) fn spell_owners(text: &mut String, owners: &Owners, places: &[[i64; 2]]) {
    let later = |steps| {
        owners.at(places[0]).map(move |owner| Owner { value: owner.value + steps, ..owner })
    };
    let is_run =
        places.iter().zip(0..).skip(1).all(|(&place, steps)| owners.at(place).eq(later(steps)));
    let (shown, more) = if is_run { (&places[..1], places.len() as i64 - 1) } else { (places, 0) };
    for (index, Owner { threads, value }) in
        shown.iter().flat_map(|&place| owners.at(place).take(MAX_OWNERS)).enumerate()
    {
        spell_threads(text, if index == 0 { "T" } else { "; T" }, threads);
        spell_range(text, " V", value, value + more);
    }
    let left_out: usize =
        shown.iter().map(|&place| owners.at(place).len().saturating_sub(MAX_OWNERS)).sum();
    if left_out > 0 {
        *text += &format!("; +{left_out}");
    }
}

/// `before`, then `5`, `0,16`, `0..127`, `0..3,16..19`, or `0,32,..,224`.
fn spell_threads(text: &mut String, before: &str, threads: &[i64]) {
    if let [first, second, _, _, .., last] = *threads
        && second > first + 1
        && threads.windows(2).all(|pair| pair[1] - pair[0] == second - first)
    {
        for (before, thread) in [(before, first), (",", second), (",..,", last)] {
            spell_range(text, before, thread, thread);
        }
        return;
    }
    for (index, run) in threads.chunk_by(|a, b| a + 1 == *b).enumerate() {
        spell_range(text, if index == 0 { before } else { "," }, run[0], run[run.len() - 1]);
    }
}

/// `before`, then `5` or `0..3`. This runs for every cell, and `write!` is much slower.
fn spell_range(text: &mut String, before: &str, first: i64, last: i64) {
    let mut digits = itoa::Buffer::new();
    text.extend([before, digits.format(first)]);
    if last > first {
        text.extend(["..", digits.format(last)]);
    }
}
