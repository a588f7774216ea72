//! `eval`, `info` and `compare` as whole processes; the algebra beside pycute; and the logical view
//! beside CuTe's `print_layout`.

mod support;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use support::{Report, TILESCOPE, command, peer, side_by_side};
use tilescope::layout::{Error, Grouping, IntTuple, Tiler};
use tilescope::{Chain, Layout};

const HUGE: &str = "--extent=1048576,1048576";

fn main() -> ExitCode {
    let mut report = Report::new(&["what", "peer", "tilescope", "ratio"]);
    for (line, most) in [
        ("eval 'zipped_divide((128,64):(64,1), (8,8))'".into(), 3.0),
        ("info 'TensorOpMultiplicand<16,64>' --extent=64,64".into(), 3.0),
        ("'GMMA::Layout_K_SW128_Atom<half_t>' --extent=16,64".into(), 3.0),
        ("SM80_16x8x16_F32F16F16F32_TN".into(), 3.0),
        ("'make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,4), (128,128,16))'".into(), 20.0),
        ("eval 'logical_divide((1048576,1048576):(1048583,1), (128,64))'".into(), 10.0),
        (format!("info 'TensorOpMultiplicand<16,32>' {HUGE} --stride=1048600"), 10.0),
        (format!("info 'GMMA::Layout_K_SW128_Atom<half_t>' {HUGE}"), 10.0),
        (format!("compare 'TensorOpMultiplicand<16,64>' 'Sw<3,3,17> o ColumnMajor' {HUGE}"), 10.0),
    ] {
        let [cost] = side_by_side(1, [(command(TILESCOPE, &line), 101)]);
        let cells =
            [format!("`{line}`"), String::new(), format!("{:.1} ms", cost.ms), String::new()];
        report.row(&cells, &format!("{most} ms"), cost.ms < most);
    }
    beside_print_layout(&mut report);
    beside_pycute(&mut report);
    report.finish()
}

fn beside_print_layout(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("print_layout.cpp");
    std::fs::write(&source, include_str!("print_layout.cpp")).unwrap();
    assert!(
        Command::new(peer("cute"))
            .arg(&source)
            .arg("-O3")
            .stdout(Stdio::null())
            .status()
            .unwrap()
            .success()
    );
    let line = "'(1024,1024):(1024,1)'";
    let [cute, ours] = side_by_side(
        5,
        [(command(source.with_extension("cpp.bin"), ""), 1), (command(TILESCOPE, line), 9)],
    );
    let cells = [
        format!("`{line}`"),
        format!("CuTe, {:.0} ms", cute.ms),
        format!("{:.1} ms", ours.ms),
        format!("{:.0}", cute.ms / ours.ms),
    ];
    report.row(&cells, "8×", cute.ms / ours.ms >= 8.0);
}

/// The parts between the top-level commas of `name(…)`.
fn arguments(call: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_between = move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    call[call.find('(').unwrap() + 1..call.len() - 1].split(is_between).map(str::trim).collect()
}

fn layout(text: &str) -> Layout {
    text.parse::<Chain>().unwrap().inner().clone()
}

/// An argument for tilescope, and the same as pycute's source.
fn tiler(text: &str) -> (Tiler, String) {
    if text.starts_with("make_tile") {
        let (tilers, sources): (_, Vec<_>) = arguments(text).into_iter().map(tiler).unzip();
        return (Tiler::ByMode(tilers), format!("({},)", sources.join(",")));
    }
    let (layout, python) = (layout(text), |tuple: IntTuple| tuple.to_string().replace(')', ",)"));
    match text.contains(':') {
        true => (
            layout.clone().into(),
            format!("Layout({}, {})", python(layout.shape()), python(layout.stride())),
        ),
        false => (Tiler::of_shape(&layout.shape()).unwrap(), python(layout.shape())),
    }
}

type Operation = fn(&Layout, &Tiler) -> Result<Layout, Error>;

fn operation(name: &str) -> Option<Operation> {
    Some(match name {
        "coalesce" => |a, _| a.coalesce(),
        "filter" => |a, _| a.filter(),
        "composition" => |a, b| a.compose_by(b),
        "complement" => {
            |a, b| a.complement(if let Tiler::Whole(cover) = b { cover.size() } else { 1 })
        }
        "right_inverse" => |a, _| a.right_inverse(),
        "left_inverse" => |a, _| a.left_inverse(),
        "logical_divide" => |a, b| a.divide(b, Grouping::Logical),
        "zipped_divide" => |a, b| a.divide(b, Grouping::Zipped),
        "tiled_divide" => |a, b| a.divide(b, Grouping::Tiled),
        "logical_product" => |a, b| a.product(b, Grouping::Logical),
        "zipped_product" => |a, b| a.product(b, Grouping::Zipped),
        "tiled_product" => |a, b| a.product(b, Grouping::Tiled),
        _ => return None,
    })
}

/// Takes its expressions from the first column of the tests' fixture, or of the file `$EXPRESSIONS`.
fn beside_pycute(report: &mut Report) {
    let file = std::env::var("EXPRESSIONS").unwrap_or("tests/fixtures/algebra.tsv".into());
    let table = std::fs::read_to_string(file).unwrap();
    let (mut ours, mut calls) = (Vec::new(), String::new());
    for call in table
        .lines()
        .filter(|line| !line.contains("Sw<") && !line.contains("\terror"))
        .filter_map(|line| line.split('\t').next())
    {
        let name = call.split('(').next().unwrap();
        let Some(operation) = operation(name) else { continue };
        let (tilers, sources): (Vec<_>, Vec<_>) = arguments(call).into_iter().map(tiler).unzip();
        let (a, b) = (layout(arguments(call)[0]), tilers.last().unwrap());
        let seconds = |_| {
            let start = Instant::now();
            (0..500).for_each(|_| drop(black_box(operation(black_box(&a), black_box(b)).unwrap())));
            start.elapsed().as_secs_f64() / 500.0
        };
        ours.push((name, (0..3).map(seconds).fold(f64::MAX, f64::min)));
        calls += &format!("{name}\t({},)\n", sources.join(","));
    }
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, calls).unwrap();
    let theirs = Command::new(peer("python"))
        .arg("benches/time_pycute.py")
        .stdin(input.reopen().unwrap())
        .output()
        .unwrap();
    let mut totals = BTreeMap::<_, [f64; 3]>::new();
    for ((name, ours), theirs) in
        ours.into_iter().zip(String::from_utf8(theirs.stdout).unwrap().lines())
    {
        let Ok(theirs) = theirs.parse::<f64>() else { continue };
        let family = name.rsplit('_').next().unwrap();
        for total in [family, "all"] {
            let [count, a, b] = totals.entry(total).or_default();
            (*count, *a, *b) = (*count + 1.0, *a + theirs, *b + ours);
        }
    }
    assert!(!totals.is_empty(), "pycute did not run");
    for (name, [count, theirs, ours]) in totals {
        let micros = |total: f64| total / count * 1e6;
        let cells = [
            format!("{name}: mean of {count} calls"),
            format!("pycute, {:.1} µs", micros(theirs)),
            format!("{:.2} µs", micros(ours)),
            format!("{:.0}", theirs / ours),
        ];
        report.row(&cells, "20×", theirs / ours >= 20.0);
    }
}
