//! Notes and errors that name a setting without saying how it is spelt.

use std::fmt;

/// Something that the caller can set, and that a message may therefore name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the option of that name")]
pub enum Setting {
    Arch,
    At,
    Base,
    Block,
    Bound,
    Color,
    ColorBy,
    Define,
    Dtype,
    Explain,
    Extent,
    Format,
    Kernel,
    Operand,
    Output,
    OutputShape,
    Read,
    Source,
    Space,
    Stride,
    SwizzleUnit,
    Thread,
    Transpose,
    Undefine,
    Vectorize,
    View,
    Window,
    Write,
}

impl Setting {
    /// The words of its name, such as `["swizzle", "unit"]`.
    pub fn words(self) -> Vec<String> {
        let mut words = Vec::new();
        for letter in format!("{self:?}").chars() {
            words.extend(letter.is_uppercase().then(String::new));
            words.last_mut().expect("a capital comes first").push(letter.to_ascii_lowercase());
        }
        words
    }

    /// The setting together with a value for it.
    pub(crate) fn to(self, value: impl fmt::Display) -> Message {
        Message(vec![Phrase::Setting(self, Some(value.to_string()))])
    }

    /// The setting together with a list of numbers for it.
    pub(crate) fn to_list(self, numbers: &[i64]) -> Message {
        self.to(numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(","))
    }
}

/// A sentence for the user. It displays as the command line spells its settings.
///
/// ```
/// let error = tilescope::Reader::new().layout("(?,8):(8,1)").unwrap_err();
/// assert!(error.message().to_string().contains("--extent"));
/// let as_keyword = error.message().spelt(|setting, _| setting.words().join("_") + "=");
/// assert!(as_keyword.contains("extent=") && !as_keyword.contains("--"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Phrase>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Phrase {
    Text(String),
    Setting(Setting, Option<String>),
}

impl Message {
    /// Its text, with each setting, and any value for that, as `spell` writes it.
    pub fn spelt(&self, spell: impl Fn(Setting, Option<&str>) -> String) -> String {
        let text = |part: &Phrase| match part {
            Phrase::Text(text) => text.clone(),
            Phrase::Setting(setting, value) => spell(*setting, value.as_deref()),
        };
        self.0.iter().map(text).collect()
    }

    /// `messages`, with `separator` between each two.
    pub(crate) fn join(messages: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        messages.into_iter().flat_map(|message| [separator.into(), message]).skip(1).collect()
    }

    /// The same with no character that could drive a terminal. Line breaks are among those.
    pub(crate) fn printable(mut self) -> Self {
        for part in &mut self.0 {
            if let Phrase::Text(text) | Phrase::Setting(_, Some(text)) = part {
                *text = crate::text::printable(text);
            }
        }
        self
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelt(|setting, value| {
            let value = value.map(|value| format!("={value}")).unwrap_or_default();
            format!("--{}{value}", setting.words().join("-"))
        }))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Phrase::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Phrase::Setting(setting, None)])
    }
}

impl FromIterator<Message> for Message {
    fn from_iter<I: IntoIterator<Item = Message>>(messages: I) -> Self {
        Self(messages.into_iter().flat_map(|message| message.0).collect())
    }
}

/// Joins format strings, settings and other messages:
/// `message!("{name} needs the element type: add ", Setting::Dtype.to("f16"))`.
macro_rules! message {
    (@part $text:literal) => { $crate::Message::from(format!($text)) };
    (@part $other:expr) => { $crate::Message::from($other) };
    ($($part:expr),+ $(,)?) => {
        <$crate::Message as FromIterator<_>>::from_iter([$($crate::message::message!(@part $part)),+])
    };
}

pub(crate) use message;
