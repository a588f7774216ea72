//! `tilescope banks [LAYOUT] --read=ACCESS --write=ACCESS`

use std::process::ExitCode;

use serde_json::{Value, json};

use super::format::Format;
use super::kernel::{self, Kernel, table};
use super::picture::Picture;
use super::{Error, tell_idle, tell_notes, those};
use crate::CommandLine;
use crate::analysis::banks::{Lane, Measurement, Space, Worst};
use crate::analysis::descriptor::{Fields, Illegal, Verdict};
use crate::layout::IntTuple;
use crate::view::Figure;

const ABOUT: &str = "\
Counts each access's bank conflicts in a tile, and says which lanes collide.

Usage:
  tilescope banks [LAYOUT] --read=ACCESS --write=ACCESS [OPTIONS]

Accesses:
  rows(BYTES[, LANES])   columns(BYTES)   ldmatrix   stmatrix
  tma   wgmma   tcgen05   transposed(ACCESS)   cp_async(ACCESS)
  lanes(COORD, BYTES[, (LANES…)][, j=0..3])   tv(LAYOUT, (M,N))
  a tiled copy, or an MMA's operand such as SM80_16x8x16_F32F16F16F32_TN.A

Examples:
  tilescope banks '(64,64):(64,1)' --dtype=f16 --read=ldmatrix
  tilescope banks --read='lanes(128 * l, 4)'";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let options = kernel::Options::read(&mut cmd)?;
    let picture = Picture::read_plain(&mut cmd)?;
    let draws = cmd.get_choice(
        ("view", "banks draws the lanes of each worst instruction"),
        &[("report", false), ("banks", true)],
    )?;
    let checks = cmd.check_flag((
        "check",
        "exit with 1 if an access conflicts, or a descriptor is not legal",
    ))?;
    let kernel = options.kernel(cmd.finish()?, &picture.options.window)?;
    let measurements = kernel.measure()?;
    tell_notes(&kernel.caveats(&measurements));

    let report = Report { kernel: &kernel, measurements: &measurements };
    let is_text = matches!(picture.format, Format::Plain | Format::Table);
    let is_json = picture.format == Format::Json;
    let idle = [picture.idle(true, true), those([(draws == Some(true) && is_json, "--view")])];
    tell_idle(&idle.concat(), "this format");
    if is_json {
        picture.output.report("", report.json())?;
    } else if draws.unwrap_or(!is_text) {
        let mut figure = report
            .figure(false)
            .ok_or_else(|| Error::Usage("a descriptor has no lanes to draw".into()))?;
        // A picture has little room for text, so the verdict comes first.
        figure.remarks = report.findings();
        figure.remarks.rotate_right(1);
        picture.write(&figure)?;
    } else if !is_text {
        return Err(Error::Usage(
            "the report is text or JSON; this format holds --view=banks".into(),
        ));
    } else {
        let figure = report.figure(true).filter(|_| picture.format == Format::Table);
        picture.write_under(&report.text(), figure.as_ref())?;
    }
    Ok(ExitCode::from(u8::from(checks && !measurements.iter().all(Measurement::is_clean))))
}

fn wrapping() -> textwrap::Options<'static> {
    textwrap::Options::new(80).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

struct Report<'a> {
    kernel: &'a Kernel,
    measurements: &'a [Measurement],
}

impl Report<'_> {
    fn named(&self) -> impl Iterator<Item = (&String, &Measurement)> {
        self.kernel.names.iter().zip(self.measurements)
    }

    fn is_global(&self) -> bool {
        self.kernel.buffer.space == Space::Global
    }

    fn title(&self) -> String {
        let buffer = &self.kernel.buffer;
        let memory = format!(
            "{} {} memory",
            buffer.arch,
            if self.is_global() { "global" } else { "shared" }
        );
        if self.kernel.has_layout {
            format!("{}, {}-bit elements, {memory}", buffer.chain, buffer.bits)
        } else {
            format!("Byte addresses, {memory}")
        }
    }

    fn text(&self) -> String {
        let row = |(name, it): (&String, &Measurement)| {
            let last = if self.is_global() {
                format!("{:.1}%", 100.0 * it.cost.efficiency())
            } else {
                it.cost.ways.to_string()
            };
            let numbers = [it.width, it.instructions, it.cost.total, it.cost.ideal()]
                .map(|it| it.to_string());
            [name.clone()].into_iter().chain(numbers).chain([last]).collect()
        };
        let rows: Vec<_> =
            self.named().filter(|(_, it)| it.descriptor.is_none()).map(row).collect();
        let (unit, last) = match self.kernel.buffer.arch.is_amd() {
            _ if self.is_global() => ("sectors", "efficiency"),
            true => ("cycles", "ways"),
            false => ("wavefronts", "ways"),
        };
        let costs = (!rows.is_empty())
            .then(|| table(&["access", "bytes", "instructions", unit, "ideal", last], rows, 1..6));
        let parts = [
            Some(self.title()),
            costs,
            Some(textwrap::fill(&self.findings().join("\n"), wrapping())),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    /// What each costly or descriptor access does, and then the verdict.
    fn findings(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, it) in self.named() {
            match (&it.descriptor, &it.worst) {
                (Some(Ok(it)), _) => {
                    lines.push(format!("{name}: legal, as {}: {}.", it.mode.description, it.fields))
                }
                (Some(Err(reason)), _) => lines.push(format!("{name}: not legal; {reason}.")),
                (_, Some(worst)) if !it.is_clean() => {
                    lines.extend(self.explain(name, it.width, worst))
                }
                _ => {}
            }
        }
        let (arch, excess) = (
            self.kernel.buffer.arch,
            self.measurements.iter().map(|it| it.cost.excess).sum::<i64>(),
        );
        let is_misaligned = self
            .measurements
            .iter()
            .any(|it| matches!(it.descriptor, Some(Err(Illegal::Misaligned(_)))));
        let advice = if self.kernel.has_layout && !is_misaligned {
            " `tilescope swizzle` looks for a better layout."
        } else {
            ""
        };
        lines.push(match (self.is_global(), excess) {
            (true, 0) => format!("No sector is wasted on {arch}."),
            (true, _) => format!("Wasted sectors on {arch}: {excess}."),
            (_, 0) if self.measurements.iter().all(Measurement::is_clean) => {
                format!("No bank conflicts on {arch}.")
            }
            (_, 0) => format!("Not legal on {arch}.{advice}"),
            _ => format!("Bank conflicts on {arch}: {excess} above the ideal.{advice}"),
        });
        lines
    }

    fn explain(&self, name: &str, bytes: i64, worst: &Worst) -> Vec<String> {
        let Worst { index, cost, busiest: [phase, bank], .. } = worst;
        if self.is_global() {
            return vec![format!(
                "{name}: instruction {index} touches {} sectors for {} bytes.",
                cost.total, cost.useful_bytes
            )];
        }
        let banks = if bytes > 4 {
            format!("banks {bank}-{}", *bank as i64 + bytes / 4 - 1)
        } else {
            format!("bank {bank}")
        };
        let lanes = worst.lanes.iter().filter(|lane| [lane.phase, lane.bank] == [*phase, *bank]);
        // The spaces within an item must not break, so they are put in after wrapping.
        let item = |lane: &Lane| format!("lane~{}~at~{}", lane.number, self.place(lane));
        let items = lanes.map(item).collect::<Vec<_>>().join(", ");
        let wrapped = textwrap::wrap(&items, wrapping().width(78))
            .into_iter()
            .map(|line| format!("  {}", line.replace('~', " ")));
        let head = format!(
            "{name}: in instruction {index}, these lanes ask {banks} for {} different words at once:",
            cost.ways
        );
        [head].into_iter().chain(wrapped).collect()
    }

    fn place(&self, lane: &Lane) -> String {
        if self.kernel.has_layout {
            IntTuple::from(&lane.coordinate[..]).to_string()
        } else {
            lane.address.to_string()
        }
    }

    /// With `conflicts_only`, just the phases that the report explains.
    fn figure(&self, conflicts_only: bool) -> Option<Figure> {
        let shown = self.named().filter(|(_, it)| !conflicts_only || it.cost.ways > 1);
        let panes: Vec<_> = shown
            .filter_map(|(name, it)| {
                it.worst
                    .as_ref()
                    .map(|worst| (format!("{name}: instruction {}", worst.index), it.width, worst))
            })
            .collect();
        let mut figure = (!panes.is_empty()).then(|| Figure::banks(&panes, conflicts_only))?;
        figure.title =
            if conflicts_only { "The worst phase of each access".into() } else { self.title() };
        Some(figure)
    }

    fn json(&self) -> Value {
        let (buffer, is_global) = (&self.kernel.buffer, self.is_global());
        let lane = |lane: &Lane| {
            let [phase, bank] =
                [lane.phase, lane.bank].map(|number| (!is_global).then_some(number));
            json!({ "lane": lane.number, "coordinate": lane.coordinate, "address": lane.address, "phase": phase, "bank": bank })
        };
        let access = |(name, it): (&String, &Measurement)| {
            let worst = |worst: &Worst| json!({ "instruction": worst.index, "lanes": worst.lanes.iter().map(lane).collect::<Vec<_>>() });
            let mut data = json!({
                "access": name, "width": it.width, "instructions": it.instructions,
                "total": it.cost.total, "ideal": it.cost.ideal(), "excess": it.cost.excess,
                "ways": (!is_global).then_some(it.cost.ways),
                "efficiency": is_global.then(|| it.cost.efficiency()),
                "legal": true, "reason": null, "hardware": null,
                "worst": it.worst.as_ref().map(worst), "notes": it.notes,
            });
            if let Some(verdict) = &it.descriptor {
                add_verdict(&mut data, verdict);
                data["hardware"] = data["mode"].clone();
            }
            data
        };
        json!({
            "layout": self.kernel.has_layout.then(|| buffer.chain.to_string()),
            "arch": buffer.arch.to_string(), "space": if is_global { "global" } else { "shared" },
            "accesses": self.named().map(access).collect::<Vec<_>>(),
        })
    }
}

/// Gives an object the keys of a descriptor.
pub(super) fn add_verdict(data: &mut Value, verdict: &Verdict) {
    data["legal"] = json!(verdict.is_ok());
    data["reason"] = json!(verdict.as_ref().err().map(Illegal::to_string));
    data["mode"] = json!(verdict.as_ref().ok().map(|it| it.mode.name));
    match verdict.as_ref().map(|it| &it.fields) {
        Ok(Fields::Mma { major, lbo, sbo, block }) => {
            (data["major"], data["block"]) = (json!(major.to_string()), json!(block));
            (data["lbo"], data["sbo"]) = (json!(lbo), json!(sbo));
        }
        Ok(Fields::Tma { extent, boxes }) => {
            (data["box"], data["boxes"]) = (json!(extent), json!(boxes))
        }
        Err(_) => {}
    }
}
