//! Matrix multiply-accumulate instructions, and tiles of them.

use std::sync::Arc;

use super::operand::index_of_thread;
use super::partition::{part, spread};
use super::{Error, Operand};
use crate::gpu::{Archs, Instruction, Major, Space};
use crate::layout::{Chain, Coordinate, Grouping, Layout, Tiler};

/// One of the three matrices of C += A·B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// M×K
    A,
    /// N×K
    B,
    /// M×N
    C,
}

impl Role {
    /// In order.
    pub const ALL: [Role; 3] = [Role::A, Role::B, Role::C];

    /// Its two axes among M, N and K.
    pub(super) fn axes(self) -> [usize; 2] {
        [[0, 2], [1, 2], [0, 1]][self as usize]
    }
}

/// What an MMA's layouts do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MmaFacts {
    /// The architectures that have it.
    pub archs: Archs,
    /// `Wgmma` or `Tcgen05`; or `Plain`, if all its operands are in registers.
    pub instruction: Instruction,
    /// Where A lies, if not where B does.
    pub a_in: Option<Space>,
    /// The major modes of A and B, if they are fixed.
    pub majors: [Option<Major>; 2],
}

impl MmaFacts {
    /// Where the instruction takes an operand from.
    pub fn space(self, role: Role) -> Space {
        match (self.instruction, role) {
            (Instruction::Tcgen05, Role::C) => Space::Tensor,
            (Instruction::Plain, _) | (_, Role::C) => Space::Registers,
            (_, Role::A) => self.a_in.unwrap_or(Space::Shared),
            (_, Role::B) => Space::Shared,
        }
    }
}

impl Default for MmaFacts {
    fn default() -> Self {
        Self { archs: Archs::ANY, instruction: Instruction::Plain, a_in: None, majors: [None; 2] }
    }
}

/// One instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MmaAtom {
    /// M, N and K.
    pub shape: [i64; 3],
    /// From its threads to their lanes.
    pub threads: Layout,
    /// The thread-value layouts of A, B and C.
    pub layouts: [Layout; 3],
    /// The width of the elements of A, B and C.
    pub bits: Option<[u32; 3]>,
    /// Its instruction and its GPUs.
    pub facts: MmaFacts,
}

impl MmaAtom {
    /// An atom of this M, N and K, if each of `layouts` deals its matrix out to `threads`.
    pub fn new(
        shape: [i64; 3],
        threads: Layout,
        layouts: [Layout; 3],
        bits: Option<[u32; 3]>,
        facts: MmaFacts,
    ) -> Result<Self, Error> {
        let problem = match facts.instruction {
            _ if bits.is_some_and(|bits| bits.contains(&0)) => "an element needs at least one bit",
            Instruction::Plain if facts.a_in.is_some() || facts.majors != [None; 2] => {
                "an MMA takes `A_in` and `major` only with `instruction = wgmma` or `tcgen05`"
            }
            Instruction::Plain | Instruction::Wgmma | Instruction::Tcgen05 => {
                let atom = Self { shape, threads, layouts, bits, facts };
                Role::ALL.into_iter().try_for_each(|role| atom.operand(role).map(drop))?;
                return Ok(atom);
            }
            _ => "an MMA's instruction is plain, wgmma or tcgen05",
        };
        Err(Error::Misfit(problem.into()))
    }

    /// The bits that an element of A or B takes in shared memory. A descriptor reads 32 bytes along
    /// K, so the 4- and 6-bit types of the F8F6F4 kinds take a byte each.
    pub fn stored_bits(&self) -> Option<u32> {
        (256 % self.shape[2] == 0).then(|| (256 / self.shape[2]) as u32)
    }

    /// The rows of A or B that one descriptor covers. Two CTAs take half each.
    pub fn block_rows(&self, role: Role) -> i64 {
        let ctas =
            if self.facts.instruction == Instruction::Tcgen05 { self.threads.size() } else { 1 };
        (self.shape[role.axes()[0]] / ctas).max(1)
    }

    /// One of its matrices.
    pub fn operand(&self, role: Role) -> Result<Operand, Error> {
        self.named(role, self.layouts[role as usize].clone(), self.shape)?.numbered(&self.threads)
    }

    fn named(&self, role: Role, layout: Layout, shape: [i64; 3]) -> Result<Operand, Error> {
        let (name, axes) =
            (["A", "B", "C"][role as usize], role.axes().map(|axis| ["M", "N", "K"][axis]));
        let mut operand = Operand::new(layout, role.axes().map(|axis| shape[axis]))?;
        (operand.archs, operand.mma) = (self.facts.archs, Some((role, Arc::new(self.clone()))));
        Ok(operand.called(name, axes, self.bits.map(|bits| bits[role as usize])))
    }
}

/// Copies of an atom over more threads, repeated over more values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TiledMma {
    atom: MmaAtom,
    /// From (thread of the atom, m, n, k) to a thread's number.
    threads: Layout,
    /// For each of M, N and K, from the threads' order to the tile's.
    permutation: [Layout; 3],
}

impl TiledMma {
    /// CuTe's `make_tiled_mma`. `atoms` numbers the copies along M, N and K, and a permutation that
    /// is absent is just large enough for them.
    pub fn new(
        atom: MmaAtom,
        atoms: &Layout,
        permutation: [Option<Layout>; 3],
    ) -> Result<Self, Error> {
        let threads =
            atom.threads.product(&atoms.padded(3)?.into_owned().into(), Grouping::Tiled)?;
        Self::with_threads(atom, threads, permutation)
    }

    /// The same from a printed `ThrLayoutVMNK`.
    pub fn with_threads(
        atom: MmaAtom,
        threads: Layout,
        permutation: [Option<Layout>; 3],
    ) -> Result<Self, Error> {
        if threads.rank() != 4 || threads.modes()[0].size() != atom.threads.size() {
            return Err(Error::Misfit(format!(
                "the thread layout {threads} must have four modes: the atom's {} threads, then its copies along M, N and K",
                atom.threads.size()
            )));
        }
        let mut whole = Vec::new();
        for (axis, given) in permutation.into_iter().enumerate() {
            let covered =
                Layout::compact(&[atom.shape[axis], threads.modes()[axis + 1].size()].into())?
                    .size();
            let order = given.map_or_else(|| Layout::leaf(covered, 1), Ok)?;
            if order.size() % covered != 0 || order.right_inverse()?.size() != order.size() {
                let name = ["M", "N", "K"][axis];
                return Err(Error::Misfit(format!(
                    "along {name} the atoms cover {covered}, so the tile must be a multiple of that, or a permutation of one, and {order} is not"
                )));
            }
            whole.push(order);
        }
        let tiled = Self { atom, threads, permutation: whole.try_into().expect("three axes") };
        Role::ALL
            .into_iter()
            .try_for_each(|role| tiled.atom.operand(role).and(tiled.operand(role)).map(drop))?;
        Ok(tiled)
    }

    /// The instruction.
    pub fn atom(&self) -> &MmaAtom {
        &self.atom
    }

    /// From (thread of the atom, m, n, k) to a thread's number.
    pub fn threads(&self) -> &Layout {
        &self.threads
    }

    /// For each of M, N and K, from the threads' order to the tile's.
    pub fn permutation(&self) -> &[Layout; 3] {
        &self.permutation
    }

    /// M, N and K.
    pub fn shape(&self) -> [i64; 3] {
        self.permutation.each_ref().map(Layout::size)
    }

    /// One of its matrices.
    pub fn operand(&self, role: Role) -> Result<Operand, Error> {
        let tile = Layout::compact(&role.axes().map(|axis| self.shape()[axis]).into())?;
        let mut operand = self.atom.named(role, self.deal(role, &tile)?, self.shape())?;
        operand.orders = Some(role.axes().map(|axis| self.permutation[axis].clone()).into());
        Ok(operand.numbered(&self.threads)?.in_thread_order())
    }

    /// A thread's part of `chain`: the atom's values, then the repeats along each axis.
    pub fn partition(&self, role: Role, thread: i64, chain: &Chain) -> Result<Chain, Error> {
        part(chain, |layout| {
            let dealt = self.deal(role, layout)?;
            let values =
                Coordinate::ByMode(vec![Coordinate::All, spread(&dealt.modes()[1].modes()[1])]);
            Ok((
                dealt,
                Coordinate::ByMode(vec![
                    Coordinate::At(index_of_thread(&self.threads, thread)?),
                    values,
                ]),
            ))
        })
    }

    /// `layout` as ((thread of the atom, m, n, k), (value of the atom, repeats)).
    ///
    /// Along an axis, an element lies at P(x + atom · (copy + copies · repeat)), where x is its place
    /// in the atom and P the permutation.
    fn deal(&self, role: Role, layout: &Layout) -> Result<Layout, Error> {
        let axes = role.axes();
        let copies = |axis: usize| self.threads.modes()[axis + 1].size();
        let halves = |layout: &Layout, sizes: [i64; 2]| -> Result<[Layout; 2], Error> {
            Ok(layout
                .divide(&Tiler::of_shape(&sizes.into())?, Grouping::Zipped)?
                .into_modes()
                .try_into()
                .expect("a tile and its rest"))
        };
        let orders = Tiler::ByMode(axes.map(|axis| self.permutation[axis].clone().into()).into());
        let [atom, atoms] = halves(
            &layout.divide(&orders, Grouping::Logical)?,
            axes.map(|axis| self.atom.shape[axis]),
        )?;
        let [own_copies, repeats] = halves(&atoms, axes.map(copies))?;
        let mut threads = atom.compose(&self.atom.layouts[role as usize])?.into_modes();
        let values = threads.split_off(1);
        for axis in 0..3 {
            // Copies along the axis that this matrix lacks all hold the same elements.
            let own = axes.iter().position(|&own| own == axis);
            threads.push(own.map_or_else(
                || Layout::leaf(copies(axis), 0),
                |own| Ok(own_copies.modes()[own].clone()),
            )?);
        }
        Ok(Layout::tuple(vec![
            Layout::tuple(threads)?,
            Layout::tuple([values, vec![repeats]].concat())?,
        ])?)
    }
}
