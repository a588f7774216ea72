//! `tilescope check FILE`

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use super::destination::Destination;
use super::{cannot, status};
use crate::query::{self, CheckSpec};
use crate::{CommandLine, Error, text};

const ABOUT: &str = "\
Checks a whole Triton kernel from its TTGIR, by source line and worst first: the
bank conflicts of each load, store and copy in shared memory, whether TMA, wgmma
and tcgen05 can use their tiles, and what each convert_layout emits.

Usage:
  tilescope check FILE.ttgir [OPTIONS]

Write - in place of the file to read standard input. The exit status is 1 if an
access conflicts, is not legal, or is unknown.

Example:
  tilescope check matmul.ttgir";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let kernel: Option<String> =
        cmd.get_argument(("kernel", "check only the kernels whose names hold this text"))?;
    let arch = cmd.get_argument(("arch", "the GPU, in place of the one that the file names"))?;
    let destination = Destination::read_for_report(&mut cmd)?;
    let [path] = &cmd.finish()?[..] else {
        return Err(Error::request("expected one file, such as matmul.ttgir"));
    };

    let (file, text) = if path == "-" {
        ("standard input".into(), text::read(io::stdin()))
    } else {
        (Path::new(path).display().to_string(), File::open(path).and_then(text::read))
    };
    let text = text.map_err(|cause| cannot(&format!("read {file}"), cause))?;
    let report =
        query::check(&CheckSpec { file: &file, text: &text, kernel: kernel.as_deref(), arch })?;
    destination.write_report(&report, &report.notes)?;
    Ok(status(report.is_clean()))
}
