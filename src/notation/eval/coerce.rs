//! Values as the operands that the algebra needs: shapes, layouts and tilers.

use super::{Dimensions, Evaluator, Reading, Scope, Value};
use crate::layout::{self, Chain, Layout, Tiler};
use crate::notation::{Error, formula};
use crate::thread::Arrangement;

impl Evaluator<'_> {
    /// `value` as a layout: a shape is compact, and a class takes the scope's dimensions.
    pub fn layout(&mut self, value: Value, scope: &Scope<'_>) -> Result<Reading, Error> {
        match value {
            Value::Layout(reading) => Ok(Reading { triton: None, ..*reading }),
            Value::Encoding(_) | Value::Tensor(_) => {
                Ok(Reading { triton: None, operands: Vec::new(), ..self.encoded(value)? })
            }
            Value::Threads(threads) => match &*threads {
                Arrangement::Operand(operand) => Ok(operand.chain().into()),
                _ => Err(Error::expected(
                    "a layout",
                    "a whole MMA or copy; pick an operand with .A, .B, .C, .S or .D",
                )),
            },
            Value::Formula(formula) if formula.variable(&|it| !it.is_axis).is_none() => {
                self.unknowns.extent.are_taken = true;
                let extent = self.settings.dimensions.extent.as_deref().unwrap_or_default();
                Ok(formula::layout(&formula, extent)?.into())
            }
            Value::Class(class) => self.complete(class, Dimensions::default(), scope),
            Value::Tuple(mut items) if items.len() == 1 && !is_shape(&items[0]) => {
                self.layout(items.remove(0), scope)
            }
            shape if is_shape(&shape) => {
                Ok(Chain::from(Layout::compact(&self.shape(&shape)?)?).into())
            }
            other => Err(other.is_not("a layout")),
        }
    }

    /// The same, with a class in its CuTe form.
    pub fn cute(&mut self, value: Value, scope: &Scope<'_>) -> Result<Reading, Error> {
        let reading = self.layout(value, scope)?;
        // Simplifying is far more work than the size of its result shows.
        self.spend(if reading.is_class() { 1 << 8 } else { 0 })?;
        Ok(reading.into_cute())
    }

    /// `value` as one `shape:stride`, which `operation` needs.
    pub fn plain(
        &mut self,
        value: Value,
        operation: &'static str,
        scope: &Scope<'_>,
    ) -> Result<Layout, Error> {
        let chain = self.cute(value, scope)?.chain;
        if !chain.outer().is_empty() || chain.is_cropped() {
            let reason = "it needs a single shape:stride, with no swizzle, offset or crop".into();
            return Err(layout::Error::refused(operation, &chain, reason).into());
        }
        Ok(chain.inner().clone())
    }

    /// A layout acts on the whole, and a tuple mode by mode.
    pub fn tiler(&mut self, value: Value, scope: &Scope<'_>) -> Result<Tiler, Error> {
        match value {
            Value::Underscore => Ok(Tiler::Keep),
            Value::Tuple(items) => items
                .into_iter()
                .map(|item| self.tiler(item, scope))
                .collect::<Result<_, _>>()
                .map(Tiler::ByMode),
            other => self.plain(other, "tiling", scope).map(Tiler::Whole),
        }
    }

    /// `layout(coordinate)`: an offset, or a slice if the coordinate leaves modes open.
    pub fn slice(
        &mut self,
        layout: Value,
        mut parts: Vec<Value>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        if is_shape(&layout) {
            return Err(layout.is_not("a function or a layout"));
        } else if let Value::Coordinates(whole) = layout {
            return self.by_axis(&whole, |this, axis| this.slice(axis, parts.clone(), scope));
        }
        if self.access.is_some() && parts.iter().any(|part| matches!(part, Value::Formula(_))) {
            let array = self.cute(layout, scope)?;
            return self.subscript(Some(array), &parts, scope);
        }
        let coordinate =
            if parts.len() == 1 { parts.remove(0) } else { Value::Tuple(parts) }.coordinate()?;
        let reading = self.cute(layout, scope)?;
        let chain = reading.chain.uncropped()?;
        let (open, offset) = chain.inner().slice(&coordinate)?;
        if coordinate.is_outside(chain.inner()) {
            self.note(format!(
                "a coordinate lies past the end of {}, which continues along its last mode",
                chain.inner()
            ));
        }
        match open {
            None => {
                self.settle_unit(&reading)?;
                Ok(Value::Int(chain.over_slice((None, offset))?.offset(&[0])?))
            }
            Some(open) if chain.outer().is_empty() && !reading.is_tensor => {
                if offset != 0 {
                    self.note(format!("the slice starts at offset {offset}, which CuTe leaves out of a layout's slice"));
                }
                Ok(reading.map(|_| Ok(open.into()))?.into())
            }
            Some(open) => Ok(reading.map(|_| chain.over_slice((Some(open), offset)))?.into()),
        }
    }
}

pub(in crate::notation) fn is_shape(value: &Value) -> bool {
    match value {
        Value::Tuple(items) => items.iter().all(is_shape),
        Value::Type(dtype) => dtype.is_integer(),
        other => matches!(other, Value::Int(_) | Value::Typed(_) | Value::Unknown { .. }),
    }
}
