use super::Value;
use super::token::{OptionSetting, normalize, upper};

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

/// What a getter asked for.
#[derive(Clone, Debug)]
pub(super) struct Asked {
    pub names: Vec<String>,
    /// What stands for the value in help. A switch has none.
    pub placeholder: Option<String>,
    pub help: String,
    pub default: Option<String>,
    pub is_required: bool,
    /// Whether the next argument is its value even if that looks like an option.
    pub takes_options: bool,
}

impl Asked {
    pub fn of<T: Value>(key: &impl Key) -> Self {
        Self {
            names: key.names().split('|').map(String::from).collect(),
            placeholder: (!T::SWITCH).then(T::placeholder),
            help: key.help().into(),
            default: None,
            is_required: false,
            takes_options: T::TAKES_OPTIONS,
        }
    }

    /// With what an earlier call said of the same option, where this one is silent.
    pub fn or(self, earlier: &Self) -> Self {
        let help = if self.help.is_empty() { earlier.help.clone() } else { self.help };
        Self { help, default: self.default.or(earlier.default.clone()), ..self }
    }

    /// Whether one of its names is this [normalized](normalize) one.
    pub fn is_named(&self, name: &str) -> bool {
        self.names.iter().any(|own| normalize(own) == name)
    }

    /// Whether this variable or line of a config file sets it.
    pub fn is_assigned_by(&self, line: &OptionSetting) -> bool {
        self.names.iter().any(|own| upper(own) == line.name)
    }

    pub fn is_switch(&self) -> bool {
        self.placeholder.is_none()
    }
}
