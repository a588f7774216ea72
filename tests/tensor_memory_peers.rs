//! Tensor memory, against CuTe and the CuTe DSL on seeded cases.
//!
//! The plain test checks recorded answers. The ignored ones ask the peers themselves, on more cases:
//! `cargo test tensor_memory_peers:: -- --ignored`. With `RECORD=1` they also rewrite the fixtures.
//! `CUTLASS_DIR=FOLDER` must name a checkout of CUTLASS 4.7.

use std::process::Command;

use fastrand::Rng;
use tilescope::Reader;
use tilescope::notation::Value;

use crate::support::{checkout::newer_cute, finish, peers::peer, record, rows};

const CUTE: &str = include_str!("fixtures/tensor-memory-cute.tsv");
const DSL: &str = include_str!("fixtures/tensor-memory-dsl.tsv");

/// Writes a random program.
type Writer = fn(&mut Rng) -> String;

fn one<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A program binds names, and the same few questions are asked of each.
struct Peer {
    questions: &'static [&'static str],
    /// What stands between a program and a question.
    joint: &'static str,
}

const CPP: Peer = Peer {
    questions: &[
        "t.layout()",
        "typename decltype(c)::Tiler_MN{}",
        "typename decltype(c)::TiledLayout_TV{}",
        "c.get_layoutD_TV()",
        "c.get_slice(i).partition_S(t)",
        "c.get_slice(i).partition_D(t)",
    ],
    joint: " ",
};

const PYTHON: Peer = Peer {
    questions: &[
        "t.layout",
        "c.tiler_mn",
        "c.layout_tv_tiled",
        "c.layout_dst_tv_tiled",
        "c.get_slice(0).partition_S(t).layout",
        "c.get_slice(0).partition_D(t).layout",
        "x",
    ],
    joint: "; ",
};

/// The same text for values that have the same top-level sizes and the same offsets.
fn canonical(value: &Value) -> String {
    match value {
        Value::Tuple(items) => items.iter().map(canonical).collect::<Vec<_>>().join(" "),
        Value::Layout(reading) => {
            let modes = reading.chain.inner().modes().iter().map(|mode| mode.coalesce().unwrap());
            let start = reading.chain.offset(&vec![0; reading.chain.rank()]).unwrap();
            format!("{start}+{:?}", modes.map(|mode| mode.to_string()).collect::<Vec<_>>())
        }
        other => other.to_string(),
    }
}

impl Peer {
    fn ask(&self, program: &str, question: &str) -> Result<String, String> {
        let text = format!("{program}{}{question}", self.joint);
        let answer =
            Reader::new().evaluate(&text).map_err(|error| format!("{question}: {error}"))?;
        Ok(canonical(&answer.value))
    }

    /// How tilescope differs on `row`: a program, and then what the peer printed for each question.
    fn difference(&self, row: &[&str]) -> Option<String> {
        let mut answers = self.questions.iter().map(|question| self.ask(row[0], question));
        if row[1..] == ["error"] {
            return answers.all(|it| it.is_ok()).then(|| format!("{} is not refused", row[0]));
        }
        assert_eq!(row.len(), 1 + self.questions.len(), "{}", row[0]);
        answers.zip(&row[1..]).find_map(|(ours, printed)| {
            let theirs = canonical(&Reader::new().evaluate(printed).unwrap().value);
            (ours.as_ref() != Ok(&theirs)).then(|| format!("{}\n  {ours:?}\n  {theirs}", row[0]))
        })
    }

    fn check(&self, text: &str) {
        let wrong: Vec<_> = rows(text).filter_map(|row| self.difference(&row)).collect();
        assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
    }

    /// Runs `command`, which prints a line for each of `programs`, and gives the rows that it checked.
    fn compare(&self, printed: &str, programs: &[String]) -> Vec<String> {
        assert_eq!(programs.get(printed.lines().count()), None, "the peer gave no answer");
        let row = |(program, line): (&String, &str)| format!("{program}{}", line.replace('_', ""));
        let all: Vec<_> = programs.iter().zip(printed.lines()).map(row).collect();
        self.check(&all.join("\n"));
        all
    }
}

#[test]
fn recorded_answers_are_matched() {
    for (peer, fixture) in [(CPP, CUTE), (PYTHON, DSL)] {
        assert!(rows(fixture).count() >= 20);
        peer.check(fixture);
    }
}

/// A fragment of C or of A, whole or as a kernel slices it, with a load or a store.
fn cpp_of_matrix(rng: &mut Rng) -> String {
    let (kind, input, sum) = one(
        rng,
        &[
            ("F16BF16", "half_t", "float"),
            ("F16BF16", "half_t", "half_t"),
            ("TF32", "tfloat32_t", "float"),
            ("S8", "int8_t", "int32_t"),
        ],
    );
    let (pair, m) = one(rng, &[("", 64), ("", 128), ("_2x1SM", 128), ("_2x1SM", 256)]);
    let (from, n) = (one(rng, &["SS", "TS"]), one(rng, &[8, 16, 32, 48, 64, 96, 128, 192, 256]));
    let [down, across] = [one(rng, &[1, 1, 2]), one(rng, &[1, 1, 2, 4])];
    let mma = format!(
        "make_tiled_mma(SM100_MMA_{kind}{pair}_{from}<{input},{input},{sum},{m},{n},UMMA::Major::K,UMMA::Major::K>{{}})"
    );
    let shape = |columns| format!("Shape<Int<{}>,Int<{columns}>>", m * down);
    let whole = match from == "TS" && rng.bool() {
        true => format!(
            "{mma}.get_slice(0).partition_fragment_A(make_tensor(make_smem_ptr<{input}>(nullptr),Layout<{}>{{}}))",
            shape(32 * across)
        ),
        false => format!("partition_fragment_C({mma},{}{{}})", shape(n * across)),
    };
    let slice = one(rng, &["", "", "(make_coord(_,_),_0{},_0{})"]);
    let name = one(rng, &["16dp256b", "16dp128b", "16dp64b", "16dp32b", "32dp32b"]);
    let (way, repeats) = (one(rng, &["LOAD", "LOAD", "STORE"]), 1 << rng.u32(..7));
    let atom = format!("SM100_TMEM_{way}_{name}{repeats}x{}", one(rng, &["", "_16b"]));
    format!(
        "auto t = {whole}{slice}; auto c = make_tmem_copy({atom}{{}},t); int i = {};",
        rng.u8(..128)
    )
}

/// Scale factors, or a plain tile, with a copy from shared memory.
fn cpp_of_tcgen05_cp(rng: &mut Rng) -> String {
    let (ctas, rows, count) = (rng.u8(1..=2), one(rng, &[128, 256]), one(rng, &[1, 2, 4]));
    let mode = one(rng, &["4by1", "2by2"]);
    let shape = format!(
        "Shape<Shape<_{rows},Shape<_32,_{count}>>,_{},_{}>",
        rng.u8(1..=2),
        4 << rng.u8(..2)
    );
    let scales = format!(
        "filter_zeros(UMMA::tmem_sf_frg<float_ue8m0_t,32,{ctas},false,UMMA::TmemAllocMode::ScaleFactorDuplicated{mode}>::make({shape}{{}}))"
    );
    let plain =
        "make_tensor(make_tmem_ptr<half_t>(),Layout<Shape<_128,_64>,Stride<Int<131072>,_1>>{})";
    let name = one(
        rng,
        &["128dp256bit", "128dp128bit", "4x32dp128bit", "2x64dp128bitlw0213", "2x64dp128bitlw0123"],
    );
    let tensor = if rng.u8(..4) == 0 { plain } else { &scales };
    format!(
        "auto t = {tensor}; auto c = make_utccp_copy(SM100_UTCCP_{name}_{ctas}cta{{}},t); int i = {};",
        ctas - 1
    )
}

const PRELUDE: &str = r#"
#include <cute/tensor.hpp>
#include <cute/atom/mma_traits_sm100.hpp>
#include <cute/atom/copy_traits_sm100.hpp>
using namespace cute;
template <class T> void show(T const& value) { printf("\t"); print(value); }
template <class T, class L> void show(Tensor<ViewEngine<tmem_ptr<T>>, L> const& part) {
  printf("\t%u o ", rotl(part.data().get(), tmem_ptr<T>::OffsetShift));
  print(part.layout());
}
"#;

/// CuTe refuses by not compiling, so it is given only the cases that tilescope takes.
#[test]
#[ignore = "builds CuTe"]
fn copies_and_fragments_are_cutes() {
    let mut rng = Rng::with_seed(100);
    let mut taken = |count, write: Writer| -> Vec<_> {
        let programs = (0..100 * count).map(|_| write(&mut rng));
        let taken: Vec<_> = programs.filter(|it| CPP.ask(it, "c").is_ok()).take(count).collect();
        assert_eq!(taken.len(), count);
        taken
    };
    let programs = [taken(120, cpp_of_matrix), taken(24, cpp_of_tcgen05_cp)].concat();
    let shown: String = CPP.questions.iter().map(|it| format!("show({it}); ")).collect();
    let compare = |batch: &[String]| {
        let blocks: String =
            batch.iter().map(|it| format!("{{ {it} {shown}puts(\"\"); }}\n")).collect();
        CPP.compare(&newer_cute(&format!("{PRELUDE}int main() {{\n{blocks}}}")), batch)
    };
    // All at once, g++ would need over 10 GB.
    let all: Vec<_> = programs.chunks(12).flat_map(compare).collect();
    let header = "# Origin: what CuTe 4.7 (host C++, g++) prints for seeded random programs, without underscores.\n\
        # program, then the answer to each question in tensor_memory_peers.rs";
    record("tensor-memory-cute.tsv", header, all.into_iter().step_by(4));
}

/// An epilogue, as the DSL's GEMMs set one up.
fn python_of_epilogue(rng: &mut Rng) -> String {
    let (ctas, m) = one(rng, &[(1, 64), (1, 128), (2, 128), (2, 256)]);
    let (n, major) = (one(rng, &[16, 32, 48, 64, 96, 128, 192, 256]), one(rng, &["ROW", "COL"]));
    let sum = one(rng, &["Float32", "Float32", "Float32", "Float16"]);
    let d = one(rng, &["Float32", "Float16", "Float16", "Float8E4M3FN", "Float4E2M1FN"]);
    let source = one(rng, &["", ",layout_c=d,elem_ty_c=Float32", ",layout_c=d,elem_ty_c=Float16"]);
    let (group, is_pair, rows) = (["ONE", "TWO"][ctas - 1], ["False", "True"][ctas - 1], m / ctas);
    [
        format!("d = LayoutEnum.{major}_MAJOR"),
        format!("mma = make_trivial_tiled_mma(Float16,Float16,OperandMajorMode.K,OperandMajorMode.K,{sum},CtaGroup.{group},({m},{n}))"),
        format!("acc = mma.make_fragment_C(mma.partition_shape_C(({m},{n})))"),
        format!("e = compute_epilogue_tile_shape(({rows},{n},64),{is_pair},d,{d}{source})"),
        "t = cute.flat_divide(acc[((None,None),0,0)],e)".into(),
        format!("load = make_tmem_copy(get_tmem_load_op(({rows},{n},64),d,{d},{sum},e,{is_pair}),t[(None,None,0,0)])"),
        format!("c = cute.make_tiled_copy_D(get_smem_store_op(d,{d},{sum},load),load)"),
        "x = (e,load.layout_dst_tv_tiled,get_num_tmem_alloc_cols(acc))".into(),
    ]
    .join("; ")
}

/// An operation by name, on an accumulator or on A.
fn python_of_operation(rng: &mut Rng) -> String {
    let (group, m) = one(rng, &[("ONE", 64), ("ONE", 128), ("TWO", 128), ("TWO", 256)]);
    let (n, sum) = (one(rng, &[32, 64, 128]), one(rng, &["Float32", "Float16"]));
    let (role, dtype, from) =
        one(rng, &[('C', sum, "SMEM"), ('C', sum, "TMEM"), ('A', "Float16", "TMEM")]);
    let name = one(rng, &["16x256b", "16x128b", "16x64b", "16x32bx2", "32x32b"]);
    let (way, packing) =
        one(rng, &[("Ld", ",Pack.PACK_16b_IN_32b"), ("St", ",Unpack.UNPACK_32b_IN_16b")]);
    let packing = if (role, dtype) == ('C', "Float16") { packing } else { "" };
    [
        format!("mma = make_trivial_tiled_mma(Float16,Float16,OperandMajorMode.K,OperandMajorMode.K,{sum},CtaGroup.{group},({m},{n}),OperandSource.{from})"),
        format!("t = mma.make_fragment_{role}(cute.append(mma.partition_shape_{role}(({m},{n})),2))"),
        format!("c = make_tmem_copy(cute.make_copy_atom({way}{name}Op(Repetition.x{}{packing}),{dtype}),t)", 1 << rng.u8(..2)),
        "x = find_tmem_tensor_col_offset(t)".into(),
    ]
    .join("; ")
}

/// Scale factors on their way from shared memory.
fn python_of_scales(rng: &mut Rng) -> String {
    let (group, m) = one(rng, &[("ONE", 128), ("TWO", 128), ("TWO", 256)]);
    let (role, blocks) = one(rng, &[('a', 1), ('b', 1), ('b', 2)]);
    let (vector, count, along) = one(rng, &[(32, 1, "4"), (32, 2, "(2,2)"), (16, 4, "4")]);
    let is_halved = (group, m, role) == ("TWO", 128, 'b');
    // The DSL aborts if the tensor is narrower than one instruction.
    let (name, blocks) =
        if is_halved { ("2x64x128b0213", blocks.max(3 - count)) } else { ("4x32x128b", blocks) };
    [
        format!("mma = make_trivial_tiled_mma(Float16,Float16,OperandMajorMode.K,OperandMajorMode.K,Float32,CtaGroup.{group},({m},128))"),
        format!("x = make_tmem_layout_sf{role}(mma,({m},{},256),{vector},cute.make_layout(((((32,4),{blocks}),({vector},{count})),1,{along})))", 128 * blocks),
        "t = cute.filter_zeros(cute.make_tensor(cute.recast_ptr(mma.make_fragment_C(mma.partition_shape_C((256,128))).iterator,dtype=Float8E8M0FNU),x))".into(),
        format!("c = make_s2t_copy(cute.make_copy_atom(Cp{name}Op(CtaGroup.{group}),Float8E8M0FNU),t)"),
    ]
    .join("; ")
}

const TRACER: &str = r#"
import os, sys
os.environ["CUTE_DSL_ARCH"] = "sm_100a"
import cutlass.cute as cute
from cutlass import Float32, Float16, Float8E4M3FN, Float8E8M0FNU, Float4E2M1FN
from cutlass.cute.nvgpu import OperandMajorMode, tcgen05
from cutlass.utils import LayoutEnum, blackwell_helpers, blockscaled_layout
names = {**vars(blackwell_helpers), **vars(blockscaled_layout), **vars(tcgen05), **globals()}
def answer(questions, *programs):
    for program in programs:
        try:
            own = dict(names)
            exec(program, own)
            # The DSL finds a copy that does not fit only when it verifies the program.
            for copy in (it for it in own.values() if isinstance(it, cute.TiledCopy)):
                copy._trait.value.owner.verify()
            answers = [eval(question, own) for question in questions.split("|")]
            print("".join("\t" + cute.pretty_str(it) for it in answers), flush=True)
        except Exception:
            print("\terror", flush=True)
arguments, sys.argv = sys.argv[1:], sys.argv[:1]
@cute.jit
def trace():
    answer(*arguments)
    os._exit(0)
cute.compile(trace)
"#;

#[test]
#[ignore = "installs the CuTe DSL"]
fn epilogues_and_scale_factors_are_the_dsls() {
    let mut rng = Rng::with_seed(101);
    let kinds: [(usize, Writer); 3] =
        [(400, python_of_epilogue), (150, python_of_operation), (50, python_of_scales)];
    let writers = kinds.into_iter().flat_map(|(count, write)| std::iter::repeat_n(write, count));
    let programs: Vec<_> = writers.map(|write| write(&mut rng)).collect();
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("trace.py");
    std::fs::write(&script, TRACER).unwrap();
    let mut command = Command::new(peer("dsl"));
    let run = finish(command.arg(script).arg(PYTHON.questions.join("|")).args(&programs), b"");
    let all = PYTHON.compare(&run.stdout, &programs);
    let header = "# Origin: what nvidia-cutlass-dsl 4.9.1 prints for seeded random programs.\n\
        # program, then the answer to each question in tensor_memory_peers.rs, or `error`";
    record("tensor-memory-dsl.tsv", header, all.into_iter().step_by(15));
}
