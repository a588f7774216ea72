//! The functions whose results in CuTe's C++ depend on which strides are known when compiling.

use super::{Body, Call};
use crate::notation::Error;
use crate::notation::eval::Value;

/// What `body` gives, unless a run-time stride among the arguments would make CuTe give another.
pub(super) fn with_strides(call: &mut Call<'_, '_>, body: Body) -> Result<Value, Error> {
    let dynamic = call.arguments.iter().filter_map(|argument| match argument {
        Some(Value::Layout(reading)) => Some((reading.run_time_stride?, reading.chain.inner())),
        _ => None,
    });
    let Some((stride, layout)) = dynamic.min_by_key(|(stride, _)| *stride) else {
        return body(call);
    };
    let beyond =
        layout.leaves().iter().filter(|it| it.size > 1 && it.stride.abs() >= stride).count();
    let (size, result) = (layout.size(), body(call)?);
    let differs = match (call.name, &result) {
        ("max_common_vector", &Value::Int(elements)) => {
            return Ok(Value::Int(elements.min(stride)));
        }
        // CuTe cannot tell where such a stride belongs among the others.
        ("right_inverse", Value::Layout(inverse)) => inverse.chain.size() > stride,
        ("make_layout_like" | "make_tensor_like" | "make_fragment_like", _) => beyond > 1,
        ("upcast" | "recast" | "recast_layout" | "recast_tensor", Value::Layout(cast)) => {
            cast.chain.size() != size && (stride == 1 || cast.chain.size() * stride < size)
        }
        _ => false,
    };
    if differs {
        return Err(call.misuse(format!(
            "gives another result in CuTe here, since the stride {stride} is known only at run time; write Int<{stride}>{{}} in its place"
        )));
    }
    Ok(result)
}
