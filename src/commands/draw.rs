//! `tilescope LAYOUT`

use std::ffi::OsStr;
use std::process::ExitCode;

use super::input::{self, Input, Positive};
use super::output::{Format, Output};
use super::{Error, owners, tell, tell_notes};
use crate::command_line::Value;
use crate::layout::Collisions;
use crate::notation::{Dtype, Reading, Remedy};
use crate::render::{self, Json};
use crate::view::{Figure, Options, Window};
use crate::{CommandLine, Grid, Reader};

const ABOUT: &str = "\
Shows how a tensor layout arranges a tile in memory.

Usage:
  tilescope LAYOUT [OPTIONS]   draw a CUTLASS class or a CuTe layout; - reads standard input
  tilescope list [TEXT]        list the named layouts
  tilescope eval EXPR          evaluate CuTe's layout algebra
  tilescope info LAYOUT        size, overlaps, widest vector, swizzle, and the simplest CuTe form
  tilescope compare A B        whether two layouts are equal, or where they differ

Examples:
  tilescope RowMajor --extent=16,16
  tilescope 'TensorOpMultiplicand<16,64>' --extent=64,16 --vectorize=8 --output-shape=64,4
  tilescope 'Sw<2,0,2> o (4,4):(4,1)'";

#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    Memory,
    Logical,
    Threads,
}

impl Value for View {
    fn placeholder() -> String {
        "VIEW".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        input::choice(
            text,
            &[("memory", View::Memory), ("logical", View::Logical), ("threads", View::Threads)],
        )
    }
}

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let input = Input::read(&mut cmd)?;
    let shape =
        cmd.get_list(("output-shape", "slots in a row, rows between blank lines (default: 16,8)"))?;
    let vectorize = cmd.get_argument((
        "vectorize",
        "slots in a cell, written as a range if they are consecutive",
    ))?;
    let view = cmd.get_argument((
        "view",
        "memory (each slot's coordinate), logical (each coordinate's offset) or threads",
    ))?;
    let window =
        cmd.get_argument(("window", "only these rows and columns of cells, ends included"))?;
    let operand: Option<String> =
        cmd.get_argument(("operand", "only this operand of an MMA or a copy: A, B, C, S or D"))?;
    let thread = cmd.get_argument(("thread", "marks this thread's elements"))?;
    let at =
        cmd.get_list(("at", "says who holds the element at this coordinate, or its offset"))?;
    let output = Output::read(&mut cmd)?;
    let wants_version = cmd.check_flag(("version", "print the version"))?;
    let words = cmd.finish()?;
    if wants_version {
        output.write(|out| writeln!(out, "tilescope {}", env!("CARGO_PKG_VERSION")))?;
        return Ok(ExitCode::SUCCESS);
    }

    let options = Options {
        element_bits: input.dtype.as_ref().map(Dtype::bits),
        output_shape: input::sizes(shape).unwrap_or_default(),
        vectorize: vectorize.map_or(1, |Positive(slots)| slots),
        window: window.unwrap_or_default(),
        color_by: None,
        thread,
        at,
    };
    options.shape()?;
    let has_shape = !options.output_shape.is_empty();
    if has_shape && view.is_some_and(|view| view != View::Memory) {
        return Err(Error::Usage(
            "--output-shape shapes the memory view, so it cannot go with another --view".into(),
        ));
    }
    let format = output.format()?;
    if let Some((name, _)) =
        super::COMMANDS.iter().find(|(name, _)| words.first().is_some_and(|word| word == name))
    {
        return Err(Error::Usage(format!(
            "the command must come first: tilescope {name} [OPTIONS]"
        )));
    }
    let [text] = input::texts(words, "one layout")?;
    let reader = input.reader()?;
    let mut reading = reader.layout(&text)?;
    tell_notes(&reading.notes);

    if let Some(name) = operand {
        reading.operands.retain(|operand| operand.name.eq_ignore_ascii_case(&name));
        let picked = reading.operands.first().ok_or_else(|| {
            Error::Usage(format!(
                "there is no operand {name}: an MMA has A, B and C, and a copy S and D"
            ))
        })?;
        reading.chain = picked.stated().clone().into();
    }
    let view = view.unwrap_or(match reading.operands.is_empty() {
        _ if has_shape || reading.is_class() => View::Memory,
        true => View::Logical,
        false => View::Threads,
    });
    match (view, reading.operands.len()) {
        (View::Threads, 0) => {
            return Err(Error::Usage(
                "the threads view needs an atom, a tiled MMA or copy, or tv(LAYOUT, (M,N))".into(),
            ));
        }
        (View::Memory | View::Logical, 2..) => {
            return Err(Error::Usage(
                "this view shows one thread-value layout; pick it with --operand".into(),
            ));
        }
        (View::Memory | View::Logical, _) if thread.is_some() => {
            return Err(Error::Usage(
                "--thread needs the threads view of an atom, a tiled MMA or copy, or tv(…)".into(),
            ));
        }
        _ => {}
    }
    if let Some(coordinate) = &options.at {
        let (text, data) = owners::at(&reading, coordinate)?;
        output.report(&text, data)?;
        return Ok(ExitCode::SUCCESS);
    } else if view == View::Threads {
        if format == Format::Json {
            output.report("", owners::json(&reading.operands, thread)?)?;
            return Ok(ExitCode::SUCCESS);
        }
        let mut figure = Figure::threads(&reading.operands, &options)?;
        figure.title = format!("{:.200}", text.split_whitespace().collect::<Vec<_>>().join(" "));
        output.write(|out| {
            if format == Format::Csv {
                render::csv_figure(&figure, out)
            } else {
                render::plain_figure(&figure, out)
            }
        })?;
        return Ok(ExitCode::SUCCESS);
    }

    let render = match format {
        Format::Json => {
            let chain = reading.into_cute().chain;
            let data = Json::new(&chain, &options.window)?;
            output.write(|out| render::json(&data, out))?;
            return Ok(ExitCode::SUCCESS);
        }
        Format::Plain => |grid: &Grid, out: &mut dyn std::io::Write| render::plain(grid, out),
        Format::Csv => |grid: &Grid, out: &mut dyn std::io::Write| render::csv(grid, out),
    };
    let grid = match view {
        View::Memory => Grid::memory(&reading.chain, &options)?,
        _ => Grid::logical(&reading.clone().into_cute().chain, &options)?,
    };
    output.write(|out| render(&grid, out))?;
    if let found @ Collisions { slots: 1.., .. } = grid.collisions() {
        tell("note", collisions(found, &options.window, &reader, &reading));
    }
    Ok(ExitCode::SUCCESS)
}

/// How many elements collide, and what would keep them apart.
fn collisions(
    Collisions { elements, slots }: Collisions,
    window: &Window,
    reader: &Reader,
    reading: &Reading,
) -> String {
    let list = |numbers: &[i64]| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    let remedy = |remedy| match remedy {
        Remedy::Stride(stride) => format!("--stride={}", list(&stride)),
        Remedy::Extent(extent) => format!("--extent={} with the packed stride", list(&extent)),
    };
    let remedies: Vec<_> = reader.remedies(reading).into_iter().map(remedy).collect();
    let advice = match remedies.is_empty() {
        true if reading.is_class() => "they do so with whole tiles and a packed stride too".into(),
        true => "they would not if each stride passed all that the smaller ones reach".into(),
        false => format!("none would with {}", remedies.join(", or ")),
    };
    let within = if *window == Window::default() { "" } else { "in the window, " };
    let slots = if slots == 1 { "1 slot".into() } else { format!("{slots} slots") };
    format!(
        "{within}{elements} elements collide in {slots}, shown as the first and +N others; {advice}"
    )
}
