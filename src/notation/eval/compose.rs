//! `A o B o C`: composition, pointers, and whether a swizzle acts on bytes or on elements.

use super::reading::is_ambiguous;
use super::{Evaluator, Pointer, Reading, Scope, SwizzleUnit, Value};
use crate::Setting;
use crate::layout::{self, Chain, Layout, Stage, Swizzle, Tiler};
use crate::message::message;
use crate::notation::Error;

impl Evaluator<'_> {
    /// `stages[0] o stages[1] o …`
    pub fn chain(&mut self, mut stages: Vec<Value>, scope: &Scope<'_>) -> Result<Value, Error> {
        let mut value = stages.pop().ok_or_else(|| Error::expected("a layout", "nothing"))?;
        // `A o 0 o B` is CuTe's composed layout, which stays a chain.
        let mut follows_offset = false;
        while let Some(stage) = stages.pop() {
            let stage = if matches!(stage.clone().unwrapped(), Value::Tuple(_))
                || matches!(value, Value::Coordinates(_))
            {
                stage
            } else {
                stage.unwrapped()
            };
            if let Some(result) = self.chain_of_coordinates(&stage, &value, scope)? {
                value = result;
                continue;
            }
            let is_offset = matches!(stage, Value::Int(_));
            value = match stage {
                Value::Int(constant) => {
                    self.inner(value, scope)?.map(|chain| chain.then(Stage::Offset(constant)))?
                }
                Value::Swizzle { swizzle, is_dsl } => self
                    .inner(value, scope)
                    .and_then(|inner| self.swizzled(inner, swizzle, is_dsl))?,
                Value::Pointer(mut pointer) => {
                    if let (None, Some(&Value::Swizzle { swizzle, .. })) =
                        (pointer.swizzle, stages.last())
                    {
                        pointer.swizzle = stages.pop().map(|_| swizzle);
                    }
                    self.inner(value, scope).and_then(|inner| self.pointed(inner, pointer))?
                }
                unknown @ Value::Unknown { .. } => return Err(unknown.is_not("a stage")),
                outer => self
                    .cute(outer, scope)
                    .and_then(|outer| self.compose(outer, value, follows_offset, scope))?,
            }
            .into();
            follows_offset = is_offset;
            self.spend(value.parts(0).unwrap_or(0))?;
        }
        Ok(value)
    }

    /// `outer o inner`, if either has basis strides or is an origin for those.
    fn chain_of_coordinates(
        &mut self,
        outer: &Value,
        inner: &Value,
        scope: &Scope<'_>,
    ) -> Result<Option<Value>, Error> {
        match (outer, inner) {
            (Value::Point(_), _) | (Value::Tuple(_) | Value::Int(_), Value::Coordinates(_)) => {
                let origin = self.known_part(outer).point()?;
                Self::moved(&origin, inner.clone())
            }
            (Value::Coordinates(whole), _) => {
                self.by_axis(whole, |this, axis| this.chain(vec![axis, inner.clone()], scope))
            }
            (_, Value::Coordinates(indices)) => {
                let outer = self.cute(outer.clone(), scope)?;
                Ok(outer
                    .map(|chain| chain.map_inner(|layout| indices.into_indices_of(layout)))?
                    .into())
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn inner(&mut self, value: Value, scope: &Scope<'_>) -> Result<Reading, Error> {
        if scope.source.is_built_in { self.layout(value, scope) } else { self.cute(value, scope) }
    }

    fn compose(
        &mut self,
        outer: Reading,
        inner: Value,
        as_chain: bool,
        scope: &Scope<'_>,
    ) -> Result<Reading, Error> {
        let inner = match inner {
            Value::Tuple(_) | Value::Underscore => {
                let tiler = self.tiler(inner, scope)?;
                return outer.map(|chain| chain.map_inner(|layout| layout.compose_by(&tiler)));
            }
            Value::Swizzle { swizzle, .. } => {
                let indices =
                    Chain::from(Layout::compact(&outer.chain.uncropped()?.inner().shape())?);
                indices.then(Stage::Swizzle(swizzle))?.into()
            }
            other => self.inner(other, scope)?,
        };
        let outer = Reading {
            element_bits: outer.element_bits.or(inner.element_bits),
            is_unit_open: outer.is_unit_open || inner.is_unit_open,
            ..outer
        };
        if !as_chain && inner.chain.outer().is_empty() && !inner.chain.is_cropped() {
            let tiler = Tiler::Whole(inner.chain.inner().clone());
            match outer.chain.map_inner(|layout| layout.compose_by(&tiler)) {
                Err(error @ (layout::Error::NotALayout { .. } | layout::Error::Undecided))
                    if !self.is_strict || self.definition_depth > 0 =>
                {
                    self.note(format!("{error}; it is kept as a chain, with its true offsets"));
                }
                composed => return outer.map(|_| composed),
            }
        }
        outer.map(|outer| inner.chain.into_indices_of(&outer))
    }

    fn swizzled(
        &mut self,
        mut inner: Reading,
        swizzle: Swizzle,
        is_dsl: bool,
    ) -> Result<Reading, Error> {
        let unit = self.settings.swizzle_unit.filter(|_| is_dsl);
        self.consulted.swizzle_unit |= is_dsl;
        if unit == Some(SwizzleUnit::Bytes) {
            return self.on_bytes(inner, swizzle);
        }
        inner.is_unit_open |=
            is_dsl && unit.is_none() && is_ambiguous(swizzle) && self.bits(&inner) != Some(8);
        inner.map(|chain| chain.then(Stage::Swizzle(swizzle)))
    }

    /// A swizzle that a pointer is placed before acts on elements, whatever its spelling.
    fn pointed(&mut self, inner: Reading, pointer: Pointer) -> Result<Reading, Error> {
        if let (Some(pointer), Some(layout)) = (pointer.bits, inner.element_bits)
            && pointer != layout
        {
            return Err(Error::options(format!(
                "the pointer is to elements of {pointer} bits, and the layout is of {layout} bits"
            )));
        }
        let element_bits = pointer.bits.or(inner.element_bits);
        let tensor = Reading {
            element_bits,
            address: pointer.address,
            space: pointer.space.or(inner.space),
            is_tensor: true,
            is_unit_open: false,
            ..inner
        };
        match pointer.swizzle {
            Some(_) if tensor.is_swizzle_on_pointer => Err(Error::options(
                "both the pointer and the layout bring a swizzle on bytes; give only one",
            )),
            Some(swizzle) => self.on_bytes(tensor, swizzle),
            None => Ok(tensor),
        }
    }

    fn bits(&mut self, reading: &Reading) -> Option<u32> {
        reading.element_bits.or_else(|| self.dtype_bits())
    }

    /// offset = (swizzle(base + bytes) − base) / element size, as stages on elements.
    fn on_bytes(&mut self, inner: Reading, swizzle: Swizzle) -> Result<Reading, Error> {
        if swizzle.bits() == 0 {
            return Ok(inner);
        }
        let bits = self.bits(&inner).ok_or_else(|| {
            Error::options(message!(
                "this swizzle acts on byte addresses, so it needs the element type: add ",
                Setting::Dtype.to("f16")
            ))
        })?;
        let Some(on_elements) = swizzle.in_units(8, bits) else {
            let reason = if bits.is_power_of_two() {
                "it would split them"
            } else {
                "their width is not a power of two"
            };
            return Err(Error::options(format!(
                "{swizzle} on bytes cannot act on elements of {bits} bits: {reason}"
            )));
        };
        self.consulted.base = true;
        let base = self.settings.base.or(inner.address).unwrap_or(0);
        let phase_bits = i128::from(base.rem_euclid(swizzle.period())) * 8;
        if phase_bits % i128::from(bits) != 0 {
            return Err(Error::options(format!(
                "the address {base:#x} is not a multiple of the size of a {bits}-bit element"
            )));
        }
        let phase = layout::in_range(phase_bits / i128::from(bits))?;
        Reading { is_swizzle_on_pointer: true, ..inner }.map(|chain| {
            chain.then_all([
                Stage::Offset(phase),
                Stage::Swizzle(on_elements),
                Stage::Offset(-phase),
            ])
        })
    }

    /// Deals with a DSL swizzle that could be meant for bytes or for elements: an error if the element
    /// type is known, since the two then differ, and otherwise a note.
    pub fn settle_unit(&mut self, reading: &Reading) -> Result<(), Error> {
        for swizzle in reading.open_swizzles() {
            let written = swizzle.named("S");
            let Some(bits) = self.bits(reading) else {
                self.note(message!(
                    "{written} is taken as written, on element offsets, though in the DSL it nearly always acts on byte addresses; for that, add ",
                    Setting::Dtype, " and ", Setting::SwizzleUnit.to("bytes")
                ));
                continue;
            };
            let on_bytes = swizzle
                .in_units(8, bits)
                .map_or("not possible".into(), |swizzle| format!("{swizzle} on elements"));
            return Err(Error::options(message!(
                "the text does not say whether {written} acts on byte addresses or element offsets. For {bits}-bit elements, ",
                Setting::SwizzleUnit.to("bytes"),
                " (nearly always meant) makes it {on_bytes}, and ",
                Setting::SwizzleUnit.to("elements"),
                " makes it {swizzle}"
            )));
        }
        Ok(())
    }
}
