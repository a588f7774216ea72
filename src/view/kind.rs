//! The views of a layout: their names, and which grid and figure each one makes.

use super::{Crop, Error, Figure, Grid, Options};
use crate::notation::Reading;

/// What the cells of a drawing stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// Memory in address order. Each cell names the coordinate that is stored there.
    Memory,
    /// The tile by rows and columns. Each cell names the offset of that element.
    Logical,
    /// The tile of an MMA or a copy. Each cell names the threads that hold that element.
    Threads,
}

impl View {
    /// Each, under its name.
    pub const ALL: [(&'static str, Self); 3] =
        [("memory", Self::Memory), ("logical", Self::Logical), ("threads", Self::Threads)];

    /// Its grid, if it has one that can be streamed.
    pub(crate) fn grid(self, reading: &Reading, options: &Options) -> Result<Option<Grid>, Error> {
        match self {
            _ if reading.coordinates.is_some() => Ok(None),
            Self::Memory if reading.is_in_tensor_memory() => Ok(None),
            Self::Memory => Grid::memory(&reading.chain, options).map(Some),
            Self::Logical => Grid::logical(&reading.clone().into_cute().chain, options).map(Some),
            Self::Threads => Ok(None),
        }
    }

    /// Its figure. With `is_linked`, the memory view and the logical view each bring the other.
    pub(crate) fn figure(
        self,
        reading: &Reading,
        options: &Options,
        crop: Crop,
        is_linked: bool,
    ) -> Result<Figure, Error> {
        match self {
            // A page lights the thread itself, so that another can take its place.
            Self::Threads if is_linked => {
                for (operand, thread) in
                    reading.operands.iter().zip(options.thread.into_iter().cycle())
                {
                    drop(operand.coordinates(thread)?);
                }
                let figure = Figure::threads(
                    &reading.operands,
                    &Options { thread: None, ..options.clone() },
                )?;
                Ok(Figure { thread: options.thread, ..figure })
            }
            Self::Threads => Figure::cropped_threads(&reading.operands, options, crop),
            _ if is_linked && reading.coordinates.is_none() && !reading.is_in_tensor_memory() => {
                Figure::both(reading, options, self == Self::Memory)
            }
            Self::Memory => Figure::cropped_memory(reading, options, crop),
            Self::Logical => Figure::cropped_logical(reading, options, crop),
        }
    }
}
