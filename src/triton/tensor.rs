//! An encoding on a shape, and the chain or the operand that it makes.

use super::{Encoding, Error};
use crate::gpu::{Dtype, Space, tensor_memory};
use crate::layout::{Bases, Chain, Input, IntTuple, Layout, Mode, Stage, in_range};
use crate::thread::{Access, Direction, Operand, Pattern};

/// A `tensor` or a `memdesc`. It displays as its TTGIR type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tensor {
    /// As it was given.
    pub encoding: Encoding,
    /// The size of each of the encoding's axes.
    pub shape: Vec<i64>,
    /// Its element type as TTGIR spells it, if that is stated: `f16`, `!tt.ptr<f32>`.
    pub element: Option<String>,
    /// The bits that an element takes in memory, if that is known.
    pub element_bits: Option<u32>,
    /// Their shape is that of the whole allocation, of which `shape` may be a part.
    pub bases: Bases,
    /// How many such tensors lie one after another, if the type has an axis for that.
    pub buffers: Option<i64>,
}

impl Tensor {
    /// `encoding` on `shape`, with elements of this width.
    pub fn new(
        encoding: Encoding,
        shape: &[i64],
        element_bits: Option<u32>,
    ) -> Result<Self, Error> {
        let bases = encoding.clone().with_col_stride(element_bits).bases(shape)?;
        Ok(Self::with_bases(encoding, bases, element_bits))
    }

    pub(super) fn with_bases(encoding: Encoding, bases: Bases, element_bits: Option<u32>) -> Self {
        let shape = bases.shape().into();
        Self { encoding, shape, element: None, element_bits, bases, buffers: None }
    }

    /// The type that has these parts. In memory, `shape` may start with a number of buffers, and be
    /// a part of a larger `allocation`.
    pub fn of_type(
        shape: &[i64],
        element: &str,
        encoding: Encoding,
        allocation: Option<&[i64]>,
    ) -> Result<Self, Error> {
        let named = || Dtype::named(element).map(|dtype| dtype.bits());
        // An `i1` is stored in a byte.
        let bits =
            if element.starts_with("!tt.ptr") { Some(64) } else { named().map(|it| it.max(8)) };
        let bits = bits.ok_or_else(|| {
            Error::Shape(format!("`{element:.40}` is no element type that tilescope knows"))
        })?;
        let (rank, is_in_memory) = (encoding.rank(), encoding.space() != Space::Registers);
        let own = |shape: &[i64]| match shape {
            [count @ (1..), rest @ ..] if is_in_memory && rest.len() == rank => {
                (Some(*count), rest.to_vec())
            }
            _ => (None, shape.to_vec()),
        };
        let ((buffers, part), (_, whole)) = (own(shape), own(allocation.unwrap_or(shape)));
        let tensor = Self::new(encoding, &whole, Some(bits))?;
        if part.len() != rank
            || part.iter().zip(&whole).any(|(part, whole)| !(1..=*whole).contains(part))
        {
            let [part, whole] = [&part[..], &whole].map(IntTuple::from);
            return Err(Error::Shape(format!("{part} is no part of an allocation of {whole}")));
        }
        Ok(Self { shape: part, element: Some(element.into()), buffers, ..tensor })
    }

    /// Which thread holds each element, if it lies in registers.
    pub fn operand(&self) -> Result<Option<Operand>, Error> {
        if self.encoding.space() != Space::Registers {
            return Ok(None);
        }
        let mut operand = Operand::of_bases(self.bases.clone())?;
        operand.archs = operand.archs.and(self.encoding.archs());
        operand.element_bits = self.element_bits;
        Ok(Some(operand))
    }

    /// The plain loads or stores that move it between its registers and a tile of its shape, at the
    /// widest vector that any order of its registers allows.
    ///
    /// ```
    /// use tilescope::analysis::banks::Buffer;
    /// use tilescope::thread::Direction;
    /// use tilescope::triton::{Encoding, Tensor};
    ///
    /// let (size_per_thread, threads_per_warp) = (vec![1, 4], vec![32, 1]);
    /// let (warps_per_cta, order, cga) = (vec![1, 1], vec![1, 0], vec![]);
    /// let blocked = Encoding::Blocked { size_per_thread, threads_per_warp, warps_per_cta, order, cga };
    /// let load = Tensor::new(blocked, &[32, 32], Some(32))?.access(Direction::Read)?;
    /// let found = Buffer::new("(32,32):(32,1)".parse()?, 32).measure(&load)?;
    /// assert_eq!((found.width, found.cost.ways), (16, 8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn access(&self, direction: Direction) -> Result<Access, Error> {
        let operand = self.operand()?.ok_or_else(|| {
            Error::Shape(format!(
                "an access is a layout over threads, such as #ttg.blocked, and this {} is a layout of {}",
                self.encoding.name(),
                self.encoding.space()
            ))
        })?;
        Ok(Access::new(direction, Pattern::Values(operand)))
    }

    /// In registers, its thread-value layout. In memory, the offset of each element of the first
    /// block's part of the first buffer, taking a part of an allocation to start at its origin.
    pub fn chain(&self) -> Result<Chain, Error> {
        let whole = match self.encoding.space() {
            Space::Registers => return Ok(Operand::of_bases(self.bases.clone())?.chain()),
            Space::Tensor => {
                let stride = self.element_bits.and_then(tensor_memory::lane_stride);
                let lacking = || {
                    Error::Shape(
                        "tensor memory needs an element type whose width is a power of two".into(),
                    )
                };
                let stride = stride.ok_or_else(lacking)?;
                if 1 << self.bases.of(Input::Col).len() > stride {
                    return Err(Error::Shape("this is far larger than tensor memory".into()));
                }
                self.bases.addresses(&[(Input::Col, 1), (Input::Row, stride)])?
            }
            _ => self.padded(self.bases.to_chain()?)?,
        };
        let part = whole.extent().iter().zip(&self.shape).map(|(a, b)| *a.min(b));
        let part: Vec<_> = part.collect();
        Ok(if part == whole.extent() { whole } else { whole.crop(&part)? })
    }

    /// Where offset `index` is once the padding has been put in.
    pub fn padded_offset(&self, index: i64) -> Result<i64, Error> {
        let gaps = self
            .encoding
            .padding()
            .iter()
            .map(|&[each, pad]| i128::from(index / each) * i128::from(pad));
        Ok(in_range(i128::from(index) + gaps.sum::<i128>())?)
    }

    fn padded(&self, chain: Chain) -> Result<Chain, Error> {
        let size = 1 << self.bases.of(Input::Offset).len();
        let mut starts: Vec<_> = self.encoding.padding().iter().map(|pair| pair[0]).collect();
        starts.retain(|&each| each < size);
        if starts.is_empty() {
            return Ok(chain);
        }
        starts.extend([1, size]);
        starts.sort_unstable();
        starts.dedup();
        let mode = |ends: &[i64]| {
            Ok(Mode { size: ends[1] / ends[0], stride: self.padded_offset(ends[0])? })
        };
        let modes = starts.windows(2).map(mode).collect::<Result<Vec<_>, Error>>()?;
        Ok(chain.then(Stage::Layout(Layout::flat(&modes)?))?.simplify())
    }
}
