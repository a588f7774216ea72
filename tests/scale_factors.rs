//! The layouts of scale factors, and the DSL's sparse and block-scaled operations.

use std::process::Command;

use crate::support::checkout::newer_cute;
use crate::support::peers::peer;
use crate::support::{finish, refuses, rows, tilescope};
use tilescope::Reader;

const NVF4: &str = "SM100_MMA_MXF4_SS<e2m1,e2m1,float,ue4m3,128,128,16>";

/// Whether `expression` is what its maker printed: a layout to the letter, and threads by their offsets.
fn agrees(expression: &str, printed: &str) -> Result<(), String> {
    let read = |text: &str| Reader::new().layout(text).map_err(|error| error.to_string());
    let (own, theirs) = (read(expression)?, read(&printed.replace("\\n", "\n"))?);
    let same = |a: &tilescope::Chain, b: &tilescope::Chain| {
        a.extent() == b.extent() && a.first_difference(b) == Ok(None)
    };
    let is_same = match own.operands.len() {
        0 => own.chain.to_string() == printed,
        1 => same(&own.chain, &theirs.chain),
        _ => theirs.operands.iter().all(|theirs| {
            let own = own.operands.iter().find(|own| own.name == theirs.name).unwrap();
            same(&own.stated().clone().into(), &theirs.stated().clone().into())
        }),
    };
    if is_same { Ok(()) } else { Err(format!("{} is not {printed}", own.chain)) }
}

#[test]
fn layouts_are_the_recorded_ones() {
    let fixtures = [
        include_str!("fixtures/scale-factors.tsv"),
        include_str!("fixtures/scale-factors-dsl.tsv"),
    ];
    for fixture in fixtures {
        let checked =
            rows(fixture).map(|row| assert_eq!(agrees(row[0], row[1]), Ok(()), "{}", row[0]));
        assert!(checked.count() > 15);
    }
}

/// Checks each case against a line of `printed`, and with RECORD keeps every `step`th.
fn check_all(cases: &[(String, String)], file: &str, origin: &str, step: usize) {
    let wrong = cases
        .iter()
        .filter_map(|(case, printed)| Some(format!("{case}\n  {}", agrees(case, printed).err()?)));
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{} of {}:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
    println!("{} cases agree with {origin}", cases.len());
    if std::env::var_os("RECORD").is_some() {
        let kept = cases.iter().step_by(step).map(|(case, printed)| format!("{case}\t{printed}\n"));
        let text = format!(
            "# As printed by {origin}.\n# expression, result\n{}",
            kept.collect::<String>()
        );
        std::fs::write(format!("tests/fixtures/{file}"), text).unwrap();
    }
}

#[test]
#[ignore = "builds against the CUTLASS 4.7 that CUTLASS_DIR names"]
fn layouts_are_cutlasss() {
    let mut cases = Vec::new();
    for vector in [16, 32] {
        for problem in ["128,64,64", "200,520,1000,3", "384,128,128,1"] {
            let members = [
                ("Sm1xxBlockScaledConfig<V>", "A"),
                ("Sm103BlockScaledConfig<V>", "B"),
                ("Sm1xxBlockScaledOutputConfig<V>", "D"),
                ("Sm1xxBlockScaledOutputConfig<V,UMMA::Major::MN>", "D"),
            ];
            cases.extend(members.map(|(config, operand)| {
                let config = config.replace('V', &vector.to_string());
                format!("cutlass::detail::{config}::tile_atom_to_shape_SF{operand}(make_shape({problem}))")
            }));
        }
        cases.push(format!(
            "cutlass::detail::Sm103BlockScaledBasicChunk<{vector},UMMA::Major::MN>::SfAtom{{}}"
        ));
    }
    let types = "float_e2m1_t,float_e2m1_t,float,float_ue8m0_t";
    for (kind, end, vector) in [
        ("MXF8F6F4", "", 32),
        ("MXF8F6F4", "_SPARSE", 64),
        ("MXF4", "", 16),
        ("MXF4", "", 32),
        ("MXF4NVF4", "_SPARSE", 32),
    ] {
        let own = if kind.contains("MXF4") { format!("{vector},") } else { String::new() };
        for (pair, m, n, tile) in [
            ("", 128, 64, "_128,_64,_256"),
            ("", 128, 128, "_256,_256,_512"),
            ("2x1SM_", 256, 192, "_256,_192,_256"),
        ] {
            let mma = format!(
                "SM100_MMA_{kind}_{pair}SS{end}<{types},{m},{n},{own}UMMA::Major::K,UMMA::Major::K>"
            );
            cases.extend(["A", "B"].map(|operand| format!(
                "cutlass::detail::Sm1xxBlockScaledConfig<{vector}>::deduce_smem_layoutSF{operand}(make_tiled_mma({mma}{{}}), Shape<{tile}>{{}})"
            )));
        }
    }
    let calls: String =
        cases.iter().map(|case| format!("print({case}); printf(\"\\n\");\n")).collect();
    let printed = newer_cute(&format!(
        "#include <cute/tensor.hpp>\n#include <cutlass/detail/sm100_blockscaled_layout.hpp>\n\
         #include <cutlass/detail/sm103_blockscaled_layout.hpp>\nusing namespace cute;\nint main() {{\n{calls}}}"
    ));
    assert_eq!(printed.lines().count(), cases.len());
    let cases: Vec<_> =
        cases.into_iter().zip(printed.lines().map(|line| line.replace('_', ""))).collect();
    check_all(&cases, "scale-factors.tsv", "CUTLASS 4.7", 3);
}

#[test]
#[ignore = "installs the CuTe DSL"]
fn operations_are_the_dsls() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/scale_factors.py");
    let mut cases = Vec::new();
    for arch in ["sm_100a", "sm_103a", "sm_120a"] {
        let ran = finish(Command::new(peer("dsl")).arg(script).env("CUTE_DSL_ARCH", arch), b"");
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
        cases.extend(rows(&ran.stdout).map(|row| (row[0].to_owned(), row[1].to_owned())));
    }
    check_all(&cases, "scale-factors-dsl.tsv", "nvidia-cutlass-dsl 4.9.1", 7);
}

#[test]
fn a_configuration_has_its_members_under_an_alias() {
    let text = "using Config = cutlass::detail::Sm1xxBlockScaledConfig<32>; \
        using Rows = typename Config::Blk_MN; \
        make_shape(Rows{}, Config::Blk_SF{}, Config::SFVecSize, cosize(Config::tile_atom_to_shape_SFA(make_shape(129,1,128))))";
    assert_eq!(tilescope(&format!("eval '{text}'")), "(128,4,32,1024)\n");
}

#[test]
fn tiles_that_are_not_whole_chunks_are_refused() {
    let config = "Sm1xxBlockScaledConfig<16>";
    for (text, words) in [
        ("Sm1xxBlockScaledConfig<8>::SfAtom", "one of 16, 32, 64"),
        ("tile_atom_to_shape_SFA((8,8):(8,1), (128,128,64))", "member of a configuration"),
        (&format!("{config}::tile_atom_to_shape_SFA((128,64))"), "(M,N,K)"),
        (&format!("{config}::deduce_smem_layoutSFA({NVF4}, (64,128,64))"), "multiple of 128"),
        (&format!("{config}::deduce_smem_layoutSFB({NVF4}, (128,128,96))"), "multiple of 64"),
        (
            &format!("{config}::deduce_smem_layoutSFA(SM120_16x8x64_TN_VS, (128,128,64))"),
            "sm120_make",
        ),
        (&format!("sm120_make_smem_layout_sfa({NVF4}, (128,128,64), 16, 1)"), "a warp"),
        (
            "MmaMXF4NVF4Op(Float8E5M2, (128,128,64), CtaGroup.ONE, OperandSource.SMEM)",
            "ue8m0 or ue4m3",
        ),
        ("Sw<3,4,3> o smem_sparse<2>_ptr[16b](unset) o (8,(2,64)):(128,(1,2))", "stored half"),
        ("MmaMXF4Op((128,128,32), CtaGroup.ONE, OperandSource.SMEM)", "there is (128,128,64)"),
        ("MmaF16BF16SparseOp(Float16, Float32, (16,8,32), SparseMetadataFormat.TID)", "Ampere"),
    ] {
        refuses(&format!("eval '{text}'"), &[words]);
    }
}
