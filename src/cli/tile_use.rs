//! The options that say how a kernel uses a tile, which `banks` and `swizzle` share.

use std::ffi::OsString;
use std::num::NonZeroU16;

use super::input::{self, Names};
use crate::gpu::{Arch, Space};
use crate::query::{TileSpec, TileUse};
use crate::view::Window;
use crate::{CommandLine, Error};

pub(super) struct UseOptions {
    reads: Vec<String>,
    writes: Vec<String>,
    arch: Option<Arch>,
    space: Option<Space>,
    block: Option<Vec<NonZeroU16>>,
    input: Names,
    window: Option<Window>,
}

impl UseOptions {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        Ok(Self {
            reads: cmd.all((
                "read",
                "how the tile is read, such as ldmatrix or columns(4); may repeat",
            ))?,
            writes: cmd.all((
                "write",
                "how it is written, such as rows(16) or a tiled copy; may repeat",
            ))?,
            arch: cmd.get_argument((
                "arch",
                "the GPU: sm_70 to sm_121, or an AMD target such as gfx942 (default: nvidia, which \
                 is any of NVIDIA's)",
            ))?,
            space: cmd.get_choice(
                (
                    "space",
                    "where the tile lies (default: shared); for global memory, `banks` counts \
                     32-byte sectors",
                ),
                &[("shared", Space::Shared), ("global", Space::Global)],
            )?,
            block: cmd.get_list((
                "block",
                "the threads of a block along x, y and z, for an access such as \
                 tile[threadIdx.y][threadIdx.x] (default: 32)",
            ))?,
            input: Names::read_with_layout(cmd)?,
            window: cmd.get_argument((
                "window",
                "access only rows A to B and columns C to D of the tile, ends included",
            ))?,
        })
    }

    pub fn tile_use(self, words: Vec<OsString>) -> Result<TileUse, Error> {
        let layout =
            if words.is_empty() { None } else { Some(input::texts::<1>(words, "one layout")?) };
        let [reads, writes] = [&self.reads, &self.writes]
            .map(|texts| texts.iter().map(String::as_str).collect::<Vec<_>>());
        let spec = TileSpec {
            layout: layout.as_ref().map(|[text]| text.as_str()),
            reads: &reads,
            writes: &writes,
            arch: self.arch.unwrap_or_default(),
            space: self.space,
            window: self.window.unwrap_or_default(),
        };
        let block = self.block.filter(|sizes| !sizes.is_empty()).map(|sizes| block(&sizes));
        TileUse::read(&spec, &self.input.reader()?.block(block.transpose()?))
    }
}

/// The threads along x, y and z.
fn block(sizes: &[NonZeroU16]) -> Result<[u16; 3], Error> {
    let block = [0, 1, 2].map(|axis| sizes.get(axis).map_or(1, |size| size.get()));
    if sizes.len() > 3 || block.map(u64::from).iter().product::<u64>() > 1024 {
        let problem = "--block takes up to three sizes, X,Y,Z, and at most 1024 threads in all";
        return Err(Error::request(problem));
    }
    Ok(block)
}
