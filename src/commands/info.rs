//! `tilescope info LAYOUT`

use std::process::ExitCode;

use serde_json::{Value, json};

use super::banks::add_verdict;
use super::input::{self, Input};
use super::output::Output;
use super::{Error, tell_idle, tell_notes};
use crate::CommandLine;
use crate::analysis::banks::{self, Buffer, Space};
use crate::analysis::{self, Break, HardwareMode, Vector};
use crate::layout::{self, Chain, IntTuple, Stage};
use crate::notation::{Consulted, Reading, code};
use crate::thread::Instruction;

const ABOUT: &str = "\
Tells a layout's size, holes, overlaps, widest vector, swizzle and CuTe form.

Usage:
  tilescope info LAYOUT [OPTIONS]

Example:
  tilescope info 'TensorOpMultiplicand<16,64>' --extent=64,64";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let input = Input::read(&mut cmd)?;
    let output = Output::read_report(&mut cmd)?;
    let [text] = input::texts(cmd.finish()?, "one layout")?;
    let reading = input.reader()?.layout(&text)?;
    tell_notes(&reading.notes);
    let shown =
        Consulted { dtype: true, base: reading.element_bits.is_some(), ..Consulted::default() };
    tell_idle(&input.idle(reading.consulted, shown), "a layout whose element width is unknown");
    if let [_, .., last] = &reading.operands[..] {
        super::tell(
            "note",
            format!(
                "this describes the thread-value layout of {}; add .{} or the like for another",
                last.name, reading.operands[0].name
            ),
        );
    }

    // Dropping the bits of a swizzle that never act is sound only if its unit is known.
    let chain =
        if reading.has_open_unit() { reading.chain.clone() } else { reading.chain.simplify() };
    let mut facts = Facts { chain, reading, lines: Vec::new(), data: json!({}) };
    super::progress::timed(|| facts.memory().and_then(|()| facts.vector()))?;
    let alignment = facts.swizzles();
    facts.hardware(alignment)?;
    facts.forms();
    output.report(&facts.lines.join("\n"), facts.data)?;
    Ok(ExitCode::SUCCESS)
}

/// Each fact twice: as a line for people, and under a key for programs.
struct Facts {
    reading: Reading,
    /// The simplest form.
    chain: Chain,
    lines: Vec<String>,
    data: Value,
}

/// A fact that is too costly to find is left out, rather than losing all the others.
fn if_decided<T>(result: Result<T, layout::Error>) -> Result<Option<T>, layout::Error> {
    match result {
        Err(
            layout::Error::Undecided | layout::Error::TableTooLarge | layout::Error::TooIrregular,
        ) => Ok(None),
        other => other.map(Some),
    }
}

const UNDECIDED: &str = "not known: the layout is too irregular to tell at this size";

impl Facts {
    fn add(&mut self, name: &str, text: impl std::fmt::Display, data: Value) {
        self.lines.push(format!("{name:10} {text}"));
        for (key, value) in data.as_object().into_iter().flatten() {
            self.data[key] = value.clone();
        }
    }

    /// ` (N bytes)`, if the width is known.
    fn in_bytes(&self, elements: i64) -> String {
        match self.reading.element_bits.map(|bits| i128::from(elements) * i128::from(bits)) {
            Some(bits) if bits % 8 == 0 => format!(" ({} bytes)", bits / 8),
            Some(bits) => format!(" ({bits} bits)"),
            None => String::new(),
        }
    }

    fn memory(&mut self) -> Result<(), Error> {
        let (extent, bits) = (self.chain.extent().to_vec(), self.reading.element_bits);
        let (size, cosize, slots) = (self.chain.size(), self.chain.cosize()?, self.chain.slots()?);
        self.add("extent", IntTuple::from(&extent[..]), json!({ "extent": extent }));
        self.add(
            "element",
            bits.map_or("width not given; see --dtype".into(), |bits| format!("{bits} bits")),
            json!({ "element_bits": bits }),
        );
        self.add("size", format!("{size}{}", self.in_bytes(size)), json!({ "size": size }));
        let mut text = format!("{cosize}{}", self.in_bytes(cosize));
        if slots.start < 0 {
            text += &format!("; the lowest offset is {}", slots.start);
        } else if slots.end > cosize {
            text += &format!("; the capacity is {}{}", slots.end, self.in_bytes(slots.end));
        }
        if let allocated = self.reading.chain.allocated()?.end
            && allocated < cosize
        {
            text += &format!(
                "; CuTe's cosize leaves out the swizzle and gives {allocated}, which is too few"
            );
        }
        self.add("cosize", text, json!({ "cosize": cosize }));

        let distinct = if_decided(analysis::distinct_offsets(&self.chain))?;
        let (holes, overlaps) = (
            distinct.map(|distinct| cosize - slots.start - distinct),
            distinct.map(|distinct| size - distinct),
        );
        let count = |count: Option<i64>, what: &str| match count {
            None => UNDECIDED.into(),
            Some(0) => "none".into(),
            Some(count) => format!("{count} {what}"),
        };
        self.add("holes", count(holes, "unused below the cosize"), json!({ "holes": holes }));
        let data =
            json!({ "overlaps": overlaps, "injective": overlaps.map(|overlaps| overlaps == 0) });
        self.add("overlaps", count(overlaps, "in a slot that an earlier element has"), data);
        Ok(())
    }

    fn vector(&mut self) -> Result<(), Error> {
        if let Some((address, bits)) = self.reading.address.zip(self.reading.element_bits)
            && bits.is_power_of_two()
            && address % i64::from(bits.div_ceil(8)) != 0
        {
            let limit = format!("the address {address:#x} is not aligned even to one element");
            let data = json!({ "vector": { "elements": 1, "axis": null, "limit": limit } });
            self.add("vector", format!("1; no wider, since {limit}"), data);
            return Ok(());
        }
        let base = self
            .reading
            .address
            .zip(self.reading.element_bits)
            .map_or(0, |(address, bits)| address % (1 << 48) * 8 / i64::from(bits));
        let Some(Vector { elements, axis, wider }) =
            if_decided(analysis::widest_vector(&self.chain, base))?
        else {
            self.add("vector", UNDECIDED, json!({ "vector": null }));
            return Ok(());
        };
        let place = |coordinate: &[i64]| {
            self.chain
                .offset(coordinate)
                .map(|offset| format!("{} is at offset {offset}", IntTuple::from(coordinate)))
        };
        let (twice, along) = (2 * elements, axis.unwrap_or(0));
        let reason = match wider {
            Break::NoContiguousAxis => "no axis has a step of 1".into(),
            Break::Extent => {
                format!("{twice} does not divide the extent, {}", self.chain.extent()[along])
            }
            Break::Misaligned(start) if base % twice != 0 => format!(
                "{}, which from this base address is not aligned to {twice}",
                place(&start)?
            ),
            Break::Misaligned(start) => {
                format!("{}, which is not a multiple of {twice}", place(&start)?)
            }
            Break::Gap(after) => {
                let mut before = after.clone();
                before[along] -= 1;
                format!("{} but {}", place(&before)?, place(&after)?)
            }
        };
        let direction = axis.map(|axis| format!(" along axis {axis}")).unwrap_or_default();
        let text =
            format!("{elements}{}{direction}; no wider, since {reason}", self.in_bytes(elements));
        self.add(
            "vector",
            text,
            json!({ "vector": { "elements": elements, "axis": axis, "limit": reason } }),
        );
        Ok(())
    }

    /// Gives the period of the longest in bytes.
    fn swizzles(&mut self) -> Option<i64> {
        let (bits, mut all, mut alignment) = (self.reading.element_bits, Vec::new(), None);
        for stage in self.chain.outer().to_vec() {
            let Stage::Swizzle(swizzle) = stage else { continue };
            // Under an outer layout it acts on indices, which have no size in bytes.
            let on_bytes = bits
                .filter(|_| self.chain.layouts().count() == 1)
                .and_then(|bits| swizzle.in_units(bits, 8));
            let text = match on_bytes {
                Some(on_bytes) => format!("{swizzle} on elements, {on_bytes} on bytes"),
                None if self.chain.layouts().count() > 1 => {
                    format!("{swizzle}, within a chain of layouts")
                }
                None => format!("{swizzle} on elements"),
            };
            self.add("swizzle", text, json!({}));
            alignment = alignment.max(on_bytes.map(|swizzle| swizzle.period()));
            all.push(json!({ "elements": swizzle.to_string(), "bytes": on_bytes.map(|swizzle| swizzle.to_string()) }));
        }
        if let [Stage::Swizzle(written)] = self.reading.chain.outer()
            && self.reading.chain.outer() != self.chain.outer()
        {
            self.add(
                "",
                format!("(written as {written}, which at this extent comes to the same)"),
                json!({}),
            );
        }
        if all.is_empty() {
            self.add("swizzle", "none", json!({}));
        }
        self.data["swizzles"] = all.into();
        alignment
    }

    fn hardware(&mut self, alignment: Option<i64>) -> Result<(), Error> {
        let Reading { element_bits, address, space, .. } = self.reading;
        let buffer = |bits| Buffer {
            base: address.unwrap_or(0),
            ..Buffer::new(self.reading.clone().into_cute().chain, bits)
        };
        let verdicts = match (element_bits, space) {
            (_, Some(space)) if space != Space::Shared => Err(format!("none: it lies in {space}")),
            (None, _) => Err("not known without --dtype".into()),
            (Some(bits), _) => match buffer(bits).descriptors() {
                Err(banks::Error::TooLarge | banks::Error::Layout(_)) => Err(UNDECIDED.into()),
                other => other.map_err(|error| error.to_string()),
            },
        };
        let legal =
            verdicts.iter().flatten().filter_map(|(by, it)| Some((*by, it.as_ref().ok()?.mode)));
        let legal: Vec<_> = legal.filter(|&(_, mode)| mode != HardwareMode::PLAIN_BOX).collect();
        // The second is wgmma if that can read it, and tcgen05 otherwise.
        let text = match (&verdicts, &legal[..]) {
            (Err(reason), _) => reason.clone(),
            (_, []) => "no mode of TMA or wgmma".into(),
            (_, [.., (_, mode)]) => {
                let names: Vec<_> =
                    legal.iter().filter(|it| it.1 == *mode).map(|it| it.0.name()).take(2).collect();
                format!("the {} mode of {} ({})", mode.name, names.join(" and "), mode.description)
            }
        };
        let mode = legal.last().map(|(_, mode)| mode.name);
        self.add("hardware", text, json!({ "hardware": mode, "alignment": alignment }));
        let mut before = None;
        for (by, verdict) in verdicts.iter().flatten() {
            let is_same = before.replace(verdict) == Some(verdict);
            let text = match verdict {
                _ if is_same => "the same".into(),
                Ok(it) if it.mode == HardwareMode::PLAIN_BOX => {
                    format!("{}, with no swizzle", it.fields)
                }
                Ok(it) => it.fields.to_string(),
                Err(reason) => format!("not legal: {reason}"),
            };
            let cautions = verdict.iter().flat_map(|it| &it.cautions).filter(|_| !is_same);
            let text = cautions.fold(text, |text, caution| format!("{text}; {caution}"));
            let mut data = json!({});
            add_verdict(&mut data, verdict);
            self.add(
                &format!("  {}", by.name()),
                text,
                json!({ Instruction::ALL[*by as usize].0: data }),
            );
        }
        // TMA needs 128 bytes whether there is a swizzle or not.
        if let Some(address) =
            address.filter(|it| it % 128 != 0 && alignment.is_none() && mode.is_some())
        {
            self.add("alignment", format!("128 bytes for TMA, and {address:#x} is not"), json!({}));
        }
        if let Some(bytes) = alignment {
            let offence = self
                .reading
                .address
                .filter(|address| address % bytes != 0)
                .map(|address| format!(", and {address:#x} is not"));
            self.add(
                "alignment",
                format!(
                    "{bytes} bytes, for the pattern to start at the base{}",
                    offence.unwrap_or_default()
                ),
                json!({}),
            );
        }
        Ok(())
    }

    fn forms(&mut self) {
        let (cute, cpp, python) =
            (self.chain.to_string(), code::cpp(&self.chain), code::python(&self.chain));
        let cropped = |mark| match self.chain.is_cropped() {
            true => format!(
                "  {mark} use only the coordinates below {}",
                IntTuple::from(self.chain.extent())
            ),
            false => String::new(),
        };
        let (cpp_note, python_note) = (cropped("//"), cropped("#"));
        self.add("CuTe", &cute, json!({ "cute": cute }));
        self.add("C++", format!("{cpp}{cpp_note}"), json!({ "cpp": cpp }));
        self.add("Python", format!("{python}{python_note}"), json!({ "python": python }));
    }
}
