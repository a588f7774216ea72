use std::ffi::{OsStr, OsString};
use std::num::{IntErrorKind, NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use crate::text::with_plain_minus;

/// A type that an option's text can be read as.
///
/// `FromStr` would not do: it refuses `0x10`, `yes` and paths that are not UTF-8.
pub trait Value: Sized {
    /// Whether the option's name alone means `true`, so that it never claims the next word.
    const SWITCH: bool = false;

    /// Whether the next argument is the value even if it looks like an option.
    const TAKES_OPTIONS: bool = false;

    /// What stands for the value in `--help`.
    fn placeholder() -> String {
        "VALUE".into()
    }

    /// Reads the whole of `text`, or says what was expected.
    fn parse(text: &OsStr) -> Result<Self, String>;

    /// The value of an option that is repeated among the arguments, or within one file.
    fn followed_by(self, later: Self) -> Self {
        later
    }
}

pub(super) fn utf8(text: &OsStr) -> Result<&str, String> {
    text.to_str().ok_or_else(|| "expected UTF-8 text".into())
}

impl Value for bool {
    const SWITCH: bool = true;

    fn placeholder() -> String {
        "BOOL".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        match utf8(text)?.trim().to_ascii_lowercase().as_str() {
            "true" | "t" | "yes" | "y" | "on" | "1" => Ok(true),
            "false" | "f" | "no" | "n" | "off" | "0" => Ok(false),
            _ => Err("expected true or false (or yes/no, on/off, 1/0)".into()),
        }
    }
}

/// Reads a decimal or `0x` integer within `min..=max`. A leading zero does not mean octal.
pub(super) fn integer(text: &OsStr, min: i128, max: i128) -> Result<i128, String> {
    let text = &with_plain_minus(utf8(text)?.trim());
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let parsed = match unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")) {
        Some(digits) if !digits.starts_with(['+', '-']) => {
            i128::from_str_radix(&format!("{sign}{digits}"), 16)
        }
        _ => text.parse(),
    };
    let in_range = || format!("expected an integer from {min} to {max}");
    match parsed.as_ref().copied().map_err(|error| error.kind()) {
        Ok(number) if (min..=max).contains(&number) => Ok(number),
        Ok(number) if number > max || min < 0 => Err(in_range()),
        Err(IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => Err(in_range()),
        _ if min == 1 => Err("expected a positive integer".into()),
        _ if min == 0 => Err("expected an integer of 0 or more".into()),
        _ => Err("expected an integer".into()),
    }
}

macro_rules! integers {
    ($($type:ty),*; $($positive:ty),*) => {
        $(impl Value for $type {
            fn placeholder() -> String {
                "N".into()
            }

            fn parse(text: &OsStr) -> Result<Self, String> {
                integer(text, Self::MIN as i128, Self::MAX as i128).map(|number| number as Self)
            }
        })*
        $(impl Value for $positive {
            fn placeholder() -> String {
                "N".into()
            }

            fn parse(text: &OsStr) -> Result<Self, String> {
                let number = integer(text, 1, Self::MAX.get() as i128)?;
                Ok(Self::MIN.saturating_add((number - 1) as _))
            }
        })*
    };
}
integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize; NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize);

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Value for $type {
            fn placeholder() -> String {
                "X".into()
            }

            fn parse(text: &OsStr) -> Result<Self, String> {
                let text = with_plain_minus(utf8(text)?.trim());
                let number: Self = text.parse().map_err(|_| "expected a number")?;
                // `parse` turns what is too large into infinity, and what is too small into zero.
                let mantissa = text.split(['e', 'E']).next().unwrap_or(&text);
                let is_written_nonzero = mantissa.contains(|c| matches!(c, '1'..='9'));
                if is_written_nonzero && (number.is_infinite() || number == 0.0) {
                    return Err(format!("expected a number that fits in {}", stringify!($type)));
                }
                Ok(number)
            }
        }
    )*};
}
floats!(f32, f64);

impl Value for char {
    fn placeholder() -> String {
        "CHAR".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        utf8(text)?.parse().map_err(|_| "expected one character".into())
    }
}

impl Value for String {
    fn placeholder() -> String {
        "TEXT".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        utf8(text).map(String::from)
    }
}

impl Value for OsString {
    fn parse(text: &OsStr) -> Result<Self, String> {
        Ok(text.into())
    }
}

impl Value for PathBuf {
    fn placeholder() -> String {
        "FILE".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        Ok(text.into())
    }
}

/// Text for another program, which may look like an option: `-Xlinker --verbose`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verbatim(pub OsString);

impl Value for Verbatim {
    const TAKES_OPTIONS: bool = true;

    fn placeholder() -> String {
        "OPTIONS".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        Ok(Self(text.into()))
    }
}
