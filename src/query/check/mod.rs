//! Every access of a kernel to shared memory, by source line.
//!
//! The report knows nothing of what a kernel was read from. `dump` fills it from TTGIR.

mod dump;
mod text;
mod tile;
mod views;

use std::cmp::Reverse;

use serde::{Serialize, Serializer};

use crate::Error;
use crate::analysis::banks::{Measurement, Worst};
use crate::analysis::convert::Lowering;
use crate::analysis::descriptor::Fields;
use crate::gpu::{Arch, Direction, HardwareMode, Major, Space};
use crate::message::Message;

/// What to [`check`].
#[derive(Clone, Debug, Default)]
pub struct CheckSpec<'a> {
    /// The name of the input. An access that has no source line is reported at its line there.
    pub file: &'a str,
    /// Its text: a TTGIR dump.
    pub text: &'a str,
    /// Only the kernels whose names hold this.
    pub kernel: Option<&'a str>,
    /// The GPU, in place of the one that the input names.
    pub arch: Option<Arch>,
}

/// What the accesses of some kernels cost.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// In the order of the input.
    pub kernels: Vec<CheckedKernel>,
    /// What the caller should know about how the input was read.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// One kernel of a [`CheckReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedKernel {
    /// As the input has it.
    pub name: String,
    /// The GPU.
    pub arch: Arch,
    /// The threads of a block along x, y and z, if that is known.
    pub block: Option<[i64; 3]>,
    /// Whether no loop or branch was guessed, so that the totals are one block's own.
    pub exact: bool,
    /// The worst first.
    pub accesses: Vec<CheckedAccess>,
    /// Where it deals a tile out to its threads anew, the costliest first.
    pub conversions: Vec<CheckedConversion>,
}

/// Where an instruction comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// The source file, or the input itself if that names none.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// The instruction's own line in the input.
    pub input_line: usize,
}

/// What one instruction costs on one tile. Its numbers are `None` if it is `unknown`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedAccess {
    /// Where it comes from.
    #[serde(flatten)]
    pub site: Site,
    /// The kind of memory.
    #[serde(serialize_with = "super::json::space")]
    pub space: Space,
    /// Whether it reads or writes, if that is known.
    #[serde(serialize_with = "direction")]
    pub direction: Option<Direction>,
    /// As the input names it.
    pub instruction: String,
    /// Which of an MMA's operands this is: `A` or `B`.
    pub operand: Option<&'static str>,
    /// The bytes in each lane's vector, or 0 if it goes through a descriptor.
    pub width: Option<i64>,
    /// How many instructions all warps issue together.
    pub executed: Option<i64>,
    /// Their wavefronts, or LDS cycles.
    pub total: Option<i64>,
    /// How many of those are due to conflicts.
    pub excess: Option<i64>,
    /// N for an N-way conflict, and 1 for none.
    pub ways: Option<i64>,
    /// Why its addresses are not known.
    pub unknown: Option<Message>,
    /// For TMA, wgmma and tcgen05: whether a descriptor can describe the tile.
    #[serde(flatten)]
    pub descriptor: Option<CheckedDescriptor>,
    /// If it conflicts, the first of its costliest instructions.
    pub worst: Option<Worst>,
    /// Another instruction that the compiler may choose, whose cost can differ.
    pub may_use: Option<&'static str>,
    /// What else limits the result.
    pub notes: Vec<Message>,
}

/// Whether a tile suits an instruction that takes a descriptor.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedDescriptor {
    /// Whether it does.
    pub legal: bool,
    /// Why it does not.
    pub reason: Option<String>,
    /// The swizzle mode.
    pub mode: Option<HardwareMode>,
    /// For an MMA, the contiguous axis.
    pub major: Option<Major>,
}

/// A change of the threads that hold a tile.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedConversion {
    /// Where it comes from.
    #[serde(flatten)]
    pub site: Site,
    /// As the input names it.
    pub instruction: String,
    /// The tile's shape, unless it is `unknown`.
    pub shape: Vec<i64>,
    /// The size of the tile.
    pub bytes: Option<i64>,
    /// What the compiler emits, and why.
    #[serde(flatten, serialize_with = "super::convert::lowering_keys")]
    pub lowering: Option<Lowering>,
    /// Why that is not known.
    pub unknown: Option<Message>,
}

fn direction<S: Serializer>(direction: &Option<Direction>, out: S) -> Result<S::Ok, S::Error> {
    direction.map(|it| it.to_string()).serialize(out)
}

/// Finds the cost of every access to shared memory in a TTGIR dump, and of every conversion.
///
/// Law: an operation on shared memory is counted or `unknown`, unless it only makes a view,
/// hands one on, or uses a barrier.
///
/// ```
/// use tilescope::query::{self, CheckSpec};
///
/// let text = include_str!("../../../docs/tile.ttgir");
/// let report = query::check(&CheckSpec { file: "tile.ttgir", text, ..Default::default() })?;
/// let store = &report.kernels[0].accesses[0];
/// assert_eq!((store.site.line, store.width, store.ways), (8, Some(16), Some(1)));
/// assert!(report.is_clean());
/// # Ok::<(), tilescope::Error>(())
/// ```
pub fn check(spec: &CheckSpec<'_>) -> Result<CheckReport, Error> {
    let mut report = dump::check(spec)?;
    for kernel in &mut report.kernels {
        kernel.accesses.sort_by_cached_key(|it| {
            let conflict = it.conflicts().then_some((it.ways, it.excess));
            (Reverse((it.is_illegal(), conflict, it.unknown.is_some())), it.site.clone())
        });
        kernel.conversions.sort_by_cached_key(|it| {
            let emitted = it.lowering.as_ref().map(|it| it.emitted);
            (Reverse((emitted.is_none(), emitted, it.bytes)), it.site.clone())
        });
    }
    Ok(report)
}

impl CheckedAccess {
    /// An access to shared memory, with its cost or the cause for which it has none.
    fn new(direction: Option<Direction>, outcome: Result<Measurement, Message>) -> Self {
        let (known, unknown) = (outcome.as_ref().ok(), outcome.as_ref().err().cloned());
        let descriptor = known.and_then(|it| it.descriptor.as_ref()).map(|verdict| {
            let found = verdict.as_ref().ok();
            CheckedDescriptor {
                legal: found.is_some(),
                reason: verdict.as_ref().err().map(ToString::to_string),
                mode: found.map(|it| it.mode),
                major: found.and_then(|it| match it.fields {
                    Fields::Mma { major, .. } => Some(major),
                    Fields::Tma { .. } => None,
                }),
            }
        });
        Self {
            site: Site::default(),
            space: Space::Shared,
            direction,
            instruction: String::new(),
            operand: None,
            width: known.map(|it| it.width),
            executed: known.map(|it| it.instructions),
            total: known.map(|it| it.cost.total),
            excess: known.map(|it| it.cost.excess),
            ways: known.map(|it| it.cost.ways.max(1)),
            unknown,
            descriptor,
            worst: known.filter(|it| it.cost.excess > 0).and_then(|it| it.worst.clone()),
            may_use: None,
            notes: known.map(|it| it.notes.clone()).unwrap_or_default(),
        }
    }

    /// Whether it is known to cost more than it must.
    pub fn conflicts(&self) -> bool {
        self.excess > Some(0)
    }

    /// Whether it needs a descriptor, and its tile can have none.
    pub fn is_illegal(&self) -> bool {
        self.descriptor.as_ref().is_some_and(|it| !it.legal)
    }

    /// Whether it is known, legal, and free of conflicts.
    pub fn is_clean(&self) -> bool {
        self.unknown.is_none() && !self.conflicts() && !self.is_illegal()
    }
}

impl CheckReport {
    /// Whether every access is known, legal, and free of conflicts. Conversions do not count.
    pub fn is_clean(&self) -> bool {
        self.kernels.iter().flat_map(|it| &it.accesses).all(CheckedAccess::is_clean)
    }
}
