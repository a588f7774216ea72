//! Matrix multiply-accumulate instructions, and tiles of them.

use std::sync::Arc;

use super::operand::index_of_thread;
use super::partition::{part, spread};
use super::{Error, Operand, Role, Scaling, Sparsity};
use crate::gpu::{Archs, Instruction, Major, Space};
use crate::layout::{Chain, Coordinate, Grouping, Layout, Tiler};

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
            (Instruction::Plain, _) => Space::Registers,
            (_, Role::A) => self.a_in.unwrap_or(Space::Shared),
            (_, Role::B) => Space::Shared,
            (Instruction::Tcgen05, _) => Space::Tensor,
            _ => Space::Registers,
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
    /// Its metadata, if A is sparse.
    pub sparsity: Option<Sparsity>,
    /// Its scale factors, if it is block-scaled.
    pub scaling: Option<Scaling>,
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
                let atom =
                    Self { shape, threads, layouts, bits, facts, sparsity: None, scaling: None };
                Role::ALL.into_iter().try_for_each(|role| atom.operand(role).map(drop))?;
                return Ok(atom);
            }
            _ => "an MMA's instruction is plain, wgmma or tcgen05",
        };
        Err(Error::Misfit(problem.into()))
    }

    /// The same with metadata and scale factors, if their layouts fit and their blocks divide K.
    pub fn with(self, sparsity: Option<Sparsity>, scaling: Option<Scaling>) -> Result<Self, Error> {
        if let Some(odd) = sparsity.as_ref().filter(|it| ![2, 4, 8].contains(&it.group)) {
            return Err(Error::Misfit(format!(
                "a sparse A keeps half of each 2, 4 or 8 elements, not of each {}",
                odd.group
            )));
        }
        let atom = Self { sparsity, scaling, ..self };
        for role in atom.roles().filter(|role| role.matrix() != *role) {
            let (block, k) = (atom.k_block(role), atom.shape[2]);
            if block < 2 || k % block != 0 {
                return Err(Error::Misfit(format!(
                    "a value of {role} is for {block} elements along K, which must be 2 or more and divide K = {k}"
                )));
            }
            atom.operand(role)?;
        }
        Ok(atom)
    }

    /// The operands that it has: A and B, any of E, SFA and SFB, and last C.
    pub fn roles(&self) -> impl Iterator<Item = Role> {
        let all = [Role::A, Role::B, Role::E, Role::Sfa, Role::Sfb, Role::C];
        all.into_iter().filter(|&role| self.layout(role).is_ok())
    }

    /// The thread-value layout of an operand, if it has that one.
    pub fn layout(&self, role: Role) -> Result<&Layout, Error> {
        let found = match role {
            Role::A | Role::B | Role::C => Some(&self.layouts[role as usize]),
            Role::E => self.sparsity.as_ref().map(|it| &it.layout),
            _ => self.scaling.as_ref().map(|it| &it.layouts[role.matrix() as usize]),
        };
        found.ok_or(Error::NoSuchOperand(role))
    }

    /// How many elements along K one stored value of an operand stands for, as CuTe counts: a scale
    /// factor, a byte of metadata, or an element of a sparse A, which is a pair if they are packed.
    pub fn k_block(&self, role: Role) -> i64 {
        match (role, &self.sparsity, &self.scaling) {
            (Role::A, Some(sparsity), _) => (sparsity.group / 2).max(2),
            (Role::E, Some(sparsity), _) => sparsity.group * 2,
            (Role::Sfa | Role::Sfb, _, Some(scaling)) => scaling.vector,
            _ => 1,
        }
    }

    /// The bits that an element of A or B takes in shared memory. A descriptor reads 32 bytes along
    /// K, or 64 of B if A is sparse, so the 4- and 6-bit types of the F8F6F4 kinds take a byte each.
    pub fn stored_bits(&self) -> Option<u32> {
        let along_k = if self.sparsity.is_some() { 512 } else { 256 };
        (along_k % self.shape[2] == 0).then(|| (along_k / self.shape[2]) as u32)
    }

    /// Refuses the operands whose fragments do not follow from their layouts alone.
    pub(crate) fn check_has_fragment(&self, role: Role) -> Result<(), Error> {
        let what = if self.k_block(role) > 1 || role != role.matrix() {
            format!("{role} of a sparse or block-scaled MMA")
        } else if self.facts.space(role) == Space::Shared && self.stored_bits().is_none() {
            format!("{role} of an MMA with K = {}", self.shape[2])
        } else {
            return Ok(());
        };
        Err(Error::Misfit(format!("tilescope does not compute the fragment of {what}")))
    }

    /// The rows of A or B that one descriptor covers. Two CTAs take half each.
    pub fn block_rows(&self, role: Role) -> i64 {
        let ctas =
            if self.facts.instruction == Instruction::Tcgen05 { self.threads.size() } else { 1 };
        (self.shape[role.axes()[0]] / ctas).max(1)
    }

    /// One of its operands.
    pub fn operand(&self, role: Role) -> Result<Operand, Error> {
        self.named(role, self.layout(role)?.clone(), self.shape)?.numbered(&self.threads)
    }

    fn named(&self, role: Role, layout: Layout, shape: [i64; 3]) -> Result<Operand, Error> {
        let axes = role.axes().map(|axis| ["M", "N", "K"][axis]);
        let mut operand = Operand::new(layout, role.axes().map(|axis| shape[axis]))?;
        (operand.archs, operand.mma) = (self.facts.archs, Some((role, Arc::new(self.clone()))));
        // Metadata and scale factors come in bytes.
        let bits = self.bits.map(|bits| bits.get(role as usize).copied().unwrap_or(8));
        Ok(operand.called(role.name(), axes, bits))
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
        tiled
            .atom
            .roles()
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

    /// One of its operands.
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
        let mut threads = atom.compose(self.atom.layout(role)?)?.into_modes();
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
