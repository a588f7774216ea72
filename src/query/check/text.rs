//! A check in words.

use std::fmt;

use super::{CheckReport, CheckedAccess, CheckedConversion, CheckedKernel, Site};
use crate::analysis::convert::Emitted;
use crate::layout::IntTuple;
use crate::query::banks::collision;
use crate::query::prose::{cost_unit, counted, table};
use crate::text::{printable, wrapped_to};

const WIDTH: usize = 80;

/// Each different item in order, with how often it comes.
fn merged<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut all: Vec<(T, usize)> = Vec::new();
    for item in items {
        match all.iter_mut().find(|(own, _)| *own == item) {
            Some((_, count)) => *count += 1,
            None => all.push((item, 1)),
        }
    }
    all
}

/// A table in which equal rows stand once, with their number after the second column.
fn merged_table(
    header: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    numbers: std::ops::Range<usize>,
) -> Option<String> {
    let row = |(mut row, count): (Vec<String>, usize)| {
        row[1].extend((count > 1).then(|| format!(" ×{count}")));
        row
    };
    let rows: Vec<_> = merged(rows).into_iter().map(row).collect();
    (!rows.is_empty()).then(|| table(header, rows, numbers))
}

/// `matmul.py:31`, without the folders.
fn place(Site { file, line, .. }: &Site) -> String {
    printable(&format!("{}:{line}", file.rsplit(['/', '\\']).next().unwrap_or(file)))
}

impl CheckedAccess {
    fn name(&self) -> String {
        let operand = self.operand.map(|it| format!(" {it}")).unwrap_or_default();
        printable(&format!("{}{operand}", self.instruction))
    }

    fn cost_row(&self) -> Vec<String> {
        let ideal = self.total.zip(self.excess).map(|(total, excess)| total - excess);
        let numbers = [self.width, self.ways, self.total, ideal];
        let numbers = numbers.map(|it| it.map_or("?".into(), |it| it.to_string()));
        let other = self.may_use.map(|it| format!("may use {it}"));
        [place(&self.site), self.name()]
            .into_iter()
            .chain(numbers)
            .chain([other.unwrap_or_default()])
            .collect()
    }

    fn descriptor_row(&self) -> Option<Vec<String>> {
        let descriptor = self.descriptor.as_ref()?;
        let major = descriptor.major.map(|it| format!(", {it}-major")).unwrap_or_default();
        let verdict = descriptor
            .mode
            .map_or("not legal".into(), |it| format!("legal: {}{major}", it.description));
        Some(vec![place(&self.site), self.name(), verdict])
    }

    /// What is wrong with it, if anything is.
    fn finding(&self) -> Option<String> {
        let heading = format!("{}, {}", place(&self.site), self.name());
        if let Some(cause) = &self.unknown {
            return Some(format!("{heading}: unknown; {}.", cause.clone().printable()));
        } else if let Some(reason) = self.descriptor.as_ref().and_then(|it| it.reason.as_ref()) {
            return Some(format!("{heading}: not legal; {reason}."));
        }
        Some(collision(&heading, self.width?, self.worst.as_ref()?, true).join("\n"))
    }
}

impl CheckedConversion {
    fn row(&self) -> Vec<String> {
        let (emitted, shape) = match &self.lowering {
            Some(it) => (it.emitted.to_string(), IntTuple::from(&self.shape[..]).to_string()),
            None => ("?".into(), "?".into()),
        };
        let bytes = self.bytes.map_or("?".into(), |it| it.to_string());
        vec![place(&self.site), self.instruction.clone(), shape, bytes, emitted]
    }

    fn finding(&self) -> Option<String> {
        let heading = format!("{}, {}", place(&self.site), self.instruction);
        if let Some(cause) = &self.unknown {
            return Some(format!("{heading}: unknown; {}.", cause.clone().printable()));
        }
        let lowering = self.lowering.as_ref().filter(|it| it.emitted >= Emitted::Shuffle)?;
        let doubt = lowering.doubt.map(|it| format!("; {it}")).unwrap_or_default();
        let causes: String = lowering.causes.iter().map(|it| format!("\n  {it}")).collect();
        Some(format!("{heading}: {}, since {}{doubt}.{causes}", lowering.emitted, lowering.reason))
    }
}

/// Each different one once, wrapped.
fn sentences(all: impl Iterator<Item = String>) -> Option<String> {
    let all: Vec<_> = merged(all).into_iter().map(|(text, _)| text).collect();
    (!all.is_empty()).then(|| wrapped_to(WIDTH, &all.join("\n"), "", 0))
}

impl CheckedKernel {
    fn verdict(&self) -> String {
        let (arch, all) = (self.arch, self.accesses.len());
        let count =
            |is: fn(&CheckedAccess) -> bool| self.accesses.iter().filter(|it| is(it)).count();
        let faults = [
            (count(|it| it.conflicts() && it.may_use.is_none()), "with bank conflicts"),
            (
                count(|it| it.conflicts() && it.may_use.is_some()),
                "with bank conflicts as plain loads or stores",
            ),
            (count(CheckedAccess::is_illegal), "not legal"),
            (count(|it| it.unknown.is_some()), "unknown"),
        ];
        let faults = faults.iter().filter(|(count, _)| *count > 0);
        let faults: Vec<_> = faults.map(|(count, what)| format!("{count} {what}")).collect();
        let accesses = if all == 1 { "1 access".into() } else { format!("{all} accesses") };
        match (all, &faults[..]) {
            (0, _) => "No load, store or descriptor of shared memory to check.".into(),
            (_, []) => format!("No bank conflicts on {arch} in {accesses}."),
            _ => format!("Of {accesses} on {arch}: {}.", faults.join(", ")),
        }
    }

    fn limits(&self) -> impl Iterator<Item = String> {
        let counted = || self.accesses.iter().filter(|it| it.executed > Some(0));
        let notes =
            counted().flat_map(|it| it.notes.iter().map(|note| format!("{}: {note}.", it.name())));
        let may_differ = counted().any(|it| it.may_use.is_some()).then_some(
            "The counts are for plain loads and stores. Where the compiler may use another instruction, its ways can differ.",
        );
        let once = (!self.exact && counted().next().is_some())
            .then_some("Each access is counted once, however often it runs.");
        notes.chain(may_differ.into_iter().chain(once).map(String::from))
    }
}

impl fmt::Display for CheckedKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.block.map(|it| format!(", {}", counted(it.iter().product(), "thread")));
        let title =
            format!("{}: {}{}", printable(&self.name), self.arch, threads.unwrap_or_default());
        let unit = format!("{}s", cost_unit(self.arch));
        let plain = self.accesses.iter().filter(|it| it.descriptor.is_none());
        let header = ["line", "access", "bytes", "ways", &unit, "ideal", ""];
        let costs = merged_table(&header, plain.map(CheckedAccess::cost_row), 2..6);
        let described = self.accesses.iter().filter_map(CheckedAccess::descriptor_row);
        let mut tables = [costs, merged_table(&["line", "access", "descriptor"], described, 0..0)];
        if self.accesses.iter().any(CheckedAccess::is_illegal) {
            tables.reverse();
        }
        let conversions = self.conversions.iter().map(CheckedConversion::row);
        let rest = [
            sentences(self.accesses.iter().filter_map(CheckedAccess::finding)),
            merged_table(&["line", "conversion", "shape", "bytes", "emits"], conversions, 3..4),
            sentences(self.conversions.iter().filter_map(CheckedConversion::finding)),
            sentences(self.limits().chain([self.verdict()])),
        ];
        let parts = [Some(title)].into_iter().chain(tables).chain(rest).flatten();
        f.write_str(&parts.collect::<Vec<_>>().join("\n\n"))
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> = self.kernels.iter().map(ToString::to_string).collect();
        // The last line must speak for the whole, and not for the last kernel alone.
        if parts.len() > 1 {
            let fails = |it: &&CheckedKernel| !it.accesses.iter().all(CheckedAccess::is_clean);
            let (failed, all) = (self.kernels.iter().filter(fails).count(), parts.len());
            parts.push(format!("Kernels with an access that conflicts, is not legal or is unknown: {failed} of {all}."));
        }
        f.write_str(&parts.join("\n\n"))
    }
}
