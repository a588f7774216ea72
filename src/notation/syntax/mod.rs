//! Tokens to trees. One grammar serves every language: a language is a few more spellings.
//!
//! ```text
//! expression  = "lambda" NAME ":" expression | chain ["if" chain "else" expression]
//! chain       = strided {"o" strided}
//! strided     = conditional [":" conditional]
//! conditional = arithmetic ["?" conditional ":" conditional]
//! arithmetic  = unary {OPERATOR unary}              by the precedences of C++, or of Python
//! unary       = ("+" | "-" | "!" | "~" | "&" | "not" | "(" type ")") unary | postfix ["**" unary]
//! postfix     = primary { "(" list(argument) ")" | "{" list(expression) "}" | "[" list(index) "]"
//!                       | ("." | "::") NAME [template] | "@" NUMBER | "*" }
//! primary     = NUMBER | "_8" | "?" ["{" facts "}"] | TEXT | pointer | path [template]
//!             | "(" list(element) ")" | "[" list(element) "]" | "{" list(conditional) "}"
//! pointer     = NAME "[" BITS "b]" "(" address ")" | "raw_ptr(" address ":" list(expression) ")"
//! path        = ["::"] NAME {("::" | ".") NAME}
//! template    = "<" list(expression) ">"
//! argument    = [NAME "="] element [".." expression]
//! element     = ["*"] expression
//! index       = expression | [conditional] ":" [conditional] [":" [conditional]]      in Python
//! list(X)     = [X {"," X} [","]]
//! ```
//!
//! TTGIR has a grammar of its own, in `ttgir.rs`, which yields the same trees.
//!
//! Statements have no grammar here. A front end finds them, and records each as an [`Item`] whose
//! tokens are parsed only when its name is used.

mod cursor;
mod expression;
mod integer;
mod items;
mod lambda;
mod lexer;
mod primary;
mod tree;
mod ttgir;

pub use integer::Integer;

pub(super) use cursor::Parser;
pub(super) use integer::{Conversion, IntType, OVERFLOW, Operator, Prefix};
pub(super) use items::{
    Block, BlockKind, Branch, Content, Guard, Initializer, Item, Part, Role, Tokens, Unit,
    last_part,
};
pub(super) use lexer::{Dialect, Kind, Token, is_static_integer, lex};
pub(super) use primary::{is_constant, is_type_word};
pub(super) use tree::{Argument, Expr, Form, Name};
pub(super) use ttgir::lex_ttgir;
