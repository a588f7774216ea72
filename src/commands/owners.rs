//! The answers about threads that are not pictures: `--at`, and JSON.

use serde_json::{Map, Value, json};

use super::Error;
use crate::layout::IntTuple;
use crate::notation::Reading;
use crate::thread::{Operand, Owners};
use crate::view::{self, MAX_CELLS};

/// The offset of the element at `coordinate`, and its address if that is known.
pub(super) fn offset(reading: &Reading, coordinate: &[i64]) -> Result<(String, Value), Error> {
    let offset = reading.chain.offset(coordinate)?;
    let address = view::address(reading, offset);
    let more =
        address.map(|(byte, bank)| format!(", byte {byte}, bank {bank}")).unwrap_or_default();
    let (byte, bank) =
        (address.and_then(|(byte, _)| i64::try_from(byte).ok()), address.map(|(_, bank)| bank));
    Ok((
        format!("{} is at offset {offset}{more}", IntTuple::from(coordinate)),
        json!({ "at": coordinate, "offset": offset, "byte": byte, "bank": bank }),
    ))
}

/// Who holds the element at `coordinate`, in each operand that has one.
pub(super) fn holders(operands: &[Operand], coordinate: &[i64]) -> Result<(String, Value), Error> {
    let place = IntTuple::from(coordinate);
    let element: [i64; 2] =
        coordinate.try_into().map_err(|_| Error::Usage("--at takes a row and a column".into()))?;
    let is_inside = |operand: &&Operand| {
        element.iter().zip(operand.tile()).all(|(place, size)| (0..size).contains(place))
    };
    let (mut lines, mut data) = (Vec::new(), Map::new());
    for operand in operands.iter().filter(is_inside) {
        let (owners, mut text) = (Owners::of(operand)?, String::new());
        if owners.at(element).map(|owner| owner.threads.len() as i64).sum::<i64>() > 1 << 16 {
            return Err(Error::Usage("this element has more owners than the limit of 2^16".into()));
        }
        view::spell_owners(&mut text, &owners, &[element]);
        lines.push(format!(
            "{}{place} is held by {}",
            operand.name,
            if text.is_empty() { "no thread" } else { &text }
        ));
        let each = owners.at(element).flat_map(|owner| {
            owner
                .threads
                .iter()
                .map(move |thread| json!({ "thread": thread, "value": owner.value }))
        });
        data.insert(operand.name.into(), each.collect());
    }
    if lines.is_empty() {
        let tiles: Vec<_> = operands
            .iter()
            .map(|operand| format!("{} is {}", operand.name, IntTuple::from(operand.tile())))
            .collect();
        return Err(Error::Usage(format!(
            "--at={} lies outside the tile: {}. Over a larger tile the threads repeat, so take the coordinate modulo that, or enlarge the Tile<…>",
            &place.to_string()[1..].trim_end_matches(')'),
            tiles.join(", ")
        )));
    }
    Ok((lines.join("\n"), json!({ "at": coordinate, "owners": data })))
}

/// Each operand's data under its name, with the last one's at the top level too.
pub(super) fn json(operands: &[Operand], thread: Option<i64>) -> Result<Value, Error> {
    let (mut all, mut last) = (Map::new(), Value::Null);
    for operand in operands {
        let (layout, threads) = (crate::Chain::from(operand.stated().clone()), operand.threads());
        if layout.size() > 8 * MAX_CELLS {
            return Err(Error::Usage(format!(
                "{} has {} threads times values, and the limit for JSON is 2^23",
                operand.name,
                layout.size()
            )));
        }
        last = json!({
            "layout": layout.to_string(),
            "extent": layout.extent(),
            "offsets": layout.offsets()?.as_slice(),
            "tile": operand.tile(),
            "threads": (0..threads.size()).map(|thread| threads.at(thread)).collect::<Vec<_>>(),
            "element_bits": operand.element_bits,
        });
        if let Some(thread) = thread {
            last["thread"] = json!({ "number": thread, "coordinates": operand.coordinates(thread)?.collect::<Vec<_>>() });
        }
        all.insert(operand.name.into(), last.clone());
    }
    if operands.len() > 1 {
        last["operands"] = all.into();
    }
    Ok(last)
}
