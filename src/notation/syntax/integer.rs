//! Integers and their operators, as C++ and Python have them.

use super::Dialect;
use crate::gpu::Dtype;

/// C's types for arithmetic. Where two meet, the result has the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::notation) enum IntType {
    /// An `int` outside a program's own text, which is not held to 32 bits.
    Loose,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
}

/// An integer, with its type if C++ gave it one. CuTe's static integers and Python's have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// An unsigned one of 2^63 or more is negative here.
    pub(in crate::notation) bits: i64,
    pub(in crate::notation) of: Option<IntType>,
}

impl From<i64> for Integer {
    fn from(bits: i64) -> Self {
        Self { bits, of: None }
    }
}

impl Integer {
    /// Its value, unless that is past 2^63.
    pub(in crate::notation) fn get(self) -> Result<i64, &'static str> {
        match self.of {
            Some(IntType::UnsignedLong) if self.bits < 0 => Err(
                "this unsigned 64-bit arithmetic went below 0, and wrapped round to a huge number",
            ),
            _ => Ok(self.bits),
        }
    }

    /// The type of arithmetic on it and an integer of type `other`.
    pub(in crate::notation) fn common(self, other: Option<IntType>) -> Option<IntType> {
        let own = if i32::try_from(self.bits).is_ok() { IntType::Int } else { IntType::Long };
        self.of.or(other.and(Some(own))).max(other)
    }

    /// The exact result `number` in the type `of`: an unsigned one wraps, and any other must fit.
    pub(in crate::notation) fn fitted(
        number: i128,
        of: Option<IntType>,
    ) -> Result<Self, &'static str> {
        let bits = match of {
            Some(IntType::Int) => i32::try_from(number)
                .map_err(|_| "overflow: the result does not fit in a 32-bit int")?
                .into(),
            Some(IntType::Unsigned) => (number as u32).into(),
            Some(IntType::UnsignedLong) => number as i64,
            _ => number.try_into().map_err(|_| OVERFLOW)?,
        };
        Ok(Self { bits, of })
    }

    /// Its value once converted to the type `to`.
    pub(in crate::notation) fn converted(self, to: Option<IntType>) -> i128 {
        match to {
            Some(IntType::Unsigned) => (self.bits as u32).into(),
            Some(IntType::UnsignedLong) => (self.bits as u64).into(),
            _ => self.bits.into(),
        }
    }

    /// Its C++ type.
    pub(in crate::notation) fn dtype(self) -> Dtype {
        let name =
            ["int", "int", "unsigned", "long", "size_t"][self.of.map_or(0, |of| of as usize)];
        Dtype::named(name).expect("one of C's types")
    }

    fn truth(holds: bool, of: Option<IntType>) -> Self {
        Self { bits: holds.into(), of: of.and(Some(IntType::Int)) }
    }
}

/// What storing an integer in a variable of some type does to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Conversion {
    Bool,
    Signed(u32),
    Unsigned(u32),
}

impl Conversion {
    pub fn to(dtype: &Dtype) -> Option<Self> {
        match &dtype.format()?[..1] {
            _ if !dtype.is_integer() => None,
            "p" => Some(Self::Bool),
            "u" => Some(Self::Unsigned(dtype.bits().min(64))),
            _ => Some(Self::Signed(dtype.bits().min(64))),
        }
    }

    /// The type of arithmetic on the result.
    pub fn promoted(self) -> IntType {
        match self {
            Self::Unsigned(32) => IntType::Unsigned,
            Self::Unsigned(33..) => IntType::UnsignedLong,
            Self::Signed(33..) => IntType::Long,
            _ => IntType::Int,
        }
    }

    pub fn apply(self, Integer { bits: number, .. }: Integer) -> Integer {
        let bits = match self {
            Self::Bool => (number != 0).into(),
            Self::Signed(width) => number << (64 - width) >> (64 - width),
            Self::Unsigned(width) => number & (u64::MAX >> (64 - width)) as i64,
        };
        Integer { bits, of: Some(self.promoted()) }
    }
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
    pub fn apply(self, a: Integer) -> Result<Integer, &'static str> {
        match self {
            Self::Plus => Ok(a),
            Self::Minus => Integer::fitted(-a.converted(a.of), a.of),
            Self::Not => Ok(Integer::truth(a.bits == 0, a.of)),
            Self::BitNot => Integer::fitted(!a.converted(a.of), a.of),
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
    /// `%` in a text that could be C++ or Python, where they agree.
    AgreedRemainder,
    Power,
    /// Python's `in` and `not in`.
    In,
    NotIn,
}

impl Operator {
    /// The precedence of what `not` applies to.
    pub const ABOVE_AND: u8 = 2;

    /// The operator that `text` spells, with its precedence.
    pub fn spelt(text: &str, dialect: Dialect) -> Option<(&'static str, Operator, u8)> {
        const PYTHON: [(&str, Operator, u8); 9] = [
            ("or", Operator::OrValue, 0),
            ("and", Operator::AndValue, 1),
            ("is", Operator::Equal, 6),
            ("is not", Operator::NotEqual, 6),
            ("in", Operator::In, 6),
            ("not in", Operator::NotIn, 6),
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
        if (text, dialect) == ("%", Dialect::Mixed) {
            return Some(("%", Operator::AgreedRemainder, 10));
        }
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
                | Self::In
                | Self::NotIn
        )
    }

    /// The type of its result, from that of its left operand and the one that both convert to.
    pub fn result_type(self, left: Option<IntType>, common: Option<IntType>) -> Option<IntType> {
        match self {
            Self::ShiftLeft | Self::ShiftRight => left,
            _ if self.compares() || matches!(self, Self::And | Self::Or) => {
                common.and(Some(IntType::Int))
            }
            _ => common,
        }
    }

    /// The result if the left operand alone decides it.
    pub fn short_cut(self, a: Integer) -> Option<Integer> {
        match (self, a.bits != 0) {
            (Self::And, false) | (Self::Or, true) => Some(Integer::truth(a.bits != 0, a.of)),
            (Self::AndValue, false) | (Self::OrValue, true) => Some(a),
            _ => None,
        }
    }

    /// The result, or why there is none.
    pub fn apply(self, left: Integer, right: Integer) -> Result<Integer, &'static str> {
        let common = left.common(right.of).max(right.common(left.of));
        let of = self.result_type(left.of, common);
        let (a, b) = (left.converted(common), right.converted(common));
        let shift = || match (right.bits, of) {
            (32.., Some(IntType::Int | IntType::Unsigned)) => {
                Err("a 32-bit integer can be shifted by at most 31")
            }
            (count @ 0..64, _) => Ok(count as u32),
            _ => Err("a shift must be from 0 to 63"),
        };
        // Dividing in 64 bits is several times quicker.
        let quotient = || match (i64::try_from(a), i64::try_from(b)) {
            (_, Ok(0)) => Err("division by zero"),
            (Ok(a), Ok(b @ 1..)) => Ok(i128::from(a / b)),
            _ => Ok(a / b),
        };
        let floor = || quotient().map(|it| it - i128::from(it * b != a && (a < 0) != (b < 0)));
        let result = match self {
            Self::Or => (left.bits != 0 || right.bits != 0).into(),
            Self::And => (left.bits != 0 && right.bits != 0).into(),
            Self::OrValue => {
                if a != 0 {
                    a
                } else {
                    b
                }
            }
            Self::AndValue => {
                if a == 0 {
                    a
                } else {
                    b
                }
            }
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::BitAnd => a & b,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::GreaterOrEqual => (a >= b).into(),
            Self::Less => (a < b).into(),
            Self::Greater => (a > b).into(),
            Self::ShiftLeft => left.converted(of) << shift()?,
            Self::ShiftRight => left.converted(of) >> shift()?,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a.wrapping_mul(b),
            Self::ExactDivide if quotient()? * b != a => {
                return Err("in Python this `/` gives a fraction; write `//` to round down");
            }
            Self::Divide | Self::ExactDivide => quotient()?,
            Self::FloorDivide => floor()?,
            Self::AgreedRemainder if quotient()? != floor()? => {
                return Err(
                    "C++ and Python give different remainders here, and the text could be either; write the number that you mean",
                );
            }
            Self::Remainder | Self::AgreedRemainder => a - quotient()? * b,
            Self::FloorRemainder => a - floor()? * b,
            Self::Power => a
                .checked_pow(b.try_into().map_err(|_| "a power must be from 0 to 62")?)
                .ok_or(OVERFLOW)?,
            Self::In | Self::NotIn => return Err("`in` needs a tuple after it"),
        };
        Integer::fitted(result, of)
    }
}

pub(in crate::notation) const OVERFLOW: &str = "overflow: the result does not fit in 64 bits";
