//! Numbers that are spelt ahead of time, and the quickest way to write labels from them.

use super::buffer::{Cursor, Snippet};

/// The text of each of some consecutive numbers.
pub(super) struct Spelt {
    snippets: Vec<Snippet>,
    /// For each length, how many snippets are shorter.
    shorter: [usize; Snippet::MAX_LEN + 2],
}

impl FromIterator<Snippet> for Spelt {
    fn from_iter<I: IntoIterator<Item = Snippet>>(snippets: I) -> Self {
        let snippets = Vec::from_iter(snippets);
        let shorter = std::array::from_fn(|len| snippets.partition_point(|it| it.len() < len));
        Self { snippets, shorter }
    }
}

impl Spelt {
    #[inline(always)]
    pub fn get(&self, number: i64) -> Option<&Snippet> {
        self.snippets.get(number as usize)
    }

    /// The snippets that are as long as this number's, and the first of their numbers. None may be negative.
    pub fn as_long_as(&self, number: i64) -> Option<(&[Snippet], i64)> {
        let len = self.get(number)?.len();
        let first = self.shorter[len];
        Some((self.snippets.get(first..self.shorter[len + 1])?, first as i64))
    }
}

/// Labels of two numbers that are all spelt with the same two lengths. Neighbouring cells nearly
/// always are, and with no lengths to look up they are written twice as fast.
#[derive(Clone, Copy, Default)]
pub(super) struct Alike<'a> {
    snippets: [&'a [Snippet]; 2],
    /// The length of the first snippet, and of both.
    lens: [usize; 2],
    /// The packed coordinate of the first of each.
    origin: i64,
    /// The second number is the bits below this one, and the first is the rest.
    shift: u32,
    /// From a slot of a range to the next.
    step: i64,
}

impl<'a> Alike<'a> {
    /// With no `step` the cells are no ranges, and only snippets of up to 8 bytes will do.
    pub fn new([a, b]: [(&'a [Snippet], i64); 2], shift: u32, step: i64) -> Option<Self> {
        let (split, rest) = (a.0.first()?.len(), b.0.first()?.len());
        let (snippets, origin, lens) = ([a.0, b.0], a.1 << shift | b.1, [split, split + rest]);
        (step != 0 || split.max(rest) <= 8).then_some(Self { snippets, lens, origin, shift, step })
    }

    /// Writes cells of `VECTOR` slots for as long as they are alike, and gives back the rest. A cell
    /// of two slots is listed, without the first's `joint`, and a longer one is a range.
    #[inline(always)]
    pub fn write<'v, const VECTOR: usize>(
        self,
        out: &mut Cursor<'_>,
        mut values: &'v [i64],
        joint: usize,
    ) -> &'v [i64] {
        let ([split, len], most) = (self.lens, if VECTOR > 2 { 16 } else { 8 });
        while let Some((cell, rest)) = values.split_first_chunk::<VECTOR>() {
            let fault = |x: usize| cell[x].wrapping_sub(cell[x - 1]) ^ self.step;
            let Some(label) = self.label(cell[0]) else { break };
            if VECTOR == 2 {
                out.pair(label, most, split, len - joint);
                let Some(next) = self.label(cell[1]) else {
                    out.back(len - joint);
                    break;
                };
                out.pair(next, most, split, len);
            } else if (1..VECTOR).fold(0, |faults, x| faults | fault(x)) == 0 {
                out.pair(label, most, split, len);
            } else {
                break;
            }
            values = rest;
        }
        values
    }

    /// An unused slot is negative, and a number below the first wraps round: both are past the end.
    #[inline(always)]
    fn label(self, value: i64) -> Option<[&'a Snippet; 2]> {
        let value = value.wrapping_sub(self.origin) as u64;
        let [a, b] = [value >> self.shift, value & !(u64::MAX << self.shift)].map(usize::try_from);
        Some([self.snippets[0].get(a.ok()?)?, self.snippets[1].get(b.ok()?)?])
    }
}
