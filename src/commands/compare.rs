//! `tilescope compare A B`

use std::process::ExitCode;

use serde_json::{Value, json};

use super::format::Format;
use super::input::{self, Input};
use super::picture::Picture;
use super::{Error, tell, tell_idle, tell_notes};
use crate::CommandLine;
use crate::layout::{Chain, IntTuple};
use crate::notation::{Consulted, Reading};
use crate::thread::Operand;
use crate::view::{Figure, Options, Window};

const ABOUT: &str = "\
Says whether two layouts are equal as functions, or where they first differ.
Exits with 1 if they differ.

Usage:
  tilescope compare A B [OPTIONS]

Example:
  tilescope compare ColumnMajor '((4,2),8):((1,4),8)' --extent=8,8";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let input = Input::read(&mut cmd)?;
    let mut picture = Picture::read(&mut cmd)?;
    let texts = input::texts::<2>(cmd.finish()?, "two layouts")?;
    let mut readings = input.reader()?.layouts(texts.each_ref().map(String::as_str))?;
    readings.iter().for_each(|reading| tell_notes(&reading.notes));
    let is_text = matches!(picture.format, Format::Plain | Format::Json | Format::Csv);

    // Of two MMAs or copies, the first operand that differs stands for them; if none does, the last.
    let pairs = operand_pairs(&readings)?;
    let (mut operand, mut found) = (None, None);
    for pair in &pairs {
        for (reading, own) in readings.iter_mut().zip(pair) {
            reading.chain = own.stated().clone().into();
        }
        let finding = match frames_differ(pair) {
            Some(reason) => Finding::of(false, format!("different: {reason}"), &readings),
            None => compare(&readings, &mut picture.options, is_text)?,
        };
        let is_equal = finding.is_equal;
        (operand, found) = (Some(pair[0].name).filter(|_| pairs.len() > 1), Some(finding));
        if !is_equal {
            break;
        }
    }
    let Finding { is_equal, mut verdict, mut data } =
        found.map_or_else(|| compare(&readings, &mut picture.options, is_text), Ok)?;
    if let Some(name) = operand.filter(|_| !is_equal) {
        verdict += &format!(" (operand {name})");
        data["operand"] = json!(name);
    }
    let widths = pairs.iter().map(|pair| (pair[0].name, pair.each_ref().map(|it| it.element_bits)));
    let mut widths = widths.chain([("tile", readings.each_ref().map(|it| it.element_bits))]);
    let differ = |(_, [a, b]): &(_, [Option<u32>; 2])| a.zip(*b).is_some_and(|(a, b)| a != b);
    if let Some((name, [Some(a), Some(b)])) = widths.find(differ) {
        let widths = format!("the first {name} has {a}-bit elements and the second {b}-bit ones");
        tell("note", format!("{widths}; offsets are compared in elements"));
    }

    let has_window = picture.options.window != Window::default();
    let mut idle = picture.idle(!is_text, has_window);
    let has_width = readings.iter().any(|reading| reading.element_bits.is_some());
    idle.extend(input.idle(
        readings[1].consulted,
        Consulted { dtype: !is_text, base: !is_text && has_width, ..Consulted::default() },
    ));
    if is_text {
        picture.output.report(&verdict, data)?;
    } else {
        let mut figure = Figure::comparison(readings.each_ref(), &picture.options)?;
        figure.remarks.push(verdict);
        picture.write(&figure)?;
    }
    tell_idle(&idle, "this comparison");
    Ok(ExitCode::from(u8::from(!is_equal)))
}

struct Finding {
    is_equal: bool,
    verdict: String,
    data: Value,
}

impl Finding {
    fn of(is_equal: bool, verdict: String, readings: &[Reading; 2]) -> Self {
        let extents = readings.each_ref().map(|reading| reading.chain.extent());
        let data =
            json!({ "equal": is_equal, "extents": extents, "coordinate": null, "offsets": null });
        Self { is_equal, verdict, data }
    }
}

/// The operands to compare, if both sides have some.
fn operand_pairs(readings: &[Reading; 2]) -> Result<Vec<[Operand; 2]>, Error> {
    let [a, b] = readings.each_ref().map(|reading| &reading.operands);
    if a.len().max(b.len()) > 1 && !a.iter().map(|it| it.name).eq(b.iter().map(|it| it.name)) {
        return Err(Error::Usage(
            "a whole MMA or copy can be compared only with another; pick an operand with .A, .B, .C, .S or .D".into(),
        ));
    }
    Ok(a.iter().zip(b).map(|(a, b)| [a.clone(), b.clone()]).collect())
}

/// Equal thread-value layouts deal out elements alike only over the same tile and threads.
fn frames_differ([a, b]: &[Operand; 2]) -> Option<String> {
    let counts = |it: &Operand| [it.threads().size(), it.stated().modes()[1].size()];
    let threads = |it: &Operand| Chain::from(it.threads().clone());
    let ([threads_a, values_a], [threads_b, values_b]) = (counts(a), counts(b));
    if a.tile() != b.tile() && a.has_own_tile && b.has_own_tile {
        let [a, b] = [a, b].map(|it| IntTuple::from(it.tile()));
        Some(format!("the first is over a tile of {a} and the second of {b}"))
    } else if counts(a) != counts(b) {
        Some(format!(
            "the first has {threads_a} threads of {values_a} values and the second {threads_b} of {values_b}"
        ))
    } else if threads(a).first_difference(&threads(b)) != Ok(None) {
        Some(format!(
            "the first numbers its threads by {} and the second by {}",
            a.threads(),
            b.threads()
        ))
    } else {
        None
    }
}

/// Compares within the window, and turns a picture that would be cropped to the first difference.
fn compare(
    readings: &[Reading; 2],
    options: &mut Options,
    is_text: bool,
) -> Result<Finding, Error> {
    let [a, b] = readings.each_ref().map(|reading| &reading.chain);
    let (is_alike, has_window) = (a.extent() == b.extent(), options.window != Window::default());
    let extents =
        format!("A has extent {} and B {}", IntTuple::from(a.extent()), IntTuple::from(b.extent()));
    if has_window && !is_alike && is_text {
        return Err(Error::Usage(format!("--window needs layouts of one extent, and {extents}")));
    } else if a.size() != b.size() {
        return Ok(Finding::of(false, format!("different: {extents}"), readings));
    }
    let difference = if has_window && is_alike {
        let ranges = options.window.coordinates(a, options.vectorize)?;
        let (a, b) = (a.within(&ranges)?, b.within(&ranges)?);
        let found = super::progress::timed(|| a.first_difference(&b))?;
        found.map(|at| at.iter().zip(&ranges).map(|(at, range)| at + range.start).collect())
    } else {
        super::progress::timed(|| a.first_difference(b))?
    };
    let Some(coordinate) = difference else {
        let verdict = match is_alike {
            true if has_window => "equal within the window".into(),
            true => "equal".into(),
            false => format!("equal at every index, though {extents}"),
        };
        return Ok(Finding::of(true, verdict, readings));
    };
    let in_b = a.same_index(&coordinate, b);
    let offsets @ [first, second] = [a.offset(&coordinate)?, b.offset(&in_b)?];
    let mut place = IntTuple::from(&coordinate[..]).to_string();
    if is_alike {
        options.look_at(&coordinate);
    } else {
        place += &format!(", which in B is {}", IntTuple::from(&in_b[..]));
    }
    let verdict = format!("different at {place}: A gives {first} and B gives {second}");
    let mut finding = Finding::of(false, verdict, readings);
    (finding.data["coordinate"], finding.data["offsets"]) = (json!(coordinate), json!(offsets));
    Ok(finding)
}
