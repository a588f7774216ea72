//! The three calls and `finish`.

use tilescope::CommandLine;
use tilescope::command_line::{Error, Value};

fn line(text: &str) -> CommandLine {
    CommandLine::from_args(text.split_whitespace()).unwrap()
}

/// `--k=text` read as a `T`, or the message.
fn value<T: Value>(text: &str) -> Result<T, String> {
    let mut cmd = CommandLine::from_args([format!("--k={text}")]).unwrap();
    cmd.get_argument("k").map(Option::unwrap).map_err(|error| error.to_string())
}

#[test]
fn a_value_follows_an_equals_sign_or_a_space() {
    let mut cmd = line("a --m=1 --verify b --n 2 --tile -3,4 -- --c");
    assert!(cmd.check_flag("verify").unwrap());
    assert!(!cmd.check_flag("quiet").unwrap());
    assert_eq!(cmd.get_argument("m").unwrap(), Some(1));
    assert_eq!(cmd.get_argument("n").unwrap(), Some(2));
    assert_eq!(cmd.get_argument::<i32>("k").unwrap(), None);
    assert_eq!(cmd.get_list("tile").unwrap(), Some(vec![-3, 4]));
    assert_eq!(cmd.finish().unwrap(), ["a", "b", "--c"]);
}

#[test]
fn the_last_value_wins_and_lists_append() {
    let mut cmd = line("--m=1 --rows=2 --n=1 --n= --a=1,2 --a=3 --b=1 --b= --b=2");
    assert_eq!(cmd.get_argument("m|rows").unwrap(), Some(2));
    assert_eq!(cmd.get_argument::<i32>("n").unwrap(), None);
    assert_eq!(cmd.get_list("a").unwrap(), Some(vec![1, 2, 3]));
    assert_eq!(cmd.get_list("b").unwrap(), Some(vec![2]));
}

#[test]
fn a_value_is_read_whole_or_refused() {
    assert_eq!(
        value::<u8>("256").unwrap_err(),
        "invalid value `256` for --k: expected an integer from 0 to 255"
    );
    assert_eq!(value::<i32>("4k").unwrap_err(), "invalid value `4k` for --k: expected an integer");
    assert_eq!(
        [value("010"), value("0x10"), value("-0x10"), value("+7")],
        [Ok(10), Ok(16), Ok(-16), Ok(7)]
    );
    assert!(["0x-1", "0x", "--1", "1.0"].iter().all(|text| value::<i32>(text).is_err()));
    assert_eq!(value("1e-3"), Ok(1e-3));
    assert!(["1e99", "1e-99", "1,5"].iter().all(|text| value::<f32>(text).is_err()));
    let error = line("--tile=1,x,3").get_list::<u32>("tile").unwrap_err();
    assert_eq!(
        error.to_string(),
        "invalid value `1,x,3` for --tile: item 2 is `x`: expected an integer of 0 or more"
    );
}

#[test]
fn a_missing_value_is_an_error() {
    for text in ["--m", "--m --n=1", "--m -- 5", "--m -inf"] {
        assert!(
            matches!(line(text).get_argument::<f32>("m"), Err(Error::MissingValue { .. })),
            "{text}"
        );
    }
}

#[test]
fn an_unread_option_gets_a_suggestion() {
    let mut cmd = line("--iteratons=3");
    cmd.get_argument::<u32>("iterations").unwrap();
    assert_eq!(
        cmd.finish().unwrap_err().to_string(),
        "unknown option --iteratons; did you mean --iterations?"
    );
}

#[test]
fn help_is_made_from_the_options_read() {
    let mut cmd = line("--m=bad -h").about("Multiplies.");
    assert_eq!(cmd.get_argument::<u32>(("m|rows", "rows of A")).unwrap(), None);
    cmd.get_list::<f32>("scales").unwrap();
    cmd.check_flag(("verify", "check the result")).unwrap();
    let expected = "\
Multiplies.

Options:
  -m, --rows=N            rows of A
  --scales=X,...
  --verify                check the result
  @FILE, --flagfile=FILE  read more options from a file";
    assert!(matches!(cmd.finish(), Err(Error::Help(text)) if text == expected));
}

#[test]
fn a_program_may_use_h_for_itself() {
    let mut cmd = line("-h 5");
    assert_eq!(cmd.get_argument("h").unwrap(), Some(5));
    assert!(cmd.finish().is_ok());
    // An earlier getter cannot yet know that `-h` is not a call for help.
    let mut cmd = line("--n=bad -h 5");
    let (n, h) = (cmd.get_argument::<u32>("n"), cmd.get_argument::<u32>("h"));
    assert!(n.and(h).and_then(|_| cmd.finish()).is_err());
}

#[cfg(unix)]
#[test]
fn a_path_need_not_be_utf8() {
    use std::os::unix::ffi::OsStringExt;
    let bytes = |bytes: &[u8]| std::ffi::OsString::from_vec(bytes.into());
    let mut cmd = CommandLine::from_args([bytes(b"--file=caf\xe9")]).unwrap();
    assert_eq!(
        cmd.get_argument::<std::path::PathBuf>("file").unwrap(),
        Some(bytes(b"caf\xe9").into())
    );
}
