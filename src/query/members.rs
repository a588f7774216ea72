//! The layouts that a source file offers.

use std::fmt;

use serde::Serialize;

use crate::notation::{Member, Reader, Value};
use crate::text::printable;
use crate::thread::Arrangement;
use crate::{Error, Message};

/// The layouts, MMAs and copies of some source files, or of one struct or function in them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Members {
    /// In the order of the file.
    pub members: Vec<Offered>,
    /// What the caller should know about how the files were read.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// One name, with either its value or the reason that it has none.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Offered {
    /// With the struct or function that it is in, unless that was asked for.
    pub name: String,
    /// Counted from 1.
    pub line: usize,
    /// A layout's text, or what an MMA or a copy is.
    pub value: Option<String>,
    /// What it lacks.
    pub lacks: Option<Message>,
}

/// What the source files of `reader` offer, or just `scope`, such as `Traits<128,64>`.
pub fn members(reader: &Reader, scope: Option<&str>) -> Result<Members, Error> {
    let mut context = reader.context()?;
    let offered = |Member { name, line, value }| Offered {
        name,
        line,
        value: value.as_ref().ok().map(describe),
        lacks: value.err().map(|error| error.reason()),
    };
    let members: Vec<_> = context.members(scope)?.into_iter().map(offered).collect();
    if members.is_empty() {
        return Err(Error::request(format!(
            "{} names no layout, MMA or copy",
            scope.unwrap_or("the source")
        )));
    }
    Ok(Members { members, notes: context.into_notes()? })
}

/// The whole text of an MMA or a copy would fill a screen.
fn describe(value: &Value) -> String {
    let by = |sizes: &[i64]| sizes.iter().map(i64::to_string).collect::<Vec<_>>().join(" × ");
    let threads = match value {
        Value::Threads(threads) => threads,
        Value::Tensor(tensor) if tensor.element.is_some() => {
            let (shape, element) =
                (by(&tensor.shape), tensor.element.as_deref().unwrap_or_default());
            let buffers =
                tensor.buffers.map(|count| format!("{count} buffers of ")).unwrap_or_default();
            return format!("{buffers}{shape} of {element}, in {}", tensor.encoding.name());
        }
        _ => return value.to_string(),
    };
    let operand = threads.operands(None).ok().and_then(|all| all.into_iter().next());
    let (count, tile) =
        operand.map_or((0, String::new()), |it| (it.threads().size(), by(it.shape())));
    match &**threads {
        Arrangement::Mma(atom) => format!("an MMA atom of {}", by(&atom.shape)),
        Arrangement::TiledMma(tiled) => {
            format!("a tiled MMA of {}, by {count} threads", by(&tiled.shape()))
        }
        Arrangement::Copy(_) => "a copy atom".into(),
        Arrangement::TiledCopy(_) => format!("a tiled copy of {tile}, by {count} threads"),
        Arrangement::Operand(_) => value.to_string(),
    }
}

/// A reason that several neighbours share is given once.
impl fmt::Display for Members {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest =
            self.members.iter().map(|it| it.name.chars().count()).max().unwrap_or(0).min(60);
        let runs = self.members.chunk_by(|a, b| a.lacks.is_some() && a.lacks == b.lacks);
        let lines = runs.flat_map(|run| run.iter().enumerate()).map(|(index, member)| {
            let text = match (&member.value, &member.lacks) {
                (_, Some(lacks)) if index == 0 => format!("no value: {lacks}"),
                (value, _) => value.clone().unwrap_or("no value, for the same reason".into()),
            };
            printable(&format!("{:widest$}  {text}", member.name))
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
