//! Text to syntax. One grammar serves every dialect: a dialect is a few more spellings.

mod cursor;
pub(super) mod definition;
mod expression;
mod lambda;
mod lexer;
mod paste;
mod printout;
mod statement;
pub(super) mod syntax;

pub(super) use cursor::Parser;
pub(super) use lexer::{Dialect, Kind};
pub(super) use paste::tidy;
pub(super) use statement::program;
