//! What an expression evaluates to.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::reading::is_ambiguous;
use super::{Pointer, Reading};
use crate::Setting;
use crate::layout::{Chain, Coordinate, Coordinates, IntTuple, Layout, Path, Swizzle, basis};
use crate::message::message;
use crate::notation::formula::{Formula, Node};
use crate::notation::front::definition::Definition;
use crate::notation::syntax::{Integer, OVERFLOW};
use crate::notation::{Dtype, Error, ErrorKind, MAX_DEPTH, MAX_PARTS};
use crate::thread::Access;
use crate::thread::Arrangement;
use crate::triton::{Encoding, Tensor};

/// The value of an expression. It displays as canonical text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// An integer, or a truth value as 0 or 1.
    Int(i64),
    /// A shape, a stride, a coordinate or a tiler.
    Tuple(Vec<Value>),
    /// A swizzle on its own.
    Swizzle {
        /// As it was written.
        swizzle: Swizzle,
        /// Whether it was in the DSL's spelling, which does not say if it acts on bytes or on elements.
        is_dsl: bool,
    },
    /// A layout or a tensor.
    Layout(Box<Reading>),
    /// A layout or a tensor with basis strides.
    Coordinates(Box<Coordinates>),
    /// An element type.
    Type(Dtype),
    /// An atom, a tiled MMA or copy, or one operand of those.
    Threads(Arc<Arrangement>),
    /// A layout of Triton's or Gluon's, which still needs a shape.
    Encoding(Arc<Encoding>),
    /// The same on a shape: a `tensor` or a `memdesc`.
    Tensor(Arc<Tensor>),
    /// A way through a tile. Its direction is set where it is used.
    Access(Arc<Access>),
    /// `_`, or Python's `None`.
    Underscore,
    /// A name that stands only for itself, such as `LayoutRight` or `smem`.
    Word(Cow<'static, str>),
    // The rest arise only on the way to a value.
    /// An integer that has a C++ type, and so is not one of CuTe's static integers.
    #[doc(hidden)]
    Typed(Integer),
    /// A step along one axis of a coordinate, such as `4@1`.
    #[doc(hidden)]
    Basis(Box<Value>, Path),
    /// A sum of bases, or the origin of a tensor of coordinates.
    #[doc(hidden)]
    Point(IntTuple),
    #[doc(hidden)]
    Formula(Formula),
    #[doc(hidden)]
    Class(Class),
    #[doc(hidden)]
    Pointer(Pointer),
    #[doc(hidden)]
    Block(BlockValue),
    /// `?`, which must be a multiple of this.
    #[doc(hidden)]
    Unknown { multiple: i64 },
    /// One thread of a tiled MMA or copy, or whichever thread runs the code.
    #[doc(hidden)]
    Slice(Arc<Arrangement>, Option<i64>),
}

/// A struct or a function, with its template arguments.
#[derive(Clone, Debug)]
pub struct BlockValue {
    pub(in crate::notation) frame: usize,
    pub(super) name: String,
}

/// A definition with its template arguments, still waiting for an extent and a stride.
#[derive(Clone, Debug)]
pub struct Class {
    pub(in crate::notation) definition: Arc<Definition>,
    pub(in crate::notation) arguments: Vec<Value>,
    /// The parameters within its name.
    pub(in crate::notation) from_name: Vec<(String, Value)>,
    pub(in crate::notation) is_transposed: bool,
    /// The definition that gave it the name by which the user knows it.
    pub(in crate::notation) alias: Option<Arc<Definition>>,
}

/// The class that a layout was made from.
#[derive(Clone, Debug)]
pub(in crate::notation) struct Instance {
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

impl From<Coordinates> for Value {
    fn from(coordinates: Coordinates) -> Self {
        Value::Coordinates(coordinates.into())
    }
}

impl From<Arrangement> for Value {
    fn from(threads: Arrangement) -> Self {
        Value::Threads(threads.into())
    }
}

impl From<Integer> for Value {
    fn from(number: Integer) -> Self {
        if number.of.is_some() { Value::Typed(number) } else { Value::Int(number.bits) }
    }
}

impl From<Node> for Value {
    fn from(node: Node) -> Self {
        Value::Formula(node.into())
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
    pub(in crate::notation) fn bounded(self) -> Result<Self, Error> {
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
    pub(in crate::notation) fn parts(&self, depth: usize) -> Option<usize> {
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
            Value::Coordinates(coordinates) => {
                coordinates.axes().map(|(_, axis)| of_layout(axis.inner(), depth)).sum()
            }
            Value::Point(point) => Value::from(point).parts(depth),
            Value::Formula(formula) => Some(formula.size()),
            _ => Some(1),
        }
    }

    /// With each integer as a bare number.
    pub(in crate::notation) fn untyped(self) -> Result<Value, Error> {
        match self {
            Value::Typed(number) => Ok(Value::Int(number.get().map_err(ErrorKind::Arithmetic)?)),
            Value::Tuple(items) => {
                items.into_iter().map(Value::untyped).collect::<Result<_, _>>().map(Value::Tuple)
            }
            other => Ok(other),
        }
    }

    /// For each number of a shape or a stride, whether it is known only at run time.
    pub(super) fn run_time_leaves(&self) -> Vec<bool> {
        match self {
            Value::Tuple(items) => items.iter().flat_map(Value::run_time_leaves).collect(),
            other => vec![!matches!(other, Value::Int(_))],
        }
    }

    /// Whether it is something that can be drawn, other than a bare shape.
    pub(super) fn is_layout(&self) -> bool {
        matches!(
            self,
            Value::Layout(_)
                | Value::Coordinates(_)
                | Value::Class(_)
                | Value::Threads(_)
                | Value::Encoding(_)
                | Value::Tensor(_)
        )
    }

    pub(super) fn integer(&self) -> Option<Integer> {
        match *self {
            Value::Int(number) => Some(number.into()),
            Value::Typed(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn formula(&self) -> Result<Formula, Error> {
        match self {
            Value::Formula(formula) => Ok(formula.clone()),
            other => {
                Ok(Node::Number(other.integer().ok_or_else(|| other.is_not("an integer"))?).into())
            }
        }
    }

    pub(in crate::notation) fn items(self) -> Result<Vec<Value>, Error> {
        match self {
            Value::Tuple(items) => Ok(items),
            other => Err(other.is_not("a tuple")),
        }
    }

    /// `(x)` is a tuple of one, which counts as `x` wherever a tuple would not do.
    pub(in crate::notation) fn unwrapped(self) -> Value {
        match self {
            Value::Tuple(mut items) if items.len() == 1 => items.remove(0).unwrapped(),
            other => other,
        }
    }

    pub(in crate::notation) fn int(self) -> Result<i64, Error> {
        match self.unwrapped().untyped()? {
            Value::Int(number) => Ok(number),
            other => Err(other.is_not("an integer")),
        }
    }

    pub(in crate::notation) fn int_tuple(&self) -> Result<IntTuple, Error> {
        match self {
            Value::Int(_) | Value::Typed(_) => self.clone().int().map(IntTuple::Int),
            Value::Tuple(items) => items.iter().map(Value::int_tuple).collect(),
            Value::Point(point) => Ok(point.clone()),
            other => Err(other.is_not("an integer or a tuple of them")),
        }
    }

    /// An integer, or a flat tuple of them.
    pub(in crate::notation) fn ints(self) -> Result<Vec<i64>, Error> {
        match self {
            Value::Tuple(items) => items.into_iter().map(Value::int).collect(),
            other => Ok(vec![other.int()?]),
        }
    }

    /// The width of a type, or a number of bits.
    pub(in crate::notation) fn bits(self) -> Result<u32, Error> {
        match self.unwrapped() {
            Value::Type(dtype) => Ok(dtype.bits()),
            Value::Word(name) if Dtype::named(&name).is_some() => {
                Ok(Dtype::named(&name).map_or(0, |dtype| dtype.bits()))
            }
            Value::Int(bits @ 1..=0xfffff) => Ok(bits as u32),
            other => Err(other.is_not("an element type or a width in bits")),
        }
    }

    pub(in crate::notation) fn coordinate(&self) -> Result<Coordinate, Error> {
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

    pub(in crate::notation) fn is_not(&self, expected: &str) -> Error {
        match self {
            Value::Unknown { .. } => Error::options(message!(
                Setting::Extent,
                " and ",
                Setting::Stride,
                " fill a `?` only in a shape or a stride; write this one's value in its place"
            )),
            Value::Formula(formula) => {
                let name = formula.variable(&|_| true).map_or("", |variable| &variable.name);
                Error::no_value(
                    name,
                    message!(
                        "must have one value here; add ",
                        Setting::Define.to(format!("{name}=VALUE"))
                    ),
                )
            }
            Value::Coordinates(it) => Error::expected(
                expected,
                format!(
                    "`{:.80}`, whose basis strides give coordinates and not offsets",
                    it.to_string()
                ),
            ),
            Value::Block(block) => Error::expected(
                expected,
                format!("the whole of `{0:.80}`; name a member, as in {0:.80}::NAME", block.name),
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
            Value::Typed(number) => number.converted(number.of).fmt(f),
            Value::Formula(_) => f.write_str("an index formula"),
            Value::Block(block) => f.write_str(&block.name),
            Value::Tuple(items) => write!(f, "({})", joined(items)),
            Value::Swizzle { swizzle, is_dsl: true } if is_ambiguous(*swizzle) => {
                swizzle.named("S").fmt(f)
            }
            Value::Swizzle { swizzle, .. } => swizzle.fmt(f),
            Value::Layout(reading) => reading.fmt(f),
            Value::Coordinates(coordinates) => coordinates.fmt(f),
            Value::Basis(step, path) => write!(f, "{step}{}", basis::spelt(path)),
            Value::Point(point) => point.fmt(f),
            Value::Type(dtype) => dtype.fmt(f),
            Value::Pointer(Pointer { bits, .. }) => {
                f.write_str(&bits.map_or("ptr<>".into(), |bits| format!("ptr[{bits}b](unset)")))
            }
            Value::Unknown { .. } => f.write_str("?"),
            Value::Underscore => f.write_str("_"),
            Value::Access(_) => f.write_str("an access to a tile"),
            Value::Word(word) => f.write_str(word),
            Value::Threads(threads) => threads.fmt(f),
            Value::Encoding(encoding) => encoding.fmt(f),
            Value::Tensor(tensor) => tensor.fmt(f),
            Value::Slice(threads, Some(thread)) => write!(f, "{threads}.get_slice({thread})"),
            Value::Slice(threads, None) => write!(f, "{threads}.get_slice(threadIdx.x)"),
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

pub(in crate::notation) fn round_up(number: i64, unit: i64) -> Result<i64, Error> {
    Ok(crate::layout::ceil_div(number, unit)
        .checked_mul(unit)
        .ok_or(ErrorKind::Arithmetic(OVERFLOW))?)
}
