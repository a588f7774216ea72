//! How long `banks`, `swizzle` and `convert` take, as whole processes.

mod support;

use std::process::ExitCode;

use support::{Report, TILESCOPE, command, side_by_side};

fn main() -> ExitCode {
    let tile = "'(256,128):(128,1)' --dtype=f16";
    let three = "--write='rows(16)' --read=ldmatrix --read=SM80_16x8x16_F32F16F16F32_TN.C";
    // The lanes of each phase vary address bits that no one or two swizzles can serve together.
    let scattered = "'(128,128):(128,1)' --dtype=f32 --write='rows(4)' --read='columns(4)' \
                     --read='lanes((l % 2 + l / 2 % 2 * 8 + l / 4 % 2 * 64, l / 8 % 2 * 4 + l / 16 * 32), 4)' \
                     --read='lanes((l % 2 * 4 + l / 2 % 2 * 32, l / 4 % 2 + l / 8 % 2 * 16 + l / 16 * 64), 4)'";
    let attention = "SM90_64x128x32_F32E4M3E4M3_SS_TN.C SM90_64x128x32_F32E4M3E4M3_RS_TN.A";
    let cases = [
        ("`banks`, 256 × 128, three accesses", format!("banks {tile} {three}"), 10.0),
        ("`banks`, 250 × 136, 2 B by columns", "banks '(250,136):(138,1)' --dtype=f16 --read='columns(2)'".into(), 10.0),
        ("`swizzle`, 256 × 128, three accesses", format!("swizzle {tile} {three}"), 100.0),
        ("`swizzle`, 128 × 128, an XOR matrix", format!("swizzle {scattered}"), 1000.0),
        ("`swizzle`, 250 × 120, nothing conflict-free", "swizzle '(250,120):(120,1)' --dtype=f32 --write='rows(16)' --read='columns(4)' --read='rows(4,3)'".into(), 1000.0),
        ("`convert`, 64 × 128", format!("convert {attention}"), 3.0),
        ("`convert`, 512 × 512", format!("convert {attention} --extent=512,512"), 30.0),
        ("`convert`, 2048 × 2048", format!("convert {attention} --extent=2048,2048"), 1000.0),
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
