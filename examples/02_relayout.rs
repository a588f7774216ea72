//! Copies a tensor from one layout to another, beside a plain copy of the same bytes.
//!
//! cargo run --release --example 02_relayout -- --from=RowMajor --to=ColumnMajor --extent=4096,4096

use std::hint::black_box;
use std::num::NonZeroU32;
use std::process::ExitCode;
use std::time::Duration;

use tilescope::harness::{self, Error, Fill, Report, Tensor, Tolerance};
use tilescope::layout::relayout;
use tilescope::{CommandLine, Reader};

const ABOUT: &str =
    "Copies an f32 tensor from one layout to another. With no layouts, it shows three such copies.";

const CASES: [(&str, &str, &[i64]); 3] = [
    ("TensorNHWC", "TensorNCxHWx<32>", &[16, 56, 56, 256]),
    ("RowMajor", "RowMajorTensorOpMultiplicandCrosswise<32,32>", &[4096, 4096]),
    ("RowMajor", "ColumnMajor", &[4096, 4096]),
];

fn main() -> ExitCode {
    harness::run(ABOUT, run)
}

fn run(mut cmd: CommandLine) -> Result<Report, Error> {
    let from: Option<String> = cmd.get_argument(("from", "the source's layout"))?;
    let to: Option<String> = cmd.get_argument(("to", "the target's layout"))?;
    let extent = cmd.get_list(("extent", "the size of each axis"))?;
    let iterations = cmd.get_or(("iterations", "timed runs"), harness::ITERATIONS)?;
    harness::finish(cmd)?;

    let mut report =
        Report::new(["from", "to", "extent", "GB/s", "plain copy GB/s"]).widths([10, 44, 17]);
    match (from, to, extent) {
        (Some(from), Some(to), extent) => profile(&from, &to, extent, iterations, &mut report)?,
        (None, None, None) => {
            for (from, to, extent) in CASES {
                profile(from, to, Some(extent.into()), iterations, &mut report)?;
            }
        }
        _ => return Err("give both --from and --to".into()),
    }
    Ok(report)
}

fn profile(
    from: &str,
    to: &str,
    extent: Option<Vec<i64>>,
    iterations: NonZeroU32,
    report: &mut Report,
) -> Result<(), Error> {
    let layout = Reader::new().extent(extent).layout(from)?.chain;
    let source = Tensor::filled(layout, Fill::Uniform(0.0, 1.0), harness::seed("source"))?;
    let extent = source.layout.extent().to_vec();
    let mut target =
        Tensor::new(Reader::new().extent(extent.clone()).layout(to)?.chain, || f32::NAN)?;

    let ours = harness::time(iterations, || {
        relayout(&source.slots, &source.layout, &mut target.slots, &target.layout)
    })?;
    let expected = source.to_array()?;
    let (elements, _) = expected.clone().into_raw_vec_and_offset();
    let mut copy = vec![0.0; elements.len()];
    let plain = harness::time(iterations, || {
        black_box(&mut copy).copy_from_slice(&elements);
        Ok::<_, Error>(())
    })?;

    let rate = |time: Duration| {
        format!("{:.1}", size_of_val(&elements[..]) as f64 / time.as_secs_f64() / 1e9)
    };
    let cells = [from.into(), to.into(), format!("{extent:?}"), rate(ours), rate(plain)];
    report.checked_row(cells, harness::verify(&target.to_array()?, &expected, Tolerance::EXACT));
    Ok(())
}
