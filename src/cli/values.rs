//! The types that options are read as.

use std::ffi::OsStr;

use crate::command_line::Value;
use crate::gpu::{Arch, Dtype};
use crate::view::Window;

/// A size or a count.
pub(super) struct Positive(pub i64);

/// One number of a coordinate, which may be in brackets as the tool prints it.
pub(super) struct Bracketed(pub i64);

/// A constant's name, and the text of its value.
pub(super) struct Define(pub String, pub String);

/// Makes each type an option's value, given its placeholder in the help and its parser.
macro_rules! values {
    ($($type:ty: $placeholder:literal, $parse:expr;)*) => {$(
        impl Value for $type {
            fn placeholder() -> String {
                $placeholder.into()
            }

            fn parse(text: &OsStr) -> Result<Self, String> {
                $parse(&text.to_string_lossy()).map_err(|error| error.to_string())
            }
        }
    )*};
}

values! {
    Arch: "ARCH", str::parse::<Arch>;
    Bracketed: "N", bracketed;
    Define: "NAME=VALUE", define;
    Dtype: "TYPE", str::parse::<Dtype>;
    Positive: "N", positive;
    Window: "A..B,C..D", str::parse::<Window>;
}

fn bracketed(text: &str) -> Result<Bracketed, String> {
    i64::parse(text.trim_matches(['(', ')', ' ']).as_ref()).map(Bracketed)
}

fn define(text: &str) -> Result<Define, &'static str> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.:".contains(c))
    };
    // As with a compiler's -D, a name alone is 1.
    match text.split_once('=').unwrap_or((text, "1")) {
        (name, value) if is_name(name.trim()) => Ok(Define(name.into(), value.into())),
        _ => Err("expected NAME=VALUE, such as kBlockM=128"),
    }
}

fn positive(text: &str) -> Result<Positive, &'static str> {
    match i64::parse(text.as_ref()) {
        Ok(number @ 1..) => Ok(Positive(number)),
        _ => Err("expected a positive integer below 2^63"),
    }
}

/// An empty list is the same as none.
pub(super) fn sizes(list: Option<Vec<Positive>>) -> Option<Vec<i64>> {
    list.filter(|list| !list.is_empty()).map(|list| list.into_iter().map(|size| size.0).collect())
}
