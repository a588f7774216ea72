//! Deals A and B out to an MMA's threads, multiplies from those fragments alone, and gathers C.
//!
//! cargo run --release --example 05_mma_fragments -- --atom=cdna3::v_mfma_f32_32x32x8_f16

use std::collections::BTreeMap;
use std::process::ExitCode;

use tilescope::harness::{self, Error, Report, Sums};
use tilescope::ndarray::Array2;
use tilescope::thread::{Operand, Owners};
use tilescope::{CommandLine, Reader};

/// Each thread's registers.
type Fragments = BTreeMap<i64, Vec<f32>>;

fn main() -> ExitCode {
    harness::run("Multiplies matrices through the fragments of an atom or a tiled MMA.", run)
}

fn run(mut cmd: CommandLine) -> Result<Report, Error> {
    let atom: String =
        cmd.get_or_parse(("atom", "any MMA atom or tiled MMA"), "SM80_16x8x16_F32F16F16F32_TN")?;
    let swaps = cmd.check_flag((
        "swap-values",
        "load two of A's values the wrong way round, to see the check fail",
    ))?;
    harness::finish(cmd)?;
    let [a, b, c] = &Reader::new().layout(&atom)?.operands[..] else {
        return Err("--atom must be an MMA".into());
    };
    let (a_owners, b_owners) = (Owners::of(a)?, Owners::of(b)?);

    let mut rng = fastrand::Rng::with_seed(harness::seed("A and B"));
    let [a_matrix, b_matrix] = [a, b].map(|operand| {
        Array2::from_shape_simple_fn(index(operand.tile()), || 2.0 * rng.f32() - 1.0)
    });
    let (mut a_fragments, b_fragments) = (deal(a, &a_matrix)?, deal(b, &b_matrix)?);
    if swaps {
        a_fragments
            .values_mut()
            .filter(|values| values.len() > 1)
            .for_each(|values| values.swap(0, 1));
    }

    // As the hardware does, each value of C takes its terms from whichever threads hold them.
    let fetch = |fragments: &Fragments, owners: &Owners, place| {
        owners
            .at(place)
            .last()
            .map_or(f32::NAN, |owner| fragments[&owner.threads[0]][owner.value as usize])
    };
    let terms = a.tile()[1];
    let dot = |[m, n]: [i64; 2]| {
        (0..terms)
            .map(|k| {
                fetch(&a_fragments, &a_owners, [m, k]) * fetch(&b_fragments, &b_owners, [n, k])
            })
            .sum()
    };
    let c_fragments = by_thread(c, dot)?;

    let mut gathered = Array2::from_elem(index(c.tile()), f32::NAN);
    for (&thread, values) in &c_fragments {
        c.coordinates(thread)?
            .zip(values)
            .for_each(|(place, &value)| gathered[index(place)] = value);
    }
    let expected = Sums::product(&a_matrix, &b_matrix.t());
    let mut report = Report::new(["m", "n", "k", "threads", "values of A", "of B", "of C"]);
    let cells =
        [c.tile()[0], c.tile()[1], terms, c.threads().size(), a.values(), b.values(), c.values()];
    report.checked_row(cells, expected.verify(&gathered, f32::EPSILON));
    Ok(report)
}

fn index(place: [i64; 2]) -> [usize; 2] {
    place.map(|number| number as usize)
}

fn deal(operand: &Operand, matrix: &Array2<f32>) -> Result<Fragments, Error> {
    by_thread(operand, |place| matrix[index(place)])
}

/// Each thread's fragment, from the value at each place in the tile.
fn by_thread(operand: &Operand, value: impl Fn([i64; 2]) -> f32) -> Result<Fragments, Error> {
    let threads = (0..operand.threads().size()).map(|k| operand.threads().at(k));
    threads.map(|thread| Ok((thread, operand.coordinates(thread)?.map(&value).collect()))).collect()
}
