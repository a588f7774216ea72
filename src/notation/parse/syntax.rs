//! Expressions as they were written.

use super::Dialect;
use crate::gpu::Space;
use crate::notation::source::Span;

/// A value, and the names that it is given.
#[derive(Clone, Debug)]
pub(in crate::notation) struct Statement {
    pub names: Vec<String>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub(in crate::notation) struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(in crate::notation) enum Form {
    Int(i64),
    /// `?`, which must be a multiple of this.
    Unknown {
        multiple: i64,
    },
    /// In double quotes, in a definition.
    Word(String),
    Name(Name),
    Member(Box<Expr>, Name),
    Tuple(Vec<Expr>),
    /// `(x)`: a tuple of one, but in arithmetic just x.
    Group(Box<Expr>),
    Call(Box<Expr>, Vec<Argument>),
    /// `Type{…}`
    Construct(Box<Expr>, Vec<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    /// A printed pointer, to elements of a width or a type.
    Pointer {
        element: Box<Expr>,
        address: Option<i64>,
        space: Option<Space>,
    },
    /// `float tile[32][33]`
    Array(Box<Expr>, Vec<Expr>, Option<Space>),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Prefix {
    Plus,
    Minus,
    Not,
    BitNot,
}

impl Prefix {
    pub const TABLE: [(&'static str, Prefix); 4] =
        [("+", Self::Plus), ("-", Self::Minus), ("!", Self::Not), ("~", Self::BitNot)];

    /// The result, or why there is none.
    pub fn apply(self, a: i64) -> Result<i64, &'static str> {
        match self {
            Self::Plus => Ok(a),
            Self::Minus => a.checked_neg().ok_or(OVERFLOW),
            Self::Not => Ok((a == 0).into()),
            Self::BitNot => Ok(!a),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Operator {
    Or,
    And,
    /// Python's `or` and `and`, which give an operand and not 0 or 1.
    OrValue,
    AndValue,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    LessOrEqual,
    GreaterOrEqual,
    Less,
    Greater,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// Python's `/`, which must come out whole.
    ExactDivide,
    /// Python's `//` and `%`, which round down.
    FloorDivide,
    FloorRemainder,
    Power,
}

impl Operator {
    /// The precedence of what `not` applies to.
    pub const ABOVE_AND: u8 = 2;

    /// The operator that `text` spells, with its precedence.
    pub fn spelt(text: &str, dialect: Dialect) -> Option<(&'static str, Operator, u8)> {
        const PYTHON: [(&str, Operator, u8); 5] = [
            ("or", Operator::OrValue, 0),
            ("and", Operator::AndValue, 1),
            ("/", Operator::ExactDivide, 10),
            ("//", Operator::FloorDivide, 10),
            ("%", Operator::FloorRemainder, 10),
        ];
        const COMMON: [(&str, Operator, u8); 20] = [
            ("||", Operator::Or, 0),
            ("or", Operator::Or, 0),
            ("&&", Operator::And, 1),
            ("and", Operator::And, 1),
            ("|", Operator::BitOr, 3),
            ("^", Operator::BitXor, 4),
            ("&", Operator::BitAnd, 5),
            ("==", Operator::Equal, 6),
            ("!=", Operator::NotEqual, 6),
            ("<=", Operator::LessOrEqual, 7),
            (">=", Operator::GreaterOrEqual, 7),
            ("<", Operator::Less, 7),
            (">", Operator::Greater, 7),
            ("<<", Operator::ShiftLeft, 8),
            (">>", Operator::ShiftRight, 8),
            ("+", Operator::Add, 9),
            ("-", Operator::Subtract, 9),
            ("*", Operator::Multiply, 10),
            ("/", Operator::Divide, 10),
            ("%", Operator::Remainder, 10),
        ];
        let is_python = dialect == Dialect::Python;
        let &(spelling, operator, precedence) = PYTHON
            .iter()
            .filter(|_| is_python)
            .chain(&COMMON)
            .find(|(spelling, ..)| *spelling == text)?;
        // Python compares after `|`, `^` and `&`; C before them.
        Some((
            spelling,
            operator,
            if is_python && operator.compares() { Self::ABOVE_AND } else { precedence },
        ))
    }

    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Equal
                | Self::NotEqual
                | Self::Less
                | Self::LessOrEqual
                | Self::Greater
                | Self::GreaterOrEqual
        )
    }

    /// The result, or why there is none.
    pub fn apply(self, a: i64, b: i64) -> Result<i64, &'static str> {
        let shift =
            || u32::try_from(b).ok().filter(|&b| b < 63).ok_or("a shift must be from 0 to 62");
        let result = match self {
            Self::Divide
            | Self::Remainder
            | Self::ExactDivide
            | Self::FloorDivide
            | Self::FloorRemainder
                if b == 0 =>
            {
                return Err("division by zero");
            }
            Self::Or => Some(i64::from(a != 0 || b != 0)),
            Self::And => Some(i64::from(a != 0 && b != 0)),
            Self::OrValue => Some(if a != 0 { a } else { b }),
            Self::AndValue => Some(if a == 0 { a } else { b }),
            Self::BitOr => Some(a | b),
            Self::BitXor => Some(a ^ b),
            Self::BitAnd => Some(a & b),
            Self::Equal => Some(i64::from(a == b)),
            Self::NotEqual => Some(i64::from(a != b)),
            Self::LessOrEqual => Some(i64::from(a <= b)),
            Self::GreaterOrEqual => Some(i64::from(a >= b)),
            Self::Less => Some(i64::from(a < b)),
            Self::Greater => Some(i64::from(a > b)),
            Self::ShiftLeft => a.checked_mul(1 << shift()?),
            Self::ShiftRight => Some(a >> shift()?),
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::ExactDivide if a.wrapping_rem(b) != 0 => {
                return Err("in Python this `/` gives a fraction; write `//` to round down");
            }
            Self::Divide | Self::ExactDivide => a.checked_div(b),
            Self::FloorDivide => a
                .checked_div(b)
                .map(|quotient| quotient - i64::from(a % b != 0 && (a < 0) != (b < 0))),
            Self::FloorRemainder => {
                Some(a.wrapping_sub(Self::FloorDivide.apply(a, b)?.wrapping_mul(b)))
            }
            Self::Power => {
                a.checked_pow(u32::try_from(b).map_err(|_| "a power must be from 0 to 62")?)
            }
            Self::Remainder => a.checked_rem(b),
        };
        result.ok_or(OVERFLOW)
    }
}

pub(in crate::notation) const OVERFLOW: &str = "overflow: the result does not fit in 64 bits";
