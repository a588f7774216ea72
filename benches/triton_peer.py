"""Triton's answers to the questions that benches/triton.rs times. Usage: triton_peer.py picture|conflicts."""

import sys

from triton.experimental.gluon import language as gl

SHAPE = [128, 64]

if sys.argv[1] == "picture":
    print(gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0]).format_tensor_view(SHAPE))
else:
    from triton._C.libtriton import gluon_ir, ir
    from triton.experimental.gluon.language._semantic import GluonSemantic

    # A kernel would have to be compiled to ask this. Calling it directly can only flatter Triton.
    context = ir.context()
    ir.load_dialects(context)
    operand = gl.DotOperandLayout(0, gl.NVMMADistributedLayout([2, 0], [2, 2], [16, 8]), 2)
    shared = gl.SwizzledSharedLayout(1, 1, 1, [1, 0])
    print(
        gl.bank_conflicts(
            gl.distributed_type(gl.float16, SHAPE, operand),
            gl.shared_memory_descriptor_type(gl.float16, SHAPE, shared, SHAPE),
            _semantic=GluonSemantic(gluon_ir.GluonOpBuilder(context)),
        )
    )
