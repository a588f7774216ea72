//! The DSL's copy operations, which are other spellings of atoms in the catalogue.

use super::tensor_memory::store_after;
use super::{layout_major, member_of, width};
use crate::gpu::Major;
use crate::notation::Error;
use crate::notation::builtins::selectors::built_in;
use crate::notation::builtins::{Call, Function, entry};
use crate::notation::eval::Value;
use crate::thread::Arrangement;

const LOAD: &str = "a load from tensor memory";
const MATRICES: &[&str] = &["transpose?", "num_matrices?"];

// An operation whose width is given later stands for the name of its atom until then.
const UNIVERSAL: &str = "UniversalCopy";
const THROUGH_L1: &str = "SM80_CP_ASYNC_CACHEALWAYS";
const PAST_L1: &str = "SM80_CP_ASYNC_CACHEGLOBAL";

pub(in crate::notation::builtins) const FUNCTIONS: &[Function] = &[
    entry(&["CopyUniversalOp"], &[], |_| Ok(Value::Word(UNIVERSAL.into()))),
    entry(&["CopyG2SOp"], &["cache_mode?"], |call| {
        let Some(mode) = call.optional() else { return Ok(Value::Word(THROUGH_L1.into())) };
        match member_of("LoadCacheMode", &mode) {
            Some("ALWAYS") => Ok(Value::Word(THROUGH_L1.into())),
            Some("GLOBAL") => Ok(Value::Word(PAST_L1.into())),
            _ => Err(mode.is_not("LoadCacheMode.ALWAYS or LoadCacheMode.GLOBAL")),
        }
    }),
    entry(&["LdMatrix8x8x16bOp"], MATRICES, |call| matrices(call, "SM75", "LDSM")),
    entry(&["StMatrix8x8x16bOp"], MATRICES, |call| matrices(call, "SM90", "STSM")),
    entry(&["StMatrix16x8x8bOp"], MATRICES, |call| {
        let is_transposed = call.optional().map_or(Ok(0), Value::int)? != 0;
        match call.optional().map_or(Ok(1), Value::int)? {
            count @ (1 | 2 | 4) if is_transposed => {
                built_in(call, &format!("SM100_U8x{}_STSM_T", 4 * count), Vec::new())
            }
            _ => Err(call.misuse("moves 1, 2 or 4 matrices, and only with transpose=True")),
        }
    }),
    entry(&["make_copy_atom"], &["op", "copy_internal_type", "num_bits_per_copy?"], |call| {
        let (op, bits) = (call.value().unwrapped(), width(call)?);
        let per_copy = call.optional().map_or(Ok(0), Value::int)?;
        let op = match (&*op.to_string(), per_copy) {
            (UNIVERSAL, 0) => built_in(call, "AutoVectorizingCopy", Vec::new())?,
            (THROUGH_L1 | PAST_L1, 0) => {
                return Err(call.misuse("needs num_bits_per_copy with CopyG2SOp"));
            }
            (name @ (UNIVERSAL | THROUGH_L1 | PAST_L1), _) => {
                built_in(call, name, vec![Value::Int(per_copy)])?
            }
            _ => op,
        };
        of_elements(op, bits)
    }),
    entry(
        &["get_smem_store_op", "sm90_get_smem_store_op"],
        &["layout_d", "elem_ty_d", "elem_ty_acc", "tiled_tmem_load?"],
        |call| {
            let (major, bits, sum) = (layout_major(&call.value())?, width(call)?, width(call)?);
            let name = match (call.optional(), bits, major) {
                (Some(load), ..) => match load.clone().unwrapped() {
                    Value::Threads(threads) => match &*threads {
                        Arrangement::TiledCopy(load) => {
                            store_after(call, load.atom(), major, [sum, bits])?
                        }
                        Arrangement::Copy(load) => store_after(call, load, major, [sum, bits])?,
                        _ => return Err(load.is_not(LOAD)),
                    },
                    _ => return Err(load.is_not(LOAD)),
                },
                (None, 16, Major::K) => Some("SM90_U32x4_STSM_N".into()),
                (None, 16, Major::Mn) => Some("SM90_U16x8_STSM_T".into()),
                _ => None,
            };
            let name = name.as_deref().unwrap_or("AutoVectorizingCopy");
            of_elements(built_in(call, name, Vec::new())?, bits)
        },
    ),
];

pub(super) fn of_elements(op: Value, bits: u32) -> Result<Value, Error> {
    if let Value::Threads(threads) = &op
        && let Arrangement::Copy(atom) = &**threads
    {
        return Ok(Arrangement::Copy(atom.of_elements(bits)?).into());
    }
    Err(op.is_not("a copy operation, such as CopyUniversalOp()"))
}

fn matrices(call: &mut Call<'_, '_>, arch: &str, kind: &str) -> Result<Value, Error> {
    let is_transposed = call.optional().map_or(Ok(0), Value::int)? != 0;
    let name = match call.optional().map_or(Ok(1), Value::int)? {
        count @ (1 | 2 | 4) if is_transposed => format!("{arch}_U16x{}_{kind}_T", 2 * count),
        count @ (1 | 2 | 4) => format!("{arch}_U32x{count}_{kind}_N"),
        count => return Err(call.misuse(format!("moves 1, 2 or 4 matrices, not {count}"))),
    };
    built_in(call, &name, Vec::new())
}
