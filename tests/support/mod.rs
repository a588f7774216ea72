//! Running the command as a user would.

pub mod checkout;
pub mod options;
pub mod peers;

use std::io::Write;
use std::process::{Command, Stdio};

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The binary, with `line` split as a shell would split it.
pub fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilescope"));
    command.args(shlex::split(line).expect("balanced quotes"));
    command
}

pub fn finish(command: &mut Command, stdin: &[u8]) -> Run {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().expect("the program starts");
    // A program may finish without reading its input.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).expect("UTF-8 output");
    Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn run(line: &str) -> Run {
    finish(&mut command(line), b"")
}

/// The output of a run that succeeds with nothing to remark on.
#[track_caller]
pub fn tilescope(line: &str) -> String {
    let run = run(line);
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""), "{line}");
    run.stdout
}

/// What a command prints under `--format=json`, whatever its exit status.
#[track_caller]
pub fn json(line: &str) -> serde_json::Value {
    let run = run(&format!("{line} --format=json"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{line}: {}", run.stderr))
}

/// Asserts that the input is refused, in a message that holds each of `words`.
#[track_caller]
pub fn refuses(line: &str, words: &[&str]) {
    let run = run(line);
    assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""), "{line}: {}", run.stderr);
    for word in words {
        assert!(run.stderr.contains(word), "{line}: no `{word}` in {}", run.stderr);
    }
}

pub fn commas(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
}

pub fn numbers(commas: &str) -> Vec<i64> {
    commas.split(',').map(|number| number.parse().unwrap()).collect()
}

/// The fields of each row of a fixture, without its `#` comments.
pub fn rows(fixture: &str) -> impl Iterator<Item = Vec<&str>> {
    fixture.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect())
}

/// What a fixture keeps of a long text.
pub fn digest(text: &str) -> String {
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}
