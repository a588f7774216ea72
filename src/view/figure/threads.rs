//! The threads view: each element naming the threads that hold it, and as which value.

use std::sync::Arc;

use super::crop::ways_to_see_more;
use super::logical::MAX_PANELS;
use super::{Axis, COLORS, CellData, Crop, Figure, Look, Mark, Pane};
use crate::layout::index::{as_plane, coordinate_within, index_of};
use crate::layout::{IntTuple, ceil_div};
use crate::message::{Message, Setting, message};
use crate::thread::{Levels, Operand, Owner, Owners, Role};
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
            let own = match panels(operand, is_transposed, options, crop, by, &mut remarks) {
                Err(Error::WindowOutside { .. }) if is_mma => {
                    Err(Error::WindowMissesOperand(operand.name))
                }
                pane => pane,
            }?;
            let is_split = own.len() > 1;
            panes.extend(own.into_iter().enumerate().map(|(panel, pane)| Pane {
                place: match role {
                    Some(role) => place(role, &roles),
                    None if is_split && operands.len() == 1 => pane.place,
                    None => [panel, index],
                },
                // Ranges of threads and of values make long labels.
                is_wide: role.is_some_and(|role| role.matrix() != role),
                ..pane
            }));
            if let Some(thread) = options.thread {
                remarks.push(holdings(operand, thread)?);
            }
        }
        let caption = match operands.first().and_then(|it| it.levels) {
            Some(Levels { lanes, warps, blocks }) => {
                let block = if blocks > 1 { format!(" + {}·block", lanes * warps) } else { String::new() };
                format!("Each cell names the threads that hold the element (T is lane + {lanes}·warp{block}), and in which register (V).")
            }
            None => "Each cell names the threads (T) that hold the element, and as which of their values (V).".into(),
        };
        let mark = |mark| match mark {
            Mark::Unused => "held by no thread",
            Mark::Picked => "asked for",
            _ => "the others",
        };
        let colors = format!("{by} mod {COLORS}");
        let mut figure = Self::new(caption, panes, colors, |color| color.to_string(), mark);
        if let [source, destination] = operands
            && !is_mma
            && source.extent() == destination.extent()
        {
            let half = figure.panes.len() / 2;
            (0..half).for_each(|pane| figure.pair(pane, half + pane));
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
    pub owners: Arc<Owners>,
    /// The axes of the tile, and its place on those past the second.
    pub extent: Vec<i64>,
    pub panel: Vec<i64>,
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
        let first = self.elements(row, column).find_map(|place| self.owners.at(place).next())?;
        self.color_with(first.threads[0], by, [row, column])
    }

    fn color_with(&self, thread: i64, by: ColorBy, [row, column]: [usize; 2]) -> Option<i64> {
        match by {
            ColorBy::Thread => Some(thread),
            ColorBy::Warp => Some(thread / self.warp),
            ColorBy::Row => Some(self.corner[0] + row as i64),
            ColorBy::Column => Some(self.corner[1] + column as i64),
            _ => None,
        }
    }

    /// The rows and columns in the operand of one cell's elements. Panels lie side by side there.
    pub fn elements(&self, row: usize, column: usize) -> impl Iterator<Item = [i64; 2]> {
        let along = |axis: usize, cell: usize| {
            let first = (self.corner[axis] + cell as i64) * self.spans[axis];
            first..self.sizes[axis].min(first + self.spans[axis])
        };
        let (rows, columns) = (along(0, row), along(1, column));
        let before =
            self.sizes[1] * index_of(&self.panel, self.extent.get(2..).unwrap_or_default());
        rows.flat_map(move |row| columns.clone().map(move |column| [row, before + column]))
            .map(|[row, column]| if self.is_transposed { [column, row] } else { [row, column] })
    }
}

/// How many of one thread's values are spelt out under the picture.
const MAX_LISTED: usize = 64;

/// How many owners of one element are spelt out. The longest cell sets the width of all.
const MAX_OWNERS: usize = 8;

/// Where a thread's values lie.
fn holdings(operand: &Operand, thread: i64) -> Result<Message, Error> {
    let place = |(value, at): (usize, Vec<i64>)| format!("V{value} {}", IntTuple::from(&at[..]));
    let places: Vec<_> =
        operand.elements(thread)?.enumerate().map(place).take(MAX_LISTED).collect();
    let (name, places, values) = (operand.name, places.join(", "), operand.values());
    let seat = operand.levels.map(|it| format!(", {},", it.spell(thread))).unwrap_or_default();
    let listed = message!("T{thread}{seat} holds in {name}: {places}");
    if values <= MAX_LISTED as i64 {
        return Ok(listed);
    }
    Ok(message!(listed, ", … {values} in all; ", Setting::Format.to("json"), " has each"))
}

/// One pane, or past rank 2 one for each place on the further axes.
fn panels(
    operand: &Operand,
    is_transposed: bool,
    options: &Options,
    crop: Crop,
    by: ColorBy,
    remarks: &mut Vec<Message>,
) -> Result<Vec<Pane>, Error> {
    let (vector, extent) = (options.vector()?, operand.extent());
    let ([height, width], further) = as_plane(&extent, 1);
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
    cropped.window = cropped.window.at_rank(extent.len());
    if let Some(own) = crop.apply(&mut cropped, counts, further, extent.iter().product())? {
        let pick =
            message!("Cropped. For more, pick an ", Setting::Operand, ", ", ways_to_see_more());
        let remark = if operand.levels.is_some() { own } else { pick };
        remarks.extend(Some(remark).filter(|remark| !remarks.contains(remark)));
    }

    let ([rows, columns], window) = (
        if is_transposed { [operand.axes[1], operand.axes[0]] } else { operand.axes },
        cropped.window,
    );
    let count: i64 = window.panels.iter().map(|range| range.end - range.start).product();
    if count > MAX_PANELS {
        return Err(Error::TooManyPanels(count));
    }
    let (corner, owners) =
        ([window.rows.start, window.columns.start], Arc::new(Owners::of(operand)?));
    let axes = [
        Axis::counting(rows, window.rows, spans[0]),
        Axis::counting(columns, window.columns, spans[1]),
    ];
    let mut size = match extent.len() {
        1 => format!("{width} ({columns})"),
        _ => format!("{} × {} ({rows} × {columns})", sizes[0], sizes[1]),
    };
    size.extend(k_span(operand).map(|block| format!(", a byte for each {block}")));
    let (across, picked) =
        ((16 / axes[1].len()).clamp(1, 8), options.at.as_ref().and_then(|at| operand.place(at)));
    let pane = |index: usize| {
        let panel: Vec<_> = coordinate_within(&window.panels, index as i64).collect();
        let slice: String = panel.iter().map(|at| format!(",{at}")).collect();
        let view = String::from(operand.name);
        let name = if slice.is_empty() { view.clone() } else { format!("{view} (_,_{slice})") };
        let (owners, extent, warp) = (owners.clone(), extent.clone(), operand.lanes());
        let cells = Arc::new(OwnerCells {
            owners,
            extent,
            panel,
            corner,
            spans,
            sizes,
            is_transposed,
            warp,
        });
        let (title, place) = (format!("{name}: {size}"), [index / across, index % across]);
        let mut pane = Pane {
            title,
            place,
            view,
            ..Pane::new(name, axes.clone(), CellData::Owners(cells.clone()))
        };
        fill(&mut pane, &cells, picked, options.thread, by);
        pane
    };
    Ok((0..count as usize).map(pane).collect())
}

fn fill(
    pane: &mut Pane,
    cells: &OwnerCells,
    picked: Option<[i64; 2]>,
    thread: Option<i64>,
    by: ColorBy,
) {
    let (height, width) = (pane.rows.len(), pane.columns.len());
    let (owners, mut text, mut places) = (&cells.owners, String::new(), Vec::new());
    for (row, column) in (0..height).flat_map(|row| (0..width).map(move |column| (row, column))) {
        places.clear();
        places.extend(cells.elements(row, column));
        let held = || places.iter().flat_map(|&place| owners.at(place));
        let is_picked = |&place: &[i64; 2]| picked == Some(place);
        let first = places.iter().find_map(|&place| owners.at(place).next());
        let mark = match thread {
            _ if first.is_none() => Mark::Unused,
            _ if places.iter().any(is_picked) => Mark::Picked,
            Some(thread) if held().any(|owner| owner.threads.binary_search(&thread).is_ok()) => {
                Mark::Picked
            }
            Some(_) => Mark::Faded,
            None => Mark::None,
        };
        text.clear();
        spell_owners(&mut text, owners, &places);
        let color = first.and_then(|first| cells.color_with(first.threads[0], by, [row, column]));
        pane.push(&text, Look::new(color, mark));
    }
}

/// `T0 V0..3` if the same threads hold all of `places` as consecutive values, and otherwise each one.
pub(crate) fn spell_owners(text: &mut String, owners: &Owners, places: &[[i64; 2]]) {
    // Most cells are one element, which one thread holds.
    if let [place] = *places
        && let (mut all, 1) = (owners.at(place), owners.at(place).len())
        && let Some(Owner { threads: &[thread], value }) = all.next()
    {
        spell_range(text, "T", thread, thread);
        return spell_range(text, " V", value, value);
    }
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
#[inline]
fn spell_range(text: &mut String, before: &str, first: i64, last: i64) {
    let mut digits = itoa::Buffer::new();
    *text += before;
    *text += digits.format(first);
    if last > first {
        text.extend(["..", digits.format(last)]);
    }
}
