//! What people paste, and the algebra as they type it.

use crate::support::{command, finish, refuses, rows, run, tilescope};
use tilescope::notation::code;
use tilescope::{Chain, Layout, Reader};

const ALGEBRA: &str = include_str!("fixtures/algebra.tsv");
const SNIPPETS: &str = include_str!("fixtures/snippets.tsv");
const PASTED: &str = include_str!("fixtures/pasted.tsv");

fn eval(text: &str) -> String {
    Reader::new()
        .evaluate(text)
        .map_or_else(|error| format!("error: {error}"), |evaluation| evaluation.value.to_string())
}

/// The stride of a mode of size 1 is free, so it is left out of comparisons.
fn essence(text: &str) -> String {
    fn zeroed(layout: &Layout) -> Layout {
        match layout.as_leaf() {
            Some(leaf) => {
                Layout::leaf(leaf.size, if leaf.size == 1 { 0 } else { leaf.stride }).unwrap()
            }
            None => Layout::tuple(layout.modes().iter().map(zeroed).collect()).unwrap(),
        }
    }
    match text.parse::<Chain>() {
        Ok(chain) if text.contains(':') => format!("{:?} {}", chain.outer(), zeroed(chain.inner())),
        _ => text.split(':').next().unwrap().into(),
    }
}

#[test]
fn the_algebra_gives_cutes_results() {
    for row in rows(ALGEBRA) {
        let value = eval(row[0]);
        assert_eq!(essence(&value), essence(row[1]), "{} gave {value}", row[0]);
    }
}

#[test]
fn pasted_text_works_as_it_is() {
    // A row's text may itself start with `#`, so only the heading is a comment.
    for row in [PASTED, SNIPPETS]
        .into_iter()
        .flat_map(|all| all.lines().skip(2))
        .map(|line| line.split('\t').collect::<Vec<_>>())
    {
        let text = row[0].replace("\\n", "\n");
        for text in [text.clone(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))] {
            let drawn =
                finish(&mut command(&format!("- --format=json {}", row[1])), text.as_bytes());
            if let Some(word) = row[2].strip_prefix("error: ") {
                assert!(
                    drawn.status == Some(2) && drawn.stderr.contains(word),
                    "{text}\n{}{}",
                    drawn.stdout,
                    drawn.stderr
                );
                continue;
            }
            assert_eq!(drawn.status, Some(0), "{text}\n{}", drawn.stderr);
            let (data, expected): (serde_json::Value, Chain) =
                (drawn.stdout.parse().unwrap(), row[2].parse().unwrap());
            assert_eq!(data["extent"], serde_json::json!(expected.extent()), "{text}");
            assert_eq!(
                data["offsets"],
                serde_json::json!(expected.offsets().unwrap().as_slice()),
                "{text}"
            );
        }
    }
}

#[test]
fn shared_memory_atoms_by_name_and_as_printed() {
    for row in rows(include_str!("fixtures/smem-atoms.tsv")) {
        assert_eq!([eval(row[0]), eval(row[1])], [row[2]; 2]);
    }
}

/// Each result is what CuTe 4.2 prints.
#[test]
fn measuring_regrouping_and_slicing() {
    let names = "A = (4,8,2):(8,1,32)\nL = 4:2\nN = ((2,2),8):((1,16),2)\n";
    for (expression, expected) in [
        ("composition(A, make_tile(_, 4))", "(4,4):(8,1)"),
        ("logical_divide(A, make_tile(_, 4))", "(4,(4,2),2):(8,(1,4),32)"),
        ("zipped_divide(A, make_shape(2))", "((2),(2,8,2)):((8),(16,1,32))"),
        ("flat_divide(A, make_shape(2))", "((2),2,8,2):((8),16,1,32)"),
        ("zipped_divide(N, make_tile(_, 4))", "((2,4),(2,2)):((1,2),(16,8))"),
        ("blocked_product(L, 4:1)", "((4,(2,2))):((2,(1,8)))"),
        ("tile_to_shape(4:1, 8)", "((4,(2))):((1,(4)))"),
        ("tile_to_shape((2,2):(1,2), ((2,2),4), LayoutRight)", "((2,2),(2,2)):((1,8),(2,4))"),
        ("N(3,5)", "27"),
        ("N(13)", "7"),
        ("N(_,2)", "((2,2)):((1,16))"),
        ("N((_,1),_)", "(2,8):(1,2)"),
        ("select<1,0>(N)", "(8,(2,2)):(2,(1,16))"),
        ("take<1,3>(A)", "(8,2):(1,32)"),
        ("group<0,2>(A)", "((4,8),2):((8,1),32)"),
        ("append(A, L)", "(4,8,2,4):(8,1,32,2)"),
        ("append<3>(L)", "(4,1,1):(2,0,0)"),
        ("prepend<4>(A, L)", "(4,4,8,2):(2,8,1,32)"),
        ("coalesce(((2,2),(2,3)), Step<_1,_1>)", "(4,6):(1,4)"),
        ("make_layout_like((4,2,3):(64,0,2))", "(4,2,3):(3,0,1)"),
        ("make_ordered_layout(shape(N), (1,0))", "((2,2),8):((8,16),1)"),
        ("make_layout(shape(N), LayoutRight)", "((2,2),8):((16,8),1)"),
        ("make_shape(depth(N), rank(N), size<0>(N), stride<0,1>(N), cosize(L))", "(2,2,4,16,7)"),
        ("idx2crd(13, shape(N))", "((1,0),3)"),
        ("idx2crd(13, shape(A), stride(A))", "(1,5,0)"),
        ("crd2idx((3,2), shape(N))", "11"),
        ("crd2idx((3,2), shape(N), stride(N))", "21"),
        ("complement(L)", "2:1"),
        ("right_inverse((2,3,2):(1,1,2))", "(2,2):(1,6)"),
        ("(4,4):(1,8) o 8:-1", "(4,2):(-1,-8)"),
    ] {
        assert_eq!(eval(&format!("{names}{expression}")), expected, "{expression}");
    }
}

#[test]
fn chains_and_classes_take_part() {
    let tile = "T = Sw<3,3,3> o (8,64):(64,1)\n";
    assert_eq!(eval(&format!("{tile}T(_,9)")), "Sw<3,3,3> o 9 o (8):(64)");
    assert_eq!(eval(&format!("{tile}T(1,0)")), "72");
    assert_eq!(eval(&format!("{tile}coalesce(T o right_inverse(T))(77)")), "77");
    assert!(eval(&format!("{tile}complement(T)")).contains("no swizzle"));
    assert!(eval(&format!("{tile}upcast<16>(T)")).contains("groups of 16"));
    assert_eq!(
        eval("zipped_divide(RowMajor(extent=(4,8), stride=10), (2,4))"),
        "((2,4),(2,2)):((10,1),(20,4))"
    );
    assert_eq!(eval("size(RowMajorInterleaved<4>(extent=(6,2)))"), "12");
    assert_eq!(eval("TensorOpMultiplicand<16,32>(extent=(32,8))"), "Sw<2,3,3> o 0 o (32,8):(1,32)");
}

#[test]
fn a_composition_that_is_no_layout_is_refused_with_an_index_but_can_be_drawn() {
    refuses("eval '(2,2):(1,10) o (2,2):(1,1)'", &["index 3", "is 10"]);
    let drawn = run("'(2,2):(1,10) o (2,2):(1,1)' --format=csv");
    assert_eq!(drawn.stdout, "0,1\n1,10\n");
    assert!(drawn.stderr.contains("kept as a chain"));
}

#[test]
fn the_dsls_swizzle_keeps_its_spelling_until_its_unit_is_known() {
    let open = run("eval 'S<3,4,3> o 0 o (8,64):(64,1)'");
    assert_eq!(open.stdout, "S<3,4,3> o 0 o (8,64):(64,1)\n");
    assert!(open.stderr.contains("taken as written"));
    refuses(
        "eval 'S<3,4,3> o (8,64):(64,1)' --dtype=f16",
        &["Sw<3,3,3>", "Sw<3,4,3>", "--swizzle-unit"],
    );
    let settled = tilescope("eval 'S<3,4,3> o (8,64):(64,1)' --dtype=f16 --swizzle-unit=bytes");
    assert_eq!(settled, "Sw<3,3,3> o 0 o (8,64):(64,1)\n");
}

#[test]
fn an_error_points_at_its_place() {
    let expected = "\
error: line 2: unknown name `kBlokM`; did you mean kBlockM? Otherwise give it a value with --define=kBlokM=VALUE
    Layout<Shape<Int<kBlokM>, _8>>{}
                     ^^^^^^
";
    assert_eq!(
        run("'constexpr int kBlockM = 4;\nLayout<Shape<Int<kBlokM>, _8>>{}'").stderr,
        expected
    );
}

#[test]
fn what_is_printed_reads_back() {
    for value in rows(ALGEBRA).map(|row| eval(row[0])).filter(|value| !value.starts_with("error")) {
        assert_eq!(eval(&value), value);
    }
    let extra = [
        "3 o 4:-1",
        "-64 o Sw<3,3,3> o 64 o (8,64):(64,1)",
        "(3,4):(4,1) o 1 o (2,2):(1,2)",
        "(2,2):(1,4000000000)",
        "Sw<1,3,4> o Sw<1,2,3> o (8,32):(32,1)",
        "Sw<1,0,3> o Sw<2,2,-2> o Sw<1,1,1> o (8,8):(8,1)",
        "(8,8):(1,9) o Sw<2,0,3> o 0 o (8,8):(8,1)",
        "Sw<1,0,1> o (8,8):(1,9) o 3 o (8,4):(4,1)",
    ];
    for text in rows(ALGEBRA).map(|row| row[1]).filter(|result| result.contains(':')).chain(extra) {
        let chain: Chain = text.parse().unwrap();
        for code in [code::cpp(&chain), code::python(&chain)] {
            assert_eq!(code.parse(), Ok(chain.clone()), "{code}");
        }
    }
}

/// The results are those of CuTe 4.2.
#[test]
fn padded_layouts_are_repeated_and_inverses_keep_their_rank() {
    for (text, value) in [
        (
            "tile_to_shape((128,8):(1,129), (128,8,3))",
            "((128,1),(8,1),(1,3)):((1,0),(129,0),(0,1032))",
        ),
        ("blocked_product((8,32):(33,1), (2,1))", "((8,2),(32,1)):((33,264),(1,0))"),
        ("complement((4,2):(1,9), 36)", "(2,2):(4,18)"),
        ("compact_row_major((2,(3,5)))", "(15,(5,1))"),
        ("right_inverse(Sw<2,0,3> o (4,8):(8,1))", "Sw<2,0,-2> o 0 o (8,4):(4,1)"),
        ("left_inverse(Sw<2,0,3> o (4,8):(8,1))", "Sw<2,0,-2> o 0 o (8,4):(4,1)"),
    ] {
        assert_eq!(eval(text), value);
    }
    // CuTe would skip elements in the first, and lay them over each other in the rest.
    for text in [
        "logical_divide(36:1, (4,2):(1,9))",
        "logical_product((2,2,2):(1,3,11), 2:1)",
        "make_ordered_layout((2,3,4), (1,0,1))",
    ] {
        assert!(eval(text).starts_with("error"), "{text}");
    }
}

#[test]
fn hostile_text_is_refused() {
    for unit in [
        "(",
        "-",
        "a<",
        "1?",
        "4:1 o ",
        "f(",
        "x.",
        "2**",
        "[",
        "not ",
        "a=",
        "size(L)",
        "\n",
        "/*",
        "a b ",
        "{",
        "if (x) ",
        "struct a {",
        "template<",
        "#if a\n",
    ] {
        assert!(eval(&unit.repeat(5_000)).starts_with("error"), "{unit}");
    }
    assert_eq!(eval(&format!("0{}", "+1".repeat(50_000))), "50000");
    assert!(eval(&format!("a = (1,1)\n{}", "a = (a,a)\n".repeat(100))).contains("limit"));
    assert!(eval(&" ".repeat(2 << 20)).contains("1 MiB"));
}
