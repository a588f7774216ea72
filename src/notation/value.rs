//! What an expression evaluates to.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::parse::definition::Definition;
use super::reading::{dsl_spelling, is_ambiguous};
use super::threads::Threads;
use super::{Dtype, Error, ErrorKind, MAX_DEPTH, MAX_PARTS, Reading};
use crate::gpu::Space;
use crate::layout::{Chain, Coordinate, IntTuple, Layout, Swizzle};
use crate::thread::Access;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Int(i64),
    Tuple(Vec<Value>),
    /// The DSL's spelling does not say whether it acts on bytes or on elements.
    Swizzle {
        swizzle: Swizzle,
        is_dsl: bool,
    },
    Layout(Box<Reading>),
    Class(Class),
    Type(Dtype),
    Pointer(Pointer),
    /// `?`, which must be a multiple of this.
    Unknown {
        multiple: i64,
    },
    /// `_`
    Underscore,
    /// A name that stands only for itself, such as `LayoutRight` or `smem`.
    Word(Cow<'static, str>),
    Threads(Arc<Threads>),
    /// One thread of a tiled MMA or copy.
    Slice(Arc<Threads>, i64),
    /// Its direction is set where it is used.
    Access(Arc<Access>),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pointer {
    pub bits: Option<u32>,
    pub address: Option<i64>,
    /// It acts on byte addresses.
    pub swizzle: Option<Swizzle>,
    pub space: Option<Space>,
}

/// A definition with its template arguments, still waiting for an extent and a stride.
#[derive(Clone, Debug)]
pub(super) struct Class {
    pub definition: Arc<Definition>,
    pub arguments: Vec<Value>,
    /// The parameters within its name.
    pub from_name: Vec<(String, Value)>,
    pub is_transposed: bool,
    /// The definition that gave it the name by which the user knows it.
    pub alias: Option<Arc<Definition>>,
}

/// The class that a layout was made from.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub class: Class,
    pub stride: Vec<i64>,
    /// The extent, rounded up to whole tiles.
    pub whole_extent: Vec<i64>,
}

impl From<Reading> for Value {
    fn from(reading: Reading) -> Self {
        Value::Layout(reading.into())
    }
}

impl From<Threads> for Value {
    fn from(threads: Threads) -> Self {
        Value::Threads(threads.into())
    }
}

impl From<Layout> for Value {
    fn from(layout: Layout) -> Self {
        Reading::from(Chain::from(layout)).into()
    }
}

impl From<&IntTuple> for Value {
    fn from(tuple: &IntTuple) -> Self {
        match tuple {
            IntTuple::Int(number) => Value::Int(*number),
            IntTuple::Tuple(items) => Value::Tuple(items.iter().map(Value::from).collect()),
        }
    }
}

impl Value {
    /// This value, unless it has outgrown the limits.
    pub fn bounded(self) -> Result<Self, Error> {
        match self.parts(0) {
            // A tuple counts as one more than its items.
            Some(parts) if parts <= MAX_PARTS + 1 => Ok(self),
            Some(_) => {
                Err(ErrorKind::Limit("a value has more parts than the limit of 4096").into())
            }
            None => Err(ErrorKind::Limit("a value nests deeper than the limit of 64").into()),
        }
    }

    /// How many parts it has, or `None` if they lie too deep.
    pub fn parts(&self, depth: usize) -> Option<usize> {
        fn of_layout(layout: &Layout, depth: usize) -> Option<usize> {
            match layout.as_leaf() {
                _ if depth > MAX_DEPTH => None,
                Some(_) => Some(1),
                None => layout.modes().iter().map(|mode| of_layout(mode, depth + 1)).sum(),
            }
        }
        let of_all = |items: &[Value]| {
            Some(1 + items.iter().map(|item| item.parts(depth + 1)).sum::<Option<usize>>()?)
        };
        match self {
            _ if depth > MAX_DEPTH => None,
            Value::Tuple(items) => of_all(items),
            Value::Class(class) => of_all(&class.arguments),
            Value::Layout(reading) => {
                let stages = reading.chain.layouts().map(|layout| of_layout(layout, depth));
                let arguments =
                    reading.instance.as_ref().map_or(Some(0), |it| of_all(&it.class.arguments));
                stages.chain([arguments, Some(reading.chain.outer().len())]).sum()
            }
            Value::Threads(threads) | Value::Slice(threads, _) => {
                threads.layouts().into_iter().map(|layout| of_layout(layout, depth)).sum()
            }
            _ => Some(1),
        }
    }

    /// `(x)` is a tuple of one, which counts as `x` wherever a tuple would not do.
    pub fn unwrapped(self) -> Value {
        match self {
            Value::Tuple(mut items) if items.len() == 1 => items.remove(0).unwrapped(),
            other => other,
        }
    }

    pub fn int(self) -> Result<i64, Error> {
        match self.unwrapped() {
            Value::Int(number) => Ok(number),
            other => Err(other.is_not("an integer")),
        }
    }

    pub fn int_tuple(&self) -> Result<IntTuple, Error> {
        match self {
            Value::Int(number) => Ok(IntTuple::Int(*number)),
            Value::Tuple(items) => items.iter().map(Value::int_tuple).collect(),
            other => Err(other.is_not("an integer or a tuple of them")),
        }
    }

    /// An integer, or a flat tuple of them.
    pub fn ints(self) -> Result<Vec<i64>, Error> {
        match self {
            Value::Tuple(items) => items.into_iter().map(Value::int).collect(),
            other => Ok(vec![other.int()?]),
        }
    }

    /// The width of a type, or a number of bits.
    pub fn bits(self) -> Result<u32, Error> {
        match self.unwrapped() {
            Value::Type(dtype) => Ok(dtype.bits()),
            Value::Word(name) if Dtype::named(&name).is_some() => {
                Ok(Dtype::named(&name).map_or(0, |dtype| dtype.bits()))
            }
            Value::Int(bits @ 1..=0xfffff) => Ok(bits as u32),
            other => Err(other.is_not("an element type or a width in bits")),
        }
    }

    pub fn coordinate(&self) -> Result<Coordinate, Error> {
        match self {
            Value::Int(index) => Ok(Coordinate::At(*index)),
            Value::Underscore => Ok(Coordinate::All),
            Value::Tuple(parts) => parts
                .iter()
                .map(Value::coordinate)
                .collect::<Result<_, _>>()
                .map(Coordinate::ByMode),
            other => Err(other.is_not("a coordinate: integers and `_`")),
        }
    }

    pub fn is_not(&self, expected: &str) -> Error {
        match self {
            Value::Unknown { .. } => Error::options(
                "--extent and --stride fill a `?` only in a shape or a stride; write this one's value in its place",
            ),
            _ => Error::expected(expected, format!("`{:.80}`", self.to_string())),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined =
            |items: &[Value]| items.iter().map(Value::to_string).collect::<Vec<_>>().join(",");
        match self {
            Value::Int(number) => number.fmt(f),
            Value::Tuple(items) => write!(f, "({})", joined(items)),
            Value::Swizzle { swizzle, is_dsl: true } if is_ambiguous(*swizzle) => {
                f.write_str(&dsl_spelling(*swizzle))
            }
            Value::Swizzle { swizzle, .. } => swizzle.fmt(f),
            Value::Layout(reading) => reading.fmt(f),
            Value::Type(dtype) => dtype.fmt(f),
            Value::Pointer(Pointer { bits, .. }) => {
                f.write_str(&bits.map_or("ptr<>".into(), |bits| format!("ptr[{bits}b](unset)")))
            }
            Value::Unknown { .. } => f.write_str("?"),
            Value::Underscore => f.write_str("_"),
            Value::Access(_) => f.write_str("an access, for --read or --write"),
            Value::Word(word) => f.write_str(word),
            Value::Threads(threads) => threads.fmt(f),
            Value::Slice(threads, thread) => write!(f, "{threads}.get_slice({thread})"),
            Value::Class(Class { definition, arguments, is_transposed, .. }) => {
                let mut text = definition.name.clone();
                if !arguments.is_empty() {
                    text = format!("{text}<{}>", joined(arguments));
                }
                if *is_transposed { write!(f, "transpose({text})") } else { f.write_str(&text) }
            }
        }
    }
}
