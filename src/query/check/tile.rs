//! One of Triton's views of shared memory as a buffer, and what each kind of access to it costs.

use std::sync::Arc;

use super::CheckedAccess;
use super::views::View;
use crate::Error;
use crate::analysis::banks::{Buffer, Measurement};
use crate::analysis::descriptor::Fields;
use crate::gpu::{Arch, Direction, Instruction, Space};
use crate::layout::Input::{Block, Lane, Register, Warp};
use crate::layout::{Bases, Chain, IntTuple, Layout};
use crate::thread::{Access, Operand, Pattern};
use crate::triton::{Encoding, Tensor};

/// The bytes after which every hardware swizzle repeats.
const SWIZZLE_PERIOD: i64 = 1024;

/// TMA needs a tile to start at a multiple of this many bytes.
const TMA_ALIGNMENT: i64 = 128;

/// A view, placed in its allocation.
pub(super) struct Tile {
    view: Arc<Tensor>,
    /// The first CTA's part of the whole allocation, with the view as its window.
    buffer: Buffer,
    is_buffer: bool,
}

fn misfit(error: crate::triton::Error) -> Error {
    Error::request(error.to_string())
}

impl Tile {
    /// `chain` is that of `tensor`, which is the type of `view`.
    pub fn new(tensor: Arc<Tensor>, chain: Chain, view: &View, arch: Arch) -> Result<Self, Error> {
        let (Some(bits), Space::Shared, None) =
            (tensor.element_bits, tensor.encoding.space(), tensor.buffers.filter(|&it| it > 1))
        else {
            return Err(Error::request("its memdesc is not one tile of shared memory"));
        };
        let mut buffer = Buffer { arch, ..Buffer::new(chain, bits) };
        let (shape, whole) = (&tensor.shape, tensor.bases.shape());
        if shape != whole {
            let origin =
                view.origin.as_ref().and_then(|it| it.get(it.len().checked_sub(shape.len())?..));
            let origin = origin.filter(|_| tensor.bases.of(Block).is_empty()).ok_or_else(|| {
                let [shape, whole] = [shape, whole].map(IntTuple::from);
                Error::request(format!(
                    "it uses a slice, {shape} of {whole}, whose start tilescope cannot follow: through a loop, a branch, a call, a value known at run time, or several CTAs"
                ))
            })?;
            if (0..shape.len()).any(|axis| !(0..=whole[axis] - shape[axis]).contains(&origin[axis]))
            {
                return Err(Error::request("its slice does not lie within the allocation"));
            }
            buffer.window = origin.iter().zip(shape).map(|(&at, size)| at..at + size).collect();
            let all = Tensor::new(tensor.encoding.clone(), whole, Some(bits)).map_err(misfit)?;
            buffer.chain = all.chain().map_err(misfit)?;
        }
        Ok(Self { view: tensor, buffer, is_buffer: view.is_buffer })
    }

    /// Plain loads or stores of all that `held` holds.
    pub fn plain(&self, held: &Tensor, direction: Direction) -> Result<CheckedAccess, Error> {
        self.check_fits(held)?;
        let measurement = self.buffer.measure(&held.access(direction).map_err(misfit)?)?;
        let may_use = self.alternative(held, direction, measurement.width);
        Ok(CheckedAccess { may_use, ..CheckedAccess::new(Some(direction), Ok(measurement)) })
    }

    /// A copy from global memory, in which `contiguity` elements are known to be neighbours.
    pub fn copy(&self, pointers: &Tensor, contiguity: Option<i64>) -> Result<CheckedAccess, Error> {
        self.check_fits(pointers)?;
        let (arch, bits) = (self.buffer.arch, i64::from(self.buffer.bits));
        let most = if arch.is_amd() && arch.name() != "gfx950" { 32 / bits } else { i64::MAX };
        let most = most.min(contiguity.unwrap_or(i64::MAX));
        // A register that cannot join the vector makes an instruction of its own, as a warp does.
        let bases = &pointers.bases;
        let registers =
            bases.of(Register).iter().filter(|it| it.iter().any(|&at| at != 0)).cloned();
        let (joined, apart): (Vec<_>, Vec<_>) =
            registers.partition(|it| most == i64::MAX || self.step(it).is_some_and(|it| it < most));
        let inputs = [
            (Register, joined),
            (Lane, bases.of(Lane).into()),
            (Warp, [bases.of(Warp), &apart].concat()),
            (Block, bases.of(Block).into()),
        ];
        let operand = Operand::of_bases(Bases::new(bases.shape().into(), inputs)?)?;
        let access = Access::new(Direction::Write, Pattern::Values(operand));
        let mut measurement = match arch.is_amd() {
            true => self.in_order(&self.buffer.measure(&access)?)?,
            false => self.buffer.measure(&access.by(Instruction::AsyncCopy))?,
        };
        if contiguity.is_none() {
            measurement.notes.push("the dump does not say how many of the pointers are neighbours, so this is the widest vector that the layouts allow".into());
        }
        Ok(CheckedAccess::new(Some(Direction::Write), Ok(measurement)))
    }

    /// AMD's copies write a wave's vectors one after another, and any swizzle goes on the source.
    fn in_order(
        &self,
        &Measurement { width, instructions, .. }: &Measurement,
    ) -> Result<Measurement, Error> {
        let arch = self.buffer.arch;
        let bytes = Layout::leaf(instructions * arch.lanes() as i64 * width, 1)?;
        let stores = Access::new(Direction::Write, Pattern::Rows { bytes: width, lanes: None });
        let mut measurement = Buffer { arch, ..Buffer::new(bytes.into(), 8) }.measure(&stores)?;
        measurement
            .notes
            .push("a direct load to LDS is counted as stores to consecutive addresses".into());
        Ok(measurement)
    }

    /// Whether `access`, which takes a descriptor, can use the view.
    pub fn described(&self, access: &Access) -> Result<CheckedAccess, Error> {
        let (Self { view, buffer, .. }, is_tma) = (self, access.instruction == Instruction::Tma);
        let bytes = |elements: i64| elements.saturating_mul(buffer.bits.into()) / 8;
        let size = bytes(buffer.chain.cosize()?);
        if matches!(view.encoding, Encoding::Nvmma { is_fp4_padded: true, .. }) {
            return Err(Error::request("tilescope has no rule for descriptors of padded fp4"));
        } else if !is_tma && view.shape.len() != 2 {
            return Err(Error::request("tilescope has a rule only for an MMA's operand of rank 2"));
        } else if is_tma && self.is_buffer && size % TMA_ALIGNMENT != 0 {
            return Err(Error::request(format!(
                "it may be one of several buffers of {size} bytes, not all of which start at a multiple of {TMA_ALIGNMENT}"
            )));
        }
        let measure =
            |chain| Buffer { chain, window: Vec::new(), ..buffer.clone() }.measure(access);
        let origin: Vec<_> = buffer.window.iter().map(|it| it.start).collect();
        let measurement = if origin.is_empty() {
            measure(buffer.chain.clone())?
        } else if bytes(buffer.chain.offset(&origin)?) % SWIZZLE_PERIOD == 0
            && origin.iter().zip(&view.shape).all(|(at, size)| at % size == 0)
        {
            measure(buffer.chain.clone().crop(&view.shape)?)?
        } else {
            // A slice of whole blocks is legal if its allocation is.
            let whole = measure(buffer.chain.clone())?;
            let Some(Ok(Fields::Mma { block: [_, k], .. })) =
                whole.descriptor.clone().map(|it| it.map(|it| it.fields))
            else {
                return Err(self.partway());
            };
            let along = usize::from(!access.is_transposed);
            let is_whole = origin[along] % k == 0 && view.shape[along] % k == 0;
            if !is_whole || view.shape[1 - along] != buffer.chain.extent()[1 - along] {
                return Err(self.partway());
            }
            whole
        };
        // What is said of boxes and blocks is about CuTe's, and Triton picks its own.
        let measurement = Measurement { notes: Vec::new(), ..measurement };
        Ok(CheckedAccess::new(Some(access.direction), Ok(measurement)))
    }

    fn partway(&self) -> Error {
        let origin: Vec<_> = self.buffer.window.iter().map(|it| it.start).collect();
        Error::request(format!(
            "its slice starts at {}, partway through a swizzle pattern, and tilescope has no rule for such a descriptor",
            IntTuple::from(&origin[..])
        ))
    }

    fn check_fits(&self, held: &Tensor) -> Result<(), Error> {
        if held.shape != self.view.shape {
            let [own, other] = [&held.shape[..], &self.view.shape].map(IntTuple::from);
            return Err(Error::request(format!("its tensor is {own}, and its memdesc is {other}")));
        }
        let mut blocks = held.bases.of(Block).iter().enumerate();
        let own = self.view.bases.of(Block);
        let is_zero = |basis: &[i64]| basis.iter().all(|&at| at == 0);
        if blocks.any(|(bit, it)| own.get(bit).is_some_and(|own| own != it && !is_zero(own))) {
            return Err(Error::request(
                "it reaches into another CTA's memory, for which tilescope has no rule",
            ));
        }
        Ok(())
    }

    /// How many elements after the allocation's first this one lies.
    fn step(&self, basis: &[i64]) -> Option<i64> {
        self.buffer.chain.offset(basis).ok()
    }

    /// The matrix instruction that the lanes are arranged for, if this GPU has one.
    fn alternative(&self, held: &Tensor, direction: Direction, width: i64) -> Option<&'static str> {
        let (arch, bytes) = (self.buffer.arch, i64::from(self.buffer.bits / 8));
        if arch.is_amd() {
            let transposes = arch.name() == "gfx950" && direction == Direction::Read;
            return (transposes && bytes <= 2 && width == bytes).then_some("ds_read_tr");
        }
        let instruction = match direction {
            Direction::Read => Instruction::LoadMatrix,
            Direction::Write => Instruction::StoreMatrix,
        };
        let lanes: Vec<_> =
            held.bases.of(Lane).iter().map(|it| self.step(it).map(|it| it * bytes)).collect();
        // Four lanes share a row of 16 bytes. With `.trans`, eight do, each four lanes after the last.
        let is_plain = lanes.starts_with(&[Some(4), Some(8)]);
        let is_transposed = bytes <= 2 && lanes.ends_with(&[1, 2, 4].map(|it| Some(it * bytes)));
        (arch.check_has(instruction).is_ok() && (is_plain || is_transposed))
            .then(|| instruction.name())
    }
}
