use std::fmt::{self, Display};

use comfy_table::{Table, presets};

use super::Mismatch;
use crate::text::printable;

/// A table of results. If any row was checked, it ends with `Passed` or `Failed`.
#[derive(Clone, Debug)]
pub struct Report {
    header: Vec<String>,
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
        Self { header: texts(header), rows: Vec::new(), verdict: None }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item: Display>) {
        self.rows.push(texts(cells));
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
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = self.header.iter().map(String::as_str).chain(self.verdict.map(|_| "check"));
        let mut table = Table::new();
        table.load_style(presets::UTF8_FULL_CONDENSED).set_header(header).add_rows(&self.rows);
        table.fmt(f)?;
        match self.verdict {
            Some(true) => f.write_str("\nPassed"),
            Some(false) => f.write_str("\nFailed"),
            None => Ok(()),
        }
    }
}
