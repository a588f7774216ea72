//! Accesses: `rows(16)`, `ldmatrix`, `lanes(4 * l, 4)` and the rest.

use super::{Function, entry, lazy};
use crate::notation::Error;
use crate::notation::eval::Value;
use crate::notation::eval::{Evaluator, Scope};
use crate::notation::syntax::{Argument, Form};
use crate::thread::Arrangement;
use crate::thread::{Access, Direction, Instruction, Pattern};

const LANES: &str = "takes a formula in l, a width in bytes, and perhaps the active lanes";

/// The most instructions that one `lanes(…)` may stand for.
const MAX_INSTRUCTIONS: usize = 1 << 12;

/// The steps that each lane's formula may take without counting against the text's own limit.
const FORMULA_WORK: usize = 1 << 7;

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["rows"], &["bytes", "lanes?"], |call| {
        let (bytes, lanes) = (call.int()?, call.optional().map(Value::int).transpose()?);
        if lanes.is_some_and(|lanes| lanes < 1) {
            return Err(call.misuse("needs at least one lane a row"));
        }
        Ok(plain(Pattern::Rows { bytes, lanes }))
    }),
    entry(&["columns"], &["bytes"], |call| Ok(plain(Pattern::Columns { bytes: call.int()? }))),
    lazy(&["lanes"], |this, _, arguments, scope| lanes(this, arguments, scope)),
    entry(&["transposed"], &["access"], |call| {
        let inner = call.value();
        let access = access(call.evaluator.on_tile(inner, true)?, Direction::Read)?;
        Ok(Value::Access(Access { is_transposed: !access.is_transposed, ..access }.into()))
    }),
];

/// What may follow an instruction's name in PTX and change neither its addresses nor their cost.
const MATRIX_SUFFIXES: &[&str] = &["sync", "aligned", "trans", "m8n8", "shared", "cta", "b16"];
const COPY_SUFFIXES: &[&str] = &["ca", "cg", "shared", "cta", "global"];

/// The accesses that are an instruction's name. A dot in it has become `::`.
pub(super) fn named(path: &str) -> Option<Value> {
    let rows = Pattern::Rows { bytes: 16, lanes: None };
    let (pattern, instruction, suffixes) = match path.split("::").collect::<Vec<_>>()[..] {
        ["tma"] | ["cp", "async", "bulk", "tensor"] => {
            (Pattern::Whole(None), Instruction::Tma, vec![])
        }
        ["wgmma"] | ["wgmma", "mma_async"] => (Pattern::Whole(None), Instruction::Wgmma, vec![]),
        ["tcgen05"] | ["tcgen05", "mma"] => (Pattern::Whole(None), Instruction::Tcgen05, vec![]),
        ["cp_async", ref rest @ ..] | ["cp", "async", ref rest @ ..] => {
            (rows, Instruction::AsyncCopy, rest.into())
        }
        ["ldmatrix", ref rest @ ..] => (Pattern::Matrices, Instruction::LoadMatrix, rest.into()),
        ["stmatrix", ref rest @ ..] => (Pattern::Matrices, Instruction::StoreMatrix, rest.into()),
        _ => return None,
    };
    let mut access = Access::new(Direction::Read, pattern).by(instruction);
    let mut has_count = false;
    for suffix in suffixes {
        match (&access.pattern, suffix) {
            (Pattern::Matrices, "x1" | "x2" | "x4") if !std::mem::replace(&mut has_count, true) => {
                access.matrices = suffix[1..].parse().ok()?
            }
            (Pattern::Matrices, _) if MATRIX_SUFFIXES.contains(&suffix) => {}
            (Pattern::Rows { .. }, _) if COPY_SUFFIXES.contains(&suffix) => {}
            _ => return None,
        }
    }
    Some(Value::Access(access.into()))
}

/// Why `path` cannot be an access, if it is an instruction that [`named`] does not know.
pub(in crate::notation) fn without_rule(path: &str) -> Option<String> {
    let (name, parts) =
        (path.replace("::", "."), path.split(['_', ':']).filter(|part| !part.is_empty()));
    let is_width = |part: &str| {
        part.strip_prefix(['b', 'u', 'i']).is_some_and(|bits| bits.parse::<u8>().is_ok())
    };
    let is_plain = match parts.collect::<Vec<_>>()[..] {
        ["ds", "read" | "write" | "load" | "store", width] => is_width(width),
        ["ld" | "st", "shared" | "global", ..] => true,
        ["ds", kind, ..]
            if ["read", "write", "load", "store", "add", "bpermute", "permute", "swizzle"]
                .iter()
                .any(|it| kind.starts_with(it)) =>
        {
            false
        }
        ["ldmatrix" | "stmatrix" | "tcgen05" | "wgmma" | "wmma", _, ..]
        | ["cp", "async" | "reduce", _, ..]
        | ["atom" | "red", "shared" | "global", ..]
        | ["buffer" | "global", "load", ..] => false,
        _ => return None,
    };
    Some(match is_plain {
        true => format!(
            "`{name:.80}` does not say which lane takes which elements; write rows(BYTES), columns(BYTES) or lanes(…)"
        ),
        false => format!(
            "tilescope has no rule for the instruction `{name:.80}`, so it cannot count its cost; `tilescope help banks` lists the accesses that it can"
        ),
    })
}

fn plain(pattern: Pattern) -> Value {
    Value::Access(Access::new(Direction::Read, pattern).into())
}

/// `ldmatrix(ACCESS)`: the addresses of `inner` under the instruction of `outer`.
pub(in crate::notation) fn under(outer: &Access, inner: Value) -> Result<Value, Error> {
    let (name, inner) = (outer.instruction.name(), access(inner, Direction::Read)?);
    if outer.instruction.takes_descriptor() || outer.instruction == Instruction::Plain {
        return Err(Error::arguments("this access", "takes no argument"));
    } else if inner.instruction != Instruction::Plain {
        return Err(Error::arguments(name, "takes an access that names no instruction of its own"));
    } else if inner.tensor().is_some() && outer.pattern == Pattern::Matrices {
        let problem = "takes the addresses that lanes give, and a Triton tensor says only what they hold; write it with no argument";
        return Err(Error::arguments(name, problem));
    }
    Ok(Value::Access(Access { matrices: outer.matrices, ..inner.by(outer.instruction) }.into()))
}

/// `value` as an access in this direction.
pub(in crate::notation) fn access(value: Value, direction: Direction) -> Result<Access, Error> {
    const EXPECTED: &str =
        "an access, such as rows(16), columns(4), ldmatrix, lanes(…), an operand or a tiled copy";
    match value.unwrapped() {
        Value::Access(access) => Ok(Access { direction, ..(*access).clone() }),
        Value::Tensor(tensor) => Ok(tensor.access(direction)?),
        Value::Layout(part) => match &part.access {
            Some(access)
                if access.direction != direction
                    && matches!(&access.pattern, Pattern::Copy(copy) if copy.atom().layouts[0] != copy.atom().layouts[1]) =>
            {
                Err(Error::expected(
                    format!("the side of the copy that does a {direction}"),
                    "its other side",
                ))
            }
            Some(access) => Ok(Access { direction, ..(**access).clone() }),
            None => Err(Value::Layout(part).is_not(EXPECTED)),
        },
        Value::Threads(threads) | Value::Slice(threads, _) => match &*threads {
            Arrangement::Operand(operand) => Ok(Access::of_operand(direction, operand.clone())?),
            Arrangement::TiledCopy(copy) => Ok(Access::of_copy(direction, copy.clone())),
            Arrangement::Copy(_) => {
                Err(Error::expected(EXPECTED, "a copy atom; tile it with make_tiled_copy"))
            }
            _ => Err(Error::expected(EXPECTED, "a whole MMA; pick an operand with .A, .B or .C")),
        },
        other => Err(other.is_not(EXPECTED)),
    }
}

/// `lanes(COORD, BYTES, (LANES…), j=0..3)`, or `lanes(tile[threadIdx.x][j], BYTES, j=0..3)`.
fn lanes(
    this: &mut Evaluator<'_>,
    arguments: &[Argument],
    scope: &Scope<'_>,
) -> Result<Value, Error> {
    let (keywords, positional): (Vec<_>, Vec<_>) =
        arguments.iter().partition(|it| it.keyword.is_some());
    let mut loops = Vec::new();
    for Argument { keyword, value } in keywords {
        let name = keyword.clone().unwrap_or_default();
        if name == "l" || this.is_defined(&name) {
            return Err(Error::arguments(
                "lanes",
                format!("cannot loop over `{name}`, which already has a value"),
            ));
        }
        loops.push((name, this.eval_as(value, scope, |_, value| value.ints())?));
    }
    let (Some(formula), ..=3) = (positional.first().map(|it| &it.value), positional.len()) else {
        return Err(Error::arguments("lanes", LANES));
    };
    let bytes = positional.get(1).map(|bytes| this.int(&bytes.value, scope)).transpose()?;
    if matches!(formula.form, Form::Index(..) | Form::Call(..)) && positional.len() < 3 {
        match this.in_loops(formula, &loops, bytes, scope) {
            Ok(access @ Value::Access(_)) => return Ok(access),
            Err(error)
                if bytes.is_none() || scope.source.slice(formula.span).contains("threadIdx") =>
            {
                return Err(error);
            }
            _ => {}
        }
    }
    let bytes = bytes.ok_or_else(|| Error::arguments("lanes", LANES))?;
    let warp = this.access.as_ref().map_or(32, |it| it.warp);
    let active = match positional.get(2) {
        Some(active) => this.eval_as(&active.value, scope, |_, value| {
            let lanes = value.unwrapped().ints()?;
            match lanes.iter().find(|lane| !(0..warp).contains(lane)) {
                Some(&lane) => Err(Value::Int(lane).is_not(&format!("a lane below {warp}"))),
                None => Ok(lanes),
            }
        })?,
        None => (0..warp).collect(),
    };
    let count = loops.iter().fold(1_usize, |count, (_, values)| count.saturating_mul(values.len()));
    if this.is_defined("l") {
        return Err(Error::arguments(
            "lanes",
            "names the lane `l`, so that name cannot be defined",
        ));
    } else if count > MAX_INSTRUCTIONS {
        return Err(Error::arguments("lanes", "is limited to 4096 instructions"));
    }
    let (mut inner, mut instructions) = (scope.clone(), Vec::new());
    for mut turn in 0..count {
        for (name, values) in loops.iter().rev() {
            inner.names.insert(name.clone(), Value::Int(values[turn % values.len()]));
            turn /= values.len();
        }
        let start = |&lane: &i64| {
            inner.names.insert("l".into(), Value::Int(lane));
            this.allow(FORMULA_WORK);
            Ok((lane as usize, this.eval_as(formula, &inner, |_, value| value.unwrapped().ints())?))
        };
        instructions.push(active.iter().map(start).collect::<Result<_, Error>>()?);
    }
    Ok(plain(Pattern::Lanes { bytes, instructions }))
}
