//! Chains that are linear over XOR, to and from what each bit of a coordinate gives.

use super::{Chain, Error, Layout, Mode, Stage, Swizzle};

/// Sums of some vectors of bits, each remembered as the XOR of the tags of its terms.
#[derive(Default)]
pub(crate) struct Span(Vec<[i64; 2]>);

impl Span {
    /// What is left of `vector` outside the span, and the tag of the part inside.
    pub fn reduce(&self, vector: i64) -> [i64; 2] {
        self.0.iter().fold([vector, 0], |[rest, tag], &[own, own_tag]| {
            if rest ^ own < rest { [rest ^ own, tag ^ own_tag] } else { [rest, tag] }
        })
    }

    /// Adds `vector`, unless the earlier ones already make it.
    pub fn insert(&mut self, vector: i64, tag: i64) -> bool {
        let [rest, inside] = self.reduce(vector);
        self.0.extend((rest != 0).then_some([rest, tag ^ inside]));
        rest != 0
    }

    /// How many of `vectors` are independent.
    pub fn rank(vectors: impl IntoIterator<Item = i64>) -> usize {
        let mut span = Self::default();
        vectors.into_iter().filter(|&vector| span.insert(vector, 0)).count()
    }
}

impl Chain {
    /// The chain in which bit `i` of the coordinate on axis `a` gives `columns[a][i]`, and any
    /// coordinate the XOR of what its bits give.
    ///
    /// Law: [`xor_columns`](Self::xor_columns) gives `columns` back.
    pub fn of_xor_columns(columns: &[Vec<i64>]) -> Result<Self, Error> {
        let mut all = columns.concat();
        if let Some(&negative) = all.iter().find(|&&column| column < 0) {
            return Err(Error::NotPositive(negative));
        }
        let top = 64 - all.iter().fold(0, |any, column| any | column).leading_zeros();
        let mut order: Vec<_> = (0..all.len()).filter(|&index| all[index] != 0).collect();
        order.sort_by_key(|&index| (all[index].count_ones() > 1, all[index]));

        // A column that the others make gets a spare bit of its own, which the last stage drops.
        let (mut span, mut spare) = (Span::default(), top);
        for &index in &order {
            if !span.insert(all[index], 0) {
                (all[index], spare) = (all[index] | 1 << spare.min(61), spare + 1);
            }
        }
        if spare > 61 {
            return Err(Error::Overflow);
        }
        // Each column in turn is brought down to one bit. The chain undoes those steps.
        let (mut pivots, mut swizzles) = (0, Vec::<Swizzle>::new());
        for &index in &order {
            let pivot = i64::from((all[index] & !pivots).ilog2());
            pivots |= 1 << pivot;
            let others = all[index] ^ 1 << pivot;
            for bit in (0..61).filter(|bit| others >> bit & 1 == 1) {
                let step = Swizzle::new(1, bit.min(pivot), pivot - bit)?;
                all.iter_mut().for_each(|column| *column = step.apply(*column));
                let wider = swizzles.last().and_then(|&last| widened(last, step));
                swizzles.truncate(swizzles.len() - usize::from(wider.is_some()));
                swizzles.push(wider.unwrap_or(step));
            }
        }
        let mut strides = all.into_iter().map(|stride| Mode { size: 2, stride });
        let mode = |axis: &Vec<i64>| {
            Layout::flat(&strides.by_ref().take(axis.len()).collect::<Vec<_>>())?.coalesce()
        };
        let inner = Layout::tuple(columns.iter().map(mode).collect::<Result<_, _>>()?)?;
        let chain = Self::from(inner).then_all(swizzles.into_iter().rev().map(Stage::Swizzle))?;
        if spare == top {
            return Ok(chain);
        }
        chain.then(Stage::Layout(Layout::new([1 << top, 1 << (spare - top)], [1, 0])?))
    }

    /// What each bit of each axis gives, if every offset is known to be the XOR of those.
    pub fn xor_columns(&self) -> Option<Vec<Vec<i64>>> {
        let at = |axis: usize, place: i64| {
            let coordinate = (0..self.rank()).map(|own| if own == axis { place } else { 0 });
            self.offset(&coordinate.collect::<Vec<_>>()).ok()
        };
        let of_axis = |(axis, &size): (usize, &i64)| {
            let bits = Some(size.ilog2()).filter(|bits| 1 << bits == size)?;
            (0..bits).map(|bit| at(axis, 1 << bit)).collect::<Option<Vec<_>>>()
        };
        let columns: Vec<_> =
            self.extent().iter().enumerate().map(of_axis).collect::<Option<_>>()?;
        // The last coordinate has every bit set, so it shows most carries at once.
        let last: Vec<_> = self.extent().iter().map(|size| size - 1).collect();
        let sum = columns.iter().flatten().fold(0, |sum, column| sum ^ column);
        let is_linear = self.offset(&last) == Ok(sum)
            && self.first_difference(&Self::of_xor_columns(&columns).ok()?) == Ok(None);
        is_linear.then_some(columns)
    }
}

/// `swizzle` with one more bit, if that is what `next` is.
fn widened(swizzle: Swizzle, next: Swizzle) -> Option<Swizzle> {
    let (bits, base, shift) = (swizzle.bits(), swizzle.base(), swizzle.shift());
    Swizzle::new(bits + 1, base, shift)
        .ok()
        .filter(|_| (next.base(), next.shift()) == (base + bits, shift))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_gives_the_xor_of_its_columns_and_those_back() {
        let mut rng = fastrand::Rng::with_seed(17);
        for _ in 0..400 {
            let top = rng.u32(1..8);
            let mut axis = || {
                let len = rng.usize(..5);
                let column =
                    |_| if rng.bool() { 1 << rng.u32(..top) } else { rng.i64(0..1 << top) };
                (0..len).map(column).collect::<Vec<i64>>()
            };
            let columns = vec![axis(), axis()];
            let (chain, all) = (Chain::of_xor_columns(&columns).unwrap(), columns.concat());
            for index in 0..chain.size() {
                let bits = all.iter().enumerate().filter(|(bit, _)| index >> bit & 1 == 1);
                let rows = chain.extent()[0];
                let offset = chain.offset(&[index % rows, index / rows]).unwrap();
                assert_eq!(offset, bits.fold(0, |sum, (_, it)| sum ^ it), "{columns:?}");
            }
            assert_eq!(chain.xor_columns(), Some(columns));
        }
    }

    #[test]
    fn carries_constants_and_odd_sizes_are_not_linear() {
        for text in ["(4,4):(1,3)", "(2,2):(1,1)", "(3,4):(4,1)", "8 o (4,2):(1,4)", "4:-1"] {
            assert_eq!(text.parse::<Chain>().unwrap().xor_columns(), None, "{text}");
        }
    }
}
