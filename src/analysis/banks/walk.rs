//! An access, laid over a tile: which piece each lane of each instruction takes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cost::INACTIVE;
use super::trace::{MAX_VISITS, Trace};
use super::{Buffer, Error};
use crate::layout::{self, ceil_div};
use crate::thread::{Access, Operand, Pattern, TiledCopy};

/// A row and a column, as the access sees them.
type Spot = [i64; 2];

struct Walk<'a> {
    buffer: &'a Buffer,
    /// The rows and the columns that the access sees.
    size: Spot,
    /// How far a step along those moves in `offsets`, whose fastest index is the panel.
    steps: Spot,
    panels: i64,
    ranges: Vec<Range<i64>>,
    offsets: Vec<i64>,
    /// The one of those two along which memory runs.
    along: usize,
}

/// Law: every active lane's piece is contiguous and aligned.
pub(super) fn trace(buffer: &Buffer, access: &Access) -> Result<Trace, Error> {
    let walk = || Walk::new(buffer, access.is_transposed);
    let trace = match &access.pattern {
        Pattern::Whole => Ok(Trace::default()),
        Pattern::Lanes { bytes, instructions } => {
            widest_named(buffer, *bytes, |kept| listed(buffer, access, instructions, *bytes, kept))
        }
        &Pattern::Rows { bytes, lanes } => {
            let walk = walk()?;
            widest_named(buffer, bytes, |bytes| walk.rows(bytes, lanes))
        }
        &Pattern::Columns { bytes } => {
            let walk = walk()?;
            widest_named(buffer, bytes, |bytes| walk.columns(bytes))
        }
        Pattern::Matrices => {
            let walk = walk()?;
            widest_named(buffer, 16, |bytes| walk.matrices(bytes))
        }
        Pattern::Values(operand) => walk()?.widest(operand, 16),
        Pattern::Copy(copy) => walk()?.copy(copy, access),
    }?;
    Ok(trace.without_idle(buffer.arch.lanes()))
}

/// The widths up to `bytes`, widest first.
fn widths(bytes: i64) -> impl Iterator<Item = i64> {
    [32, 16, 8, 4, 2, 1].into_iter().filter(move |&width| width <= bytes)
}

/// The trace at `bytes`, or an error that names the widest narrower one that would do.
fn widest_named(
    buffer: &Buffer,
    bytes: i64,
    at_width: impl Fn(i64) -> Result<Trace, Error>,
) -> Result<Trace, Error> {
    buffer.elements_in(bytes)?;
    at_width(bytes).map_err(|mut error| {
        if let Error::BrokenPiece { widest, .. } = &mut error {
            *widest = widths(bytes - 1).find(|&narrower| at_width(narrower).is_ok());
        }
        error
    })
}

/// Instructions that were given lane by lane. Each piece runs along whichever axis is contiguous.
fn listed(
    buffer: &Buffer,
    access: &Access,
    instructions: &[Vec<(usize, Vec<i64>)>],
    asked: i64,
    bytes: i64,
) -> Result<Trace, Error> {
    let (chain, count, lanes) = (&buffer.chain, buffer.elements_in(bytes)?, buffer.arch.lanes());
    let (along, ranges) = (buffer.chain.axes_by_step()[0], buffer.ranges()?);
    let mut trace = Trace { bytes, ..Trace::default() };
    for active in instructions {
        if let Some((lane, _)) = active.iter().find(|(lane, _)| *lane >= lanes) {
            return Err(Error::Misfit(format!("{} has no lane {lane}", buffer.arch)));
        }
        for lane in 0..lanes {
            let Some((_, start)) = active.iter().find(|(own, _)| *own == lane) else {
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
                let axes = coordinate.iter().zip(chain.extent());
                Some((axes.fold(0, |place, (at, size)| place * size + at), offset))
            };
            if start.len() != chain.rank() {
                return Err(layout::Error::WrongRank {
                    expected: chain.rank(),
                    given: start.len(),
                }
                .into());
            }
            // A narrower width would have to serve the whole of the piece that was asked for.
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
    fn new(buffer: &'a Buffer, is_transposed: bool) -> Result<Self, Error> {
        let (chain, ranges) = (&buffer.chain, buffer.ranges()?);
        let lengths: Vec<_> = ranges.iter().map(|range| range.end - range.start).collect();
        let count: i64 = lengths.iter().product();
        if count > MAX_VISITS {
            return Err(Error::TooLarge);
        }
        let mut offsets = vec![0; count as usize];
        chain.map_of(&ranges).fill(0, &mut offsets);
        let (mut size, mut along) = match lengths[..] {
            [rows, columns, ..] => (
                [rows, columns],
                buffer.chain.axes_by_step().into_iter().find(|&axis| axis < 2).unwrap_or(1),
            ),
            _ => ([1, count], 1),
        };
        let panels = count / (size[0] * size[1]);
        let mut steps = [size[1] * panels, panels];
        if is_transposed {
            (size, steps, along) = ([size[1], size[0]], [steps[1], steps[0]], 1 - along);
        }
        Ok(Self { buffer, size, steps, panels, ranges, offsets, along })
    }

    /// Gives the next lane of `trace` the elements at these spots.
    fn take(
        &self,
        trace: &mut Trace,
        panel: i64,
        spots: impl Iterator<Item = Spot>,
    ) -> Result<(), Error> {
        let piece = spots.enumerate().map(|(step, [row, column])| {
            (row < self.size[0] && column < self.size[1]).then(|| {
                let index = row * self.steps[0] + column * self.steps[1] + panel;
                (if step == 0 { self.place(index) } else { 0 }, self.offsets[index as usize])
            })
        });
        trace.push(self.buffer, piece)
    }

    /// From an index in the window to one in the whole layout.
    fn place(&self, mut index: i64) -> i64 {
        if self.buffer.window.is_empty() {
            return index;
        }
        let (mut place, mut weight) = (0, 1);
        for (range, size) in self.ranges.iter().zip(self.buffer.chain.extent()).rev() {
            place += (range.start + index % (range.end - range.start)) * weight;
            (index, weight) = (index / (range.end - range.start), weight * size);
        }
        place
    }

    /// In each panel, consecutive lanes take the pieces that start at the spots of each run. A run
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
                for start in run {
                    let spot =
                        |step| [0, 1].map(|axis| start[axis] + step * i64::from(axis == along));
                    self.take(&mut trace, panel, (0..count).map(spot))?;
                }
                trace.end_instruction(self.buffer.arch.lanes());
            }
        }
        Ok(trace)
    }

    fn rows(&self, bytes: i64, lanes: Option<i64>) -> Result<Trace, Error> {
        let count = self.buffer.elements_in(bytes)?;
        let pieces = ceil_div(self.size[1], count);
        let lanes = lanes.unwrap_or(pieces).clamp(1, MAX_VISITS);
        let band = |band| {
            (0..self.size[0] * lanes).map(move |k| [k / lanes, (band * lanes + k % lanes) * count])
        };
        self.runs(bytes, 1, (0..ceil_div(pieces, lanes)).map(band))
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
                "a tile of {lines} × {length} is not whole matrices of 8 × {count}"
            )));
        }
        let start = |k: i64| {
            let (line, place) = (k % lines, k / lines * count);
            if self.along == 1 { [line, place] } else { [place, line] }
        };
        self.runs(bytes, self.along, std::iter::once((0..lines * length / count).map(start)))
    }

    fn copy(&self, copy: &TiledCopy, access: &Access) -> Result<Trace, Error> {
        let (atom, side) = (copy.atom(), access.direction.side());
        let (operand, bits) = (copy.operand(side)?, self.buffer.bits);
        if let Some(own) = atom.element_bits.filter(|&own| own != bits) {
            return Err(Error::Misfit(format!(
                "the copy is of {own}-bit elements, and the layout of {bits}-bit ones"
            )));
        } else if let Some(widest) = atom.widest {
            return self.widest(&operand, i64::from(widest.max(bits) / 8));
        }
        let [lanes, values] = atom.layouts[side as usize].modes() else {
            unreachable!("a side has two modes")
        };
        let bytes = ceil_div(values.size() * i64::from(bits), 8);
        let is_warp_wide = lanes.size() > 1;
        if is_warp_wide
            && (lanes.size() != 32
                || atom.layouts[..2].iter().any(|side| side.modes()[0].cosize() == 1)
                || atom.layouts[0] == atom.layouts[1])
        {
            return Err(Error::Misfit("this instruction does not touch shared memory".into()));
        } else if is_warp_wide && atom.layouts[side as usize] == atom.layouts[2] {
            return Err(Error::WrongDirection {
                name: access.instruction.name(),
                direction: access.direction,
            });
        }
        // A lane that only repeats an earlier one's line gives no address.
        let gives: Vec<_> = (0..lanes.size())
            .map(|lane| (0..lane).all(|other| lanes.at(other) != lanes.at(lane)))
            .collect();
        let order = values_of(&operand)?;
        widest_named(self.buffer, bytes, |bytes| self.threads(&operand, &order, &gives, bytes))
    }

    /// A compiler may join a thread's values in their own order, or in that of memory.
    fn widest(&self, operand: &Operand, most: i64) -> Result<Trace, Error> {
        let own = values_of(operand)?;
        let (mut by_memory, rows) = (own.clone(), operand.tile()[0]);
        by_memory
            .sort_by_key(|&index| if self.along == 1 { (index % rows, index) } else { (index, 0) });
        let mut last = Err(Error::SplitsElement { bytes: most, bits: self.buffer.bits });
        for bytes in widths(most) {
            if self.buffer.elements_in(bytes).is_ok_and(|count| operand.values() % count == 0) {
                for order in [&own, &by_memory] {
                    last = self.threads(operand, order, &[true], bytes);
                    if !matches!(last, Err(Error::BrokenPiece { .. })) {
                        return last;
                    }
                }
            }
        }
        last
    }

    /// Each warp takes `values` in pieces, in each repeat of the operand's tile. `gives` repeats
    /// along the lanes.
    fn threads(
        &self,
        operand: &Operand,
        values: &[i64],
        gives: &[bool],
        bytes: i64,
    ) -> Result<Trace, Error> {
        let (lanes, tile) = (self.buffer.arch.lanes(), operand.tile());
        let mut warps = BTreeMap::new();
        for thread in 0..operand.threads().size() {
            let number = operand.threads().at(thread) as usize;
            warps.entry(number / lanes).or_insert(vec![None; lanes])[number % lanes] =
                gives[number % gives.len()].then(|| operand.layout().modes()[0].at(thread));
        }
        let [down, across] = [0, 1].map(|axis| ceil_div(self.size[axis], tile[axis]));
        let (count, mut trace) =
            (self.buffer.elements_in(bytes)?, Trace { bytes, ..Trace::default() });
        for repeat in 0..self.panels * down * across {
            let (corner, panel) = (
                [repeat % down * tile[0], repeat / down % across * tile[1]],
                repeat / down / across,
            );
            for (piece, warp) in values
                .chunks(count as usize)
                .flat_map(|piece| warps.values().map(move |warp| (piece, warp)))
            {
                if trace.addresses.len() as i64 >= MAX_VISITS {
                    return Err(Error::TooLarge);
                }
                for first in warp {
                    let Some(first) = first else {
                        trace.skip();
                        continue;
                    };
                    let spot = |value: &i64| {
                        [
                            corner[0] + (first + value) % tile[0],
                            corner[1] + (first + value) / tile[0],
                        ]
                    };
                    self.take(&mut trace, panel, piece.iter().map(spot))?;
                }
            }
        }
        Ok(trace)
    }
}

/// How far each value lies from a thread's first, as an index in the operand's tile.
fn values_of(operand: &Operand) -> Result<Vec<i64>, Error> {
    if operand.layout().size() > MAX_VISITS {
        return Err(Error::TooLarge);
    }
    Ok((0..operand.values()).map(|value| operand.layout().modes()[1].at(value)).collect())
}
