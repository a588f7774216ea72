//! An operand as a table, repeated over a larger tile.

use super::{Error, MAX_THREADS, MAX_VALUES};
use crate::layout::index::coordinate_of;
use crate::thread::{Holder, Operand};

/// Which element each value of each thread is.
#[derive(Clone, Debug)]
pub(crate) struct Holdings {
    /// Their real numbers, rising.
    pub threads: Vec<i64>,
    /// How many each thread holds.
    pub values: usize,
    /// Thread by thread: an index in the whole tile, first axis fastest.
    pub elements: Vec<u32>,
    /// How often the operand's own tile repeats along each of its own axes.
    pub repeats: Vec<i64>,
}

/// The operand's tile, with at least two axes.
pub(super) fn shape(operand: &Operand, is_transposed: bool) -> Vec<i64> {
    let shape = if operand.shape().len() < 2 { &operand.tile() } else { operand.shape() };
    swapped(shape.into(), is_transposed)
}

fn swapped(mut axes: Vec<i64>, is_transposed: bool) -> Vec<i64> {
    axes.swap(0, is_transposed.into());
    axes
}

impl Holdings {
    /// `operand` over `tile`, which is a multiple of its own once that is transposed.
    ///
    /// Law: the values are in the order of CuTe's `partition_A` and its kin on the whole tile.
    pub(super) fn new(operand: &Operand, tile: &[i64], is_transposed: bool) -> Result<Self, Error> {
        let (own, whole) = (shape(operand, false), swapped(tile.into(), is_transposed));
        let repeats: Vec<_> = whole.iter().zip(&own).map(|(whole, own)| whole / own).collect();
        let (numbers, copies) = (operand.threads(), repeats.iter().product::<i64>());
        let values = operand.values().saturating_mul(copies);
        if numbers.cosize() > MAX_THREADS || values.saturating_mul(numbers.size()) > MAX_VALUES {
            return Err(Error::TooLarge);
        }
        let steps = (0..tile.len()).map(|axis| tile[..axis].iter().product()).collect();
        let steps = swapped(steps, is_transposed);
        let strides: Vec<_> = steps.iter().zip(&own).map(|(step, size)| step * size).collect();
        let dot = |index, sizes: &[i64], steps: &[i64]| -> i64 {
            coordinate_of(index, sizes).zip(steps).map(|(place, step)| place * step).sum()
        };

        // Each value as one of the operand's own, and the corner of the repeat that it lies in.
        let (mut order, column) = (Vec::new(), values_in_a_column(operand));
        let parts: Vec<_> = (0..operand.values()).map(|value| operand.value_part(value)).collect();
        for across in 0..copies / repeats[0] {
            for parts in parts.chunks(column as usize) {
                for down in 0..repeats[0] {
                    let repeat = down + across * repeats[0];
                    let corner = dot(repeat, &repeats, &strides);
                    order.extend(parts.iter().map(|&part| (part, corner)));
                }
            }
        }
        let mut threads: Vec<_> = (0..numbers.size()).map(|at| (numbers.at(at), at)).collect();
        threads.sort_unstable();
        let mut elements = Vec::with_capacity(threads.len() * order.len());
        for first in threads.iter().map(|&(_, at)| operand.thread_part(at)) {
            let place = |part| dot(operand.join(first, part), &own, &steps);
            elements.extend(order.iter().map(|&(part, corner)| (place(part) + corner) as u32));
        }
        let threads = threads.into_iter().map(|(number, _)| number).collect();
        Ok(Self { threads, values: order.len(), elements, repeats })
    }

    /// Each thread, with the elements of its values.
    pub fn rows(&self) -> impl Iterator<Item = (i64, &[u32])> {
        self.threads.iter().copied().zip(self.elements.chunks(self.values))
    }

    /// Each holder with its element, thread by thread.
    pub fn entries(&self) -> impl Iterator<Item = (Holder, usize)> {
        self.rows().flat_map(|(thread, row)| {
            let values = row.iter().zip(0..);
            values.map(move |(&element, value)| (Holder { thread, value }, element as usize))
        })
    }
}

/// How many of an operand's values come before the repeats down a larger tile. A tiled MMA's values
/// are (atom, (repeats down, repeats across)), and a larger tile lengthens each of the last two.
fn values_in_a_column(operand: &Operand) -> i64 {
    let across = || operand.layout().modes()[1].modes().get(1)?.modes().get(1);
    let across = operand.orders.as_ref().and_then(|_| across());
    operand.values() / across.map_or(1, |mode| mode.size())
}
