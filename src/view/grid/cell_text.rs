//! The text of cells, which every textual format shares. Most of a large run is spent here.

use super::buffer::{Cursor, Snippet, Text, width};
use super::spelt::{Alike, Spelt};
use super::{Cell, Grid, Label, LabelPart};

/// How many of a part's numbers are spelt ahead of time.
const MAX_SPELT: i64 = 1 << 14;

/// How a format sets the cells of a row.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    /// Follows every cell. At most three bytes.
    pub joint: &'static str,
    /// A cell whose slots are all unused.
    pub unused: &'static str,
    /// Whether a cell of two slots is always listed.
    pub lists_pairs: bool,
    /// Cells are right-aligned to this width. Their slots must be neither unused nor shared.
    pub width: Option<usize>,
    /// The most bytes that may follow a row's last joint.
    pub row_end: usize,
}

pub(crate) struct Speller {
    style: Style,
    vector: usize,
    separator: &'static str,
    numbers: Vec<Number>,
    /// An unused cell and an unused slot, each with the joint.
    unused: [Snippet; 2],
    most_per_slot: usize,
}

/// One part of a label, ready to write.
struct Number {
    part: LabelPart,
    /// The joint, if this is the last part: one store then ends the slot and the cell alike.
    tail: &'static str,
    /// The first numbers with their punctuation, and the punctuation alone for the rest.
    spelt: Spelt,
    ends: [Snippet; 2],
    /// The same for a cell in which it runs on from each of the first numbers: `(8..15, `.
    ranges: Spelt,
}

impl Number {
    /// Ranges are spelt only for a `vector` of 2 or more.
    fn new(part: LabelPart, tail: &'static str, uses: i64, vector: i64) -> Self {
        let count =
            if width(part.origin) > 8 { 0 } else { part.field.extent.min(MAX_SPELT).min(uses) };
        let (mut first, mut last) = (itoa::Buffer::new(), itoa::Buffer::new());
        let spell = |number| Snippet::new(&[part.before, first.format(number), part.after, tail]);
        let spelt = (part.origin..part.origin + count).map(spell).collect();
        let range = |number| {
            let ends = (first.format(number), last.format(number + vector - 1));
            let parts = [part.before, ends.0, "..", ends.1, part.after, tail];
            (parts.iter().map(|it| it.len()).sum::<usize>() <= Snippet::MAX_LEN)
                .then(|| Snippet::new(&parts))
        };
        let starts = if vector > 1 { count - vector + 1 } else { 0 };
        let ranges = (part.origin..part.origin + starts).map_while(range).collect();
        let ends = [Snippet::new(&[part.before]), Snippet::new(&[part.after, tail])];
        Self { part, tail, ends, spelt, ranges }
    }

    #[inline(always)]
    fn write(&self, out: &mut Cursor<'_>, value: i64) {
        let number = self.part.field.of(value);
        match self.spelt.get(number) {
            Some(snippet) => out.snippet(snippet),
            None => out.apart(|out| self.spell(out, number)),
        }
    }

    #[cold]
    #[inline(never)]
    fn spell(&self, out: &mut Cursor<'_>, number: i64) {
        out.snippet(&self.ends[0]);
        out.number(self.part.origin + number);
        out.snippet(&self.ends[1]);
    }
}

impl Speller {
    pub fn new(grid: &Grid, style: Style) -> Self {
        let Label { parts, separator } = &grid.label;
        let tail = |index| if index + 1 == parts.len() { style.joint } else { "" };
        let ranged = if parts.len() == 2 && grid.vector() > 2 { grid.vector() as i64 } else { 1 };
        let numbers = parts
            .iter()
            .enumerate()
            .map(|(index, &part)| Number::new(part, tail(index), grid.slots(), ranged));
        let others = "+".len() + width(crate::layout::MAX_TABLE);
        Self {
            style,
            vector: grid.vector(),
            separator,
            numbers: numbers.collect(),
            unused: [style.unused, " "].map(|unused| Snippet::new(&[unused, style.joint])),
            most_per_slot: widest(&grid.label) + others + separator.len(),
        }
    }

    /// Writes the cells of `slots` in rows of `row_len` slots. Each cell is followed by the joint,
    /// and each row then by what `end_row` writes.
    pub fn rows(
        &self,
        text: &mut Text,
        slots: Cell<'_>,
        row_len: usize,
        end_row: impl FnMut(&mut Cursor<'_>),
    ) {
        let is_even =
            row_len.is_multiple_of(self.vector) && slots.values.len().is_multiple_of(self.vector);
        let is_simple = is_even
            && slots.others.is_empty()
            && (self.style.width.is_none() || self.numbers.len() == 1);
        // The commonest shapes get a copy of the loop with their counts known, which unrolls it and
        // doubles its speed.
        let write = match (self.numbers.len(), if is_simple { self.vector } else { 0 }) {
            (1, 1) => Self::write::<1, 1>,
            (2, 1) => Self::write::<2, 1>,
            (2, 2) if self.style.lists_pairs => Self::write::<2, 2>,
            (2, 4) => Self::write::<2, 4>,
            (2, 8) => Self::write::<2, 8>,
            (2, 16) => Self::write::<2, 16>,
            (2, _) => Self::write::<2, 0>,
            (_, 1) => Self::write::<0, 1>,
            _ => Self::write::<0, 0>,
        };
        write(self, text, slots, row_len, end_row);
    }

    /// A count of 0 means that it is not known at compile time.
    #[inline(never)]
    fn write<const PARTS: usize, const VECTOR: usize>(
        &self,
        text: &mut Text,
        slots: Cell<'_>,
        row_len: usize,
        mut end_row: impl FnMut(&mut Cursor<'_>),
    ) {
        let per_cell = self.style.width.unwrap_or(0) + self.style.joint.len();
        let per_row = row_len.div_ceil(self.vector) * per_cell + self.style.row_end;
        let most = slots.values.len() * self.most_per_slot
            + slots.values.len().div_ceil(row_len) * per_row;
        let numbers = if PARTS == 0 { &self.numbers[..] } else { &self.numbers[..PARTS] };
        let (mut alike, mut misses, joint) = (Alike::default(), 0, self.style.joint.len());
        text.write(most, |out| {
            for row in slots.cells(row_len) {
                if VECTOR == 0 {
                    for cell in row.cells(self.vector) {
                        self.cell(out, numbers, cell, self.style.width);
                    }
                } else {
                    let mut rest = row.values;
                    loop {
                        if PARTS == 2 {
                            rest = alike.write::<VECTOR>(out, rest, joint);
                        }
                        let len = rest.len();
                        while VECTOR == 1
                            && let [..0, after @ ..] = rest
                        {
                            out.snippet(&self.unused[0]);
                            rest = after;
                        }
                        if rest.len() < len {
                            continue;
                        }
                        // Now and then, a cell that is not alike sets the lengths to expect next.
                        let Some(values) = rest.split_off(..VECTOR) else { break };
                        let (cell, width) = (Cell { values, others: &[] }, self.style.width);
                        self.cell(out, numbers, cell, width.filter(|_| PARTS == 1));
                        misses += 1_u64;
                        if PARTS == 2 && misses % 4 == 1 {
                            alike = Self::like(numbers, cell).unwrap_or(alike);
                        }
                    }
                }
                end_row(out);
            }
        });
    }

    /// The cells that are spelt with snippets of the same lengths as this one's, which has two numbers.
    fn like<'a>(numbers: &'a [Number], cell: Cell<'_>) -> Option<Alike<'a>> {
        let (value, fields) = (cell.values[0], numbers.iter().map(|number| number.part.field));
        let running = if cell.values.len() > 2 { Some(cell.run(fields)?) } else { None };
        let snippets = |k: usize| {
            let Number { part, spelt, ranges, .. } = &numbers[k];
            if running == Some(k) { ranges } else { spelt }.as_long_as(part.field.of(value))
        };
        let step = running.map_or(0, |k| 1 << numbers[k].part.field.shift);
        Alike::new([snippets(0)?, snippets(1)?], numbers[0].part.field.shift, step)
    }

    #[inline(always)]
    fn cell(&self, out: &mut Cursor<'_>, numbers: &[Number], cell: Cell<'_>, width: Option<usize>) {
        // An offset alone is too large for a table, and needs none.
        if let ([number], &[value @ (0..)], []) = (numbers, cell.values, cell.others)
            && number.part.before.is_empty()
        {
            let offset = number.part.origin + value;
            match width {
                Some(width) => out.aligned_number(offset, width),
                None => out.number(offset),
            }
            return out.snippet(&number.ends[1]);
        }
        let is_listed = cell.values.len() == 2 && self.style.lists_pairs;
        let running =
            if is_listed { None } else { cell.run(numbers.iter().map(|number| number.part.field)) };
        if let Some(width) = width {
            out.spaces(width - self.len(numbers, cell, running));
        }
        match running {
            Some(running) => Self::range(out, numbers, cell, running),
            None if !is_listed && cell.is_unused() => out.snippet(&self.unused[0]),
            None => self.list(out, numbers, cell),
        }
    }

    /// `(8..15, 1)`
    #[inline(always)]
    fn range(out: &mut Cursor<'_>, numbers: &[Number], cell: Cell<'_>, running: usize) {
        for (index, number) in numbers.iter().enumerate() {
            number.write(out, cell.values[0]);
            if index == running {
                // The dots take the place of the punctuation between the two ends.
                out.back(number.part.after.len() + number.tail.len());
                let last = cell.values[cell.values.len() - 1];
                out.overwrite(b"..", number.part.before.len(), |out| number.write(out, last));
            }
        }
    }

    /// `(0, 1)(0, 2)+1`, with a space for each unused slot.
    #[inline(always)]
    fn list(&self, out: &mut Cursor<'_>, numbers: &[Number], cell: Cell<'_>) {
        for (index, &value) in cell.values.iter().enumerate() {
            if index > 0 {
                out.back(self.style.joint.len());
                if let [separator] = self.separator.as_bytes() {
                    out.byte(*separator);
                }
            }
            if value < 0 {
                out.snippet(&self.unused[1]);
                continue;
            }
            for number in numbers {
                number.write(out, value);
            }
            if let Some(&others @ 1..) = cell.others.get(index) {
                out.back(self.style.joint.len());
                out.byte(b'+');
                out.number(others.into());
                out.text(self.style.joint);
            }
        }
    }

    /// The length of a cell whose slots are neither unused nor shared.
    #[inline(always)]
    fn len(&self, numbers: &[Number], cell: Cell<'_>, running: Option<usize>) -> usize {
        let slot = |&value| {
            numbers.iter().map(|Number { part, .. }| len(part, part.field.of(value))).sum::<usize>()
        };
        let last = cell.values.len() - 1;
        match running.map(|running| numbers[running].part) {
            Some(part) => {
                slot(&cell.values[0])
                    + "..".len()
                    + width(part.origin + part.field.of(cell.values[last]))
            }
            None => cell.values.iter().map(slot).sum::<usize>() + last * self.separator.len(),
        }
    }
}

/// The longest that one slot's label can be.
pub(crate) fn widest(label: &Label) -> usize {
    label.parts.iter().map(|part| len(part, 0).max(len(part, part.field.extent - 1))).sum()
}

/// The length of one number of a label, with its punctuation.
fn len(part: &LabelPart, number: i64) -> usize {
    part.before.len() + width(part.origin + number) + part.after.len()
}
