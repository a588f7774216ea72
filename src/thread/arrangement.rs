//! Any way of dealing tiles out to threads.

use std::fmt;

use super::{CopyAtom, Error, MmaAtom, Operand, Role, Side, TiledCopy, TiledMma};
use crate::gpu::{Arch, Archs, Instruction, Space};
use crate::layout::{IntTuple, Layout};

/// An atom, a tiled MMA or copy, or one operand of those.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// One MMA instruction.
    Mma(MmaAtom),
    /// Several, side by side.
    TiledMma(TiledMma),
    /// One copy instruction.
    Copy(CopyAtom),
    /// Several, side by side.
    TiledCopy(TiledCopy),
    /// One tile.
    Operand(Operand),
}

impl Arrangement {
    /// Its tiles: an MMA's, with C last, or S and D. A bare copy instruction is drawn in elements of `bits`.
    pub fn operands(&self, bits: Option<u32>) -> Result<Vec<Operand>, Error> {
        match self {
            Arrangement::Mma(atom) => atom.roles().map(|role| atom.operand(role)).collect(),
            Arrangement::TiledMma(tiled) => {
                tiled.atom().roles().map(|role| tiled.operand(role)).collect()
            }
            Arrangement::Copy(atom) => {
                Side::ALL.map(|side| atom.operand(side, bits)).into_iter().collect()
            }
            Arrangement::TiledCopy(tiled) => {
                Side::ALL.map(|side| tiled.operand(side)).into_iter().collect()
            }
            Arrangement::Operand(operand) => Ok(vec![operand.clone()]),
        }
    }

    /// The layouts that it holds, which are its measure against the limits.
    pub(crate) fn layouts(&self) -> Vec<&Layout> {
        match self {
            Arrangement::Mma(atom) => of_mma(atom).chain([&atom.threads]).collect(),
            Arrangement::Copy(CopyAtom { threads, layouts, .. }) => {
                layouts.iter().chain([threads]).collect()
            }
            Arrangement::TiledMma(tiled) => {
                of_mma(tiled.atom()).chain(tiled.permutation()).chain([tiled.threads()]).collect()
            }
            Arrangement::TiledCopy(tiled) => tiled
                .atom()
                .layouts
                .iter()
                .chain(tiled.tiler())
                .chain([tiled.reference()])
                .collect(),
            Arrangement::Operand(operand) => vec![operand.stated()],
        }
    }
}

fn of_mma(atom: &MmaAtom) -> impl Iterator<Item = &Layout> {
    atom.roles().filter_map(|role| atom.layout(role).ok())
}

fn joined(layouts: &[Layout]) -> String {
    layouts.iter().map(Layout::to_string).collect::<Vec<_>>().join(",")
}

/// `, name=value` for each keyword that has one.
fn keywords<const N: usize>(pairs: [(&str, Option<String>); N]) -> String {
    pairs.into_iter().filter_map(|(name, value)| Some(format!(", {name}={}", value?))).collect()
}

/// What an atom says about its instruction and its GPUs.
fn stated(instruction: Instruction, archs: Archs) -> String {
    let names: Vec<_> = archs.iter().map(Arch::name).collect();
    let since = archs.iter().next().filter(|&first| archs == Archs::since(first));
    let is_listed = archs != Archs::ANY && since.is_none();
    keywords([
        (
            "instruction",
            (instruction != Instruction::Plain)
                .then(|| Instruction::ALL[instruction as usize].0.into()),
        ),
        ("since", since.map(|first| first.to_string())),
        ("arch", is_listed.then(|| format!("({})", names.join(",")))),
    ])
}

fn mma(atom: &MmaAtom) -> String {
    let MmaAtom { shape, threads, layouts: [a, b, c], bits, facts, sparsity, scaling } = atom;
    let layout = |role: Role| (role.name(), atom.layout(role).ok().map(Layout::to_string));
    let majors =
        facts.majors.map(|major| major.map_or("_".into(), |major| format!("Major::{major}")));
    let optional = keywords([
        ("sparse", sparsity.as_ref().map(|it| it.group.to_string())),
        layout(Role::E),
        ("sf_vector", scaling.as_ref().map(|it| it.vector.to_string())),
        layout(Role::Sfa),
        layout(Role::Sfb),
        ("bits", bits.map(|bits| IntTuple::from(bits.map(i64::from)).to_string())),
        ("A_in", facts.a_in.map(|space| Space::ALL[space as usize].0.into())),
        ("major", (facts.majors != [None; 2]).then(|| format!("({})", majors.join(",")))),
    ]);
    let (shape, stated) = (IntTuple::from(*shape), stated(facts.instruction, facts.archs));
    format!("shape={shape}, threads={threads}, A={a}, B={b}, C={c}{optional}{stated}")
}

fn copy(atom: &CopyAtom) -> String {
    let CopyAtom {
        threads,
        layouts: [source, destination, reference],
        usual_bits: [usual, line],
        ..
    } = atom;
    let [element, widest] =
        [atom.element_bits, atom.widest].map(|bits| bits.map(|it| it.to_string()));
    format!(
        "threads={threads}, S={source}, D={destination}, reference={reference}, usual=({usual},{line}){}{}",
        keywords([
            ("element", element),
            ("widest", widest),
            ("val_id", atom.addresses.as_ref().map(Layout::to_string))
        ]),
        stated(atom.instruction, atom.archs)
    )
}

/// The call that makes it again. An operand is its thread-value layout.
impl fmt::Display for Arrangement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Arrangement::Mma(atom) => write!(f, "mma({})", mma(atom)),
            Arrangement::TiledMma(tiled) => write!(
                f,
                "mma({}, tiled_threads={}, permutation=({}))",
                mma(tiled.atom()),
                tiled.threads(),
                joined(tiled.permutation())
            ),
            Arrangement::Copy(atom) => write!(f, "copy({})", copy(atom)),
            Arrangement::TiledCopy(tiled) => write!(
                f,
                "copy({}, tiled_layout={}, tiler=({}){})",
                copy(tiled.atom()),
                tiled.reference(),
                joined(tiled.tiler()),
                keywords([("made_for", tiled.tensor().map(IntTuple::to_string))])
            ),
            Arrangement::Operand(operand) => operand.chain().fmt(f),
        }
    }
}
