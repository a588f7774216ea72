//! Each example, built and run as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Run, finish};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The path of an example's program. Cargo is asked once, and builds whichever are out of date.
pub fn program(name: &str) -> &'static Path {
    static PROGRAMS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let line = "build --quiet --offline --profile=test --examples --message-format=json";
        let run = finish(Command::new(env!("CARGO")).current_dir(ROOT).args(line.split(' ')), b"");
        assert_eq!(run.status, Some(0), "{}{}", run.stdout, run.stderr);
        let messages = run.stdout.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
        messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).collect()
    });
    PROGRAMS.iter().find(|path| path.file_stem() == Some(name.as_ref())).expect(name)
}

fn command(name: &str, line: &str) -> Command {
    let mut command = Command::new(program(name));
    command.current_dir(ROOT).args(shlex::split(line).unwrap());
    command
}

#[track_caller]
fn example(name: &str, line: &str, status: i32) -> Run {
    let run = finish(&mut command(name, line), b"");
    assert_eq!(run.status, Some(status), "{name} {line}\n{}{}", run.stdout, run.stderr);
    run
}

/// The cells of each row of a report.
fn rows(report: &str) -> Vec<Vec<&str>> {
    let rows = report.lines().filter_map(|line| line.strip_prefix('│')?.strip_suffix('│'));
    rows.skip(1).map(|row| row.split('┆').map(str::trim).collect()).collect()
}

#[test]
fn every_example_has_help_and_refuses_an_unknown_option() {
    for file in fs::read_dir(Path::new(ROOT).join("examples")).unwrap() {
        if let Some(name) = file.unwrap().file_name().to_str().unwrap().strip_suffix(".rs") {
            assert!(example(name, "--help", 0).stdout.contains("Options:"));
            assert!(example(name, "--no-such-option", 2).stderr.contains("unknown option"));
        }
    }
}

#[test]
fn command_line() {
    let printed = example("00_command_line", "--m 64 --tile=32,16 --verify a.bin", 0).stdout;
    assert_eq!(printed, "verify: true\nm: 64\ntile: [32, 16]\nwords: [\"a.bin\"]\n");
}

#[test]
fn gemm_passes_over_sweeps_in_any_layouts() {
    let layouts = "--a='RowMajorInterleaved<4>' --b='TensorOpMultiplicand<16,64>' --c='ColumnMajor(stride=70)'";
    let report = example(
        "01_basic_gemm",
        &format!("--m=1:65:32 --n=7 --k=64,128 --alpha=-2 --beta=0.5 {layouts}"),
        0,
    )
    .stdout;
    let sizes: Vec<_> = rows(&report).iter().map(|row| row[..3].join("x")).collect();
    assert_eq!(sizes, ["1x7x64", "1x7x128", "33x7x64", "33x7x128", "65x7x64", "65x7x128"]);
    assert!(report.ends_with("Passed\n"));
}

#[test]
fn gemm_tells_rounding_from_a_wrong_element() {
    let longest = std::env::var_os("ALL_CASES").map(|_| "--k=1048576");
    for problem in ["--k=1", "--k=100000 --alpha=1e6", "--k=5000 --f64"].into_iter().chain(longest)
    {
        let line = format!("--m=3 --n=5 --warmup=0 --iterations=1 {problem}");
        example("01_basic_gemm", &line, 0);
        let report = example("01_basic_gemm", &format!("{line} --plant-error"), 1).stdout;
        assert!(
            report.contains("1 wrong; the first, at [1, 2]") && report.ends_with("Failed\n"),
            "{report}"
        );
    }
    assert!(example("01_basic_gemm", "--m=1:9:0", 2).stderr.contains("step"));
    assert!(example("01_basic_gemm", "--c='RowMajor(stride=2)'", 2).stderr.contains("lose data"));
}

#[test]
fn results_come_as_csv_or_json_and_a_failing_sweep_keeps_its_rows() {
    // The second problem's C overlaps itself.
    let sweep = "--m=2 --n=4,8 --k=3 --c='RowMajor(stride=4)' --warmup=0 --seed=7";
    let printed =
        |format| example("01_basic_gemm", &format!("{sweep} --format={format}"), 2).stdout;
    let (table, csv, json) = (printed("table"), printed("csv"), printed("json"));
    assert!(rows(&table).len() == 1 && table.ends_with("┘\n"), "{table}");
    assert!(csv.starts_with("m,n,k,ms,GFLOP/s,ndarray GFLOP/s,check\n2,4,3,"), "{csv}");
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(json[0]["n"] == 4 && json[0]["check"] == "ok" && json[1].is_null(), "{json}");

    let wrong =
        |seed| example("05_mma_fragments", &format!("--swap-values --seed={seed}"), 1).stdout;
    assert!(wrong(1) == wrong(1) && wrong(1) != wrong(2));
    assert!(example("06_bank_conflicts", "--seed=2", 0).stderr.contains("--seed changes nothing"));
    assert!(example("01_basic_gemm", "--m=64 --h=64", 2).stderr.contains("unknown option --h"));
    assert!(example("01_basic_gemm", "--help", 0).stdout.contains("  --m="));
}

#[test]
fn convolution() {
    for problem in [
        "--input=2,9,7,40 --filter=33,3,3 --warmup=0 --iterations=1",
        "--input=1,8,11,3 --filter=2,5,2 --stride=3 --pad=4 --layout=TensorNCHW",
        "--input=1,1,1,1 --filter=1,3,3 --stride=2",
    ] {
        assert!(example("07_convolution", problem, 0).stdout.ends_with("Passed\n"));
        assert!(
            example("07_convolution", &format!("{problem} --plant-error"), 1)
                .stdout
                .contains("1 wrong")
        );
    }
    assert!(example("07_convolution", "--filter=1,99,1", 2).stderr.contains("larger"));
}

#[test]
fn relayout() {
    for line in [
        "--from=TensorNHWC --to='TensorNCxHWx<32>' --extent=2,5,7,64",
        "--from=RowMajor --to='Sw<3,3,3> o RowMajor' --extent=72,64",
    ] {
        assert!(example("02_relayout", line, 0).stdout.ends_with("Passed\n"));
    }
}

#[test]
fn visualize_layout_is_short_and_draws_as_the_tool_does() {
    let line = "'TensorOpMultiplicand<16,64>' --extent=64,16 --stride=72 --vectorize=8 --output-shape=64,4";
    assert_eq!(example("03_visualize_layout", line, 0).stdout, crate::support::tilescope(line));
    assert!(example("03_visualize_layout", "", 0).stdout.contains("\n  RowMajorInterleaved<K>\n"));
    assert!(include_str!("../examples/03_visualize_layout.rs").lines().count() < 50);
}

#[test]
fn runtime_config() {
    let line = "--config=examples/runtime.conf -rt-int8=0 --batches=1:4";
    let report =
        finish(command("04_runtime_config", line).env("RT_Threads", "8").env("RT_INT8", "1"), b"")
            .stdout;
    let expected = [
        ["threads", "8", "$RT_Threads"],
        ["backends", "gpu;cpu", "examples/runtime.conf:3"],
        ["placement", r#"[(0, "cpu"), (3, "gpu")]"#, "examples/runtime.conf:4"],
        ["batches", "[1, 2, 3, 4]", "arguments"],
        ["tile", "128x128x64", "default"],
        ["int8", "false", "arguments"],
        ["debug", "false", "default"],
        ["plugin", "[]", "default"],
        ["compiler", "256 registers, pass mask 0x1f", "examples/runtime.conf:5"],
        ["workers", "8", "from threads and debug"],
        ["quantize", "false", "from int8 and debug"],
    ];
    assert_eq!(rows(&report), expected);
    if cfg!(unix) {
        let twice = [("RT_THREADS", "1"), ("RT_threads", "2")];
        let run = finish(command("04_runtime_config", "").envs(twice), b"");
        assert!(run.stderr.contains("different values"), "{}", run.stderr);
    }
}

#[test]
fn another_crate_can_use_the_helper_alone_as_the_docs_do() {
    // Always the same folder, so that a second run reuses the first one's build.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("user");
    let manifest = format!(
        "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n\
         [profile.dev]\ndebug = false\nincremental = false\n\
         [dependencies]\ntilescope = {{ path = '{ROOT}', default-features = false }}\n"
    );
    fs::create_dir_all(folder.join("src/bin")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    // The same versions are already downloaded.
    for (from, to) in [("Cargo.lock", "Cargo.lock"), ("examples/00_command_line.rs", "src/main.rs")]
    {
        fs::copy(Path::new(ROOT).join(from), folder.join(to)).unwrap();
    }
    let pages = ["README.md", "docs/command-line.md", "docs/porting.md"];
    let pages = pages.map(|page| fs::read_to_string(Path::new(ROOT).join(page)).unwrap()).concat();
    let blocks = pages.split("```rust").skip(1).filter_map(|block| block.split_once('\n'));
    let programs = blocks.filter_map(|(_, rest)| rest.split("```").next());
    let programs: Vec<_> = programs.filter(|code| code.contains("from_env")).collect();
    for (k, program) in programs.iter().enumerate() {
        fs::write(folder.join(format!("src/bin/doc{k}.rs")), program).unwrap();
    }
    let run = |program: &Path, line: &str, status| {
        let mut command = Command::new(program);
        command.current_dir(&folder).env("CARGO_TARGET_DIR", folder.join("target"));
        let run = finish(command.args(line.split(' ')), b"");
        assert_eq!(run.status, Some(status), "{} {line}: {}", program.display(), run.stderr);
        run.stdout
    };
    let (cargo, built) = (Path::new(env!("CARGO")), folder.join("target/debug"));
    run(cargo, "build --quiet --offline", 0);
    assert!(run(&built.join("user"), "--m=3", 0).contains("m: 3"));
    assert_eq!(programs.len(), 4);
    for k in 0..programs.len() {
        for (line, status) in [("--help", 0), ("--m=4k", 2), ("m=64", 2), ("--h=64", 2)] {
            run(&built.join(format!("doc{k}")), line, status);
        }
    }
    let printed = run(&built.join("doc3"), "--stride=0 --output-shape=32", 0);
    assert!(printed.contains("[0] [32, 8] 1"));
    let tree = run(cargo, "tree --offline", 0);
    assert!(
        tree.contains("lexopt")
            && !["rayon", "ndarray", "comfy-table", "approx"]
                .iter()
                .any(|heavy| tree.contains(heavy)),
        "{tree}"
    );
}

#[test]
fn mma_fragments() {
    for atom in [
        "SM70_8x8x4_F32F16F16F32_NT",
        "SM90_64x24x16_F32F16F16_RS",
        "rdna3::v_wmma_f32_16x16x16_f16",
        "'make_tiled_mma(SM80_16x8x8_F32TF32TF32F32_TN, (2,1,2))'",
        "GMMA_64x8x16_F32TF32TF32_RS_TN",
        "SM120_16x8x64_TN_VS",
        "'make_tiled_mma(SM120_SPARSE_16x8x128_TN_VS, (2,2,1))'",
        "cdna4::v_mfma_scale_f32_32x32x64_f8f6f4",
    ] {
        assert!(
            example("05_mma_fragments", &format!("--atom={atom}"), 0).stdout.ends_with("Passed\n")
        );
        assert!(
            example("05_mma_fragments", &format!("--atom={atom} --swap-values"), 1)
                .stdout
                .ends_with("Failed\n")
        );
    }
}

#[test]
fn bank_conflicts() {
    let table = example("06_bank_conflicts", "--pad=0:1", 0).stdout;
    let cells = |layout: &str| {
        let line = table.lines().rfind(|line| line.contains(layout)).unwrap();
        line.rsplit(|c: char| !c.is_ascii_digit())
            .filter(|it| !it.is_empty())
            .take(4)
            .collect::<Vec<_>>()
    };
    // From the right: wavefronts, read ways, write ways, bytes.
    assert_eq!(cells("Sw<1,0,5>"), ["544", "16", "1", "4096"]);
    assert_eq!(cells("(33,1)"), ["64", "1", "1", "4220"]);
    assert_eq!(cells("solver"), ["64", "1", "1", "4096"]);
}
