use std::ops::{Index, IndexMut};

use ndarray::{
    Array, ArrayD, ArrayRef, ArrayView, ArrayViewMut, CowArray, Dimension, ShapeBuilder,
    StrideShape,
};

use crate::layout::{self, Chain, Error, Layout, MAX_TABLE, relayout};

/// Memory and the layout of the tensor in it. It is indexed by coordinate, and like a slice it
/// panics outside its extent.
///
/// ```
/// use tilescope::{harness::Tensor, ndarray::{Ix2, array}};
///
/// let mut columns = Tensor::from_array("(2,3):(1,2)".parse()?, &array![[1, 2, 3], [4, 5, 6]])?;
/// columns[[0, 1]] = 9;
/// assert_eq!(columns.slots, [1, 4, 9, 5, 3, 6]);
/// assert_eq!(columns.view::<Ix2>()?, array![[1, 9, 3], [4, 5, 6]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tensor<T> {
    /// Where each element lies.
    pub layout: Chain,
    /// One value for each of the layout's [slots](Chain::slots), unused ones too.
    pub slots: Vec<T>,
}

impl<T: Copy> Tensor<T> {
    /// Takes each slot's value from `fill`.
    pub fn new(layout: Chain, fill: impl FnMut() -> T) -> Result<Self, Error> {
        let slots = layout.slots()?;
        let len = match slots.end.saturating_sub(slots.start).max(layout.size()) {
            ..=MAX_TABLE => slots.count(),
            len => return Err(Error::TooManyElements(len)),
        };
        let mut slots = layout::reserved(len)?;
        slots.extend(std::iter::repeat_with(fill).take(len));
        Ok(Self { layout, slots })
    }

    /// The elements by coordinate, each looked up at its offset.
    pub fn to_array(&self) -> Result<ArrayD<T>, Error> {
        let start = self.layout.first_slot()?;
        Ok(self.layout.offsets()?.mapv(|offset| self.slots[(offset - start) as usize]))
    }
}

impl<T: Copy + Default + Send + Sync> Tensor<T> {
    /// The elements of `array`, with the type's default in unused slots.
    pub fn from_array<D: Dimension>(layout: Chain, array: &ArrayRef<T, D>) -> Result<Self, Error> {
        let mut tensor = Self::new(layout, T::default)?;
        let extent: Vec<_> = array.shape().iter().map(|&size| size as i64).collect();
        let rows = array.as_standard_layout();
        let (elements, from) =
            (rows.as_slice().expect("it is row-major"), Layout::row_major(&extent[..].into())?);
        relayout(elements, &from.into(), &mut tensor.slots, &tensor.layout)?;
        Ok(tensor)
    }

    /// The elements as an array. It is the tensor's own memory if each axis has one stride, and a
    /// packed copy otherwise.
    pub fn view<D: Dimension>(&self) -> Result<CowArray<'_, T, D>, Error> {
        let mut workspace = Vec::new();
        let (shape, lowest) = self.place(&mut workspace, false)?;
        Ok(match lowest {
            Some(lowest) => ArrayView::from_shape(shape, &self.slots[lowest..]).map(CowArray::from),
            None => Array::from_shape_vec(shape, workspace).map(CowArray::from),
        }
        .expect("the slots hold the layout"))
    }

    /// [`view`](Self::view) with any copy in `workspace`, so that a timed loop allocates only once.
    pub fn view_in<'a, D: Dimension>(
        &'a self,
        workspace: &'a mut Vec<T>,
    ) -> Result<ArrayView<'a, T, D>, Error> {
        let (shape, lowest) = self.place(workspace, false)?;
        let slots = lowest.map_or(&workspace[..], |lowest| &self.slots[lowest..]);
        Ok(ArrayView::from_shape(shape, slots).expect("the slots hold the layout"))
    }

    /// Lets `change` work on the elements as an array. Any copy in `workspace` is written back.
    pub fn update_in<D: Dimension>(
        &mut self,
        workspace: &mut Vec<T>,
        change: impl FnOnce(ArrayViewMut<'_, T, D>),
    ) -> Result<(), Error> {
        let (shape, lowest) = self.place(workspace, true)?;
        let slots = lowest.map_or(&mut workspace[..], |lowest| &mut self.slots[lowest..]);
        change(ArrayViewMut::from_shape(shape, slots).expect("the slots hold the layout"));
        match lowest {
            Some(_) => Ok(()),
            None => relayout(workspace, &self.layout.packed(1)?, &mut self.slots, &self.layout),
        }
    }

    /// The elements as ndarray describes them, and the slot of the lowest; or, with no such slot, as
    /// they have been copied to `workspace`.
    fn place<D: Dimension>(
        &self,
        workspace: &mut Vec<T>,
        is_written: bool,
    ) -> Result<(StrideShape<D>, Option<usize>), Error> {
        let (layout, extent) = (&self.layout, self.layout.extent());
        let given = D::NDIM.unwrap_or(extent.len());
        if given != extent.len() {
            return Err(Error::WrongRank { expected: extent.len(), given });
        }
        // ndarray keeps a negative stride in an unsigned number, too.
        let dimension = |numbers: &[i64]| {
            let mut dimension = D::zeros(given);
            (0..given).for_each(|axis| dimension[axis] = numbers[axis] as usize);
            dimension
        };
        if let Some(strides) =
            layout.plain_strides().filter(|_| !is_written || layout.strides_nest())
        {
            let lowest = (layout.lowest()? - layout.first_slot()?) as usize;
            return Ok((dimension(extent).strides(dimension(&strides)), Some(lowest)));
        } else if workspace.len() != layout.size() as usize {
            *workspace = layout::zeros(layout.size() as usize)?;
        }
        // With its axes in the same order in memory, the copy is made of the longest runs.
        let packed = layout.packed(1)?;
        let strides = dimension(&packed.inner().stride().leaves());
        relayout(&self.slots, layout, workspace, &packed)?;
        Ok((dimension(extent).strides(strides), None))
    }
}

#[track_caller]
fn slot<const N: usize>(layout: &Chain, coordinate: [usize; N]) -> usize {
    let offset = layout.offset(&coordinate.map(|place| place as i64));
    match offset.and_then(|offset| Ok(offset - layout.first_slot()?)) {
        Ok(slot) => slot as usize,
        Err(error) => panic!("{error}"),
    }
}

impl<T, const N: usize> Index<[usize; N]> for Tensor<T> {
    type Output = T;

    fn index(&self, coordinate: [usize; N]) -> &T {
        &self.slots[slot(&self.layout, coordinate)]
    }
}

impl<T, const N: usize> IndexMut<[usize; N]> for Tensor<T> {
    fn index_mut(&mut self, coordinate: [usize; N]) -> &mut T {
        &mut self.slots[slot(&self.layout, coordinate)]
    }
}
