//! A conversion in words.

use std::fmt;

use super::{Conversion, Converted};
use crate::analysis::convert::{Along, Moves, Pattern, Repeat, Transfer};
use crate::layout::IntTuple;
use crate::message::{Setting, message};
use crate::query::prose::{counted, grouped, table};
use crate::text::wrapped_to;
use crate::thread::Holder;

const WIDTH: usize = 80;

/// The most rows and columns of a pattern that are shown.
const MAX_SHOWN: [usize; 2] = [16, 6];

/// The most transfers of one thread that are listed, each way.
const MAX_LISTED: usize = 64;

/// `16 × 8`
pub(super) fn size(axes: &[i64]) -> String {
    axes.iter().map(i64::to_string).collect::<Vec<_>>().join(" × ")
}

/// `V4`, or `V4..7`.
fn values(first: i64, run: i64) -> String {
    if run == 1 { format!("V{first}") } else { format!("V{first}..{}", first + run - 1) }
}

fn held(Holder { thread, value }: Holder, run: i64) -> String {
    format!("T{thread} {}", values(value, run))
}

impl Converted {
    fn describe(&self, is_transposed: bool) -> String {
        let mut text = format!("{}: {}", self.operand, size(&self.tile));
        if self.tile.len() == 2 {
            text += &format!(" ({})", self.axes.join(" × "));
        }
        text.extend(self.element_bits.map(|bits| format!(", {bits}-bit")));
        if self.repeats.iter().any(|&count| count > 1) {
            text += &format!(", repeated {}", size(&self.repeats));
        }
        text + if is_transposed { ", transposed" } else { "" }
    }
}

impl Conversion {
    pub(super) fn verdict(&self) -> String {
        let meaning = match self.moves {
            Moves::Nothing => "each thread already holds what it needs, in the same order",
            Moves::Registers => "each thread already holds what it needs, in another order",
            Moves::Lanes => "elements must move between lanes, but none leaves its warp",
            Moves::Warps => "elements must move between warps, so through shared memory",
        };
        format!("{}: {meaning}", self.moves)
    }

    pub(super) fn sides(&self) -> [String; 2] {
        [
            format!("from {}", self.from.describe(self.transposed)),
            format!("to {}", self.to.describe(false)),
        ]
    }

    /// How much moves, and what that costs.
    pub(super) fn findings(&self) -> Vec<String> {
        let counts = self.counts;
        let kinds = [
            (counts.nothing, "in place"),
            (counts.registers, "from another register"),
            (counts.lanes, "from another lane"),
            (counts.warps, "from another warp"),
        ];
        let kinds = kinds.iter().filter(|(count, _)| *count > 0);
        let kinds: Vec<_> =
            kinds.map(|(count, how)| format!("{} {how}", grouped(*count))).collect();
        let (threads, each) =
            (counted(self.to.threads, "thread"), counted(self.to.values, "value"));
        let mut lines = vec![format!("For {threads} of {each}: {}.", kinds.join(", "))];
        let (bits, warp) = (self.element_bits.unwrap_or(0), self.warp);
        lines.extend(match (self.moves, self.least_shuffles.or(self.least_shared_bytes)) {
            (Moves::Nothing, _) => None,
            (Moves::Registers, _) if self.uniform => Some(
                "The order is the same in every thread, so it is fixed at compile time.".into(),
            ),
            (Moves::Registers, _) => {
                Some("The order differs between threads, so each must select at run time.".into())
            }
            (Moves::Lanes, Some(least)) => Some(format!(
                "With {bits}-bit elements, a warp of {warp} lanes needs at least {}.",
                counted(least, "shuffle")
            )),
            (_, Some(least)) => Some(format!(
                "With {bits}-bit elements, at least {} must pass between warps of {warp} lanes.",
                counted(least, "byte")
            )),
            (_, None) => Some(format!("A warp has {warp} lanes.")),
        });
        lines.extend(self.triton.as_ref().map(super::triton::verdict));
        lines
    }

    /// What one thread takes, and what it gives to others.
    fn of_thread(&self, thread: i64) -> Vec<String> {
        let list = |verb: &str, way: &str, ends: fn(&Transfer) -> [Holder; 2]| {
            let is_listed = |it: &Transfer| {
                ends(it)[0].thread == thread && (way == "from" || it.moves >= Moves::Lanes)
            };
            let row = |it: Transfer| {
                let element: Vec<_> = self.transfers.plan.coordinate(it.element).collect();
                let (element, [own, other]) = (IntTuple::from(&element[..]), ends(&it));
                vec![
                    values(own.value, 1),
                    element.to_string(),
                    held(other, 1),
                    it.moves.to_string(),
                ]
            };
            let mut all = self.transfers.iter().filter(is_listed);
            let rows: Vec<_> = all.by_ref().take(MAX_LISTED).map(row).collect();
            if rows.is_empty() {
                return format!("T{thread} {verb} nothing {way} another thread.");
            }
            let text = table(&[&format!("T{thread} {verb}"), "element", way, "moves"], rows, 0..0);
            match all.count() {
                0 => text,
                more => {
                    format!("{text}\n… and {more} more; {} has each.", Setting::Format.to("json"))
                }
            }
        };
        vec![
            list("takes", "from", |it| [it.to, it.from]),
            list("gives", "to", |it| [it.from, it.to]),
        ]
    }
}

fn pattern(Pattern { run, rows, repeats }: &Pattern) -> String {
    let ([most_rows, most_columns], columns) = (MAX_SHOWN, rows[0].1.len());
    let heads = (0..columns.min(most_columns) as i64).map(|column| values(column * run, *run));
    let heads: Vec<_> = ["takes".into()].into_iter().chain(heads).collect();
    let row = |(thread, givers): &(i64, Vec<Holder>)| {
        let givers = givers.iter().take(most_columns).map(|&giver| held(giver, *run));
        [format!("T{thread}")].into_iter().chain(givers).collect()
    };
    let shown = rows.iter().take(most_rows).map(row).collect();
    let mut lines = vec![table(&heads.iter().map(String::as_str).collect::<Vec<_>>(), shown, 0..0)];
    if rows.len() > most_rows || columns > most_columns {
        let rest = message!(
            "The rest has no short pattern; ",
            Setting::Thread.to("N"),
            " lists one thread, and ",
            Setting::Format.to("json"),
            " all."
        );
        lines.push(wrapped_to(WIDTH, &rest.to_string(), "", 0));
    } else {
        lines.extend(repeats.iter().enumerate().map(|(index, it)| repeat(it, index == 0)));
    }
    lines.join("\n")
}

fn repeat(&Repeat { along, every, times, step }: &Repeat, is_first: bool) -> String {
    let added = step.iter().zip(["T", "V"]).filter(|(step, _)| **step != 0);
    let added: Vec<_> = added.map(|(step, name)| format!("{name}{step:+}")).collect();
    let change = match &added[..] {
        [] => "with the same givers".into(),
        _ => format!("with the givers moved by {}", added.join(" ")),
    };
    let unit = if along == Along::Threads { "thread" } else { "value" };
    let every = if every == 1 { unit.into() } else { counted(every, unit) };
    let subject = if is_first { "This" } else { "All that" };
    format!("{subject} repeats every {every} ({times} times), {change}.")
}

impl fmt::Display for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let findings = self.findings().into_iter().map(|line| wrapped_to(WIDTH, &line, "", 0));
        let causes = self.triton.iter().flat_map(|it| &it.causes);
        let mut parts = vec![
            format!("{}\n  {}", self.verdict(), self.sides().join("\n  ")),
            findings.chain(causes.map(|it| format!("  {it}"))).collect::<Vec<_>>().join("\n"),
        ];
        match self.transfers.thread {
            Some(thread) => parts.extend(self.of_thread(thread)),
            None => parts.extend((self.moves != Moves::Nothing).then(|| pattern(&self.pattern))),
        }
        f.write_str(&parts.join("\n\n"))
    }
}
