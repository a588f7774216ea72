//! Basis strides: identity tensors, TMA tensors, and pictures of predicates.

use crate::support::{json, refuses, rows, run, tilescope};
use fastrand::Rng;
use tilescope::Reader;
use tilescope::notation::Value;

fn eval(text: &str) -> String {
    Reader::new().evaluate(text).unwrap_or_else(|error| panic!("{text}: {error}")).value.to_string()
}

#[test]
fn results_are_printed_as_cute_prints_them_and_read_back() {
    for row in rows(include_str!("fixtures/basis.tsv")) {
        let expected = row[1].replace('_', "");
        assert_eq!(eval(row[0]), expected, "{}", row[0]);
        if expected.contains('@') || expected.contains("Arith") {
            assert_eq!([eval(row[1]), eval(&expected)], [&expected[..]; 2]);
        }
    }
}

#[test]
fn each_spelling_is_read() {
    for text in [
        "tensor<(3,0) o (4,8):(1@1,2@0)>",
        "!cute.coord_tensor<\"(3,0)\", \"(4,8):(1@1,2@0)\">",
        "cute.make_tensor((3, 0), cute.make_layout((4, 8), stride=(cute.E(1), cute.ScaledBasis(2, [0]))))",
        "Tensor<ViewEngine<ArithmeticTupleIterator<ArithmeticTuple<C<3>, C<0>>>>, Layout<tuple<C<4>, C<8>>, tuple<ScaledBasis<C<1>, 1>, ScaledBasis<C<2>, 0>>>>",
        "cA: ArithTuple(3,_0) o (_4,_8):(_1@1,_2@0):\n  (3,0) (5,0)",
    ] {
        assert_eq!(eval(text), "ArithTuple(3,0) o (4,8):(1@1,2@0)", "{text}");
    }
    assert_eq!(tilescope("eval '(?,8):(?@0,-1@1)' --extent=4 --stride=2"), "(4,8):(2@0,-1@1)\n");
    let descriptor = r#"tensor<OpResult(%1 = "cute.get_iter"(%0) : (!cute_nvgpu.smem_desc_view<!cute_nvgpu.smem_desc, "(1,4):(0,2)">) -> !cute_nvgpu.smem_desc) o (1,4):(0,2)>"#;
    assert_eq!(eval(descriptor), "(1,4):(0,2)");
}

/// Law: a part of the identity tensor names the elements that the same part of any tensor holds.
#[test]
fn a_part_of_the_identity_tensor_names_the_same_part_of_any_other() {
    let (mut rng, mut checked) = (Rng::with_seed(15), 0);
    for _ in 0..400 {
        let mut size = |most| rng.i64(1..=most);
        let (rows, columns, a, b) = (size(20), size(20), size(6), size(6));
        let operations = [
            format!("zipped_divide(T, ({a},{b}))"),
            format!("logical_divide(T, {a}:{b})"),
            format!("local_tile(T, ({a},{b}), ({},_))", (rows - 1) / a),
            format!("local_partition(T, ({a},{b}):({b},1), {})", a * b - 1),
            format!("coalesce(flat_divide(T, ({a},{b}))(_,0,_,_))"),
            format!("composition(T, ({a},{b}):({rows},1))"),
            format!(
                "group<0,2>(select<1,0,2>(tiled_divide(domain_offset(({a},1), T), ({a},{b}))))"
            ),
            format!(
                "make_tiled_mma(SM80_16x8x8_F32F16F16F32_TN).get_slice({}).partition_C(T)",
                a * 5
            ),
        ];
        let operation = rng.choice(&operations).unwrap();
        let value = |tensor: String| {
            Reader::new().evaluate(&format!("T = {tensor}\n{operation}")).map(|it| it.value)
        };
        let plain = value(format!("make_tensor(nullptr, ({rows},{columns}):(1000,1))"));
        let (Ok(Value::Layout(plain)), Ok(Value::Coordinates(named))) =
            (plain, value(format!("make_identity_tensor(({rows},{columns}))")))
        else {
            continue;
        };
        let axes: Vec<_> = named.axes().map(|(_, axis)| axis.offsets().unwrap()).collect();
        let offsets = &axes[0] * 1000 + &axes[1];
        assert!(
            offsets.t().iter().eq(plain.chain.offsets().unwrap().t()),
            "{operation} of ({rows},{columns})"
        );
        assert_eq!(eval(&named.to_string()), named.to_string());
        checked += 1;
    }
    assert!(checked > 280, "{checked}");
}

const EDGE: &str = "'local_tile(make_identity_tensor((5,6)), (2,4), (2,1))'";

#[test]
fn coordinates_outside_the_bound_are_marked() {
    let expected =
        "\"(4,4)\",\"(4,5)\",\"~(4,6)\",\"~(4,7)\"\n\"~(5,4)\",\"~(5,5)\",\"~(5,6)\",\"~(5,7)\"\n";
    assert_eq!(tilescope(&format!("{EDGE} --bound=5,6 --format=csv")), expected);
    let data = json(&format!("{EDGE} --bound=5,6 --window=0..1,1..2"));
    assert_eq!(data["coordinates"], serde_json::json!([[4, 5], [4, 6], [5, 5], [5, 6]]));
    assert_eq!(data["inside"], serde_json::json!([true, false, false, false]));
    let answer = tilescope(&format!("{EDGE} --bound=5,6 --at=0,2"));
    assert_eq!(answer, "(0,2) gives the coordinate (4,6), outside the bound\n");
    for format in ["table", "svg", "html", "tikz"] {
        let picture = tilescope(&format!("{EDGE} --bound=5,6 --format={format}"));
        assert!(
            (picture.contains("(5,7)") || format == "html")
                && picture.contains("outside the bound"),
            "{format}"
        );
    }
}

#[test]
fn coordinates_are_described_and_compared_but_never_taken_for_offsets() {
    let info = json(&format!("info {EDGE}"));
    assert_eq!(
        [&info["lowest"], &info["highest"]],
        [&serde_json::json!([4, 4]), &serde_json::json!([5, 7])]
    );
    assert_eq!(tilescope("compare '(4,8):(1@0,1@1)' '(4,(2,4)):(1@0,(1@1,2@1))'"), "equal\n");
    let swapped = run("compare '(4,8):(1@0,1@1)' '(4,8):(1@1,1@0)'");
    assert!(swapped.status == Some(1) && swapped.stdout.contains("A gives"), "{}", swapped.stdout);
    refuses("compare '(4,8):(1@0,1@1)' '(4,8):(1,4)'", &["coordinates"]);
    refuses(&format!("banks {EDGE} --dtype=f16 --read='rows(2)'"), &["coordinates"]);
    refuses(&format!("{EDGE} --view=memory"), &["logical view"]);
    refuses(&format!("{EDGE} --bound=5"), &["have 2"]);
    refuses("'(4,8):(8,1)' --bound=4,8", &["make_identity_tensor"]);
    for function in ["cosize", "right_inverse", "complement"] {
        refuses(&format!("eval '{function}((4,8):(1@0,1@1))'"), &["coordinates"]);
    }
    refuses("eval '(4,8):(1@0,4)'", &["plain stride must be 0"]);
    refuses("eval '(4,8):(1@0,1@1) o 2:5'", &["several axes"]);
    refuses("eval '4:1@99999999999'", &["64"]);
}

#[test]
fn an_origin_can_be_taken_moved_or_unknown() {
    let tile = "t = local_tile(make_identity_tensor((16,16)), (4,4), (1,2))\n";
    assert_eq!(
        eval(&format!("{tile}make_tensor(t.data(), t.layout())")),
        "ArithTuple(4,8) o (4,4):(1@0,1@1)"
    );
    assert_eq!(
        eval(&format!("{tile}domain_offset((-5,0), t)")),
        "ArithTuple(-1,8) o (4,4):(1@0,1@1)"
    );
    let unknown = run("eval 'tensor<(?{div=128},3) o (4,4):(1@0,1@1)>'");
    assert!(unknown.stdout.starts_with("ArithTuple(0,3)") && unknown.stderr.contains("taken as 0"));
}
