//! Defining macros, and replacing them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::Preprocessor;
use crate::notation::syntax::{Branch, Kind, Token};
use crate::notation::{Error, ErrorKind, MAX_DEPTH};

/// Macros can double a text at each level.
const MAX_TOKENS: usize = 1 << 22;

/// The macros in force, which last from one text to the next.
#[derive(Clone, Debug, Default)]
pub(in crate::notation) struct Macros {
    pub(super) own: HashMap<String, Macro>,
    /// Those that the caller set, or with `None` unset. No text can change them.
    pub given: HashMap<String, Option<String>>,
    /// The given ones that a condition has asked about.
    pub consulted: HashSet<String>,
    /// Whether any has been replaced.
    pub are_used: bool,
    pub(super) included: HashSet<PathBuf>,
}

impl Macros {
    /// Whether the caller or a text has set `name`, or else unset it.
    pub fn is_set(&mut self, name: &str) -> Option<bool> {
        self.consulted.insert(name.into());
        match (self.given.get(name), self.own.get(name)) {
            (Some(value), _) => Some(value.is_some()),
            (_, None | Some(Macro::Doubtful(_))) => None,
            (_, Some(own)) => Some(!matches!(own, Macro::Unset)),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Macro {
    Unset,
    Set {
        parameters: Option<Vec<String>>,
        body: String,
    },
    /// It was set or unset under an `#if` that lacks this macro.
    Doubtful(Option<String>),
}

impl Preprocessor<'_> {
    /// The macro that the words after its name define.
    pub(super) fn definition(&self, mut words: &[Token]) -> Macro {
        let has_parameters =
            words.first().is_some_and(|first| first.touches && self.text(first) == "(");
        let close = words.iter().position(|word| self.text(word) == ")").filter(|_| has_parameters);
        let parameters = close.and_then(|close| words.split_off(..=close)).map(|list| {
            let names = list
                .iter()
                .map(|word| self.text(word))
                .filter(|word| !matches!(*word, "(" | "," | ")"));
            names.map(String::from).collect()
        });
        let body = words.first().zip(words.last()).map(|(first, last)| first.span.to(last.span));
        // The lexer stops at a `#`, and such a macro must not pass for its first half.
        let rest = words.last().map_or("", |last| {
            self.unit.source.text[last.span.end..].trim_start_matches([' ', '\t'])
        });
        let body = body.map_or("", |body| self.unit.source.slice(body)).to_owned()
            + if rest.starts_with('#') { " #" } else { "" };
        Macro::Set { parameters, body }
    }

    pub(super) fn set(&mut self, name: &Token, to: Macro) {
        let name = self.text(name).to_owned();
        if !matches!(self.macros.given.get(&name), Some(Some(_))) {
            self.macros
                .consulted
                .extend(self.macros.given.remove_entry(&name).map(|(name, _)| name));
            self.bodies.remove(&name);
            self.macros.own.insert(name.clone(), to);
        }
        self.changed.extend(Some(name).filter(|name| !self.macros.given.contains_key(name)));
    }

    /// Adds `tokens` to `out` with their macros replaced. `active` are those being replaced already.
    pub(super) fn expand(
        &mut self,
        mut tokens: &[Token],
        active: &mut Vec<String>,
        out: &mut Vec<Token>,
    ) -> Result<(), Error> {
        self.made += tokens.len();
        if self.made > MAX_TOKENS || active.len() > MAX_DEPTH {
            return Err(ErrorKind::Limit(
                "the text and its macros pass the limit of 2^22 tokens, or of 64 levels",
            )
            .into());
        }
        while let Some((token, rest)) = tokens.split_first() {
            tokens = rest;
            let found = (token.kind == Kind::Name && token.branch == 0)
                .then(|| self.macros.own.get_key_value(self.text(token)));
            let (name, parameters, body) = match found.flatten() {
                Some((name, Macro::Set { .. })) if active.contains(name) => {
                    out.push(self.doubtful(token, None));
                    continue;
                }
                Some((_, Macro::Doubtful(lacks))) => {
                    out.push(self.doubtful(token, lacks.clone()));
                    continue;
                }
                // A macro that holds statements, or joins tokens, is left as a name.
                Some((name, Macro::Set { parameters, body }))
                    if !body.contains(['#', ';']) && !body.contains("__VA_") =>
                {
                    (name.clone(), parameters.clone(), body.clone())
                }
                _ => {
                    out.push(*token);
                    continue;
                }
            };
            let mut arguments = HashMap::new();
            if let Some(parameters) = parameters {
                let Some((given, len)) =
                    self.arguments(tokens).filter(|(given, _)| given.len() == parameters.len())
                else {
                    out.push(*token);
                    continue;
                };
                tokens = &tokens[len..];
                active.push(String::new());
                for (parameter, argument) in parameters.into_iter().zip(given) {
                    self.expand(argument, active, arguments.entry(parameter).or_default())?;
                }
                active.pop();
            }
            let body = self.bodies.get(&name).cloned().unwrap_or_else(|| self.written(&body));
            let mut replaced = Vec::new();
            for word in &body {
                let argument = arguments
                    .get(self.text(word))
                    .map_or(std::slice::from_ref(word), Vec::as_slice);
                replaced.extend(argument.iter().map(|&it| Token {
                    span: token.span,
                    starts_line: false,
                    ..it
                }));
                if replaced.len() > MAX_TOKENS {
                    break;
                }
            }
            if let Some(first) = replaced.first_mut() {
                (first.starts_line, first.touches) = (token.starts_line, token.touches);
            }
            self.macros.are_used = true;
            self.bodies.insert(name.clone(), body);
            active.push(name);
            self.expand(&replaced, active, out)?;
            active.pop();
        }
        Ok(())
    }

    /// The arguments in the brackets that `tokens` start with, and how many tokens those take.
    fn arguments<'t>(&mut self, tokens: &'t [Token]) -> Option<(Vec<&'t [Token]>, usize)> {
        let (mut arguments, mut start, mut depth) = (Vec::new(), 1, 0);
        tokens.first().filter(|first| self.text(first) == "(")?;
        for (index, token) in tokens.iter().enumerate() {
            self.made += 1;
            match (self.text(token), depth) {
                _ if self.made > MAX_TOKENS => break,
                ("(", _) => depth += 1,
                (",", 1) => {
                    arguments.push(&tokens[std::mem::replace(&mut start, index + 1)..index])
                }
                (")", 1) => {
                    arguments.extend((index > 1).then(|| &tokens[start..index]));
                    return Some((arguments, index + 1));
                }
                (")", _) => depth -= 1,
                _ => {}
            }
        }
        None
    }

    /// `token` in an arm of its own, which makes any value that holds it an error.
    fn doubtful(&mut self, token: &Token, lacks: Option<String>) -> Token {
        let (first, parent) = (self.unit.branches.len() as u32, self.branch.unwrap_or(0));
        self.unit.branches.push(Branch {
            parent,
            first,
            directive: token.span,
            lacks,
            hides_others: false,
        });
        Token { branch: first, ..*token }
    }
}
