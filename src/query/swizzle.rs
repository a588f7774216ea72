//! A layout on which the accesses to a tile do not conflict.

use std::fmt;

use serde::Serialize;

use super::prose::{cost_unit, counted, grouped, table};
use super::{InTriton, TileUse};
use crate::Error;
use crate::analysis::banks::Measurement;
use crate::analysis::{Candidate, Change, search};
use crate::gpu::{Arch, HardwareMode, Instruction};
use crate::layout::{Chain, Stage};
use crate::message::{Message, message};
use crate::notation::code;
use crate::triton::{Encoding, Nvmma, Tensor};

/// The best layouts that were found, and how the caller's own compares.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SwizzleReport {
    /// The GPU.
    pub arch: Arch,
    /// The wavefronts that the caller's layout loses to conflicts, if every access works on it.
    pub excess: Option<i64>,
    /// All the wavefronts that it needs.
    #[serde(skip)]
    pub total: Option<i64>,
    /// The first access that it cannot serve, and why.
    #[serde(skip)]
    pub fault: Option<Message>,
    /// If its swizzle leaves its memory: the highest offset, and the elements that CuTe allocates.
    #[serde(skip)]
    pub overrun: Option<[i64; 2]>,
    /// Whether only layouts that a descriptor can describe were tried.
    #[serde(skip)]
    pub needs_descriptor: bool,
    /// Whether the tile or an access was given in Triton's terms.
    #[serde(skip)]
    pub is_for_triton: bool,
    /// The byte address of the tile.
    #[serde(skip)]
    pub base: i64,
    /// The best of each kind, the best first.
    pub candidates: Vec<Proposal>,
    /// What the caller should know about the texts, and about the costs of the best layout.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// A layout that could take the place of the caller's.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proposal {
    /// The layout.
    pub layout: Chain,
    /// How it was made.
    pub change: Change,
    /// The wavefronts of all accesses together.
    pub total: i64,
    /// How many of those are lost to conflicts.
    pub excess: i64,
    /// The memory that it takes.
    pub bytes: i64,
    /// How much more that is than the caller's layout takes.
    pub extra_bytes: i64,
    /// The mode under which a descriptor can describe it.
    pub hardware: Option<HardwareMode>,
    /// Those of TMA, wgmma and tcgen05 that can use it.
    #[serde(skip)]
    pub legal_for: Vec<Instruction>,
    /// As CuTe C++. For a descriptor, the swizzle here and in the Python acts on bytes.
    pub cpp: String,
    /// As CuTe DSL Python.
    pub python: String,
    /// As a C expression of the coordinate.
    pub c: String,
    /// As Gluon and TTGIR, in the simplest encoding that holds it.
    #[serde(flatten)]
    pub in_triton: InTriton,
}

/// Looks for the simplest swizzle or padding that frees every access of bank conflicts. With
/// `hardware_only`, it tries only the layouts that TMA, wgmma and tcgen05 can use.
pub fn swizzle(tile: &TileUse, hardware_only: bool) -> Result<SwizzleReport, Error> {
    if !tile.has_layout {
        return Err(Error::request("expected the layout to improve"));
    }
    let (buffer, given) = (&tile.buffer, tile.measure());
    let candidates = match search(buffer, &tile.accesses, hardware_only) {
        Ok(candidates) => candidates,
        // The same fault, if it is one access's, comes with that access's name.
        Err(error) => return Err(given.err().unwrap_or(error.into())),
    };
    let fault = match &given {
        Err(error) => Some(message!("does not work for ", error.message())),
        Ok(all) => tile.names.iter().zip(all).find_map(|(name, it)| {
            let reason = it.descriptor.as_ref()?.as_ref().err()?;
            Some(message!("is not legal for {name}: {reason}"))
        }),
    };
    let sum = |part: fn(&Measurement) -> i64| Some(given.as_ref().ok()?.iter().map(part).sum());
    let (cosize, allocated) = (buffer.chain.cosize()?, buffer.chain.allocated()?.end);
    let needs_descriptor =
        hardware_only || tile.accesses.iter().any(|it| it.instruction.takes_descriptor());
    let mut notes = tile.notes_with(candidates.first().map_or(&[], |best| &best.measurements));
    if needs_descriptor && buffer.base % 1024 != 0 {
        let note = "this address may rule out some hardware modes; a multiple of 1024 allows all";
        notes.push(note.into());
    }
    let bits = needs_descriptor.then_some(buffer.bits);
    Ok(SwizzleReport {
        arch: buffer.arch,
        excess: sum(|it| it.cost.excess),
        total: sum(|it| it.cost.total),
        fault,
        overrun: (cosize > allocated).then_some([cosize - 1, allocated]),
        needs_descriptor,
        is_for_triton: tile.triton.is_some()
            || tile.accesses.iter().any(|it| it.tensor().is_some()),
        base: buffer.base,
        candidates: candidates.into_iter().map(|it| Proposal::of(it, tile, bits)).collect(),
        notes,
    })
}

impl Proposal {
    /// With `bits`, its C++ and Python are in the form that a descriptor is made from.
    fn of(it: Candidate, tile: &TileUse, bits: Option<u32>) -> Self {
        let on_bytes =
            it.hardware.zip(bits).and_then(|(mode, bits)| on_bytes(&it.chain, mode, bits));
        let [cpp, python] =
            on_bytes.unwrap_or_else(|| [code::cpp(&it.chain), code::python(&it.chain)]);
        Self {
            change: it.change,
            total: it.total(),
            excess: it.excess(),
            bytes: it.bytes,
            extra_bytes: it.extra_bytes,
            hardware: it.hardware,
            cpp,
            python,
            c: code::c(&it.chain).unwrap_or("too long to write as one expression".into()),
            in_triton: in_triton(&it, tile, bits.is_some()),
            legal_for: it.legal_for,
            layout: it.chain,
        }
    }

    fn row(&self) -> Vec<String> {
        let has = |instruction| self.legal_for.contains(&instruction);
        let mode = match self.hardware {
            None => "no".into(),
            Some(mode) if mode == HardwareMode::PLAIN_BOX => "TMA only".into(),
            Some(mode) if has(Instruction::Tma) && has(Instruction::Wgmma) => mode.name.into(),
            Some(mode) => {
                let names: Vec<_> = self.legal_for.iter().map(|it| it.name()).collect();
                format!("{} ({} only)", mode.name, names.join(" and "))
            }
        };
        let [total, excess, bytes] = [self.total, self.excess, self.bytes].map(|it| it.to_string());
        vec![self.change.to_string(), total, excess, bytes, mode, self.layout.to_string()]
    }
}

/// What would take the place of the tile's layout in a Triton kernel.
fn in_triton(it: &Candidate, tile: &TileUse, needs_descriptor: bool) -> InTriton {
    let nvmma = match tile.buffer.bits {
        _ if tile.buffer.arch.is_amd() => Nvmma::Never,
        bits if needs_descriptor => Nvmma::Preferred(bits),
        bits => Nvmma::Allowed(bits),
    };
    let found = match &tile.triton {
        Some(own) if it.change == Change::None && !needs_descriptor => return InTriton::of(own),
        Some(own) if own.shape != own.bases.shape() => {
            return InTriton::none(
                "this tile is a slice, and an encoding is for a whole allocation; give that as the tile",
            );
        }
        Some(own) => Tensor::of_part(&it.chain, &own.bases, nvmma),
        None => Tensor::of_chain(&it.chain, nvmma),
    };
    let has_tma = tile.accesses.iter().any(|access| access.instruction == Instruction::Tma);
    match found {
        Ok(tensor) if has_tma && !matches!(tensor.encoding, Encoding::Nvmma { .. }) => {
            InTriton::none("Triton's TMA takes only nvmma_shared, which does not hold this layout")
        }
        found => InTriton::found(found),
    }
}

/// C++ and Python with the swizzle of `mode` on bytes, unless `chain` reaches the mode's addresses
/// in some other way.
fn on_bytes(chain: &Chain, mode: HardwareMode, bits: u32) -> Option<[String; 2]> {
    let own = Stage::Swizzle(mode.swizzle(bits)?);
    let is_spelt = match chain.outer() {
        [] => !mode.is_swizzled(),
        [swizzle] => *swizzle == own,
        [Stage::Offset(phase), swizzle, Stage::Offset(back)] => {
            *swizzle == own && phase + back == 0
        }
        _ => false,
    };
    code::on_bytes(chain.inner(), mode.swizzle(8).filter(|_| is_spelt)?, bits)
}

impl SwizzleReport {
    /// Whether the first candidate is free of conflicts.
    pub fn is_solved(&self) -> bool {
        self.candidates.first().is_some_and(|best| best.excess == 0)
    }

    /// How the caller's own layout does.
    fn write_given(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (total, excess) = (self.total.unwrap_or(0), self.excess.unwrap_or(0));
        // Another layout may allow wider vectors, and so beat this one's ideal.
        let ideals = self.candidates.iter().map(|it| it.total - it.excess);
        let (least, needs) =
            (ideals.fold(total - excess, i64::min), counted(total, cost_unit(self.arch)));
        match &self.fault {
            Some(fault) => write!(f, "Your layout {fault}."),
            None if total == 0 => write!(f, "Your layout is legal as it is."),
            None if total == least => write!(f, "Your layout needs {needs}, the least possible."),
            None => {
                write!(f, "Your layout needs {needs}; {} is the least possible.", grouped(least))
            }
        }?;
        self.overrun.map_or(Ok(()), |[highest, allocated]| {
            write!(
                f,
                "\nIts swizzle reaches index {highest}, past the {allocated} elements that its type allocates."
            )
        })
    }

    fn write_candidates(&self, best: &Proposal, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["change", "total", "excess", "bytes", "TMA, wgmma", "layout"];
        f.write_str(&table(&header, self.candidates.iter().map(Proposal::row).collect(), 1..4))?;
        for Proposal { layout, extra_bytes, .. } in &self.candidates {
            if *extra_bytes > 0 {
                write!(
                    f,
                    "\n{layout} needs more memory: the buffer must grow by {extra_bytes} bytes."
                )?;
            }
        }
        if self.is_for_triton {
            write!(f, "\n{}", best.in_triton.lines(7))?;
            return self.candidates[1..].iter().try_for_each(|other| {
                let Some(gluon) = &other.in_triton.gluon else { return Ok(()) };
                write!(f, "\nor      {gluon}  # {}", other.change)
            });
        }
        write!(f, "\n\nC++     {}\nPython  {}\nC       {}", best.cpp, best.python, best.c)?;
        f.write_str(&best.in_triton.lines(7))?;
        let Some(mode) = best.hardware.filter(|_| self.needs_descriptor) else { return Ok(()) };
        f.write_str(
            "\nIn the C++ and the Python the swizzle acts on bytes, as a descriptor needs. ",
        )?;
        match self.base % mode.alignment() {
            0 => write!(f, "Align the buffer to {} bytes.", mode.alignment()),
            _ => f.write_str("The C expression is right only for a buffer at this address."),
        }
    }
}

impl fmt::Display for SwizzleReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arch = self.arch;
        match self.candidates.first() {
            None if self.needs_descriptor => writeln!(
                f,
                "No tiling of a hardware swizzle mode fits this tile's extent, contiguous axis and address, with these accesses on {arch}."
            ),
            None => writeln!(f, "No layout was found that fits these accesses on {arch}."),
            Some(best) if self.is_solved() => {
                writeln!(f, "Conflict-free on {arch}: {}", best.layout)
            }
            Some(best) => {
                writeln!(f, "Nothing found is conflict-free. The best on {arch}: {}", best.layout)
            }
        }?;
        self.write_given(f)?;
        let Some(best) = self.candidates.first() else { return Ok(()) };
        f.write_str("\n\n")?;
        self.write_candidates(best, f)
    }
}
