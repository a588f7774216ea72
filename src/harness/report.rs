use std::fmt::{self, Display};

use super::Mismatch;
use super::printer::{Format, Printer};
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
    pub(super) verdict: Option<bool>,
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
        let first = self.rows.len();
        self.rows.extend(rows.into_iter().map(texts));
        if first < self.rows.len() {
            session().print(self.header(), &self.widths, &self.rows[first..]);
        }
    }

    /// Adds a row, with the outcome of its check in a last column.
    pub fn checked_row(
        &mut self,
        cells: impl IntoIterator<Item: Display>,
        check: Result<(), Mismatch>,
    ) {
        self.verdict = Some(self.has_passed() && check.is_ok());
        let outcome = check.map_or_else(|mismatch| mismatch.to_string(), |()| "ok".into());
        self.row(texts(cells).into_iter().chain([outcome]));
    }

    /// Whether no check has failed.
    pub fn has_passed(&self) -> bool {
        self.verdict != Some(false)
    }

    /// Prints the header of a report that has no rows, which nothing else has.
    pub(super) fn print_if_empty(&self) {
        if self.rows.is_empty() {
            session().print(self.header(), &self.widths, &[]);
        }
    }

    fn header(&self) -> Vec<String> {
        self.header.iter().cloned().chain(self.verdict.map(|_| "check".into())).collect()
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut printer, mut text) = (Printer::new(Format::Table, self.header(), &[]), Vec::new());
        let printed = printer.rows(&self.rows, &mut text);
        printed.and_then(|()| printer.end(self.verdict, &mut text)).map_err(|_| fmt::Error)?;
        f.write_str(String::from_utf8_lossy(&text).trim_end())
    }
}
