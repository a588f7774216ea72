//! The help text, made from the options that were read.

use super::key::dashed;

/// What a getter asked for.
#[derive(Clone, Debug)]
pub(super) struct Asked {
    pub names: Vec<String>,
    /// `None` for a switch.
    pub placeholder: Option<String>,
    pub help: String,
}

impl Asked {
    fn synopsis(&self) -> String {
        let names: Vec<_> = self.names.iter().map(|name| dashed(name)).collect();
        match &self.placeholder {
            Some(placeholder) => format!("{}={placeholder}", names.join(", ")),
            None => names.join(", "),
        }
    }
}

pub(super) fn text(about: &str, options: &[Asked]) -> String {
    let synopses: Vec<_> = options.iter().map(Asked::synopsis).collect();
    let width = synopses.iter().map(|synopsis| synopsis.chars().count()).max().unwrap_or(0);
    let mut text = if about.is_empty() { String::new() } else { format!("{about}\n\n") };
    text += "Options:";
    for (synopsis, option) in synopses.iter().zip(options) {
        text += format!("\n  {synopsis:width$}  {}", option.help).trim_end();
    }
    text
}
