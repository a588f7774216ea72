//! How long a picture takes, as a whole process, and how large it is.

mod support;

use std::process::{ExitCode, Stdio};

use support::{Report, TILESCOPE, command, side_by_side};

fn main() -> ExitCode {
    let swizzled = |side: u32| format!("'Sw<3,3,3> o ({side},{side}):({side},1)' --dtype=f16");
    let padded = "RowMajor --extent=1000,1000 --stride=1009".to_owned();
    let cases = [
        ("128 × 128, swizzled", swizzled(128), "svg", 20.0, Some(1.0)),
        ("1024 × 1024, swizzled", swizzled(1024), "svg", 500.0, None),
        ("1000 × 1000, padded", padded.clone(), "svg", 500.0, None),
        ("1024 × 1024, swizzled", swizzled(1024), "html", 500.0, None),
        ("1000 × 1000, padded", padded, "html", 500.0, None),
    ];
    let mut report = Report::new(&["layout", "format", "ms", "MB"]);
    for (name, layout, format, most_ms, most_mb) in cases {
        let run = || command(TILESCOPE, &format!("{layout} --format={format}"));
        let [cost] = side_by_side(3, [(run(), 3)]);
        let picture = run().stdout(Stdio::piped()).output().expect("the tool runs").stdout;
        let mb = picture.len() as f64 / 1e6;
        let size = most_mb.map(|most| format!(", {most} MB")).unwrap_or_default();
        report.row(
            &[name.into(), format.into(), format!("{:.1}", cost.ms), format!("{mb:.2}")],
            &format!("{most_ms} ms{size}"),
            cost.ms < most_ms && most_mb.is_none_or(|most| mb < most),
        );
    }
    report.finish()
}
