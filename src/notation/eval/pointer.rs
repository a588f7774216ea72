//! A tensor's pointer, and arithmetic on it.

use super::Reading;
use crate::gpu::{Space, tensor_memory};
use crate::layout::{Stage, Swizzle};
use crate::notation::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, Default)]
pub struct Pointer {
    pub bits: Option<u32>,
    pub address: Option<i64>,
    /// It acts on byte addresses.
    pub swizzle: Option<Swizzle>,
    pub space: Option<Space>,
}

impl Pointer {
    /// CuTe's `tensor.data()`. It has the offset of a slice, unless a swizzle in the layout holds that.
    pub(in crate::notation) fn of(tensor: &Reading) -> Result<Self, Error> {
        let own = Self {
            bits: tensor.element_bits,
            address: tensor.address,
            swizzle: None,
            space: tensor.space,
        };
        let (offset, rest) = match tensor.chain.outer() {
            [Stage::Offset(offset), rest @ ..] => (*offset, rest),
            rest => (0, rest),
        };
        match (rest, own.bits) {
            ([], _) => own.advanced(offset),
            ([Stage::Swizzle(swizzle)], Some(bits)) if tensor.is_swizzle_on_pointer => {
                Self { swizzle: swizzle.in_units(bits, 8), ..own }.advanced(offset)
            }
            _ if !tensor.is_swizzle_on_pointer => Ok(own),
            _ => Err(ErrorKind::Unsupported("this tensor starts partway through its pointer's swizzle, and such a pointer is not followed").into()),
        }
    }

    /// `self + elements`. An address that is not known counts as 0.
    pub(in crate::notation) fn advanced(self, elements: i64) -> Result<Self, Error> {
        let (start, bits) = (
            self.address.unwrap_or(0),
            self.bits.and_then(|bits| elements.checked_mul(bits.into())),
        );
        let address = match (bits, self.space) {
            _ if elements == 0 => return Ok(self),
            (Some(bits), Some(Space::Tensor)) => tensor_memory::address_of_bit(
                tensor_memory::bit_of_address(start).saturating_add(bits),
            ),
            (Some(bits), _) if bits % 8 == 0 => Some((start + bits / 8).rem_euclid(1 << 56)),
            _ => None,
        };
        let problem = || {
            Error::options(format!(
                "a pointer cannot be moved by {elements} elements, unless their type is known and the result is an address"
            ))
        };
        Ok(Self { address: Some(address.ok_or_else(problem)?), ..self })
    }
}
