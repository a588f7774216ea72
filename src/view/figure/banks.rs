//! The banks view: one instruction's lanes against the banks or sectors that they touch.

use super::{Axis, CellData, Figure, Look, Mark, Pane};
use crate::analysis::banks::{Lane, Worst};
use crate::gpu::address::SECTOR;

impl Figure {
    /// A pane for each instruction, which comes with its access's name and its bytes a lane. With
    /// `busiest_only`, the lanes of its other phases are left out.
    pub(crate) fn banks(instructions: &[(&str, i64, &Worst)], busiest_only: bool) -> Self {
        let is_global = instructions.iter().any(|(.., worst)| worst.banks == 0);
        let pane = |(index, (name, bytes, worst)): (usize, &(&str, i64, &Worst))| Pane {
            place: if busiest_only { [index, 0] } else { [0, index] },
            ..pane(name, *bytes, worst, busiest_only)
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

fn pane(name: &str, bytes: i64, worst: &Worst, busiest_only: bool) -> Pane {
    let lanes: Vec<_> = worst
        .lanes
        .iter()
        .filter(|lane| !busiest_only || lane.phase == worst.busiest.map(|[phase, _]| phase))
        .collect();
    // A column is as many banks as one vector covers.
    let span = (bytes as u64).next_power_of_two().div_ceil(4) as i64;
    let column_of =
        |lane: &Lane| lane.bank.map_or(lane.address.div_euclid(SECTOR), |bank| bank as i64 / span);
    let mut columns: Vec<_> =
        (0..worst.banks as i64 / span).chain(lanes.iter().map(|lane| column_of(lane))).collect();
    columns.sort_unstable();
    columns.dedup();
    let label = |&column: &i64| match span {
        2.. if worst.banks > 0 => format!("{}-{}", column * span, (column + 1) * span - 1),
        _ => column.to_string(),
    };
    let axis = |name: &str, labels| Axis { name: name.into(), labels, span: 1, blocks: Vec::new() };
    let axes = [
        axis("lane", lanes.iter().map(|lane| lane.number.to_string()).collect()),
        axis(if worst.banks == 0 { "sector" } else { "bank" }, columns.iter().map(label).collect()),
    ];
    let place =
        |lane: &&Lane| (columns.partition_point(|&it| it < column_of(lane)), (*lane).clone());
    let mut pane = Pane::new(
        name.into(),
        axes,
        CellData::Lanes { lanes: lanes.iter().map(place).collect(), bytes },
    );
    pane.title = format!("{name}: instruction {}", worst.index);
    for lane in lanes {
        let look = Look::new(
            lane.phase.map(|phase| phase as i64),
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
