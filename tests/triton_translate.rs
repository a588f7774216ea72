//! What tilescope prints as Gluon and TTGIR: it reads back as the same layout, and Triton takes it.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};
use tilescope::Reader;
use tilescope::layout::{Chain, Layout, Stage, Swizzle};
use tilescope::notation::Reading;
use tilescope::query::{self, InTriton, TileSpec, TileUse};

use crate::support::peers::peer;
use crate::support::{commas, json, tilescope};

/// A layout, and what was printed for it.
struct Printed {
    original: Reading,
    shape: Vec<i64>,
    texts: InTriton,
}

fn described(original: Reading) -> Printed {
    let shape = match (&original.triton, original.operands.last()) {
        (Some(tensor), _) => tensor.bases.shape().into(),
        (_, Some(operand)) => operand.extent(),
        _ => original.chain.extent().into(),
    };
    Printed { texts: query::info(&original).unwrap().in_triton, original, shape }
}

fn read(text: &str, shape: &[i64]) -> Reading {
    let reading = Reader::new().shape(shape.to_vec()).layout(text);
    reading.unwrap_or_else(|error| panic!("{text} on {shape:?}: {error}"))
}

/// For each axis, a stride for each of its bits: all in order, with a few exchanged.
fn strides(rng: &mut Rng, bits: &[usize]) -> Vec<Vec<i64>> {
    let mut axes: Vec<_> = (0..bits.len()).collect();
    rng.shuffle(&mut axes);
    let mut order: Vec<_> = axes.iter().flat_map(|&axis| vec![axis; bits[axis]]).collect();
    if rng.bool() && !order.is_empty() {
        let (from, by) = (rng.usize(..order.len()), rng.usize(..4));
        let rest = &mut order[from..];
        rest.rotate_left(by % rest.len());
    }
    let of =
        |axis| (0..order.len()).filter(|&bit| order[bit] == axis).map(|bit| 1 << bit).collect();
    (0..bits.len()).map(of).collect()
}

/// A tile that Triton can hold: swizzled up to twice, or padded.
fn random_tile(rng: &mut Rng) -> Printed {
    let rank = rng.usize(1..=3);
    let bits: Vec<_> =
        (0..rank).map(|axis| rng.usize(usize::from(axis == 0)..=15 / rank.max(2))).collect();
    let (mut chain, top) =
        (Chain::of_xor_columns(&strides(rng, &bits)).unwrap(), bits.iter().sum::<usize>() as i64);
    for _ in 0..rng.usize(..3) {
        let (width, base) = (rng.i64(1..=3), rng.i64(0..=4));
        let shift = if rng.bool() { 3 } else { rng.i64(width..6) };
        if base + shift + width <= top {
            chain = chain.then(Stage::Swizzle(Swizzle::new(width, base, shift).unwrap())).unwrap();
        }
    }
    if chain.outer().is_empty() && rng.bool() {
        let (each, pad) = (1 << rng.i64(0..top), 1 << rng.i64(0..5));
        let padding = Layout::new([each, (1 << top) / each], [1, each + pad]).unwrap();
        chain = chain.then(Stage::Layout(padding)).unwrap();
    }
    let mut reading = Reading::from(chain);
    reading.element_bits = Some(8 << rng.u32(..3));
    described(reading)
}

/// A thread-value layout of whole warps.
fn random_operand(rng: &mut Rng) -> Printed {
    let (threads, values) = (rng.usize(5..=8), rng.usize(..5));
    let chain = Chain::of_xor_columns(&strides(rng, &[threads, values])).unwrap();
    let rows = rng.usize(1..=threads + values);
    let tile = commas(&[1 << rows, 1 << (threads + values - rows)]);
    described(Reader::new().layout(&format!("tv({}, ({tile}))", chain.inner())).unwrap())
}

/// Every cure for a recorded pair of a tensor and a shared layout.
fn cures(line: &str) -> Vec<Printed> {
    let row: Value = serde_json::from_str(line).unwrap();
    let (layout, tensor) = (row["shared"].as_str(), [row["tensor"].as_str().unwrap()]);
    let spec = TileSpec { layout, reads: &tensor, ..TileSpec::default() };
    let report = query::swizzle(&TileUse::read(&spec, &Reader::new()).unwrap(), false).unwrap();
    assert!(report.is_solved(), "{line}");
    let printed = |it: query::Proposal| {
        let cured = TileSpec { layout: it.in_triton.gluon.as_deref(), ..spec.clone() };
        let reader = Reader::new().shape(it.layout.extent().to_vec());
        assert!(query::banks(&TileUse::read(&cured, &reader).unwrap()).unwrap().is_clean());
        Printed {
            shape: it.layout.extent().into(),
            original: it.layout.into(),
            texts: it.in_triton,
        }
    };
    report.candidates.into_iter().map(printed).collect()
}

fn printed(seed: u64, count: usize) -> Vec<Printed> {
    let mut rng = Rng::with_seed(seed);
    let mut all: Vec<_> = (0..count).map(|_| random_tile(&mut rng)).collect();
    all.extend((0..count / 3).map(|_| random_operand(&mut rng)));
    let atoms = [
        "SM80_16x8x16_F32F16F16F32_TN.A",
        "SM80_16x8x16_F32F16F16F32_TN.B",
        "SM80_16x8x32_S32S8S8S32_TN.A",
        "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2,_2>>{}).C",
        "SM90_64x128x16_F32F16F16_RS.A",
        "SM90_64x128x16_F32F16F16_RS.C",
    ];
    all.extend(atoms.map(|text| described(Reader::new().layout(text).unwrap())));
    for line in include_str!("fixtures/triton-layouts.jsonl").lines().skip(1) {
        let row: Value = serde_json::from_str(line).unwrap();
        all.push(described(Reader::new().layout(row["ttgir"].as_str().unwrap()).unwrap()));
    }
    let pairs = include_str!("fixtures/triton-conflicts.jsonl").lines().skip(1);
    all.extend(pairs.step_by(1 + 1000 / count).flat_map(cures));
    all
}

#[test]
fn printed_layouts_read_back_the_same() {
    let mut kinds = BTreeSet::new();
    for Printed { original, shape, texts } in printed(17, 240) {
        for text in [&texts.gluon, &texts.ttgir] {
            let text = text.as_ref().unwrap_or_else(|| panic!("{original}: {texts:?}"));
            let again = read(text, &shape);
            let tensor = again.triton.as_ref().unwrap();
            if let Some(own) = &original.triton {
                assert_eq!(tensor.bases, own.bases, "{text}");
                assert_eq!(tensor.encoding.padding(), own.encoding.padding(), "{text}");
            } else {
                assert_eq!(again.chain.first_difference(&original.chain), Ok(None), "{text}");
                kinds.insert(tensor.encoding.name().trim_start_matches("#ttg."));
            }
        }
    }
    let all =
        "blocked dot_op linear nvidia_mma nvmma_shared padded_shared shared_linear swizzled_shared";
    assert_eq!(kinds, all.split(' ').collect());
}

#[test]
#[ignore = "installs Triton"]
fn triton_takes_the_printed_gluon_and_gives_the_same_bases() {
    let seed = fastrand::u64(..);
    let (all, mut file) = (printed(seed, 1500), tempfile::NamedTempFile::new().unwrap());
    for it in &all {
        writeln!(file, "{}", json!({ "gluon": it.texts.gluon, "shape": it.shape })).unwrap();
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/triton_layouts.py");
    let output = Command::new(peer("triton")).arg(script).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let rows = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let rows: Vec<_> = rows.map(Result::unwrap).collect();
    let fault = |(number, it): (usize, &Printed)| {
        let (Some(gluon), shape) = (&it.texts.gluon, &it.shape) else {
            return Some(format!("{}: {:?}", it.original.chain, it.texts.obstacle));
        };
        let Some(row) = rows.iter().find(|row| row["number"] == number) else {
            return Some(format!("refused: {gluon} on {shape:?}"));
        };
        let ours = read(gluon, shape).triton.unwrap();
        let again = row["ttgir"].as_str().map(|text| read(text, shape).triton.unwrap());
        // Triton leaves out a `block` with no bases.
        let spelt = |text: &str| text.replace(", block = []", "");
        let is_spelt = it.original.triton.is_some()
            || spelt(row["ttgir"].as_str().unwrap())
                .contains(&spelt(it.texts.ttgir.as_ref().unwrap()));
        let is_same = is_spelt
            && json!(ours.bases) == row["bases"]
            && again.is_none_or(|it| it.encoding.padding() == ours.encoding.padding());
        (!is_same).then(|| format!("{gluon}\n  {}\n  {row}", json!(ours.bases)))
    };
    let faults: Vec<_> = all.iter().enumerate().filter_map(fault).collect();
    println!("seed {seed}: {} layouts", all.len());
    assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn the_simplest_encoding_is_printed() {
    for (layout, ttgir) in [
        (
            "(64,32):(1,64)",
            "swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>",
        ),
        ("Sw<2,3,3> o (64,32):(32,1)", "swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 4,"),
        ("Sw<3,3,3> o (64,(64,2)):(64,(1,4096))", "nvmma_shared<{swizzlingByteWidth = 128,"),
        ("(64,64):(72,1)", "padded_shared<[64:+8] {order = [1, 0], shape = [64, 64]}>"),
        ("(8,4,2):(1,10,44)", "padded_shared<[8:+2, 32:+4] {order = [0, 1, 2],"),
        ("((2,4),8):((64,16),1)", "padded_shared<[8:+8] {offset ="),
        ("Sw<1,0,1> o (8,8):(8,1)", "shared_linear"),
        ("tv(((8,16),8):((128,1),16), (16,64))", "blocked<{sizePerThread = [1, 8],"),
        (
            "SM90_64x128x16_F32F16F16_RS.A",
            "dot_op<{opIdx = 0, parent = #ttg.nvidia_mma<{versionMajor = 3",
        ),
    ] {
        let text = tilescope(&format!("info '{layout}' --dtype=f16"));
        assert!(text.contains(&format!("\nTTGIR      #ttg.{ttgir}")), "{text}");
    }
}

#[test]
fn a_layout_that_the_other_side_lacks_says_why() {
    for (layout, reason) in [
        ("(60,64):(64,1)", "powers of two"),
        ("(64,64):(67,1)", "3 after every 64"),
        ("8 o (8,8):(8,1)", "is at 8"),
        ("(8,8):(-8,1)", "negative"),
        ("(8,8):(0,1)", "share"),
        ("(1099511627776,8):(8,1)", "2^40"),
        ("Sw<3,3,3> o (64,64):(72,1)", "neither"),
        ("Sw<1,2,2> o (8,8):(16,1)", "neither"),
        ("SM70_8x8x4_F32F16F16F32_NT.C", "8 threads"),
        ("SM90_64x128x16_F32F16F16_SS.B", "shared memory"),
        ("tv((32,2):(1,32), (16,8))", "none holds some"),
        ("tv((32,2):(1,1), (16,4))", "XORs"),
        ("tv(Sw<1,0,1> o (32,2):(1,32), (16,4))", "lane"),
    ] {
        let info = json(&format!("info '{layout}'"));
        assert_eq!([&info["gluon"], &info["ttgir"]], [&Value::Null; 2], "{layout}");
        assert!(info["no_triton"].as_str().unwrap().contains(reason), "{}", info["no_triton"]);
    }
    let lanes = "[[1,0],[2,0],[4,0],[0,1],[0,2]]";
    let mixed = format!("info 'gl.DistributedLinearLayout([], {lanes}, [[8,2]], [], [16,4])'");
    assert!(tilescope(&mixed).contains("CuTe has no such copy or MMA"));
}

#[test]
fn a_cure_suits_the_instruction_the_vendor_and_the_cluster() {
    let best = |line: &str| json(&format!("swizzle {line} --dtype=f16"))["candidates"][0].clone();
    let tma = best("'(64,64):(64,1)' --write=tma --read=ldmatrix");
    assert_eq!(tma["gluon"], "gl.NVMMASharedLayout(swizzle_byte_width=128, element_bitwidth=16)");
    let amd = best(
        "'(64,128):(128,1)' --arch=gfx942 --read='gl.BlockedLayout([1,8],[64,1],[1,1],[1,0])'",
    );
    assert!(amd["gluon"].as_str().unwrap().starts_with("gl.SwizzledSharedLayout("), "{amd}");
    let split = best(
        "'gl.SwizzledSharedLayout(1,1,1,[1,0],[[1,0]])' --extent=128,64 \
         --read='gl.BlockedLayout([1,8],[32,1],[2,1],[1,0],[[1,0]])'",
    );
    assert!(split["ttgir"].as_str().unwrap().ends_with("order = [1, 0], CGALayout = [[1, 0]]}>"));
}
