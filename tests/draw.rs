//! `tilescope LAYOUT`, through the binary.

use crate::support::{command, finish, refuses, run, tilescope};

/// Drops the line break after a literal's opening quote.
fn picture(literal: &str) -> &str {
    &literal[1..]
}

/// One test for each way in which the original visualizer goes wrong.
mod faults_of_the_original {
    use super::*;

    #[test]
    fn a_range_is_written_only_where_it_is_true() {
        let drawn = tilescope(
            "'TensorOpMultiplicand<16,64>' --extent=64,16 --vectorize=16 --output-shape=64,4 --window=0..1,0",
        );
        let expected = "
(0..15, 0)
(8, 1)(9, 1)(10, 1)(11, 1)(12, 1)(13, 1)(14, 1)(15, 1)(0, 1)(1, 1)(2, 1)(3, 1)(4, 1)(5, 1)(6, 1)(7, 1)
";
        assert_eq!(drawn, picture(expected));
    }

    #[test]
    fn shared_slots_are_shown_and_explained() {
        let drawn = run("RowMajor --extent=4,4 --stride=2");
        assert_eq!(drawn.status, Some(0));
        assert_eq!(
            drawn.stdout,
            "(0, 0)|(0, 1)|(0, 2)+1|(0, 3)+1|(1, 2)+1|(1, 3)+1|(2, 2)+1|(2, 3)+1|(3, 2)|(3, 3)\n"
        );
        assert!(drawn.stderr.contains("12 elements collide at 6 offsets"), "{}", drawn.stderr);
        assert!(drawn.stderr.contains("--stride=4"), "{}", drawn.stderr);
    }

    #[test]
    fn an_extent_of_part_tiles_is_told_what_would_not_collide() {
        let note = run("'TensorOpMultiplicand<16,64>' --extent=32,16").stderr;
        assert!(note.contains("--stride=64") && note.contains("--extent=64,16"), "{note}");
        tilescope("'TensorOpMultiplicand<16,64>' --extent=32,16 --stride=64");
    }

    #[test]
    fn the_default_extent_is_whole_tiles() {
        for (layout, extent) in [
            ("RowMajor", "[32,8]"),
            ("TensorOpMultiplicand<4,256>", "[256,8]"),
            ("RowMajorTensorOpMultiplicandCrosswise<16,64>", "[32,64]"),
            ("VoltaTensorOpMultiplicandCrosswise<16,32>", "[32,16]"),
            ("PackedVectorLayout", "[32]"),
            ("TensorNCxHWx<32>", "[2,2,2,32]"),
        ] {
            assert!(
                tilescope(&format!("'{layout}' --format=json"))
                    .contains(&format!(r#""extent":{extent}"#)),
                "{layout}"
            );
            tilescope(&format!("'{layout}'"));
        }
    }

    #[test]
    fn the_last_cell_may_be_short() {
        assert_eq!(tilescope("RowMajor --extent=1,7 --vectorize=4"), "(0, 0..3)|(0, 4..6)\n");
    }

    #[test]
    fn a_bad_value_names_its_option() {
        for (option, value) in [
            ("vectorize", "0"),
            ("output-shape", "0"),
            ("extent", "-4,4"),
            ("extent", "4,abc"),
            ("extent", "0,4"),
        ] {
            refuses(
                &format!("RowMajor --{option}={value}"),
                &[&format!("--{option}"), &format!("`{value}`"), "positive integer"],
            );
        }
    }

    #[test]
    fn options_are_never_misread() {
        refuses("RowMajor --extnet=4,4", &["--extnet", "did you mean --extent?"]);
        assert_eq!(tilescope("RowMajor --extent 1,2"), "(0, 0)|(0, 1)\n");
        assert_eq!(tilescope("--extent 1,2 RowMajor"), "(0, 0)|(0, 1)\n");
        for help in ["-h", "--help", "", "RowMajor --extent=x -h"] {
            assert!(tilescope(help).contains("--output-shape=N,..."));
        }
    }

    #[test]
    fn names_may_be_spaced_qualified_or_in_any_case() {
        let expected = tilescope("'TensorOpMultiplicandCongruous<64,16>'");
        for name in [
            "TensorOpMultiplicandCongruous<64, 16>",
            "cutlass::layout::tensoropmultiplicandcongruous < 64,16 >",
        ] {
            assert_eq!(tilescope(&format!("'{name}'")), expected);
        }
    }
}

#[test]
fn memory_shows_padding_and_gaps_between_groups() {
    let expected = "
(0..2, 0)| 
(0..2, 1)| 

(0..2, 2)| 
";
    assert_eq!(
        tilescope("ColumnMajor --extent=3,3 --stride=6 --vectorize=3 --output-shape=6,2"),
        picture(expected)
    );
}

#[test]
fn memory_starts_at_the_lowest_offset() {
    assert_eq!(tilescope("'(2,2):(-3,1)' --view=memory"), "(1, 0)|(1, 1)| |(0, 0)|(0, 1)\n");
}

#[test]
fn memory_works_at_any_rank() {
    assert_eq!(
        tilescope("TensorNCHW --extent=1,1,4,2 --vectorize=4"),
        "(0, 0, 0..3, 0)|(0, 0, 0..3, 1)\n"
    );
    assert_eq!(tilescope("PackedVectorLayout --extent=3"), "(0)|(1)|(2)\n");
}

#[test]
fn logical_is_cutes_boxed_grid() {
    let expected = "
(2,5):(5,1)
       0    1    2    3    4 
    +----+----+----+----+----+
 0  |  0 |  1 |  2 |  3 |  4 |
    +----+----+----+----+----+
 1  |  5 |  6 |  7 |  8 |  9 |
    +----+----+----+----+----+
";
    assert_eq!(tilescope("'(2,5):(5,1)'"), picture(expected));
    assert_eq!(tilescope("RowMajor --extent=2,5 --view=logical"), picture(expected));
}

#[test]
fn logical_stays_aligned_with_long_row_numbers_and_negative_offsets() {
    let expected = "
(102,2):(1,-1000)
           0       1 
     +-------+-------+
 99  |    99 |  -901 |
     +-------+-------+
100  |   100 |  -900 |
     +-------+-------+
";
    assert_eq!(tilescope("'(102,2):(1,-1000)' --window=99..100"), picture(expected));
}

#[test]
fn logical_has_a_panel_for_each_further_coordinate() {
    let expected = "
(1,8,2):(0,1,8)

(_,_,0)
           0        4 
    +--------+--------+
 0  |   0..3 |   4..7 |
    +--------+--------+

(_,_,1)
           0        4 
    +--------+--------+
 0  |  8..11 | 12..15 |
    +--------+--------+
";
    assert_eq!(tilescope("'(1,8,2):(0,1,8)' --vectorize=4"), picture(expected));
}

#[test]
fn a_window_costs_nothing_on_a_huge_layout() {
    let huge = "'TensorOpMultiplicand<16,64>' --extent=1048576,1048576";
    refuses(huge, &["2^32", "--window"]);
    assert_eq!(
        tilescope(&format!("{huge} --output-shape=1048576 --vectorize=8 --window=1048575,0..1")),
        "(56..63, 1048575)|(48..55, 1048575)\n"
    );
    let overlapping = "RowMajor --extent=100000,100000 --stride=99999";
    assert_eq!(
        run(&format!("{overlapping} --output-shape=99999 --window=7,0..1")).stdout,
        "(6, 99999)+1|(7, 1)\n"
    );
    refuses("RowMajor --extent=100000,100000 --stride=2", &["2^28", "--window"]);
}

#[test]
fn json_and_csv() {
    assert_eq!(
        tilescope("ColumnMajor --extent=2,3 --format=json"),
        r#"{"layout":"(2,3):(1,2)","extent":[2,3],"offsets":[0,2,4,1,3,5]}"#.to_owned() + "\n"
    );
    assert_eq!(tilescope("'(2,3):(1,2)' --format=csv"), "0,2,4\n1,3,5\n");
    assert_eq!(
        tilescope("RowMajor --extent=1,2 --stride=6 --output-shape=4 --vectorize=2 --format=csv"),
        "\"(0, 0..1)\",\"\"\n\"\",\n"
    );
}

#[test]
fn a_layout_can_come_from_standard_input() {
    assert_eq!(
        finish(&mut command("- --format=csv"), b"\xef\xbb\xbf(2,2):\r\n  (2,1)\r\n").stdout,
        "0,1\n2,3\n"
    );
}

#[test]
fn mistakes_are_told_what_would_be_right() {
    refuses("RowMajr", &["did you mean RowMajor?"]);
    refuses("'TensorOpMultiplicnd<16,64>'", &["did you mean TensorOpMultiplicand<E, X>?"]);
    refuses("'TensorOpMultiplicand<16,48>'", &["X must be one of 8, 16, 32, 64, not 48"]);
    refuses("'RowMajorTensorOpMultiplicandCrosswise<12,64>'", &["E must be one of 1, 2, 4, 8"]);
    refuses("'RowMajorInterleaved<0>'", &["K must be at least 1"]);
    refuses("RowMajorInterleaved", &["RowMajorInterleaved<K>"]);
    refuses("TensorNHWC --extent=4,4", &["--extent takes 4 numbers (N,H,W,C)"]);
    refuses("RowMajor --stride=4,1", &["--stride takes 1 number (ld)"]);
    refuses("RowMajor --vectorize=3 --output-shape=16", &["--vectorize=3", "16"]);
    refuses("RowMajor --output-shape=1,2,3", &["--output-shape", "(1,2,3)"]);
    refuses("RowMajor --window=16..20", &["row 16", "last row is 15"]);
    refuses("RowMajor --window=3..1", &["--window", "3..1"]);
    refuses("RowMajor --view=side", &["--view", "side", "memory, logical"]);
    refuses("RowMajor ColumnMajor", &["one layout"]);
    refuses("RowMajor --extent=4000000000,4000000000", &["overflow"]);
    refuses("'(4,8):(1,4)' --stride=3", &["--stride"]);
}

#[test]
fn output_is_written_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |line| finish(command(line).current_dir(&folder), b"");
    let contents = || std::fs::read_to_string(folder.path().join("a.csv")).unwrap();
    assert_eq!(in_folder("2:3 -o a.csv").stdout, "");
    assert_eq!(contents(), "0,3\n");
    assert_eq!(in_folder("RowMajr --output=a.csv").status, Some(2));
    assert_eq!(contents(), "0,3\n");
    assert!(in_folder("2:3 -o missing/a.txt").stderr.contains("cannot write missing/a.txt"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn output_goes_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    std::os::unix::fs::symlink(&file, &link).unwrap();
    for (layout, expected) in [("2:3", "0,3\n"), ("2:4", "0,4\n")] {
        finish(command(&format!("{layout} --format=csv -o")).arg(&link), b"");
        assert!(link.is_symlink());
        assert_eq!(std::fs::read_to_string(&file).unwrap(), expected);
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command("RowMajor --extent=16384,16384").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_class_takes_from_the_options_what_its_text_leaves_out() {
    let expected = tilescope("RowMajor --extent=40,3 --stride=5");
    assert_eq!(tilescope("'RowMajor(stride=5)' --extent=40,3"), expected);
    assert_eq!(tilescope("'RowMajor(extent=(40,3))' --stride=5"), expected);
}

#[test]
fn a_window_can_pick_panels() {
    assert_eq!(
        tilescope("'(2,2,4000000000000)' --window=1,..,5..6 --format=csv"),
        "21,23\n25,27\n"
    );
    assert!(tilescope("'(2,2,9,9)' --window=1,..,5,7").contains("(_,_,5,7)"));
    refuses("RowMajor --window=0,0,0", &["3 ranges"]);
}

#[test]
fn part_tiles_that_collide_need_no_table() {
    let drawn = run(
        "'TensorOpMultiplicand<16,64>' --extent=100000,100001 --output-shape=100000 --window=4..5,0",
    );
    assert_eq!(drawn.status, Some(0), "{}", drawn.stderr);
    assert_eq!(drawn.stdout, "(32, 4)\n(40, 5)+1\n");
}

#[test]
fn options_can_come_from_files() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("args"), "'RowMajorInterleaved<2>' --flagfile=flags\r\n")
        .unwrap();
    std::fs::write(folder.path().join("flags"), "# small\n--extent = 2, 2\n").unwrap();
    let drawn = finish(command("@args --output_shape=2").current_dir(&folder), b"");
    assert_eq!(drawn.stdout, "(0, 0)|(1, 0)\n(0, 1)|(1, 1)\n");
}

#[test]
fn logical_marks_the_boundaries_of_nested_modes() {
    let expected = "
((1,2,2),(2,2)):((0,1,4),(2,8))
       0    1    2    3 
    +----+----#----+----+
 0  |  0 |  2 |  8 | 10 |
    +----+----#----+----+
 1  |  1 |  3 |  9 | 11 |
    +====+====#====+====+
 2  |  4 |  6 | 12 | 14 |
    +----+----#----+----+
 3  |  5 |  7 | 13 | 15 |
    +----+----#----+----+
";
    assert_eq!(tilescope("'((1,2,2),(2,2)):((0,1,4),(2,8))'"), picture(expected));
}

#[test]
fn with_a_dtype_a_row_is_one_row_of_banks() {
    assert_eq!(
        tilescope("RowMajor --extent=2,32 --dtype=f32 --vectorize=16"),
        "(0, 0..15)|(0, 16..31)\n(1, 0..15)|(1, 16..31)\n"
    );
}

#[test]
#[cfg(unix)]
fn output_to_dev_stdout_keeps_what_a_log_held() {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, "earlier\n").unwrap();
    let appending = std::fs::File::options().append(true).open(&log).unwrap();
    let mut command = crate::support::command("eval 4:2 -o /dev/stdout");
    assert!(command.stdout(appending).status().unwrap().success());
    assert_eq!(std::fs::read_to_string(&log).unwrap(), "earlier\n4:2\n");
}
