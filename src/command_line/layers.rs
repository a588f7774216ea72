//! Finding an option among the arguments, the environment and config files.

use std::ffi::{OsStr, OsString};

use super::key::{Asked, dashed};
use super::token::{Sense, Setting, Token, normalize, upper};
use super::{Error, Origin, Result};
use crate::spelling::nearest;

/// One place where an option is set, with its text.
pub(super) struct Occurrence {
    pub setting: Setting,
    pub text: Option<OsString>,
}

impl Occurrence {
    pub fn parse<T>(&self, parse: impl Fn(&OsStr) -> Result<T, String>) -> Result<T> {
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
    pub environment_prefixes: Vec<String>,
    pub configs: Vec<Vec<Setting>>,
}

impl Layers {
    /// The occurrences in the highest layer that has any. Those in every layer count as read.
    pub fn take(&mut self, asked: &Asked) -> Result<Vec<Occurrence>> {
        let mut layers = vec![self.take_arguments(asked)?];
        layers.extend(
            self.environment_prefixes
                .iter()
                .map(|prefix| variable(prefix, asked).into_iter().collect()),
        );
        let names: Vec<_> = asked.names.iter().map(|name| upper(name)).collect();
        for config in &mut self.configs {
            let lines = config.iter_mut().filter(|setting| names.contains(&setting.name));
            layers.push(
                lines
                    .map(|setting| {
                        setting.read_as = Some(Sense::Plain);
                        Occurrence { text: setting.value.clone(), setting: setting.clone() }
                    })
                    .collect(),
            );
        }
        Ok(layers.into_iter().find(|layer| !layer.is_empty()).unwrap_or_default())
    }

    fn take_arguments(&mut self, asked: &Asked) -> Result<Vec<Occurrence>> {
        let names: Vec<_> = asked.names.iter().map(|name| normalize(name)).collect();
        let is_asked = |name: &str| names.iter().any(|asked| asked == name);
        let is_negation =
            |name: &str| ["no_", "no"].iter().any(|no| name.strip_prefix(no).is_some_and(is_asked));
        let (mut found, mut tokens) = (Vec::new(), self.arguments.iter_mut().peekable());
        while let Some(token) = tokens.next() {
            let Token::Setting(setting) = token else { continue };
            let spellings = [&setting.name, unprefixed(&setting.name, &self.name_prefixes)];
            let sense = if spellings.into_iter().any(is_asked) {
                Sense::Plain
            } else if asked.is_switch()
                && setting.value.is_none()
                && spellings.into_iter().any(is_negation)
            {
                Sense::Negated
            } else {
                continue;
            };
            match (setting.read_as, sense) {
                // The literal name wins, if the program has read it first.
                (Some(Sense::Plain), Sense::Negated) => continue,
                (Some(Sense::Negated), Sense::Plain) => {
                    let problem = format!(
                        "{} is both an option and a negation; the program must read the option first",
                        setting.written
                    );
                    return Err(Error::syntax(problem, &setting.origin));
                }
                _ => setting.read_as = Some(sense),
            }
            let text = match (&setting.value, tokens.peek_mut()) {
                (Some(text), _) => Some(text.clone()),
                _ if asked.is_switch() => Some((sense == Sense::Plain).to_string().into()),
                (None, Some(Token::Word { text, is_claimed })) if setting.may_claim => {
                    *is_claimed = true;
                    Some(text.clone())
                }
                _ => None,
            };
            found.push(Occurrence { setting: setting.clone(), text });
        }
        Ok(found)
    }

    /// A program that reads `help` or `h` keeps that name for itself.
    pub fn wants_help(&self) -> bool {
        let mut unread = self
            .arguments
            .iter()
            .filter_map(Token::setting)
            .filter(|setting| setting.read_as.is_none());
        unread.any(|setting| setting.name == "help" || setting.name == "h")
    }

    /// The positional words, unless something was set that no getter asked for.
    pub fn finish(self, asked: &[Asked]) -> Result<Vec<OsString>> {
        let arguments = self
            .arguments
            .iter()
            .filter_map(Token::setting)
            .map(|setting| (setting, dashed as fn(&str) -> String));
        let lines = self.configs.iter().flatten().map(|setting| (setting, upper as _));
        if let Some((setting, spell)) =
            arguments.chain(lines).find(|(setting, _)| setting.read_as.is_none())
        {
            let known =
                asked.iter().flat_map(|asked| &asked.names).map(String::as_str).chain(["help"]);
            let suggestion =
                nearest(unprefixed(&setting.name, &self.name_prefixes), known).map(spell);
            let is_negation = |name: &String| {
                ["no_", "no"].iter().any(|no| setting.name == format!("{no}{}", normalize(name)))
            };
            if suggestion.as_ref().is_some_and(|near| upper(near) == setting.name) {
                return Err(Error::syntax(
                    format!(
                        "{} is read before this file, so it cannot be set here",
                        setting.written
                    ),
                    &setting.origin,
                ));
            } else if asked
                .iter()
                .any(|asked| asked.is_switch() && asked.names.iter().any(is_negation))
                && setting.may_claim
            {
                return Err(Error::syntax(
                    format!("{} takes no value", setting.written),
                    &setting.origin,
                ));
            }
            return Err(Error::Unknown {
                option: setting.written.clone(),
                suggestion,
                origin: setting.origin.clone(),
            });
        }
        let word = |token| match token {
            Token::Word { text, is_claimed: false } | Token::Literal(text) => Some(text),
            _ => None,
        };
        Ok(self.arguments.into_iter().filter_map(word).collect())
    }
}

/// `name` without the longest of `prefixes` that it has.
fn unprefixed<'a>(name: &'a str, prefixes: &[String]) -> &'a str {
    prefixes
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix))
        .min_by_key(|rest| rest.len())
        .unwrap_or(name)
}

/// The variable for the first of the option's names that has one. An empty one counts as absent.
fn variable(prefix: &str, asked: &Asked) -> Option<Occurrence> {
    asked.names.iter().find_map(|name| {
        let name = format!("{prefix}{}", upper(name));
        let text = std::env::var_os(&name).filter(|text| !text.is_empty())?;
        let setting = Setting::assignment(&name, text.clone(), Origin::Environment(name.clone()));
        Some(Occurrence { setting, text: Some(text) })
    })
}
