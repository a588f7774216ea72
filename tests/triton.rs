//! Triton's and Gluon's layouts, as users paste them and ask about them.

use crate::support::{json, refuses, run, tilescope};
use serde_json::json;
use tilescope::Reader;
use tilescope::layout::Bases;
use tilescope::notation::Dump;

const KEYS: &str =
    "sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [2, 1], order = [1, 0]";
const ATTENTION: &str = "tests/fixtures/attention_sm90.ttgir";

/// Its second warp basis mixes two bits, so a thread's part and a register's do not add.
const MIXED: &str = "gl.DistributedLinearLayout([[0, 1]], [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]], [[8, 1], [1, 1]], [], [16, 8])";

#[track_caller]
fn bases(text: &str, shape: &[i64]) -> Bases {
    let reading = Reader::new().extent(shape.to_vec()).layout(text);
    reading.unwrap_or_else(|error| panic!("{text}: {error}")).triton.unwrap().bases.clone()
}

#[test]
fn older_spellings_and_pastes_mean_what_the_plain_ones_do() {
    let blocked = format!("#ttg.blocked<{{{KEYS}}}>");
    let split = format!("#ttg.blocked<{{{KEYS}, CGALayout = [[0, 1], [1, 0], [0, 0]]}}>");
    let swizzled = "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [0, 1]}>";
    let mfma = "gl.amd.AMDMFMALayout(3, [32, 32, 8], True, [2, 2])";
    let wmma = "gl.amd.AMDWMMALayout(1, False, [[0, 1], [1, 0]])";
    let padded = "gl.PaddedSharedLayout.with_identity_for([[64, 8]], [64, 64], [0, 1])";
    let pairs = [
        (format!("tensor<64x64xf16, #triton_gpu.blocked<{{{KEYS}}}>>"), &*blocked),
        (format!("#b = {blocked}\n#loc = loc(\"a.py\":1:1)\ntensor<64x64x!tt.ptr<f16, 1>, #b>"), &blocked),
        (format!("```mlir\n#b = #ttg.blocked<{{\n  {KEYS}\n}}>\n```"), &blocked),
        (format!("error: 'tt.store' op failed for 'tensor<64x64xi1, {blocked}>'"), &blocked),
        (format!("#b = {blocked}\ntt.store %p, %x : tensor<64x64x!tt.ptr<f16>, #b> loc(#loc3)"), &blocked),
        ("W: gl.constexpr = 8 // 4\nx: gl.constexpr = gl.BlockedLayout([1, 4], [4, 8], [W, 1], [1, 0])".into(), &blocked),
        (format!("#ttg.blocked<{{{KEYS}, CTAsPerCGA = [4, 2], CTASplitNum = [2, 2], CTAOrder = [1, 0]}}>"), &split),
        ("ttgl.BlockedLayout([1, 4], [4, 8], [2, 1], [1, 0], [4, 2], [2, 2], [1, 0])".into(), &split),
        ("!tt.memdesc<2x64x64xf16, #triton_gpu.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [0, 1], hasLeadingOffset = false}>>".into(), swizzled),
        (format!("#s = {swizzled}\n-> <64x64xf16, #s, #smem, mutable>"), swizzled),
        (format!("!tt.tensordesc<tensor<64x64xf16, {swizzled}>>"), swizzled),
        ("#triton_gpu.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [0, 1], hasLeadingOffset = true}>".into(), "NVMMASharedLayout(64, 16, transposed=True)"),
        ("gl.NVMMASharedLayout.get_default_for([64, 64], gl.float8e4nv)".into(), "NVMMASharedLayout(64, 8)"),
        ("#ttg.amd_mfma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [32, 32], isTransposed = true}>".into(), mfma),
        ("#triton_gpu.amd_wmma<{warpsPerCTA = [2, 2]}>".into(), wmma),
        ("gl.amd.AMDWMMALayout(1, False, [2, 2], [16, 16, 16])".into(), wmma),
        ("gl.PaddedSharedLayout([[64, 8]], [0, 1])".into(), padded),
        ("#ttg.padded_shared<[64:+8] {order = [0, 1], shape = [64, 64]}>".into(), padded),
        ("!ttg.memdesc<64x64xf16, #ttng.tensor_memory_encoding<blockM = 64, blockN = 64, unpacked = true>>".into(), "gl.nvidia.blackwell.TensorMemoryLayout((64, 64), 2)"),
    ];
    for (text, plain) in pairs {
        assert_eq!(bases(&text, &[64, 64]), bases(plain, &[64, 64]), "{text}");
    }
}

#[test]
fn a_printout_may_have_its_axes_in_any_order() {
    let printed = "The layout is:\n - register=1 -> (1, 0)\n - lane=1 -> (0, 1)\n   lane=2 -> (0, 2)\n - warp is a size 1 dimension\nwhere out dims are: [dim1 (size 2), dim0 (size 4)]";
    let wanted = json!({"register": [[0, 1]], "lane": [[1, 0], [2, 0]], "warp": [], "block": []});
    assert_eq!(json(&format!("info '{printed}'"))["bases"], wanted);
    refuses(&format!("'{}'", printed.replace("lane=2", "lane=4")), &["lane=2"]);
    refuses(&format!("'{}'", printed.replace("dim1", "offset")), &["no dim1"]);
}

#[test]
fn a_mistake_names_its_key() {
    let changes = [
        ("[1, 4]", "[1, 3]", "`sizePerThread` takes powers of two"),
        ("[4, 8]", "[32]", "`threadsPerWarp` must have 2 numbers"),
        ("[2, 1]", "2", "`warpsPerCTA` must be a list"),
        ("[2, 1]", "[2, ?]", "in `warpsPerCTA`"),
        ("[1, 0]", "[1, 1]", "`order` must name each axis"),
        (", order = [1, 0]", "", "`order` is missing"),
        ("order", "ordre", "`ordre`"),
        ("order", "warpsPerCTA", "`warpsPerCTA`"),
        ("[1, 0]", "[1, 0], CGALayout = [[1]]", "`CGALayout`"),
    ];
    for (from, to, message) in changes {
        refuses(
            &format!("'tensor<8x8xf16, #ttg.blocked<{{{}}}>>'", KEYS.replace(from, to)),
            &[message],
        );
    }
    let others = [
        ("gl.BlockedLayout([3], [32], [4], [0])", "`size_per_thread`"),
        ("gl.SliceLayout(2, gl.BlockedLayout([1, 1], [1, 32], [1, 1], [0, 1]))", "`dim`"),
        (
            "DotOperandLayout(1, NVMMADistributedLayout([3, 0], [4, 1], [16, 8, 16]), 2)",
            "`operand_index`",
        ),
        ("#ttg.linear<{register = [[3]], lane = [[1]], warp = [], block = []}>", "generic_linear"),
        ("#ttg.padded_shared<[48:+8] {order = [1, 0]}>", "`intervals`"),
        ("gl.NVMMASharedLayout(128, 16)", "8 rows of 64"),
        ("gl.AutoLayout()", "compiler"),
        ("#ttg.blokced<{}>", "#ttg.blocked"),
        ("tensor<8x8xf16>", "encoding"),
        ("tensor<8x8xf16, #mma>", "--source"),
    ];
    for (text, message) in others {
        refuses(&format!("'{text}' --extent=8,8"), &[message]);
    }
    let blocked = format!("#ttg.blocked<{{{KEYS}}}>");
    refuses(&format!("'{blocked}'"), &["--extent=64,64"]);
    refuses(&format!("'{blocked}' --extent=8,12"), &["power of two"]);
    refuses(&format!("'tensor<8x8xf16, {blocked}>' --extent=8,4"), &["own shape"]);
    refuses(&format!("'tensor<8x8xf16, {blocked}>' --dtype=f32"), &["16-bit"]);
}

#[test]
fn a_part_of_an_allocation_has_the_allocations_offsets() {
    let shared = "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 4, order = [1, 0]}>";
    let part =
        run(&format!("'!ttg.memdesc<3x8x16xf16, {shared}, #smem, mutable, 3x8x32>' --at=3,1"));
    assert!(part.stdout.contains("offset 121"), "{}", part.stdout);
    assert!(
        part.stderr.contains("origin") && part.stderr.contains("offset 256"),
        "{}",
        part.stderr
    );
}

#[test]
fn a_dump_gives_its_values_their_types() {
    let reader = Reader::new().source(ATTENTION);
    let wanted = [
        ("%query_18", "tensor<128x64xf16, #ttg.blocked<"),
        ("%query_17", "tensor<128x64x!tt.ptr<f16>, #ttg.blocked<"),
        ("%peak", "tensor<128xf32, #ttg.slice<"),
        ("%acc_45#2", "tensor<128x64xf32, #ttg.nvidia_mma<"),
        ("%score_61#1", "!ttg.memdesc<128x64xf16, #ttg.nvmma_shared<"),
        ("%top", "tensor<128xf32, #ttg.slice<"),
    ];
    for (name, start) in wanted {
        let text = reader.layout(name).unwrap().triton.unwrap().to_string();
        assert!(text.starts_with(start), "{name}: {text}");
    }
    // The result of an asynchronous copy is a token, though a memdesc follows its `->`.
    assert!(reader.layout("%score_34").is_err());
    assert!(!tilescope(&format!("list --source={ATTENTION}")).contains("no value"));

    let blocked = format!("#b = #ttg.blocked<{{{KEYS}}}>\n");
    let compared = Reader::new()
        .layout(&format!("{blocked}%m = arith.cmpi slt, %a, %b : tensor<8x8xi32, #b>"));
    assert_eq!(compared.unwrap().triton.unwrap().element.as_deref(), Some("i1"));
    let twice = "%0 = tt.splat %a : i32 -> tensor<8x8xi32, #b>\n%0 = tt.splat %a : i32 -> tensor<4x8xi32, #b>";
    refuses(&format!("'{blocked}{twice}\n%0'"), &["different types"]);
}

#[test]
fn a_dump_lists_its_operations() {
    let dump = Dump::read(include_str!("fixtures/attention_sm90.ttgir"));
    let [kernel] = &dump.kernels[..] else { panic!("{dump:?}") };
    assert_eq!(
        (&*kernel.name, kernel.target.as_deref(), kernel.lanes),
        ("attention", Some("cuda:90"), Some(32))
    );
    let first = |name| kernel.operations.iter().find(|it| it.name == name).unwrap();

    let copy = first("ttg.async_copy_global_to_local");
    assert_eq!(copy.operands, ["%score_31", "%score_32", "%acc_33"]);
    assert_eq!(copy.types[1], "!ttg.memdesc<64x64xf16, #shared1, #smem, mutable>");
    assert_eq!(copy.operand_types[..2], copy.types.iter().cloned().map(Some).collect::<Vec<_>>());
    let line = include_str!("fixtures/attention_sm90.ttgir").lines().nth(copy.line - 1);
    assert!(line.unwrap().contains("%score_34 = "));

    let reduce = first("tt.reduce");
    let places: Vec<_> = reduce.source.iter().map(|it| (&*it.file, it.line)).collect();
    assert_eq!((places[0], places[1].0), (("triton/language/standard.py", 216), "kernels.py"));
    assert_eq!(reduce.types.len(), 2);
}

#[test]
fn a_layout_with_xor_answers_every_question() {
    let owners = json(&format!("'{MIXED}' --at=9,1"))["owners"]["tensor"].clone();
    let holder = |thread: i64, value| json!({"thread": thread, "value": value, "lane": thread % 32, "warp": thread / 32, "block": 0});
    assert_eq!(owners, json!([holder(36, 0), holder(96, 1)]));
    assert_eq!(
        json(&format!("'{MIXED}' --thread=32"))["thread"]["coordinates"],
        json!([[8, 1], [8, 0]])
    );
    let held = json(&format!("info '{MIXED}' --dtype=f16"))["held"].clone();
    assert_eq!([&held["copies"], &held["registers"], &held["vector"]["elements"]], [2, 1, 2]);

    let own = format!("tv({}, (16,8))", tilescope(&format!("eval '{MIXED}' --extent=16,8")).trim());
    assert_eq!(tilescope(&format!("compare '{MIXED}' '{own}'")), "equal\n");
    let plain = MIXED.replace("[8, 1]", "[8, 0]");
    assert_eq!(run(&format!("compare '{MIXED}' '{plain}'")).status, Some(1));
    assert_eq!(json(&format!("convert '{MIXED}' '{plain}'"))["moves"], "registers");
    refuses("'tv(Sw<1,0,1> o (3,2):(1,3), (4,2))'", &["powers of two"]);
}

#[test]
fn every_rank_is_drawn_in_every_format() {
    let line = "'gl.BlockedLayout([2], [32], [2], [0])' --extent=128";
    let cube = "'gl.BlockedLayout([1, 1, 2], [4, 8, 1], [2, 1, 1], [2, 1, 0])' --extent=8,8,2";
    for format in ["plain", "table", "csv", "json", "svg", "tikz", "html"] {
        for text in [line, cube] {
            assert!(!tilescope(&format!("{text} --format={format}")).is_empty());
        }
    }
    assert!(
        tilescope(&format!("{line} --at=67")).contains("T33 V1: register 1 of lane 1 of warp 1")
    );
    assert!(tilescope(&format!("{cube} --at=5,2,1")).contains("T42 V1"));
    assert!(tilescope(&format!("{cube} --window=5,2,1")).contains("T42 V1"));
    refuses(&format!("{cube} --at=5,2"), &["each axis"]);
}

#[test]
fn gluon_layouts_are_compared_and_converted_on_the_extent() {
    let pair = "'gl.BlockedLayout([2], [32], [1], [0])' 'gl.BlockedLayout([1], [32], [1], [0])' --extent=64";
    let verdict = "different: T0 V1 is element (1) in A, and (32) in B\n";
    assert_eq!(run(&format!("compare {pair}")).stdout, verdict);
    assert_eq!(json(&format!("convert {pair}"))["moves"], "lanes");
    refuses("compare --source=docs/tile.ttgir %x %buffer", &["registers", "shared memory"]);
}

#[test]
fn tensor_memory_is_asked_by_the_types_own_coordinates() {
    let found = json("'TensorMemoryScalesLayout()' --extent=128,8 --at=37,5");
    assert_eq!([&found["lane"], &found["column"], &found["bit"]], [5, 5, 8]);
    let drawn = run("'TensorMemoryScalesLayout()' --extent=128,8 --window=5,5").stdout;
    assert!(drawn.contains("(37, 4..7)"), "{drawn}");
}

#[test]
fn cute_layouts_have_bases_too() {
    let atom = json("info SM80_16x8x16_F32F16F16F32_TN.C");
    assert_eq!(atom["bases"]["register"], json!([[0, 1], [8, 0]]));
    assert_eq!(json("info 'Sw<1,0,1> o (2,2):(2,1)'")["bases"]["offset"], json!([[0, 1], [1, 1]]));
    for text in ["(4,4):(5,1)", "(3,4):(4,1)", "SM70_8x8x4_F32F16F16F32_TN.C"] {
        assert!(json(&format!("info '{text}'")).get("bases").is_none(), "{text}");
    }
}
