//! The options and words that say which layout is meant.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::cannot;
use super::values::{Define, sizes};
use crate::notation::{Catalogue, SwizzleUnit};
use crate::query::Settings;
use crate::{CommandLine, Error, text};

/// `--layouts`
pub(super) struct Definitions(Vec<PathBuf>);

impl Definitions {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        Ok(Self(cmd.all(("layouts", "load your own named layouts from this file; may repeat"))?))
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
    settings: Settings,
    definitions: Definitions,
}

impl Input {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        let extent = cmd.get_list((
            "extent",
            "the tile's size along each axis, such as 64,32 (default for a CUTLASS class: 32,8, \
             rounded up to whole tiles); in a CuTe shape, the numbers replace each ? in turn",
        ))?;
        let stride = cmd.get_list((
            "stride",
            "the leading dimensions of a CUTLASS class (default: packed); in a CuTe stride, the \
             numbers replace each ? in turn",
        ))?;
        let dtype = cmd.get_argument((
            "dtype",
            "the element type, such as f16 or e4m3, or its width in bits",
        ))?;
        let defines: Vec<Define> =
            cmd.all(("define", "set a constant in the layout, such as kBlockM=128; may repeat"))?;
        let swizzle_unit = cmd.get_choice(
            (
                "swizzle-unit",
                "whether a CuTe DSL swizzle applies to byte addresses or element offsets",
            ),
            &[("bytes", SwizzleUnit::Bytes), ("elements", SwizzleUnit::Elements)],
        )?;
        let settings = Settings {
            extent: sizes(extent),
            stride: stride.filter(|list| !list.is_empty()),
            dtype,
            defines: defines.into_iter().map(|Define(name, text)| (name, text)).collect(),
            swizzle_unit,
            base: cmd.get_argument(("base", "the byte address of the tile, such as 0x400"))?,
            ..Settings::default()
        };
        Ok(Self { settings, definitions: Definitions::read(cmd)? })
    }

    pub fn settings(self) -> Result<Settings, Error> {
        Ok(Settings { catalogue: self.definitions.catalogue()?, ..self.settings })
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
        Error::request(match words.len() {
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
        *text = text::read(io::stdin()).map_err(|cause| cannot("read standard input", cause))?;
    }
    Ok(texts)
}
