//! Mixed-radix maps, which serve for a layout and for its inverse alike.

use super::{Error, Mode, ceil_div, gcd, in_range};

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub fn point(value: i64) -> Self {
        Self { low: value, high: value }
    }

    /// `0..count`.
    pub fn below(count: i64) -> Self {
        Self { low: 0, high: count - 1 }
    }

    pub fn width(self) -> i64 {
        self.high - self.low
    }

    pub fn plus(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }

    pub fn times(self, factor: i64) -> Self {
        let (a, b) = (self.low * factor, self.high * factor);
        Self { low: a.min(b), high: a.max(b) }
    }

    /// How many copies of this interval, each `step` past the one before, lie within `0..end`.
    pub fn copies_within(self, end: i64, step: i64) -> i64 {
        let room = if step > 0 { end - 1 - self.high } else { self.low };
        (room / step.abs()).saturating_add(1).max(1)
    }
}

/// Copies of a set of values, each `step` past the one before. The first lies within `first`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Copies {
    pub first: Interval,
    pub step: i64,
    pub count: i64,
}

/// What a stage makes of [`Copies`].
pub(super) enum Image {
    /// Copies again, though perhaps fewer.
    Copies(Copies),
    /// This many of the copies have no values at all.
    Holes(i64),
    /// Not even two are known to stay copies of each other.
    Broken,
}

#[derive(Clone, Copy, Debug)]
struct Digit {
    /// What one unit of this digit is worth in the input.
    weight: i64,
    /// An input whose digit reaches this is a hole.
    limit: i64,
    /// What one unit is worth in the output.
    gain: i64,
}

/// Splits its input into digits, heaviest first, and sums each times its gain.
#[derive(Clone, Debug)]
pub(super) struct Digits {
    /// The last one has weight 1.
    digits: Vec<Digit>,
    /// Subtracted from the input, which is a hole if that leaves it negative.
    input_origin: i64,
    output_origin: i64,
}

impl Digits {
    /// Index to offset, for flat `modes`.
    pub fn forward(modes: &[Mode]) -> Self {
        Self::sorted(Self::of(modes).collect(), 0, 0)
    }

    /// Offset to the sum of each mode's coordinate times its gain.
    ///
    /// That is one map if the strides nest, each passing all that the smaller ones reach. Otherwise
    /// the coordinates are cut into sheets whose strides do nest, with a map for each. There is no
    /// answer if that takes more than `most` sheets.
    pub fn inverses(
        modes: impl IntoIterator<Item = (Mode, i64)>,
        most: usize,
    ) -> Option<Vec<Self>> {
        let (mut digits, mut lowest, mut origin) = (Vec::new(), 0, 0);
        for (Mode { size, stride }, gain) in modes {
            // A mode that runs backwards runs forwards from its last coordinate.
            if stride < 0 {
                lowest += (size - 1) * stride;
                origin += (size - 1) * gain;
            }
            digits.push(Digit {
                weight: stride.abs(),
                limit: size,
                gain: if stride < 0 { -gain } else { gain },
            });
        }
        digits.retain(|digit| digit.limit > 1);
        digits.sort_by_key(|digit| digit.weight);

        let mut sheets = vec![(Vec::new(), lowest, origin)];
        for (digit, share) in digits.iter().zip(nesting_shares(&digits)) {
            if sheets.len() as i64 * ceil_div(digit.limit, share).min(most as i64 + 1) > most as i64
            {
                return None;
            }
            let cut = |(lighter, lowest, origin): (Vec<Digit>, i64, i64)| {
                (0..digit.limit).step_by(share as usize).map(move |first| {
                    let own = Digit { limit: share.min(digit.limit - first), ..*digit };
                    (
                        [&lighter[..], &[own]].concat(),
                        lowest + first * digit.weight,
                        origin + first * digit.gain,
                    )
                })
            };
            sheets = sheets.into_iter().flat_map(cut).collect();
        }
        Some(
            sheets
                .into_iter()
                .map(|(digits, lowest, origin)| Self::sorted(digits, lowest, origin))
                .collect(),
        )
    }

    /// Fails if the offsets of `modes` could overflow.
    pub fn check(modes: &[Mode]) -> Result<(), Error> {
        let add = |span, mode: &Mode| {
            in_range(i128::from(span) + i128::from(mode.size - 1) * i128::from(mode.stride).abs())
        };
        modes.iter().try_fold(0, add).map(drop)
    }

    fn of(modes: &[Mode]) -> impl Iterator<Item = Digit> {
        Mode::weighted(modes).map(|(mode, weight)| Digit {
            weight,
            limit: mode.size,
            gain: mode.stride,
        })
    }

    /// From digits in rising order of weight. Neighbours that count as one are joined.
    fn sorted(rising: Vec<Digit>, input_origin: i64, output_origin: i64) -> Self {
        let mut digits = vec![Digit { weight: 1, limit: 1, gain: 0 }];
        for digit in rising.into_iter().filter(|digit| digit.limit > 1) {
            let below = digits.len() - 1;
            let Digit { weight, limit, gain } = digits[below];
            if weight == digit.weight {
                digits[below] = digit;
            } else if weight.checked_mul(limit) == Some(digit.weight)
                && gain.checked_mul(limit) == Some(digit.gain)
            {
                digits[below].limit *= digit.limit;
            } else {
                digits.push(digit);
            }
        }
        digits.reverse();
        Self { digits, input_origin, output_origin }
    }

    pub fn weights(&self) -> impl Iterator<Item = i64> {
        self.digits.iter().map(|digit| digit.weight)
    }

    /// A number whose every divisor n keeps runs whole: n consecutive inputs from a multiple of n
    /// are all holes or give consecutive outputs, which `stay_aligned` to a multiple of n if asked.
    pub fn run(&self, stay_aligned: bool) -> i64 {
        let [heavier @ .., Digit { limit, gain: 1, .. }] = &self.digits[..] else { return 1 };
        let inputs = heavier.iter().map(|digit| digit.weight).chain([self.input_origin]);
        let outputs = heavier.iter().map(|digit| digit.gain).chain([self.output_origin]);
        inputs.chain(outputs.filter(|_| stay_aligned)).fold(*limit, gcd)
    }

    /// The output, or `None` at a hole.
    pub fn at(&self, input: i64) -> Option<i64> {
        let mut rest = Some(input - self.input_origin).filter(|&rest| rest >= 0)?;
        let mut output = self.output_origin;
        for digit in &self.digits {
            let value = divide(rest, digit.weight);
            if value >= digit.limit {
                return None;
            }
            rest -= value * digit.weight;
            output += value * digit.gain;
        }
        Some(output)
    }

    /// Bounds on the outputs of `inputs`. They are exact if `inputs` is a box of digits.
    pub fn hull(&self, inputs: Interval) -> Interval {
        let mut rest = inputs.plus(Interval::point(-self.input_origin));
        rest = Interval { low: rest.low.max(0), high: rest.high.max(0) };
        let mut hull = Interval::point(self.output_origin);
        for digit in &self.digits {
            let (low, high) = (divide(rest.low, digit.weight), divide(rest.high, digit.weight));
            let last = digit.limit - 1;
            hull =
                hull.plus(Interval { low: low.min(last), high: high.min(last) }.times(digit.gain));
            rest = match low == high {
                true => rest.plus(Interval::point(-low * digit.weight)),
                false => Interval::below(digit.weight),
            };
        }
        hull
    }

    /// Cuts `inputs`, which holds two values or more, halfway along its heaviest changing digit.
    pub fn halves(&self, inputs: Interval) -> [Interval; 2] {
        let changes = |weight: &i64| inputs.low / weight != inputs.high / weight;
        let weight = self.weights().find(changes).unwrap_or(1);
        let cut = ((inputs.low / weight).midpoint(inputs.high / weight) + 1) * weight;
        [Interval { high: cut - 1, ..inputs }, Interval { low: cut, ..inputs }]
    }

    /// Copies stay copies while their step moves one digit alone, and that digit does not carry.
    pub fn image(&self, copies: Copies) -> Image {
        let Copies { first, step, mut count } = copies;
        let mut rest = first.plus(Interval::point(-self.input_origin));
        if rest.high < 0 && step > 0 {
            return Image::Holes(count.min(rest.copies_within(0, step)));
        }
        if rest.low < 0 {
            return Image::Broken;
        }
        for digit in &self.digits {
            let (low, high) = (divide(rest.low, digit.weight), divide(rest.high, digit.weight));
            if high >= digit.limit {
                return if low >= digit.limit && step > 0 {
                    Image::Holes(count)
                } else {
                    Image::Broken
                };
            }
            if digit.weight <= step.abs() {
                let units = step / digit.weight;
                if units * digit.weight != step {
                    return Image::Broken;
                }
                count = count.min(Interval { low, high }.copies_within(digit.limit, units));
                let step = units.wrapping_mul(digit.gain);
                return Image::Copies(Copies { first: self.hull(first), step, count });
            }
            if low != high {
                return Image::Broken;
            }
            rest = rest.plus(Interval::point(-low * digit.weight));
            count = count.min(rest.copies_within(digit.weight, step));
        }
        Image::Broken
    }
}

/// How much of each of these rising digits one sheet can take and still nest.
fn nesting_shares(digits: &[Digit]) -> Vec<i64> {
    let mut shares: Vec<i64> = Vec::new();
    for digit in digits {
        // Lighter digits must stay below this one. The lightest keep the most, so runs stay long.
        let mut room = digit.weight - 1;
        for (lighter, share) in
            digits.iter().zip(&mut shares).filter(|(lighter, _)| lighter.weight > 0)
        {
            *share = (*share).min(room / lighter.weight + 1);
            room -= (*share - 1) * lighter.weight;
        }
        shares.push(if digit.weight == 0 { 1 } else { digit.limit });
    }
    shares
}

/// `a / b` for non-negative `a`. Most weights are powers of two, and a shift is far quicker.
fn divide(a: i64, b: i64) -> i64 {
    if b & (b - 1) == 0 { a >> b.trailing_zeros() } else { a / b }
}
