/// Names an option: `"name"`, `"name|alias"`, or either with its help, `("name|alias", "help")`.
pub trait Key {
    /// The names, joined by `|`.
    fn names(&self) -> &str;

    /// The option's line in `--help`.
    fn help(&self) -> &str {
        ""
    }
}

impl Key for &str {
    fn names(&self) -> &str {
        self
    }
}

impl Key for String {
    fn names(&self) -> &str {
        self
    }
}

impl Key for &String {
    fn names(&self) -> &str {
        self
    }
}

impl<Names: AsRef<str>, Help: AsRef<str>> Key for (Names, Help) {
    fn names(&self) -> &str {
        self.0.as_ref()
    }

    fn help(&self) -> &str {
        self.1.as_ref()
    }
}

/// A name as a user types it: `-o`, `--output`.
pub(super) fn dashed(name: &str) -> String {
    let dashes = if name.chars().count() == 1 { "-" } else { "--" };
    format!("{dashes}{name}")
}
