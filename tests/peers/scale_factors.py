"""Prints calls of the CuTe DSL's sparse and block-scaled helpers, each with its result, for CUTE_DSL_ARCH."""

import itertools
import os

import cutlass
from cutlass import cute
from cutlass.cute import nvgpu
from cutlass.utils import blackwell_helpers, blockscaled_layout

NAMES = {**vars(cutlass), **vars(nvgpu), **vars(nvgpu.tcgen05), **vars(blackwell_helpers), **vars(blockscaled_layout)}
NAMES.update(cute=cute, warp=nvgpu.warp, tcgen05=nvgpu.tcgen05, OperandMajorMode=nvgpu.OperandMajorMode)
F4, F8, E8 = "Float4E2M1FN", "Float8E4M3FN", "Float8E8M0FNU"
K, MN = "OperandMajorMode.K", "OperandMajorMode.MN"


def staged(prefix, mma, tile, vector):
    for operand, stages in [("a", 1), ("b", 3)]:
        yield f"{prefix}make_smem_layout_sf{operand}({mma}, {tile}, {vector}, {stages})"


def sm_100a():
    for vector, shape in itertools.product([16, 32], [(128, 128, 1), (200, 1024, 3), (512, 64, 2)]):
        yield f"tile_atom_to_shape_SF({shape}, {vector})"
        yield f"make_smem_layout_sf({shape[:2]}, {vector}, {shape[2]})"
        yield f"BlockScaledBasicChunk({vector}, {MN if shape[2] > 1 else K}).layout"
    kinds = [(F4, F4, F8, 16), (F4, F4, E8, 32), (F8, F4, E8, 32)]
    for (a, b, sf, vector), (group, m), n in itertools.product(kinds, [("ONE", 128), ("TWO", 256)], [64, 128, 192, 256]):
        mma = f"make_blockscaled_trivial_tiled_mma({a}, {b}, {K}, {K}, {sf}, {vector}, CtaGroup.{group}, {(m, n)})"
        yield mma
        for tile in [(m, n, 128), (2 * m, n, 512)] + [(m, 2 * n, 256)] * (n % 128 == 0):
            yield from staged("", mma, tile, vector)
    mma = f"make_blockscaled_trivial_tiled_mma({F4}, {K}, {K}, {F8}, 16, CtaGroup.ONE, (128, 48))"
    yield from staged("", mma, (128, 48, 256), 16)
    for (group, m, n), source in itertools.product([("ONE", 128, 48), ("TWO", 128, 96), ("TWO", 256, 256)], ["SMEM", "TMEM"]):
        rest = f"CtaGroup.{group}, OperandSource.{source}"
        sparse = f"{rest}, {K}, {MN}, tcgen05.SparseMetadataFormat.TID"
        for op in [
            f"MmaMXF4Op({(m, n, 64)}, {rest})",
            f"MmaMXF4NVF4Op({F8}, {(m, n, 64)}, {rest})",
            f"MmaMXF8Op(Float8E5M2, {(m, n, 32)}, {rest}, {K}, {MN})",
            f"MmaMXF8F6F4Op(Float6E3M2FN, {F4}, {(m, n, 32)}, {rest}, {K}, {K})",
            f"MmaF16BF16SparseOp(BFloat16, Float32, {(m, n, 32)}, {sparse})",
            f"MmaFP8SparseOp({F8}, Float16, {(m, n, 64)}, {sparse})",
            f"mma.MmaTF32SparseOp(TFloat32, Float32, {(m, n, 16)}, {sparse})",
        ]:
            yield f"cute.make_tiled_mma(tcgen05.{op})"
        yield f"make_sparse_trivial_tiled_mma(Float16, {K}, {K}, Float32, CtaGroup.{group}, {(m, n)}, a_source=OperandSource.{source})"


def sm_103a():
    for (sf, vector), (group, m), n in itertools.product([(F8, 16), (E8, 32)], [("ONE", 128), ("TWO", 256)], [128, 256]):
        mma = f"sm103_make_blockscaled_trivial_tiled_mma({sf}, {vector}, CtaGroup.{group}, {(m, n)})"
        yield mma
        for tile in [(m, n, 768), (2 * m, n, 1536)]:
            yield from staged("sm103_", mma, tile, vector)


def sm_120a():
    for op, vector, is_bytes in [
        (f"MmaMXF4Op({F4}, Float32, {E8})", 32, False),
        (f"MmaMXF4NVF4Op({F4}, Float32, {F8})", 16, False),
        (f"MmaMXF8Op({F8}, Float32, {E8}, sf_byte_id=1)", 32, True),
        (f"MmaMXF8F6F4Op({F4}, {F8}, Float32, {E8})", 32, True),
    ]:
        for warps, tile in [((4, 2, 1), (128, 128, 128)), ((2, 2, 1), (256, 64, 256)), ((8, 1, 1), (128, 256, 512))]:
            order = f"get_permutation_mnk({tile}, {vector}, {is_bytes})"
            mma = f"cute.make_tiled_mma(warp.{op}, cute.make_layout({warps}), permutation_mnk={order})"
            yield from [mma, f"get_layoutSFA_TV({mma})", f"get_layoutSFB_TV({mma})"]
            yield from staged("sm120_", mma, tile, vector)


def show_all():
    for text in globals()[os.environ["CUTE_DSL_ARCH"]]():
        print(text, str(eval(text, NAMES)).replace("\n", "\\n"), sep="\t")


@cute.jit
def trace():
    show_all()


cute.compile(trace)
