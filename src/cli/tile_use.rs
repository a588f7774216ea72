//! The options that say how a kernel uses a tile, which `banks` and `swizzle` share.

use std::ffi::OsString;

use super::input::{self, Input};
use crate::gpu::{Arch, Space};
use crate::query::{TileSpec, TileUse};
use crate::view::Window;
use crate::{CommandLine, Error};

pub(super) struct UseOptions {
    reads: Vec<String>,
    writes: Vec<String>,
    arch: Option<Arch>,
    space: Option<Space>,
    input: Input,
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
            input: Input::read(cmd)?,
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
        TileUse::read(&spec, &self.input.settings()?)
    }
}
