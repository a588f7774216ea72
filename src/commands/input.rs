//! The options and words that say which layout is meant.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;

use super::{Error, those};
use crate::command_line::Value;
use crate::notation::{Catalogue, Consulted, Dtype, SwizzleUnit};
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
    pub dtype: Option<Dtype>,
    defines: Vec<Define>,
    sources: Vec<PathBuf>,
    undefines: Vec<String>,
    block: Option<Vec<u16>>,
    swizzle_unit: Option<SwizzleUnit>,
    base: Option<u64>,
    definitions: Definitions,
}

impl Input {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        Ok(Self {
            extent: sizes(cmd.get_list((
                "extent",
                "the size of each axis (default: 32,8 in whole tiles), or of each ?",
            ))?),
            stride: cmd
                .get_list(("stride", "a class's strides (default: packed), or each ? in a stride"))?
                .filter(|list| !list.is_empty()),
            dtype: cmd.get_argument((
                "dtype",
                "the element type, such as f16 or e4m3, or its width in bits",
            ))?,
            defines: cmd.all(("define", "binds a name that the text uses; may repeat"))?,
            sources: cmd.all("source")?,
            undefines: cmd.all("undefine")?,
            block: cmd.get_list("block")?,
            swizzle_unit: cmd.get_choice(
                ("swizzle-unit", "what the DSL's S<…> acts on"),
                &[("bytes", SwizzleUnit::Bytes), ("elements", SwizzleUnit::Elements)],
            )?,
            base: cmd.get_argument(("base", "the byte address of offset 0"))?,
            definitions: Definitions::read(cmd)?,
        })
    }

    /// Only the low bits of an address matter.
    pub fn base(&self) -> Option<i64> {
        self.base.map(|base| (base % (1 << 56)) as i64)
    }

    /// The options that neither the text has `consulted` nor the result has `shown`.
    pub fn idle(&self, consulted: Consulted, shown: Consulted) -> Vec<&'static str> {
        those([
            (self.dtype.is_some() && !consulted.dtype && !shown.dtype, "--dtype"),
            (self.base.is_some() && !consulted.base && !shown.base, "--base"),
        ])
    }

    pub fn reader(&self) -> Result<Reader, Error> {
        let reader = Reader::new()
            .catalogue(self.definitions.catalogue()?)
            .extent(self.extent.clone())
            .stride(self.stride.clone());
        let reader =
            reader.dtype(self.dtype.clone()).swizzle_unit(self.swizzle_unit).base(self.base());
        let reader = self.sources.iter().fold(reader, |r, s| r.source(s));
        let reader =
            self.undefines.iter().fold(reader, |r, s| r.undefine(s)).block(
                self.block.as_ref().map(|b| [0, 1, 2].map(|k| b.get(k).copied().unwrap_or(1))),
            );
        Ok(self.defines.iter().fold(reader, |reader, Define(name, text)| reader.define(name, text)))
    }
}

struct Define(String, String);

impl Value for Define {
    fn placeholder() -> String {
        "NAME=VALUE".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.:".contains(c))
        };
        let parts = text
            .to_str()
            .and_then(|text| text.split_once('='))
            .filter(|(name, _)| is_name(name.trim()));
        parts
            .map(|(name, text)| Self(name.into(), text.into()))
            .ok_or_else(|| "expected NAME=VALUE".into())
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

impl Value for Dtype {
    fn placeholder() -> String {
        "TYPE".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        text.to_string_lossy().parse::<Dtype>().map_err(|error| error.to_string())
    }
}
