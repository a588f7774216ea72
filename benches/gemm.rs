//! `01_basic_gemm` beside ndarray's `dot`, as the example itself times the two.

mod support;

use std::process::{ExitCode, Stdio};

use support::{Report, command};

const CASES: [&str; 6] = [
    "--m=1024 --n=1024 --k=1024",
    "--m=256 --n=256 --k=256 --iterations=500",
    "--m=1001 --n=1023 --k=997 --a=ColumnMajor --c='ColumnMajor(stride=1005)' --beta=0.5",
    "--m=1001 --n=1023 --k=997 --a='RowMajorInterleaved<4>' --b=ColumnMajor",
    "--m=1024 --n=1024 --k=1024 --a='TensorOpMultiplicand<16,64>' --b='Sw<3,3,3> o RowMajor'",
    "--m=2001 --n=1999 --k=2003 --a='RowMajorBlockLinear<4,4>' --b='ColumnMajorInterleaved<4>' --c='RowMajorInterleaved<8>'",
];

fn main() -> ExitCode {
    let mut report = Report::new(&["arguments", "GFLOP/s", "ndarray GFLOP/s", "ratio"]);
    for case in CASES {
        let line = format!(
            "run -q --release --example 01_basic_gemm -- --iterations=15 --format=json {case}"
        );
        let run = command(env!("CARGO"), &line).stdout(Stdio::piped()).output().unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
        let rows: serde_json::Value = serde_json::from_slice(&run.stdout).unwrap();
        let [ours, theirs] =
            ["GFLOP/s", "ndarray GFLOP/s"].map(|key| rows[0][key].as_f64().unwrap());
        let figures =
            [format!("{ours:.0}"), format!("{theirs:.0}"), format!("{:.2}", ours / theirs)];
        report.row(&[&[format!("`{case}`")], &figures[..]].concat(), "1.6×", ours >= 1.6 * theirs);
    }
    report.finish()
}
