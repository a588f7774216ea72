//! The variables of index formulas, and accesses that are written as a kernel's own subscripts.

use super::defines::Define;
use super::frames::Slot;
use super::{Evaluator, Pointer, Reading, Scope, Site, Value};
use crate::Setting;
use crate::layout::{IntTuple, ceil_div};
use crate::message::message;
use crate::notation::formula::{Formula, Node, Variable};
use crate::notation::syntax::{
    Argument, Content, Conversion, Expr, Form, Integer, Operator, Role, last_part,
};
use crate::notation::{Error, ErrorKind};
use crate::thread::{Access, Direction, Pattern};

/// The most instructions that one subscript may stand for, in all its warps and turns.
const MAX_INSTRUCTIONS: i64 = 1 << 15;

const CAST: &str = "this cast is not followed; give each thread's first element and its bytes, as in lanes(tile[4 * threadIdx.x], 16)";

/// What an access that is being read is an access to.
#[derive(Clone, Debug)]
pub(in crate::notation) struct Use {
    pub tile: Option<Reading>,
    /// The lanes in a warp.
    pub warp: i64,
    pub direction: Direction,
    /// The bytes that a thread takes, if not one element.
    pub bytes: Option<i64>,
    /// Each loop counter, with its values.
    pub loops: Vec<(String, Vec<i64>)>,
}

fn variable(name: &str, place: usize, is_axis: bool) -> Formula {
    Node::Variable(Variable { name: name.into(), place, is_axis }).into()
}

impl Evaluator<'_> {
    /// The axis that `name` stands for in an index formula, if there is an extent for one.
    pub(super) fn axis(&self, name: &str) -> Option<Value> {
        let rank =
            self.settings.dimensions.extent.as_ref().filter(|_| self.access.is_none())?.len();
        let axis = match name {
            "i" | "row" | "r" => 0,
            "j" | "col" | "c" => 1,
            "k" => 2,
            _ => name.strip_prefix('i')?.parse().ok()?,
        };
        (axis < rank).then(|| Value::Formula(variable(name, axis, true)))
    }

    /// `threadIdx.x`, `blockDim.x` and their kin.
    pub fn launch(&mut self, path: &str) -> Option<Value> {
        let (owner, axis) = path.split_once("::")?;
        let axis = ["x", "y", "z"].iter().position(|&own| own == axis)?;
        let value = match owner {
            "threadIdx" => variable(&path.replace("::", "."), axis, false),
            "blockDim" => {
                return Some(Conversion::Unsigned(32).apply(self.threads()[axis].into()).into());
            }
            _ => return None,
        };
        Some(Node::Converted(Conversion::Unsigned(32), [value]).into())
    }

    /// The size of the block along x, y and z.
    fn threads(&mut self) -> [i64; 3] {
        self.consulted.block = true;
        self.settings.block.unwrap_or([32, 1, 1])
    }

    /// `owner[indices]` as an access, if one is being read and some index depends on the thread.
    pub(super) fn subscripted(
        &mut self,
        mut owner: &Expr,
        indices: &[Expr],
        scope: &Scope<'_>,
    ) -> Result<Option<Value>, Error> {
        if self.access.is_none() || matches!(indices, [Expr { form: Form::Slice(_), .. }]) {
            return Ok(None);
        }
        let mut values = self.each(indices, scope)?;
        while let Form::Index(inner, indices) = &owner.form
            && !matches!(indices[..], [Expr { form: Form::Slice(_), .. }])
        {
            values.splice(0..0, self.each(indices, scope)?);
            owner = inner;
        }
        if !values.iter().any(|value| matches!(value, Value::Formula(_))) {
            return Ok(None);
        }
        // Any name will do for a layout that was typed, but not for an array that was declared.
        let tile = self.access.as_ref().and_then(|access| access.tile.as_ref());
        let is_nameless = tile.is_none_or(|tile| tile.space.is_none() || tile.is_tensor);
        let array = match self.eval(owner, scope) {
            Err(error)
                if is_nameless
                    && matches!(
                        (error.kind(), &owner.form),
                        (ErrorKind::UnknownName { .. }, Form::Name(_))
                    ) =>
            {
                None
            }
            Ok(Value::Pointer(_) | Value::Access(_)) => {
                return Err(ErrorKind::Unsupported(CAST).into());
            }
            value => Some(self.cute(value?, scope)?),
        };
        self.subscript(array, &values, scope).map(Some)
    }

    /// `(float4*)&tile[i]` as an access of whole vectors, if an access is being read.
    pub(super) fn as_vectors(
        &mut self,
        to: &Value,
        operand: &Expr,
        scope: &Scope<'_>,
    ) -> Result<Option<Value>, Error> {
        let Some(outside) = self.access.clone() else { return Ok(None) };
        let node = |form| Expr { form, span: operand.span };
        let (bits, element) = match (to, &operand.form) {
            (_, Form::Group { item, .. }) => return self.as_vectors(to, item, scope),
            (&Value::Pointer(Pointer { bits: Some(bits), .. }), Form::Address(element)) => {
                (bits, (**element).clone())
            }
            // `tile + a - b` is `&tile[0 + a - b]`.
            (&Value::Pointer(Pointer { bits: Some(bits), .. }), Form::Arithmetic(array, terms))
                if terms.iter().all(|(operator, _)| {
                    matches!(operator, Operator::Add | Operator::Subtract)
                }) =>
            {
                let index = node(Form::Arithmetic(node(Form::Static(0)).into(), terms.clone()));
                (bits, node(Form::Index(array.clone(), vec![index])))
            }
            (Value::Type(_), Form::Index(..))
                if matches!(self.eval(operand, scope), Ok(Value::Access(_))) =>
            {
                return Err(ErrorKind::Unsupported(CAST).into());
            }
            _ => return Ok(None),
        };
        self.access = Some(Use { bytes: Some(i64::from(bits / 8)), ..outside.clone() });
        let value = self.eval(&element, scope);
        self.access = Some(outside);
        value.map(|value| matches!(value, Value::Access(_)).then_some(value))
    }

    /// The scope of `local_partition(sA, …)` or `partition_D(sA)` in an access, where a tensor that
    /// no text names is the tile.
    pub(super) fn with_tile<'s>(
        &mut self,
        callee: &Expr,
        arguments: &[Argument],
        scope: &Scope<'s>,
    ) -> Option<Scope<'s>> {
        let tile = self.access.as_ref()?.tile.clone()?;
        let (Form::Name(function) | Form::Member(_, function), first) =
            (&callee.form, &arguments.first()?.value)
        else {
            return None;
        };
        let Form::Name(tensor) = &first.form else { return None };
        let is_unknown = |error: Error| matches!(error.kind(), ErrorKind::UnknownName { .. });
        if !last_part(&function.path).contains("partition")
            || !self.eval(first, scope).is_err_and(is_unknown)
        {
            return None;
        }
        let mut scope = scope.clone();
        scope.names.insert(tensor.path.clone(), tile.into());
        Some(scope)
    }

    /// Refuses a variable of a kernel that an access names, if the kernel's own subscripts also use
    /// an earlier value of it.
    pub(super) fn check_settled(
        &self,
        slot @ (frame, _): Slot,
        scope: &Scope<'_>,
    ) -> Result<(), Error> {
        let (own, last) = (&self.frames[frame], self.item(slot));
        let is_from_access = |site: Site| {
            self.frames[site.frame].root > own.root && !self.frames[site.frame].unit.is_file()
        };
        if self.access.is_none()
            || last.role != Role::Assignment
            || !scope.site.is_some_and(is_from_access)
        {
            return Ok(());
        }
        let first = &own.block().items[own.block().named[last.own_name()][0]];
        let mut depth = 0;
        let is_index = |word: &str| {
            depth += i32::from(word == "[") - i32::from(word == "]");
            depth > 0 && word == last.name
        };
        if own
            .unit
            .words(&(first.tokens.end.min(last.tokens.start)..last.tokens.start))
            .any(is_index)
        {
            let reason = "has had another value at an earlier subscript; write the value that you mean in the access";
            return Err(self.blame(slot, Error::no_value(&last.name, reason)));
        }
        Ok(())
    }

    /// The conditions of the `if`s round a subscript that depend on the thread or on a loop, each
    /// with what it must be.
    fn conditions(&mut self, scope: &Scope<'_>) -> Vec<(Formula, bool)> {
        let Some((frame, item)) = scope.site.and_then(|site| Some((site.frame, site.item?))) else {
            return Vec::new();
        };
        let (unit, block) = (self.frames[frame].unit.clone(), self.frames[frame].block);
        let start = unit.blocks[block]
            .owner
            .map_or(0, |(outer, own)| unit.blocks[outer].items[own].tokens.start);
        let before = start..self.item((frame, item)).tokens.start.saturating_sub(1).max(start);
        if let Some(word) =
            unit.words(&before).find(|word| matches!(*word, "return" | "continue" | "break"))
        {
            self.note(format!("every thread is taken to reach the access, though a `{word}` before it may keep some out"));
        }
        let (mut guard, mut conditions) = (self.item((frame, item)).guard, Vec::new());
        while let Some((index, wanted)) = guard {
            match self.force((frame, index)) {
                Ok(Value::Formula(condition)) => conditions.push((condition, wanted)),
                Err(_) if matches!(self.item((frame, index)).content, Content::Value(_)) => {
                    let place = self.places(&[(frame, index)]);
                    self.note(format!("the condition at {place} has no value here, so every thread is taken to pass it"));
                }
                _ => {}
            }
            guard = self.item((frame, index)).guard;
        }
        conditions.reverse();
        conditions
    }

    /// Each warp's instruction in each turn of the loops, if each thread takes `array` at `indices`.
    pub(super) fn subscript(
        &mut self,
        array: Option<Reading>,
        indices: &[Value],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let indices = indices.iter().map(Value::formula).collect::<Result<Vec<_>, _>>()?;
        let Some(Use { tile: Some(tile), warp, bytes, loops, .. }) = self.access.clone() else {
            return Err(Error::options(
                "a subscript is an access to a tile; give the array, or its layout, before the accesses",
            ));
        };
        let array_bits = array.as_ref().and_then(|array| array.element_bits);
        if let Some(array) = array.filter(|array| array.chain != tile.clone().into_cute().chain) {
            return Err(Error::options(format!(
                "this array is {array}, and the tile whose accesses are being counted is {tile}"
            )));
        }
        if let Some((own, bits)) =
            array_bits.zip(tile.element_bits).filter(|(own, bits)| own != bits)
        {
            return Err(Error::options(format!(
                "this array has {own}-bit elements, and the tile whose accesses are being counted {bits}-bit ones"
            )));
        }
        let unknown = || {
            Error::options(message!(
                "a subscript takes one element of whole bytes, so it needs the element type; add ",
                Setting::Dtype.to("f32")
            ))
        };
        let bytes = bytes
            .or(tile.element_bits.filter(|bits| bits % 8 == 0).map(|bits| i64::from(bits / 8)))
            .ok_or_else(unknown)?;
        let ([x, y, z], conditions) = (self.threads(), self.conditions(scope));
        let has_rows = indices
            .iter()
            .chain(conditions.iter().map(|(it, _)| it))
            .any(|index| index.variable(&|it| (1..3).contains(&it.place)).is_some());
        if has_rows && self.settings.block.is_none() {
            self.note(message!(
                "the block is taken to be 32 threads along x, so threadIdx.y and .z are 0; ",
                Setting::Block,
                " gives its real shape"
            ));
        }
        let turns = loops
            .iter()
            .fold(1_i64, |turns, (_, values)| turns.saturating_mul(values.len() as i64));
        let warps = ceil_div(x * y * z, warp);
        if turns.saturating_mul(warps) > MAX_INSTRUCTIONS {
            return Err(ErrorKind::Limit(
                "a subscript is limited to 2^15 instructions, in all its warps and loops",
            )
            .into());
        }
        let (mut instructions, mut values) = (Vec::new(), vec![0; 3 + loops.len()]);
        for instruction in 0..turns * warps {
            let (first, mut turn) = (instruction % warps * warp, (instruction / warps) as usize);
            for (value, (_, all)) in values[3..].iter_mut().zip(&loops).rev() {
                (*value, turn) = (all[turn % all.len()], turn / all.len());
            }
            let mut lanes = Vec::new();
            for thread in first..(first + warp).min(x * y * z) {
                values[..3].copy_from_slice(&[thread % x, thread / x % y, thread / (x * y)]);
                let start = element(tile.chain.extent(), &indices, &conditions, &values)
                    .map_err(|problem| Error::options(format!("in thread {thread}, {problem}")))?;
                lanes.extend(start.map(|start| ((thread - first) as usize, start)));
            }
            instructions.extend(Some(lanes).filter(|lanes| !lanes.is_empty()));
        }
        Ok(Value::Access(
            Access::new(Direction::Read, Pattern::Lanes { bytes, instructions }).into(),
        ))
    }

    /// The value of `expr` when it stands in these loops, and each thread takes so many bytes.
    pub fn in_loops(
        &mut self,
        expr: &Expr,
        loops: &[(String, Vec<i64>)],
        bytes: Option<i64>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let Some(outside) = self.access.clone() else { return self.eval(expr, scope) };
        self.access = Some(Use { bytes, loops: loops.into(), ..outside.clone() });
        for (place, (name, _)) in loops.iter().enumerate() {
            self.defines.0.insert(
                name.clone(),
                Define::Value(Ok(Value::Formula(variable(name, 3 + place, false)))),
            );
        }
        // Names that were evaluated before may depend on a counter, and those after must not.
        let saved: Vec<_> =
            self.frames.iter_mut().map(|frame| std::mem::take(&mut frame.values)).collect();
        let value = self.eval(expr, scope);
        self.forget_values();
        self.frames.iter_mut().zip(saved).for_each(|(frame, values)| frame.values = values);
        self.defines.0.retain(|name, _| loops.iter().all(|(own, _)| own != name));
        self.access = Some(outside);
        value
    }
}

/// The element that one thread takes, unless a condition leaves the thread out.
fn element(
    extent: &[i64],
    indices: &[Formula],
    conditions: &[(Formula, bool)],
    values: &[i64],
) -> Result<Option<Vec<i64>>, String> {
    for (condition, wanted) in conditions {
        if (condition.at(values)?.bits != 0) != *wanted {
            return Ok(None);
        }
    }
    let coordinate = indices.iter().map(|index| index.at(values).and_then(Integer::get));
    let coordinate = coordinate.collect::<Result<Vec<_>, _>>()?;
    // Past the end of a row, a thread is either kept out by an `if`, or runs on into another row.
    if coordinate.iter().zip(extent).skip(1).any(|(place, &size)| !(0..size).contains(place)) {
        let [coordinate, extent] = [&coordinate[..], extent].map(IntTuple::from);
        return Err(format!(
            "the subscripts are {coordinate}, outside the extent {extent}; if the kernel keeps such threads out, write its `if (…)` before the access"
        ));
    }
    Ok(Some(coordinate))
}
