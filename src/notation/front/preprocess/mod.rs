//! C's preprocessor. A macro that nothing sets is unknown, and not unset: every arm of an `#if` that
//! depends on one is kept, and marked.

mod condition;
mod macros;

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

pub(in crate::notation) use macros::Macros;

use crate::notation::source::{Source, Span};
use crate::notation::syntax::{Branch, Dialect, Kind, Token, Unit, lex};
use crate::notation::{Error, ErrorKind, MAX_DEPTH};
use crate::text;
use condition::Outcome;
use macros::Macro;

/// An `#if` that has not reached its `#endif`.
struct Open {
    outside: Option<u32>,
    /// Whether no later arm can be taken.
    is_settled: bool,
    /// Its first undecided arm, and its latest.
    undecided: Option<[u32; 2]>,
    /// The counts of changed macros and of open brackets when it began.
    changes: usize,
    brackets: i64,
}

struct Preprocessor<'a> {
    unit: Unit,
    macros: &'a mut Macros,
    /// The arm that is being read. Tokens are dropped while there is none.
    branch: Option<u32>,
    open: Vec<Open>,
    changed: Vec<String>,
    brackets: i64,
    bodies: HashMap<String, Vec<Token>>,
    made: usize,
}

/// The tokens of `source` and its includes, with macros replaced. The unit has no items yet.
pub(super) fn run(source: Source, dialect: Dialect, macros: &mut Macros) -> Result<Unit, Error> {
    let (whole, file) = (source.whole(), source.files.first().map(|(_, name)| PathBuf::from(name)));
    let unit = Unit {
        source,
        dialect,
        tokens: Vec::new(),
        blocks: Vec::new(),
        branches: vec![Branch::default()],
    };
    let mut this = Preprocessor {
        unit,
        macros,
        branch: Some(0),
        open: Vec::new(),
        changed: Vec::new(),
        brackets: 0,
        bodies: HashMap::new(),
        made: 0,
    };
    this.macros.included.extend(file.iter().flat_map(|file| file.canonicalize()));
    this.file(whole, file.as_deref(), 0)?;
    // A paste of nothing but macros is about the last.
    if let (None, [], Some(name)) = (file, &this.unit.tokens[..], this.changed.pop()) {
        let name = this.unit.source.append(&name);
        this.file(name, None, 0)?;
    }
    Ok(this.unit)
}

impl Preprocessor<'_> {
    fn text(&self, token: &Token) -> &str {
        self.unit.source.slice(token.text)
    }

    fn lex(&self, span: Span) -> Vec<Token> {
        lex(&self.unit.source.text, span, self.unit.dialect)
    }

    /// The words of a directive after its `#`.
    fn words(&self, directive: &Token) -> Vec<Token> {
        self.lex(Span { start: directive.span.start + 1, ..directive.span })
    }

    fn file(&mut self, span: Span, path: Option<&Path>, depth: usize) -> Result<(), Error> {
        let tokens = self.lex(span);
        let mut runs = tokens
            .chunk_by(|a, b| a.kind != Kind::Directive && b.kind != Kind::Directive)
            .peekable();
        while let Some(run) = runs.next() {
            if run[0].kind == Kind::Directive {
                let next =
                    runs.peek().map(|next| next[0]).filter(|next| next.kind == Kind::Directive);
                self.directive(&run[0], next, path, depth)?;
            } else if let Some(branch) = self.branch {
                let mut all = std::mem::take(&mut self.unit.tokens);
                let first = all.len();
                self.expand(run, &mut Vec::new(), &mut all)?;
                for token in &mut all[first..] {
                    token.branch = token.branch.max(branch);
                    self.brackets += match self.unit.source.slice(token.text) {
                        "(" | "{" => 1,
                        ")" | "}" => -1,
                        _ => 0,
                    };
                }
                self.unit.tokens = all;
            }
        }
        Ok(())
    }

    fn directive(
        &mut self,
        line: &Token,
        next: Option<Token>,
        path: Option<&Path>,
        depth: usize,
    ) -> Result<(), Error> {
        let words = self.words(line);
        let Some((first, rest)) = words.split_first() else { return Ok(()) };
        match &*self.text(first).to_owned() {
            "if" | "ifdef" | "ifndef" if self.open.len() == MAX_DEPTH => {
                return Err(ErrorKind::Limit("conditions nest deeper than the limit of 64").into());
            }
            word @ ("if" | "ifdef" | "ifndef") => {
                let (outside, changes, brackets) = (self.branch, self.changed.len(), self.brackets);
                self.open.push(Open {
                    outside,
                    is_settled: outside.is_none(),
                    undecided: None,
                    changes,
                    brackets,
                });
                let outcome = match self.condition(word, rest)? {
                    Err(Some(name)) if self.sets_default(word, rest, &name, next) => Ok(1.into()),
                    other => other,
                };
                self.enter_arm(outcome, line.span);
            }
            word @ ("elif" | "elifdef" | "elifndef" | "else") => {
                // A paste may begin below the `#if`, and then what came before is in doubt too.
                if self.open.is_empty() {
                    self.open.push(Open {
                        outside: self.branch,
                        is_settled: false,
                        undecided: None,
                        changes: 0,
                        brackets: self.brackets,
                    });
                    self.enter_arm(Err(None), line.span);
                    self.unit
                        .tokens
                        .iter_mut()
                        .for_each(|token| token.branch = self.branch.unwrap_or(0));
                }
                self.leave_arm(true);
                let outcome =
                    if word == "else" { Ok(1.into()) } else { self.condition(&word[2..], rest)? };
                self.enter_arm(outcome, line.span);
            }
            "endif" => {
                self.leave_arm(false);
                self.branch = self.open.pop().map_or(self.branch, |open| open.outside);
            }
            _ if self.branch.is_none() || rest.is_empty() => {}
            "define" => self.set(&rest[0], self.definition(&rest[1..])),
            "undef" => self.set(&rest[0], Macro::Unset),
            "include" if rest[0].kind == Kind::Text && depth < MAX_DEPTH => {
                let name = self.text(&rest[0]).trim_matches('"');
                path.map(|path| path.with_file_name(name))
                    .map_or(Ok(()), |path| self.include(&path, depth))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `#ifndef X` right above `#define X` guards a header or gives a default, so X is meant to be unset.
    fn sets_default(
        &self,
        word: &str,
        condition: &[Token],
        name: &str,
        next: Option<Token>,
    ) -> bool {
        let words = condition
            .iter()
            .map(|token| self.text(token))
            .filter(|word| !matches!(*word, "(" | ")"));
        let next = next.map(|next| self.words(&next)).unwrap_or_default();
        (word == "ifndef" || words.eq(["!", "defined", name]))
            && !self.macros.own.contains_key(name)
            && next.iter().take(2).map(|token| self.text(token)).eq(["define", name])
    }

    /// A header that is not beside its includer is a library's, and is passed over.
    fn include(&mut self, path: &Path, depth: usize) -> Result<(), Error> {
        if !path.is_file() || !path.canonicalize().is_ok_and(|it| self.macros.included.insert(it)) {
            return Ok(());
        }
        let file = path.display().to_string();
        let failure = |cause: std::io::Error| ErrorKind::File {
            file: file.clone(),
            cause: cause.to_string(),
        };
        let span =
            self.unit.source.append(&File::open(path).and_then(text::read).map_err(failure)?);
        self.unit.source.files.push((span.start, file));
        self.file(span, Some(path), depth + 1)
    }

    fn enter_arm(&mut self, outcome: Outcome, directive: Span) {
        let Some(open) = self.open.last_mut() else { return };
        let number = self.unit.branches.len() as u32;
        let earlier = open.undecided.map(|[_, latest]| self.unit.branches[latest as usize].clone());
        self.branch = match (&outcome, earlier) {
            _ if open.is_settled => None,
            (Ok(value), _) if value.bits == 0 => None,
            (Ok(_), None) => open.outside,
            (_, earlier) => {
                let first = open.undecided.map_or(number, |[first, _]| first);
                let (parent, lacks) = (open.outside.unwrap_or(0), outcome.clone().err().flatten());
                self.unit.branches.push(earlier.unwrap_or(Branch {
                    parent,
                    first,
                    directive,
                    lacks,
                    hides_others: false,
                }));
                open.undecided = Some([first, number]);
                Some(number)
            }
        };
        open.is_settled |= outcome.is_ok_and(|value| value.bits != 0);
    }

    fn leave_arm(&mut self, has_next: bool) {
        let Some(open @ &mut Open { undecided: Some([_, latest]), .. }) = self.open.last_mut()
        else {
            return;
        };
        let branch = &mut self.unit.branches[latest as usize];
        for name in &self.changed[open.changes..] {
            self.macros.own.insert(name.clone(), Macro::Doubtful(branch.lacks.clone()));
        }
        // Arms that each open a bracket cannot all be kept.
        if has_next && !open.is_settled && open.brackets != self.brackets {
            (open.is_settled, branch.hides_others) = (true, true);
        }
    }

    /// Tokens for a text that stands nowhere in the source.
    fn written(&mut self, text: &str) -> Vec<Token> {
        let span = self.unit.source.append(text);
        lex(&self.unit.source.text, span, Dialect::Cpp)
    }
}
