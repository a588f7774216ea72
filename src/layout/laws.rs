//! The laws of evaluation, on seeded random chains.

use std::collections::BTreeMap;

use fastrand::Rng;
use ndarray::Dimension;

use super::{Chain, Collisions, Inverse, Layout, Mode, Slots, Stage, Swizzle};

/// A slow law tries one in so many of its cases. With `ALL_CASES` set, as in `.ci/run`, it tries all.
pub(crate) fn thinning() -> usize {
    if std::env::var_os("ALL_CASES").is_some() { 1 } else { 5 }
}

/// How many of `all` cases are tried.
pub(crate) fn cases(all: usize) -> usize {
    all / thinning()
}

/// Flat modes whose strides nest if `nests`, in any order and either direction, with gaps.
fn modes(rng: &mut Rng, count: usize, nests: bool) -> Vec<Mode> {
    let mut reach = 0;
    let mut mode = || {
        let size = [1, 2, 2, 3, 4, 4, 5, 8, 16][rng.usize(..9)];
        let stride =
            if nests { reach + 1 + [0, 0, 0, 0, 1, 3, 40][rng.usize(..7)] } else { rng.i64(0..24) };
        reach += (size - 1) * stride;
        Mode { size, stride: if rng.u8(..10) == 0 { -stride } else { stride } }
    };
    let mut modes: Vec<_> = (0..count).map(|_| mode()).collect();
    rng.shuffle(&mut modes);
    modes
}

/// Any chain of up to some thousands of elements.
pub(crate) fn random_chain(rng: &mut Rng) -> Chain {
    let (count, nests) = (rng.usize(1..=5), rng.u8(..4) > 0);
    let (mut leaves, mut axes) = (modes(rng, count, nests), Vec::new());
    while !leaves.is_empty() {
        axes.push(
            Layout::flat(
                &leaves.split_off(rng.usize(leaves.len().saturating_sub(3)..leaves.len())),
            )
            .unwrap(),
        );
    }
    let mut chain = Chain::from(Layout::tuple(axes).unwrap());
    for _ in 0..rng.usize(..4) {
        let (bits, count) = (rng.i64(0..4), rng.usize(1..4));
        let stage = match rng.u8(..5) {
            0 => Stage::Offset(rng.i64(-20..70)),
            1 => Stage::Layout(Layout::flat(&modes(rng, count, nests)).unwrap()),
            _ => Stage::Swizzle(
                Swizzle::new(bits, rng.i64(0..4), rng.i64(bits..6) * [1, 1, 1, -1][rng.usize(..4)])
                    .unwrap(),
            ),
        };
        chain = chain.clone().then(stage).unwrap_or(chain);
    }
    if rng.bool() {
        let extent: Vec<_> =
            chain.extent().iter().map(|&size| rng.i64((size + 1) / 2..=size)).collect();
        chain = chain.crop(&extent).unwrap();
    }
    let slots = chain.slots().unwrap();
    if chain.size() > 8000 || slots.end - slots.start > 50_000 { random_chain(rng) } else { chain }
}

fn chains() -> impl Iterator<Item = Chain> {
    let mut rng = Rng::with_seed(7);
    (0..cases(3000)).map(move |_| random_chain(&mut rng))
}

/// Every coordinate with its offset, last axis fastest, by the definition.
pub(crate) fn elements(chain: &Chain) -> Vec<(Vec<i64>, i64)> {
    let shape: Vec<_> = chain.extent().iter().map(|&size| size as usize).collect();
    let element = |index: ndarray::IxDyn| {
        let coordinate: Vec<_> = index.slice().iter().map(|&x| x as i64).collect();
        let offset = chain.offset(&coordinate).unwrap();
        (coordinate, offset)
    };
    ndarray::indices(shape).into_iter().map(element).collect()
}

/// Each used slot's first coordinate and how many others it holds, filled in random stretches.
fn contents(
    inverse: &Inverse,
    slots: std::ops::Range<i64>,
    rng: &mut Rng,
) -> BTreeMap<i64, (Vec<i64>, u32)> {
    let (mut contents, mut start) = (BTreeMap::new(), slots.start);
    while start < slots.end {
        let len = rng.i64(1..9000).min(slots.end - start);
        let (mut firsts, mut others) = (vec![0; len as usize], vec![0; len as usize]);
        inverse.fill(start, Slots { firsts: &mut firsts, others: &mut others });
        let used = (start..).zip(firsts).zip(others).filter(|&((_, first), _)| first >= 0);
        contents.extend(
            used.map(|((slot, first), others)| (slot, (inverse.packing().unpack(first), others))),
        );
        start += len;
    }
    contents
}

#[test]
fn the_table_of_offsets_and_its_bounds_follow_the_definition() {
    for chain in chains() {
        let offsets: Vec<_> = elements(&chain).into_iter().map(|(_, offset)| offset).collect();
        assert_eq!(chain.offsets().unwrap().as_slice().unwrap(), offsets, "{chain}");
        assert_eq!(chain.lowest().ok(), offsets.iter().copied().min(), "{chain}");
        assert_eq!(chain.cosize().ok(), offsets.iter().map(|offset| offset + 1).max(), "{chain}");
    }
}

#[test]
fn all_inverses_undo_the_layout() {
    let (mut rng, mut direct) = (Rng::with_seed(8), 0);
    for chain in chains() {
        let all = chain.slots().unwrap();
        let start = if rng.bool() { all.start - 70 } else { rng.i64(all.clone()) };
        let slots = start..if rng.bool() { all.end + 70 } else { rng.i64(start..=all.end) };
        let mut expected = BTreeMap::new();
        for (coordinate, offset) in
            elements(&chain).into_iter().filter(|(_, offset)| slots.contains(offset))
        {
            expected
                .entry(offset)
                .and_modify(|(_, others)| *others += 1)
                .or_insert((coordinate, 0));
        }
        let collisions =
            Collisions::among(&expected.values().map(|&(_, others)| others).collect::<Vec<_>>());
        for inverse in
            [chain.inverse(slots.clone()).unwrap(), chain.table_inverse(slots.clone()).unwrap()]
                .into_iter()
                .chain(chain.scatter_inverse(&slots).unwrap())
        {
            assert_eq!(
                contents(&inverse, slots.clone(), &mut rng),
                expected,
                "{chain} on {slots:?}"
            );
            assert_eq!(inverse.collisions(), collisions, "{chain}");
            assert_eq!(
                inverse.coordinate(start),
                expected.get(&start).map(|(first, _)| first.clone()),
                "{chain}"
            );
        }
        direct += usize::from(chain.strides_nest());
    }
    assert!(
        (cases(1500)..cases(2900)).contains(&direct),
        "both kinds must be tried, and {direct} were direct"
    );
}

#[test]
fn a_swizzle_undoes_itself() {
    for (bits, base, shift) in [(0, 0, 0), (3, 3, 3), (2, 0, -2), (1, 4, 7)] {
        let swizzle = Swizzle::new(bits, base, shift).unwrap();
        assert!((-5000..5000).all(|offset| swizzle.apply(swizzle.apply(offset)) == offset));
    }
}

#[test]
fn transposing_reverses_each_coordinate() {
    for chain in chains().take(300) {
        let transposed = chain.clone().transpose().unwrap();
        for (mut coordinate, offset) in elements(&chain) {
            coordinate.reverse();
            assert_eq!(transposed.offset(&coordinate), Ok(offset), "{chain}");
        }
    }
}

#[test]
fn a_chain_can_index_another() {
    let mut rng = Rng::with_seed(9);
    for outer in chains().take(500) {
        let stride = rng.i64(1..=outer.size());
        let inner = Layout::leaf((outer.size() - 1) / stride + 1, stride).unwrap();
        let composed = Chain::from(inner).into_indices_of(&outer).unwrap();
        let first_axis_fastest = elements(&outer.clone().transpose().unwrap());
        let expected =
            first_axis_fastest.into_iter().step_by(stride as usize).map(|(_, offset)| offset);
        assert!(composed.offsets().unwrap().into_iter().eq(expected), "{outer}");
    }
}

#[test]
fn relayout_moves_each_element_and_nothing_else() {
    let mut rng = Rng::with_seed(10);
    let large = [
        "(300,520):(1,301)",
        "(300,520):(520,1)",
        "Sw<3,3,3> o crop(((8,38),(64,9)):((64,4608),(1,512)), (300,520))",
    ];
    let large = large.map(|text| text.parse::<Chain>().unwrap());
    let mut pairs: Vec<_> =
        large.iter().flat_map(|a| large.iter().map(|b| [a.clone(), b.clone()])).collect();
    for a in chains() {
        let b = std::iter::repeat_with(|| random_chain(&mut rng))
            .find(|b| b.rank() == a.rank())
            .unwrap();
        let extent: Vec<_> = a.extent().iter().zip(b.extent()).map(|(a, b)| *a.min(b)).collect();
        let rows = Chain::from(Layout::row_major(&a.extent().into()).unwrap());
        pairs.extend([[a.clone(), a.clone()], [rows.clone(), a.clone()], [a.clone(), rows]]);
        pairs.push([a, b].map(|chain| chain.crop(&extent).unwrap()));
    }
    for [from, to] in pairs {
        let (source, to_slots): (Vec<_>, _) =
            (from.slots().unwrap().collect(), to.slots().unwrap());
        let mut target = vec![i64::MIN; to_slots.clone().count()];
        let (mut expected, mut overlaps) = (target.clone(), false);
        for (from, to) in from.offsets().unwrap().into_iter().zip(to.offsets().unwrap()) {
            overlaps |=
                std::mem::replace(&mut expected[(to - to_slots.start) as usize], from) != i64::MIN;
        }
        assert_eq!(
            super::relayout(&source, &from, &mut target, &to).is_err(),
            overlaps,
            "{from} to {to}"
        );
        assert!(overlaps || target == expected, "{from} to {to}");
    }
}

#[test]
fn simplifying_keeps_the_offsets_and_adds_no_stage() {
    let mut shorter = 0;
    for chain in chains() {
        let simple = chain.simplify();
        assert_eq!(simple.offsets(), chain.offsets(), "{chain} became {simple}");
        assert!(simple.outer().len() <= chain.outer().len());
        shorter += usize::from(simple.outer().len() < chain.outer().len());
    }
    assert!(shorter > cases(500), "{shorter}");
}

#[test]
fn the_first_difference_is_the_first() {
    let mut rng = Rng::with_seed(13);
    for a in chains() {
        // A swizzle high up changes late offsets, or none.
        let swizzle = Swizzle::new(1, rng.i64(0..5), rng.i64(1..12)).unwrap();
        let late = Layout::new([rng.i64(1..3000), 2], [1, rng.i64(1..3000)]).unwrap();
        for b in [Stage::Swizzle(swizzle), Stage::Layout(late)]
            .map(|stage| a.clone().then(stage))
            .into_iter()
            .flatten()
        {
            let mut pairs = elements(&a).into_iter().zip(elements(&b));
            let expected = pairs.find(|(a, b)| a != b).map(|((coordinate, _), _)| coordinate);
            assert_eq!(a.first_difference(&b), Ok(expected), "{a} and {b}");
        }
    }
}

#[test]
fn a_large_relayout_puts_each_element_in_its_place() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..cases(60) {
        let [rows, columns, run] =
            [rng.i64(1..400), rng.i64(1..400), [1, 1, 2, 3, 4][rng.usize(..5)]];
        let mut chain = |is_turned: bool| {
            let (pad, sign) = (rng.i64(0..3), if rng.u8(..5) == 0 { -1 } else { 1 });
            let [a, b] = if is_turned { [1, rows + pad] } else { [columns + pad, 1] };
            let plain = Chain::from(
                Layout::new([rows, columns, run], [sign * a * run, b * run, 1]).unwrap(),
            );
            let swizzle = Swizzle::new(rng.i64(0..4), rng.i64(0..4), 4).unwrap();
            if rng.bool() { plain } else { plain.then(Stage::Swizzle(swizzle)).unwrap() }
        };
        let (from, to) = (chain(false), chain(true));
        let (source, slots): (Vec<_>, _) = (from.slots().unwrap().collect(), to.slots().unwrap());
        let (mut target, mut expected) =
            (vec![i64::MIN; slots.clone().count()], vec![i64::MIN; slots.clone().count()]);
        super::relayout(&source, &from, &mut target, &to).unwrap();
        for (place, &offset) in (0..).zip(&to.offsets().unwrap()) {
            let coordinate = to.coordinate_at(place);
            assert_eq!(to.offset(&coordinate), Ok(offset), "{to}");
            expected[(offset - slots.start) as usize] = from.offset(&coordinate).unwrap();
        }
        assert!(target == expected, "{from} to {to}");
    }
}
