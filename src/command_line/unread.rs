//! What is left when the getters are done, and what the user may have meant by it.

use std::ffi::OsString;

use super::key::Asked;
use super::layers::{Layers, negated, unprefixed};
use super::token::{OptionSetting, Sense, Token, normalize, upper};
use super::{Error, Origin, Result, Value};
use crate::spelling::nearest;

/// What a program accepts besides the options that it read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rest {
    Nothing,
    Words,
    WordsAndOptions,
}

/// The arguments that no getter took, if `rest` allows them all.
pub(super) fn rest(layers: &Layers, asked: &[Asked], rest: Rest) -> Result<Vec<OsString>> {
    let options = layers.arguments.iter().filter_map(Token::setting);
    let is_known = |setting: &OptionSetting| asked.iter().any(|it| it.is_named(&setting.name));
    let options = options.filter(|&option| rest != Rest::WordsAndOptions || is_known(option));
    let mut settings = options.chain(layers.configs.iter().flatten());
    if let Some(setting) = settings.find(|setting| setting.read_as.is_none()) {
        return Err(unknown(setting, asked, &layers.name_prefixes));
    }
    let mut left = Vec::new();
    for (k, token) in layers.arguments.iter().enumerate() {
        match token {
            Token::Word { text, origin, is_claimed: false } | Token::Literal { text, origin } => {
                if rest == Rest::Nothing {
                    let before = layers.arguments[..k].last().and_then(Token::setting);
                    return Err(stray(&text.to_string_lossy(), origin, before, asked));
                }
                left.push(text.clone());
            }
            Token::OptionSetting(OptionSetting { read_as: None, argument, .. }) => {
                left.push(argument.clone())
            }
            _ => {}
        }
    }
    Ok(left)
}

fn unknown(setting: &OptionSetting, asked: &[Asked], prefixes: &[String]) -> Error {
    let (name, is_argument) = (unprefixed(&setting.name, prefixes), !setting.argument.is_empty());
    let is_switch = |name| asked.iter().any(|it| it.is_switch() && it.is_named(name));
    if !is_argument && asked.iter().any(|it| it.is_assigned_by(setting)) {
        return setting
            .problem("is read before this file or has no getter, so it cannot be set here");
    } else if name == "help"
        || asked.iter().any(|it| it.is_named(name))
        || negated(name).any(is_switch)
    {
        return setting.problem("takes no value");
    }
    let known = asked.iter().flat_map(|asked| &asked.names).map(String::as_str).chain(["help"]);
    let spell = |name: &str| if is_argument { format!("--{name}") } else { upper(name) };
    Error::Unknown {
        option: setting.written.clone(),
        suggestion: nearest(name, known).map(spell),
        origin: setting.origin.clone(),
    }
}

fn stray(word: &str, origin: &Origin, before: Option<&OptionSetting>, asked: &[Asked]) -> Error {
    // A document may have set the dashes as one long one.
    let bare = word.trim_start_matches(['–', '—', '−']);
    let name = normalize(bare.split('=').next().unwrap_or(bare));
    let switch = before.filter(|it| it.read_as == Some(Sense::Switch) && it.value.is_none());
    let suggestion = match switch {
        Some(switch) if bool::parse(word.as_ref()).is_ok() => {
            Some(format!("{}={word}", switch.written))
        }
        _ => asked.iter().any(|it| it.is_named(&name)).then(|| format!("--{bare}")),
    };
    Error::Stray { word: word.into(), suggestion, origin: origin.clone() }
}
