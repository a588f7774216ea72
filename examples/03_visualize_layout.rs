//! CUTLASS's `03_visualize_layout`, on the library's public API.
//!
//! cargo run --example 03_visualize_layout -- RowMajor --extent=16,16 --vectorize=4

use std::process::ExitCode;

use tilescope::harness::{self, Error};
use tilescope::notation::Catalogue;
use tilescope::view::Options;
use tilescope::{CommandLine, Grid, Reader, render};

fn main() -> ExitCode {
    harness::status(run().map(|()| ExitCode::SUCCESS))
}

fn run() -> Result<(), Error> {
    let is_bare = std::env::args_os().len() < 2;
    let mut cmd =
        if is_bare { CommandLine::from_args(["--help"]) } else { CommandLine::from_env() }?;
    let extent = cmd.get_list(("extent", "the size of each axis"))?;
    let stride = cmd.get_list(("stride", "the layout's strides"))?;
    let shape = cmd
        .get_list(("output-shape", "W,H: print W elements a row, and a blank line every H rows"))?;
    let vectorize = cmd.get_or(("vectorize", "put N elements in each cell"), 1)?;
    let [name] = &cmd.about(&usage()).finish()?[..] else {
        return Err("expected one layout".into());
    };

    let layout = Reader::new().extent(extent).stride(stride).layout(&name.to_string_lossy())?;
    let options =
        Options { output_shape: shape.unwrap_or_default(), vectorize, ..Options::default() };
    let grid = Grid::memory(&layout.chain, &options)?;
    Ok(render::plain(&grid, std::io::stdout().lock())?)
}

fn usage() -> String {
    let catalogue = Catalogue::default();
    let classes = catalogue.entries().filter(|entry| entry.file().starts_with("cutlass/"));
    let names: Vec<_> = classes.map(|entry| entry.signature()).collect();
    format!("Usage: 03_visualize_layout LAYOUT [OPTIONS]\n\nLayouts:\n  {}", names.join("\n  "))
}
