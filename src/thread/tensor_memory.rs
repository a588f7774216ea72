//! Tensors in tensor memory, and the copies that are made for one.

use super::{Access, CopyAtom, Error, Operand, Pattern, Side, TiledCopy};
use crate::gpu::Instruction;
use crate::gpu::tensor_memory::{self, COLUMN_BITS, LANE_BITS, LANES, Spot, WARP_LANES};
use crate::layout::{self, Chain, Grouping, IntTuple, Layout, Mode};

/// `block` once for each coordinate of `repeats`, in the first room that is left: further down the
/// lanes if it leaves some free, and then further along them.
///
/// The offsets of `block` are `lane + 128 · place`. In the result, a lane is `steps[0]` elements from
/// the next, and a place `steps[1]`.
pub(crate) fn repeated(block: &Layout, repeats: &Layout, steps: [i64; 2]) -> Result<Layout, Error> {
    fn restrided(stride: &IntTuple, steps: [i64; 2]) -> IntTuple {
        match stride {
            IntTuple::Int(at) => {
                (at % LANES * steps[0]).saturating_add((at / LANES).saturating_mul(steps[1])).into()
            }
            IntTuple::Tuple(items) => items.iter().map(|item| restrided(item, steps)).collect(),
        }
    }
    let all = block.product(&repeats.clone().into(), Grouping::Tiled)?;
    Ok(Layout::new(all.shape(), restrided(&all.stride(), steps))?)
}

/// The parts of mode 0, inside any brackets that hold nothing else.
fn block_of(tensor: &Layout) -> &[Layout] {
    let mut block = &tensor.modes()[0];
    while let ([only], None) = (block.modes(), block.as_leaf()) {
        block = only;
    }
    block.modes()
}

/// Whether `tensor` is `((rows, columns), down, across, …)`, as an MMA's fragment is. In any other
/// tensor, the second part of mode 0 goes on down the lanes.
pub(crate) fn is_in_blocks(tensor: &Layout, lane_stride: i64) -> bool {
    let stays_in_lane = |leaf: &Mode| leaf.size > 1 && leaf.stride.abs() < lane_stride;
    let crosses_lanes = |leaf: &Mode| leaf.size > 1 && leaf.stride.abs() >= lane_stride;
    matches!(block_of(tensor), [rows, columns]
        if rows.leaves().iter().any(crosses_lanes) && columns.leaves().iter().any(stays_in_lane))
}

/// `((rows, columns), down, across, …)` as `((rows, down), (columns, across), …)`. With only one mode
/// after the block, there is no telling which way that goes, so it stays an axis of its own.
pub(crate) fn as_matrix(blocks: &Layout) -> Result<Layout, layout::Error> {
    let modes = match (block_of(blocks), &blocks.modes()[1..]) {
        ([rows, columns], [down, across, further @ ..]) => {
            let joined = |within: &Layout, repeats: &Layout| match repeats.size() {
                1 => Ok(within.clone()),
                _ => Layout::tuple(vec![within.clone(), repeats.clone()]),
            };
            [&[joined(rows, down)?, joined(columns, across)?], further].concat()
        }
        (block, further) => [block, further].concat(),
    };
    Layout::tuple(modes)
}

/// From a coordinate of `shape` to an index in the matrix that it stands for, and the size of that.
/// Only a tensor that is in blocks has a nested mode 0 here.
pub(super) fn matrix_indices(shape: &IntTuple) -> Result<(Layout, Vec<i64>), Error> {
    let own = Layout::compact(shape)?;
    let matrix = as_matrix(&own)?;
    let sizes = matrix.modes().iter().map(Layout::size).collect();
    Ok((matrix.right_inverse()?.compose(&own)?, sizes))
}

/// `tile` by rows and columns, if it is in the same blocks as the tensor that an access was made for.
pub(crate) fn in_matrix_of(access: &Access, tile: &Chain) -> Option<Chain> {
    let tensor = match &access.pattern {
        Pattern::Copy(copy) => copy.tensor(),
        Pattern::Values(operand) => operand.tensor.as_ref(),
        _ => None,
    };
    let block: IntTuple = block_of(tile.inner()).iter().map(Layout::size).collect();
    let is_alike = tensor?.items().first() == Some(&block) && !tile.is_cropped();
    is_alike.then(|| tile.map_inner(as_matrix).ok())?
}

impl CopyAtom {
    /// The same, with CuTe's `ValID`: from a bit that it moves to that bit's place in tensor memory.
    pub fn with_addresses(self, addresses: Layout) -> Result<Self, Error> {
        let moved = self.layouts[2].cosize().saturating_mul(self.element_bits.unwrap_or(1).into());
        if addresses.size() < moved || addresses.leaves().iter().any(|leaf| leaf.stride < 0) {
            return Err(Error::Misfit(format!(
                "{addresses} does not give each of the instruction's {moved} bits an address"
            )));
        }
        Ok(Self { addresses: Some(addresses), ..self })
    }

    /// For `tcgen05.ld` and `tcgen05.st`, the end that is in registers.
    pub fn register_side(&self) -> Option<Side> {
        let differs = |&side: &Side| self.layouts[side as usize] != self.layouts[2];
        Side::ALL
            .into_iter()
            .find(differs)
            .filter(|_| self.instruction == Instruction::TensorMemory)
    }

    /// One end of `tcgen05.cp`, as lanes by elements of `bits`. Its own layouts count down the lanes
    /// first, so only `addresses` shows which bits make up an element.
    pub(super) fn by_lanes(
        &self,
        side: Side,
        addresses: &Layout,
        bits: u32,
    ) -> Result<Operand, Error> {
        let own = &self.layouts[side as usize];
        let places = match self.element_bits {
            Some(_) => whole_elements(addresses, bits)?.compose(own)?,
            None => whole_elements(&addresses.compose(own)?, bits)?,
        };
        let (stride, last) = (lane_stride(bits)?, places.cosize() - 1);
        let tile = [last / stride + 1, last % stride + 1];
        Operand::new(Layout::new([stride, tile[0]], [tile[0], 1])?.compose(&places)?, tile)
    }
}

impl TiledCopy {
    /// CuTe's `make_tmem_copy` and `make_utccp_copy`: the copy of `tensor` by `atom`.
    ///
    /// Law: in a thread's part of `tensor`, mode 0 has the addresses that one instruction moves, and
    /// for a load or a store those lie in the lanes of the thread's own warp.
    pub fn of_tensor_memory(atom: CopyAtom, tensor: &Layout) -> Result<Self, Error> {
        let (Some(addresses), Some(bits)) = (&atom.addresses, atom.element_bits) else {
            return Err(Error::Misfit(
                "this copy atom has no addresses in tensor memory; name one that has, such as SM100_TMEM_LOAD_32dp32b1x".into(),
            ));
        };
        let (stride, values) = (lane_stride(bits)?, whole_elements(addresses, bits)?.coalesce()?);
        let threads = match atom.instruction {
            Instruction::TensorMemory => {
                Layout::new([atom.threads.size(), LANES / WARP_LANES], [0, WARP_LANES * stride])?
            }
            _ => Layout::leaf(atom.threads.size(), 0)?,
        };
        let offsets = Layout::tuple(vec![threads, values.clone()])?;
        let spot = |offset: i64| Spot::of_bit(offset * i64::from(bits));
        let last = spot(values.cosize() - 1);
        let span = format!(
            "one instruction spans {} lanes and {} columns",
            last.lane + 1,
            last.column + 1
        );
        if let Some(Spot { lane, column, bit }) = first_missing(&offsets, tensor)?.map(spot) {
            let reason = match (bit, lane) {
                (1.., _) => "the instruction takes whole columns; for 16-bit elements that have a column each, use its _16b form".into(),
                (_, ..WARP_LANES) => span,
                _ => format!("the copy covers all {LANES} lanes"),
            };
            let part = if bit > 0 { format!(", bit {bit}") } else { String::new() };
            return Err(Error::Misfit(format!(
                "{tensor} has no element at lane {lane}, column {column}{part}, and {reason}"
            )));
        }
        let size = |mode: &Layout| IntTuple::from(mode.size());
        let mut shape: Vec<_> = tensor.modes().iter().map(size).collect();
        if is_in_blocks(tensor, stride) {
            shape[0] = block_of(tensor).iter().map(size).collect();
        }
        let copy = Self::cotiled(atom, &offsets, tensor);
        copy.and_then(|copy| copy.made_for(IntTuple::Tuple(shape))).map_err(|error| match error {
            Error::OutsideTile { .. } => Error::Misfit(format!(
                "{span}, which does not divide {tensor} evenly, so the last would pass its end"
            )),
            Error::Layout(cause) => Error::Misfit(format!(
                "{tensor} cannot be cut into instructions, so make the copy for one block or stage of it: {cause}"
            )),
            other => other,
        })
    }
}

/// An offset that one step along a mode of `offsets` reaches, or its last, and that `tensor` lacks.
fn first_missing(offsets: &Layout, tensor: &Layout) -> Result<Option<i64>, Error> {
    let held = Chain::from(tensor.filter()?);
    let ends = |leaf: Mode| [leaf.stride * i64::from(leaf.size > 1), leaf.stride * (leaf.size - 1)];
    let mut probes: Vec<_> = offsets.leaves().into_iter().flat_map(ends).collect();
    probes.sort_unstable();
    for probe in probes {
        if held.inverse(probe..probe + 1)?.coordinate(probe).is_none() {
            return Ok(Some(probe));
        }
    }
    Ok(None)
}

pub(crate) fn lane_stride(bits: u32) -> Result<i64, Error> {
    tensor_memory::lane_stride(bits).ok_or_else(|| {
        Error::Misfit(format!(
            "elements of {bits} bits do not fit the {COLUMN_BITS}-bit columns of tensor memory; use the type that they are stored in"
        ))
    })
}

/// `addresses`, which count bits, in elements of `bits`.
fn whole_elements(addresses: &Layout, bits: u32) -> Result<Layout, Error> {
    addresses.upcast(LANE_BITS / lane_stride(bits)?).map_err(|_| {
        Error::Misfit(format!("this instruction does not move whole elements of {bits} bits"))
    })
}
