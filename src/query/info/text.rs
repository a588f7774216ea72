//! The facts as lines of text, each under a name.

use std::fmt;

use super::{Info, SwizzleForms, UNDECIDED, WidestVector, swizzle_modes};
use crate::analysis::tensor_memory::Footprint;
use crate::gpu::HardwareMode;
use crate::gpu::tensor_memory::{COLUMNS, LANES};
use crate::layout::IntTuple;
use crate::message::{Setting, message};

pub(super) fn line(f: &mut fmt::Formatter<'_>, name: &str, text: impl fmt::Display) -> fmt::Result {
    writeln!(f, "{name:10} {text}")
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((tensor, held)) = self.triton.as_ref().zip(self.held.as_ref()) {
            return self.write_distributed(f, tensor, held);
        }
        self.write_size(f)?;
        if let Some(tensor) = &self.triton {
            self.write_encoding(f, tensor)?;
        }
        if let Some(used) = &self.tensor_memory {
            self.write_tensor_memory(f, used)?;
        } else {
            self.write_memory(f)?;
            self.write_swizzles(f)?;
            self.write_hardware(f)?;
            self.write_alignment(f)?;
        }
        let cropped = |comment| {
            let extent = IntTuple::from(&self.extent[..]);
            let remark = format!("  {comment} use only the coordinates below {extent}");
            if self.cute.is_cropped() { remark } else { String::new() }
        };
        line(f, "CuTe", &self.cute)?;
        line(f, "C++", format!("{}{}", self.cpp, cropped("//")))?;
        write!(f, "{:10} {}{}", "Python", self.python, cropped("#"))?;
        f.write_str(&self.in_triton.lines(10))
    }
}

impl Info {
    /// `64 (128 bytes)`, or the count alone if the width is not known.
    pub(super) fn with_bytes(&self, elements: i64) -> String {
        match self.element_bits.map(|bits| i128::from(elements) * i128::from(bits)) {
            Some(bits) if bits % 8 == 0 => format!("{elements} ({} bytes)", bits / 8),
            Some(bits) => format!("{elements} ({bits} bits)"),
            None => elements.to_string(),
        }
    }

    fn write_size(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        line(f, "extent", IntTuple::from(&self.extent[..]))?;
        self.write_element(f)?;
        line(f, "size", self.with_bytes(self.size))
    }

    pub(super) fn write_element(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element_bits {
            Some(bits) => line(f, "element", format!("{bits} bits")),
            None => line(f, "element", message!("type not given; set it with ", Setting::Dtype)),
        }
    }

    fn write_tensor_memory(&self, f: &mut fmt::Formatter<'_>, used: &Footprint) -> fmt::Result {
        let run = |first: i64, last: i64| {
            if first == last { first.to_string() } else { format!("{first}..{last}") }
        };
        let runs: Vec<_> = used.lane_runs.iter().map(|it| run(*it.start(), *it.end())).collect();
        line(
            f,
            "lanes",
            format!("{} of tensor memory's {LANES}: {}", used.lanes, runs.join(", ")),
        )?;
        let columns = run(used.first_column, used.last_column());
        line(f, "columns", format!("{} of its {COLUMNS}: {columns}", used.columns))?;
        let text = match used.allocation {
            Some(columns) => format!(
                "{columns} columns; tcgen05.alloc takes a power of two from 32 to {COLUMNS}"
            ),
            None => format!("not possible: it does not fit in {COLUMNS} columns"),
        };
        line(f, "allocate", text)?;
        self.write_coverage(f, "unused in those lanes and columns")
    }

    fn write_coverage(&self, f: &mut fmt::Formatter<'_>, holes: &str) -> fmt::Result {
        let count = |count: Option<i64>, what: &str| match count {
            None => UNDECIDED.into(),
            Some(0) => "none".into(),
            Some(count) => format!("{count} {what}"),
        };
        line(f, "holes", count(self.holes, holes))?;
        line(f, "overlaps", count(self.overlaps, "at the same offset as an earlier element"))
    }

    fn write_memory(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cosize, slots, allocated, .. } = self;
        let mut text = self.with_bytes(*cosize);
        if slots.start < 0 {
            text += &format!("; the lowest offset is {}", slots.start);
        } else if slots.end > *cosize {
            text += &format!("; with its padding, the capacity is {}", self.with_bytes(slots.end));
        }
        if allocated < cosize {
            text += &format!(
                "; CuTe's cosize leaves out the swizzle and gives {allocated}, which is too few"
            );
        }
        line(f, "cosize", text)?;
        self.write_coverage(f, "unused below the cosize")?;
        let Some(WidestVector { elements, axis, limit }) = &self.vector else {
            return line(f, "vector", UNDECIDED);
        };
        let along = axis.map(|axis| format!(" along axis {axis}")).unwrap_or_default();
        line(f, "vector", format!("{}{along}; no wider, since {limit}", self.with_bytes(*elements)))
    }

    fn write_swizzles(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for SwizzleForms { elements, bytes } in &self.swizzles {
            let text = match bytes {
                Some(bytes) => format!("{elements} on elements, {bytes} on bytes"),
                None if self.cute.layouts().count() > 1 => {
                    format!("{elements}, within a composition of several layouts")
                }
                None => format!("{elements} on elements"),
            };
            line(f, "swizzle", text)?;
        }
        if let Some(written) = self.written_swizzle {
            line(f, "", format!("(written as {written}, which does the same at this extent)"))?;
        }
        if self.swizzles.is_empty() { line(f, "swizzle", "none") } else { Ok(()) }
    }

    fn write_hardware(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match (&self.untried, self.hardware) {
            (Some(reason), _) => reason.to_string(),
            (_, None) => "no mode of TMA or wgmma".into(),
            (_, Some(mode)) => {
                // The second is wgmma if that can read it, and tcgen05 otherwise.
                let users = swizzle_modes(&self.descriptors).filter(|&(_, own)| own == mode);
                let names: Vec<_> = users.map(|(by, _)| by.name()).take(2).collect();
                format!("the {} mode of {} ({})", mode.name, names.join(" and "), mode.description)
            }
        };
        line(f, "hardware", text)?;
        let mut before = None;
        for (by, verdict) in &self.descriptors {
            let text = match verdict {
                _ if before == Some(verdict) => "the same".into(),
                Ok(it) => {
                    let is_plain = it.mode == HardwareMode::PLAIN_BOX;
                    let plain = if is_plain { ", with no swizzle" } else { "" };
                    let cautions: String = it.cautions.iter().map(|it| format!("; {it}")).collect();
                    format!("{}{plain}{cautions}", it.fields)
                }
                Err(reason) => format!("not legal: {reason}"),
            };
            line(f, &format!("  {}", by.name()), text)?;
            before = Some(verdict);
        }
        Ok(())
    }

    fn write_alignment(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offence = |bytes: i64| {
            let address = self.address.filter(|address| address % bytes != 0);
            address.map(|address| format!(", and {address:#x} is not aligned to that"))
        };
        if let Some(bytes) = self.alignment {
            let text = format!("{bytes} bytes, for the swizzle pattern to start at the base");
            line(f, "alignment", text + &offence(bytes).unwrap_or_default())
        } else if let Some(offence) = offence(128).filter(|_| self.hardware.is_some()) {
            // TMA needs 128 bytes whether there is a swizzle or not.
            line(f, "alignment", format!("128 bytes for TMA{offence}"))
        } else {
            Ok(())
        }
    }
}
