//! Sound texts, cut and spliced at random, never cause a panic. `FUZZ=1000000` makes a long run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::support::rows;
use fastrand::Rng;
use tilescope::analysis::banks::{Arch, Buffer};
use tilescope::command_line::Sweep;
use tilescope::notation::Catalogue;
use tilescope::query::{self, Subject};
use tilescope::thread::Direction;
use tilescope::{Chain, CommandLine, Reader, analysis, view};

const NUMBERS: &str =
    "0 1 -1 2 3 61 64 4294967296 4611686018427387903 9223372036854775807 -9223372036854775807 ?";

fn words(text: &str) -> Vec<String> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let runs = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    runs.map(|word| String::from_utf8_lossy(word).into_owned()).collect()
}

fn mutant(rng: &mut Rng, seeds: &[String], names: &[&str]) -> String {
    let (mut text, numbers): (_, Vec<_>) =
        (words(rng.choice(seeds).unwrap()), NUMBERS.split(' ').collect());
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..text.len()), words(rng.choice(seeds).unwrap()));
        let (name, number) = (*rng.choice(names).unwrap(), *rng.choice(&numbers).unwrap());
        let digit =
            text[at..].iter().position(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let template = if rng.bool() { format!("<{number}>") } else { String::new() };
        match rng.u8(..8) {
            0 => text[at].clear(),
            1 => text[at].clone_from(rng.choice(&other).unwrap()),
            2 => text[0] = name.into(),
            3 => text = words(&format!("{name}({}, {})", text.concat(), other.concat())),
            4 => text = words(&format!("{name}{template}({})", text.concat())),
            5 => text = words(&format!("{} o {}", text.concat(), other.concat())),
            _ => text[at + digit.unwrap_or(0)] = number.into(),
        }
    }
    text.concat()
}

/// Tries one in `thinning` of the usual number of texts. `check` says whether it got to the end, which
/// some texts must do and some must not.
fn fuzz(
    seeds: &[String],
    names: &str,
    thinning: usize,
    check: impl Fn(&str, &mut Rng) -> Option<()>,
) {
    let (mut rng, names): (_, Vec<_>) = (Rng::with_seed(31), names.split_whitespace().collect());
    let usual = if std::env::var_os("ALL_CASES").is_some() { 20_000 } else { 5_000 };
    let (count, mut sound) =
        (std::env::var("FUZZ").map_or(usual, |count| count.parse().unwrap()) / thinning, 0);
    for _ in 0..count {
        let text = mutant(&mut rng, seeds, &names);
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&text, &mut rng)));
        sound += usize::from(outcome.unwrap_or_else(|_| panic!("{text}")).is_some());
    }
    assert!((count / 200..count).contains(&sound), "{sound} of {count}");
}

#[test]
fn expressions() {
    const NAMES: &str = "size cosize rank depth shape stride get layout select take group append prepend slice slice_ crd2idx idx2crd \
        compose with_shape coalesce flatten filter complement left_inverse right_inverse upcast downcast recast_layout tile_to_shape \
        zipped_divide raked_product make_tensor memref ptr crop transpose make_layout make_ordered_layout make_layout_like ceil_div \
        product_each max gcd argmax RowMajor AffineRankN TensorOpMultiplicand Layout_K_Atom Sw S layout_a layout_b _ half_t E coshape make_identity_tensor domain_offset";
    let (pasted, algebra) =
        (include_str!("fixtures/pasted.tsv"), include_str!("fixtures/algebra.tsv"));
    let seeds: Vec<_> = [pasted, pasted, algebra, include_str!("fixtures/basis.tsv")]
        .into_iter()
        .flat_map(rows)
        .map(|row| row[0].replace("\\n", "\n"))
        .collect();
    fuzz(&seeds, NAMES, 1, |text, _| {
        let _ = Reader::new().evaluate(text);
        let chain = Reader::new().layout(text).ok().filter(|it| it.chain.size() < 5000)?.chain;
        let again: Chain = chain.simplify().to_string().parse().unwrap();
        assert_eq!(again.offsets(), chain.offsets());
        analysis::widest_vector(&again, 0).and(analysis::distinct_offsets(&again)).ok().map(drop)
    });
}

#[test]
fn programs() {
    const NAMES: &str = "struct template namespace using auto if else for return def class lambda print \
        decltype sizeof static_cast conditional_t is_same_v #if #else #endif #define threadIdx.x i";
    let snippets = include_str!("fixtures/snippets.tsv").lines().skip(2);
    let snippets = snippets.map(|row| row.split('\t').next().unwrap().replace("\\n", "\n"));
    let header = format!("{}Traits<64, 32>::SmemA", include_str!("../docs/traits.h"));
    let seeds: Vec<_> = snippets.chain([header]).collect();
    fuzz(&seeds, NAMES, 4, |text, rng| {
        let reader = Reader::new().extent(rng.bool().then(|| vec![4, 8]));
        let mut context = reader.context().unwrap();
        let file = rng.choice(["kernel.cu", "kernel.py"])?;
        let _ = context.load(file, text, None).and_then(|()| context.members(None));
        reader.layout(text).ok().map(drop)
    });
}

#[test]
fn definitions() {
    let files = [
        include_str!("../docs/padded.layouts"),
        include_str!("../layouts/cutlass/matrix.layouts"),
        include_str!("../layouts/cutlass/tensor_op.layouts"),
        include_str!("../layouts/nvidia/copy.layouts"),
    ];
    let paragraphs = files.iter().flat_map(|file| file.split("\n\n"));
    let seeds: Vec<_> =
        paragraphs.filter(|it| it.contains("\nlayout ")).map(String::from).collect();
    fuzz(&seeds, "layout require extent stride value tile", 4, |text, rng| {
        let mut catalogue = Catalogue::default();
        catalogue.add("own", text).ok()?;
        let own = catalogue.entries().find(|entry| entry.file() == "own")?;
        let name = own.names().first()?.clone() + rng.choice(["", "<4>", "<16,64>"])?;
        Reader::new().catalogue(catalogue).layout(&name).ok().map(drop)
    });
}

#[test]
fn options() {
    let seeds = [
        "--m=1:64:8 --tile=64,32 --verify",
        "--m 2:16:*2 --tile 8 --verify=false word",
        "--window=0..15,3 --alpha=1.5e3 -- --m",
        "# a comment\n--name='a b' --tile= \"--alpha=-2\"",
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    fuzz(&seeds.map(String::from), "--m --no-verify -h - é", 4, |text, rng| {
        std::fs::write(&file, text).unwrap();
        let mut cmd = match rng.u8(..3) {
            0 => CommandLine::from_args(text.split(' ')),
            1 => CommandLine::from_args([format!("@{}", file.path().display())]),
            _ => CommandLine::from_args([""; 0]).and_then(|cmd| cmd.or_config(file.path())),
        }
        .ok()?;
        cmd.get_list::<Sweep>("m")
            .and(cmd.get_list::<u32>("tile"))
            .and(cmd.check_flag("verify"))
            .ok()?;
        cmd.get_argument::<view::Window>("window").and(cmd.get_argument::<f64>("alpha")).ok()?;
        cmd.get_argument::<String>("name").and(cmd.finish()).ok().map(drop)
    });
}

#[test]
fn accesses() {
    let copies = rows(include_str!("fixtures/kernel-accesses.tsv")).step_by(7).map(|row| row[3]);
    let others = [
        "rows(16, 4)",
        "columns(4)",
        "ldmatrix",
        "tma",
        "wgmma",
        "tcgen05",
        "SM90_64x8x16_F32F16F16_SS.B",
        "SM100_MMA_F16BF16_2x1SM_SS<f16, f16, f32, 128, 32, Major::K, Major::MN>.B",
        "tv((32,8):(1,32), (32,8))",
        "lanes((l % 8 + j, 8), 8, 0..7, j=0..3)",
        "if (threadIdx.x < 24) tile[threadIdx.x % 8][k * 2], k=0..3",
        "*(float2*)&tile[threadIdx.x / 4][threadIdx.x % 4 * 4]",
        "local_partition(tile, Layout<Shape<_8,_4>>{}, threadIdx.x)",
    ];
    let seeds: Vec<_> = copies.chain(others).chain(others).map(String::from).collect();
    let tiles = [
        "(16,32):(32,1)",
        "(9,24,2):(-24,1,1024)",
        "Sw<2,3,3> o (32,16):(1,32)",
        "64:1",
        "Sw<3,3,3> o ((16,16),1,4):((64,1),0,16)",
        "(8,8):(72057594037927936,1)",
    ];
    let search = |tile: &str, access: &str, rng: &mut Rng| {
        let arch = if rng.bool() { Arch::NVIDIA } else { rng.choice(Arch::ALL)? };
        let direction = if rng.u8(..4) == 0 { Direction::Write } else { Direction::Read };
        let reader = Reader::new();
        let mut context = reader.context().unwrap();
        let buffer = Buffer { arch, ..Buffer::new(context.layout(tile).ok()?.chain, 16) };
        let access = context.access(access, direction, arch).ok()?;
        // Larger tiles only take longer.
        (buffer.chain.size() <= 1 << 14).then_some(())?;
        analysis::search(&buffer, &[access], false).ok().map(drop)
    };
    fuzz(&seeds, "transposed cp_async ldmatrix rows lanes", 8, |text, rng| {
        search(rng.choice(tiles)?, text, rng)
    });
    fuzz(&tiles.map(String::from), "transpose coalesce flatten", 8, |text, rng| {
        search(text, rng.choice(others)?, rng)
    });
}

#[test]
fn conversions() {
    let seeds = [
        "tv(((4,8),(2,2)):((32,1),(16,8)), (16,8))",
        "tv((6,(2,2)):(1,(0,6)), (3,4))",
        "tv((4,4):(1,4), (2,2,4))",
        "SM70_8x8x4_F32F16F16F32_TN.C",
        "make_tiled_mma(SM80_8x8x4_F64F64F64F64_TN{}, (2,1,2), (16,(2,4):(4,1),8)).A",
        "make_tiled_copy(Copy_Atom<UniversalCopy<uint32_t>, half_t>{}, (8,4):(4,1), (1,2)).D",
    ];
    fuzz(&seeds.map(String::from), "tv size", 8, |text, rng| {
        let mut texts = [text, rng.choice(seeds)?];
        rng.shuffle(&mut texts);
        let [from, to] = Subject::read_all(texts, &Reader::new()).ok()?;
        let spec = analysis::convert::Spec { transpose: rng.bool(), ..Default::default() };
        let (vectorize, thread) = (rng.i64(1..4), rng.bool().then_some(1));
        let options = view::Options { vectorize, thread, ..Default::default() };
        let report = query::convert(from, to, &spec, &options).ok()?;
        assert!(report.to_string().lines().count() < 150);
        report.figure().ok().map(drop)
    });
}

#[test]
fn triton() {
    const NAMES: &str = "tensor slice parent dot_op blocked linear shared CGALayout CTAsPerCGA order \
        shape offset true x loc SliceLayout transpose # % } {";
    let rows = include_str!("fixtures/triton-layouts.jsonl").lines().skip(1);
    let rows = rows.map(|row| serde_json::from_str::<serde_json::Value>(row).unwrap());
    let texts = rows.flat_map(|row| ["ttgir", "gluon"].map(|key| Some(row[key].as_str()?.into())));
    let printed = " - register=1 -> (0, 1)\n - lane=1 -> (1, 0)\n - warp is a size 1 dimension\n\
        where out dims are: [dim0 (size 2), dim1 (size 2)]";
    let seeds: Vec<String> = texts.flatten().chain(vec![printed.into(); 20]).collect();
    fuzz(&seeds, NAMES, 2, |text, rng| {
        let extent = (0..rng.usize(1..4)).map(|_| 1 << rng.u32(..7)).collect::<Vec<i64>>();
        let reader = Reader::new().extent((!text.contains('<')).then_some(extent));
        let reading = reader.layout(text).ok().filter(|it| it.chain.size() < 5000)?;
        let _ = query::info(&reading);
        query::draw(reading, None, &Default::default()).ok()?.figure().ok().map(drop)
    });
    let attention = include_str!("fixtures/attention_sm90.ttgir").lines().collect::<Vec<_>>();
    let parts = attention.chunks(8).map(|lines| lines.join("\n"));
    let seeds: Vec<_> = parts.chain(vec![include_str!("../docs/tile.ttgir").into(); 8]).collect();
    fuzz(&seeds, NAMES, 8, |text, rng| {
        let text = if rng.bool() { text } else { text.get(..rng.usize(..=text.len()))? };
        let (_, reader) = (tilescope::notation::Dump::read(text), Reader::new());
        let mut context = reader.context().unwrap();
        let _ = context.load("a.ttgir", text, None).and_then(|()| context.members(None));
        reader.layout(text).ok().map(drop)
    });
}
