//! The threads view: each element naming the threads that hold it, and as which value.

use std::fmt::Write;

use super::crop::ways_to_see_more;
use super::figure::{Axis, COLORS, Link, Look, Mark, Pane};
use super::{ColorBy, Error, Figure, Options};
use crate::layout::ceil_div;
use crate::message::{Message, Setting, message};
use crate::thread::{Operand, Owner, Owners, Role};

impl Figure {
    /// One operand; or A, B and C with their shared axes lined up; or a source beside its destination.
    pub fn threads(operands: &[Operand], options: &Options) -> Result<Self, Error> {
        let is_mma = operands.len() > 1 && operands[0].mma.is_some();
        let warp = operands.first().map_or(32, |operand| operand.archs.lanes() as i64);
        let by = options.color_by.unwrap_or(ColorBy::Thread);
        if matches!(by, ColorBy::Bank | ColorBy::Tile | ColorBy::Offset) {
            return Err(Error::ColorNotInView(by, "threads"));
        }
        let number = |[row, column]: [i64; 2], thread: i64| match by {
            ColorBy::Thread => Some(thread),
            ColorBy::Warp => Some(thread / warp),
            ColorBy::Row => Some(row),
            ColorBy::Column => Some(column),
            _ => None,
        };
        let (mut panes, mut remarks) = (Vec::new(), Vec::new());
        for (index, operand) in operands.iter().enumerate() {
            let role = operand.mma.as_ref().map(|&(role, _)| role).filter(|_| is_mma);
            let is_transposed = role == Some(Role::B);
            let pane = match pane(operand, is_transposed, options, number, &mut remarks) {
                Err(Error::WindowOutside { .. }) if is_mma => {
                    Err(Error::WindowMissesOperand(operand.name))
                }
                pane => pane,
            }?;
            panes.push(Pane {
                link: Link::Owners { is_paired: operands.len() > 1 && !is_mma },
                place: role.map_or([0, index], |role| [[1, 0], [0, 1], [1, 1]][role as usize]),
                ..pane
            });
            if let Some(thread) = options.thread {
                remarks.push(holdings(operand, thread)?);
            }
        }
        let caption = "Each cell names the threads (T) that hold the element, and as which of their values (V).".into();
        let mark = |mark| match mark {
            Mark::Unused => "held by no thread",
            Mark::Picked => "asked for",
            _ => "the others",
        };
        Ok(Self {
            remarks,
            ..Self::new(
                caption,
                panes,
                format!("{by} mod {COLORS}"),
                |color| color.to_string(),
                mark,
            )
        })
    }
}

/// How many of one thread's values are spelt out under the picture.
const MAX_LISTED: usize = 64;

/// How many owners of one element are spelt out. The longest cell sets the width of all.
const MAX_OWNERS: usize = 8;

/// Where a thread's values lie.
fn holdings(operand: &Operand, thread: i64) -> Result<Message, Error> {
    let place = |(value, [row, column]): (usize, [i64; 2])| format!("V{value} ({row},{column})");
    let places: Vec<_> =
        operand.coordinates(thread)?.enumerate().map(place).take(MAX_LISTED).collect();
    let (name, places, values) = (operand.name, places.join(", "), operand.values());
    let listed = message!("T{thread} holds in {name}: {places}");
    if values <= MAX_LISTED as i64 {
        return Ok(listed);
    }
    Ok(message!(listed, ", … {values} in all; ", Setting::Format.to("json"), " has each"))
}

fn pane(
    operand: &Operand,
    is_transposed: bool,
    options: &Options,
    color: impl Fn([i64; 2], i64) -> Option<i64>,
    remarks: &mut Vec<Message>,
) -> Result<Pane, Error> {
    let (vector, [height, width]) = (options.vector()?, operand.tile());
    // Values are joined down the first axis if that is the way they run.
    let runs_down = operand.values() > 1 && height > 1 && operand.layout().modes()[1].at(1) == 1;
    let drawn = |[a, b]: [i64; 2]| if is_transposed { [b, a] } else { [a, b] };
    let (spans, sizes) = (
        drawn(if runs_down { [vector.min(height), 1] } else { [1, vector.min(width)] }),
        drawn([height, width]),
    );
    let mut cropped = options.clone();
    let is_cropped = !cropped
        .crop([0, 1].map(|axis| ceil_div(sizes[axis], spans[axis])), &[], height * width)?
        .is_empty();
    let window = cropped.window;
    let remark =
        message!("Cropped. For more, pick an ", Setting::Operand, ", ", ways_to_see_more());
    remarks.extend(Some(remark).filter(|remark| is_cropped && !remarks.contains(remark)));

    let [rows, columns] =
        if is_transposed { [operand.axes[1], operand.axes[0]] } else { operand.axes };
    let title = format!("{}: {} × {} ({rows} × {columns})", operand.name, sizes[0], sizes[1]);
    let mut pane = Pane::new(
        title,
        Axis::counting(rows, window.rows.clone(), spans[0]),
        Axis::counting(columns, window.columns.clone(), spans[1]),
    );
    let owners = Owners::of(operand)?;
    let (mut text, mut places) = (String::new(), Vec::new());
    for cell in window.rows.flat_map(|row| window.columns.clone().map(move |column| [row, column]))
    {
        let along =
            |axis: usize| cell[axis] * spans[axis]..sizes[axis].min((cell[axis] + 1) * spans[axis]);
        places.clear();
        places.extend(along(0).flat_map(|row| along(1).map(move |column| drawn([row, column]))));
        let held = || places.iter().flat_map(|&place| owners.at(place));
        let is_picked = |&place: &[i64; 2]| options.at.as_ref().is_some_and(|at| at[..] == place);
        let mark = match options.thread {
            _ if held().next().is_none() => Mark::Unused,
            _ if places.iter().any(is_picked) => Mark::Picked,
            Some(thread) if held().any(|owner| owner.threads.binary_search(&thread).is_ok()) => {
                Mark::Picked
            }
            Some(_) => Mark::Faded,
            None => Mark::None,
        };
        text.clear();
        spell(&mut text, &owners, &places);
        pane.push(
            &text,
            Look::new(held().next().and_then(|first| color(cell, first.threads[0])), mark),
        );
    }
    Ok(pane)
}

/// `T0 V0..3` if the same threads hold all of `places` as consecutive values, and otherwise each one.
pub(crate) fn spell(text: &mut String, owners: &Owners, places: &[[i64; 2]]) {
    let later = |steps| {
        owners.at(places[0]).map(move |owner| Owner { value: owner.value + steps, ..owner })
    };
    let is_run =
        places.iter().zip(0..).skip(1).all(|(&place, steps)| owners.at(place).eq(later(steps)));
    let (shown, more) = if is_run { (&places[..1], places.len() as i64 - 1) } else { (places, 0) };
    for (index, Owner { threads, value }) in
        shown.iter().flat_map(|&place| owners.at(place).take(MAX_OWNERS)).enumerate()
    {
        text.push_str(if index == 0 { "T" } else { "; T" });
        spell_threads(text, threads);
        // Writing to a string cannot fail.
        let _ = if more > 0 {
            write!(text, " V{value}..{}", value + more)
        } else {
            write!(text, " V{value}")
        };
    }
    let left_out: usize =
        shown.iter().map(|&place| owners.at(place).len().saturating_sub(MAX_OWNERS)).sum();
    if left_out > 0 {
        let _ = write!(text, "; +{left_out}");
    }
}

/// `5`, `0,16`, `0..127`, `0..3,16..19`, or `0,32,..,224`.
fn spell_threads(text: &mut String, threads: &[i64]) {
    let _ = match *threads {
        [first, second, _, _, .., last]
            if second > first + 1
                && threads.windows(2).all(|pair| pair[1] - pair[0] == second - first) =>
        {
            write!(text, "{first},{second},..,{last}")
        }
        _ => threads.chunk_by(|a, b| a + 1 == *b).enumerate().try_for_each(|(index, run)| {
            text.push_str(if index == 0 { "" } else { "," });
            match run {
                [first, .., last] => write!(text, "{first}..{last}"),
                _ => write!(text, "{}", run[0]),
            }
        }),
    };
}
