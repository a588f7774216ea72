//! The picture formats, through the binary. `RECORD=1` redraws the gallery.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{command, finish, refuses, run, tilescope};

/// The table that `line` draws, with only these of the variables that a table heeds.
#[track_caller]
fn table_in(variables: &[(&str, &str)], line: &str) -> String {
    let mut command = command(&format!("{line} --format=table"));
    command.env_remove("COLUMNS").env_remove("NO_COLOR").envs(variables.iter().copied());
    let run = finish(&mut command, b"");
    assert!(matches!(run.status, Some(0 | 1)), "{line}: {}", run.stderr);
    run.stdout
}

#[track_caller]
fn table(line: &str) -> String {
    table_in(&[], line)
}

/// Asserts that `text` holds these whole lines. The literal opens with a line break.
#[track_caller]
fn shows(text: &str, lines: &str) {
    assert!(format!("\n{text}").contains(lines), "no{lines}in\n{text}");
}

fn without_color(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.split_once('m').unwrap().1)).collect()
}

const SWIZZLE: &str = "'TensorOpMultiplicand<16,64>' --extent=64,16 --dtype=f16 --vectorize=8";
const MMA: &str = "SM80_16x8x16_F32F16F16F32_TN";

/// A layout whose title keeps a comment, which is full of what each format gives a meaning to.
const MARKUP: &str = r#"'tv((4,2), (4,2)) # </title><script>&amp; \input{x} 5% $^_~ "=1,2"'"#;

mod table {
    use super::*;

    #[test]
    fn has_a_title_a_caption_and_headers() {
        let expected = "\
Sw<2,0,2> o 0 o (4,4):(4,1)
Each cell names the offset of that coordinate, in elements.

Logical
axis 0   0   1   2   3
        ──  ──  ──  ──
     0   0   1   2   3
     1   5   4   7   6
     2  10  11   8   9
     3  15  14  13  12
";
        assert_eq!(table("'Sw<2,0,2> o (4,4):(4,1)'"), expected);
    }

    #[test]
    fn a_type_gives_bytes_and_banks_in_each_panel() {
        let line = "'TensorOpMultiplicand<16,64>' --extent=64,2 --dtype=f16 --vectorize=8";
        let expected = "
Memory
byte            0           16           32           48
      ───────────  ───────────  ───────────  ───────────
   0    (0..7, 0)   (8..15, 0)  (16..23, 0)  (24..31, 0)
 128   (8..15, 1)    (0..7, 1)  (24..31, 1)  (16..23, 1)
bank          0-3          4-7         8-11        12-15

Memory
byte           64           80           96          112
      ───────────  ───────────  ───────────  ───────────
   0  (32..39, 0)  (40..47, 0)  (48..55, 0)  (56..63, 0)
 128  (40..47, 1)  (32..39, 1)  (56..63, 1)  (48..55, 1)
bank        16-19        20-23        24-27        28-31
";
        shows(&table_in(&[("COLUMNS", "80")], line), expected);
        // Here a column's banks change from row to row.
        assert!(!table(&format!("{line} --output-shape=32")).contains("bank"));
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        let wide_cells = "'(2,64):(1,2)' --vectorize=64";
        let divide = "'logical_divide((6,10):(10,1), (4,4))'";
        for line in [SWIZZLE, MMA, wide_cells, divide, "'(70,70):(1,70)'", "compare 40:1 40:2"] {
            for width in [30, 47, 80, 200] {
                let line = format!("{line} --color=always");
                let drawn = without_color(&table_in(&[("COLUMNS", &width.to_string())], &line));
                let widest = drawn.lines().map(|line| line.chars().count()).max().unwrap();
                assert!(widest <= width, "{line} in {width} columns:\n{drawn}");
            }
        }
    }

    #[test]
    fn panels_hold_every_cell_once() {
        for options in ["", "--vectorize=50"] {
            let drawn = table_in(&[("COLUMNS", "40")], &format!("'(3,50):(1000,10)' {options}"));
            let words = drawn.split_whitespace().filter_map(|word| word.parse().ok());
            let mut offsets: Vec<i64> = words.filter(|&number| number >= 1000).collect();
            offsets.sort();
            let expected: Vec<_> = (1000..1500).chain(2000..2500).step_by(10).collect();
            assert_eq!(offsets, expected, "{drawn}");
        }
    }

    #[test]
    fn a_large_grid_is_cropped_unless_it_has_a_window() {
        let cropped = table("'(100,100):(1,100)'");
        shows(
            &cropped,
            "\nCropped to --window=0..63,0..63 of 100 × 100 cells. For more, move the --window, add --vectorize, or write\n--output=FILE.html.\n",
        );
        assert!(cropped.contains("6363") && !cropped.contains("6364"));
        let whole = table("'(100,100):(1,100)' --window=0..,0..");
        assert!(whole.contains("9999") && !whole.contains("Cropped"));
        assert!(!table("'(64,64):(1,64)'").contains("Cropped"));
    }

    #[test]
    fn marks_show_without_color() {
        let unused = "
   0  (0, 0)  (0, 1)  (0, 2)       ·
   4  (1, 0)  (1, 1)  (1, 2)       ·

 ·  unused
";
        shows(&table("RowMajor --extent=2,3 --stride=4 --output-shape=4"), unused);
        let shared = "
   0    (0, 0)    (0, 1)  (0, 2)+1  (0, 3)+1    (1, 2)    (1, 3)

 +N  shared by several elements
";
        shows(&table("RowMajor --extent=2,4 --stride=2"), shared);
        let overhang = "
     1   1   5
     2   2  ~6
     3   3  ~7

 ~  overhang of the divide
";
        shows(&table("'logical_divide(6:1,4)'"), overhang);
    }
}

mod color {
    use super::*;

    /// The background of each cell in the first `rows` rows, lettered in order of appearance.
    fn pattern(line: &str, rows: usize) -> String {
        let drawn = table_in(&[("COLUMNS", "400")], &format!("{line} --color=always"));
        let mut seen = Vec::new();
        let mut letter = |rest| {
            let color = str::split_once(rest, 'm').unwrap().0;
            seen.extend((!seen.contains(&color)).then_some(color));
            char::from(b'a' + seen.iter().position(|&known| known == color).unwrap() as u8)
        };
        let colored = drawn.lines().filter(|line| line.contains("[48;5;")).take(rows);
        let letters = colored.map(|line| line.split("[48;5;").skip(1).map(&mut letter).collect());
        letters.collect::<Vec<String>>().join(" ")
    }

    #[test]
    fn is_off_in_a_pipe_unless_asked_for() {
        let has_color = |variables: &[_], option| {
            table_in(variables, &format!("{SWIZZLE} {option}")).contains('\x1b')
        };
        assert!(!has_color(&[], "") && !has_color(&[], "--color=never"));
        assert!(has_color(&[], "--color=always"));
        assert!(!has_color(&[("NO_COLOR", "1")], "--color=auto"));
        assert!(has_color(&[("NO_COLOR", "1")], "--color=always"));
    }

    /// util-linux's `script` gives the command a terminal.
    #[test]
    #[ignore = "needs script"]
    fn a_terminal_gets_a_colored_table_unless_no_color_is_set() {
        let program = shlex::try_quote(env!("CARGO_BIN_EXE_tilescope")).unwrap();
        for (no_color, term, has_color) in
            [("", "xterm", true), ("1", "xterm", false), ("", "dumb", false)]
        {
            let mut script = Command::new("script");
            script.args(["-qec", &format!("{program} {SWIZZLE}"), "/dev/null"]);
            let drawn = finish(script.env("NO_COLOR", no_color).env("TERM", term), b"").stdout;
            assert!(drawn.contains("Each cell names"), "{drawn}");
            assert_eq!(drawn.contains('\x1b'), has_color, "NO_COLOR={no_color} TERM={term}");
        }
    }

    #[test]
    fn means_what_it_is_asked_to() {
        assert_eq!(pattern(SWIZZLE, 3), "abcdefgh badcfehg cdabghef");
        assert_eq!(pattern(&format!("{SWIZZLE} --color-by=row"), 2), "aaaaaaaa bbbbbbbb");
        assert_eq!(pattern(&format!("{SWIZZLE} --color-by=bank"), 2), "abcdefgh abcdefgh");
        assert_eq!(pattern(&format!("{SWIZZLE} --color-by=none"), 2), "");
        assert_eq!(pattern("'(2,3):(8,1)'", 2), "abc abc");
        assert_eq!(pattern("'logical_divide((4,4):(4,1), (2,2))'", 3), "aabb aabb ccdd");
        assert_eq!(pattern(&format!("{MMA}.C"), 3), "aabbccdd eeffgghh aabbccdd");
        let two_warps = format!("'make_tiled_mma({MMA}, (1,2)).C' --color-by=warp");
        assert_eq!(pattern(&two_warps, 1), "aaaaaaaabbbbbbbb");
    }

    #[test]
    fn that_means_nothing_is_refused() {
        refuses("4:1 --format=svg --color-by=bank", &["--dtype"]);
        refuses("4:1 --format=svg --color-by=warp", &["--color-by=warp", "logical view"]);
        refuses(&format!("{MMA} --format=svg --color-by=tile"), &["threads view"]);
    }
}

mod svg {
    use super::*;

    #[test]
    fn labels_give_way_to_color_in_a_large_tile() {
        assert!(tilescope("'(16,16):(16,1)' --format=svg").contains(">255</text>"));
        let large = tilescope("'(128,128):(128,1)' --format=svg");
        assert!(!large.contains(">255</text>") && large.len() < 1 << 20);
    }

    #[test]
    fn a_ruler_too_fine_to_number_says_how_it_repeats() {
        let drawn =
            tilescope("RowMajor --extent=8,1024 --dtype=f32 --output-shape=1024 --format=svg");
        assert!(drawn.contains(">0-31 in every 128 bytes<"));
    }

    #[test]
    fn at_frames_its_cell_and_gives_the_answer() {
        let frames = |svg: &str| svg.matches(r#"<path fill="none""#).count();
        let drawn = tilescope("'(2,3):(1,2)' --at=1,1 --format=svg");
        assert!(drawn.contains(">(1,1) is at offset 3<"));
        assert_eq!([frames(&drawn), frames(&tilescope("'(2,3):(1,2)' --format=svg"))], [1, 0]);
    }

    #[test]
    fn the_gallery_is_what_its_commands_draw() {
        let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
        let page = fs::read_to_string(docs.join("pictures.md")).unwrap();
        let commands = page.lines().filter_map(|line| line.strip_prefix("tilescope "));
        let mut names = Vec::new();
        for (line, name) in commands.filter_map(|line| line.split_once(" -o ")) {
            let (drawn, file) =
                (run(&format!("{line} --format=svg")), docs.join("gallery").join(name));
            assert!(drawn.stdout.starts_with("<svg"), "{line}: {}", drawn.stderr);
            if std::env::var_os("RECORD").is_some() {
                fs::write(&file, &drawn.stdout).unwrap();
            }
            let is_current = fs::read_to_string(file).unwrap() == drawn.stdout;
            assert!(is_current, "{name} is stale; run RECORD=1 cargo test pictures::");
            assert!(page.contains(&format!("](gallery/{name})")), "{name} is not shown");
            names.push(name);
        }
        let files = fs::read_dir(docs.join("gallery")).unwrap();
        let mut files: Vec<_> = files.map(|file| file.unwrap().file_name()).collect();
        files.sort();
        names.sort();
        assert_eq!(files, names);
    }
}

mod a_users_text {
    use super::*;

    #[test]
    fn is_not_markup() {
        for format in ["svg", "html"] {
            let drawn = tilescope(&format!("{MARKUP} --format={format}"));
            assert!(drawn.contains("&lt;/title&gt;&lt;script&gt;&amp;amp;"), "{format}");
            assert!(
                !drawn.contains("<script>") && drawn.matches("</title>").count() == 1,
                "{format}"
            );
        }
    }

    #[test]
    fn is_not_tex() {
        let drawn = tilescope(&format!("{MARKUP} --format=tikz"));
        assert!(drawn.contains(r"{\char92}input{\char123}x{\char125}"), "{drawn}");
        assert!(!drawn.contains(r"\input") && !drawn.contains(['$', '^', '_', '~', '&']));
        assert!(drawn.contains(r"5{\char37}"));
    }

    #[test]
    fn is_left_out_of_csv() {
        let drawn = tilescope(&format!("{MARKUP} --format=csv --window=0"));
        assert_eq!(drawn, "\"T0 V0\",\"T0 V1\"\n");
    }

    #[test]
    fn has_no_control_characters() {
        let controls = "\x1b[2J\x07\u{9b}31m\x08";
        for layout in ["tv((4,2), (4,2))", "RowMajor", "Layout<Shape<_2,_2>>{}", "Misspelt"] {
            for format in ["table", "plain", "csv", "svg", "html", "tikz"] {
                let run = run(&format!("'{layout} # {controls}' --format={format}"));
                assert_eq!(run.status, Some(if layout == "Misspelt" { 2 } else { 0 }), "{layout}");
                let all = run.stdout + &run.stderr;
                assert!(
                    !all.contains(|c: char| c.is_control() && c != '\n'),
                    "{layout} as {format}"
                );
            }
        }
        assert!(table(&format!("'tv((4,2), (4,2)) # {controls}'")).contains("\u{fffd}[2J"));
    }
}

mod compare {
    use super::*;

    #[test]
    fn marks_the_cells_that_differ() {
        let expected = "
A                  B
axis 0   0   1     axis 0   0   1
        ──  ──             ──  ──
     0   0  *2          0   0  *1
     1  *1   3          1  *2   3

 *  differs
different at (0,1): A gives 2 and B gives 1
";
        shows(&table("compare '(2,2):(1,2)' '(2,2):(2,1)'"), expected);
    }

    #[test]
    fn marks_by_index_where_extents_differ() {
        let drawn = table("compare 4:1 '(2,2):(2,1)'");
        let marked: Vec<_> =
            drawn.split_whitespace().filter(|word| word.starts_with('*')).collect();
        assert_eq!(marked, ["*1", "*2", "*1", "*2", "*"], "{drawn}");
        shows(&drawn, "\n *  differs\n");
        assert!(!table("compare 4:1 '(2,2):(1,2)'").contains('*'));
    }

    #[test]
    fn crops_to_the_first_difference() {
        let drawn = table("compare '(2,(128,2)):(1,(2,256))' '(2,(128,2)):(1,(2,512))'");
        assert!(drawn.contains("--window=0..1,128..191") && drawn.contains("*512"), "{drawn}");
    }

    #[test]
    fn keeps_its_verdict_and_status_in_every_format() {
        for format in ["table", "svg", "html", "tikz"] {
            let different = run(&format!("compare '(2,2):(1,2)' '(2,2):(2,1)' --format={format}"));
            assert_eq!(different.status, Some(1), "{format}");
            assert!(different.stdout.contains("differs"), "{format}");
            assert!(different.stdout.contains("A gives 2 and B gives 1"), "{format}");
            let equal =
                tilescope(&format!("compare '(2,2):(1,2)' '(2,2):(1,2)' --format={format}"));
            assert!(equal.contains("equal") && !equal.contains("differs"), "{format}");
        }
    }
}

#[test]
fn a_picture_past_a_limit_is_refused_with_a_way_round() {
    for format in ["svg", "html", "tikz"] {
        let cells = format!("'(1025,1024):(1024,1)' --format={format}");
        refuses(&cells, &["1049600 cells", "2^20", "--window"]);
        refuses(
            &format!("'(2,2,257):(1,2,4)' --format={format}"),
            &["257 panels", "256", "--window"],
        );
    }
    refuses("'(256,256):(256,1)' --format=tikz", &["TeX", "50,000 shapes", "SVG"]);
    assert!(tilescope("'(1025,1024):(1024,1)' --format=svg --window=0..7").ends_with("</svg>\n"));
    assert!(tilescope("'(2,2,256):(1,2,4)' --format=svg").contains("(_,_,255)"));
}

#[test]
#[ignore = "needs pdflatex"]
fn pdflatex_compiles_tikz_to_one_page_of_the_pictures_size() {
    let tiled =
        format!("'make_tiled_mma({MMA}{{}}, Layout<Shape<_2,_2,_1>>{{}}, Tile<_128,_32,_32>{{}})'");
    for line in [
        SWIZZLE,
        MARKUP,
        &tiled,
        &format!("{MMA} --thread=5"),
        "RowMajor --extent=3,4 --stride=6",
        "RowMajor --extent=3,4 --stride=2",
        "'logical_divide((6,10):(10,1), (4,4))'",
        "compare '(2,2):(1,2)' '(2,2):(2,1)'",
        // Just under the limit on shapes.
        "'(220,220):(220,1)'",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let drawn = finish(command(&format!("{line} -o picture.tex")).current_dir(&folder), b"");
        let tex = fs::read_to_string(folder.path().join("picture.tex")).expect(&drawn.stderr);
        let mut pdflatex = Command::new("pdflatex");
        // Without compression, the page's size can be read from the file.
        pdflatex.args([
            "-halt-on-error",
            "-jobname=picture",
            r"\pdfobjcompresslevel=0\input picture.tex",
        ]);
        let log = finish(pdflatex.current_dir(&folder), b"");
        assert!(log.status == Some(0) && log.stdout.contains("(1 page"), "{line}: {}", log.stdout);

        let pdf = fs::read(folder.path().join("picture.pdf")).unwrap();
        let between = |text: &str, start: &str, end: &str| {
            text.split_once(start).unwrap().1.split_once(end).unwrap().0.to_owned()
        };
        let page = between(&String::from_utf8_lossy(&pdf), "/MediaBox [0 0 ", "]");
        let picture = between(&tex, "rectangle (", "pt);").replace("pt,-", " ");
        let size = |text: &str| -> [f64; 2] {
            let (width, height) = text.trim().split_once(' ').unwrap();
            [width, height].map(|number| number.parse().unwrap())
        };
        // TeX's point is 1/72.27 inch, and PDF's 1/72.
        let in_points = size(&page).map(|side| (side * 72.27 / 72.0).round());
        assert_eq!(in_points, size(&picture), "{line}");
    }
}

#[test]
fn very_long_cells_neither_crash_nor_swell_a_picture() {
    assert!(
        tilescope("ColumnMajor --extent=128,128 --vectorize=8192 --format=table")
            .contains("(127, 127)")
    );
    assert!(tilescope("'tv((16,16):(0,1),(4,4))' --at='(1, 0)'").contains("T0..15 V1"));
    assert!(tilescope("'tv((16,16):(1,1),(8,4))' --at=7,1").ends_with("T7 V8; +8\n"));
    crate::support::refuses("'tv((65536,1024):(0,0),(1,1))' --at=0,0", &["2^16"]);
    crate::support::refuses(
        "'(8192,8192):(1,8192)' --format=html --vectorize=64",
        &["2^23", "--window"],
    );
}
