//! The rules of CUTLASS's `CommandLine`, with options like its profiler's, and none of its misreadings.

use crate::support::options::{fails, line};
use tilescope::command_line::{Separated, Sweep};

fn sweeps(text: &str) -> Result<Vec<i64>, tilescope::command_line::Error> {
    Ok(line(&format!("--m={text}"))
        .get_list::<Sweep>("m")?
        .into_iter()
        .flatten()
        .flatten()
        .collect())
}

#[test]
fn a_profilers_command_line() {
    let mut cmd = line(
        "gemm --kernels=sgemm,hgemm --A=f16:column --tags=gpu:a100,run:7 --cta=128x128x64 --alpha=1.5 --verbose out.csv",
    );
    assert_eq!(cmd.get_list::<String>("kernels").unwrap().unwrap(), ["sgemm", "hgemm"]);
    assert_eq!(cmd.get_argument("A").unwrap(), Some(("f16".to_owned(), "column".to_owned())));
    assert_eq!(cmd.get_argument::<String>("a").unwrap(), None);
    assert_eq!(
        cmd.get_list("tags").unwrap(),
        Some(vec![("gpu".to_owned(), "a100".to_owned()), ("run".into(), "7".into())])
    );
    assert_eq!(cmd.get_argument("cta").unwrap(), Some(Separated::<u32, 'x'>(vec![128, 128, 64])));
    assert_eq!(cmd.get_argument("alpha").unwrap(), Some(1.5));
    assert!(cmd.check_flag("verbose").unwrap());
    assert_eq!(cmd.finish().unwrap(), ["gemm", "out.csv"]);
}

#[test]
fn sweeps_include_both_ends_and_append() {
    assert_eq!(sweeps("64:256:64").unwrap(), [64, 128, 192, 256]);
    assert_eq!(sweeps("1:8:2").unwrap(), [1, 3, 5, 7]);
    assert_eq!(sweeps("-1:1,9 --m=8:4:-4").unwrap(), [-1, 0, 1, 9, 8, 4]);
}

#[test]
fn a_bad_sweep_says_why() {
    fails(sweeps("1:8:0"), &["--m", "1:8:0", "step other than 0"]);
    fails(sweeps("8:1"), &["leads from 8 to 1"]);
    fails(sweeps("1:9000000000000000000"), &["at most 65536"]);
    fails(sweeps("1:2:3:4"), &["FIRST:LAST:STEP"]);
    fails(line("--m=250:260").get_argument::<Sweep<u8>>("m"), &["0 to 255"]);
}

#[test]
fn what_cutlass_misreads_is_an_error() {
    for text in ["4k", "1e6", "12abc", "abc", "99999999999"] {
        fails(
            line(&format!("--m={text}")).get_argument::<i32>("m"),
            &["--m", text, "expected an integer"],
        );
    }
    fails(line("--v=1,2,").get_list::<i32>("v"), &["item 3 is empty"]);
    fails(line("--v=1,x,3").get_list::<i32>("v"), &["item 2 is `x`"]);
    fails(line("--tags=gpu").get_list::<(String, String)>("tags"), &["KEY:VALUE"]);
    fails(line("--cta=128xx64").get_argument::<Separated<u32, 'x'>>("cta"), &["item 2 is empty"]);
    fails(line("--typo=1").finish(), &["unknown option --typo"]);
}

#[test]
fn what_cutlass_misreads_is_read_rightly() {
    let mut cmd = line("'--name=two words' --b=no --m 5 --mask=0x10");
    assert_eq!(cmd.get_argument::<String>("name").unwrap().unwrap(), "two words");
    assert_eq!(cmd.get_argument("b").unwrap(), Some(false));
    assert_eq!(cmd.get_argument("m").unwrap(), Some(5));
    assert_eq!(cmd.get_argument("mask").unwrap(), Some(16));
}
