//! What the reports' texts share.

use std::ops::Range;

use crate::gpu::Arch;

/// `1,152`, for a count in a sentence.
pub(super) fn grouped(count: i64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// `1 sector`, `1,152 sectors`.
pub(super) fn counted(count: i64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `text` with a single space for each run of white space.
pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What the vendor's profiler calls one pass through the banks.
pub(super) fn cost_unit(arch: Arch) -> &'static str {
    if arch.is_amd() { "cycle" } else { "wavefront" }
}

/// Aligned columns: text on the left, and `numbers` on the right.
pub(super) fn table(header: &[&str], rows: Vec<Vec<String>>, numbers: Range<usize>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numbers.contains(&index) {
            column.set_cell_alignment(comfy_table::CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
