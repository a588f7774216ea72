//! A layout together with the accesses that a kernel makes to it.

use super::catalogue::Match;
use super::eval::{Evaluator, Names};
use super::value::Value;
use super::{Error, Reader, Reading, builtins};
use crate::thread::{Access, Direction};

/// What the texts of a layout and its accesses say.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The tile, if a text was given for it.
    pub layout: Option<Reading>,
    /// In the order given.
    pub accesses: Vec<Access>,
    /// What the user should know about how the texts were read.
    pub notes: Vec<String>,
}

impl Evaluator<'_> {
    /// Notes whose instruction a catalogue name has turned out to be.
    pub fn record_atom(&mut self, matches: &[Match<'_>], values: &[Value]) {
        if let ([(entry, _), ..], [Value::Threads(_), ..]) = (matches, values) {
            let is_amd = entry.file().starts_with("amd/");
            if is_amd || (entry.file().starts_with("nvidia/") && entry.name().starts_with("SM")) {
                self.has_atoms[usize::from(is_amd)] = true;
            }
        }
    }
}

impl Reader {
    /// The names that the layout's text binds serve every access. `warp` is the lanes in one, and
    /// `is_amd` says whose atoms may be named.
    pub fn kernel(
        &self,
        layout: Option<&str>,
        accesses: &[(Direction, String)],
        warp: usize,
        is_amd: bool,
    ) -> Result<Kernel, Error> {
        let reader = Reader { warp: Some(warp), ..self.clone() };
        let (mut evaluator, mut names) = (reader.evaluator()?, Names::new());
        let layout = layout
            .map(|text| {
                evaluator.read(text, &mut names, |this, value, _, scope| this.finish(value, scope))
            })
            .transpose()?;
        evaluator.check_options(evaluator.used[1] || evaluator.filled[1] > 0)?;
        let read = |(direction, text): &(Direction, String)| {
            let access = evaluator.read(text, &mut names.clone(), |_, value, _, _| {
                builtins::access(value, *direction)
            });
            access.map_err(|error| error.within(format!("--{direction}")))
        };
        let accesses = accesses.iter().map(read).collect::<Result<_, _>>()?;
        match evaluator.has_atoms {
            [true, _] if is_amd => {
                Err(Error::options("this atom is NVIDIA's, and --arch names a GPU of AMD's"))
            }
            [_, true] if !is_amd => {
                Err(Error::options("this atom is AMD's, so it needs an --arch such as gfx942"))
            }
            _ => Ok(Kernel { layout, accesses, notes: evaluator.notes }),
        }
    }
}
