//! The banks view: one instruction's lanes against the banks or sectors that they touch.

use super::Figure;
use super::figure::{Axis, Link, Look, Mark, Pane};
use crate::analysis::banks::{Lane, SECTOR, Worst};

impl Figure {
    /// A pane for each instruction, which comes with its title and its bytes a lane. With
    /// `busiest_only`, the lanes of its other phases are left out.
    pub fn banks(instructions: &[(String, i64, &Worst)], busiest_only: bool) -> Self {
        let is_global = instructions.iter().any(|(.., worst)| worst.banks == 0);
        let pane = |(index, (title, bytes, worst)): (usize, &(String, i64, &Worst))| Pane {
            place: if busiest_only { [index, 0] } else { [0, index] },
            link: Link::Lanes,
            ..pane(title, *bytes, worst, busiest_only)
        };
        let caption = if is_global {
            "Each lane's byte address, under the 32-byte sector that it lies in."
        } else {
            "Each lane's byte address, under its banks. Lanes of one phase conflict if they ask a bank for different words."
        };
        let mark = |_| "in a conflict";
        let panes = instructions.iter().enumerate().map(pane).collect();
        Self::new(caption.into(), panes, "phase".into(), |phase| phase.to_string(), mark)
    }
}

fn pane(title: &str, bytes: i64, worst: &Worst, busiest_only: bool) -> Pane {
    let lanes: Vec<_> =
        worst.lanes.iter().filter(|lane| !busiest_only || lane.phase == worst.busiest[0]).collect();
    // A column is as many banks as one piece covers.
    let span = (bytes as u64).next_power_of_two().div_ceil(4) as i64;
    let column_of = |lane: &Lane| {
        if worst.banks == 0 { lane.address.div_euclid(SECTOR) } else { lane.bank as i64 / span }
    };
    let mut columns: Vec<_> =
        (0..worst.banks as i64 / span).chain(lanes.iter().map(|lane| column_of(lane))).collect();
    columns.sort_unstable();
    columns.dedup();
    let label = |&column: &i64| match span {
        2.. if worst.banks > 0 => format!("{}-{}", column * span, (column + 1) * span - 1),
        _ => column.to_string(),
    };
    let axis = |name: &str, labels| Axis { name: name.into(), labels, span: 1, blocks: Vec::new() };
    let mut pane = Pane::new(
        title.into(),
        axis("lane", lanes.iter().map(|lane| lane.number.to_string()).collect()),
        axis(if worst.banks == 0 { "sector" } else { "bank" }, columns.iter().map(label).collect()),
    );
    for lane in lanes {
        let look = Look::new(
            (worst.banks > 0).then_some(lane.phase as i64),
            if lane.ways > 1 { Mark::Picked } else { Mark::None },
        );
        for &column in &columns {
            if column == column_of(lane) {
                pane.push(&lane.address.to_string(), look);
            } else {
                pane.push("", Look::PLAIN);
            }
        }
    }
    pane
}
