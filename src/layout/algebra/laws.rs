//! Each operation's law, at every index of seeded random layouts.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Coordinate, Grouping, Tiler};
use crate::layout::laws::{cases, random_chain};
use crate::layout::{Chain, Error, Layout};

/// A nested layout. Its strides are compact in some order, with gaps, or anything at all.
fn random(rng: &mut Rng) -> Layout {
    fn nest(rng: &mut Rng, mut leaves: Vec<Layout>) -> Layout {
        if leaves.len() > 1 && rng.bool() {
            let tail = leaves.split_off(rng.usize(1..leaves.len()));
            return Layout::tuple(vec![nest(rng, leaves), nest(rng, tail)]).unwrap();
        }
        if leaves.len() == 1 { leaves.remove(0) } else { Layout::tuple(leaves).unwrap() }
    }
    let (is_orderly, mut end) = (rng.bool(), 1);
    let mut leaves = Vec::new();
    for _ in 0..rng.usize(1..=4) {
        let size = [1, 2, 2, 2, 3, 4, 4, 6][rng.usize(..8)];
        let stride =
            if is_orderly { end * [1, 1, 1, 2, 3][rng.usize(..5)] } else { rng.i64(-2..13) };
        end = size * stride;
        leaves.push(Layout::leaf(size, stride).unwrap());
    }
    rng.shuffle(&mut leaves);
    nest(rng, leaves)
}

fn pairs() -> impl Iterator<Item = (Layout, Layout)> {
    let mut rng = Rng::with_seed(21);
    (0..cases(20_000)).map(move |_| (random(&mut rng), random(&mut rng)))
}

fn values(layout: &Layout) -> Vec<i64> {
    (0..layout.size()).map(|index| layout.at(index)).collect()
}

fn set(layout: &Layout) -> BTreeSet<i64> {
    values(layout).into_iter().collect()
}

fn both(a: &Layout, b: &Layout) -> Layout {
    Layout::tuple(vec![a.clone(), b.clone()]).unwrap()
}

/// Whether any layout whose shape refines `shape`'s has these values. One with prime sizes will if
/// any does, so this tries each order of each mode's prime factors.
fn any_layout_fits(values: &[i64], sizes: &[i64]) -> bool {
    let [size, later @ ..] = sizes else { return true };
    if *size == 1 {
        return any_layout_fits(values, later);
    }
    let is_prime = |p: &i64| (2..*p).all(|q| p % q != 0);
    (2..=*size).filter(|p| size % p == 0).filter(is_prime).any(|p| {
        let rest: Vec<_> = values.iter().copied().step_by(p as usize).collect();
        values
            .iter()
            .zip(0..)
            .all(|(&value, i)| value == rest[(i / p) as usize] + i % p * values[1])
            && any_layout_fits(&rest, &[&[size / p], later].concat())
    })
}

fn refines(fine: &Layout, coarse: &Layout) -> bool {
    let by_mode = || {
        fine.rank() == coarse.rank()
            && fine.modes().iter().zip(coarse.modes()).all(|(a, b)| refines(a, b))
    };
    fine.size() == coarse.size() && (coarse.as_leaf().is_some() || by_mode())
}

/// Whether it was accepted.
fn check_composition(result: Result<Layout, Error>, a: &Layout, b: &Layout) -> bool {
    let expected: Vec<_> = values(b).into_iter().map(|index| a.at(index)).collect();
    match &result {
        Ok(result) => {
            assert!(values(result) == expected && refines(result, b), "{a} o {b} is not {result}")
        }
        Err(Error::NotALayout { index, actual, needed }) => {
            assert!(expected[*index as usize] == *actual && actual != needed, "{a} o {b}");
            assert!(!any_layout_fits(&expected, &b.shape().leaves()), "{a} o {b} is legal");
        }
        Err(other) => panic!("{a} o {b}: {other}"),
    }
    result.is_ok()
}

#[test]
fn a_composition_is_right_and_is_refused_only_if_no_layout_fits() {
    let accepted = pairs().filter(|(a, b)| check_composition(a.compose(b), a, b)).count();
    assert!((cases(5000)..cases(15_000)).contains(&accepted), "{accepted}");
}

#[test]
fn carries_that_cancel_are_legal() {
    // Every pair of small layouts, so that the rare cancellations are all met.
    let small = |sizes: [i64; 3], code: i64| {
        Layout::new(sizes, [code % 6, code / 6 % 6, code / 36]).unwrap()
    };
    for (outer, inner) in (0..216).flat_map(|a| (0..216).map(move |b| (a, b))) {
        let (a, b) = (small([2, 2, 2], outer), small([2, 4, 2], inner));
        check_composition(a.compose(&b), &a, &b);
    }
}

#[test]
fn coalescing_flattening_and_filtering() {
    for (a, _) in pairs() {
        assert_eq!(values(&a.coalesce().unwrap()), values(&a));
        assert_eq!(values(&a.flatten().unwrap()), values(&a));
        assert_eq!(set(&a.filter().unwrap()), set(&a));
        assert_eq!(set(&a).last(), Some(&(a.cosize() - 1)));
        let moving = a.leaves().into_iter().filter(|mode| mode.size > 1 && mode.stride != 0);
        let strides: Vec<_> = moving.map(|mode| mode.stride).collect();
        assert_eq!(a.like().is_ok(), BTreeSet::from_iter(&strides).len() == strides.len(), "{a}");
        if let Ok(like) = a.like() {
            assert!(set(&like).into_iter().eq(0..a.filter().unwrap().size()), "{a}");
        }
    }
}

/// Asserts that an operation was accepted often enough for its law to have been tested.
#[track_caller]
fn assert_often<const N: usize>(accepted: [usize; N], least: usize) {
    assert!(accepted.iter().all(|&count| count >= cases(least)), "{accepted:?}");
}

#[test]
fn a_complement_fills_the_gaps_once_and_leaves_only_padding() {
    let mut accepted = [0; 2];
    for (a, b) in pairs() {
        let Ok(rest) = a.complement(b.size()) else { continue };
        let (all, exact) = (both(&a.filter().unwrap(), &rest), a.exact_complement(b.size()));
        assert_eq!(set(&all).len() as i64, all.size(), "{a}");
        assert!(rest.stride().leaves().is_sorted(), "{a}");
        if let Ok(exact) = &exact {
            assert!(*exact == rest && all.size() >= b.size() && all.cosize() == all.size(), "{a}");
        }
        accepted[usize::from(exact.is_ok())] += 1;
    }
    assert_often(accepted, 400);
}

#[test]
fn inverses_undo() {
    let mut accepted = [0; 2];
    for (a, b) in pairs() {
        if let Ok(right) = a.right_inverse() {
            assert!(
                values(&right)
                    .into_iter()
                    .zip(0..)
                    .all(|(index, i)| index < a.size() && a.at(index) == i),
                "{a}"
            );
            let common = b.max_common_vector(&a).unwrap();
            assert!((0..common).all(|i| b.at(right.at(i)) == i), "{b} and {a}");
            accepted[0] += usize::from(right.size() > 1);
        }
        if let Ok(left) = a.left_inverse() {
            let is_broadcast = a.filter().unwrap().size() < a.size();
            let undoes = |(offset, i): (i64, i64)| {
                if is_broadcast { a.at(left.at(offset)) == offset } else { left.at(offset) == i }
            };
            assert!(values(&a).into_iter().zip(0..).all(undoes), "{a}");
            accepted[1] += 1;
        }
    }
    assert_often(accepted, 5000);
}

#[test]
fn a_divide_covers_the_layout_and_its_groupings_only_regroup() {
    let mut accepted = 0;
    for (a, b) in pairs() {
        let tiler = Tiler::Whole(b.clone());
        let Ok(rest) = b.exact_complement(a.size()) else {
            assert!(a.divide(&tiler, Grouping::Logical).is_err(), "{a} by {b}");
            continue;
        };
        if check_composition(a.divide(&tiler, Grouping::Logical), &a, &both(&b, &rest)) {
            let logical = a.divide(&tiler, Grouping::Logical).unwrap();
            assert!(set(&logical).is_superset(&set(&a)), "{a} by {b}");
            for grouping in [Grouping::Zipped, Grouping::Tiled, Grouping::Flat] {
                assert_eq!(a.divide(&tiler, grouping).unwrap().leaves(), logical.leaves());
            }
            accepted += 1;
        }
    }
    assert_often([accepted], 5000);
}

#[test]
fn a_product_repeats_the_layout_and_keeps_the_copies_apart() {
    let mut accepted = [0; 2];
    for (a, b) in pairs().filter(|(a, b)| a.size() * b.size() < 2000) {
        let Ok(product) = a.product(&Tiler::Whole(b.clone()), Grouping::Logical) else { continue };
        assert_eq!(product.modes()[0], a);
        check_composition(
            Ok(product.modes()[1].clone()),
            &a.complement(a.size() * b.cosize()).unwrap(),
            &b,
        );
        if values(&b).iter().all(|&index| index >= 0) {
            assert_eq!(set(&product).len(), set(&a).len() * set(&b).len(), "{a} by {b}");
        }
        assert_eq!(set(&a.blocked_product(&b).unwrap()), set(&product));
        assert_eq!(set(&a.raked_product(&b).unwrap()), set(&product));
        accepted[usize::from(a.exact_complement(1).is_ok())] += 1;
    }
    assert_often(accepted, 250);
}

#[test]
fn casts_keep_the_memory() {
    let narrowed = |wide: &Layout, factor| {
        set(wide)
            .into_iter()
            .flat_map(|offset| offset * factor..(offset + 1) * factor)
            .collect::<BTreeSet<_>>()
    };
    let mut accepted = [0; 2];
    for ((a, _), factor) in pairs().zip([1, 2, 3, 4, 8].into_iter().cycle()) {
        if let Ok(wide) = a.upcast(factor) {
            assert_eq!(narrowed(&wide, factor), set(&a), "{a} by {factor}");
            accepted[0] += usize::from(factor > 1);
        }
        if let Ok(narrow) = a.downcast(factor) {
            assert_eq!(narrowed(&a, factor), set(&narrow), "{a} by {factor}");
            assert_eq!(values(&narrow.upcast(factor).unwrap()), values(&a), "{a} by {factor}");
            accepted[1] += usize::from(factor > 1);
        }
    }
    assert_often(accepted, 1000);
}

#[test]
fn a_slice_and_its_offset_give_the_layout_back() {
    for (a, b) in pairs().take(2000) {
        let (whole, fixed) = (both(&a, &b), b.size() / 2);
        let (open, offset) =
            whole.slice(&Coordinate::ByMode(vec![Coordinate::All, Coordinate::At(fixed)])).unwrap();
        let open = open.unwrap();
        assert!((0..a.size()).all(|i| offset + open.at(i) == whole.at(i + a.size() * fixed)));
    }
}

#[test]
fn chains_are_inverted_and_cast() {
    let by_index = |chain: &Chain| {
        chain.clone().transpose().unwrap().offsets().unwrap().into_iter().collect::<Vec<_>>()
    };
    let (mut rng, mut tried) = (Rng::with_seed(22), [0; 3]);
    for _ in 0..3000 {
        let chain = random_chain(&mut rng);
        let offsets = by_index(&chain);
        if let Ok(right) = chain.right_inverse() {
            assert!(
                by_index(&right)
                    .into_iter()
                    .zip(0..)
                    .all(|(index, i)| offsets[index as usize] == i),
                "{chain}"
            );
            tried[0] += 1;
        }
        if let Ok(left) = chain.left_inverse().as_ref().map(by_index)
            && chain.strides_nest()
        {
            assert!(
                offsets.iter().zip(0..).all(|(&offset, i)| left[offset as usize] == i),
                "{chain}"
            );
            tried[1] += 1;
        }
        if let Ok(narrow) = chain.downcast(4) {
            let memory: BTreeSet<_> =
                offsets.iter().flat_map(|offset| 4 * offset..4 * offset + 4).collect();
            assert_eq!(BTreeSet::from_iter(by_index(&narrow)), memory, "{chain}");
            assert_eq!(by_index(&narrow.upcast(4).unwrap()), offsets, "{chain}");
            tried[2] += 1;
        }
    }
    assert!(tried.iter().all(|&count| count > 200), "{tried:?}");
}

#[test]
fn zeros_are_filtered_and_found() {
    for (a, _) in pairs().take(2000) {
        let (filtered, null) = (a.filter_zeros().unwrap(), a.nullspace().unwrap());
        assert_eq!((set(&filtered), filtered.stride()), (set(&a), a.stride()), "{a}");
        assert!(set(&null).into_iter().all(|index| a.at(index) == 0), "{a}");
        assert_eq!(set(&null).len() as i64 * filtered.size(), a.size(), "{a}");
    }
}

#[test]
fn a_fragment_has_no_gaps_and_starts_with_mode_0() {
    for (a, _) in pairs().take(2000).filter(|(a, _)| a.rank() > 1) {
        let Ok(fragment) = a.fragment_like() else { continue };
        assert_eq!(fragment.shape(), a.shape());
        let held = fragment.filter().unwrap();
        assert!(set(&held).into_iter().eq(0..held.size()), "{a}");
        let first = fragment.modes()[0].filter().unwrap();
        assert!(values(&first).into_iter().eq(0..a.modes()[0].filter().unwrap().size()), "{a}");
    }
}

#[test]
fn swizzles_join_exactly_when_one_swizzle_does_the_same() {
    use crate::layout::Swizzle;
    let up_to = |most: i64| -> Vec<_> {
        let fields = (0..=most).flat_map(|bits| (0..=most).map(move |base| (bits, base)));
        let all =
            fields.flat_map(|(bits, base)| (-3..=3).map(move |s| Swizzle::new(bits, base, s)));
        all.flatten().collect()
    };
    let (small, large) = (up_to(2), up_to(4));
    for (&a, &b) in small.iter().flat_map(|a| small.iter().map(move |b| (a, b))) {
        let is_both = |joined: &Swizzle| (0..256).all(|x| joined.apply(x) == a.apply(b.apply(x)));
        match a.compose(b) {
            Some(joined) => assert!(is_both(&joined), "{a} o {b}"),
            None => assert!(!large.iter().any(is_both), "{a} o {b}"),
        }
    }
}
