//! `tilescope LAYOUT`

use std::ffi::OsStr;
use std::process::ExitCode;

use super::format::Format;
use super::input::{self, Input};
use super::picture::{self, Picture};
use super::{Error, owners, progress, tell, tell_idle, tell_notes, those};
use crate::command_line::Value;
use crate::layout::{Collisions, IntTuple};
use crate::notation::{Consulted, Dtype, Reading, Remedy};
use crate::render::{self, Json};
use crate::view::{Figure, Options, Window};
use crate::{CommandLine, Grid, Reader};

const ABOUT: &str = "\
Shows how a tensor layout arranges a tile in memory.

Usage:
  tilescope LAYOUT [OPTIONS]  draw a CUTLASS class or a CuTe layout; - is stdin
  tilescope list [TEXT]       list the named layouts
  tilescope eval EXPR         evaluate CuTe's layout algebra
  tilescope info LAYOUT       size, overlaps, widest vector, swizzle, CuTe form
  tilescope compare A B       whether two layouts are equal, or where not
  tilescope banks LAYOUT …    the bank conflicts of each --read and --write
  tilescope swizzle LAYOUT …  the simplest swizzle or padding that removes them
  tilescope help COMMAND      the options of a command

Examples:
  tilescope RowMajor --extent=16,16
  tilescope 'TensorOpMultiplicand<16,64>' --extent=64,16 --vectorize=8
  tilescope 'Sw<2,0,2> o (4,4):(4,1)'";

#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    Memory,
    Logical,
    Threads,
}

/// One number of a coordinate, which may be in brackets as the tool prints it.
struct Place(i64);

impl Value for Place {
    fn placeholder() -> String {
        i64::placeholder()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        i64::parse(text.to_string_lossy().trim_matches(['(', ')', ' ']).as_ref()).map(Self)
    }
}

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let input = Input::read(&mut cmd)?;
    let shape =
        cmd.get_list(("output-shape", "slots in a row, rows between blank lines (default: 16,8)"))?;
    let view = cmd.get_choice(
        ("view", "each slot's coordinate, each coordinate's offset, or each one's thread"),
        &[("memory", View::Memory), ("logical", View::Logical), ("threads", View::Threads)],
    )?;
    let mut picture = Picture::read(&mut cmd)?;
    let operand: Option<String> =
        cmd.get_argument(("operand", "only this operand of an MMA or a copy: A, B, C, S or D"))?;
    picture.options.thread = cmd.get_argument(("thread", "marks this thread's elements"))?;
    let at: Option<Vec<Place>> =
        cmd.get_list(("at", "says who holds the element at this coordinate, or its offset"))?;
    picture.options.at = at.map(|at| at.into_iter().map(|Place(place)| place).collect());
    let wants_version = cmd.check_flag(("version", "print the version"))?;
    let words = cmd.finish()?;
    if wants_version {
        picture.output.write(|out| writeln!(out, "tilescope {}", env!("CARGO_PKG_VERSION")))?;
        return Ok(ExitCode::SUCCESS);
    } else if let Some((name, _)) =
        super::COMMANDS.iter().find(|(name, _)| words.first().is_some_and(|word| word == name))
    {
        return Err(Error::Usage(format!(
            "the command must come first: tilescope {name} [OPTIONS]"
        )));
    }
    picture.options.output_shape = input::sizes(shape).unwrap_or_default();
    picture.options.element_bits = input.dtype.as_ref().map(Dtype::bits);
    picture.options.shape()?;

    let [text] = input::texts(words, "one layout")?;
    let reader = input.reader()?;
    let mut reading = reader.layout(&text)?;
    tell_notes(&reading.notes);
    if let Some(name) = operand {
        let names: Vec<_> = reading.operands.iter().map(|operand| operand.name).collect();
        reading.operands.retain(|operand| operand.name.eq_ignore_ascii_case(&name));
        let has = if names.is_empty() { "none".into() } else { names.join(", ") };
        let missing = || Error::Usage(format!("there is no operand {name}; this has {has}"));
        reading.chain = reading.operands.first().ok_or_else(missing)?.stated().clone().into();
    }
    let (is_view_given, view) = (view.is_some(), choose(view, &reading, &picture.options)?);
    let drawing = Drawing { text, reader, reading, view, picture };
    drawing.write()?;
    drawing.tell_idle(&input, is_view_given);
    Ok(ExitCode::SUCCESS)
}

/// The view that was asked for, if it fits the layout and the options, or else the default.
fn choose(asked: Option<View>, reading: &Reading, options: &Options) -> Result<View, Error> {
    let (has_shape, operands) = (!options.output_shape.is_empty(), reading.operands.len());
    let view = asked.unwrap_or(match operands {
        _ if has_shape || reading.is_class() => View::Memory,
        0 => View::Logical,
        _ => View::Threads,
    });
    Err(Error::Usage(
        match (view, operands) {
            (View::Logical | View::Threads, _) if has_shape => {
                "--output-shape shapes the memory view, so it cannot go with another --view"
            }
            (View::Threads, 0) => {
                "the threads view needs an atom, a tiled MMA or copy, or tv(LAYOUT, (M,N))"
            }
            (View::Memory | View::Logical, 2..) => {
                "this view shows one thread-value layout; pick it with --operand"
            }
            (View::Memory | View::Logical, _) if options.thread.is_some() => {
                "--thread needs the threads view of an atom, a tiled MMA or copy, or tv(…)"
            }
            _ => return Ok(view),
        }
        .into(),
    ))
}

struct Drawing {
    text: String,
    reader: Reader,
    reading: Reading,
    view: View,
    picture: Picture,
}

impl Drawing {
    fn write(&self) -> Result<(), Error> {
        let (Picture { options, output, format, .. }, reading) = (&self.picture, &self.reading);
        let answer = |coordinate: &Vec<i64>| match self.view {
            View::Threads => owners::holders(&reading.operands, coordinate),
            _ => owners::offset(reading, coordinate),
        };
        let answer = options.at.as_ref().map(answer).transpose()?;
        match (format, self.view, answer) {
            (Format::Plain | Format::Table | Format::Json | Format::Csv, _, Some(_))
                if options.thread.is_some() =>
            {
                Err(Error::Usage(
                    "--at and --thread each have their own answer; give one, or write a picture"
                        .into(),
                ))
            }
            (Format::Json, View::Threads, None) if options.window != Window::default() => {
                Err(Error::Usage(
                    "the JSON of threads is the whole layout, so --window does not apply".into(),
                ))
            }
            (Format::Plain | Format::Table | Format::Json | Format::Csv, _, Some((text, data))) => {
                output.report(&text, data)
            }
            (Format::Json, View::Threads, _) => {
                output.report("", owners::json(&reading.operands, options.thread)?)
            }
            (Format::Json, ..) => {
                let chain = reading.clone().into_cute().chain;
                let data = Json::new(&chain, &options.window)?;
                let write = || output.write(|out| render::json(&data, out));
                if output.is_file() { progress::timed(write) } else { write() }
            }
            (Format::Plain | Format::Csv, View::Memory | View::Logical, _) => self.stream(),
            (.., answer) => {
                let mut figure = progress::timed(|| self.figure())?;
                figure
                    .remarks
                    .extend(answer.iter().flat_map(|(text, _)| text.lines().map(String::from)));
                self.picture.write(&figure)?;
                if self.view == View::Memory && figure.has_collisions() {
                    let advice = advice(&self.reader, reading);
                    tell(
                        "note",
                        format!(
                            "some elements collide, shown as the first and +N others; {advice}"
                        ),
                    );
                }
                Ok(())
            }
        }
    }

    fn tell_idle(&self, input: &Input, is_view_given: bool) {
        let (Picture { options, format, .. }, reading) = (&self.picture, &self.reading);
        let is_picture = matches!(format, Format::Svg | Format::Html | Format::Tikz);
        let is_answer = options.at.is_some() && !is_picture;
        let is_grid = !is_answer && *format != Format::Json;
        let is_figure = is_grid && (is_picture || *format == Format::Table);
        let has_bytes = (is_answer || is_figure) && self.view != View::Threads;
        let sets_width = is_grid && self.view == View::Memory && options.output_shape.is_empty();
        let shown = Consulted {
            dtype: has_bytes || sets_width,
            base: has_bytes && reading.element_bits.is_some(),
            ..Consulted::default()
        };
        let others = those([
            (is_view_given && !is_grid && reading.operands.is_empty(), "--view"),
            (!options.output_shape.is_empty() && !is_grid, "--output-shape"),
            (options.window != Window::default() && is_answer, "--window"),
            (options.thread.is_some() && *format == Format::Csv, "--thread"),
        ]);
        let idle =
            [others, self.picture.idle(is_figure, is_grid), input.idle(reading.consulted, shown)];
        tell_idle(
            &idle.concat(),
            if is_answer { "the answer to --at" } else { "this view and format" },
        );
    }

    fn stream(&self) -> Result<(), Error> {
        let Picture { options, output, format, .. } = &self.picture;
        let grid = progress::timed(|| match self.view {
            View::Memory => Grid::memory(&self.reading.chain, options),
            _ => Grid::logical(&self.reading.clone().into_cute().chain, options),
        })?;
        let write = || {
            output.write(|out| {
                if *format == Format::Csv {
                    render::csv(&grid, out)
                } else {
                    render::plain(&grid, out)
                }
            })
        };
        if grid.bands() > 16 {
            super::output::widen_pipe();
        }
        if output.is_file() { progress::watch(|| Some(grid.progress()), write) } else { write() }?;
        if let Collisions { elements, slots: slots @ 1.. } = progress::timed(|| grid.collisions()) {
            let within = if options.window == Window::default() { "" } else { "in the window, " };
            let (slots, advice) = (
                if slots == 1 { "1 slot".into() } else { format!("{slots} slots") },
                advice(&self.reader, &self.reading),
            );
            tell(
                "note",
                format!(
                    "{within}{elements} elements collide in {slots}, shown as the first and +N others; {advice}"
                ),
            );
        }
        Ok(())
    }

    fn figure(&self) -> Result<Figure, Error> {
        let (options, reading) = (&self.picture.options, &self.reading);
        let mut figure = match self.view {
            View::Threads => Figure::threads(&reading.operands, options),
            view if self.picture.format == Format::Html => {
                Figure::both(reading, options, view == View::Memory)
            }
            View::Memory => Figure::memory(reading, options),
            View::Logical => Figure::logical(reading, options),
        }?;
        figure.title = match (picture::title(&self.text), self.view) {
            (text, View::Threads) => text.unwrap_or("Threads and values".into()),
            // The text alone would not say what the options or the algebra made of it.
            (Some(text), _) if !text.contains(':') && reading.is_class() => {
                format!(
                    "{text}, extent {}, stride {}",
                    IntTuple::from(reading.chain.extent()),
                    IntTuple::from(reading.stride())
                )
            }
            (Some(text), _)
                if text.starts_with(char::is_alphabetic)
                    && !text.contains(" o ")
                    && text.len() < 100 =>
            {
                format!("{text} = {}", figure.title)
            }
            _ => figure.title,
        };
        Ok(figure)
    }
}

/// What would keep colliding elements apart.
fn advice(reader: &Reader, reading: &Reading) -> String {
    let list = |numbers: &[i64]| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    let remedy = |remedy| match remedy {
        Remedy::Stride(stride) => format!("--stride={}", list(&stride)),
        Remedy::Extent(extent) => format!("--extent={} with the packed stride", list(&extent)),
    };
    let remedies: Vec<_> = reader.remedies(reading).into_iter().map(remedy).collect();
    match remedies.is_empty() {
        true if reading.is_class() => "they do so with whole tiles and a packed stride too".into(),
        true => "they would not if each stride passed all that the smaller ones reach".into(),
        false => format!("none would with {}", remedies.join(", or ")),
    }
}
