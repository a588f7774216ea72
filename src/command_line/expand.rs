//! Arguments to tokens, with `@FILE` and `--flagfile` expanded in place.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::token::{OptionSetting, Sense, Token};
use super::{Error, Origin, Result, Separated, Value, files};
use crate::text;

/// Files that include others twice over could otherwise take for ever.
const MAX_FILES: usize = 256;

#[derive(Default)]
pub(super) struct Expansion {
    tokens: Vec<Token>,
    reads_files: bool,
    /// lexopt drops `--` in silence, which would make `--k -- v` look like `--k v`.
    is_past_dashes: bool,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    /// Which of the files read is the first of those.
    outermost: usize,
    files_read: usize,
    bytes_read: usize,
}

pub(super) fn read(path: &Path, origin: &Origin) -> Result<String> {
    let text = File::open(path).and_then(text::read);
    text.map_err(|cause| Error::Io { path: path.into(), cause, origin: origin.clone() })
}

impl Expansion {
    pub fn of(
        args: impl IntoIterator<Item = (impl Into<OsString>, Origin)>,
        reads_files: bool,
    ) -> Result<Vec<Token>> {
        let mut expansion = Self { reads_files, ..Self::default() };
        expansion
            .arguments(args.into_iter().map(|(arg, origin)| (arg.into(), origin)).collect())?;
        Ok(expansion.tokens)
    }

    fn arguments(&mut self, args: Vec<(OsString, Origin)>) -> Result<()> {
        let mut args = args.into_iter().peekable();
        while let Some((arg, origin)) = args.next() {
            // A text of several lines is no path, though it may start with a Python decorator.
            let response_file = arg.to_str().and_then(|arg| arg.strip_prefix('@'));
            let response_file =
                response_file.filter(|path| !path.is_empty() && !path.contains('\n'));
            if self.is_past_dashes {
                self.tokens.push(Token::Literal { text: arg, origin });
            } else if arg == "--" {
                self.is_past_dashes = true;
            } else if let Some(path) = response_file.filter(|_| self.reads_files).map(Path::new) {
                self.include(path, &origin, |this, text| {
                    let words = files::words(text, Some(path))?;
                    this.arguments(
                        words.into_iter().map(|(word, origin)| (word.into(), origin)).collect(),
                    )
                })?;
            } else {
                match Token::new(arg, &origin)? {
                    Token::OptionSetting(mut setting) => {
                        if self.is_flagfile(&setting) && setting.value.is_none() {
                            let word = args
                                .next_if(|(next, _)| !next.as_encoded_bytes().starts_with(b"-"));
                            setting.value = word.map(|(word, _)| word);
                        }
                        self.setting(setting)?;
                    }
                    word => self.tokens.push(word),
                }
            }
        }
        Ok(())
    }

    fn is_flagfile(&self, setting: &OptionSetting) -> bool {
        self.reads_files && setting.name == "flagfile"
    }

    fn setting(&mut self, setting: OptionSetting) -> Result<()> {
        if !self.is_flagfile(&setting) {
            let source = if self.open.is_empty() { 0 } else { self.outermost };
            self.tokens.push(Token::OptionSetting(OptionSetting { source, ..setting }));
            return Ok(());
        }
        let text = setting.value.as_deref().ok_or_else(|| setting.missing_value())?;
        let Separated::<PathBuf, ','>(paths) =
            Separated::parse(text).map_err(|reason| setting.invalid(text, reason))?;
        // It stays, so that the option before it cannot claim the word after it.
        self.tokens.push(Token::OptionSetting(OptionSetting {
            read_as: Some(Sense::Valued),
            ..setting.clone()
        }));
        for path in paths {
            self.include(&path, &setting.origin, |this, text| {
                files::flags(text, &path)?.into_iter().try_for_each(|flag| this.setting(flag))
            })?;
        }
        Ok(())
    }

    fn include(
        &mut self,
        path: &Path,
        origin: &Origin,
        expand: impl FnOnce(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        // A pipe, such as a shell's `<(…)`, has no canonical name.
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        if self.open.contains(&identity) {
            return Err(Error::syntax(format!("{} includes itself", path.display()), origin));
        }
        let text = read(path, origin)?;
        self.files_read += 1;
        self.bytes_read += text.len();
        if self.files_read > MAX_FILES || self.bytes_read > text::MAX_BYTES {
            return Err(Error::syntax(
                "option files are limited to 256 files and 1 MiB in all",
                origin,
            ));
        }
        if self.open.is_empty() {
            self.outermost = self.files_read;
        }
        self.open.push(identity);
        expand(self, &text)?;
        self.open.pop();
        Ok(())
    }
}
