//! Where in its allocation each view of shared memory starts.
//!
//! A view's type gives its layout, through any transpose or reshape, and the shape of its
//! allocation. Only the start of a slice has to be followed from value to value.

use std::collections::HashMap;

use crate::notation::Operation;

/// What is known of a view besides its type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct View {
    /// Its type.
    pub text: String,
    /// Its first element in the allocation, along its last axes. `None` if that was not followed.
    pub origin: Option<Vec<i64>>,
    /// Whether it may be one of several buffers that lie one after another.
    pub is_buffer: bool,
}

/// The views that the operations so far have made, by the names of their values.
#[derive(Default)]
pub(super) struct Views(HashMap<String, View>);

/// Whether this type is a memdesc, and not one of tensor memory.
pub(super) fn is_shared(text: &str) -> bool {
    text.starts_with('!') && text.contains("memdesc<") && !text.contains("tensor_memory")
}

/// The numbers of `3x128x64xf16`.
fn sizes(text: &str) -> Vec<i64> {
    text.trim().split('x').map_while(|size| size.parse().ok()).collect()
}

fn shape(text: &str) -> Vec<i64> {
    sizes(text.split_once('<').map_or("", |(_, rest)| rest))
}

/// The shape of the allocation, which a type states only if it is not its own.
fn allocation(text: &str) -> Vec<i64> {
    let stated = sizes(text.trim_end_matches('>').rsplit(',').next().unwrap_or_default());
    if stated.is_empty() { shape(text) } else { stated }
}

/// The integers between `open` and `close`, or `None` if anything else is there.
fn integers(text: &str, open: &str, close: char) -> Option<Vec<i64>> {
    let list = text.split_once(open)?.1.split_once(close)?.0;
    list.split(',').map(|it| it.trim().parse().ok()).collect()
}

impl Views {
    /// The view of type `text` that is one of `names`.
    pub fn find(&self, names: &[String], text: &str) -> View {
        let known = names.iter().filter_map(|name| self.0.get(name)).find(|it| it.text == text);
        let own = shape(text);
        let whole = allocation(text).ends_with(&own).then(|| vec![0; own.len()]);
        View {
            text: text.into(),
            origin: whole.or_else(|| known?.origin.clone()),
            is_buffer: known.is_none_or(|it| it.is_buffer),
        }
    }

    /// Takes note of any operation, and says whether it makes a view whose type can be trusted.
    pub fn follow(&mut self, operation: &Operation) -> bool {
        let (name, text) = (&operation.name[..], &operation.text);
        // Regions number their values afresh, so a name must not outlive its value.
        if matches!(name, "ttg.warp_yield" | "ttg.warp_return") {
            self.0.clear();
        } else if name.starts_with("scf.") {
            self.0.retain(|value, _| !text.contains(&format!("{value} =")));
        }
        operation.results.iter().for_each(|result| _ = self.0.remove(result));
        let (Some(from), Some(to), [result, ..]) =
            (operation.types.first(), operation.types.last(), &operation.results[..])
        else {
            return false;
        };
        let source = || self.find(operation.operands.get(..1).unwrap_or_default(), from);
        let (origin, is_buffer) = match name {
            "ttg.local_alloc" => (None, false),
            "ttg.memdesc_index" => (source().origin.and_then(|it| Some(it.get(1..)?.into())), true),
            "ttg.memdesc_subslice" => {
                let View { origin, is_buffer, .. } = source();
                let both = origin.zip(integers(text, "[", ']')).filter(|(a, b)| a.len() == b.len());
                let sum = |(a, b): (Vec<i64>, _)| {
                    a.iter().zip(b).map(|(a, b)| a.checked_add(b)).collect()
                };
                (both.and_then(sum), is_buffer)
            }
            "ttg.memdesc_trans" => {
                let View { origin, is_buffer, .. } = source();
                let reorder = |(origin, order): (Vec<i64>, Vec<i64>)| {
                    order
                        .iter()
                        .map(|&axis| origin.get(usize::try_from(axis).ok()?).copied())
                        .collect()
                };
                (origin.zip(integers(text, "array<i32:", '>')).and_then(reorder), is_buffer)
            }
            "ttg.memdesc_reshape" | "ttg.memdesc_reinterpret" => {
                // The new type would hide the start of a slice, unless only buffers were cut off.
                let (own, whole) = (shape(from), allocation(from));
                if !whole.ends_with(own.get(1..).unwrap_or_default()) {
                    return false;
                }
                (None, source().is_buffer)
            }
            // Before Triton 3.5 this both picks a buffer and slices, and its type may not show that.
            "ttg.memdesc_subview" if allocation(from).ends_with(&shape(to)) => (None, true),
            _ => return false,
        };
        self.0.insert(result.clone(), View { text: to.clone(), origin, is_buffer });
        name != "ttg.local_alloc"
    }
}
