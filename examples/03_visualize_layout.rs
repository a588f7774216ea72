//! CUTLASS's `03_visualize_layout`, on the library's public API.
//!
//! cargo run --example 03_visualize_layout -- RowMajor --extent=16,16 --vectorize=4

use std::process::ExitCode;

use tilescope::harness::{self, Error};
use tilescope::view::Options;
use tilescope::{CommandLine, Grid, Reader, render};

fn main() -> ExitCode {
    harness::status(run().map(|()| ExitCode::SUCCESS))
}

fn run() -> Result<(), Error> {
    let mut cmd = CommandLine::from_env()?.about("Usage: 03_visualize_layout LAYOUT [OPTIONS]");
    let extent = cmd.get_list(("extent", "the size of each axis"))?;
    let stride = cmd.get_list(("stride", "the layout's strides"))?;
    let shape = cmd.get_list(("output-shape", "slots in a row, rows between blank lines"))?;
    let vectorize = cmd.get_or(("vectorize", "slots in a cell"), 1)?;
    let [name] = &cmd.finish()?[..] else { return Err("expected one layout".into()) };

    let layout = Reader::new().extent(extent).stride(stride).layout(&name.to_string_lossy())?;
    let options =
        Options { output_shape: shape.unwrap_or_default(), vectorize, ..Options::default() };
    let grid = Grid::memory(&layout.chain, &options)?;
    Ok(render::plain(&grid, std::io::stdout().lock())?)
}
