//! From text to the subject of a question. Only this file calls the reader.

use crate::Error;
use crate::gpu::{Direction, Dtype};
use crate::layout::{Chain, Layout};
use crate::message::{Message, Setting, message};
use crate::notation::{
    Catalogue, Consulted, Evaluation, Kernel, Reader, Reading, Remedy, SwizzleUnit,
};

/// What a layout's text may leave open. Each field is the command's option of that name.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The size of each axis of a class, or the value of each `?` in a shape.
    pub extent: Option<Vec<i64>>,
    /// The strides of a class, or the value of each `?` in a stride.
    pub stride: Option<Vec<i64>>,
    /// The element type.
    pub dtype: Option<Dtype>,
    /// Constants that the text uses, each a name and the text of its value.
    pub defines: Vec<(String, String)>,
    /// Whether a CuTe DSL swizzle applies to byte addresses or element offsets.
    pub swizzle_unit: Option<SwizzleUnit>,
    /// The byte address of offset 0.
    pub base: Option<u64>,
    /// The named layouts.
    pub catalogue: Catalogue,
}

/// The layout that a question is about.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The layout, and what its text said about it.
    pub reading: Reading,
    /// The text, if there was one. It makes a picture's title.
    pub(super) text: Option<String>,
    pub(super) settings: Settings,
    pub(super) unused: Unused,
}

/// The settings that were given but that the text had no use for. An answer may yet use them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Unused {
    pub dtype: bool,
    pub base: bool,
}

impl Settings {
    /// The layout that `text` describes.
    pub fn read(&self, text: &str) -> Result<Subject, Error> {
        let reading = self.reader().layout(text)?;
        Ok(self.subject(text, reading.consulted, reading))
    }

    /// Two layouts. The second can use constants that the first defines.
    pub fn read_pair(&self, texts: [&str; 2]) -> Result<[Subject; 2], Error> {
        let [a, b] = self.reader().layouts(texts)?;
        let consulted = b.consulted;
        Ok([self.subject(texts[0], consulted, a), self.subject(texts[1], consulted, b)])
    }

    pub(super) fn evaluate(&self, text: &str) -> Result<(Evaluation, Unused), Error> {
        let evaluation = self.reader().evaluate(text)?;
        let unused = self.unused(evaluation.consulted);
        Ok((evaluation, unused))
    }

    pub(super) fn read_accesses(
        &self,
        layout: Option<&str>,
        accesses: &[(Direction, String)],
        lanes: usize,
    ) -> Result<Kernel, Error> {
        Ok(self.reader().kernel(layout, accesses, lanes)?)
    }

    /// Only the low bits of an address matter.
    pub(super) fn address(&self) -> Option<i64> {
        self.base.map(|base| (base % (1 << 56)) as i64)
    }

    fn reader(&self) -> Reader {
        let reader = Reader::new()
            .catalogue(self.catalogue.clone())
            .extent(self.extent.clone())
            .stride(self.stride.clone())
            .dtype(self.dtype.clone())
            .swizzle_unit(self.swizzle_unit)
            .base(self.address());
        self.defines.iter().fold(reader, |reader, (name, text)| reader.define(name, text))
    }

    fn subject(&self, text: &str, consulted: Consulted, reading: Reading) -> Subject {
        let unused = self.unused(consulted);
        Subject { reading, text: Some(text.into()), settings: self.clone(), unused }
    }

    fn unused(&self, consulted: Consulted) -> Unused {
        Unused {
            dtype: self.dtype.is_some() && !consulted.dtype,
            base: self.base.is_some() && !consulted.base,
        }
    }
}

impl Subject {
    /// Just one operand of an MMA or a copy: `A`, `B`, `C`, `S` or `D`.
    pub fn operand(mut self, name: &str) -> Result<Self, Error> {
        let Reading { operands, chain, .. } = &mut self.reading;
        let names: Vec<_> = operands.iter().map(|operand| operand.name).collect();
        operands.retain(|operand| operand.name.eq_ignore_ascii_case(name));
        let Some(operand) = operands.first() else {
            let has = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::request(format!("there is no operand {name}; this has {has}")));
        };
        *chain = operand.stated().clone().into();
        Ok(self)
    }

    /// What would keep its colliding elements apart.
    pub(super) fn remedy(&self) -> Message {
        let describe = |remedy| match remedy {
            Remedy::Stride(stride) => Setting::Stride.to_list(&stride),
            Remedy::Extent(extent) => {
                message!(Setting::Extent.to_list(&extent), " with the packed stride")
            }
        };
        let remedies = self.settings.reader().remedies(&self.reading);
        if !remedies.is_empty() {
            message!("none would with ", Message::join(remedies.into_iter().map(describe), ", or "))
        } else if self.reading.is_class() {
            "this class overlaps even with whole tiles and a packed stride".into()
        } else {
            "to keep them apart, make each stride larger than all the smaller ones reach".into()
        }
    }
}

impl From<Reading> for Subject {
    fn from(reading: Reading) -> Self {
        Self { reading, text: None, settings: Settings::default(), unused: Unused::default() }
    }
}

impl From<Chain> for Subject {
    fn from(chain: Chain) -> Self {
        Reading::from(chain).into()
    }
}

impl From<Layout> for Subject {
    fn from(layout: Layout) -> Self {
        Chain::from(layout).into()
    }
}

impl<T: Clone + Into<Subject>> From<&T> for Subject {
    fn from(layout: &T) -> Self {
        layout.clone().into()
    }
}
