//! Layouts that are linear over XOR, the way round that Triton states them: from the hardware's
//! numbers to a coordinate.

use std::fmt;

use serde::{Serialize, Serializer};

use super::index::{coordinate_of, index_of};
use super::xor::Span;
use super::{Chain, Error, IntTuple};

/// A number by which the hardware tells places apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input {
    /// Which of a thread's values.
    Register,
    /// Which thread of a warp.
    Lane,
    /// Which warp of a block.
    Warp,
    /// Which slot of shared memory.
    Offset,
    /// Which lane of tensor memory.
    Row,
    /// Which slot of that lane.
    Col,
    /// Which block of a cluster.
    Block,
}

impl Input {
    /// Those of a layout over threads.
    pub const DISTRIBUTED: [Self; 4] = [Self::Register, Self::Lane, Self::Warp, Self::Block];

    /// Triton's name for it.
    pub fn name(self) -> &'static str {
        ["register", "lane", "warp", "offset", "row", "col", "block"][self as usize]
    }
}

/// For each bit of each input, a coordinate: its *basis*. A place holds the element at the XOR of
/// the bases of its set bits, so a zero basis makes copies. It displays as Triton prints it.
///
/// ```
/// use tilescope::layout::{Bases, Input};
///
/// let offsets = vec![vec![0, 1], vec![0, 2], vec![1, 2]];
/// let bases = Bases::new(vec![2, 4], [(Input::Offset, offsets), (Input::Block, vec![])])?;
/// assert_eq!(bases.to_chain()?.to_string(), "Sw<1,1,1> o 0 o (2,4):(4,1)");
/// assert_eq!(Bases::of_chain(&bases.to_chain()?), Some(bases));
/// # Ok::<(), tilescope::layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bases {
    shape: Vec<i64>,
    inputs: Vec<(Input, Vec<Vec<i64>>)>,
}

/// The most bits that all the inputs, or all the axes, have together.
const MAX_BITS: usize = 40;

impl Bases {
    /// These bases over a tile of `shape`, whose sizes are powers of two.
    pub fn new(
        shape: Vec<i64>,
        inputs: impl IntoIterator<Item = (Input, Vec<Vec<i64>>)>,
    ) -> Result<Self, Error> {
        let mut bases = Self { shape, inputs: inputs.into_iter().collect() };
        bases.inputs.sort_by_key(|&(input, _)| input);
        let (shape, size) = (&bases.shape, IntTuple::from(&bases.shape[..]));
        let is_inside = |basis: &Vec<i64>| {
            basis.len() == shape.len()
                && basis.iter().zip(shape).all(|(at, &n)| (0..n).contains(at))
        };
        let outside = bases.all().find(|(_, basis)| !is_inside(basis));
        let problem = if shape.is_empty() || shape.iter().any(|&n| n < 1 || n.count_ones() > 1) {
            format!("each size must be a power of two, and the shape is {size}")
        } else if let Some((input, basis)) = outside {
            format!("the {} basis {basis:?} lies outside the shape {size}", input.name())
        } else if bases.all().count().max(bits_of(shape)) > MAX_BITS {
            format!("there are more elements or places than the limit of 2^{MAX_BITS}")
        } else {
            return Ok(bases);
        };
        Err(Error::Bases(problem))
    }

    /// The least shape that holds all of `bases`.
    pub fn cover<'a>(rank: usize, bases: impl IntoIterator<Item = &'a Vec<i64>>) -> Vec<i64> {
        let mut cover = vec![1; rank];
        for basis in bases {
            for (size, &at) in cover.iter_mut().zip(basis) {
                let above = (at.clamp(0, 1 << 60).cast_unsigned() + 1).next_power_of_two();
                *size = above.cast_signed().max(*size);
            }
        }
        cover
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    /// Each input that it has, with its bases.
    pub fn inputs(&self) -> impl Iterator<Item = (Input, &[Vec<i64>])> {
        self.inputs.iter().map(|(input, bases)| (*input, &bases[..]))
    }

    /// Whether it has this input, even with no bits.
    pub fn has(&self, input: Input) -> bool {
        self.inputs().any(|(own, _)| own == input)
    }

    /// The bases of one input, lowest bit first.
    pub fn of(&self, input: Input) -> &[Vec<i64>] {
        self.inputs().find(|&(own, _)| own == input).map_or(&[], |(_, bases)| bases)
    }

    /// Every basis, with its input.
    pub fn all(&self) -> impl Iterator<Item = (Input, &Vec<i64>)> {
        self.inputs().flat_map(|(input, bases)| bases.iter().map(move |basis| (input, basis)))
    }

    /// The bases of these inputs in turn, as indices with the first axis fastest. Those XOR as the
    /// coordinates do.
    pub fn indices(&self, inputs: &[Input]) -> Vec<i64> {
        let bases = inputs.iter().flat_map(|&input| self.of(input));
        bases.map(|basis| index_of(basis, &self.shape)).collect()
    }

    /// How many different elements these inputs reach.
    pub fn reach(&self, inputs: &[Input]) -> i64 {
        1 << Span::rank(self.indices(inputs))
    }

    /// Whether some place holds each element.
    pub fn is_onto(&self) -> bool {
        let inputs: Vec<_> = self.inputs().map(|(input, _)| input).collect();
        self.reach(&inputs) == self.shape.iter().product::<i64>()
    }

    /// From each coordinate of the first block's part to its offset. Of several offsets that hold
    /// one element, it gives the one that the earliest bases make.
    pub fn to_chain(&self) -> Result<Chain, Error> {
        self.addresses(&[(Input::Offset, 1)])
    }

    /// The same for a memory that several inputs address, each with the step of its lowest bit.
    pub(crate) fn addresses(&self, inputs: &[(Input, i64)]) -> Result<Chain, Error> {
        let part = Self::cover(self.shape.len(), inputs.iter().flat_map(|&(it, _)| self.of(it)));
        let mut span = Span::default();
        for &(input, step) in inputs {
            for (bit, basis) in self.of(input).iter().enumerate() {
                span.insert(index_of(basis, &part), super::in_range(i128::from(step) << bit)?);
            }
        }
        let mut index = 1;
        let mut address = |_| {
            let [rest, address] = span.reduce(index);
            index *= 2;
            (rest == 0).then_some(address)
        };
        let axes = part.iter().map(|size| (0..size.ilog2()).map(&mut address).collect());
        let columns: Option<Vec<Vec<_>>> = axes.collect();
        Chain::of_xor_columns(&columns.ok_or_else(|| {
            Error::Bases("the elements in one block's memory do not make a whole tile".into())
        })?)
    }

    /// The offset bases of `chain`, if it is linear over XOR and its offsets are 0, 1, 2, … once each.
    ///
    /// Law: [`to_chain`](Self::to_chain) of the result has the same offsets.
    pub fn of_chain(chain: &Chain) -> Option<Self> {
        let (columns, mut span) = (chain.xor_columns()?.concat(), Span::default());
        for (bit, &column) in columns.iter().enumerate() {
            span.insert(column, 1 << bit);
        }
        let basis = |bit: usize| match span.reduce(1_i64 << bit) {
            [0, index] => Some(coordinate_of(index, chain.extent()).collect()),
            _ => None,
        };
        let offsets = (0..columns.len()).map(basis).collect::<Option<_>>()?;
        Self::new(chain.extent().into(), [(Input::Offset, offsets), (Input::Block, vec![])]).ok()
    }
}

fn bits_of(shape: &[i64]) -> usize {
    shape.iter().map(|size| size.ilog2() as usize).sum()
}

/// Each input's name, with its list of coordinates.
impl Serialize for Bases {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.inputs().map(|(input, bases)| (input.name(), bases)))
    }
}

impl fmt::Display for Bases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, bases) in self.inputs().map(|(input, bases)| (input.name(), bases)) {
            if bases.is_empty() {
                writeln!(f, " - {name} is a size 1 dimension")?;
            }
            for (bit, basis) in bases.iter().enumerate() {
                let (mark, basis) = (if bit == 0 { '-' } else { ' ' }, format!("{basis:?}"));
                writeln!(f, " {mark} {name}={} -> ({})", 1_i64 << bit, &basis[1..basis.len() - 1])?;
            }
        }
        let axes = self.shape.iter().enumerate().map(|(axis, n)| format!("dim{axis} (size {n})"));
        write!(f, "where out dims are: [{}]", axes.collect::<Vec<_>>().join(", "))
    }
}
