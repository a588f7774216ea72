//! One argument, as far as it can be understood without knowing which options exist.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;

use super::{Error, Origin, Result};

#[derive(Clone, Debug)]
pub(super) enum Token {
    OptionSetting(OptionSetting),
    /// A positional word, unless a getter claims it as the value of the option before it.
    Word {
        text: OsString,
        origin: Origin,
        is_claimed: bool,
    },
    /// A word after `--`, which no option may claim.
    Literal {
        text: OsString,
        origin: Origin,
    },
}

/// `--name`, `--name=value` or `NAME=value`.
#[derive(Clone, Debug)]
pub(super) struct OptionSetting {
    /// The whole of it, for passing on.
    pub argument: OsString,
    /// The name as the user wrote it, for messages.
    pub written: String,
    /// Without dashes in front, and [normalized](normalize).
    pub name: String,
    pub value: Option<OsString>,
    /// The value with a `#` and what follows it, where that may or may not be a comment.
    pub uncut: Option<OsString>,
    /// Whether the next word may be its value.
    pub may_claim: bool,
    pub origin: Origin,
    /// 0 for the arguments, and a number of its own for each file that they name.
    pub source: usize,
    /// How a getter has read it.
    pub read_as: Option<Sense>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sense {
    Switch,
    Valued,
    /// `--no-name`
    Negated,
    /// It is no option after all, but the value of the one before it.
    Claimed,
}

/// `-` and `_` are the same in a name.
pub(super) fn normalize(name: &str) -> String {
    name.replace('-', "_")
}

/// A name as the environment and config files spell it.
pub(super) fn upper(name: &str) -> String {
    normalize(name).to_uppercase()
}

impl OptionSetting {
    /// A line of a config file, or a variable.
    pub fn assignment(written: &str, value: OsString, origin: Origin) -> Self {
        Self {
            argument: OsString::new(),
            written: written.into(),
            name: upper(written),
            value: Some(value),
            uncut: None,
            may_claim: false,
            origin,
            source: 0,
            read_as: None,
        }
    }

    pub fn problem(&self, problem: impl Display) -> Error {
        Error::syntax(format!("{:.200} {problem}", self.written), &self.origin)
    }

    pub fn missing_value(&self) -> Error {
        Error::MissingValue { option: self.written.clone(), origin: self.origin.clone() }
    }

    pub fn invalid(&self, value: &OsStr, reason: String) -> Error {
        let option = match &self.origin {
            Origin::Environment(_) => self.origin.to_string(),
            _ => self.written.clone(),
        };
        Error::Invalid {
            option,
            value: value.display().to_string(),
            reason,
            origin: self.origin.clone(),
        }
    }
}

impl Token {
    pub fn new(arg: OsString, origin: &Origin) -> Result<Self> {
        let word = |text| Ok(Token::Word { text, origin: origin.clone(), is_claimed: false });
        let (dashes, long) = match arg.as_encoded_bytes() {
            [b'-', b'0'..=b'9', ..] | [b'-', b'.', b'0'..=b'9', ..] => return word(arg),
            [b'-', b'-', ..] => ("--", arg.clone()),
            // lexopt would read `-int8` as four short options.
            [b'-', _, ..] => ("-", [OsStr::new("-"), &arg].into_iter().collect()),
            _ => return word(arg),
        };
        let mut parser = lexopt::Parser::from_args([long]);
        let (written, name) = match parser.next() {
            Ok(Some(lexopt::Arg::Long(name))) if !name.is_empty() => {
                (format!("{dashes}{name}"), normalize(name))
            }
            _ => {
                return Err(Error::syntax(
                    format!("`{}` has no option name", arg.display()),
                    origin,
                ));
            }
        };
        Ok(Token::OptionSetting(OptionSetting {
            argument: arg,
            name,
            value: parser.optional_value(),
            may_claim: true,
            ..OptionSetting::assignment(&written, OsString::new(), origin.clone())
        }))
    }

    pub fn setting(&self) -> Option<&OptionSetting> {
        match self {
            Token::OptionSetting(setting) => Some(setting),
            _ => None,
        }
    }
}
