//! A report's rows as text, a few at a time.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use textwrap::core::display_width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowFormat {
    Table,
    Csv,
    Json,
}

impl RowFormat {
    pub const ALL: [(&str, Self); 3] =
        [("table", Self::Table), ("csv", Self::Csv), ("json", Self::Json)];
}

/// Law: rows printed in any batches make one JSON array, or for each header one table or CSV block.
#[derive(Debug)]
pub(super) struct Printer {
    format: RowFormat,
    header: Vec<String>,
    /// The widest cell so far of each column.
    widths: Vec<usize>,
    has_header: bool,
    has_rows: bool,
}

impl Printer {
    pub fn new(format: RowFormat) -> Self {
        Self { format, header: Vec::new(), widths: Vec::new(), has_header: false, has_rows: false }
    }

    /// Names the columns of the next rows.
    pub fn columns(
        &mut self,
        names: &[String],
        is_checked: bool,
        widths: &[usize],
        mut out: impl Write,
    ) -> io::Result<()> {
        // A CSV file cannot gain the column later.
        let check = (is_checked || self.format == RowFormat::Csv).then(|| "check".to_owned());
        let header: Vec<_> = names.iter().cloned().chain(check).collect();
        if header != self.header {
            match self.format {
                RowFormat::Table if self.has_header => writeln!(out, "{}", self.table(&[])[4])?,
                RowFormat::Csv if self.has_header => writeln!(out)?,
                _ => {}
            }
            self.widths = (0..header.len()).map(|k| widths.get(k).copied().unwrap_or(0)).collect();
            (self.header, self.has_header) = (header, false);
        }
        Ok(())
    }

    pub fn rows(&mut self, rows: &[Vec<String>], mut out: impl Write) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_header, true);
        match self.format {
            RowFormat::Table => {
                let lines = self.table(rows);
                let header = &lines[..if is_first { 3 } else { 0 }];
                let mut shown = header.iter().chain(&lines[4..lines.len() - 1]);
                shown.try_for_each(|line| writeln!(out, "{line}"))?;
            }
            RowFormat::Csv => {
                let mut csv = csv::Writer::from_writer(Vec::new());
                for row in is_first.then_some(&self.header).into_iter().chain(rows) {
                    let cells = row.iter().map(String::as_str).chain([""]);
                    csv.write_record(cells.take(self.header.len()))?;
                }
                out.write_all(&csv.into_inner().map_err(|error| error.into_error())?)?;
            }
            RowFormat::Json => {
                for row in rows {
                    let fields: Vec<_> = self.header.iter().zip(row).map(field).collect();
                    let before =
                        if std::mem::replace(&mut self.has_rows, true) { "," } else { "[" };
                    write!(out, "{before}\n{{{}}}", fields.join(", "))?;
                }
            }
        }
        out.flush()
    }

    /// Closes what has been printed. Only a table has room for the verdict.
    pub fn end(mut self, has_passed: Option<bool>, mut out: impl Write) -> io::Result<()> {
        match self.format {
            RowFormat::Table => {
                let verdict = has_passed.map_or("", |it| if it { "Passed\n" } else { "Failed\n" });
                write!(out, "{}\n{verdict}", self.table(&[])[4])
            }
            RowFormat::Csv => Ok(()),
            RowFormat::Json => writeln!(out, "{}\n]", if self.has_rows { "" } else { "[" }),
        }
    }

    /// Three lines of header, a blank row that keeps the columns' widths, the rows, and the border.
    fn table(&mut self, rows: &[Vec<String>]) -> Vec<String> {
        for row in rows {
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

#[cfg(test)]
mod tests {
    use super::{Printer, RowFormat};

    #[test]
    fn a_checked_row_may_follow_a_plain_one() {
        let print = |format| {
            let (mut printer, mut text) = (Printer::new(format), Vec::new());
            for row in [vec!["a,b".to_owned()], vec!["1".into(), "ok".into()]] {
                printer.columns(&["x".into()], row.len() > 1, &[], &mut text).unwrap();
                printer.rows(&[row], &mut text).unwrap();
            }
            printer.end(Some(true), &mut text).unwrap();
            String::from_utf8(text).unwrap()
        };
        assert_eq!(print(RowFormat::Csv), "x,check\n\"a,b\",\n1,ok\n");
        assert_eq!(
            print(RowFormat::Json),
            "[\n{\"x\": \"a,b\"},\n{\"x\": 1, \"check\": \"ok\"}\n]\n"
        );
    }
}
