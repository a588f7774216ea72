//! The rules of onert's config table: arguments over environment over file over default.

use crate::support::options::{Folder, as_saved, fails, line};
use tilescope::command_line::{Origin, Result, Separated};

#[derive(Debug, PartialEq)]
struct Config {
    backends: Vec<String>,
    backend_map: Vec<(u32, String)>,
    backend_of_operation: Vec<Option<String>>,
    use_scheduler: bool,
    num_threads: i32,
}

fn config(arguments: &str, bytes: impl AsRef<[u8]>) -> Result<Config> {
    let folder = Folder::new();
    let mut cmd = line(arguments).or_config(folder.write("conf", bytes))?;
    let per_operation =
        ["Conv2D", "Add"].iter().map(|name| cmd.get_argument(format!("op-backend-{name}")));
    let config = Config {
        backend_of_operation: per_operation.collect::<Result<_>>()?,
        backends: cmd.get_or("backends", Separated::<String, ';'>(vec!["cpu".into()]))?.0,
        backend_map: cmd.get_argument::<Separated<_, ';'>>("op-backend-map")?.unwrap_or_default().0,
        use_scheduler: cmd.get_or("use-scheduler", true)?,
        num_threads: cmd.get_or("num-threads", -1)?,
    };
    cmd.finish().map(|_| config)
}

const FILE: &str = "\
# Tuned for the board.
BACKENDS=acl_cl;cpu  # in order
OP_BACKEND_MAP=0=cpu;2=acl_cl
OP_BACKEND_Conv2D=acl_cl
USE_SCHEDULER=false
NUM_THREADS=2
NUM_THREADS=4
";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = Config {
        backends: vec!["acl_cl".into(), "cpu".into()],
        backend_map: vec![(0, "cpu".into()), (2, "acl_cl".into())],
        backend_of_operation: vec![Some("acl_cl".into()), None],
        use_scheduler: false,
        num_threads: 4,
    };
    for bytes in as_saved(FILE) {
        assert_eq!(config("", bytes).unwrap(), expected);
    }
}

#[test]
fn arguments_win_outright_and_an_empty_value_is_absent() {
    assert_eq!(config("--backends=ruy", FILE).unwrap().backends, ["ruy"]);
    assert_eq!(config("--num-threads=1", "NUM_THREADS=unread").unwrap().num_threads, 1);
    assert_eq!(config("", "NUM_THREADS=").unwrap().num_threads, -1);
}

/// Setting a variable is unsafe in a threaded test, so this one uses those that Cargo has set.
#[test]
fn the_environment_lies_between_arguments_and_file() {
    let folder = Folder::new();
    let path = folder.write("conf", "NAME=file\nVERSION=file\nONLY_HERE=file");
    let mut cmd = line("--version=argument").or_config(&path).unwrap().or_env("CARGO_PKG_");
    let mut read = |key| (cmd.get_or(key, "default".to_owned()).unwrap(), cmd.origin(key));
    assert_eq!(read("version"), ("argument".into(), Origin::Arguments));
    assert_eq!(read("name"), ("tilescope".into(), Origin::Environment("CARGO_PKG_NAME".into())));
    assert_eq!(read("only-here"), ("file".into(), Origin::File { path: path.into(), line: 3 }));
    assert_eq!(read("nowhere"), ("default".into(), Origin::Default));
    fails(cmd.get_argument::<u32>("name"), &["`tilescope` for $CARGO_PKG_NAME"]);
    assert!(cmd.finish().is_ok());
}

#[test]
fn a_mistake_in_the_file_has_its_line() {
    fails(config("", "\nNUM_THREADS=4x"), &["conf:2: invalid value `4x` for NUM_THREADS"]);
    fails(config("", "\nNUM_THREDS=4"), &["conf:2", "did you mean NUM_THREADS?"]);
    fails(config("", "\nUSE_SCHEDULER"), &["conf:2: expected KEY=VALUE"]);
    fails(config("", "\nOP_BACKEND_MAP=0=cpu;x=cpu"), &["conf:2", "item 2 is `x=cpu`"]);
    fails(line("").or_config("absent.conf"), &["cannot read absent.conf"]);
}

#[test]
fn a_value_is_never_cut_or_changed_in_silence() {
    let backends =
        |value: &str| config("", format!("BACKENDS={value}")).map(|it| it.backends.join(";"));
    for (text, value) in [
        ("\"a.so\"", "a.so"),
        (" 'build#2/a #.so'  # \"why\"", "build#2/a #.so"),
        (r#""C:\bin\""#, r"C:\bin\"),
        (r#""a" "b""#, r#""a" "b""#),
        ("a #b#c", "a"),
        ("a# the first", "a"),
        (" # none", "cpu"),
    ] {
        assert_eq!(backends(text).unwrap(), value);
    }
    for text in
        ["build#2/a.so", "#fff", "C#", "C# F#", "src/C# tools/a.dll", "a 'b #c' d", r#"-D "a #b""#]
    {
        fails(backends(text), &["conf:1: BACKENDS", "put the value in quotes"]);
    }
    fails(backends("\"a.so"), &["never closed"]);
    fails(backends(r#""a\"b""#), &["no escapes"]);
    // What cannot be part of a number is a comment.
    assert_eq!(config("", "NUM_THREADS=4#four\nNUM_THREADS=#8\nOLD=#1").unwrap().num_threads, 4);
}

#[test]
fn a_key_that_fits_two_options_is_refused() {
    let folder = Folder::new();
    let mut cmd = line("").or_config(folder.write("conf", "n=5")).unwrap();
    assert_eq!([cmd.get_or("n", 0).unwrap(), cmd.get_or("n", 0).unwrap()], [5, 5]);
    fails(cmd.get_or("N", 0), &["may mean --n or --N"]);
}
