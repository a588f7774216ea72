//! The facts about one layout.

mod linear;
mod text;

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

pub use linear::Held;

use super::idle::Idle;
use super::{InTriton, Subject};
use crate::Error;
use crate::analysis::banks::{self, Buffer};
use crate::analysis::descriptor::Verdict;
use crate::analysis::tensor_memory::{Footprint, Placed};
use crate::analysis::{self, Break, Vector};
use crate::gpu::tensor_memory::COLUMN_BITS;
use crate::gpu::{HardwareMode, Instruction, Space};
use crate::layout::{self, Bases, Chain, IntTuple, Stage, Swizzle};
use crate::message::{Message, Setting, message};
use crate::notation::{Reading, code};
use crate::triton::Tensor;

const UNDECIDED: &str = "not known: the layout is too irregular to tell at this size";

/// The facts about a layout. One that is too costly to find is `None`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The size of each axis.
    pub extent: Vec<i64>,
    /// The width of an element, if it is known.
    pub element_bits: Option<u32>,
    /// The byte address of offset 0, if it is known.
    #[serde(skip)]
    pub address: Option<i64>,
    /// The number of elements.
    pub size: i64,
    /// The highest offset plus one.
    pub cosize: i64,
    /// The offsets that its memory spans, with any padding after the last element.
    #[serde(skip)]
    pub slots: Range<i64>,
    /// What CuTe's `cosize` gives, which takes no account of a swizzle.
    #[serde(skip)]
    pub allocated: i64,
    /// The lanes and columns that it takes, if it lies in tensor memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tensor_memory: Option<Footprint>,
    /// How many offsets below the cosize no element has. In tensor memory, only those in its own
    /// lanes and columns count.
    pub holes: Option<i64>,
    /// How many elements have the offset of an earlier one.
    pub overlaps: Option<i64>,
    /// Whether every element has an offset of its own.
    pub injective: Option<bool>,
    /// The widest load or store that works everywhere in it.
    pub vector: Option<WidestVector>,
    /// The swizzles of its simplest form, in the order applied.
    pub swizzles: Vec<SwizzleForms>,
    /// The swizzle as it was written, if at this extent a simpler one does the same.
    #[serde(skip)]
    pub written_swizzle: Option<Swizzle>,
    /// The swizzle mode under which TMA, wgmma or tcgen05 can use it.
    pub hardware: Option<HardwareMode>,
    /// For each of those three, its descriptor or why it can have none.
    #[serde(flatten, serialize_with = "super::json::verdicts")]
    pub descriptors: Vec<(Instruction, Verdict)>,
    /// Why no descriptor was tried, if none was.
    #[serde(skip)]
    pub untried: Option<Message>,
    /// The bytes to which it must be aligned for its swizzle pattern to start at its first byte.
    pub alignment: Option<i64>,
    /// Its bases, if it is linear over XOR. A layout of memory must also fill its offsets once each,
    /// unless it is one of Triton's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bases: Option<Bases>,
    /// What each thread holds, if those bases are over threads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<Held>,
    /// What it was given as, if it is a layout of Triton's.
    #[serde(skip)]
    pub triton: Option<Arc<Tensor>>,
    /// Its simplest form.
    pub cute: Chain,
    /// That as CuTe C++.
    pub cpp: String,
    /// That as CuTe DSL Python.
    pub python: String,
    /// As Gluon and TTGIR, in the simplest encoding unless it was given in one.
    #[serde(flatten)]
    pub in_triton: InTriton,
    /// What the caller should know about how the layout was read.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// The widest aligned vectors that a whole layout can be cut into.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WidestVector {
    /// A power of two.
    pub elements: i64,
    /// The axis that they lie along, if any is contiguous.
    pub axis: Option<usize>,
    /// Why twice as many would not work.
    pub limit: String,
}

/// One swizzle, in both units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct SwizzleForms {
    /// On element offsets.
    pub elements: Swizzle,
    /// On byte addresses, if the element type is known.
    pub bytes: Option<Swizzle>,
}

/// Finds a layout's size, holes, overlaps, widest vector, swizzle and simplest form.
pub fn info(layout: impl Into<Subject>) -> Result<Info, Error> {
    let Subject { reading, unused, .. } =
        layout.into().with_offsets("query::reach describes it")?;
    let Reading { element_bits, address, .. } = reading;
    let mut notes = reading.notes.clone();
    let idle = Idle::default().unused(unused, true, element_bits.is_some());
    notes.extend(idle.note("a layout whose element type is unknown"));
    if let [first, .., last] = &reading.operands[..] {
        let [first, last] = [first.name, last.name];
        notes.push(message!(
            "this describes the thread-value layout of {last}; for another operand, add its name, such as .{first}"
        ));
    }

    // Dropping the bits of a swizzle that never act is sound only if its unit is known.
    let chain =
        if reading.has_open_unit() { reading.chain.clone() } else { reading.chain.simplify() };
    let (size, cosize, slots) = (chain.size(), chain.cosize()?, chain.slots()?);
    let distinct = if_decided(analysis::distinct_offsets(&chain))?;
    let swizzles = swizzles(&chain, element_bits);
    let tensor_memory = Placed::of(&reading)?.as_ref().map(Placed::footprint).transpose()?;
    let (room, vector) = match tensor_memory.as_ref().zip(element_bits) {
        Some((used, bits)) => (used.lanes * used.columns * COLUMN_BITS / i64::from(bits), None),
        None => (cosize - slots.start, widest_vector(&chain, address.zip(element_bits))?),
    };
    if let Some((stride, vector)) = reading.run_time_stride.zip(vector.as_ref())
        && stride < vector.elements
    {
        notes.push(message!(
            "the stride {stride} is known only at run time, so CuTe makes no vector across it; Int<{stride}>{{}} would allow that"
        ));
    }
    let (descriptors, untried) = match descriptors(&reading) {
        Ok(descriptors) => (descriptors, None),
        Err(reason) => (Vec::new(), Some(reason)),
    };
    let (bases, held) = linear::of(&reading);
    // The offsets of a thread-value layout are no addresses, so Triton's users get their own vector.
    let (element_bits, vector) = match reading.triton.as_ref().zip(held.as_ref()) {
        Some((tensor, held)) => (tensor.element_bits, Some(held.vector.clone())),
        None => (element_bits, vector),
    };
    Ok(Info {
        bases,
        held,
        triton: reading.triton.clone(),
        extent: chain.extent().into(),
        element_bits,
        address,
        size,
        cosize,
        allocated: reading.chain.allocated()?.end,
        tensor_memory,
        holes: distinct.map(|distinct| room - distinct),
        overlaps: distinct.map(|distinct| size - distinct),
        injective: distinct.map(|distinct| distinct == size),
        slots,
        vector,
        alignment: swizzles.iter().filter_map(|it| it.bytes).map(Swizzle::period).max(),
        swizzles,
        written_swizzle: match reading.chain.outer() {
            stages @ &[Stage::Swizzle(written)] if stages != chain.outer() => Some(written),
            _ => None,
        },
        hardware: swizzle_modes(&descriptors).last().map(|(_, mode)| mode),
        descriptors,
        untried,
        cpp: code::cpp(&chain),
        python: code::python(&chain),
        in_triton: linear::in_triton(&reading, &chain),
        cute: chain,
        notes,
    })
}

/// A fact that is too costly to find is left out, rather than losing all the others.
fn if_decided<T>(result: Result<T, layout::Error>) -> Result<Option<T>, layout::Error> {
    use layout::Error::{TableTooLarge, TooIrregular, Undecided};

    match result {
        Err(Undecided | TableTooLarge | TooIrregular) => Ok(None),
        other => other.map(Some),
    }
}

/// `placed` is the byte address and the width of an element, if both are known.
fn widest_vector(chain: &Chain, placed: Option<(i64, u32)>) -> Result<Option<WidestVector>, Error> {
    if let Some((address, bits)) = placed
        && bits.is_power_of_two()
        && address % i64::from(bits.div_ceil(8)) != 0
    {
        let limit = format!("the address {address:#x} is not aligned even to one element");
        return Ok(Some(WidestVector { elements: 1, axis: None, limit }));
    }
    let base = placed.map_or(0, |(address, bits)| address % (1 << 48) * 8 / i64::from(bits));
    let Some(Vector { elements, axis, wider }) = if_decided(analysis::widest_vector(chain, base))?
    else {
        return Ok(None);
    };
    let place = |at: &[i64]| {
        chain.offset(at).map(|offset| format!("{} is at offset {offset}", IntTuple::from(at)))
    };
    let (twice, along) = (2 * elements, axis.unwrap_or(0));
    let limit = match wider {
        Break::NoContiguousAxis => "no axis has a step of 1".into(),
        Break::Extent => format!("{twice} does not divide the extent, {}", chain.extent()[along]),
        Break::Misaligned(start) if base % twice != 0 => {
            format!("{}, which from this base address is not aligned to {twice}", place(&start)?)
        }
        Break::Misaligned(start) => {
            format!("{}, which is not a multiple of {twice}", place(&start)?)
        }
        Break::Gap(after) => {
            let mut before = after.clone();
            before[along] -= 1;
            format!("{} but {}", place(&before)?, place(&after)?)
        }
    };
    Ok(Some(WidestVector { elements, axis, limit }))
}

fn swizzles(chain: &Chain, bits: Option<u32>) -> Vec<SwizzleForms> {
    // Under an outer layout a swizzle acts on indices, which have no size in bytes.
    let bits = bits.filter(|_| chain.layouts().count() == 1);
    let forms = |stage: &Stage| match *stage {
        Stage::Swizzle(elements) => {
            Some(SwizzleForms { elements, bytes: bits.and_then(|bits| elements.in_units(bits, 8)) })
        }
        _ => None,
    };
    chain.outer().iter().filter_map(forms).collect()
}

/// The verdict of each instruction, or why there can be none.
fn descriptors(reading: &Reading) -> Result<Vec<(Instruction, Verdict)>, Message> {
    if let Some(space) = reading.space.filter(|&space| space != Space::Shared) {
        return Err(message!("none: it lies in {space}"));
    }
    let bits =
        reading.element_bits.ok_or_else(|| message!("not known without ", Setting::Dtype))?;
    let (chain, base) = (reading.clone().into_cute().chain, reading.address.unwrap_or(0));
    Buffer { base, ..Buffer::new(chain, bits) }.descriptors().map_err(|error| match error {
        banks::Error::TooLarge | banks::Error::Layout(_) => UNDECIDED.into(),
        other => other.message(),
    })
}

/// Each instruction that can use the layout in one of the named modes. A plain box is none of them.
fn swizzle_modes(
    descriptors: &[(Instruction, Verdict)],
) -> impl Iterator<Item = (Instruction, HardwareMode)> {
    let legal = descriptors.iter().filter_map(|(by, it)| Some((*by, it.as_ref().ok()?.mode)));
    legal.filter(|&(_, mode)| mode != HardwareMode::PLAIN_BOX)
}
