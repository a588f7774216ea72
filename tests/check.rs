//! `check` on small dumps.

use serde_json::{Value, json};
use tilescope::query::{self, CheckReport, CheckSpec};

use crate::support::{command, finish, json, refuses, run};

const ALIASES: &str = "\
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#down = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], order = [0, 1]}>
#wave = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#turned = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
#odd = #ttg.swizzled_shared<{vec = 4, perPhase = 1, maxPhase = 4, order = [1, 0]}>
#nv = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#smem = #ttg.shared_memory";

const PLAIN: &str = "!ttg.memdesc<32x32xf32, #plain, #smem>";
const SLICE: &str = "!ttg.memdesc<32x32xf32, #plain, #smem, mutable, 32x64>";

fn dump(target: &str, body: &str) -> String {
    format!(
        "{ALIASES}\nmodule attributes {{\"ttg.num-warps\" = 4 : i32, ttg.target = \"{target}\"}} {{\ntt.func public @one() {{\n{body}\ntt.return\n}}\n}}\n"
    )
}

fn check(text: &str) -> Result<CheckReport, tilescope::Error> {
    query::check(&CheckSpec { file: "own.ttgir", text, ..Default::default() })
}

fn accesses(target: &str, body: &str) -> Value {
    serde_json::to_value(&check(&dump(target, body)).unwrap().kernels[0].accesses).unwrap()
}

/// One key of each access.
fn each(accesses: &Value, key: &str) -> Value {
    accesses.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[track_caller]
fn assert_unknown(body: &str, cause: &str) {
    let report = check(&dump("cuda:90", body)).unwrap();
    let (first, text) = (&report.kernels[0].accesses[0], report.to_string());
    assert!(first.unknown.as_ref().is_some_and(|it| it.to_string().contains(cause)), "{text}");
    assert!(first.ways.is_none() && !report.is_clean() && !text.contains("No bank conflicts"));
}

#[test]
fn the_worst_comes_first_and_costs_what_banks_says() {
    let found = json("check docs/scores.ttgir");
    let kernel = &found["kernels"][0];
    let facts = ["name", "arch", "block", "exact"].map(|key| &kernel[key]);
    assert_eq!(json!(facts), json!(["scores", "sm_90", [128, 1, 1], true]));
    assert_eq!(each(&kernel["accesses"], "line"), json!([13, 11, 12, 14]));
    assert_eq!(each(&kernel["accesses"], "direction"), json!(["read", "write", "write", "read"]));
    assert_eq!(each(&kernel["accesses"], "may_use"), json!(["ldmatrix", null, null, null]));
    assert_eq!(kernel["conversions"][0]["triton"], "shared");
    let alone = json("banks --source=docs/scores.ttgir %qs --read=%a --arch=sm_90");
    for key in ["width", "ways", "total", "excess"] {
        assert_eq!(kernel["accesses"][0][key], alone["accesses"][0][key], "{key}");
    }
    assert_eq!(run("check docs/scores.ttgir").status, Some(1));
}

#[test]
fn a_real_kernel_is_known_throughout() {
    let line = "check tests/fixtures/attention_sm90.ttgir";
    let kernel = &json(line)["kernels"][0];
    assert_eq!(each(&kernel["accesses"], "ways"), json!(vec![1; 8]));
    assert_eq!(each(&kernel["conversions"], "triton"), json!(["shared", "free"]));
    assert_eq!((run(line).status, &kernel["exact"]), (Some(0), &json!(false)));
}

#[test]
fn views_are_followed() {
    let found = accesses(
        "cuda:80",
        &format!(
            "%one = ttg.memdesc_index %all[%i] : !ttg.memdesc<2x32x64xf32, #plain, #smem, mutable> -> !ttg.memdesc<32x64xf32, #plain, #smem, mutable>
             %half = ttg.memdesc_subslice %one[0, 32] : !ttg.memdesc<32x64xf32, #plain, #smem, mutable> -> {SLICE}
             %turned = ttg.memdesc_trans %half {{order = array<i32: 1, 0>}} : {SLICE} -> !ttg.memdesc<32x32xf32, #turned, #smem, mutable, 64x32>
             %x = ttg.local_load %half : {SLICE} -> tensor<32x32xf32, #down>
             %y = ttg.local_load %turned : !ttg.memdesc<32x32xf32, #turned, #smem, mutable, 64x32> -> tensor<32x32xf32, #rows>"
        ),
    );
    assert_eq!(each(&found, "ways"), json!([32, 8]));
    let first = |index: usize| &found[index]["worst"]["lanes"][0]["coordinate"];
    assert_eq!([first(0), first(1)], [&json!([0, 32]), &json!([32, 0])]);
    assert_eq!((&found[0]["file"], &found[0]["line"]), (&json!("own.ttgir"), &json!(15)));
}

#[test]
fn what_has_no_rule_is_unknown() {
    let load = |from: &str| format!("%x = ttg.local_load %m : {from} -> tensor<32x32xf32, #rows>");
    let cut = |at| {
        format!(
            "%m = ttg.memdesc_subslice %w[0, {at}] : !ttg.memdesc<32x64xf32, #plain, #smem, mutable> -> {SLICE}"
        )
    };
    let gather = format!(
        "%x = ttg.local_gather %m[%i] : {PLAIN}, tensor<32x32xi32, #rows> -> tensor<32x32xf32, #rows>"
    );
    assert_unknown(&format!("{}\n{gather}", load(PLAIN)), "ttg.local_gather");
    assert_unknown(&format!("later.store %m : {PLAIN}"), "later.store");
    assert_unknown(&load(SLICE), "cannot follow");
    assert_unknown(&format!("{}\n{}", cut("%at"), load(SLICE)), "cannot follow");
    assert_unknown(&format!("{}\n{}", cut("48"), load(SLICE)), "within the allocation");
    let carried =
        format!("%r = scf.for %i = %a to %b step %c iter_args(%m = %n) -> ({SLICE}) : i32 {{");
    assert_unknown(&format!("{}\n{carried}\n{}\n}}", cut("32"), load(SLICE)), "cannot follow");
    assert_unknown(&load("!ttg.memdesc<32x32xf32, #ttg.later_shared<{}>, #smem>"), "later_shared");
    assert_unknown(&load("!ttg.memdesc<32x64xf32, #plain, #smem>"), "(32,64)");
    assert_unknown(
        &format!("%x = ttg.local_load %m : {PLAIN} -> tensor<32x32xf32, #wave>"),
        "64 lanes",
    );
    let old = "%m = ttg.memdesc_subview %w[%a, %b] : !ttg.memdesc<32x64xf32, #plain, #smem>";
    assert_unknown(&format!("{old} -> {PLAIN}"), "memdesc_subview");
}

#[test]
fn barriers_and_empty_allocations_are_no_accesses() {
    let body = format!(
        "%m = ttg.local_alloc : () -> {PLAIN}\nttng.wait_barrier %b, %p : !ttg.memdesc<1xi64, #one, #smem>\nttg.local_dealloc %m : {PLAIN}"
    );
    assert_eq!(accesses("cuda:90", &body), json!([]));
}

#[test]
fn a_copy_is_no_wider_than_its_contiguity() {
    let copy = |target, layout, attributes| {
        let body = format!(
            "%t = ttg.async_copy_global_to_local %p, %m {attributes} : tensor<32x32x!tt.ptr<f32>, {layout}> -> <32x32xf32, #plain, #smem, mutable>"
        );
        json!(["width", "executed", "ways"].map(|key| accesses(target, &body)[0][key].clone()))
    };
    assert_eq!(copy("cuda:80", "#rows", ""), json!([16, 8, 1]));
    assert_eq!(copy("cuda:80", "#rows", "{contiguity = 2 : i32}"), json!([8, 16, 2]));
    assert_eq!(copy("cuda:80", "#rows", "{contiguity = 1 : i32}"), json!([4, 32, 4]));
    assert_eq!(copy("hip:gfx950", "#wave", "{contiguity = 4 : i32}"), json!([16, 4, 1]));
}

#[test]
fn descriptors_are_judged() {
    let tile = |layout| format!("!ttg.memdesc<64x64xf16, {layout}, #smem>");
    let (good, bad) = (tile("#nv"), tile("#odd"));
    let dot =
        format!("%c = ttng.warp_group_dot %a, %b, %z : {good} * {bad} -> tensor<64x64xf32, #mma>");
    let found = accesses("cuda:90", &dot);
    assert_eq!(
        [each(&found, "operand"), each(&found, "legal")],
        [json!(["B", "A"]), json!([false, true])]
    );
    assert!(!check(&dump("cuda:90", &dot)).unwrap().is_clean());

    let sum = "!ttg.memdesc<64x64xf32, #tmem, #ttng.tensor_memory, mutable>";
    let found = accesses(
        "cuda:100",
        &format!("ttng.tc_gen5_mma %a, %b, %c, %u, %p : {good}, {good}, {sum}"),
    );
    assert_eq!(each(&found, "major"), json!(["K", "MN"]));

    let store = |tile| {
        format!(
            "ttng.async_tma_copy_local_to_global %d[%i, %j] %m : !tt.tensordesc<64x64xf16, #nv>, {tile}"
        )
    };
    let found = accesses("cuda:90", &[store(&good), store(&bad)].join("\n"));
    assert_eq!(each(&found, "mode"), json!([null, "128B"]));
}

#[test]
fn a_slice_for_a_descriptor_must_be_whole_blocks() {
    let part = "!ttg.memdesc<64x32xf16, #nv, #smem, 64x64>";
    let body = |at| {
        format!(
            "%a = ttg.memdesc_subslice %w[0, {at}] : !ttg.memdesc<64x64xf16, #nv, #smem> -> {part}
             %c = ttng.warp_group_dot %a, %b, %z : {part} * !ttg.memdesc<32x64xf16, #nv, #smem> -> tensor<64x64xf32, #mma>"
        )
    };
    for at in [0, 32] {
        assert_eq!(each(&accesses("cuda:90", &body(at)), "legal"), json!([true, true]));
    }
    assert_unknown(&body(8), "partway");
}

#[test]
fn the_line_is_the_innermost_outside_the_library() {
    let place = r#"callsite("/env/triton/language/standard.py":5:1 at callsite("own.py":7:2 at "own.py":30:2))"#;
    let body = format!("%x = ttg.local_load %m : {PLAIN} -> tensor<32x32xf32, #rows> loc({place})");
    assert_eq!(each(&accesses("cuda:90", &body), "line"), json!([7]));
}

#[test]
fn kernels_are_picked_by_name() {
    let body = format!(
        "%x = ttg.local_load %m : {PLAIN} -> tensor<32x32xf32, #down>\ntt.return\n}}\ntt.func @two() {{"
    );
    let run = |options| {
        finish(&mut command(&format!("check - {options}")), dump("cuda:90", &body).as_bytes())
    };
    assert_eq!(["", "--kernel=on", "--kernel=two"].map(|it| run(it).status), [1, 1, 0].map(Some));
    assert!(run("").stdout.ends_with("1 of 2.\n"));
    assert!(run("--kernel=three").stderr.contains("--kernel=three matches none of: one, two"));
}

#[test]
fn what_is_not_one_whole_dump_is_refused() {
    let (whole, refusal) = (dump("cuda:90", ""), |text: &str| check(text).unwrap_err().to_string());
    assert!(refusal(&whole[..whole.len() - 3]).contains("cut short"));
    assert!(
        refusal(&format!("{whole}{}", whole.replace("vec = 4", "vec = 8")))
            .contains("`#odd` twice")
    );
    assert!(refusal(&dump("hip:gfx9999", "")).contains("hip:gfx9999"));
    refuses("check README.md", &["README.md is not a TTGIR dump"]);
    refuses("check missing.ttgir", &["cannot read missing.ttgir"]);
    refuses("check", &["expected one file"]);
}

#[test]
fn a_mangled_dump_is_answered_or_refused() {
    const WORDS: [&str; 10] =
        ["", "0", "1", "3", "-1", "4096", "9223372036854775807", "%m", "#nv", "f64"];
    let body = format!(
        "%m = ttg.memdesc_subslice %w[0, 32] : !ttg.memdesc<32x64xf32, #plain, #smem, mutable> -> {SLICE}
         %t = ttg.async_copy_global_to_local %p, %m {{contiguity = 2 : i32}} : tensor<32x32x!tt.ptr<f32>, #rows> -> {SLICE}
         %x = ttg.local_load %m : {SLICE} -> tensor<32x32xf32, #down>
         %y = ttg.convert_layout %x : tensor<32x32xf32, #down> -> tensor<32x32xf32, #rows>
         %c = ttng.warp_group_dot %m, %m, %z : {SLICE} * {SLICE} -> tensor<32x32xf32, #mma>"
    );
    let (whole, mut rng) = (dump("cuda:90", &body), fastrand::Rng::with_seed(17));
    let cases = std::env::var("FUZZ").map_or(100, |it| it.parse().unwrap());
    for _ in 0..cases {
        let mut text = whole.clone();
        for _ in 0..rng.usize(1..4) {
            let from = rng.usize(0..text.len());
            let Some(start) = text[from..].find(char::is_numeric).map(|it| from + it) else {
                continue;
            };
            let end = start + rng.usize(1..3);
            text.replace_range(start..end, WORDS[rng.usize(0..WORDS.len())]);
        }
        _ = check(&text).map(|report| (report.to_string(), query::json(&report)));
    }
}
