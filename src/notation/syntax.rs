//! Expressions as they were written.

use super::source::Span;

#[derive(Clone, Debug)]
pub(super) struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Int(i64),
    /// `a::b::name`, with its template arguments if it has any.
    Name(String, Option<Vec<Expr>>),
    Tuple(Vec<Expr>),
    Call(Box<Expr>, Vec<Argument>),
    Index(Box<[Expr; 2]>),
    Prefixed(Prefix, Box<Expr>),
    /// Operators of one precedence, left to right. A list, so that a long sum is not a deep tree.
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    /// `condition ? yes : no`
    Conditional(Box<[Expr; 3]>),
    /// `shape:stride`
    Strided(Box<[Expr; 2]>),
    /// `A o B o C`
    Chain(Vec<Expr>),
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub keyword: Option<String>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prefix {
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
pub(super) enum Operator {
    Or,
    And,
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
}

impl Operator {
    /// Each spelling with its precedence, as in C. A spelling comes before those that begin it.
    pub const TABLE: [(&'static str, Operator, u8); 18] = [
        ("||", Self::Or, 0),
        ("&&", Self::And, 1),
        ("|", Self::BitOr, 2),
        ("^", Self::BitXor, 3),
        ("&", Self::BitAnd, 4),
        ("==", Self::Equal, 5),
        ("!=", Self::NotEqual, 5),
        ("<<", Self::ShiftLeft, 7),
        (">>", Self::ShiftRight, 7),
        ("<=", Self::LessOrEqual, 6),
        (">=", Self::GreaterOrEqual, 6),
        ("<", Self::Less, 6),
        (">", Self::Greater, 6),
        ("+", Self::Add, 8),
        ("-", Self::Subtract, 8),
        ("*", Self::Multiply, 9),
        ("/", Self::Divide, 9),
        ("%", Self::Remainder, 9),
    ];

    /// The result, or why there is none.
    pub fn apply(self, a: i64, b: i64) -> Result<i64, &'static str> {
        let shift =
            || u32::try_from(b).ok().filter(|&b| b < 63).ok_or("a shift must be from 0 to 62");
        let result = match self {
            Self::Divide | Self::Remainder if b == 0 => return Err("division by zero"),
            Self::Or => Some(i64::from(a != 0 || b != 0)),
            Self::And => Some(i64::from(a != 0 && b != 0)),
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
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
        };
        result.ok_or(OVERFLOW)
    }
}

pub(super) const OVERFLOW: &str = "overflow: the result does not fit in 64 bits";
