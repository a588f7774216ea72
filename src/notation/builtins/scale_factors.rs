//! The layouts of a block-scaled MMA's scale factors, under the names of C++ and of the DSL.
//!
//! The chunks are in layouts/nvidia/scale_factors.layouts. One of CUTLASS's configurations is the
//! same value as its chunk, so a member of it is a function that takes the chunk first.

use super::selectors::built_in;
use super::threads::{threads, tiled_mma};
use super::{Call, Function, entry};
use crate::gpu::Instruction;
use crate::layout::{Grouping, IntTuple, Layout, Tiler, ceil_div};
use crate::notation::Error;
use crate::notation::eval::Value;
use crate::thread::{MmaAtom, Role};

/// A chunk has `FACTORS` scale factors for each of `ROWS` rows.
const ROWS: i64 = 128;
const FACTORS: i64 = 4;

const SM100: &str = "Sm1xxBlockScaledBasicChunk";
const SM103: &str = "Sm103BlockScaledBasicChunk";

const CONFIG: &[&str] = &["config"];
const PROBLEM: &[&str] = &["config", "problem_shape"];
const DEDUCE: &[&str] = &["config", "tiled_mma", "tile_shape"];
const STAGED: &[&str] =
    &["tiled_mma", "mma_tiler_mnk|tile_shape_mnk|mma_tiler", "sf_vec_size", "num_stages"];

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["SfAtom"], CONFIG, |call| Ok(Chunk::given(call)?.layout.into())),
    entry(&["SFVecSize", "sf_vec_size"], CONFIG, vector_size),
    entry(&["Blk_MN"], CONFIG, |call| Chunk::given(call).map(|_| Value::Int(ROWS))),
    entry(&["Blk_SF"], CONFIG, |call| Chunk::given(call).map(|_| Value::Int(FACTORS))),
    entry(&["tile_atom_to_shape_SFA"], PROBLEM, |call| in_global(call, [0, 2])),
    entry(&["tile_atom_to_shape_SFB"], PROBLEM, |call| in_global(call, [1, 2])),
    entry(&["tile_atom_to_shape_SFD"], PROBLEM, |call| in_global(call, [0, 1])),
    entry(&["deduce_smem_layoutSFA"], DEDUCE, |call| deduced(call, Role::A)),
    entry(&["deduce_smem_layoutSFB"], DEDUCE, |call| deduced(call, Role::B)),
    entry(&["BlockScaledBasicChunk"], &["sf_vec_size", "major_mode?"], |call| {
        let arguments = call.rest();
        built_in(call, SM100, arguments)
    }),
    entry(&["tile_atom_to_shape_SF"], &["Shape", "sf_vec_size"], |call| {
        let (shape, vector) = (call.shape()?, call.int()?);
        if shape.items().len() != 3 {
            return Err(call.misuse("needs a shape of rows, K and batches"));
        }
        Ok(Chunk::named(call, SM100, vector)?.over(&shape)?.into())
    }),
    entry(&["make_smem_layout_sf"], &["tile_shape", "sf_vec_size", "num_stages"], |call| {
        let (shape, vector, stages) = (call.shape()?, call.int()?, call.int()?);
        if shape.items().len() != 2 {
            return Err(call.misuse("needs a shape of rows and K"));
        }
        staged(Chunk::named(call, SM100, vector)?.over(&shape)?, stages)
    }),
    entry(&["make_smem_layout_sfa"], STAGED, |call| for_sm100(call, Role::A)),
    entry(&["make_smem_layout_sfb"], STAGED, |call| for_sm100(call, Role::B)),
    entry(&["sm103_make_smem_layout_sfa"], STAGED, |call| for_sm103(call, Role::A)),
    entry(&["sm103_make_smem_layout_sfb"], STAGED, |call| for_sm103(call, Role::B)),
    entry(&["sm120_make_smem_layout_sfa"], STAGED, |call| for_sm120(call, Role::A)),
    entry(&["sm120_make_smem_layout_sfb"], STAGED, |call| for_sm120(call, Role::B)),
];

struct Chunk {
    layout: Layout,
    /// The elements that share a factor, and the mode that they lie along.
    vector: i64,
    axis: usize,
}

impl Chunk {
    fn of(call: &mut Call<'_, '_>, value: Value) -> Result<Self, Error> {
        let layout = call.evaluator.plain(value, call.name, call.scope)?;
        let shared = |axis: usize| match (layout.rank(), &layout.modes().get(axis)?.leaves()[..]) {
            (2, [shared, factors]) if shared.stride == 0 && factors.size == FACTORS => {
                (layout.modes()[1 - axis].size() == ROWS).then_some((shared.size, axis))
            }
            _ => None,
        };
        let (vector, axis) = shared(1).or(shared(0)).ok_or_else(|| {
            call.misuse("is a member of a configuration such as Sm1xxBlockScaledConfig<16>")
        })?;
        Ok(Self { layout, vector, axis })
    }

    fn given(call: &mut Call<'_, '_>) -> Result<Self, Error> {
        let value = call.value();
        Self::of(call, value)
    }

    fn named(call: &mut Call<'_, '_>, name: &str, vector: i64) -> Result<Self, Error> {
        let value = built_in(call, name, vec![Value::Int(vector)])?;
        Self::of(call, value)
    }

    /// Repeated along its factors first, then down its rows, then over any batches.
    fn over(&self, shape: &IntTuple) -> Result<Layout, Error> {
        let order = if self.axis == 1 { [1, 0, 2] } else { [0, 1, 2] };
        Ok(self.layout.tile_to_shape(shape, Some(&order[..shape.items().len()].into()))?)
    }
}

/// Of a configuration, or of a block-scaled MMA.
fn vector_size(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let value = call.value();
    let Value::Threads(mma) = &value else { return Ok(Value::Int(Chunk::of(call, value)?.vector)) };
    let mma = tiled_mma(mma)?;
    mma.atom().layout(Role::Sfa)?;
    Ok(Value::Int(mma.atom().k_block(Role::Sfa)))
}

/// Over two of M, N and K. An output always has a mode for batches, and an input only if given one.
fn in_global(call: &mut Call<'_, '_>, axes: [usize; 2]) -> Result<Value, Error> {
    let (chunk, problem) = (Chunk::given(call)?, call.shape()?);
    let ([_, _, _] | [_, _, _, _]) = problem.items() else {
        return Err(call.misuse("needs a problem shape, (M,N,K) or (M,N,K,L)"));
    };
    let batches = problem.items().get(3).cloned().or((axes == [0, 1]).then(|| 1.into()));
    let sizes = axes.map(|axis| problem.items()[axis].clone());
    let mut modes =
        chunk.over(&IntTuple::Tuple(sizes.into_iter().chain(batches).collect()))?.into_modes();
    // A problem's sizes are known only at run time, so CuTe gives a mode of size 1 a stride too.
    let mut stride = chunk.layout.cosize();
    for axis in [chunk.axis, 1 - chunk.axis, 2].into_iter().take(modes.len()) {
        let (inner, repeats) = (modes[axis].modes()[0].clone(), modes[axis].modes()[1].size());
        modes[axis] = Layout::tuple(vec![inner, Layout::leaf(repeats, stride)?])?;
        stride = stride.saturating_mul(repeats);
    }
    Ok(Layout::tuple(modes)?.into())
}

/// An operand's tile, as an MMA takes it.
struct Tile {
    atom: MmaAtom,
    /// The M or N of the whole tile, and its K.
    rows: i64,
    k: i64,
}

impl Tile {
    fn given(call: &mut Call<'_, '_>, role: Role, instruction: Instruction) -> Result<Self, Error> {
        let atom = tiled_mma(&*threads(call)?)?.atom().clone();
        let sizes: Vec<_> =
            Layout::compact(&call.shape()?)?.modes().iter().map(Layout::size).collect();
        match sizes[..] {
            _ if atom.facts.instruction != instruction => Err(call.misuse(match instruction {
                Instruction::Tcgen05 => {
                    "needs a tcgen05 MMA; for sm_120, use sm120_make_smem_layout_sfa or _sfb"
                }
                _ => "needs a warp's MMA; for tcgen05, use make_smem_layout_sfa or _sfb",
            })),
            [_, _, k] if sizes.iter().all(|&size| size <= 1 << 20) => {
                Ok(Self { atom, rows: sizes[role as usize], k })
            }
            _ => Err(call.misuse("needs a tile of M, N and K, each at most 2^20")),
        }
    }

    /// The rows whose factors one CTA keeps: its own of A, and all of B in whole chunks.
    fn kept_rows(&self, call: &Call<'_, '_>, role: Role) -> Result<i64, Error> {
        match role {
            Role::A => whole(call, "M", self.rows, self.atom.threads.size()),
            _ => Ok(ceil_div(self.rows, ROWS) * ROWS),
        }
    }

    /// The factors of a row that one instruction takes, and the chunks along K.
    fn along_k(&self, call: &Call<'_, '_>, vector: i64) -> Result<[i64; 2], Error> {
        let k = self.atom.shape[2];
        let taken =
            [1, 2, FACTORS].into_iter().find(|taken| taken * vector == k).ok_or_else(|| {
                call.misuse(format!(
                    "needs an MMA whose K is 1, 2 or 4 times the vector size of {vector}, not {k}"
                ))
            })?;
        Ok([taken, whole(call, "K", self.k, FACTORS * vector)?])
    }
}

/// `size / unit`, if that is whole.
fn whole(call: &Call<'_, '_>, name: &str, size: i64, unit: i64) -> Result<i64, Error> {
    if size % unit != 0 {
        return Err(call.misuse(format!("needs {name} to be a multiple of {unit}, not {size}")));
    }
    Ok(size / unit)
}

fn staged(layout: Layout, stages: i64) -> Result<Value, Error> {
    let next = Layout::leaf(stages, layout.cosize())?;
    Ok(Layout::tuple([layout.into_modes(), vec![next]].concat())?.into())
}

fn deduced(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let vector = Chunk::given(call)?.vector;
    let tile = Tile::given(call, role, Instruction::Tcgen05)?;
    let down = whole(call, "one CTA's M", tile.kept_rows(call, role)?, ROWS)?;
    let [taken, along] = tile.along_k(call, vector)?;
    built_in(call, "factors_by_instruction", [vector, taken, down, along].map(Value::Int).into())
}

/// (one instruction, instructions down, instructions along K, stages)
fn for_sm100(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let tile = Tile::given(call, role, Instruction::Tcgen05)?;
    let (vector, stages) = (call.int()?, call.int()?);
    let (chunk, rows) = (Chunk::named(call, SM100, vector)?, tile.kept_rows(call, role)?);
    tile.along_k(call, vector)?;
    let name = ["M", "N"][role as usize];
    let down = whole(call, name, tile.rows, tile.atom.shape[role as usize])?;
    let own = whole(call, "the rows of scale factors", rows, down)?;
    whole(call, &format!("one instruction's share of {name}"), own, ROWS)?;
    let instruction = Tiler::of_shape(&[own, tile.atom.shape[2]].into())?;
    let by_factor = Tiler::ByMode(vec![Tiler::of_shape(&[ROWS, vector].into())?]);
    let cut = chunk.over(&[rows, tile.k].into())?.divide(&instruction, Grouping::Tiled)?;
    staged(cut.divide(&by_factor, Grouping::Logical)?, stages)
}

/// (one chunk, chunks down, chunks along K, stages). A stage has only a part of the tile's K. Where
/// B has 256 rows, two chunks count as one, and those of the first 128 rows come first.
fn for_sm103(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let tile = Tile::given(call, role, Instruction::Tcgen05)?;
    let (vector, stages) = (call.int()?, call.int()?);
    let chunk = Chunk::named(call, SM103, vector)?.layout;
    let along = whole(call, "K", tile.k, 256)?;
    whole(call, "K", tile.k, tile.atom.shape[2])?;
    let (chunk, down) = match (role, tile.rows) {
        (Role::A, _) => (chunk, whole(call, "one CTA's M", tile.kept_rows(call, role)?, ROWS)?),
        (_, ROWS) => (chunk, 1),
        (_, 256) => {
            let rows = Layout::new([32, 4, 2], [16, 4, along * chunk.cosize()])?;
            (Layout::tuple(vec![rows, chunk.modes()[1].clone()])?, 1)
        }
        (_, n) => return Err(call.misuse(format!("needs N to be 128 or 256, not {n}"))),
    };
    let repeats = Layout::compact(&[down, along].into())?;
    staged(chunk.product(&repeats.into(), Grouping::Tiled)?, stages)
}

fn for_sm120(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let tile = Tile::given(call, role, Instruction::Plain)?;
    let (vector, stages) = (call.int()?, call.int()?);
    let vector = Chunk::named(call, SM100, vector)?.vector;
    let [taken, along] = tile.along_k(call, vector)?;
    let (down, used) = match role {
        Role::B if tile.rows < ROWS => (1, whole(call, "N", tile.rows, 32)?),
        _ => (whole(call, ["M", "N"][role as usize], tile.rows, ROWS)?, ROWS / 32),
    };
    let arguments = [vector, taken, down, along, used, stages];
    built_in(call, "factors_by_row", arguments.map(Value::Int).into())
}
