"""Prints random Gluon layouts with Triton's own TTGIR and bases, one JSON object a line.

Usage: triton_layouts.py SEED COUNT. It needs no GPU.
With a FILE in their place, it answers for each line's `gluon` and `shape`, and adds the line's `number`.
"""

import json
import os
import random
import re
import sys
import tempfile

from triton._C.libtriton import gluon_ir, ir
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia import blackwell

pick = random.choice


def power(low, high):
    return 1 << random.randint(low, high)


def flag():
    return random.random() < 0.5


def counts(rank, bits):
    """Powers of two whose product is 2^bits."""
    sizes = [1] * rank
    for _ in range(bits):
        sizes[random.randrange(rank)] *= 2
    return sizes


def order(rank):
    return random.sample(range(rank), rank)


def unit_bases(sizes):
    bases = [[(1 << bit) * (own == axis) for own in range(len(sizes))]
             for axis, size in enumerate(sizes) for bit in range(size.bit_length() - 1)]
    return random.sample(bases, len(bases))


def steps(rank, bits):
    """Bases that double along each axis, with some zeros among them."""
    cover, bases = [1] * rank, []
    for _ in range(bits):
        axis = random.randrange(rank + 1)
        bases.append([cover[own] * (own == axis) for own in range(rank)])
        cover = [size << (own == axis) for own, size in enumerate(cover)]
    return bases


def cga(rank):
    return steps(rank, pick([0, 0, 0, 1, 2]))


def warps(rank):
    return counts(rank, random.randint(0, 3))


def blocked(rank):
    lanes = counts(rank, pick([5, 6]))
    return gl.BlockedLayout(counts(rank, random.randint(0, 4)), lanes, warps(rank), order(rank), cga(rank))


def linear(rank):
    shape = counts(rank, random.randint(6, 10))
    bases = unit_bases(shape) + [[0] * rank] * random.randint(0, 2)
    random.shuffle(bases)
    lanes, rest = bases[:5], bases[5:]
    cut = random.randint(0, min(3, len(rest)))
    return gl.DistributedLinearLayout(rest[cut:], lanes, rest[:cut], [], shape)


def generic_linear(rank):
    own = linear(rank)
    mixed = [[at ^ other for at, other in zip(basis, pick(own.lane_bases))] for basis in own.warp_bases]
    repeats = [pick(own.lane_bases + mixed)] * random.randint(0, 1)
    registers = [basis for basis in own.reg_bases if any(basis)]
    return gl.DistributedLinearLayout(registers, own.lane_bases, mixed + repeats, [], own.shape)


def mma(rank):
    if rank == 2 and flag():
        return gl.NVMMADistributedLayout([3, 0], [4 * power(0, 1), power(0, 1)], [16, power(3, 8), 16], cga(2))
    return gl.NVMMADistributedLayout([2, 0], warps(rank), [1] * (rank - 2) + [pick([16, 16, 8]), 8], cga(rank))


def mfma(rank):
    size = pick([[32, 32, 8], [16, 16, 16], [64, 4, 64], [4, 64, 64]])
    bits = pick([32, 64]) if size[0] == 16 else 32
    tiles = [1] * (rank - 2) + [power(0, 1), power(0, 1)]
    return gl.amd.AMDMFMALayout(random.randint(1, 4), size, size[0] == 64 or flag(), warps(rank), bits, tiles, cga(rank))


def wmma(rank):
    version, bases = random.randint(1, 3), steps(rank, random.randint(1, 4))
    size = pick([[16, 16, 32], [16, 16, 64], [32, 16, 128]]) if version == 3 else [16, 16, 16]
    random.shuffle(bases)
    cut = random.randint(1, len(bases))
    return gl.amd.AMDWMMALayout(version, flag(), bases[:cut], bases[cut:], size, cga(rank), rank)


def dot_operand(rank):
    parent = pick([blocked, mma, mfma, wmma])(rank)
    is_wgmma = getattr(parent, "version", 0) == [3, 0]
    width = 0 if isinstance(parent, gl.BlockedLayout) else power(0, 4)
    return gl.DotOperandLayout(0 if is_wgmma else pick([0, 1]), parent, width)


def sliced(rank):
    makers = [blocked, linear] + ([mma, mfma, wmma, dot_operand, sliced] if rank < 3 else [])
    return gl.SliceLayout(random.randint(0, rank), pick(makers)(rank + 1))


def swizzled(rank):
    return gl.SwizzledSharedLayout(power(0, 4), power(0, 2), power(0, 4), order(rank), cga(rank))


def nvmma(rank):
    size, bits = pick([0, 32, 64, 128]), power(3, 6)
    is_padded = bits == 8 and size > 0 and flag()
    return gl.NVMMASharedLayout(size, bits, rank, (rank == 2 or size > 0) and flag(), is_padded, cga(rank))


def shared_linear(rank):
    bases = unit_bases(counts(rank, random.randint(2, 10)))
    for _ in range(random.randint(0, 4)):
        a, b = random.sample(range(len(bases)), 2)
        bases[a] = [x ^ y for x, y in zip(bases[a], bases[b])]
    return gl.SharedLinearLayout(bases)


def padded(rank):
    pairs = [[1 << bit, power(0, 5)] for bit in random.sample(range(10), random.randint(1, 3))]
    if flag():
        shape = [power(2, 12 // rank) for _ in range(rank)]
        return gl.PaddedSharedLayout.with_identity_for(pairs, shape, order(rank), cga(rank))
    bases = unit_bases(counts(rank, random.randint(2, 10)))
    return gl.PaddedSharedLayout(pairs, bases, [], cover(bases))


def cover(bases):
    return [1 << max(axis).bit_length() for axis in zip(*bases)]


def rotating(shape):
    """The row of a layout that Gluon lacks. Reshaping it to its own shape makes Triton list its bases."""
    keys = f"vec = {power(0, 4)}, perPhase = {power(0, 2)}, maxPhase = {power(0, 4)}, order = {order(len(shape))}"
    text = f"!ttg.memdesc<{'x'.join(map(str, shape))}xf16, #ttg.amd_rotating_shared<{{{keys}}}>, #ttg.shared_memory>"
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(f'module attributes {{"ttg.num-warps" = 4 : i32}} {{ tt.func @f(%a: {text}) {{ tt.return }} }}')
        file.flush()
        module = ir.parse_mlir_module(file.name, context)
    reshaped = builder.create_memdesc_reshape(module.get_function("f").args(0), shape)
    found = builder.get_gluon_layout_from_memdesc(reshaped)
    return {"ttgir": text, "shape": shape, "bases": {"offset": found.offset_bases, "block": []}}


def viewed_bases(layout, shape):
    """From the hardware view: for each block and warp, a line a register and a coordinate a lane."""
    def parts(text, name):
        return re.split(name + r"\d+:", text)[1:] or [text]

    blocks = [[[[json.loads(f"[{cell}]") for cell in re.findall(r"\((.*?)\)", line)]
                for line in warp.strip().splitlines()] for warp in parts(block, "Warp")]
              for block in parts(layout.format_hardware_view(shape), "Block")]
    lists = {"register": [line[0] for line in blocks[0][0]], "lane": blocks[0][0][0],
             "warp": [warp[0][0] for warp in blocks[0]], "block": [block[0][0][0] for block in blocks]}
    return {name: [found[1 << bit] for bit in range(len(found).bit_length() - 1)] for name, found in lists.items()}


def tensor_memory(_):
    if random.random() < 0.2:
        return blackwell.TensorMemoryScalesLayout(cga(2))
    is_pair = random.random() < 0.3
    blocks = [[1, 0]] if is_pair else cga(2)
    return blackwell.TensorMemoryLayout((pick([64, 128]), power(3, 8)), power(0, 2), blocks, is_pair)


def case():
    """The row of one random layout."""
    maker, ranks = pick([(maker, [1, 2, 3]) for maker in (blocked, linear, sliced, swizzled, shared_linear)]
                        + [(maker, [1, 2, 3]) for maker in (generic_linear, padded, rotating)]
                        + [(maker, [2, 2, 3]) for maker in (mma, mfma, wmma, dot_operand, dot_operand, nvmma)]
                        + [(tensor_memory, [2])])
    rank = pick(ranks)
    shape = [power(0, [10, 8, 5][rank - 1]) for _ in range(rank)]
    if maker is rotating:
        return rotating(shape)
    layout = maker(rank)
    if maker is shared_linear:
        shape = cover(layout.offset_bases)
    elif maker in (padded, generic_linear):
        shape = layout.shape
    elif maker in (nvmma, tensor_memory):
        shape = [power(0, 7)] * (rank - 2) + [power(9 - 3 * rank, 9), power(4, 9)]
    return described(layout, shape)


def has_mixed_warps(layout):
    if hasattr(layout, "parent"):
        return has_mixed_warps(layout.parent)
    return any(sum(map(int.bit_count, basis)) > 1 for basis in getattr(layout, "warp_bases", []))


def described(layout, shape):
    attribute = layout._to_ir(builder)
    row = {"gluon": repr(layout), "shape": shape}
    if isinstance(layout, gl._layouts.DistributedLayout):
        row["ttgir"] = str(builder.get_distributed_ty(builder.get_half_ty(), shape, attribute))
    elif isinstance(layout, gl._layouts.SharedLayout):
        row["ttgir"] = str(builder.get_shared_mem_desc_ty(builder.get_half_ty(), shape, attribute, shape))
    # `to_linear_layout` ends the process on padding, and on warp bases that mix bits.
    if isinstance(layout, gl.PaddedSharedLayout):
        blocks = re.search(r"block = (.*?)}", row["ttgir"])
        row["intervals"], row["paddings"] = zip(*layout.interval_padding_pairs)
        return row | {"bases": {"offset": layout.offset_bases, "block": json.loads(blocks[1]) if blocks else []}}
    if has_mixed_warps(layout) or "generic_linear" in row.get("ttgir", ""):
        return row | {"bases": viewed_bases(layout, shape)}
    found = builder.to_linear_layout(attribute, shape)
    if hasattr(found, "reg_bases"):
        row["bases"] = {"register": found.reg_bases, "lane": found.lane_bases, "warp": found.warp_bases,
                        "block": found.block_bases}
    elif hasattr(found, "offset_bases"):
        row["bases"] = {"offset": found.offset_bases, "block": found.block_bases}
    else:
        row["bases"] = {"row": found.rows, "col": found.cols}
    return row


def answer(number):
    if given:
        return described(eval(given[number]["gluon"]), given[number]["shape"]) | {"number": number}
    random.seed(f"{sys.argv[1]} {number}")
    return case()


given = []
if len(sys.argv) == 2:
    with open(sys.argv[1]) as lines:
        given = [json.loads(line) for line in lines]
context = ir.context()
ir.load_dialects(context)
builder = gluon_ir.GluonOpBuilder(context)
for number in range(len(given) or int(sys.argv[2])):
    # Triton ends the process on some layouts that it cannot make, so each is tried in a child.
    if os.fork() == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            print(json.dumps(answer(number)), flush=True)
        finally:
            os._exit(0)
    os.wait()
