//! `relayout` beside a plain copy of the same bytes, and beside ndarray's own transpose.

mod support;

use std::hint::black_box;
use std::num::NonZeroU32;
use std::process::ExitCode;

use ndarray::{ArrayView2, ArrayViewMut2};
use support::Report;
use tilescope::layout::relayout;
use tilescope::{Reader, harness};

const TILES: &str = "Sw<3,3,3> o ((8,512),(64,64)):((64,32768),(1,512))";

/// A name, a way to copy, and the ratio to reach against it.
type Peer<T> = (&'static str, fn(&[T], &mut [T]), f64);

fn ms(mut work: impl FnMut()) -> f64 {
    let work = || {
        work();
        Ok::<_, ()>(())
    };
    harness::time(NonZeroU32::new(15).unwrap(), work).unwrap().as_secs_f64() * 1e3
}

/// Times a copy, planning included, against `peer`.
fn compare<T: Copy + Send + Sync + From<u8>>(
    report: &mut Report,
    [from, to]: [&str; 2],
    extent: &[i64],
    (peer_name, peer, ratio): Peer<T>,
) {
    let [a, b] =
        [from, to].map(|text| Reader::new().extent(extent.to_vec()).layout(text).unwrap().chain);
    let [source, mut target] =
        [&a, &b].map(|chain| vec![T::from(1); chain.slots().unwrap().count()]);
    let size = a.size() as usize;
    let ours = ms(|| relayout(black_box(&source), &a, black_box(&mut target), &b).unwrap());
    let theirs = ms(|| peer(black_box(&source[..size]), black_box(&mut target[..size])));
    let rate = |ms: f64| format!("{:.1} GB/s", (size * size_of::<T>()) as f64 / ms / 1e6);
    let case = format!("`{from}` to `{to}`, {extent:?} × {} B", size_of::<T>());
    let cells = [
        case,
        rate(ours),
        format!("{peer_name}, {}", rate(theirs)),
        format!("{:.2}", theirs / ours),
    ];
    report.row(&cells, &format!("{ratio}×"), theirs / ours >= ratio);
}

fn main() -> ExitCode {
    fn copy<T: Copy>() -> Peer<T> {
        ("copy", |source, target| target.copy_from_slice(source), 0.5)
    }
    let transpose = |source: &[f32], target: &mut [f32]| {
        let side = source.len().isqrt();
        let source = ArrayView2::from_shape((side, side), source).unwrap();
        ArrayViewMut2::from_shape((side, side), target).unwrap().assign(&source.t());
    };
    let mut report = Report::new(&["copy", "relayout", "peer", "ratio"]);
    let images = ["TensorNHWC", "TensorNCxHWx<32>"];
    compare::<f32>(&mut report, images, &[16, 56, 56, 256], copy());
    compare::<u8>(&mut report, images, &[64, 57, 55, 320], copy());
    compare::<u16>(
        &mut report,
        ["RowMajor", "RowMajorTensorOpMultiplicandCrosswise<16,64>"],
        &[4096, 4096],
        copy(),
    );
    compare::<u16>(&mut report, ["RowMajor", TILES], &[4096, 4096], copy());
    compare::<u16>(&mut report, [TILES, "RowMajor"], &[4096, 4096], copy());
    compare::<f32>(&mut report, ["(4001,4001):(4003,1)", "RowMajor"], &[4001, 4001], copy());
    compare(&mut report, ["RowMajor", "ColumnMajor"], &[4096, 4096], ("ndarray", transpose, 2.0));
    let turns = ["RowMajor", "ColumnMajor"];
    compare::<f32>(&mut report, turns, &[4096, 4096], ("copy", copy().1, 0.7));
    compare::<f32>(&mut report, ["RowMajor", "ColumnMajor(stride=4010)"], &[4003, 3989], copy());
    compare::<f64>(&mut report, turns, &[3000, 2000], copy());
    compare::<f32>(&mut report, ["TensorNCHW", "TensorNHWC"], &[32, 56, 56, 96], copy());
    compare::<f32>(&mut report, ["TensorNHWC", "TensorNCHW"], &[32, 56, 56, 96], copy());
    report.finish()
}
