//! The options that say how a kernel uses a tile, which `banks` and `swizzle` share.

use std::ffi::{OsStr, OsString};

use super::input::{self, Input};
use super::{Error, tell, tell_idle, tell_notes, those};
use crate::CommandLine;
use crate::analysis::banks::{Arch, Buffer, Measurement, Space};
use crate::command_line::Value;
use crate::layout::Layout;
use crate::text::printable;
use crate::thread::{Access, Direction, Pattern};
use crate::view::Window;

/// The bytes of memory that a bare address may name.
const ADDRESSES: i64 = 1 << 56;

impl Value for Arch {
    fn placeholder() -> String {
        "ARCH".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        text.to_string_lossy().parse::<Arch>().map_err(|error| error.to_string())
    }
}

pub(super) struct Options {
    input: Input,
    accesses: Vec<(Direction, String)>,
    arch: Arch,
    space: Option<Space>,
}

/// A tile, and each access with the name that it is reported under.
pub(super) struct Kernel {
    pub buffer: Buffer,
    pub has_layout: bool,
    pub accesses: Vec<Access>,
    pub names: Vec<String>,
}

impl Options {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        let reads: Vec<String> =
            cmd.all(("read", "how the tile is read, such as ldmatrix or columns(4); may repeat"))?;
        let writes: Vec<String> =
            cmd.all(("write", "how it is written, such as rows(16) or a tiled copy; may repeat"))?;
        let arch = cmd.get_argument((
            "arch",
            "nvidia (the default), sm_70 to sm_121, or gfx942 and its kin",
        ))?;
        let space = cmd.get_choice(
            ("space", "in global memory, `banks` counts sectors"),
            &[("shared", Space::Shared), ("global", Space::Global)],
        )?;
        let reads = reads.into_iter().map(|text| (Direction::Read, text));
        let accesses =
            reads.chain(writes.into_iter().map(|text| (Direction::Write, text))).collect();
        Ok(Self { input: Input::read(cmd)?, accesses, arch: arch.unwrap_or(Arch::NVIDIA), space })
    }

    pub fn kernel(self, words: Vec<OsString>, window: &Window) -> Result<Kernel, Error> {
        let Self { input, accesses: texts, arch, space } = self;
        if texts.is_empty() {
            return Err(Error::Usage(
                "say how the tile is used, as in --write='rows(16)' --read=ldmatrix".into(),
            ));
        }
        let text =
            if words.is_empty() { None } else { Some(input::texts::<1>(words, "one layout")?) };
        let base = input.base();
        let layout = text.as_ref().map(|[text]| text.as_str());
        let kernel = input.reader()?.kernel(layout, &texts, arch.lanes())?;
        tell_notes(&kernel.notes);
        let (accesses, has_layout) = (kernel.accesses, kernel.layout.is_some());
        let stated = kernel.layout.as_ref().and_then(|reading| reading.space);
        if let Some((space, stated)) = space.zip(stated).filter(|(a, b)| a != b) {
            tell(
                "note",
                format!("the text is of a tile in {stated}, and --space counts it in {space}"),
            );
        }
        let space = space.or(stated);
        let mut buffer = match kernel.layout {
            Some(reading) if !reading.operands.is_empty() => {
                return Err(Error::Usage("the first word is the tile's layout; an MMA or a copy goes in --read or --write".into()));
            }
            Some(reading) => {
                let unknown =
                    || Error::Usage("a cost needs the width of an element; give --dtype".into());
                let bits = reading.element_bits.ok_or_else(unknown)?;
                Buffer {
                    base: reading.address.unwrap_or(0),
                    ..Buffer::new(reading.into_cute().chain, bits)
                }
            }
            None if accesses
                .iter()
                .all(|access| matches!(access.pattern, Pattern::Lanes { .. })) =>
            {
                tell_idle(
                    &those([(input.dtype.is_some(), "--dtype")]),
                    "byte addresses with no layout",
                );
                Buffer {
                    base: base.unwrap_or(0),
                    ..Buffer::new(Layout::leaf(ADDRESSES, 1)?.into(), 8)
                }
            }
            None => {
                return Err(Error::Usage(
                    "expected a layout; only lanes(…) can do without one".into(),
                ));
            }
        };
        // Threads go by rows and columns. Descriptors find those for themselves, and lanes name places.
        let patterns = || accesses.iter().map(|access| &access.pattern);
        if let Some(chain) = buffer.uncut()
            && !patterns().all(|it| matches!(it, Pattern::Whole(_)))
            && !patterns().any(|it| matches!(it, Pattern::Lanes { .. }))
        {
            tell(
                "note",
                "the layout is cut into an MMA's blocks, and is read as (rows, K, stages)",
            );
            buffer.chain = chain;
        }
        if *window != Window::default() {
            buffer.window = window.coordinates(&buffer.chain, 1)?;
        }
        (buffer.arch, buffer.space) = (arch, space.unwrap_or(Space::Shared));
        let cut: Vec<_> = texts.iter().map(name).collect();
        let numbered =
            |(index, name): (usize, &String)| match cut.iter().filter(|&it| it == name).count() {
                1 => name.clone(),
                _ => {
                    format!("{name} ({})", 1 + cut[..index].iter().filter(|&it| it == name).count())
                }
            };
        Ok(Kernel {
            buffer,
            has_layout,
            accesses,
            names: cut.iter().enumerate().map(numbered).collect(),
        })
    }
}

/// `read ldmatrix`, cut short if the text is long.
fn name((direction, text): &(Direction, String)) -> String {
    let text = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    if text.chars().count() > 48 {
        format!("{direction} {text:.45}...")
    } else {
        format!("{direction} {text}")
    }
}

impl Kernel {
    /// The cost of each access. An error names the access.
    pub fn measure(&self) -> Result<Vec<Measurement>, Error> {
        let measure = |(access, name)| {
            self.buffer.measure(access).map_err(|error| Error::Usage(format!("{name}: {error}")))
        };
        self.accesses.iter().zip(&self.names).map(measure).collect()
    }

    /// One line for each limit on these costs.
    pub fn caveats(&self, measurements: &[Measurement]) -> Vec<String> {
        let named = self.names.iter().zip(measurements);
        named
            .flat_map(|(name, it)| it.notes.iter().map(move |note| format!("{name}: {note}")))
            .collect()
    }
}

/// Aligned columns: text on the left, and numbers on the right.
pub(super) fn table(
    header: &[&str],
    rows: Vec<Vec<String>>,
    numbers: std::ops::Range<usize>,
) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numbers.contains(&index) {
            column.set_cell_alignment(comfy_table::CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
