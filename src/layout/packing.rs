//! A coordinate as one integer, so that a block of them is a plain slice.

use super::Error;

/// The bits of a packed value that hold one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub shift: u32,
    pub mask: i64,
    /// The number is below this.
    pub extent: i64,
}

impl Field {
    #[inline]
    pub fn of(self, packed: i64) -> i64 {
        (packed >> self.shift) & self.mask
    }
}

/// One [`Field`] an axis, the last axis lowest. A packed coordinate is never negative.
#[derive(Clone, Debug)]
pub(crate) struct Packing {
    fields: Vec<Field>,
    room: Vec<i64>,
}

impl Packing {
    /// For `extent`, with room on each axis for the numbers below its `room`.
    pub fn new(extent: &[i64], room: &[i64]) -> Result<Self, Error> {
        let (mut fields, mut shift) = (Vec::new(), 0);
        for (&extent, &room) in extent.iter().zip(room).rev() {
            let bits = i64::BITS - (room - 1).leading_zeros();
            fields.push(Field { shift, mask: (1 << bits) - 1, extent });
            shift += bits;
            if shift > 61 {
                return Err(Error::CoordinateTooWide);
            }
        }
        fields.reverse();
        Ok(Self { fields, room: room.into() })
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The fields that have room for numbers past their extent.
    pub fn cropped(&self) -> Vec<Field> {
        let fields = self.fields.iter().zip(&self.room);
        fields.filter(|&(field, &room)| field.extent < room).map(|(field, _)| *field).collect()
    }

    pub fn unpack(&self, packed: i64) -> Vec<i64> {
        self.fields.iter().map(|field| field.of(packed)).collect()
    }
}
