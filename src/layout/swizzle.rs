use std::fmt;

use super::Error;

/// `Sw<B,M,S>`: XORs the B bits at M+S into those at M. For S < 0, those at M into those at M−S.
///
/// Law: a swizzle undoes itself, `apply(apply(x)) == x`.
///
/// ```
/// let swizzle = tilescope::Swizzle::new(3, 3, 3)?;
/// assert_eq!(swizzle.apply(64), 72);
/// # Ok::<(), tilescope::layout::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    bits: u8,
    base: u8,
    shift: i8,
}

impl Swizzle {
    /// `Sw<bits,base,shift>`.
    pub fn new(bits: i64, base: i64, shift: i64) -> Result<Self, Error> {
        let top = i128::from(bits) + i128::from(base) + i128::from(shift).abs();
        let reason = if bits < 0 || base < 0 {
            "B and M cannot be negative".into()
        } else if top > 61 {
            "B + M + |S| must be at most 61".into()
        } else if shift.abs() < bits {
            format!("a shift of {shift} would make its two fields of {bits} bits overlap")
        } else {
            return Ok(Self { bits: bits as u8, base: base as u8, shift: shift as i8 });
        };
        Err(Error::IllegalSwizzle { bits, base, shift, reason })
    }

    /// B: how many bits change.
    pub fn bits(self) -> i64 {
        self.bits.into()
    }

    /// M: how many low bits are left alone.
    pub fn base(self) -> i64 {
        self.base.into()
    }

    /// S: how far above the changed bits their source lies.
    pub fn shift(self) -> i64 {
        self.shift.into()
    }

    /// The swizzled offset.
    pub fn apply(self, offset: i64) -> i64 {
        let source = offset & self.source_mask();
        offset ^ if self.shift >= 0 { source >> self.shift } else { source << -self.shift }
    }

    /// Its XORs of one bit each, which may be applied in any order.
    pub(super) fn xors(self) -> impl Iterator<Item = Swizzle> {
        (self.base..self.base + self.bits).map(move |base| Self { bits: 1, base, ..self })
    }

    /// After this many offsets the pattern repeats.
    pub fn period(self) -> i64 {
        1 << (self.bits() + self.base() + self.shift().abs())
    }

    /// The same swizzle of memory, for offsets in units of `to` bits rather than `from`. There is
    /// none if the widths are not powers of two, or if it would reach inside the new unit.
    pub fn in_units(self, from: u32, to: u32) -> Option<Swizzle> {
        let moved = i64::from(from.checked_ilog2()?) - i64::from(to.checked_ilog2()?);
        Self::new(self.bits(), self.base() + moved, self.shift())
            .ok()
            .filter(|_| from.is_power_of_two() && to.is_power_of_two())
    }

    /// Its text under another name than `Sw`: `Swizzle` is C++'s, and `S` the DSL's.
    pub fn named(self, name: &str) -> String {
        format!("{name}<{},{},{}>", self.bits, self.base, self.shift)
    }

    /// The bits that are read.
    pub(crate) fn source_mask(self) -> i64 {
        ((1 << self.bits) - 1) << (self.base() + self.shift().max(0))
    }

    /// The bits that change.
    pub(crate) fn target_mask(self) -> i64 {
        ((1 << self.bits) - 1) << (self.base() - self.shift().min(0))
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.named("Sw"))
    }
}
