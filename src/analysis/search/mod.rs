//! Finding a layout on which every access is free of bank conflicts.

#[cfg(test)]
mod laws;
mod matrix;
mod score;

use std::collections::HashMap;
use std::ops::Range;

use score::Scorer;

use super::banks::{Buffer, Error, Measurement, Space};
use super::descriptor::Grouped;
use super::{HardwareMode, distinct_offsets};
use crate::layout::{self, Chain, IntTuple, Layout, Stage, Swizzle, ceil_div};
use crate::thread::{Access, Instruction};

/// A kind of change to a layout, simplest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// The layout as it was given.
    None,
    /// The same without its swizzles, or with neither swizzles nor padding.
    Plain,
    /// A tiling of the atom of a hardware mode.
    Hardware,
    /// One swizzle.
    Swizzle,
    /// Unused bytes after every row, or after every few.
    Padding,
    /// One swizzle after another.
    TwoSwizzles,
    /// Any XOR of row bits into bank bits, as a chain of swizzles.
    Matrix,
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = [
            "no change",
            "plain",
            "hardware mode",
            "one swizzle",
            "padding",
            "two swizzles",
            "XOR matrix",
        ];
        f.write_str(names[*self as usize])
    }
}

/// A layout that could take the place of a buffer's.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The layout.
    pub chain: Chain,
    /// How it was made.
    pub change: Change,
    /// The cost of each access on it.
    pub measurements: Vec<Measurement>,
    /// The memory that it takes.
    pub bytes: i64,
    /// How much more that is than the layout as given takes.
    pub extra_bytes: i64,
    /// The mode under which a descriptor can describe it.
    pub hardware: Option<HardwareMode>,
    /// Those of TMA, wgmma and tcgen05 that can use it.
    pub legal_for: Vec<Instruction>,
}

impl Candidate {
    /// The wavefronts lost to conflicts, in all accesses together.
    pub fn excess(&self) -> i64 {
        self.measurements.iter().map(|it| it.cost.excess).sum()
    }

    /// All their wavefronts.
    pub fn total(&self) -> i64 {
        self.measurements.iter().map(|it| it.cost.total).sum()
    }
}

/// The best layout of each kind for these accesses: those that need the least extra memory
/// first, then the cheapest, then the simplest. If one is free of conflicts, all are; if none is, cost
/// comes before memory. An access through a descriptor implies `hardware_only`.
///
/// Law: each keeps every access's vectors whole and aligned, adds no overlap, stays within the
/// memory that CuTe's `cosize` of it would allocate, and has the costs that [`Buffer::measure`] gives it.
pub fn search(
    buffer: &Buffer,
    accesses: &[Access],
    hardware_only: bool,
) -> Result<Vec<Candidate>, Error> {
    if buffer.space != Space::Shared {
        return Err(Error::Misfit(
            "a swizzle removes bank conflicts, which only shared memory has".into(),
        ));
    }
    if hardware_only && buffer.arch.is_amd() {
        return Err(Error::Misfit(format!(
            "{} has no hardware modes: only TMA, wgmma and tcgen05 have built-in swizzles",
            buffer.arch
        )));
    }
    let (chain, tile) =
        (buffer.chain.simplify(), Grouped::of(&buffer.chain, buffer.bits, accesses));
    // Elements that share a slot are meant to, and a fresh tiling would part them.
    let is_injective = distinct_offsets(&chain).is_ok_and(|distinct| distinct == chain.size());
    let measure = |chain: &Chain| {
        let buffer = Buffer { chain: chain.clone(), ..buffer.clone() };
        accesses.iter().map(|access| buffer.measure(access)).collect::<Result<Vec<_>, _>>()
    };
    let mut packed = buffer.chain.packed(1)?;
    if measure(&packed).is_err() {
        packed = buffer.chain.packed((128 / i64::from(buffer.bits.max(1))).max(1))?;
    }
    // Padding or a swizzle that breaks a vector is a fault to mend like any other.
    let given = measure(&buffer.chain).or_else(|error| match error {
        Error::BrokenVector { .. } if is_injective => measure(&packed).map_err(|_| error),
        _ => Err(error),
    })?;
    let hardware_only = hardware_only || given.iter().any(|it| it.descriptor.is_some());
    let given_bytes = bytes_of(buffer.chain.allocated()?, buffer.bits)?;
    let mut search =
        Search { buffer, accesses, given, given_bytes, hardware_only, found: Vec::new() };
    search.offer(Change::None, Ok(buffer.chain.clone()));

    // TMA moves long lines best, so of two modes that serve alike the wider comes first.
    let mut modes = HardwareMode::ALL;
    modes.sort_by_key(|mode| (mode.needs_blackwell(), -mode.line_bytes));
    for mode in modes.into_iter().filter(|_| is_injective) {
        if let Some(tiled) = tiled(mode, &tile.chain, buffer.bits) {
            search.offer(Change::Hardware, tiled.and_then(|it| tile.regroup(&it, &buffer.chain)));
        }
    }
    if !hardware_only {
        let mut plain = chain;
        while matches!(plain.outer().last(), Some(Stage::Swizzle(_))) {
            plain = plain.without_last();
        }
        let is_dense = plain.slots()? == (0..plain.size()) && plain.outer().is_empty();
        if is_injective && (!is_dense || measure(&plain).is_err()) {
            search.rearrange(packed)?;
        }
        search.rearrange(plain)?;
    }

    let mut found = search.found;
    found.sort_by_key(|it| {
        let first = if it.excess() > 0 { it.total() } else { 0 };
        (it.excess() > 0, first, it.extra_bytes, it.total(), it.change, it.bytes)
    });
    let is_solved = found.first().is_some_and(|best| best.excess() == 0);
    found.retain(|it| !is_solved || it.excess() == 0);
    let mut kinds = Vec::new();
    found.retain(|it| {
        kinds.push(it.change);
        hardware_only || !kinds[..kinds.len() - 1].contains(&it.change)
    });
    Ok(found)
}

struct Search<'a> {
    buffer: &'a Buffer,
    accesses: &'a [Access],
    /// The costs on the buffer as it is.
    given: Vec<Measurement>,
    given_bytes: i64,
    hardware_only: bool,
    found: Vec<Candidate>,
}

impl Search<'_> {
    /// Keeps `chain` if it is new and every access can use it.
    fn offer(&mut self, change: Change, chain: Result<Chain, layout::Error>) -> Option<()> {
        let buffer = Buffer { chain: chain.ok()?, ..self.buffer.clone() };
        if self.found.iter().any(|it| it.chain.first_difference(&buffer.chain) == Ok(None)) {
            return None;
        }
        let measure = |(access, given): (&Access, &Measurement)| {
            buffer.measure(access).ok().filter(|it| it.width >= given.width && it.is_legal())
        };
        let measurements: Vec<_> =
            self.accesses.iter().zip(&self.given).map(measure).collect::<Option<_>>()?;
        let chain = &buffer.chain;
        // CuTe's cosize takes no account of an outer layout either. A class reserves memory itself.
        let is_unseen = change != Change::None && chain.layouts().count() > 1;
        if is_unseen || chain.slots().ok()?.end > chain.allocated().ok()?.end {
            return None;
        }
        let verdicts = buffer.descriptors().unwrap_or_default();
        let legal =
            || verdicts.iter().filter_map(|(by, verdict)| Some((*by, verdict.as_ref().ok()?)));
        let described = measurements.iter().filter_map(|it| it.descriptor.as_ref()?.as_ref().ok());
        // That TMA could move a plain box is of interest only if it has to.
        let modes = legal().map(|(_, it)| it.mode).filter(|&mode| mode != HardwareMode::PLAIN_BOX);
        let hardware = described.map(|it| it.mode).chain(modes).next();
        if (self.hardware_only || change == Change::Hardware) && hardware.is_none() {
            return None;
        }
        let asked = self.accesses.iter().map(|it| it.instruction);
        let serves =
            |by: &Instruction| legal().map(|(it, _)| it).chain(asked.clone()).any(|it| it == *by);
        let legal_for = verdicts.iter().map(|&(by, _)| by).filter(serves).collect();
        let bytes = bytes_of(chain.allocated().ok()?, buffer.bits).ok()?;
        self.found.push(Candidate {
            extra_bytes: (bytes - self.given_bytes).max(0),
            legal_for,
            chain: buffer.chain,
            change,
            measurements,
            bytes,
            hardware,
        });
        Some(())
    }

    /// The least excess so far, leaving out changes for which `is_counted` is false.
    fn least(&self, is_counted: impl Fn(Change) -> bool) -> i64 {
        let counted = self.found.iter().filter(|it| is_counted(it.change));
        counted.map(Candidate::excess).min().unwrap_or(i64::MAX)
    }

    /// Offers the best swizzles and padding of `plain`.
    fn rearrange(&mut self, plain: Chain) -> Result<(), Error> {
        let (bits, buffer) =
            (self.buffer.bits, Buffer { chain: plain.clone(), ..self.buffer.clone() });
        let Ok(scorer) = Scorer::new(&buffer, self.accesses) else { return Ok(()) };
        self.offer(Change::Plain, Ok(plain.clone()));
        let own = self.found.iter().find(|it| it.chain.first_difference(&plain) == Ok(None));
        let bound = own.map_or(i64::MAX, Candidate::excess);
        if bound == 0 || plain.lowest()? < 0 {
            return Ok(());
        }
        let (unit, row, linear) = (scorer.unit(), scorer.row(), scorer.for_swizzles());
        let bytes =
            ceil_div(plain.cosize()?.saturating_mul(bits.into()).min(layout::MAX_OFFSET), 8);
        // A swizzle moves a unit within its row of banks, so only a last, short row can be overrun.
        let last_row: Vec<_> = (bytes / row * row..bytes).step_by(unit as usize).collect();
        let stays_inside = |swizzles: &Vec<Swizzle>| {
            last_row.iter().all(|&start| {
                let moved = swizzles.iter().fold(start, |it, swizzle| swizzle.apply(it));
                moved + unit.min(bytes - start) <= bytes
            })
        };
        let offer = |this: &mut Self, change, mut candidates: Vec<Vec<Swizzle>>, bound| {
            candidates.retain(stays_inside);
            let swizzles = linear.best_swizzles(&candidates, bound)?;
            let stages = swizzles.iter().map(|it| it.in_units(8, bits).map(Stage::Swizzle));
            this.offer(change, plain.clone().then_all(stages.collect::<Option<Vec<_>>>()?))
        };

        let singles = singles(unit, row, bytes);
        let alone: Vec<_> = singles.iter().map(|&swizzle| vec![swizzle]).collect();
        offer(self, Change::Swizzle, alone, bound);

        let in_elements = |padding: &[i64; 2]| padding.map(|bytes| bytes * 8 / i64::from(bits));
        let mut paddings = paddings(&plain, bits, unit, row, bytes);
        if self.accesses.iter().any(|access| access.tensor().is_some()) {
            // Triton has no other padding.
            paddings.retain(|padding| padding.iter().all(|bytes| bytes.count_ones() == 1));
        }
        // Padding is of use only if the result is still one shape and stride.
        let mut is_plain = HashMap::new();
        paddings.retain(|padding| {
            *is_plain.entry(padding[0]).or_insert_with(|| {
                padded(&plain, in_elements(padding)).is_ok_and(|it| it.layouts().count() == 1)
            })
        });
        let moved = |&[period, pad]: &[i64; 2], offset: i64| offset + offset / period * pad;
        if let Some(padding) = scorer.best(&paddings, bound, moved) {
            self.offer(Change::Padding, padded(&plain, in_elements(padding)));
        }

        // More swizzles are of interest only if they beat all that takes no more memory.
        let bound = |this: &Self| this.least(|change| change != Change::Padding);
        if let least @ 1.. = bound(self) {
            let mut pairs: Vec<_> = singles
                .iter()
                .enumerate()
                .flat_map(|(k, &a)| singles[..k].iter().map(move |&b| vec![b, a]))
                .collect();
            pairs.sort_by_key(|pair| pair[0].bits() + pair[1].bits());
            offer(self, Change::TwoSwizzles, pairs, least);
        }
        if let least @ 1.. = bound(self) {
            offer(self, Change::Matrix, matrix::candidates(&linear, unit), least);
        }
        Ok(())
    }
}

fn bytes_of(slots: Range<i64>, bits: u32) -> Result<i64, layout::Error> {
    Ok(ceil_div(layout::in_range(i128::from(slots.end - slots.start) * i128::from(bits))?, 8))
}

/// Every swizzle on bytes that keeps units whole and moves them between banks by their row.
fn singles(unit: i64, row: i64, bytes: i64) -> Vec<Swizzle> {
    let [low, high, top] = [unit, row, (2 * bytes - 1).max(1)].map(|it| i64::from(it.ilog2()));
    let mut all = Vec::new();
    for bits in 1..=high - low {
        for base in low..=high - bits {
            let shifts = bits.max(8 - base - bits)..=top - base - bits;
            all.extend(shifts.filter_map(|shift| Swizzle::new(bits, base, shift).ok()));
        }
    }
    all
}

/// Each period and the pad after it, in bytes: by row before by group of rows, and the least first.
fn paddings(plain: &Chain, bits: u32, unit: i64, row: i64, bytes: i64) -> Vec<[i64; 2]> {
    let strides =
        plain.inner().leaves().into_iter().filter(|mode| mode.size > 1 && mode.stride > 1);
    let mut rows: Vec<_> =
        strides.map(|mode| mode.stride.saturating_mul(bits.into()) / 8).collect();
    rows.sort_unstable();
    rows.push(row);
    let mut periods = Vec::new();
    for period in
        (0..6).flat_map(|doublings| rows.iter().map(move |row| row.saturating_mul(1 << doublings)))
    {
        if (1..bytes).contains(&period) && period % unit == 0 && !periods.contains(&period) {
            periods.push(period);
        }
    }
    periods
        .into_iter()
        .flat_map(|period| (1..row / unit).map(move |units| [period, units * unit]))
        .collect()
}

/// `plain` with `pad` unused elements after every `period`.
fn padded(plain: &Chain, [period, pad]: [i64; 2]) -> Result<Chain, layout::Error> {
    let spread = Layout::new([period, ceil_div(plain.cosize()?, period)], [1, period + pad])?;
    Ok(plain.clone().then(Stage::Layout(spread))?.simplify())
}

/// `tile` in lines of `mode` along the same contiguous axis, if they fill it exactly. All the lines
/// are stacked before the next begin, which takes the fewest boxes of TMA.
fn tiled(mode: HardwareMode, tile: &Chain, bits: u32) -> Option<Result<Chain, layout::Error>> {
    let (swizzle, width) = (mode.swizzle(bits)?, mode.line_bytes * 8 / i64::from(bits));
    let (extent, axes) = (tile.extent(), &tile.axes_by_step());
    let mut atom = vec![1; extent.len()];
    let across = *axes.get(1)?;
    (atom[axes[0]], atom[across]) = (width, extent[across]);
    (extent[axes[0]] % width == 0).then(|| {
        let tiles = Chain::packed_in_order(&atom, axes, 1)?
            .inner()
            .tile_to_shape(&IntTuple::from(extent), None)?;
        Chain::from(tiles)
            .simplify()
            .then_all((swizzle.bits() > 0).then_some(Stage::Swizzle(swizzle)))
    })
}
