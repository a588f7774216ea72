//! The library's questions, as its users ask them.

use tilescope::Reader;
use tilescope::analysis::banks::Buffer;
use tilescope::gpu::{Arch, Dtype, HardwareMode, Instruction};
use tilescope::layout::Coordinate;
use tilescope::query::{self, Found, Subject, TileSpec, TileUse};
use tilescope::render::{Document, Format};
use tilescope::thread::{
    Access, CopyAtom, CopyFacts, Direction, Holder, MmaAtom, MmaFacts, Pattern, Role,
};
use tilescope::view::{Content, Figure, Options, Slot, View, Window};
use tilescope::{Chain, CommandLine, Error, Grid, Layout, Message, Swizzle};

use crate::support::run;

const SWIZZLED: &str = "Sw<3,3,3> o (64,64):(64,1)";
const MMA: &str = "SM80_16x8x16_F32F16F16F32_TN";

fn halves() -> Reader {
    Reader::new().dtype(Dtype::named("f16"))
}

/// As a Python binding would spell it.
fn in_keywords(message: &Message) -> String {
    message.spelt(|setting, value| format!("{}={}", setting.words().join("_"), value.unwrap_or("")))
}

#[test]
fn reports_give_the_commands_text_and_json() -> Result<(), Error> {
    #[track_caller]
    fn agrees(report: &(impl ToString + serde::Serialize), line: &str) {
        assert_eq!(report.to_string() + "\n", run(line).stdout);
        assert_eq!(query::json(report) + "\n", run(&format!("{line} --format=json")).stdout);
    }
    let (tile, quoted) = (Subject::read(SWIZZLED, &halves())?, format!("'{SWIZZLED}' --dtype=f16"));
    agrees(&query::info(&tile)?, &format!("info {quoted}"));
    agrees(&query::locate(&tile, &[1, 0])?, &format!("{quoted} --at=1,0"));
    agrees(&query::eval("size((4,8))", &Reader::new(), false)?, "eval 'size((4,8))'");
    let plain = Layout::new((64, 64), (64, 1))?;
    agrees(
        &query::compare(&tile, plain, &Options::default())?,
        &format!("compare {quoted} '(64,64):(64,1)'"),
    );
    let spec = TileSpec {
        layout: Some(SWIZZLED),
        reads: &["columns(4)"],
        writes: &["tma"],
        ..TileSpec::default()
    };
    let (used, accesses) = (TileUse::read(&spec, &halves())?, "--read='columns(4)' --write=tma");
    agrees(&query::banks(&used)?, &format!("banks {quoted} {accesses}"));
    agrees(&query::swizzle(&used, false)?, &format!("swizzle {quoted} {accesses}"));
    Ok(())
}

#[test]
fn a_picture_is_the_commands_in_every_format() -> Result<(), Error> {
    let options = Options { vectorize: 8, window: "0..7".parse()?, ..Options::default() };
    let picture = query::draw(Subject::read(SWIZZLED, &halves())?, Some(View::Memory), &options)?;
    // A table depends on the terminal.
    for (name, format) in Format::ALL.into_iter().filter(|&(_, format)| format != Format::Table) {
        let options =
            format!("--dtype=f16 --vectorize=8 --window=0..7 --view=memory --format={name}");
        assert!(
            picture.render(format)? == run(&format!("'{SWIZZLED}' {options}")).stdout,
            "{name}"
        );
    }
    let document = Document::of_figure(picture.figure()?, Format::Tikz)?;
    let mut tex = Vec::new();
    document.write(&mut tex)?;
    assert!(tex == picture.render(Format::Tikz)?.as_bytes());
    Ok(())
}

#[test]
fn conflicts_are_counted_and_removed_with_no_text() -> Result<(), Error> {
    let side: usize = 32;
    let buffer = Buffer::new(Layout::new((side, side), (side, 1))?.into(), 32);
    let column = Access::new(Direction::Read, Pattern::Columns { bytes: 4 });
    let mut tile = TileUse::new(buffer, [column.clone(), column]);
    let report = query::banks(&tile)?;
    let access = &report.accesses[1];
    assert_eq!(
        (&*access.access, access.ways, access.total),
        ("read columns(4) (2)", Some(32), 1024)
    );

    let found = query::swizzle(&tile, false)?;
    assert!(
        found.to_string().contains("Your layout needs 2,048 wavefronts; 64 is the least possible.")
    );
    tile.buffer.chain = found.candidates[0].layout.clone();
    assert!(found.is_solved() && query::banks(&tile)?.is_clean() && !report.is_clean());
    Ok(())
}

#[test]
fn reports_are_plain_data() -> Result<(), Error> {
    let info = query::info(Layout::new((4, 3), (1, 2))?)?;
    assert_eq!((info.size, info.cosize, info.overlaps, info.holes), (12, 8, Some(4), Some(0)));

    let [a, b] = Subject::read_all(["n = 2; (n,2):(1,2)", "(n,2):(2,1)"], &Reader::new())?;
    let comparison = query::compare(a, b, &Options::default())?;
    assert_eq!((comparison.coordinate, comparison.offsets), (Some(vec![0, 1]), Some([2, 1])));

    let c = Subject::read(MMA, &Reader::new())?.operand("C")?;
    let Found::Threads { owners } = query::locate(c, &[9, 3])?.found else { panic!("an operand") };
    assert_eq!(owners[0].holders, [Holder { thread: 5, value: 3 }]);

    let listing = query::list(&Default::default(), "m16n8k16")?;
    let mut definitions = listing.families.iter().flat_map(|family| &family.definitions);
    assert!(definitions.any(|it| it.names.iter().any(|name| name == MMA)));
    Ok(())
}

#[test]
fn notes_and_errors_name_settings_and_not_flags() -> Result<(), Error> {
    let reader = halves().base(16);
    let value = query::eval("size((4,8))", &reader, true)?;
    let notes: Vec<_> = value.notes.iter().map(in_keywords).collect();
    assert_eq!(notes[0], "dtype= and base= change nothing in this value");
    assert!(notes[1].starts_with("explain= changes nothing"), "{notes:?}");

    let reader = Reader::new().extent(vec![4, 4]).stride(vec![2]);
    let options = Options { color_by: Some(tilescope::view::ColorBy::Row), ..Options::default() };
    let picture = query::draw(Subject::read("RowMajor", &reader)?, None, &options)?;
    let notes = picture.prepare(Format::Plain)?.write(std::io::sink())?;
    assert!(in_keywords(&notes[0]).ends_with("none would with stride=4"), "{notes:?}");
    assert!(in_keywords(&notes[1]).starts_with("color_by= changes nothing"), "{notes:?}");

    let operand = format!("{MMA}.A");
    let spec = TileSpec { layout: Some(SWIZZLED), reads: &[&operand], ..TileSpec::default() };
    let error = TileUse::read(&TileSpec { reads: &["ldmatrix"], ..spec.clone() }, &Reader::new());
    assert!(in_keywords(&error.unwrap_err().message()).ends_with("add dtype=f16"));
    let on_amd = TileUse::read(&TileSpec { arch: "gfx942".parse()?, ..spec }, &halves())?;
    let text = in_keywords(&query::banks(&on_amd).unwrap_err().message());
    assert!(text.starts_with("read SM80") && text.ends_with("arch="), "{text}");
    Ok(())
}

#[test]
fn a_layout_takes_nested_tuples_and_coordinates() -> Result<(), Error> {
    let layout = Layout::new(((2, 2), 8), ((1, 16), 2))?;
    assert_eq!(layout.to_string(), "((2,2),8):((1,16),2)");
    assert_eq!([layout.offset(((1, 1), 3))?, layout.offset([3, 3])?, layout.offset(15)?], [23; 3]);
    assert_eq!(layout.offsets()?[[3, 3]], 23);
    for outside in [layout.offset(32), layout.offset((4, 0)), layout.offset((0, 0, 0))] {
        assert!(outside.unwrap_err().to_string().contains("within the shape ((2,2),8)"));
    }
    assert!(Layout::new(usize::MAX, 1).is_err());

    let row = Coordinate::ByMode(vec![Coordinate::At(1), Coordinate::All]);
    assert_eq!(SWIZZLED.parse::<Chain>()?.slice(&row)?.offset(&[0])?, 72);
    Ok(())
}

#[test]
fn a_cell_gives_its_data() -> Result<(), Error> {
    let window: Window = "1..,1..".parse()?;
    let options = Options { vectorize: 2, output_shape: vec![4], window, ..Options::default() };
    let reading = Reader::new().layout("(2,5,2):(4,1,10)")?;
    let slot = |at: Option<[i64; 3]>, others| Slot { coordinate: at.map(Vec::from), others };

    let memory = Grid::memory(&reading.chain, &options)?;
    let held = [[1, 2, 0], [1, 3, 0]].map(|at| slot(Some(at), 0));
    assert_eq!(memory.cell(0, 0, 0), Some(Content::Slots(held.into())));
    let whole = Grid::memory(&reading.chain, &Options::default())?;
    assert_eq!(whole.cell(0, 0, 4), Some(Content::Slots(vec![slot(Some([0, 4, 0]), 1)])));
    assert_eq!(whole.cell(0, 0, 9), Some(Content::Slots(vec![slot(None, 0)])));
    assert_eq!(
        [whole.cell(0, 1, 3), whole.cell(1, 0, 0), whole.cell(0, usize::MAX, 0)],
        [None, None, None]
    );

    let (grid, figure) =
        (Grid::logical(&reading.chain, &options)?, Figure::logical(&reading, &options)?);
    assert_eq!(figure.panes().nth(1), Some(("Logical (_,_,1)", [1, 2])));
    for (column, text, offsets) in [(0, "16..17", vec![16, 17]), (1, "18", vec![18])] {
        assert_eq!(grid.cell(1, 0, column), Some(Content::Offsets(offsets.clone())));
        assert_eq!(figure.cell(1, 0, column), Some((text, Content::Offsets(offsets))));
    }
    assert_eq!(figure.cell(1, 0, 2), None);

    // The label stops at 8 owners, and the data does not.
    let many = query::draw(
        Subject::read("tv((16,16):(1,1),(8,4))", &Reader::new())?,
        None,
        &Options::default(),
    )?;
    let Some((_, Content::Holders(holders))) = many.figure()?.cell(0, 7, 1) else {
        panic!("a cell")
    };
    assert_eq!(holders[0].len(), 16);

    let spec = TileSpec { reads: &["lanes(128 * l, 4)"], ..TileSpec::default() };
    let lanes = query::banks(&TileUse::read(&spec, &Reader::new())?)?.figure()?;
    assert_eq!(lanes.cell(0, 2, 0), Some(("256", Content::Address(Some(256)))));
    assert_eq!(lanes.cell(0, 2, 1), Some(("", Content::Address(None))));
    Ok(())
}

#[test]
fn a_figure_takes_its_element_width_from_the_options() -> Result<(), Error> {
    let reading = Reader::new().layout("(8,64):(64,1)")?;
    let columns = |element_bits| {
        let figure = Figure::memory(&reading, &Options { element_bits, ..Options::default() });
        figure.unwrap().panes().next().unwrap().1[1]
    };
    assert_eq!([columns(None), columns(Some(16)), columns(Some(32))], [16, 64, 32]);
    Ok(())
}

#[test]
fn atoms_are_checked_as_they_are_made() -> Result<(), Error> {
    let (one, four) = (Layout::new((1, 1), (0, 0))?, Layout::new((4, 1), (1, 0))?);
    let mma = |threads, facts| {
        let (all, each) = (Layout::new((4, 1), (0, 0)).unwrap(), four.clone());
        let threads = Layout::new(threads, 1).unwrap();
        MmaAtom::new([4, 1, 1], threads, [each.clone(), all, each], None, facts)
    };
    assert_eq!(mma(4, MmaFacts::default())?.operand(Role::A)?.index(3, 0), 3);
    assert!(mma(2, MmaFacts::default()).is_err());
    assert!(mma(4, MmaFacts { instruction: Instruction::Tma, ..MmaFacts::default() }).is_err());

    let copy = |side: &Layout, facts| {
        CopyAtom::new(Layout::new(1, 0).unwrap(), [one.clone(), side.clone(), one.clone()], facts)
    };
    assert!(copy(&one, CopyFacts::default()).is_ok());
    assert!(copy(&Layout::new(8, 1)?, CopyFacts::default()).is_err());
    assert!(copy(&one, CopyFacts { element_bits: Some(0), ..CopyFacts::default() }).is_err());
    Ok(())
}

#[test]
fn the_hardwares_swizzles_are_known_on_bytes() -> Result<(), Error> {
    let mode =
        |b, m, s| HardwareMode::of_byte_swizzle(Swizzle::new(b, m, s).unwrap()).map(|it| it.name);
    assert_eq!([mode(3, 4, 3), mode(2, 5, 2)], [Some("128B"), Some("128B_32B")]);
    assert_eq!([mode(0, 4, 3), mode(3, 3, 3), mode(1, 6, 1)], [None; 3]);
    assert_eq!(Swizzle::new(3, 4, 3)?.named("S"), "S<3,4,3>");
    Ok(())
}

#[test]
fn the_engines_types_are_still_option_values() -> Result<(), Error> {
    let mut cmd = CommandLine::from_args(["--window=0..3", "--dtype=f16", "--arch=sm_90a"])?;
    assert_eq!(cmd.get_argument::<Window>("window")?.map(|it| it.rows), Some(0..4));
    assert_eq!(cmd.get_argument::<Dtype>("dtype")?.map(|it| it.bits()), Some(16));
    assert_eq!(cmd.get_argument::<Arch>("arch")?.map(Arch::name), Some("sm_90"));
    Ok(())
}
