//! From the operations of a TTGIR dump to the accesses that they make.

use std::collections::HashMap;
use std::sync::Arc;

use super::tile::Tile;
use super::views::{View, Views, is_shared};
use super::{CheckReport, CheckSpec, CheckedAccess, CheckedConversion, CheckedKernel, Site};
use crate::analysis::convert::Lowering;
use crate::gpu::Direction::{Read, Write};
use crate::gpu::{Arch, Direction, Instruction};
use crate::layout::Chain;
use crate::message::{Message, Setting, message};
use crate::notation::{Context, Dump, Kernel, Language, Operation};
use crate::thread::{Access, Pattern};
use crate::triton::Tensor;
use crate::{Error, Reader};

/// Operations that take a memdesc, and move no element of a tile.
const IDLE: [&str; 18] = [
    "arith.select",
    "ub.poison",
    "tt.call",
    "tt.return",
    "ttg.local_dealloc",
    "ttg.warp_specialize",
    "ttg.warp_yield",
    "ttng.warp_group_dot_wait",
    "ttng.init_barrier",
    "ttng.inval_barrier",
    "ttng.barrier_expect",
    "ttng.wait_barrier",
    "ttng.arrive_barrier",
    "ttng.async_copy_mbarrier_arrive",
    "ttng.tc_gen5_commit",
    "amdg.init_barrier",
    "amdg.wait_barrier",
    "amdg.arrive_barrier",
];

/// What an operation does to one view. Equal ones cost the same.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Use {
    /// Loads or stores, with the tensor's type.
    Plain {
        held: String,
        writes: bool,
    },
    /// An asynchronous copy, with the type of its pointers.
    Copy {
        pointers: String,
        contiguity: Option<i64>,
    },
    Tma {
        writes: bool,
    },
    Mma {
        operand: &'static str,
        is_wgmma: bool,
    },
}

impl Use {
    fn direction(&self) -> Direction {
        match self {
            Self::Plain { writes: true, .. } | Self::Copy { .. } | Self::Tma { writes: true } => {
                Write
            }
            _ => Read,
        }
    }
}

/// A dump has few types and many operations, so each type and each use is worked out once.
struct Checker<'a> {
    file: &'a str,
    context: Context<'a>,
    types: HashMap<String, Result<(Arc<Tensor>, Chain), Message>>,
    costs: HashMap<(&'static str, Use, View), CheckedAccess>,
}

pub(super) fn check(spec: &CheckSpec<'_>) -> Result<CheckReport, Error> {
    let Dump { mut kernels } = Dump::read(spec.text);
    if kernels.iter().all(|it| it.target.is_none() && it.warps.is_none()) {
        return Err(Error::request(format!(
            "{} is not a TTGIR dump, whose module states `ttg.target` and `ttg.num-warps`; a compiled Triton kernel has one as asm[\"ttgir\"]",
            spec.file
        )));
    } else if let Some(flaw) = Dump::flaw(spec.text) {
        return Err(Error::request(format!("{} {flaw}", spec.file)));
    }
    if let Some(part) = spec.kernel {
        let names: Vec<_> = kernels.iter().map(|it| it.name.clone()).collect();
        kernels.retain(|it| it.name.contains(part));
        if kernels.is_empty() {
            let names = names.join(", ");
            return Err(Error::request(message!(
                Setting::Kernel.to(part),
                " matches none of: {names}"
            )));
        }
    }
    let reader = Reader::new();
    let mut context = reader.context()?;
    context.load(spec.file, spec.text, Some(Language::Ttgir))?;
    let mut checker =
        Checker { file: spec.file, context, types: HashMap::new(), costs: HashMap::new() };
    let check = |kernel| Ok(checker.kernel(kernel, spec.arch.map_or_else(|| arch_of(kernel), Ok)?));
    Ok(CheckReport {
        kernels: kernels.iter().map(check).collect::<Result<_, Error>>()?,
        notes: Vec::new(),
    })
}

fn arch_of(kernel: &Kernel) -> Result<Arch, Error> {
    let Some(target) = &kernel.target else {
        return Err(Error::request(message!(
            "the dump has no `ttg.target`; name the GPU with ",
            Setting::Arch
        )));
    };
    target.replace("cuda:", "sm_").replace("hip:", "").parse().map_err(|_| {
        Error::request(message!(
            "tilescope has no rules for the dump's GPU, {target:.40}; to count it as another, give ",
            Setting::Arch
        ))
    })
}

fn is_control(operation: &Operation) -> bool {
    operation.name.starts_with("scf.") || operation.name.starts_with("cf.")
}

/// Each view that `operation` uses, and how. `None` if there is no rule for it.
fn uses(operation: &Operation, views: &Views) -> Option<Vec<(Use, View)>> {
    let Operation { name, types, operands, operand_types, text, .. } = operation;
    let stated = || types.iter().chain(operand_types.iter().flatten());
    let tensor = || stated().find(|it| it.starts_with("tensor<")).cloned();
    let last = || Some(views.find(operands, types.iter().rfind(|it| is_shared(it))?));
    let only = |how: Use| Some(vec![(how, last()?)]);
    match &name[..] {
        "ttg.local_alloc" if operands.is_empty() => Some(Vec::new()),
        "ttg.local_alloc" | "ttg.local_store" => only(Use::Plain { held: tensor()?, writes: true }),
        "ttg.local_load" => only(Use::Plain { held: tensor()?, writes: false }),
        "ttg.async_copy_global_to_local" | "amdg.buffer_load_to_local" => {
            let stated = text.split_once("contiguity = ").map(|(_, rest)| rest);
            let contiguity = stated.and_then(|it| it.split([' ', ',', '}']).next()?.parse().ok());
            only(Use::Copy { pointers: tensor()?, contiguity })
        }
        "ttng.async_tma_copy_global_to_local" => only(Use::Tma { writes: true }),
        "ttng.async_tma_copy_local_to_global" | "ttng.async_tma_reduce" => {
            only(Use::Tma { writes: false })
        }
        "ttng.warp_group_dot" | "ttng.tc_gen5_mma" | "ttng.tc_gen5_mma_scaled" => {
            // Scales come after A, B and the accumulator. In shared memory they are copied first.
            if name.ends_with("scaled") && types.iter().skip(3).take(2).any(|it| is_shared(it)) {
                return None;
            }
            let is_wgmma = name == "ttng.warp_group_dot";
            let both =
                ["A", "B"].into_iter().zip(types.get(..2)?).zip(operands.get(..2)?.chunks(1));
            let shared = both.filter(|((_, text), _)| is_shared(text));
            Some(
                shared
                    .map(|((operand, text), name)| {
                        (Use::Mma { operand, is_wgmma }, views.find(name, text))
                    })
                    .collect(),
            )
        }
        _ => None,
    }
}

fn touches_shared(operation: &Operation) -> bool {
    const ALWAYS: [&str; 3] = ["ttg.local_", "_to_local", "local_to_"];
    let mut stated = operation.types.iter().chain(operation.operand_types.iter().flatten());
    stated.any(|it| is_shared(it))
        || operation.text.contains("#smem")
        || ALWAYS.iter().any(|part| operation.name.contains(part))
            && !operation.name.ends_with("barrier")
}

impl Checker<'_> {
    fn kernel(&mut self, kernel: &Kernel, arch: Arch) -> CheckedKernel {
        let (mut views, mut accesses, mut conversions) = (Views::default(), Vec::new(), Vec::new());
        for operation in &kernel.operations {
            let (is_view, name) = (views.follow(operation), &operation.name);
            if name == "ttg.convert_layout" {
                conversions.push(self.conversion(operation));
            } else if !is_view
                && !is_control(operation)
                && !IDLE.contains(&&name[..])
                && touches_shared(operation)
            {
                let found = match uses(operation, &views) {
                    Some(uses) => {
                        uses.into_iter().map(|(how, view)| self.access(arch, how, view)).collect()
                    }
                    None => {
                        let cause = message!("tilescope has no rule for this use of {name:.60}");
                        vec![CheckedAccess::new(None, Err(cause))]
                    }
                };
                let placed = |it| CheckedAccess {
                    site: self.site(operation),
                    instruction: name.clone(),
                    ..it
                };
                accesses.extend(found.into_iter().map(placed));
            }
        }
        let lanes = kernel.lanes.unwrap_or(arch.lanes() as i64);
        let branches = |it: &Operation| is_control(it) || it.name == "tt.call";
        CheckedKernel {
            name: kernel.name.clone(),
            arch,
            block: kernel.warps.and_then(|warps| Some([warps.checked_mul(lanes)?, 1, 1])),
            exact: !kernel.operations.iter().any(branches),
            accesses,
            conversions,
        }
    }

    /// The innermost place that is not in Triton's own library.
    fn site(&self, operation: &Operation) -> Site {
        const LIBRARY: [&str; 2] = ["triton/language/", "triton/experimental/"];
        let mut places = operation.source.iter();
        let own = places.find(|it| !LIBRARY.iter().any(|part| it.file.contains(part)));
        let (file, line) = own
            .or(operation.source.last())
            .map_or((self.file, operation.line), |it| (&it.file, it.line));
        Site { file: file.into(), line, input_line: operation.line }
    }

    fn read(&mut self, text: &str) -> Result<(Arc<Tensor>, Chain), Error> {
        let read = self.types.entry(text.into()).or_insert_with(|| {
            let reading = self.context.layout(text).map_err(|error| {
                // The rest of the message quotes the type.
                let first = error.to_string().lines().next().map(String::from).unwrap_or_default();
                message!("cannot read `{text:.80}`: {first}")
            })?;
            Ok((
                reading.triton.ok_or_else(|| message!("`{text:.80}` has no layout"))?,
                reading.chain,
            ))
        });
        read.clone().map_err(Error::request)
    }

    fn access(&mut self, arch: Arch, how: Use, view: View) -> CheckedAccess {
        let is_buffer = view.is_buffer && matches!(how, Use::Tma { .. });
        let key = (arch.name(), how, View { is_buffer, ..view });
        if let Some(known) = self.costs.get(&key) {
            return known.clone();
        }
        let (_, how, view) = &key;
        let unknown =
            |error: Error| CheckedAccess::new(Some(how.direction()), Err(error.message()));
        let mut found = self.measure(arch, how, view).unwrap_or_else(unknown);
        if let Use::Mma { operand, .. } = how {
            found.operand = Some(operand);
        }
        self.costs.entry(key).or_insert(found).clone()
    }

    fn measure(&mut self, arch: Arch, how: &Use, view: &View) -> Result<CheckedAccess, Error> {
        let (tensor, chain) = self.read(&view.text)?;
        let tile = Tile::new(tensor, chain, view, arch)?;
        let whole = Access::new(how.direction(), Pattern::Whole(None));
        match how {
            Use::Plain { held, .. } => tile.plain(&self.read(held)?.0, how.direction()),
            Use::Copy { pointers, contiguity } => tile.copy(&self.read(pointers)?.0, *contiguity),
            Use::Tma { .. } => tile.described(&whole.by(Instruction::Tma)),
            Use::Mma { operand, is_wgmma } => {
                let by = if *is_wgmma { Instruction::Wgmma } else { Instruction::Tcgen05 };
                // Triton's B is K × N, and a descriptor's is N × K.
                tile.described(&Access { is_transposed: *operand == "B", ..whole.by(by) })
            }
        }
    }

    fn conversion(&mut self, operation: &Operation) -> CheckedConversion {
        let mut lower = || {
            let [from, to] = &operation.types[..] else {
                return Err(Error::request("its line does not show two types"));
            };
            if operation
                .text
                .split(':')
                .next()
                .is_some_and(|it| it.to_lowercase().contains("shuffle"))
            {
                return Err(Error::request(
                    "tilescope has no rule for a conversion that is forced to shuffle",
                ));
            }
            let (from, to) = (self.read(from)?.0, self.read(to)?.0);
            let is_held = |it: &Tensor| it.encoding.space() == crate::gpu::Space::Registers;
            let lowering =
                Lowering::of(&from.bases, &to.bases).filter(|_| is_held(&from) && is_held(&to));
            let problem = "its two sides are not tensors of one shape over the same threads";
            Ok((lowering.ok_or_else(|| Error::request(problem))?, to))
        };
        let (known, unknown) = match lower() {
            Ok(known) => (Some(known), None),
            Err(error) => (None, Some(error.message())),
        };
        let (lowering, tensor) = known.unzip();
        let bytes = |it: &Arc<Tensor>| {
            Some(it.shape.iter().product::<i64>() * i64::from(it.element_bits?) / 8)
        };
        CheckedConversion {
            site: self.site(operation),
            instruction: operation.name.clone(),
            bytes: tensor.as_ref().and_then(bytes),
            shape: tensor.map(|it| it.shape.clone()).unwrap_or_default(),
            lowering,
            unknown,
        }
    }
}
