use crate::layout::{Chain, Error, Layout, Stage};

/// The widest aligned vectors that a whole layout can be cut into.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector {
    /// A power of two.
    pub elements: i64,
    /// The axis that they lie along, if any is contiguous.
    pub axis: Option<usize>,
    /// Why twice as many would not do.
    pub wider: Break,
}

/// What stands in the way of a vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Break {
    /// No axis has a step of 1.
    NoContiguousAxis,
    /// The axis is not a whole number of vectors.
    Extent,
    /// A vector would start at this coordinate, whose address is not a multiple of its width.
    Misaligned(Vec<i64>),
    /// This coordinate does not lie right after the one before it.
    Gap(Vec<i64>),
}

/// Law: along the axis, each group of that many coordinates has consecutive offsets, and the first,
/// plus `base`, is a multiple of their number.
pub fn widest_vector(chain: &Chain, base: i64) -> Result<Vector, Error> {
    let (origin, chain) = (vec![0; chain.rank()], chain.simplify());
    let is_contiguous = |&axis: &usize| {
        let mut next = origin.clone();
        next[axis] = 1;
        chain.offset(&next).ok() == chain.offset(&origin).ok().map(|first| first + 1)
    };
    let mut best = Vector { elements: 1, axis: None, wider: Break::NoContiguousAxis };
    for axis in (0..chain.rank()).filter(is_contiguous) {
        // A width that works implies that each narrower one does.
        let (mut works, mut fails, mut wider) =
            (0, chain.extent()[axis].trailing_zeros() + 1, Break::Extent);
        while fails - works > 1 {
            let bits = works.midpoint(fails);
            match first_break(&chain, base, axis, 1 << bits)? {
                Some(found) => (fails, wider) = (bits, found),
                None => works = bits,
            }
        }
        if best.axis.is_none() || 1 << works > best.elements {
            best = Vector { elements: 1 << works, axis: Some(axis), wider };
        }
    }
    Ok(best)
}

/// The first place at which vectors of `width` along `axis` fail.
///
/// They hold if each address has the same remainder as its coordinate, and the same quotient as its
/// vector's first address. Both are comparisons of chains, which need no enumeration.
fn first_break(chain: &Chain, base: i64, axis: usize, width: i64) -> Result<Option<Break>, Error> {
    let others = (0..chain.rank()).filter(|&other| other != axis);
    let axes: Vec<_> = others.chain([axis]).collect();
    // Whole vectors are added or taken away, to leave no address negative.
    let lowest = chain.lowest()?;
    let addresses = chain
        .clone()
        .permute(&axes)?
        .then(Stage::Offset((base % width + lowest).rem_euclid(width) - lowest))?;
    let (length, lines) = (chain.extent()[axis], chain.size() / chain.extent()[axis]);
    // With the axes reversed, an index runs along the vectors first.
    let by_index = addresses.transpose()?;
    let grid =
        |within: i64, between: i64| Layout::new([width, length / width * lines], [within, between]);
    let at =
        |indices: Layout| Chain::from(Layout::tuple(vec![indices])?).into_indices_of(&by_index);
    let part = |remainder: i64, quotient: i64| {
        Layout::new([width, 1], [remainder, quotient]).map(Stage::Layout)
    };

    let all = at(grid(1, width)?)?;
    let remainders = all
        .clone()
        .then(part(1, 0)?)?
        .first_difference(&Layout::tuple(vec![grid(1, 0)?])?.into())?;
    let quotients =
        all.then(part(0, 1)?)?.first_difference(&at(grid(0, width)?)?.then(part(0, 1)?)?)?;
    let Some(index) = remainders.into_iter().chain(quotients).flatten().min() else {
        return Ok(None);
    };

    let mut coordinate = vec![0; chain.rank()];
    for (&axis, place) in axes.iter().zip(by_index.transpose()?.coordinate_at(index)) {
        coordinate[axis] = place;
    }
    Ok(Some(if index % width == 0 {
        Break::Misaligned(coordinate)
    } else {
        Break::Gap(coordinate)
    }))
}
