//! The way in: text and options to a layout.

use std::str::FromStr;

use super::eval::{Dimensions, Evaluator, Names, Scope};
use super::parse::syntax::{Form, Statement};
use super::source::Source;
use super::value::Value;
use super::{Catalogue, Consulted, Dtype, Error, ErrorKind, Reading, parse};
use crate::layout::{self, Chain, IntTuple};
use crate::spelling::nearest;
use crate::text::MAX_BYTES;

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
pub struct Reader {
    pub(super) catalogue: Catalogue,
    pub(super) dimensions: Dimensions,
    pub(super) dtype: Option<Dtype>,
    pub(super) swizzle_unit: Option<SwizzleUnit>,
    pub(super) base: Option<i64>,
    /// The lanes that `lanes(…)` runs over, if not 32.
    pub(super) warp: Option<usize>,
    pub(super) defines: Vec<(String, String)>,
}

/// What a swizzle in the DSL's spelling acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwizzleUnit {
    /// Byte addresses.
    Bytes,
    /// Element offsets.
    Elements,
}

/// The value of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// In canonical notation.
    pub value: String,
    /// The working of each divide and product.
    pub steps: Vec<String>,
    /// What the user should know about how the text was read.
    pub notes: Vec<crate::Message>,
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
        Self { catalogue, ..self }
    }

    /// Sets the extent of a class, or fills the `?` of a shape. Any other layout is cropped to it,
    /// or repeated.
    pub fn extent(mut self, extent: impl Into<Option<Vec<i64>>>) -> Self {
        self.dimensions.extent = extent.into();
        self
    }

    /// Sets the stride of a class, which is otherwise packed, or fills the `?` of a stride.
    pub fn stride(mut self, stride: impl Into<Option<Vec<i64>>>) -> Self {
        self.dimensions.stride = stride.into();
        self
    }

    /// Sets the element type. A text that states another width is an error.
    pub fn dtype(self, dtype: impl Into<Option<Dtype>>) -> Self {
        Self { dtype: dtype.into(), ..self }
    }

    /// Says what a swizzle in the DSL's spelling acts on.
    pub fn swizzle_unit(self, unit: impl Into<Option<SwizzleUnit>>) -> Self {
        Self { swizzle_unit: unit.into(), ..self }
    }

    /// Sets the byte address of offset 0, in place of any that the text prints.
    pub fn base(self, address: impl Into<Option<i64>>) -> Self {
        Self { base: address.into(), ..self }
    }

    /// Binds `name` to the value of `text`, in place of any binding in the layout's own text.
    pub fn define(mut self, name: &str, text: &str) -> Self {
        self.defines.push((name.trim().replace('.', "::"), text.into()));
        self
    }

    /// The layout that `text` describes.
    pub fn layout(&self, text: &str) -> Result<Reading, Error> {
        self.layouts([text]).map(|[reading]| reading)
    }

    /// Several layouts. The names that one text binds serve those after it.
    pub fn layouts<const N: usize>(&self, texts: [&str; N]) -> Result<[Reading; N], Error> {
        let (mut evaluator, mut names, mut used_stride) = (self.evaluator()?, Names::new(), false);
        let mut readings = Vec::new();
        for text in texts {
            (evaluator.used, evaluator.filled) = ([false; 2], [0; 2]);
            let mut reading = evaluator
                .read(text, &mut names, |this, value, _, scope| this.finish(value, scope))?;
            used_stride |= evaluator.used[1] || evaluator.filled[1] > 0;
            reading.notes = std::mem::take(&mut evaluator.notes);
            readings.push(reading);
        }
        evaluator.check_options(used_stride, &names)?;
        if let Some(last) = readings.last_mut() {
            last.consulted = evaluator.consulted;
            last.notes.append(&mut evaluator.notes);
        }
        Ok(readings.try_into().expect("one reading a text"))
    }

    /// The value of any expression. Unlike a drawing, it refuses a composition that is no layout.
    pub fn evaluate(&self, text: &str) -> Result<Evaluation, Error> {
        let mut evaluator = self.evaluator()?;
        (evaluator.is_strict, evaluator.steps) = (true, Some(Vec::new()));
        let mut names = Names::new();
        let value = evaluator.read(text, &mut names, |this, value, form, scope| {
            let is_bare_shape = matches!(form, Form::Tuple(_) | Form::Group(_))
                && super::operands::is_shape(&value);
            if is_bare_shape || matches!(value, Value::Layout(_) | Value::Class(_)) {
                return Ok(this.finish(value, scope)?.into_cute().to_string());
            } else if self.dimensions.extent.is_some() && !this.used[0] && this.filled[0] == 0 {
                return Err(Error::options(
                    "--extent crops or repeats the result, and this one is not a layout; write tile_to_shape(…) or crop(…) round the layout that you mean",
                ));
            }
            this.check_filled()?;
            Ok(value.to_string())
        })?;
        evaluator.check_options(evaluator.used[1] || evaluator.filled[1] > 0, &names)?;
        let Evaluator { steps, notes, consulted, .. } = evaluator;
        Ok(Evaluation { value, steps: steps.unwrap_or_default(), notes, consulted })
    }

    pub(super) fn evaluator(&self) -> Result<Evaluator<'_>, Error> {
        let mut evaluator = Evaluator::new(self);
        for (name, text) in &self.defines {
            let value = evaluator.read(text, &mut Names::new(), |_, value, _, _| Ok(value));
            let value = value.map_err(|error| error.within(format!("--define={name}")))?;
            evaluator.defines.insert(name.clone(), value);
        }
        Ok(evaluator)
    }

    /// Ways to keep the elements of a class apart. Each has been checked.
    pub fn remedies(&self, reading: &Reading) -> Vec<Remedy> {
        let Some(instance) = &reading.instance else { return Vec::new() };
        // The stride that the class has at these dimensions, if its elements then lie apart.
        let apart = |extent: &[i64], stride: Option<Vec<i64>>| {
            let dimensions = Dimensions { extent: Some(extent.into()), stride };
            let tried = Evaluator::new(self).build(instance.class.clone(), &dimensions).ok()?;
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

impl Evaluator<'_> {
    /// Runs the statements of `text`, and converts the value of the last.
    pub(super) fn read<T>(
        &mut self,
        text: &str,
        names: &mut Names,
        convert: impl FnOnce(&mut Self, Value, &Form, &Scope<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if text.len() > MAX_BYTES {
            return Err(ErrorKind::Limit("the text is over the limit of 1 MiB").into());
        }
        let source = Source::expression(&parse::tidy(text));
        let is_bound = |name: &str| names.contains_key(name) || self.defines.has(name);
        let statements = parse::program(&source, &is_bound)?;
        let mut scope = Scope {
            source: &source,
            names: std::mem::take(names),
            dimensions: self.reader.dimensions.clone(),
        };
        let mut last = Ok(Value::Underscore);
        for statement in &statements {
            last = self.bind(statement, &mut scope);
            // A limit is not one statement's fault, and would only be met again.
            if let Some(error) =
                last.as_ref().err().filter(|error| matches!(error.kind(), ErrorKind::Limit(_)))
            {
                return Err(error.clone());
            }
            self.spend(if last.is_err() { 1 << 12 } else { 0 })?;
        }
        let Statement { names: last_names, value: expr } = &statements[statements.len() - 1];
        last_names.iter().for_each(|name| _ = self.defines.take(name));
        let result = last.and_then(|last| {
            convert(self, last, &expr.form, &scope).map_err(|error| error.at(&source, expr.span))
        });
        *names = scope.names;
        result
    }

    fn bind(
        &mut self,
        Statement { names, value: expr }: &Statement,
        scope: &mut Scope<'_>,
    ) -> Result<Value, Error> {
        // A define takes the place of the text's own value, but `n += 8` then goes on from it.
        let replacement = |name: &String| {
            let is_update = || {
                let text = scope.source.slice(expr.span).replace("::", ".");
                let mut paths = text.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
                paths.any(|path| path.replace('.', "::") == *name)
            };
            self.defines.peek(name).filter(|_| !is_update()).cloned()
        };
        let replacements: Vec<_> = names.iter().map(replacement).collect();
        if let ([name], [Some(value)]) = (&names[..], &replacements[..]) {
            if scope.names.insert(name.clone(), Ok(value.clone())).is_some() {
                self.note(format!(
                    "the text sets `{name}` more than once, and --define takes the place of each"
                ));
            }
            return Ok(value.clone());
        }
        let value =
            if names.is_empty() { self.eval(expr, scope) } else { self.operand(expr, scope) };
        for (index, (name, replacement)) in names.iter().zip(replacements).enumerate() {
            let part = match &value {
                Ok(Value::Tuple(items)) if names.len() > 1 && items.len() == names.len() => {
                    Ok(items[index].clone())
                }
                Ok(other) if names.len() > 1 => {
                    Err(other.is_not(&format!("{} values", names.len())))
                }
                whole => whole.clone(),
            };
            scope.names.insert(name.clone(), replacement.map_or(part, Ok));
        }
        value
    }

    /// The text's value as a layout, with the options applied.
    pub(super) fn finish(&mut self, value: Value, scope: &Scope<'_>) -> Result<Reading, Error> {
        let mut reading = match value.clone().unwrapped() {
            Value::Threads(_) if self.reader.dimensions.extent.is_some() && self.filled[0] == 0 => {
                return Err(Error::options(
                    "an MMA or a copy has its own tile, so --extent does not apply; --window picks a part",
                ));
            }
            Value::Threads(threads) => {
                let operands = threads.operands(self.dtype_bits())?;
                if let Some(bits) = self.reader.dtype.as_ref().map(Dtype::bits)
                    && operands.iter().all(|it| it.element_bits.is_some_and(|own| own != bits))
                {
                    return Err(Error::options(format!(
                        "--dtype gives {bits} bits, and no operand here has elements of that width"
                    )));
                }
                let last = Chain::from(operands[operands.len() - 1].stated().clone());
                Reading { operands, ..last.into() }
            }
            _ => self.layout(value, scope)?,
        };
        self.check_filled()?;
        let extent = &self.reader.dimensions.extent;
        if let Some(extent) = extent.as_ref().filter(|_| !self.used[0] && self.filled[0] == 0) {
            reading.tiling.take_if(|_| {
                extent.len() > reading.chain.rank()
                    || extent.iter().zip(reading.chain.extent()).any(|(wanted, size)| wanted > size)
            });
            let misfit =
                |error| Error::options(format!("--extent does not fit this layout: {error}"));
            reading.chain =
                fitted(reading.chain, extent, reading.instance.is_some()).map_err(misfit)?;
        }
        if let (Some(dtype), Some(stated)) = (&self.reader.dtype, reading.element_bits)
            && dtype.bits() != stated
        {
            return Err(Error::options(format!(
                "the layout is of {stated}-bit elements, but --dtype gives {} bits",
                dtype.bits()
            )));
        }
        self.consulted.dtype |= reading.element_bits.is_some();
        reading.element_bits = reading.element_bits.or(self.reader.dtype.as_ref().map(Dtype::bits));
        reading.address = self.reader.base.or(reading.address);
        self.settle_unit(&reading)?;
        Ok(reading)
    }

    /// Refuses numbers that were meant for a `?` and found none.
    fn check_filled(&self) -> Result<(), Error> {
        let Dimensions { extent, stride } = &self.reader.dimensions;
        for ((option, numbers), filled) in
            [("--extent", extent), ("--stride", stride)].into_iter().zip(self.filled)
        {
            let given = numbers.as_ref().map_or(0, Vec::len);
            if filled > 0 && filled < given {
                return Err(Error::options(format!(
                    "{option} has {given} numbers, and the text has only {filled} unknown for it to fill"
                )));
            }
        }
        Ok(())
    }

    /// An option that changed nothing was probably misunderstood. `names` are the text's own.
    pub(super) fn check_options(&mut self, used_stride: bool, names: &Names) -> Result<(), Error> {
        if self.reader.dimensions.stride.is_some() && !used_stride {
            return Err(Error::options(
                "this layout has its strides in its text, so --stride does not apply",
            ));
        }
        if self.reader.swizzle_unit.is_some() && !self.used_swizzle_unit {
            self.note(
                "--swizzle-unit changes only a bare S<…> or make_swizzle(…), and the text has none",
            );
        }
        if let [first, others @ ..] = &self.defines.unused()[..] {
            let mut known: Vec<_> =
                names.keys().map(String::as_str).filter(|name| name != first).collect();
            known.sort_unstable();
            let advice = nearest(first, known).map(|name| format!("; did you mean {name}?"));
            let others = match others {
                [] => String::new(),
                [_, _, _, _, _, ..] => format!(", nor {} other names", others.len()),
                _ => format!(", nor `{}`", others.join("`, `")),
            };
            let note =
                format!("--define changes nothing, since the text never uses `{first}`{others}");
            self.notes.push((note + &advice.unwrap_or_default()).into());
        }
        Ok(())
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

impl FromStr for Chain {
    type Err = Error;

    /// Law: a chain's text reads back with the same extent and offsets.
    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Reader::new().layout(text)?.chain)
    }
}
