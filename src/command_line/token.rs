//! Arguments to tokens, without knowing which options exist.

use std::ffi::{OsStr, OsString};

use super::Error;

/// One argument. Only a getter can tell whether a word is the value of the option before it.
#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    /// Whether a getter has used it.
    pub read: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Option {
        /// Without dashes.
        name: String,
        /// As the user wrote it, for messages.
        written: String,
        /// What followed `=`.
        value: Option<OsString>,
    },
    Word(OsString),
    /// A word after `--`, which no option may claim.
    Literal(OsString),
}

pub(super) fn lex(args: impl IntoIterator<Item = OsString>) -> Result<Vec<Token>, Error> {
    let mut args = args.into_iter();
    // lexopt drops `--` in silence, which would make `--k -- v` look like `--k v`.
    let before_dashes = args.by_ref().take_while(|arg| arg != "--");
    let mut kinds = before_dashes.map(classify).collect::<Result<Vec<_>, _>>()?;
    kinds.extend(args.map(Kind::Literal));
    Ok(kinds.into_iter().map(|kind| Token { kind, read: false }).collect())
}

fn classify(arg: OsString) -> Result<Kind, Error> {
    let (dashes, long) = match arg.as_encoded_bytes() {
        [b'-', b'0'..=b'9', ..] | [b'-', b'.', b'0'..=b'9', ..] => return Ok(Kind::Word(arg)),
        [b'-', b'-', ..] => ("--", arg.clone()),
        // lexopt would read `-int8` as four short options.
        [b'-', _, ..] => ("-", [OsStr::new("-"), &arg].into_iter().collect()),
        _ => return Ok(Kind::Word(arg)),
    };
    let mut parser = lexopt::Parser::from_args([long]);
    let name = match parser.next() {
        Ok(Some(lexopt::Arg::Long(name))) if !name.is_empty() => name.to_owned(),
        _ => return Err(Error::Syntax(format!("`{}` has no option name", arg.display()))),
    };
    Ok(Kind::Option { written: format!("{dashes}{name}"), name, value: parser.optional_value() })
}
