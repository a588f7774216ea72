use rayon::prelude::*;

use crate::layout::{Chain, Error, Layout, MAX_TABLE, Mode, gcd, zeros};

/// The most elements that are counted one by one, and the most memory for that, in 8-byte words.
const MAX_VISITS: i64 = MAX_TABLE;
const MAX_WORDS: i64 = 1 << 26;

/// How many different offsets there are. It is the size if, and only if, no two elements collide.
pub fn distinct_offsets(chain: &Chain) -> Result<i64, Error> {
    let mut chain = chain.simplify();
    while chain.outer().last().is_some_and(|last| last.is_bijection()) {
        chain = chain.without_last();
    }
    if chain.strides_nest() {
        return Ok(chain.size());
    } else if !chain.outer().is_empty() || chain.is_cropped() {
        return counted(&chain);
    }
    let (tangled, copies) = untangle(chain.inner().leaves());
    let count = match tangled[..] {
        [] => 1,
        // Two elements collide when one is as many steps ahead on one mode as it is behind on the other.
        [a, b] => {
            let common = gcd(a.stride, b.stride);
            a.size * b.size
                - (a.size - b.stride / common).max(0) * (b.size - a.stride / common).max(0)
        }
        _ => counted(&Layout::flat(&tangled)?.into())?,
    };
    Ok(count * copies)
}

/// Fewer modes with the same set of offsets, less the modes that only make separate copies of the
/// rest; and how many copies those make.
fn untangle(mut modes: Vec<Mode>) -> (Vec<Mode>, i64) {
    modes.retain(|mode| mode.size > 1 && mode.stride != 0);
    modes.iter_mut().for_each(|mode| mode.stride = mode.stride.abs());
    modes.sort_by_key(|mode| mode.stride);
    let mut merged: Vec<Mode> = Vec::new();
    for mode in modes {
        // A window that slides by no more than its length covers one longer run.
        match merged
            .iter_mut()
            .find(|run| mode.stride % run.stride == 0 && mode.stride / run.stride <= run.size)
        {
            Some(run) => run.size += (mode.size - 1) * (mode.stride / run.stride),
            None => merged.push(mode),
        }
    }
    let (mut copies, reach) =
        (1, |modes: &[Mode]| modes.iter().map(|mode| (mode.size - 1) * mode.stride).sum::<i64>());
    loop {
        let apart = match &merged[..] {
            [lower @ .., top] if top.stride > reach(lower) => merged.len() - 1,
            [bottom, upper @ ..]
                if upper.iter().fold(0, |common, mode| gcd(common, mode.stride))
                    > reach(&[*bottom]) =>
            {
                0
            }
            _ => return (merged, copies),
        };
        copies *= merged.remove(apart).size;
    }
}

/// Marks a bit for each slot, or sorts the offsets if that takes less memory.
fn counted(chain: &Chain) -> Result<i64, Error> {
    const BLOCK: i64 = 1 << 12;
    let (lowest, size) = (chain.lowest()?, chain.size());
    let words = (chain.cosize()? - lowest) / 64 + 1;
    if size > MAX_VISITS || words.min(size) > MAX_WORDS {
        return Err(Error::Undecided);
    } else if size < words {
        let (mut offsets, _) = chain.offsets()?.into_raw_vec_and_offset();
        offsets.par_sort_unstable();
        offsets.dedup();
        return Ok(offsets.len() as i64);
    }
    let (mut used, map) = (zeros::<u64>(words as usize)?, chain.map());
    let mut block = vec![0; BLOCK as usize];
    for start in (0..size).step_by(BLOCK as usize) {
        block.truncate((size - start) as usize);
        map.fill(start, &mut block);
        for slot in block.iter().map(|offset| (offset - lowest) as usize) {
            used[slot / 64] |= 1 << (slot % 64);
        }
    }
    Ok(used.iter().map(|word| i64::from(word.count_ones())).sum())
}
