//! The way in: text and options to a layout.

use std::str::FromStr;

use super::eval::{Dimensions, Evaluator, Scope};
use super::parser::Parser;
use super::source::Source;
use super::value::Reading;
use super::{Catalogue, Error, ErrorKind};
use crate::layout::Chain;
use crate::text::MAX_BYTES;

/// Reads layouts from text.
///
/// ```
/// let tile = tilescope::Reader::new().extent(vec![4, 3]).stride(vec![8]).layout("RowMajor")?;
/// assert_eq!(tile.chain.to_string(), "(4,3):(8,1)");
/// # Ok::<(), tilescope::notation::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    catalogue: Catalogue,
    dimensions: Dimensions,
}

/// A change that would give each element of a class its own slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The same extent, with this stride.
    Stride(Vec<i64>),
    /// This extent, packed.
    Extent(Vec<i64>),
}

impl Reader {
    /// A reader that knows the built-in layouts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes named layouts from `catalogue`.
    pub fn catalogue(self, catalogue: Catalogue) -> Self {
        Self { catalogue, ..self }
    }

    /// Sets the extent of a class, or crops any other layout.
    pub fn extent(mut self, extent: impl Into<Option<Vec<i64>>>) -> Self {
        self.dimensions.extent = extent.into();
        self
    }

    /// Sets the stride of a class, which is otherwise packed.
    pub fn stride(mut self, stride: impl Into<Option<Vec<i64>>>) -> Self {
        self.dimensions.stride = stride.into();
        self
    }

    /// The layout that `text` describes.
    pub fn layout(&self, text: &str) -> Result<Reading, Error> {
        if text.len() > MAX_BYTES {
            return Err(ErrorKind::Limit("the text is over the limit of 1 MiB").into());
        }
        let source = Source::expression(text);
        let expr = Parser::new(&source, source.whole()).whole_expression()?;
        let scope = Scope {
            source: &source,
            names: Default::default(),
            dimensions: self.dimensions.clone(),
        };
        Evaluator::new(&self.catalogue).eval_as(&expr, &scope, |evaluator, value| {
            let mut reading = evaluator.layout(value, &scope)?;
            let [used_extent, used_stride] = evaluator.used;
            if self.dimensions.stride.is_some() && !used_stride {
                return Err(Error::arguments(
                    "this layout",
                    "has its strides in its text, so --stride does not apply",
                ));
            }
            if let Some(extent) = self.dimensions.extent.as_ref().filter(|_| !used_extent) {
                let misfit = |error| Error::arguments("--extent", format!("does not fit: {error}"));
                reading.chain = reading.chain.crop(extent).map_err(misfit)?;
            }
            Ok(reading)
        })
    }

    /// Ways to keep the elements of a class apart. Each has been checked.
    pub fn remedies(&self, reading: &Reading) -> Vec<Remedy> {
        let Some(instance) = &reading.instance else { return Vec::new() };
        // The stride that the class has at these dimensions, if its elements then lie apart.
        let apart = |extent: &[i64], stride: Option<Vec<i64>>| {
            let dimensions = Dimensions { extent: Some(extent.into()), stride };
            let tried =
                Evaluator::new(&self.catalogue).build(instance.class.clone(), &dimensions).ok()?;
            tried.instance.filter(|_| tried.chain.strides_nest()).map(|instance| instance.stride)
        };
        let extent = reading.chain.extent();
        if let Some(packed) = apart(extent, None) {
            return vec![Remedy::Stride(packed)];
        }
        let Some(whole_stride) = apart(&instance.whole_extent, None) else { return Vec::new() };
        let stride = apart(extent, Some(whole_stride)).map(Remedy::Stride);
        stride.into_iter().chain([Remedy::Extent(instance.whole_extent.clone())]).collect()
    }
}

impl FromStr for Chain {
    type Err = Error;

    /// Law: a chain's text reads back with the same extent and offsets.
    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Reader::new().layout(text)?.chain)
    }
}
