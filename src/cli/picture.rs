//! The options that shape a picture, which several commands share.

use super::destination::Destination;
use super::values::Positive;
use crate::render::{Format, Target, Terminal};
use crate::view::{ColorBy, Options, Window};
use crate::{CommandLine, Error};

/// The options of a picture of a layout, and where it goes.
pub(super) fn read(cmd: &mut CommandLine) -> Result<(Options, Destination, Target), Error> {
    let vectorize = cmd.get_argument((
        "vectorize",
        "put N elements in each cell; consecutive ones are written as a range, such as 0..7",
    ))?;
    let color_by =
        cmd.get_choice(("color-by", "what a cell's colour stands for"), &ColorBy::ALL)?;
    let window: Option<Window> = cmd.get_argument((
        "window",
        "use only rows A to B and columns C to D of the cells, ends included",
    ))?;
    let (destination, target) = read_target(cmd)?;
    let target = Target { crops: window.is_none(), ..target };
    let options = Options {
        vectorize: vectorize.map_or(1, |Positive(elements)| elements),
        color_by,
        window: window.unwrap_or_default(),
        ..Options::default()
    };
    Ok((options, destination, target))
}

/// `--color`, `--format` and `--output`.
pub(super) fn read_target(cmd: &mut CommandLine) -> Result<(Destination, Target), Error> {
    let color = cmd.get_choice(
        ("color", "when to colour a table; auto does so on a terminal, unless NO_COLOR is set"),
        &[("auto", None), ("always", Some(true)), ("never", Some(false))],
    )?;
    let destination = Destination::read(cmd)?;
    let mut target = Target { color: color.flatten(), ..destination.format()?.into() };
    if target.format == Format::Table {
        target.terminal = terminal(destination.is_terminal());
        // The user's options have been weighed against NO_COLOR, so crossterm must not do so again.
        crossterm::style::force_color_output(true);
    }
    Ok((destination, target))
}

fn terminal(is_terminal: bool) -> Terminal {
    let measured = is_terminal.then(crossterm::terminal::size).and_then(Result::ok);
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let mut widths = measured.map(|(columns, _)| usize::from(columns)).into_iter().chain(stated);
    let width = widths.find(|&width| width > 0).unwrap_or(Terminal::default().width);
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    Terminal { width: width.max(20), has_color: is_terminal && !is_refused }
}
