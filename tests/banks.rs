//! `banks` and `swizzle`, as users run them.

mod support;

use serde_json::Value;
use support::{refuses, rows, run, tilescope};

const TILE: &str = "'(128,64):(64,1)' --dtype=f16";

#[track_caller]
fn json(line: &str) -> Value {
    let run = run(&format!("{line} --format=json"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{line}: {}", run.stderr))
}

/// The width, instructions, total and ways of the first access.
#[track_caller]
fn cost(line: &str) -> [i64; 4] {
    let access = &json(&format!("banks {line}"))["accesses"][0];
    ["width", "instructions", "total", "ways"].map(|key| access[key].as_i64().unwrap_or(-1))
}

/// Each candidate's change and layout.
#[track_caller]
fn candidates(line: &str) -> Vec<String> {
    let text = |it: &Value| {
        format!("{}: {}", it["change"].as_str().unwrap(), it["layout"].as_str().unwrap())
    };
    json(&format!("swizzle {line}"))["candidates"].as_array().unwrap().iter().map(text).collect()
}

/// A record is published figures, or what tests/hardware/banks.cu measured on a card.
#[test]
fn the_model_agrees_with_every_record() {
    let mut checked = 0;
    for file in std::fs::read_dir("tests/fixtures/banks").unwrap() {
        for row in rows(&std::fs::read_to_string(file.unwrap().path()).unwrap()) {
            let [name, arch, space, op, bytes, lanes, addresses, total, ..] = row[..] else {
                panic!("{row:?}")
            };
            let formula = if row.len() > 8 {
                let mut by_lane = [0; 32];
                for (lane, address) in
                    support::numbers(lanes).into_iter().zip(support::numbers(addresses))
                {
                    by_lane[lane as usize] = address;
                }
                format!("({})[l]", support::commas(&by_lane))
            } else {
                addresses.into()
            };
            let lanes = if lanes.contains("..") { lanes.into() } else { format!("({lanes})") };
            let (direction, wrapper) = match op {
                "load" => ("read", ""),
                "store" => ("write", ""),
                "ldmatrix" | "ldmatrix.trans" => ("read", "ldmatrix"),
                "stmatrix" => ("write", "stmatrix"),
                "cp.async" => ("write", "cp_async"),
                _ => panic!("{op}"),
            };
            let access = format!("--{direction}='{wrapper}(lanes({formula}, {bytes}, {lanes}))'");
            let (model, recorded) = (
                cost(&format!("--arch={arch} --space={space} {access}"))[2],
                total.parse().unwrap(),
            );
            assert!(
                model == recorded || (op == "cp.async" && model < recorded),
                "{name}: {model}, not {recorded}"
            );
            checked += 1;
        }
    }
    assert!(checked >= 83);
}

#[test]
fn tiled_copies_cost_what_their_partitions_do() {
    for row in rows(include_str!("fixtures/kernel-accesses.tsv")) {
        let [layout, dtype, direction, access, ..] = row[..] else { panic!("{row:?}") };
        let found = &json(&format!("banks '{layout}' --dtype={dtype} --{direction}='{access}'"))["accesses"]
            [0];
        assert_eq!(
            ["total", "excess", "ways"].map(|key| found[key].to_string()),
            row[4..],
            "{row:?}"
        );
    }
}

#[test]
fn each_kind_of_access_covers_the_tile() {
    assert_eq!(cost(&format!("{TILE} --read='rows(16)'")), [16, 32, 128, 1]);
    assert_eq!(cost(&format!("{TILE} --read='rows(16, 4)'")), [16, 32, 256, 2]);
    assert_eq!(cost(&format!("{TILE} --read='columns(4)'")), [4, 128, 4096, 32]);
    assert_eq!(cost(&format!("{TILE} --write=stmatrix")), [16, 32, 1024, 8]);
    assert_eq!(cost(&format!("{TILE} --read=SM80_16x8x16_F32F16F16F32_TN.A")), [4, 128, 1024, 8]);
    assert_eq!(cost(&format!("{TILE} --read='tv((32,8):(1,32), (32,8))'")), [16, 32, 1024, 8]);
    assert_eq!(
        cost(&format!("{TILE} --read='lanes((l % 16 + 16 * j, 8 * (l / 16)), 16, j=0..3)'")),
        [16, 4, 128, 8]
    );
    assert_eq!(cost(&format!("{TILE} --read='lanes((l // 8, l % 8 * 8), 16)'")), [16, 1, 4, 1]);
    assert_eq!(cost(&format!("{TILE} --read=ldmatrix --window=0..15,0..15")), [16, 1, 32, 8]);
    assert_eq!(cost("'(64,128):(1,64)' --dtype=f16 --read=ldmatrix"), [16, 32, 1024, 8]);
    assert_eq!(
        cost("'(64,128):(1,64)' --dtype=f16 --read='transposed(rows(16))'"),
        [16, 32, 128, 1]
    );
    assert_eq!(cost("'(8,64,3):(64,1,512)' --dtype=f16 --read=ldmatrix"), [16, 6, 192, 8]);
    assert_eq!(cost("256:1 --dtype=i4 --read='rows(4)'"), [4, 1, 1, 1]);
    assert_eq!(
        cost(&format!("{TILE} --arch=gfx942 --read=cdna3::v_mfma_f32_32x32x8_f16.A")),
        [8, 32, 2048, 16]
    );
}

#[test]
fn names_that_the_layout_binds_serve_the_accesses() {
    assert_eq!(cost("'constexpr int W = 8; float tile[32][32];' --read='rows(W)'"), [8, 16, 32, 1]);
}

#[test]
fn global_memory_counts_sectors() {
    let found = json("banks 'gmem_ptr[16b](0x7f00) o (64,64):(72,1)' --read='rows(16)'");
    assert_eq!((&found["space"], &found["accesses"][0]["total"]), (&"global".into(), &288.into()));
    assert_eq!(
        json("banks --space=global --read='lanes(8 * l, 4)'")["accesses"][0]["efficiency"],
        0.5
    );
}

#[test]
fn check_sets_the_exit_status() {
    let status = |line: &str| run(&format!("banks {line}")).status;
    assert_eq!(status(&format!("{TILE} --read=ldmatrix")), Some(0));
    assert_eq!(status(&format!("{TILE} --read=ldmatrix --check")), Some(1));
    assert_eq!(status(&format!("{TILE} --read=wgmma --check")), Some(1));
    assert_eq!(
        status(
            "'Sw<3,3,3> o (128,64):(64,1)' --dtype=f16 --read=ldmatrix --read=wgmma --write=tma --check"
        ),
        Some(0)
    );
}

#[test]
fn a_line_says_what_is_uncertain() {
    let notes = |line: &str| run(&format!("banks {line}")).stderr;
    let copy = "make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t>{}, (16,8):(8,1), (1,8))";
    assert!(notes(&format!("{TILE} --write='{copy}'")).contains("lower bound"));
    assert!(notes("--arch=gfx950 --read='lanes(4 * l, 4)'").contains("dispute"));
    assert!(notes(&format!("{TILE} --write=stmatrix")).contains("inferred"));
    assert!(
        notes("'(4,24):(24,1)' --dtype=f32 --read='rows(4, 16)'").contains("not wholly inside: 32")
    );
    // One source has these lanes meet, and the other those.
    assert_eq!(cost("--arch=gfx950 --read='lanes(128 * l, 4, (0,1))'")[3], 2);
    assert_eq!(cost("--arch=gfx950 --read='lanes(128 * l, 4, (0,32))'")[3], 2);
}

#[test]
fn impossible_accesses_are_refused() {
    refuses(
        "banks '(32,32):(33,1)' --dtype=f32 --read='rows(16)'",
        &["lane 8", "(1,0)", "aligned", "4 B"],
    );
    refuses(
        "banks '(32,32):(1,32)' --dtype=f32 --read='rows(8)'",
        &["lane 0", "contiguous", "4 B"],
    );
    refuses("banks '(12,64):(64,1)' --dtype=f16 --read=ldmatrix", &["whole matrices"]);
    refuses("banks '(32,32):(32,1)' --read='rows(4)'", &["--dtype"]);
    refuses(&format!("banks {TILE}"), &["--read"]);
    refuses(&format!("banks {TILE} --write=ldmatrix"), &["ldmatrix cannot write"]);
    refuses(&format!("banks {TILE} --read='rows(6)'"), &["6 bytes"]);
    refuses(&format!("banks {TILE} --read='rows(1)'"), &["16-bit elements"]);
    refuses(&format!("banks {TILE} --read=ldmatrix --arch=gfx942"), &["gfx942 has no ldmatrix"]);
    refuses(&format!("banks {TILE} --write=stmatrix --arch=sm_80"), &["sm_80 has no stmatrix"]);
    refuses(&format!("banks {TILE} --read=cdna3::v_mfma_f32_32x32x8_f16.A"), &["AMD", "--arch"]);
    refuses(
        &format!("banks {TILE} --read=SM80_16x8x16_F32F16F16F32_TN.A --arch=gfx1100"),
        &["NVIDIA"],
    );
    refuses(&format!("banks {TILE} --read=SM80_16x8x16_F32F16F16F32_TN"), &[".A"]);
    refuses("banks '(4096,4096):(4096,1)' --dtype=f16 --read=ldmatrix", &["2^22", "--window"]);
    refuses("banks --read='lanes(4 * l, 4, (0,32))'", &["below 32"]);
    refuses("banks --read='lanes(4 * l, 4, j=0..99999999999)'", &["4096"]);
}

#[test]
fn lanes_are_drawn_against_banks() {
    let line = "banks --read='lanes(64 * l, 16, 0..2)'";
    let picture = "\
\"0\",\"\",\"\",\"\",\"\",\"\",\"\",\"\"
\"\",\"\",\"\",\"\",\"64\",\"\",\"\",\"\"
\"128\",\"\",\"\",\"\",\"\",\"\",\"\",\"\"
";
    assert_eq!(tilescope(&format!("{line} --format=csv")), picture);
    for format in ["plain", "table", "svg", "html", "tikz"] {
        let picture = tilescope(&format!("{line} --view=banks --format={format}"));
        assert!(picture.contains("128") && picture.contains("28"), "{format}");
    }
}

#[test]
fn the_simplest_remedy_comes_first() {
    let accesses = "--dtype=f16 --write='rows(16)' --read=ldmatrix";
    assert_eq!(
        candidates(&format!("'(128,64):(64,1)' {accesses}"))[0],
        "hardware mode: Sw<3,3,3> o 0 o (128,64):(64,1)"
    );
    assert_eq!(
        candidates(&format!("'(48,80):(80,1)' {accesses}"))[0],
        "one swizzle: Sw<1,3,3> o 0 o (48,80):(80,1)"
    );
    assert_eq!(
        candidates(&format!("'Sw<1,3,3> o (8,64):(64,1)' {accesses}"))[0],
        "hardware mode: Sw<3,3,3> o 0 o (8,64):(64,1)"
    );
    assert_eq!(candidates(&format!("'(8,64):(72,1)' {accesses}"))[0], "no change: (8,64):(72,1)");
    assert_eq!(
        candidates("'(32,32):(32,1)' --dtype=f32 --write='rows(4)' --read='columns(4)'"),
        ["one swizzle: Sw<5,0,5> o 0 o (32,32):(32,1)", "padding: (32,32):(33,1)"]
    );
}

#[test]
fn a_descriptor_confines_the_search_to_hardware_modes() {
    let tile = "'(128,128):(128,1)' --dtype=f16 --write='rows(16)'";
    let wgmma = "--read='SM90_64x64x16_F32F16F16_SS<GMMA::Major::K,GMMA::Major::K>.A'";
    for option in ["--hardware-only", "--read=wgmma", wgmma] {
        assert_eq!(
            candidates(&format!("{tile} {option}"))[0],
            "hardware mode: Sw<3,3,3> o 0 o (128,(64,2)):(64,(1,8192))"
        );
    }
    let none = run("swizzle '(5,7):(7,1)' --dtype=f16 --write=tma");
    assert_eq!((none.status, none.stdout.starts_with("No tiling")), (Some(1), true));
}

#[test]
fn the_best_is_given_when_nothing_is_conflict_free() {
    // Vectors of 16 bytes leave a column of 4-byte words only 8 banks to use.
    let run = run("swizzle '(32,32):(32,1)' --dtype=f32 --write='rows(16)' --read='columns(4)'");
    assert_eq!(run.status, Some(1));
    assert!(
        run.stdout.starts_with("Nothing found is conflict-free. The best on nvidia: Sw<3,2,3>"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_descriptor_needs_an_aligned_buffer_and_a_gpu_with_its_mode() {
    let finding = |line: &str| run(&format!("banks {line}")).stdout;
    let on_elements = "'Sw<3,3,3> o (128,64):(64,1)' --dtype=f16 --write=tma";
    assert!(finding(&format!("{on_elements} --base=2048")).contains("legal, as 128-byte"));
    assert!(finding(&format!("{on_elements} --base=128")).contains("aligned to 1024 bytes"));
    let on_bytes = "'Sw<3,4,3> o smem_ptr[16b](unset) o (_64,_64):(_64,_1)' --write=tma";
    assert!(finding(&format!("{on_bytes} --base=128")).contains("legal, as 128-byte"));
    assert!(finding(&format!("{on_bytes} --base=16")).contains("aligned to 128 bytes"));
    let blackwell = "'Sw<2,3,2> o (32,32):(32,1)' --dtype=tf32 --write=tma";
    assert!(finding(&format!("{blackwell} --arch=sm_100")).contains("legal, as"));
    assert!(finding(&format!("{blackwell} --arch=sm_90")).contains("not legal"));
    assert!(finding(&format!("{TILE} --write=tma")).contains("legal, as a box with no swizzle"));
    assert!(finding("'(128,64):(72,1)' --dtype=f16 --write=tma").contains("not legal"));
    refuses(&format!("banks {TILE} --read=wgmma --arch=sm_100"), &["sm_100 has no wgmma"]);
}

#[test]
fn the_code_for_a_descriptor_has_its_swizzle_on_bytes() {
    let best = &json(&format!("swizzle {TILE} --write=tma --read=wgmma"))["candidates"][0];
    let [cpp, layout] = ["cpp", "layout"].map(|key| best[key].as_str().unwrap());
    assert!(cpp.contains("Swizzle<3,4,3>{}, smem_ptr_flag_bits<16>"), "{cpp}");
    assert_eq!(tilescope(&format!("compare '{cpp}' '{layout}'")), "equal\n");
}

#[test]
fn a_layout_that_breaks_a_vector_or_runs_backwards_is_mended() {
    let mended =
        candidates("'(128,64):(68,1)' --dtype=f16 --write=cp_async --read=ldmatrix.x4.trans");
    assert_eq!(
        mended,
        ["hardware mode: Sw<3,3,3> o 0 o (128,64):(64,1)", "padding: (128,64):(72,1)"]
    );
    let mended = candidates("'float tile[32][33];' --write='rows(16)' --window=0..31,0..31");
    assert_eq!(mended[0], "plain: (32,33):(36,1)");
    let mended = candidates("'(32,32):(-32,1)' --dtype=f32 --write='rows(4)' --read='columns(4)'");
    assert_eq!(mended[0], "one swizzle: Sw<5,0,5> o 0 o (32,32):(32,1)");
}

#[test]
fn broadcast_rows_idle_warps_and_printed_atoms() {
    assert_eq!(cost("'(32,64):(0,1)' --dtype=f16 --read=ldmatrix"), [16, 8, 32, 1]);
    assert_eq!(cost("'(4,8):(8,1)' --dtype=f32 --read='rows(4,256)' --arch=gfx942"), [4, 4, 8, 1]);
    let printed = "TiledCopy\n Tiler_MN: (_16,_64)\n TiledLayout_TV: ((_8,_16),_8):((_128,_1),_16)\nCopy_Atom\n ThrID: _1:_0\n \
                   ValLayoutSrc: (_1,_1):(_0,_0)\n ValLayoutDst: (_1,_1):(_0,_0)\n ValLayoutRef: (_1,_1):(_0,_0)\n ValueType: 16b";
    assert_eq!(cost(&format!("{TILE} --read='{printed}'")), [16, 32, 128, 1]);
}
