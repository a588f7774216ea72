//! The tuned writers against the plainest possible ones, on seeded random chains.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::json::{Json, json};
use super::{csv, plain};
use crate::layout::laws::{cases, elements, random_chain};
use crate::view::{Options, Window};
use crate::{Chain, Grid};

fn text(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

/// The text of a cell of the memory view whose slots hold these coordinates.
fn memory_cell(slots: &[&[Vec<i64>]], is_plain: bool) -> String {
    if slots.len() != 2 || !is_plain {
        if slots.iter().all(|held| held.is_empty()) {
            return if is_plain { " " } else { "" }.into();
        }
        let first = slots[0].first().cloned().unwrap_or_default();
        for axis in (0..first.len()).filter(|_| slots.len() > 1) {
            let moved = |by| {
                (0..first.len())
                    .map(|k| first[k] + if k == axis { by } else { 0 })
                    .collect::<Vec<_>>()
            };
            if slots.iter().zip(0..).all(|(held, by)| *held == [moved(by)]) {
                let mut numbers: Vec<_> = first.iter().map(i64::to_string).collect();
                numbers[axis] += &format!("..{}", first[axis] + slots.len() as i64 - 1);
                return format!("({})", numbers.join(", "));
            }
        }
    }
    let slot = |held: &&[Vec<i64>]| match held {
        [] => " ".to_owned(),
        [only] => format!("({})", joined(only, ", ")),
        [first, others @ ..] => format!("({})+{}", joined(first, ", "), others.len()),
    };
    slots.iter().map(slot).collect()
}

/// The rows that `window` keeps, each with its number.
fn windowed(rows: impl Iterator<Item = Vec<String>>, window: &Window) -> Vec<(i64, Vec<String>)> {
    let kept = |cells: Vec<String>| {
        (0..).zip(cells).filter(|(k, _)| window.columns.contains(k)).map(|(_, cell)| cell).collect()
    };
    let rows = (0..).zip(rows).filter(|(number, _)| window.rows.contains(number));
    rows.map(|(number, cells)| (number, kept(cells)))
        .filter(|(_, cells): &(_, Vec<_>)| !cells.is_empty())
        .collect()
}

fn check_memory(chain: &Chain, options: &Options) {
    let mut held: BTreeMap<i64, Vec<_>> = BTreeMap::new();
    elements(chain)
        .into_iter()
        .for_each(|(coordinate, offset)| held.entry(offset).or_default().push(coordinate));
    let slots: Vec<_> =
        chain.slots().unwrap().map(|slot| held.get(&slot).map_or(&[][..], Vec::as_slice)).collect();
    let rows = |is_plain| {
        let row = |row: &[_]| {
            row.chunks(options.vectorize as usize).map(|cell| memory_cell(cell, is_plain)).collect()
        };
        windowed(slots.chunks(options.output_shape[0] as usize).map(row), &options.window)
    };
    let Ok(grid) = Grid::memory(chain, options) else {
        return assert!(rows(true).is_empty(), "{chain} {options:?}");
    };

    let gap = |number| number > options.window.rows.start && number % options.output_shape[1] == 0;
    let line = |(number, cells): (_, Vec<_>)| {
        format!("{}{}\n", if gap(number) { "\n" } else { "" }, cells.join("|"))
    };
    assert!(
        text(|out| plain(&grid, out)) == joined(rows(true).into_iter().map(line), ""),
        "{chain} {options:?}"
    );

    let columns = (grid.window().columns.end - grid.window().columns.start) as usize;
    let record = |(_, cells): (_, Vec<_>)| {
        format!("\"{}\"{}\n", cells.join("\",\""), ",".repeat(columns - cells.len()))
    };
    assert!(
        text(|out| csv(&grid, out)) == joined(rows(false).into_iter().map(record), ""),
        "{chain} {options:?}"
    );
}

fn check_logical(chain: &Chain, options: &Options) {
    let mut panels: BTreeMap<Vec<i64>, BTreeMap<i64, Vec<i64>>> = BTreeMap::new();
    for (coordinate, offset) in elements(chain) {
        let row = if chain.rank() == 1 { 0 } else { coordinate[0] };
        panels
            .entry(coordinate.iter().copied().skip(2).collect())
            .or_default()
            .entry(row)
            .or_default()
            .push(offset);
    }
    let cell = |offsets: &[i64]| match offsets {
        [first, .., last] if offsets.iter().copied().eq(*first..=*last) => {
            format!("{first}..{last}")
        }
        _ => joined(offsets, " "),
    };
    let row = |row: &Vec<i64>| row.chunks(options.vectorize as usize).map(cell).collect();
    let rows: Vec<_> = panels
        .values()
        .flat_map(|panel| windowed(panel.values().map(row), &options.window))
        .collect();
    let Ok(grid) = Grid::logical(chain, options) else {
        return assert!(rows.is_empty(), "{chain} {options:?}");
    };

    let records = rows.iter().map(|(_, cells)| cells.join(",") + "\n");
    assert!(text(|out| csv(&grid, out)) == joined(records, ""), "{chain} {options:?}");

    let boxes = text(|out| plain(&grid, out));
    let ruled: Vec<_> = boxes.lines().filter(|line| line.ends_with(['|', '+'])).collect();
    let corners =
        |line: &str| line.match_indices(['|', '+', '#']).map(|(at, _)| at).collect::<Vec<_>>();
    assert!(
        ruled.iter().all(|line| corners(line) == corners(ruled[0])),
        "not aligned: {chain} {options:?}"
    );
    assert_eq!(ruled.len(), 2 * rows.len() + panels.len());
    let filled = ruled
        .iter()
        .filter(|line| line.ends_with('|'))
        .map(|line| joined(line.split('|').map(str::trim), "|"));
    assert!(
        filled.eq(rows.iter().map(|(number, cells)| format!("{number}|{}|", cells.join("|")))),
        "{chain} {options:?}"
    );
}

fn random_options(rng: &mut Rng) -> Options {
    let vectorize = [1, 1, 2, 3, 4, 8, 16][rng.usize(..7)];
    let mut range = || {
        let start = rng.i64(0..3) * rng.i64(0..4);
        if rng.bool() { 0..i64::MAX } else { start..start + rng.i64(1..12) }
    };
    let window = Window { rows: range(), columns: range(), ..Window::default() };
    Options {
        output_shape: vec![vectorize * rng.i64(1..9), rng.i64(1..9)],
        vectorize,
        window,
        ..Options::default()
    }
}

#[test]
fn views_agree_with_the_definition() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..cases(1500) {
        let (chain, options) = (random_chain(&mut rng), random_options(&mut rng));
        check_memory(&chain, &options);
        check_logical(&chain, &options);
    }
}

#[test]
fn rows_longer_than_a_band_are_whole() {
    for (layout, width) in
        [("(3,40001):(40005,1)", 50_004), ("Sw<3,3,3> o (2,17000,2):(1,3,70000)", 16_386)]
    {
        for (vectorize, columns) in [(1, 0..i64::MAX), (3, 0..i64::MAX), (1, 7..16_999)] {
            let options = Options {
                output_shape: vec![width, 2],
                vectorize,
                window: Window { columns, ..Window::default() },
                ..Options::default()
            };
            check_memory(&layout.parse().unwrap(), &options);
            check_logical(&layout.parse().unwrap(), &options);
        }
    }
}

#[test]
fn json_holds_the_offsets_and_text_that_reads_back() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..500 {
        let (chain, Options { window, .. }) = (random_chain(&mut rng), random_options(&mut rng));
        let is_kept = |coordinate: &[i64]| match coordinate {
            [row, column, ..] => window.rows.contains(row) && window.columns.contains(column),
            _ => window.rows.contains(&0) && window.columns.contains(&coordinate[0]),
        };
        let kept: Vec<_> = elements(&chain)
            .into_iter()
            .filter(|(at, _)| is_kept(at))
            .map(|(_, offset)| offset)
            .collect();
        let Ok(data) = Json::new(chain.clone(), &window) else {
            assert!(kept.is_empty());
            continue;
        };
        let value: serde_json::Value = serde_json::from_str(&text(|out| json(&data, out))).unwrap();
        assert_eq!(value["offsets"], serde_json::json!(kept), "{chain} {window:?}");
        assert_eq!(value["extent"], serde_json::json!(chain.extent()));
        assert_eq!(
            value["layout"].as_str().unwrap().parse::<Chain>().unwrap().offsets(),
            chain.offsets(),
            "{chain}"
        );
    }
}

#[test]
fn one_thread_and_many_write_the_same_bytes() {
    for layout in
        ["TensorOpMultiplicand64bCrosswise(extent=(500,528), stride=531)", "(700,300,2):(299,1,7)"]
    {
        let (chain, options): (Chain, _) = (layout.parse().unwrap(), Options::default());
        let everything = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                let grids = [
                    Grid::memory(&chain, &options).unwrap(),
                    Grid::logical(&chain, &options).unwrap(),
                ];
                let pictures =
                    grids.map(|grid| [text(|out| plain(&grid, out)), text(|out| csv(&grid, out))]);
                (
                    pictures,
                    text(|out| json(&Json::new(chain.clone(), &options.window).unwrap(), out)),
                    chain.offsets(),
                )
            })
        };
        assert!(everything(1) == everything(5), "{layout}");
    }
}
