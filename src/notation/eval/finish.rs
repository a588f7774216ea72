//! A text's value as a layout, with the settings applied.

use super::{Evaluator, Reading, Scope, Value};
use crate::Setting;
use crate::layout::{self, Chain, IntTuple, Layout};
use crate::message::message;
use crate::notation::{Dtype, Error};

impl Evaluator<'_> {
    /// The same as [`finish`](Self::finish), for what may also have basis strides.
    pub fn finish_any(&mut self, value: Value, scope: &Scope<'_>) -> Result<Reading, Error> {
        let Value::Coordinates(coordinates) = value else { return self.finish(value, scope) };
        self.check_filled()?;
        if self.settings.dimensions.extent.is_some() && !self.unknowns.extent.are_used() {
            return Err(Error::options(message!(
                Setting::Extent,
                " does not apply to a layout with basis strides; ",
                Setting::Window,
                " picks a part, and ",
                Setting::Bound,
                " marks the coordinates outside a tensor"
            )));
        }
        let indices = Chain::from(Layout::compact(&coordinates.outline()?.shape())?);
        Ok(Reading { coordinates: Some(coordinates), ..indices.into() })
    }

    pub fn finish(&mut self, value: Value, scope: &Scope<'_>) -> Result<Reading, Error> {
        let mut reading = match value.clone().unwrapped() {
            Value::Threads(_)
                if self.settings.dimensions.extent.is_some()
                    && !self.unknowns.extent.are_used() =>
            {
                return Err(Error::options(message!(
                    "an MMA or a copy has its own tile, so ",
                    Setting::Extent,
                    " does not apply; ",
                    Setting::Window,
                    " picks a part"
                )));
            }
            Value::Threads(threads) => {
                let operands = threads.operands(self.dtype_bits())?;
                if let Some(bits) = self.settings.dtype.as_ref().map(Dtype::bits)
                    && operands.iter().all(|it| it.element_bits.is_some_and(|own| own != bits))
                {
                    return Err(Error::options(message!(
                        Setting::Dtype,
                        " gives {bits} bits, and no operand here has elements of that width"
                    )));
                }
                let last = operands[operands.len() - 1].chain();
                Reading { operands, ..last.into() }
            }
            value @ (Value::Encoding(_) | Value::Tensor(_)) => self.whole_encoded(value)?,
            _ => self.layout(value, scope)?,
        };
        self.check_filled()?;
        let extent = &self.settings.dimensions.extent;
        if let Some(extent) = extent.as_ref().filter(|_| !self.unknowns.extent.are_used()) {
            reading.tiling.take_if(|_| {
                extent.len() > reading.chain.rank()
                    || extent.iter().zip(reading.chain.extent()).any(|(wanted, size)| wanted > size)
            });
            let misfit = |error| {
                Error::options(message!(Setting::Extent, " does not fit this layout: {error}"))
            };
            reading.chain =
                fitted(reading.chain, extent, reading.instance.is_some()).map_err(misfit)?;
        }
        if let (Some(dtype), Some(stated)) = (&self.settings.dtype, reading.element_bits)
            && dtype.bits() != stated
        {
            let bits = dtype.bits();
            return Err(Error::options(message!(
                "the layout is of {stated}-bit elements, but ",
                Setting::Dtype,
                " gives {bits} bits"
            )));
        }
        self.consulted.dtype |= reading.element_bits.is_some();
        reading.element_bits =
            reading.element_bits.or(self.settings.dtype.as_ref().map(Dtype::bits));
        reading.address = self.settings.base.or(reading.address);
        self.settle_unit(&reading)?;
        Ok(reading)
    }
}

/// `chain` cropped to `extent`, after being repeated along any axis that is too short.
fn fitted(chain: Chain, extent: &[i64], is_class: bool) -> Result<Chain, layout::Error> {
    let sizes = chain.extent().iter().chain(std::iter::repeat(&1));
    let is_short =
        extent.len() > chain.rank() || sizes.zip(extent).any(|(size, wanted)| size < wanted);
    if !is_short || is_class || chain.is_cropped() {
        return chain.crop(extent);
    }
    chain.map_inner(|inner| inner.tile_to_shape(&IntTuple::from(extent), None))?.crop(extent)
}
