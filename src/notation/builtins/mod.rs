//! The functions, templates and constants that the notation has built in.

mod access;
mod algebra;
mod atoms;
mod basis;
mod construct;
mod copy;
mod dsl;
mod fragments;
mod integers;
mod members;
mod modes;
mod run_time;
mod scale_factors;
mod selectors;
mod tensor_memory;
mod threads;
mod triton;
mod tuples;

pub(super) use access::access;

use super::Error;
use super::eval::{
    Body, Call, Evaluator, Function, Library, Pointer, Value, constructor, entry, lazy, templated,
};
use crate::gpu::Space;
use crate::layout::Swizzle;

pub(super) static LIBRARY: Library = Library {
    functions: &[
        integers::FUNCTIONS,
        construct::FUNCTIONS,
        modes::FUNCTIONS,
        algebra::FUNCTIONS,
        basis::FUNCTIONS,
        atoms::FUNCTIONS,
        copy::FUNCTIONS,
        threads::FUNCTIONS,
        access::FUNCTIONS,
        tuples::FUNCTIONS,
        fragments::FUNCTIONS,
        selectors::FUNCTIONS,
        scale_factors::FUNCTIONS,
        tensor_memory::FUNCTIONS,
        dsl::FUNCTIONS,
        dsl::copy::FUNCTIONS,
        dsl::mma::FUNCTIONS,
        dsl::scaled::FUNCTIONS,
        dsl::smem::FUNCTIONS,
        dsl::tensor_memory::FUNCTIONS,
        triton::distributed::FUNCTIONS,
        triton::memory::FUNCTIONS,
        triton::types::FUNCTIONS,
    ],
    constant,
    member: threads::member,
    run: basis::with_coordinates,
    under: access::under,
};

fn constant(path: &str, is_in_definition: bool) -> Option<Result<Value, Error>> {
    // In a definition, `X` is far more likely a parameter that was left out than CuTe's `_`.
    let value = named(path).filter(|_| !(is_in_definition && path == "X"));
    value.map(Ok).or_else(|| access::without_rule(path).map(|reason| Err(Error::options(reason))))
}

fn named(path: &str) -> Option<Value> {
    let mut parts = path.rsplit("::");
    let name = parts.next()?;
    // Template arguments of wgmma and tcgen05.
    if matches!(
        (parts.next(), name),
        (Some("Major"), "K" | "MN")
            | (Some("ScaleIn"), "One" | "Neg")
            | (Some("SparseSel"), "Zero" | "One")
            | (Some("Saturate"), "True" | "False")
    ) {
        return Some(Value::Word(name.to_owned().into()));
    }
    if let Some(value) = access::named(path)
        .or_else(|| atoms::word(path))
        .or_else(|| dsl::word(path))
        .or_else(|| tensor_memory::word(path))
    {
        return Some(value);
    }
    Some(match name {
        "_" | "X" | "None" | "Underscore" => Value::Underscore,
        "true" | "True" | "true_type" => Value::Int(1),
        "false" | "False" | "false_type" => Value::Int(0),
        "LayoutLeft" | "GenColMajor" => Value::Word("LayoutLeft".into()),
        "LayoutRight" | "GenRowMajor" => Value::Word("LayoutRight".into()),
        "NumThreadsPerWarp" | "WARP_SIZE" if path.contains("::") || name != "WARP_SIZE" => {
            Value::Int(32)
        }
        "NumThreadsPerWarpGroup" => Value::Int(128),
        "NumWarpsPerWarpGroup" | "NumThreadsPerQuad" => Value::Int(4),
        "__name__" => Value::Word("__main__".into()),
        "void" => Value::Word("void".into()),
        _ if integers::capability(name).is_some() => Value::Word(name.to_owned().into()),
        "DescriptorIterator" | "nullptr" => Value::Pointer(Pointer::default()),
        "smem_ptr_flag" => Value::Pointer(Pointer { bits: Some(1), ..Pointer::default() }),
        _ if name == "generic" || Space::named(name).is_some() => {
            Value::Word(name.to_owned().into())
        }
        // C++ prints a tensor whose origin is one number as `ArithTuple_0 o _8:_1`.
        _ if name.starts_with("ArithTuple") => Value::Point(
            name["ArithTuple".len()..].trim_start_matches('_').parse::<i64>().ok()?.into(),
        ),
        _ => {
            // pycute prints a swizzle as `SW_2_3_3`.
            let numbers = name.strip_prefix("SW_")?.split('_').map(|number| number.parse().ok());
            let [bits, base, shift] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
            Value::Swizzle { swizzle: Swizzle::new(bits, base, shift).ok()?, is_dsl: false }
        }
    })
}
