//! An option that is given takes effect or is reported, and `--output` loses nothing.

use crate::support::{json, refuses, run, tilescope};

#[test]
fn an_option_that_changes_nothing_is_reported() {
    for (line, option) in [
        (
            "eval 'constexpr int kDim = 64; Layout<Shape<_8, Int<kDim>>>' --define=kdim=128",
            "did you mean kDim",
        ),
        ("eval 'unused = 4; 8:1' --define=unused=2", "`unused`"),
        ("eval 'n = 1; m = n; n = m + 1; make_layout(n)' --define=n=2", "more than once"),
        ("banks --read='lanes(4 * l, 4)' --define=a=1 --define=b=2", "`a`, nor `b`"),
        ("eval 'Sw<3,3,3> o (8,64):(64,1)' --swizzle-unit=elements", "--swizzle-unit"),
        ("eval 'size(8:1)' --dtype=f16 --base=4", "--dtype and --base"),
        ("eval 8:1 --explain", "--explain"),
        ("info 8:1 --base=64", "--base"),
        ("banks --read='lanes(4 * l, 4)' --dtype=f32", "--dtype"),
        ("banks --read='lanes(4 * l, 4)' --view=banks --format=json", "--view"),
        ("banks '(8,8):(8,1)' --dtype=f16 --write=tma --window=0..3", "--window"),
        ("compare 8:1 8:1 --vectorize=2 --color-by=row", "--vectorize and --color-by"),
        ("8:1 --format=json --vectorize=2", "--vectorize"),
        ("8:1 --format=json --output-shape=4", "--output-shape"),
        ("8:1 --at=3 --window=0..1", "--window"),
        ("8:1 --color=always", "--color"),
        ("8:1 --color=never --format=svg", "--color"),
        ("8:1 --dtype=f16", "--dtype"),
        ("RowMajor --dtype=f16 --base=16", "--base"),
        ("SM80_8x8x4_F64F64F64F64_TN --thread=1 --format=csv", "--thread"),
    ] {
        let run = run(line);
        assert!(run.status == Some(0) && run.stderr.contains(option), "{line}: {}", run.stderr);
    }
    refuses("eval 'cosize(Sw<3,3,3> o (8,64):(64,1))' --extent=64,64", &["--extent"]);
    refuses("eval 'size((?,4):(1,8))' --extent=8,2", &["--extent has 2"]);
    refuses("banks --read='lanes(32 * l, 4)' --extent=4,16", &["--extent"]);
    refuses("'(4,4)' --at=1,1 --format=csv", &["CSV"]);
    refuses("compare 8:1 8:2 --format=csv", &["CSV"]);
}

#[test]
fn a_define_replaces_a_value_but_not_the_steps_after_it() {
    let eval = |text: &str, define: &str| tilescope(&format!("eval '{text}' --define={define}"));
    assert_eq!(eval("n = 64; n = n + 8; cute.make_layout((8, n))", "n=128"), "(8,136):(1,8)\n");
    assert_eq!(eval("int n = 64; n *= 2; make_layout(n)", "n=3"), "6:1\n");
    assert_eq!(eval("n = 1; self.n = n * 2; cute.make_layout(self.n)", "self.n=5"), "5:1\n");
    assert_eq!(eval("m, n = 1, 2; cute.make_layout((m, n))", "n=5"), "(1,5):(0,1)\n");
}

#[test]
fn one_range_picks_along_the_only_axis_in_every_command() {
    for window in ["2..4", "0,2..4"] {
        assert_eq!(
            json(&format!("8:1 --window={window}"))["offsets"],
            serde_json::json!([2, 3, 4])
        );
        assert_eq!(tilescope(&format!("8:1 --window={window} --format=csv")), "2,3,4\n");
        assert!(tilescope(&format!("8:1 --window={window} --format=table")).ends_with("2  3  4\n"));
        let costs = json(&format!("banks 64:32 --dtype=f32 --read='rows(4)' --window={window}"));
        assert_eq!(costs["accesses"][0]["ways"], 3);
    }
    let costs = json("banks 64:32 --dtype=f32 --read='rows(4)' --window=0,0..");
    assert_eq!(costs["accesses"][0]["excess"], 62);
}

#[test]
fn at_answers_for_the_view_that_was_asked_for() {
    assert_eq!(json("SM80_16x8x16_F32F16F16F32_TN.C --view=logical --at=5,3")["offset"], 57);
}

#[test]
fn a_closed_pipe_does_not_hide_a_finding() {
    for line in ["compare 8:1 8:2", "banks --read='lanes(128 * l, 4)' --check --view=banks"] {
        for format in ["plain", "json", "table", "svg", "html", "tikz"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let mut command = crate::support::command(&format!("{line} --format={format}"));
            let status = command.stdout(writer).stderr(std::process::Stdio::null()).status();
            assert_eq!(status.unwrap().code(), Some(1), "{line} {format}");
        }
    }
}

#[test]
fn files_may_hold_a_typeset_minus_and_svg_holds_only_what_xml_can() {
    let folder = tempfile::tempdir().unwrap();
    let [flags, layouts] = ["a.flags", "a.layouts"].map(|name| folder.path().join(name));
    std::fs::write(&flags, "--extent=2,3\n--stride=−4\n").unwrap();
    std::fs::write(&layouts, "layout Q = 8:−1\n").unwrap();
    assert_eq!(tilescope(&format!("eval RowMajor @{}", flags.display())), "(2,3):(-4,1)\n");
    assert_eq!(tilescope(&format!("eval Q --layouts={}", layouts.display())), "8:-1\n");
    assert!(!tilescope("'RowMajor /* \u{ffff} */' --format=svg").contains('\u{ffff}'));
}

#[cfg(unix)]
#[test]
fn output_replaces_only_a_file_that_it_may_write() {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;

    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    symlink("loop", path("loop")).unwrap();
    refuses(&format!("eval 8:1 -o {}", path("loop")), &["cannot write"]);
    assert!(fs::read_link(path("loop")).is_ok());
    refuses(&format!("eval 8:1 -o {}", path("new/")), &["folder"]);
    refuses(&format!("8:1 -o {}", path("a.jpeg")), &[".jpeg"]);

    fs::write(path("log"), "before\n").unwrap();
    let log = fs::File::options().append(true).open(path("log")).unwrap();
    assert!(
        crate::support::command("eval 8:5 -o /dev/stderr").stderr(log).status().unwrap().success()
    );
    assert_eq!(fs::read_to_string(path("log")).unwrap(), "before\n8:5\n");

    // Root may write any file, so it runs a copy of the program as another user.
    fs::set_permissions(path("log"), fs::Permissions::from_mode(0o444)).unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
    let copied = std::process::Command::new("cp")
        .args([env!("CARGO_BIN_EXE_tilescope"), &path("tool")])
        .status();
    assert!(copied.unwrap().success());
    let mut command = std::process::Command::new(path("tool"));
    if fs::metadata(path("log")).unwrap().uid() == 0 {
        command.uid(65534);
    }
    let refused = crate::support::finish(command.args(["eval", "8:1", "-o", &path("log")]), b"");
    assert!(refused.stderr.contains("Permission denied"), "{}", refused.stderr);
    assert_eq!(fs::read_to_string(path("log")).unwrap(), "before\n8:5\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_lack_of_memory_is_called_that() {
    let line = "ulimit -v 1000000; exec \"$0\" 'Sw<1,0,1> o (400,400,400):(200003,200019,200043)' --view=memory";
    let mut shell = std::process::Command::new("sh");
    let run =
        crate::support::finish(shell.args(["-c", line, env!("CARGO_BIN_EXE_tilescope")]), b"");
    assert!(run.stderr.contains("out of memory"), "{}", run.stderr);
}
