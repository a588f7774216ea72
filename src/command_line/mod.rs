//! A command-line helper with no schema: ask for each option where you need it.

mod compound;
mod error;
mod expand;
mod files;
mod help;
mod key;
mod layers;
mod origin;
mod sweep;
mod token;
mod unread;
mod value;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

pub use compound::Separated;
pub use error::Error;
pub use key::Key;
pub use origin::Origin;
pub use sweep::Sweep;
pub use value::{Value, Verbatim};

use expand::Expansion;
use key::Asked;
use layers::{Layers, Occurrence};
use unread::Rest;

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
    /// `--num-threads` is `APP_NUM_THREADS`, in any letter case.
    pub fn or_env(mut self, prefix: &str) -> Self {
        self.layers.environments.push(layers::environment(prefix));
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
        self.nonempty_value(Asked::of::<T>(&key))
    }

    /// The items of `--key=a,b,c`. Repeats append, and `--key=` empties the list. An argument
    /// replaces the list of an option file before it, and a file that of whatever is before it.
    pub fn get_list<T: Value>(&mut self, key: impl Key) -> Result<Option<Vec<T>>> {
        self.value(Asked::of::<Vec<T>>(&key))
    }

    /// The value, or `default`, which help shows. For text, `--key=` is the empty text.
    pub fn get_or<T: Value + Display>(&mut self, key: impl Key, default: T) -> Result<T> {
        let asked = Asked { default: Some(default.to_string()), ..Asked::of::<T>(&key) };
        Ok(self.value(asked)?.unwrap_or(default))
    }

    /// [`get_or`](Self::get_or) with the default as a user would type it, for text, paths, lists and
    /// sweeps.
    pub fn get_or_parse<T: Value>(&mut self, key: impl Key, default: &str) -> Result<T> {
        let asked = Asked { default: Some(default.into()), ..Asked::of::<T>(&key) };
        let default = T::parse(default.as_ref()).map_err(|reason| Error::Invalid {
            option: format!("the default of --{}", asked.names[0]),
            value: default.into(),
            reason,
            origin: Origin::Default,
        })?;
        Ok(self.value(asked)?.unwrap_or(default))
    }

    /// The value of an option that must be given. Under `--help` it may be the type's default.
    pub fn require<T: Value + Default>(&mut self, key: impl Key) -> Result<T> {
        let asked = Asked { is_required: true, ..Asked::of::<T>(&key) };
        let option = format!("--{}", asked.names[0]);
        let value = self.nonempty_value(asked)?.ok_or(Error::Required { option });
        self.unless_help(value)
    }

    /// The value that goes with the name given, in any letter case. Help lists the names.
    pub fn get_choice<T: Clone>(
        &mut self,
        key: impl Key,
        choices: &[(&str, T)],
    ) -> Result<Option<T>> {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let parse = |text: &OsStr| {
            let exact = choices.iter().find(|(name, _)| text == *name);
            let found = exact.or(choices.iter().find(|(name, _)| text.eq_ignore_ascii_case(name)));
            let found = found.map(|(_, choice)| choice.clone());
            found.ok_or_else(|| format!("expected one of {}", names.join(", ")))
        };
        let asked = Asked { placeholder: Some(names.join("|")), ..Asked::of::<String>(&key) };
        Ok(self.read(asked, parse)?.pop().map(|(_, choice)| choice))
    }

    /// [`get_argument`](Self::get_argument) with your own parser, for ranges, sets and bare
    /// hexadecimal. Its error should say what was expected.
    pub fn get_with<T>(
        &mut self,
        key: impl Key,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>> {
        let parse = none_if_empty(|text| parse(value::utf8(text)?));
        Ok(self.read(Asked::of::<OsString>(&key), parse)?.pop().and_then(|(_, value)| value))
    }

    /// The value of each occurrence, in order and unsplit, in the arguments and their files alike.
    pub fn all<T: Value>(&mut self, key: impl Key) -> Result<Vec<T>> {
        let values = self.read(Asked::of::<T>(&key), T::parse)?;
        Ok(values.into_iter().map(|(_, value)| value).collect())
    }

    /// Whether the option is there, whatever its value. A getter must still read that value.
    pub fn is_given(&mut self, key: impl Key) -> bool {
        let asked = Asked::of::<OsString>(&key);
        let is_given = self.layers.has(&asked);
        if !self.asked.iter().any(|(earlier, _)| earlier.names == asked.names) {
            self.asked.push((asked, Origin::Default));
        }
        is_given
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
        self.close(Rest::Words)
    }

    /// [`finish`](Self::finish) for a program that takes no words, such as the `false` of
    /// `--verify false`.
    pub fn finish_strict(self) -> Result<()> {
        self.close(Rest::Nothing).map(drop)
    }

    /// [`finish`](Self::finish) for a program that passes arguments on: the words and the options
    /// that no getter read, in order and as they were written. A `--` is left out.
    pub fn finish_with_unread(self) -> Result<Vec<OsString>> {
        self.close(Rest::WordsAndOptions)
    }

    /// Whether a getter has asked for this [normalized](token::normalize) name.
    #[cfg(feature = "full")]
    pub(crate) fn has_asked(&self, name: &str) -> bool {
        self.asked.iter().any(|(asked, _)| asked.is_named(name))
    }

    fn close(self, rest: Rest) -> Result<Vec<OsString>> {
        let asked: Vec<_> = self.asked.into_iter().map(|(asked, _)| asked).collect();
        match self.deferred {
            _ if self.layers.wants_help() => {
                Err(Error::Help(help::text(&self.about, &asked, self.reads_files)))
            }
            Some(error) => Err(error),
            None => unread::rest(&self.layers, &asked, rest),
        }
    }

    fn value<T: Value>(&mut self, asked: Asked) -> Result<Option<T>> {
        Ok(last_source(self.read(asked, T::parse)?).reduce(T::followed_by))
    }

    fn nonempty_value<T: Value>(&mut self, asked: Asked) -> Result<Option<T>> {
        let join = |earlier: Option<T>, later: Option<T>| match (earlier, later) {
            (Some(earlier), Some(later)) => Some(earlier.followed_by(later)),
            (_, later) => later,
        };
        Ok(last_source(self.read(asked, none_if_empty(T::parse))?).reduce(join).flatten())
    }

    /// Records what was asked for, and parses each occurrence in the highest layer that has any.
    /// Each value comes with its source.
    fn read<T>(
        &mut self,
        asked: Asked,
        parse: impl Fn(&OsStr) -> Result<T, String>,
    ) -> Result<Vec<(usize, T)>> {
        let layers = self.layers.take(&asked, self.asked.iter().map(|(earlier, _)| earlier));
        let mut layers = self.unless_help(layers)?;
        let is_comment = |it: &Occurrence| {
            it.is_empty() && it.setting.uncut.is_some() && !it.is_ambiguous(&parse)
        };
        layers.iter_mut().for_each(|layer| layer.retain(|it| !is_comment(it)));
        // With nothing to unset, `--m=` is what is left of a `--m=$M` whose variable is missing.
        let may_unset = !layers.iter().flatten().all(Occurrence::is_empty);
        let occurrences = layers.into_iter().find(|layer| !layer.is_empty()).unwrap_or_default();

        let origin = occurrences.last().map_or(Origin::Default, |last| last.setting.origin.clone());
        match self.asked.iter_mut().find(|(earlier, _)| earlier.names == asked.names) {
            Some(earlier) => *earlier = (asked.or(&earlier.0), origin),
            None => self.asked.push((asked, origin)),
        }
        let values = occurrences.iter().try_fold(Vec::new(), |mut values, it| {
            match it.parse(&parse) {
                Err(Error::Invalid { .. }) if it.is_empty() && may_unset => values.clear(),
                value => values.push((it.setting.source, value?)),
            }
            Ok(values)
        });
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

/// The values from the last place that gives any: the arguments, or one file that they name.
fn last_source<T>(mut values: Vec<(usize, T)>) -> impl Iterator<Item = T> {
    let count = values.chunk_by(|a, b| a.0 == b.0).next_back().map_or(0, <[_]>::len);
    values.split_off(values.len() - count).into_iter().map(|(_, value)| value)
}

fn none_if_empty<T>(
    parse: impl Fn(&OsStr) -> Result<T, String>,
) -> impl Fn(&OsStr) -> Result<Option<T>, String> {
    move |text| parse(text).map(|value| (!text.is_empty()).then_some(value))
}

/// Options from one string, split as a shell would. It never opens a file, so the string may come
/// from a caller that should not be able to make the program read one.
impl FromStr for CommandLine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(files::words(text, None)?, false)
    }
}
