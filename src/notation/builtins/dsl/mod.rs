//! The CuTe DSL's own enums, operations and helpers.

pub(super) mod copy;
pub(super) mod mma;
pub(super) mod scaled;
pub(super) mod smem;

use super::selectors::{dtype, major_word};
use super::{Call, Function, entry};
use crate::gpu::Major;
use crate::layout::Layout;
use crate::notation::Error;
pub(super) use crate::notation::Language;
use crate::notation::eval::Value;

const ROW_MAJOR: &str = "LayoutEnum.ROW_MAJOR";
const COL_MAJOR: &str = "LayoutEnum.COL_MAJOR";

/// The methods of `LayoutEnum`.
pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["mma_major_mode", "sm90_mma_major_mode"], &["layout"], |call| {
        layout_major(&call.value()).map(major_word)
    }),
    entry(&["is_k_major_a", "is_k_major_b", "is_n_major_c"], &["layout"], |call| {
        Ok(Value::Int((layout_major(&call.value())? == Major::K).into()))
    }),
    entry(&["is_m_major_a", "is_n_major_b", "is_m_major_c"], &["layout"], |call| {
        Ok(Value::Int((layout_major(&call.value())? == Major::Mn).into()))
    }),
    entry(&["from_tensor"], &["tensor"], |call| {
        let is_contiguous =
            |mode: &Layout| mode.leaves().iter().any(|leaf| leaf.stride == 1 && leaf.size > 1);
        match call.reading()?.chain.inner().modes().iter().position(is_contiguous) {
            Some(0) => Ok(Value::Word(COL_MAJOR.into())),
            Some(1) => Ok(Value::Word(ROW_MAJOR.into())),
            _ => Err(call.misuse("needs a tensor whose first or second mode has stride 1")),
        }
    }),
];

/// A member of one of the DSL's enums. It prints as text that reads back.
pub(super) fn word(path: &str) -> Option<Value> {
    let mut parts = path.rsplit("::");
    let (name, owner) = (parts.next()?, parts.next()?);
    let word = match (owner, name) {
        // These are the words that C++ and the definitions use for the same.
        ("OperandMajorMode", "K" | "MN") => name.into(),
        ("OperandSource", "SMEM" | "RMEM" | "TMEM") => name.to_lowercase(),
        ("CtaGroup", "ONE" | "TWO")
        | ("SparseMetadataFormat", "TID")
        | ("LayoutEnum", "ROW_MAJOR" | "COL_MAJOR")
        | ("LoadCacheMode", "ALWAYS" | "GLOBAL" | "STREAMING" | "LAST_USE" | "NONE") => {
            format!("{owner}.{name}")
        }
        ("SmemLayoutAtomKind", _) if smem::is_kind(name) => format!("{owner}.{name}"),
        _ => return None,
    };
    Some(Value::Word(word.into()))
}

/// The name of the member of the enum `owner` that `value` is.
fn member_of<'a>(owner: &str, value: &'a Value) -> Option<&'a str> {
    let Value::Word(word) = value else { return None };
    word.strip_prefix(owner)?.strip_prefix('.')
}

/// A row-major operand is K-major, and a row-major C is laid out as one would be.
fn layout_major(value: &Value) -> Result<Major, Error> {
    match &*value.to_string() {
        ROW_MAJOR => Ok(Major::K),
        COL_MAJOR => Ok(Major::Mn),
        _ => Err(value.is_not(&format!("{ROW_MAJOR} or {COL_MAJOR}"))),
    }
}

/// The width of the next argument, which is a type.
pub(super) fn width(call: &mut Call<'_, '_>) -> Result<u32, Error> {
    let dtype = dtype(call.value())?;
    if dtype.format().as_deref() == Some("pred") {
        return Err(call.misuse("cannot take Boolean, which the DSL counts as a bit in some places and as a byte in others; write Int8"));
    }
    Ok(dtype.bits())
}

/// The language of a call, if its text shows that. A few functions differ between the two.
pub(super) fn language(call: &Call<'_, '_>) -> Option<Language> {
    let has = |mark: &str| call.scope.source.text.contains(mark);
    match call.evaluator.language(call.scope) {
        None if has(&format!("cute.{}(", call.name)) => Some(Language::Python),
        // tilescope's own notation has Python's assignments, and C++'s functions.
        Some(Language::Python) if !has("cute.") && !has("import ") => None,
        language => language,
    }
}
