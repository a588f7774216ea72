//! One argument, as far as it can be understood without knowing which options exist.

use std::ffi::{OsStr, OsString};

use super::{Error, Origin, Result};

#[derive(Clone, Debug)]
pub(super) enum Token {
    Setting(Setting),
    /// A positional word, unless a getter claims it as the value of the option before it.
    Word {
        text: OsString,
        is_claimed: bool,
    },
    /// A word after `--`, which no option may claim.
    Literal(OsString),
}

/// `--name`, `--name=value` or `NAME=value`.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    /// As the user wrote it, for messages.
    pub written: String,
    /// Without dashes in front, and [normalized](normalize).
    pub name: String,
    pub value: Option<OsString>,
    /// Whether the next word may be its value.
    pub may_claim: bool,
    pub origin: Origin,
    /// How a getter has read it.
    pub read_as: Option<Sense>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sense {
    Plain,
    /// `--no-name`
    Negated,
}

/// `-` and `_` are the same in a name.
pub(super) fn normalize(name: &str) -> String {
    name.replace('-', "_")
}

/// A name as the environment and config files spell it.
pub(super) fn upper(name: &str) -> String {
    normalize(name).to_uppercase()
}

impl Setting {
    /// A line of a config file, or a variable.
    pub fn assignment(written: &str, value: OsString, origin: Origin) -> Self {
        Self {
            written: written.into(),
            name: upper(written),
            value: Some(value),
            may_claim: false,
            origin,
            read_as: None,
        }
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
        let word = |text| Ok(Token::Word { text, is_claimed: false });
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
        let (value, origin) = (parser.optional_value(), origin.clone());
        Ok(Token::Setting(Setting { written, name, value, may_claim: true, origin, read_as: None }))
    }

    pub fn setting(&self) -> Option<&Setting> {
        match self {
            Token::Setting(setting) => Some(setting),
            _ => None,
        }
    }
}
