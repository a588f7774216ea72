//! Option files in a scratch folder.

use tilescope::CommandLine;

pub fn line(text: &str) -> CommandLine {
    CommandLine::from_args(shlex::split(text).unwrap()).unwrap()
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With forward slashes, which every system takes and no quoting rule eats.
    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string().replace('\\', "/")
    }

    /// Writes the file and gives its path.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }
}

/// `text` as people really save it.
pub fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        format!("\n{}", text.replace('\n', " \t\n\n  ")),
        text.lines().map(|line| line.replacen('=', " = ", 1) + "\n").collect(),
        text.trim_end().to_owned(),
    ];
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, [b"# caf\xe9\n", text.as_bytes()].concat()])
        .collect()
}

#[track_caller]
pub fn fails<T>(result: Result<T, tilescope::command_line::Error>, words: &[&str]) {
    let message = result.err().expect("an error").to_string();
    for word in words {
        assert!(message.contains(word), "no `{word}` in {message}");
    }
}
