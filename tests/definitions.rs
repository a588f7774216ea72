//! The catalogue, and users' own definition files.

use crate::support::{Run, command, finish, refuses, tilescope};
use tilescope::Reader;
use tilescope::notation::Catalogue;

const PADDED: &str = "\
/// Rows of floats, with P unused slots after each.
layout Padded<P>
  P in {0, 1, 2, 4, ..., 16}
  element 32
  extent R = 2, C = 3
  require C > P, \"{P} slots of padding is too many for {C} columns\"
  stride ld = C + P
  capacity R * ld
  offset (R,C):(ld,1)

layout PaddedColumns<P> = transpose(Padded<P>)
";

fn with_file(bytes: impl AsRef<[u8]>, line: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my.layouts"), bytes).unwrap();
    finish(command(line).arg("--layouts=my.layouts").current_dir(&folder), b"")
}

fn read(definitions: &str, layout: &str) -> String {
    let mut catalogue = Catalogue::default();
    let reading = catalogue
        .add("my.layouts", definitions)
        .and_then(|()| Reader::new().catalogue(catalogue).layout(layout));
    reading.map_or_else(|error| error.to_string(), |reading| reading.chain.to_string())
}

#[test]
fn a_users_class_works_like_a_built_in_one() {
    assert_eq!(
        with_file(PADDED, "'Padded<1>'").stdout,
        "(0, 0)|(0, 1)|(0, 2)| |(1, 0)|(1, 1)|(1, 2)| \n"
    );
    assert_eq!(read(PADDED, "PaddedColumns<2>"), "(3,2):(1,5)");
    assert_eq!(read(PADDED, "Padded<6>(extent=(4,8))"), "(4,8):(14,1)");
    assert!(
        read(PADDED, "Padded<5>")
            .starts_with("in Padded<P>, P must be one of 0, 1, 2, 4, ..., 16, not 5")
    );
    assert!(read(PADDED, "Padded<4>").contains("4 slots of padding is too many for 3 columns"));
    assert!(with_file(PADDED, "list padded").stdout.contains("Rows of floats"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = with_file(PADDED, "'Padded<1>'").stdout;
    let utf16 = format!("\u{feff}{PADDED}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        PADDED.replace('\n', "\r\n"),
        PADDED.replace('\n', "\r"),
        format!("\u{feff}{}", PADDED.trim_end()),
        PADDED.replace("  ", "\t").replace('\n', "  \n\n"),
        PADDED.replace(" = ", "\u{a0}=\u{a0}"),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, [b"# caf\xe9\n", PADDED.as_bytes()].concat()])
    {
        assert_eq!(with_file(bytes, "'Padded<1>'").stdout, expected);
    }
}

#[test]
fn a_mistake_is_reported_with_file_line_and_column() {
    let expected = "\
error: my.layouts:7:15: unknown name `Wheel`; `tilescope list` shows the named layouts
      stride ld = Wheel + P
                  ^^^^^
";
    assert_eq!(with_file(PADDED.replace("= C + P", "= Wheel + P"), "'Padded<1>'").stderr, expected);

    for (definition, start) in [
        ("layout A\n  extnt R\n  offset R:1", "2:3: expected `extent`, found `extnt`"),
        ("layout A\n  extent R", "1:8: A needs a last line `offset LAYOUT`"),
        ("layout A = (4,8:(1,4)", "1:22: expected `,` or `)`, found the end"),
        ("layout A = 4:1\nlayout a = 4:2", "2:8: a is defined twice"),
        ("extent R\nlayout A = 4:1", "1:1: expected `layout NAME`"),
        ("layout A\n  stride ld = 1\n  offset 4:1", "2:3: `stride` must come after an `extent`"),
        ("layout A\n  extent R\n  tile 4\n  offset R:1", "3:3: `tile` must come before `extent`"),
        ("layout A\n  n = 4 / 0\n  offset n:1", "2:7: division by zero"),
        ("layout A\n  extent R, C\n  offset (R,4):(1,R)", "3:10: axis 1 has size 4"),
        ("layout A = Sw<3,3,2> o 4:1", "1:12: Sw<3,3,2> is not a swizzle"),
        ("layout A = TensorOpMultiplicand<16,63>", "1:12: in TensorOpMultiplicand<E, X>, X must"),
        ("layout A\n  extent R = 0\n  offset R:1", "2:3: a size must be at least 1"),
        (
            "layout A\n  extent R, R\n  offset R:1",
            "2:13: expected a name that this definition does not",
        ),
        ("layout A\n  capacity = 9\n  offset 4:1", "2:3: nothing uses the name `capacity`"),
        ("layout A = A", "1:12: definitions use each other deeper than the limit"),
    ] {
        let message = read(definition, "A");
        assert!(message.starts_with(&format!("my.layouts:{start}")), "{message}");
    }
    refuses("RowMajor --layouts=no-such-file", &["cannot read no-such-file"]);
}

#[test]
fn the_most_special_definition_wins() {
    let definitions = "layout A<N> = N:1\nlayout A<4> = 4:2";
    assert_eq!([read(definitions, "A<3>"), read(definitions, "A<2 + 2>")], ["3:1", "4:2"]);
}

#[test]
fn a_users_name_hides_a_built_in_one_but_not_from_other_built_ins() {
    let definitions = "layout RowMajorInterleaved<K> = K:7";
    assert_eq!(read(definitions, "RowMajorInterleaved<2>"), "2:7");
    assert_eq!(
        read(definitions, "ColumnMajorInterleaved<2>"),
        read("", "ColumnMajorInterleaved<2>")
    );
}

#[test]
fn clause_words_are_free_to_be_names() {
    assert_eq!(
        read(
            "layout A\n  tile = 4\n  offset = 2\n  offset in {2}\n  layout = tile:offset\n  offset layout",
            "A"
        ),
        "4:2"
    );
}

#[test]
fn runaway_definitions_are_stopped() {
    assert!(read("layout A<N> = N == 0 ? 1 : A<N - 1> * A<N - 1>", "A<40>").contains("limit"));
    let doublings: String = (0..80).map(|k| format!("  a{} = (a{k},a{k})\n", k + 1)).collect();
    assert!(read(&format!("layout A\n  a0 = 1\n{doublings}  offset a80"), "A").contains("limit"));
    assert!(read("", &"(".repeat(100_000)).contains("limit of 64"));
}

#[test]
fn every_file_under_layouts_is_built_in_and_every_definition_is_described() {
    let catalogue = Catalogue::default();
    for folder in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/layouts")).unwrap() {
        for file in folder.unwrap().path().read_dir().unwrap() {
            let path = file.unwrap().path();
            assert!(catalogue.entries().any(|entry| path.ends_with(entry.file())), "{path:?}");
            Catalogue::default().load(&path).unwrap();
        }
    }
    assert!(catalogue.entries().all(|entry| !entry.description().is_empty()));
}

#[test]
fn list_filters_by_any_part_of_the_name() {
    let listed = tilescope("list blocklinear");
    let names: Vec<_> = listed
        .lines()
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.trim().split("  ").next())
        .collect();
    assert_eq!(
        names,
        ["cutlass/matrix", "RowMajorBlockLinear<P, Q>", "ColumnMajorBlockLinear<P, Q>"]
    );
    for line in ["list", "help", "help banks", "help swizzle"] {
        assert!(tilescope(line).lines().all(|line| line.chars().count() <= 80), "{line}");
    }
    assert_eq!(tilescope("help banks"), tilescope("banks --help"));
    refuses("list RowMajr", &["did you mean RowMajor?"]);
}
