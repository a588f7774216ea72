//! Whether two layouts are the same function.

use std::fmt;

use serde::Serialize;

use super::idle::Idle;
use super::subject::Unused;
use super::{Output, Subject};
use crate::Error;
use crate::layout::index::coordinate_of;
use crate::layout::{Chain, IntTuple};
use crate::message::{Message, Setting, message};
use crate::notation::Reading;
use crate::render::{Document, Format, Target};
use crate::thread::Operand;
use crate::view::{Figure, Options};

/// Whether two layouts give every element the same offset, and if not, where they first differ.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Whether they do.
    pub equal: bool,
    /// Of A and of B. If these differ but the sizes agree, elements are matched by index.
    pub extents: [Vec<i64>; 2],
    /// The first coordinate of A at which they differ.
    pub coordinate: Option<Vec<i64>>,
    /// The offsets that A and B give there.
    pub offsets: Option<[i64; 2]>,
    /// Of two MMAs or copies, the first operand that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operand: Option<&'static str>,
    /// Why they differ, if no one coordinate shows it: in size, in tile or in threads.
    #[serde(skip)]
    pub mismatch: Option<String>,
    /// What the caller should know about how the layouts were read and compared.
    #[serde(skip)]
    pub notes: Vec<Message>,
    #[serde(skip)]
    readings: [Reading; 2],
    #[serde(skip)]
    options: Options,
    #[serde(skip)]
    unused: Unused,
    /// Whether there is a window, but no one extent for it to be a part of.
    #[serde(skip)]
    ignores_window: bool,
}

/// Compares two layouts within the window of `options`. Its other fields shape the picture.
pub fn compare(
    a: impl Into<Subject>,
    b: impl Into<Subject>,
    options: &Options,
) -> Result<Comparison, Error> {
    let (a, b) = (a.into(), b.into());
    let unused =
        Unused { dtype: a.unused.dtype || b.unused.dtype, base: a.unused.base || b.unused.base };
    let readings = [a.reading, b.reading];
    if let [Some(a), Some(b)] =
        readings.each_ref().map(|it| Some(it.triton.as_ref()?.encoding.space()))
        && a != b
    {
        return Err(Error::request(format!(
            "the first lies in {a} and the second in {b}, so they cannot be compared"
        )));
    }
    let pairs = operand_pairs(&readings)?;
    let mut notes: Vec<_> = readings.iter().flat_map(|reading| reading.notes.clone()).collect();
    notes.extend(widths_differ(&readings, &pairs));
    let mut comparison = Comparison {
        equal: true,
        extents: Default::default(),
        coordinate: None,
        offsets: None,
        operand: None,
        mismatch: None,
        notes,
        readings,
        options: options.clone(),
        unused,
        ignores_window: false,
    };
    if comparison.readings.iter().any(|reading| reading.coordinates.is_some()) {
        comparison.decide_by_axis()?;
    } else if pairs.is_empty() {
        comparison.decide(None)?;
    }
    // Of two MMAs or copies, the first operand that differs stands for them; if none does, the last.
    for pair in &pairs {
        for (reading, operand) in comparison.readings.iter_mut().zip(pair) {
            reading.chain = operand.chain();
        }
        comparison.decide(frames_differ(pair))?;
        if !comparison.equal {
            comparison.operand = (pairs.len() > 1).then_some(pair[0].name);
            break;
        }
    }
    if comparison.ignores_window {
        let note = message!("the extents differ, so ", Setting::Window, " crops only the picture");
        comparison.notes.push(note);
    }
    Ok(comparison)
}

/// The operands to compare, if both sides have some.
fn operand_pairs(readings: &[Reading; 2]) -> Result<Vec<[Operand; 2]>, Error> {
    let [a, b] = readings.each_ref().map(|reading| &reading.operands);
    if a.len().max(b.len()) > 1 && !a.iter().map(|it| it.name).eq(b.iter().map(|it| it.name)) {
        return Err(Error::request(
            "a whole MMA or copy can be compared only with another; pick an operand with .A, .B, .C, .S or .D",
        ));
    }
    Ok(a.iter().zip(b).map(|(a, b)| [a.clone(), b.clone()]).collect())
}

fn widths_differ(readings: &[Reading; 2], pairs: &[[Operand; 2]]) -> Option<Message> {
    let of_operands = pairs.iter().map(|[a, b]| (a.name, a.element_bits.zip(b.element_bits)));
    let of_tiles = ("tile", readings[0].element_bits.zip(readings[1].element_bits));
    of_operands.chain([of_tiles]).find_map(|(name, widths)| {
        let (a, b) = widths.filter(|(a, b)| a != b)?;
        Some(message!(
            "the first {name} has {a}-bit elements and the second {b}-bit ones; offsets are compared in elements, not bytes"
        ))
    })
}

/// Equal thread-value layouts deal out elements alike only over the same tile and threads.
fn frames_differ([a, b]: &[Operand; 2]) -> Option<String> {
    let counts = |it: &Operand| [it.threads().size(), it.stated().modes()[1].size()];
    let threads = |it: &Operand| Chain::from(it.threads().clone());
    let ([threads_a, values_a], [threads_b, values_b]) = (counts(a), counts(b));
    let is_alike = a.tile() == b.tile() && a.shape().iter().skip(2).eq(b.shape().iter().skip(2));
    if !is_alike && a.has_own_tile && b.has_own_tile {
        let [a, b] = [a, b].map(|it| IntTuple::from(&it.extent()[..]));
        Some(format!("the first is over a tile of {a} and the second of {b}"))
    } else if counts(a) != counts(b) {
        Some(format!(
            "the first has {threads_a} threads of {values_a} values and the second {threads_b} of {values_b}"
        ))
    } else if let Some((a, b)) = a.levels.zip(b.levels).filter(|(a, b)| a != b) {
        let [a, b] = [a, b].map(|it| format!("{} warps of {} lanes", it.warps, it.lanes));
        Some(format!("a block of the first has {a}, and one of the second {b}"))
    } else if threads(a).first_difference(&threads(b)) != Ok(None) {
        let [a, b] = [a, b].map(Operand::threads);
        Some(format!("the first numbers its threads by {a} and the second by {b}"))
    } else {
        None
    }
}

impl Comparison {
    /// Compares the readings as they now stand, unless a `mismatch` has settled it.
    fn decide(&mut self, mismatch: Option<String>) -> Result<(), Error> {
        let [a, b] = self.readings.each_ref().map(|reading| &reading.chain);
        self.extents = [a, b].map(|chain| chain.extent().into());
        self.ignores_window |= mismatch.is_none() && self.has_window() && !self.is_alike();
        self.mismatch = mismatch.or_else(|| (a.size() != b.size()).then(|| self.both_extents()));
        self.coordinate = if self.mismatch.is_some() {
            None
        } else if self.has_window() && self.is_alike() {
            let ranges = self.options.window.coordinates(a, self.options.vector()?)?;
            let found = a.within(&ranges)?.first_difference(&b.within(&ranges)?)?;
            found.map(|at| at.iter().zip(&ranges).map(|(at, range)| at + range.start).collect())
        } else {
            a.first_difference(b)?
        };
        if let Some(at) = &self.coordinate {
            self.offsets = Some([a.offset(at)?, b.offset(&a.same_index(at, b))?]);
        }
        self.equal = self.mismatch.is_none() && self.coordinate.is_none();
        Ok(())
    }

    /// Layouts that give coordinates are equal if each number of those is.
    fn decide_by_axis(&mut self) -> Result<(), Error> {
        let [Some(a), Some(b)] = self.readings.each_ref().map(|it| it.coordinates.clone()) else {
            return Err(Error::request(
                "one layout gives coordinates and the other offsets, so they cannot be compared",
            ));
        };
        let mut paths: Vec<_> = a.axes().chain(b.axes()).map(|(path, _)| path).collect();
        paths.sort_unstable();
        for path in paths {
            [self.readings[0].chain, self.readings[1].chain] = [a.axis(path)?, b.axis(path)?];
            self.decide(None)?;
            if let Some(at) = &self.coordinate {
                let in_b = self.readings[0].chain.same_index(at, &self.readings[1].chain);
                let (at, first, second) = (IntTuple::from(&at[..]), a.at(at)?, b.at(&in_b)?);
                (self.mismatch, self.offsets) =
                    (Some(format!("at {at}, A gives {first} and B gives {second}")), None);
            }
            if !self.equal {
                break;
            }
        }
        Ok(())
    }

    /// The offsets that differ as coordinates, if both sides have threads and one is a layout of Triton's.
    fn elements(&self) -> Option<[IntTuple; 2]> {
        let [a, b] = self.readings.each_ref().map(|reading| reading.operands.first());
        let extent = [a?, b?].into_iter().find(|it| it.levels.is_some())?.extent();
        let are_tiles = a?.has_own_tile && b?.has_own_tile;
        let offsets = self.offsets.filter(|_| are_tiles)?;
        Some(offsets.map(|index| coordinate_of(index, &extent).collect()))
    }

    fn has_window(&self) -> bool {
        self.options.window.is_given()
    }

    fn is_alike(&self) -> bool {
        self.extents[0] == self.extents[1]
    }

    fn both_extents(&self) -> String {
        let [a, b] = self.extents.each_ref().map(|extent| IntTuple::from(&extent[..]));
        format!("A has extent {a} and B {b}")
    }

    /// The two layouts side by side, with the cells that differ marked.
    pub fn figure(&self) -> Result<Figure, Error> {
        self.figure_for(Format::Svg.into())
    }

    fn figure_for(&self, target: Target) -> Result<Figure, Error> {
        if self.readings[0].coordinates.is_some() {
            return Err(Error::request(
                "a comparison of coordinates has no picture; write it as plain text or JSON",
            ));
        }
        let (mut options, crop) = (self.options.clone(), target.crop());
        if let Some(at) = self.coordinate.as_ref().filter(|_| self.is_alike() && !self.has_window())
        {
            options.window = crop.window_on(at, options.vector()?);
        }
        let mut figure = Figure::comparison(self.readings.each_ref(), &options, crop)?;
        figure.remarks.push(self.to_string().into());
        Ok(figure)
    }

    /// The verdict as text or JSON, or the figure in any format that shows one.
    pub fn prepare(&self, target: impl Into<Target>) -> Result<Output<'_>, Error> {
        let (target, options) = (target.into(), &self.options);
        let is_figure = target.format.shows_figures()
            && (target.format.is_picture() || self.readings[0].coordinates.is_none());
        let output = if is_figure {
            Document::of_figure(self.figure_for(target)?, target)?.into()
        } else if self.ignores_window {
            return Err(Error::request(message!(
                Setting::Window,
                " needs two layouts of one extent, but ",
                self.both_extents()
            )));
        } else {
            Output::of_report(self, target.format)?
        };
        let has_width = self.readings.iter().any(|reading| reading.element_bits.is_some());
        let idle = Idle::default()
            .when(!options.output_shape.is_empty(), Setting::OutputShape)
            .when(options.at.is_some(), Setting::At)
            .when(options.thread.is_some(), Setting::Thread)
            .when(options.vectorize > 1 && !is_figure && !self.has_window(), Setting::Vectorize)
            .colors(options, target, is_figure)
            .unused(self.unused, is_figure, is_figure && has_width);
        Ok(output.noting(idle.note("this comparison")))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(mismatch) = &self.mismatch {
            write!(f, "different: {mismatch}")?;
        } else if let Some((&[thread, value], held)) =
            self.coordinate.as_deref().zip(self.elements())
        {
            let [first, second] = held;
            write!(f, "different: T{thread} V{value} is element {first} in A, and {second} in B")?;
        } else if let Some((at, [first, second])) = self.coordinate.as_deref().zip(self.offsets) {
            write!(f, "different at {}", IntTuple::from(at))?;
            if !self.is_alike() {
                let in_b = self.readings[0].chain.same_index(at, &self.readings[1].chain);
                write!(f, ", which in B is {}", IntTuple::from(&in_b[..]))?;
            }
            write!(f, ": A gives {first} and B gives {second}")?;
        } else if !self.is_alike() {
            write!(f, "equal at every index, though {}", self.both_extents())?;
        } else {
            f.write_str(if self.has_window() { "equal within the window" } else { "equal" })?;
        }
        self.operand.map_or(Ok(()), |name| write!(f, " (operand {name})"))
    }
}
