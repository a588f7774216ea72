//! Finding a layout on which every access is free of bank conflicts.

#[cfg(test)]
mod laws;
mod matrix;
mod screen;

use screen::Screen;

use super::banks::{Buffer, Error, Measurement, Space, packed};
use super::{HardwareMode, distinct_offsets};
use crate::layout::{self, Chain, IntTuple, Layout, Stage, Swizzle, ceil_div};
use crate::thread::Access;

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
    /// The mode under which TMA and wgmma can use it.
    pub hardware: Option<HardwareMode>,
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

/// The best layout of each kind for these accesses: the cheapest first, then the simplest. If one
/// is free of conflicts, all are. An access through a descriptor implies `hardware_only`.
///
/// Law: each keeps every access's vectors whole and aligned, adds no overlap, and has the costs that
/// [`Buffer::measure`] gives it.
pub fn search(
    buffer: &Buffer,
    accesses: &[Access],
    hardware_only: bool,
) -> Result<Vec<Candidate>, Error> {
    if buffer.space == Space::Global {
        return Err(Error::Misfit(
            "a swizzle removes bank conflicts, which only shared memory has".into(),
        ));
    }
    if hardware_only && buffer.arch.is_amd() {
        return Err(Error::Misfit(format!("{} has no hardware modes", buffer.arch)));
    }
    let (chain, axes) = (buffer.chain.simplify(), buffer.chain.axes_by_step());
    // Elements that share a slot are meant to, and a fresh tiling would part them.
    let is_injective = distinct_offsets(&chain).is_ok_and(|distinct| distinct == chain.size());
    let measure = |chain: &Chain| {
        let buffer = Buffer { chain: chain.clone(), ..buffer.clone() };
        accesses.iter().map(|access| buffer.measure(access)).collect::<Result<Vec<_>, _>>()
    };
    let mut packed = buffer.packed(1)?;
    if measure(&packed).is_err() {
        packed = buffer.packed((128 / i64::from(buffer.bits.max(1))).max(1))?;
    }
    // Padding or a swizzle that breaks a vector is a fault to mend like any other.
    let given = measure(&buffer.chain).or_else(|error| match error {
        Error::BrokenPiece { .. } if is_injective => measure(&packed).map_err(|_| error),
        _ => Err(error),
    })?;
    let hardware_only = hardware_only || given.iter().any(|it| it.descriptor.is_some());
    let mut search = Search { buffer, accesses, given, hardware_only, found: Vec::new() };
    search.offer(Change::None, Ok(buffer.chain.clone()));

    // TMA moves long lines best, so of two modes that serve alike the wider comes first.
    let mut modes = HardwareMode::ALL;
    modes.sort_by_key(|mode| (mode.needs_blackwell(), -mode.line_bytes));
    for mode in modes.into_iter().filter(|_| is_injective) {
        if let Some(tiled) = tiled(mode, chain.extent(), &axes, buffer.bits) {
            search.offer(Change::Hardware, tiled);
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
    found.sort_by_key(|it| (it.excess() > 0, it.total(), it.change, it.bytes));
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
        let described = measurements.iter().find_map(|it| it.descriptor?.ok());
        let hardware = buffer.hardware_mode().ok().or(described);
        if (self.hardware_only || change == Change::Hardware) && hardware.is_none() {
            return None;
        }
        let slots = buffer.chain.slots().ok()?;
        let bytes = ceil_div((slots.end - slots.start).checked_mul(buffer.bits.into())?, 8);
        self.found.push(Candidate { chain: buffer.chain, change, measurements, bytes, hardware });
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
        let Ok(screen) = Screen::new(&buffer, self.accesses) else { return Ok(()) };
        self.offer(Change::Plain, Ok(plain.clone()));
        let own = self.found.iter().find(|it| it.chain.first_difference(&plain) == Ok(None));
        let bound = own.map_or(i64::MAX, Candidate::excess);
        if bound == 0 || plain.lowest()? < 0 {
            return Ok(());
        }
        let (unit, row, linear) = (screen.unit(), screen.row(), screen.for_swizzles());
        let bytes =
            ceil_div(plain.cosize()?.saturating_mul(bits.into()).min(layout::MAX_OFFSET), 8);
        let offer = |this: &mut Self, change, candidates: &[Vec<Swizzle>], bound| {
            let swizzles = linear.best_swizzles(candidates, bound)?;
            let stages = swizzles.iter().map(|it| it.in_units(8, bits).map(Stage::Swizzle));
            this.offer(change, plain.clone().then_all(stages.collect::<Option<Vec<_>>>()?))
        };

        let singles = singles(unit, row, bytes);
        let alone: Vec<_> = singles.iter().map(|&swizzle| vec![swizzle]).collect();
        offer(self, Change::Swizzle, &alone, bound);

        let paddings = paddings(&plain, bits, unit, row, bytes);
        let moved = |&[period, pad]: &[i64; 2], offset: i64| offset + offset / period * pad;
        if let Some(padding) = screen.best(&paddings, bound, moved) {
            self.offer(
                Change::Padding,
                padded(&plain, padding.map(|bytes| bytes * 8 / i64::from(bits))),
            );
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
            offer(self, Change::TwoSwizzles, &pairs, least);
        }
        if let least @ 1.. = bound(self) {
            offer(self, Change::Matrix, &matrix::candidates(&linear, unit), least);
        }
        Ok(())
    }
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

/// Atoms of `mode` with their lines along `axes[0]`, if they fill the extent exactly.
fn tiled(
    mode: HardwareMode,
    extent: &[i64],
    axes: &[usize],
    bits: u32,
) -> Option<Result<Chain, layout::Error>> {
    let (swizzle, width) = (mode.swizzle(bits)?, mode.line_bytes * 8 / i64::from(bits));
    let mut atom = vec![1; extent.len()];
    (atom[axes[0]], atom[*axes.get(1)?]) = (width, mode.lines);
    let is_whole = extent.iter().zip(&atom).all(|(size, part)| size % part == 0);
    is_whole.then(|| {
        let tiles = packed(&atom, axes, 1)?.inner().tile_to_shape(&IntTuple::from(extent), None)?;
        Ok(Chain::from(tiles)
            .then_all((swizzle.bits() > 0).then_some(Stage::Swizzle(swizzle)))?
            .simplify())
    })
}
