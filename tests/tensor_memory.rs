//! Tensor memory: lanes and columns, fragments, and the copies to and from it.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json as expect;
use tilescope::{Chain, Reader};

use crate::support::{json, peers::peer, refuses, rows, run, tilescope};

const FLAT: &str = "tmem_[32b](0x0000.0000) o (_128,_24):(_65536,_1)";

#[track_caller]
fn eval(text: &str) -> String {
    Reader::new().evaluate(text).unwrap_or_else(|error| panic!("{text}: {error}")).value.to_string()
}

fn mma(form: &str, sum: &str, [m, n]: [i64; 2]) -> String {
    format!("make_tiled_mma(SM100_MMA_F16BF16_{form}<half_t, half_t, {sum}, {m}, {n}>{{}})")
}

fn accumulator(form: &str, sum: &str, [m, n]: [i64; 2]) -> String {
    format!("partition_fragment_C({}, ({m},{n}))", mma(form, sum, [m, n]))
}

/// The offset of each index, first mode fastest.
fn offsets(text: &str) -> Vec<i64> {
    let chain: Chain = eval(text).parse().unwrap();
    let start = chain.offset(&vec![0; chain.rank()]).unwrap();
    (0..chain.size()).map(|index| start + chain.inner().at(index)).collect()
}

#[test]
fn atoms_and_their_addresses_are_the_makers() {
    for row in rows(include_str!("fixtures/copy-addresses.tsv")) {
        let members = ["::ThrID", ".S", ".D", "::ValID"].iter().zip(&row[1..]);
        for (member, printed) in members.filter(|(_, printed)| **printed != "-") {
            assert_eq!(eval(&format!("{}{member}", row[0])), *printed, "{}{member}", row[0]);
        }
    }
}

#[test]
fn scale_factors_and_metadata_are_cutes() {
    for row in rows(include_str!("fixtures/tensor-memory-fragments.tsv")) {
        assert_eq!(eval(row[0]), row[1], "{}", row[0]);
    }
}

#[test]
fn info_counts_lanes_and_columns() {
    let half = accumulator("SS", "half_t", [64, 40]);
    let scales = "tensor<ptr<f8E4M3FN, tmem, align<16>> o ((((32,4),4),(1,4)),1,4):((((262144,4),8388608),(0,1)),0,16)>";
    for (text, lanes, columns, allocation, holes) in [
        (FLAT, 128, 24, Some(32), 0),
        (&half, 64, 40, Some(64), 64 * 40),
        (&accumulator("2x1SM_SS", "float", [128, 256]), 128, 128, Some(128), 0),
        (scales, 128, 16, Some(32), 0),
        ("!cute.memref<f16, tmem, align<1>, \"(128,130):(131072,1)\">", 128, 65, Some(128), 0),
        ("tmem_[32b](0x0000.0100) o (128,256):(65536,1)", 128, 256, Some(256), 0),
        ("tmem_[32b](0x0000.0101) o (128,256):(65536,1)", 128, 256, None, 0),
        ("tmem_[32b](0) o ((128,256),1,1,3):((65536,1),0,0,256)", 128, 768, None, 0),
    ] {
        let info = json(&format!("info '{text}'"));
        let used = &info["tensor_memory"];
        assert_eq!(
            expect!([used["lanes"], used["columns"], used["allocation"], info["holes"]]),
            expect!([lanes, columns, allocation, holes]),
            "{text}"
        );
    }
    let text = tilescope(&format!("info '{half}'"));
    assert!(text.contains("0..15, 32..47, 64..79, 96..111") && !text.contains("cosize"), "{text}");
}

#[test]
fn an_element_has_a_lane_and_a_column() {
    let pair = accumulator("2x1SM_SS", "float", [128, 64]);
    for (line, place) in [
        (format!("'{FLAT}' --at=37,5"), "lane 37, column 5"),
        (format!("'{FLAT}' --at=37,5 --base=0x40"), "lane 37, column 69"),
        (format!("'{}' --at=37,5", accumulator("SS", "float", [64, 8])), "lane 69, column 5"),
        (format!("'{pair}' --at=3,33"), "lane 67, column 1"),
        (format!("'{pair}' --at={},0,0", 3 + 64 * 33), "lane 67, column 1"),
        (
            "'tmem_[16b](0x0020.001a) o (32,8):(131072,1)' --at=1,3".into(),
            "lane 33, column 27, bits 16..31",
        ),
        ("'tmem_[8b](0x4000.0002) o 8:1' --at=4".into(), "lane 0, column 3, bits 8..15"),
        (
            "'make_tensor(make_tmem_ptr<float>(256), (128,8):(65536,1))' --at=1,1".into(),
            "lane 1, column 257",
        ),
    ] {
        assert!(
            tilescope(&line).ends_with(&format!(": {place}\n")),
            "{line}: {}",
            tilescope(&line)
        );
    }
}

#[test]
fn the_picture_and_the_data_agree_with_each_location() {
    let mut rng = Rng::with_seed(7);
    for (form, m) in [("SS", 64), ("TS", 64), ("SS", 128), ("2x1SM_SS", 128)] {
        let sum = ["float", "half_t"][rng.usize(..2)];
        let text = format!("partition_fragment_C({}, ({m},32))", mma(form, sum, [m, 16]));
        let csv = tilescope(&format!("'{text}' --format=csv"));
        let cells: Vec<Vec<_>> =
            csv.lines().map(|line| line[1..line.len() - 1].split("\",\"").collect()).collect();
        let (data, height) = (json(&format!("'{text}'")), if form == "2x1SM_SS" { 64 } else { m });
        let filled = cells.iter().flatten().filter(|cell| !cell.trim().is_empty());
        assert_eq!((cells.len(), filled.count() as i64), (128, height * 32), "{text}");
        for _ in 0..4 {
            let (row, column) = (rng.i64(0..height), rng.i64(0..32));
            let found = json(&format!("'{text}' --at={row},{column}"));
            let [lane, along] = ["lane", "column"].map(|key| found[key].as_u64().unwrap() as usize);
            assert_eq!(cells[lane][along].trim(), format!("({row}, {column})"), "{text}");
            let index = (2 * (row + height * (column % 16)) + column / 16) as usize;
            assert_eq!([&data["lanes"][index], &data["columns"][index]], [lane, along], "{text}");
        }
    }
}

#[test]
fn no_format_gives_tensor_memory_bytes_or_banks() {
    let drawn = |format| tilescope(&format!("'{FLAT}' --format={format} --window=96..99,20..23"));
    for picture in ["plain", "table", "svg", "tikz"].map(drawn) {
        assert!(
            picture.contains("128 lanes") && picture.contains("97,") && !picture.contains("bank"),
            "{picture}"
        );
    }
    let page = drawn("html");
    assert!(page.contains(r#"["lane",{"#) && !page.contains(r#"["bank",{"#));
    assert!(!tilescope(&format!("'{FLAT}' --view=logical --format=svg")).contains("bank"));
}

/// The law of `make_tmem_copy`, and that the threads view shows the partition.
#[test]
fn each_element_goes_to_one_thread_of_the_warp_that_can_reach_it() {
    let (mut rng, mut taken) = (Rng::with_seed(8), 0);
    for _ in 0..40 {
        let (form, m) = [("SS", 64), ("SS", 128), ("2x1SM_SS", 128)][rng.usize(..3)];
        let shape = ["16dp256b", "16dp128b", "16dp64b", "16dp32b", "32dp32b"][rng.usize(..5)];
        let tensor = accumulator(form, "float", [m, 32]);
        let copy =
            format!("make_tmem_copy(SM100_TMEM_LOAD_{shape}{}x{{}}, {tensor})", 1 << rng.u8(..3));
        let Ok(reading) = Reader::new().layout(&format!("{copy}.D")) else { continue };
        let (registers, stored) = (&reading.operands[0], offsets(&tensor));
        let held =
            |thread| (0..registers.values()).map(move |value| registers.index(thread, value));
        let all: BTreeSet<_> = (0..128).flat_map(held).collect();
        assert_eq!([all.len(), 128 * registers.values() as usize], [stored.len(); 2], "{copy}");
        let thread = rng.i64(0..128);
        let own: Vec<_> = held(thread).map(|index| stored[index as usize]).collect();
        assert_eq!(own, offsets(&format!("{copy}.get_slice({thread}).partition_D({tensor})")));
        assert!(own.iter().all(|offset| offset >> 16 >> 5 == thread >> 5), "{copy}");
        assert_eq!(eval(&eval(&copy)), eval(&copy));
        taken += 1;
    }
    assert!(taken > 20, "{taken}");
}

#[test]
fn a_load_checks_the_stores_that_follow_it() {
    let load = |atom| {
        format!(
            "make_tmem_copy(SM100_TMEM_LOAD_{atom}{{}}, {})",
            accumulator("SS", "float", [128, 64])
        )
    };
    let cost = |tile: &str, access: &str| {
        let cost = &json(&format!("banks '{tile}' --dtype=f16 {access}"))["accesses"][0];
        ["width", "instructions", "ways"].map(|key| cost[key].as_i64().unwrap())
    };
    let (packed, swizzled) = ("(128,64):(64,1)", "Sw<3,3,3> o (128,64):(64,1)");
    // Each thread has a row, so 32 lanes store 16 bytes each down a column.
    let by_rows = format!("--write='{}'", load("32dp32b8x"));
    assert_eq!(cost(packed, &by_rows), cost(packed, "--write='columns(16)'"));
    assert_eq!([cost(packed, &by_rows), cost(swizzled, &by_rows)], [[16, 32, 8], [16, 32, 1]]);
    assert_eq!(cost(packed, &format!("--read='{}.D'", load("32dp32b8x"))), [16, 32, 8]);
    assert_eq!(cost("((128,64),1,1):((64,1),0,0)", &by_rows), [16, 32, 8]);
    // Each has pairs, which stmatrix takes four at a time.
    assert_eq!(cost(packed, &format!("--write='{}'", load("16dp256b2x"))), [4, 128, 8]);
    let matrices = format!(
        "--write='make_tiled_copy_D(Copy_Atom<SM90_U32x4_STSM_N, half_t>{{}}, {})'",
        load("16dp256b2x")
    );
    assert_eq!([cost(packed, &matrices), cost(swizzled, &matrices)], [[16, 32, 8], [16, 32, 1]]);
    assert!(run(&format!("swizzle '{packed}' {matrices}")).stdout.contains("Sw<3,3,3>"));
    refuses(&format!("banks '{packed}' --dtype=f32 --read='{}'", load("32dp32b8x")), &["add .D"]);
}

#[test]
fn a_printout_of_the_dsl_finds_its_instruction() {
    for (name, instruction) in [
        ("TMEM_LOAD_32dp32b32x", "tcgen05_ld_st"),
        ("TMEM_STORE_16dp64b2x", "tcgen05_ld_st"),
        ("UTCCP_4x32dp128bit_1cta", "tcgen05_cp"),
    ] {
        let atom = format!("Copy_Atom<SM100_{name}, half_t>");
        let [threads, source, destination] =
            ["::ThrID", ".S", ".D"].map(|member| eval(&format!("{atom}{member}")));
        let read = eval(&format!(
            "Copy Atom\n  ThrID: {threads}\n  TV Layout Src: {source}\n  TV Layout Dst: {destination}\n  Value type: f16"
        ));
        let layouts = |text: &str| text.split(", usual").next().map(str::to_owned);
        assert_eq!(layouts(&read), layouts(&eval(&atom)));
        assert!(read.contains(instruction), "{read}");
    }
}

#[test]
fn an_atom_can_be_widened_or_turned_into_a_store() {
    for (text, name) in [
        ("TMEM::op_repeater<SM100_TMEM_LOAD_16dp256b1x, 3072>()", "LOAD_16dp256b4x"),
        ("TMEM::op_repeater<SM100_TMEM_LOAD_16dp32b1x, 1024>()", "LOAD_16dp32b16x"),
        ("TMEM::op_repeater<SM100_TMEM_STORE_32dp32b1x_16b, 16384>()", "STORE_32dp32b128x_16b"),
        ("TMEM::tmem_load_to_store(SM100_TMEM_LOAD_16dp64b8x{})", "STORE_16dp64b8x"),
    ] {
        assert_eq!(eval(text), eval(&format!("SM100_TMEM_{name}")), "{text}");
    }
}

#[test]
fn what_tensor_memory_cannot_hold_is_refused() {
    let (low, half) =
        (accumulator("SS", "float", [64, 64]), accumulator("SS", "half_t", [128, 64]));
    let load = |atom: &str, tensor: &str| format!("eval 'make_tmem_copy({atom}, {tensor})'");
    for (line, words) in [
        ("'tmem_[32b](0) o (128,64):(64,1)'".into(), "the next is 65536"),
        ("info 'tmem_[32b](0) o (128,8):(131072,1)'".into(), "lane 254"),
        ("'tmem_[32b](0) o (2,8):(-65536,1)'".into(), "lane -1"),
        ("'tmem_[6b](0) o 8:1'".into(), "6 bits"),
        ("'ptr<tmem> o 8:1'".into(), "--dtype"),
        (format!("'{FLAT}' --base=0x100000000"), "not the address"),
        (format!("'{FLAT}' --output-shape=8"), "a row for each lane"),
        (format!("'{FLAT}' --format=svg --color-by=bank"), "does not apply"),
        (format!("'{FLAT}' --at=128,0"), "128"),
        (
            format!("eval 'partition_fragment_C({}, (128,768))'", mma("SS", "float", [128, 256])),
            "768 columns",
        ),
        (
            format!("eval '{}.make_fragment_C((128,64))'", mma("SS", "float", [128, 64])),
            "partitioned",
        ),
        (load("SM100_TMEM_LOAD_32dp32b1x", &low), "lane 31"),
        (load("SM100_TMEM_LOAD_32dp32b32x", FLAT), "column 31"),
        (load("SM100_TMEM_LOAD_32dp32b16x", FLAT), "pass its end"),
        (load("SM100_TMEM_LOAD_32dp32b1x", "tmem_[32b](0) o (24,128,2):(1,65536,24)"), "one block"),
        (
            format!("eval 'partition_fragment_C({}, (64,24))'", mma("SS", "float", [64, 8])),
            "whole sets",
        ),
        (load("SM100_TMEM_LOAD_32dp32b1x", &half), "_16b"),
        (load("SM100_TMEM_LOAD_32dp32b1x_16b", FLAT), "whole elements"),
        (load("SM100_TMEM_LOAD_32dp32b1x", "tmem_[32b](0) o (64,8):(65536,1)"), "lane 96"),
        (
            load("SM100_TMEM_LOAD_32dp32b1x", "smem_ptr[32b](0) o (128,8):(65536,1)"),
            "shared memory",
        ),
        (load("Copy_Atom<SM100_TMEM_LOAD_32dp32b1x, half_t>", FLAT), "32-bit ones"),
        (load("SM75_U32x4_LDSM_N", FLAT), "ldmatrix"),
        ("eval 'Ld16x256bOp(Repetition.x64)'".into(), "64"),
        ("eval SM100_TMEM_LOAD_STAT_32dp32b64x".into(), "SM100_TMEM_LOAD_STAT"),
    ] {
        refuses(&line, &[words]);
    }
}

/// The answers are those that the tutorial's own comments give.
#[test]
#[ignore = "installs CUTLASS"]
fn the_first_blackwell_tutorial_is_read() {
    let file = peer("site/cutlass_library/source/examples/cute/tutorial/blackwell/01_mma_sm100.cu");
    let text = std::fs::read_to_string(&file).unwrap().replace('_', "");
    let options = format!("--source='{}' @docs/tutorial.args", file.display());
    for name in ["sA_layout", "sB_layout", "tCtAcc"] {
        let printed = run(&format!("eval {options} {name}")).stdout;
        let layout = printed.trim().rsplit(" o ").next().unwrap();
        let label = format!("// {}:", name.replace('_', ""));
        assert!(
            !layout.is_empty()
                && text.lines().any(|it| it.contains(&label) && it.ends_with(layout)),
            "{name}: {printed}"
        );
    }
}

#[test]
fn a_pointer_keeps_its_place_in_tensor_memory() {
    let at = |text: &str| tilescope(&format!("--source=docs/epilogue.h '{text}' --at=5,7"));
    for (text, column) in [
        ("cute.make_tensor(part.iterator + 256, part.layout)", 263),
        ("make_tensor(local_tile(part, (128,8), (0,2)).data(), part.layout())", 23),
        (
            "make_tensor(make_tmem_ptr<float>(0) + 64, local_tile(part, (128,8), (0,2)).layout())",
            71,
        ),
    ] {
        assert!(at(text).contains(&format!("lane 5, column {column}")), "{text}: {}", at(text));
    }
    refuses("--source=docs/epilogue.h 'make_tensor(part.data() + n, part.layout())'", &["`n`"]);
}

#[test]
fn only_the_end_of_a_copy_that_is_in_registers_has_a_cost() {
    let banks = "banks '(128,64):(64,1)' --dtype=f16 --source=docs/epilogue.h";
    refuses(&format!("{banks} --write=by_rows.S"), &["in registers"]);
    let wrapped = "make_tmem_copy(SM100_TMEM_LOAD_32dp32b64x{}, tmem_[32b](0x0000.0000) o (((128,64))):(((65536,1))))";
    for copy in ["by_rows.D", wrapped] {
        assert_eq!(json(&format!("{banks} --write='{copy}'"))["accesses"][0]["ways"], 8, "{copy}");
    }
    refuses(&format!("{banks} --write='tv((128,32):(1,128), (4096,1))'"), &["whole block"]);
}
