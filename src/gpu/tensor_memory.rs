//! Blackwell's tensor memory: 128 lanes of 512 columns, each of 32 bits.
//!
//! An address is `lane << 16 | column` (PTX ISA, "Tensor Memory Addressing"). A layout's offsets count
//! elements, so the step from one lane to the next is 65536 for 32-bit elements and 262144 for bytes.

use serde::Serialize;

/// The lanes, which CuTe calls data paths.
pub const LANES: i64 = 128;

/// The columns of each lane.
pub const COLUMNS: i64 = 512;

/// The width of a column.
pub const COLUMN_BITS: i64 = 32;

/// Warp w of a warp group can load and store only the wth run of so many lanes.
pub const WARP_LANES: i64 = 32;

/// The step from one lane to the next, in bits.
pub const LANE_BITS: i64 = COLUMN_BITS << 16;

/// The step from one lane to the next in elements of `bits`, if those tile a lane.
pub fn lane_stride(bits: u32) -> Option<i64> {
    (bits.is_power_of_two() && bits <= 128).then(|| LANE_BITS / i64::from(bits))
}

/// The bit at which `address` points. CuTe keeps a place within a column in the top five bits, which
/// the hardware does not use.
pub fn bit_of_address(address: i64) -> i64 {
    (address as u32).rotate_left(COLUMN_BITS.ilog2()).into()
}

/// The inverse of [`bit_of_address`], for a bit that an address can name.
pub fn address_of_bit(bit: i64) -> Option<i64> {
    Some(u32::try_from(bit).ok()?.rotate_right(COLUMN_BITS.ilog2()).into())
}

/// The least that `tcgen05.alloc` can give for `columns`: a power of two from 32 to 512.
pub fn allocation(columns: i64) -> Option<i64> {
    (5..=COLUMNS.ilog2()).map(|power| 1 << power).find(|&size| size >= columns)
}

/// Where an element starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Spot {
    /// Its lane.
    pub lane: i64,
    /// Its column.
    pub column: i64,
    /// Its lowest bit within that column.
    pub bit: i64,
}

impl Spot {
    /// Law: `lane · LANE_BITS + column · COLUMN_BITS + bit` is `position`.
    pub fn of_bit(position: i64) -> Self {
        let within = position.rem_euclid(LANE_BITS);
        let lane = position.div_euclid(LANE_BITS);
        Self { lane, column: within / COLUMN_BITS, bit: within % COLUMN_BITS }
    }
}
