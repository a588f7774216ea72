//! The layout that a question is about.

use crate::Error;
use crate::layout::{Chain, Layout};
use crate::message::{Message, Setting, message};
use crate::notation::{Consulted, Reader, Reading, Remedy};

/// The layout that a question is about.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The layout, and what its text said about it.
    pub reading: Reading,
    /// The text, if there was one. It makes a picture's title.
    pub(super) text: Option<String>,
    pub(super) reader: Reader,
    pub(super) unused: Unused,
}

/// The settings that were given but that the text had no use for. An answer may yet use them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Unused {
    pub dtype: bool,
    pub base: bool,
}

impl Unused {
    pub fn of(reader: &Reader, consulted: Consulted) -> Self {
        Self {
            dtype: reader.0.dtype.is_some() && !consulted.dtype,
            base: reader.0.base.is_some() && !consulted.base,
        }
    }
}

impl Subject {
    /// The layout that `text` describes.
    pub fn read(text: &str, reader: &Reader) -> Result<Self, Error> {
        Self::read_all([text], reader).map(|[only]| only)
    }

    /// Several layouts. Each can use the constants that those before it define.
    pub fn read_all<const N: usize>(texts: [&str; N], reader: &Reader) -> Result<[Self; N], Error> {
        let mut context = reader.context()?;
        let readings = texts.iter().map(|text| context.any_layout(text));
        let mut readings = readings.collect::<Result<Vec<_>, _>>()?;
        let (unused, notes) = (Unused::of(reader, context.consulted()), context.into_notes()?);
        if let Some(first) = readings.first_mut() {
            first.notes = notes;
        }
        Ok(texts.map(|text| Self {
            reading: readings.remove(0),
            text: Some(text.into()),
            reader: reader.clone(),
            unused,
        }))
    }

    /// Just one operand of an MMA or a copy: `A`, `B`, `C`, `S` or `D`.
    pub fn operand(mut self, name: &str) -> Result<Self, Error> {
        let Reading { operands, chain, .. } = &mut self.reading;
        let names: Vec<_> = operands.iter().map(|operand| operand.name).collect();
        operands.retain(|operand| operand.name.eq_ignore_ascii_case(name));
        let Some(operand) = operands.first() else {
            let has = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::request(format!("there is no operand {name}; this has {has}")));
        };
        *chain = operand.chain();
        Ok(self)
    }

    /// Itself, unless it gives coordinates. `advice` says what to do then.
    pub(super) fn with_offsets(self, advice: &str) -> Result<Self, Error> {
        match &self.reading.coordinates {
            Some(it) => {
                Err(Error::request(format!("{it:.80} gives coordinates and not offsets; {advice}")))
            }
            None => Ok(self),
        }
    }

    /// What would keep its colliding elements apart.
    pub(super) fn remedy(&self) -> Message {
        let describe = |remedy| match remedy {
            Remedy::Stride(stride) => Setting::Stride.to_list(&stride),
            Remedy::Extent(extent) => {
                message!(Setting::Extent.to_list(&extent), " with the packed stride")
            }
        };
        let remedies = self.reader.remedies(&self.reading);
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
        Self { reading, text: None, reader: Reader::new(), unused: Unused::default() }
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
