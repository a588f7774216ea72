//! Expressions as they were written.

use super::{Integer, Operator, Part, Prefix};
use crate::gpu::Space;
use crate::notation::Error;
use crate::notation::source::Span;

#[derive(Clone, Debug)]
pub(in crate::notation) struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(in crate::notation) enum Form {
    Int(Integer),
    /// `_8`
    Static(i64),
    /// `?`, which must be a multiple of this.
    Unknown {
        multiple: i64,
    },
    /// A word in quotes.
    Word(String),
    Name(Name),
    Member(Box<Expr>, Name),
    Tuple(Vec<Expr>),
    /// `(x)`. In `shape:stride` it is always a tuple of one, and in arithmetic never.
    Group {
        item: Box<Expr>,
        is_tuple: bool,
    },
    Call(Box<Expr>, Vec<Argument>),
    /// `Type{…}`
    Construct(Box<Expr>, Vec<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    /// Python's `first:end:step`, as an index.
    Slice(Box<[Option<Expr>; 3]>),
    /// Python's `*items`, in a tuple or a call.
    Spread(Box<Expr>),
    /// One target's share of `a, (b, c) = value`.
    Unpacked(Box<Expr>, Vec<Part>),
    /// `T*`, or a printed pointer, to elements of a type or a width.
    Pointer {
        element: Box<Expr>,
        address: Option<i64>,
        space: Option<Space>,
    },
    /// `float tile[32][33]`
    Array(Box<Expr>, Vec<Expr>, Option<Space>),
    /// `4@1`
    Basis(Box<Expr>, i64),
    /// `&value`
    Address(Box<Expr>),
    /// `(type) value`
    Cast(Box<[Expr; 2]>),
    Prefixed(Prefix, Box<Expr>),
    /// Operators of one precedence, left to right. A list, so that a long sum is not a deep tree.
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    /// `condition ? yes : no`
    Conditional(Box<[Expr; 3]>),
    /// `first..last`, as an argument.
    Range(Box<[Expr; 2]>),
    /// `shape:stride`
    Strided(Box<[Expr; 2]>),
    /// `A o B o C`
    Chain(Vec<Expr>),
    /// What could not be parsed. It is an error only if its value is needed.
    Unreadable(Error),
}

impl Expr {
    /// Whether an argument of some call in it could not be parsed.
    pub fn has_gaps(&self) -> bool {
        match &self.form {
            Form::Unreadable(_) => true,
            Form::Call(callee, arguments) => {
                callee.has_gaps() || arguments.iter().any(|it| it.value.has_gaps())
            }
            _ => false,
        }
    }
}

impl Form {
    pub fn name(path: impl Into<String>) -> Self {
        Form::Name(Name { path: path.into(), template: None })
    }
}

/// `a::b::name`, with its template arguments if it has any.
#[derive(Clone, Debug)]
pub(in crate::notation) struct Name {
    pub path: String,
    pub template: Option<Vec<Expr>>,
}

#[derive(Clone, Debug)]
pub(in crate::notation) struct Argument {
    pub keyword: Option<String>,
    pub value: Expr,
}
