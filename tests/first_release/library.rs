//! The Rust snippets of the pages and the doc comments, and the calls that the examples made, under
//! the paths by which they imported them. `Tolerance::of_sum` is gone, as CHANGELOG.md says.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use ndarray::{Array2, array};
use tilescope::analysis::banks::{Arch, Buffer};
use tilescope::analysis::search;
use tilescope::command_line::{self, Origin, Separated, Sweep};
use tilescope::harness::{self, Error, Report, Tensor, Tolerance};
use tilescope::layout::{self, relayout};
use tilescope::notation::{self, Dtype};
use tilescope::thread::{Access, Direction, Operand, Owners, Pattern};
use tilescope::view::Options;
use tilescope::{Chain, CommandLine, Grid, Layout, Reader, Stage, Swizzle, render};

/// These read the process's own arguments or end it, so here they are only held to their types.
/// The example programs in `commands.tsv` run them.
#[expect(dead_code)]
fn entry_points() -> ExitCode {
    let _: CommandLine = CommandLine::from_env().unwrap_or_else(|error| error.exit());
    let _: fn(&command_line::Error) -> bool = |error| matches!(error, command_line::Error::Help(_));
    harness::run("Adds two numbers.", |_: CommandLine| Ok(Report::new(["x", "sum"])))
}

#[test]
fn the_three_calls() -> Result<(), command_line::Error> {
    let mut cmd = CommandLine::from_args(["--m=64", "--tile", "32,16", "a.bin"])?;
    let verify: bool = cmd.check_flag("verify")?;
    let m: usize = cmd.get_argument("m")?.unwrap_or(128);
    let tile: Vec<u32> = cmd.get_list("tile")?.unwrap_or(vec![64, 64]);
    let words = cmd.finish()?;
    assert_eq!((verify, m, tile), (false, 64, vec![32, 16]));
    assert_eq!(words, ["a.bin"]);
    Ok(())
}

#[test]
fn the_port_of_a_cutlass_example() -> Result<(), command_line::Error> {
    let parse = |mut cmd: CommandLine| {
        let size: [u32; 2] =
            [cmd.get_or(("m", "rows of C"), 5120)?, cmd.get_or(("n", "columns of C"), 4096)?];
        let alpha: f32 = cmd.get_or(("alpha", "scales A·B"), 1.0)?;
        let reference_check = cmd.get_or(("reference-check", "verify the result"), true)?;
        cmd.finish().map(|_| (size, alpha, reference_check))
    };
    let cmd = CommandLine::from_args(["--m=1024", "--alpha", "2", "--reference-check=no"])?;
    assert_eq!(parse(cmd)?, ([1024, 4096], 2.0, false));
    assert!(parse(CommandLine::from_args(["--m=4k"])?).is_err());

    let mut cmd = CommandLine::from_args(["--tags=a:b", "--k=1:2", "--m=64:192:64,1000"])?;
    assert_eq!(cmd.get_list::<(String, String)>("tags")?, Some(vec![("a".into(), "b".into())]));
    assert_eq!(cmd.get_list::<Sweep>("k")?, Some(vec![Sweep(vec![1, 2])]));
    let sweeps: Vec<Sweep<NonZeroUsize>> =
        cmd.get_list(("m", "rows of C".to_owned()))?.unwrap_or_default();
    assert!(sweeps.into_iter().flatten().map(usize::from).eq([64, 128, 192, 1000]));
    Ok(())
}

#[test]
fn the_layers_of_options() -> Result<(), Error> {
    let mut cmd = "-ze-tile 128x64 --no-fuse".parse::<CommandLine>()?.strip_prefixes(&["ze-"]);
    let tile: Option<Separated<u32, 'x'>> = cmd.get_argument("tile")?;
    assert_eq!(tile, Some(Separated(vec![128, 64])));
    assert!(!cmd.get_or("fuse", true)?);
    assert_eq!(cmd.get_or("threads", 4)?, 4);
    assert_eq!(cmd.origin("threads"), Origin::Default);

    // 04_runtime_config
    let config = "--config=tests/fixtures/0.1.0/runtime.conf";
    let mut cmd = CommandLine::from_args([config, "-g", "--plugin=a", "--plugin=b"])?
        .about("Prints a runtime's settings.")
        .or_env("FIRST_RELEASE_");
    let path = cmd.get_argument::<PathBuf>("config")?.unwrap();
    cmd = cmd.or_config(path)?;
    assert_eq!(cmd.get_or("threads", 0_u32)?, 2);
    assert!(cmd.origin("threads").to_string().ends_with("runtime.conf:2"));
    let backends: Separated<String, ';'> = cmd.get_or("backends", Separated(vec!["cpu".into()]))?;
    assert_eq!(backends.to_string(), "gpu;cpu");
    let placement: Option<Separated<(u32, String), ';'>> = cmd.get_argument("placement")?;
    assert_eq!(placement.unwrap_or_default().0, [(0, "cpu".into()), (3, "gpu".into())]);
    assert_eq!(cmd.get_argument::<Sweep<u32>>("batches")?.map(|sweep| sweep.0), None);
    assert!(cmd.check_flag(("debug|g", "turn every optimization off"))?);
    assert_eq!(cmd.all::<PathBuf>("plugin")?.len(), 2);
    let compiler: String = cmd.get_or("compiler", String::new())?;
    harness::finish(cmd)?;
    let mut cmd = compiler.parse::<CommandLine>()?.strip_prefixes(&["cl-", "ze-"]);
    let mask = cmd.get_with("pass-mask", |text| {
        u32::from_str_radix(text, 16).map_err(|_| "expected hexadecimal digits".into())
    })?;
    assert_eq!(mask, Some(0x1f));
    assert!(harness::finish(cmd).is_err(), "-ze-registers is unread");
    Ok(())
}

#[test]
fn layouts_and_swizzles() -> Result<(), layout::Error> {
    let layout = Layout::new([4, 8], [8, 1])?;
    assert_eq!(layout.to_string(), "(4,8):(8,1)");
    assert_eq!(layout.at(5), 9);
    assert_eq!(Swizzle::new(3, 3, 3)?.apply(64), 72);

    let swizzle = Stage::Swizzle(Swizzle::new(3, 3, 3)?);
    let tile = Chain::from(Layout::new([8, 64], [64, 1])?).then(swizzle)?;
    assert_eq!(tile.to_string(), "Sw<3,3,3> o 0 o (8,64):(64,1)");
    assert_eq!(tile.offset(&[1, 0])?, 72);
    assert_eq!(tile.offsets()?[[1, 8]], 64);
    assert_eq!(tile.inverse(0..512)?.coordinate(72), Some(vec![1, 0]));
    Ok(())
}

#[test]
fn text_to_layouts_and_back() -> Result<(), notation::Error> {
    let tile = Reader::new().extent(vec![4, 3]).stride(vec![8]).layout("RowMajor")?;
    assert_eq!(tile.to_string(), "(4,3):(8,1)");
    let tile = Reader::new().define("kK", "32").layout("Layout<Shape<_8, Int<kK>>>{}")?;
    assert_eq!(tile.to_string(), "(8,32):(1,8)");

    let chain = "Sw<3,3,3> o (8,64):(64,1)".parse()?;
    let code = "composition(Swizzle<3,3,3>{}, Layout<Shape<_8,_64>, Stride<_64,_1>>{})";
    assert_eq!(notation::code::cpp(&chain), code);
    let code = "(row * 64 + col) ^ (((row * 64 + col) >> 3) & 56)";
    assert_eq!(notation::code::c(&chain).unwrap(), code);

    let bits = |name| Dtype::named(name).map(|dtype| dtype.bits());
    let widths = [bits("cutlass::half_t"), bits("torch.float32"), bits("e2m1")];
    assert_eq!(widths, [Some(16), Some(32), Some(4)]);
    Ok(())
}

#[test]
fn drawings() -> Result<(), Error> {
    let tile = Reader::new().extent(vec![8, 2]).layout("ColumnMajor")?.chain;
    assert_eq!(tile.offset(&[3, 1])?, 11);
    let grid = Grid::memory(&tile, &Options { vectorize: 4, ..Options::default() })?;
    let mut text = Vec::new();
    render::plain(&grid, &mut text)?;
    assert_eq!(text, b"(0..3, 0)|(4..7, 0)|(0..3, 1)|(4..7, 1)\n");

    let chain: Chain = "(2,4):(1,2)".parse()?;
    let options = Options { output_shape: vec![4], ..Options::default() };
    let mut text = Vec::new();
    render::plain(&Grid::memory(&chain, &options)?, &mut text)?;
    assert_eq!(text, b"(0, 0)|(1, 0)|(0, 1)|(1, 1)\n(0, 2)|(1, 2)|(0, 3)|(1, 3)\n");

    // 03_visualize_layout
    let mut cmd = CommandLine::from_args(["RowMajor", "--extent=2,2", "--output-shape=2"])?;
    let (extent, stride) = (cmd.get_list("extent")?, cmd.get_list("stride")?);
    let (shape, vectorize) = (cmd.get_list("output-shape")?, cmd.get_or("vectorize", 1)?);
    let [name] = &cmd.finish()?[..] else { return Err("expected one layout".into()) };
    let layout = Reader::new().extent(extent).stride(stride).layout(&name.to_string_lossy())?;
    let options =
        Options { output_shape: shape.unwrap_or_default(), vectorize, ..Options::default() };
    let mut text = Vec::new();
    let drawn = render::plain(&Grid::memory(&layout.chain, &options)?, &mut text);
    assert_eq!(text, b"(0, 0)|(0, 1)\n(1, 0)|(1, 1)\n");
    let status = harness::status(drawn.map(|()| ExitCode::SUCCESS).map_err(Error::from));
    assert_eq!(status, ExitCode::SUCCESS);
    Ok(())
}

#[test]
fn copies_are_timed_verified_and_reported() -> Result<(), Error> {
    let (from, to) = ("(2,3):(3,1)".parse()?, "(2,3):(1,2)".parse()?);
    let mut columns = [0; 6];
    relayout(&[1, 2, 3, 4, 5, 6], &from, &mut columns, &to)?;
    assert_eq!(columns, [1, 4, 2, 5, 3, 6]);

    // 01_basic_gemm and 02_relayout
    let mut rng = fastrand::Rng::with_seed(1);
    let source = Tensor::new(to, || rng.f32())?;
    let extent: Vec<i64> = source.layout.extent().to_vec();
    let rows = Chain::from(Layout::row_major(&source.layout.extent().into())?);
    let blank: Tensor<f32> = Tensor::new(rows, || f32::NAN)?;
    let (mut target, iterations): (_, NonZeroU32) = (blank.clone(), harness::ITERATIONS);
    let _: Duration = harness::time(iterations, || {
        relayout(&source.slots, &source.layout, &mut target.slots, &target.layout)
    })?;
    let expected: Array2<f32> = source.to_array()?.into_dimensionality()?;
    assert_eq!(target.slots, expected.iter().copied().collect::<Vec<_>>());

    let mut report = Report::new(["extent"]);
    let check = harness::verify(&target.to_array()?, &source.to_array()?, Tolerance::EXACT);
    report.checked_row([format!("{extent:?}")], check);
    assert!(report.to_string().ends_with("Passed"));
    report.checked_row([0.1], harness::verify(&array![0.1_f32], &array![0.2], Tolerance::EXACT));
    report.row(["unchecked"]);
    assert!(report.to_string().ends_with("Failed"));
    Ok(())
}

/// 05_mma_fragments
#[test]
fn the_threads_of_an_mma() -> Result<(), Error> {
    let atom = "SM80_16x8x16_F32F16F16F32_TN".to_owned();
    let [a, _, c]: &[Operand] = &Reader::new().layout(&atom)?.operands[..] else {
        return Err("not an MMA".into());
    };
    let (tile, values): ([i64; 2], i64) = (a.tile(), a.values());
    assert_eq!((tile, values, c.threads().size(), c.threads().at(5)), ([16, 16], 8, 32, 5));
    let places: Vec<[i64; 2]> = c.coordinates(5)?.collect();
    assert_eq!(places, [[1, 2], [1, 3], [9, 2], [9, 3]]);
    let owners: Owners = Owners::of(c)?;
    let owner = owners.at([9, 3]).last().map(|owner| (owner.threads[0], owner.value));
    assert_eq!(owner, Some((5_i64, 3)));
    Ok(())
}

#[test]
fn bank_conflicts() -> Result<(), Error> {
    let column = Access::new(Direction::Read, Pattern::Columns { bytes: 4 });
    assert_eq!(Buffer::new("(32,32):(32,1)".parse()?, 32).measure(&column)?.cost.ways, 32);
    assert_eq!(Buffer::new("(32,32):(33,1)".parse()?, 32).measure(&column)?.cost.ways, 1);

    // 06_bank_conflicts
    let (arch, bits, side): (Arch, u32, i64) = ("gfx942".parse()?, 32, 64);
    let accesses = [Access::new(Direction::Write, Pattern::Rows { bytes: 4, lanes: None }), column];
    let buffer = |chain| Buffer { arch, ..Buffer::new(chain, bits) };
    let plain = Layout::new([side, side], [side, 1]).map(Chain::from)?;
    let best = search(&buffer(plain.clone()), &accesses, false)?.into_iter().next().unwrap().chain;
    assert_eq!(best.cosize()?, side * side);
    let totals = [plain, best].map(|chain| buffer(chain).measure(&accesses[1]).unwrap().cost.total);
    assert_eq!(totals, [4096_i64, 128]);
    Ok(())
}
