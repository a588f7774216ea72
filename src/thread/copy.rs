//! Copy instructions, and tiles of them.

use super::partition::{part, spread};
use super::tensor_memory::matrix_indices;
use super::{Error, Operand};
use crate::gpu::{Archs, Direction, Instruction};
use crate::layout::{Chain, Coordinate, Grouping, IntTuple, Layout, Tiler};

/// One end of a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What each thread reads.
    Source,
    /// What each thread writes.
    Destination,
}

impl Side {
    /// In order.
    pub const ALL: [Side; 2] = [Side::Source, Side::Destination];

    /// The end at which a tile lies, if it is read or written.
    pub fn of(direction: Direction) -> Self {
        Self::ALL[direction as usize]
    }

    fn name(self) -> &'static str {
        ["S", "D"][self as usize]
    }
}

/// What a copy's layouts do not show. Each field is the [`CopyAtom`]'s of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the atom's fields say what they are")]
pub struct CopyFacts {
    pub element_bits: Option<u32>,
    pub usual_bits: [u32; 2],
    pub widest: Option<u32>,
    pub instruction: Instruction,
    pub archs: Archs,
}

impl Default for CopyFacts {
    fn default() -> Self {
        let (instruction, archs) = (Instruction::Plain, Archs::ANY);
        Self { element_bits: None, usual_bits: [8, 128], widest: None, instruction, archs }
    }
}

/// One instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyAtom {
    /// From its threads to their lanes.
    pub threads: Layout,
    /// The thread-value layouts of its source, its destination, and the one of them that a tiled
    /// copy's layout describes.
    pub layouts: [Layout; 3],
    /// The width of the elements that those count. `None` is a bare instruction, which counts bits.
    pub element_bits: Option<u32>,
    /// The width of the elements to draw a bare instruction in, and of a line of its memory.
    pub usual_bits: [u32; 2],
    /// If it vectorizes by itself: the most bits that it moves at once.
    pub widest: Option<u32>,
    /// What it is in PTX.
    pub instruction: Instruction,
    /// The architectures that have it.
    pub archs: Archs,
    /// If one end is tensor memory: from a bit that it moves to that bit's place there.
    pub addresses: Option<Layout>,
}

impl CopyAtom {
    /// An atom whose `layouts` are its source, its destination and its reference, if each has a mode
    /// of threads and a mode of values.
    pub fn new(threads: Layout, layouts: [Layout; 3], facts: CopyFacts) -> Result<Self, Error> {
        let CopyFacts { element_bits, usual_bits, widest, instruction, archs } = facts;
        if let Some(odd) = layouts.iter().find(|layout| layout.rank() != 2) {
            return Err(Error::NotThreadsAndValues(odd.clone()));
        } else if usual_bits.contains(&0) || [element_bits, widest].contains(&Some(0)) {
            return Err(Error::Misfit("an element needs at least one bit".into()));
        } else if instruction.takes_descriptor() {
            let name = instruction.name();
            return Err(Error::Misfit(format!(
                "{name} takes a descriptor, so it has no copy atom"
            )));
        }
        let addresses = None;
        Ok(Self {
            threads,
            layouts,
            element_bits,
            usual_bits,
            widest,
            instruction,
            archs,
            addresses,
        })
    }

    /// CuTe's `Copy_Atom<Op, T>`: the same instruction on elements of `bits`.
    pub fn of_elements(&self, bits: u32) -> Result<Self, Error> {
        let (from, to) = (i64::from(self.element_bits.unwrap_or(1)), i64::from(bits));
        let recast = |layout: &Layout| {
            if self.widest.is_some() || from == to {
                return Ok(layout.clone());
            }
            let layout = layout.downcast(from)?;
            // An element must not be split between threads.
            let whole = layout
                .modes()
                .last()
                .ok_or(crate::layout::Error::EmptyShape)
                .and_then(|values| values.upcast(to));
            whole.and_then(|_| layout.upcast(to)).map_err(|_| {
                let what = match self.instruction {
                    Instruction::TensorCopy => "CuTe's layouts for this instruction do not make",
                    _ => "this instruction does not move",
                };
                Error::Misfit(format!("{what} whole elements of {bits} bits"))
            })
        };
        let [source, destination, reference] = self.layouts.each_ref().map(recast);
        Ok(Self {
            layouts: [source?, destination?, reference?],
            element_bits: Some(bits),
            ..self.clone()
        })
    }

    /// One of its ends, over a tile whose rows are lines of memory. A bare instruction is drawn in
    /// elements of `bits`, or of its usual width.
    pub fn operand(&self, side: Side, bits: Option<u32>) -> Result<Operand, Error> {
        let bits = self.element_bits.or(bits).unwrap_or(self.usual_bits[0]);
        let mut operand = match &self.addresses {
            Some(addresses) if self.instruction == Instruction::TensorCopy => self
                .by_lanes(side, addresses, bits)?
                .called(side.name(), ["lane", "element"], Some(bits)),
            _ => self.by_lines(side, bits)?.called(side.name(), ["line", "element"], Some(bits)),
        };
        (operand.archs, operand.memory) = (self.archs, self.memory(side));
        operand.stated_as(self.layouts[side as usize].clone()).numbered(&self.threads)
    }

    fn by_lines(&self, side: Side, bits: u32) -> Result<Operand, Error> {
        let atom = if self.element_bits.is_some() { self.clone() } else { self.of_elements(bits)? };
        let size = atom.layouts[2].cosize();
        let columns = Some(i64::from(self.usual_bits[1] / bits))
            .filter(|&columns| columns > 0 && size % columns == 0)
            .unwrap_or(size);
        let by_rows = Layout::new([columns, size / columns], [size / columns, 1])?;
        Operand::new(by_rows.compose(&atom.layouts[side as usize])?, [size / columns, columns])
    }
}

/// Copies of an atom over more threads and values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TiledCopy {
    atom: CopyAtom,
    /// The thread-value layout of the atom's reference side.
    reference: Layout,
    /// One layout an axis, from that layout's order to the tile's.
    tiler: Vec<Layout>,
    tensor: Option<IntTuple>,
}

impl TiledCopy {
    /// CuTe's `make_tiled_copy`: each thread of `threads` takes a block arranged as `values`.
    pub fn new(atom: CopyAtom, threads: &Layout, values: &Layout) -> Result<Self, Error> {
        let tile = threads.raked_product(values)?;
        let order = tile.right_inverse()?;
        if order.size() != tile.size() {
            return Err(Error::Misfit(format!(
                "{threads} and {values} must each number their coordinates from 0 without gaps"
            )));
        }
        let reference =
            order.compose(&Layout::compact(&[threads.size(), values.size()].into())?)?;
        let tiler = tile
            .modes()
            .iter()
            .map(|mode| Layout::leaf(mode.size(), 1))
            .collect::<Result<_, _>>()?;
        Self::with_layout(atom, reference, tiler)
    }

    /// CuTe's `make_tiled_copy_A` and its kin: each thread copies what it holds of `operand`.
    pub fn like(atom: CopyAtom, operand: &Operand) -> Result<Self, Error> {
        if operand.threads().cosize() != operand.threads().size() {
            return Err(Error::Misfit(format!(
                "the threads {} leave gaps, so no tiled copy can be made from them",
                operand.threads()
            )));
        }
        let tiler =
            operand.shape().iter().map(|&size| Layout::leaf(size, 1)).collect::<Result<_, _>>()?;
        let atom = CopyAtom { archs: atom.archs.and(operand.archs), ..atom };
        Self::with_layout(atom, operand.layout().clone(), tiler)
    }

    /// CuTe's `make_tiled_copy_S` and `_D`: each thread copies what it holds at one end of this copy.
    pub fn follow(&self, atom: CopyAtom, side: Side) -> Result<Self, Error> {
        let copy = Self::with_layout(atom, self.side(side)?, self.tiler.clone())?;
        Ok(Self { tensor: self.tensor.clone(), ..copy })
    }

    /// The same from a printed `TiledLayout_TV` and `Tiler_MN`.
    pub fn with_layout(
        atom: CopyAtom,
        reference: Layout,
        tiler: Vec<Layout>,
    ) -> Result<Self, Error> {
        if atom.element_bits.is_none() {
            return Err(Error::Misfit(
                "a tiled copy needs the type of its elements: write Copy_Atom<INSTRUCTION, TYPE>"
                    .into(),
            ));
        }
        Operand::new(reference.clone(), [Layout::tuple(tiler.clone())?.size(), 1])?;
        Side::ALL.into_iter().try_for_each(|side| atom.operand(side, None).map(drop))?;
        for ((what, tiled), own) in ["threads", "values a thread"]
            .into_iter()
            .zip(reference.modes())
            .zip(atom.layouts[2].modes())
        {
            if tiled.size() % own.size() != 0 {
                return Err(Error::Misfit(format!(
                    "the instruction takes {} {what}, and the tile has {}, which is not a multiple of that",
                    own.size(),
                    tiled.size()
                )));
            }
        }
        let tiled = Self { atom, reference, tiler, tensor: None };
        Side::ALL.into_iter().try_for_each(|side| tiled.operand(side).map(drop))?;
        Ok(tiled)
    }

    /// The instruction.
    pub fn atom(&self) -> &CopyAtom {
        &self.atom
    }

    /// The thread-value layout of the atom's reference side.
    pub fn reference(&self) -> &Layout {
        &self.reference
    }

    /// One layout an axis, from that layout's order to the tile's.
    pub fn tiler(&self) -> &[Layout] {
        &self.tiler
    }

    /// The shape of the tensor in tensor memory that it was made for, if any.
    pub fn tensor(&self) -> Option<&IntTuple> {
        self.tensor.as_ref()
    }

    /// The same copy, whose operands cover the whole of a tensor of `shape`. Mode 0 of that is nested
    /// only if it is an MMA's block, `(rows, columns)`.
    pub fn made_for(self, shape: IntTuple) -> Result<Self, Error> {
        let whole = Self { tensor: Some(shape), ..self };
        Side::ALL.into_iter().try_for_each(|side| whole.operand(side).map(drop))?;
        Ok(whole)
    }

    /// One of its ends. A tiler with gaps takes its elements from a larger tile, and this is the
    /// first of the [passes](Self::passes) over that. A copy that was made for a tensor has one pass,
    /// over the rows and columns of all of it.
    pub fn operand(&self, side: Side) -> Result<Operand, Error> {
        self.passes_as_operand(side, self.tensor.is_some())
    }

    /// One of its ends, with the values of its first pass or of them all.
    pub(super) fn passes_as_operand(&self, side: Side, has_all: bool) -> Result<Operand, Error> {
        let (indices, shape) = match &self.tensor {
            Some(tensor) => matrix_indices(tensor)?,
            None => self.covered().and_then(|it| Ok((Layout::compact(&it[..].into())?, it)))?,
        };
        let [mut layout, passes] = pair(self.deal(side, &indices)?);
        if has_all {
            let [threads, values] = pair(layout);
            layout = Layout::tuple(vec![threads, Layout::tuple(vec![values, passes])?])?;
        }
        // A tiler of one mode runs down the rows.
        let shape = if shape.len() == 1 { vec![shape[0], 1] } else { shape };
        let mut operand =
            Operand::new(layout, shape)?.called(side.name(), ["M", "N"], self.atom.element_bits);
        (operand.archs, operand.tensor) = (self.atom.archs, self.tensor.clone());
        operand.memory = self.atom.memory(side);
        Ok(operand)
    }

    /// The index in an operand's tile at which each pass starts.
    ///
    /// Law: the passes of the tiler take each element of that tile once.
    pub fn passes(&self) -> Result<Layout, Error> {
        if self.tensor.is_some() {
            return Ok(Layout::leaf(1, 0)?);
        }
        let tile = Layout::compact(&self.covered()?[..].into())?;
        Ok(self.deal(Side::Source, &tile)?.into_modes().swap_remove(1))
    }

    /// The size of each axis of the tiler, with its gaps.
    fn covered(&self) -> Result<Vec<i64>, Error> {
        self.tiler
            .iter()
            .map(|order| Ok(order.size() * order.exact_complement(1)?.size()))
            .collect()
    }

    /// A thread's part of `chain`: its values, then the repeats along each axis.
    pub fn partition(&self, side: Side, thread: i64, chain: &Chain) -> Result<Chain, Error> {
        let threads = Layout::leaf(self.reference.modes()[0].size(), 1)?;
        let own = Coordinate::ByMode(vec![
            Coordinate::At(super::operand::index_of_thread(&threads, thread)?),
            Coordinate::All,
        ]);
        part(chain, |layout| {
            let dealt = self.deal(side, layout)?;
            let repeats = spread(&dealt.modes()[1]);
            Ok((dealt, Coordinate::ByMode(vec![own, repeats])))
        })
    }

    /// One end as (thread, (value of the atom, more values)), in the tiler's order.
    ///
    /// Within each atom's threads and values, it is the reference layout at
    /// `right_inverse(reference) o side`.
    pub fn side(&self, side: Side) -> Result<Layout, Error> {
        let own = &self.atom.layouts[2];
        let per_atom = Tiler::of_shape(&own.modes().iter().map(Layout::size).collect())?;
        let [atom, atoms] = pair(self.reference.divide(&per_atom, Grouping::Zipped)?);
        let [threads, values] =
            pair(atom.compose(&own.right_inverse()?.compose(&self.atom.layouts[side as usize])?)?);
        let [more_threads, more_values] = pair(atoms);
        let threads = Layout::tuple(vec![threads, more_threads])?.coalesce()?;
        let values = Layout::tuple(vec![values.coalesce()?, more_values.coalesce()?])?;
        Ok(Layout::tuple(vec![threads, values])?)
    }

    /// `layout` as ((thread, values), repeats).
    fn deal(&self, side: Side, layout: &Layout) -> Result<Layout, Error> {
        let tiler = Tiler::ByMode(self.tiler.iter().cloned().map(Tiler::from).collect());
        let [tile, repeats] = pair(layout.divide(&tiler, Grouping::Zipped)?);
        Ok(Layout::tuple(vec![tile.compose(&self.side(side)?)?, repeats])?)
    }
}

fn pair(layout: Layout) -> [Layout; 2] {
    layout.into_modes().try_into().expect("two modes")
}
