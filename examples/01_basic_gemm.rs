//! C = alpha·A·B + beta·C, with each operand stored in any layout.
//!
//! cargo run --release --example 01_basic_gemm -- --m=256:1024:256 --a='RowMajorInterleaved<4>'

use std::hint::black_box;
use std::num::{NonZeroU32, NonZeroUsize};
use std::process::ExitCode;
use std::time::Duration;

use tilescope::command_line::Sweep;
use tilescope::harness::{self, Error, Fill, Report, Sums, Tensor};
use tilescope::ndarray::linalg::general_mat_mul;
use tilescope::ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, NdFloat};
use tilescope::{CommandLine, Reader, layout};

/// Beyond this, f32 rounding is as large as a whole missing term, and a check would prove nothing.
const MAX_K: usize = 1 << 20;

struct Options {
    alpha: f64,
    beta: f64,
    layouts: [String; 3],
    iterations: NonZeroU32,
    plant_error: bool,
}

fn main() -> ExitCode {
    harness::run("Computes C = alpha·A·B + beta·C on every core, beside ndarray's dot on one.", run)
}

fn run(mut cmd: CommandLine) -> Result<Report, Error> {
    let mut sizes = |name, help| -> Result<Vec<usize>, Error> {
        let sweeps: Vec<Sweep<NonZeroUsize>> = cmd.get_or_parse((name, help), "256")?;
        Ok(sweeps.into_iter().flatten().map(usize::from).collect())
    };
    let (ms, ns, ks) =
        (sizes("m", "rows of C")?, sizes("n", "columns of C")?, sizes("k", "terms in each sum")?);
    let mut layout = |name, shape| {
        cmd.get_or_parse((name, format!("layout of the {shape} operand")), "RowMajor")
    };
    let options = Options {
        layouts: [layout("a", "m×k")?, layout("b", "k×n")?, layout("c", "m×n")?],
        alpha: cmd.get_or(("alpha", "scales A·B"), 1.0)?,
        beta: cmd.get_or(("beta", "scales the old C"), 0.0)?,
        iterations: cmd.get_or(("iterations", "timed runs"), harness::ITERATIONS)?,
        plant_error: cmd.check_flag(("plant-error", "spoil one element, to see the check fail"))?,
    };
    let is_wide = cmd.check_flag(("f64", "compute in f64, not f32"))?;
    harness::finish(cmd)?;
    let problems = ms.len().saturating_mul(ns.len()).saturating_mul(ks.len());
    if !(1..=1 << 16).contains(&problems) || ks.iter().any(|&k| k > MAX_K) {
        return Err("--m, --n and --k must make 1 to 65536 problems, with k up to 2^20".into());
    }

    let profile = if is_wide { profile::<f64> } else { profile::<f32> };
    let mut report = Report::new(["m", "n", "k", "ms", "GFLOP/s", "ndarray GFLOP/s"]);
    for &m in &ms {
        for &n in &ns {
            ks.iter().try_for_each(|&k| profile([m, n, k], &options, &mut report))?;
        }
    }
    Ok(report)
}

fn profile<T: NdFloat + Default + Into<f64>>(
    [m, n, k]: [usize; 3],
    options: &Options,
    report: &mut Report,
) -> Result<(), Error> {
    let operand = |index: usize, rows: usize, columns: usize| {
        let reader = Reader::new().extent(vec![rows.try_into()?, columns.try_into()?]);
        let (layout, name) =
            (reader.layout(&options.layouts[index])?.chain, ["A", "B", "C"][index]);
        let tensor = Tensor::<T>::filled(layout, Fill::Uniform(-1.0, 1.0), harness::seed(name))?;
        Ok::<(_, Array2<T>), Error>((tensor.clone(), tensor.to_array()?.into_dimensionality()?))
    };
    let (a, plain_a) = operand(0, m, k)?;
    let (b, plain_b) = operand(1, k, n)?;
    let (mut c, plain_c) = operand(2, m, n)?;
    let number = |x: f64| T::from(x).unwrap_or(T::nan());
    let (alpha, beta) = (number(options.alpha), number(options.beta));

    let mut workspace = Default::default();
    let mut multiply = |c: &mut _| gemm([alpha, beta], [&a, &b], c, &mut workspace);
    multiply(&mut c)?;
    if options.plant_error {
        c[[m / 2, n / 2]] += alpha.abs().max(beta.abs()).max(T::one());
    }
    let expected =
        Sums::product(&plain_a, &plain_b).scaled(alpha.into()).plus(beta.into(), &plain_c);
    let check = expected.verify(&c.to_array()?.into_dimensionality()?, T::epsilon());

    let ours = harness::time(options.iterations, || multiply(&mut c))?;
    let theirs = harness::time(options.iterations, || {
        black_box(plain_a.dot(&plain_b));
        Ok::<_, Error>(())
    })?;
    let rate = |time: Duration| format!("{:.1}", 2e-9 * (m * n * k) as f64 / time.as_secs_f64());
    let times = [format!("{:.3}", ours.as_secs_f64() * 1e3), rate(ours), rate(theirs)];
    report.checked_row([m, n, k].map(|size| size.to_string()).into_iter().chain(times), check);
    Ok(())
}

/// An operand that strides alone cannot describe is packed first, as a real kernel would pack it.
fn gemm<T: NdFloat + Default>(
    [alpha, beta]: [T; 2],
    [a, b]: [&Tensor<T>; 2],
    c: &mut Tensor<T>,
    [for_a, for_b, for_c]: &mut [Vec<T>; 3],
) -> Result<(), layout::Error> {
    // Inside the pool, the thread that shares out the work takes a part of it too.
    rayon::scope(|_| {
        let (a, b) = (a.view_in(for_a)?, b.view_in(for_b)?);
        c.update_in(for_c, |c| tiles(rayon::current_num_threads(), [alpha, beta], a, b, c))
    })
}

/// Halves C along its longer side until each of the `cores` has a tile.
fn tiles<T: NdFloat>(
    cores: usize,
    scales @ [alpha, beta]: [T; 2],
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    mut c: ArrayViewMut2<T>,
) {
    if cores == 1 || c.len() * a.ncols() < 1 << 18 {
        return general_mat_mul(alpha, &a, &b, beta, &mut c);
    }
    let (axis, half) = (Axis(usize::from(c.ncols() > c.nrows())), cores / 2);
    let cut = c.len_of(axis) * half / cores;
    let ((a0, a1), (b0, b1)) = if axis == Axis(0) {
        (a.split_at(axis, cut), (b, b))
    } else {
        ((a, a), b.split_at(axis, cut))
    };
    let (c0, c1) = c.split_at(axis, cut);
    rayon::join(|| tiles(half, scales, a0, b0, c0), || tiles(cores - half, scales, a1, b1, c1));
}
