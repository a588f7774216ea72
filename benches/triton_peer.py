"""Triton's answers to the questions that benches/triton.rs times. Usage: triton_peer.py picture|conflicts."""

import sys

from triton.experimental.gluon import language as gl

if sys.argv[1] == "picture":
    print(
        gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0]).format_tensor_view([128, 64])
    )
else:
    from triton._filecheck import run_parser
    from triton.backends.compiler import GPUTarget
    from triton.experimental import gluon

    def kernel() -> None:
        mma: gl.constexpr = gl.NVMMADistributedLayout([2, 0], [2, 2], [16, 8])
        operand: gl.constexpr = gl.DotOperandLayout(0, mma, 2)
        shared: gl.constexpr = gl.SwizzledSharedLayout(1, 1, 1, [1, 0])
        tensor = gl.zeros([128, 64], gl.float16, operand)
        buffer = gl.allocate_shared_memory(gl.float16, [128, 64], shared)
        gl.static_print(gl.bank_conflicts(tensor.type, buffer.type))

    # Only a kernel can ask. Stopping after the compiler's front end can only flatter Triton.
    run_parser(gluon.jit(kernel), target=GPUTarget("cuda", 90, 32))
