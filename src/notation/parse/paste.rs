//! Clearing away what comes along with a pasted layout. Lines keep their numbers.

/// `text` without comment marks on every line, Markdown fences, or the data after a printed layout.
pub(in crate::notation) fn tidy(text: &str) -> String {
    let text = crate::text::with_plain_minus(&html_escape::decode_html_entities(text))
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let mut text = text.trim_start_matches('\u{feff}');
    if let Some(inside) = text
        .trim()
        .strip_prefix("/*")
        .and_then(|rest| rest.strip_suffix("*/"))
        .filter(|inside| !inside.contains("*/"))
    {
        text = inside.trim_start_matches(['*', '!']);
    }
    let is_fence = |line: &str| {
        line.trim()
            .strip_prefix("```")
            .is_some_and(|tag| tag.chars().all(|c| c.is_alphanumeric() || c == '+'))
    };
    let mut lines: Vec<_> =
        text.lines().map(|line| if is_fence(line) { "" } else { line }).collect();
    for mark in ['>', '/', '#', '*'] {
        let is_marked = |line: &&str| match line.trim_start() {
            line if mark == '/' => line.is_empty() || line.starts_with("//"),
            line => {
                line.is_empty()
                    || (line.starts_with(mark) && super::lexer::directive(line).is_none())
            }
        };
        if lines.iter().all(is_marked) {
            lines.iter_mut().for_each(|line| *line = line.trim_start().trim_start_matches(mark));
        }
    }
    // Of an MLIR operation, only the type of its result.
    for line in lines.iter_mut().filter(|line| line.trim_start().starts_with('%')) {
        *line = [": !cute.", "-> !cute."]
            .iter()
            .filter_map(|mark| line.rfind(mark).map(|at| at + mark.len() - "!cute.".len()))
            .max()
            .map_or(line, |at| &line[at..]);
    }
    clear_tensor_data(&mut lines);
    clear_grids(&mut lines);
    let text = super::printout::as_calls(&lines).join("\n");
    // The DSL's `tensor(raw_ptr(…) o LAYOUT, data=[[…]])`.
    match text.split_once(", data=").filter(|(before, _)| before.contains("raw_ptr")) {
        Some((before, _)) => format!("{before})"),
        None => text,
    }
}

/// C++'s `print_tensor`: a pointer and layout, a colon, then lines of numbers.
fn clear_tensor_data(lines: &mut [&str]) {
    let is_datum = |word: &str| {
        word.parse::<f64>().is_ok() || word.chars().all(|c| matches!(c, '-' | '=' | '|'))
    };
    let mut is_in_data = false;
    for line in lines {
        if is_in_data && line.split_whitespace().all(is_datum) {
            *line = "";
        } else {
            let heading = line
                .trim_end()
                .strip_suffix(':')
                .filter(|heading| heading.contains("b](") && heading.contains(':'));
            is_in_data = heading.is_some();
            *line = heading.unwrap_or(line);
        }
    }
}

/// The boxes that `print_layout`, and tilescope itself, draw under a layout.
fn clear_grids(lines: &mut [&str]) {
    let is_rule = |line: &str| line.trim_start().starts_with("+--");
    let is_part = |line: &str| {
        line.trim_start().starts_with("(_,_,")
            || line.chars().all(|c| c.is_ascii_digit() || " +-=#|.".contains(c))
    };
    if let Some(rule) = lines.iter().position(|line| is_rule(line)) {
        let start =
            lines[..rule].iter().rposition(|line| !is_part(line)).map_or(0, |title| title + 1);
        lines[start..].iter_mut().take_while(|line| is_part(line)).for_each(|line| *line = "");
    }
}
