//! A command-line helper with no schema: ask for each option where you need it.

mod compound;
mod error;
mod expand;
mod files;
mod help;
mod key;
mod layers;
mod origin;
mod token;
mod value;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

pub use compound::{Separated, Sweep};
pub use error::Error;
pub use key::Key;
pub use origin::Origin;
pub use value::Value;

use expand::Expansion;
use key::Asked;
use layers::Layers;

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
    layers: Layers,
    reads_files: bool,
    about: String,
    /// Each option read so far, and where its value came from.
    asked: Vec<(Asked, Origin)>,
    /// An error that was set aside because help seemed to be wanted.
    deferred: Option<Error>,
}

impl CommandLine {
    /// The arguments of this process, with `@FILE` and `--flagfile=FILE` expanded in place.
    pub fn from_env() -> Result<Self> {
        Self::from_args(std::env::args_os().skip(1))
    }

    /// The same for the given arguments, which do not include a program name.
    pub fn from_args(args: impl IntoIterator<Item: Into<OsString>>) -> Result<Self> {
        Self::new(args.into_iter().map(|arg| (arg, Origin::Arguments)), true)
    }

    fn new(
        args: impl IntoIterator<Item = (impl Into<OsString>, Origin)>,
        reads_files: bool,
    ) -> Result<Self> {
        let layers = Layers { arguments: Expansion::of(args, reads_files)?, ..Layers::default() };
        Ok(Self { layers, reads_files, about: String::new(), asked: Vec::new(), deferred: None })
    }

    /// Sets the text that `--help` shows above the options.
    pub fn about(self, text: &str) -> Self {
        Self { about: text.into(), ..self }
    }

    /// Takes what the arguments leave out from the environment: with the prefix `APP_`,
    /// `--num-threads` is `APP_NUM_THREADS`.
    pub fn or_env(mut self, prefix: &str) -> Self {
        self.layers.environment_prefixes.push(prefix.into());
        self
    }

    /// Takes what the arguments, the environment and earlier files leave out from a file of
    /// `KEY=VALUE` lines.
    pub fn or_config(mut self, path: impl AsRef<Path>) -> Result<Self> {
        let text = expand::read(path.as_ref(), &Origin::Arguments);
        let settings =
            self.unless_help(text.and_then(|text| files::assignments(&text, path.as_ref())))?;
        self.layers.configs.push(settings);
        Ok(self)
    }

    /// Lets any of `prefixes` stand before an argument's name. The longest that fits is taken off.
    pub fn strip_prefixes(mut self, prefixes: &[&str]) -> Self {
        self.layers.name_prefixes.extend(prefixes.iter().map(|prefix| token::normalize(prefix)));
        self
    }

    /// Whether the switch is on: `--key` or `--key=true`, against `--no-key` or `--key=false`.
    pub fn check_flag(&mut self, key: impl Key) -> Result<bool> {
        Ok(self.all(key)?.pop().unwrap_or(false))
    }

    /// The value of `--key=value` or `--key value`. The last one wins, and `--key=` unsets it.
    pub fn get_argument<T: Value>(&mut self, key: impl Key) -> Result<Option<T>> {
        self.last(Asked::of::<T>(&key), T::parse)
    }

    /// The items of `--key=a,b,c`. Repeats append, and `--key=` empties the list.
    pub fn get_list<T: Value>(&mut self, key: impl Key) -> Result<Option<Vec<T>>> {
        let lists = self.all::<Separated<T, ','>>(key)?.into_iter().map(|list| list.0);
        Ok(lists.reduce(|mut all, list| {
            if list.is_empty() {
                all.clear();
            }
            all.extend(list);
            all
        }))
    }

    /// The last value, or `default`, which help shows. The type decides what `--key=` means.
    pub fn get_or<T: Value + Display>(&mut self, key: impl Key, default: T) -> Result<T> {
        let asked = Asked { default: Some(default.to_string()), ..Asked::of::<T>(&key) };
        Ok(self.read(asked, T::parse)?.pop().unwrap_or(default))
    }

    /// [`get_argument`](Self::get_argument) with your own parser, for ranges, sets and bare
    /// hexadecimal. Its error should say what was expected.
    pub fn get_with<T>(
        &mut self,
        key: impl Key,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>> {
        self.last(Asked::of::<OsString>(&key), |text| parse(value::utf8(text)?))
    }

    /// The value of each occurrence, in order and unsplit.
    pub fn all<T: Value>(&mut self, key: impl Key) -> Result<Vec<T>> {
        self.read(Asked::of::<T>(&key), T::parse)
    }

    /// Where the value of an option that has been read came from.
    pub fn origin(&self, key: impl Key) -> Origin {
        let names: Vec<_> = key.names().split('|').map(token::normalize).collect();
        let is_it =
            |asked: &Asked| asked.names.iter().any(|name| names.contains(&token::normalize(name)));
        self.asked
            .iter()
            .rfind(|(asked, _)| is_it(asked))
            .map_or(Origin::Default, |(_, origin)| origin.clone())
    }

    /// The positional words.
    ///
    /// # Errors
    ///
    /// [`Error::Help`] under `--help` or `-h`, and [`Error::Unknown`] if no getter read an option.
    pub fn finish(self) -> Result<Vec<OsString>> {
        let asked: Vec<_> = self.asked.into_iter().map(|(asked, _)| asked).collect();
        match self.deferred {
            _ if self.layers.wants_help() => {
                Err(Error::Help(help::text(&self.about, &asked, self.reads_files)))
            }
            Some(error) => Err(error),
            None => self.layers.finish(&asked),
        }
    }

    fn last<T>(
        &mut self,
        asked: Asked,
        parse: impl Fn(&OsStr) -> Result<T, String>,
    ) -> Result<Option<T>> {
        let parse = |text: &OsStr| (!text.is_empty()).then(|| parse(text)).transpose();
        Ok(self.read(asked, parse)?.pop().flatten())
    }

    /// Records what was asked for, and parses each occurrence.
    fn read<T>(
        &mut self,
        asked: Asked,
        parse: impl Fn(&OsStr) -> Result<T, String>,
    ) -> Result<Vec<T>> {
        let occurrences = self.layers.take(&asked)?;
        let origin = occurrences.last().map_or(Origin::Default, |last| last.setting.origin.clone());
        match self.asked.iter_mut().find(|(earlier, _)| earlier.names == asked.names) {
            Some((_, earlier)) => *earlier = origin,
            None => self.asked.push((asked, origin)),
        }
        let values = occurrences.iter().map(|occurrence| occurrence.parse(&parse)).collect();
        self.unless_help(values)
    }

    /// Someone who asks for help should get it, whatever else is wrong. The error is kept in case a
    /// later getter takes `-h` for itself.
    fn unless_help<T: Default>(&mut self, result: Result<T>) -> Result<T> {
        match result {
            Err(error) if self.layers.wants_help() => {
                self.deferred.get_or_insert(error);
                Ok(T::default())
            }
            result => result,
        }
    }
}

/// Options from one string, split as a shell would. It never opens a file, so the string may come
/// from a caller that should not be able to make the program read one.
impl FromStr for CommandLine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(files::words(text, None)?, false)
    }
}
