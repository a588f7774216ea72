//! The invariants of docs/architecture.md that can be read off the source.

use std::fs;
use std::path::Path;

/// Each module may import only those before it.
const ORDER: [&str; 18] = [
    "text",
    "spelling",
    "command_line",
    "message",
    "layout",
    "gpu",
    "thread",
    "triton",
    "harness",
    "notation",
    "analysis",
    "view",
    "render",
    "error",
    "query",
    "cli",
    "lib",
    "main",
];

/// The names at the crate's root, with the modules that they come from.
const EXPORTS: [(&str, &str); 10] = [
    ("CommandLine", "command_line"),
    ("Message", "message"),
    ("Setting", "message"),
    ("Chain", "layout"),
    ("Layout", "layout"),
    ("Stage", "layout"),
    ("Swizzle", "layout"),
    ("Reader", "notation"),
    ("Grid", "view"),
    ("Error", "error"),
];

/// The modules whose job is a command line: tilescope's own, and those of its users' programs.
const FRONT_ENDS: [&str; 3] = ["cli", "command_line", "harness"];

/// A file of `src/`, without its comments and its tests.
struct Source {
    path: String,
    module: String,
    code: String,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("laws.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().take_while(|&line| line != "mod tests {");
            let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
            let path = path.strip_prefix(&root).unwrap();
            let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap();
            found.push(Source {
                path: path.display().to_string(),
                module: module.to_string_lossy().into(),
                code: code.join("\n"),
            });
        }
    }
    assert!(found.len() > 100, "{}", found.len());
    found
}

/// Asserts that no line outside the front ends is at fault.
#[track_caller]
fn assert_no_line(is_at_fault: impl Fn(&str) -> bool) {
    let mut faults = Vec::new();
    for source in sources().iter().filter(|source| !FRONT_ENDS.contains(&&*source.module)) {
        let lines = source.code.lines().filter(|line| is_at_fault(line));
        faults.extend(lines.map(|line| format!("{}: {}", source.path, line.trim())));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn only_the_command_line_spells_a_flag() {
    let has_flag = |line: &str| {
        line.split("--").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()))
    };
    assert!(has_flag("add --dtype=f16") && !has_flag("+--+"));
    assert_no_line(has_flag);
}

#[test]
fn only_the_command_line_prints_or_changes_the_process() {
    let words = [
        "print!(",
        "println!(",
        "dbg!(",
        "stdout()",
        "stderr()",
        "process::exit",
        "force_color_output",
    ];
    // Asking how wide the terminal is prints nothing.
    let measures = |line: &str| line.contains("terminal_size_of");
    assert_no_line(|line| words.iter().any(|word| line.contains(word)) && !measures(line));
}

/// The first name of each path that follows `crate::`, which may open a group of them.
fn imported(after_crate: &str) -> Vec<&str> {
    fn first_name(path: &str) -> &str {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let Some(group) = after_crate.strip_prefix('{') else { return vec![first_name(after_crate)] };
    let (mut depth, mut names) = (0, vec![first_name(group)]);
    for (at, c) in group.char_indices() {
        match c {
            '}' if depth == 0 => break,
            '{' => depth += 1,
            '}' => depth -= 1,
            ',' if depth == 0 => names.push(first_name(&group[at + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn each_module_imports_only_those_before_it() {
    assert_eq!(imported("{a::{x, y}, B,\n};"), ["a", "B"]);
    let rank = |name: &str| {
        let module = EXPORTS.iter().find(|(own, _)| *own == name).map_or(name, |(_, from)| from);
        let rank = ORDER.iter().position(|&own| own == module);
        rank.unwrap_or_else(|| panic!("give `{name}` a place in the order"))
    };
    let mut faults = Vec::new();
    for Source { path, module, code } in sources() {
        let later = code.split("crate::").skip(1).flat_map(imported);
        let later = later.filter(|name| rank(name) > rank(&module));
        faults.extend(later.map(|name| format!("{path} imports {name}")));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_part_of_the_notation_imports_only_those_before_it() {
    const PARTS: [&str; 10] = [
        "source",
        "error",
        "syntax",
        "front",
        "catalogue",
        "formula",
        "eval",
        "builtins",
        "context",
        "reader",
    ];
    let rank = |name: &str| PARTS.iter().position(|&own| own == name.trim_end_matches(".rs"));
    let (mut faults, mut imports) = (Vec::new(), 0);
    for Source { path, code, .. } in sources().iter().filter(|it| it.module == "notation") {
        let parts: Vec<_> = Path::new(path).iter().map(|it| it.to_str().unwrap()).collect();
        let Some(own) = rank(parts[1]) else { continue };
        let is_outermost = parts.len() == 2 || parts[2] == "mod.rs";
        let code =
            if is_outermost { code.replace("super::", "crate::notation::") } else { code.clone() };
        for other in code.split("crate::notation::").skip(1).flat_map(imported).filter_map(rank) {
            imports += 1;
            faults.extend((other > own).then(|| format!("{path} imports {}", PARTS[other])));
        }
    }
    assert!(faults.is_empty() && imports > 50, "{imports}\n{}", faults.join("\n"));
}
