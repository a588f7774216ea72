//! Finding an option among the arguments, the environment and config files.

use std::ffi::{OsStr, OsString};

use super::key::Asked;
use super::token::{OptionSetting, Sense, Token, normalize, upper};
use super::{Origin, Result};

/// One place where an option is set, with its text.
pub(super) struct Occurrence {
    pub setting: OptionSetting,
    pub text: Option<OsString>,
}

impl Occurrence {
    fn of(setting: &OptionSetting) -> Self {
        Self { text: setting.value.clone(), setting: setting.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.is_empty())
    }

    /// Whether the line reads well with what follows its `#`, too.
    pub fn is_ambiguous<T>(&self, parse: impl Fn(&OsStr) -> Result<T, String>) -> bool {
        self.setting.uncut.as_ref().is_some_and(|uncut| parse(uncut).is_ok())
    }

    pub fn parse<T>(&self, parse: impl Fn(&OsStr) -> Result<T, String>) -> Result<T> {
        if self.is_ambiguous(&parse) {
            return Err(self
                .setting
                .problem("has a # that may or may not start a comment; put the value in quotes"));
        }
        let text = self.text.as_deref().ok_or_else(|| self.setting.missing_value())?;
        parse(text).map_err(|reason| self.setting.invalid(text, reason))
    }
}

/// The places that options come from, highest first.
#[derive(Debug, Default)]
pub(super) struct Layers {
    pub arguments: Vec<Token>,
    /// What may stand before an argument's name, normalized.
    pub name_prefixes: Vec<String>,
    pub environments: Vec<Vec<OptionSetting>>,
    pub configs: Vec<Vec<OptionSetting>>,
}

impl Layers {
    /// The occurrences in each layer. They all count as read.
    pub fn take<'a>(
        &mut self,
        asked: &Asked,
        earlier: impl Iterator<Item = &'a Asked>,
    ) -> Result<Vec<Vec<Occurrence>>> {
        let mut layers = vec![self.take_arguments(asked)?];
        for variables in &self.environments {
            layers.push(variable(variables, asked)?.into_iter().collect());
        }
        for config in &mut self.configs {
            let lines = config.iter_mut().filter(|line| asked.is_assigned_by(line));
            let take = |line: &mut OptionSetting| {
                line.read_as = Some(Sense::Valued);
                Occurrence::of(line)
            };
            layers.push(lines.map(take).collect());
        }
        // Letter case tells `--n` from `--N`, but not one variable or key from another.
        for other in
            earlier.filter(|it| !it.names.iter().any(|name| asked.is_named(&normalize(name))))
        {
            if let Some(line) =
                layers[1..].iter().flatten().find(|it| other.is_assigned_by(&it.setting))
            {
                let names = format!("--{} or --{}", other.names[0], asked.names[0]);
                return Err(line
                    .setting
                    .problem(format!("may mean {names}; give it as an argument")));
            }
        }
        Ok(layers)
    }

    /// Whether any layer names the option. No value counts as read.
    pub fn has(&mut self, asked: &Asked) -> bool {
        let is_set =
            |line: &&OptionSetting| line.value.as_ref().is_some_and(|text| !text.is_empty());
        let mut lines = self.environments.iter().chain(&self.configs).flatten().filter(is_set);
        let mut has = lines.any(|line| asked.is_assigned_by(line));
        for token in &mut self.arguments {
            if let Token::OptionSetting(setting) = token
                && let Some(sense) = sense(setting, asked, &self.name_prefixes)
            {
                has = true;
                if setting.value.is_none() && sense != Sense::Negated {
                    setting.read_as.get_or_insert(Sense::Switch);
                }
            }
        }
        has
    }

    fn take_arguments(&mut self, asked: &Asked) -> Result<Vec<Occurrence>> {
        let (mut found, mut tokens) = (Vec::new(), self.arguments.iter_mut().peekable());
        while let Some(token) = tokens.next() {
            let Token::OptionSetting(setting) = token else { continue };
            let sense = sense(setting, asked, &self.name_prefixes);
            let Some(sense) = sense.filter(|&it| it != Sense::Negated || asked.is_switch()) else {
                continue;
            };
            // `--no-key` means the same to `key` and to `no-key`, but `--norm` does not to `rm`.
            if let (Some(Sense::Negated), other) | (Some(other), Sense::Negated) =
                (setting.read_as.replace(sense), sense)
                && other != Sense::Negated
                && (other == Sense::Valued || !setting.name.contains("no_"))
            {
                return Err(setting.problem(
                    "is both an option and the negation of another; give the one you mean a value \
                     after `=`",
                ));
            }
            let text = match (&setting.value, tokens.peek_mut().filter(|_| setting.may_claim)) {
                (Some(text), _) => Some(text.clone()),
                _ if asked.is_switch() => Some((sense == Sense::Switch).to_string().into()),
                (None, Some(Token::Word { text, is_claimed, .. })) => {
                    *is_claimed = true;
                    Some(text.clone())
                }
                // No option's name has a space.
                (None, Some(Token::OptionSetting(next)))
                    if (asked.takes_options || next.written.contains(char::is_whitespace))
                        && matches!(next.read_as, None | Some(Sense::Claimed)) =>
                {
                    next.read_as = Some(Sense::Claimed);
                    Some(next.argument.clone())
                }
                _ => None,
            };
            found.push(Occurrence { setting: setting.clone(), text });
        }
        Ok(found)
    }

    /// A program that reads `help` or `h` keeps that name for itself. With a value, `h` is a mistaken
    /// option, which must not end in success.
    pub fn wants_help(&self) -> bool {
        self.arguments.iter().enumerate().any(|(k, token)| {
            let has_value = |h: &OptionSetting| match self.arguments.get(k + 1) {
                Some(Token::Word { text, .. }) => {
                    h.written == "--h"
                        || matches!(text.as_encoded_bytes(), [b'0'..=b'9' | b'-' | b'.', ..])
                }
                _ => false,
            };
            let bare = token.setting().filter(|it| it.read_as.is_none() && it.value.is_none());
            bare.is_some_and(|it| it.name == "help" || it.name == "h" && !has_value(it))
        })
    }
}

/// What `setting` says of the option, if it names it.
fn sense(setting: &OptionSetting, asked: &Asked, prefixes: &[String]) -> Option<Sense> {
    let is_asked = |name: &str| asked.is_named(name);
    let is_negation = |name| negated(name).any(is_asked);
    let spellings = [&setting.name, unprefixed(&setting.name, prefixes)];
    if setting.read_as == Some(Sense::Claimed) {
        None
    } else if spellings.into_iter().any(is_asked) {
        Some(if asked.is_switch() { Sense::Switch } else { Sense::Valued })
    } else {
        (setting.value.is_none() && spellings.into_iter().any(is_negation))
            .then_some(Sense::Negated)
    }
}

/// The names that `name` may be the negation of.
pub(super) fn negated(name: &str) -> impl Iterator<Item = &str> {
    ["no_", "no"].into_iter().filter_map(|no| name.strip_prefix(no))
}

/// `name` without the longest of `prefixes` that it has.
pub(super) fn unprefixed<'a>(name: &'a str, prefixes: &[String]) -> &'a str {
    prefixes
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix))
        .min_by_key(|rest| rest.len())
        .unwrap_or(name)
}

/// The variables that start with `prefix`, in any letter case. An empty one counts as absent.
pub(super) fn environment(prefix: &str) -> Vec<OptionSetting> {
    let prefix = upper(prefix);
    let setting = |(name, text): (OsString, OsString)| {
        let written = name.to_str().filter(|_| !text.is_empty())?;
        let name = upper(written).strip_prefix(&prefix)?.into();
        let origin = Origin::Environment(written.into());
        Some(OptionSetting { name, ..OptionSetting::assignment(written, text, origin) })
    };
    std::env::vars_os().filter_map(setting).collect()
}

/// The variable for the first of the option's names that has one.
fn variable(variables: &[OptionSetting], asked: &Asked) -> Result<Option<Occurrence>> {
    let named = |name: String| variables.iter().find(|variable| variable.name == name);
    let Some(first) = asked.names.iter().map(|name| upper(name)).find_map(named) else {
        return Ok(None);
    };
    match variables.iter().find(|other| other.name == first.name && other.value != first.value) {
        Some(other) => Err(first.problem(format!(
            "and {} give one option different values; unset one of these variables",
            other.written
        ))),
        None => Ok(Some(Occurrence::of(first))),
    }
}
