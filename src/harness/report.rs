use std::fmt::{self, Display};

use super::Mismatch;
use super::printer::{Printer, RowFormat};
use super::session::session;
use crate::text::printable;

/// A table of results. If any row was checked, it ends with `Passed` or `Failed`.
///
/// Under [`run`](super::run), rows are printed as they are added, so a sweep that fails keeps them.
#[derive(Clone, Debug)]
pub struct Report {
    header: Vec<String>,
    /// The least width of each column.
    widths: Vec<usize>,
    rows: Vec<Vec<String>>,
    /// Whether every check passed, once there has been one.
    verdict: Option<bool>,
}

fn texts(cells: impl IntoIterator<Item: Display>) -> Vec<String> {
    cells.into_iter().map(|cell| printable(&cell.to_string())).collect()
}

impl Report {
    /// An empty table with these column names.
    pub fn new(header: impl IntoIterator<Item: Display>) -> Self {
        let header = texts(header);
        Self { widths: vec![8; header.len()], header, rows: Vec::new(), verdict: None }
    }

    /// Keeps room in each column for this many characters, and not 8. A wider cell is never cut, but
    /// the rows above it are printed already.
    pub fn widths(self, widths: impl Into<Vec<usize>>) -> Self {
        Self { widths: widths.into(), ..self }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item: Display>) {
        self.rows([cells]);
    }

    /// Adds rows together, so that their columns line up however wide they are.
    pub fn rows(&mut self, rows: impl IntoIterator<Item: IntoIterator<Item: Display>>) {
        self.add(rows.into_iter().map(|cells| self.fitted(cells)).collect());
    }

    /// Adds a row, with the outcome of its check in a last column.
    pub fn checked_row(
        &mut self,
        cells: impl IntoIterator<Item: Display>,
        check: Result<(), Mismatch>,
    ) {
        self.verdict = Some(self.has_passed() && check.is_ok());
        let outcome = check.map_or_else(|mismatch| mismatch.to_string(), |()| "ok".into());
        self.add(vec![[self.fitted(cells), texts([outcome])].concat()]);
    }

    /// Whether no check has failed.
    pub fn has_passed(&self) -> bool {
        self.verdict != Some(false)
    }

    /// Prints the header of a report that has no rows, which nothing else has.
    pub(super) fn print_if_empty(&self) {
        if self.rows.is_empty() {
            session().print(&self.header, false, &self.widths, &[]);
        }
    }

    /// One cell for each column, so that none is shifted. The last takes any that are left over.
    fn fitted(&self, cells: impl IntoIterator<Item: Display>) -> Vec<String> {
        let mut cells = texts(cells);
        let last = cells.split_off(cells.len().min(self.header.len().saturating_sub(1)));
        cells.push(last.join(" "));
        cells.resize(self.header.len(), String::new());
        cells
    }

    fn add(&mut self, rows: Vec<Vec<String>>) {
        let mut session = session();
        if let Some(has_passed) = self.verdict.filter(|_| session.is_running) {
            session.verdict = Some(has_passed && session.verdict != Some(false));
        }
        session.print(&self.header, self.verdict.is_some(), &self.widths, &rows);
        self.rows.extend(rows);
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut printer, mut text) = (Printer::new(RowFormat::Table), Vec::new());
        let printed = printer.columns(&self.header, self.verdict.is_some(), &[], &mut text);
        let printed = printed.and_then(|()| printer.rows(&self.rows, &mut text));
        printed.and_then(|()| printer.end(self.verdict, &mut text)).map_err(|_| fmt::Error)?;
        f.write_str(String::from_utf8_lossy(&text).trim_end())
    }
}
