//! A dump's operations as plain data. Nothing in them has been evaluated.

use std::collections::HashMap;

use super::lines::{self, Lines, Statement};
use super::location::{SourceLine, places};
use crate::notation::source::Source;
use crate::notation::syntax::{Kind, Tokens};

/// The kernels of a TTGIR dump.
///
/// Types are kept as text. A [`Context`](crate::notation::Context) that has loaded the dump reads them.
///
/// ```
/// let dump = tilescope::notation::Dump::read(r#"
///     module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
///       tt.func public @add() {
///         %y = ttg.local_load %x : !ttg.memdesc<8x8xf16, #shared, #smem> -> tensor<8x8xf16, #mma> loc("add.py":7:5)
///       }
///     }"#);
/// let (kernel, load) = (&dump.kernels[0], &dump.kernels[0].operations[0]);
/// assert_eq!((&*kernel.name, kernel.target.as_deref(), kernel.warps), ("add", Some("cuda:90"), Some(4)));
/// assert_eq!((&*load.name, &*load.types[1], load.source[0].line), ("ttg.local_load", "tensor<8x8xf16, #mma>", 7));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dump {
    /// Its functions, in order. Operations outside any are in one that has no name.
    pub kernels: Vec<Kernel>,
}

/// One function, with what its module says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// Without the `@`.
    pub name: String,
    /// Such as `cuda:90` or `hip:gfx942`.
    pub target: Option<String>,
    /// The warps of a block.
    pub warps: Option<i64>,
    /// The threads of a warp.
    pub lanes: Option<i64>,
    /// The blocks of a cluster.
    pub blocks: Option<i64>,
    /// In the order of the dump, with those inside a loop after the loop itself.
    pub operations: Vec<Operation>,
}

/// One operation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operation {
    /// Such as `ttg.local_load`. The dialects have the names that they have in Triton 3.9.
    pub name: String,
    /// Such as `%x`, or `%acc#0` and `%acc#1`.
    pub results: Vec<String>,
    /// The values that it uses, in order.
    pub operands: Vec<String>,
    /// The type of each operand, where the line that defines it shows that.
    pub operand_types: Vec<Option<String>>,
    /// The types that its line prints, those after `->` last. A memdesc always has its name.
    pub types: Vec<String>,
    /// Its text between its name and its location, for whatever else is wanted of it.
    pub text: String,
    /// Its line in the dump, counted from 1.
    pub line: usize,
    /// Where it comes from. If that is in an inlined function, each caller follows.
    pub source: Vec<SourceLine>,
}

impl Dump {
    /// Reading cannot fail: a line that is no operation is passed over.
    pub fn read(text: &str) -> Self {
        let text = super::super::paste::without_colors(text);
        let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut lines = Lines::new(Source::new(None, text));
        let (statements, lines) = (lines.statements(), &lines);
        let aliases: HashMap<_, _> = statements
            .iter()
            .filter_map(|statement| match statement {
                Statement::Alias(name, value) => Some((lines.text(*name), value.clone())),
                _ => None,
            })
            .collect();
        let (mut kernels, mut module, mut known) = (Vec::new(), Kernel::default(), HashMap::new());
        for statement in &statements {
            let Statement::Operation(own) = statement else { continue };
            let (name, rest) = (current(lines.text(own.name)), own.name + 1..own.tokens.end);
            if name == "module" {
                module = of_module(lines, rest);
            } else if name.ends_with(".func") {
                let name = rest.into_iter().find_map(|at| lines.text(at).strip_prefix('@'));
                kernels.push(Kernel { name: name.unwrap_or_default().into(), ..module.clone() });
                known.clear();
            } else {
                let start = lines.unit.tokens[own.tokens.start].span.start;
                let operation = Operation {
                    name,
                    line: breaks.partition_point(|&at| at < start) + 1,
                    source: places(lines, &aliases, &own.location),
                    ..operation(lines, own, &known)
                };
                match kernels.last_mut() {
                    Some(Kernel { operations, .. }) => operations.push(operation),
                    None => kernels.push(Kernel { operations: vec![operation], ..module.clone() }),
                }
            }
            known.extend(
                own.results.iter().chain(&own.arguments).map(|(name, own)| (&name[..], own)),
            );
        }
        Self { kernels }
    }

    /// Why `text` is not one whole dump, as the rest of a sentence about it.
    pub fn flaw(text: &str) -> Option<String> {
        let (mut aliases, mut depth) = (HashMap::new(), 0_isize);
        for line in super::super::paste::without_colors(text).lines().map(str::trim) {
            if let Some((name, value)) = line.split_once(" = ").filter(|_| line.starts_with('#'))
                && aliases.insert(name, value).is_some_and(|earlier| earlier != value)
            {
                return Some(format!(
                    "defines `{name:.40}` twice, so it holds several dumps; give one at a time"
                ));
            }
            let outside_quotes = line.split('"').step_by(2);
            for part in outside_quotes.filter(|_| !line.starts_with("//")) {
                depth += part.matches('{').count().cast_signed()
                    - part.matches('}').count().cast_signed();
            }
        }
        (depth != 0).then(|| "is cut short: its braces do not pair up".into())
    }
}

fn operation(
    lines: &Lines,
    own: &lines::Operation,
    known: &HashMap<&str, &Option<Tokens>>,
) -> Operation {
    let rest = own.name + 1..own.tokens.end;
    let rest = rest.start
        ..lines.outermost(rest.clone()).find(|&at| lines.text(at) == "loc").unwrap_or(rest.end);
    let is_used = |&at: &usize| lines.text(at).starts_with('%') && lines.text(at + 1) != "=";
    let operands: Vec<String> =
        rest.clone().filter(is_used).map(|at| lines.text(at).into()).collect();
    let spelt = |tokens: &Tokens| {
        let is_bare = lines.text(tokens.start) == "<" && lines.has_layout(tokens);
        format!("{}{}", if is_bare { "!ttg.memdesc" } else { "" }, lines.spelt(tokens))
    };
    let type_of = |name: &String| known.get(&name[..])?.as_ref().map(spelt);
    Operation {
        results: own.results.iter().map(|(name, _)| name.clone()).collect(),
        operand_types: operands.iter().map(type_of).collect(),
        operands,
        types: own.types.iter().map(spelt).collect(),
        text: lines.spelt(&rest),
        ..Operation::default()
    }
}

/// `name` without quotes, and under its dialect's present name.
fn current(name: &str) -> String {
    match name.trim_matches('"').split_once('.') {
        Some(("triton_gpu", rest)) => format!("ttg.{rest}"),
        Some(("triton_nvidia_gpu", rest)) => format!("ttng.{rest}"),
        Some(("amdgpu", rest)) => format!("amdg.{rest}"),
        _ => name.trim_matches('"').into(),
    }
}

fn of_module(lines: &Lines, attributes: Tokens) -> Kernel {
    let value = |key: &str| {
        let is_key = |&at: &usize| {
            lines.unit.tokens[at].kind != Kind::Symbol && current(lines.text(at)) == key
        };
        attributes.clone().find(is_key).map(|at| lines.text(at + 2).trim_matches('"'))
    };
    let number = |key| value(key)?.parse().ok();
    Kernel {
        target: value("ttg.target").map(String::from),
        warps: number("ttg.num-warps"),
        lanes: number("ttg.threads-per-warp"),
        blocks: number("ttg.num-ctas"),
        ..Kernel::default()
    }
}
