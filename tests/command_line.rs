//! The getters and the finishes.

use tilescope::CommandLine;
use tilescope::command_line::{Error, Sweep, Value, Verbatim};

fn line(text: &str) -> CommandLine {
    CommandLine::from_args(shlex::split(text).unwrap()).unwrap()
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
    cmd.require::<u32>("k").unwrap();
    cmd.get_or_parse::<[u32; 2]>("tile", "64,32").unwrap();
    let epilogues = [("linear", 0), ("relu", 1), ("gelu", 2)];
    cmd.get_choice(("epilogue", "what follows the product"), &epilogues).unwrap();
    cmd.get_list::<f32>("scales").unwrap();
    cmd.check_flag(("verify", "check the result")).unwrap();
    let expected = "\
Multiplies.

Options:
  -m, --rows=N            rows of A
  --k=N                   (required)
  --tile=N,N              (default: 64,32)
  --epilogue=linear|relu|gelu
                          what follows the product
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

#[test]
fn only_a_bare_h_asks_for_help() {
    let finish = |text| line(text).finish().unwrap_err();
    for text in ["-h", "--h", "-h RowMajor", "--help 64", "--m=1 -help"] {
        assert!(matches!(finish(text), Error::Help(_)), "{text}");
    }
    for text in ["--h=64", "--h 64", "--h tall", "-h 64", "-h=64"] {
        assert!(matches!(finish(text), Error::Unknown { .. }), "{text}");
    }
    assert_eq!(finish("--help=false").to_string(), "--help takes no value");
}

#[test]
fn a_strict_finish_says_what_a_stray_word_may_have_meant() {
    let finish = |text| {
        let mut cmd = line(text);
        cmd.get_or("check", true).and(cmd.get_or("m", 1)).unwrap();
        cmd.finish_strict().map_err(|error| error.to_string())
    };
    assert_eq!(finish("--check --m 64"), Ok(()));
    for (text, message) in [
        ("--check false", "`false`; did you mean --check=false?"),
        ("m=64", "`m=64`; did you mean --m=64?"),
        ("–check", "`–check`; did you mean --check?"),
        ("--m=1 2", "`2`"),
        ("-- x", "`x`"),
    ] {
        assert_eq!(finish(text), Err(format!("unexpected word {message}")));
    }
}

#[test]
fn presence_does_not_depend_on_the_value_and_never_drops_it() {
    let mut cmd = line("--stride=0 --extent 4,4 --verbose");
    assert!(cmd.is_given("stride") && cmd.is_given("extent") && cmd.is_given("verbose"));
    assert!(!cmd.is_given("absent"));
    assert_eq!(cmd.get_list("stride").unwrap(), Some(vec![0]));
    assert_eq!(cmd.get_list("extent").unwrap(), Some(vec![4, 4]));
    cmd.finish_strict().unwrap();

    let mut cmd = line("--verbose=false");
    assert!(cmd.is_given("verbose"));
    assert_eq!(cmd.finish().unwrap_err().to_string(), "--verbose takes no value");
}

#[test]
fn an_empty_number_means_the_same_to_every_getter() {
    for (text, expected) in [("--m=", None), ("--m=1 --m=", Some(7)), ("--m= --m=2", Some(2))] {
        let values = [
            line(text).get_argument("m").map(|m| m.unwrap_or(7)),
            line(text).get_or("m", 7),
            line(text).get_or_parse("m", "7"),
            line(text).all("m").map(|mut all| all.pop().unwrap_or(7)),
            line(text).get_choice("m", &[("1", 1), ("2", 2)]).map(|m| m.unwrap_or(7)),
            line(text).get_with("m", |m| i32::parse(m.as_ref())).map(|m| m.unwrap_or(7)),
        ];
        assert_eq!(values.map(Result::ok), [expected; 6], "{text}");
    }
}

#[test]
fn a_negation_does_not_depend_on_the_order_of_reading() {
    let both_ways = |text, [a, b]: [&str; 2]| {
        let read = |keys: [&str; 2]| {
            let mut cmd = line(text);
            Some([cmd.get_argument(keys[0]).ok()?, cmd.get_argument::<bool>(keys[1]).ok()?])
        };
        assert_eq!(read([a, b]), read([b, a]).map(|[b, a]| [a, b]));
        read([a, b])
    };
    assert_eq!(both_ways("--no-fuse", ["fuse", "no-fuse"]), Some([Some(false), Some(true)]));
    assert_eq!(both_ways("--norm", ["rm", "norm"]), None);
    assert_eq!(both_ways("--norm=1", ["rm", "norm"]), Some([None, Some(true)]));
}

#[test]
fn required_options_choices_and_typed_defaults() {
    assert_eq!(line("--k 3").require::<u32>("k").unwrap(), 3);
    assert_eq!(line("").require::<u32>("k").unwrap_err().to_string(), "--k is required");
    assert!(line("--k=").require::<String>("k").is_err());
    let choose = |text| line(text).get_choice("op", &[("n", 0), ("N", 1), ("trans", 2)]);
    assert_eq!([choose("--op=N").unwrap(), choose("--op TRANS").unwrap()], [Some(1), Some(2)]);
    assert!(choose("--op=x").unwrap_err().to_string().ends_with("expected one of n, N, trans"));
    assert_eq!(line("").get_or_parse::<Vec<u8>>("k", "1,2").unwrap(), [1, 2]);
    assert_eq!(line("--k=3 --k=4").get_or_parse::<Vec<u8>>("k", "1,2").unwrap(), [3, 4]);
    assert!(line("--k=1").get_or_parse::<u8>("k", "x").is_err());
}

#[test]
fn arrays_characters_and_sweeps_of_floats() {
    assert_eq!((value("1,2,3"), value("é")), (Ok([1_u32, 2, 3]), Ok('é')));
    assert!(value::<[u32; 3]>("1,2").unwrap_err().ends_with("expected 3 items, and this is 2"));
    assert!(value::<char>("ab").is_err());
    assert_eq!(value("0.1:0.3:0.1,1e30"), Ok(Sweep(vec![0.1, 0.2, 0.3, 1e30])));
    assert_eq!(value("0.5:-1:-5e-1"), Ok(Sweep(vec![0.5_f32, 0.0, -0.5, -1.0])));
    for text in ["1:2:0.5", "1e3:2e3", "1:inf", "1,,2", "1:60000,1:60000"] {
        assert!(value::<Sweep<u32>>(text).is_err(), "{text}");
    }
}

#[test]
fn options_can_be_passed_on() {
    let mut cmd =
        line("-Xfinalizer '-a -b' -Xlinker -g -O3 --std c++17 -g=0 -Xlinker -h -DX=1 -- -c");
    assert_eq!(cmd.all::<String>("Xfinalizer").unwrap(), ["-a -b"]);
    assert_eq!(cmd.all("Xlinker").ok(), Some(["-g", "-h"].map(|it| Verbatim(it.into())).into()));
    assert_eq!(cmd.all::<bool>("g").unwrap(), [false]);
    assert_eq!(cmd.finish_with_unread().unwrap(), ["-O3", "--std", "c++17", "-DX=1", "-c"]);
    // One argument is never read twice.
    let mut cmd = line("-Xlinker -g");
    assert!(cmd.check_flag("g").unwrap() && cmd.all::<Verbatim>("Xlinker").is_err());
}
