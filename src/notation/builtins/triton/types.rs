//! The types that give an encoding its shape, and bases as Triton prints them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::super::{Call, Function, entry};
use super::keys::Argument;
use crate::gpu::Space;
use crate::layout::{Bases, Input};
use crate::notation::{Error, Value};
use crate::triton::{Encoding, Tensor};

pub(in crate::notation) const FUNCTIONS: &[Function] = &[
    entry(&["!tensor"], &["shape", "encoding?"], typed),
    entry(&["!ttg.memdesc"], &["shape", "encoding?", "..."], typed),
    entry(&["!tt.tensordesc"], &["shape", "encoding?"], |call| match &call.arguments[0] {
        // Up to Triton 3.6 this wraps a tensor's type.
        Some(Value::Tensor(_)) => Ok(call.value()),
        _ => typed(call),
    }),
    entry(&["constexpr"], &["value"], |call| Ok(call.value())),
    entry(&["printed_bases"], &["..."], printed),
];

fn typed(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut sizes = call.value().items().unwrap_or_default();
    let (Some(Value::Word(element)), Ok(shape)) = (sizes.pop(), Value::Tuple(sizes).ints()) else {
        return Err(Error::expected(
            "a shape and an element type, such as 128x64xf16",
            "something else",
        ));
    };
    let encoding = match call.optional() {
        Some(Value::Encoding(encoding)) => (*encoding).clone(),
        Some(other) => return Err(other.is_not("an encoding, such as #ttg.blocked<{…}>")),
        None => {
            return Err(Error::expected(
                "a type with an encoding",
                "one without; TTGIR has encodings, and TTIR does not",
            ));
        }
    };
    if call.name != "!tensor" && encoding.space() == Space::Registers {
        return Err(call.misuse(format!(
            "needs a layout of memory, and {} is one over threads",
            encoding.name()
        )));
    }
    // What follows is the memory space, `mutable`, and the shape of the whole allocation.
    let mut rest = call.rest().into_iter().filter(|it| !matches!(it, Value::Word(_)));
    let allocation = rest.next().map(Value::ints).transpose()?;
    if let Some(extra) = rest.next() {
        return Err(extra.is_not("the end of the type"));
    }
    Ok(Value::Tensor(Arc::new(Tensor::of_type(&shape, &element, encoding, allocation.as_deref())?)))
}

/// Takes `[input, value, basis]` or `[input]` for each line, and then `[[axis, size], …]`.
fn printed(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let misfit = |found: String| {
        Error::expected(
            "a LinearLayout from registers, lanes, warps and blocks, or from offsets and blocks, to dim0, dim1, …",
            found,
        )
    };
    let mut lines = call.rest();
    let axes = lines.pop().map_or(Ok(Vec::new()), Value::items)?;
    let axes = axes.into_iter().map(Value::items).collect::<Result<Vec<_>, _>>()?;
    // The axes may be printed in any order.
    let place = |axis: usize| {
        let name = format!("dim{axis}");
        let is_named = |own: &Vec<Value>| matches!(&own[..], [own, _] if own.to_string() == name);
        axes.iter().position(is_named).ok_or_else(|| misfit(format!("no {name}")))
    };
    let places = (0..axes.len()).map(place).collect::<Result<Vec<_>, _>>()?;
    let shape =
        places.iter().map(|&place| axes[place][1].clone().int()).collect::<Result<Vec<_>, _>>()?;
    let mut lists = BTreeMap::from([(Input::Block, Vec::new())]);
    for line in lines {
        let line = line.items()?;
        let name = line.first().map(Value::to_string).unwrap_or_default();
        let input =
            Input::DISTRIBUTED.into_iter().chain([Input::Offset]).find(|it| it.name() == name);
        let list = lists
            .entry(input.ok_or_else(|| misfit(format!("the input `{name:.40}`")))?)
            .or_default();
        let [_, value, basis] = &line[..] else { continue };
        let next = 1_i64 << list.len().min(62);
        match Vec::<i64>::of(basis).filter(|basis| basis.len() == places.len()) {
            Some(basis) if i64::of(value) == Some(next) => {
                list.push(places.iter().map(|&at| basis[at]).collect())
            }
            _ => {
                return Err(Error::expected(
                    format!("{name}={next} with {} numbers", places.len()),
                    format!("{name}={value} -> {basis}"),
                ));
            }
        }
    }
    let is_shared = lists.contains_key(&Input::Offset);
    if is_shared && lists.len() > 2 {
        return Err(misfit("both offsets and threads".into()));
    } else if !is_shared {
        Input::DISTRIBUTED.into_iter().for_each(|input| _ = lists.entry(input).or_default());
    }
    let bases = Bases::new(shape, lists)?;
    let encoding = if is_shared {
        Encoding::SharedLinear { bases, alignment: 16 }
    } else {
        Encoding::Linear(bases)
    };
    encoding.check()?;
    Ok(Value::Encoding(encoding.into()))
}
