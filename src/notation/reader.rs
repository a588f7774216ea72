//! The way in: text and options to a layout.

use std::path::PathBuf;
use std::str::FromStr;

use super::builtins::LIBRARY;
use super::eval::{Dimensions, Evaluator, Settings};
use super::{Catalogue, Consulted, Context, Dtype, Error, Reading, SwizzleUnit, Value};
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
pub struct Reader(Settings);

/// The value of an expression.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// It displays as canonical text.
    pub value: Value,
    /// The working of each divide and product.
    pub steps: Vec<String>,
    /// What the user should know about how the text was read.
    pub notes: Vec<Message>,
    pub(crate) consulted: Consulted,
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
        Self(Settings { catalogue, ..self.0 })
    }

    /// Sets the extent of a class, or fills the `?` of a shape. Any other layout is cropped to it,
    /// or repeated.
    pub fn extent(mut self, extent: impl Into<Option<Vec<i64>>>) -> Self {
        self.0.dimensions.extent = extent.into();
        self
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

    /// Sets the byte address of offset 0, in place of any that the text prints.
    pub fn base(self, address: impl Into<Option<i64>>) -> Self {
        Self(Settings { base: address.into(), ..self.0 })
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

    /// Takes names from a C++, CUDA or Python file too.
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
        self.layouts([text]).map(|[reading]| reading)
    }

    /// Several layouts. The names that one text binds serve those after it.
    pub fn layouts<const N: usize>(&self, texts: [&str; N]) -> Result<[Reading; N], Error> {
        let mut context = self.context()?;
        let mut readings =
            texts.iter().map(|text| context.layout(text)).collect::<Result<Vec<_>, _>>()?;
        if let Some(last) = readings.last_mut() {
            (last.consulted, last.notes) = (context.consulted(), context.into_notes()?);
        }
        Ok(readings.try_into().expect("one reading a text"))
    }

    /// The value of any expression. Unlike a drawing, it refuses a composition that is no layout.
    pub fn evaluate(&self, text: &str) -> Result<Evaluation, Error> {
        let mut context = self.context()?;
        let (value, steps) = (context.value(text)?, context.steps().into());
        Ok(Evaluation {
            value,
            steps,
            consulted: context.consulted(),
            notes: context.into_notes()?,
        })
    }

    /// A layout with its accesses.
    pub fn kernel(
        &self,
        layout: Option<&str>,
        accesses: &[(crate::gpu::Direction, String)],
        warp: usize,
    ) -> Result<Kernel, Error> {
        let arch = crate::gpu::Arch::ALL.into_iter().find(|it| it.lanes() == warp).unwrap();
        let read = |reader: &Reader, stated: &mut Option<u32>| {
            let mut context = reader.context()?;
            let layout = layout.map(|text| context.layout(text));
            let accesses: Vec<_> =
                accesses.iter().map(|(way, text)| context.access(text, *way, arch)).collect();
            *stated = accesses.iter().flatten().find_map(crate::thread::Access::element_bits);
            let (layout, accesses) =
                (layout.transpose()?, accesses.into_iter().collect::<Result<_, _>>()?);
            if layout.is_none()
                && (self.0.dimensions.extent.is_some() || self.0.dimensions.stride.is_some())
            {
                return Err(Error::options(
                    "--extent and --stride describe a layout, and none was given; without one, lanes(…) gives byte addresses",
                ));
            }
            Ok(Kernel { layout, accesses, notes: context.into_notes()? })
        };
        let mut stated = None;
        let kernel = read(self, &mut stated);
        let has_width =
            kernel.as_ref().is_ok_and(|it| it.layout.iter().all(|it| it.element_bits.is_some()));
        if self.0.dtype.is_some() || has_width || stated.is_none() {
            return kernel;
        }
        let again = read(&self.clone().dtype(stated.map(Dtype::of_bits)), &mut None);
        if kernel.is_err() { again.or(kernel) } else { again }
    }

    /// Ways to keep the elements of a class apart. Each has been checked.
    pub fn remedies(&self, reading: &Reading) -> Vec<Remedy> {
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

/// What the texts of a layout and its accesses say.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The tile, if a text was given for it.
    pub layout: Option<Reading>,
    /// In the order given.
    pub accesses: Vec<crate::thread::Access>,
    /// What the user should know about how the texts were read.
    pub notes: Vec<Message>,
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
