//! Names with parameters in them: `SM90_64x{N}x16_{D=F16|F32}F16F16_{SS|RS}`.

/// One stretch of a name.
#[derive(Clone, Copy, Debug)]
enum Part<'a> {
    /// `{N}`: any number.
    Number { name: &'a str },
    /// `{D=F16|F32}`, `{SS|RS}`, or plain text, which is a choice of one.
    Choice { name: Option<&'a str>, choices: &'a str },
}

/// The first part of `pattern`, and the rest.
fn split(pattern: &str) -> Option<(Part<'_>, &str)> {
    let Some((inside, rest)) = pattern.strip_prefix('{').and_then(|rest| rest.split_once('}'))
    else {
        let len = pattern
            .char_indices()
            .skip(1)
            .find(|&(_, c)| c == '{')
            .map_or(pattern.len(), |(at, _)| at);
        return (len > 0)
            .then(|| (Part::Choice { name: None, choices: &pattern[..len] }, &pattern[len..]));
    };
    Some(match inside.split_once('=') {
        Some((name, choices)) => (Part::Choice { name: Some(name), choices }, rest),
        None if inside.contains('|') => (Part::Choice { name: None, choices: inside }, rest),
        None => (Part::Number { name: inside }, rest),
    })
}

fn parts(pattern: &str) -> impl Iterator<Item = Part<'_>> {
    std::iter::successors(split(pattern), |(_, rest)| split(rest)).map(|(part, _)| part)
}

/// How much of `text`, from its start, is a name or a pattern.
pub(in crate::notation) fn len(text: &str) -> usize {
    let mut is_inside = false;
    let ends = |c: char| {
        let is_part = c.is_alphanumeric()
            || c == '_'
            || if is_inside { "=|}".contains(c) } else { ":{".contains(c) };
        is_inside = (is_inside || c == '{') && c != '}';
        !is_part
    };
    text.find(ends).unwrap_or(text.len())
}

/// The names of the parameters, or what is wrong with the pattern.
pub(in crate::notation) fn parameters(pattern: &str) -> Result<Vec<&str>, &'static str> {
    let ways = parts(pattern).fold(1_usize, |ways, part| match part {
        Part::Choice { choices, .. } => ways.saturating_mul(choices.split('|').count()),
        Part::Number { .. } => ways,
    });
    if pattern.matches('{').count() != pattern.matches('}').count() {
        return Err("a `{` in a name needs its `}`, with no spaces between");
    } else if ways > 1 << 12 || parts(pattern).count() > 64 {
        return Err("a name is limited to 64 parts and 4096 spellings");
    }
    let name = |part| match part {
        Part::Number { name } => Some(name),
        Part::Choice { name, .. } => name,
    };
    Ok(parts(pattern).filter_map(name).collect())
}

/// What each parameter is in `name`, if that fits the pattern in any letter case.
pub(in crate::notation) fn bind(pattern: &str, name: &str) -> Option<Vec<(String, String)>> {
    // The first letter turns nearly every pattern away.
    if pattern
        .bytes()
        .zip(name.bytes())
        .next()
        .is_some_and(|(own, given)| own != b'{' && !own.eq_ignore_ascii_case(&given))
    {
        return None;
    }
    let Some((part, rest)) = split(pattern) else { return name.is_empty().then(Vec::new) };
    let with = |parameter: Option<&str>, text: &str| {
        let mut bound = bind(rest, &name[text.len()..])?;
        bound.extend(parameter.map(|parameter| (parameter.to_owned(), text.to_owned())));
        Some(bound)
    };
    match part {
        Part::Number { name: parameter } => {
            let digits = &name[..name.find(|c: char| !c.is_ascii_digit()).unwrap_or(name.len())];
            with(Some(parameter), digits)
                .filter(|_| digits.parse::<i64>().is_ok_and(|number| number.to_string() == digits))
        }
        Part::Choice { name: parameter, choices } => {
            let is_next = |choice: &&str| {
                name.get(..choice.len()).is_some_and(|start| start.eq_ignore_ascii_case(choice))
            };
            choices.split('|').filter(is_next).find_map(|choice| with(parameter, choice))
        }
    }
}

/// Every name that fits, given the values of each number. One with no values stays as it is written.
pub(in crate::notation) fn names(pattern: &str, numbers: impl Fn(&str) -> Vec<i64>) -> Vec<String> {
    parts(pattern).fold(vec![String::new()], |mut starts, part| {
        let ends: Vec<String> = match part {
            Part::Choice { choices, .. } => choices.split('|').map(String::from).collect(),
            Part::Number { name } => match numbers(name) {
                values if values.is_empty() || values.len() * starts.len() > 1 << 12 => {
                    vec![format!("{{{name}}}")]
                }
                values => values.iter().map(i64::to_string).collect(),
            },
        };
        // Plain text is added in place, as a full listing spells thousands of names.
        if let [only] = &ends[..] {
            starts.iter_mut().for_each(|start| *start += only);
            return starts;
        }
        starts
            .iter()
            .flat_map(|start| ends.iter().map(move |end| [&**start, end].concat()))
            .collect()
    })
}
