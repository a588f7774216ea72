//! A report in a format, ready to write.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use super::{Subject, json};
use crate::Error;
use crate::layout::Collisions;
use crate::message::{Message, message};
use crate::render::{Document, Format};

/// A report that its format is known to hold, so that a refusal never leaves half a file.
#[derive(Debug)]
pub struct Output<'a> {
    pub(super) document: Document,
    pub(super) notes: Vec<Message>,
    /// The layout of a streamed grid, and whether only a window of it is drawn. Its collisions are
    /// counted as it is written.
    pub(super) streamed: Option<(&'a Subject, bool)>,
}

impl Output<'_> {
    /// A report that is not a picture, as text or as JSON.
    pub fn of_report(report: &(impl Display + Serialize), format: Format) -> Result<Self, Error> {
        let problem = match format {
            Format::Json => return Ok(Document::of_text(json(report)).into()),
            Format::Csv => "this result is not a grid, so it has no CSV",
            _ if format.is_picture() => "this result is not a picture",
            _ => return Ok(Document::of_text(report.to_string()).into()),
        };
        Err(Error::request(format!("{problem}; write it as plain text or JSON")))
    }

    pub(super) fn noting(mut self, note: Option<Message>) -> Self {
        self.notes.extend(note);
        self
    }

    /// Writes it, and gives the notes that depend on the format. The others are the report's.
    pub fn write(&self, out: impl Write) -> io::Result<Vec<Message>> {
        self.document.write(out)?;
        Ok(self.collisions().into_iter().chain(self.notes.iter().cloned()).collect())
    }

    /// What [`write`](Self::write) writes.
    pub fn text(&self) -> String {
        let mut bytes = Vec::new();
        self.document.write(&mut bytes).expect("a vector takes any bytes");
        String::from_utf8(bytes).expect("every format is UTF-8")
    }

    /// How far the writing has come, from 0 to 1, if that is known. Another thread may ask.
    pub fn progress(&self) -> Option<f64> {
        self.document.grid.as_ref().map(|grid| grid.progress())
    }

    /// Whether it is streamed, and runs to megabytes.
    pub(crate) fn is_long(&self) -> bool {
        self.document.grid.as_ref().is_some_and(|grid| grid.bands() > 16)
    }

    fn collisions(&self) -> Option<Message> {
        let (subject, has_window) = self.streamed?;
        let Collisions { elements, slots } = self.document.grid.as_ref()?.collisions();
        let within = if has_window { "in the window, " } else { "" };
        let noun = if slots == 1 { "offset" } else { "offsets" };
        let which = format!("{within}{elements} elements collide at {slots} {noun}");
        (slots > 0).then(|| collision_note(&which, subject))
    }
}

pub(super) fn collision_note(which: &str, subject: &Subject) -> Message {
    message!("{which}; a cell shows the first, then +N for the others; ", subject.remedy())
}

impl From<Document> for Output<'_> {
    fn from(document: Document) -> Self {
        Self { document, notes: Vec::new(), streamed: None }
    }
}
