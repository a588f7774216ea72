//! The inner loops of [`relayout`](super::relayout), which copy short runs of elements.

/// The side of the square, in runs, through which lines are turned into columns.
pub(super) const SIDE: usize = 64;

/// How many stretches of the source are read in step. More would not stay in registers.
const WOVEN: usize = 8;

/// Fills `target` with the runs at `starts`. A negative start is a hole, and is passed over.
#[inline(always)]
pub(super) fn gather<T: Copy>(source: &[T], starts: &[i64], target: &mut [T], run: usize) {
    for (slots, &start) in target.chunks_exact_mut(run).zip(starts) {
        if let Ok(start) = usize::try_from(start) {
            slots.copy_from_slice(&source[start..start + run]);
        }
    }
}

/// [`gather`] for up to [`SIDE`] `lines`, `step` apart in the target, each of which takes the runs
/// that follow those of the line before. Read in place, runs a power of two apart would push each
/// other out of the cache, so they go through `square`.
pub(super) fn turn<T: Copy, const RUN: usize>(
    source: &[T],
    starts: &[i64],
    [lines, step]: [usize; 2],
    target: &mut [T],
    square: &mut [T],
) {
    let strip = WOVEN * RUN;
    // A fixed length is far quicker, even if more is read than the lines need.
    let fits = |&start: &i64| start >= 0 && start as usize + SIDE * RUN <= source.len();
    let groups = starts.as_chunks().0.iter().take_while(|group| group.iter().all(fits));
    let blocks = groups.zip(square.chunks_exact_mut(SIDE * strip));
    let woven = blocks.map(|(group, block)| weave::<T, RUN>(source, group, block)).count();
    let lines = (0..SIDE.min(lines)).zip(target.chunks_mut(step));
    if woven == SIDE / WOVEN {
        return lines.for_each(|(k, line)| unweave::<T, RUN>(square, k, &mut line[..SIDE * RUN]));
    }
    for (k, line) in lines {
        let (line, rest) = line.split_at_mut(woven * strip);
        unweave::<T, RUN>(square, k, line);
        gather(&source[k * RUN..], &starts[woven * WOVEN..], rest, RUN);
    }
}

/// Fills `line` with the `k`th strip of each block.
#[inline(always)]
fn unweave<T: Copy, const RUN: usize>(square: &[T], k: usize, line: &mut [T]) {
    let (square, strip) = (&square[..SIDE * SIDE * RUN], WOVEN * RUN);
    for block in 0..line.len() / strip {
        line[block * strip..][..strip]
            .copy_from_slice(&square[(block * SIDE + k) * strip..][..strip]);
    }
}

/// Fills `block` with the first run from each of `starts`, then the second from each, and so on.
// It is vectorized only as a function of its own that copies single elements.
#[inline(never)]
fn weave<T: Copy, const RUN: usize>(source: &[T], starts: &[i64; WOVEN], block: &mut [T]) {
    let stretches = starts.map(|start| &source[start as usize..][..SIDE * RUN]);
    let block = &mut block[..SIDE * WOVEN * RUN];
    for k in 0..SIDE {
        for (j, stretch) in stretches.iter().enumerate() {
            for x in 0..RUN {
                block[(k * WOVEN + j) * RUN + x] = stretch[k * RUN + x];
            }
        }
    }
}
