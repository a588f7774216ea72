//! Each GPU's shared memory, as a table of rules. docs/banks.md names their sources.

use super::{Direction, Instruction};

/// How the banks serve one kind of instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    /// `None` is either.
    pub(super) direction: Option<Direction>,
    pub(super) instructions: &'static [Instruction],
    pub(super) widths: &'static [i64],
    pub banks: usize,
    /// Each mask gives one bit of a lane's phase: the parity of the lane's bits under it.
    pub phases: &'static [usize],
    /// Whether the first mask falls away when lanes read in pairs.
    pub pairs: bool,
    /// Why the rule is less than certain.
    pub doubt: Option<&'static str>,
}

const fn rule(widths: &'static [i64], banks: usize, phases: &'static [usize]) -> Rule {
    let instructions = &[Instruction::Plain];
    Rule { direction: None, instructions, widths, banks, phases, pairs: false, doubt: None }
}

impl Rule {
    const fn read(self) -> Self {
        Self { direction: Some(Direction::Read), ..self }
    }

    const fn write(self) -> Self {
        Self { direction: Some(Direction::Write), ..self }
    }

    const fn by(self, instructions: &'static [Instruction]) -> Self {
        Self { instructions, ..self }
    }

    const fn paired(self) -> Self {
        Self { pairs: true, ..self }
    }

    const fn doubt(self, doubt: &'static str) -> Self {
        Self { doubt: Some(doubt), ..self }
    }
}

const WHOLE: &[usize] = &[];
const BY_32: &[usize] = &[32];
const BY_16: &[usize] = &[16, 32];
const BY_8: &[usize] = &[8, 16, 32];
/// {0-3, 20-23}, {4-7, 16-19}, {8-11, 28-31}, {12-15, 24-27}, and the same plus 32.
const SCATTERED_8: &[usize] = &[4 | 16, 8, 32];
/// {0-3, 12-15, 20-27}, {4-11, 16-19, 28-31}, and the same plus 32.
const SCATTERED_16: &[usize] = &[4 | 8 | 16, 32];

const ASYNC: &[Instruction] = &[Instruction::AsyncCopy];
const LOWER_BOUND: &str = "cp.async is counted as a store, which is a lower bound: scattered global addresses can add to it";
const INFERRED: &str = "the lane groups of this instruction are inferred, not measured";
const NARROW: &str = "8- and 16-bit accesses are inferred to behave as 32-bit ones";
const DISPUTED: &str = "sources dispute whether this read has 64 banks and one phase, or 32 and two; the worse of the two costs is shown";

pub(super) const NVIDIA: &[Rule] = &[
    rule(&[1, 2, 4], 32, WHOLE),
    rule(&[8], 32, BY_16).read().paired(),
    rule(&[16], 32, BY_8).read().paired(),
    rule(&[8], 32, BY_16).write(),
    rule(&[16], 32, BY_8).write(),
    rule(&[16], 32, BY_8).read().by(&[Instruction::LoadMatrix]),
    rule(&[16], 32, BY_8)
        .write()
        .by(&[Instruction::StoreMatrix])
        .doubt("stmatrix is inferred to cost the same as ldmatrix"),
    rule(&[4], 32, WHOLE).write().by(ASYNC).doubt(LOWER_BOUND),
    rule(&[8], 32, BY_16).write().by(ASYNC).doubt(LOWER_BOUND),
    rule(&[16], 32, BY_8).write().by(ASYNC).doubt(LOWER_BOUND),
];

pub(super) const GFX942: &[Rule] = &[
    rule(&[1, 2], 32, BY_32).doubt(NARROW),
    rule(&[4], 32, BY_32),
    rule(&[8], 32, BY_16).read(),
    rule(&[12], 32, SCATTERED_8).read().doubt(INFERRED),
    rule(&[16], 32, SCATTERED_8).read(),
    rule(&[8], 32, BY_16).write().doubt(INFERRED),
    rule(&[12], 32, BY_8).write().doubt(INFERRED),
    rule(&[16], 32, BY_8).write(),
];

pub(super) const GFX950: &[Rule] = &[
    rule(&[1, 2, 4], 64, WHOLE).read().doubt(DISPUTED),
    rule(&[1, 2, 4], 32, BY_32).read().doubt(DISPUTED),
    rule(&[8], 64, BY_32).read(),
    rule(&[12], 32, SCATTERED_8).read(),
    rule(&[16], 64, SCATTERED_16).read(),
    rule(&[1, 2, 4], 32, BY_32).write().doubt(INFERRED),
    rule(&[8], 32, BY_16).write(),
    rule(&[12, 16], 32, BY_8).write().doubt(INFERRED),
];

pub(super) const RDNA: &[Rule] = &[
    rule(&[1, 2], 32, WHOLE).doubt(NARROW),
    rule(&[4], 32, WHOLE).read(),
    rule(&[8], 32, BY_16).read(),
    rule(&[12], 32, BY_8).read().doubt(INFERRED),
    rule(&[16], 32, BY_8).read(),
    rule(&[4], 32, WHOLE).write().doubt(INFERRED),
    rule(&[8], 32, BY_16).write().doubt(INFERRED),
    rule(&[12, 16], 32, BY_8).write().doubt(INFERRED),
];

pub(super) const GFX1100: &[Rule] =
    &[rule(&[12], 32, SCATTERED_8).read().doubt(INFERRED), rule(&[16], 32, SCATTERED_8).read()];
