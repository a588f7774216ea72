//! tilescope beside CUTLASS's `03_visualize_layout`: whole processes, output discarded.

mod support;

use std::io::{BufRead, BufReader};
use std::process::{ExitCode, Stdio};
use std::time::Instant;

use support::{Report, TILESCOPE, command, median, peer, side_by_side};

const MAX_MIB: f64 = 24.0;

/// Each class with the `--vectorize` that suits it.
const CLASSES: [(&str, u32); 7] = [
    ("RowMajor", 8),
    ("ColumnMajor", 16),
    ("RowMajorInterleaved<4>", 4),
    ("TensorOpMultiplicand<16,64>", 8),
    ("TensorOpMultiplicandCongruous<32,32>", 4),
    ("TensorOpMultiplicand64bCrosswise", 2),
    ("VoltaTensorOpMultiplicandCrosswise<16,32>", 4),
];

const AWKWARD: [&str; 5] = [
    "RowMajor --extent=2047,2053",
    "ColumnMajor --extent=2039,2048 --stride=2056 --vectorize=8",
    "'ColumnMajorInterleaved<4>' --extent=2051,2045",
    "'TensorOpMultiplicand<16,64>' --extent=2040,2047 --stride=2056 --vectorize=8",
    "'VoltaTensorOpMultiplicandCongruous<16>' --extent=2011,2052 --stride=2061",
];

fn main() -> ExitCode {
    let original = peer("visualize_layout");
    let mut report = Report::new(&["arguments", "original", "tilescope", "ratio"]);
    let mut compare = |line: &str, (rounds, runs), ratio: f64| {
        let [old, new] =
            side_by_side(rounds, [(command(&original, line), 1), (command(TILESCOPE, line), runs)]);
        let [old_text, new_text] =
            [old, new].map(|cost| format!("{:.2} ms, {:.0} MiB", cost.ms, cost.mib));
        let cells = [
            format!("`{line}`"),
            old_text,
            new_text,
            format!("{:.*}", if ratio < 2.0 { 2 } else { 0 }, old.ms / new.ms),
        ];
        report.row(&cells, &format!("{ratio}×"), old.ms / new.ms >= ratio && new.mib < MAX_MIB);
    };
    for (class, vector) in CLASSES {
        compare(&format!("'{class}' --extent=2048,2048"), (3, 9), 100.0);
        compare(&format!("'{class}' --extent=2048,2048 --vectorize={vector}"), (3, 9), 100.0);
    }
    AWKWARD.iter().for_each(|line| compare(line, (3, 9), 100.0));
    compare("RowMajor --extent=16,16", (500, 1), 1.05);
    compare("'TensorOpMultiplicandCongruous<64,16>' --extent=16,16", (500, 1), 1.05);

    let folder = tempfile::tempdir().unwrap();
    let line = "'TensorOpMultiplicand<16,64>' --extent=4096,4096";
    let in_shell = |script: String| {
        let mut shell = command("sh", "-c");
        shell.arg(script).arg(TILESCOPE).current_dir(&folder);
        shell
    };
    assert!(in_shell(format!("\"$0\" {line} > drawn")).status().unwrap().success());
    for (sink, end) in [("a pipe", "| cat > /dev/null"), ("a file", "> copy; rm copy")] {
        let [copy, ours] = ["cat drawn".into(), format!("\"$0\" {line}")]
            .map(|start| (in_shell(format!("{start} {end}")), 1));
        let [copy, ours] = side_by_side(41, [copy, ours]);
        let cells = [
            format!("`{line}`, into {sink}"),
            format!("`cat`, {:.1} ms", copy.ms),
            format!("{:.1} ms", ours.ms),
            format!("{:.2}", copy.ms / ours.ms),
        ];
        report.row(&cells, "0.91×", ours.ms <= 1.1 * copy.ms);
    }

    for class in ["RowMajor", "'TensorOpMultiplicand<16,64>'"] {
        let line = format!("{class} --extent=16384,16384");
        let [cost] = side_by_side(1, [(command(TILESCOPE, &line), 3)]);
        let cells = |line, figure| [line, "not run".into(), figure, String::new()];
        let whole = cells(format!("`{line}`"), format!("{:.0} ms, {:.0} MiB", cost.ms, cost.mib));
        report.row(&whole, "24 MiB", cost.mib < MAX_MIB);
        let ms = median((0..21).map(|_| head(&line)).collect());
        report.row(
            &cells("the same, into `head`".into(), format!("{ms:.1} ms")),
            "20 ms",
            ms < 20.0,
        );
    }
    report.finish()
}

/// Milliseconds until the process has ended, when its reader leaves after ten lines.
fn head(line: &str) -> f64 {
    let start = Instant::now();
    let mut child = command(TILESCOPE, line).stdout(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(10).count(), 10);
    assert!(child.wait().unwrap().success());
    start.elapsed().as_secs_f64() * 1e3
}
