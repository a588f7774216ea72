//! The bank conflicts, or the wasted sectors, of each access to a tile.

use std::fmt;

use serde::Serialize;

use super::idle::Idle;
use super::prose::{cost_unit, counted, grouped, table};
use super::{Output, TileUse};
use crate::Error;
use crate::analysis::banks::{Lane, Measurement, Worst};
use crate::analysis::descriptor::{Illegal, Verdict};
use crate::gpu::address::BANKS;
use crate::gpu::{Arch, HardwareMode, Space};
use crate::layout::{Chain, IntTuple};
use crate::message::{Message, Setting, message};
use crate::notation::Reading;
use crate::render::{Document, Format, Target};
use crate::text::wrapped_to;
use crate::view::{Figure, Options};

/// The width that sentences are wrapped to.
const COLUMNS: usize = 80;

/// What each access to a tile costs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BankReport {
    /// The tile's layout, unless the lanes gave byte addresses.
    pub layout: Option<Chain>,
    /// The width of an element.
    #[serde(skip)]
    pub element_bits: u32,
    /// The GPU.
    pub arch: Arch,
    /// Shared memory or global memory.
    #[serde(serialize_with = "super::json::space")]
    pub space: Space,
    /// In the order given.
    pub accesses: Vec<AccessCost>,
    #[serde(skip)]
    base: i64,
    /// What the caller should know about the texts, and every access's own notes.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// What one access costs: wavefronts or LDS cycles in shared memory, and sectors in global memory.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AccessCost {
    /// Its name, such as `read ldmatrix`.
    pub access: String,
    /// The bytes in each lane's vector, or 0 if it goes through a descriptor.
    pub width: i64,
    /// How many instructions all warps issue together.
    pub instructions: i64,
    /// The cost of them all.
    pub total: i64,
    /// The cost if nothing conflicted, or if no sector were wasted.
    pub ideal: i64,
    /// The total less the ideal.
    pub excess: i64,
    /// In shared memory, the worst conflict: N for an N-way conflict, and 1 for none.
    pub ways: Option<i64>,
    /// In global memory, the share of the fetched bytes that were asked for.
    pub efficiency: Option<f64>,
    /// For TMA, wgmma and tcgen05: the descriptor, or why the layout can have none.
    #[serde(flatten, serialize_with = "super::json::verdict")]
    pub descriptor: Option<Verdict>,
    /// The swizzle mode of that descriptor.
    pub hardware: Option<HardwareMode>,
    /// The first of the costliest instructions.
    pub worst: Option<Worst>,
    /// What limits the result: a rule that is uncertain, or lanes that fall outside the tile.
    pub notes: Vec<Message>,
}

/// What a [`BankReport`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BankView {
    /// A table of costs, and which lanes collide.
    Report,
    /// A figure of each access's worst instruction.
    Banks,
}

/// Counts the cost of each access to `tile`.
pub fn banks(tile: &TileUse) -> Result<BankReport, Error> {
    let (buffer, measurements) = (&tile.buffer, tile.measure()?);
    let is_global = buffer.space == Space::Global;
    let describe = |(name, it): (&String, Measurement)| AccessCost {
        access: name.clone(),
        width: it.width,
        instructions: it.instructions,
        total: it.cost.total,
        ideal: it.cost.ideal(),
        excess: it.cost.excess,
        ways: (!is_global).then_some(it.cost.ways),
        efficiency: is_global.then(|| it.cost.efficiency()),
        hardware: it.descriptor.iter().flatten().map(|descriptor| descriptor.mode).next(),
        descriptor: it.descriptor,
        worst: it.worst,
        notes: it.notes,
    };
    Ok(BankReport {
        layout: tile.has_layout.then(|| buffer.chain.clone()),
        element_bits: buffer.bits,
        base: buffer.base,
        arch: buffer.arch,
        space: buffer.space,
        notes: tile.notes_with(&measurements),
        accesses: tile.names.iter().zip(measurements).map(describe).collect(),
    })
}

impl AccessCost {
    /// Whether it is legal, and costs no more than it must.
    pub fn is_clean(&self) -> bool {
        self.excess == 0 && !matches!(self.descriptor, Some(Err(_)))
    }
}

impl BankReport {
    /// Whether every access is legal, and costs no more than it must.
    pub fn is_clean(&self) -> bool {
        self.accesses.iter().all(AccessCost::is_clean)
    }

    /// The lanes of each access's worst instruction, against the banks or sectors that they touch.
    pub fn figure(&self) -> Result<Figure, Error> {
        let mut figure = self
            .lanes(self.accesses.iter(), false)
            .ok_or_else(|| Error::request("an access through a descriptor has no lanes to draw"))?;
        figure.title = self.title();
        // A picture has little room for text, so the verdict comes first.
        let remarks = [self.verdict()].into_iter().chain(self.findings());
        figure.remarks = remarks.map(Message::from).collect();
        Ok(figure)
    }

    /// Ready to write. With no `view`, text and JSON hold the report and other formats the figure.
    pub fn prepare(
        &self,
        target: impl Into<Target>,
        view: Option<BankView>,
    ) -> Result<Output<'_>, Error> {
        let target = target.into();
        let conflicts = self.accesses.iter().filter(|access| access.ways > Some(1));
        let output = match (target.format, view) {
            (Format::Json, _) | (Format::Plain, None | Some(BankView::Report)) => {
                Output::of_report(self, target.format)?
            }
            (Format::Table, None | Some(BankView::Report)) => match self.lanes(conflicts, true) {
                Some(mut figure) => {
                    figure.title = "The worst phase of each access".into();
                    Document::of_figure(figure, target)?.under(self.to_string()).into()
                }
                None => Output::of_report(self, target.format)?,
            },
            (_, None | Some(BankView::Banks)) => {
                let mut figure = self.figure()?;
                if let Some(chain) = self.layout.clone().filter(|_| target.format.links_views()) {
                    let mut tile = Reading::from(chain);
                    (tile.element_bits, tile.address) = (Some(self.element_bits), Some(self.base));
                    let mut worst = self.accesses.iter().filter_map(|access| access.worst.as_ref());
                    figure =
                        figure.with_tile(&tile, worst.all(|worst| worst.banks as i64 == BANKS));
                }
                Document::of_figure(figure, target)?.into()
            }
            (_, Some(BankView::Report)) => {
                return Err(Error::request(message!(
                    "the report is text or JSON; this format can hold only ",
                    Setting::View.to("banks")
                )));
            }
        };
        let idle = Idle::default()
            .colors(&Options::default(), target, true)
            .when(view == Some(BankView::Banks) && target.format == Format::Json, Setting::View);
        Ok(output.noting(idle.note("this format")))
    }

    fn lanes<'a>(
        &self,
        accesses: impl Iterator<Item = &'a AccessCost>,
        busiest_only: bool,
    ) -> Option<Figure> {
        let worst: Vec<_> =
            accesses.filter_map(|it| Some((&*it.access, it.width, it.worst.as_ref()?))).collect();
        (!worst.is_empty()).then(|| Figure::banks(&worst, busiest_only))
    }

    fn title(&self) -> String {
        let Self { element_bits, arch, space, .. } = self;
        match &self.layout {
            Some(layout) => format!("{layout}, {element_bits}-bit elements, {arch} {space}"),
            None => format!("Byte addresses, {arch} {space}"),
        }
    }

    fn costs(&self) -> Option<String> {
        let row = |it: &AccessCost| {
            let numbers = [it.width, it.instructions, it.total, it.ideal].map(|it| it.to_string());
            let share = it.efficiency.map(|share| format!("{:.1}%", 100.0 * share));
            let last = share.or(it.ways.map(|ways| ways.to_string()));
            [it.access.clone()].into_iter().chain(numbers).chain(last).collect()
        };
        let rows: Vec<_> =
            self.accesses.iter().filter(|it| it.descriptor.is_none()).map(row).collect();
        let (unit, last) = match self.space {
            Space::Global => ("sector", "efficiency"),
            _ => (cost_unit(self.arch), "ways"),
        };
        let header = ["access", "bytes", "instructions", &format!("{unit}s"), "ideal", last];
        (!rows.is_empty()).then(|| table(&header, rows, 1..6))
    }

    /// What each costly access does, and what each descriptor is.
    fn findings(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for it @ AccessCost { access, .. } in &self.accesses {
            match (&it.descriptor, &it.worst) {
                (Some(Ok(found)), _) => {
                    let (mode, fields) = (found.mode.description, &found.fields);
                    lines.push(format!("{access}: legal, as {mode}: {fields}."));
                }
                (Some(Err(reason)), _) => lines.push(format!("{access}: not legal; {reason}.")),
                (_, Some(worst)) if !it.is_clean() => {
                    lines.extend(collision(access, it.width, worst, self.layout.is_some()))
                }
                _ => {}
            }
        }
        lines
    }

    fn verdict(&self) -> String {
        let sum = |part: fn(&AccessCost) -> i64| self.accesses.iter().map(part).sum::<i64>();
        let (arch, excess) = (self.arch, sum(|it| it.excess));
        let is_misaligned =
            |it: &AccessCost| matches!(it.descriptor, Some(Err(Illegal::Misaligned(_))));
        let advice = if self.layout.is_some() && !self.accesses.iter().any(is_misaligned) {
            " Run `tilescope swizzle` to look for a better layout."
        } else {
            ""
        };
        let [total, ideal] = [sum(|it| it.total), sum(|it| it.ideal)].map(grouped);
        match (self.space, excess) {
            (Space::Global, 0) => format!("No sector is wasted on {arch}."),
            (Space::Global, _) => {
                format!(
                    "Wasted sectors on {arch}: {} of the {total} that are touched.",
                    grouped(excess)
                )
            }
            (_, 0) if self.is_clean() => format!("No bank conflicts on {arch}."),
            (_, 0) => format!("Not legal on {arch}.{advice}"),
            _ => {
                let excess = counted(excess, cost_unit(arch));
                format!("Bank conflicts on {arch}: {excess} above the ideal of {ideal}.{advice}")
            }
        }
    }
}

/// What the worst instruction of `access` does: which lanes collide, or which sectors it wastes.
pub(super) fn collision(access: &str, width: i64, worst: &Worst, has_layout: bool) -> Vec<String> {
    let Worst { index, cost, .. } = worst;
    let Some([phase, bank]) = worst.busiest else {
        return vec![format!(
            "{access}: instruction {index} touches {} sectors to get {} bytes.",
            cost.total, cost.useful_bytes
        )];
    };
    let banks = match width / 4 {
        ..=1 => format!("bank {bank}"),
        words => format!("banks {bank}-{}", bank as i64 + words - 1),
    };
    let place = |lane: &Lane| match has_layout {
        true => IntTuple::from(&lane.coordinate[..]).to_string(),
        false => lane.address.to_string(),
    };
    let lanes = worst.lanes.iter().filter(|it| (it.phase, it.bank) == (Some(phase), Some(bank)));
    // The spaces within an item must not break, so they are put in after wrapping.
    let items: Vec<_> = lanes.map(|it| format!("lane~{}~at~{}", it.number, place(it))).collect();
    let heading = format!(
        "{access}: in instruction {index}, these lanes ask {banks} for {} different words at once:",
        cost.ways
    );
    let items = wrapped_to(COLUMNS, &items.join(", "), "  ", 2).replace('~', " ");
    [heading].into_iter().chain(items.lines().map(String::from)).collect()
}

impl fmt::Display for BankReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.title())?;
        if let Some(costs) = self.costs() {
            writeln!(f, "{costs}\n")?;
        }
        let lines = [self.findings(), vec![self.verdict()]].concat();
        f.write_str(&wrapped_to(COLUMNS, &lines.join("\n"), "", 0))
    }
}
