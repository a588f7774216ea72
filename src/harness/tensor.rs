use ndarray::ArrayD;

use crate::layout::{Chain, Error, MAX_TABLE};

/// Memory and the layout of the tensor in it.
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
        match slots.end.saturating_sub(slots.start).max(layout.size()) {
            ..=MAX_TABLE => Ok(Self {
                layout,
                slots: std::iter::repeat_with(fill).take(slots.count()).collect(),
            }),
            len => Err(Error::TooManyElements(len)),
        }
    }

    /// The elements by coordinate, each looked up at its offset.
    pub fn to_array(&self) -> Result<ArrayD<T>, Error> {
        let start = self.layout.slots()?.start;
        Ok(self.layout.offsets()?.mapv(|offset| self.slots[(offset - start) as usize]))
    }
}
