//! `tilescope compare A B`

use std::process::ExitCode;

use serde_json::json;

use super::format::Format;
use super::input::{self, Input};
use super::picture::Picture;
use super::{Error, tell, tell_notes};
use crate::CommandLine;
use crate::layout::IntTuple;
use crate::thread::Operand;
use crate::view::Figure;

const ABOUT: &str = "\
Says whether two layouts are equal as functions, or where they first differ. Exits with 1 if they do.

Usage:
  tilescope compare A B [OPTIONS]

Example:
  tilescope compare 'TensorOpMultiplicand<16,64>' 'Sw<3,3,3> o (64,64):(1,64)' --extent=64,64";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let input = Input::read(&mut cmd)?;
    let mut picture = Picture::read(&mut cmd)?;
    let texts = input::texts::<2>(cmd.finish()?, "two layouts")?;
    let readings = input.reader()?.layouts(texts.each_ref().map(String::as_str))?;
    readings.iter().for_each(|reading| tell_notes(&reading.notes));
    if let [Some(a), Some(b)] = readings.each_ref().map(|reading| reading.element_bits)
        && a != b
    {
        tell(
            "note",
            format!(
                "A is of {a}-bit elements and B of {b}-bit ones; offsets are compared in elements"
            ),
        );
    }

    if let [Some(a), Some(b)] = readings.each_ref().map(|it| it.operands.last().map(Operand::tile))
        && a != b
    {
        let [a, b] = [a, b].map(IntTuple::from);
        tell(
            "note",
            format!(
                "A is over a tile of {a} and B of {b}; only their thread-value layouts are compared"
            ),
        );
    }

    let [a, b] = readings.each_ref().map(|reading| &reading.chain);
    let extents =
        format!("A has extent {} and B {}", IntTuple::from(a.extent()), IntTuple::from(b.extent()));
    let mut data = json!({ "equal": false, "extents": [a.extent(), b.extent()], "coordinate": null, "offsets": null });
    let verdict = if a.size() != b.size() {
        format!("different: {extents}")
    } else if let Some(coordinate) = super::progress::timed(|| a.first_difference(b))? {
        let in_b = a.same_index(&coordinate, b);
        if a.extent() == b.extent() {
            picture.options.look_at(&coordinate);
        }
        let offsets = [a.offset(&coordinate)?, b.offset(&in_b)?];
        (data["coordinate"], data["offsets"]) = (json!(coordinate), json!(offsets));
        let also = if a.extent() == b.extent() {
            String::new()
        } else {
            format!(", which in B is {}", IntTuple::from(&in_b[..]))
        };
        format!(
            "different at {}{also}: A gives {} and B gives {}",
            IntTuple::from(&coordinate[..]),
            offsets[0],
            offsets[1]
        )
    } else {
        data["equal"] = json!(true);
        if a.extent() == b.extent() {
            "equal".into()
        } else {
            format!("equal at every index, though {extents}")
        }
    };
    let status = ExitCode::from(u8::from(data["equal"] == false));
    if matches!(picture.format, Format::Plain | Format::Json | Format::Csv) {
        picture.output.report(&verdict, data)?;
    } else {
        let mut figure = Figure::comparison(readings.each_ref(), &picture.options)?;
        figure.remarks.push(verdict);
        picture.write(&figure)?;
    }
    Ok(status)
}
