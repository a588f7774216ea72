//! Sparse and block-scaled MMAs, and their operands E, SFA and SFB.

use crate::support::checkout::newer_cute;
use crate::support::{commas, json, refuses, rows, tilescope};
use serde_json::json;
use tilescope::Reader;
use tilescope::layout::IntTuple;
use tilescope::notation::Catalogue;
use tilescope::thread::{Owners, Role};

const BOTH: &str = "SM120_SPARSE_16x8x128_TN_VS<e2m1,e2m1,float,ue4m3,32>";
const SPARSE: &str = "GMMA_64x64x32_F32F16F16_SS";

/// A row as in the fixture, whose `-` says nothing.
#[track_caller]
fn assert_is_row(row: &[&str]) {
    let reading = Reader::new().layout(row[0]).unwrap_or_else(|error| panic!("{error}"));
    let (_, atom) = reading.operands[0].mma.as_ref().unwrap();
    let mut own = vec![
        IntTuple::from(atom.shape).to_string(),
        commas(&atom.bits.unwrap().map(i64::from)),
        atom.threads.to_string(),
    ];
    let roles = [Role::A, Role::B, Role::C, Role::E, Role::Sfa, Role::Sfb];
    own.extend(roles.map(|role| atom.layout(role).map_or("none".into(), |it| it.to_string())));
    own.extend([Role::A, Role::E, Role::Sfa].map(|role| atom.k_block(role).to_string()));
    assert_eq!(own.len(), row.len() - 1);
    for (own, expected) in own.iter().zip(&row[1..]).filter(|(_, expected)| **expected != "-") {
        assert_eq!(own, expected, "{}", row[0]);
    }
}

#[test]
fn atoms_are_the_makers() {
    let checked =
        rows(include_str!("fixtures/sparse-and-scaled.tsv")).map(|row| assert_is_row(&row));
    assert_eq!(checked.count(), 75);
}

/// Every name of sparse wgmma, and every type of the other families at several shapes.
fn families() -> Vec<String> {
    let catalogue = Catalogue::default();
    let wgmma = catalogue.entries().flat_map(|it| it.names()).filter(|it| it.contains("::GMMA_"));
    let majors = |name: &str| match name {
        _ if name.ends_with("SATURATE") || name.ends_with("_TN") => "",
        _ => "GMMA::Major::K,GMMA::Major::MN",
    };
    let mut all: Vec<_> =
        wgmma.map(|name| format!("SM90::GMMA::{name}<{}>", majors(name))).collect();
    let narrow = ["e4m3", "e5m2", "e3m2", "e2m3", "e2m1"].map(|it| format!("float_{it}_t"));
    let pairs: Vec<_> =
        narrow.iter().flat_map(|a| narrow.iter().map(move |b| format!("{a},{b}"))).collect();
    let (packed, power) = ("float_e2m1_t,float_e2m1_t,float", "float_ue8m0_t");
    let scales = [(power, 32), (power, 16), ("float_ue4m3_t", 16)];
    for ab in &pairs {
        all.extend([
            format!("SM120::SPARSE::SM120_SPARSE_16x8x64_TN<{ab},float>"),
            format!("SM120::SPARSE::SM120_SPARSE_16x8x64_TN<{ab},half_t>"),
            format!("SM120::BLOCKSCALED::SM120_16x8x32_TN_VS<{ab},float,{power},32>"),
            format!(
                "SM120::BLOCKSCALED::SPARSE::SM120_SPARSE_16x8x64_TN_VS<{ab},float,{power},64>"
            ),
        ]);
    }
    for (sf, vector) in scales {
        all.push(format!("SM120::BLOCKSCALED::SM120_16x8x64_TN_VS<{packed},{sf},{vector}>"));
        let name = "SM120::BLOCKSCALED::SPARSE::SM120_SPARSE_16x8x128_TN_VS";
        all.push(format!("{name}<{packed},{sf},{}>", 2 * vector));
    }
    let k = "UMMA::Major::K,UMMA::Major::K";
    let mut pairs = pairs.iter().cycle();
    for (pair, m) in [("", 64), ("", 128), ("2x1SM_", 128), ("2x1SM_", 256)] {
        for n in [32, 96, 160, 256] {
            let (ab, shape) = (pairs.next().unwrap(), format!("{m},{n}"));
            let wide = [
                ("F16BF16", "bfloat16_t,bfloat16_t,float"),
                ("TF32", "tfloat32_t,tfloat32_t,float"),
            ];
            let bytes = [("S8", "uint8_t,int8_t,int32_t"), ("F8F6F4", &format!("{ab},half_t"))];
            for (kind, types) in wide.into_iter().chain(bytes) {
                all.push(format!("SM100_MMA_{kind}_{pair}SS_SPARSE<{types},{shape},{k}>"));
            }
            for ((kind, types), from) in wide.into_iter().flat_map(|it| [(it, "SS"), (it, "TS")]) {
                all.push(format!("SM100_MMA_{kind}_{pair}{from}_SCALED<{types},{shape},{k},3>"));
            }
            all.push(format!(
                "SM100_MMA_TF32_{pair}TS_INTERLEAVED_CF32CTF32CTF32CF32_TN<{shape},{k}>"
            ));
            let is_tallest = m == if pair.is_empty() { 128 } else { 256 };
            for end in ["", "_SPARSE"].into_iter().filter(|_| is_tallest) {
                all.push(format!(
                    "SM100_MMA_MXF8F6F4_{pair}SS{end}<{ab},float,{power},{shape},{k}>"
                ));
            }
            for (sf, vector) in scales.into_iter().filter(|_| m > 64) {
                let with = |vector| format!("<{packed},{sf},{shape},{vector},{k}>");
                all.push(format!("SM100_MMA_MXF4_{pair}SS{}", with(vector)));
                all.push(format!("SM103::SM103_MXF4_ULTRA_{pair}SS_VS{}", with(vector)));
                let sparse = format!("SM100_MMA_MXF4NVF4_{pair}SS_SPARSE{}", with(2 * vector));
                all.extend(is_tallest.then_some(sparse));
            }
        }
    }
    // CuTe has these instructions, but no traits for them.
    all.retain(|name| !(name.contains("_TF32_") && name.contains("SS_SCALED")));
    all.extend(["SM100_2x1x1_F32F32F32F32", "SM100_1x2x1_F32F32F32F32"].map(String::from));
    all
}

#[test]
#[ignore = "builds against the CUTLASS 4.7 that CUTLASS_DIR names"]
fn families_are_cutes() {
    let names = families();
    let calls: String = names.iter().map(|name| format!("show<{name}>();\n")).collect();
    let printed =
        newer_cute(&format!("{}int main() {{\n{calls}}}", include_str!("peers/traits.h")));
    assert_eq!(printed.lines().count(), names.len());
    for (name, line) in names.iter().zip(printed.replace('_', "").lines()) {
        assert_is_row(&format!("{name}\t{line}").split('\t').collect::<Vec<_>>());
    }
    println!("{} atoms agree", names.len());
}

#[test]
fn what_the_hardware_lacks_is_refused() {
    for (atom, words) in [
        ("GMMA_64x40x64_S32S8S8_SS_TN", "not 40"),
        ("GMMA_64x8x32_F32F16F16_RS<Major::MN, Major::K>", "must be K-major"),
        ("SM100_MMA_F16BF16_SS_SPARSE<bf16,bf16,half_t,128,64>", "adds bf16 times bf16 to half_t"),
        ("SM100_MMA_S8_SS_SPARSE<e4m3,e4m3,int,128,64>", "no S8 instruction"),
        ("SM100_MMA_S8_2x1SM_SS_SPARSE<s8,s8,int,128,48>", "not 48"),
        ("SM100_MMA_F8F6F4_SS_SPARSE<e4m3,e4m3,float,64,24,Major::K,Major::MN>", "not 24"),
        ("SM100_MMA_MXF8F6F4_SS<e4m3,e4m3,float,ue8m0,64,64>", "M must be 128"),
        ("SM100_MMA_MXF8F6F4_SS<e4m3,e4m3,half_t,ue8m0,128,64>", "in f32"),
        ("SM100_MMA_MXF8F6F4_SS<e4m3,e4m3,float,ue4m3,128,64>", "must be ue8m0"),
        ("SM100_MMA_MXF8F6F4_2x1SM_SS_SPARSE<e4m3,e4m3,float,ue8m0,128,64>", "M must be 256"),
        ("SM100_MMA_MXF4_SS<e2m1,e2m1,float,ue4m3,128,64,32>", "must be ue8m0"),
        ("SM100_MMA_MXF4_SS<e2m1,e2m1,float,e5m2,128,64,16>", "ue8m0 or ue4m3"),
        ("SM100_MMA_MXF4NVF4_SS_SPARSE<e2m1,e2m1,float,ue4m3,128,64,16>", "one of 32, 64"),
        ("SM103_MXF4_ULTRA_SS_VS<e2m1,e2m1,float,ue4m3,128,64,16,Major::MN>", "K-major"),
        ("SM100_MMA_TF32_SS_SCALED<tf32,tf32,float,128,64,_,_,16>", "SCALE_C"),
        ("SM120_16x8x32_TN_VS<e4m3,e4m3,float,ue8m0,16>", "VS must be 32"),
        ("SM120_16x8x64_TN_VS<e4m3>", "no MXF4 instruction"),
        ("v_mfma_scale_f32_16x16x128_f8f6f4<int8_t>", "floats of 4, 6 or 8 bits"),
        ("SM120_16x8x64_TN_VS.E", "one of A, B, SFA, SFB, C"),
    ] {
        refuses(&format!("eval '{atom}'"), &[words]);
    }
}

#[test]
fn a_definition_states_its_extra_operands_whole() {
    let tiled = format!("make_tiled_mma({BOTH}, (2,2))");
    let eval = |text: &str| tilescope(&format!("eval '{}'", text.trim()));
    assert_eq!(eval(&format!("{}.SFB", eval(&tiled).trim())), eval(&format!("{tiled}.SFB")));
    let dot = "mma(shape=(1,1,8), threads=1:0, A=(1,8):(0,1), B=(1,8):(0,1), C=(1,1):(0,0)";
    for (more, words) in [
        ("E=(1,8):(0,1)", "only together"),
        ("sf_vector=4, SFA=(1,8):(0,1)", "only together"),
        ("sparse=3, E=(1,8):(0,1)", "not of each 3"),
        ("sf_vector=16, SFA=(1,8):(0,1), SFB=(1,8):(0,1)", "divide K = 8"),
        ("sparse=4, E=(1,9):(0,1)", "outside its tile"),
    ] {
        refuses(&format!("eval '{dot}, {more})'"), &[words]);
    }
}

#[test]
fn a_cta_has_its_own_factors_of_a_and_all_of_b() {
    let atom = "SM100_MMA_MXF4_2x1SM_SS<e2m1,e2m1,float,ue4m3,256,32,16>";
    let operands = Reader::new().layout(atom).unwrap().operands;
    let holders = |name, place| {
        let owners = Owners::of(operands.iter().find(|it| it.name == name).unwrap()).unwrap();
        owners.holders(place).map(|it| it.thread).collect::<Vec<_>>()
    };
    assert_eq!([holders("SFA", [127, 63]), holders("SFA", [128, 0])], [[0], [1]]);
    assert_eq!([holders("B", [16, 0]), holders("SFB", [16, 0])], [vec![1], vec![0, 1]]);
}

#[test]
fn a_cell_is_a_byte_of_metadata_or_a_scale_factor() {
    let row =
        |options: &str| tilescope(&format!("'{BOTH}' --format=csv --window=9,0..1 {options}"));
    assert_eq!(row("--operand=SFA"), "\"T5,7 V0..31\",\"T5,7 V32..63\"\n");
    assert_eq!(row("--operand=sfa --vectorize=64"), "\"T5,7 V0..63\",\"T5,7 V64..127\"\n");
    assert_eq!(row("--operand=E"), "\"T5 V0..15\",\"T5 V16..31\"\n");
    assert_eq!(tilescope(&format!("'{BOTH}.E' --at=9,70")), "E(9,70) is held by T7 V6\n");
    let data = json(&format!("'{BOTH}' --thread=5"));
    let blocks = ["A", "B", "E", "SFB"].map(|name| data["operands"][name]["k_block"].clone());
    assert_eq!(json!(blocks), json!([4, null, 16, 32]));
    assert_eq!(data["operands"]["SFB"]["thread"]["coordinates"][40], json!([1, 40]));
    assert_eq!(data["layout"], data["operands"]["C"]["layout"]);
}

#[test]
fn what_goes_with_a_is_to_its_left_and_what_goes_with_b_above() {
    let drawn = tilescope(&format!("'{BOTH}' --window=0,0"));
    let names = ["SFA", "SFB", "E", "A", "B", "C"];
    let titles = drawn.lines().map(|line| {
        let words = line.split(' ').filter_map(|word| word.strip_suffix(':'));
        words.filter(|word| names.contains(word)).collect::<Vec<_>>().join(" ")
    });
    assert_eq!(titles.filter(|it| !it.is_empty()).collect::<Vec<_>>(), ["SFB", "B", "SFA E A C"]);
    let column = |title: &str| {
        drawn.lines().find_map(|line| Some(line[..line.find(title)?].chars().count()))
    };
    assert_eq!([column(" SFB:"), column(" B:")], [column(" C:"); 2]);
    assert!(tilescope("SM120_16x8x64_TN_VS --format=svg").contains("T28..31"));
}

#[test]
fn a_sparse_mma_reads_64_bytes_of_b() {
    let banks = |tile: &str, operand: &str| format!("banks '{tile}' --read='{operand}'");
    let access = |tile: &str| json(&banks(tile, &format!("{SPARSE}.B")))["accesses"][0].clone();
    let tile = |atom: &str, k| format!("tile_to_shape(Layout_{atom}_Atom<half_t>, (64,{k}))");
    let cut = "Sw<3,4,3> o smem_ptr[16b](unset) o ((64,32),1,2,3):((64,1),0,32,4096)";
    // LBO and SBO are those of CuTe's make_gmma_desc.
    for (tile, offsets) in [
        (&*tile("K_SW128", 64), [16, 1024]),
        (&tile("K_SW64", 32), [16, 512]),
        (&tile("K_INTER", 32), [1024, 128]),
        (&tile("MN_SW64", 32), [512, 1024]),
        (cut, [16, 1024]),
    ] {
        let access = access(tile);
        assert_eq!(json!([access["lbo"], access["sbo"]]), json!(offsets), "{tile}");
        assert_eq!(access["block"], json!([64, 32]), "{tile}");
    }
    let plain = "((64,32),1,2,3):((64,1),0,32,4096)";
    let found = tilescope(&format!("swizzle '{plain}' --dtype=f16 --read={SPARSE}.B"));
    assert!(found.contains(&format!("Sw<3,3,3> o 0 o {plain}")), "{found}");
    assert_eq!(access(&tile("K_INTER", 48))["legal"], false);
    refuses(&banks(&tile("K_SW32", 32), &format!("{SPARSE}.B")), &["no rule", "32B mode"]);
    refuses(&banks(&tile("K_SW128", 64), &format!("{SPARSE}.A")), &["A of a sparse"]);
}

#[test]
fn an_operand_that_is_not_stored_as_its_layout_counts_is_no_access() {
    let scaled = "SM100_MMA_MXF8F6F4_SS<e2m1,e4m3,float,ue8m0,128,128>";
    let banks = |operand: &str| {
        format!("banks 'Sw<3,4,3> o (128,128):(128,1)' --dtype=u8 --read='{operand}'")
    };
    assert_eq!(json(&banks(&format!("{scaled}.A")))["accesses"][0]["block"], json!([128, 32]));
    refuses(&banks(&format!("{scaled}.SFA")), &["tensor memory"]);
    refuses(&banks("SM120_16x8x32_TN_VS.SFB"), &["SFB", "fewer values"]);
    refuses(&banks("SM120_SPARSE_16x8x64_TN.A"), &["fewer values"]);
    refuses(&banks("SM103_MXF4_ULTRA_SS_VS<e2m1,e2m1,float,ue4m3,128,128,16>.B"), &["K = 96"]);
    refuses(&format!("eval 'partition_fragment_A({SPARSE}, (64,64):(64,1))'"), &["sparse"]);
}

#[test]
fn cdna4_says_that_it_was_not_run() {
    let listed = json("list cdna4");
    let definitions = listed["families"][0]["definitions"].as_array().unwrap();
    assert_eq!(definitions.len(), 3);
    for definition in definitions {
        assert!(
            definition["description"].as_str().unwrap().ends_with("Composable Kernel, not run.")
        );
    }
}
