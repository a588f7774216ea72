//! A picture, ready for any format: panes of cells, each with its text, colour and mark.

use crate::Message;

/// What a colour stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorBy {
    /// The piece of its line that an element is in, so that an XOR pattern shows.
    Column,
    /// The line that an element is in.
    Row,
    /// The piece of memory that it lies in.
    Offset,
    /// The shared-memory banks that it lies in.
    Bank,
    /// The tile of a divide, or the block of a nested mode, that it belongs to.
    Tile,
    /// The first thread that holds it.
    Thread,
    /// That thread's warp.
    Warp,
    /// No colour.
    None,
}

impl ColorBy {
    /// Each, under its name.
    pub const ALL: [(&'static str, ColorBy); 8] = [
        ("column", Self::Column),
        ("row", Self::Row),
        ("offset", Self::Offset),
        ("bank", Self::Bank),
        ("tile", Self::Tile),
        ("thread", Self::Thread),
        ("warp", Self::Warp),
        ("none", Self::None),
    ];
}

impl std::fmt::Display for ColorBy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(Self::ALL[*self as usize].0)
    }
}

/// How many colours there are. Numbers past this take them again in turn.
pub(crate) const COLORS: i64 = 8;

/// What sets a cell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    None,
    /// No element lies here.
    Unused,
    /// Not among the cells that were asked for.
    Faded,
    /// Past the end of the layout that was divided.
    Overhang,
    /// Several elements lie here.
    Shared,
    /// Among the cells that were asked for.
    Picked,
}

/// How a cell looks, apart from its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Look {
    /// Below [`COLORS`].
    pub color: Option<u8>,
    pub mark: Mark,
}

impl Look {
    pub const PLAIN: Self = Self { color: None, mark: Mark::None };

    pub fn new(number: Option<i64>, mark: Mark) -> Self {
        Self { color: number.map(|number| number.rem_euclid(COLORS) as u8), mark }
    }
}

/// The rows, or the columns, of a pane.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub name: String,
    /// One for each row or column.
    pub labels: Vec<String>,
    /// How many elements a cell spans, by which neighbouring panes line up.
    pub span: usize,
    /// The rows or columns before which a block begins.
    pub blocks: Vec<usize>,
}

impl Axis {
    /// `cells` of `span` elements, each labelled with its first.
    pub fn counting(name: &str, cells: std::ops::Range<i64>, span: i64) -> Self {
        let labels = cells.map(|cell| (cell * span).to_string()).collect();
        Self { name: name.into(), labels, span: span as usize, blocks: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }
}

/// How a pane's cells find the cells of other panes that hold the same elements.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Link {
    /// A cell's text is its offsets.
    Offsets,
    /// A cell's place is its offsets: those of the first cell, and the slots in a row and in a cell.
    Slots { first: i64, row: i64, cell: i64 },
    /// A cell's text is its offsets, and its partner is at the same place.
    Place,
    /// A cell's text is its owners. If paired, its partner is at the same place.
    Owners { is_paired: bool },
    /// A cell's text is a lane's address, and it has no partner.
    Lanes,
}

/// One grid of a figure.
#[derive(Clone, Debug)]
pub(crate) struct Pane {
    pub title: String,
    /// Its row and column among the panes.
    pub place: [usize; 2],
    pub rows: Axis,
    pub columns: Axis,
    /// The banks of each column, if they are the same in every row.
    pub ruler: Vec<String>,
    pub link: Link,
    /// Every cell's text, row after row, and where each ends.
    pub(super) text: String,
    pub(super) ends: Vec<u32>,
    pub(super) looks: Vec<Look>,
}

impl Pane {
    pub(super) fn new(title: String, rows: Axis, columns: Axis) -> Self {
        Self {
            title,
            place: [0, 0],
            rows,
            columns,
            ruler: Vec::new(),
            link: Link::Place,
            text: String::new(),
            ends: Vec::new(),
            looks: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, text: &str, look: Look) {
        self.text += text;
        self.ends.push(self.text.len() as u32);
        self.looks.push(look);
    }

    /// A cell's text and look.
    pub fn cell(&self, row: usize, column: usize) -> (&str, Look) {
        let index = row * self.columns.len() + column;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        (&self.text[start as usize..self.ends[index] as usize], self.looks[index])
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (&str, Look)> {
        (0..self.columns.len()).map(move |column| self.cell(row, column))
    }

    pub fn looks(&self, row: usize) -> &[Look] {
        &self.looks[row * self.columns.len()..][..self.columns.len()]
    }

    /// The length of the longest cell's text.
    pub fn widest(&self) -> usize {
        let starts = std::iter::once(&0).chain(&self.ends);
        self.ends.iter().zip(starts).map(|(end, start)| (end - start) as usize).max().unwrap_or(0)
    }
}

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
    /// The width of an element and the address of offset 0, if they are known.
    pub(crate) addressing: Option<(u32, i64)>,
}

impl Figure {
    /// Whether some slot in it holds several elements.
    pub fn has_collisions(&self) -> bool {
        self.legend.1.iter().any(|(look, _)| look.mark == Mark::Shared)
    }

    /// How many times taller and wider a pane's cells are than the finest that they line up with.
    pub(crate) fn stretch(&self, pane: &Pane) -> [usize; 2] {
        let span = |pane: &Pane, axis: usize| [pane.rows.span, pane.columns.span][axis];
        [0, 1].map(|axis| {
            let lined_up = self.panes.iter().filter(|other| other.place[axis] == pane.place[axis]);
            span(pane, axis).div_ceil(lined_up.map(|other| span(other, axis)).min().unwrap_or(1))
        })
    }

    /// With a legend of the looks that `panes` use. `color` and `mark` name each.
    pub(super) fn new(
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
            addressing: None,
        }
    }
}
