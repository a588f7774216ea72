//! From a chain or an operand to the simplest encoding that holds it. Each guess at an encoding's
//! parameters is kept only if the rule for its bases gives the layout back.

use super::check::mixed_input;
use super::{Cga, Encoding, Tensor};
use crate::gpu::{Instruction, Space};
use crate::layout::Input::{self, Block, Lane, Offset, Register, Warp};
use crate::layout::{Bases, Chain, IntTuple};
use crate::thread::{Operand, Role};

/// Why no encoding holds a layout.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Obstacle {
    #[error("Triton's sizes are powers of two, and this shape is {0}")]
    Shape(IntTuple),
    #[error("Triton's first element is at offset 0, and this one's is at {0}")]
    Origin(i64),
    #[error("Triton's offsets start at 0, and some of these are negative")]
    Negative,
    #[error("Triton gives each element an offset of its own, and here some share one")]
    Overlap,
    #[error("Triton pads by powers of two, and this has {pad} after every {interval} elements")]
    Padding { interval: i64, pad: i64 },
    #[error(
        "Triton's offsets are swizzled with no gaps, or padded with no swizzle, and these are neither"
    )]
    Offsets,
    #[error(
        "Triton deals a tensor to whole warps of {lanes} lanes, and this has {threads} threads"
    )]
    Threads { threads: i64, lanes: i64 },
    #[error(
        "Triton XORs what each bit of a thread's and a value's number gives, and this does not"
    )]
    NotLinear,
    #[error("in Triton some thread holds each element, and here none holds some")]
    Gaps,
    #[error("in Triton each bit of a {0}'s number moves just one bit of the coordinate, its own")]
    Mixed(&'static str),
    #[error("this operand lies in {0}, so no thread holds its elements")]
    NotInRegisters(Space),
    #[error("one stored value of this operand stands for several elements")]
    Packed,
    #[error("a copy atom has no tile until it is tiled")]
    NoTile,
    #[error("tilescope translates up to 2^40 elements, and intervals and pads of up to 2^20")]
    TooLarge,
}

/// Whether a layout in shared memory may be given as `nvmma_shared`, for elements of this width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nvmma {
    /// No: the GPU is AMD's, or the width is not known.
    Never,
    /// If `swizzled_shared` cannot hold it.
    Allowed(u32),
    /// Wherever it can be, since TMA or an MMA's descriptor will use it.
    Preferred(u32),
}

impl Tensor {
    /// `chain` in shared memory, in the first that holds it of `swizzled_shared`, `nvmma_shared`,
    /// `padded_shared` and `shared_linear`.
    ///
    /// Law: its [`chain`](Self::chain) has the same offsets.
    ///
    /// ```
    /// use tilescope::triton::{Nvmma, Tensor};
    ///
    /// let tensor = Tensor::of_chain(&"Sw<3,3,3> o (64,64):(64,1)".parse()?, Nvmma::Preferred(16))?;
    /// assert_eq!(tensor.gluon().unwrap(), "gl.NVMMASharedLayout(swizzle_byte_width=128, element_bitwidth=16)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of_chain(chain: &Chain, nvmma: Nvmma) -> Result<Self, Obstacle> {
        check_shape(chain.extent())?;
        if let Some(bases) = Bases::of_chain(chain) {
            return shared(bases, Vec::new(), nvmma);
        }
        let at = |axis: usize, place: i64| {
            let coordinate = (0..chain.rank()).map(|own| if own == axis { place } else { 0 });
            chain.offset(&coordinate.collect::<Vec<_>>()).unwrap_or(0)
        };
        let of_axis =
            |(axis, size): (usize, &i64)| (0..size.ilog2()).map(|bit| at(axis, 1 << bit)).collect();
        let columns: Vec<Vec<_>> = chain.extent().iter().enumerate().map(of_axis).collect();
        let mut sorted = columns.concat();
        sorted.sort_unstable();
        if at(0, 0) != 0 {
            return Err(Obstacle::Origin(at(0, 0)));
        } else if sorted.first().is_some_and(|&least| least < 0) {
            return Err(Obstacle::Negative);
        } else if sorted.first() == Some(&0) || sorted.windows(2).any(|it| it[0] == it[1]) {
            return Err(Obstacle::Overlap);
        }
        let (bases, padding) = unpadded(chain, &columns, &sorted).ok_or(Obstacle::Offsets)?;
        match padding.iter().find(|[_, pad]| pad.count_ones() > 1) {
            Some(&[interval, pad]) => Err(Obstacle::Padding { interval, pad }),
            None => shared(bases, padding, nvmma),
        }
    }

    /// The same for one block's part of `whole`, which keeps its split over blocks.
    pub(crate) fn of_part(chain: &Chain, whole: &Bases, nvmma: Nvmma) -> Result<Self, Obstacle> {
        let part = Self::of_chain(chain, nvmma)?;
        let inputs = [(Offset, part.bases.of(Offset).into()), (Block, whole.of(Block).into())];
        let bases = Bases::new(whole.shape().into(), inputs).map_err(|_| Obstacle::Offsets)?;
        shared(bases, part.encoding.padding().into(), nvmma)
    }

    /// `operand` as `nvidia_mma`, `dot_op` or `blocked`, or else by its bases. Its axes stay as they are.
    ///
    /// Law: its [`operand`](Self::operand) has the same elements in each register of each thread.
    pub fn of_operand(operand: &Operand) -> Result<Self, Obstacle> {
        let (threads, lanes) = (operand.threads().size(), operand.lanes());
        if operand.space() != Space::Registers {
            return Err(Obstacle::NotInRegisters(operand.space()));
        } else if operand.k_block() > 1 {
            return Err(Obstacle::Packed);
        } else if !operand.has_own_tile {
            return Err(Obstacle::NoTile);
        }
        check_shape(operand.shape())?;
        if threads % lanes != 0 {
            return Err(Obstacle::Threads { threads, lanes });
        }
        let bases = operand.bases().ok_or(Obstacle::NotLinear)?;
        if !bases.is_onto() {
            return Err(Obstacle::Gaps);
        } else if let Some(input @ (Register | Lane)) = mixed_input(&bases) {
            return Err(Obstacle::Mixed(input.name()));
        }
        let mut guesses = vec![mma(operand, &bases), blocked(&bases)];
        if operand.mma.is_none() {
            guesses.reverse();
        }
        guesses.push(vec![Encoding::Linear(bases.clone())]);
        first_with(&bases, guesses.concat()).ok_or(Obstacle::NotLinear)
    }
}

fn check_shape(shape: &[i64]) -> Result<(), Obstacle> {
    if shape.iter().any(|size| size.count_ones() != 1) {
        return Err(Obstacle::Shape(shape.into()));
    }
    Bases::new(shape.into(), []).map(drop).map_err(|_| Obstacle::TooLarge)
}

fn first_with(bases: &Bases, guesses: Vec<Encoding>) -> Option<Tensor> {
    let tensors = guesses.into_iter().map(|guess| Tensor::new(guess, bases.shape(), None));
    tensors.flatten().find(|tensor| tensor.bases == *bases)
}

/// The bases and the padding of `chain`, if it is padded and has no XOR. What the bits of its
/// coordinates give, `columns`, are then the `steps` at which padding puts offsets 1, 2, 4, ….
fn unpadded(chain: &Chain, columns: &[Vec<i64>], steps: &[i64]) -> Option<(Bases, Vec<[i64; 2]>)> {
    let (mut padding, mut packed) = (Vec::new(), 1);
    for (bit, &step) in steps.iter().enumerate() {
        match step - packed {
            ..0 => return None,
            0 => {}
            pad => padding.push([1 << bit, pad]),
        }
        packed = step.checked_mul(2)?;
    }
    let index = |column: &i64| 1 << steps.partition_point(|step| step < column);
    let indices: Vec<Vec<_>> = columns.iter().map(|all| all.iter().map(index).collect()).collect();
    let bases = Bases::of_chain(&Chain::of_xor_columns(&indices).ok()?)?;
    // The padding is judged later, so that one which Triton lacks can be named.
    let encoding = Encoding::Padded { padding: padding.clone(), bases: bases.clone() };
    let tensor = Tensor::with_bases(encoding, bases, None);
    (tensor.chain().ok()?.first_difference(chain) == Ok(None)).then_some((tensor.bases, padding))
}

fn shared(bases: Bases, padding: Vec<[i64; 2]>, nvmma: Nvmma) -> Result<Tensor, Obstacle> {
    let (rank, cga) = (bases.shape().len(), cga_of(&bases).unwrap_or_default());
    let modes = |bits: u32| {
        let kinds = [128, 64, 32, 0].into_iter().flat_map(|bytes| [(bytes, false), (bytes, true)]);
        let mode = |(swizzle_bytes, is_transposed)| Encoding::Nvmma {
            swizzle_bytes,
            element_bits: bits.into(),
            is_transposed,
            is_fp4_padded: false,
            rank,
            cga: cga.clone(),
        };
        kinds.filter(|&(_, is_transposed)| rank == 2 || !is_transposed).map(mode).collect()
    };
    let swizzled = vec![swizzled(&bases, cga.clone())];
    let linear = vec![Encoding::SharedLinear { bases: bases.clone(), alignment: 16 }];
    let guesses = match nvmma {
        _ if !padding.is_empty() => vec![Encoding::Padded { padding, bases: bases.clone() }],
        Nvmma::Never => [swizzled, linear].concat(),
        Nvmma::Allowed(bits) => [swizzled, modes(bits), linear].concat(),
        Nvmma::Preferred(bits) => [modes(bits), swizzled, linear].concat(),
    };
    first_with(&bases, guesses).ok_or(Obstacle::TooLarge)
}

/// The axes as these bases first move along them, and then the rest from last to first.
fn order_of(rank: usize, bases: &[Vec<i64>]) -> Vec<i64> {
    let mut order: Vec<_> = (0..rank).rev().collect();
    order.sort_by_key(|&axis| bases.iter().position(|it| it[axis] > 0).unwrap_or(usize::MAX));
    order.into_iter().map(|axis| axis as i64).collect()
}

fn swizzled(bases: &Bases, cga: Cga) -> Encoding {
    let order = order_of(bases.shape().len(), bases.of(Offset));
    let moves: Vec<_> = match order[..] {
        [column, row, ..] => {
            let pairs = bases.of(Offset).iter().map(|it| [it[column as usize], it[row as usize]]);
            pairs.filter(|pair| !pair.contains(&0)).collect()
        }
        _ => Vec::new(),
    };
    let [vec, per_phase] =
        moves.first().copied().filter(|it| it[0].count_ones() == 1).unwrap_or([1, 1]);
    let max_phase = 1 << moves.len();
    Encoding::Swizzled { vec, per_phase, max_phase, order, cga, is_rotating: false }
}

/// The order of the axes, if these are the bases of a whole tile that is packed in one.
pub(super) fn plain_order(bases: &Bases) -> Option<Vec<i64>> {
    let order = order_of(bases.shape().len(), bases.of(Offset));
    let plain = Encoding::PaddedInOrder { padding: vec![], order: order.clone(), cga: vec![] };
    (super::memory::bases(&plain, bases.shape()).as_ref() == Ok(bases)).then_some(order)
}

/// The block bases of a layout in shared memory, counted in parts.
pub(super) fn cga_of(bases: &Bases) -> Option<Cga> {
    let part = Bases::cover(bases.shape().len(), bases.of(Offset));
    let in_parts = |basis: &Vec<i64>| {
        basis.iter().zip(&part).map(|(at, part)| (at % part == 0).then(|| at / part)).collect()
    };
    bases.of(Block).iter().map(in_parts).collect()
}

/// For each axis, how many places `input` reaches along it.
fn counts(bases: &Bases, input: Input) -> Vec<i64> {
    let along = |axis: usize| 1 << bases.of(input).iter().filter(|it| it[axis] > 0).count();
    (0..bases.shape().len()).map(along).collect()
}

fn blocked(bases: &Bases) -> Vec<Encoding> {
    let (rank, registers) = (bases.shape().len(), bases.of(Register));
    let orders = [Lane, Register, Warp].map(|input| order_of(rank, bases.of(input)));
    let guess = |order: &Vec<i64>, first: usize| Encoding::Blocked {
        size_per_thread: Bases::cover(rank, &registers[..first]),
        threads_per_warp: counts(bases, Lane),
        warps_per_cta: counts(bases, Warp),
        order: order.clone(),
        cga: Vec::new(),
    };
    let firsts = (0..=registers.len()).rev();
    firsts.flat_map(|first| orders.iter().map(move |order| guess(order, first))).collect()
}

/// NVIDIA's accumulators and operands, for each way to arrange the warps.
fn mma(operand: &Operand, bases: &Bases) -> Vec<Encoding> {
    let (version, instr_shape) = match &operand.mma {
        Some((_, atom)) if atom.facts.instruction == Instruction::Wgmma => {
            ([3, 0], vec![16, atom.shape[1], atom.shape[2]])
        }
        _ => ([2, 0], vec![16, 8]),
    };
    let (warps, registers) = (bases.of(Warp).len(), bases.of(Register));
    let is_run = |(bit, basis): &(usize, &Vec<i64>)| basis.iter().sum::<i64>() == 1 << bit;
    let k_width = 1 << registers.iter().enumerate().take_while(is_run).count();
    let parents = (0..=warps).map(|bits| Encoding::NvidiaMma {
        version,
        warps_per_cta: vec![1 << bits, 1 << (warps - bits)],
        instr_shape: instr_shape.clone(),
        cga: Vec::new(),
    });
    let role = operand.mma.as_ref().map(|(role, _)| *role);
    let guesses = |parent: Encoding| {
        let of = |index| Encoding::DotOperand { index, parent: parent.clone().into(), k_width };
        match role {
            Some(Role::A) => vec![of(0)],
            Some(Role::C) => vec![parent],
            Some(_) => Vec::new(),
            None => vec![parent.clone(), of(0), of(1)],
        }
    };
    parents.flat_map(guesses).collect()
}
