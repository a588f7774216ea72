//! Fragments, which are what a thread holds of an MMA's operand, and the copies that fill them.

use super::{CopyAtom, Error, MmaAtom, Role, TiledCopy, TiledMma};
use crate::gpu::Space;
use crate::layout::{Grouping, IntTuple, Layout, Mode, Tiler, ceil_div};

/// A descriptor counts addresses in units of 16 bytes.
const DESCRIPTOR_BITS: i64 = 128;

impl MmaAtom {
    /// CuTe's `make_fragment_A`, `_B` and `_C`, from one thread's part of the operand.
    ///
    /// An operand in shared memory has one descriptor an instruction, and the offsets are theirs.
    pub fn fragment(&self, role: Role, part: &Layout) -> Result<Layout, Error> {
        self.check_has_fragment(role)?;
        let (given, values) =
            (part.modes()[0].size(), self.layouts[role as usize].modes()[1].size());
        if given != values {
            return Err(Error::Misfit(format!(
                "one instruction takes {values} values of {role:?} from a thread, and mode 0 of {part} has {given}; use the result of partition_{role:?}"
            )));
        }
        match (self.facts.space(role), self.stored_bits()) {
            (Space::Registers, _) if role == Role::C => Ok(Layout::compact(&part.shape())?),
            (Space::Registers, _) => Ok(part.fragment_like()?),
            (Space::Shared, Some(bits)) => {
                let mut modes = part.upcast(ceil_div(DESCRIPTOR_BITS, bits.into()))?.into_modes();
                modes[0] = Layout::leaf(1, 0)?;
                Ok(Layout::tuple(modes)?)
            }
            _ => Err(Error::Misfit(format!(
                "this MMA keeps {role:?} in tensor memory, whose layouts tilescope does not compute; partition_shape_{role:?} gives the fragment's shape"
            ))),
        }
    }
}

impl TiledMma {
    /// The shape of any thread's part of an operand of this shape.
    pub fn partition_shape(&self, role: Role, shape: &IntTuple) -> Result<IntTuple, Error> {
        Ok(self.partition(role, 0, &Layout::compact(shape)?.into())?.inner().shape())
    }

    /// The same as the DSL gives it: the repeats along an axis are one number, whatever the
    /// permutation, and are never rounded up.
    pub fn flat_partition_shape(&self, role: Role, shape: &IntTuple) -> Result<IntTuple, Error> {
        let mut modes = self.partition_shape(role, shape)?.items().to_vec();
        let whole = Layout::compact(shape)?;
        for ((axis, given), repeats) in
            role.axes().into_iter().zip(whole.modes()).zip(&mut modes[1..])
        {
            let covered = self.atom().shape[axis] * self.threads().modes()[axis + 1].size();
            if given.size() % covered != 0 {
                return Err(Error::Misfit(format!(
                    "the atoms cover {covered} at a time, and the size {} is not a multiple of that",
                    given.size()
                )));
            }
            *repeats = (given.size() / covered).into();
        }
        Ok(IntTuple::Tuple(modes))
    }
}

impl TiledCopy {
    /// CuTe's `make_tiled_copy_C_atom`: one instruction's worth of each thread's accumulators.
    pub fn of_accumulators(atom: CopyAtom, mma: &TiledMma) -> Result<Self, Error> {
        let whole = Self::like(atom, &mma.operand(Role::C)?)?;
        let (atom, held) = (whole.atom().clone(), whole.reference());
        let first = [held.modes()[0].size(), atom.layouts[0].modes()[1].size()];
        if first[1] > held.modes()[1].size() {
            return Err(Error::Misfit(format!(
                "the instruction takes {} values from a thread, and the MMA's tile gives a thread {} of C",
                first[1],
                held.modes()[1].size()
            )));
        }
        let indices = held.compose(&Layout::compact(&first.into())?)?;
        Self::touching(atom, &indices, &mma.shape()[..2])
    }

    /// CuTe's `make_cotiled_copy`. Law: in a tensor of layout `data`, each thread's values are at
    /// the offsets that the thread-value layout `offsets` gives.
    pub fn cotiled(atom: CopyAtom, offsets: &Layout, data: &Layout) -> Result<Self, Error> {
        let indices = data.left_inverse()?.compose(offsets)?;
        if indices.cosize() > data.size()
            || data.compose(&indices)?.coalesce()? != offsets.coalesce()?
        {
            return Err(Error::Misfit(format!("{offsets} has offsets that {data} does not have")));
        }
        let sizes: Vec<_> = data.modes().iter().map(Layout::size).collect();
        Self::touching(atom, &indices, &sizes)
    }

    /// The copy of `indices`, a thread-value layout into a tensor of `sizes`. Its tiler has just the
    /// rows and columns that those touch.
    fn touching(atom: CopyAtom, indices: &Layout, sizes: &[i64]) -> Result<Self, Error> {
        let along = |axis| {
            let strides: IntTuple = (0..sizes.len()).map(|k| i64::from(k == axis)).collect();
            Layout::new(sizes, strides)?.compose(indices)?.filter()
        };
        let tiler = (0..sizes.len()).map(along).collect::<Result<Vec<_>, _>>()?;
        let tile = Layout::compact(&sizes.into())?
            .compose_by(&Tiler::ByMode(tiler.iter().cloned().map(Tiler::from).collect()))?;
        Self::with_layout(atom, tile.left_inverse()?.compose(indices)?, tiler)
    }

    /// CuTe's `retile_S` and `retile_D`. Law: the same offsets as `fragment`, regrouped so that mode 0
    /// has the values that a thread copies from one tile.
    pub fn retile(&self, fragment: &Layout) -> Result<Layout, Error> {
        let values = fragment.modes()[0].size();
        let sizes: IntTuple = self.tiler().iter().map(Layout::size).collect();
        let holders = self.reference().right_inverse()?.compose(&Layout::compact(&sizes)?)?;
        // The copy's tile spans one or more of the fragment's mode 0 along each axis.
        let per_step = self.reference().modes()[0].size().saturating_mul(values);
        let steps = holders.modes().iter().map(|axis| in_steps_of(per_step, axis));
        let steps = Layout::tuple(steps.collect::<Result<_, _>>()?)?;
        let block: IntTuple =
            std::iter::once(values).chain(steps.modes().iter().map(Layout::size)).collect();
        let per_atom = Layout::leaf(self.atom().layouts[2].modes()[1].size(), 1)?;
        let order = Layout::leaf(values, 1)?
            .product(&steps.right_inverse()?.into(), Grouping::Logical)?
            .divide(&per_atom.into(), Grouping::Zipped)?;
        let blocks = fragment.divide(&Tiler::of_shape(&block)?, Grouping::Zipped)?;
        let mut modes = blocks.modes()[1].modes().to_vec();
        modes[0] = blocks.modes()[0].compose(&order)?;
        let retiled = Layout::tuple(modes)?;
        if retiled.size() != fragment.size() {
            return Err(Error::Misfit(format!(
                "the fragment {fragment} is not a whole number of this copy's tiles, each of which takes {} values from a thread",
                order.size()
            )));
        }
        Ok(retiled)
    }
}

/// The modes of `layout` that reach `step` or beyond, counted in steps.
fn in_steps_of(step: i64, layout: &Layout) -> Result<Layout, Error> {
    let coarse = |Mode { size, stride }| Mode {
        size: ceil_div(size, ceil_div(step, stride.max(1))),
        stride: ceil_div(stride, step),
    };
    Ok(Layout::flat(&layout.leaves().into_iter().map(coarse).collect::<Vec<_>>())?)
}
