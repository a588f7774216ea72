//! Long lists of numbers and of texts, packed small. `columns.js` unpacks them.
//!
//! A layout's numbers go in runs of equal steps, and those repeat, which deflate then finds.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

/// The most that a JavaScript number holds exactly, with room for a step between any two.
const EXACT: i128 = 1 << 51;

/// In a text's pattern, the place of a number.
const GAP: u8 = b'\t';

/// A list of numbers that is being packed: each step, and how often it is taken.
#[derive(Default)]
pub(super) struct Runs {
    bytes: Vec<u8>,
    len: usize,
    last: i128,
    step: i128,
    count: usize,
    is_wide: bool,
}

impl Runs {
    pub fn push(&mut self, number: impl Into<i128>) {
        let number = number.into();
        if number - self.last != self.step {
            self.end_run();
            self.step = number - self.last;
        }
        (self.last, self.count, self.len) = (number, self.count + 1, self.len + 1);
    }

    fn end_run(&mut self) {
        if self.count > 0 {
            self.is_wide |= self.last.abs() >= EXACT;
            // The sign goes in the lowest bit, and seven bits in each byte.
            for mut number in [(self.step << 1) ^ (self.step >> 127), self.count as i128] {
                while number >= 0x80 {
                    self.bytes.push(number as u8 | 0x80);
                    number >>= 7;
                }
                self.bytes.push(number as u8);
            }
        }
        self.count = 0;
    }
}

/// Where a list of numbers lies among a [`Store`]'s bytes.
#[derive(Serialize)]
pub(super) struct Numbers {
    at: usize,
    length: usize,
    /// Whether it needs `BigInt`s.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    wide: bool,
}

/// A list of texts: the pattern that each uses, and the numbers for its first gap, its second, and so on.
#[derive(Serialize)]
pub(super) struct Texts {
    patterns: Vec<String>,
    uses: Numbers,
    gaps: Vec<Numbers>,
}

/// The bytes of several lists.
#[derive(Default)]
pub(super) struct Store(Vec<u8>);

impl Store {
    pub fn add(&mut self, mut runs: Runs) -> Numbers {
        runs.end_run();
        self.0.extend(&runs.bytes);
        Numbers { at: self.0.len() - runs.bytes.len(), length: runs.len, wide: runs.is_wide }
    }

    pub fn numbers<T: Into<i128>>(&mut self, numbers: impl IntoIterator<Item = T>) -> Numbers {
        let mut runs = Runs::default();
        numbers.into_iter().for_each(|number| runs.push(number));
        self.add(runs)
    }

    pub fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> Texts {
        let (mut patterns, mut known) = (Vec::<String>::new(), HashMap::new());
        let (mut uses, mut gaps, mut pattern) = (Runs::default(), Vec::<Runs>::new(), Vec::new());
        for text in texts {
            let mut filled = 0;
            pattern.clear();
            for part in text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
                match part {
                    [b'1'..=b'9', ..] | [b'0'] if part.len() <= 18 => {
                        if filled == gaps.len() {
                            gaps.push(Runs { len: uses.len, count: uses.len, ..Runs::default() });
                        }
                        gaps[filled].push(
                            part.iter()
                                .fold(0, |number, digit| number * 10 + i64::from(digit - b'0')),
                        );
                        filled += 1;
                        pattern.push(GAP);
                    }
                    [GAP] => pattern.push(b' '),
                    _ => pattern.extend(part),
                }
            }
            gaps[filled..].iter_mut().for_each(|unused| unused.push(unused.last));
            let is_as_before =
                patterns.get(uses.last as usize).is_some_and(|it| it.as_bytes() == pattern);
            uses.push(if is_as_before {
                uses.last
            } else {
                *known.entry(pattern.clone()).or_insert_with(|| {
                    patterns.push(String::from_utf8_lossy(&pattern).into());
                    patterns.len() as i128 - 1
                })
            });
        }
        Texts {
            patterns,
            uses: self.add(uses),
            gaps: gaps.into_iter().map(|gap| self.add(gap)).collect(),
        }
    }

    /// Its bytes, deflated, in base 64.
    pub fn packed(&self) -> String {
        BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&self.0, 2))
    }
}
