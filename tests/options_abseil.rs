//! The rules of Abseil flags, with options like those of a language-model runner.

use crate::support::options::{Folder, as_saved, fails, line};
use tilescope::CommandLine;
use tilescope::command_line::{Error, Origin, Result};

#[derive(Debug, PartialEq)]
struct Flags {
    backend: String,
    vision_backend: Option<String>,
    max_num_tokens: i32,
    is_async: bool,
    benchmark: bool,
    prefill_batch_sizes: Vec<u32>,
}

fn flags(mut cmd: CommandLine) -> Result<Flags> {
    let flags = Flags {
        backend: cmd.get_or(("backend", "where to run"), "gpu".to_owned())?,
        vision_backend: cmd.get_argument("vision_backend")?,
        max_num_tokens: cmd.get_or("max_num_tokens", -1)?,
        is_async: cmd.get_or(("async", "stream the reply"), true)?,
        benchmark: cmd.check_flag("benchmark")?,
        prefill_batch_sizes: cmd.get_list("prefill_batch_sizes")?.unwrap_or_default(),
    };
    cmd.finish().map(|_| flags)
}

fn from_file(path: &str) -> Result<Flags> {
    flags(CommandLine::from_args(["--flagfile", path])?)
}

#[test]
fn defaults_and_optional_values() {
    let defaults = Flags {
        backend: "gpu".into(),
        vision_backend: None,
        max_num_tokens: -1,
        is_async: true,
        benchmark: false,
        prefill_batch_sizes: vec![],
    };
    assert_eq!(flags(line("")).unwrap(), defaults);
    assert_eq!(
        flags(line(
            "--vision_backend=cpu --vision_backend= --prefill_batch_sizes=1 --prefill_batch_sizes="
        ))
        .unwrap(),
        defaults
    );
    assert_eq!(flags(line("--backend=")).unwrap().backend, "");
    fails(flags(line("--max_num_tokens=")), &["expected an integer"]);
    fails(flags(line("--benchmark=")), &["true or false"]);
}

#[test]
fn dashes_and_underscores_are_alike() {
    for text in ["--max_num_tokens=-5", "--max-num-tokens -5", "-max_num-tokens=-0x5"] {
        assert_eq!(flags(line(text)).unwrap().max_num_tokens, -5);
    }
}

#[test]
fn a_switch_has_many_spellings_and_the_last_wins() {
    for text in
        ["--noasync", "--no-async", "--no_async", "--async=false", "--async=N", "--async --async=0"]
    {
        assert!(!flags(line(text)).unwrap().is_async, "{text}");
    }
    assert!(flags(line("--noasync --async false")).unwrap().is_async);
    fails(flags(line("--async=maybe")), &["--async", "maybe"]);
    fails(flags(line("--noasync=true")), &["--noasync takes no value"]);
    fails(flags(line("--nobackend")), &["unknown option --nobackend"]);
}

#[test]
fn help_shows_text_and_defaults() {
    let Err(Error::Help(help)) = flags(line("--help")) else { panic!("no help") };
    let words = help.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("--backend=TEXT where to run (default: gpu)"), "{help}");
    assert!(words.contains("--[no-]async stream the reply (default: true)"), "{help}");
}

#[test]
fn flag_files_expand_in_place_and_nest() {
    let folder = Folder::new();
    let inner = folder.write("inner", "--max_num_tokens=7\n--backend=inner\n");
    let outer =
        folder.write("outer", format!("--flagfile={inner}\n--vision_backend=a \"b\" # c\n"));
    let last = folder.write("last", "--max_num_tokens 8\n");
    let mut cmd = line(&format!("--backend=first --flagfile={outer},{last}"));
    assert_eq!(cmd.get_argument::<String>("backend").unwrap().unwrap(), "inner");
    assert_eq!(cmd.origin("backend"), Origin::File { path: inner.into(), line: 2 });
    let read = flags(cmd).unwrap();
    assert_eq!((read.max_num_tokens, read.vision_backend.unwrap()), (8, "a \"b\" # c".into()));
    assert_eq!(flags(line(&format!("--flagfile={outer} --backend=late"))).unwrap().backend, "late");
}

#[test]
fn a_flag_file_reads_the_same_however_it_was_saved() {
    let (folder, expected) =
        (Folder::new(), flags(line("--noasync --prefill_batch_sizes=1,2 --backend=cpu")).unwrap());
    for bytes in as_saved("# a comment\n--noasync\n--prefill_batch_sizes=1,2\n--backend=cpu\n") {
        assert_eq!(from_file(&folder.write("flags", bytes)).unwrap(), expected);
    }
}

#[test]
fn a_mistake_in_a_flag_file_has_its_line() {
    let folder = Folder::new();
    let second_line =
        |text: &[u8]| from_file(&folder.write("flags", [b"--async\n", text].concat()));
    fails(second_line(b"--max_num_tokens=many"), &["flags:2: invalid value `many`"]);
    fails(second_line(b"--bakend=cpu"), &["flags:2", "did you mean --backend?"]);
    fails(second_line(b"model.bin"), &["flags:2", "model.bin"]);
    fails(second_line(b"--"), &["flags:2"]);
    fails(second_line(b"--backend=caf\xe9"), &["flags:2", "UTF-8"]);
    fails(second_line(b"--flagfile=absent"), &["flags:2: cannot read absent"]);
    fails(
        second_line(format!("--flagfile={}", folder.path("./flags")).as_bytes()),
        &["flags:2", "includes itself"],
    );
    fails(
        flags(line(&format!("--flagfile={} word", folder.write("flags", "--backend")))),
        &["flags:1: --backend needs a value"],
    );
}
