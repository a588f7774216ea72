//! A layout as Triton's users write it.

use serde::Serialize;

use crate::triton::{Obstacle, Tensor};

/// A layout as Gluon and as TTGIR, or why it has no such form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct InTriton {
    /// As a Gluon expression.
    pub gluon: Option<String>,
    /// As a TTGIR attribute.
    pub ttgir: Option<String>,
    /// Why Triton cannot hold it, if it cannot.
    #[serde(rename = "no_triton", skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
}

impl InTriton {
    pub(super) fn of(tensor: &Tensor) -> Self {
        Self { gluon: tensor.gluon(), ttgir: Some(tensor.encoding.to_string()), obstacle: None }
    }

    pub(super) fn found(found: Result<Tensor, Obstacle>) -> Self {
        found.map_or_else(Self::none, |tensor| Self::of(&tensor))
    }

    pub(super) fn none(reason: impl ToString) -> Self {
        Self { obstacle: Some(reason.to_string()), ..Self::default() }
    }

    /// Each line after a line break, with its name in a column of this width.
    pub(super) fn lines(&self, width: usize) -> String {
        let obstacle = self.obstacle.as_ref().map(|reason| format!("none: {reason}"));
        let lines = [("Gluon", &self.gluon), ("TTGIR", &self.ttgir), ("Triton", &obstacle)];
        let line = |(name, text): (&str, &Option<String>)| {
            Some(format!("\n{name:width$} {}", text.as_ref()?))
        };
        lines.into_iter().filter_map(line).collect()
    }
}
