//! The way in: text and options to a layout.

use std::path::PathBuf;
use std::str::FromStr;

use super::builtins::LIBRARY;
use super::eval::{Dimensions, Evaluator, Settings};
use super::{Catalogue, Context, Dtype, Error, Reading, SwizzleUnit, Value};
use crate::Message;
use crate::layout::{Chain, Layout};

/// Reads layouts from text.
///
/// ```
/// use tilescope::Reader;
///
/// let tile = Reader::new().extent(vec![4, 3]).stride(vec![8]).layout("RowMajor")?;
/// assert_eq!(tile.to_string(), "(4,3):(8,1)");
/// let tile = Reader::new().define("kK", "32").layout("Layout<Shape<_8, Int<kK>>>{}")?;
/// assert_eq!(tile.to_string(), "(8,32):(1,8)");
/// # Ok::<(), tilescope::notation::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader(pub(crate) Settings);

/// The value of an expression.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// It displays as canonical text.
    pub value: Value,
    /// The working of each divide and product.
    pub steps: Vec<String>,
    /// What the user should know about how the text was read.
    pub notes: Vec<Message>,
}

/// A change that would give each element of a class its own slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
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
        Self(Settings { catalogue, ..self.0 })
    }

    /// Sets the extent of a class, or fills the `?` of a shape. Any other layout is cropped to it,
    /// or repeated.
    pub fn extent(mut self, extent: impl Into<Option<Vec<i64>>>) -> Self {
        self.0.dimensions.extent = extent.into();
        self
    }

    /// Sets the shape of any Triton or Gluon layout that comes without one. Unlike an
    /// [`extent`](Self::extent), it leaves every other layout as it is.
    pub fn shape(self, shape: impl Into<Option<Vec<i64>>>) -> Self {
        Self(Settings { shape: shape.into(), ..self.0 })
    }

    /// Sets the stride of a class, which is otherwise packed, or fills the `?` of a stride.
    pub fn stride(mut self, stride: impl Into<Option<Vec<i64>>>) -> Self {
        self.0.dimensions.stride = stride.into();
        self
    }

    /// Sets the element type. A text that states another width is an error.
    pub fn dtype(self, dtype: impl Into<Option<Dtype>>) -> Self {
        Self(Settings { dtype: dtype.into(), ..self.0 })
    }

    /// Says what a swizzle in the DSL's spelling acts on.
    pub fn swizzle_unit(self, unit: impl Into<Option<SwizzleUnit>>) -> Self {
        Self(Settings { swizzle_unit: unit.into(), ..self.0 })
    }

    /// Sets the byte address of offset 0, in place of any that the text prints. Only its low bits matter.
    pub fn base(self, address: impl Into<Option<i64>>) -> Self {
        Self(Settings { base: address.into().map(|address| address.rem_euclid(1 << 56)), ..self.0 })
    }

    /// Sets the threads of a block along x, y and z, for accesses that use `threadIdx`.
    pub fn block(self, threads: impl Into<Option<[u16; 3]>>) -> Self {
        Self(Settings {
            block: threads.into().map(|all| all.map(|size| size.max(1).into())),
            ..self.0
        })
    }

    /// Gives the constant or macro `name` the value of `text`, in place of any that a text gives it.
    pub fn define(mut self, name: &str, text: &str) -> Self {
        self.0.defines.push((name.trim().replace('.', "::"), Some(text.into())));
        self
    }

    /// Says that the macro `name` is not set. Otherwise one that nothing sets is unknown.
    pub fn undefine(mut self, name: &str) -> Self {
        self.0.defines.push((name.trim().into(), None));
        self
    }

    /// Takes names from a C++, CUDA, Python or TTGIR file too.
    pub fn source(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.sources.push(file.into());
        self
    }

    /// A place to read several texts that share their names. The source files are read here.
    pub fn context(&self) -> Result<Context<'_>, Error> {
        Context::new(&self.0)
    }

    /// The layout that `text` describes.
    pub fn layout(&self, text: &str) -> Result<Reading, Error> {
        let mut context = self.context()?;
        let reading = context.layout(text)?;
        Ok(Reading { notes: context.into_notes()?, ..reading })
    }

    /// The value of any expression. Unlike a drawing, it refuses a composition that is no layout.
    pub fn evaluate(&self, text: &str) -> Result<Evaluation, Error> {
        let mut context = self.context()?;
        let (value, steps) = (context.value(text)?, context.steps().into());
        Ok(Evaluation { value, steps, notes: context.into_notes()? })
    }

    /// Ways to keep the elements of a class apart. Each has been checked.
    pub(crate) fn remedies(&self, reading: &Reading) -> Vec<Remedy> {
        let Some(instance) = &reading.instance else { return Vec::new() };
        // The stride that the class has at these dimensions, if its elements then lie apart.
        let apart = |extent: &[i64], stride: Option<Vec<i64>>| {
            let dimensions = Dimensions { extent: Some(extent.into()), stride };
            let tried = Evaluator::new(&self.0, &LIBRARY)
                .build(instance.class.clone(), &dimensions)
                .ok()?;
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

impl FromStr for Layout {
    type Err = Error;

    /// Law: a layout's text reads back as that layout. One with a swizzle is a [`Chain`].
    fn from_str(text: &str) -> Result<Self, Error> {
        match Reader::new().layout(text)?.into_cute().chain {
            chain if chain.outer().is_empty() && !chain.is_cropped() => Ok(chain.inner().clone()),
            chain => Err(Error::expected(
                "a single shape:stride",
                format!("`{chain}`, which only a Chain can hold"),
            )),
        }
    }
}
