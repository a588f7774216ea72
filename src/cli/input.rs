//! The options and words that say which layout is meant.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::cannot;
use super::values::{Define, sizes};
use crate::notation::{Catalogue, SwizzleUnit};
use crate::{CommandLine, Error, Reader, text};

/// The options that give names their meanings. Files are opened only after the command line has been
/// found sound.
pub(super) struct Names {
    reader: Reader,
    definitions: Vec<PathBuf>,
    pub has_sources: bool,
    pub has_macros: bool,
}

impl Names {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        let sources: Vec<PathBuf> = cmd.all((
            "source",
            "take names from this C++, CUDA, Python or TTGIR file, so that a layout can be given as \
             Traits<128,64>::SmemLayoutQ or %acc; may repeat",
        ))?;
        let defines: Vec<Define> =
            cmd.all(("define", "set a constant or a macro, such as kBlockM=128; may repeat"))?;
        let unset: Vec<String> =
            cmd.all(("undefine", "say that your build leaves this macro unset; may repeat"))?;
        let (has_sources, has_macros) = (!sources.is_empty(), defines.len() + unset.len() > 0);
        let reader = sources.into_iter().fold(Reader::new(), Reader::source);
        let reader =
            defines.iter().fold(reader, |reader, Define(name, text)| reader.define(name, text));
        let reader = unset.iter().fold(reader, |reader, name| reader.undefine(name));
        let definitions =
            cmd.all(("layouts", "load your own named layouts from this file; may repeat"))?;
        Ok(Self { reader, definitions, has_sources, has_macros })
    }

    /// The same with the options that describe one layout.
    pub fn read_with_layout(cmd: &mut CommandLine) -> Result<Self, Error> {
        let extent = cmd.get_list((
            "extent",
            "the tile's size along each axis, such as 64,32 (default for a CUTLASS class: 32,8, \
             rounded up to whole tiles); in a CuTe shape, the numbers replace each ? in turn; for a \
             Triton layout, the tensor's shape",
        ))?;
        let stride: Option<Vec<_>> = cmd.get_list((
            "stride",
            "the leading dimensions of a CUTLASS class (default: packed); in a CuTe stride, the \
             numbers replace each ? in turn",
        ))?;
        let dtype = cmd.get_argument((
            "dtype",
            "the element type, such as f16 or e4m3, or its width in bits",
        ))?;
        let unit = cmd.get_choice(
            (
                "swizzle-unit",
                "whether a CuTe DSL swizzle applies to byte addresses or element offsets",
            ),
            &[("bytes", SwizzleUnit::Bytes), ("elements", SwizzleUnit::Elements)],
        )?;
        let base: Option<u64> =
            cmd.get_argument(("base", "the byte address of the tile, such as 0x400"))?;
        let names = Self::read(cmd)?;
        let reader =
            names.reader.extent(sizes(extent)).stride(stride.filter(|list| !list.is_empty()));
        let reader = reader.dtype(dtype).swizzle_unit(unit).base(base.map(u64::cast_signed));
        Ok(Self { reader, ..names })
    }

    pub fn catalogue(&self) -> Result<Catalogue, Error> {
        let mut catalogue = Catalogue::default();
        self.definitions.iter().try_for_each(|path| catalogue.load(path))?;
        Ok(catalogue)
    }

    pub fn reader(self) -> Result<Reader, Error> {
        let catalogue = self.catalogue()?;
        Ok(self.reader.catalogue(catalogue))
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
