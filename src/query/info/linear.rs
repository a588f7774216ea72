//! The facts about a layout that is linear over XOR.

use std::fmt;

use serde::Serialize;

use super::text::line;
use super::{Info, WidestVector};
use crate::gpu::Space;
use crate::layout::xor::Span;
use crate::layout::{Bases, Chain, Input, IntTuple};
use crate::message::{Setting, message};
use crate::notation::Reading;
use crate::query::InTriton;
use crate::triton::{Nvmma, Tensor};

/// What each thread holds of a tile that is dealt out to threads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Held {
    /// The size of each axis of the tile.
    pub tile: Vec<i64>,
    /// How many there are, in all blocks together.
    pub threads: i64,
    /// How many each thread has, repeats included.
    pub values: i64,
    /// How many different elements those are.
    pub distinct: i64,
    /// The 32-bit registers that those fill when packed, if the element type is known.
    pub registers: Option<i64>,
    /// How many threads hold each element that any holds.
    pub copies: i64,
    /// The longest aligned run of neighbouring elements that every thread holds whole.
    pub vector: WidestVector,
}

/// The bases of `reading`, and what its threads hold if it has any.
pub(super) fn of(reading: &Reading) -> (Option<Bases>, Option<Held>) {
    let operand = reading.operands.last();
    let bases = match (&reading.triton, operand) {
        (Some(tensor), _) => Some(tensor.bases.clone()),
        (_, Some(operand)) => operand.bases(),
        _ if reading.has_open_unit() => None,
        _ => Bases::of_chain(&reading.chain),
    };
    let bits = operand.and_then(|it| it.element_bits).or(reading.element_bits);
    let held = bases.as_ref().filter(|_| operand.is_some()).map(|bases| Held::of(bases, bits));
    (bases, held)
}

/// `reading`, whose simplest form is `chain`, as Triton has it.
pub(super) fn in_triton(reading: &Reading, chain: &Chain) -> InTriton {
    match (&reading.triton, reading.operands.last(), reading.space) {
        (Some(tensor), ..) => InTriton::of(tensor),
        (_, Some(operand), _) => InTriton::found(Tensor::of_operand(operand)),
        (.., Some(space)) if space != Space::Shared => InTriton::none(format!(
            "this lies in {space}, and only shared memory and thread-value layouts are translated"
        )),
        _ if reading.has_open_unit() => {
            InTriton::none("it is not known whether the swizzle acts on bytes or on elements")
        }
        _ => {
            let nvmma = reading.element_bits.map_or(Nvmma::Never, Nvmma::Allowed);
            InTriton::found(Tensor::of_chain(chain, nvmma))
        }
    }
}

impl Held {
    fn of(bases: &Bases, bits: Option<u32>) -> Self {
        let count = |inputs: &[Input]| 1_i64 << bases.indices(inputs).len();
        let (threads, distinct) =
            (count(&Input::DISTRIBUTED[1..]), bases.reach(&[Input::Register]));
        let along = (0..bases.shape().len()).map(|axis| run(bases, axis));
        Self {
            tile: bases.shape().into(),
            threads,
            values: count(&[Input::Register]),
            distinct,
            registers: bits.map(|bits| crate::layout::ceil_div(distinct * i64::from(bits), 32)),
            copies: threads * distinct / bases.reach(&Input::DISTRIBUTED),
            vector: along.max_by_key(|run| run.elements).expect("a tile has an axis"),
        }
    }
}

/// The run along `axis`, with a thread's registers in any order.
fn run(bases: &Bases, axis: usize) -> WidestVector {
    let (shape, mut own) = (bases.shape(), Span::default());
    bases.indices(&[Input::Register]).into_iter().for_each(|index| _ = own.insert(index, 0));
    let step: i64 = shape[..axis].iter().product();
    let is_held = |&count: &i64| count < shape[axis] && own.reduce(count * step)[0] == 0;
    let elements = 1 << (0..).map(|bit| 1 << bit).take_while(is_held).count();
    let mut next = vec![0; shape.len()];
    next[axis] = elements;
    let limit = match elements == shape[axis] && elements > 1 {
        true => "that is the whole axis".into(),
        false if elements == 1 => "thread 0 holds no neighbour of its first element".into(),
        false => format!("thread 0 does not hold {}", IntTuple::from(&next[..])),
    };
    WidestVector { elements, axis: (elements > 1).then_some(axis), limit }
}

impl Info {
    pub(super) fn write_bases(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(bases) = &self.bases else { return Ok(()) };
        line(f, "bases", "for each bit, from the lowest, the coordinate that it XORs in")?;
        bases.inputs().try_for_each(|(input, bases)| {
            line(f, &format!("  {}", input.name()), format!("{bases:?}"))
        })
    }

    /// A Triton layout in memory, before the facts that any layout has.
    pub(super) fn write_encoding(
        &self,
        f: &mut fmt::Formatter<'_>,
        tensor: &Tensor,
    ) -> fmt::Result {
        self.write_bases(f)?;
        let pairs =
            tensor.encoding.padding().iter().map(|[each, pad]| format!("{pad} after every {each}"));
        let pairs: Vec<_> = pairs.collect();
        if pairs.is_empty() {
            return Ok(());
        }
        line(f, "padding", format!("{} elements; the bases leave that out", pairs.join(" and ")))
    }

    /// All that is said of a Triton layout over threads.
    pub(super) fn write_distributed(
        &self,
        f: &mut fmt::Formatter<'_>,
        tensor: &Tensor,
        held: &Held,
    ) -> fmt::Result {
        let [lanes, warps, blocks] =
            [Input::Lane, Input::Warp, Input::Block].map(|it| 1_i64 << tensor.bases.of(it).len());
        let tile = IntTuple::from(&held.tile[..]);
        line(f, "shape", &tile)?;
        self.write_element(f)?;
        let blocks = if blocks > 1 { format!(" × {blocks} blocks") } else { String::new() };
        let plural = if warps > 1 { "s" } else { "" };
        line(
            f,
            "threads",
            format!("{}: {lanes} lanes × {warps} warp{plural}{blocks}", held.threads),
        )?;
        self.write_bases(f)?;
        let Held { values, distinct, registers, copies, vector, .. } = held;
        let along = vector.axis.map(|axis| format!(" along dim{axis}")).unwrap_or_default();
        line(
            f,
            "vector",
            format!(
                "{}{along}; no wider, since {}",
                self.with_bytes(vector.elements),
                vector.limit
            ),
        )?;
        let mut text = format!("each thread holds {distinct} of the elements");
        if values > distinct {
            text += &format!(", each {} times", values / distinct);
        }
        line(
            f,
            "registers",
            match registers {
                Some(count) => message!("{count} of 32 bits; {text}"),
                None => message!("{text}; add ", Setting::Dtype, " to count 32-bit registers"),
            },
        )?;
        line(
            f,
            "copies",
            match copies {
                1 => "1: each element is in one thread".into(),
                _ => format!("{copies}: each element is in {copies} threads"),
            },
        )?;
        write!(f, "{:10} tv({}, {tile})", "CuTe", self.cute)?;
        if !self.cute.outer().is_empty() {
            let reason = "its own thread-value layouts only add, and these bases need an XOR";
            write!(f, "\n{:10} CuTe has no such copy or MMA: {reason}", "")?;
        }
        f.write_str(&self.in_triton.lines(10))
    }
}
