//! The chain that an index formula amounts to. Candidates are guessed from a few of its values, and
//! one is accepted only if it has the formula's offset at every coordinate.

use std::collections::BTreeMap;

use super::{Formula, Node, Variable};
use crate::layout::{Chain, IntTuple, Layout, Mode, Stage, Swizzle, ceil_div};
use crate::notation::syntax::{Integer, Operator};
use crate::notation::{Error, ErrorKind};

/// The most coordinates that a formula is checked at.
const MAX_SIZE: i64 = 1 << 22;

/// How many stages deep a formula is taken apart.
const MAX_STAGES: usize = 16;

/// A function from coordinates to offsets, which may have no value at some.
type Offsets<'a> = &'a dyn Fn(&[i64]) -> Option<i64>;

/// Law: the chain has this extent, and at each coordinate the formula's value.
pub(in crate::notation) fn layout(formula: &Formula, extent: &[i64]) -> Result<Chain, Error> {
    let indices = Chain::from(Layout::compact(&extent.into())?);
    if indices.size() > MAX_SIZE {
        return Err(ErrorKind::Limit("an index formula is limited to 2^22 elements").into());
    }
    let (mut values, mut coordinate) = (Vec::new(), vec![0; extent.len()]);
    for _ in 0..indices.size() {
        let at =
            |problem| Error::options(format!("at {}, {problem}", IntTuple::from(&coordinate[..])));
        values.push(formula.at(&coordinate).and_then(Integer::get).map_err(at)?);
        for (place, &size) in coordinate.iter_mut().zip(extent).rev() {
            *place = if *place + 1 == size { 0 } else { *place + 1 };
            if *place > 0 {
                break;
            }
        }
    }
    // The guess that holds the longest shows best where the formula departs from any layout.
    let mut furthest = (0, 0);
    for guess in guesses(formula, extent, MAX_STAGES) {
        match guess
            .offsets()?
            .iter()
            .zip(&values)
            .enumerate()
            .find(|(_, (own, wanted))| own != wanted)
        {
            Some((place, (&own, _))) => furthest = furthest.max((place, own)),
            None => return Ok(if guess.outer().is_empty() { guess } else { guess.simplify() }),
        }
    }
    let (place, expected) = furthest;
    Err(Error::options(format!(
        "this formula is not made of strides and swizzles: at {} it gives {}, and the layout that fits the coordinates before that gives {expected}",
        IntTuple::from(&indices.coordinate_at(place as i64)[..]),
        values[place]
    )))
}

/// The simplest kinds first.
fn guesses<'a>(
    formula: &'a Formula,
    extent: &'a [i64],
    stages: usize,
) -> Box<dyn Iterator<Item = Chain> + 'a> {
    type Kind = fn(&Formula, &[i64]) -> Option<Chain>;
    let kinds: [Kind; 5] = [
        |formula, extent| strided(&values(formula), extent),
        |formula, extent| swizzled(&values(formula), extent),
        |formula, extent| padded(formula, extent, 0),
        |formula, extent| padded(formula, extent, 1),
        skewed,
    ];
    let [direct @ .., last] = kinds;
    let staged = std::iter::once_with(move || staged(formula, extent, stages.checked_sub(1)?))
        .flatten()
        .flatten();
    let guess = move |kind: Kind| kind(formula, extent);
    Box::new(
        direct
            .into_iter()
            .filter_map(guess)
            .chain(staged)
            .chain([last].into_iter().filter_map(guess)),
    )
}

fn values(formula: &Formula) -> impl Fn(&[i64]) -> Option<i64> {
    |coordinate| formula.at(coordinate).and_then(Integer::get).ok()
}

/// The offset at `place` on `axis`, from the origin's.
fn along(offsets: Offsets<'_>, rank: usize, axis: usize, place: i64) -> Option<i64> {
    let mut coordinate = vec![0; rank];
    let origin = offsets(&coordinate)?;
    coordinate[axis] = place;
    offsets(&coordinate)?.checked_sub(origin)
}

/// These modes of each axis, cropped to `extent`.
fn of_modes(axes: Vec<Vec<Mode>>, extent: &[i64]) -> Option<Chain> {
    let mut axes = axes
        .into_iter()
        .map(|modes| Layout::flat(&Mode::coalesce(modes)).ok())
        .collect::<Option<Vec<_>>>()?;
    let is_leaf = axes.len() == 1 && axes[0].as_leaf().is_some();
    Chain::from(if is_leaf { axes.remove(0) } else { Layout::tuple(axes).ok()? }).crop(extent).ok()
}

/// `shape:stride` and a constant. Each mode is as long as its stride holds.
fn strided(offsets: Offsets<'_>, extent: &[i64]) -> Option<Chain> {
    let modes = |(axis, &size): (usize, &i64)| {
        let (mut modes, mut weight) = (Vec::new(), 1);
        while weight < size {
            let step = |count: i64| along(offsets, extent.len(), axis, count * weight);
            let (stride, most) = (step(1)?, ceil_div(size, weight));
            let size =
                (2..most).find(|&count| step(count) != stride.checked_mul(count)).unwrap_or(most);
            modes.push(Mode { size, stride });
            weight *= size;
        }
        Some(modes)
    };
    let chain = of_modes(extent.iter().enumerate().map(modes).collect::<Option<_>>()?, extent)?;
    chain.then(Stage::Offset(offsets(&vec![0; extent.len()])?)).ok()
}

/// Swizzles over a layout, if each bit of the coordinate flips a fixed set of the offset's bits.
fn swizzled(offsets: Offsets<'_>, extent: &[i64]) -> Option<Chain> {
    let bits = |axis: usize| {
        (0..(extent[axis] as u64).next_power_of_two().ilog2()).map(move |bit| (axis, bit))
    };
    let inputs: Vec<_> = (0..extent.len()).flat_map(bits).collect();
    let flips = inputs
        .iter()
        .map(|&(axis, bit)| along(offsets, extent.len(), axis, 1 << bit).filter(|&it| it >= 0));
    let flips = flips.collect::<Option<Vec<_>>>()?;
    // Each input gets the stride of one bit that no input before it flips, and swizzles do the rest.
    let (mut strides, mut taken, mut moves) = (vec![0; flips.len()], 0, Vec::new());
    let mut left: Vec<_> = (0..flips.len()).filter(|&input| flips[input] != 0).collect();
    while let Some(place) = (0..left.len())
        .filter(|&k| flips[left[k]] & !taken != 0)
        .min_by_key(|&k| (flips[left[k]] & !taken).count_ones())
    {
        let input = left.remove(place);
        strides[input] = 1 << (flips[input] & !taken).ilog2();
        taken |= flips[input];
        moves.push((strides[input], flips[input] ^ strides[input]));
    }
    // If some input has no bit of its own, the offset is built above the index, which is then dropped.
    let index_size = if left.is_empty() { 1 } else { 1 << flips.len() };
    if index_size > 1 {
        strides = (0..flips.len()).map(|bit| 1 << bit).collect();
        moves = strides
            .iter()
            .zip(&flips)
            .map(|(&bit, flips)| Some((bit, flips.checked_mul(index_size)?)))
            .collect::<Option<_>>()?;
    }
    let modes = |axis| {
        inputs
            .iter()
            .zip(&strides)
            .filter(|((own, _), _)| *own == axis)
            .map(|(_, &stride)| Mode { size: 2, stride })
            .collect()
    };
    let mut chain = of_modes((0..extent.len()).map(modes).collect(), extent)?
        .then_all(swizzles(&moves)?)
        .ok()?;
    if index_size > 1 {
        chain = chain.then(Stage::Layout(Layout::new([index_size, 2], [0, 1]).ok()?)).ok()?;
    }
    chain.then(Stage::Offset(offsets(&vec![0; extent.len()])?)).ok()
}

/// Swizzles that XOR each move's one bit into its other bits, in that order.
fn swizzles(moves: &[(i64, i64)]) -> Option<Vec<Stage>> {
    let mut stages = Vec::new();
    let mut rest = moves;
    while !rest.is_empty() {
        // Moves that do not change each other's source can be joined along their diagonals.
        let changes_earlier = |k: &usize| {
            rest[..*k].iter().any(|&(source, own)| own != 0 && rest[*k].1 & source != 0)
        };
        let count = (1..rest.len()).find(changes_earlier).unwrap_or(rest.len());
        let mut diagonals = BTreeMap::<i64, i64>::new();
        for &(source, targets) in rest.split_off(..count)? {
            for target in (0..63).filter(|bit| targets >> bit & 1 == 1) {
                *diagonals.entry(i64::from(source.ilog2()) - target).or_default() |= 1 << target;
            }
        }
        for (shift, mut targets) in diagonals {
            while targets != 0 {
                let low = i64::from(targets.trailing_zeros());
                let bits = i64::from((targets >> low).trailing_ones()).min(shift.abs());
                stages.push(Stage::Swizzle(Swizzle::new(bits, low + shift.min(0), shift).ok()?));
                targets &= !(((1 << bits) - 1) << low);
            }
        }
    }
    Some(stages)
}

/// XORs of the coordinate under a layout, which is the formula with only one `side` of each XOR.
fn padded(formula: &Formula, extent: &[i64], side: usize) -> Option<Chain> {
    fn without_xor(formula: &Formula, side: usize) -> Formula {
        formula.replaced(&|part| match &*part.node {
            Node::Binary(Operator::BitXor, operands) => Some(without_xor(&operands[side], side)),
            _ => None,
        })
    }
    let whole: Vec<_> =
        extent.iter().map(|&size| (size as u64).next_power_of_two() as i64).collect();
    let plain = Some(without_xor(formula, side)).filter(|plain| plain != formula)?;
    let outer = strided(&values(&plain), &whole).filter(Chain::strides_nest)?;
    let indices = Chain::from(Layout::compact(&whole[..].into()).ok()?);
    let index = |coordinate: &[i64]| {
        let offset = values(formula)(coordinate)?;
        indices
            .offset(&outer.inverse(offset..offset.checked_add(1)?).ok()?.coordinate(offset)?)
            .ok()
    };
    swizzled(&index, extent)?.into_indices_of(&outer).ok()
}

/// `formula` as a function of one variable, and the largest part that this variable stands for.
fn factored(formula: &Formula) -> Option<(Formula, &Formula)> {
    let inner = Variable { name: String::new(), place: 0, is_axis: false };
    let mut part = formula;
    loop {
        part = part.node.operands().iter().find(|operand| operand.variable(&|_| true).is_some())?;
        let outer =
            formula.replaced(&|it| (it == part).then(|| Node::Variable(inner.clone()).into()));
        if outer.variable(&|it| *it != inner).is_none() && part.size > 1 {
            return Some((outer, part));
        }
    }
}

/// The indices that `chain` gives, as the extent of a stage after it.
fn reach(chain: &Chain) -> Option<[i64; 1]> {
    Some([chain
        .cosize()
        .ok()
        .filter(|&size| size <= 4 * MAX_SIZE && chain.lowest().is_ok_and(|it| it >= 0))?])
}

/// One stage after others: the formula depends on the coordinate only through one part.
fn staged(formula: &Formula, extent: &[i64], stages: usize) -> Option<Vec<Chain>> {
    let (outer, part) = factored(formula)?;
    let inner = guesses(part, extent, stages).find(|guess| agrees(guess, part))?;
    let (reach, outer) = (reach(&inner)?, values(&outer));
    let guesses = [strided(&outer, &reach), swizzled(&outer, &reach)].into_iter().flatten();
    Some(
        guesses.filter_map(|outer| inner.clone().into_indices_of(&widened(&outer)?).ok()).collect(),
    )
}

/// A stage that is cropped would need a stage of its own for that.
fn widened(stage: &Chain) -> Option<Chain> {
    Chain::from(stage.inner().clone()).then_all(stage.outer().iter().cloned()).ok()
}

fn agrees(guess: &Chain, formula: &Formula) -> bool {
    let matches = |(place, &offset): (usize, &i64)| {
        values(formula)(&guess.coordinate_at(place as i64)) == Some(offset)
    };
    guess.offsets().is_ok_and(|offsets| offsets.iter().enumerate().all(matches))
}

/// A sum of layouts of layouts, such as the rotation `row * 32 + (col + row) % 32`. The inner ones
/// become the digits of one index.
fn skewed(formula: &Formula, extent: &[i64]) -> Option<Chain> {
    let (mut terms, mut rest) = (Vec::new(), formula);
    loop {
        rest = match &*rest.node {
            Node::Converted(_, [operand]) => operand,
            Node::Binary(Operator::Add, [left, right]) if terms.len() < MAX_STAGES => {
                terms.push(right);
                left
            }
            _ => break,
        };
    }
    terms.push(rest);
    let (mut digits, mut outers) = (Vec::new(), Vec::new());
    for term in terms {
        let mut parts =
            std::iter::successors(Some(term), |part| Some(factored(part)?.1)).take(MAX_STAGES);
        let (part, inner) = parts.find_map(|part| {
            Some((part, strided(&values(part), extent).filter(|it| agrees(it, part))?))
        })?;
        let variable = Formula::from(Node::Variable(Variable {
            name: String::new(),
            place: 0,
            is_axis: false,
        }));
        let outer = term.replaced(&|it| (it == part).then(|| variable.clone()));
        outers.push(strided(&values(&outer), &reach(&inner)?)?.inner().clone());
        digits.push(inner);
    }
    let outer = Layout::tuple(outers).ok()?;
    let index = |coordinate: &[i64]| {
        let mut digits = digits.iter().zip(outer.modes()).rev();
        digits.try_fold(0, |index, (digit, mode)| {
            Some(index * mode.size() + digit.offset(coordinate).ok()?)
        })
    };
    let chain = strided(&index, extent)?.then(Stage::Layout(outer.clone())).ok()?;
    let origin = vec![0; extent.len()];
    let constant = values(formula)(&origin)?.checked_sub(chain.offset(&origin).ok()?)?;
    chain.then(Stage::Offset(constant)).ok()
}
