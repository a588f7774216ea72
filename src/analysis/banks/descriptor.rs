//! Whether TMA, wgmma and tcgen05 can use a buffer. They take a description of it, not addresses.

use super::{Buffer, Error, Space};
use crate::analysis::HardwareMode;
use crate::layout::{Chain, Stage};
use crate::thread::{Access, Direction, Instruction};

/// Why a descriptor cannot describe a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Illegal {
    #[error("the layout is not a tiling of a hardware atom")]
    NoAtom,
    #[error("its mode, {}, is beyond this instruction or this GPU", .0.name)]
    Unavailable(HardwareMode),
    #[error("the buffer must be aligned to {0} bytes")]
    Misaligned(i64),
}

impl Buffer {
    /// The hardware mode that gives these very addresses.
    pub fn hardware_mode(&self) -> Result<HardwareMode, Illegal> {
        // The hardware swizzles whole addresses, so a layout that does so too may start partway
        // through the pattern.
        let bits = i64::from(self.bits);
        let (chain, phase) = match *self.chain.outer() {
            [Stage::Offset(before), Stage::Swizzle(swizzle), Stage::Offset(after)]
                if before == -after && !self.chain.is_cropped() =>
            {
                let chain = Chain::from(self.chain.inner().clone()).then(Stage::Swizzle(swizzle));
                (chain.map_err(|_| Illegal::NoAtom)?, before.wrapping_mul(bits) / 8)
            }
            _ => (self.chain.clone(), 0),
        };
        let mode = HardwareMode::of(&chain, self.bits).ok_or(Illegal::NoAtom)?;
        if !self.arch.has_mode(mode) {
            Err(Illegal::Unavailable(mode))
        } else if self.base % 128 != 0 || self.base.wrapping_sub(phase) % mode.alignment() != 0 {
            Err(Illegal::Misaligned(if phase == 0 { mode.alignment() } else { 128 }))
        } else {
            Ok(mode)
        }
    }

    pub(super) fn descriptor(
        &self,
        access: &Access,
    ) -> Result<Result<HardwareMode, Illegal>, Error> {
        let (instruction, direction) = (access.instruction, access.direction);
        self.arch.check_has(instruction)?;
        if self.space == Space::Global {
            return Err(Error::Misfit(format!(
                "{} is checked against shared memory only",
                instruction.name()
            )));
        } else if instruction != Instruction::Tma && direction == Direction::Write {
            return Err(Error::WrongDirection { name: instruction.name(), direction });
        }
        self.ranges()?;
        Ok(match (instruction, self.hardware_mode()) {
            (Instruction::Wgmma, Ok(mode)) if mode.needs_blackwell() => {
                Err(Illegal::Unavailable(mode))
            }
            (Instruction::Tma, Err(Illegal::NoAtom)) if self.is_plain_box() => {
                if self.base % 128 == 0 {
                    Ok(HardwareMode::PLAIN_BOX)
                } else {
                    Err(Illegal::Misaligned(128))
                }
            }
            (_, found) => found,
        })
    }

    /// A box has up to 5 axes of up to 256 elements, and lines of whole 16-byte pieces. Boxes may be
    /// stacked along the slowest axis.
    fn is_plain_box(&self) -> bool {
        let (extent, axes) = (self.chain.extent(), self.chain.axes_by_step());
        let line_bits = i128::from(extent[axes[0]]) * i128::from(self.bits);
        axes.len() <= 5
            && line_bits % 128 == 0
            && axes.iter().rev().skip(1).all(|&axis| extent[axis] <= 256)
            && self.packed(1).and_then(|packed| packed.first_difference(&self.chain)) == Ok(None)
    }
}
