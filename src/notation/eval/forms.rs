//! The value of each form of expression.

use super::{Evaluator, Pointer, Reading, Scope, Value};
use crate::Setting;
use crate::gpu::Space;
use crate::layout::{Chain, IntTuple, Layout};
use crate::message::message;
use crate::notation::syntax::{Expr, Form, IntType, Integer, Part};
use crate::notation::{Error, MAX_PARTS};

impl Evaluator<'_> {
    pub(super) fn form(&mut self, form: &Form, scope: &Scope<'_>) -> Result<Value, Error> {
        match form {
            Form::Int(number) => Ok((*number).into()),
            Form::Static(number) => Ok(Value::Int(*number)),
            Form::Word(word) => Ok(Value::Word(word.clone().into())),
            Form::Unknown { multiple } => Ok(Value::Unknown { multiple: *multiple }),
            Form::Name(name) => self.name(name, None, scope),
            Form::Member(owner, name) => self.member(owner, name, None, scope),
            Form::Tuple(items) => self.each(items, scope).map(Value::Tuple),
            Form::Group { item, is_tuple: true } => {
                self.each(std::slice::from_ref(item), scope).map(Value::Tuple)
            }
            Form::Group { item, .. } => self.typed(item, scope),
            Form::Call(callee, arguments) => self.call(callee, arguments, scope),
            Form::Construct(declared, items) => self.construct(declared, items, scope),
            Form::Index(owner, indices) => self.index(owner, indices, scope),
            Form::Slice(_) | Form::Spread(_) => {
                Err(Error::expected("a value", "a `:` or a `*` that has no tuple"))
            }
            Form::Unpacked(whole, parts) => {
                parts.iter().try_fold(self.typed(whole, scope)?, unpacked)
            }
            Form::Pointer { element, address, space } => {
                self.pointer(element, *address, *space, scope)
            }
            Form::Array(element, sizes, space) => self.array(element, sizes, *space, scope),
            Form::Basis(step, index) => self.eval(step, scope)?.at_path(&[*index]),
            Form::Address(_) => Err(Error::expected("a value", "an address")),
            Form::Cast(parts) => self.cast(&parts[0], &parts[1], scope),
            Form::Prefixed(prefix, operand) => self.prefixed(*prefix, operand, scope),
            Form::Arithmetic(first, rest) => self.arithmetic(first, rest, scope),
            Form::Conditional(parts) => self.conditional(parts, scope),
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
            Form::Unreadable(error) => Err(error.clone()),
        }
    }

    /// `Type{}` is the type's own value, and `int{8}` is 8.
    fn construct(
        &mut self,
        declared: &Expr,
        items: &[Expr],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        match (self.typed(declared, scope)?, items) {
            (value, []) => Ok(value),
            (Value::Type(dtype), [item]) if dtype.is_integer() => {
                self.operand(item, scope)?.stored_as(&dtype)
            }
            _ => Err(Error::expected(
                "`{}`",
                "values in the braces; use make_shape(…) or make_layout(…) for those",
            )),
        }
    }

    /// `(to) value`. Of a pointer only the type matters.
    pub fn cast(&mut self, to: &Expr, value: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        let to = self.eval(to, scope)?;
        if let Some(access) = self.as_vectors(&to, value, scope)? {
            return Ok(access);
        }
        match to {
            pointer @ Value::Pointer(_) => Ok(pointer),
            Value::Type(dtype) => self.operand(value, scope)?.stored_as(&dtype),
            other => Err(other.is_not("an integer type or a pointer")),
        }
    }

    /// An item or a slice of a tuple, pycute's mode of a layout, or the DSL's `tensor[None, 2]`.
    fn index(&mut self, owner: &Expr, indices: &[Expr], scope: &Scope<'_>) -> Result<Value, Error> {
        if let Some(access) = self.subscripted(owner, indices, scope)? {
            return Ok(access);
        }
        let owner = self.typed(owner, scope)?;
        // `reinterpret_cast<float4*>(&tile[i])[0]`
        if let (Value::Access(_), [Expr { form: Form::Int(Integer { bits: 0, .. }), .. }]) =
            (&owner, indices)
        {
            return Ok(owner);
        } else if let [Expr { form: Form::Slice(ends), .. }] = indices {
            let mut end =
                |index: usize| ends[index].as_ref().map(|end| self.int(end, scope)).transpose();
            return sliced(owner.items()?, [end(0)?, end(1)?], end(2)?.unwrap_or(1));
        }
        let indices = self.each(indices, scope)?;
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
            Value::Word(word) if word == "void" => Pointer::default(),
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
        let size = |size| self.eval_as(size, scope, |this, size| this.shape(&size.unwrapped()));
        let mut reading = Reading::from(Chain::from(Layout::row_major(
            &sizes.iter().map(size).collect::<Result<_, _>>()?,
        )?));
        reading.space = space;
        // The offsets do not depend on the type, so one that is not known need not stop anything.
        match self.eval(element, scope) {
            // An element of a C array takes whole bytes, however few bits its type uses.
            Ok(Value::Type(dtype)) => reading.element_bits = Some(dtype.bits().next_multiple_of(8)),
            Err(error) if error.is_limit() => return Err(error),
            _ if self.dtype_bits().is_some() => {}
            _ => {
                let name = scope.source.slice(element.span);
                self.note(message!(
                    "the type `{name:.40}` is unknown; ",
                    Setting::Dtype,
                    " gives its width"
                ));
            }
        }
        Ok(reading.into())
    }

    fn strided(&mut self, shape: &Expr, stride: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        // A printout marks its static integers, so if it marks any, the rest are not.
        let is_marked = [shape, stride].into_iter().any(has_static);
        let (sizes, steps) =
            (self.side(shape, is_marked, scope)?, self.side(stride, is_marked, scope)?);
        let shape = self.shape(&sizes).map_err(|error| error.at(scope.source, shape.span))?;
        if let Some(coordinates) = self.with_stride(shape.clone(), &steps)? {
            return Ok(coordinates);
        }
        let stride = self.stride(&steps).map_err(|error| error.at(scope.source, stride.span))?;
        let stride = unwrap_doubled(&shape, stride);
        Ok(Reading::strided(Layout::new(shape, stride)?, &steps).into())
    }

    /// One side of `shape:stride`, in which all brackets make tuples.
    fn side(&mut self, side: &Expr, is_marked: bool, scope: &Scope<'_>) -> Result<Value, Error> {
        let items = match &side.form {
            Form::Int(number) if is_marked => {
                return Ok(Integer { of: Some(IntType::Long), ..*number }.into());
            }
            Form::Group { item, .. } => std::slice::from_ref(&**item),
            Form::Tuple(items)
                if !items.iter().any(|item| matches!(item.form, Form::Spread(_))) =>
            {
                items
            }
            _ => return self.eval(side, scope),
        };
        let items = items.iter().map(|item| self.side(item, is_marked, scope));
        items.collect::<Result<_, _>>().map(Value::Tuple)?.bounded()
    }
}

fn has_static(side: &Expr) -> bool {
    match &side.form {
        Form::Group { item, .. } => has_static(item),
        Form::Tuple(items) => items.iter().any(has_static),
        other => matches!(other, Form::Static(_)),
    }
}

fn unpacked(whole: Value, &Part { index, len, takes_more }: &Part) -> Result<Value, Error> {
    match whole {
        Value::Tuple(mut items) if items.len() == len || takes_more && items.len() > len => {
            Ok(items.swap_remove(index.rem_euclid(items.len() as i64) as usize))
        }
        other => Err(other.is_not(&format!("{len} values"))),
    }
}

/// Python's `items[first:end:step]`.
fn sliced(items: Vec<Value>, ends: [Option<i64>; 2], step: i64) -> Result<Value, Error> {
    let len = items.len() as i64;
    let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let [first, end] =
        ends.map(|end| end.map(|end| if end < 0 { end + len } else { end }.clamp(low, high)));
    let indices: Vec<_> = match step {
        0 => return Err(Error::expected("a step other than 0", "0")),
        1.. => (first.unwrap_or(low)..end.unwrap_or(high)).collect(),
        _ => (end.unwrap_or(low) + 1..=first.unwrap_or(high)).rev().collect(),
    };
    let indices = indices.into_iter().step_by(step.unsigned_abs() as usize);
    Ok(Value::Tuple(indices.map(|index| items[index as usize].clone()).collect()))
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
