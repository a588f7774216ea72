//! `info`, `compare` and `eval`, through the binary.

use crate::support::{finish, refuses, rows, run, tilescope};
use serde_json::{Value, json};

fn info(line: &str) -> Value {
    tilescope(&format!("info {line} --format=json")).parse().unwrap()
}

#[track_caller]
fn compare(line: &str, status: i32) -> String {
    let compared = run(&format!("compare {line}"));
    assert_eq!(compared.status, Some(status), "{}{}", compared.stdout, compared.stderr);
    compared.stdout.trim_end().into()
}

#[test]
fn a_class_is_told_in_cutes_terms() {
    let expected = "\
extent     (64,64)
element    16 bits
size       4096 (8192 bytes)
cosize     4096 (8192 bytes)
holes      none
overlaps   none
vector     8 (16 bytes) along axis 0; no wider, since (0,1) is at offset 72, which is not a multiple of 16
swizzle    Sw<3,3,3> on elements, Sw<3,4,3> on bytes
hardware   the 128B mode of TMA and wgmma (128-byte swizzle)
  TMA      1 box of (64,64)
  wgmma    MN-major, LBO 0 B, SBO 1024 B, in blocks of 64 × 16
  tcgen05  the same
alignment  1024 bytes, for the swizzle pattern to start at the base
CuTe       Sw<3,3,3> o 0 o (64,64):(1,64)
C++        composition(Swizzle<3,3,3>{}, Layout<Shape<_64,_64>, Stride<_1,_64>>{})
Python     cute.make_composed_layout(cute.make_swizzle(3, 3, 3), 0, cute.make_layout((64, 64), stride=(1, 64)))
Gluon      gl.SwizzledSharedLayout(vec=8, per_phase=1, max_phase=8, order=[0, 1])
TTGIR      #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [0, 1]}>
";
    assert_eq!(tilescope("info 'TensorOpMultiplicand<16,64>' --extent=64,64"), expected);
}

#[test]
fn a_class_of_whole_tiles_becomes_one_layout_under_its_swizzles() {
    for row in rows(include_str!("fixtures/cutlass-offsets.tsv")).step_by(3) {
        let chain = tilescope::Reader::new().layout(row[0]).unwrap().chain;
        let simple = chain.simplify();
        assert!(simple.offsets() == chain.offsets(), "{}: {simple}", row[0]);
        // The one exception puts several elements in a slot, by an outer layout with a stride of 0.
        assert!(simple.layouts().count() == 1 || !chain.strides_nest(), "{}: {simple}", row[0]);
    }
}

#[test]
fn holes_overlaps_and_vectors() {
    let padded = info("'__shared__ float tile[32][34];'");
    assert_eq!(
        [&padded["size"], &padded["holes"], &padded["injective"]],
        [&json!(1088), &json!(0), &json!(true)]
    );
    assert_eq!(
        padded["vector"],
        json!({ "elements": 2, "axis": 1, "limit": "4 does not divide the extent, 34" })
    );
    let sliding = info("'(4,3,2):(1,2,100)'");
    assert_eq!(
        [&sliding["overlaps"], &sliding["holes"], &sliding["injective"]],
        [&json!(8), &json!(92), &json!(false)]
    );
    assert_eq!(
        info("'(8,8):(12,1)'")["vector"]["limit"],
        "(1,0) is at offset 12, which is not a multiple of 8"
    );
    assert_eq!(
        info("'((4,2),2):((1,8),16)'")["vector"]["limit"],
        "(3,0) is at offset 3 but (4,0) is at offset 8"
    );
    assert_eq!(info("'ptr[16b](0x1004) o (8,8):(8,1)'")["vector"]["elements"], 2);
}

#[test]
fn huge_layouts_need_no_enumeration() {
    let huge = "'TensorOpMultiplicand<16,64>' --extent=1048576,1048576";
    let packed = info(huge);
    assert_eq!(
        [&packed["cute"], &packed["cosize"]],
        [&json!("Sw<3,3,17> o 0 o (1048576,1048576):(1,1048576)"), &json!(1_i64 << 40)]
    );
    let padded = info(&format!("{huge} --stride=1048584"));
    assert_eq!([&padded["injective"], &padded["vector"]["elements"]], [&json!(true), &json!(8)]);
    assert_eq!(info("'(1048576,1048576):(3,5)'")["overlaps"], (1048576_i64 - 5) * (1048576 - 3));
    assert_eq!(
        compare(&format!("{huge} 'Sw<3,3,17> o (1048576,1048576):(1,1048576)'"), 0),
        "equal"
    );
    let late = compare(
        "'Sw<3,3,3> o (1048576,1048576):(1048576,1)' 'Sw<1,0,39> o Sw<3,3,3> o (1048576,1048576):(1048576,1)'",
        1,
    );
    assert!(late.starts_with("different at (524288,0)"), "{late}");
}

#[test]
fn compare_finds_the_first_difference() {
    assert_eq!(
        compare("'Sw<3,3,3> o (8,64):(64,1)' 'Sw<2,3,3> o (8,64):(64,1)'", 1),
        "different at (4,0): A gives 288 and B gives 256"
    );
    assert_eq!(compare("'((2,2),8):((1,2),4)' ColumnMajor --extent=4,8", 0), "equal");
    assert_eq!(
        compare("'(4,8):(1,4)' 32:1", 0),
        "equal at every index, though A has extent (4,8) and B (32)"
    );
    assert_eq!(
        compare("'(4,8):(1,5)' 32:1", 1),
        "different at (0,1), which in B is (4): A gives 5 and B gives 4"
    );
    assert_eq!(compare("4:1 5:1", 1), "different: A has extent (4) and B (5)");
    assert_eq!(compare("'A = (4,2):(2,1)' 'transpose(transpose(A))'", 0), "equal");
    refuses("compare 4:1", &["two layouts"]);
}

#[test]
fn compare_takes_every_operand_with_its_tile_and_threads() {
    for (a, b, verdict) in [
        ("SM80_16x8x16_F32F16F16F32_TN", "SM80_16x8x8_F32F16F16F32_TN", "(16,8) (operand A)"),
        ("SM90_64x64x16_F32F16F16_SS", "SM90_64x64x16_F32F16F16_RS", "(operand A)"),
        ("SM70_8x8x4_F32F16F16F32_TN", "SM70_8x8x4_F32F16F16F32_TT", "(operand B)"),
        (
            "Copy_Atom<SM90_U32x4_STSM_N,half_t>",
            "Copy_Atom<SM90_U16x8_STSM_T,half_t>",
            "(operand S)",
        ),
        ("tv((4,8), (4,8))", "tv((4,8), (8,4))", "a tile of (4,8)"),
        ("tv((4,8), (4,8))", "tv((8,4), (4,8))", "4 threads"),
        ("SM70_8x8x4_F16F16F16F16_TN.C", "tv((8,8), (8,8))", "numbers its threads"),
    ] {
        assert!(compare(&format!("'{a}' '{b}'"), 1).contains(verdict), "{a}");
    }
    assert_eq!(compare("SM80_16x8x16_F32F16F16F32_TN SM80_16x8x16_F32BF16BF16F32_TN", 0), "equal");
    refuses("compare SM80_16x8x8_F32F16F16F32_TN '((4,8),(2,2)):((32,1),(16,8))'", &[".A"]);
}

#[test]
fn compare_keeps_to_its_window() {
    let pair = "'(8,8):(8,1)' '(8,8):(9,1)'";
    assert_eq!(compare(&format!("{pair} --window=0..0"), 0), "equal within the window");
    assert_eq!(
        compare(&format!("{pair} --window=3..,2"), 1),
        "different at (3,2): A gives 26 and B gives 29"
    );
    assert_eq!(compare("8:1 '((4,2)):((1,5))' --window=0..3", 0), "equal within the window");
    refuses("compare 8:1 '(4,2)' --window=0", &["one extent"]);
}

#[test]
fn tangled_strides_are_counted_and_a_misaligned_base_has_no_vector() {
    assert_eq!(info("'(200,200,250):(200003,200019,200043)'")["overlaps"], 9_526_920);
    assert_eq!(info("'(4,8):(8,1)' --dtype=f32 --base=2")["vector"]["elements"], 1);
}

#[test]
fn a_type_of_several_words_is_not_taken_for_its_first() {
    let bits = |element| info(&format!("'{element} t[8];'"))["element_bits"].clone();
    assert_eq!([bits("unsigned __int128"), bits("float ALIGNED")], [128, 32]);
    assert!(run("info 'unsigned INT_T t[8];'").stderr.contains("INT_T` is unknown"));
    for element in ["long double", "float _Complex"] {
        assert!(run(&format!("info '{element} t[8];'")).stderr.contains("is unknown"), "{element}");
    }
    assert_eq!(tilescope("eval 'sizeof(float*)'"), "8\n");
}

#[test]
fn types_have_their_compilers_widths() {
    for (names, bits) in [
        ("float_e2m1_t torch.int4 cutlass::int4b_t", 4),
        ("char1 uchar __nv_fp4_e2m1 __nv_fp4x2_e2m1 __nv_fp6_e3m2 float_e3m2_unpack8bits_t", 8),
        ("__hip_bfloat16 hip_bfloat16 _Float16 __bf16 __nv_fp8x2_e4m3", 16),
        ("float1 __hip_bfloat162 __half2 __nv_fp8x4_e5m2 complex<half_t>", 32),
        ("complex<float> cutlass::complex<float> cuComplex double1 long1 np.float_", 64),
        ("::float4 ::int4 cuda::float4 ulong2 std::complex<double>", 128),
        ("long4 double4_32a", 256),
    ] {
        for name in names.split(' ') {
            assert_eq!(info(&format!("8:1 --dtype='{name}'"))["element_bits"], bits, "{name}");
            assert_eq!(
                tilescope(&format!("eval 'sizeof_bits<{name}>'")),
                format!("{bits}\n"),
                "{name}"
            );
        }
    }
    assert_eq!(info("8:1 --dtype=float_e2m1_unpacksmem_t")["element_bits"], 8);
    assert_eq!(tilescope("eval 'sizeof_bits<float_e2m1_unpacksmem_t>'"), "4\n");
    assert_eq!(info("'__shared__ complex<float> tile[4][4];'")["element_bits"], 64);
    assert_eq!(info("'__shared__ cutlass::int4b_t tile[4][4];'")["element_bits"], 8);
    for ambiguous in ["int1", "uint4", "float4_t"] {
        refuses(&format!("info 8:1 --dtype={ambiguous}"), &["width in bits"]);
    }
}

#[test]
#[ignore = "installs NVIDIA's CuTe DSL"]
fn the_printed_python_gives_the_same_offsets_in_the_dsl() {
    let classes = rows(include_str!("fixtures/cutlass-offsets.tsv")).step_by(23);
    let described = classes.map(|row| info(&format!("'{}' --extent={}", row[0], row[1]))).chain(
        [
            "'GMMA::Layout_K_SW64_Atom<float>' --base=0x80",
            "'Sw<1,0,3> o Sw<2,2,-2> o Sw<1,1,1> o (8,8):(8,1)'",
            "'(3,4):(4,1) o 1 o (2,2):(1,2)'",
            "'5 o (3,(2,2)):(-1,(0,7))'",
        ]
        .map(info),
    );
    let cures = [
        "'(32,32):(32,1)' --write='rows(4)' --read='columns(4)'",
        "1024:1 --write='rows(16)' --read='lanes(l % 2 * 4 + l / 2 % 2 * 32 + l / 4 % 2 * 128, 16, 0..7)'",
        "'(8,18):(18,1)' --write='rows(4)' --read='columns(4)'",
    ];
    let cures = cures.iter().flat_map(|line| {
        crate::support::json(&format!("swizzle {line} --dtype=f32"))["candidates"]
            .as_array()
            .unwrap()
            .clone()
    });
    let (mut cases, mut expected) = (String::new(), String::new());
    for found in described.chain(cures) {
        let text = found.get("cute").unwrap_or(&found["layout"]).as_str().unwrap();
        let chain: tilescope::Chain = text.parse().unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..16 {
            let at: Vec<_> = chain.extent().iter().map(|&size| rng.i64(0..size)).collect();
            cases += &format!(
                "    print({}(({})))\n",
                found["python"].as_str().unwrap(),
                crate::support::commas(&at)
            );
            expected += &format!("{}\n", chain.offset(&at).unwrap());
        }
    }
    assert!(cases.contains("lambda i: i ^ ((i >> "));
    let file = tempfile::Builder::new().suffix(".py").tempfile().unwrap();
    let program =
        format!("import cutlass.cute as cute\n@cute.jit\ndef show():\n{cases}cute.compile(show)\n");
    std::fs::write(file.path(), program).unwrap();
    let ran = finish(
        std::process::Command::new(crate::support::peers::peer("dsl")).arg(file.path()),
        b"",
    );
    assert!(ran.stdout == expected, "{:.3000}", ran.stderr);
}

#[test]
fn explain_shows_each_step() {
    let expected = "\
divide A = 8:1 by B = 2:1
  where the tiles start:  C = complement(B, 8) = 4:2
  (tile, rest):           A o (B, C) = (2,4):(1,2)
divide A = 8:8 by B = 4:1
  where the tiles start:  C = complement(B, 8) = 2:4
  (tile, rest):           A o (B, C) = (4,2):(8,32)
grouped as zipped_divide: ((2,4),(4,2)):((1,8),(2,32))
((2,4),(4,2)):((1,8),(2,32))
";
    assert_eq!(tilescope("eval 'zipped_divide((8,8):(1,8), (2,4))' --explain"), expected);
    assert!(
        tilescope("eval 'raked_product((2,2):(1,2), (2,3))' --explain")
            .contains("complement(A, 24) = 6:4")
    );
}

#[test]
#[ignore = "installs and builds CUTLASS"]
fn the_printed_cpp_gives_the_same_offsets_in_cute() {
    let classes = rows(include_str!("fixtures/cutlass-offsets.tsv")).step_by(5).map(|row| {
        format!(
            "'{}' --extent={}{}",
            row[0],
            row[1],
            if row[2] == "-" { String::new() } else { format!(" --stride={}", row[2]) }
        )
    });
    let others = [
        "'GMMA::Layout_K_SW64_Atom<float>' --base=0x80",
        "'(3,4):(4,1) o 1 o (2,2):(1,2)'",
        "'5 o (3,(2,2)):(-1,(0,7))'",
        "'(2,3):(1,4000000000)'",
    ];
    let (mut program, mut expected) = (
        "#include <cute/tensor.hpp>\nusing namespace cute;\nint main() {\n".to_owned(),
        String::new(),
    );
    for line in classes.chain(others.map(String::from)) {
        let drawn: Value = tilescope(&format!("{line} --format=json")).parse().unwrap();
        expected += &drawn["offsets"]
            .as_array()
            .unwrap()
            .iter()
            .map(|offset| format!("{offset} "))
            .collect::<String>();
        let axes = || drawn["extent"].as_array().unwrap().iter().enumerate();
        let loops: String = axes()
            .map(|(k, size)| format!("for (long c{k} = 0; c{k} < {size}; ++c{k}) "))
            .collect();
        let coordinate = axes().map(|(k, _)| format!("c{k}")).collect::<Vec<_>>().join(", ");
        program += &format!(
            "{{ auto layout = {}; {loops} printf(\"%ld \", long(layout({coordinate}))); }}\n",
            info(&line)["cpp"].as_str().unwrap()
        );
    }
    let file = tempfile::tempdir().unwrap();
    std::fs::write(file.path().join("main.cpp"), program + "}").unwrap();
    let ran = finish(
        std::process::Command::new(crate::support::peers::peer("cute"))
            .arg(file.path().join("main.cpp")),
        b"",
    );
    assert!(ran.stdout == expected, "{:.3000}", ran.stderr);
}
