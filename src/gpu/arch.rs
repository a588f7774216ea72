//! The architectures, and what each has.

use std::fmt;
use std::str::FromStr;

use super::rules::{GFX942, GFX950, GFX1100, NVIDIA, RDNA, Rule};
use super::{Direction, Error, Instruction};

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

/// The first and last of NVIDIA's architectures to have each instruction.
const CAPABILITIES: [(Instruction, u32, u32); 9] = [
    (Instruction::LoadMatrix, 75, u32::MAX),
    (Instruction::MoveMatrix, 75, u32::MAX),
    (Instruction::AsyncCopy, 80, u32::MAX),
    (Instruction::StoreMatrix, 90, u32::MAX),
    (Instruction::Tma, 90, u32::MAX),
    (Instruction::Wgmma, 90, 90),
    (Instruction::Tcgen05, 100, 119),
    (Instruction::TensorMemory, 100, 119),
    (Instruction::TensorCopy, 100, 119),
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
    pub const ALL: [Self; 23] = [
        Self::NVIDIA,
        nvidia("sm_70", 70),
        nvidia("sm_72", 72),
        nvidia("sm_75", 75),
        nvidia("sm_80", 80),
        nvidia("sm_86", 86),
        nvidia("sm_87", 87),
        nvidia("sm_88", 88),
        nvidia("sm_89", 89),
        nvidia("sm_90", 90),
        nvidia("sm_100", 100),
        nvidia("sm_101", 101),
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

    /// Such as `sm_90`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The lanes in a warp or wave.
    pub fn lanes(self) -> usize {
        self.lanes
    }

    /// Whether it is one of AMD's.
    pub fn is_amd(self) -> bool {
        self.capability.is_none()
    }

    /// Whether it is Blackwell or later, whose TMA has more modes and types.
    pub(crate) fn is_blackwell(self) -> bool {
        self.capability >= Some(100)
    }

    pub(crate) fn doubt(self) -> Option<&'static str> {
        self.doubt
    }

    pub(crate) fn check_has(self, instruction: Instruction) -> Result<(), Error> {
        let is_missing = CAPABILITIES.iter().any(|&(limited, first, last)| {
            limited == instruction
                && !self.capability.is_some_and(|own| (first..=last).contains(&own))
        });
        if is_missing && self != Self::NVIDIA {
            return Err(Error::NoSuchInstruction { arch: self.name, name: instruction.name() });
        }
        Ok(())
    }

    /// The widest access to global memory.
    pub(crate) fn widest_global(self) -> i64 {
        if self.is_blackwell() { 32 } else { 16 }
    }

    /// More than one if sources disagree.
    pub(crate) fn rules(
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

impl Default for Arch {
    fn default() -> Self {
        Self::NVIDIA
    }
}

impl PartialEq for Arch {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Arch {}

/// Also as a compiler's flag spells it: `sm_90a`, `sm90`, `compute_100f`, `gfx942:xnack-`.
impl FromStr for Arch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim().to_lowercase().replace('_', "").replace("compute", "sm");
        let bare = match text.split_once(':') {
            Some((target, _features)) => target,
            None if text.starts_with("sm") => text.trim_end_matches(['a', 'f']),
            None => &text,
        };
        let is_named = |arch: &Self| arch.name.bytes().filter(|&c| c != b'_').eq(bare.bytes());
        let found = Self::ALL.into_iter().find(is_named);
        found.ok_or_else(|| Error::UnknownArch(Self::ALL.map(|arch| arch.name).join(", ")))
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The architectures that have some instruction: one bit for each of [`Arch::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Archs(u64);

impl Archs {
    /// All of them, for an atom that does not say.
    pub const ANY: Self = Self((1 << Arch::ALL.len()) - 1);

    /// Those that `has` accepts. [`Arch::NVIDIA`] is among them if any of NVIDIA's is.
    pub fn such_that(has: impl Fn(Arch) -> bool) -> Self {
        let real = Arch::ALL.into_iter().zip(0..).skip(1).filter(|&(arch, _)| has(arch));
        Self(real.fold(0, |set, (arch, bit)| set | 1 << bit | u64::from(!arch.is_amd())))
    }

    /// `first`, and the later ones of its vendor.
    pub fn since(first: Arch) -> Self {
        let place = Arch::ALL.iter().position(|&arch| arch == first).unwrap_or(0);
        Self::such_that(|arch| arch.is_amd() == first.is_amd()).and(Self(u64::MAX << place))
    }

    /// Those that are in both.
    pub fn and(self, other: Self) -> Self {
        let both = self.0 & other.0 & !1;
        Self(both | u64::from(Self(both).iter().any(|arch| !arch.is_amd())))
    }

    /// Those that are in either.
    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `arch` is one of them.
    pub fn contains(self, arch: Arch) -> bool {
        Arch::ALL.into_iter().zip(0..).any(|(it, bit)| it == arch && self.0 >> bit & 1 == 1)
    }

    /// Each real one.
    pub fn iter(self) -> impl Iterator<Item = Arch> {
        let real = Arch::ALL.into_iter().zip(0..).skip(1);
        real.filter(move |(_, bit)| self.0 >> bit & 1 == 1).map(|(arch, _)| arch)
    }

    /// The lanes in a warp of the first.
    pub fn lanes(self) -> usize {
        self.iter().next().unwrap_or(Arch::NVIDIA).lanes()
    }
}

/// `sm_80 and later`, or `gfx942, gfx950`.
impl fmt::Display for Archs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.iter().collect::<Vec<_>>()[..] {
            [] => f.write_str("no GPU"),
            [first, _, _, ..] if *self == Self::since(first) => write!(f, "{first} and later"),
            ref all => f.write_str(&all.iter().map(|it| it.name).collect::<Vec<_>>().join(", ")),
        }
    }
}
