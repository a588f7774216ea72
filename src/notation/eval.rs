//! Expressions to values.

use std::collections::HashMap;

use super::defines::Defines;
use super::parse::syntax::{Expr, Form};
use super::source::Source;
use super::value::{Pointer, Value};
use super::{Consulted, Dtype, Error, ErrorKind, MAX_DEPTH, MAX_PARTS, Reader, Reading};
use crate::gpu::Space;
use crate::layout::{Chain, IntTuple, Layout};

/// Definitions can call each other exponentially often, so the work needs a limit too.
const MAX_WORK: usize = 1 << 22;

/// An extent and a stride. Whichever is absent takes its default.
#[derive(Clone, Debug, Default)]
pub(super) struct Dimensions {
    pub extent: Option<Vec<i64>>,
    pub stride: Option<Vec<i64>>,
}

/// A name whose statement failed keeps the error, which matters only if the name is used.
pub(super) type Names = HashMap<String, Result<Value, Error>>;

/// The names in force in one text or one definition.
pub(super) struct Scope<'a> {
    pub source: &'a Source,
    pub names: Names,
    /// For a class that is used as a layout without being given any.
    pub dimensions: Dimensions,
}

pub(super) struct Evaluator<'a> {
    pub reader: &'a Reader,
    /// What `--define` binds.
    pub defines: Defines,
    /// Whether a composition that is not a layout is an error, rather than a chain.
    pub is_strict: bool,
    /// Whether a class has taken the extent given with the text, and the stride.
    pub used: [bool; 2],
    /// How many numbers of that extent and stride have filled a `?`.
    pub filled: [usize; 2],
    pub used_swizzle_unit: bool,
    pub consulted: Consulted,
    pub notes: Vec<crate::Message>,
    /// The working of each divide and product, if it is wanted.
    pub steps: Option<Vec<String>>,
    pub definition_depth: usize,
    expression_depth: usize,
    work: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(reader: &'a Reader) -> Self {
        Self {
            reader,
            defines: Defines::default(),
            is_strict: false,
            used: [false; 2],
            filled: [0; 2],
            used_swizzle_unit: false,
            consulted: Consulted::default(),
            notes: Vec::new(),
            steps: None,
            definition_depth: 0,
            expression_depth: 0,
            work: 0,
        }
    }

    /// Tells the user something about their own text, once.
    pub fn note(&mut self, note: impl Into<crate::Message>) {
        let note = note.into();
        if self.definition_depth == 0 && self.notes.len() < MAX_DEPTH && !self.notes.contains(&note)
        {
            self.notes.push(note);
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
        self.metered(&expr.form, scope)
            .and_then(|value| convert(self, value))
            .map_err(|error| error.at(scope.source, expr.span))
    }

    pub fn int(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<i64, Error> {
        self.eval_as(expr, scope, |_, value| value.int())
    }

    pub fn each(&mut self, items: &[Expr], scope: &Scope<'_>) -> Result<Vec<Value>, Error> {
        items.iter().map(|item| self.eval(item, scope)).collect()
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
        self.reader.dtype.as_ref().map(Dtype::bits)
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

    fn form(&mut self, form: &Form, scope: &Scope<'_>) -> Result<Value, Error> {
        match form {
            Form::Int(number) => Ok(Value::Int(*number)),
            Form::Word(word) => Ok(Value::Word(word.clone().into())),
            Form::Unknown { multiple } => Ok(Value::Unknown { multiple: *multiple }),
            Form::Name(name) => self.name(name, None, scope),
            Form::Member(owner, name) => self.member(owner, name, &[], scope),
            Form::Tuple(items) => self.each(items, scope).map(Value::Tuple),
            Form::Group(item) => Ok(Value::Tuple(vec![self.eval(item, scope)?])),
            Form::Call(callee, arguments) => self.call(callee, arguments, scope),
            Form::Construct(declared, items) => self.construct(declared, items, scope),
            Form::Index(owner, indices) => self.index(owner, indices, scope),
            Form::Pointer { element, address, space } => {
                self.pointer(element, *address, *space, scope)
            }
            Form::Array(element, sizes, space) => self.array(element, sizes, *space, scope),
            Form::Prefixed(prefix, operand) => Ok(Value::Int(
                prefix.apply(self.int(operand, scope)?).map_err(ErrorKind::Arithmetic)?,
            )),
            Form::Arithmetic(first, rest) => self.arithmetic(first, rest, scope),
            Form::Conditional(parts) => {
                let branch = if self.int(&parts[0], scope)? != 0 { 1 } else { 2 };
                self.eval(&parts[branch], scope)
            }
            Form::Range(ends) => {
                let (first, last) = (self.int(&ends[0], scope)?, self.int(&ends[1], scope)?);
                if first > last {
                    return Err(Error::expected(
                        "a range that counts up",
                        format!("{first}..{last}"),
                    ));
                }
                // One more than a value may hold is enough to be refused.
                Ok(Value::Tuple((first..=last).take(MAX_PARTS + 1).map(Value::Int).collect()))
            }
            Form::Strided(parts) => self.strided(&parts[0], &parts[1], scope),
            Form::Chain(stages) => {
                self.each(stages, scope).and_then(|stages| self.chain(stages, scope))
            }
        }
    }

    /// `Type{}` is the type's own value, and `int{8}` is 8.
    fn construct(
        &mut self,
        declared: &Expr,
        items: &[Expr],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        match (self.eval(declared, scope)?, items) {
            (value, []) => Ok(value),
            (Value::Type(dtype), [item]) if dtype.is_integer() => {
                Ok(Value::Int(dtype.cast(self.int(item, scope)?)))
            }
            _ => Err(Error::expected(
                "`{}`",
                "values in the braces; use make_shape(…) or make_layout(…) for those",
            )),
        }
    }

    /// An item of a tuple, pycute's mode of a layout, or the DSL's `tensor[None, 2]`.
    fn index(&mut self, owner: &Expr, indices: &[Expr], scope: &Scope<'_>) -> Result<Value, Error> {
        let (owner, indices) = (self.eval(owner, scope)?, self.each(indices, scope)?);
        let mut items = match (owner, &indices[..]) {
            (Value::Tuple(items), _) => items,
            (Value::Layout(layout), [Value::Int(_)]) if !layout.is_tensor => {
                let modes = self
                    .plain(Value::Layout(layout), "taking a mode with [ ]", scope)?
                    .into_modes();
                modes.into_iter().map(Value::from).collect()
            }
            (owner, _) => return self.slice(owner, indices, scope),
        };
        let (index, len) = (Value::Tuple(indices).int()?, items.len() as i64);
        if !(-len..len).contains(&index) {
            return Err(Value::Int(index).is_not(&format!("an index below {len}")));
        }
        Ok(items.swap_remove(index.rem_euclid(len) as usize))
    }

    fn pointer(
        &mut self,
        element: &Expr,
        address: Option<i64>,
        space: Option<Space>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        Ok(Value::Pointer(match self.eval(element, scope)? {
            Value::Pointer(pointer) => Pointer { address, ..pointer },
            width => Pointer { bits: Some(width.bits()?), address, space, swizzle: None },
        }))
    }

    fn array(
        &mut self,
        element: &Expr,
        sizes: &[Expr],
        space: Option<Space>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let shape = sizes.iter().map(|size| self.int(size, scope)).collect::<Result<_, _>>()?;
        let mut reading = Reading::from(Chain::from(Layout::row_major(&shape)?));
        reading.space = space;
        // The offsets do not depend on the type, so one that is not known need not stop anything.
        match self.eval(element, scope) {
            // An element of a C array takes whole bytes, however few bits its type uses.
            Ok(Value::Type(dtype)) => reading.element_bits = Some(dtype.bits().next_multiple_of(8)),
            _ if self.dtype_bits().is_some() => {}
            _ => {
                let name = scope.source.slice(element.span);
                self.note(crate::message::message!(
                    "the type `{name:.40}` is unknown; ",
                    crate::Setting::Dtype,
                    " gives its width"
                ))
            }
        }
        Ok(reading.into())
    }

    fn strided(&mut self, shape: &Expr, stride: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        let shape = self.eval_as(shape, scope, |this, value| this.shape(&value))?;
        let stride = self.eval_as(stride, scope, |this, value| this.stride(&value))?;
        let stride = unwrap_doubled(&shape, stride);
        Ok(Layout::new(shape, stride)?.into())
    }
}

/// CuTe prints a few atoms' strides in one pair of brackets too many: `(32,2):((16,8))`.
fn unwrap_doubled(shape: &IntTuple, stride: IntTuple) -> IntTuple {
    match (shape.items(), stride.items()) {
        ([_, _, ..], [inside @ IntTuple::Tuple(_)]) => inside.clone(),
        (sizes @ [_, _, ..], steps) if sizes.len() == steps.len() => {
            sizes.iter().zip(steps).map(|(size, step)| unwrap_doubled(size, step.clone())).collect()
        }
        _ => stride,
    }
}
