use super::Value;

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

/// What a getter asked for.
#[derive(Clone, Debug)]
pub(super) struct Asked {
    pub names: Vec<String>,
    /// What stands for the value in help. A switch has none.
    pub placeholder: Option<String>,
    pub help: String,
    pub default: Option<String>,
}

impl Asked {
    pub fn of<T: Value>(key: &impl Key) -> Self {
        Self {
            names: key.names().split('|').map(String::from).collect(),
            placeholder: (!T::SWITCH).then(T::placeholder),
            help: key.help().into(),
            default: None,
        }
    }

    pub fn is_switch(&self) -> bool {
        self.placeholder.is_none()
    }
}
