//! A buffer for writing very many short snippets of text.

/// The room past the end that a block of fixed size may be copied into.
const SLACK: usize = 2 * size_of::<Snippet>();

/// Text under construction. Its bytes stay initialized, so a short snippet can be copied as a block of
/// fixed size, which is one instruction, and then cut to length.
#[derive(Debug, Default)]
pub(crate) struct Text {
    bytes: Vec<u8>,
    len: usize,
}

impl Text {
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Lets `write` add up to `most` bytes.
    #[inline(always)]
    pub fn write(&mut self, most: usize, write: impl FnOnce(&mut Cursor<'_>)) {
        let room = self.len + most + SLACK;
        if self.bytes.len() < room {
            self.grow(room);
        }
        let mut cursor = Cursor { bytes: &mut self.bytes, len: self.len };
        write(&mut cursor);
        self.len = cursor.len;
    }

    /// Fresh zeros cost nothing until they are written, and most of the room never is.
    #[cold]
    fn grow(&mut self, room: usize) {
        let mut bytes = vec![0; room.max(2 * self.bytes.len())];
        bytes[..self.len].copy_from_slice(self.as_bytes());
        self.bytes = bytes;
    }

    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        self.write(text.len(), |cursor| cursor.text(text));
    }

    /// Takes back the last `count` bytes.
    pub fn back(&mut self, count: usize) {
        self.len -= count;
    }
}

/// Up to 15 bytes of text, with their count in the last byte.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Snippet([u8; 16]);

impl Snippet {
    pub const MAX_LEN: usize = 15;

    pub fn new(parts: &[&str]) -> Self {
        let mut bytes = [0; 16];
        let mut cursor = Cursor { bytes: &mut bytes[..15], len: 0 };
        parts.iter().for_each(|part| cursor.text(part));
        bytes[15] = cursor.len as u8;
        Self(bytes)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        usize::from(self.0[15]) & Self::MAX_LEN
    }
}

/// The end of a [`Text`], in a form that the compiler keeps in registers.
pub(crate) struct Cursor<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.bytes[self.len] = byte;
        self.len += 1;
    }

    #[inline(always)]
    pub fn snippet(&mut self, snippet: &Snippet) {
        self.bytes[self.len..self.len + 16].copy_from_slice(&snippet.0);
        self.len += snippet.len();
    }

    /// `first` cut to `split` bytes and then `second`, `len` bytes in all. Neither is over `most`.
    #[inline(always)]
    pub fn pair(&mut self, [first, second]: [&Snippet; 2], most: usize, split: usize, len: usize) {
        let room = &mut self.bytes[self.len..][..SLACK];
        room[..most].copy_from_slice(&first.0[..most]);
        room[split & Snippet::MAX_LEN..][..most].copy_from_slice(&second.0[..most]);
        self.len += len;
    }

    #[inline(always)]
    pub fn text(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        self.bytes[self.len..][..text.len()].copy_from_slice(text);
        self.len += text.len();
    }

    #[inline(always)]
    pub fn number(&mut self, number: i64) {
        let Ok(number @ ..100_000_000) = u64::try_from(number) else {
            return self.apart(|out| out.long_number(number));
        };
        let (text, len) = eight_digits(number);
        self.word(text, len);
    }

    /// `number` at the right of `columns`, which it must fit.
    #[inline(always)]
    pub fn aligned_number(&mut self, number: i64, columns: usize) {
        if number < 0 || columns > 8 {
            self.spaces(columns - width(number));
            return self.number(number);
        }
        self.word(eight_digits(number as u64).0, columns);
    }

    /// The last `len` of eight bytes.
    #[inline(always)]
    fn word(&mut self, text: u64, len: usize) {
        self.bytes[self.len..self.len + 8].copy_from_slice(&(text >> (64 - 8 * len)).to_le_bytes());
        self.len += len;
    }

    #[inline(never)]
    fn long_number(&mut self, number: i64) {
        self.text(itoa::Buffer::new().format(number));
    }

    #[inline(always)]
    pub fn spaces(&mut self, count: usize) {
        match count {
            ..=16 => self.bytes[self.len..][..16].fill(b' '),
            _ => self.bytes[self.len..][..count].fill(b' '),
        }
        self.len += count;
    }

    /// Writes `mark`, then what `write` writes less its first `dropped` bytes, which are at most 2.
    #[inline(always)]
    pub fn overwrite(&mut self, mark: &[u8; 2], dropped: usize, write: impl FnOnce(&mut Self)) {
        let start = self.len;
        self.len += mark.len() - dropped;
        write(self);
        self.bytes[start..][..2].copy_from_slice(mark);
    }

    /// Lends `write` a cursor of its own. A call that is not inlined would otherwise force this one
    /// out of its registers.
    #[inline(always)]
    pub fn apart(&mut self, write: impl FnOnce(&mut Cursor<'_>)) {
        let mut cursor = Cursor { bytes: self.bytes, len: self.len };
        write(&mut cursor);
        self.len = cursor.len;
    }

    /// Takes back the last `count` bytes.
    #[inline(always)]
    pub fn back(&mut self, count: usize) {
        self.len -= count;
    }
}

/// `number`, which is below 10^8, as eight bytes with spaces in front; and how many are digits. This
/// is three times as fast as `itoa` and a copy of unknown length.
#[inline(always)]
fn eight_digits(number: u64) -> (u64, usize) {
    // Each step splits every lane in two, dividing by a multiplication.
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | ((fours - hundreds * 100) << 16);
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | ((twos - tens * 10) << 8);
    let blanks = (digits | (1 << 56)).trailing_zeros() / 8;
    (digits | 0x2020_2020_2020_2020 | (0x1010_1010_1010_1010 << (8 * blanks)), 8 - blanks as usize)
}

/// The length of `number` in decimal.
#[inline]
pub(crate) fn width(number: i64) -> usize {
    number.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(number < 0)
}

#[cfg(test)]
mod tests {
    use super::Text;

    #[test]
    fn numbers_are_spelt_as_usual() {
        let near_powers = (0..19).flat_map(|power| [-1, 0, 1].map(|by| 10_i64.pow(power) + by));
        let mut text = Text::default();
        for number in (0..10_000).map(|four| four * 10_001).chain(-100..11_000).chain(near_powers) {
            text.clear();
            text.write(20, |out| out.number(number));
            assert_eq!(text.as_bytes(), number.to_string().as_bytes());
        }
    }
}
