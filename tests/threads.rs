//! Atoms, tiled MMAs and copies, partitions, and the threads view.

use crate::support::{commas, digest, finish, refuses, rows, tilescope};
use tilescope::notation::Catalogue;
use tilescope::thread::{Operand, Owners};
use tilescope::{Chain, Reader};

const MMA: &str = "SM80_16x8x16_F32F16F16F32_TN";

fn operands(text: &str) -> Vec<Operand> {
    Reader::new().layout(text).unwrap().operands
}

fn eval(text: &str) -> String {
    Reader::new().evaluate(text).unwrap().value.to_string()
}

#[track_caller]
fn assert_same(actual: &str, expected: &str, context: &str) {
    let [a, b]: [Chain; 2] = [actual, expected].map(|text| text.parse().unwrap());
    assert!(
        a.extent() == b.extent() && a.first_difference(&b) == Ok(None),
        "{context}: {actual} is not {expected}"
    );
}

#[test]
fn mma_atoms_are_the_makers() {
    for row in rows(include_str!("fixtures/mma-atoms.tsv")) {
        let all = operands(row[0]);
        assert_eq!(
            format!("({},{},{})", all[0].tile()[0], all[1].tile()[0], all[0].tile()[1]),
            row[1],
            "{}",
            row[0]
        );
        let bits: Vec<_> = all.iter().map(|operand| operand.element_bits.unwrap().into()).collect();
        assert!(row[2] == "-" || commas(&bits) == row[2], "{}", row[0]);
        assert_same(&all[0].threads().to_string(), row[3], row[0]);
        for (name, expected) in ["A", "B", "C"].into_iter().zip(&row[4..]) {
            assert_same(&eval(&format!("{}.{name}", row[0])), expected, row[0]);
        }
    }
}

#[test]
fn copy_atoms_are_the_makers() {
    for row in rows(include_str!("fixtures/copy-atoms.tsv")) {
        assert_same(&eval(&format!("{}{{}}.S", row[0])), row[2], row[0]);
        assert_same(&eval(&format!("{}.D", row[0])), row[3], row[0]);
        assert_same(
            eval(row[0]).split("reference=").nth(1).unwrap().split(", ").next().unwrap(),
            row[4],
            row[0],
        );
    }
}

#[test]
fn every_operand_of_every_atom_covers_its_tile() {
    let catalogue = Catalogue::default();
    let atoms = catalogue.entries().filter(|entry| {
        ["mma", "copy", "sparse", "scaled", "cdna4"]
            .iter()
            .any(|name| entry.file().ends_with(&format!("{name}.layouts")))
    });
    // A template with no defaults is tried with one set of arguments.
    let arguments = |name: &str| match name {
        _ if name.contains("MXF") && name.contains("2x1SM") => "<4, 4, 32, ue8m0, 256, 16, VS>",
        _ if name.contains("MXF") => "<4, 4, 32, ue8m0, 128, 16, VS>",
        _ if name.contains("INTERLEAVED") => "<128, 64>",
        _ if name.contains("MMA_TF32") => "<tf32, tf32, float, 128, 64>",
        _ if name.contains("MMA_F16BF16") => "<f16, f16, float, 128, 64>",
        _ if name.starts_with("SM100_MMA") => "<8, 8, 32, 128, 64>",
        _ if name == "UniversalCopy" || name.contains("CACHEALWAYS") => "<uint64_t>",
        _ => "",
    };
    let names: Vec<_> = atoms
        .flat_map(|entry| entry.names())
        .map(|name| {
            let vector = if name.contains("MXF4") { "32" } else { "_" };
            format!("{name}{}", arguments(name).replace("VS", vector))
        })
        .collect();
    assert!(names.len() > 2200, "{}", names.len());
    for (name, operand) in
        names.iter().flat_map(|name| operands(name).into_iter().map(move |operand| (name, operand)))
    {
        let covered = tilescope::analysis::distinct_offsets(&operand.layout().clone().into());
        assert_eq!(covered, Ok(operand.tile().iter().product()), "{name}.{}", operand.name);
    }
}

/// A C++ printout as the DSL would print it.
fn as_dsl(printed: &str) -> String {
    let names = [
        ("TiledMMA", "Tiled MMA"),
        ("ThrLayoutVMNK", "Thr Layout VMNK"),
        ("PermutationMNK", "Permutation MNK"),
        ("MMA_Atom", "MMA Atom"),
        ("Shape_MNK", "Shape MNK"),
        ("LayoutA_TV", "TV Layout A"),
        ("LayoutB_TV", "TV Layout B"),
        ("LayoutC_TV", "TV Layout C"),
        ("TiledCopy", "Tiled Copy"),
        ("Tiler_MN", "Tiler MN"),
        ("TiledLayout_TV", "TV Layout tiled"),
        ("Copy_Atom", "Copy Atom"),
        ("ValLayoutSrc", "TV Layout Src"),
        ("ValLayoutDst", "TV Layout Dst"),
        ("ValueType", "Value type"),
        ("16b", "f16"),
        ("32b", "f32"),
    ];
    let lines: Vec<_> = printed.lines().filter(|line| !line.contains("ValLayoutRef")).collect();
    let text = names.iter().fold(lines.join("\n"), |text, (cpp, dsl)| text.replace(cpp, dsl));
    (0..10).fold(text, |text, digit| text.replace(&format!("_{digit}"), &digit.to_string()))
}

#[test]
fn tiles_agree_with_cute_from_source_and_from_printouts() {
    for row in rows(include_str!("fixtures/tiled.tsv")) {
        let printed = row[1].replace("\\n", "\n");
        for text in
            [row[0], &printed, &as_dsl(&printed), &format!("tiled: {printed}"), &eval(row[0])]
        {
            let indices = |operand: Operand| {
                let offsets = Chain::from(operand.stated().clone()).offsets().unwrap();
                format!("{}={}", operand.name, digest(&commas(offsets.as_slice().unwrap())))
            };
            assert_eq!(
                operands(text).into_iter().map(indices).collect::<Vec<_>>(),
                row[2..],
                "{text}"
            );
        }
    }
}

#[test]
fn owners_undo_the_layout() {
    let sources = rows(include_str!("fixtures/tiled.tsv")).map(|row| row[0]).step_by(2);
    for operand in
        sources.chain(["SM70_8x8x4_F32F16F16F32_NT", "tv((4,3):(1,2), (3,3))"]).flat_map(operands)
    {
        let (owners, threads, mut held) = (Owners::of(&operand).unwrap(), operand.threads(), 0);
        for thread in (0..threads.size()).map(|k| threads.at(k)) {
            for (place, value) in operand.coordinates(thread).unwrap().zip(0..) {
                assert!(
                    owners
                        .at(place)
                        .any(|owner| owner.value == value && owner.threads.contains(&thread))
                );
            }
        }
        for place in (0..operand.tile()[0])
            .flat_map(|row| (0..operand.tile()[1]).map(move |column| [row, column]))
        {
            held += owners.at(place).map(|owner| owner.threads.len() as i64).sum::<i64>();
        }
        assert_eq!(held, operand.layout().size());
    }
}

/// The sizes of a part's modes, and the digest of its offsets by index.
fn summary(expression: &str) -> String {
    let chain: Chain = expression.parse().unwrap();
    let offsets = chain.clone().transpose().unwrap().offsets().unwrap();
    format!("{}\t{}", commas(chain.extent()), digest(&commas(offsets.as_slice().unwrap())))
}

#[test]
fn partitions_are_the_recorded_ones() {
    let checked = rows(include_str!("fixtures/partitions.tsv"))
        .map(|row| assert_eq!(summary(row[0]), row[1..].join("\t"), "{}", row[0]));
    assert!(checked.count() > 70);
}

#[test]
#[ignore = "installs and builds CUTLASS"]
fn partitions_are_cutes() {
    let layouts = [
        "Layout<Shape<_128,_128>,Stride<Int<136>,_1>>{}",
        "tile_to_shape(composition(Swizzle<3,3,3>{}, Layout<Shape<_8,_64>,Stride<_64,_1>>{}), Shape<_128,_128,_2>{})",
    ];
    let mut cases = Vec::new();
    for (k, row) in rows(include_str!("fixtures/tiled.tsv")).enumerate() {
        let sides = row[2..].iter().zip(k..).map(|(operand, k)| (&operand[..1], layouts[k % 2]));
        cases.extend(sides.map(|(side, layout)| {
            format!("{}.get_slice({}).partition_{side}(@{layout}@)", row[0], [5, 29, 18][k % 3])
        }));
    }
    for layout in layouts.map(|layout| format!("@{layout}@")) {
        cases.extend([
            format!("local_tile({layout}, Shape<_32,_16>{{}}, make_coord(3, 5))"),
            format!("local_tile({layout}, Shape<_32,_64,_16>{{}}, make_coord(2, 1, _), Step<_1, X, _1>{{}})"),
            format!("local_partition({layout}, Layout<Shape<_16,_8>,Stride<_8,_1>>{{}}, 37)"),
            format!("local_partition({layout}, Layout<Shape<_16,_8>>{{}}, 37, Step<X, _1>{{}})"),
        ]);
    }
    let mut program = "#include <cute/tensor.hpp>\n#include <cute/atom/mma_atom.hpp>\n#include <cute/atom/copy_atom.hpp>\nusing namespace cute;\n\
        int memory[1 << 16];\ntemplate <class T> void show(T part) {\n\
        for_each(product_each(shape(part)), [](auto size) { printf(\"%d,\", int(size)); });\nprintf(\" \");\n\
        for (int i = 0; i < size(part); ++i) printf(\"%d,\", int(&part(i) - memory));\nprintf(\"\\n\"); }\nint main() {\n".to_owned();
    for case in &cases {
        program += &format!(
            "show({});\n",
            case.replacen('@', "make_tensor(&memory[0], ", 1).replace('@', ")")
        );
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.cpp"), program + "}").unwrap();
    let ran = finish(
        std::process::Command::new(crate::support::peers::peer("cute"))
            .arg(folder.path().join("main.cpp")),
        b"",
    );
    assert_eq!(ran.stdout.lines().count(), cases.len(), "{:.3000}", ran.stderr);
    let mut fixture = "# From CuTe C++ 4.2 (NVIDIA CUTLASS).\n# expression, the sizes of its modes, CRC-32 of its offsets by index\n".to_owned();
    for (case, line) in cases.iter().map(|case| case.replace('@', "")).zip(ran.stdout.lines()) {
        let (sizes, offsets) = line.trim_end_matches(',').split_once(", ").unwrap();
        assert_eq!(summary(&case), format!("{sizes}\t{}", digest(offsets)), "{case}");
        fixture += &format!("{case}\t{sizes}\t{}\n", digest(offsets));
    }
    if std::env::var_os("RECORD").is_some() {
        std::fs::write("tests/fixtures/partitions.tsv", fixture).unwrap();
    }
}

#[test]
fn what_the_hardware_lacks_is_refused() {
    refuses("SM90_64x12x16_F32F16F16_SS", &["N must be one of 8, 16, ..., 256, not 12"]);
    refuses("SM90_64x40x32_S32S8S8_SS_TN", &["not 40"]);
    refuses("'SM100_MMA_F16BF16_SS<half_t,half_t,float,96,64>'", &["M must be one of 64, 128"]);
    refuses("SM80_16x8x16_F32F16F16F32_NT.A", &["did you mean SM80_16x8x16_F32F16F16F32_TN?"]);
    refuses("'SM80_CP_ASYNC_CACHEGLOBAL<uint64_t>'", &["128"]);
    refuses("'Copy_Atom<SM75_U16x8_LDSM_T, float>'", &["whole elements of 32 bits"]);
    refuses(
        "'make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, half_t>{}, (32,4), (1,4))'",
        &["takes 8 values a thread", "has 4"],
    );
    refuses(
        &format!("'make_tiled_mma({MMA}, (2,2), (16,16,16))'"),
        &["along M the atoms cover 32"],
    );
    refuses("'tv((4,4):(1,4), (3,4))'", &["outside its tile"]);
    refuses("SM70_8x8x4_F32F16F16F32_NT --thread=5", &["no thread 5"]);
}

#[test]
fn an_amd_prefix_is_optional_where_architectures_agree() {
    assert_eq!(eval("v_mfma_f32_16x16x16_f16"), eval("cdna3::v_mfma_f32_16x16x16_f16"));
    refuses("v_wmma_f32_16x16x16_f16", &["rdna3:: and rdna4::"]);
    refuses("rdna4::v_mfma_f32_16x16x16_f16", &["another namespace"]);
}

#[test]
fn all_three_operands_line_up() {
    let expected = "\
make_tiled_mma(SM61_DP2A, (2,1), (_,2,_))

                    B: 2 × 2 (K × N)
                                    0             1
                        +-------------+-------------+
                     0  | T0..1 V0..1 | T0..1 V2..3 |
                        +-------------+-------------+

A: 2 × 2 (M × K)    C: 2 × 2 (M × N)
             0                                    0
    +----------+        +---------------------------+
 0  | T0 V0..1 |     0  |                  T0 V0..1 |
    +----------+        +---------------------------+
 1  | T1 V0..1 |     1  |                  T1 V0..1 |
    +----------+        +---------------------------+
";
    let drawn = tilescope("'make_tiled_mma(SM61_DP2A, (2,1), (_,2,_))' --vectorize=2");
    assert_eq!(drawn, expected);
}

#[test]
fn owners_are_ranges_and_values_are_joined() {
    let first_row =
        |line: &str| tilescope(&format!("{line} --format=csv")).lines().next().unwrap().to_owned();
    assert_eq!(
        first_row(&format!("{MMA}.C --vectorize=2")),
        r#""T0 V0..1","T1 V0..1","T2 V0..1","T3 V0..1""#
    );
    assert_eq!(
        first_row(&format!("{MMA}.C --vectorize=4 --window=0,0")),
        r#""T0 V0; T0 V1; T1 V0; T1 V1""#
    );
    assert_eq!(
        first_row("cdna3::v_mfma_f32_16x16x16_f16.C --vectorize=4 --window=1,0..1"),
        r#""T16 V0..3","T17 V0..3""#
    );
    assert_eq!(
        first_row("SM90_64x8x16_F32F16F16_SS.B --window=0,0..1"),
        r#""T0..127 V0","T0..127 V8""#
    );
    assert_eq!(first_row("rdna3::v_wmma_f32_16x16x16_f16.A --window=3,2"), r#""T3,19 V2""#);
    assert_eq!(
        first_row(&format!("'make_tiled_mma({MMA}, (1,8)).A' --window=0,0")),
        r#""T0,32,..,224 V0""#
    );
    assert_eq!(first_row("SM75_U32x1_LDSM_N --vectorize=8 --operand=S"), r#""T0,8,16,24 V0..7""#);
}

#[test]
fn thread_and_at_answer_in_both_directions() {
    let tiled = format!("'make_tiled_mma({MMA}, (2,2), (64,16,16))'");
    assert_eq!(tilescope(&format!("{tiled} --operand=C --at=37,5")), "C(37,5) is held by T22 V5\n");
    assert!(tilescope(&format!("{tiled} --thread=22")).contains(
        "T22 holds in C: V0 (5,4), V1 (5,5), V2 (13,4), V3 (13,5), V4 (37,4), V5 (37,5),"
    ));
    assert_eq!(
        tilescope("'Sw<3,3,3> o (8,64):(64,1)' --at=1,0 --dtype=f16"),
        "(1,0) is at offset 72, byte 144, bank 4\n"
    );
    refuses(&format!("{MMA} --at=16,0"), &["outside the tile"]);
    let data: serde_json::Value =
        tilescope(&format!("{MMA} --thread=5 --format=json")).parse().unwrap();
    assert_eq!(
        data["operands"]["B"]["thread"]["coordinates"],
        serde_json::json!([[1, 2], [1, 3], [1, 10], [1, 11]])
    );
}

#[test]
fn list_finds_atoms_by_name_and_by_ptx_spelling() {
    for (text, found, absent) in [
        ("m16n8k16", MMA, "16x8x8"),
        (
            "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32",
            "SM80_16x8x8_F32TF32TF32F32_TN",
            "F16",
        ),
        ("m64n128k16", "SM90_64x128x16_F32BF16BF16_RS", "64x136"),
        ("ldmatrix", "SM75_U32x4_LDSM_N", "STSM"),
        ("sm90_64x", "512 names", "SM80"),
    ] {
        let listed = tilescope(&format!("list {text}"));
        assert!(listed.contains(found) && !listed.contains(absent), "{text}: {listed}");
    }
}
