//! Clearing away what comes along with a pasted layout. Lines keep their numbers.

use super::{diagnostic, language, linear_layout, printout};
use crate::text::{with_plain_breaks, with_plain_minus};

/// The statements in `text`, without the marks, labels and data that stand round them.
pub(super) fn tidy(text: &str) -> String {
    let text = without_marks(text);
    if let Some(calls) = linear_layout::as_calls(&text) {
        return calls;
    }
    let mut lines: Vec<_> = text.lines().collect();
    // Of an MLIR operation, only the type of its result.
    for line in lines.iter_mut().filter(|line| line.trim_start().starts_with('%')) {
        let marks = [": !cute.", "-> !cute."].iter();
        let starts =
            marks.filter_map(|mark| line.rfind(mark).map(|at| at + mark.len() - "!cute.".len()));
        *line = starts.max().map_or(line, |at| &line[at..]);
    }
    let prints: Vec<_> = lines.iter().map(|line| without_format(line)).collect();
    for (line, print) in lines.iter_mut().zip(&prints) {
        *line = print.as_deref().unwrap_or(line);
    }
    clear_tensor_data(&mut lines);
    clear_grids(&mut lines);
    let text =
        diagnostic::types(&lines).unwrap_or_else(|| printout::as_statements(&lines)).join("\n");
    // The DSL's `tensor(raw_ptr(…) o LAYOUT, data=[[…]])`.
    match text.split_once(", data=").filter(|(before, _)| before.contains("raw_ptr")) {
        Some((before, _)) => format!("{before})"),
        None => text,
    }
}

/// `text` without what a terminal, a web page or a log has added to any text: colours, entities,
/// fences, and a mark, a prompt or a number at the start of each line.
pub(in crate::notation) fn without_marks(text: &str) -> String {
    without(text, &['>', '/', '#', '*'])
}

/// The same, where only these `marks` can start each line.
pub(super) fn without(text: &str, marks: &[char]) -> String {
    let mut text = without_colors(&with_plain_minus(text.trim_start_matches('\u{feff}')));
    // Any other entity could be C++, as in `12 &sub;`.
    if ["&lt;", "&gt;", "&amp;", "&quot;", "&nbsp;", "&#"]
        .iter()
        .any(|entity| text.contains(entity))
    {
        text = with_plain_minus(&html_escape::decode_html_entities(&text));
    }
    let enclosed = |open, close| {
        text.trim().strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(close))
    };
    let comment = enclosed("/*", "*/").map(|inside| inside.trim_start_matches(['*', '!']));
    let text = comment.or(enclosed("\"", "\"")).or(enclosed("'", "'")).unwrap_or(&text);
    let is_fence = |line: &str| {
        line.trim()
            .strip_prefix("```")
            .is_some_and(|tag| tag.chars().all(|c| c.is_alphanumeric() || c == '+'))
    };
    let mut lines: Vec<_> =
        text.lines().map(|line| if is_fence(line) { "" } else { after_log_prefix(line) }).collect();
    clear_prompts(&mut lines);
    for &mark in marks {
        let is_marked = |line: &&str| match line.trim_start() {
            line if mark == '/' => line.is_empty() || line.starts_with("//"),
            line => line.is_empty() || (line.starts_with(mark) && !language::is_directive(line)),
        };
        if lines.iter().all(is_marked) {
            lines.iter_mut().for_each(|line| *line = line.trim_start().trim_start_matches(mark));
        }
    }
    clear_line_numbers(&mut lines);
    lines.join("\n")
}

/// `text` with plain line breaks, and without a terminal's colour codes.
pub(super) fn without_colors(text: &str) -> String {
    let text = with_plain_breaks(text);
    // Stripping drops all control characters, which only an error should otherwise speak of.
    if text.contains('\u{1b}') { anstream::adapter::strip_str(&text).to_string() } else { text }
}

/// Python's `print(f"a: {a}, b: {b}")` as `print(a); print(b)`.
fn without_format(line: &str) -> Option<String> {
    let (indent, format) =
        line.split_once("print(f").filter(|(before, _)| before.trim().is_empty())?;
    let format = format.strip_prefix(['"', '\''])?.trim_end().strip_suffix(')')?;
    let values = format
        .split('{')
        .skip(1)
        .filter_map(|part| Some(part.split_once('}')?.0.trim_end_matches(['=', ' '])));
    let prints: Vec<_> = values.map(|value| format!("print({value})")).collect();
    (!prints.is_empty()).then(|| format!("{indent}{}", prints.join("; ")))
}

/// `line` after torchrun's `[rank0]:` or MPI's `[1,0]<stdout>:`.
fn after_log_prefix(line: &str) -> &str {
    let Some((inside, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
        return line;
    };
    let is_rank = ["rank", "default"].iter().any(|word| inside.to_lowercase().starts_with(word))
        && inside.ends_with(|c: char| c.is_ascii_digit());
    let prefixed = rest.strip_prefix("<stdout>:").or(is_rank.then(|| rest.trim_start_matches(':')));
    prefixed.unwrap_or(line)
}

/// Python's `>>>` and `...`, and IPython's `In [1]:`, `...:` and `Out[1]:`.
fn clear_prompts(lines: &mut [&str]) {
    fn after_prompt(line: &str) -> Option<&str> {
        let line = line.trim_start();
        let numbered = || {
            let (number, rest) =
                line.strip_prefix("In [").or(line.strip_prefix("Out["))?.split_once("]:")?;
            number.trim().bytes().all(|byte| byte.is_ascii_digit()).then_some(rest)
        };
        line.strip_prefix(">>>")
            .or_else(numbered)
            .filter(|rest| rest.is_empty() || rest.starts_with(' '))
    }
    if lines.iter().any(|line| after_prompt(line).is_some()) {
        for line in lines {
            let continued =
                ["...:", "..."].iter().find_map(|prompt| line.trim_start().strip_prefix(prompt));
            *line = after_prompt(line)
                .or(continued)
                .map_or(line, |rest| rest.strip_prefix(' ').unwrap_or(rest));
        }
    }
}

/// The numbers that a compiler, `cat -n` or `grep -n` puts before each line.
fn clear_line_numbers(lines: &mut [&str]) {
    fn numbered(line: &str) -> Option<(u32, &str)> {
        let line = line.trim_start();
        let (digits, rest) =
            line.split_at(line.find(|c: char| !c.is_ascii_digit()).unwrap_or(line.len()));
        let marked =
            [" | ", " |", "\t", ": ", ":\t"].iter().find_map(|mark| rest.strip_prefix(mark));
        let is_code =
            |rest: &&str| !rest[1..].starts_with(|c: char| c.is_ascii_digit() || "_-?".contains(c));
        let bare =
            (rest.starts_with([' ', ':']).then_some(rest).filter(is_code)).map(|rest| &rest[1..]);
        Some((digits.parse().ok()?, marked.or(bare).or(rest.is_empty().then_some(""))?))
    }
    // The line under a compiler's excerpt only points into it.
    let is_blank = |line: &str| line.chars().all(|c| c.is_whitespace() || "|^~".contains(c));
    let Some(all) = lines
        .iter()
        .filter(|line| !is_blank(line))
        .map(|line| numbered(line))
        .collect::<Option<Vec<_>>>()
    else {
        return;
    };
    // `8 | 1`, `4: 2` and `3 o (4,4):(1,4)` are values, and have no line number.
    let is_code = |&(_, rest): &(u32, &str)| {
        (rest.contains(['<', '=', ';']) || rest.contains("):("))
            && !rest
                .trim_start()
                .starts_with(['o', '∘', '<', '=', '+', '-', '*', '/', '%', '?', '>', '&', '^', '!'])
    };
    if all.is_sorted_by(|a, b| a.0 < b.0)
        && all.iter().any(is_code)
        && (all.len() > 1 || !lines.concat().contains(" o ") || lines.concat().contains('|'))
    {
        lines.iter_mut().for_each(|line| *line = numbered(line).map_or("", |(_, rest)| rest));
    }
}

/// C++'s `print_tensor`: a layout, a colon, then lines of numbers.
fn clear_tensor_data(lines: &mut [&str]) {
    let is_datum = |word: &str| {
        word.parse::<f64>().is_ok()
            || word.chars().all(|c| c.is_ascii_digit() || "-=|(,_)".contains(c))
    };
    let mut is_in_data = false;
    for line in lines {
        if is_in_data && line.split_whitespace().all(is_datum) {
            *line = "";
        } else {
            let heading =
                line.trim_end().strip_suffix(':').filter(|heading| printout::is_layout(heading));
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
