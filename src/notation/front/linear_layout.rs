//! Triton's printout of a `LinearLayout`, as the call that makes it.

/// One line of a printout.
enum Line<'a> {
    /// ` - lane=4 -> (0, 2)`, as its input, that input's value and its coordinate.
    Basis(&'a str, &'a str, &'a str),
    /// ` - warp is a size 1 dimension`
    Empty(&'a str),
    /// `where out dims are: [dim0 (size 16), dim1 (size 8)]`
    Axes(&'a str),
}

fn line(text: &str) -> Option<Line<'_>> {
    let text = text.trim().trim_start_matches(['-', ' ']);
    if let Some(axes) = text.strip_prefix("where out dims are:") {
        return Some(Line::Axes(axes.trim().strip_prefix('[')?.split(']').next()?));
    } else if let Some(input) = text.strip_suffix(" is a size 1 dimension") {
        return Some(Line::Empty(input));
    }
    let ((input, value), basis) =
        text.split_once(" -> (").and_then(|(a, b)| Some((a.split_once('=')?, b)))?;
    let is_plain = input.chars().all(char::is_alphanumeric) && value.parse::<u64>().is_ok();
    is_plain.then_some(Line::Basis(input, value, basis.strip_suffix(')')?))
}

/// The calls, line for line, if `text` holds such printouts. Any other line is dropped.
pub(super) fn as_calls(text: &str) -> Option<String> {
    let lines: Vec<_> =
        text.contains("where out dims are").then(|| text.lines().map(line).collect())?;
    let (mut calls, mut is_open) = (Vec::new(), false);
    for line in lines {
        let start = if line.is_some() && !is_open { "printed_bases(" } else { "" };
        is_open = line.as_ref().map_or(is_open, |line| !matches!(line, Line::Axes(_)));
        calls.push(match line {
            Some(Line::Basis(input, value, basis)) => {
                format!("{start}[\"{input}\", {value}, [{basis}]],")
            }
            Some(Line::Empty(input)) => format!("{start}[\"{input}\"],"),
            Some(Line::Axes(axes)) => {
                let axes = axes.split(',').map(|axis| {
                    format!("[\"{}]", axis.trim().replace(" (size", "\",").replace(')', ""))
                });
                format!("{start}[{}])", axes.collect::<Vec<_>>().join(", "))
            }
            None => String::new(),
        });
    }
    Some(calls.join("\n"))
}
