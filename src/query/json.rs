//! Reports as JSON, and how the engine's types appear there.

use serde::{Serialize, Serializer};

use crate::Message;
use crate::analysis::Change;
use crate::analysis::descriptor::{Fields, Illegal, Verdict};
use crate::gpu::{Arch, HardwareMode, Instruction, Major, Space};
use crate::layout::{Chain, Coordinates, Swizzle};
use crate::notation::Value;

/// A report as the command writes it: on one line, with its keys sorted.
///
/// # Panics
///
/// If `report` is a type of the caller's own that JSON cannot hold.
pub fn json(report: &impl Serialize) -> String {
    // A JSON value sorts its keys, where a derived `Serialize` keeps the order of the fields.
    serde_json::to_value(report).expect("a report is plain data").to_string()
}

macro_rules! serialize_as_text {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }
    )*};
}
serialize_as_text!(Arch, Chain, Change, Coordinates, Illegal, Major, Message, Swizzle, Value);

impl Serialize for HardwareMode {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name)
    }
}

pub(super) fn space<S: Serializer>(space: &Space, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(if *space == Space::Global { "global" } else { "shared" })
}

/// The keys of an access that may go through a descriptor.
#[derive(Serialize)]
struct Legality<'a> {
    legal: bool,
    reason: Option<&'a Illegal>,
    #[serde(flatten)]
    descriptor: Option<Described<'a>>,
}

#[derive(Serialize)]
struct Described<'a> {
    mode: Option<HardwareMode>,
    #[serde(flatten)]
    fields: Option<&'a Fields>,
}

impl<'a> Legality<'a> {
    fn of(verdict: Option<&'a Verdict>) -> Self {
        let reason = verdict.and_then(|verdict| verdict.as_ref().err());
        let describe = |verdict: &'a Verdict| {
            let found = verdict.as_ref().ok();
            Described { mode: found.map(|it| it.mode), fields: found.map(|it| &it.fields) }
        };
        Self { legal: reason.is_none(), reason, descriptor: verdict.map(describe) }
    }
}

pub(super) fn verdict<S: Serializer>(verdict: &Option<Verdict>, out: S) -> Result<S::Ok, S::Error> {
    Legality::of(verdict.as_ref()).serialize(out)
}

/// Each under its instruction's word, such as `tma`.
pub(super) fn verdicts<S: Serializer>(
    verdicts: &[(Instruction, Verdict)],
    out: S,
) -> Result<S::Ok, S::Error> {
    let word = |instruction: Instruction| Instruction::ALL[instruction as usize].0;
    out.collect_map(verdicts.iter().map(|(by, verdict)| (word(*by), Legality::of(Some(verdict)))))
}
