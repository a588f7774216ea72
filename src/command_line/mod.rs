//! A command-line helper with no schema: ask for each option where you need it.

mod error;
mod help;
mod key;
mod token;
mod value;

use std::ffi::{OsStr, OsString};

pub use error::Error;
pub use key::Key;
pub use value::Value;

use crate::spelling::nearest;
use help::Asked;
use token::{Kind, Token};

/// The result of a [`CommandLine`] call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A program's arguments, read by three calls and closed by [`finish`](Self::finish).
///
/// ```
/// let mut cmd = tilescope::CommandLine::from_args(["--m=64", "--tile", "32,16", "a.bin"])?;
/// let verify: bool = cmd.check_flag("verify")?;
/// let m: usize = cmd.get_argument("m")?.unwrap_or(128);
/// let tile: Vec<u32> = cmd.get_list("tile")?.unwrap_or(vec![64, 64]);
/// let words = cmd.finish()?;
/// assert_eq!((verify, m, tile), (false, 64, vec![32, 16]));
/// assert_eq!(words, ["a.bin"]);
/// # Ok::<(), tilescope::command_line::Error>(())
/// ```
///
/// The getters are the only record of which options exist, so call every one on every run.
#[derive(Debug)]
pub struct CommandLine {
    tokens: Vec<Token>,
    asked: Vec<Asked>,
    about: String,
    deferred: Option<Error>,
}

impl CommandLine {
    /// The arguments of this process.
    pub fn from_env() -> Result<Self> {
        Self::from_args(std::env::args_os().skip(1))
    }

    /// The given arguments, without a program name.
    pub fn from_args(args: impl IntoIterator<Item: Into<OsString>>) -> Result<Self> {
        let tokens = token::lex(args.into_iter().map(Into::into))?;
        Ok(Self { tokens, asked: Vec::new(), about: String::new(), deferred: None })
    }

    /// Sets the text that `--help` shows above the options.
    pub fn about(self, text: &str) -> Self {
        Self { about: text.into(), ..self }
    }

    /// Whether the switch is on: `--key` or `--key=true`.
    pub fn check_flag(&mut self, key: impl Key) -> Result<bool> {
        Ok(self.get_argument(key)?.unwrap_or(false))
    }

    /// The value of `--key=value` or `--key value`. The last one wins, and `--key=` unsets it.
    pub fn get_argument<T: Value>(&mut self, key: impl Key) -> Result<Option<T>> {
        let parse = |text: &OsStr| (!text.is_empty()).then(|| T::parse(text)).transpose();
        Ok(self.read(&key, (!T::SWITCH).then(T::placeholder), parse)?.pop().flatten())
    }

    /// The items of `--key=a,b,c`. Repeats append, and `--key=` empties the list.
    pub fn get_list<T: Value>(&mut self, key: impl Key) -> Result<Option<Vec<T>>> {
        let placeholder = format!("{},...", T::placeholder());
        let lists = self.read(&key, Some(placeholder), |text| value::split(text, ','))?;
        Ok(lists.into_iter().reduce(|mut all, list| {
            if list.is_empty() {
                all.clear();
            }
            all.extend(list);
            all
        }))
    }

    /// The value of each occurrence, in order and unsplit.
    pub fn all<T: Value>(&mut self, key: impl Key) -> Result<Vec<T>> {
        self.read(&key, (!T::SWITCH).then(T::placeholder), T::parse)
    }

    /// The positional words.
    ///
    /// # Errors
    ///
    /// [`Error::Help`] under `--help` or `-h`, and [`Error::Unknown`] if no getter read an option.
    pub fn finish(self) -> Result<Vec<OsString>> {
        if self.wants_help() {
            return Err(Error::Help(help::text(&self.about, &self.asked)));
        } else if let Some(error) = self.deferred {
            return Err(error);
        }
        let known = self.asked.iter().flat_map(|asked| &asked.names).map(String::as_str);
        let unread = self.tokens.into_iter().filter(|token| !token.read);
        unread
            .map(|token| match token.kind {
                Kind::Word(word) | Kind::Literal(word) => Ok(word),
                Kind::Option { name, written, .. } => Err(Error::Unknown {
                    option: written,
                    suggestion: nearest(&name, known.clone().chain(["help"])).map(key::dashed),
                }),
            })
            .collect()
    }

    /// A program that reads `help` or `h` keeps that name for itself.
    fn wants_help(&self) -> bool {
        let is_help = |kind: &Kind| matches!(kind, Kind::Option { name, .. } if name == "help" || name == "h");
        self.tokens.iter().any(|token| !token.read && is_help(&token.kind))
    }

    /// Records `key` and parses each of its occurrences. With no placeholder it is a switch.
    fn read<T>(
        &mut self,
        key: &impl Key,
        placeholder: Option<String>,
        parse: impl Fn(&OsStr) -> Result<T, String>,
    ) -> Result<Vec<T>> {
        let names = key.names().split('|').map(String::from).collect();
        let asked = Asked { names, placeholder, help: key.help().into() };
        let values = (0..self.tokens.len())
            .filter_map(|index| self.claim(index, &asked, &parse).transpose())
            .collect::<Vec<_>>();
        if self.asked.iter().all(|earlier| earlier.names != asked.names) {
            self.asked.push(asked);
        }
        match values.into_iter().collect() {
            // Someone who asks for help should get it, whatever else is wrong. The error is kept in
            // case a later getter takes `-h` for itself.
            Err(error) if self.wants_help() => {
                self.deferred.get_or_insert(error);
                Ok(Vec::new())
            }
            values => values,
        }
    }

    /// The value at `index`, if the token there is the option asked for.
    fn claim<T>(
        &mut self,
        index: usize,
        asked: &Asked,
        parse: impl Fn(&OsStr) -> Result<T, String>,
    ) -> Result<Option<T>> {
        let [token, rest @ ..] = &mut self.tokens[index..] else { return Ok(None) };
        let Kind::Option { name, written, value } = &token.kind else { return Ok(None) };
        if !asked.names.contains(name) {
            return Ok(None);
        }
        token.read = true;
        let text = match (value, &asked.placeholder, rest.first_mut()) {
            (Some(text), ..) => text.as_os_str(),
            (None, None, _) => OsStr::new("true"),
            (None, Some(_), Some(Token { kind: Kind::Word(word), read })) => {
                *read = true;
                word
            }
            (None, Some(placeholder), _) => {
                let (option, placeholder) = (written.clone(), placeholder.clone());
                return Err(Error::MissingValue { option, placeholder });
            }
        };
        parse(text).map(Some).map_err(|reason| Error::Invalid {
            option: written.clone(),
            value: text.display().to_string(),
            reason,
        })
    }
}
