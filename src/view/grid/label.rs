//! What the number in a slot stands for.

use crate::layout::{Field, Packing};

/// How to read a slot's value as one or more numbers, and the punctuation that goes round them.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub parts: Vec<LabelPart>,
    /// Goes between the slots of a cell that lists them.
    pub separator: &'static str,
}

/// One number of a [`Label`]. Its punctuation is at most two bytes on each side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LabelPart {
    pub field: Field,
    /// The number that a field of zero stands for.
    pub origin: i64,
    pub before: &'static str,
    pub after: &'static str,
}

impl Label {
    /// `(3, 1)`
    pub fn coordinate(packing: &Packing) -> Self {
        let last = packing.fields().len() - 1;
        let part = |(axis, &field)| LabelPart {
            field,
            origin: 0,
            before: if axis == 0 { "(" } else { "" },
            after: if axis == last { ")" } else { ", " },
        };
        Self { parts: packing.fields().iter().enumerate().map(part).collect(), separator: "" }
    }

    /// The numbers that a slot's value stands for.
    pub fn numbers(&self, value: i64) -> impl Iterator<Item = i64> {
        self.parts.iter().map(move |part| part.origin + part.field.of(value))
    }

    /// A number in `lowest..end`, stored as its distance from `lowest`.
    pub fn number(lowest: i64, end: i64) -> Self {
        let field = Field { shift: 0, mask: i64::MAX, extent: end - lowest };
        Self {
            parts: vec![LabelPart { field, origin: lowest, before: "", after: "" }],
            separator: " ",
        }
    }
}
