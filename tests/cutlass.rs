//! Agreement with CUTLASS: its classes' offsets, and its visualizer's bytes.
//!
//! The plain tests check recorded answers. The ignored ones ask CUTLASS itself, on many more cases:
//! `cargo test cutlass:: -- --ignored`. With `RECORD=1` they also rewrite the fixtures.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::{commas, digest, finish, numbers, record, rows};
use fastrand::Rng;
use tilescope::Reader;
use tilescope::notation::Catalogue;

const OFFSETS: &str = include_str!("fixtures/cutlass-offsets.tsv");
const PICTURES: &str = include_str!("fixtures/visualize-layout.tsv");

/// A row is: class, extent, stride or `-`, capacity or `-`, digest of the offsets.
fn check_offsets(row: &[&str]) {
    let [class, extent, stride, capacity, expected] = row[..] else { panic!("bad row {row:?}") };
    let reader =
        Reader::new().extent(numbers(extent)).stride((stride != "-").then(|| numbers(stride)));
    let chain = reader.layout(class).unwrap().chain;
    let offsets: Vec<_> = chain.offsets().unwrap().into_iter().collect();
    assert_eq!(digest(&commas(&offsets)), expected, "{row:?}");
    if capacity != "-" {
        let capacity = capacity.parse::<i64>().unwrap().max(offsets.iter().max().unwrap() + 1);
        assert_eq!(chain.slots().unwrap(), 0..capacity, "{row:?}");
    }
}

/// A row is: arguments, digest of the output.
fn check_picture(row: &[&str]) {
    assert_eq!(digest(&crate::support::tilescope(row[0])), row[1], "{}", row[0]);
}

#[test]
fn every_class_has_the_recorded_offsets() {
    rows(OFFSETS).for_each(|row| check_offsets(&row));

    let recorded: BTreeSet<_> =
        rows(OFFSETS).map(|row| row[0].split('<').next().unwrap()).collect();
    let catalogue = Catalogue::default();
    let classes = catalogue.entries().filter(|entry| entry.file().starts_with("cutlass/"));
    assert_eq!(classes.map(|entry| entry.name()).collect::<BTreeSet<_>>(), recorded);
    assert_eq!(recorded.len(), 46);
}

#[test]
fn plain_has_the_recorded_bytes() {
    assert!(rows(PICTURES).map(|row| check_picture(&row)).count() > 300);
}

/// CUTLASS 4.2 packs these along the wrong axis, so they are compared at an explicit stride.
fn is_mended(class: &str) -> bool {
    let names = [
        "AffineRank2RowMajor",
        "64bCrosswise",
        "Crosswise128x4",
        "VoltaTensorOpMultiplicandCrosswise",
    ];
    names.iter().any(|name| class.contains(name))
}

/// A whole number of tiles, or any size at all.
fn random_extent(rng: &mut Rng, class: &str, is_whole: bool) -> Vec<i64> {
    let usual = Reader::new().layout(class).unwrap().chain;
    let size =
        |&size: &i64| if is_whole { size * rng.i64(1..=3) } else { rng.i64(1..=size * 5 / 2) };
    usual.extent().iter().map(size).collect()
}

#[test]
#[ignore = "installs and builds CUTLASS"]
fn every_class_has_the_offsets_that_cutlass_gives() {
    let program = crate::support::peers::peer("offsets");
    let ask = |class: &str, extent: &str, stride: &str| {
        let answer =
            finish(&mut Command::new(&program), format!("{class} {extent} {stride}").as_bytes())
                .stdout;
        answer.split_whitespace().map(String::from).collect::<Vec<_>>()
    };
    let (mut rng, mut kept) = (Rng::with_seed(1), Vec::new());
    for line in finish(Command::new(&program).arg("--list"), b"").stdout.lines() {
        let class = line.split(' ').next().unwrap();
        for case in 0..24 {
            let extent = commas(&random_extent(&mut rng, class, case % 3 == 0));
            let mut stride = "-".to_owned();
            if class != "PackedVectorLayout" && (case % 2 == 1 || is_mended(class)) {
                let packed = numbers(&ask(class, &extent, "-")[0]);
                stride = commas(
                    &packed
                        .iter()
                        .map(|packed| packed * rng.i64(1..3) + rng.i64(0..20))
                        .collect::<Vec<_>>(),
                );
            }
            let mut answer = ask(class, &extent, &stride);
            let offsets = answer.split_off(2).join(",");
            let capacity = if is_mended(class) { "-" } else { &answer[1] };
            let row = [class, &extent, &stride, capacity, &digest(&offsets)];
            check_offsets(&row);
            kept.extend((case < 3).then(|| row.join("\t")));
        }
    }
    let header = "# From the layout classes of NVIDIA CUTLASS 4.2, through tests/peers/offsets.cpp.\n\
                  # class, extent, stride, capacity, CRC-32 of the offsets joined by commas";
    record("cutlass-offsets.tsv", header, kept.into_iter());
}

/// Each slot's coordinate in a picture, with ranges written out and unused slots left out.
fn coordinates(picture: &str) -> Vec<[i64; 2]> {
    let range = |text: &str| {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        first.parse().unwrap()..=last.parse().unwrap()
    };
    let labels = picture
        .split('(')
        .skip(1)
        .map(|rest| rest.split_once(')').unwrap().0.split_once(", ").unwrap());
    labels.flat_map(|(a, b)| range(a).flat_map(move |a| range(b).map(move |b| [a, b]))).collect()
}

#[test]
#[ignore = "installs and builds CUTLASS"]
fn plain_is_the_originals_output_wherever_that_is_right() {
    let program = crate::support::peers::peer("visualize_layout");
    let original = |line: &str| {
        // It does not accept the space in its own example.
        let run = finish(
            Command::new(&program).args(shlex::split(&line.replace(", ", ",")).unwrap()),
            b"",
        );
        (run.status == Some(0)).then_some(run.stdout)
    };
    let help = original("--help").unwrap();
    let examples: Vec<_> =
        help.lines().filter_map(|line| line.strip_prefix("$ 03_visualize_layout ")).collect();
    let classes: Vec<_> = help
        .lines()
        .filter(|line| line.contains("rank 2"))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert_eq!((examples.len(), classes.len()), (16, 25));

    let mut cases: Vec<_> =
        examples.iter().map(|&line| (line.to_owned(), original(line).unwrap())).collect();
    let mut rng = Rng::with_seed(2);
    while cases.len() < 4000 {
        let class = classes[cases.len() % classes.len()];
        let is_whole = rng.bool();
        let mut extent = random_extent(&mut rng, class, is_whole);
        if class.contains("64bCrosswise") {
            // Its capacity is counted along the wrong axis too.
            extent[1] = extent[0];
        }
        let mut layout = format!("'{class}' --extent={}", commas(&extent));
        if rng.bool() {
            layout += &format!(
                " --stride={}",
                extent[rng.usize(..2)] * rng.i64(1..=4) + rng.i64(0..3) * rng.i64(0..20)
            );
        }
        let vector = [1, 1, 2, 3, 4, 4, 8, 8, 16, 32][rng.usize(..10)];
        let shape = [vector * rng.i64(1..12), rng.i64(1..10)];
        let line = format!(
            "{layout} --vectorize={vector} --output-shape={}",
            commas(&shape[..rng.usize(1..=2)])
        );
        // It is right if it ends well, loses no element, and its ranges say what its slots do.
        if let (Some(slots), Some(picture)) = (original(&layout), original(&line))
            && coordinates(&slots).len() as i64 == extent[0] * extent[1]
            && coordinates(&picture) == coordinates(&slots)
        {
            cases.push((line, picture));
        }
    }
    let rows: Vec<_> =
        cases.iter().map(|(line, picture)| format!("{line}\t{}", digest(picture))).collect();
    rows.iter().for_each(|row| check_picture(&row.split('\t').collect::<Vec<_>>()));
    let header = "# From example 03_visualize_layout of NVIDIA CUTLASS 4.2: the 16 commands in its help, then random ones.\n\
                  # arguments, CRC-32 of the output";
    record("visualize-layout.tsv", header, rows.into_iter().take(316));
}
