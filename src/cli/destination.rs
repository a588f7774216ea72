//! Where results go.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use serde::Serialize;

use super::{cannot, progress, tell_notes};
use crate::query::Output;
use crate::render::Format;
use crate::{CommandLine, Error, Message};

/// Text under such a name would pass for a broken picture.
const OTHER_PICTURES: [&str; 14] = [
    "png", "pdf", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "tif", "tiff", "eps", "ps", "svgz",
    "ico",
];

const OUTPUT: (&str, &str) =
    ("output|o", "write to this file; if the command fails, the file is left as it was");

/// `--format` and `--output`.
pub(super) struct Destination {
    format: Option<Format>,
    path: Option<PathBuf>,
}

impl Destination {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        let help = "how to write the result (default: by the extension of --output, or else table \
                    on a terminal and plain in a pipe)";
        let format = cmd.get_choice(("format", help), &Format::ALL)?;
        Ok(Self { format, path: cmd.get_argument(OUTPUT)? })
    }

    /// For a command whose result is a few lines.
    pub fn read_for_report(cmd: &mut CommandLine) -> Result<Self, Error> {
        let format = cmd.get_choice(
            ("format", "write text or JSON; table is the same as plain here"),
            &[("plain", Format::Plain), ("json", Format::Json), ("table", Format::Table)],
        )?;
        Ok(Self { format, path: cmd.get_argument(OUTPUT)? })
    }

    pub fn format(&self) -> Result<Format, Error> {
        let extension = self.path.as_deref().and_then(Path::extension).unwrap_or_default();
        let extension = extension.to_string_lossy();
        match self.format.or(Format::of_extension(&extension)) {
            Some(format) => Ok(format),
            None if OTHER_PICTURES.iter().any(|name| name.eq_ignore_ascii_case(&extension)) => {
                Err(Error::request(format!(
                    "there is no format for a .{extension} file; write .svg or .tex, and convert that"
                )))
            }
            None => Ok(if self.is_terminal() { Format::Table } else { Format::Plain }),
        }
    }

    /// Tells `notes`, then writes a report that is not a picture.
    pub fn write_report(
        &self,
        report: &(impl Display + Serialize),
        notes: &[Message],
    ) -> Result<(), Error> {
        tell_notes(notes);
        self.write(&Output::of_report(report, self.format()?)?)
    }

    /// Writes `output`, then tells its notes.
    pub fn write(&self, output: &Output<'_>) -> Result<(), Error> {
        if output.is_long() {
            widen_pipe();
        }
        let mut notes = Vec::new();
        let mut write = || self.write_with(|out| output.write(out).map(|found| notes = found));
        if self.is_file() { progress::watch(|| output.progress(), write) } else { write() }?;
        tell_notes(&notes);
        Ok(())
    }

    pub fn write_text(&self, text: &str) -> Result<(), Error> {
        self.write_with(|out| writeln!(out, "{text}"))
    }

    /// `None` is standard output.
    fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub fn is_terminal(&self) -> bool {
        self.file().is_none() && io::stdout().is_terminal()
    }

    /// Whether the result goes to a file, rather than to a terminal or to a pager that may be using one.
    fn is_file(&self) -> bool {
        match self.file() {
            Some(path) => path.metadata().map_or(true, |it| it.is_file()),
            None => {
                Handle::stdout().and_then(|it| it.as_file().metadata()).is_ok_and(|it| it.is_file())
            }
        }
    }

    /// A reader that leaves early, as `head` does, is no error: the exit status is still the finding.
    fn write_with(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let (name, result) = match self.file() {
            Some(path) => (path.display().to_string(), write_file(path, write)),
            None => (
                "standard output".into(),
                write(&mut io::stdout().lock()).and_then(|()| io::stdout().flush()),
            ),
        };
        match result {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(cannot(&format!("write {name}"), cause))
            }
            _ => Ok(()),
        }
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
fn widen_pipe() {
    // It fails harmlessly if standard output is no pipe, or may not grow.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 1 << 20);
}
