//! Expressions to values.
//!
//! [`Evaluator`] has one file for each of its jobs: `names` says what a name stands for, `frames`
//! finds it among a text's items, `blocks` enters structs and functions, `result` picks the
//! statement that a paste is about, and `instantiate` and `definition` run the catalogue.

mod advice;
mod arithmetic;
mod basis;
mod blocks;
mod coerce;
mod compose;
mod defines;
mod definition;
mod enclosed;
mod encoded;
mod finish;
mod forms;
mod frames;
mod function;
mod instantiate;
mod items;
mod names;
mod pointer;
mod reading;
mod result;
mod subscript;
mod unknowns;
mod value;

use std::collections::HashMap;
use std::path::PathBuf;

pub use reading::Reading;
pub use result::Member;
pub use value::Value;

pub(super) use coerce::is_shape;
pub(super) use frames::Site;
pub(super) use function::{
    Arguments, Body, Call, Function, Library, constructor, entry, lazy, templated,
};
pub(super) use pointer::Pointer;
pub(crate) use reading::Consulted;
pub(super) use result::{Choice, Wanted};
pub(super) use subscript::Use;
pub(super) use value::{Class, round_up};

use super::front::{Language, Macros};
use super::source::Source;
use super::syntax::{Dialect, Expr, Form};
use super::{Catalogue, Dtype, Error, ErrorKind, MAX_DEPTH};
use crate::Message;

/// Definitions can call each other exponentially often, so the work needs a limit too.
const MAX_WORK: usize = 1 << 22;

/// An extent and a stride. Whichever is absent takes its default.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dimensions {
    pub extent: Option<Vec<i64>>,
    pub stride: Option<Vec<i64>>,
}

/// What a swizzle in the DSL's spelling acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwizzleUnit {
    /// Byte addresses.
    Bytes,
    /// Element offsets.
    Elements,
}

/// All that shapes the reading of a text, apart from the text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub catalogue: Catalogue,
    pub dimensions: Dimensions,
    /// For a layout of Triton's, if there is no extent.
    pub shape: Option<Vec<i64>>,
    pub dtype: Option<Dtype>,
    pub swizzle_unit: Option<SwizzleUnit>,
    pub base: Option<i64>,
    pub block: Option<[i64; 3]>,
    /// Each name with its text, or with none if it is a macro that is unset.
    pub defines: Vec<(String, Option<String>)>,
    pub sources: Vec<PathBuf>,
}

/// Where an expression stands.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub source: &'a Source,
    /// A definition's own names, or the lane and the counters of `lanes`.
    pub names: HashMap<String, Value>,
    /// Its place among a text's items. A definition has none.
    pub site: Option<Site>,
    /// For a class that is used as a layout without being given any.
    pub dimensions: Dimensions,
}

#[derive(Clone)]
pub(super) struct Evaluator<'a> {
    pub settings: &'a Settings,
    library: &'static Library,
    pub macros: Macros,
    defines: defines::Defines,
    frames: Vec<frames::Frame>,
    /// The end of the last source file.
    pub files: Option<Site>,
    /// The struct or function that the last layout was named in.
    pub home: Option<usize>,
    pub unknowns: unknowns::Unknowns,
    /// Set while an access is being read.
    pub access: Option<Use>,
    /// Whether a composition that is not a layout is an error, rather than a chain.
    pub is_strict: bool,
    pub consulted: Consulted,
    pub notes: Vec<Message>,
    /// The working of each divide and product, if it is wanted.
    pub steps: Option<Vec<String>>,
    pub definition_depth: usize,
    expression_depth: usize,
    /// How many stacks the names that are being evaluated have filled.
    stacks: usize,
    work: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(settings: &'a Settings, library: &'static Library) -> Self {
        let mut macros = Macros::default();
        macros.given.extend(settings.defines.iter().cloned());
        Self {
            settings,
            library,
            macros,
            defines: defines::Defines::new(&settings.defines),
            frames: Vec::new(),
            files: None,
            home: None,
            unknowns: Default::default(),
            access: None,
            is_strict: false,
            consulted: Consulted::default(),
            notes: Vec::new(),
            steps: None,
            definition_depth: 0,
            expression_depth: 0,
            stacks: 0,
            work: 0,
        }
    }

    /// Tells the user something about their own text, once.
    pub fn note(&mut self, note: impl Into<Message>) {
        let note = note.into();
        if self.definition_depth == 0 && self.notes.len() < MAX_DEPTH && !self.notes.contains(&note)
        {
            self.notes.push(note);
        }
    }

    /// The language of the text at `scope`, if it is in one.
    pub fn language(&self, scope: &Scope<'_>) -> Option<Language> {
        match self.frames[scope.site?.frame].unit.dialect {
            Dialect::Cpp => Some(Language::Cpp),
            Dialect::Python => Some(Language::Python),
            _ => None,
        }
    }

    pub fn eval(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        self.eval_as(expr, scope, |_, value| Ok(value))
    }

    /// Evaluates and converts, so that a value of the wrong kind is blamed on `expr`.
    pub fn eval_as<T>(
        &mut self,
        expr: &Expr,
        scope: &Scope<'_>,
        convert: impl FnOnce(&mut Self, Value) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let value = self.typed(expr, scope)?.untyped();
        value
            .and_then(|value| convert(self, value))
            .map_err(|error| error.at(scope.source, expr.span))
    }

    /// The value with its integers' C++ types, which only arithmetic and a few builtins look at.
    pub fn typed(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        self.metered(&expr.form, scope).map_err(|error| error.at(scope.source, expr.span))
    }

    pub fn int(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<i64, Error> {
        self.eval_as(expr, scope, |_, value| value.int())
    }

    /// The value of each, with the items of any `*tuple` in its place.
    pub fn each(&mut self, items: &[Expr], scope: &Scope<'_>) -> Result<Vec<Value>, Error> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            match &item.form {
                Form::Spread(tuple) => {
                    values.extend(self.eval_as(tuple, scope, |_, it| it.items())?)
                }
                _ => values.push(self.eval(item, scope)?),
            }
        }
        Ok(values)
    }

    fn metered(&mut self, form: &Form, scope: &Scope<'_>) -> Result<Value, Error> {
        if self.expression_depth == 4 * MAX_DEPTH {
            return Err(ErrorKind::Limit(
                "expressions and definitions together nest deeper than the limit of 256",
            )
            .into());
        }
        self.expression_depth += 1;
        let value = self.form(form, scope);
        self.expression_depth -= 1;
        let value = value?.bounded()?;
        self.spend(value.parts(0).unwrap_or(0))?;
        Ok(value)
    }

    /// The width that the reader was given, which then counts as used.
    pub fn dtype_bits(&mut self) -> Option<u32> {
        self.consulted.dtype = true;
        self.settings.dtype.as_ref().map(Dtype::bits)
    }

    /// Takes back some of the work that has been counted.
    pub fn allow(&mut self, work: usize) {
        self.work = self.work.saturating_sub(work);
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Error> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(
                ErrorKind::Limit("evaluation takes more than the limit of 2^22 steps").into()
            );
        }
        Ok(())
    }

    /// Does `work`, on a new stack if this one is half full: each name of a long text may stand on
    /// the one before it.
    fn with_room<T: Send>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        const MAX_STACKS: usize = 256;
        if self.expression_depth < 2 * MAX_DEPTH {
            self.expression_depth += 1;
            let result = work(self);
            self.expression_depth -= 1;
            return result;
        }
        let too_deep = ErrorKind::Limit(
            "names stand on each other deeper than the limit of 2^15 steps; does a function or a template use itself?",
        );
        if self.stacks == MAX_STACKS {
            return Err(too_deep.into());
        }
        let depth = std::mem::take(&mut self.expression_depth);
        self.stacks += 1;
        let result = std::thread::scope(|threads| {
            let thread = std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(threads, || work(self));
            thread
                .or(Err(too_deep))?
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        (self.expression_depth, self.stacks) = (depth, self.stacks - 1);
        result
    }
}
