//! Users' text on its way in and out.

use std::io::{self, Read};

use textwrap::WordSplitter;

/// The most text that one file or argument may hold.
pub(crate) const MAX_BYTES: usize = 1 << 20;

/// Reads text as editors save it: UTF-8 or, after a byte-order mark, UTF-16, with any line ending.
pub(crate) fn read(input: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is over the limit of 1 MiB"));
    }
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(with_plain_breaks(&text))
}

/// `text` with each line ending as Unix has it.
pub(crate) fn with_plain_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Documents and web pages set a minus sign as `−`.
pub(crate) fn with_plain_minus(text: &str) -> String {
    text.replace('−', "-")
}

/// `text` with each control character made visible, so that it cannot drive a terminal.
pub(crate) fn printable(text: &str) -> String {
    let visible = |c: char| match c {
        '\t' => ' ',
        // XML allows neither of the last two.
        c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(visible).collect()
}

/// The width of the terminal on standard output, or 80 if there is none.
pub(crate) fn columns() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(80, |(width, _)| width.0.into())
}

/// `text` after `first`, broken at spaces to fit the [`columns`], with later lines indented.
pub(crate) fn wrapped(text: &str, first: &str, indent: usize) -> String {
    wrapped_to(columns(), text, first, indent)
}

/// The same for any width.
pub(crate) fn wrapped_to(width: usize, text: &str, first: &str, indent: usize) -> String {
    let indent = " ".repeat(indent);
    let options = textwrap::Options::new(width).initial_indent(first).subsequent_indent(&indent);
    textwrap::fill(text, options.word_splitter(WordSplitter::NoHyphenation).break_words(false))
}
