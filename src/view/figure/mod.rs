//! A picture, ready for any format: panes of cells, each with its text, colour and mark.

mod banks;
mod comparison;
mod conversion;
mod coordinates;
mod crop;
mod draft;
mod elements;
mod logical;
mod memory;
mod paint;
mod pane;
mod tensor_memory;
mod threads;

pub(crate) use coordinates::is_inside;
pub(crate) use crop::Crop;
pub(crate) use elements::{Coloring, Elements};
pub(crate) use paint::address;
pub(crate) use pane::{Axis, COLORS, CellData, Look, Mark, Pane};
pub(crate) use threads::{OwnerCells, spell_owners};

use std::sync::Arc;

use super::{ColorBy, Content, Error, Options, Window};
use crate::Message;
use crate::notation::Reading;
use crate::thread::Operand;
use paint::Painter;

/// A picture that is small enough to be held whole.
#[derive(Clone, Debug)]
pub struct Figure {
    /// What is drawn. It may be a user's text.
    pub title: String,
    /// What a cell means.
    pub(crate) caption: String,
    pub(crate) panes: Vec<Pane>,
    /// What the colours mean, then each look with its own meaning.
    pub(crate) legend: (String, Vec<(Look, String)>),
    /// Lines that go under the picture.
    pub remarks: Vec<Message>,
    /// The thread that a page lights at first.
    pub(crate) thread: Option<i64>,
}

impl Figure {
    /// Slots in address order, each naming its coordinate.
    pub fn memory(reading: &Reading, options: &Options) -> Result<Self, Error> {
        Self::cropped_memory(&options.applied_to(reading), options, Crop::NONE)
    }

    /// Coordinates in a grid, each naming its offset, with a pane for each panel.
    pub fn logical(reading: &Reading, options: &Options) -> Result<Self, Error> {
        Self::cropped_logical(&options.applied_to(reading), options, Crop::NONE)
    }

    /// One operand; or A, B and C with their shared axes lined up; or a source beside its destination.
    pub fn threads(operands: &[Operand], options: &Options) -> Result<Self, Error> {
        Self::cropped_threads(operands, options, Crop::NONE)
    }

    /// Each pane's name, and how many rows and columns of cells it has.
    pub fn panes(&self) -> impl Iterator<Item = (&str, [usize; 2])> {
        self.panes.iter().map(|pane| (&*pane.name, [pane.rows.len(), pane.columns.len()]))
    }

    /// One cell's text and what it stands for, if there is such a cell. Rows and columns count from
    /// the first that is drawn.
    pub fn cell(&self, pane: usize, row: usize, column: usize) -> Option<(&str, Content)> {
        let pane = self.panes.get(pane)?;
        pane.content(row, column).map(|content| (pane.cell(row, column).0, content))
    }

    /// Whether some slot in it holds several elements.
    pub fn has_collisions(&self) -> bool {
        self.legend.1.iter().any(|(look, _)| look.mark == Mark::Shared)
    }

    /// How many times taller and wider a pane's cells are than the finest that they line up with.
    pub(crate) fn stretch(&self, pane: &Pane) -> [usize; 2] {
        let span = |pane: &Pane, axis: usize| [pane.rows.span, pane.columns.span][axis];
        [0, 1].map(|axis| {
            let lined_up = self.panes.iter().filter(|other| other.place[axis] == pane.place[axis]);
            let is_wide = axis == 1 && lined_up.clone().any(|other| other.is_wide);
            let finest = lined_up.map(|other| span(other, axis)).min().unwrap_or(1);
            span(pane, axis).div_ceil(finest) << usize::from(is_wide)
        })
    }

    /// The width of each column of panes and the height of each row, from each pane's own two.
    pub(crate) fn tracks<T: Copy + Default + Ord>(
        &self,
        sizes: impl IntoIterator<Item = [T; 2]>,
    ) -> [Vec<T>; 2] {
        let mut tracks = [Vec::new(), Vec::new()];
        for (Pane { place: [row, column], .. }, size) in self.panes.iter().zip(sizes) {
            for ((tracks, &place), size) in tracks.iter_mut().zip([column, row]).zip(size) {
                tracks.resize(tracks.len().max(place + 1), T::default());
                tracks[place] = tracks[place].max(size);
            }
        }
        tracks
    }

    /// The logical view and the memory view, in the same colours. The window is the first view's,
    /// and the other is left out if it is too large.
    pub(super) fn both(
        reading: &Reading,
        options: &Options,
        is_memory_first: bool,
    ) -> Result<Self, Error> {
        let by = Painter::new(reading, options.color_by, true, options.vector()?)?.by();
        let options = Options { color_by: Some(by), ..options.clone() };
        let whole = Options { window: Window::default(), ..options.clone() };
        let [first, second] = if is_memory_first {
            [Self::memory, Self::logical]
        } else {
            [Self::logical, Self::memory]
        };
        let mut first = first(reading, &options)?;
        let Ok(second) = second(reading, &whole) else {
            first.remarks.push("The other view is too large to show beside this one.".into());
            return Ok(first);
        };
        let both = if is_memory_first { second.beside(first) } else { first.beside(second) };
        let caption = "In Logical, each coordinate names its offset. In Memory, each address names its coordinate.";
        Ok(Self { caption: caption.into(), ..both })
    }

    /// This figure with the logical view of `tile` to its right, if that is not too large. That view
    /// knows only the usual 32 banks, so without those it shows no addresses.
    pub(crate) fn with_tile(mut self, tile: &Reading, has_usual_banks: bool) -> Self {
        let shared = Arc::new(tile.clone());
        self.panes.iter_mut().for_each(|pane| pane.reading = Some(shared.clone()));
        let (mut tile, options) =
            (tile.clone(), Options { color_by: Some(ColorBy::None), ..Options::default() });
        tile.element_bits.take_if(|_| !has_usual_banks);
        let Ok(logical) = logical::draft("Tile", &tile, &options, Crop::NONE) else {
            return self;
        };
        let legend = self.legend.clone();
        Self { legend, ..self.beside(logical.finish("", "")) }
    }

    /// This figure with `other` to its right.
    fn beside(mut self, mut other: Figure) -> Self {
        let columns = self.panes.iter().map(|pane| pane.place[1] + 1).max().unwrap_or(0);
        other.panes.iter_mut().for_each(|pane| pane.place[1] += columns);
        self.panes.append(&mut other.panes);
        other.legend.1.retain(|entry| !self.legend.1.contains(entry));
        self.legend.1.append(&mut other.legend.1);
        self.legend.1.sort_by_key(|(look, _)| (look.color.is_none(), *look));
        other.remarks.retain(|remark| !self.remarks.contains(remark));
        self.remarks.append(&mut other.remarks);
        self
    }

    /// Makes two panes twins, if their cells match up.
    fn pair(&mut self, a: usize, b: usize) {
        if self.panes[a].is_like(&self.panes[b]) {
            (self.panes[a].twin, self.panes[b].twin) = (Some(b), Some(a));
        }
    }

    /// With a legend of the looks that `panes` use. `color` and `mark` name each.
    fn new(
        caption: String,
        panes: Vec<Pane>,
        colors: String,
        color: impl Fn(i64) -> String,
        mark: impl Fn(Mark) -> &'static str,
    ) -> Self {
        let (mut used_colors, mut used_marks) = ([false; COLORS as usize], [None; 6]);
        for look in panes.iter().flat_map(|pane| &pane.looks) {
            look.color.inspect(|&color| used_colors[usize::from(color)] = true);
            used_marks[look.mark as usize] = Some(look.mark).filter(|&mark| mark != Mark::None);
        }
        let by_color = (0..COLORS)
            .filter(|&k| used_colors[k as usize])
            .map(|k| (Look::new(Some(k), Mark::None), color(k)));
        let by_mark = used_marks
            .into_iter()
            .flatten()
            .map(|used| (Look::new(None, used), mark(used).to_owned()));
        let colors = if used_colors.contains(&true) { colors } else { String::new() };
        Self {
            title: String::new(),
            caption,
            panes,
            legend: (colors, by_color.chain(by_mark).collect()),
            remarks: Vec::new(),
            thread: None,
        }
    }
}
