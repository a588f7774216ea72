//! What a cell stands for, apart from its text.

use crate::layout::IntTuple;
use crate::thread::Holder;

/// The data behind one cell of a grid or a figure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// In the memory view: each of the cell's slots, in address order.
    Slots(Vec<Slot>),
    /// In the logical view: the offset of each of the cell's elements.
    Offsets(Vec<i64>),
    /// In the logical view of a layout with basis strides: the coordinate that it gives.
    Coordinate(IntTuple),
    /// In the threads view: who holds each of the cell's elements.
    Holders(Vec<Vec<Holder>>),
    /// In the banks view: the lane's byte address, if it lies in this column.
    Address(Option<i64>),
}

/// The room for one element in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The coordinate of the first element that is stored here, if any is.
    pub coordinate: Option<Vec<i64>>,
    /// How many more elements have the same offset.
    pub others: u32,
}
