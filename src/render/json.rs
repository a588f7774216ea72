//! A layout's data, which needs no grid.

use std::io::{self, Write};
use std::ops::Range;

use serde_json::json;

use super::stream::stream;
use crate::layout::{Chain, ceil_div};
use crate::view::{Error, MAX_SLOTS, Window};

/// How many offsets one job writes.
const BLOCK: i64 = 1 << 14;

/// A layout, or a window of it, that is small enough to write as JSON.
#[derive(Clone, Debug)]
pub(super) struct Json {
    chain: Chain,
    /// The coordinates to write on each axis.
    ranges: Vec<Range<i64>>,
}

impl Json {
    /// The window's rows and columns are coordinates on axes 0 and 1. Rank 1 is one row.
    pub fn new(chain: Chain, window: &Window) -> Result<Self, Error> {
        let json = Self { ranges: window.coordinates(&chain, 1)?, chain };
        if json.len() > MAX_SLOTS { Err(Error::TooLarge(json.len())) } else { Ok(json) }
    }

    fn len(&self) -> i64 {
        self.ranges.iter().map(|range| range.end - range.start).product()
    }
}

/// Writes `layout` (canonical text), `extent`, `window` if a part was picked, and `offsets` (flat,
/// last coordinate fastest).
pub(super) fn json(data: &Json, mut out: impl Write) -> io::Result<()> {
    let (chain, len) = (&data.chain, data.len());
    write!(out, r#"{{"layout":{},"extent":{},"#, json!(chain.to_string()), json!(chain.extent()))?;
    if len < chain.size() {
        let ends: Vec<_> = data.ranges.iter().map(|range| [range.start, range.end - 1]).collect();
        write!(out, r#""window":{},"#, json!(ends))?;
    }
    write!(out, r#""offsets":["#)?;
    let map = chain.map_of(&data.ranges);
    let jobs = ceil_div(len, BLOCK);
    stream(jobs, out, |job, offsets: &mut Vec<i64>, text| {
        offsets.resize(BLOCK.min(len - job * BLOCK) as usize, 0);
        map.fill(job * BLOCK, offsets);
        text.write(offsets.len() * 21 + 2, |out| {
            for &offset in offsets.iter() {
                out.number(offset);
                out.byte(b',');
            }
            if job + 1 == jobs {
                out.back(1);
                out.text("]}\n");
            }
        });
    })
}
