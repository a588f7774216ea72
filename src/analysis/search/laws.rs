use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::Reader;
use crate::analysis::banks::Arch;
use crate::layout::laws::{cases, thinning};
use crate::thread::{Direction, Pattern};

/// One instruction whose lanes vary randomly chosen bits of a vector's index.
fn bit_aligned(rng: &mut Rng, direction: Direction, bytes: i64, vectors: i64) -> Access {
    let mut bits: Vec<_> = (0..vectors.ilog2()).collect();
    rng.shuffle(&mut bits);
    let vector = |lane: usize| (0..5).map(|k| (lane as i64 >> k & 1) << bits[k]).sum::<i64>();
    let lanes = (0..32).map(|lane| (lane, vec![vector(lane) * bytes / 4])).collect();
    Access::new(direction, Pattern::Lanes { bytes, instructions: vec![lanes] })
}

#[test]
fn two_bit_aligned_accesses_of_one_width_are_always_solved() {
    let (mut rng, mut changes) = (Rng::with_seed(7), BTreeSet::new());
    for _ in 0..cases(300) {
        let (bytes, words) = (4 << rng.u32(0..3), 1 << rng.u32(9..14));
        let accesses = [Direction::Write, Direction::Read]
            .map(|way| bit_aligned(&mut rng, way, bytes, words * 4 / bytes));
        let buffer = Buffer::new(Layout::leaf(words, 1).unwrap().into(), 32);
        let best = search(&buffer, &accesses, false).unwrap().remove(0);
        assert_eq!(best.excess(), 0, "{accesses:?}");
        changes.insert(best.change);
    }
    assert!(changes.contains(&Change::TwoSwizzles) && changes.contains(&Change::Matrix));
}

#[test]
fn candidates_read_back_keep_elements_apart_and_cost_what_they_claim() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..cases(150) {
        let (rows, columns, bits) = (rng.i64(1..40), 8 * rng.i64(1..12), 16 << rng.u32(0..2));
        let chain = Layout::new([rows, columns], [columns + 8 * rng.i64(0..2), 1]).unwrap().into();
        let buffer = Buffer { arch: rng.choice(Arch::ALL).unwrap(), ..Buffer::new(chain, bits) };
        let accesses = [
            Access::new(
                Direction::Write,
                Pattern::Rows {
                    bytes: 4 << rng.u32(0..3),
                    lanes: rng.choice([None, Some(2), Some(3)]).unwrap(),
                },
            ),
            Access::new(Direction::Read, Pattern::Columns { bytes: 4 << rng.u32(0..3) }),
        ];
        let excess = |chain: &Chain| -> i64 {
            let buffer = Buffer { chain: chain.clone(), ..buffer.clone() };
            accesses.iter().map(|access| buffer.measure(access).unwrap().cost.excess).sum()
        };
        let found = search(&buffer, &accesses, false).unwrap();
        assert!(found[0].excess() <= excess(&buffer.chain));
        assert!(found[0].excess() > 0 || found.is_sorted_by_key(|it| it.extra_bytes));
        for candidate in found {
            let chain: Chain = candidate.chain.to_string().parse().unwrap();
            let offsets: BTreeSet<_> = chain.offsets().unwrap().into_iter().collect();
            assert_eq!(
                (chain.extent(), offsets.len() as i64),
                (&[rows, columns][..], rows * columns),
                "{chain}"
            );
            assert!(
                (offsets.last().unwrap() + 1) * i64::from(bits / 8) <= candidate.bytes,
                "{chain}"
            );
            assert_eq!(excess(&chain), candidate.excess(), "{chain}");

            let at = [rng.i64(0..rows), rng.i64(0..columns)];
            let reader =
                Reader::new().define("row", &at[0].to_string()).define("col", &at[1].to_string());
            let value = reader
                .evaluate(&format!("0 + ({})", crate::notation::code::c(&chain).unwrap()))
                .unwrap()
                .value;
            assert_eq!(value.to_string(), chain.offset(&at).unwrap().to_string(), "{chain}");
        }
    }
}

/// The definition, word by word, with none of the meter's short cuts.
#[test]
fn a_store_costs_the_busiest_bank_of_each_phase() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..500 {
        let bytes = 1 << rng.u32(0..5);
        let mut lanes: Vec<_> = (0..32).map(|lane| (lane, vec![bytes * rng.i64(0..96)])).collect();
        lanes.retain(|(lane, _)| *lane == 5 || rng.u32(0..5) > 0);
        let ways = |phase| {
            let own = lanes.iter().filter(|(lane, _)| *lane as i64 * bytes.max(4) / 128 == phase);
            let words: BTreeSet<_> =
                own.flat_map(|(_, at)| (at[0]..at[0] + bytes).map(|byte| byte / 4)).collect();
            (0..32)
                .map(|bank| words.iter().filter(|&word| word % 32 == bank).count() as i64)
                .max()
                .unwrap()
        };
        let expected: i64 = (0..4).map(ways).sum();
        let access =
            Access::new(Direction::Write, Pattern::Lanes { bytes, instructions: vec![lanes] });
        let buffer = Buffer::new(Layout::leaf(1 << 12, 1).unwrap().into(), 8);
        assert_eq!(buffer.measure(&access).unwrap().cost.total, expected, "{access:?}");
    }
}

#[test]
fn no_candidate_reaches_past_what_cute_would_allocate() {
    let mut swizzled = 0;
    let tiles = (2..14).flat_map(|r| (2..36).flat_map(move |c| [16, 32].map(|b| (r, c, b))));
    for (rows, columns, bits) in tiles.step_by(thinning()) {
        let bytes = i64::from(bits / 8);
        let accesses = [
            Access::new(Direction::Write, Pattern::Rows { bytes, lanes: None }),
            Access::new(Direction::Read, Pattern::Columns { bytes }),
        ];
        let buffer = Buffer::new(Layout::new([rows, columns], [columns, 1]).unwrap().into(), bits);
        for Candidate { chain, extra_bytes, .. } in search(&buffer, &accesses, false).unwrap() {
            let (highest, allocated) =
                (chain.offsets().unwrap().into_iter().max(), chain.inner().cosize());
            assert!(highest < Some(allocated), "{chain}");
            assert_eq!(extra_bytes, (allocated - rows * columns) * bytes, "{chain}");
            swizzled += usize::from(!chain.outer().is_empty());
        }
    }
    assert!(swizzled > cases(100), "{swizzled}");
}
