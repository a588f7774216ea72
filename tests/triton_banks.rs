//! Triton's tensors as accesses to shared memory.

use serde_json::Value;
use tilescope::Reader;
use tilescope::query::{self, TileSpec, TileUse};

use crate::support::{json, refuses, run};

#[test]
fn recorded_pairs_have_their_vector_and_ways() {
    let mut faults = Vec::new();
    for line in include_str!("fixtures/triton-conflicts.jsonl").lines().skip(1) {
        let row: Value = serde_json::from_str(line).unwrap();
        let tensor = [row["tensor"].as_str().unwrap()];
        let (layout, arch) = (row["shared"].as_str(), "sm_90".parse().unwrap());
        let spec =
            TileSpec { layout, reads: &tensor, writes: &tensor, arch, ..TileSpec::default() };
        let report = TileUse::read(&spec, &Reader::new()).and_then(|tile| query::banks(&tile));
        for access in report.unwrap_or_else(|error| panic!("{line}: {error}")).accesses {
            if (Some(access.width), access.ways) != (row["bytes"].as_i64(), row["ways"].as_i64()) {
                faults.push(format!(
                    "{}: {} B, {:?}: {line}",
                    access.access, access.width, access.ways
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The width, the instructions and the ways of a command's first access.
fn cost(line: &str) -> [i64; 3] {
    let access = &json(&format!("banks {line}"))["accesses"][0];
    ["width", "instructions", "ways"].map(|key| access[key].as_i64().unwrap())
}

const DOWN: &str = "gl.BlockedLayout([1, 8], [32, 1], [1, 1], [1, 0])";

#[test]
fn padding_moves_the_banks_and_can_narrow_the_vector() {
    for (pad, wanted) in [(8, [16, 8, 1]), (4, [8, 16, 1]), (1, [2, 64, 2]), (64, [16, 8, 8])] {
        let tile =
            format!("gl.PaddedSharedLayout.with_identity_for([[64, {pad}]], [32, 64], [1, 0])");
        let found = cost(&format!("'{tile}' --dtype=f16 --read='{DOWN}'"));
        assert_eq!(found, wanted, "{pad}");
    }
}

#[test]
fn on_amd_a_tensor_costs_what_its_lanes_do() {
    for (arch, lanes) in [("gfx90a", 64), ("gfx942", 64), ("gfx950", 64), ("gfx1100", 32)] {
        for (stride, bytes) in [(64, 16), (80, 16), (68, 8), (66, 4)] {
            let tile = format!("'(64,64):({stride},1)' --dtype=f16 --arch={arch}");
            let down = format!("gl.BlockedLayout([1, 8], [{lanes}, 1], [1, 1], [1, 0])");
            for way in ["read", "write"] {
                let by_hand = cost(&format!("{tile} --{way}='columns({bytes})'"));
                assert_eq!(cost(&format!("{tile} --{way}='{down}'")), by_hand, "{tile}");
            }
        }
    }
}

#[test]
fn registers_are_taken_in_any_order_and_repeats_once() {
    let lanes = "[[1,0],[2,0],[4,0],[8,0],[16,0]]";
    let tensor = format!(
        "gl.DistributedLinearLayout([[0,4],[0,0],[0,8],[0,1],[0,2]], {lanes}, [], [], [32,16])"
    );
    assert_eq!(cost(&format!("'(32,16):(16,1)' --dtype=f16 --read='{tensor}'")), [16, 2, 2]);
    let turned = cost(&format!("'(64,32):(1,64)' --dtype=f16 --read='transposed({DOWN})'"));
    assert_eq!(turned, [16, 8, 8]);
    assert_eq!(cost(&format!("'(32,64):(64,1)' --dtype=f16 --write='cp_async({DOWN})'")), turned);
}

#[test]
fn a_dump_names_the_tile_and_its_accesses() {
    for access in ["%x", "#blocked", "cp_async(%x)", "transposed(transposed(%x))"] {
        let line = format!("--source=docs/tile.ttgir %buffer --write='{access}'");
        assert_eq!(cost(&line), [16, 16, 1], "{access}");
    }
}

#[test]
fn a_call_round_a_type_takes_effect() {
    let banks = |access: &str| {
        format!(
            "'gl.SwizzledSharedLayout(1,1,1,[1,0])' --extent=64,64 --source=docs/tile.ttgir --write='{access}'"
        )
    };
    for tensor in ["%x", "tensor<64x64xf16, #blocked>"] {
        assert_eq!(cost(&banks(&format!("transposed({tensor})"))), [2, 128, 8]);
        for name in ["cp_async", "cp.async"] {
            let line = format!("banks {}", banks(&format!("{name}({tensor})")));
            assert!(run(&line).stderr.contains("cp.async is counted as a store"), "{line}");
        }
        refuses(&format!("banks {}", banks(&format!("stmatrix({tensor})"))), &["no argument"]);
        refuses(&format!("banks {}", banks(&format!("unknown({tensor})"))), &["unknown"]);
    }
}

#[test]
fn a_type_gives_a_gluon_tile_its_shape_and_elements() {
    let line = "'gl.SwizzledSharedLayout(1,1,1,[1,0])' --source=docs/tile.ttgir --read=%a";
    assert_eq!(cost(line), [4, 128, 8]);
}

#[test]
fn a_vector_that_only_the_compiler_may_find_is_noted() {
    let line = "banks 'gl.SwizzledSharedLayout(4, 8, 2, [0, 1])' --extent=64,64 --dtype=f16 \
                --read='gl.BlockedLayout([16, 1], [4, 8], [1, 1], [0, 1])'";
    assert_eq!(cost(&line[6..])[0], 8);
    assert!(run(line).stderr.contains("into ones of 16 bytes"));
}

#[test]
fn a_tensor_must_fit_the_tile_and_the_gpu() {
    let tensor = "tensor<32x64xf16, #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [1, 1], order = [1, 0]}>>";
    let banks = |rest: &str| format!("banks --read='{tensor}' {rest}");
    assert_eq!(cost(&format!("'(64,64):(64,1)' --window=32..63 --read='{tensor}'")), [16, 8, 8]);
    refuses(&banks("'(64,64):(64,1)'"), &["(32,64)", "(64,64)", "--window"]);
    refuses(&banks("'(32,64):(64,1)' --dtype=f32"), &["16-bit", "32-bit"]);
    refuses(&banks("'(32,64):(64,1)' --arch=gfx942"), &["32 lanes", "gfx942", "--arch"]);
    refuses(&banks(&format!("'{tensor}'")), &["a layout over threads goes in --read"]);
    refuses(
        "banks 'gl.SwizzledSharedLayout(1,1,1,[1,0],[[1,0]])' --extent=64,64 --dtype=f16 \
         --read='gl.BlockedLayout([1,8],[32,1],[1,1],[1,0],[[0,1]])'",
        &["CTA"],
    );
    refuses(
        "banks '(8,8):(8,1)' --dtype=f16 --read='gl.SwizzledSharedLayout(1,1,1,[1,0])'",
        &["a layout over threads", "shared memory"],
    );
}
