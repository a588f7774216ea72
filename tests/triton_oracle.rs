//! Triton's own bases for its layouts, recorded and fresh.

use std::process::Command;

use crate::support::peers::peer;
use serde_json::Value;
use tilescope::gpu::tensor_memory;
use tilescope::layout::Input;
use tilescope::notation::Reading;
use tilescope::{Reader, query};

type Bases = Vec<Vec<i64>>;

fn field<T: serde::de::DeserializeOwned + Default>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap_or_default()
}

/// The element that `number` picks among `bases`.
fn element(bases: &Bases, number: i64, rank: usize) -> Vec<i64> {
    let picked = || bases.iter().enumerate().filter(|(bit, _)| number >> bit & 1 == 1);
    (0..rank).map(|axis| picked().fold(0, |sum, (_, basis)| sum ^ basis[axis])).collect()
}

/// Checks the operand or the chain against the row's bases, at some random places.
fn check_places(row: &Value, reading: &Reading) {
    let (shape, mut rng): (Vec<i64>, _) = (field(&row["shape"]), fastrand::Rng::with_seed(17));
    let of = |names: &[&str]| -> Bases {
        names.iter().flat_map(|name| field::<Bases>(&row["bases"][name])).collect()
    };
    for _ in 0..16 {
        if let [operand] = &reading.operands[..] {
            let (threads, values) = (operand.threads().size(), operand.values());
            let (thread, value) = (rng.i64(0..threads), rng.i64(0..values));
            let all = of(&["lane", "warp", "block", "register"]);
            let [row, column] =
                operand.place(&element(&all, thread + threads * value, shape.len())).unwrap();
            assert_eq!(operand.index(thread, value), row + column * operand.tile()[0]);
            assert_eq!(reading.chain.offset(&[thread, value]), Ok(operand.index(thread, value)));
            continue;
        }
        // Of the places that hold one element, the chain gives the one with no zero basis.
        let all = of(&["offset", "col", "row"]);
        let real = all.iter().enumerate().filter(|(_, basis)| basis.iter().any(|&at| at != 0));
        let place: i64 = real.map(|(bit, _)| rng.i64(0..2) << bit).sum();
        let (intervals, pads): (Vec<i64>, Vec<i64>) =
            (field(&row["intervals"]), field(&row["paddings"]));
        let padding: i64 = intervals.iter().zip(pads).map(|(each, pad)| place / each * pad).sum();
        let wanted = match reading.element_bits.filter(|_| row["bases"]["col"].is_array()) {
            Some(bits) => {
                let columns = 1 << of(&["col"]).len();
                place / columns * tensor_memory::lane_stride(bits).unwrap() + place % columns
            }
            None => place + padding,
        };
        assert_eq!(reading.chain.offset(&element(&all, place, shape.len())), Ok(wanted), "{row}");
    }
}

/// What is wrong with the reading of each text of a row, and of the texts that tilescope prints for it.
fn faults(line: &str) -> Vec<String> {
    let row: Value = serde_json::from_str(line).unwrap();
    let reader = Reader::new().extent(field::<Vec<i64>>(&row["shape"]));
    let mut texts: Vec<String> =
        ["ttgir", "gluon"].iter().filter_map(|key| Some(row[key].as_str()?.into())).collect();
    if let Some(tensor) = reader.layout(&texts[0]).ok().and_then(|reading| reading.triton) {
        texts.push(tensor.to_string());
        let is_printed = !tensor.bases.has(Input::Row) && tensor.encoding.padding().is_empty();
        texts.extend(is_printed.then(|| tensor.bases.to_string()));
    }
    let fault = |text: &String| {
        let reading = match reader.layout(text) {
            Ok(reading) => reading,
            Err(error) => return Some(format!("{text} on {}: {error}", row["shape"])),
        };
        let bases = serde_json::to_value(&reading.triton.as_ref().unwrap().bases).unwrap();
        if bases != row["bases"] {
            return Some(format!("{text} on {}:\n  {bases}\n  {}", row["shape"], row["bases"]));
        }
        check_places(&row, &reading);
        if let [operand] = &reading.operands[..] {
            assert_eq!(operand.bases().as_ref(), Some(&reading.triton.as_ref().unwrap().bases));
        }
        None
    };
    texts.iter().filter_map(fault).collect()
}

#[track_caller]
fn check(rows: &str, least: usize) {
    let rows: Vec<_> = rows.lines().filter(|line| !line.starts_with('#')).collect();
    let faults: Vec<_> = rows.iter().flat_map(|row| faults(row).into_iter().take(1)).collect();
    assert!(rows.len() >= least, "only {} rows", rows.len());
    assert!(faults.is_empty(), "{} of {}:\n{}", faults.len(), rows.len(), faults.join("\n"));
}

const RECORDED: &str = include_str!("fixtures/triton-layouts.jsonl");

#[test]
fn recorded_layouts_have_tritons_bases() {
    check(RECORDED, 285);
}

#[test]
fn info_gives_the_recorded_bases() {
    for line in RECORDED.lines().skip(1) {
        let row: Value = serde_json::from_str(line).unwrap();
        let reading = Reader::new().layout(row["ttgir"].as_str().unwrap()).unwrap();
        let info = query::info(reading).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(serde_json::to_value(info).unwrap()["bases"], row["bases"], "{line}");
    }
}

#[test]
#[ignore = "installs Triton"]
fn fresh_random_layouts_have_tritons_bases() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/triton_layouts.py");
    let seed = fastrand::u32(..).to_string();
    let output = Command::new(peer("triton")).args([script, &seed, "3000"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let rows = String::from_utf8(output.stdout).unwrap();
    println!("seed {seed}: Triton answered {} of 3000", rows.lines().count());
    check(&rows, 2500);
}
