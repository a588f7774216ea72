//! Which coordinates a layout with basis strides gives.

use std::fmt;

use serde::Serialize;

use super::Subject;
use super::idle::Idle;
use crate::Error;
use crate::layout::{Coordinates, IntTuple};
use crate::message::{Message, Setting, message};
use crate::view::{MAX_CELLS, Options, is_inside};

/// What [`info`](super::info) is for offsets: the size of a layout that gives coordinates, and their range.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reach {
    /// The size of each axis.
    pub extent: Vec<i64>,
    /// The number of elements.
    pub size: i64,
    /// The least that each number of a coordinate is.
    pub lowest: Vec<i64>,
    /// The most that each is.
    pub highest: Vec<i64>,
    /// The layout.
    pub cute: Coordinates,
    /// What the caller should know about how the layout was read.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// Finds the range of the coordinates that `layout` gives.
pub fn reach(layout: impl Into<Subject>) -> Result<Reach, Error> {
    let Subject { reading, unused, .. } = layout.into();
    let cute = *reading
        .coordinates
        .ok_or_else(|| Error::request("this layout gives offsets, not coordinates"))?;
    let (mut lowest, mut highest) = (Vec::new(), Vec::new());
    for (_, axis) in cute.axes() {
        lowest.push(axis.lowest()?);
        highest.push(axis.cosize()? - 1);
    }
    let idle = Idle::default().unused(unused, false, false).note("a layout that gives coordinates");
    Ok(Reach {
        extent: cute.extent().into(),
        size: reading.chain.size(),
        lowest: cute.nested(lowest).leaves(),
        highest: cute.nested(highest).leaves(),
        cute,
        notes: reading.notes.into_iter().chain(idle).collect(),
    })
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges =
            self.lowest.iter().zip(&self.highest).map(|(low, high)| format!("{low}..{high}"));
        writeln!(f, "extent     {}", IntTuple::from(&self.extent[..]))?;
        writeln!(f, "size       {}", self.size)?;
        writeln!(f, "gives      coordinates within ({})", ranges.collect::<Vec<_>>().join(", "))?;
        write!(f, "CuTe       {}", self.cute)
    }
}

/// The JSON of a picture of coordinates: the numbers of each, in row-major order.
#[derive(Serialize)]
pub(super) struct Listed<'a> {
    layout: &'a Coordinates,
    extent: Vec<i64>,
    coordinates: Vec<Vec<i64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inside: Option<Vec<bool>>,
}

impl<'a> Listed<'a> {
    pub fn of(
        subject: &Subject,
        layout: &'a Coordinates,
        options: &Options,
    ) -> Result<Self, Error> {
        let ranges = options.window.coordinates(&subject.reading.chain, 1)?;
        let extent: Vec<_> = ranges.iter().map(|range| range.end - range.start).collect();
        if extent.iter().product::<i64>() > MAX_CELLS {
            return Err(Error::request(message!(
                "JSON holds up to 2^20 coordinates; pick a part with ",
                Setting::Window
            )));
        }
        let coordinates: Vec<_> = layout.within(&ranges).map(|point| point.leaves()).collect();
        let inside = |bound| coordinates.iter().map(|numbers| is_inside(numbers, bound)).collect();
        Ok(Self { layout, extent, inside: options.bound_of(layout)?.map(inside), coordinates })
    }
}
