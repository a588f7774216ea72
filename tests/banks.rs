//! `banks` and `swizzle`, as users run them.

use crate::support::{json, refuses, rows, run, tilescope};
use serde_json::Value;

const TILE: &str = "'(128,64):(64,1)' --dtype=f16";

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
                for (lane, address) in crate::support::numbers(lanes)
                    .into_iter()
                    .zip(crate::support::numbers(addresses))
                {
                    by_lane[lane as usize] = address;
                }
                format!("({})[l]", crate::support::commas(&by_lane))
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
        let picture =
            tilescope(&format!("{} --view=banks --format={format}", line.replace("64", "54336")));
        assert!(picture.contains("54336") && picture.contains("108672"), "{format}");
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

#[test]
fn a_pointer_says_which_memory_it_is_to() {
    let space =
        |tensor: &str| json(&format!("banks '{tensor}' --read='columns(4)'"))["space"].clone();
    let tensor = |pointer: &str| {
        format!("make_tensor({pointer}, Layout<Shape<_32,_32>,Stride<_32,_1>>{{}})")
    };
    assert_eq!(space(&tensor("make_smem_ptr<float>(tile_from_gmem)")), "shared");
    assert_eq!(space(&tensor("cute::make_gmem_ptr<float>(smem_tile)")), "global");
    assert_eq!(space("Tensor<ViewEngine<gmem_ptr<float*>>, Layout<Shape<_32,_32>>>"), "global");
    assert_eq!(space("tensor<ptr<f32, gmem> o (32,32):(32,1)>"), "global");
    assert_eq!(space("from_gmem: smem_ptr[32b](0x400) o (_32,_32):(_32,_1)"), "shared");
    refuses(
        "banks 'tmem_[32b](0x0000.0000) o (_128,_64):(_65536,_1)' --read='rows(4)'",
        &["tensor memory"],
    );
    refuses("banks 'tensor<ptr<f32, rmem> o (4,8):(1,4)>' --read='rows(4)'", &["registers"]);
}

#[test]
fn an_atom_states_its_gpus() {
    let on =
        |atom: &str, arch: &str| run(&format!("banks {TILE} --read='{atom}' --arch={arch}")).status;
    let copy =
        "make_tiled_copy(Copy_Atom<SM100_SU4_DU8x16_x1_LDSM_N, half_t>{}, (8,4):(4,1), (1,2))";
    for (atom, has, lacks) in [
        ("SM90_64x64x16_F32F16F16_RS.A", "sm_90a", "sm_70"),
        ("SM90_64x64x16_F32F16F16_RS.C", "nvidia", "sm_100"),
        ("SM80_16x8x16_F32F16F16F32_TN.B", "sm_101a", "sm_75"),
        ("make_tiled_mma(SM120_16x8x32_TN<>, (2,2)).C", "compute_121", "sm_100"),
        ("v_mfma_f32_16x16x16_f16.A", "gfx942:xnack-", "gfx90a"),
        ("v_wmma_i32_16x16x32_iu4.C", "gfx1201", "gfx1100"),
        (copy, "sm_100", "sm_90"),
    ] {
        assert_eq!([on(atom, has), on(atom, lacks)], [Some(0), Some(2)], "{atom}");
    }
    // An atom that no access uses has no say.
    assert_eq!(on("using M = SM80_16x8x16_F32F16F16F32_TN; rows(4)", "gfx942"), Some(0));
}

#[test]
fn a_users_atom_is_what_it_says_and_not_what_it_looks_like() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let definitions = "
layout Dot{K} = mma(shape = (1,1,K), threads = 1:0, bits = (16,16,32), A = (1,K):(0,1), B = (1,K):(0,1), C = (1,1):(0,0))
layout Wide = mma(shape = (64,8,16), threads = 1:0, bits = (16,16,32), A = (1,1024):(0,1), B = (1,128):(0,1),
                  C = (1,512):(0,1), instruction = tcgen05, major = (Major::MN, _), vendor = nvidia)
layout Shuffle = copy(threads = 32:1, S = (32,32):(32,1), D = ((2,16),32):((512,32),1), reference = (32,32):(32,1))";
    std::fs::write(file.path(), definitions).unwrap();
    let line =
        |access: &str| format!("{TILE} --layouts={} --read='{access}'", file.path().display());
    assert_eq!(cost(&line("Dot32.A")), [16, 1024, 1024, 1]);
    assert!(tilescope(&format!("banks {}", line("Wide.A"))).contains("reads the operand MN-major"));
    refuses(&format!("banks {} --arch=gfx942", line("Wide.A")), &["NVIDIA"]);
    let shuffle = line("make_tiled_copy(Copy_Atom<Shuffle, half_t>{}, (1,32), (1,2))");
    refuses(&format!("banks {shuffle}"), &["instruction ="]);
}

#[test]
fn a_copy_touches_every_element_of_the_tile() {
    let atom = "Copy_Atom<UniversalCopy<uint32_t>, half_t>";
    let gaps = format!(
        "make_tiled_copy_impl({atom}, ((4,8,2,4),(2,2,2)):((64,1,16,256),(32,8,1024)), (32:1,(8,4,2):(1,32,8)))"
    );
    for (tile, copy, elements) in [
        ("(64,128):(128,1)", gaps.clone(), 64 * 128),
        ("(64,256,3):(256,1,16384)", gaps.clone(), 64 * 256 * 3),
        ("(64,128):(128,1)", format!("make_tiled_copy_D({atom}, {gaps})"), 64 * 128),
        ("(8,16,4,2):(16,1,128,512)", format!("make_tiled_copy({atom}, (2,4,2,2), (1,2))"), 1024),
        ("(8,4,16):(64,16,1)", format!("make_tiled_copy({atom}, (2,2,8), (1,1,2))"), 512),
        ("(8,4,16):(64,16,1)", "tv((32,2):(1,32), (4,4,4))".into(), 512),
        ("1024:1", format!("make_tiled_copy({atom}, 64, 2)"), 1024),
    ] {
        let line = format!("banks '{tile}' --dtype=f16 --write='{copy}'");
        let [width, instructions, ..] = cost(&line[6..]);
        assert_eq!(instructions * 32 * width, elements * 2, "{line}");
        assert_eq!(run(&line).stderr, "", "{line}");
    }
    refuses(
        &format!("banks {TILE} --write='make_tiled_copy({atom}, (2,4,4), (1,2))'"),
        &["more axes"],
    );
}

#[test]
fn fewer_matrices_take_more_instructions() {
    for (count, instructions) in [("x1", 128), ("x2", 64), ("x4", 32)] {
        let spelt = format!("ldmatrix.sync.aligned.m8n8.{count}.trans.shared::cta.b16");
        assert_eq!(cost(&format!("{TILE} --read={spelt}")), [16, instructions, 1024, 8]);
        assert_eq!(cost(&format!("{TILE} --write=stmatrix.{count}")), [16, instructions, 1024, 8]);
    }
    assert_eq!(cost("--read='ldmatrix.x2(lanes(128 * l, 16))'"), [16, 1, 16, 8]);
}

#[test]
fn an_instruction_has_a_rule_or_is_refused_by_name() {
    assert_eq!(cost("--arch=gfx942 --write='lanes(16 * l, 12)'"), [12, 1, 8, 1]);
    assert_eq!(cost(&format!("{TILE} --write=cp.async.cg.shared::cta.global")), [16, 32, 128, 1]);
    for access in [
        "ds_read2",
        "ds_read2_b64(rows(8))",
        "ds_read_tr",
        "ds_read_b64_tr_b16",
        "ldmatrix.m16n16.b8",
    ] {
        refuses(
            &format!("banks {TILE} --read='{access}'"),
            &["no rule", access.split('(').next().unwrap()],
        );
    }
    refuses(&format!("banks {TILE} --read=ds_read_b128"), &["rows(BYTES)"]);
    assert_eq!(cost("--read='lanes(4 * l + 128 * j, 4, j=0..4095)'"), [4, 4096, 4096, 1]);
}

#[test]
fn the_unit_of_a_swizzle_is_asked_for_when_an_atom_gives_the_width() {
    let tile = "'S<3,4,3> o 0 o (64,64):(64,1)'";
    let copy = "--write='make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, half_t>{}, (8,4):(1,8), (1,8))'";
    refuses(&format!("banks {tile} {copy}"), &["--swizzle-unit"]);
    refuses(&format!("swizzle {tile} --read=SM90_64x64x16_F32F16F16_SS.A"), &["--swizzle-unit"]);
    assert_eq!(cost(&format!("{tile} {copy} --swizzle-unit=bytes"))[3], 1);
    assert_eq!(cost(&format!("{tile} {copy} --swizzle-unit=elements"))[3], 2);
}

#[test]
fn no_cure_outgrows_its_array_in_silence() {
    let accesses = "--write='rows(2)' --read='columns(2)'";
    let found = json(&format!("swizzle '__shared__ half tile[8][18];' {accesses}"));
    for candidate in found["candidates"].as_array().unwrap() {
        let chain: tilescope::Chain = candidate["layout"].as_str().unwrap().parse().unwrap();
        assert!(chain.cosize().unwrap() <= chain.inner().cosize(), "{chain}");
    }
    let text = run(&format!("swizzle 'Sw<1,4,3> o (8,18):(18,1)' --dtype=f16 {accesses}")).stdout;
    assert!(
        text.contains("reaches index 159, past the 144 elements") && !text.contains("no change"),
        "{text}"
    );
    let text = tilescope("swizzle 'float tile[32][32];' --write='rows(4)' --read='columns(4)'");
    assert!(
        text.contains("(32,32):(33,1) needs more memory: the buffer must grow by 124 bytes."),
        "{text}"
    );
}

#[test]
fn an_array_lies_where_its_declaration_says() {
    let line = |words| format!("banks '{words} float t[32][32];' --read='columns(4)'");
    assert!(tilescope(&line("__device__")).contains("global memory"));
    assert!(tilescope(&line("__shared__ __device__")).contains("shared memory"));
    assert!(tilescope(&line("__device__ int n = 1;")).contains("shared memory"));
    refuses(&line("__constant__"), &["constant memory"]);
}
