//! Where results go.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::Error;
use super::format::{FORMATS, Format};
use crate::CommandLine;

/// Text under such a name would pass for a broken picture.
const OTHER_PICTURES: [&str; 14] = [
    "png", "pdf", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "tif", "tiff", "eps", "ps", "svgz",
    "ico",
];

const OUTPUT: (&str, &str) = ("output|o", "write to this file, whole or not at all");

/// `--format` and `--output`.
#[derive(Default)]
pub(super) struct Output {
    format: Option<Format>,
    path: Option<PathBuf>,
}

impl Output {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        Ok(Self {
            format: cmd.get_choice(
                ("format", "(default: by --output's extension, else table on a terminal)"),
                &FORMATS,
            )?,
            path: cmd.get_argument(OUTPUT)?,
        })
    }

    /// For a command whose result is a few lines.
    pub fn read_report(cmd: &mut CommandLine) -> Result<Self, Error> {
        Ok(Self {
            format: cmd.get_choice(
                ("format", "table is the same as plain"),
                &[FORMATS[0], FORMATS[1], FORMATS[3]],
            )?,
            path: cmd.get_argument(OUTPUT)?,
        })
    }

    /// Writes `text`, or `data` if the format is JSON.
    pub fn report(&self, text: &str, data: serde_json::Value) -> Result<(), Error> {
        let is_json = match self.format()? {
            Format::Json => true,
            Format::Svg | Format::Html | Format::Tikz => {
                return Err(Error::Usage(
                    "this result is not a picture; write it as plain text or JSON".into(),
                ));
            }
            Format::Csv => {
                return Err(Error::Usage(
                    "this result is not a grid, so it has no CSV; write it as plain text or JSON"
                        .into(),
                ));
            }
            _ => false,
        };
        self.write_finding(
            |out| if is_json { writeln!(out, "{data}") } else { writeln!(out, "{text}") },
        )
    }

    /// A closed pipe is no error here, since the exit status still has a finding to tell.
    pub fn write_finding(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        match self.write(write) {
            Err(Error::Write { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }

    pub fn format(&self) -> Result<Format, Error> {
        let extension = self.path.as_deref().and_then(Path::extension).unwrap_or_default();
        let is = |names: &[&str]| names.iter().any(|name| extension.eq_ignore_ascii_case(name));
        let named = FORMATS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name));
        match self.format.or(named.map(|&(_, format)| format)) {
            Some(format) => Ok(format),
            None if is(&["tex"]) => Ok(Format::Tikz),
            None if is(&["htm"]) => Ok(Format::Html),
            None if is(&OTHER_PICTURES) => Err(Error::Usage(format!(
                "there is no format for a .{} file; write .svg or .tex, and convert that",
                extension.display()
            ))),
            None => Ok(if self.is_terminal() { Format::Table } else { Format::Plain }),
        }
    }

    /// `None` is standard output.
    fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub fn is_terminal(&self) -> bool {
        self.file().is_none() && io::stdout().is_terminal()
    }

    /// Whether the result goes to a file, rather than to a terminal or to a pager that may be using one.
    pub fn is_file(&self) -> bool {
        match self.file() {
            Some(path) => path.metadata().map_or(true, |it| it.is_file()),
            None => {
                Handle::stdout().and_then(|it| it.as_file().metadata()).is_ok_and(|it| it.is_file())
            }
        }
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let (target, result) = match self.file() {
            Some(path) => (path.display().to_string(), write_file(path, write)),
            None => (
                "standard output".into(),
                write(&mut io::stdout().lock()).and_then(|()| io::stdout().flush()),
            ),
        };
        result.map_err(|cause| Error::Write { target, cause })
    }
}

fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // `/dev/stderr` may lead to a log that the shell has open, which must only be added to.
    let file = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let is = |stream: io::Result<Handle>| stream.is_ok_and(|stream| file == Some(stream));
    if is(Handle::stdout()) {
        return write(&mut io::stdout().lock()).and_then(|()| io::stdout().flush());
    } else if is(Handle::stderr()) {
        return write(&mut io::stderr().lock());
    }
    // A rename needs no permission on the file itself, so opening it asks for that, and finds a loop of links.
    let mut existing = match File::options().append(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        opened => opened.ok(),
    };
    let mut target = path.to_owned();
    let mut is_descriptor = false;
    while let Ok(next) = target.read_link() {
        let folder = target.with_file_name("");
        is_descriptor |=
            folder.canonicalize().is_ok_and(|it| it.starts_with("/proc") && it.ends_with("fd"));
        target = folder.join(next);
    }
    // Renaming over a device or a pipe would replace it instead of writing through it.
    if let Some(file) = existing.as_mut().filter(|_| is_descriptor || !path.is_file()) {
        return write(file);
    } else if target.to_string_lossy().trim_end_matches('.').ends_with(std::path::is_separator) {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "that names a folder, not a file"));
    }
    drop(existing);
    let mut file = AtomicWriteFile::open(target)?;
    write(&mut file)?;
    file.commit()
}

/// Through a pipe of the usual 64 KiB, a long text spends half its time waking the reader.
pub(super) fn widen_pipe() {
    // It fails harmlessly if standard output is no pipe, or may not grow.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 1 << 20);
}
