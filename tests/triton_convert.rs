//! What Triton emits for a `convert_layout`.

use serde_json::json;
use tilescope::analysis::convert::{Emitted, Moves, Spec};
use tilescope::query::Subject;
use tilescope::{Reader, query};

use crate::support::{json, refuses, rows, run};

fn convert(from: &str, to: &str) -> query::Conversion {
    let [from, to] = Subject::read_all([from, to], &Reader::new()).unwrap();
    query::convert(from, to, &Spec::default(), &Default::default()).unwrap()
}

fn blocked(
    shape: &str,
    size: [i64; 2],
    lanes: [i64; 2],
    warps: [i64; 2],
    order: [i64; 2],
) -> String {
    format!(
        "'tensor<{shape}xf32, #ttg.blocked<{{sizePerThread = {size:?}, threadsPerWarp = {lanes:?}, warpsPerCTA = {warps:?}, order = {order:?}}}>>'"
    )
}

#[test]
fn it_is_what_the_compiler_emitted() {
    for row in rows(include_str!("fixtures/triton-converts.tsv")) {
        assert_eq!(convert(row[0], row[1]).triton.unwrap().emitted.to_string(), row[2], "{row:?}");
    }
}

#[test]
fn it_is_never_less_than_must_move_and_has_a_cause() {
    let (mut rng, mut seen) = (fastrand::Rng::with_seed(17), [0; 4]);
    for _ in 0..150 {
        let mut bases = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0].map(|it| [it]);
        let mut after_swaps = |swaps| {
            (0..rng.usize(0..swaps)).for_each(|_| bases.swap(rng.usize(0..10), rng.usize(0..10)));
            let (registers, lanes, warps) = (&bases[..3], &bases[3..8], &bases[8..]);
            format!(
                "tensor<256xf32, #ttg.linear<{{register = {registers:?}, lane = {lanes:?}, warp = {warps:?}, block = []}}>>"
            )
        };
        let (from, to) = (after_swaps(9), after_swaps(4));
        let found = convert(&from, &to);
        let lowering = found.triton.unwrap();
        // Registers that only repeat others take numbers, but no code.
        let least = if found.moves == Moves::Registers { 0 } else { found.moves as usize };
        assert!(lowering.emitted as usize >= least, "{from} {to}");
        assert_eq!(lowering.causes.is_empty(), lowering.emitted == Emitted::Free, "{from} {to}");
        seen[lowering.emitted as usize] += 1;
    }
    assert!(!seen.contains(&0), "{seen:?}");
}

#[test]
fn the_causes_name_the_bits() {
    let from = blocked("2x32", [1, 2], [2, 16], [1, 1], [1, 0]);
    let to = blocked("2x32", [2, 1], [1, 32], [1, 1], [1, 0]);
    let found = json(&format!("convert {from} {to}"));
    let bit = |input, bit| json!({"input": input, "bit": bit});
    assert_eq!(found["triton"], "shuffle");
    assert_eq!(
        found["triton_causes"][0],
        json!({"basis": [0, 1], "from": bit("register", 0), "to": bit("lane", 0)})
    );
}

#[test]
fn shapes_must_agree() {
    let wide = blocked("16x64", [1, 4], [2, 16], [4, 1], [1, 0]);
    let tall = blocked("64x16", [4, 1], [16, 2], [1, 4], [0, 1]);
    refuses(&format!("convert {wide} {tall}"), &["16 × 64", "64 × 16", "keeps the shape"]);
    refuses(&format!("convert {wide} {wide} --extent=32,64"), &["--extent"]);
    assert_eq!(json(&format!("convert {wide} {tall} --transpose"))["triton"], "free");
}

#[test]
fn only_two_layouts_of_one_kernel_have_an_answer() {
    let [one, two] = [1, 2].map(|warps| blocked("16x8", [1, 2], [8, 4], [warps, 1], [1, 0]));
    assert_eq!(json(&format!("convert {one} SM80_16x8x16_F32F16F16F32_TN.C")).get("triton"), None);
    let found = run(&format!("convert {one} {two}"));
    assert!(found.stderr.contains("no convert_layout") && !found.stdout.contains("Triton"));
}
