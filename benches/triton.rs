//! A picture and a conflict count beside Triton's, as whole processes.

mod support;

use std::process::ExitCode;

use support::{Report, TILESCOPE, command, peer, side_by_side};

const TARGET: f64 = 100.0;

fn main() -> ExitCode {
    let operand = "gl.DotOperandLayout(0, gl.NVMMADistributedLayout([2, 0], [2, 2], [16, 8]), 2)";
    let cases = [
        (
            "a picture, 128 × 64",
            "picture",
            "'gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0])'".into(),
        ),
        (
            "a conflict count, 128 × 64",
            "conflicts",
            format!(
                "banks 'gl.SwizzledSharedLayout(1, 1, 1, [1, 0])' --dtype=f16 --read='{operand}'"
            ),
        ),
    ];
    let mut report = Report::new(&["what", "Triton, ms", "tilescope, ms", "times"]);
    for (name, question, line) in cases {
        let triton = || {
            let mut python = command(peer("triton"), "");
            python.args([concat!(env!("CARGO_MANIFEST_DIR"), "/benches/triton_peer.py"), question]);
            python.env("TRITON_DEFAULT_FP_FUSION", "1");
            python
        };
        // The first run may install Triton. Python's status of 1 would pass for a finding below.
        assert!(triton().status().unwrap().success(), "Triton gave no {question}");
        let ours = command(TILESCOPE, &format!("{line} --extent=128,64"));
        let [theirs, ours] = side_by_side(7, [(triton(), 1), (ours, 15)]);
        let times = theirs.ms / ours.ms;
        let cells = [
            name.into(),
            format!("{:.0}", theirs.ms),
            format!("{:.1}", ours.ms),
            format!("{times:.0}"),
        ];
        report.row(&cells, &format!("{TARGET} times"), times >= TARGET);
    }
    report.finish()
}
