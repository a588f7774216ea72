//! Each GPU's shared memory, as a table of rules. docs/banks.md names their sources.

use std::fmt;
use std::str::FromStr;

use super::Error;
use crate::analysis::HardwareMode;
use crate::thread::{Direction, Instruction};

/// A GPU architecture.
#[derive(Clone, Copy, Debug)]
pub struct Arch {
    name: &'static str,
    /// The number after `sm_`. AMD's have none.
    capability: Option<u32>,
    lanes: usize,
    /// An instruction follows the rules of the first table that has any for it.
    tables: &'static [&'static [Rule]],
    doubt: Option<&'static str>,
}

/// How the banks serve one kind of instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    /// `None` is either.
    direction: Option<Direction>,
    instructions: &'static [Instruction],
    widths: &'static [i64],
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
const DISPUTED: &str = "sources dispute whether this read has 64 banks and one phase, or 32 and two; each instruction is given the worse cost";

const NVIDIA: &[Rule] = &[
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

const GFX942: &[Rule] = &[
    rule(&[1, 2], 32, BY_32).doubt(NARROW),
    rule(&[4], 32, BY_32),
    rule(&[8], 32, BY_16).read(),
    rule(&[12], 32, SCATTERED_8).read().doubt(INFERRED),
    rule(&[16], 32, SCATTERED_8).read(),
    rule(&[8], 32, BY_16).write().doubt(INFERRED),
    rule(&[16], 32, BY_8).write(),
];

const GFX950: &[Rule] = &[
    rule(&[1, 2, 4], 64, WHOLE).read().doubt(DISPUTED),
    rule(&[1, 2, 4], 32, BY_32).read().doubt(DISPUTED),
    rule(&[8], 64, BY_32).read(),
    rule(&[12], 32, SCATTERED_8).read(),
    rule(&[16], 64, SCATTERED_16).read(),
    rule(&[1, 2, 4], 32, BY_32).write().doubt(INFERRED),
    rule(&[8], 32, BY_16).write(),
    rule(&[16], 32, BY_8).write().doubt(INFERRED),
];

const RDNA: &[Rule] = &[
    rule(&[1, 2], 32, WHOLE).doubt(NARROW),
    rule(&[4], 32, WHOLE).read(),
    rule(&[8], 32, BY_16).read(),
    rule(&[16], 32, BY_8).read(),
    rule(&[4], 32, WHOLE).write().doubt(INFERRED),
    rule(&[8], 32, BY_16).write().doubt(INFERRED),
    rule(&[16], 32, BY_8).write().doubt(INFERRED),
];

const GFX1100: &[Rule] = &[rule(&[16], 32, SCATTERED_8).read()];

/// The first and last of NVIDIA's architectures to have each instruction.
const CAPABILITIES: [(Instruction, u32, u32); 6] = [
    (Instruction::LoadMatrix, 75, u32::MAX),
    (Instruction::AsyncCopy, 80, u32::MAX),
    (Instruction::StoreMatrix, 90, u32::MAX),
    (Instruction::Tma, 90, u32::MAX),
    (Instruction::Wgmma, 90, 90),
    (Instruction::Tcgen05, 100, 119),
];

const fn nvidia(name: &'static str, capability: u32) -> Arch {
    Arch { name, capability: Some(capability), lanes: 32, tables: &[NVIDIA], doubt: None }
}

const fn amd(name: &'static str, lanes: usize, tables: &'static [&'static [Rule]]) -> Arch {
    Arch { name, capability: None, lanes, tables, doubt: None }
}

const fn like_gfx942(name: &'static str) -> Arch {
    let doubt = Some("this architecture is inferred to follow the rules of gfx942");
    Arch { doubt, ..amd(name, 64, &[GFX942]) }
}

impl Arch {
    /// Any of NVIDIA's, with every instruction.
    pub const NVIDIA: Self = nvidia("nvidia", 100);

    /// Every one that has rules.
    pub const ALL: [Self; 21] = [
        Self::NVIDIA,
        nvidia("sm_70", 70),
        nvidia("sm_72", 72),
        nvidia("sm_75", 75),
        nvidia("sm_80", 80),
        nvidia("sm_86", 86),
        nvidia("sm_87", 87),
        nvidia("sm_89", 89),
        nvidia("sm_90", 90),
        nvidia("sm_100", 100),
        nvidia("sm_103", 103),
        nvidia("sm_110", 110),
        nvidia("sm_120", 120),
        nvidia("sm_121", 121),
        like_gfx942("gfx906"),
        like_gfx942("gfx908"),
        like_gfx942("gfx90a"),
        amd("gfx942", 64, &[GFX942]),
        amd("gfx950", 64, &[GFX950]),
        amd("gfx1100", 32, &[GFX1100, RDNA]),
        amd("gfx1201", 32, &[RDNA]),
    ];

    /// The lanes in a warp or wave.
    pub fn lanes(self) -> usize {
        self.lanes
    }

    /// Whether it is one of AMD's.
    pub fn is_amd(self) -> bool {
        self.capability.is_none()
    }

    pub(super) fn doubt(self) -> Option<&'static str> {
        self.doubt
    }

    pub(super) fn check_has(self, instruction: Instruction) -> Result<(), Error> {
        let is_missing = CAPABILITIES.iter().any(|&(limited, first, last)| {
            limited == instruction
                && !self.capability.is_some_and(|own| (first..=last).contains(&own))
        });
        if is_missing && self.name != Self::NVIDIA.name {
            return Err(Error::NoSuchInstruction { arch: self.name, name: instruction.name() });
        }
        Ok(())
    }

    pub(super) fn has_mode(self, mode: HardwareMode) -> bool {
        self.capability >= Some(if mode.needs_blackwell() { 100 } else { 0 })
    }

    /// The widest access to global memory.
    pub(super) fn widest_global(self) -> i64 {
        if self.capability >= Some(100) { 32 } else { 16 }
    }

    /// More than one if sources disagree.
    pub(super) fn rules(
        self,
        direction: Direction,
        instruction: Instruction,
        bytes: i64,
    ) -> Result<Vec<Rule>, Error> {
        let is_kind = |rule: &&Rule| {
            rule.direction.is_none_or(|own| own == direction)
                && rule.instructions.contains(&instruction)
        };
        let matching = |table: &&[Rule]| -> Vec<Rule> {
            table
                .iter()
                .filter(is_kind)
                .filter(|rule| rule.widths.contains(&bytes))
                .copied()
                .collect()
        };
        self.tables.iter().map(matching).find(|rules| !rules.is_empty()).ok_or_else(|| {
            let name = instruction.name();
            if self.tables.iter().copied().flatten().any(|rule| is_kind(&rule)) {
                Error::NoSuchWidth { arch: self.name, name, bytes }
            } else {
                Error::WrongDirection { name, direction }
            }
        })
    }
}

/// Also as a compiler's flag spells it: `sm_90a`, `sm90`.
impl FromStr for Arch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim().to_lowercase().replace('_', "");
        let bare = if text.starts_with("sm") { text.trim_end_matches(['a', 'f']) } else { &text };
        let found = Self::ALL.into_iter().find(|arch| arch.name.replace('_', "") == bare);
        found.ok_or_else(|| Error::UnknownArch(Self::ALL.map(|arch| arch.name).join(", ")))
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
