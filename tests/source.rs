//! Names taken from source files, and the rules that hold for any program's text.

use std::fs;

use crate::support::{json, refuses, rows, run, tilescope};
use fastrand::Rng;
use tilescope::Reader;

const TRAITS: &str = "--source=docs/traits.h";

/// A folder with these files, and the option that reads the first.
fn files(all: &[(&str, &str)]) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    all.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let source = format!("'--source={}'", folder.path().join(all[0].0).display());
    (folder, source)
}

#[test]
fn template_arguments_come_from_the_name_or_from_their_defaults() {
    let eval = |name| tilescope(&format!("eval {TRAITS} '{name}'"));
    assert_eq!(eval("Traits<16,32>::SmemA"), "Sw<2,3,3> o 0 o ((8,2),(32,1)):((32,256),(1,0))\n");
    assert_eq!(eval("Traits<16,32>::kVector"), "8\n");
    assert_eq!(eval("Traits<16,32,float>::kVector"), "4\n");
    assert_eq!(tilescope(&format!("eval {TRAITS} 'SmemC.size()' --define=kTileM=2")), "128\n");
    refuses(&format!("eval {TRAITS} 'Traits<16>::SmemA'"), &["traits.h:7:", "kTileK"]);
    refuses(
        &format!("eval {TRAITS} 'Traits<16,32>::SmemB'"),
        &["no member `SmemB`", "did you mean"],
    );
}

#[test]
fn a_missing_macro_is_an_error_only_where_it_matters() {
    let size = format!("eval {TRAITS} 'size(Traits<64,64>::Instruction.A)'");
    refuses(&size, &["traits.h:13:", "--define=__CUDA_ARCH__=VALUE"]);
    assert_eq!(tilescope(&format!("{size} --define=__CUDA_ARCH__=800")), "256\n");
    assert_eq!(tilescope(&format!("{size} --define=__CUDA_ARCH__=750")), "128\n");
    assert_eq!(tilescope(&format!("{size} --undefine=__CUDA_ARCH__")), "128\n");
}

#[test]
fn accesses_use_the_names_beside_their_layout() {
    let ways = |tile: &str, accesses: &str| {
        let line = format!("banks {TRAITS} --define=__CUDA_ARCH__=800 '{tile}' {accesses}");
        let report = json(&line);
        report["accesses"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["ways"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(ways("Traits<128,64>::SmemA", "--read=LoadA --write=StoreA"), [1, 1]);
    assert_eq!(ways("Traits<64,32>::SmemA", "--read=LoadA --write=StoreA"), [1, 1]);
    assert_eq!(ways("Traits<64,32>::SmemC", "--write=StoreC"), [8]);
}

#[test]
fn includes_bases_and_function_bodies_are_followed_past_anything_else() {
    let kernel = r#"
        #include "sizes.h"
        #include "not/here.h"
        #if 0
        it's not even C++ {{
        #endif
        namespace app {
        template <int N, class Base = Sizes<N>> struct Tile : Base {
          T const* const pointer;
          template <class... Args> CUTE_DEVICE auto operator()(Args&&... args) { return [&] { 1.5f; }; }
          using Own = Layout<Shape<Int<Base::kRows>, Int<WIDTH>>>;
        };
        }
        template <class T> __global__ void __launch_bounds__(128) kernel(T* out) {
          __shared__ T tile[WIDTH][WIDTH + 1];
          asm volatile("ld.shared {%0}, [%1];" : "=r"(x) : "r"(y));
        }
        void launch() { kernel<float><<<dim3(1, 2), 128>>>(nullptr); }
    "#;
    let sizes = "#pragma once\n#include \"kernel.cu\"\n#define WIDTH 4\n\
                 template <int N> struct Sizes { static constexpr int kRows = 16 / N; };";
    let (_folder, source) = files(&[("kernel.cu", kernel), ("sizes.h", sizes)]);
    assert_eq!(tilescope(&format!("eval {source} 'app::Tile<2>::Own'")), "(8,4):(1,8)\n");
    let tile = json(&format!("info {source} 'kernel<double>::tile'"));
    assert_eq!([&tile["cosize"], &tile["element_bits"]], [20, 64]);
    refuses(&format!("eval {source} 'app::Tile<0>::Own'"), &["sizes.h:4:", "division by zero"]);
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let text = "\u{feff}ROWS = 4\r\n\r\ndef tile(columns):\r\n\treturn cute.make_layout((ROWS, columns // 2))\r\n";
    let (folder, source) = files(&[("sizes.py", text)]);
    assert_eq!(tilescope(&format!("eval {source} 'tile(6)'")), "(4,3):(1,4)\n");
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.path().join("sizes.py"), wide).unwrap();
    assert_eq!(tilescope(&format!("eval {source} 'tile(6)'")), "(4,3):(1,4)\n");
    refuses("eval --source=no/such.h 8:1", &["cannot read no/such.h"]);
    assert!(run(&format!("eval {source} 8:1")).stderr.contains("--source changes nothing"));
}

#[test]
fn each_member_is_listed_with_its_value_or_what_it_lacks() {
    let reader = Reader::new().source("docs/traits.h");
    let members = reader.context().unwrap().members(Some("Traits<8,32>")).unwrap();
    let names = |has_value| {
        let some = members.iter().filter(|member| member.value.is_ok() == has_value);
        some.map(|member| &member.name[..]).collect::<Vec<_>>()
    };
    assert_eq!(names(true), ["Atom", "SmemA", "SmemC", "Threads", "StoreA"]);
    assert_eq!(names(false), ["Mma", "LoadA", "StoreC"]);
}

#[test]
fn a_statement_that_the_answer_does_not_use_changes_nothing() {
    const UNUSED: [&str; 8] = [
        "constexpr float unused_scale = 0.5f;",
        "using UnusedOpen = Layout<Shape<int, _2>>;",
        "using UnusedMma = SM80_16x8x16_F32F16F16F32_TN;",
        "auto unused_coordinates = make_identity_tensor(what);",
        "int unused_mask = 12 &sub;",
        "struct Unused { static constexpr int k = 99, n = 99; };",
        "void unused() { int k = 99; launch<<<1, 2>>>(k); }",
        "constexpr int unused_ratio = 1 / 0;",
    ];
    let programs = rows(include_str!("fixtures/snippets.tsv")).filter(|row| {
        row[0].contains("constexpr") && row[1].is_empty() && !row[2].starts_with("error")
    });
    let (mut rng, mut count) = (Rng::with_seed(4), 0);
    for text in programs.map(|row| row[0].replace("\\n", "\n")) {
        let before: String =
            (0..3).map(|_| rng.choice(UNUSED).unwrap().to_owned() + "\n").collect();
        let read = |text: &str| Reader::new().layout(text).map(|it| (it.chain, it.element_bits));
        assert_eq!(read(&format!("{before}{text}")), Ok(read(&text).unwrap()), "{before}{text}");
        count += 1;
    }
    assert!(count > 15, "{count}");
}

#[test]
fn of_several_layouts_a_note_says_which_was_taken() {
    let text = "auto a = make_layout(_4{}); auto b = make_layout(_8{});";
    let both = run(&format!("eval '{text}'"));
    assert_eq!(both.stdout, "8:1\n");
    assert!(both.stderr.contains("about `b`; for another, such as `a`"), "{}", both.stderr);
    assert_eq!(tilescope(&format!("eval '{text}\na'")), "4:1\n");
}

#[test]
fn no_vector_crosses_a_run_time_stride() {
    let copy = |atom| {
        format!(
            "--write='make_tiled_copy(Copy_Atom<{atom},float>{{}}, Layout<Shape<_8,_4>,Stride<_4,_1>>{{}}, Layout<Shape<_1,_4>>{{}})'"
        )
    };
    let (fixed, automatic) = (copy("UniversalCopy<uint128_t>"), copy("AutoVectorizingCopy"));
    for (tile, width) in [
        ("(8,16):(16,1)", 16),
        ("(_8,_16):(16,_1)", 16),
        ("(_8,_16):(_16,1)", 4),
        ("auto l = make_layout(make_shape(_8{}, _16{}), make_stride(_16{}, 1));", 4),
        ("auto l = make_layout(make_shape(8, 16), LayoutRight{});", 16),
        ("cute.make_layout((8, 16), stride=(16, 1))", 16),
    ] {
        assert_eq!(
            json(&format!("banks '{tile}' {automatic}"))["accesses"][0]["width"],
            width,
            "{tile}"
        );
        assert_eq!(
            run(&format!("banks '{tile}' {fixed}")).stderr.contains("run time"),
            width == 4,
            "{tile}"
        );
        assert_eq!(
            run(&format!("info '{tile}'")).stderr.contains("run time"),
            width == 4,
            "{tile}"
        );
    }
}
