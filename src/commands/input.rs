//! The options and words that say which layout is meant.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;

use super::Error;
use crate::command_line::Value;
use crate::notation::Catalogue;
use crate::{CommandLine, Reader, text};

/// A size or a count.
pub(super) struct Positive(pub i64);

impl Value for Positive {
    fn placeholder() -> String {
        i64::placeholder()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        match i64::parse(text) {
            Ok(number @ 1..) => Ok(Self(number)),
            _ => Err("expected a positive integer below 2^63".into()),
        }
    }
}

pub(super) fn sizes(list: Option<Vec<Positive>>) -> Option<Vec<i64>> {
    list.filter(|list| !list.is_empty()).map(|list| list.into_iter().map(|size| size.0).collect())
}

/// `--layouts`
pub(super) struct Definitions(Vec<PathBuf>);

impl Definitions {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        Ok(Self(cmd.all(("layouts", "a file of your own layout definitions; may repeat"))?))
    }

    pub fn catalogue(&self) -> Result<Catalogue, Error> {
        let mut catalogue = Catalogue::default();
        for path in &self.0 {
            catalogue.load(path)?;
        }
        Ok(catalogue)
    }
}

/// Everything that shapes the reading of a layout. Files are opened only after the command line has
/// been found sound.
pub(super) struct Input {
    extent: Option<Vec<i64>>,
    stride: Option<Vec<i64>>,
    definitions: Definitions,
}

impl Input {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        Ok(Self {
            extent: sizes(
                cmd.get_list(("extent", "the size of each axis (default: 32,8 in whole tiles)"))?,
            ),
            stride: cmd
                .get_list(("stride", "the class's strides (default: packed)"))?
                .filter(|list| !list.is_empty()),
            definitions: Definitions::read(cmd)?,
        })
    }

    pub fn reader(self) -> Result<Reader, Error> {
        Ok(Reader::new()
            .catalogue(self.definitions.catalogue()?)
            .extent(self.extent)
            .stride(self.stride))
    }
}

/// The texts of a command's `N` layouts. `-` reads standard input.
pub(super) fn texts<const N: usize>(
    words: Vec<OsString>,
    wanted: &str,
) -> Result<[String; N], Error> {
    let words: [OsString; N] = words.try_into().map_err(|words: Vec<OsString>| {
        let shown: Vec<_> =
            words.iter().map(|word| format!("`{:.60}`", word.to_string_lossy())).collect();
        Error::Usage(match words.len() {
            0 => format!("expected {wanted}; --help shows examples"),
            count if count < N => format!("expected {wanted}, found only {}", shown.join(" ")),
            _ => format!(
                "expected {wanted}, found {}; put quotes round a layout that has spaces",
                shown.join(" ")
            ),
        })
    })?;
    let mut texts = words.map(|word| word.to_string_lossy().into_owned());
    for text in texts.iter_mut().filter(|text| *text == "-") {
        *text = text::read(io::stdin()).map_err(Error::Stdin)?;
    }
    Ok(texts)
}

/// One of a few words.
pub(super) fn choice<T: Copy>(text: &OsStr, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| text.eq_ignore_ascii_case(name));
    let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    found.map(|&(_, choice)| choice).ok_or_else(|| format!("expected one of {}", names()))
}
