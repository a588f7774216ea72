//! Where one element lies, or which threads hold it.

use std::fmt;

use serde::{Serialize, Serializer};

use super::idle::Idle;
use super::{Subject, tensor_memory};
use crate::Error;
use crate::gpu::tensor_memory::Spot;
use crate::layout::IntTuple;
use crate::message::{Message, Setting, message};
use crate::notation::Reading;
use crate::thread::{Holder, Levels, Operand, Owners, Seat};
use crate::view;

/// The most threads and values that are listed for one element.
const MAX_HOLDERS: usize = 1 << 16;

/// Where an element is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// Its coordinate.
    pub at: Vec<i64>,
    /// Its place in memory, or in registers.
    #[serde(flatten)]
    pub found: Found,
    /// What the caller should know about how the layout was read.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// An element's place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Found {
    /// In memory.
    Memory {
        /// In elements.
        offset: i64,
        /// Its byte address, if the element type is known.
        #[serde(serialize_with = "within_64_bits")]
        byte: Option<i128>,
        /// Its bank, if the element type is known.
        bank: Option<i64>,
    },
    /// In tensor memory.
    TensorMemory {
        /// In elements.
        offset: i64,
        /// Its lane and column.
        #[serde(flatten)]
        spot: Spot,
        /// Its width.
        #[serde(skip)]
        bits: u32,
    },
    /// In another tensor, if the layout has basis strides.
    Coordinate {
        /// Its numbers, without their nesting.
        coordinate: Vec<i64>,
        /// Whether it is inside the bound, if one was given.
        inside: Option<bool>,
    },
    /// With the threads of an MMA or a copy.
    Threads {
        /// For each operand whose tile has that coordinate.
        #[serde(serialize_with = "by_operand")]
        owners: Vec<Holders>,
    },
}

/// Who holds an element of one operand.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Holders {
    /// Such as `A`.
    pub operand: &'static str,
    /// Every thread that holds it.
    pub holders: Vec<Holder>,
    /// The same as a cell of the threads view names them, such as `T0,16 V3`.
    pub label: String,
    /// What gives each thread's lane, warp and block, if the layout states those.
    pub levels: Option<Levels>,
}

fn within_64_bits<S: Serializer>(byte: &Option<i128>, out: S) -> Result<S::Ok, S::Error> {
    byte.and_then(|byte| i64::try_from(byte).ok()).serialize(out)
}

fn by_operand<S: Serializer>(owners: &[Holders], out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Seated {
        #[serde(flatten)]
        holder: Holder,
        #[serde(flatten)]
        seat: Option<Seat>,
    }
    let seated = |Holders { holders, levels, .. }: &Holders| -> Vec<_> {
        let seat = |holder: &Holder| levels.map(|levels| levels.seat(holder.thread));
        holders.iter().map(|holder| Seated { holder: *holder, seat: seat(holder) }).collect()
    };
    out.collect_map(owners.iter().map(|it| (it.operand, seated(it))))
}

/// Which threads hold the element at `at`, for an MMA or a copy; and otherwise its offset.
pub fn locate(layout: impl Into<Subject>, at: &[i64]) -> Result<Location, Error> {
    let Subject { reading, unused, .. } = layout.into();
    let in_memory = reading.operands.is_empty();
    let mut location = Location::of(&reading, at, in_memory, &view::Options::default())?;
    let idle =
        Idle::default().unused(unused, in_memory, in_memory && reading.element_bits.is_some());
    location.notes = reading.notes.into_iter().chain(idle.note("this answer")).collect();
    Ok(location)
}

impl Location {
    pub(super) fn of(
        reading: &Reading,
        at: &[i64],
        in_memory: bool,
        options: &view::Options,
    ) -> Result<Self, Error> {
        let found = if let Some(coordinates) = &reading.coordinates {
            let coordinate = coordinates.at(at)?.leaves();
            let inside =
                options.bound_of(coordinates)?.map(|bound| view::is_inside(&coordinate, bound));
            Found::Coordinate { coordinate, inside }
        } else if let Some(found) = tensor_memory::find(reading, at)? {
            found
        } else if in_memory {
            let offset = reading.chain.offset(at)?;
            let (byte, bank) = view::address(reading, offset).unzip();
            Found::Memory { offset, byte, bank }
        } else {
            Found::Threads { owners: holders(&reading.operands, at)? }
        };
        Ok(Self { at: at.into(), found, notes: Vec::new() })
    }
}

fn holders(operands: &[Operand], at: &[i64]) -> Result<Vec<Holders>, Error> {
    let rank = operands.first().map_or(2, |operand| operand.extent().len());
    if at.len() != rank {
        let wanted = if rank == 2 { "a row and a column" } else { "a number for each axis" };
        let example =
            Setting::At.to_list(&[3, 5].into_iter().chain([0; 16]).take(rank).collect::<Vec<_>>());
        return Err(Error::request(message!("give {wanted}, such as ", example)));
    }
    let mut found = Vec::new();
    for (operand, element) in operands.iter().filter_map(|it| Some((it, it.place(at)?))) {
        let (owners, mut label) = (Owners::of(operand)?, String::new());
        let holders: Vec<_> = owners.holders(element).take(MAX_HOLDERS + 1).collect();
        if holders.len() > MAX_HOLDERS {
            return Err(Error::request("this element has more owners than the limit of 2^16"));
        }
        view::spell_owners(&mut label, &owners, &[element]);
        found.push(Holders { operand: operand.name, holders, label, levels: operand.levels });
    }
    if found.is_empty() {
        let tile = |it: &Operand| format!("{} is {}", it.name, IntTuple::from(&it.extent()[..]));
        let tiles = operands.iter().map(tile).collect::<Vec<_>>().join(", ");
        let advice = match operands.iter().any(|it| it.levels.is_some()) {
            true => "",
            false => {
                ". The threads repeat over a larger tile, so take the coordinate modulo that size, or enlarge the Tile<…>"
            }
        };
        let at = Setting::At.to_list(at);
        return Err(Error::request(message!(at, " lies outside the tile: {tiles}{advice}")));
    }
    Ok(found)
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = IntTuple::from(&self.at[..]);
        match &self.found {
            Found::Memory { offset, byte: Some(byte), bank: Some(bank) } => {
                write!(f, "{at} is at offset {offset}, byte {byte}, bank {bank}")
            }
            Found::Memory { offset, .. } => write!(f, "{at} is at offset {offset}"),
            Found::TensorMemory { offset, spot, bits } => {
                write!(f, "{at} is at offset {offset}: ")?;
                tensor_memory::write_spot(f, *spot, *bits)
            }
            Found::Coordinate { coordinate, inside } => {
                let side = inside.map_or("", |inside| {
                    if inside { ", inside the bound" } else { ", outside the bound" }
                });
                write!(f, "{at} gives the coordinate {}{side}", IntTuple::from(&coordinate[..]))
            }
            Found::Threads { owners } => {
                let line = |Holders { operand, holders, label, levels }: &Holders| {
                    let who = if holders.is_empty() { "no thread" } else { label };
                    let seat = levels.zip(holders.first()).map(|(levels, first)| {
                        let which = if holders.len() > 1 { "; the first is" } else { ":" };
                        format!(
                            "{which} register {} of {}",
                            first.value,
                            levels.spell(first.thread)
                        )
                    });
                    format!("{operand}{at} is held by {who}{}", seat.unwrap_or_default())
                };
                f.write_str(&owners.iter().map(line).collect::<Vec<_>>().join("\n"))
            }
        }
    }
}
