//! What an access to a tile costs: bank conflicts in shared memory, and sectors in global memory.
//!
//! A *vector* is what one lane loads or stores at once. A *phase* is the lanes that shared memory
//! serves together; a phase takes one wavefront, and one more for each further word of its busiest bank.

mod addresses;
mod cost;
mod error;
mod trace;

use std::ops::Range;

use serde::Serialize;

pub use crate::gpu::{Arch, Space};
pub use cost::Cost;
pub use error::Error;

pub(crate) use cost::{INACTIVE, Meter};
pub(super) use trace::MAX_VISITS;

use super::descriptor::Verdict;
use crate::layout::{self, Chain};
use crate::message::{Message, Setting, message};
use crate::thread::{Access, Instruction, Pattern, Side};

/// A tile in the memory of some GPU.
///
/// ```
/// use tilescope::analysis::banks::Buffer;
/// use tilescope::thread::{Access, Direction, Pattern};
///
/// let column = Access::new(Direction::Read, Pattern::Columns { bytes: 4 });
/// assert_eq!(Buffer::new("(32,32):(32,1)".parse()?, 32).measure(&column)?.cost.ways, 32);
/// assert_eq!(Buffer::new("(32,32):(33,1)".parse()?, 32).measure(&column)?.cost.ways, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Buffer {
    /// Its layout.
    pub chain: Chain,
    /// The width of an element.
    pub bits: u32,
    /// The byte address of offset 0.
    pub base: i64,
    /// The GPU.
    pub arch: Arch,
    /// The kind of memory.
    pub space: Space,
    /// The coordinates that accesses cover, for as many axes as are restricted.
    pub window: Vec<Range<i64>>,
    /// Its smallest stride that is known only at run time. CuTe makes no vector that crosses one.
    pub run_time_stride: Option<i64>,
}

/// What one access costs.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// The bytes that a lane takes, or 0 if the access goes through a descriptor.
    pub width: i64,
    /// How many instructions all warps issue together.
    pub instructions: i64,
    /// The sum over those.
    pub cost: Cost,
    /// The first of the costliest instructions.
    pub worst: Option<Worst>,
    /// For an access through a descriptor, that descriptor, or why the layout can have none.
    pub descriptor: Option<Verdict>,
    /// What limits the result: a rule that is uncertain, or lanes that fall outside the tile.
    pub notes: Vec<Message>,
}

impl Measurement {
    /// Whether the access is legal, and costs no more than it must.
    pub fn is_clean(&self) -> bool {
        self.cost.excess == 0 && self.is_legal()
    }

    /// Whether the access needs no descriptor, or one describes the layout.
    pub fn is_legal(&self) -> bool {
        !matches!(self.descriptor, Some(Err(_)))
    }
}

/// One instruction, lane by lane.
#[derive(Clone, Debug, Serialize)]
pub struct Worst {
    /// Its place among the instructions, from 0.
    #[serde(rename = "instruction")]
    pub index: i64,
    /// Its own cost.
    #[serde(skip)]
    pub cost: Cost,
    /// The lanes that give an address.
    pub lanes: Vec<Lane>,
    /// How many banks serve it, or 0 in global memory.
    #[serde(skip)]
    pub banks: usize,
    /// In shared memory, the phase and the bank with the most different words.
    #[serde(skip)]
    pub busiest: Option<[usize; 2]>,
}

/// One lane of an instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Lane {
    /// Its number in the warp.
    #[serde(rename = "lane")]
    pub number: usize,
    /// Where its vector starts in the tile.
    pub coordinate: Vec<i64>,
    /// Where its vector starts in memory, in bytes.
    pub address: i64,
    /// In shared memory, the group of lanes that it is served with. Only those can conflict with it.
    pub phase: Option<usize>,
    /// In shared memory, the first bank of its vector.
    pub bank: Option<usize>,
    /// How many different words that bank serves in that phase.
    #[serde(skip)]
    pub ways: i64,
}

impl Lane {
    /// Whether the two are served together, and ask one bank for different words.
    pub fn collides_with(&self, other: &Self) -> bool {
        let word = |lane: &Self| lane.address.div_euclid(crate::gpu::address::BANK_BYTES);
        self.bank.is_some()
            && (self.phase, self.bank) == (other.phase, other.bank)
            && word(self) != word(other)
    }
}

impl Buffer {
    /// The whole of a tile of `bits`-wide elements, at the start of NVIDIA's shared memory.
    pub fn new(chain: Chain, bits: u32) -> Self {
        Self {
            chain,
            bits,
            base: 0,
            arch: Arch::NVIDIA,
            space: Space::Shared,
            window: Vec::new(),
            run_time_stride: None,
        }
    }

    /// The cost of `access`, summed over every warp and instruction.
    pub fn measure(&self, access: &Access) -> Result<Measurement, Error> {
        let mut measurement = Measurement {
            width: 0,
            instructions: 0,
            cost: Cost::default(),
            worst: None,
            descriptor: None,
            notes: Vec::new(),
        };
        if !access.archs().contains(self.arch) {
            let (arch, archs) = (self.arch, access.archs());
            return Err(match access.tensor() {
                Some(tensor) => Error::OtherGpu { arch, lanes: tensor.lanes(), archs },
                None => Error::NoSuchAtom { arch, archs },
            });
        } else if access.instruction.takes_descriptor() {
            let descriptor = self.descriptor(access)?;
            measurement
                .notes
                .extend(descriptor.iter().flat_map(|it| it.cautions.clone()).map(Message::from));
            if self.ranges()?.iter().zip(self.chain.extent()).any(|(it, &size)| *it != (0..size)) {
                measurement.notes.push(message!(
                    "a descriptor covers the whole buffer, so it ignores ",
                    Setting::Window
                ));
            }
            return Ok(Measurement { descriptor: Some(descriptor), ..measurement });
        }
        let (meter, trace) = self.trace(access)?;
        let lanes = self.arch.lanes();
        let costs: Vec<_> = trace.addresses.chunks(lanes).map(|all| meter.cost(all)).collect();
        if let Some((index, &cost)) = costs.iter().enumerate().rev().max_by_key(|(_, cost)| **cost)
        {
            let [addresses, places] =
                [&trace.addresses, &trace.places].map(|all| &all[index * lanes..][..lanes]);
            measurement.worst = Some(Worst {
                index: index as i64,
                cost,
                ..self.explain(&meter, addresses, places)
            });
        }
        measurement.notes.extend(meter.doubts.iter().map(|&doubt| Message::from(doubt)));
        if let Some(stride) = self.run_time_stride.filter(|_| trace.is_narrowed) {
            measurement.notes.push(message!("the stride {stride} is known only at run time, so CuTe makes no vector across it; write Int<{stride}>{{}} to allow wider ones"));
        }
        if let Some(blocks @ 2..) = access.tensor().and_then(|it| Some(it.levels?.blocks)) {
            measurement.notes.push(message!("this counts the first of {blocks} CTAs"));
        }
        if let Some(bytes) = trace.joined {
            measurement.notes.push(message!("the compiler may join these vectors into ones of {bytes} bytes, since the layout only reorders them within a thread, and the cost would then differ"));
        }
        if trace.outside > 0 {
            measurement.notes.push(message!(
                "a lane whose vector starts outside the tile is inactive; vectors not wholly inside: ",
                trace.outside.to_string()
            ));
        }
        let (width, instructions) = (trace.bytes, costs.len() as i64);
        Ok(Measurement { width, instructions, cost: costs.into_iter().sum(), ..measurement })
    }

    /// The rules for `access`, and its addresses.
    pub(crate) fn trace(&self, access: &Access) -> Result<(Meter, trace::Trace), Error> {
        self.arch.check_has(access.instruction)?;
        let meter =
            |bytes| Meter::new(self.arch, self.space, access.direction, access.instruction, bytes);
        // What the GPU lacks is a better reason than the first vector that does not fit.
        match (&access.pattern, access.instruction) {
            (_, Instruction::TensorCopy) => {
                return Err(Error::Misfit(
                    "tcgen05.cp reads through a descriptor, and tilescope has no rule for its cost"
                        .into(),
                ));
            }
            (Pattern::Copy(copy), Instruction::TensorMemory) => {
                let side =
                    if copy.atom().register_side() == Some(Side::Source) { 'S' } else { 'D' };
                return Err(Error::Misfit(format!(
                    "this end of a tcgen05.ld or tcgen05.st is tensor memory, so it does not touch {}; for the elements in each thread's registers, add .{side}",
                    self.space
                )));
            }
            (_, Instruction::MoveMatrix | Instruction::Shuffle | Instruction::TensorMemory) => {
                let name = access.instruction.name();
                return Err(Error::Misfit(format!("{name} does not touch {}", self.space)));
            }
            (
                &(Pattern::Rows { bytes, .. }
                | Pattern::Columns { bytes }
                | Pattern::Lanes { bytes, .. }),
                _,
            ) => {
                meter(bytes)?;
            }
            (_, Instruction::LoadMatrix | Instruction::StoreMatrix) => drop(meter(16)?),
            _ => {}
        }
        let trace = addresses::trace(self, access)?;
        Ok((meter(trace.bytes)?, trace))
    }

    fn explain(&self, meter: &Meter, addresses: &[i64], places: &[i64]) -> Worst {
        let service = (self.space == Space::Shared).then(|| meter.served(addresses).1);
        let lane = |number: usize| {
            let (address, coordinate) =
                (addresses[number], self.chain.coordinate_at(places[number]));
            let (phase, bank, ways) = service.map_or((None, None, 0), |service| {
                let phase =
                    service.phases.iter().position(|all| all.contains(&number)).unwrap_or(0);
                let bank = service.bank(address);
                let ways = service.loads(&service.phases[phase], addresses)[bank];
                (Some(phase), Some(bank), ways.into())
            });
            Lane { number, coordinate, address, phase, bank, ways }
        };
        let lanes: Vec<_> = (0..addresses.len())
            .filter(|&number| addresses[number] != INACTIVE)
            .map(lane)
            .collect();
        let busiest = lanes
            .iter()
            .rev()
            .max_by_key(|lane| lane.ways)
            .and_then(|lane| Some([lane.phase?, lane.bank?]));
        Worst {
            index: 0,
            cost: Cost::default(),
            lanes,
            banks: service.map_or(0, |service| service.banks),
            busiest,
        }
    }

    /// How many elements a vector holds.
    fn elements_in(&self, bytes: i64) -> Result<i64, Error> {
        let (vector, element) = (bytes.saturating_mul(8), i64::from(self.bits));
        if element > 0 && vector >= element && vector % element == 0 {
            Ok(vector / element)
        } else {
            Err(Error::SplitsElement { bytes, bits: self.bits })
        }
    }

    /// The window on every axis.
    fn ranges(&self) -> Result<Vec<Range<i64>>, Error> {
        let (expected, given) = (self.chain.rank(), self.window.len());
        if given > expected {
            return Err(layout::Error::WrongRank { expected, given }.into());
        }
        let clip = |(axis, &extent): (usize, &i64)| {
            let range =
                self.window.get(axis).map_or(0..extent, |range| range.start..range.end.min(extent));
            if range.start < 0 || range.is_empty() {
                return Err(
                    layout::Error::OutsideExtent { axis, coordinate: range.start, extent }.into()
                );
            }
            Ok(range)
        };
        self.chain.extent().iter().enumerate().map(clip).collect()
    }
}
