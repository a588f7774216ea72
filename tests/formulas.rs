//! Plain CUDA: index formulas as layouts, and subscripts as accesses.

use crate::support::{json, refuses, run};
use fastrand::Rng;
use tilescope::notation::code;
use tilescope::{Chain, Reader};

#[test]
fn the_c_that_is_printed_reads_back() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..150 {
        let mut size = || rng.choice([1, 2, 3, 4, 8, 12, 16]).unwrap();
        let (rows, groups, columns) = (size(), size(), size().max(2));
        let row = columns + rng.choice([0, 0, 1, 4]).unwrap();
        let mut text = match rng.u8(..3) {
            0 => format!("({rows},{columns}):({row},1)"),
            1 => format!("({columns},{rows}):(1,{row})"),
            _ => format!("({rows},({columns},{groups})):({row},(1,{}))", rows * row),
        };
        for _ in 0..rng.u8(..3) {
            let bits = rng.i64(1..4);
            text = format!("Sw<{bits},{},{}> o {text}", rng.i64(0..3), bits + rng.i64(0..3));
        }
        let chain: Chain = text.parse().unwrap();
        let formula = code::c(&chain).unwrap();
        let again = Reader::new().extent(chain.extent().to_vec()).layout(&formula);
        let again = again.unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(again.chain.offsets(), chain.offsets(), "{text}: {formula}");
    }
}

#[test]
fn a_rotation_is_a_layout_too() {
    let rotated = json("'row * 4 + (col + row) % 4' --extent=3,4");
    assert_eq!(rotated["offsets"], serde_json::json!([0, 1, 2, 3, 5, 6, 7, 4, 10, 11, 8, 9]));
}

const TILE: &str = "banks '__shared__ float tile[32][32];'";

#[test]
fn a_subscript_is_an_access() {
    for (access, options, [width, instructions, ways]) in [
        ("tile[0][threadIdx.x]", "", [4, 1, 1]),
        ("tile[threadIdx.x][k], k=0..31", "", [4, 32, 32]),
        ("tile[threadIdx.x][threadIdx.y]", "--block=16,4", [4, 2, 16]),
        ("int lane = threadIdx.x % 32; tile[lane / n][0], n=(2,4)", "--block=64", [4, 4, 16]),
        ("if (threadIdx.x % 4 == 0) tile[threadIdx.x][0]", "", [4, 1, 8]),
        ("if (threadIdx.x < k) tile[threadIdx.x][k], k=0..3", "", [4, 3, 3]),
        ("*(float2*)&tile[threadIdx.x / 8][threadIdx.x % 8 * 4]", "", [8, 1, 2]),
        ("reinterpret_cast<float4*>(&tile[threadIdx.x][0])[0]", "", [16, 1, 8]),
        ("lanes(tile[threadIdx.x][4 * j], 16, j=0..7)", "", [16, 8, 8]),
        ("tile[threadIdx.x - 16 < 4 ? threadIdx.x : 0][0]", "", [4, 1, 5]),
        ("if (threadIdx.x<2) tile[threadIdx.x][0]", "", [4, 1, 2]),
        ("out[0] = tile[threadIdx.x][0];", "", [4, 1, 32]),
        ("tile[x][k], k=0..3", "--define=x=threadIdx.x", [4, 4, 32]),
        ("tile[x][k], k=(0,8)", "--define=x=threadIdx.x", [4, 2, 32]),
        ("local_partition(sA, Layout<Shape<_4,_8>>{}, threadIdx.x)", "", [4, 32, 4]),
    ] {
        let cost = &json(&format!("{TILE} --read='{access}' {options}"))["accesses"][0];
        let found = [&cost["width"], &cost["instructions"], &cost["ways"]];
        assert_eq!(found, [width, instructions, ways], "{access}");
    }
}

#[test]
fn a_subscript_that_could_be_miscounted_is_refused_or_remarked_on() {
    for (access, words) in [
        ("tile[threadIdx.x][k]", "k=0..31"),
        ("tile[0][2 * threadIdx.x]", "thread 16"),
        ("other[threadIdx.x][0]", "`other`"),
        ("a = tile[0][threadIdx.x]; b = tile[threadIdx.x][0];", "second access"),
        ("reinterpret_cast<float4*>(tile)[threadIdx.x]", "lanes("),
    ] {
        refuses(&format!("{TILE} --read='{access}'"), &[words]);
    }
    for (access, words) in [
        ("tile[threadIdx.x][threadIdx.y]", "--block"),
        ("if (threadIdx.x < width) tile[threadIdx.x][0]", "every thread"),
        ("if (threadIdx.x > 3) return; x = tile[threadIdx.x][0];", "`return`"),
    ] {
        let counted = run(&format!("{TILE} --read='{access}'"));
        assert!(counted.status == Some(0) && counted.stderr.contains(words), "{access}");
    }
}

#[test]
fn an_access_belongs_to_its_own_array_and_statement() {
    let ways = |line: &str| json(line)["accesses"][0]["ways"].clone();
    let flat = "banks '__shared__ float s[1024];'";
    assert_eq!(ways(&format!("{flat} --write='s[2 * threadIdx.x] = in[threadIdx.x];'")), 2);
    assert_eq!(ways(&format!("{flat} --read='*(uint4*)(s + threadIdx.x * 16)'")), 4);
    refuses(
        "banks '__shared__ float a[64]; __shared__ half b[64];' --read='a[threadIdx.x]'",
        &["32-bit"],
    );
    let kernel =
        "void k() { __shared__ float s[32][32]; int r = threadIdx.x; s[r][0] = 1; r = 0; }";
    refuses(&format!("banks '{kernel}' --write='s[r][threadIdx.x]'"), &["another value"]);
}
