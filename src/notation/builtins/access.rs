//! Accesses: `rows(16)`, `ldmatrix`, `lanes(4 * l, 4)` and the rest.

use super::{Call, Function, entry};
use crate::notation::Error;
use crate::notation::eval::{Evaluator, Scope};
use crate::notation::parse::syntax::Argument;
use crate::notation::threads::Threads;
use crate::notation::value::Value;
use crate::thread::{Access, Direction, Instruction, Pattern};

const LANES: &str = "takes a formula in l, a width in bytes, and perhaps the active lanes";

/// The most instructions that one `lanes(…)` may stand for.
const MAX_INSTRUCTIONS: usize = 1 << 12;

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["rows"], &["bytes", "lanes?"], |call| {
        let (bytes, lanes) = (call.int()?, call.optional().map(Value::int).transpose()?);
        if lanes.is_some_and(|lanes| lanes < 1) {
            return Err(call.misuse("needs at least one lane a row"));
        }
        Ok(plain(Pattern::Rows { bytes, lanes }))
    }),
    entry(&["columns"], &["bytes"], |call| Ok(plain(Pattern::Columns { bytes: call.int()? }))),
    // Its formula must be evaluated once a lane, so `Evaluator::lanes` takes the calls.
    entry(&["lanes"], &["..."], |call| Err(call.misuse(LANES))),
    entry(&["transposed"], &["access"], |call| {
        let access = access(call.value(), Direction::Read)?;
        Ok(Value::Access(Access { is_transposed: !access.is_transposed, ..access }.into()))
    }),
    entry(&["ldmatrix"], &["access"], |call| by(call, Instruction::LoadMatrix)),
    entry(&["stmatrix"], &["access"], |call| by(call, Instruction::StoreMatrix)),
    entry(&["cp_async"], &["access"], |call| by(call, Instruction::AsyncCopy)),
];

/// The accesses that are one word.
pub(super) fn named(name: &str) -> Option<Value> {
    // `.trans` and the number of matrices change neither the lines nor their cost.
    let mut parts = name.split("::");
    let name = parts.next()?;
    if !parts.all(|part| {
        name.ends_with("matrix")
            && ["sync", "aligned", "trans", "x1", "x2", "x4", "m8n8", "shared", "b16"]
                .contains(&part)
    }) {
        return None;
    }
    let (pattern, instruction) = match name {
        "cp_async" => (Pattern::Rows { bytes: 16, lanes: None }, Instruction::AsyncCopy),
        "ldmatrix" => (Pattern::Matrices, Instruction::LoadMatrix),
        "stmatrix" => (Pattern::Matrices, Instruction::StoreMatrix),
        "tma" => (Pattern::Whole, Instruction::Tma),
        "wgmma" => (Pattern::Whole, Instruction::Wgmma),
        "tcgen05" => (Pattern::Whole, Instruction::Tcgen05),
        _ => return None,
    };
    Some(Value::Access(Access::new(Direction::Read, pattern).by(instruction).into()))
}

fn plain(pattern: Pattern) -> Value {
    Value::Access(Access::new(Direction::Read, pattern).into())
}

fn by(call: &mut Call<'_, '_>, instruction: Instruction) -> Result<Value, Error> {
    match access(call.value(), Direction::Read)? {
        access if access.instruction == Instruction::Plain => {
            Ok(Value::Access(access.by(instruction).into()))
        }
        _ => Err(call.misuse("takes an access that names no instruction of its own")),
    }
}

/// `value` as an access in this direction.
pub(in crate::notation) fn access(value: Value, direction: Direction) -> Result<Access, Error> {
    const EXPECTED: &str =
        "an access, such as rows(16), columns(4), ldmatrix, lanes(…), an operand or a tiled copy";
    match value.unwrapped() {
        Value::Access(access) => Ok(Access { direction, ..(*access).clone() }),
        Value::Threads(threads) | Value::Slice(threads, _) => match &*threads {
            Threads::Operand(operand) => Ok(Access::of_operand(direction, operand.clone())),
            Threads::TiledCopy(copy) => Ok(Access::of_copy(direction, copy.clone())),
            Threads::Copy(_) => {
                Err(Error::expected(EXPECTED, "a copy atom; tile it with make_tiled_copy"))
            }
            _ => Err(Error::expected(EXPECTED, "a whole MMA; pick an operand with .A, .B or .C")),
        },
        other => Err(other.is_not(EXPECTED)),
    }
}

impl Evaluator<'_> {
    /// `lanes(COORD, BYTES, (LANES…), j=0..3)`
    pub fn lanes(&mut self, arguments: &[Argument], scope: &Scope<'_>) -> Result<Value, Error> {
        let (loops, plain_arguments): (Vec<_>, Vec<_>) =
            arguments.iter().partition(|it| it.keyword.is_some());
        let (formula, bytes, active) = match plain_arguments[..] {
            [formula, bytes] => (formula, bytes, None),
            [formula, bytes, active] => (formula, bytes, Some(active)),
            _ => return Err(Error::arguments("lanes", LANES)),
        };
        let (bytes, warp) = (self.int(&bytes.value, scope)?, self.reader.warp.unwrap_or(32) as i64);
        let active = match active {
            Some(active) => self.eval_as(&active.value, scope, |_, value| {
                let lanes = value.unwrapped().ints()?;
                match lanes.iter().find(|lane| !(0..warp).contains(lane)) {
                    Some(&lane) => Err(Value::Int(lane).is_not(&format!("a lane below {warp}"))),
                    None => Ok(lanes),
                }
            })?,
            None => (0..warp).collect(),
        };
        let (mut counters, mut count) = (Vec::new(), 1_usize);
        for Argument { keyword, value } in loops {
            let (name, values) = (
                keyword.clone().unwrap_or_default(),
                self.eval_as(value, scope, |_, value| value.ints())?,
            );
            if name == "l" || self.defines.contains_key(&name) {
                return Err(Error::arguments(
                    "lanes",
                    format!("cannot loop over `{name}`, which is already bound"),
                ));
            }
            count = count.saturating_mul(values.len());
            counters.push((name, values));
        }
        if self.defines.contains_key("l") {
            return Err(Error::arguments(
                "lanes",
                "names the lane `l`, so --define cannot bind that",
            ));
        } else if count > MAX_INSTRUCTIONS {
            return Err(Error::arguments("lanes", "is limited to 4096 instructions"));
        }
        let mut inner = Scope {
            source: scope.source,
            names: scope.names.clone(),
            dimensions: scope.dimensions.clone(),
        };
        let mut instructions = Vec::new();
        for mut turn in 0..count {
            for (name, values) in counters.iter().rev() {
                inner.names.insert(name.clone(), Ok(Value::Int(values[turn % values.len()])));
                turn /= values.len();
            }
            let start = |&lane: &i64| {
                inner.names.insert("l".into(), Ok(Value::Int(lane)));
                Ok((
                    lane as usize,
                    self.eval_as(&formula.value, &inner, |_, value| value.unwrapped().ints())?,
                ))
            };
            instructions.push(active.iter().map(start).collect::<Result<_, Error>>()?);
        }
        Ok(plain(Pattern::Lanes { bytes, instructions }))
    }
}
