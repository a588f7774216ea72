//! A tile and the accesses to it, which `banks` and `swizzle` both take.

use std::sync::Arc;

use super::idle::Idle;
use super::prose::one_line;
use crate::Error;
use crate::analysis::banks::{Buffer, Measurement};
use crate::gpu::{Arch, Direction, Dtype, Instruction, Space};
use crate::layout::Layout;
use crate::message::{Message, Setting, message};
use crate::notation::{Reader, Reading};
use crate::text::printable;
use crate::thread::{Access, Pattern, in_matrix_of};
use crate::triton::Tensor;
use crate::view::Window;

/// The bytes of memory that a bare address may name.
const ADDRESSES: i64 = 1 << 56;

/// A tile in memory, and how a kernel reads and writes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TileUse {
    /// The tile.
    pub buffer: Buffer,
    /// False if the lanes give byte addresses, and the buffer is just bytes.
    pub has_layout: bool,
    /// What the tile was given as, if it is a layout of Triton's.
    pub triton: Option<Arc<Tensor>>,
    /// The accesses.
    pub accesses: Vec<Access>,
    /// The name that each is reported under, such as `read ldmatrix`.
    pub names: Vec<String>,
    /// What the caller should know about how the texts were read.
    pub notes: Vec<Message>,
}

/// A [`TileUse`] as the command takes it.
#[derive(Clone, Debug, Default)]
pub struct TileSpec<'a> {
    /// The tile's layout. Only accesses that are `lanes(…)` of byte addresses need none.
    pub layout: Option<&'a str>,
    /// How it is read, such as `ldmatrix` or `columns(4)`.
    pub reads: &'a [&'a str],
    /// How it is written, such as `rows(16)` or a tiled copy.
    pub writes: &'a [&'a str],
    /// The GPU.
    pub arch: Arch,
    /// Where the tile lies, in place of what its text says. The default is shared memory.
    pub space: Option<Space>,
    /// The part of the tile that the accesses cover.
    pub window: Window,
}

impl TileUse {
    /// From values, with no text.
    pub fn new(buffer: Buffer, accesses: impl Into<Vec<Access>>) -> Self {
        let accesses = accesses.into();
        let names = numbered(accesses.iter().map(name_of_access).collect());
        Self { buffer, has_layout: true, triton: None, accesses, names, notes: Vec::new() }
    }

    /// From texts. The accesses can use constants that the layout's text defines.
    pub fn read(spec: &TileSpec<'_>, reader: &Reader) -> Result<Self, Error> {
        let reads = spec.reads.iter().map(|&text| (Direction::Read, text.to_owned()));
        let writes = spec.writes.iter().map(|&text| (Direction::Write, text.to_owned()));
        let texts: Vec<_> = reads.chain(writes).collect();
        if texts.is_empty() {
            return Err(Error::request(message!(
                "say how the tile is accessed, as in ",
                Setting::Write.to("'rows(16)'"),
                " ",
                Setting::Read.to("ldmatrix")
            )));
        }
        let read = Texts::read(spec, &texts, reader)?;
        let (accesses, mut notes, has_layout) = (read.accesses, read.notes, read.layout.is_some());
        let stated = read.layout.as_ref().and_then(|reading| reading.space);
        if let Some((space, stated)) = spec.space.zip(stated).filter(|(a, b)| a != b) {
            notes.push(message!(
                "the layout's text puts the tile in {stated}, but ",
                Setting::Space,
                " counts it in {space}"
            ));
        }
        let gives_addresses = |access: &Access| matches!(access.pattern, Pattern::Lanes { .. });
        let triton = read.layout.as_ref().and_then(|reading| reading.triton.clone());
        let mut buffer = match read.layout {
            Some(reading) => buffer_of(reading)?,
            None if reader.0.dimensions.extent.is_some()
                || reader.0.dimensions.stride.is_some() =>
            {
                return Err(Error::request(message!(
                    Setting::Extent,
                    " and ",
                    Setting::Stride,
                    " describe a layout, and none was given; without one, lanes(…) gives byte addresses"
                )));
            }
            None if accesses.iter().all(gives_addresses) => {
                let idle = Idle::default().when(reader.0.dtype.is_some(), Setting::Dtype);
                notes.extend(idle.note("byte addresses with no layout"));
                let bytes = Buffer::new(Layout::leaf(ADDRESSES, 1)?.into(), 8);
                Buffer { base: reader.0.base.unwrap_or(0), ..bytes }
            }
            None => {
                return Err(Error::request(
                    "expected a layout for the tile; only lanes(…) can do without one",
                ));
            }
        };
        // Threads go by rows and columns. Descriptors find those for themselves, and lanes name places.
        if let Some(chain) = accesses.iter().find_map(|it| in_matrix_of(it, &buffer.chain)) {
            notes.push("the layout is cut into an MMA's blocks, so it is read as (M, N)".into());
            buffer.chain = chain;
        } else if let Some(chain) = buffer.uncut()
            && triton.is_none()
            && !accesses.iter().all(|access| matches!(access.pattern, Pattern::Whole(_)))
            && !accesses.iter().any(gives_addresses)
        {
            let note = "the layout is cut into an MMA's blocks, so it is read as (rows, K, stages)";
            notes.push(note.into());
            buffer.chain = chain;
        }
        if spec.window.is_given() {
            buffer.window = spec.window.coordinates(&buffer.chain, 1)?;
        }
        (buffer.arch, buffer.space) = (spec.arch, spec.space.or(stated).unwrap_or(Space::Shared));
        let names = numbered(texts.iter().map(name_of_text).collect());
        Ok(Self { buffer, has_layout, triton, accesses, names, notes })
    }

    /// The cost of each access. An error names the access.
    pub(super) fn measure(&self) -> Result<Vec<Measurement>, Error> {
        let measure = |(access, name): (&Access, &String)| {
            self.buffer.measure(access).map_err(|error| Error::Access { name: name.clone(), error })
        };
        self.accesses.iter().zip(&self.names).map(measure).collect()
    }

    /// Its own notes, then one for each limit on these costs.
    pub(super) fn notes_with(&self, measurements: &[Measurement]) -> Vec<Message> {
        let limits = self.names.iter().zip(measurements).flat_map(|(name, measurement)| {
            measurement.notes.iter().map(move |note| message!("{name}: ", note.clone()))
        });
        self.notes.iter().cloned().chain(limits).collect()
    }
}

/// What the texts of a layout and its accesses say.
struct Texts {
    layout: Option<Reading>,
    accesses: Vec<Access>,
    notes: Vec<Message>,
}

impl Texts {
    /// If nothing else gives the width of an element, an atom among the accesses may.
    fn read(
        spec: &TileSpec<'_>,
        texts: &[(Direction, String)],
        reader: &Reader,
    ) -> Result<Self, Error> {
        let mut context = reader.context()?;
        let mut layout = spec.layout.map(|text| context.layout(text)).transpose();
        let accesses: Vec<_> =
            texts.iter().map(|(way, text)| context.access(text, *way, spec.arch)).collect();
        // A Gluon layout has no shape, and a tensor type among the accesses gives it one.
        if let Some(tensor) =
            accesses.iter().flatten().find(|it| !it.is_transposed).and_then(Access::tensor)
            && layout.is_err()
            && reader.0.shape.is_none()
        {
            return Self::read(spec, texts, &reader.clone().shape(tensor.shape().to_vec()));
        }
        let has_width =
            layout.as_ref().is_ok_and(|it| it.iter().all(|it| it.element_bits.is_some()));
        // What a swizzle acts on can depend on the width. If any text asked for it, all are read again.
        if let Some(bits) = accesses.iter().flatten().find_map(Access::element_bits)
            && !has_width
            && reader.0.dtype.is_none()
        {
            let is_settled = !context.consulted().dtype && accesses.iter().all(Result::is_ok);
            if let (Ok(Some(tile)), true) = (&mut layout, is_settled) {
                tile.element_bits = Some(bits);
            } else {
                let again = Self::read(spec, texts, &reader.clone().dtype(Dtype::of_bits(bits)));
                return again.map_err(|error| layout.err().map_or(error, Error::from));
            }
        }
        let (layout, accesses) = (layout?, accesses.into_iter().collect::<Result<_, _>>()?);
        Ok(Self { layout, accesses, notes: context.into_notes()? })
    }
}

fn buffer_of(reading: Reading) -> Result<Buffer, Error> {
    if !reading.operands.is_empty() {
        return Err(Error::request(message!(
            "expected the tile's layout in memory; ",
            if reading.triton.is_some() { "a layout over threads" } else { "an MMA or a copy" },
            " goes in ",
            Setting::Read,
            " or ",
            Setting::Write
        )));
    }
    let Some(bits) = reading.element_bits else {
        return Err(Error::request(message!(
            "counting bank conflicts needs the element type: add ",
            Setting::Dtype.to("f16")
        )));
    };
    Ok(Buffer {
        base: reading.address.unwrap_or(0),
        run_time_stride: reading.run_time_stride,
        ..Buffer::new(reading.into_cute().chain, bits)
    })
}

/// `read ldmatrix`, cut short if the text is long.
fn name_of_text((direction, text): &(Direction, String)) -> String {
    let text = printable(&one_line(text));
    if text.chars().count() > 48 {
        format!("{direction} {text:.45}...")
    } else {
        format!("{direction} {text}")
    }
}

fn name_of_access(access: &Access) -> String {
    let name = match &access.pattern {
        Pattern::Rows { bytes, .. } => format!("rows({bytes})"),
        Pattern::Columns { bytes } => format!("columns({bytes})"),
        _ if access.instruction != Instruction::Plain => access.instruction.name().into(),
        Pattern::Values(operand) => operand.name.into(),
        Pattern::Copy(_) => "copy".into(),
        _ => "lanes".into(),
    };
    format!("{} {name}", access.direction)
}

/// With `(1)`, `(2)` and so on after names that repeat.
fn numbered(names: Vec<String>) -> Vec<String> {
    let count = |among: &[String], name| among.iter().filter(|&it| it == name).count();
    let number = |(index, name)| match count(&names, name) {
        1 => String::clone(name),
        _ => format!("{name} ({})", 1 + count(&names[..index], name)),
    };
    names.iter().enumerate().map(number).collect()
}
