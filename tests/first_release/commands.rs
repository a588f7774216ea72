//! The commands, JSON keys, definition files, option files and example programs.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::examples;
use crate::support::{Run, digest, finish, rows};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");

/// Runs `[NAME=VALUE] PROGRAM ARGUMENTS [< FILE]` in `folder`. With `-o FILE`, the file is the output.
fn run(line: &str, folder: &Path) -> Run {
    let (line, input) = match line.split_once(" < ") {
        Some((line, file)) => (line, fs::read(folder.join(file)).unwrap()),
        None => (line, Vec::new()),
    };
    let mut words = shlex::split(line).unwrap();
    let variable = words[0].contains('=').then(|| words.remove(0));
    let mut command = match words[0].as_str() {
        "tilescope" => Command::new(env!("CARGO_BIN_EXE_tilescope")),
        name => Command::new(examples::program(name)),
    };
    command.args(&words[1..]).current_dir(folder).env_remove("COLUMNS");
    command.envs(variable.as_deref().and_then(|variable| variable.split_once('=')));
    let mut run = finish(&mut command, &input);
    if let Some(pair) = words.windows(2).find(|pair| pair[0] == "-o") {
        run.stdout = fs::read_to_string(folder.join(&pair[1])).unwrap_or_default();
    }
    run
}

/// Whether `new` says all that `old` does. In `old`, `"…"` is any sentence, or the rest of a list.
fn keeps(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| keeps(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            let (old, has_length) = match old.split_last() {
                Some((last, first)) if last == "…" => (first, new.len() >= first.len()),
                _ => (&old[..], new.len() == old.len()),
            };
            has_length && old.iter().zip(new).all(|(old, new)| keeps(old, new))
        }
        _ => old == new || (old == "…" && new.is_string()),
    }
}

fn passes(check: &[&str], output: &str) -> bool {
    match check {
        [] => output.is_empty(),
        ["digest", expected] => digest(output) == *expected,
        ["json", old] => serde_json::from_str(output)
            .is_ok_and(|new| keeps(&serde_json::from_str(old).unwrap(), &new)),
        ["holds", texts @ ..] => {
            let output = output.split_whitespace().collect::<Vec<_>>().join(" ");
            texts.iter().all(|text| output.contains(text))
        }
        _ => panic!("no such check: {check:?}"),
    }
}

#[test]
fn every_command_gives_the_answer_that_it_gave() {
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(FIXTURES).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let fixture = include_str!("../fixtures/0.1.0/commands.tsv");
    assert!(rows(fixture).count() > 150);
    let mut broken = String::new();
    for row in rows(fixture) {
        let Run { status, stdout, stderr } = run(row[0], folder.path());
        if status != Some(row[1].parse().unwrap()) || !passes(&row[2..], &stdout) {
            let row = row.join("\n  ");
            broken += &format!("{row}\nnow exits with {status:?}:\n{stdout:.2000}{stderr}\n");
        }
    }
    assert!(broken.is_empty(), "{broken}");
}

#[test]
fn json_may_only_gain_keys_and_change_its_sentences() {
    let old = json!({"a": [{"b": null}], "reason": "…", "lanes": [1, "…"]});
    let with = |key: &str, value| {
        let mut new = json!({"a": [{"b": null, "c": 1}], "reason": "new", "lanes": [1, 2, 3]});
        new[key] = value;
        keeps(&old, &new)
    };
    assert!(with("d", json!(1)));
    for a in [json!([{}]), json!([{"b": 0}]), json!([]), json!([{"b": null}, {"b": null}])] {
        assert!(!with("a", a));
    }
    assert!(!with("reason", json!(null)) && !with("lanes", json!([])));
    assert!(!with("lanes", json!([2, 1])));
}
