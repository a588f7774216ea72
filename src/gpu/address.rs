//! From an element's offset to its address, and from an address to its bank.

/// The bytes in a word, which is what a bank serves at once.
pub(crate) const BANK_BYTES: i64 = 4;

/// The banks of shared memory, where no architecture is named.
pub(crate) const BANKS: i64 = 32;

/// The bytes in a sector of global memory.
pub(crate) const SECTOR: i64 = 32;

/// The address, in bits, of the element at `offset` in a tile that starts at byte `base`.
#[inline]
pub(crate) fn bit_address(offset: i64, bits: u32, base: i64) -> i128 {
    i128::from(offset) * i128::from(bits) + 8 * i128::from(base)
}

/// The word that a byte is in.
#[inline]
pub(crate) fn word(byte: i64) -> i64 {
    byte >> BANK_BYTES.ilog2()
}

/// The bank that a byte is in, among a number of `banks` that is a power of two.
#[inline]
pub(crate) fn bank(byte: i64, banks: i64) -> i64 {
    word(byte) & (banks - 1)
}

/// The byte in which the element at `offset` starts, and its bank among [`BANKS`].
pub(crate) fn byte_and_bank(offset: i64, bits: u32, base: i64) -> (i128, i64) {
    let byte = bit_address(offset, bits, base) >> 3;
    // Only the low bits decide the bank.
    (byte, bank(byte as i64, BANKS))
}
