//! How long it takes to read a kernel's own text, as whole processes.

mod support;

use std::process::ExitCode;

use support::{Report, TILESCOPE, command, side_by_side};

/// The manual's traits struct under as many names as fill `lines`, each with a method to pass over.
fn header(lines: usize) -> String {
    let traits = include_str!("../docs/traits.h").replace(
        "};\n",
        "  __device__ void run(float* out) { for (int i = 0; i < 4; ++i) { out[i] *= 0.5f; } }\n};\n",
    );
    let copies = 0..lines.div_ceil(traits.lines().count());
    copies.map(|copy| traits.replace("Traits", &format!("Traits{copy}"))).collect()
}

fn main() -> ExitCode {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let source = |lines: usize| {
        let file = folder.path().join(format!("{lines}.h"));
        std::fs::write(&file, header(lines)).expect("room for the header");
        format!("'--source={}' --define=__CUDA_ARCH__=800", file.display())
    };
    let (small, large, tile) = (source(2_000), source(20_000), "'Traits50<128,64>::SmemA'");
    let formula = "'row * 1024 + (col ^ row % 8 * 8)' --extent=1024,1024";
    let subscript =
        "'__shared__ float t[32][33];' --block=32,32 --read='t[threadIdx.x][k], k=0..31'";
    let dump = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/attention_sm90.ttgir");
    let cases = [
        ("a layout in a 2,000-line header", format!("eval {small} {tile}"), 10.0),
        (
            "`banks` with two of its copies",
            format!("banks {small} {tile} --write=StoreA --read=LoadA"),
            10.0,
        ),
        ("a layout in a 20,000-line header", format!("eval {large} {tile}"), 100.0),
        ("an index formula of 1024 × 1024", format!("eval {formula}"), 200.0),
        ("a subscript of 1,024 threads in a loop of 32", format!("banks {subscript}"), 20.0),
        ("`check` of an attention kernel's TTGIR", format!("check '{dump}'"), 20.0),
    ];
    let mut report = Report::new(&["what", "ms"]);
    for (name, line, most) in cases {
        let [cost] = side_by_side(3, [(command(TILESCOPE, &line), 5)]);
        report.row(
            &[name.into(), format!("{:.1}", cost.ms)],
            &format!("{most} ms"),
            cost.ms < most,
        );
    }
    report.finish()
}
