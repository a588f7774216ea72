//! Fragments, CUTLASS's selectors, and the DSL's operations and helpers.

use crate::support::{refuses, rows, run, tilescope};
use tilescope::{Chain, Reader};

const MMA: &str = "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2,_2,_1>>{}, Tile<_32,_32,_16>{})";
const TCGEN05: &str = "make_tiled_mma(SM100_MMA_F16BF16_SS<half_t, half_t, float, 128, 64>{})";

#[track_caller]
fn eval(text: &str) -> String {
    Reader::new().evaluate(text).unwrap_or_else(|error| panic!("{text}: {error}")).value.to_string()
}

fn offsets(text: &str) -> Vec<i64> {
    let flat: Chain = eval(&format!("coalesce({text})")).parse().unwrap();
    let at = |index| flat.inner().at(index) + flat.offset(&vec![0; flat.rank()]).unwrap();
    (0..flat.size()).map(at).collect()
}

#[test]
fn results_are_those_of_cute_and_the_dsl() {
    for row in rows(include_str!("fixtures/functions.tsv")) {
        assert_eq!(eval(row[0]), row[1], "{}", row[0]);
    }
}

#[test]
fn a_retiled_register_holds_the_element_that_the_copy_takes() {
    let atoms = ["SM75_U32x4_LDSM_N", "SM75_U16x2_LDSM_T", "UniversalCopy<uint32_t>"];
    for (role, atom) in ["A", "B", "C"].into_iter().flat_map(|role| atoms.map(|it| (role, it))) {
        let (tile, held) = ("(64,64):(64,1)", format!("{MMA}.get_slice(37)"));
        let copy =
            format!("make_tiled_copy_{role}(Copy_Atom<{atom}, half_t>{{}}, {MMA}).get_slice(37)");
        let fragment = format!("{held}.partition_fragment_{role}({tile})");
        let by_register = |registers: &str, elements: &str| {
            let mut pairs: Vec<_> = offsets(registers).into_iter().zip(offsets(elements)).collect();
            pairs.sort_unstable();
            pairs
        };
        assert_eq!(
            by_register(
                &format!("{copy}.retile_D({fragment})"),
                &format!("{copy}.partition_D({tile})")
            ),
            by_register(&fragment, &format!("{held}.partition_{role}({tile})")),
            "{role} by {atom}"
        );
    }
}

#[test]
fn a_cotiled_copy_takes_the_offsets_that_it_was_given() {
    let data = "(8,16):(20,1)";
    for (threads, values) in [("4:20", "4:1"), ("(2,4):(2,40)", "2:1"), ("8:2", "(2,2):(1,80)")] {
        let tv = format!("make_layout({threads}, {values})");
        let copy =
            format!("make_cotiled_copy(Copy_Atom<UniversalCopy<float>, float>{{}}, {tv}, {data})");
        for (thread, first) in offsets(threads).into_iter().enumerate() {
            let wanted: Vec<_> = offsets(values).into_iter().map(|value| first + value).collect();
            let taken = offsets(&format!("{copy}.get_slice({thread}).partition_S({data})"));
            assert!(taken.starts_with(&wanted), "{tv}, thread {thread}");
        }
    }
}

#[test]
fn a_macro_adds_to_the_shapes_of_wgmma() {
    let shape =
        "eval 'GMMA::ss_op_selector<half_t, half_t, float, Shape<_64,Int<176>,_64>>().shape_mnk'";
    let unsaid = crate::support::run(shape);
    assert!(
        unsaid.stdout == "(64,16,16)\n" && unsaid.stderr.contains("but 176"),
        "{}",
        unsaid.stderr
    );
    let extended = format!("{shape} --define=CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED=1");
    assert_eq!(tilescope(&extended), "(64,176,16)\n");
}

#[test]
fn helpers_know_the_width_of_their_elements() {
    for (text, bits) in [
        ("make_smem_layout_atom(SmemLayoutAtomKind.K_INTER, cutlass.Int8)", 8),
        ("make_smem_layout_b(LayoutEnum.COL_MAJOR, (64,64,32), cutlass.Float32, 2)", 32),
        (&format!("partition_fragment_C({MMA}, (64,64))"), 32),
        ("make_fragment_like<half_t>(make_rmem_tensor((2,4), float))", 16),
    ] {
        let reading = Reader::new().layout(text).unwrap();
        assert_eq!(
            (reading.element_bits, reading.to_string().contains("S<")),
            (Some(bits), false),
            "{text}"
        );
    }
}

#[test]
fn a_layout_enum_has_its_methods() {
    let answers = "e = LayoutEnum.COL_MAJOR\n(e.is_m_major_c(), e.is_k_major_b(), e.mma_major_mode(), e == LayoutEnum.COL_MAJOR)";
    assert_eq!(eval(answers), "(1,0,MN,1)");
}

#[test]
fn the_form_from_before_3_4_counts_repeats() {
    let old = |repeats| {
        format!(
            "eval 'tile_shape(TiledMMA<MMA_Atom<SM80_16x8x8_F16F16F16F16_TN>, Layout<Shape<_2,_1,_1>>, {repeats}>{{}})'"
        )
    };
    let read = run(&old("Layout<Shape<_1,_3,_2>>"));
    assert_eq!(read.stdout, "(32,24,16)\n");
    assert!(read.stderr.contains("Tile<_32,_24,_16>"), "{}", read.stderr);
    refuses(&old("Layout<Shape<_2,_3,_1>,Stride<_3,_1,_0>>"), &["Before CUTLASS 3.4"]);
}

#[test]
fn what_is_not_sure_is_refused() {
    let swizzled = "tile_to_shape(Sw<3,3,3> o (8,64):(64,1), (64,64))";
    let pointed = "Layout_K_SW128_Atom<half_t>";
    let majors = "OperandMajorMode.MN, OperandMajorMode.K";
    for (text, words) in [
        (&*format!("partition_fragment_C({TCGEN05}, (128,64))"), "tensor memory"),
        (&format!("{MMA}.get_slice(0).partition_fragment_A({swizzled})"), "run-time strides"),
        (&format!("{MMA}.make_fragment_A((64,64))"), "use the result of partition_A"),
        (
            &format!(
                "make_tiled_copy_B(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{{}}, {MMA}).retile_D((4,3,2))"
            ),
            "whole number",
        ),
        (
            "make_tiled_copy_C_atom(Copy_Atom<SM75_U32x1_LDSM_N, half_t>{}, make_tiled_mma(SM80_16x8x8_F16F16F16F16_TN{}))",
            "gives a thread 4",
        ),
        (
            "make_cotiled_copy(Copy_Atom<UniversalCopy<float>, float>{}, (16,2):(2,1), (4,4))",
            "does not have",
        ),
        ("make_fragment_like(make_rmem_tensor((4,2):(2,1), float))", "one way in C++"),
        (&format!("recast_tensor({pointed}, float)"), "drops the swizzle"),
        (
            "as_position_independent_swizzle_tensor(Sw<3,4,3> o smem_ptr[16b](0x80) o (8,64):(64,1))",
            "not aligned",
        ),
        ("composition(Swizzle<1,2,3>{}, Swizzle<1,5,3>{})", "no single swizzle"),
        ("ss_smem_selector<GMMA::Major::K, int8_t, _64, _8>()", "16 bytes"),
        ("GMMA::ss_op_selector<float, float, float, Shape<_64,_64,_8>>()", "no such instruction"),
        ("make_smem_layout_epi(Float32, LayoutEnum.COL_MAJOR, (128,32), 2)", "fit both"),
        (&format!("make_smem_layout_a({TCGEN05}, (128,64,64), Float16, 2)"), "major modes"),
        (
            &format!("make_trivial_tiled_mma(Int8, Int8, {majors}, Int32, (1,1,1), (64,64))"),
            "K-major",
        ),
        (
            &format!(
                "make_trivial_tiled_mma(Float16, Float16, {majors}, Float32, (1,1,1), (128,64))"
            ),
            "(64,64,16)",
        ),
        ("MmaF16BF16Op(BFloat16, Float16, (16,8,16))", "no instruction"),
        ("make_copy_atom(CopyG2SOp(), Float16)", "num_bits_per_copy"),
        ("get_smem_store_op(LayoutEnum.ROW_MAJOR, Float16, Float32, 1)", "tensor memory"),
    ] {
        refuses(&format!("eval '{text}'"), &[words]);
    }
}
