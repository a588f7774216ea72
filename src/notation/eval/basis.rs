//! Basis strides in expressions. An operation is done on each axis of the result by the code that
//! does it on offsets.

use super::{Evaluator, Reading, Value};
use crate::layout::basis::{is_within_limit, places, tuple_of};
use crate::layout::{self, Chain, Coordinates, IntTuple, Layout, Path};
use crate::notation::syntax::{OVERFLOW, Operator};
use crate::notation::{Error, ErrorKind};

impl Evaluator<'_> {
    /// `shape:stride`, which gives coordinates if some stride is a basis.
    pub fn with_stride(&mut self, shape: IntTuple, stride: &Value) -> Result<Option<Value>, Error> {
        fn split(stride: &Value, paths: &mut Vec<Path>) -> Value {
            let (step, path) = match stride {
                Value::Tuple(items) => {
                    return Value::Tuple(items.iter().map(|it| split(it, paths)).collect());
                }
                Value::Basis(step, path) => (&**step, path.clone()),
                step => (step, Path::new()),
            };
            paths.push(path);
            step.clone()
        }
        let mut paths = Vec::new();
        let steps = split(stride, &mut paths);
        if paths.iter().all(Path::is_empty) {
            return Ok(None);
        }
        Ok(Some(Coordinates::new(&Layout::new(shape, self.stride(&steps)?)?, &paths)?.into()))
    }

    /// What `operation` gives for `whole`. It must only pick and regroup elements.
    pub fn by_axis(
        &mut self,
        whole: &Coordinates,
        mut operation: impl FnMut(&mut Self, Value) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let part = |chain: Chain| Reading { is_tensor: whole.has_origin(), ..chain.into() }.into();
        let (notes, steps) = (self.notes.len(), self.steps.take());
        let results: Result<Vec<_>, _> =
            whole.axes().map(|(_, axis)| operation(self, part(axis.clone()))).collect();
        let outline = operation(self, part(whole.outline()?.into()));
        // What quotes one axis, or the outline, would show a layout that the user never wrote.
        let added = self.notes.split_off(notes);
        self.notes.extend(added.into_iter().filter(|note| !note.to_string().contains([':', '-'])));
        self.steps = steps;

        let results = results?.into_iter();
        match outline? {
            Value::Layout(outline) => {
                let chain = |result| match result {
                    Value::Layout(axis) => Ok(axis.chain),
                    other => Err(other.is_not("a layout")),
                };
                Ok(whole
                    .with_axes(
                        outline.chain.inner(),
                        results.map(chain).collect::<Result<_, _>>()?,
                    )?
                    .into())
            }
            _ => Ok(point(whole, results.map(Value::int).collect::<Result<_, _>>()?)),
        }
    }

    /// `origin`, with 0 for each number that is known only at run time.
    pub(super) fn known_part(&mut self, origin: &Value) -> Value {
        match origin {
            Value::Tuple(items) => {
                Value::Tuple(items.iter().map(|item| self.known_part(item)).collect())
            }
            Value::Unknown { .. } => {
                self.note("each `?` of the origin is taken as 0; write its value in its place to move the coordinates");
                Value::Int(0)
            }
            other => other.clone(),
        }
    }

    /// `origin o layout`, for an origin that is a coordinate.
    pub(super) fn moved(origin: &IntTuple, layout: Value) -> Result<Value, Error> {
        let coordinates = match layout {
            Value::Coordinates(coordinates) => *coordinates,
            Value::Layout(plain) if plain.chain.outer().is_empty() && !plain.chain.is_cropped() => {
                let steps = plain.chain.inner();
                Coordinates::new(steps, &vec![Path::new(); steps.leaves().len()])?
            }
            other => return Err(other.is_not("a layout with basis strides")),
        };
        Ok(coordinates.with_origin(origin)?.into())
    }
}

/// The result that has these numbers. As in CuTe, a bare layout gives only the places that its
/// strides name, and if it has a single mode, a basis.
fn point(whole: &Coordinates, numbers: Vec<i64>) -> Value {
    let moves = |axis: &Chain| axis.inner().leaves().iter().any(|mode| mode.stride != 0);
    let all = whole.axes().zip(numbers).filter(|((_, axis), _)| whole.has_origin() || moves(axis));
    let used: Vec<_> = all.map(|((path, _), number)| (&path[..], number)).collect();
    let is_one_mode = whole.axes().all(|(_, axis)| axis.inner().leaves().len() == 1);
    match used[..] {
        [(path @ [_, ..], number)] if is_one_mode && !whole.has_origin() => {
            Value::Basis(Value::Int(number).into(), path.into())
        }
        _ => (&tuple_of(&used)).into(),
    }
}

impl Value {
    /// `self` at the place `path` of a tuple.
    pub(in crate::notation) fn at_path(self, path: &[i64]) -> Result<Value, Error> {
        let (step, inner) = match self.untyped()? {
            Value::Basis(step, inner) => (*step, inner),
            step @ (Value::Int(_) | Value::Unknown { .. } | Value::Type(_)) => (step, Path::new()),
            other => return Err(other.is_not("a number to put in a basis")),
        };
        let outer = path.iter().map(|&index| usize::try_from(index).unwrap_or(usize::MAX));
        match outer.chain(inner).collect::<Path>() {
            path if path.is_empty() => Ok(step),
            path if is_within_limit(&path) => Ok(Value::Basis(step.into(), path)),
            _ => Err(layout::Error::TooManyAxes.into()),
        }
    }

    pub(super) fn is_basis(&self) -> bool {
        matches!(self, Value::Basis(..) | Value::Point(_))
    }

    /// The coordinate that it stands for, if it is a number, a tuple or a basis.
    pub(in crate::notation) fn point(&self) -> Result<IntTuple, Error> {
        match self {
            Value::Basis(step, path) => Ok(tuple_of(&[(path, step.clone().int()?)])),
            Value::Point(point) => Ok(point.clone()),
            other => other.int_tuple(),
        }
    }
}

/// A product scales a basis, and a sum adds place by place.
pub(super) fn apply(operator: Operator, left: Value, right: Value) -> Result<Value, Error> {
    let overflow = || ErrorKind::Arithmetic(OVERFLOW);
    match (operator, left, right) {
        (Operator::Multiply, Value::Basis(step, path), factor)
        | (Operator::Multiply, factor, Value::Basis(step, path)) => {
            let product = step.int()?.checked_mul(factor.int()?).ok_or_else(overflow)?;
            Ok(Value::Basis(Value::Int(product).into(), path))
        }
        (Operator::Add, Value::Int(0), other) | (Operator::Add, other, Value::Int(0)) => Ok(other),
        (Operator::Add, left, right) => {
            let mut sums = places(&left.point()?);
            for (path, number) in places(&right.point()?) {
                let sum = sums.entry(path).or_default();
                *sum = sum.checked_add(number).ok_or_else(overflow)?;
            }
            let all: Vec<_> = sums.iter().map(|(path, &sum)| (&path[..], sum)).collect();
            // The tuple takes the place of a 0, and no other number can be added to one.
            if all.windows(2).any(|pair| pair[0].1 != 0 && pair[1].0.starts_with(pair[0].0)) {
                return Err(layout::Error::NumberAndTuple.into());
            }
            Ok(Value::Point(tuple_of(&all)))
        }
        _ => Err(ErrorKind::Unsupported(
            "a basis can only be multiplied by a number, or added to another",
        )
        .into()),
    }
}
