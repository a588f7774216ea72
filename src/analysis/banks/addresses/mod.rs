//! An access, laid over a tile: which vector each lane of each instruction takes.

mod tensor;
mod threads;

use std::ops::Range;

use super::cost::INACTIVE;
use super::trace::{MAX_VISITS, Trace};
use super::{Buffer, Error};
use crate::layout::index::{as_plane, coordinate_within, place_of};
use crate::layout::{self, ceil_div};
use crate::thread::{Access, Instruction, Pattern};

/// A row and a column, as the access sees them.
type Spot = [i64; 2];

/// The part of a tile that an access covers, with every element's offset.
struct Walk<'a> {
    buffer: &'a Buffer,
    /// The extent that the access sees: rows, columns, and any further axes.
    size: Vec<i64>,
    /// How far a step along each of those moves in `offsets`, whose fastest index is the panel.
    steps: Vec<i64>,
    /// How many lanes of an instruction give an address.
    active_lanes: usize,
    panels: i64,
    ranges: Vec<Range<i64>>,
    offsets: Vec<i64>,
    /// The one of the first two axes along which memory runs.
    along: usize,
}

/// Law: every active lane's vector is contiguous and aligned.
pub(super) fn trace(buffer: &Buffer, access: &Access) -> Result<Trace, Error> {
    let walk = || Walk::new(buffer, access);
    let trace = match &access.pattern {
        Pattern::Whole(_) => Ok(Trace::default()),
        Pattern::Lanes { bytes, instructions } => or_suggest_width(buffer, *bytes, |kept| {
            listed(buffer, access, instructions, *bytes, kept)
        }),
        &Pattern::Rows { bytes, lanes } => {
            let walk = walk()?;
            or_suggest_width(buffer, bytes, |bytes| walk.rows(bytes, lanes))
        }
        &Pattern::Columns { bytes } => {
            let walk = walk()?;
            or_suggest_width(buffer, bytes, |bytes| walk.columns(bytes))
        }
        Pattern::Matrices => {
            let walk = walk()?;
            or_suggest_width(buffer, 16, |bytes| walk.matrices(bytes))
        }
        Pattern::Values(operand) => match operand.levels.and_then(|_| operand.bases()) {
            Some(bases) => walk()?.tensor(operand, &bases),
            None => walk()?.values(operand),
        },
        Pattern::Copy(copy) => walk()?.copy(copy, access),
    }?;
    Ok(trace.without_idle(buffer.arch.lanes()))
}

/// How many lanes give an address. Each matrix of `ldmatrix` and `stmatrix` takes eight.
fn active_lanes(buffer: &Buffer, access: &Access) -> usize {
    match access.instruction {
        Instruction::LoadMatrix | Instruction::StoreMatrix => 8 * access.matrices,
        _ => buffer.arch.lanes(),
    }
}

/// The widths up to `bytes`, widest first.
fn widths(bytes: i64) -> impl Iterator<Item = i64> {
    [32, 16, 8, 4, 2, 1].into_iter().filter(move |&width| width <= bytes)
}

/// The trace at `bytes`, or an error that names the widest narrower vector that works.
fn or_suggest_width(
    buffer: &Buffer,
    bytes: i64,
    at_width: impl Fn(i64) -> Result<Trace, Error>,
) -> Result<Trace, Error> {
    buffer.elements_in(bytes)?;
    at_width(bytes).map_err(|mut error| {
        if let Error::BrokenVector { widest, .. } = &mut error {
            *widest = widths(bytes - 1).find(|&narrower| at_width(narrower).is_ok());
        }
        error
    })
}

/// Instructions that were given lane by lane. Each vector runs along whichever axis is contiguous.
fn listed(
    buffer: &Buffer,
    access: &Access,
    instructions: &[Vec<(usize, Vec<i64>)>],
    asked: i64,
    bytes: i64,
) -> Result<Trace, Error> {
    let (chain, count, lanes) = (&buffer.chain, buffer.elements_in(bytes)?, buffer.arch.lanes());
    let (along, ranges) = (buffer.chain.axes_by_step()[0], buffer.ranges()?);
    let (mut trace, active_lanes) =
        (Trace { bytes, ..Trace::default() }, active_lanes(buffer, access));
    for active in instructions {
        if let Some((lane, _)) = active.iter().find(|(lane, _)| *lane >= lanes) {
            return Err(Error::Misfit(format!("{} has no lane {lane}", buffer.arch)));
        }
        for lane in 0..lanes {
            let Some((_, start)) =
                active.iter().find(|(own, _)| *own == lane && lane < active_lanes)
            else {
                trace.skip();
                continue;
            };
            let mut start = start.clone();
            if access.is_transposed && start.len() > 1 {
                start.swap(0, 1);
            }
            let element = |step| {
                let mut coordinate = start.clone();
                coordinate[along] = coordinate[along].saturating_add(step);
                let is_inside =
                    ranges.iter().zip(&coordinate).all(|(range, at)| range.contains(at));
                let offset = chain.offset(&coordinate).ok().filter(|_| is_inside)?;
                Some((place_of(coordinate, chain.extent()), offset))
            };
            if start.len() != chain.rank() {
                return Err(layout::Error::WrongRank {
                    expected: chain.rank(),
                    given: start.len(),
                }
                .into());
            }
            // A narrower width would have to serve the whole of the vector that was asked for.
            for first in (0..buffer.elements_in(asked)?).step_by(count as usize) {
                trace.push(buffer, (first..first + count).map(element))?;
            }
        }
    }
    if trace.addresses.iter().all(|&address| address == INACTIVE) {
        return Err(Error::Misfit("no lane falls inside the tile".into()));
    }
    Ok(trace)
}

impl<'a> Walk<'a> {
    fn new(buffer: &'a Buffer, access: &Access) -> Result<Self, Error> {
        let (chain, ranges) = (&buffer.chain, buffer.ranges()?);
        let lengths: Vec<_> = ranges.iter().map(|range| range.end - range.start).collect();
        let count: i64 = lengths.iter().product();
        if count > MAX_VISITS {
            return Err(Error::TooLarge);
        }
        let (offsets, (plane, further)) = (chain.offsets_within(&ranges), as_plane(&lengths, 1));
        let mut size = [&plane, further].concat();
        let in_plane = chain.axes_by_step().into_iter().find(|&axis| axis < 2);
        let mut along = in_plane.filter(|_| chain.rank() > 1).unwrap_or(1);
        let mut steps: Vec<i64> =
            (1..=size.len()).map(|next| size[next..].iter().product()).collect();
        let (panels, active_lanes) = (steps[1], active_lanes(buffer, access));
        if access.is_transposed {
            size.swap(0, 1);
            steps.swap(0, 1);
            along = 1 - along;
        }
        Ok(Self { buffer, size, steps, active_lanes, panels, ranges, offsets, along })
    }

    /// Gives the next lane of `trace` the elements at these indices of `offsets`. `None` lies outside.
    fn take(
        &self,
        trace: &mut Trace,
        indices: impl Iterator<Item = Option<i64>>,
    ) -> Result<(), Error> {
        let vector = indices.enumerate().map(|(step, index)| {
            index.map(|index| {
                (if step == 0 { self.place(index) } else { 0 }, self.offsets[index as usize])
            })
        });
        trace.push(self.buffer, vector)
    }

    /// From an index in the window to one in the whole layout.
    fn place(&self, index: i64) -> i64 {
        if self.buffer.window.is_empty() {
            return index;
        }
        place_of(coordinate_within(&self.ranges, index), self.buffer.chain.extent())
    }

    /// In each panel, consecutive lanes take the vectors that start at the spots of each run. A run
    /// ends its last instruction.
    fn runs<Run: Iterator<Item = Spot>>(
        &self,
        bytes: i64,
        along: usize,
        runs: impl Iterator<Item = Run> + Clone,
    ) -> Result<Trace, Error> {
        let (count, mut trace) =
            (self.buffer.elements_in(bytes)?, Trace { bytes, ..Trace::default() });
        for panel in 0..self.panels {
            for run in runs.clone() {
                for (lane, start) in run.enumerate() {
                    if lane % self.active_lanes == 0 {
                        trace.end_instruction(self.buffer.arch.lanes());
                    }
                    let index = |step| {
                        let [row, column] =
                            [0, 1].map(|axis| start[axis] + step * i64::from(axis == along));
                        (row < self.size[0] && column < self.size[1])
                            .then(|| row * self.steps[0] + column * self.steps[1] + panel)
                    };
                    self.take(&mut trace, (0..count).map(index))?;
                }
                trace.end_instruction(self.buffer.arch.lanes());
            }
        }
        Ok(trace)
    }

    fn rows(&self, bytes: i64, lanes: Option<i64>) -> Result<Trace, Error> {
        let count = self.buffer.elements_in(bytes)?;
        let vectors = ceil_div(self.size[1], count);
        let lanes = lanes.unwrap_or(vectors).clamp(1, MAX_VISITS);
        if self.panels * self.size[0] * lanes * ceil_div(vectors, lanes) > MAX_VISITS {
            return Err(Error::TooLarge);
        }
        let band = |band| {
            (0..self.size[0] * lanes).map(move |k| [k / lanes, (band * lanes + k % lanes) * count])
        };
        self.runs(bytes, 1, (0..ceil_div(vectors, lanes)).map(band))
    }

    fn columns(&self, bytes: i64) -> Result<Trace, Error> {
        let (count, rows) = (self.buffer.elements_in(bytes)?, self.size[0]);
        let run = (0..rows * ceil_div(self.size[1], count)).map(|k| [k % rows, k / rows * count]);
        self.runs(bytes, 1, std::iter::once(run))
    }

    fn matrices(&self, bytes: i64) -> Result<Trace, Error> {
        let count = self.buffer.elements_in(bytes)?;
        let (lines, length) = (self.size[1 - self.along], self.size[self.along]);
        if lines % 8 != 0 || length % count != 0 {
            return Err(Error::Misfit(format!(
                "a tile of {lines} × {length} does not divide into whole matrices of 8 × {count}"
            )));
        }
        let start = |k: i64| {
            let (line, place) = (k % lines, k / lines * count);
            if self.along == 1 { [line, place] } else { [place, line] }
        };
        self.runs(bytes, self.along, std::iter::once((0..lines * length / count).map(start)))
    }
}
