//! A 2-D convolution whose images lie in NHWC, in NCxHWx or in any other layout.
//!
//! cargo run --release --example 07_convolution -- --input=8,56,56,64 --filter=64,3,3 --stride=2

use std::num::{NonZeroU16, NonZeroU32};
use std::process::ExitCode;

use rayon::prelude::*;
use tilescope::harness::{self, Error, Fill, Report, Sums, Tensor};
use tilescope::ndarray::linalg::general_mat_mul;
use tilescope::ndarray::{Array4, ArrayView4, ArrayViewMut4, Axis, indices, s};
use tilescope::{CommandLine, Reader};

/// How the filter moves over the image.
#[derive(Clone, Copy)]
struct Steps {
    stride: usize,
    pad: usize,
}

fn main() -> ExitCode {
    harness::run("Convolves images in each layout, and verifies the result by its definition.", run)
}

fn run(mut cmd: CommandLine) -> Result<Report, Error> {
    let input: [NonZeroU16; 4] = cmd.get_or_parse(("input", "N, H, W and C"), "4,28,28,64")?;
    let filter: [NonZeroU16; 3] = cmd.get_or_parse(("filter", "K, R and S"), "64,3,3")?;
    let stride = cmd.get_or(("stride", "the filter's step"), NonZeroU16::MIN)?;
    let pad: u8 = cmd.get_or(("pad", "zeros on each side of an image"), 1)?;
    let mut layouts: Vec<String> = cmd
        .all(("layout", "of the images; may repeat (default: TensorNHWC and TensorNCxHWx<32>)"))?;
    let iterations: NonZeroU32 = cmd.get_or(("iterations", "timed runs"), harness::ITERATIONS)?;
    let plant_error =
        cmd.check_flag(("plant-error", "spoil one element, to see the check fail"))?;
    harness::finish(cmd)?;
    if layouts.is_empty() {
        layouts = vec!["TensorNHWC".into(), "TensorNCxHWx<32>".into()];
    }

    let size = |size: NonZeroU16| usize::from(size.get());
    let ([n, h, w, c], [k, r, s]) = (input.map(size), filter.map(size));
    let steps @ Steps { stride, pad } = Steps { stride: size(stride), pad: pad.into() };
    let fits =
        |image: usize, filter| (image + 2 * pad).checked_sub(filter).map(|it| it / stride + 1);
    let (p, q) = fits(h, r).zip(fits(w, s)).ok_or("the filter is larger than the padded image")?;
    let tensor = |text: &str, extent: [usize; 4], name| {
        let [n, h, w, c] = extent.map(|size| size as i64);
        let with = |channels| Reader::new().extent(vec![n, h, w, channels]).layout(text);
        let mut layout = with(c)?.chain;
        if !layout.strides_nest() {
            // NCxHWx has room only for whole groups of channels.
            layout = with((c + 63) / 64 * 64)?.chain.crop(&[n, h, w, c])?;
        }
        Tensor::<f32>::filled(layout, Fill::Uniform(-1.0, 1.0), harness::seed(name))
    };
    let array =
        |tensor: &Tensor<f32>| Ok::<Array4<_>, Error>(tensor.to_array()?.into_dimensionality()?);
    let weights = array(&tensor("AffineRankN<4>", [r, s, c, k], "weights")?)?;

    let widest = layouts.iter().map(String::len).max().unwrap_or(0);
    let mut report = Report::new(["layout", "output", "ms", "GFLOP/s"]).widths([widest, 0, 8]);
    for layout in &layouts {
        let x = tensor(layout, [n, h, w, c], "input")?;
        let mut y = tensor(layout, [n, p, q, k], "output")?;
        let (mut for_x, mut for_y) = (Vec::new(), Vec::new());
        let time = harness::time(iterations, || {
            let x = x.view_in(&mut for_x)?;
            y.update_in(&mut for_y, |y| convolve(x, weights.view(), y, steps))
        })?;
        if plant_error {
            y[[0, p / 2, q / 2, 0]] += 1.0;
        }

        let (x, weights) = (&array(&x)?, &weights);
        let expected = Sums::from_fn((n, p, q, k), |(n, p, q, k)| {
            indices((r, s, c)).into_iter().filter_map(move |(r, s, c)| {
                let (h, w) =
                    ((p * stride + r).checked_sub(pad)?, (q * stride + s).checked_sub(pad)?);
                Some(f64::from(*x.get((n, h, w, c))?) * f64::from(weights[[r, s, c, k]]))
            })
        });
        let (ms, flops) = (time.as_secs_f64() * 1e3, 2.0 * (n * p * q * weights.len()) as f64);
        let (output, rate) = (format!("{n},{p},{q},{k}"), format!("{:.1}", flops / ms / 1e6));
        let check = expected.verify(&array(&y)?, f32::EPSILON);
        report.checked_row([layout.clone(), output, format!("{ms:.3}"), rate], check);
    }
    Ok(report)
}

/// An implicit GEMM: each row of the output is a sum of products, one for each tap of the filter.
fn convolve(x: ArrayView4<f32>, weights: ArrayView4<f32>, mut y: ArrayViewMut4<f32>, steps: Steps) {
    let (Steps { stride, pad }, (_, height, width, _)) = (steps, x.dim());
    let images = y.outer_iter_mut().zip(x.outer_iter());
    let rows =
        images.flat_map(|(y, x)| y.into_outer_iter_mut().enumerate().map(move |row| (x, row)));
    rows.par_bridge().for_each(|(image, (p, mut row))| {
        row.fill(0.0);
        for (r, s) in indices((weights.len_of(Axis(0)), weights.len_of(Axis(1)))) {
            // The outputs for which this tap falls on the image, not on the padding.
            let first = pad.saturating_sub(s).div_ceil(stride);
            let end = (width + pad).saturating_sub(s).div_ceil(stride).min(row.nrows());
            let h = (p * stride + r).checked_sub(pad).filter(|&h| h < height && first < end);
            if let Some(h) = h {
                let pixels = image.slice(s![h, first * stride + s - pad..; stride, ..]);
                let (pixels, taps) =
                    (pixels.slice(s![..end - first, ..]), weights.slice(s![r, s, .., ..]));
                general_mat_mul(1.0, &pixels, &taps, 1.0, &mut row.slice_mut(s![first..end, ..]));
            }
        }
    });
}
