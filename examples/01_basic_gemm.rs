//! C = alpha·A·B + beta·C, with each operand stored in any layout.
//!
//! cargo run --release --example 01_basic_gemm -- --m=256:1024:256 --a='RowMajorInterleaved<4>'

use std::num::{NonZeroU32, NonZeroUsize};
use std::process::ExitCode;

use ndarray::{Array2, NdFloat};
use rayon::prelude::*;
use tilescope::command_line::Sweep;
use tilescope::harness::{self, Error, Report, Tensor, Tolerance};
use tilescope::layout::relayout;
use tilescope::{Chain, CommandLine, Layout, Reader};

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
    harness::run("Computes C = alpha·A·B + beta·C with rayon and verifies it against ndarray.", run)
}

fn run(mut cmd: CommandLine) -> Result<Report, Error> {
    let mut sizes = |name, what| -> Result<Vec<usize>, Error> {
        let sweeps: Option<Vec<Sweep<NonZeroUsize>>> =
            cmd.get_list((name, format!("{what} (default: 256)")))?;
        let sizes: Vec<_> = sweeps.into_iter().flatten().flatten().map(usize::from).collect();
        Ok(if sizes.is_empty() { vec![256] } else { sizes })
    };
    let (ms, ns, ks) =
        (sizes("m", "rows of C")?, sizes("n", "columns of C")?, sizes("k", "terms in each sum")?);
    let mut layout = |name, shape| {
        cmd.get_or((name, format!("layout of the {shape} operand")), "RowMajor".to_owned())
    };
    let options = Options {
        layouts: [layout("a", "m×k")?, layout("b", "k×n")?, layout("c", "m×n")?],
        alpha: cmd.get_or(("alpha", "scales A·B"), 1.0)?,
        beta: cmd.get_or(("beta", "scales the old C"), 0.0)?,
        iterations: cmd.get_or(("iterations", "timed runs"), harness::ITERATIONS)?,
        plant_error: cmd.check_flag(("plant-error", "spoil one element, to see the check fail"))?,
    };
    let profile = if cmd.check_flag(("f64", "compute in f64, not f32"))? {
        profile::<f64>
    } else {
        profile::<f32>
    };
    harness::finish(cmd)?;
    if ks.iter().any(|&k| k > MAX_K)
        || ms.len().saturating_mul(ns.len()).saturating_mul(ks.len()) > 1 << 16
    {
        return Err("--k is limited to 2^20, and the sweeps to 65536 problems in all".into());
    }

    let mut report = Report::new(["m", "n", "k", "ms", "GFLOP/s"]);
    for &m in &ms {
        for &n in &ns {
            ks.iter().try_for_each(|&k| profile([m, n, k], &options, &mut report))?;
        }
    }
    Ok(report)
}

fn profile<T: NdFloat + Into<f64>>(
    [m, n, k]: [usize; 3],
    options: &Options,
    report: &mut Report,
) -> Result<(), Error> {
    let number = |x: f64| T::from(x).unwrap_or(T::nan());
    let (alpha, beta, mut rng) =
        (number(options.alpha), number(options.beta), fastrand::Rng::with_seed(1));
    let mut operand = |index: usize, rows: usize, columns: usize| {
        let chain = Reader::new()
            .extent(vec![rows.try_into()?, columns.try_into()?])
            .layout(&options.layouts[index])?
            .chain;
        Ok::<_, Error>(Tensor::new(chain, || number(2.0 * rng.f64() - 1.0))?)
    };
    let (a, b, c) = (operand(0, m, k)?, operand(1, k, n)?, operand(2, m, n)?);

    let mut d = c.clone();
    let seconds =
        harness::time(options.iterations, || gemm(alpha, &a, &b, beta, &c, &mut d))?.as_secs_f64();

    let matrix =
        |tensor: &Tensor<T>| Ok::<Array2<T>, Error>(tensor.to_array()?.into_dimensionality()?);
    let (mut actual, expected) =
        (matrix(&d)?, matrix(&a)?.dot(&matrix(&b)?) * alpha + matrix(&c)? * beta);
    let largest_term = options.alpha.abs().max(options.beta.abs());
    if options.plant_error {
        actual[[m / 2, n / 2]] += number(largest_term.max(1.0));
    }
    let tolerance = Tolerance::of_sum(k + 2, largest_term, T::epsilon().into());
    let gflops = 2.0 * (m * n * k) as f64 / seconds / 1e9;
    let cells = [
        m.to_string(),
        n.to_string(),
        k.to_string(),
        format!("{:.3}", seconds * 1e3),
        format!("{gflops:.1}"),
    ];
    report.checked_row(cells, harness::verify(&actual, &expected, tolerance));
    Ok(())
}

/// D = alpha·A·B + beta·C. Like a real kernel, it first packs its operands in the order it wants.
fn gemm<T: NdFloat>(
    alpha: T,
    a: &Tensor<T>,
    b: &Tensor<T>,
    beta: T,
    c: &Tensor<T>,
    d: &mut Tensor<T>,
) -> Result<(), Error> {
    let packed = |tensor: &Tensor<T>| {
        let rows = Chain::from(Layout::row_major(&tensor.layout.extent().into())?);
        let mut packed = Tensor::new(rows, T::zero)?;
        relayout(&tensor.slots, &tensor.layout, &mut packed.slots, &packed.layout).map(|()| packed)
    };
    let (a, b, mut sums) = (packed(a)?, packed(b)?, packed(c)?);
    let (k, n) = (b.layout.extent()[0] as usize, b.layout.extent()[1] as usize);
    // Eight rows share each row of B while it is in cache.
    sums.slots.par_chunks_mut(8 * n).zip(a.slots.par_chunks(8 * k)).for_each(|(sums, a)| {
        sums.iter_mut().for_each(|sum| *sum *= beta);
        for (term, b_row) in b.slots.chunks(n).enumerate() {
            for (sum_row, a_row) in sums.chunks_mut(n).zip(a.chunks(k)) {
                let factor = alpha * a_row[term];
                sum_row.iter_mut().zip(b_row).for_each(|(sum, &b)| *sum += factor * b);
            }
        }
    });
    Ok(relayout(&sums.slots, &sums.layout, &mut d.slots, &d.layout)?)
}
