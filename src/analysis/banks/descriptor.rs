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
        Ok(self.hardware_mode().and_then(|mode| match instruction {
            Instruction::Wgmma if mode.needs_blackwell() => Err(Illegal::Unavailable(mode)),
            _ => Ok(mode),
        }))
    }
}
