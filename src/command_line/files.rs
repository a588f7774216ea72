//! The three kinds of option file, from text to arguments.

use std::path::Path;

use super::token::{Setting, Token};
use super::{Error, Origin, Result};

/// How many lines one quotation may span.
const MAX_QUOTED_LINES: usize = 64;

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
            if let Some(split) = shlex::split(&joined) {
                break split.into_iter().peekable();
            }
            let open = || {
                Error::syntax(
                    "a quote is never closed, or a backslash has nothing after it",
                    &origin,
                )
            };
            let next = more.next().ok_or_else(open)?.0;
            joined = joined
                .strip_suffix('\\')
                .map_or_else(|| format!("{joined}\n{next}"), |start| format!("{start}{next}"));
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

/// A flag file: one option a line, with no quoting.
pub(super) fn flags(text: &str, path: &Path) -> Result<Vec<Setting>> {
    let lines = lines(text, Some(path)).map(|(line, origin)| (line.trim(), origin));
    let flag = |(line, origin): (&str, Origin)| {
        let name_end = undamaged(line, &origin)?.find(|c: char| c == '=' || c.is_whitespace());
        let (name, rest) = line.split_at(name_end.unwrap_or(line.len()));
        let value = rest.trim_start().strip_prefix('=').unwrap_or(rest).trim_start();
        match Token::new(name.into(), &origin)? {
            Token::Setting(setting) => {
                Ok(Setting { value: name_end.map(|_| value.into()), may_claim: false, ..setting })
            }
            _ => Err(Error::syntax(
                format!("expected --NAME or --NAME=VALUE, found `{line:.200}`"),
                &origin,
            )),
        }
    };
    lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(flag).collect()
}

/// A config file: `KEY=VALUE` lines. An empty value counts as absent.
pub(super) fn assignments(text: &str, path: &Path) -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    for (line, origin) in lines(text, Some(path)) {
        let line = undamaged(line.split('#').next().unwrap_or(line).trim(), &origin)?;
        match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            None if line.is_empty() => {}
            None | Some(("", _)) => {
                return Err(Error::syntax(
                    format!("expected KEY=VALUE, found `{line:.200}`"),
                    &origin,
                ));
            }
            Some((_, "")) => {}
            Some((key, value)) => settings.push(Setting::assignment(key, value.into(), origin)),
        }
    }
    Ok(settings)
}
