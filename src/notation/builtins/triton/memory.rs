//! The layouts of shared memory and tensor memory.

use super::super::{Call, Function, entry};
use super::keys::{Bits, Keys};
use super::with_cga;
use crate::layout::{Bases, Input};
use crate::notation::{Error, Value};
use crate::triton::{Encoding, Tensor};

const SWIZZLED: &[&str] = with_cga!(ttgir "vec?" "perPhase?" "maxPhase?" "order?");

pub(in crate::notation) const FUNCTIONS: &[Function] = &[
    entry(&["#ttg.swizzled_shared"], SWIZZLED, swizzled),
    entry(&["#ttg.amd_rotating_shared"], SWIZZLED, swizzled),
    entry(
        &["#ttg.shared"],
        with_cga!(ttgir "vec?" "perPhase?" "maxPhase?" "order?" "hasLeadingOffset?"),
        swizzled,
    ),
    entry(
        &["SwizzledSharedLayout"],
        with_cga!(gluon "vec?" "per_phase?" "max_phase?" "order?"),
        swizzled,
    ),
    entry(
        &["#ttg.nvmma_shared"],
        with_cga!(ttgir "swizzlingByteWidth?" "transposed?" "elementBitWidth?" "fp4Padded?" "rank?"),
        nvmma,
    ),
    entry(
        &["NVMMASharedLayout"],
        with_cga!(gluon "swizzle_byte_width|swizzlingByteWidth?" "element_bitwidth?" "rank?" "transposed?" "fp4_padded?"),
        nvmma,
    ),
    entry(
        &["get_default_for"],
        &["block_shape|shape?", "dtype?", "transposed?", "fp4_padded?", "cga_layout?"],
        widest_nvmma,
    ),
    entry(
        &["#ttg.padded_shared"],
        with_cga!(ttgir "intervals?" "offset?" "block?" "order?" "shape?"),
        padded,
    ),
    entry(
        &["PaddedSharedLayout"],
        &[
            "interval_padding_pairs|intervals?",
            "offset_bases|offset?",
            "cga_layout?",
            "shape?",
            "cta_order?",
            "block_bases|block?",
            "order?",
            "ctas_per_cga?",
            "cta_split_num?",
        ],
        padded,
    ),
    entry(
        &["with_identity_for"],
        &["interval_padding_pairs|intervals?", "shape?", "order?", "cga_layout?"],
        padded,
    ),
    entry(&["#ttg.shared_linear"], &["offset?", "block?", "alignment?"], shared_linear),
    entry(
        &["SharedLinearLayout"],
        &["offset_bases|offset?", "block_bases|block?", "alignment?"],
        shared_linear,
    ),
    entry(
        &["#ttng.tensor_memory_encoding"],
        &[
            "blockM?",
            "blockN?",
            "colStride?",
            "CGALayout?",
            "twoCTAs?",
            "fp4Padded?",
            "unpacked?",
            "CTASplitM?",
            "CTASplitN?",
        ],
        tensor_memory,
    ),
    entry(
        &["TensorMemoryLayout"],
        &[
            "block|blockM|blockN?",
            "col_stride?",
            "cga_layout?",
            "two_ctas?",
            "fp4_padded?",
            "unpacked?",
            "cta_split_num?",
        ],
        tensor_memory,
    ),
    entry(
        &["#ttng.tensor_memory_scales_encoding"],
        &["CGALayout?", "blockRepOrder?", "CTASplitM?", "CTASplitN?"],
        scales,
    ),
    entry(&["TensorMemoryScalesLayout"], &["cga_layout?", "cta_split_num?"], scales),
    entry(
        &["#ttg.partitioned_shared", "PartitionedSharedLayout"],
        &[
            "numPartitions|num_partitions?",
            "numGroups|num_groups?",
            "partitionDim|partition_dim?",
            "partitionLayout|partition_layout?",
        ],
        |call| {
            Err(call.misuse("spreads a tensor over several buffers, which is not read; give the layout of one partition"))
        },
    ),
];

fn swizzled(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    let (vec, per_phase, max_phase) =
        (keys.get("vec")?, keys.get("perPhase")?, keys.get("maxPhase")?);
    let (order, cga): (Vec<i64>, _) = (keys.get("order")?, keys.cga()?);
    let is_rotating = call.name == "#ttg.amd_rotating_shared";
    let plain = Encoding::Swizzled {
        vec,
        per_phase,
        max_phase,
        order: order.clone(),
        cga: cga.clone(),
        is_rotating,
    };
    let plain = keys.finish(Ok(plain))?;
    if !keys.or("hasLeadingOffset", false)? {
        return Ok(plain);
    } else if !matches!((per_phase, max_phase), (1, 8) | (2, 4) | (4, 2))
        || !matches!(vec, 2 | 4 | 8 | 16)
    {
        return Err(keys.fault(
            "hasLeadingOffset",
            "needs the vec, perPhase and maxPhase of a 32, 64 or 128-byte swizzle",
        ));
    }
    keys.finish(Ok(Encoding::Nvmma {
        swizzle_bytes: 16 * max_phase,
        element_bits: 128 / vec,
        is_transposed: order[0] == 0,
        is_fp4_padded: false,
        rank: order.len(),
        cga,
    }))
}

fn nvmma(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    let cga = keys.cga()?;
    keys.finish(Ok(Encoding::Nvmma {
        swizzle_bytes: keys.get("swizzlingByteWidth")?,
        element_bits: keys.get("elementBitWidth")?,
        is_transposed: keys.or("transposed", false)?,
        is_fp4_padded: keys.or("fp4Padded", false)?,
        rank: keys.or("rank", cga.first().map_or(2, Vec::len) as i64)?.max(0) as usize,
        cga,
    }))
}

/// The widest swizzle that fits a block's part of the shape.
fn widest_nvmma(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    let (cga, Bits(element_bits)) = (keys.cga()?, keys.get("dtype")?);
    let (is_transposed, is_fp4_padded) =
        (keys.or("transposed", false)?, keys.or("fp4Padded", false)?);
    let rank = keys.get::<Vec<i64>>("shape")?.len().max(1);
    let shape = keys.counts("shape", rank)?;
    let mut part: Vec<_> =
        shape.iter().zip(Bases::cover(rank, &cga)).map(|(n, by)| n / by).collect();
    let bits = (part.remove(if is_transposed { 0 } else { rank - 1 }) * element_bits)
        << i64::from(is_fp4_padded);
    let has_rows = part.into_iter().fold(1, i64::saturating_mul) >= 8;
    let widest = [128, 64, 32].into_iter().find(|bytes| has_rows && bits >= 8 * bytes);
    let swizzle_bytes = widest.unwrap_or(0);
    let encoding =
        Encoding::Nvmma { swizzle_bytes, element_bits, is_transposed, is_fp4_padded, rank, cga };
    let value = keys.finish(Ok(encoding.clone()))?;
    let settings = call.evaluator.settings;
    if settings.dimensions.extent.is_some() || settings.shape.is_some() {
        return Ok(value);
    }
    Ok(Value::Tensor(Tensor::new(encoding, &shape, Some(element_bits as u32))?.into()))
}

fn padded(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    // Gluon 3.5 took (pairs, order, ctas_per_cga, cta_split_num, cta_order).
    if keys.is_gluon() && keys.is_flat("offset") {
        keys.shift("offset", "order");
        keys.shift("shape", "CTASplitNum");
    }
    let (padding, cga) = (keys.get("intervals")?, keys.cga()?);
    if !keys.has("offset") {
        let open = Encoding::PaddedInOrder { padding, order: keys.get("order")?, cga };
        let shape: Option<Vec<i64>> = keys.optional("shape")?;
        return keys.finish(shape.map_or(Ok(open.clone()), |shape| open.stated_on(&shape)));
    } else if keys.has("order") {
        return Err(keys.fault("order", "cannot go with bases, which already give the order"));
    }
    // A CGA layout counts in parts, and `block` in elements.
    let offsets: Vec<Vec<i64>> = keys.get("offset")?;
    let in_elements = |basis: &Vec<i64>| {
        let part = Bases::cover(basis.len(), &offsets);
        basis.iter().zip(part).map(|(at, part)| at.saturating_mul(part)).collect()
    };
    let blocks = keys.or("block", cga.iter().map(in_elements).collect())?;
    let bases = keys.bases(vec![(Input::Offset, offsets), (Input::Block, blocks)])?;
    keys.finish(Ok(Encoding::Padded { padding, bases }))
}

fn shared_linear(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let keys = Keys::of(call);
    let lists =
        vec![(Input::Offset, keys.get("offset")?), (Input::Block, keys.or("block", Vec::new())?)];
    keys.finish(Ok(Encoding::SharedLinear {
        bases: keys.bases(lists)?,
        alignment: keys.or("alignment", 16)?,
    }))
}

/// The CGA layout of tensor memory, which older releases gave as a split of M and then of N.
fn halves(keys: &mut Keys) -> Result<Vec<Vec<i64>>, Error> {
    if keys.is_gluon() && keys.is_flat("CGALayout") {
        keys.shift("CGALayout", "CTASplitNum");
    }
    let [m, n] = keys.or("CTASplitNum", [keys.or("CTASplitM", 1)?, keys.or("CTASplitN", 1)?])?;
    if [m, n].iter().any(|&count| !(1..=16).contains(&count) || count.count_ones() > 1) {
        let key = if keys.is_gluon() {
            "CTASplitNum"
        } else if m == 1 {
            "CTASplitN"
        } else {
            "CTASplitM"
        };
        return Err(keys.fault(key, "takes powers of two up to 16"));
    }
    let down = (0..m.ilog2()).map(|bit| vec![1 << bit, 0]);
    keys.or("CGALayout", down.chain((0..n.ilog2()).map(|bit| vec![0, 1 << bit])).collect())
}

fn tensor_memory(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    let encoding = Encoding::TensorMemory {
        block: if keys.is_gluon() {
            keys.get("block")?
        } else {
            [keys.get("blockM")?, keys.get("blockN")?]
        },
        col_stride: match keys.optional::<bool>("unpacked")? {
            Some(is_unpacked) if !keys.has("colStride") => (!is_unpacked).then_some(1),
            _ => Some(keys.get("colStride")?),
        },
        has_two_ctas: keys.or("twoCTAs", false)?,
        is_fp4_padded: keys.or("fp4Padded", false)?,
        cga: halves(&mut keys)?,
    };
    keys.finish(Ok(encoding))
}

fn scales(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    if keys.has("blockRepOrder") {
        return Err(
            keys.fault("blockRepOrder", "is not read: only the default order of blocks is known")
        );
    }
    let cga = halves(&mut keys)?;
    keys.finish(Ok(Encoding::Scales { cga }))
}
