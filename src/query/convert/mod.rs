//! What it takes to turn one arrangement of a tile over threads into another.

mod text;
mod triton;

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::idle::Idle;
use super::subject::Unused;
use super::{Output, Subject};
use crate::Error;
use crate::analysis::convert::{Holdings, Lowering, Moves, Pattern, Plan, Spec, Transfer};
use crate::layout::ceil_div;
use crate::message::{Message, Setting, message};
use crate::render::{Document, Format, Target};
use crate::thread::{Holder, Operand, Role};
use crate::view::{Crop, Figure, Options};
pub(super) use triton::keys as lowering_keys;

/// The bits that one shuffle brings a thread.
const SHUFFLE_BITS: i64 = 32;

/// The least that must move between two arrangements, and who gives what to whom.
// Its JSON is streamed, so these fields, and those of its parts, are in the order of sorted keys.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Conversion {
    /// How many of the target's values move how far.
    pub counts: Counts,
    /// The width that elements travel in: the narrower of those that are known.
    pub element_bits: Option<u32>,
    /// The source.
    pub from: Converted,
    /// If elements change warps, the bytes of those that do.
    pub least_shared_bytes: Option<i64>,
    /// If elements only change lanes, a lower bound on the 32-bit shuffles that a warp must run.
    pub least_shuffles: Option<i64>,
    /// The furthest that any element must move.
    pub moves: Moves,
    /// The size of the tile that both sides repeat over, in the target's axes.
    pub tile: Vec<i64>,
    /// The target.
    pub to: Converted,
    /// Where each value of the target comes from.
    pub transfers: Transfers,
    /// Whether the target's element (r,c) is the source's (c,r).
    pub transposed: bool,
    /// For two of Triton's layouts, what its compiler emits, and why.
    #[serde(flatten, serialize_with = "triton::keys")]
    pub triton: Option<Lowering>,
    /// Whether each value of the target comes from the same value of the source in every thread.
    pub uniform: bool,
    /// The lanes in a warp.
    pub warp: i64,
    /// The transfers in short.
    #[serde(skip)]
    pub pattern: Pattern,
    /// What the caller should know about how the two were read and matched.
    #[serde(skip)]
    pub notes: Vec<Message>,
    #[serde(skip)]
    options: Options,
    #[serde(skip)]
    unused: Unused,
}

/// How many values there are of each kind of [`Moves`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[expect(missing_docs, reason = "each counts the variant of that name")]
pub struct Counts {
    pub lanes: i64,
    pub nothing: i64,
    pub registers: i64,
    pub warps: i64,
}

/// One side of a [`Conversion`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Converted {
    /// The width of its elements, if that is known.
    pub element_bits: Option<u32>,
    /// Such as `C`.
    pub operand: &'static str,
    /// How often its own tile repeats along each of its axes.
    pub repeats: Vec<i64>,
    /// How many threads it has.
    pub threads: i64,
    /// The size of its own tile.
    pub tile: Vec<i64>,
    /// How many values each thread holds, in all the repeats together.
    pub values: i64,
    #[serde(skip)]
    axes: [&'static str; 2],
}

/// What a [`Conversion`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConvertView {
    /// What moves, and the pattern of givers.
    Report,
    /// A figure of who holds each element before and after.
    Threads,
}

/// Finds the least that must move for threads that hold `from` to hold `to`. Each is one operand.
///
/// The `thread` of `options` narrows the transfers, and its other fields shape the picture.
///
/// ```
/// use tilescope::analysis::convert::{Moves, Spec};
/// use tilescope::{Reader, query, query::Subject};
///
/// let texts = ["SM80_16x8x16_F32F16F16F32_TN.C", "SM89_16x8x32_F32E4M3E4M3F32_TN.A"];
/// let [from, to] = Subject::read_all(texts, &Reader::new())?;
/// let found = query::convert(from, to, &Spec::default(), &Default::default())?;
/// assert_eq!((found.moves, found.least_shuffles), (Moves::Lanes, Some(4)));
/// # Ok::<(), tilescope::Error>(())
/// ```
pub fn convert(
    from: impl Into<Subject>,
    to: impl Into<Subject>,
    spec: &Spec,
    options: &Options,
) -> Result<Conversion, Error> {
    let subjects = [from.into(), to.into()];
    let operands = [operand(&subjects[0], "source")?, operand(&subjects[1], "target")?];
    let (triton, remark) = triton::lowering(&subjects, spec)?;
    let plan = Plan::new(operands[0], operands[1], spec)?;
    let holdings = [&plan.source, &plan.target];
    if let Some(thread) = options.thread
        && holdings.iter().all(|it| it.threads.binary_search(&thread).is_err())
    {
        return Err(Error::request(format!("neither side has a thread {thread}")));
    }
    let [from, to] = [0, 1].map(|side| {
        let bits = operands[side].element_bits.or(subjects[side].reading.element_bits);
        Converted::new(operands[side], holdings[side], bits)
    });
    let element_bits = from.element_bits.into_iter().chain(to.element_bits).min();
    let traffic = plan.traffic();
    let (moves, [nothing, registers, lanes, warps]) = (traffic.moves(), traffic.counts);
    let least = |when, elements: i64, unit| {
        let bits = element_bits.filter(|_| moves == when)?;
        Some(ceil_div(elements * i64::from(bits), unit))
    };
    let mut notes: Vec<_> = subjects.iter().flat_map(|it| it.reading.notes.clone()).collect();
    notes.extend(doubts(operands, &plan, spec).into_iter().chain(remark));
    Ok(Conversion {
        counts: Counts { lanes, nothing, registers, warps },
        element_bits,
        from,
        least_shared_bytes: least(Moves::Warps, traffic.crossing, 8),
        least_shuffles: least(Moves::Lanes, traffic.most_taken, SHUFFLE_BITS),
        moves,
        tile: plan.tile.clone(),
        to,
        transposed: spec.transpose,
        triton,
        uniform: plan.is_uniform(),
        warp: plan.warp,
        pattern: plan.pattern(),
        transfers: Transfers { plan: plan.into(), thread: options.thread },
        notes,
        options: options.clone(),
        unused: subjects[0].unused,
    })
}

fn operand<'a>(subject: &'a Subject, side: &str) -> Result<&'a Operand, Error> {
    let problem = match &subject.reading.operands[..] {
        [only] => return Ok(only),
        [] => message!(
            "the {side} is a plain layout, which has no threads; give an operand of an MMA or a copy, or tv(LAYOUT, (M,N))"
        ),
        several => {
            let names: Vec<_> = several.iter().map(|it| format!(".{}", it.name)).collect();
            let names = names.join(", ");
            message!(
                "the {side} has several operands; add one of {names} to it, or name both sides' with ",
                Setting::Operand
            )
        }
    };
    Err(Error::request(problem))
}

/// Where the question may not be the one that was meant.
fn doubts([source, target]: [&Operand; 2], plan: &Plan, spec: &Spec) -> Vec<Message> {
    let mut notes = Vec::new();
    let is_b = |it: &Operand| matches!(it.mma, Some((Role::B, _)));
    let repeats = |it: &Holdings| it.repeats.iter().any(|&count| count > 1);
    if !spec.transpose && is_b(target) && source.mma.is_some() && !is_b(source) {
        notes.push(message!(
            "B is N × K, so the source's rows are taken as N; if they are K, add ",
            Setting::Transpose
        ));
    }
    if spec.extent.is_none() && repeats(&plan.source) && repeats(&plan.target) {
        let tile = text::size(&plan.tile);
        notes.push(message!("neither tile is a multiple of the other, so both repeat over {tile}"));
    }
    if plan.target.threads.iter().any(|it| plan.source.threads.binary_search(it).is_err()) {
        notes.push("the target has threads that the source lacks, and they start with nothing; a tile repeats over more values, never over more threads".into());
    }
    let mut is_needed = vec![false; plan.tile.iter().product::<i64>() as usize];
    plan.target.entries().for_each(|(_, element)| is_needed[element] = true);
    let (needed, all) = (is_needed.iter().filter(|&&it| it).count(), is_needed.len());
    if needed < all {
        notes.push(message!(
            "the target holds only {needed} of the tile's {all} elements, and the answer is about those"
        ));
    }
    notes
}

impl Converted {
    fn new(operand: &Operand, holdings: &Holdings, element_bits: Option<u32>) -> Self {
        let is_line = operand.shape().len() < 2;
        Self {
            element_bits,
            operand: operand.name,
            repeats: holdings.repeats.clone(),
            threads: holdings.threads.len() as i64,
            tile: if is_line { operand.tile().into() } else { operand.shape().into() },
            values: holdings.values as i64,
            axes: operand.axes,
        }
    }
}

impl Conversion {
    /// The tile twice: who holds each element in the source, and who in the target.
    pub fn figure(&self) -> Result<Figure, Error> {
        self.figure_with(Crop::NONE, self.findings())
    }

    fn figure_with(&self, crop: Crop, remarks: Vec<String>) -> Result<Figure, Error> {
        let (plan, titles) = (&self.transfers.plan, self.sides());
        let mut figure = Figure::conversion(plan, titles, self.to.axes, &self.options, crop)?;
        figure.title = self.verdict();
        figure.remarks.extend(remarks.into_iter().map(Message::from));
        Ok(figure)
    }

    /// Ready to write. With no `view`, plain text and JSON hold the report, a table holds a corner
    /// of the figure and then the report, and the other formats hold the figure.
    pub fn prepare(
        &self,
        target: impl Into<Target>,
        view: Option<ConvertView>,
    ) -> Result<Output<'_>, Error> {
        let (target, options) = (target.into(), &self.options);
        let figure = match (target.format, view) {
            (Format::Json, _)
            | (Format::Plain, None)
            | (Format::Plain | Format::Table, Some(ConvertView::Report)) => None,
            (Format::Table, None) => {
                let crop = if target.crops { Crop::CORNER } else { Crop::NONE };
                let report = format!("\n{self}").lines().map(String::from).collect();
                Some(self.figure_with(crop, report)?)
            }
            (_, None | Some(ConvertView::Threads)) => {
                Some(self.figure_with(target.crop(), self.findings())?)
            }
            (_, Some(ConvertView::Report)) => {
                return Err(Error::request(message!(
                    "the report is text or JSON; this format can hold only ",
                    Setting::View.to("threads")
                )));
            }
        };
        let (is_figure, is_json) = (figure.is_some(), target.format == Format::Json);
        let idle = Idle::default()
            .when(!options.output_shape.is_empty(), Setting::OutputShape)
            .when(options.at.is_some(), Setting::At)
            .when(options.bound.is_some(), Setting::Bound)
            .when(view == Some(ConvertView::Threads) && is_json, Setting::View)
            .when(options.window.is_given() && !is_figure, Setting::Window)
            .when(options.vectorize > 1 && !is_figure, Setting::Vectorize)
            .colors(options, target, is_figure)
            .unused(self.unused, true, false);
        let output = match figure {
            Some(figure) => Document::of_figure(figure, target)?.into(),
            None if is_json => Document::of_json(self.clone()).into(),
            None => Output::of_report(self, target.format)?,
        };
        Ok(output.noting(idle.note("this view and format")))
    }
}

/// Every transfer of a plan, or only those in which one thread gives or takes.
#[derive(Clone, Debug)]
pub struct Transfers {
    /// All of them.
    pub plan: Arc<Plan>,
    /// The thread, if there is one.
    pub thread: Option<i64>,
}

impl Transfers {
    /// Thread by thread of the target, and value by value.
    pub fn iter(&self) -> impl Iterator<Item = Transfer> {
        self.plan.transfers().filter(|it| {
            self.thread.is_none_or(|thread| it.from.thread == thread || it.to.thread == thread)
        })
    }
}

/// A list that is made as it is written, with each element as its coordinate.
impl Serialize for Transfers {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Listed {
            element: Vec<i64>,
            from: Holder,
            moves: Moves,
            to: Holder,
        }
        out.collect_seq(self.iter().map(|Transfer { element, from, to, moves }| Listed {
            element: self.plan.coordinate(element).collect(),
            from,
            moves,
            to,
        }))
    }
}
