//! A compiler's message, as the CuTe types that it mentions.

/// What shows that a text is a compiler's.
const SIGNS: [&str; 7] =
    ["[with ", "instantiation of", "required from", "error:", "error #", "note:", "warning:"];

const TYPES: [&str; 5] = ["Layout<", "ComposedLayout<", "Tensor<", "TiledMMA<", "TiledCopy<"];

/// A statement for each type, line for line, if `lines` are a message that has any.
pub(super) fn types(lines: &[&str]) -> Option<Vec<String>> {
    let is_message = |line: &&str| {
        let first = SIGNS.iter().filter_map(|sign| line.find(sign)).min();
        // Code can hold the same words in a comment or a string.
        first.is_some_and(|at| {
            !line[..at].contains("//")
                && !line[..at].contains("(\"")
                && !line[..at].contains("<< \"")
                && !line.trim_start().starts_with('#')
        })
    };
    let statements: Vec<_> = lines
        .iter()
        .any(is_message)
        .then(|| lines.iter().map(|line| statements(line)).collect())?;
    statements.iter().any(|line: &String| !line.is_empty()).then_some(statements)
}

fn statements(line: &str) -> String {
    let Some((subject, rest)) = line.split_once("[with ") else {
        return mentioned(line)
            .filter(|it| it.contains("cute::") && it.contains("tuple<") || it.contains("C<"))
            .map(|it| format!("{it}; "))
            .collect();
    };
    let bindings: Vec<_> = outside_brackets(rest)
        .filter_map(|binding| binding.split_once('='))
        .map(|(name, value)| {
            // g++ writes `int N = 4`.
            (name.split_whitespace().last().unwrap_or_default(), value.trim())
        })
        .collect();
    let is_type = |value: &str| {
        mentioned(value).next()
            == Some(value.trim_start_matches("const ").trim_end_matches([' ', '&']))
    };
    // The message is about a class, or else about the types that are bound, or else about those of
    // a function's parameters. What a function returns is none of these.
    let (class, parameters) = subject.split_once('(').unwrap_or((subject, ""));
    let wholes: Vec<_> = match mentioned(class).next() {
        Some(class) if !subject.contains(&format!("{class} cute::")) => vec![class],
        _ if bindings.iter().any(|(_, value)| is_type(value)) => Vec::new(),
        _ => mentioned(parameters).collect(),
    };
    let is_needed = |(name, value): &&(&str, &str)| {
        let mut words =
            wholes.iter().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.any(|word| word == *name) || wholes.is_empty() && is_type(value)
    };
    let declarations =
        bindings.iter().filter(is_needed).map(|(name, value)| format!("using {name} = {value}; "));
    declarations.chain(wholes.iter().map(|whole| format!("{whole}; "))).collect()
}

/// Each layout, tensor, tiled MMA or tiled copy in `text` that is not inside another.
fn mentioned(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
        loop {
            let open = text.find('<')?;
            let start = text[..open].trim_end_matches(is_word).len();
            let (name, rest) = (text[start..=open].trim_start_matches("cute::"), &text[start..]);
            text = &text[open + 1..];
            if TYPES.contains(&name) {
                let mut depth = 0;
                let close = rest.find(|c| {
                    depth += i32::from(c == '<') - i32::from(c == '>');
                    c == '>' && depth == 0
                })?;
                text = &rest[close + 1..];
                return Some(&rest[..=close]);
            }
        }
    })
}

/// The parts of `text` between commas or semicolons, up to the `]` that closes it.
fn outside_brackets(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let mut step = move |c: char| {
        depth += i32::from("<([{".contains(c)) - i32::from(">)]}".contains(c));
        depth
    };
    let mut until_close = step;
    let end = text.find(|c| until_close(c) < 0).unwrap_or(text.len());
    text[..end].split(move |c| step(c) == 0 && matches!(c, ',' | ';'))
}
