//! A buffer as the hardware sees it: rows, K and stages, however its modes were grouped.

use ndarray::{ArrayD, ArrayViewD, Axis, Dimension, Zip};

use super::{Bits, Illegal, REACH};
use crate::analysis::banks::{Buffer, Error, MAX_VISITS};
use crate::gpu::{Arch, HardwareMode, Instruction};
use crate::layout::{self, Chain, Grouping, IntTuple, Layout, Mode, Tiler};
use crate::thread::{Access, Pattern};

/// One way to read a layout's modes as the axes of a tile.
#[derive(Clone, Debug)]
pub(in crate::analysis) struct Grouped {
    /// The same offsets, over rows, K and any further axes.
    pub chain: Chain,
    /// The rows and K of a block, if the layout was already cut by the MMA.
    pub cut: Option<[i64; 2]>,
    /// Whether the axes past the second are known to be stages.
    has_stages: bool,
    /// Whether its lines were cut from one run of memory.
    pub(super) is_partition: bool,
}

impl Grouped {
    /// The readings worth trying, the likeliest first. Kernels also keep a buffer as `((rows, K), …)`
    /// from `tile_to_mma_shape` or `group_modes`, and as `((box, boxes), …)` from `tma_partition`.
    pub(super) fn views(
        chain: &Chain,
        bits: u32,
        mode: HardwareMode,
        access: &Access,
    ) -> Vec<Self> {
        let mut views = Self::likeliest_first(chain, bits, std::slice::from_ref(access));
        if access.instruction == Instruction::Tma {
            views.extend(Self::flattened(chain, bits, mode));
        }
        for view in views.iter_mut().filter(|view| access.is_transposed && view.chain.rank() > 1) {
            let axes: Vec<_> = [1, 0].into_iter().chain(2..view.chain.rank()).collect();
            view.chain = view.chain.clone().permute(&axes).expect("the same modes");
        }
        views
    }

    /// The likeliest reading of a buffer that has these accesses.
    pub fn of(chain: &Chain, bits: u32, accesses: &[Access]) -> Self {
        Self::likeliest_first(chain, bits, accesses).swap_remove(0)
    }

    /// Another tile of the same extent, with its modes grouped as those of `given` are.
    pub fn regroup(&self, tile: &Chain, given: &Chain) -> Result<Chain, layout::Error> {
        if self.chain.extent() == given.extent() {
            return Ok(tile.clone());
        }
        let cut = |layout: &Layout| match self.cut {
            Some(block) => layout.divide(&Tiler::of_shape(&block.into())?, Grouping::Tiled),
            None => Ok(layout.clone()),
        };
        tile.map_inner(|layout| cut(layout)?.compose(&Layout::compact(&given.inner().shape())?))
    }

    fn likeliest_first(chain: &Chain, bits: u32, accesses: &[Access]) -> Vec<Self> {
        let is_sparse = |access: &Access| {
            matches!(&access.pattern, Pattern::Whole(Some(operand))
                if operand.mma.as_ref().is_some_and(|(_, atom)| atom.sparsity.is_some()))
        };
        // A block of a sparse MMA's B has as many elements as a dense block of half their width.
        let bits = if accesses.iter().any(is_sparse) { bits / 2 } else { bits };
        let plain = Self {
            chain: chain.clone(),
            cut: None,
            has_stages: chain.rank() == 3,
            is_partition: false,
        };
        let Some((modes, cut)) =
            spread(chain.inner().modes(), bits).filter(|_| !chain.is_cropped())
        else {
            return vec![plain];
        };
        // Within a tile lie the two shortest steps: to the next element, and to the next line.
        let step = |mode: &Layout| {
            if mode.size() > 1 { mode.at(1).unsigned_abs().wrapping_sub(1) } else { u64::MAX }
        };
        let within = step(&modes[0]).max(step(&modes[1]));
        let is_likely = within < chain.inner().modes().get(1).map_or(u64::MAX, step);
        match chain.map_inner(|_| Layout::tuple(modes)) {
            Ok(chain) if is_likely => vec![Self { chain, cut, has_stages: true, ..plain }, plain],
            Ok(chain) if cut.is_some() => {
                vec![plain.clone(), Self { chain, cut, has_stages: true, ..plain }]
            }
            _ => vec![plain],
        }
    }

    /// `tma_partition` leaves each box as one run of memory, which is cut into lines again here.
    fn flattened(chain: &Chain, bits: u32, mode: HardwareMode) -> Option<Self> {
        let (first, stages) = chain.inner().modes().split_first()?;
        let [run, boxes] = first.modes() else { return None };
        let width = 8 * if mode.is_swizzled() { mode.line_bytes } else { 128 } / i64::from(bits);
        let is_run = Mode::coalesce(run.leaves()) == [Mode { size: run.size(), stride: 1 }];
        // `tile_to_shape` starts the same way, but goes on with (the atom's columns, their repeats).
        let has_stages = match stages {
            [only] => !matches!(only.modes(), [columns, _] if columns.size() > 1),
            others => others.is_empty(),
        };
        if chain.is_cropped()
            || !is_run
            || !has_stages
            || width == 0
            || run.size() % (8 * width) != 0
        {
            return None;
        }
        let lines = Layout::new([width, run.size() / width], [1, width]).ok()?.into_modes();
        let modes = [&lines, std::slice::from_ref(boxes), stages].concat();
        Some(Self {
            chain: chain.map_inner(|_| Layout::tuple(modes)).ok()?,
            cut: None,
            has_stages,
            is_partition: true,
        })
    }
}

/// The modes with the first taken apart into rows and K, and the block if that is all it holds.
fn spread(modes: &[Layout], bits: u32) -> Option<(Vec<Layout>, Option<[i64; 2]>)> {
    let joined = |a: &Layout, b: &Layout| Layout::tuple(vec![a.clone(), b.clone()]).ok();
    match (modes[0].modes(), &modes[1..]) {
        ([rows, k], [more_rows, more_k, stages @ ..])
            if k.size().checked_mul(bits.into()) == Some(256) =>
        {
            let tile = [joined(rows, more_rows)?, joined(k, more_k)?];
            Some(([&tile, stages].concat(), Some([rows.size(), k.size()])))
        }
        (parts @ [_, _], rest) => Some(([parts, rest].concat(), None)),
        (parts @ [_, _, _, ..], rest) => {
            let modes = [parts, rest].concat();
            Some(spread(&modes, bits).filter(|(_, cut)| cut.is_some()).unwrap_or((modes, None)))
        }
        _ => None,
    }
}

/// Every element's address.
pub(super) struct Tile {
    pub bits: u32,
    pub arch: Arch,
    pub cut: Option<[i64; 2]>,
    pub has_stages: bool,
    /// The buffer's address in bits, without the multiple of [`REACH`] that a generic pointer adds.
    pub base: i64,
    offsets: ArrayD<i64>,
}

impl Tile {
    pub fn new(
        buffer: &Buffer,
        Grouped { chain, cut, has_stages, .. }: Grouped,
    ) -> Result<Self, Error> {
        if chain.size() > MAX_VISITS {
            return Err(Error::TooLarge);
        }
        let (bits, base) = (buffer.bits, 8 * buffer.base.rem_euclid(REACH));
        for end in [chain.lowest()?, chain.cosize()?] {
            layout::in_range(i128::from(end) * i128::from(bits))?;
        }
        Ok(Self { bits, arch: buffer.arch, cut, has_stages, base, offsets: chain.offsets()? })
    }

    pub fn extent(&self) -> Vec<i64> {
        self.offsets.shape().iter().map(|&size| size as i64).collect()
    }

    /// With its rows and K in the order in which a tiled MMA takes them.
    pub fn permuted(mut self, orders: &[Layout; 2]) -> Result<Self, Illegal> {
        let (extent, tile) = (self.extent(), orders.each_ref().map(Layout::size));
        for (axis, (order, &size)) in orders.iter().zip(&extent).enumerate() {
            if size % tile[axis] != 0 {
                let extent = extent[..extent.len().min(2)].into();
                return Err(Illegal::NotWholeBlocks { extent, block: tile.into() });
            }
            let place = |x: i64| (x - x % tile[axis] + order.at(x % tile[axis])) as usize;
            let places: Vec<_> = (0..size).map(place).collect();
            if !places.is_sorted() {
                self.offsets = self.offsets.select(Axis(axis), &places);
            }
        }
        Ok(self)
    }

    /// From an offset to the address, in bits, that `mode` would swizzle into it.
    fn unswizzled(&self, mode: HardwareMode) -> impl Fn(i64) -> i64 + use<> {
        let mut swizzles = mode.on_bytes().filter_map(|swizzle| swizzle.in_units(8, 1));
        let (first, second) = (swizzles.next(), swizzles.next());
        let (base, bits) = (self.base, i64::from(self.bits));
        move |offset| {
            let undo = |address, swizzle: Option<layout::Swizzle>| {
                swizzle.map_or(address, |it| it.apply(address))
            };
            undo(undo(base + offset * bits, first), second)
        }
    }

    /// How many bits `steps` along `axis` move from the first element, before the swizzle.
    pub fn distance(&self, mode: HardwareMode, axis: usize, steps: i64) -> Option<i64> {
        let (mut at, address) = (vec![0; self.offsets.ndim()], self.unswizzled(mode));
        let first = address(self.offsets[&at[..]]);
        *at.get_mut(axis)? = steps as usize;
        Some(address(*self.offsets.get(&at[..])?) - first)
    }

    /// Cuts the tile into blocks, in which coordinate c must lie `Σ steps[axis][c[axis]]` bits after
    /// the corner. Gives each block's corner and its address in bits, before the swizzle.
    pub fn blocks(
        &self,
        mode: HardwareMode,
        steps: &[Vec<i64>],
    ) -> Result<Vec<(Vec<i64>, i64)>, Illegal> {
        let (address, rank) = (self.unswizzled(mode), self.offsets.ndim());
        let shape: Vec<_> = (0..rank).map(|axis| steps.get(axis).map_or(1, Vec::len)).collect();
        let sums = steps.iter().fold(vec![0], |sums, steps| {
            sums.iter().flat_map(|sum| steps.iter().map(move |step| sum + step)).collect()
        });
        let pattern = ArrayD::from_shape_vec(&shape[..], sums).expect("a sum for each coordinate");
        let counts: Vec<_> = self.offsets.shape().iter().zip(&shape).map(|(a, b)| a / b).collect();
        let check = |(place, block): (ndarray::IxDyn, ArrayViewD<'_, i64>)| {
            let corner: Vec<_> =
                place.slice().iter().zip(&shape).map(|(a, b)| (a * b) as i64).collect();
            let start = address(*block.first().expect("no block is empty"));
            let fits = |&offset: &i64, &step: &i64| address(offset) == start + step;
            if Zip::from(&block).and(&pattern).all(fits) {
                return Ok((corner, start));
            }
            let mut pairs = block.indexed_iter().zip(&pattern);
            let ((at, &offset), &needed) =
                pairs.find(|((_, offset), step)| !fits(offset, step)).expect("one does not fit");
            Err(Illegal::Misplaced {
                mode: mode.name,
                at: corner.iter().zip(at.slice()).map(|(a, &b)| a + b as i64).collect(),
                corner: IntTuple::from(&corner[..]),
                needed: Bits(needed),
                found: Bits(address(offset) - start),
            })
        };
        ndarray::indices(counts)
            .into_iter()
            .zip(self.offsets.exact_chunks(&shape[..]))
            .map(check)
            .collect()
    }
}
