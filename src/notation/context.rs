//! Several texts that share their names.

use std::fs::File;
use std::path::Path;

use super::builtins::{self, LIBRARY};
use super::eval::{
    Choice, Consulted, Evaluator, Member, Scope, Settings, Site, Use, Wanted, is_shape,
};
use super::{Error, ErrorKind, Language, Reading, Value};
use crate::gpu::{Arch, Direction};
use crate::message::message;
use crate::thread::Access;
use crate::{Message, Setting, text};

/// Names in scopes, each evaluated when it is first used. The names of each text serve those after it.
///
/// ```
/// use tilescope::notation::{Language, Value};
///
/// let reader = tilescope::Reader::new();
/// let mut context = reader.context()?;
/// let header = "template <int K> struct Traits { using Tile = Layout<Shape<_8, Int<2 * K>>>; };";
/// context.load("traits.h", header, Some(Language::Cpp))?;
/// assert_eq!(context.layout("Traits<32>::Tile")?.to_string(), "(8,64):(1,8)");
/// context.bind("n", Value::Int(4));
/// assert!(matches!(context.value("size(Traits<n>::Tile{})")?, Value::Int(64)));
/// # Ok::<(), tilescope::notation::Error>(())
/// ```
pub struct Context<'a> {
    evaluator: Evaluator<'a>,
    /// The end of the last text whose names are kept.
    end: Option<Site>,
    files: Vec<usize>,
    /// What the accesses are to.
    tile: Option<Reading>,
    /// The statements that were taken. Only at the end does it show which others went unused.
    choices: Vec<Choice>,
    has_used_stride: bool,
}

impl<'a> Context<'a> {
    pub(super) fn new(settings: &'a Settings) -> Result<Self, Error> {
        let evaluator = Evaluator::new(settings, &LIBRARY);
        let mut context = Self {
            evaluator,
            end: None,
            files: Vec::new(),
            tile: None,
            choices: Vec::new(),
            has_used_stride: false,
        };
        for path in &settings.sources {
            let file = path.display().to_string();
            match File::open(path).and_then(text::read) {
                Ok(text) => context.load(&file, &text, None)?,
                Err(cause) => return Err(ErrorKind::File { file, cause: cause.to_string() }.into()),
            }
        }
        Ok(context)
    }

    /// Adds the names of a source file, and of the headers beside it that it includes. With no
    /// `language`, the file's extension decides, or else its text.
    pub fn load(
        &mut self,
        file: &str,
        text: &str,
        language: Option<Language>,
    ) -> Result<(), Error> {
        let language = language.or(Language::of_file(Path::new(file)));
        let frame = self.evaluator.load(Some(file), text, language, self.end)?;
        self.files.push(frame);
        self.end = Some(Site::end_of(frame));
        (self.evaluator.files, self.evaluator.macros.are_used) = (self.end, false);
        Ok(())
    }

    /// Gives `name` this value, in place of any that a text gives it.
    pub fn bind(&mut self, name: &str, value: Value) {
        self.evaluator.bind(&name.replace('.', "::"), value);
    }

    /// The value of any expression. Unlike a drawing, it refuses a composition that is no layout.
    pub fn value(&mut self, text: &str) -> Result<Value, Error> {
        self.evaluator.steps.get_or_insert_default();
        self.read(text, Wanted::Anything, true, |this, choice, value, scope| {
            let is_formula = matches!(value, Value::Formula(_));
            let has_shape = matches!(value, Value::Encoding(_)) && this.settings.dimensions.extent.is_some();
            if is_formula || has_shape || matches!(value, Value::Layout(_) | Value::Class(_) | Value::Tensor(_)) || is_shape(&value) && this.is_bare_tuple(choice) {
                return Ok(this.finish(value, scope)?.into_cute().into());
            } else if matches!(value, Value::Block(_)) {
                return Err(value.is_not("a value"));
            } else if this.settings.dimensions.extent.is_some() && !this.unknowns.extent.are_used() {
                return Err(Error::options(message!(
                    Setting::Extent,
                    " crops or repeats the result, and this one is not a layout; write tile_to_shape(…) or crop(…) round the layout that you mean"
                )));
            }
            this.check_filled().and(Ok(value))
        })
    }

    /// The layout that `text` describes. Later accesses are to this one.
    pub fn layout(&mut self, text: &str) -> Result<Reading, Error> {
        let reading = self
            .read(text, Wanted::Layout, false, |this, _, value, scope| this.finish(value, scope))?;
        Ok(self.tile.insert(reading).clone())
    }

    /// The same, or a layout that gives [coordinates](Reading::coordinates).
    pub fn any_layout(&mut self, text: &str) -> Result<Reading, Error> {
        self.read(text, Wanted::Layout, false, |this, _, value, scope| {
            this.finish_any(value, scope)
        })
    }

    /// The access that `text` describes, in warps of `arch`.
    pub fn access(
        &mut self,
        text: &str,
        direction: Direction,
        arch: Arch,
    ) -> Result<Access, Error> {
        let this = &mut self.evaluator;
        this.access = Some(Use {
            tile: self.tile.clone(),
            warp: arch.lanes() as i64,
            direction,
            bytes: None,
            loops: Vec::new(),
        });
        let choice = this
            .load(None, text, None, self.end)
            .and_then(|frame| this.result(frame, Wanted::Anything));
        let access = choice.and_then(|choice| {
            this.check_alone(&choice)?;
            this.convert(&choice, |this, value, _| {
                builtins::access(this.on_tile(value, false)?, direction)
            })
        });
        this.access = None;
        access.map_err(|error| {
            error.within(if direction == Direction::Read { Setting::Read } else { Setting::Write })
        })
    }

    /// The layouts, MMAs and copies of the source files, or of one struct or function.
    pub fn members(&mut self, scope: Option<&str>) -> Result<Vec<Member>, Error> {
        let frames = match scope {
            None => self.files.clone(),
            Some(text) => {
                vec![self.read(text, Wanted::Anything, false, |_, _, value, _| match value {
                    Value::Block(block) => Ok(block.frame),
                    other => Err(other.is_not("a struct or a function")),
                })?]
            }
        };
        let members = frames.into_iter().map(|frame| self.evaluator.members(frame, ""));
        let members = members.collect::<Result<Vec<_>, _>>()?.concat();
        self.evaluator.notes.clear();
        Ok(members)
    }

    /// The working of each divide and product that [`value`](Self::value) has done.
    pub fn steps(&self) -> &[String] {
        self.evaluator.steps.as_deref().unwrap_or_default()
    }

    pub(crate) fn consulted(&self) -> Consulted {
        self.evaluator.consulted
    }

    /// What the user should know about how the texts were read, settings that changed nothing included.
    pub fn into_notes(mut self) -> Result<Vec<Message>, Error> {
        let (settings, this) = (self.evaluator.settings, &mut self.evaluator);
        if settings.dimensions.stride.is_some() && !self.has_used_stride {
            return Err(Error::options(message!(
                "this layout has its strides in its text, so ",
                Setting::Stride,
                " does not apply"
            )));
        }
        self.choices.iter().for_each(|choice| this.note_choice(choice));
        if settings.swizzle_unit.is_some() && !this.consulted.swizzle_unit {
            this.note(message!(
                Setting::SwizzleUnit,
                " changes only a bare S<…> or make_swizzle(…), and the text has none"
            ));
        }
        if settings.block.is_some() && !this.consulted.block {
            this.note(message!(
                Setting::Block,
                " changes only a subscript that has threadIdx in it, and there is none"
            ));
        }
        if !settings.sources.is_empty() && !this.uses_files() && !this.macros.are_used {
            this.note(message!(
                Setting::Source,
                " changes nothing, since the answer uses none of its names"
            ));
        }
        this.note_idle_defines();
        Ok(self.evaluator.notes)
    }

    /// Reads a text, keeps its names, and converts its value.
    fn read<T>(
        &mut self,
        text: &str,
        wanted: Wanted,
        is_strict: bool,
        convert: impl Fn(&mut Evaluator<'a>, &Choice, Value, &Scope<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let this = &mut self.evaluator;
        let frame = this.load(None, text, None, self.end)?;
        self.end = Some(Site::end_of(frame));
        (this.unknowns, this.is_strict, this.home) = (Default::default(), is_strict, None);
        let dimensions = &this.settings.dimensions;
        let mut fresh =
            (dimensions.extent.is_some() || dimensions.stride.is_some()).then(|| this.clone());
        loop {
            let outcome = this.result(frame, wanted).and_then(|choice| {
                let result = this
                    .convert(&choice, |this, value, scope| convert(this, &choice, value, scope))?;
                Ok((choice, result))
            });
            if let Some(again) = fresh
                .take()
                .and_then(|mut again| again.unknowns.reorder(&this.unknowns).then_some(again))
            {
                *this = again;
                continue;
            }
            let (choice, result) = outcome?;
            self.has_used_stride |= this.unknowns.stride.are_used();
            self.choices.push(choice);
            return Ok(result);
        }
    }
}
