//! What a front end makes of a text: its names, each with the tokens of its value.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Dialect, Expr, Form, Operator, Parser, Token};
use crate::gpu::{Direction, Space};
use crate::message::message;
use crate::notation::Error;
use crate::notation::source::{Source, Span};
use crate::{Message, Setting};

/// Some of a [`Unit`]'s tokens, by number.
pub(in crate::notation) type Tokens = Range<usize>;

/// A paste, or a file with its includes.
#[derive(Debug)]
pub(in crate::notation) struct Unit {
    pub source: Source,
    pub dialect: Dialect,
    pub tokens: Vec<Token>,
    /// The first is the whole text.
    pub blocks: Vec<Block>,
    /// The first stands for no `#if` at all.
    pub branches: Vec<Branch>,
}

/// One arm of an `#if` that could not be decided.
#[derive(Clone, Debug, Default)]
pub(in crate::notation) struct Branch {
    pub parent: u32,
    /// The first such arm of the same `#if`.
    pub first: u32,
    /// The directive, and the macro that it lacks. With none, it could not be read.
    pub directive: Span,
    pub lacks: Option<String>,
    /// Whether a later arm had to be left out, so that a name in this one may have an unseen rival.
    pub hides_others: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::notation) enum BlockKind {
    #[default]
    Text,
    Struct,
    Function,
    /// A templated `using` or variable, which is a function that needs no brackets.
    Alias,
}

/// The items of one scope, its parameters first.
#[derive(Debug, Default)]
pub(in crate::notation) struct Block {
    pub kind: BlockKind,
    pub items: Vec<Item>,
    /// The items of each name, less its namespaces, in the order in which they come into force.
    pub named: HashMap<String, Vec<usize>>,
    /// The block and the item that it is the body of.
    pub owner: Option<(usize, usize)>,
}

/// An `if` that an item stands under: the item that is its condition, and what that must be.
pub(in crate::notation) type Guard = Option<(usize, bool)>;

#[derive(Clone, Debug)]
pub(in crate::notation) struct Item {
    /// With its namespaces. It is empty if it has none.
    pub name: String,
    pub role: Role,
    pub content: Content,
    /// Where it stands.
    pub tokens: Tokens,
    /// Where its name means it.
    pub visible: Tokens,
    /// The type that it is declared with, if that is written.
    pub declared: Tokens,
    pub guard: Guard,
    /// What may be left off the front of the names that it uses: `a::b::`, `a::`, and nothing.
    pub namespaces: Arc<[String]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Role {
    /// A variable that C++ declares.
    Variable,
    /// A type, a struct or a function.
    Type,
    /// `name = value`, with no type.
    Assignment,
    /// A name that no paste is about, such as an enumerator or a loop's counter.
    Aside,
    /// A value that stands alone or is printed, perhaps after a label.
    Shown,
    /// A side of `tile[i] = value`, which only an access can be about.
    Moved(Direction),
    Return,
    Condition,
    Base,
    /// A template argument that the block is a specialization for.
    Pattern,
    TemplateParameter,
    Parameter,
}

#[derive(Clone, Debug)]
pub(in crate::notation) enum Content {
    Value(Initializer),
    /// `using a::b;` and `import a.b as c`.
    Alias(String),
    Block(usize),
    /// A parameter that is given no default, or a variable that is given no value.
    Open,
    /// A parameter that takes any number of arguments.
    Pack,
    /// Why it has no value, in words that follow its name.
    Unreadable(&'static str),
}

/// The tokens of a value, and how to read them.
#[derive(Clone, Debug)]
pub(in crate::notation) enum Initializer {
    Plain(Tokens),
    /// `name += value`; with no tokens, `++name`.
    Update(Operator, Tokens),
    /// One target of `a, (b, c) = value`.
    Unpacked(Tokens, Vec<Part>),
    /// `Type name{…}` and `Type name(…)`, with the brackets.
    Construct(Tokens),
    /// The `[…]` after a C array's name.
    Array(Tokens, Option<Space>),
    /// An enumerator. With no tokens it is 0.
    Enumerator(Tokens),
    /// An enumerator that is one more than the one of this name.
    After(String),
}

/// Item `index` of a tuple of `len`, or of at least that many. A negative index counts from the end.
#[derive(Clone, Copy, Debug)]
pub(in crate::notation) struct Part {
    pub index: i64,
    pub len: usize,
    pub takes_more: bool,
}

impl Item {
    /// Its name without namespaces.
    pub fn own_name(&self) -> &str {
        last_part(&self.name)
    }

    /// Whether its name stands for a value, and not for a type or a template.
    pub fn is_variable(&self) -> bool {
        match self.role {
            Role::TemplateParameter => !self.declared.is_empty(),
            _ => self.role != Role::Type && !matches!(self.content, Content::Alias(_)),
        }
    }
}

/// `c` of `a::b::c`.
pub(in crate::notation) fn last_part(path: &str) -> &str {
    path.rsplit(':').next().unwrap_or(path)
}

impl Unit {
    pub fn is_file(&self) -> bool {
        !self.source.files.is_empty()
    }

    pub fn span(&self, tokens: &Tokens) -> Span {
        let span = |index: usize| self.tokens[index.min(self.tokens.len() - 1)].span;
        span(tokens.start).to(span(tokens.end.max(tokens.start + 1) - 1))
    }

    pub fn words(&self, tokens: &Tokens) -> impl Iterator<Item = &str> {
        self.tokens[tokens.clone()].iter().map(|token| self.source.slice(token.text))
    }

    /// `name` after the structs and functions that `block` lies in.
    pub fn qualified(&self, block: usize, name: &str) -> String {
        match self.blocks[block].owner {
            Some((outer, index)) => {
                self.qualified(outer, &format!("{}::{name}", self.blocks[outer].items[index].name))
            }
            None => name.into(),
        }
    }

    /// The undecided `#if` arm that `item` stands in.
    pub fn branch(&self, item: &Item) -> u32 {
        let Some(token) = self.tokens.get(item.tokens.start) else { return 0 };
        // A macro in doubt has an arm to itself.
        let own = &self.branches[token.branch as usize];
        if own.directive == token.span { own.parent } else { token.branch }
    }

    /// `branch` and the arms around it.
    pub fn arms(&self, branch: u32) -> impl Iterator<Item = u32> + Clone {
        let parent = |&arm: &u32| Some(self.branches[arm as usize].parent);
        std::iter::successors(Some(branch), parent).take_while(|&arm| arm != 0)
    }

    /// Why it is not known whether `branch` is taken.
    pub fn doubt(&self, branch: u32) -> Error {
        let Branch { directive, lacks, .. } = &self.branches[branch as usize];
        let message: Message = match lacks {
            Some(name) => message!(
                "the answer depends on the macro {name:.80}, which the text does not set; add ",
                Setting::Define.to(format!("{name:.80}=VALUE")),
                ", or ",
                Setting::Undefine.to(format!("{name:.80}")),
                " if your build leaves it unset"
            ),
            None => "the answer depends on this condition, which cannot be evaluated".into(),
        };
        Error::options(message).at(&self.source, *directive)
    }

    /// Parses a part of `item`. `is_variable` says after which names `<` is less-than.
    pub fn parse<T>(
        &self,
        item: &Item,
        tokens: &Tokens,
        is_variable: &dyn Fn(&str) -> bool,
        parse: impl FnOnce(&mut Parser<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (own, branch) = (&self.tokens[tokens.clone()], self.branch(item));
        if let Some(doubtful) = own.iter().find(|token| token.branch != branch) {
            return Err(self.doubt(doubtful.branch.max(branch)));
        } else if own.is_empty() {
            let span = self.span(&item.tokens);
            return Err(Error::expected("a value", "the end")
                .at(&self.source, Span { start: span.end, ..span }));
        }
        let mut parser = Parser::new(&self.source, own, self.dialect);
        parser.is_bound = is_variable;
        parser.is_code |= self.is_file() || !matches!(item.role, Role::Shown | Role::Assignment);
        parser.whole(parse)
    }

    /// The value of `item`, which has this initializer.
    pub fn expression(
        &self,
        item: &Item,
        initializer: &Initializer,
        is_variable: &dyn Fn(&str) -> bool,
    ) -> Result<Expr, Error> {
        let node = |form| Expr { form, span: self.span(&item.tokens) };
        let parse = |tokens| self.parse(item, tokens, is_variable, |parser| parser.expressions());
        let or_number = |tokens: &'_ Tokens, number| match tokens.is_empty() {
            true => Ok(node(Form::Static(number))),
            false => self.parse(item, tokens, is_variable, |parser| parser.expressions()),
        };
        Ok(node(match initializer {
            Initializer::Plain(value) => return parse(value),
            Initializer::Update(operator, value) => Form::Arithmetic(
                node(Form::name(&item.name)).into(),
                vec![(*operator, or_number(value, 1)?)],
            ),
            Initializer::Unpacked(value, parts) => {
                Form::Unpacked(parse(value)?.into(), parts.clone())
            }
            Initializer::Enumerator(value) => return or_number(value, 0),
            Initializer::After(name) => Form::Arithmetic(
                node(Form::name(name)).into(),
                vec![(Operator::Add, node(Form::Static(1)))],
            ),
            Initializer::Construct(brackets) => {
                let items = |parser: &mut Parser<'_>| {
                    let close =
                        if parser.eat("(") { ")" } else { parser.expect("{").and(Ok("}"))? };
                    parser.list(close, Parser::expression)
                };
                match &self.parse(item, brackets, is_variable, items)?[..] {
                    [only] if item.declared.is_empty() => return Ok(only.clone()),
                    items => Form::Construct(parse(&item.declared)?.into(), items.into()),
                }
            }
            Initializer::Array(brackets, space) => {
                let sizes = self.parse(item, brackets, is_variable, array_sizes)?;
                let element = parse(&item.declared).unwrap_or_else(|error| Expr {
                    form: Form::Unreadable(error),
                    span: self.span(&item.declared),
                });
                Form::Array(element.into(), sizes, *space)
            }
        }))
    }
}

/// `[32][33]`. The size of `[]` is known only at run time.
fn array_sizes(parser: &mut Parser<'_>) -> Result<Vec<Expr>, Error> {
    let mut sizes = Vec::new();
    while let start = parser.peek(0)
        && parser.eat("[")
    {
        let open = parser.node(start, Form::Unknown { multiple: 1 });
        sizes.push(if parser.text(0) == "]" { open } else { parser.expression()? });
        parser.expect("]")?;
    }
    Ok(sizes)
}
