//! Plans against brute force, on seeded random pairs.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::{Along, Error, Moves, Plan, Spec};
use crate::gpu::Arch;
use crate::layout::laws::cases;
use crate::layout::{Layout, Mode};
use crate::thread::{Holder, Operand};

/// The digits of the threads and of the values, and the tile.
type Digits = ([Vec<Mode>; 2], [i64; 2]);

fn random_digits(rng: &mut Rng) -> Digits {
    let (mut digits, mut tile, mut stride) = ([Vec::new(), Vec::new()], [1, 1], 1);
    for axis in &mut tile {
        for _ in 0..rng.usize(1..5) {
            let size = [2, 2, 2, 2, 2, 3][rng.usize(..6)];
            digits[usize::from(rng.u8(..4) == 0)].push(Mode { size, stride });
            (*axis, stride) = (*axis * size, stride * size);
        }
    }
    digits.iter_mut().for_each(|digits| rng.shuffle(digits));
    (digits, tile)
}

/// A few changes away, so that every answer comes up.
fn changed(rng: &mut Rng, (mut digits, tile): Digits) -> Digits {
    for _ in 0..rng.usize(..3) {
        let own = usize::from(rng.u8(..3) > 0);
        let at = rng.usize(..=digits[own].len());
        match rng.u8(..10) {
            0..3 => digits[own].insert(at, Mode { size: 2, stride: 0 }),
            _ if at == digits[own].len() => {}
            // This leaves holes, and may make elements overlap.
            3 => digits[own][at].stride /= 2,
            4..8 => rng.shuffle(&mut digits[own]),
            _ => {
                let digit = digits[own].remove(at);
                digits[1 - own].push(digit);
            }
        }
    }
    (digits, tile)
}

fn operand((digits, tile): &Digits) -> Operand {
    let mode = |digits: &[Mode]| Layout::flat(&[digits, &[Mode { size: 1, stride: 0 }]].concat());
    let modes = digits.iter().map(|digits| mode(digits).unwrap()).collect();
    Operand::new(Layout::tuple(modes).unwrap(), *tile).unwrap()
}

/// Each holder with its coordinate, by the definition.
fn holders(operand: &Operand, [rows, columns]: [i64; 2]) -> Vec<(Holder, [i64; 2])> {
    let ([height, width], mut all) = (operand.tile(), Vec::new());
    for thread in 0..operand.threads().size() {
        let mut values = 0..;
        for left in (0..columns).step_by(width as usize) {
            for top in (0..rows).step_by(height as usize) {
                for ([row, column], value) in operand.coordinates(thread).unwrap().zip(&mut values)
                {
                    all.push((Holder { thread, value }, [top + row, left + column]));
                }
            }
        }
    }
    all
}

fn distance(from: Holder, to: Holder, warp: i64) -> Moves {
    let same = [from == to, from.thread == to.thread, from.thread / warp == to.thread / warp, true];
    Moves::ALL[same.iter().position(|&is_same| is_same).unwrap()].1
}

fn expanded(plan: &Plan) -> Vec<[i64; 4]> {
    let (pattern, mut all) = (plan.pattern(), Vec::new());
    for (thread, givers) in &pattern.rows {
        for value in 0..givers.len() as i64 * pattern.run {
            let giver = givers[(value / pattern.run) as usize];
            all.push([*thread, value, giver.thread, giver.value + value % pattern.run]);
        }
    }
    for it in pattern.repeats {
        let [t, v] = if it.along == Along::Threads { [it.every, 0] } else { [0, it.every] };
        let step = [t, v, it.step[0], it.step[1]];
        let copy = |k: i64| all.iter().map(move |own| [0, 1, 2, 3].map(|i| own[i] + k * step[i]));
        all = (0..it.times).flat_map(copy).collect();
    }
    all.sort_unstable();
    all
}

#[test]
fn a_plan_agrees_with_brute_force() {
    let (mut rng, mut seen) = (Rng::with_seed(15), BTreeMap::new());
    for _ in 0..cases(3000) {
        let first = random_digits(&mut rng);
        let second = if rng.u8(..4) == 0 { random_digits(&mut rng) } else { first.clone() };
        let [source, target] = [first, second].map(|it| operand(&changed(&mut rng, it)));
        let (arch, warp) = [("sm_80", 32), ("gfx942", 64)][rng.usize(..2)];
        let transpose = rng.u8(..6) == 0;
        let turned = |[a, b]: [i64; 2]| if transpose { [b, a] } else { [a, b] };
        let least = [0, 1].map(|axis| {
            let sizes = [turned(source.tile())[axis], target.tile()[axis]];
            (1..).find(|size| sizes.iter().all(|own| size % own == 0)).unwrap()
        });
        let has_extent = rng.u8(..6) == 0;
        let tile = least.map(|size| if has_extent { size * rng.i64(1..3) } else { size });
        if tile[0] * tile[1] > 1024 {
            continue;
        }
        let extent = has_extent.then(|| tile.into());
        let spec = Spec { transpose, extent, arch: Some(arch.parse::<Arch>().unwrap()) };
        let case = format!("{} to {}, {spec:?}", source.layout(), target.layout());

        let mut held = BTreeMap::<_, Vec<_>>::new();
        for (holder, at) in holders(&source, turned(tile)) {
            held.entry(turned(at)).or_default().push(holder);
        }
        let (needed, plan) = (holders(&target, tile), Plan::new(&source, &target, &spec));
        if let Some(&(needed_by, at)) = needed.iter().find(|(_, at)| !held.contains_key(at)) {
            assert_eq!(
                plan.err(),
                Some(Error::Missing { element: at.into(), needed_by }),
                "{case}"
            );
            *seen.entry(None).or_insert(0) += 1;
            continue;
        }
        let plan = plan.unwrap();
        let transfers: Vec<_> = plan.transfers().collect();
        assert_eq!((&plan.tile[..], transfers.len()), (&tile[..], needed.len()), "{case}");
        let (mut counts, mut crossing) = ([0; 4], BTreeSet::new());
        let (mut taken, mut choices) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::new());
        for (it, &(to, at)) in transfers.iter().zip(&needed) {
            let rank = |from: &&Holder| {
                (distance(**from, to, warp), from.thread ^ to.thread, from.value ^ to.value)
            };
            let from = *held[&at].iter().min_by_key(rank).unwrap();
            let moves = distance(from, to, warp);
            assert_eq!((it.from, it.to, it.moves), (from, to, moves), "{case}");
            assert!(plan.coordinate(it.element).eq(at), "{case}");
            counts[moves as usize] += 1;
            taken.entry(to.thread).or_default().extend((moves >= Moves::Lanes).then_some(at));
            crossing.extend((moves == Moves::Warps).then_some(at));
            let own = held[&at].iter().filter(|it| it.thread == to.thread).map(|it| it.value);
            let own: BTreeSet<_> = own.collect();
            choices.entry(to.value).or_insert(own.clone()).retain(|value| own.contains(value));
        }
        let traffic = plan.traffic();
        let most_taken = taken.values().map(BTreeSet::len).max().unwrap();
        assert_eq!(traffic.counts, counts, "{case}");
        assert_eq!(
            [traffic.most_taken, traffic.crossing],
            [most_taken, crossing.len()].map(|it| it as i64)
        );
        assert_eq!(Some(traffic.moves()), transfers.iter().map(|it| it.moves).max(), "{case}");
        if traffic.moves() <= Moves::Registers {
            // No other choice of givers would have served every thread with one order.
            assert_eq!(plan.is_uniform(), choices.values().all(|it| !it.is_empty()), "{case}");
        }
        let flat =
            transfers.iter().map(|it| [it.to.thread, it.to.value, it.from.thread, it.from.value]);
        assert!(flat.eq(expanded(&plan)), "{case}");
        *seen.entry(Some(traffic.moves())).or_insert(0) += 1;
    }
    assert!(seen.len() == 5 && seen.values().all(|&count| count >= cases(50)), "{seen:?}");
}
