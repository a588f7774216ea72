//! The front end of an inference runtime: every layer of options, and where each value came from.
//!
//! RT_THREADS=8 cargo run --example 04_runtime_config -- --config=examples/runtime.conf -rt-int8=0

use std::path::PathBuf;
use std::process::ExitCode;

use tilescope::CommandLine;
use tilescope::command_line::{Separated, Sweep};
use tilescope::harness::{self, Error, Report};

const ABOUT: &str = "\
Prints a runtime's settings. Arguments win over RT_NAME variables, and those
over the --config file. An option's name may have rt- or rt-opt- in front.";

fn main() -> ExitCode {
    harness::run(ABOUT, run)
}

fn run(cmd: CommandLine) -> Result<Report, Error> {
    let mut cmd = cmd.strip_prefixes(&["rt-", "rt-opt-"]).or_env("RT_");
    if let Some(path) = cmd.get_argument::<PathBuf>(("config", "a file of KEY=VALUE lines"))? {
        cmd = cmd.or_config(path)?;
    }
    let threads: u32 = cmd.get_or(("threads", "worker threads; 0 is one a core"), 0)?;
    let backends: Separated<String, ';'> =
        cmd.get_or_parse(("backends", "in order of choice"), "cpu")?;
    let placement: Option<Separated<(u32, String), ';'>> =
        cmd.get_argument(("placement", "a backend for each listed operation"))?;
    let batches: Sweep<u32> = cmd.get_or_parse(("batches", "batch sizes to prepare for"), "1")?;
    let tile: Separated<u32, 'x'> = cmd.get_or_parse(("tile", "the GEMM tile"), "128x128x64")?;
    let int8 = cmd.get_or(("int8", "allow 8-bit kernels"), true)?;
    let debug = cmd.check_flag(("debug|g", "turn every optimization off"))?;
    let plugins: Vec<PathBuf> = cmd.all(("plugin", "a library to load; may repeat"))?;
    let compiler: String =
        cmd.get_or(("compiler", "the kernel compiler's options, as one string"), String::new())?;
    let origins = [
        "threads",
        "backends",
        "placement",
        "batches",
        "tile",
        "int8",
        "debug",
        "plugin",
        "compiler",
    ]
    .map(|key| (key, cmd.origin(key)));
    harness::finish(cmd)?;
    let (registers, mask) =
        compiler_options(&compiler).map_err(|error| format!("in --compiler: {error}"))?;

    let placement = placement.unwrap_or_default().0;
    if let Some((operation, backend)) =
        placement.iter().find(|(_, backend)| !backends.0.contains(backend))
    {
        return Err(format!(
            "operation {operation} is placed on {backend:?}, which is not among --backends"
        )
        .into());
    }
    let values = [
        threads.to_string(),
        backends.to_string(),
        format!("{placement:?}"),
        format!("{:?}", batches.0),
        tile.to_string(),
        int8.to_string(),
        debug.to_string(),
        format!("{plugins:?}"),
        format!("{registers} registers, pass mask {mask:#x}"),
    ];
    let row = |((key, origin), value)| [String::from(key), value, format!("{origin}")];
    let mut rows: Vec<_> = origins.into_iter().zip(values).map(row).collect();
    // Derived settings are ordinary code.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = if debug {
        1
    } else if threads == 0 {
        cores
    } else {
        threads as usize
    };
    rows.push(["workers".into(), workers.to_string(), "from threads and debug".into()]);
    rows.push(["quantize".into(), (int8 && !debug).to_string(), "from int8 and debug".into()]);
    let mut report = Report::new(["setting", "value", "origin"]);
    report.rows(rows);
    Ok(report)
}

/// A second command line, from one string, with a choice and a bare hexadecimal value.
fn compiler_options(text: &str) -> Result<(u32, u32), Error> {
    let mut cmd = text.parse::<CommandLine>()?.strip_prefixes(&["cl-", "ze-"]);
    let registers = cmd.get_choice("registers", &[("128", 128), ("256", 256)])?;
    let mask = cmd.get_with("pass-mask", |text| {
        u32::from_str_radix(text, 16).map_err(|_| "expected hexadecimal digits".into())
    })?;
    cmd.finish_strict()?;
    Ok((registers.unwrap_or(128), mask.unwrap_or(0xff)))
}
