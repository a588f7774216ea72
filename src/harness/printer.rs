//! A report's rows as text, a few at a time.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use textwrap::core::display_width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Table,
    Csv,
    Json,
}

impl Format {
    pub const ALL: [(&str, Self); 3] =
        [("table", Self::Table), ("csv", Self::Csv), ("json", Self::Json)];
}

/// Law: rows printed in any batches make one table, CSV file or JSON array.
#[derive(Debug)]
pub(super) struct Printer {
    format: Format,
    header: Vec<String>,
    /// The widest cell so far of each column.
    widths: Vec<usize>,
    has_begun: bool,
}

impl Printer {
    pub fn new(format: Format, header: Vec<String>, widths: &[usize]) -> Self {
        let widths = (0..header.len()).map(|k| widths.get(k).copied().unwrap_or(0)).collect();
        Self { format, header, widths, has_begun: false }
    }

    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn rows(&mut self, rows: &[Vec<String>], mut out: impl Write) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        match self.format {
            Format::Table => {
                let lines = self.table(rows);
                let header = &lines[..if is_first { 3 } else { 0 }];
                let mut shown = header.iter().chain(&lines[4..lines.len() - 1]);
                shown.try_for_each(|line| writeln!(out, "{line}"))?;
            }
            Format::Csv => {
                let mut csv = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
                let mut all = is_first.then_some(&self.header).into_iter().chain(rows);
                all.try_for_each(|row| csv.write_record(row))?;
                out.write_all(&csv.into_inner().map_err(|error| error.into_error())?)?;
            }
            Format::Json => {
                write!(out, "{}", if is_first { "[" } else { "" })?;
                for (k, row) in rows.iter().enumerate() {
                    let fields: Vec<_> = self.header.iter().zip(row).map(field).collect();
                    let comma = if is_first && k == 0 { "" } else { "," };
                    write!(out, "{comma}\n{{{}}}", fields.join(", "))?;
                }
            }
        }
        out.flush()
    }

    /// Closes what has been printed. Only a table has room for the verdict.
    pub fn end(mut self, has_passed: Option<bool>, mut out: impl Write) -> io::Result<()> {
        self.rows(&[], &mut out)?;
        match self.format {
            Format::Table => {
                let verdict = has_passed.map_or("", |it| if it { "Passed\n" } else { "Failed\n" });
                write!(out, "{}\n{verdict}", self.table(&[])[4])
            }
            Format::Csv => Ok(()),
            Format::Json => writeln!(out, "\n]"),
        }
    }

    /// Three lines of header, a blank row that keeps the columns' widths, the rows, and the border.
    fn table(&mut self, rows: &[Vec<String>]) -> Vec<String> {
        for row in rows {
            self.widths.resize(self.widths.len().max(row.len()), 0);
            self.widths
                .iter_mut()
                .zip(row)
                .for_each(|(it, cell)| *it = display_width(cell).max(*it));
        }
        let mut table = Table::new();
        table.load_style(presets::UTF8_FULL_CONDENSED).set_header(&self.header);
        table.add_row(self.widths.iter().map(|&width| " ".repeat(width))).add_rows(rows);
        table.lines().collect()
    }
}

/// A cell that is a number stays one.
fn field((name, cell): (&String, &String)) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let is_number = cell.parse::<serde_json::Number>().is_ok();
    format!("{}: {}", quoted(name), if is_number { cell.clone() } else { quoted(cell) })
}
