//! The three kinds of option file, from text to arguments.

use std::path::Path;

use super::token::{OptionSetting, Sense, Token};
use super::{Error, Origin, Result};

/// How many lines one quotation may span.
const MAX_QUOTED_LINES: usize = 64;

/// How far ahead a path is looked for.
const MAX_PATH: usize = 260;

/// Each line with its origin. Text with no path is the arguments themselves.
fn lines<'a>(text: &'a str, path: Option<&Path>) -> impl Iterator<Item = (&'a str, Origin)> {
    let origin =
        move |line| path.map_or(Origin::Arguments, |path| Origin::File { path: path.into(), line });
    text.lines().zip((1..).map(origin))
}

/// Bytes that were not text may stand in a comment, but would change a value in silence.
fn undamaged<'a>(text: &'a str, origin: &Origin) -> Result<&'a str> {
    if text.contains([char::REPLACEMENT_CHARACTER, '\0']) {
        return Err(Error::syntax("this line is not UTF-8 text; save the file as UTF-8", origin));
    }
    Ok(text)
}

/// The words of a response file or an option string, split as a shell would.
pub(super) fn words(text: &str, path: Option<&Path>) -> Result<Vec<(String, Origin)>> {
    let (mut words, mut lines) = (Vec::<(String, Origin)>::new(), lines(text, path));
    while let Some((line, origin)) = lines.next() {
        let (mut joined, mut more) = (line.to_owned(), lines.by_ref().take(MAX_QUOTED_LINES));
        let mut split = loop {
            if let Some(split) = shlex::split(&with_paths_kept(&joined)) {
                break split.into_iter().peekable();
            }
            let open = || {
                Error::syntax(
                    "a quote is never closed, or a backslash has nothing after it",
                    &origin,
                )
            };
            let next = more.next().ok_or_else(open)?.0;
            joined = match joined.strip_suffix('\\') {
                Some(start)
                    if next.starts_with("--") && start.ends_with(|c: char| !c.is_whitespace()) =>
                {
                    let problem = "the last \\ would join two options; put a space before it, or a \
                                   path that ends with it in single quotes";
                    return Err(Error::syntax(problem, &origin));
                }
                Some(start) => format!("{start}{next}"),
                None => format!("{joined}\n{next}"),
            };
        };
        while let Some(mut word) = split.next() {
            // `--m = 5` and `--m =5`.
            if word.starts_with('-')
                && !word.contains('=')
                && let Some(rest) = split.next_if(|next| next.starts_with('='))
            {
                word += &rest;
                word.extend(split.next_if(|next| rest == "=" && !next.starts_with("--")));
            }
            undamaged(&word, &origin)?;
            words.push((word, origin.clone()));
        }
    }
    Ok(words)
}

/// `text` with the backslashes of its Windows paths doubled, so that the shell's rules keep them.
fn with_paths_kept(text: &str) -> String {
    let (mut kept, mut quote, mut in_path, mut is_escaped) = (String::new(), None, false, false);
    // Where the word, its value or its quotation began.
    let mut start = 0;
    for (at, c) in text.char_indices() {
        kept.push(c);
        match (c, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', None | Some('"')) => {
                in_path = in_path || shows_path(&text[start..at], &text[at + 1..], quote.is_some());
                kept.extend(in_path.then_some(c));
                is_escaped = !in_path;
            }
            ('"' | '\'', None) => (quote, start) = (Some(c), at + 1),
            _ if quote == Some(c) => quote = None,
            ('=' | '@', _) => start = at + 1,
            (' ' | '\t' | '\n', None) => (in_path, start) = (false, at + 1),
            _ => {}
        }
    }
    kept
}

/// Whether a backslash between these texts is a path's. Nobody escapes a letter for a shell, so one
/// before a letter anywhere in the word settles it.
fn shows_path(before: &str, after: &str, is_quoted: bool) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || "._".contains(c);
    let after = &after[..after.char_indices().nth(MAX_PATH).map_or(after.len(), |(at, _)| at)];
    let rest = after.split([' ', '\t', '\n', '"', '\'']).next().unwrap_or(after);
    let lone = format!("\\{rest}").replace(r"\\", "/");
    let has_name = lone.split('\\').skip(1).any(|part| part.starts_with(is_name));
    let is_drive =
        matches!(before.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':']) && lone.starts_with('\\');
    match is_quoted {
        true => {
            is_drive && !rest.is_empty() || before.is_empty() && after.starts_with('\\') && has_name
        }
        false if rest.is_empty() => is_drive && !after.trim_start_matches(' ').starts_with(is_name),
        // There, nobody escapes a `*` or a `$` either.
        false => has_name || cfg!(windows) && lone.starts_with('\\'),
    }
}

/// A flag file: one option a line, with no quoting.
pub(super) fn flags(text: &str, path: &Path) -> Result<Vec<OptionSetting>> {
    let lines = lines(text, Some(path)).map(|(line, origin)| (line.trim(), origin));
    let flag = |(line, origin): (&str, Origin)| {
        let name_end = undamaged(line, &origin)?.find(|c: char| c == '=' || c.is_whitespace());
        let (name, rest) = line.split_at(name_end.unwrap_or(line.len()));
        let value = rest.trim_start().strip_prefix('=').unwrap_or(rest).trim_start();
        match Token::new(name.into(), &origin)? {
            Token::OptionSetting(setting) => {
                let argument = name_end.map_or(name.into(), |_| format!("{name}={value}").into());
                let value = name_end.map(|_| value.into());
                Ok(OptionSetting { argument, value, may_claim: false, ..setting })
            }
            _ => Err(Error::syntax(
                format!("expected --NAME or --NAME=VALUE, found `{line:.200}`"),
                &origin,
            )),
        }
    };
    lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(flag).collect()
}

/// A config file: `KEY=VALUE` lines. An empty value counts as absent, unless it is in quotes.
pub(super) fn assignments(text: &str, path: &Path) -> Result<Vec<OptionSetting>> {
    let mut settings = Vec::new();
    for (line, origin) in lines(text, Some(path)) {
        let code = undamaged(line.split('#').next().unwrap_or(line).trim(), &origin)?;
        let (key, cut) = match code.split_once('=') {
            None if code.is_empty() => continue,
            None | Some(("", _)) => {
                let problem = format!("expected KEY=VALUE, found `{code:.200}`");
                return Err(Error::syntax(problem, &origin));
            }
            Some((key, value)) => (key.trim(), value.trim()),
        };
        let rest = line.split_once('=').map_or("", |(_, rest)| rest);
        let setting = |value: &str| OptionSetting::assignment(key, value.into(), origin.clone());
        if let Some(value) = unquoted(rest.trim()).map_err(|it| setting("").problem(it))? {
            settings.push(setting(undamaged(value, &origin)?));
            continue;
        }
        let uncut = Some(before_comment(rest).trim()).filter(|uncut| *uncut != cut);
        if !cut.is_empty() || uncut.is_some() {
            // A key with no value need not be known.
            let read_as = cut.is_empty().then_some(Sense::Valued);
            settings.push(OptionSetting { uncut: uncut.map(Into::into), read_as, ..setting(cut) });
        }
    }
    Ok(settings)
}

/// What the quotes hold, if one pair stands round the whole value.
fn unquoted(value: &str) -> Result<Option<&str>, &'static str> {
    let Some(quote) = value.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
        return Ok(None);
    };
    let (inside, after) = value[1..].split_once(quote).ok_or("has a quote that is never closed")?;
    match after.trim_start().chars().next() {
        None | Some('#') => Ok(Some(inside)),
        _ if inside.ends_with('\\') => Err(
            "has an escaped quote, but a config file has no escapes; use the other kind of quotes",
        ),
        _ => Ok(None),
    }
}

/// The text before the first `#` that is surely a comment: one with a space beside it, not in quotes.
fn before_comment(text: &str) -> &str {
    let text = text.trim_end();
    let (mut quote, last) = (None, text.rfind('#'));
    let starts_comment = |&(at, c): &(usize, char)| {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match (c, quote) {
            _ if quote == Some(c) => quote = None,
            ('"' | '\'', None) if !before.ends_with(char::is_alphanumeric) => quote = Some(c),
            ('#', None) if before.ends_with(char::is_whitespace) => return true,
            ('#', None) if last == Some(at) && after.starts_with(char::is_whitespace) => {
                // A path goes on in `src/C# tools/a.dll`.
                return !(before.contains(['/', '\\']) && after.contains(['/', '\\']));
            }
            _ => {}
        }
        false
    };
    text.char_indices().find(starts_comment).map_or(text, |(at, _)| &text[..at])
}
