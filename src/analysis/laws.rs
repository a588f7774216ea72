//! Each analysis against plain enumeration, on seeded random chains.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Break, distinct_offsets, widest_vector};
use crate::layout::laws::{cases, elements, random_chain};

#[test]
fn distinct_offsets_are_counted_exactly() {
    let mut rng = Rng::with_seed(41);
    for chain in (0..5000).map(|_| random_chain(&mut rng)) {
        let offsets: BTreeSet<_> = chain.offsets().unwrap().into_iter().collect();
        assert_eq!(distinct_offsets(&chain), Ok(offsets.len() as i64), "{chain}");
    }
}

#[test]
fn the_widest_vector_works_and_no_wider_one_does() {
    let (mut rng, mut wide) = (Rng::with_seed(42), 0);
    for _ in 0..cases(4000) {
        let (chain, base) = (random_chain(&mut rng), rng.i64(0..3) * 2);
        let breaks_at = |coordinate: &[i64], axis: usize, width: i64| {
            let (mut first, step) = (coordinate.to_vec(), coordinate[axis] % width);
            first[axis] -= step;
            let start = chain.offset(&first).unwrap();
            (start + base) % width != 0 || chain.offset(coordinate).unwrap() != start + step
        };
        let works = |axis: usize, width| {
            chain.extent()[axis] % width == 0
                && !elements(&chain).iter().any(|(at, _)| breaks_at(at, axis, width))
        };
        let vector = widest_vector(&chain, base).unwrap();
        assert!(works(vector.axis.unwrap_or(0), vector.elements), "{chain}");
        assert!((0..chain.rank()).all(|axis| !works(axis, 2 * vector.elements)), "{chain}");
        if let Break::Misaligned(at) | Break::Gap(at) = &vector.wider {
            assert!(breaks_at(at, vector.axis.unwrap(), 2 * vector.elements), "{chain}");
        }
        wide += usize::from(vector.elements > 1);
    }
    assert!(wide > cases(300), "{wide}");
}
