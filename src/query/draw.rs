//! A picture of a layout.

use std::collections::BTreeMap;

use serde::Serialize;

use super::idle::Idle;
use super::output::collision_note;
use super::prose::one_line;
use super::reach::Listed;
use super::{Location, Output, Subject, json, tensor_memory};
use crate::Error;
use crate::analysis::tensor_memory::Placed;
use crate::gpu::Dtype;
use crate::layout::{Chain, IntTuple};
use crate::message::{Message, Setting, message};
use crate::notation::Reading;
use crate::render::{Document, Format, Target};
use crate::thread::Operand;
use crate::view::{Figure, MAX_CELLS, Options, View};

/// A view of a layout, which any format can write. Its cells are made only then.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The view that was asked for, or the one that suits the layout.
    pub view: View,
    /// Where the element at [`Options::at`] is.
    pub location: Option<Location>,
    /// What the caller should know about how the layout was read.
    pub notes: Vec<Message>,
    subject: Subject,
    options: Options,
    is_view_given: bool,
}

/// Draws `layout`. With no `view`, a CUTLASS class gets the memory view, an MMA or a copy the
/// threads view, and any other layout the logical view.
pub fn draw(
    layout: impl Into<Subject>,
    view: Option<View>,
    options: &Options,
) -> Result<Picture, Error> {
    let (mut subject, mut options) = (layout.into(), options.clone());
    // Only a width that the caller gives changes the rows of plain text, which are CUTLASS's.
    options.element_bits =
        options.element_bits.or(subject.reader.0.dtype.as_ref().map(Dtype::bits));
    options.shape()?;
    subject.reading = options.applied_to(&subject.reading).into_owned();
    let reading = &subject.reading;
    let (is_view_given, view) = (view.is_some(), choose(view, reading, &options)?);
    let locate = |at: &Vec<i64>| Location::of(reading, at, view != View::Threads, &options);
    let location = options.at.as_ref().map(locate).transpose()?;
    Ok(Picture { view, location, notes: reading.notes.clone(), subject, options, is_view_given })
}

/// The view that was asked for, if it fits the layout and the options, or else the default.
fn choose(asked: Option<View>, reading: &Reading, options: &Options) -> Result<View, Error> {
    const NEEDS_THREADS: &str = "an MMA, a copy or tv(LAYOUT, (M,N)), and this is a plain layout";
    let (has_shape, operands) = (!options.output_shape.is_empty(), reading.operands.len());
    let view = asked.unwrap_or(match operands {
        _ if has_shape || reading.is_class() || reading.is_in_tensor_memory() => View::Memory,
        0 => View::Logical,
        _ => View::Threads,
    });
    let problem = match (view, operands) {
        (View::Memory, _) if reading.coordinates.is_some() => {
            Message::from(crate::view::Error::NoMemory.to_string())
        }
        _ if options.bound.is_some() && reading.coordinates.is_none() => message!(
            Setting::Bound,
            " needs a layout that gives coordinates, such as a part of make_identity_tensor(…)"
        ),
        (View::Logical | View::Threads, _) if has_shape => message!(
            Setting::OutputShape,
            " applies only to the memory view, so it cannot go with another ",
            Setting::View
        ),
        (View::Threads, 0) => message!("the threads view needs {NEEDS_THREADS}"),
        (View::Memory | View::Logical, 2..) => {
            message!("this view shows one operand at a time; pick it with ", Setting::Operand)
        }
        (View::Memory | View::Logical, 0) if options.thread.is_some() => {
            message!(Setting::Thread, " needs the threads view of {NEEDS_THREADS}")
        }
        (View::Memory | View::Logical, _) if options.thread.is_some() => {
            message!(Setting::Thread, " needs the threads view: leave out ", Setting::View)
        }
        _ => return Ok(view),
    };
    Err(Error::request(problem))
}

impl Picture {
    /// The picture as text of this format.
    pub fn render(&self, format: Format) -> Result<String, Error> {
        Ok(self.prepare(format)?.text())
    }

    /// The picture ready to write. Plain text, CSV and JSON are streamed, so they can be huge.
    pub fn prepare(&self, target: impl Into<Target>) -> Result<Output<'_>, Error> {
        let target = target.into();
        Ok(self.output(target)?.noting(self.idle(target)))
    }

    /// Its cells, all at once.
    pub fn figure(&self) -> Result<Figure, Error> {
        self.figure_for(Format::Svg.into())
    }

    fn output(&self, target: Target) -> Result<Output<'_>, Error> {
        let (Self { subject, options, .. }, format) = (self, target.format);
        if let Some(location) = self.answer(format) {
            if options.thread.is_some() {
                return Err(Error::request(message!(
                    Setting::At,
                    " and ",
                    Setting::Thread,
                    " each have their own answer; give only one, or write a picture such as SVG"
                )));
            }
            return Output::of_report(location, format);
        } else if format == Format::Json {
            return Ok(self.data()?.into());
        } else if !format.shows_figures()
            && let Some(grid) = self.view.grid(&subject.reading, options)?
        {
            let streamed = Some((subject, options.window.is_given()));
            return Ok(Output { streamed, ..Document::of_grid(grid, format).into() });
        }
        let figure = self.figure_for(target)?;
        // A scale factor in tensor memory is meant to serve many elements.
        let collides = self.view == View::Memory
            && figure.has_collisions()
            && !subject.reading.is_in_tensor_memory();
        let note = collides.then(|| collision_note("some elements collide", subject));
        Ok(Output::from(Document::of_figure(figure, target)?).noting(note))
    }

    /// The location, if this format gives that in place of the picture.
    fn answer(&self, format: Format) -> Option<&Location> {
        self.location.as_ref().filter(|_| !format.is_picture())
    }

    fn data(&self) -> Result<Document, Error> {
        let (reading, options) = (&self.subject.reading, &self.options);
        if let Some(coordinates) = &reading.coordinates {
            return Ok(Document::of_text(json(&Listed::of(&self.subject, coordinates, options)?)));
        } else if let Some(placed) = Placed::of(reading)? {
            return Ok(Document::of_text(json(&tensor_memory::Data::of(placed, &options.window)?)));
        } else if self.view != View::Threads {
            return Ok(Document::of_offsets(reading.clone().into_cute().chain, &options.window)?);
        } else if options.window.is_given() {
            return Err(Error::request(message!(
                "the JSON of the threads view always holds the whole layout, so ",
                Setting::Window,
                " does not apply"
            )));
        }
        let describe = |operand| OperandData::of(operand, options.thread);
        let all = reading.operands.iter().map(describe).collect::<Result<Vec<_>, _>>()?;
        let named = reading.operands.iter().map(|operand| operand.name).zip(&all);
        let operands = (all.len() > 1).then(|| named.collect());
        Ok(Document::of_text(json(&ThreadsData { last: all.last(), operands })))
    }

    fn figure_for(&self, target: Target) -> Result<Figure, Error> {
        let (reading, is_linked) = (&self.subject.reading, target.format.links_views());
        let mut figure = self.view.figure(reading, &self.options, target.crop(), is_linked)?;
        figure.title = self.title(figure.title);
        if let Some(location) = &self.location {
            figure.remarks.extend(location.to_string().lines().map(Message::from));
        }
        Ok(figure)
    }

    /// The user's text, if it fits on a line, with what the settings or the algebra made of it.
    fn title(&self, canonical: String) -> String {
        let Subject { text, reading, .. } = &self.subject;
        match text.as_deref().map(one_line).filter(|text| text.len() <= 200) {
            text if self.view == View::Threads => text.unwrap_or("Threads and values".into()),
            Some(text) if !text.contains(':') && reading.is_class() => {
                let [extent, stride] =
                    [reading.chain.extent(), reading.stride()].map(IntTuple::from);
                format!("{text}, extent {extent}, stride {stride}")
            }
            Some(text)
                if text.starts_with(char::is_alphabetic)
                    && !text.contains(" o ")
                    && text.len() < 100 =>
            {
                format!("{text} = {canonical}")
            }
            _ => canonical,
        }
    }

    fn idle(&self, target: Target) -> Option<Message> {
        let (Self { subject, options, view, .. }, format) = (self, target.format);
        let (reading, has_shape) = (&subject.reading, !options.output_shape.is_empty());
        let is_answer = self.answer(format).is_some();
        let is_grid = !is_answer && format != Format::Json;
        let is_figure = is_grid && format.shows_figures();
        let has_lanes = reading.is_in_tensor_memory() && (*view == View::Memory || !is_grid);
        let has_bytes = (is_answer || is_figure || has_lanes)
            && *view != View::Threads
            && reading.coordinates.is_none();
        let sets_width = is_grid && *view == View::Memory && !has_shape;
        let has_addresses = has_bytes && reading.element_bits.is_some();
        let idle = Idle::default()
            .when(self.is_view_given && !is_grid && reading.operands.is_empty(), Setting::View)
            .when(has_shape && !is_grid, Setting::OutputShape)
            .when(options.window.is_given() && is_answer, Setting::Window)
            .when(options.thread.is_some() && format == Format::Csv, Setting::Thread)
            .when(options.vectorize > 1 && !is_grid, Setting::Vectorize)
            .colors(options, target, is_figure)
            .unused(subject.unused, has_bytes || sets_width, has_addresses);
        if is_answer {
            idle.note("the answer to ").map(|note| message!(note, Setting::At))
        } else {
            idle.note("this view and format")
        }
    }
}

/// The JSON of the threads view: each operand under its name, and the last at the top level too.
#[derive(Serialize)]
struct ThreadsData<'a> {
    #[serde(flatten)]
    last: Option<&'a OperandData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    operands: Option<BTreeMap<&'static str, &'a OperandData>>,
}

#[derive(Serialize)]
struct OperandData {
    layout: Chain,
    extent: Vec<i64>,
    offsets: Vec<i64>,
    tile: Vec<i64>,
    threads: Vec<i64>,
    element_bits: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    k_block: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<ThreadData>,
}

#[derive(Serialize)]
struct ThreadData {
    number: i64,
    coordinates: Vec<Vec<i64>>,
}

impl OperandData {
    fn of(operand: &Operand, thread: Option<i64>) -> Result<Self, Error> {
        let (layout, threads) = (operand.chain(), operand.threads());
        if layout.size() > 8 * MAX_CELLS {
            return Err(Error::request(format!(
                "the threads of {} hold {} values in all, and the limit for JSON is 2^23",
                operand.name,
                layout.size()
            )));
        }
        let of_thread = |number| {
            operand.elements(number).map(|all| ThreadData { number, coordinates: all.collect() })
        };
        Ok(Self {
            extent: layout.extent().into(),
            offsets: layout.offsets()?.into_raw_vec_and_offset().0,
            layout,
            tile: operand.extent(),
            threads: (0..threads.size()).map(|thread| threads.at(thread)).collect(),
            element_bits: operand.element_bits,
            k_block: Some(operand.k_block()).filter(|&block| block > 1),
            thread: thread.map(of_thread).transpose()?,
        })
    }
}
