//! The rules of llvm::opt as a graphics compiler uses it: options from one string.

use crate::support::options::{Folder, fails};
use tilescope::CommandLine;
use tilescope::command_line::Result;

#[derive(Debug, Default, PartialEq)]
struct Build {
    fast_math: bool,
    mad_enable: bool,
    threads_per_eu: Option<u32>,
    simd: Option<u32>,
    mask: Option<u32>,
    finalizer: Vec<String>,
}

fn build(text: &str) -> Result<Build> {
    let mut cmd = text.parse::<CommandLine>()?.strip_prefixes(&[
        "cl-",
        "cl-intel-",
        "ze-",
        "ze-intel-",
        "ze-opt-",
    ]);
    let checked = |is_allowed: fn(&u32) -> bool, expected: &'static str| {
        move |text: &str| {
            text.parse().ok().filter(is_allowed).ok_or_else(|| format!("expected {expected}"))
        }
    };
    let fast_math = cmd.check_flag("fast-relaxed-math")?;
    let build = Build {
        fast_math,
        mad_enable: cmd.get_or("mad-enable", fast_math)?,
        threads_per_eu: cmd.get_with(
            "reqd-eu-thread-count",
            checked(|count| (4..=10).contains(count), "4 to 10"),
        )?,
        simd: cmd.get_with("simd", checked(|width| [8, 16, 32].contains(width), "8, 16 or 32"))?,
        mask: cmd.get_with("debug-mask", |text| {
            u32::from_str_radix(text, 16).map_err(|error| error.to_string())
        })?,
        finalizer: cmd.all("Xfinalizer")?,
    };
    cmd.finish().map(|_| build)
}

#[test]
fn any_prefix_names_the_same_option() {
    for prefix in ["", "cl-", "cl-intel-", "ze-", "ze-intel-", "ze-opt-"] {
        assert_eq!(
            build(&format!("-{prefix}simd 16")).unwrap(),
            Build { simd: Some(16), ..Build::default() }
        );
    }
    fails(build("-gl-simd=16"), &["unknown option -gl-simd"]);
    fails(build("-ze-opt-smid=16"), &["did you mean --simd?"]);
}

#[test]
fn the_last_value_or_all_of_them() {
    let read = build(
        "-cl-simd=8 -Xfinalizer='-a -b,c' -ze-simd=32\t-Xfinalizer \"no dash\"\n-debug-mask 1f",
    )
    .unwrap();
    assert_eq!((read.simd, read.mask), (Some(32), Some(31)));
    assert_eq!(read.finalizer, ["-a -b,c", "no dash"]);
    fails(build("-Xfinalizer \"-x\""), &["-Xfinalizer needs a value", "-Xfinalizer=VALUE"]);
}

#[test]
fn switches_imply_and_cancel_others() {
    assert!(build("-cl-fast-relaxed-math").unwrap().mad_enable);
    assert!(!build("-cl-fast-relaxed-math -cl-no-mad-enable").unwrap().mad_enable);
}

#[test]
fn range_and_set_checks_name_the_option() {
    assert_eq!(build("-cl-intel-reqd-eu-thread-count 8").unwrap().threads_per_eu, Some(8));
    fails(
        build("-cl-intel-reqd-eu-thread-count 11"),
        &["`11` for -cl-intel-reqd-eu-thread-count: expected 4 to 10"],
    );
    fails(build("-ze-simd=12 -ze-simd=16"), &["`12`", "8, 16 or 32"]);
    fails(build("-debug-mask=xyz"), &["xyz"]);
    fails(build("-simd \"16"), &["quote"]);
}

#[test]
fn a_string_never_opens_a_file() {
    let folder = Folder::new();
    let file = folder.write("options", "-simd=8");
    assert_eq!(build(&format!("@{file}")).unwrap().simd, None);
    fails(build(&format!("--flagfile={file}")), &["unknown option --flagfile"]);
}
