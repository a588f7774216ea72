//! One `layout NAME<…>` of a definition file, parsed.

use std::collections::HashSet;
use std::sync::Arc;

use super::pattern;
use crate::notation::source::{Source, Span};
use crate::notation::syntax::{Dialect, Expr, Form, Kind, Parser, lex};
use crate::notation::{Error, ErrorKind};
use crate::spelling::nearest;

#[derive(Debug)]
pub(in crate::notation) struct Definition {
    pub source: Arc<Source>,
    pub name: String,
    /// The name and its parameters.
    pub header: Span,
    pub parameters: Vec<Parameter>,
    /// Whether the parameters end in `...`, which takes any more arguments and ignores them.
    pub takes_more: bool,
    /// Run in order.
    pub clauses: Vec<(Clause, Span)>,
    pub offset: Expr,
}

#[derive(Debug)]
pub(in crate::notation) enum Parameter {
    /// With its default, if it has one.
    Named(String, Option<Expr>),
    /// The definition is a special case, for this argument alone.
    Literal(i64),
}

impl Parameter {
    pub fn literal(&self) -> Option<i64> {
        match self {
            Parameter::Named(..) => None,
            Parameter::Literal(number) => Some(*number),
        }
    }
}

#[derive(Debug)]
pub(in crate::notation) enum Clause {
    Local(String, Expr),
    Member(Expr, Vec<Member>),
    Require(Expr, String),
    Element(Expr),
    Tile(Vec<Expr>),
    Extent(Vec<Dimension>),
    Stride(Vec<Dimension>),
    Capacity(Expr),
}

#[derive(Debug)]
pub(in crate::notation) enum Member {
    One(Expr),
    /// `..., last`: continues in the step between the two members before.
    Through(Expr),
}

/// A name for one number of the extent or stride, or with `[count]` for a tuple of several.
#[derive(Debug)]
pub(in crate::notation) struct Dimension {
    pub name: String,
    pub count: Option<Expr>,
    pub default: Option<Expr>,
}

const WORDS: [&str; 7] = ["require", "element", "tile", "extent", "stride", "capacity", "offset"];

impl Definition {
    pub fn parse(source: &Arc<Source>, span: Span) -> Result<Self, Error> {
        let tokens = lex(&source.text, span, Dialect::Definitions);
        let mut parser = Parser::new(source, &tokens, Dialect::Definitions);
        let mistake =
            |message: String, span| Error::from(ErrorKind::Definition(message)).at(source, span);
        parser.eat("private");
        parser.expect("layout")?;
        let start = parser.peek(0);
        let name = &source.text[start.span.start..span.end];
        let name = &name[..pattern::len(name)];
        if start.kind != Kind::Name {
            return Err(parser.unexpected("a name"));
        }
        let within =
            pattern::parameters(name).map_err(|problem| mistake(problem.into(), start.span))?;
        parser.variables.extend(within.into_iter().map(String::from));
        while parser.peek(0).kind != Kind::End
            && parser.peek(0).span.start < start.span.start + name.len()
        {
            parser.skip(1);
        }
        let parameters = if parser.eat("<") { parser.list(">", parameter)? } else { Vec::new() };
        let takes_more = matches!(parameters.last(), Some(None));
        let (name, parameters) = (name.to_owned(), parameters.into_iter().flatten().collect());
        let header = parser.since(start);

        let (mut clauses, mut seen) = (Vec::new(), HashSet::new());
        let mut offset = parser.eat("=").then(|| parser.expression()).transpose()?;
        while parser.peek(0).kind != Kind::End {
            let (start, word) = (parser.peek(0), parser.text(0));
            if !start.starts_line {
                return Err(parser.unexpected("a new line"));
            } else if offset.is_some() {
                return Err(
                    parser.unexpected("the next `layout`, since the offset ends a definition")
                );
            }
            let is_word = !matches!(parser.text(1), "=" | "in");
            if is_word && WORDS[1..].contains(&word) {
                let problem = match word {
                    _ if !seen.insert(word) => Some("stands twice in this definition"),
                    "tile" if seen.contains("extent") => {
                        Some("must come before `extent`, whose default it rounds up")
                    }
                    "stride" if !seen.contains("extent") => Some("must come after an `extent`"),
                    _ => None,
                };
                if let Some(problem) = problem {
                    return Err(mistake(format!("`{word}` {problem}"), start.span));
                }
            }
            if is_word && (parser.eat("offset") || parser.eat("value")) {
                offset = Some(parser.expression()?);
            } else {
                clauses.push((clause(&mut parser)?, parser.since(start)));
            }
        }
        // `capacity = 100` is far more likely a slip than a name that nothing uses.
        for (clause, span) in &clauses {
            if let Clause::Local(name, _) = clause
                && WORDS.contains(&name.as_str())
                && !parser.is_mentioned_after(name, span.end)
            {
                return Err(mistake(
                    format!("nothing uses the name `{name}`; the clause is written without `=`"),
                    *span,
                ));
            }
        }
        let offset = offset
            .ok_or_else(|| mistake(format!("{name} needs a last line `offset LAYOUT`"), header))?;
        Ok(Self { source: source.clone(), name, header, parameters, takes_more, clauses, offset })
    }

    /// `Name<A, B>`
    pub fn signature(&self) -> &str {
        self.source.slice(self.header)
    }

    /// The values that `name in {…}` allows, if they are written as numbers.
    pub fn numbers(&self, name: &str) -> Vec<i64> {
        let members = self.clauses.iter().find_map(|(clause, _)| match clause {
            Clause::Member(subject, members) if self.source.slice(subject.span) == name => {
                Some(members)
            }
            _ => None,
        });
        let mut numbers = Vec::new();
        for member in members.into_iter().flatten() {
            match (member, &numbers[..]) {
                (Member::One(Expr { form: Form::Int(number), .. }), _) => numbers.push(number.bits),
                (Member::Through(Expr { form: Form::Int(last), .. }), &[.., a, b]) if a < b => {
                    numbers.extend((b..=last.bits).step_by((b - a) as usize).skip(1).take(1 << 13));
                }
                _ => return Vec::new(),
            }
        }
        numbers
    }

    /// Whether it takes an extent, as CUTLASS's classes do.
    pub fn is_class(&self) -> bool {
        self.clauses.iter().any(|(clause, _)| matches!(clause, Clause::Extent(_)))
    }
}

fn variable(parser: &mut Parser<'_>) -> Result<String, Error> {
    if parser.variables.contains(parser.text(0)) {
        return Err(parser.unexpected("a name that this definition does not have yet"));
    }
    let name = parser.take(Kind::Name, "a name")?;
    parser.variables.insert(name.into());
    Ok(name.into())
}

/// `None` is `...`.
fn parameter(parser: &mut Parser<'_>) -> Result<Option<Parameter>, Error> {
    if parser.peek(0).kind == Kind::Number {
        return parser.number().map(Parameter::Literal).map(Some);
    } else if parser.text(1) == ">" && parser.eat("...") {
        return Ok(None);
    }
    Ok(Some(Parameter::Named(
        variable(parser)?,
        parser.eat("=").then(|| parser.expression()).transpose()?,
    )))
}

/// A clause's word is special only at the start of a line and not before `=` or `in`, so that adding a
/// clause to the language can never break a file that uses its word as a name.
fn clause(parser: &mut Parser<'_>) -> Result<Clause, Error> {
    Ok(if parser.text(1) == "=" {
        let name = variable(parser)?;
        parser.expect("=")?;
        Clause::Local(name, parser.expression()?)
    } else if parser.text(1) == "in" {
        let subject = parser.expression()?;
        parser.expect("in")?;
        parser.expect("{")?;
        Clause::Member(subject, parser.list("}", member)?)
    } else if parser.eat("require") {
        let condition = parser.expression()?;
        parser.expect(",")?;
        Clause::Require(
            condition,
            parser.take(Kind::Text, "a message in double quotes")?.trim_matches('"').into(),
        )
    } else if parser.eat("element") {
        Clause::Element(parser.expression()?)
    } else if parser.eat("tile") {
        Clause::Tile(commas(parser, Parser::expression)?)
    } else if parser.eat("extent") {
        Clause::Extent(commas(parser, |parser| dimension(parser, false))?)
    } else if parser.eat("stride") {
        Clause::Stride(commas(parser, |parser| dimension(parser, true))?)
    } else if parser.eat("capacity") {
        Clause::Capacity(parser.expression()?)
    } else {
        return Err(parser.unexpected(
            match nearest(parser.text(0), WORDS.into_iter().chain(["layout"])) {
                Some(word) => format!("`{word}`"),
                None => format!("`NAME = VALUE`, `NAME in {{…}}` or one of {}", WORDS.join(", ")),
            },
        ));
    })
}

fn member(parser: &mut Parser<'_>) -> Result<Member, Error> {
    if parser.eat("...") {
        parser.expect(",")?;
        return parser.expression().map(Member::Through);
    }
    parser.expression().map(Member::One)
}

fn dimension(parser: &mut Parser<'_>, needs_default: bool) -> Result<Dimension, Error> {
    let name = variable(parser)?;
    let count = parser.eat("[").then(|| parser.expression()).transpose()?;
    if count.is_some() {
        parser.expect("]")?;
    }
    let default = parser.eat("=").then(|| parser.expression()).transpose()?;
    if needs_default && default.is_none() {
        return Err(parser.unexpected(format!("`=` and the packed value of {name}")));
    }
    Ok(Dimension { name, count, default })
}

fn commas<'a, T>(
    parser: &mut Parser<'a>,
    item: impl Fn(&mut Parser<'a>) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let mut items = vec![item(parser)?];
    while parser.eat(",") {
        items.push(item(parser)?);
    }
    Ok(items)
}
