//! Triton's encodings and types as layouts.

use std::sync::Arc;

use super::{Evaluator, Reading, Value};
use crate::Setting;
use crate::gpu::{Space, tensor_memory};
use crate::layout::{Input, IntTuple};
use crate::message::message;
use crate::notation::Error;
use crate::triton::{Encoding, Tensor};

impl Evaluator<'_> {
    /// A type as it is, or an encoding on the extent. The reading still says where it came from.
    pub fn encoded(&mut self, value: Value) -> Result<Reading, Error> {
        let tensor = match value {
            Value::Encoding(encoding) => Arc::new(self.on_extent(&encoding)?),
            Value::Tensor(tensor) => tensor,
            other => return Err(other.is_not("a Triton layout")),
        };
        let mut reading = Reading::from(tensor.chain()?);
        reading.operands.extend(tensor.operand()?);
        if reading.operands.is_empty() {
            (reading.space, reading.element_bits) =
                (Some(tensor.encoding.space()), tensor.element_bits);
            self.note_part(&tensor, reading.chain.extent())?;
        }
        Ok(Reading { triton: Some(tensor), ..reading })
    }

    /// The same as the whole answer, whose shape and type the settings must then agree with.
    pub(super) fn whole_encoded(&mut self, value: Value) -> Result<Reading, Error> {
        let reading = self.encoded(value)?;
        let Some(tensor) = &reading.triton else { return Ok(reading) };
        let extent = &self.settings.dimensions.extent;
        if extent.as_ref().is_some_and(|extent| *extent != tensor.shape) {
            let shape = IntTuple::from(&tensor.shape[..]);
            return Err(Error::options(message!(
                "this type has its own shape, {shape}, so ",
                Setting::Extent,
                " does not apply; ",
                Setting::Window,
                " picks a part"
            )));
        }
        self.unknowns.extent.are_taken |= extent.is_some();
        match tensor.element_bits.zip(self.dtype_bits()) {
            Some((stated, bits)) if stated != bits => Err(Error::options(message!(
                "the layout is of {stated}-bit elements, but ",
                Setting::Dtype,
                " gives {bits} bits"
            ))),
            _ => Ok(reading),
        }
    }

    /// An encoding as a tensor with the shape of the tile that is accessed. Anything else stays as it is.
    pub fn on_tile(&mut self, value: Value, is_transposed: bool) -> Result<Value, Error> {
        let encoding = match value.unwrapped() {
            Value::Encoding(encoding) => encoding,
            other => return Ok(other),
        };
        let tensor = match self.access.as_ref().and_then(|it| it.tile.as_ref()) {
            Some(tile) => {
                let own = tile.triton.as_ref().map(|tensor| &tensor.shape[..]);
                let mut shape = own.unwrap_or(tile.chain.extent()).to_vec();
                if is_transposed && shape.len() > 1 {
                    shape.swap(0, 1);
                }
                Tensor::new((*encoding).clone(), &shape, None)?
            }
            None => self.on_extent(&encoding)?,
        };
        Ok(Value::Tensor(tensor.into()))
    }

    fn on_extent(&mut self, encoding: &Encoding) -> Result<Tensor, Error> {
        let extent = self.settings.dimensions.extent.as_deref();
        let shape = extent.or(self.settings.shape.as_deref()).or(encoding.own_shape()).ok_or_else(
            || {
                let example = Setting::Extent.to_list(&vec![64; encoding.rank()]);
                Error::options(message!("this layout depends on the tensor's shape: add ", example))
            },
        )?;
        self.unknowns.extent.are_taken |= extent.is_some();
        let bits = match (self.dtype_bits(), encoding) {
            (None, &Encoding::Nvmma { element_bits, .. }) => Some(element_bits as u32),
            (
                None,
                Encoding::Scales { .. } | Encoding::TensorMemory { is_fp4_padded: true, .. },
            ) => Some(8),
            (None, &Encoding::TensorMemory { col_stride: Some(stride), .. }) => {
                let bits = (tensor_memory::COLUMN_BITS / stride) as u32;
                self.note(message!("the elements are taken to be {bits} bits wide, one to a column; for another type, add ", Setting::Dtype));
                Some(bits)
            }
            (given, _) => given,
        };
        Ok(Tensor::new(encoding.clone(), shape, bits)?)
    }

    /// Says so if a chain of this extent is less than all that the type stands for.
    fn note_part(&mut self, tensor: &Tensor, extent: &[i64]) -> Result<(), Error> {
        let [shown, whole] = [extent, tensor.bases.shape()].map(IntTuple::from);
        if let Some(count @ 2..) = tensor.buffers {
            let mut note = format!("this is the first of {count} buffers");
            if tensor.encoding.space() == Space::Shared {
                let size = 1 << tensor.bases.of(Input::Offset).len();
                note += &format!("; the second starts at offset {}", tensor.padded_offset(size)?);
            }
            self.note(note);
        }
        if tensor.shape != tensor.bases.shape() {
            self.note(format!("the type does not say where in its allocation of {whole} this part lies, so it is taken to start at the origin"));
        }
        if matches!(tensor.encoding, Encoding::Scales { .. }) {
            self.note("each run of 32 lanes holds a copy of these scales, and this is the first");
        }
        if extent != tensor.shape {
            self.note(format!("each CTA has a memory of its own, and this is the first one's part, {shown} of {whole}"));
        }
        Ok(())
    }
}
