//! What a conversion between two of Triton's layouts adds.

use serde::{Serialize, Serializer};

use super::text::size;
use crate::Error;
use crate::analysis::convert::{Cause, Emitted, Lowering, Spec};
use crate::layout::Bases;
use crate::message::{Message, Setting, message};
use crate::query::Subject;

/// What Triton emits if both sides are its own, and what the caller should know about that.
pub(super) fn lowering(
    [source, target]: &[Subject; 2],
    spec: &Spec,
) -> Result<(Option<Lowering>, Option<Message>), Error> {
    let (Some(source), Some(target)) = (&source.reading.triton, &target.reading.triton) else {
        return Ok((None, None));
    };
    let from = if spec.transpose { transposed(&source.bases)? } else { source.bases.clone() };
    let (before, after) = (size(from.shape()), size(&target.shape));
    if before != after {
        let how = if spec.transpose { " once it is transposed" } else { "" };
        return Err(Error::request(format!(
            "the source's shape is {before}{how} and the target's is {after}; a convert_layout keeps the shape"
        )));
    } else if let Some(extent) = spec.extent.as_ref().filter(|&it| *it != target.shape) {
        return Err(Error::request(message!(
            Setting::Extent.to_list(extent),
            " is not the tensors' shape, {after}; a Triton tensor does not repeat"
        )));
    }
    let lowering = Lowering::of(&from, &target.bases);
    let remark = lowering.as_ref().map_or(
        Some("the two have different numbers of lanes, warps or CTAs, so Triton has no convert_layout between them"),
        |it| it.doubt,
    );
    Ok((lowering, remark.map(Message::from)))
}

/// With the first two axes swapped, as `tl.trans` leaves them at no cost.
fn transposed(bases: &Bases) -> Result<Bases, Error> {
    let swapped = |list: &[i64]| match list {
        [first, second, rest @ ..] => [&[*second, *first], rest].concat(),
        _ => list.to_vec(),
    };
    let inputs =
        bases.inputs().map(|(input, all)| (input, all.iter().map(|it| swapped(it)).collect()));
    Ok(Bases::new(swapped(bases.shape()), inputs)?)
}

pub(super) fn verdict(Lowering { emitted, reason, .. }: &Lowering) -> String {
    let what = match emitted {
        Emitted::Free => "no code",
        Emitted::Registers => "a new order of registers",
        Emitted::Shuffle => "shuffles",
        Emitted::Shared => "a trip through shared memory",
    };
    format!("Triton emits {what} ({emitted}), since {reason}.")
}

/// `triton` and `triton_causes`, or no keys.
pub(in crate::query) fn keys<S: Serializer>(
    lowering: &Option<Lowering>,
    out: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Keys<'a> {
        triton: Emitted,
        triton_causes: &'a [Cause],
    }
    lowering
        .as_ref()
        .map(|it| Keys { triton: it.emitted, triton_causes: &it.causes })
        .serialize(out)
}
