//! A figure as the page's script takes it. `types.js` describes each field.

use std::collections::BTreeMap;

use serde::Serialize;

use super::columns::{Numbers, Runs, Store, Texts};
use crate::analysis::banks::Lane;
use crate::view::{Axis, COLORS, CellData, Elements, Error, Figure, OwnerCells, Pane};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PaneData<'a> {
    view: &'a str,
    title: &'a str,
    panel: Vec<i64>,
    place: [usize; 2],
    kind: &'static str,
    tile: String,
    extent: Vec<String>,
    rows: AxisData<'a>,
    columns: AxisData<'a>,
    ruler: &'a [String],
    texts: Texts,
    widest: usize,
    widest_line: Option<usize>,
    marks: Numbers,
    colorings: Vec<ColoringData>,
    counts: Numbers,
    indices: Numbers,
    facts: Vec<(&'static str, Numbers)>,
    holders: Option<Holders<'a>>,
    lanes: Vec<LaneData>,
    bytes: String,
}

#[derive(Serialize)]
struct AxisData<'a> {
    name: &'a str,
    labels: Texts,
    blocks: Numbers,
}

#[derive(Serialize)]
struct ColoringData {
    name: String,
    meaning: String,
    labels: Vec<String>,
    colors: Numbers,
}

#[derive(Serialize)]
struct Holders<'a> {
    threads: Vec<&'a [i64]>,
    counts: Numbers,
    teams: Numbers,
    values: Numbers,
}

#[derive(Serialize)]
struct LaneData {
    number: usize,
    column: usize,
    byte: String,
    phase: Option<usize>,
    rivals: Vec<usize>,
}

impl<'a> PaneData<'a> {
    pub fn of(figure: &'a Figure, number: usize) -> Result<Self, Error> {
        let (pane, mut store) = (&figure.panes[number], Store::default());
        let elements = pane.elements()?;
        let cells = || (0..pane.rows.len()).flat_map(|row| pane.row(row));
        let size: i64 = elements.extent.iter().product();
        let (kind, ranges) = match &pane.data {
            CellData::Slots { .. } => ("slots", &[][..]),
            CellData::Offsets { ranges, .. } => ("offsets", &ranges[..]),
            CellData::Coordinates { ranges, .. } => ("coordinates", &ranges[..]),
            CellData::Owners(_) => ("holders", &[][..]),
            CellData::Lanes { .. } => ("lanes", &[][..]),
        };
        let mut axis = |axis: &'a Axis| AxisData {
            name: &axis.name,
            labels: store.texts(axis.labels.iter().map(String::as_str)),
            blocks: store.numbers(axis.blocks.iter().map(|&block| block as u64)),
        };
        let (rows, columns) = (axis(&pane.rows), axis(&pane.columns));
        let coloring = |it: crate::view::Coloring| {
            let mut is_used = [false; COLORS as usize + 1];
            let colors = it.colors.iter().map(|color| color.unwrap_or(COLORS as u8));
            let colors = store.numbers(colors.inspect(|&color| is_used[usize::from(color)] = true));
            let labels = it
                .labels
                .into_iter()
                .zip(is_used)
                .map(|(label, is_used)| if is_used { label } else { String::new() });
            let name = it.by.map_or(it.meaning.clone(), |by| by.to_string());
            ColoringData { name, meaning: it.meaning, labels: labels.collect(), colors }
        };
        let colorings = figure.colorings(pane, &elements).into_iter().map(coloring).collect();
        let owners = if let CellData::Owners(owners) = &pane.data { Some(&**owners) } else { None };
        let longer_half = |(text, _): (&str, _)| {
            text.rsplit_once(' ').map_or(text.len(), |(a, b)| a.len().max(b.len()))
        };
        Ok(Self {
            view: &pane.view,
            title: &pane.title,
            panel: match owners {
                Some(owners) => owners.panel.clone(),
                None => ranges.iter().skip(2).map(|range| range.start).collect(),
            },
            place: pane.place,
            kind,
            // Each operand is a tile of its own, unless it has a twin.
            tile: owners.map_or(format!("of {size}"), |_| {
                let first =
                    figure.panes.iter().position(|it| it.view == pane.view).unwrap_or(number);
                first.min(figure.panes[first].twin.unwrap_or(first)).to_string()
            }),
            extent: elements.extent.iter().map(i64::to_string).collect(),
            rows,
            columns,
            ruler: &pane.ruler,
            texts: store.texts(cells().map(|(text, _)| text)),
            widest: pane.widest(),
            widest_line: owners.and_then(|_| cells().map(longer_half).max()),
            marks: store.numbers(cells().map(|(_, look)| look.mark as u8)),
            colorings,
            counts: store.numbers(elements.counts.iter().copied()),
            indices: store.numbers(elements.indices.iter().copied()),
            facts: facts(pane, &elements.offsets, &mut store),
            holders: owners.map(|owners| Holders::of(owners, &elements, &mut store)),
            lanes: if let CellData::Lanes { lanes, .. } = &pane.data {
                LaneData::all(lanes)
            } else {
                Vec::new()
            },
            bytes: store.packed(),
        })
    }
}

/// What is known of each element that lies at one of `offsets`.
fn facts(pane: &Pane, offsets: &[i64], store: &mut Store) -> Vec<(&'static str, Numbers)> {
    if let Some(spots) = pane.spots(offsets) {
        return vec![
            ("offset", store.numbers(offsets.iter().copied())),
            ("lane", store.numbers(spots.iter().map(|spot| spot.lane))),
            ("column", store.numbers(spots.iter().map(|spot| spot.column))),
        ];
    }
    let (mut bytes, mut banks) = (Runs::default(), Runs::default());
    for (byte, bank) in offsets.iter().map_while(|&offset| pane.address(offset)) {
        bytes.push(byte);
        banks.push(bank);
    }
    let all = [
        ("offset", store.numbers(offsets.iter().copied())),
        ("byte", store.add(bytes)),
        ("bank", store.add(banks)),
    ];
    let count =
        offsets.first().map_or(0, |&first| if pane.address(first).is_some() { 3 } else { 1 });
    all.into_iter().take(count).collect()
}

impl<'a> Holders<'a> {
    /// Threads that hold the same elements are a team, which is listed once.
    fn of(cells: &'a OwnerCells, elements: &Elements, store: &mut Store) -> Self {
        let [mut counts, mut teams, mut values] = std::array::from_fn(|_| Runs::default());
        let (mut threads, mut known) = (Vec::new(), BTreeMap::new());
        for &index in &elements.indices {
            let [rows, _] = cells.owners.tile();
            let owners = cells.owners.at([index % rows, index / rows]);
            counts.push(owners.len() as u64);
            for owner in owners {
                teams.push(*known.entry(owner.threads[0]).or_insert_with(|| {
                    threads.push(owner.threads);
                    threads.len() as u64 - 1
                }));
                values.push(owner.value);
            }
        }
        Self {
            threads,
            counts: store.add(counts),
            teams: store.add(teams),
            values: store.add(values),
        }
    }
}

impl LaneData {
    /// Each lane comes with the column that it is drawn in.
    fn all(lanes: &[(usize, Lane)]) -> Vec<Self> {
        let describe = |(column, lane): &(usize, Lane)| Self {
            number: lane.number,
            column: *column,
            byte: lane.address.to_string(),
            phase: lane.phase,
            rivals: (0..lanes.len()).filter(|&row| lane.collides_with(&lanes[row].1)).collect(),
        };
        lanes.iter().map(describe).collect()
    }
}
