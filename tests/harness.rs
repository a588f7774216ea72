//! Tensors, fills and checks.

use tilescope::harness::{self, Fill, Mismatch, Report, Sums, Tensor, Tolerance};
use tilescope::ndarray::{Array2, Ix2, Ix3, IxDyn, array};
use tilescope::{Chain, Reader};

const LAYOUTS: [&str; 7] = [
    "RowMajor",
    "ColumnMajor(stride=30)",
    "RowMajorInterleaved<4>",
    "Sw<2,1,3> o RowMajor",
    "(22,13):(-13,1)",
    "(22,13):(13,22)",
    "7 o (22,13):(1,-22)",
];

fn layout(text: &str) -> Chain {
    Reader::new().extent(vec![22, 13]).layout(text).unwrap().chain
}

fn uniform(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    Array2::from_shape_simple_fn((rows, columns), || 2.0 * rng.f32() - 1.0)
}

#[test]
fn one_seed_gives_one_tensor_in_any_layout() {
    for fill in [Fill::Uniform(-1.0, 1.0), Fill::Gaussian(0.0, 2.0), Fill::Integers(-3, 3)] {
        let filled =
            |text, seed| Tensor::<f32>::filled(layout(text), fill, seed).unwrap().to_array();
        assert!(LAYOUTS.iter().all(|text| filled(text, 1) == filled("RowMajor", 1)));
        assert_ne!(filled("RowMajor", 1), filled("RowMajor", 2));
    }
    assert_ne!(harness::seed("A"), harness::seed("B"));
}

#[test]
fn fills_are_what_their_names_say() {
    let slots =
        |text: &str, fill| Tensor::<u8>::filled(text.parse().unwrap(), fill, 0).map(|it| it.slots);
    assert_eq!(slots("(2,3):(1,2)", Fill::Sequential).unwrap(), [0, 3, 1, 4, 2, 5]);
    assert_eq!(slots("(4,2):(2,1)", Fill::Identity).unwrap(), [1, 0, 0, 1, 0, 0, 0, 0]);
    assert_eq!(slots("(2,2,2):(4,2,1)", Fill::Identity).unwrap(), [1, 0, 0, 0, 0, 0, 0, 1]);
    assert_eq!(slots("2:2", Fill::Constant(7.0)).unwrap(), [7, 0, 7]);
    assert!(slots("257:1", Fill::Sequential).unwrap_err().to_string().contains("u8 cannot hold"));
    assert!(slots("4:1", Fill::Uniform(0.0, 1.0)).is_err());
    let normal = Tensor::<f64>::filled("40000:1".parse().unwrap(), Fill::Gaussian(3.0, 2.0), 1);
    let normal = normal.unwrap().to_array().unwrap();
    assert!((normal.mean().unwrap() - 3.0).abs() < 0.05 && (normal.std(0.0) - 2.0).abs() < 0.05);
}

#[test]
fn a_tensor_is_its_array_however_it_is_reached() {
    for text in LAYOUTS {
        let (mut array, mut workspace) = (uniform(22, 13, 1), Vec::new());
        let mut tensor = Tensor::from_array(layout(text), &array).unwrap();
        (tensor[[21, 3]], array[[21, 3]]) = (9.0, 9.0);
        tensor.update_in::<Ix2>(&mut workspace, |mut own| own.row_mut(5).fill(8.0)).unwrap();
        array.row_mut(5).fill(8.0);
        assert!(array.indexed_iter().all(|((i, j), &value)| tensor[[i, j]] == value), "{text}");
        assert_eq!(tensor.view::<Ix2>().unwrap(), array, "{text}");
        assert_eq!(tensor.view_in::<IxDyn>(&mut workspace).unwrap(), tensor.to_array().unwrap());
        assert!(tensor.view::<Ix3>().is_err());
    }
    let tensor = |text| Tensor::new(layout(text), || 0).unwrap();
    assert!(tensor("(22,13):(-13,1)").view::<Ix2>().unwrap().is_view());
    assert!(tensor("(22,13):(0,1)").update_in::<Ix2>(&mut Vec::new(), |_| ()).is_err());
    assert!(Tensor::from_array(layout("RowMajor"), &array![[1]]).is_err());
}

#[test]
fn verify_names_the_first_wrong_element() {
    let close = Tolerance { absolute: 1e-9, relative: 0.0 };
    assert_eq!(harness::verify(&array![0.1 + 0.2], &array![0.3], close), Ok(()));
    assert!(harness::verify(&array![0.1 + 0.2], &array![0.3], Tolerance::EXACT).is_err());
    let (actual, expected) =
        (array![[1.0, 2.0], [3.001, f64::NAN]], array![[1.0, 2.0], [3.0, f64::NAN]]);
    assert_eq!(
        harness::verify(&actual, &expected, close).unwrap_err().to_string(),
        "2 wrong; the first, at [1, 0], is 3.001 instead of 3"
    );
    assert!(matches!(
        harness::verify(&array![1], &array![1, 1], close),
        Err(Mismatch::Shape { .. })
    ));
    let large = harness::verify(&array![u64::MAX], &array![u64::MAX - 1], Tolerance::EXACT);
    assert!(large.unwrap_err().to_string().ends_with("615 instead of 18446744073709551614"));
}

/// To the nearest number with 8 significant bits.
fn bf16(x: f32) -> f32 {
    f32::from_bits((x.to_bits() + 0x7fff + (x.to_bits() >> 16 & 1)) & !0xffff)
}

/// The product as a kernel adds it up, from `start`, rounding at each step.
fn product(
    a: &Array2<f32>,
    b: &Array2<f32>,
    start: &Array2<f32>,
    round: fn(f32) -> f32,
) -> Array2<f32> {
    Array2::from_shape_fn(start.dim(), |(i, j)| {
        a.row(i).iter().zip(b.column(j)).fold(start[[i, j]], |sum, (a, b)| round(sum + a * b))
    })
}

#[test]
fn at_bf16_a_long_product_passes_and_zeros_do_not() {
    let (a, b) = (uniform(16, 4096, 1).mapv(bf16), uniform(4096, 16, 2).mapv(bf16));
    let (expected, zeros, epsilon) = (Sums::product(&a, &b), Array2::zeros((16, 16)), 1.0 / 128.0);
    assert_eq!(expected.verify(&product(&a, &b, &zeros, bf16), epsilon), Ok(()));
    assert!(matches!(expected.verify(&zeros, epsilon), Err(Mismatch::Elements { .. })));
    // Added up in f32, it is held far more tightly.
    let (expected, wide) = (expected.rounded(epsilon), a.dot(&b).mapv(bf16));
    assert_eq!(expected.verify(&wide, f32::EPSILON), Ok(()));
    assert!(expected.verify(&(wide * 1.02), f32::EPSILON).is_err());
}

#[test]
fn a_large_beta_does_not_hide_a_missing_product() {
    let (a, b, c) = (uniform(16, 4096, 1), uniform(4096, 16, 2), uniform(16, 16, 3));
    let (expected, old) = (Sums::product(&a, &b).plus(1e6, &c), c * 1e6);
    assert_eq!(expected.verify(&product(&a, &b, &old, |x| x), f32::EPSILON), Ok(()));
    assert!(matches!(expected.verify(&old, f32::EPSILON), Err(Mismatch::Elements { .. })));
    // In bf16 the product is lost in the rounding, so no result can pass.
    let ones = Array2::<f32>::ones((16, 16));
    let narrow = Sums::product(&a, &b).plus(1e6, &ones).rounded(1.0 / 128.0);
    assert_eq!(narrow.verify(&(ones * 1e6), f32::EPSILON), Err(Mismatch::Blind));
}

#[test]
fn a_check_that_zeros_would_pass_is_no_pass() {
    let ones = Sums::from_fn(1, |_| std::iter::repeat_n(1.0, 1 << 16));
    assert_eq!(ones.verify(&array![65536], 0.0), Ok(()));
    assert!(ones.verify(&array![65535], 0.0).is_err());
    assert_eq!(ones.verify(&array![65536], 1.0 / 128.0), Err(Mismatch::Blind));
}

#[test]
fn a_report_displays_as_a_table() {
    let mut report = Report::new(["layout", "ms"]);
    report.checked_row(["a\nb", "12.5"], Ok(()));
    let expected = "\
┌────────┬──────┬───────┐
│ layout ┆ ms   ┆ check │
╞════════╪══════╪═══════╡
│ a\u{fffd}b    ┆ 12.5 ┆ ok    │
└────────┴──────┴───────┘
Passed";
    assert_eq!(report.to_string(), expected);
}
