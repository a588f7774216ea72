//! `convert`, on real atoms. Random pairs are checked against brute force beside the analysis.

use serde_json::{Value, json};
use tilescope::analysis::convert::{Moves, Plan, Spec};
use tilescope::query::{self, Subject};
use tilescope::render::Format;
use tilescope::thread::Holder;
use tilescope::view::{Content, Options};
use tilescope::{Chain, Reader};

use crate::support::{json, refuses, run, tilescope};

const F16: &str = "SM80_16x8x16_F32F16F16F32_TN";
const FP8: &str = "SM89_16x8x32_F32E4M3E4M3F32_TN";

fn convert(line: &str) -> Value {
    json(&format!("convert {line}"))
}

/// The giver's thread and value, for each value of each thread.
fn givers(report: &Value) -> Vec<[i64; 2]> {
    let giver = |it: &Value| ["thread", "value"].map(|key| it["from"][key].as_i64().unwrap());
    report["transfers"].as_array().unwrap().iter().map(giver).collect()
}

#[test]
fn known_pairs() {
    let (mfma, volta) = ("v_mfma_f32_32x32x8_f16", "SM70_8x8x4_F32F16F16F32_TN");
    let tiled = |warps: &str| format!("'m = make_tiled_mma({F16}{{}}, {warps}); m.C' m.A");
    let halves = "'tv((64,1):(1,0), (64,1))' 'tv(((2,32),1):((32,1),0), (64,1))'";
    let load = format!(
        "'m = make_tiled_mma({F16}{{}}); make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{{}}, m).D' m.A"
    );
    for (line, moves) in [
        (format!("{F16}.C {F16}.A"), "nothing"),
        (format!("{F16} {F16} --operand=C,A"), "nothing"),
        (format!("{F16}.C {F16}.A --extent=32,16"), "registers"),
        (format!("{F16}.C {F16}.B"), "registers"),
        (format!("{F16}.C {F16}.B --transpose"), "lanes"),
        (format!("{F16}.C SM80_16x8x8_F32TF32TF32F32_TN.A"), "lanes"),
        ("SM90_64x24x16_F32F16F16_SS.C SM90_64x8x16_F32F16F16_RS.A".into(), "nothing"),
        (tiled("(4,1,1)"), "nothing"),
        (tiled("(2,2,1)"), "warps"),
        (load, "nothing"),
        ("SM75_U32x4_LDSM_N.D SM75_U16x8_LDSM_T.D".into(), "lanes"),
        (format!("{volta}.C {volta}.A"), "lanes"),
        (format!("{mfma}.C {mfma}.A"), "lanes"),
        (format!("{mfma}.C {mfma}.B --transpose"), "nothing"),
        (halves.into(), "warps"),
        (format!("{halves} --arch=gfx942"), "lanes"),
        ("'tv((32,2):(0,1), (1,2))' 'tv(((2,16),1):((1,0),0), (1,2))'".into(), "registers"),
    ] {
        assert_eq!(convert(&line)["moves"], moves, "{line}");
    }
}

/// From the PTX manual's fragments: lane q of four has columns 2q and 2q + 1 of each 8 of C, and
/// needs 4q to 4q + 3 of each 16 of A.
#[test]
fn fp8_attention_swaps_pairs_among_four_lanes() {
    let wgmma = "SM90_64x128x32_F32E4M3E4M3_SS_TN.C SM90_64x128x32_F32E4M3E4M3_RS_TN.A";
    for (line, threads, values) in [(&*format!("{FP8}.C {FP8}.A"), 32, 16), (wgmma, 128, 64)] {
        let giver = |thread: i64, value: i64| {
            let (lower, column) = (value / 4 % 2, value / 8 * 16 + thread % 4 * 4 + value % 4);
            [thread / 4 * 4 + column % 8 / 2, column / 8 * 4 + lower * 2 + column % 2]
        };
        let expected = (0..threads).flat_map(|t| (0..values).map(move |v| giver(t, v)));
        let report = convert(line);
        assert_eq!(givers(&report), expected.collect::<Vec<_>>());
        assert_eq!(
            [&report["moves"], &report["least_shuffles"]],
            [&json!("lanes"), &json!(values / 4)]
        );
    }
}

#[test]
fn threads_keep_their_real_numbers() {
    let report = convert("SM70_8x8x4_F32F16F16F32_TN.C SM70_8x8x4_F32F16F16F32_TN.A --thread=18");
    let transfers = report["transfers"].as_array().unwrap();
    // It takes its eight values, and gives four to lane 16.
    assert_eq!(transfers.len(), 12);
    assert!(givers(&report).iter().all(|[thread, _]| [16, 18].contains(thread)));
}

#[test]
fn repeats_are_numbered_as_a_partition_numbers_them() {
    let mma = format!("make_tiled_mma({F16}{{}}, (2,2,1), (64, (2,4,4):(1,8,2), 32))");
    let copy = "make_tiled_copy(Copy_Atom<UniversalCopy<uint32_t>, half_t>{}, (16,4):(4,1), (2,4))";
    for (whole, name) in [(&*mma, "A"), (&mma, "B"), (&mma, "C"), (F16, "A"), (copy, "S")] {
        let operand = &Reader::new().layout(&format!("{whole}.{name}")).unwrap().operands[0];
        let spec = Spec { extent: Some(vec![128, 96]), ..Spec::default() };
        let plan = Plan::new(operand, operand, &spec).unwrap();
        let whole = if whole == F16 { &format!("make_tiled_mma({F16}{{}})") } else { whole };
        let text = format!("{whole}.get_slice(21).partition_{name}((128,96):(1,128))");
        let part: Chain = Reader::new().layout(&text).unwrap().chain;
        let own = plan.transfers().filter(|it| it.to.thread == 21).map(|it| it.element);
        assert!(own.eq(part.offsets().unwrap().t().iter().copied()), "{text}");
    }
}

#[test]
fn a_tile_may_have_more_axes() {
    let pair = "'tv((4,4):(1,4), (2,2,4))' 'tv((4,2):(1,4), (2,2,2))'";
    assert_eq!(convert(pair)["moves"], "nothing");
    let report = convert(&format!("{pair} --transpose"));
    let transfer = json!({"element": [1, 0, 3], "moves": "lanes",
        "from": {"thread": 2, "value": 3}, "to": {"thread": 1, "value": 3}});
    assert_eq!(report["transfers"][7], transfer);
}

#[test]
fn the_exit_status_is_a_finding_only_when_asked_for() {
    for (options, status) in [
        ("", 0),
        ("--check", 1),
        ("--allow=lanes", 0),
        ("--check --allow=lanes", 0),
        ("--allow=registers", 1),
    ] {
        assert_eq!(
            run(&format!("convert {FP8}.C {FP8}.A {options}")).status,
            Some(status),
            "{options}"
        );
    }
    let reordered = format!("convert {F16}.C {F16}.A --extent=32,16");
    assert_eq!(run(&format!("{reordered} --check")).status, Some(0));
    assert_eq!(run(&format!("{reordered} --allow=nothing")).status, Some(1));
}

#[test]
fn what_has_no_answer_is_refused() {
    let tcgen05 = "'SM100_MMA_F16BF16_SS<f16, f16, f32, 128, 32>.C'";
    let huge = "'tv((2,2):(1,2), (4611686018427387903,1))'";
    for (line, words) in [
        (format!("{F16} {F16}.A"), &["source", ".C"][..]),
        (format!("{F16}.C '(16,8):(8,1)'"), &["target", "plain layout"]),
        (format!("{F16}.C SM90_64x8x16_F32F16F16_SS.A"), &["A", "shared memory"]),
        (format!("{tcgen05} {F16}.A"), &["C", "tensor memory"]),
        (format!("SM75_U32x2_LDSM_N.S {F16}.C"), &["S", "shared memory"]),
        (format!("{F16}.C SM90_U32x2_STSM_N.D"), &["D", "shared memory"]),
        (format!("{F16}.C SM100_TMEM_STORE_32dp32b4x.D"), &["D", "tensor memory"]),
        (format!("SM75_U32x4_LDSM_N.D {F16}.A"), &["no tile", "make_tiled_copy"]),
        (format!("'tv((32,2):(1,32), (16,8))' {F16}.C"), &["(0,4)", "T2 V0", "no thread"]),
        (format!("{F16}.C v_mfma_f32_32x32x8_f16.A"), &["no GPU", "gfx942"]),
        (format!("{F16}.C {FP8}.A --arch=sm_80"), &["--arch=sm_80", "sm_89"]),
        (format!("{F16}.C {F16}.A --extent=16,24"), &["--extent=16,24", "(16,16)"]),
        (format!("{F16}.C {F16}.A --extent=4096,2048"), &["2^22"]),
        (format!("{F16}.C {huge}"), &["2^22"]),
        (format!("{F16}.C 'tv((4,2):(1,4), (2,2,2))'"), &["2 axes", "has 3"]),
        (format!("{F16}.C {F16}.A --thread=32"), &["thread 32"]),
        (format!("{F16} {F16} --operand=C"), &["C,A"]),
        (format!("{F16}.C {F16}.A --format=svg --view=report"), &["--view=threads"]),
    ] {
        refuses(&format!("convert {line}"), words);
    }
}

#[test]
fn doubtful_questions_and_idle_options_get_a_note() {
    for (line, words) in [
        (format!("{F16}.C {F16}.B"), "add --transpose"),
        ("'tv((4,1):(1,0), (4,1))' 'tv((4,1):(1,0), (1,4))'".into(), "both repeat over 4 × 4"),
        (format!("{F16}.C SM90_64x8x16_F32F16F16_RS.A"), "threads that the source lacks"),
        (format!("{F16}.C 'tv((32,2):(1,32), (16,8))'"), "only 64 of the tile's 128"),
        (
            format!("{F16}.C {F16}.A --vectorize=2 --window=0"),
            "--window and --vectorize change nothing",
        ),
    ] {
        let run = run(&format!("convert {line}"));
        assert!(run.status == Some(0) && run.stderr.contains(words), "{line}: {}", run.stderr);
    }
}

#[test]
fn the_text_stays_short() {
    let large = format!("convert {FP8}.C {FP8}.A --extent=256,256");
    assert!(tilescope(&large).lines().count() < 30);
    assert!(tilescope(&format!("{large} --thread=1")).contains("… and 1984 more"));
    let irregular = "convert 'tv((31,29):(1,31), (899,1))' 'tv((29,31):(1,29), (899,1))'";
    let text = tilescope(irregular);
    assert!(text.lines().count() < 30 && text.contains("no short pattern"), "{text}");
}

#[test]
fn every_format_shows_one_report() {
    let texts = ["C", "A"].map(|name| format!("{FP8}.{name}"));
    let [from, to] = Subject::read_all([&texts[0], &texts[1]], &Reader::new()).unwrap();
    let report = query::convert(from, to, &Spec::default(), &Options::default()).unwrap();
    assert_eq!(report.moves, Moves::Lanes);
    let line = format!("convert {}", texts.join(" "));
    assert_eq!(tilescope(&line), format!("{report}\n"));
    assert_eq!(tilescope(&format!("{line} --format=json")), query::json(&report) + "\n");

    let figure = report.figure().unwrap();
    for it in report.transfers.iter() {
        for (pane, holder @ Holder { thread, value }) in [it.from, it.to].into_iter().enumerate() {
            let cell = figure.cell(pane, it.element as usize % 16, it.element as usize / 16);
            let expected = (&*format!("T{thread} V{value}"), Content::Holders(vec![vec![holder]]));
            assert_eq!(cell, Some(expected));
        }
    }
    // A page packs its labels, and has tests of its own.
    for (name, format) in
        Format::ALL.into_iter().filter(|(name, _)| !["json", "html"].contains(name))
    {
        let text = tilescope(&format!("{line} --view=threads --format={name}"));
        assert!(text.contains("T31") && text.contains("V15"), "{format:?}");
    }
}
