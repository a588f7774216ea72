//! Deals A and B out to an MMA's threads, multiplies from those fragments alone, and gathers C. A
//! sparse MMA's threads also get its metadata, and a block-scaled one's its scale factors.
//!
//! cargo run --release --example 05_mma_fragments -- --atom=cdna3::v_mfma_f32_32x32x8_f16
//! cargo run --release --example 05_mma_fragments -- --atom=SM120_SPARSE_16x8x128_TN_VS

use std::collections::BTreeMap;
use std::process::ExitCode;

use tilescope::harness::{self, Error, Report, Sums};
use tilescope::ndarray::Array2;
use tilescope::thread::{Operand, Owners};
use tilescope::{CommandLine, Reader};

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
    let operands = Reader::new().layout(&atom)?.operands;
    let named = |name| operands.iter().find(|operand| operand.name == name);
    let [Some(a), Some(b), Some(c), e, sfa, sfb] = ["A", "B", "C", "E", "SFA", "SFB"].map(named)
    else {
        return Err("--atom must be an MMA".into());
    };

    let mut rng = fastrand::Rng::with_seed(harness::seed("A and B"));
    let [mut a_matrix, mut b_matrix] = [a, b].map(|operand| {
        Array2::from_shape_simple_fn(index(operand.tile()), || 2.0 * rng.f32() - 1.0)
    });
    let (stored_a, metadata) = match e {
        Some(e) => {
            prune(e, &mut a_matrix, &mut rng).map(|(kept, metadata)| (kept, Some(metadata)))?
        }
        None => (a_matrix.clone(), None),
    };
    let mut a_fragments = Fragments::deal(a, |place| stored_a[index(place)])?;
    let b_fragments = Fragments::deal(b, |place| b_matrix[index(place)])?;
    let a_scales = sfa.map(|sfa| scale(sfa, &mut a_matrix, &mut rng)).transpose()?;
    let b_scales = sfb.map(|sfb| scale(sfb, &mut b_matrix, &mut rng)).transpose()?;
    if swaps {
        let all = a_fragments.by_thread.values_mut();
        all.filter(|values| values.len() > 1).for_each(|values| values.swap(0, 1));
    }

    // As the hardware does, each value of C takes its terms from whichever threads hold them.
    let term = |[m, n]: [i64; 2], slot: i64| {
        let k = match &metadata {
            Some(metadata) => match metadata.at([m, slot])?[(slot % metadata.block) as usize] {
                Some(steps) => slot + steps,
                None => return Some(0.0),
            },
            None => slot,
        };
        let factor = |scales: &Option<Fragments<f32>>, row| {
            scales.as_ref().map_or(Some(1.0), |scales| scales.at([row, k]).copied())
        };
        let product = a_fragments.at([m, slot])? * b_fragments.at([n, k])?;
        Some(product * factor(&a_scales, m)? * factor(&b_scales, n)?)
    };
    let terms = a.tile()[1];
    let dot = |place| (0..terms).map(|slot| term(place, slot).unwrap_or(f32::NAN)).sum::<f32>();
    let c_fragments = Fragments::deal(c, dot)?;

    let mut gathered = Array2::from_elem(index(c.tile()), f32::NAN);
    for (&thread, values) in &c_fragments.by_thread {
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

/// Each thread's registers of one operand.
struct Fragments<T> {
    by_thread: BTreeMap<i64, Vec<T>>,
    owners: Owners,
    /// A thread keeps one scale factor, or one byte of metadata, for so many of its values.
    block: i64,
}

impl<T> Fragments<T> {
    /// From the value at each place in the tile.
    fn deal(operand: &Operand, value: impl Fn([i64; 2]) -> T) -> Result<Self, Error> {
        // A sparse A keeps its gaps here, so that its values keep their numbers.
        let block = if operand.name == "A" { 1 } else { operand.k_block() };
        let mut by_thread = BTreeMap::new();
        for thread in (0..operand.threads().size()).map(|k| operand.threads().at(k)) {
            let places = operand.coordinates(thread)?.step_by(block as usize);
            by_thread.insert(thread, places.map(&value).collect());
        }
        Ok(Self { by_thread, owners: Owners::of(operand)?, block })
    }

    /// What a thread that holds this place has for it.
    fn at(&self, place: [i64; 2]) -> Option<&T> {
        let owner = self.owners.at(place).last()?;
        self.by_thread[&owner.threads[0]].get((owner.value / self.block) as usize)
    }
}

/// For each slot of a stored A, how much further along K its element lies, if it has one.
type Metadata = Fragments<Vec<Option<i64>>>;

/// Zeroes a random half of each group along K. Gives A as it is stored, with each group's other half
/// moved to its start, and the metadata.
fn prune(
    e: &Operand,
    a: &mut Array2<f32>,
    rng: &mut fastrand::Rng,
) -> Result<(Array2<f32>, Metadata), Error> {
    // A byte is for two groups. Packed 4-bit elements, in groups of 8, are kept in pairs.
    let (byte, group) = (e.k_block() as usize, e.k_block() as usize / 2);
    let run = group.div_ceil(4);
    let (mut stored, mut steps) =
        (Array2::from_elem(a.dim(), f32::NAN), Array2::from_elem(a.dim(), None));
    let whole = std::mem::replace(a, Array2::zeros(a.dim()));
    for (m, index) in tilescope::ndarray::indices((a.nrows(), a.ncols() / group)) {
        let mut runs = rng.choose_multiple(0..group / run, group / run / 2);
        runs.sort_unstable();
        let start = index * group;
        let kept = runs.into_iter().flat_map(|kept| start + kept * run..start + (kept + 1) * run);
        for (slot, k) in (start..).zip(kept) {
            (a[[m, k]], stored[[m, slot]]) = (whole[[m, k]], whole[[m, k]]);
            steps[[m, slot]] = Some((k - slot) as i64);
        }
    }
    let of_byte = |place| {
        let [m, first] = index(place);
        (first..first + byte).map(|slot| steps[[m, slot]]).collect()
    };
    Ok((stored, Fragments::deal(e, of_byte)?))
}

/// Multiplies each block of `matrix` by a random power of two, and deals those factors out.
fn scale(
    operand: &Operand,
    matrix: &mut Array2<f32>,
    rng: &mut fastrand::Rng,
) -> Result<Fragments<f32>, Error> {
    let block = operand.k_block() as usize;
    let shape = [matrix.nrows(), matrix.ncols() / block];
    let factors = Array2::from_shape_simple_fn(shape, || 2_f32.powi(rng.i32(-2..=2)));
    let factor = |[row, k]: [usize; 2]| factors[[row, k / block]];
    matrix.indexed_iter_mut().for_each(|((row, k), value)| *value *= factor([row, k]));
    Fragments::deal(operand, |place| factor(index(place)))
}
