"""Compiles Triton's matrix products to the PTX files beside this one. It needs no GPU.

    pip install triton==3.9.0 && python products.py

Each kernel multiplies an M by K matrix by the K by N one that follows it in memory. The first line of
its file gives the type of those, the threads in a block, and the bytes of shared memory.
"""

from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

M, N, K = tl.constexpr(112), tl.constexpr(96), tl.constexpr(176)
TILE, STEP = tl.constexpr(64), tl.constexpr(32)


@triton.jit
def with_pointers(a: tl.tensor, c: tl.tensor) -> None:
    rows = tl.program_id(0) // 2 * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(0) % 2 * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, K, STEP):
        k = start + tl.arange(0, STEP)
        left = tl.load(a + rows * K + k[None, :], (rows < M) & (k[None, :] < K), 0.0)
        right = tl.load(a + M * K + k[:, None] * N + columns, (k[:, None] < K) & (columns < N), 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total, (rows < M) & (columns < N))


@triton.jit
def with_descriptors(a: tl.tensor, c: tl.tensor) -> None:
    left = tl.make_tensor_descriptor(a, [M, K], [K, 1], [TILE, STEP])
    right = tl.make_tensor_descriptor(a + M * K, [K, N], [N, 1], [STEP, TILE])
    result = tl.make_tensor_descriptor(c, [M, N], [N, 1], [TILE, TILE])
    row, column = tl.program_id(0) // 2 * TILE, tl.program_id(0) % 2 * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, K, STEP):
        total = tl.dot(left.load([row, start]), right.load([start, column]), total)
    result.store([row, column], total)


def write(name: str, function: triton.JITFunction, element: str, architecture: int) -> None:
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(2)}
    source = ASTSource(function, {"a": f"*{element}", "c": "*fp32"}, attrs=aligned)
    kernel = triton.compile(source, GPUTarget("cuda", architecture, 32), {"ptx_version": 86})
    # Comments and debugging sections are most of the text, and name the folder that it was made in.
    code = kernel.asm["ptx"].split("\t.file")[0].splitlines()
    lines = (" ".join(line.split("//")[0].split()) for line in code)
    kept = [line for line in lines if line and not line.startswith((".loc", "$L__tmp"))]
    header = f"// {element} {kernel.metadata.num_warps * 32} {kernel.metadata.shared}"
    Path(__file__).with_name(f"{name}.ptx").write_text("\n".join([header, *kept, ""]))


if __name__ == "__main__":
    write("sm_80_f16", with_pointers, "fp16", 80)
    write("sm_90_bf16", with_pointers, "bf16", 90)
    write("sm_90_tf32", with_pointers, "fp32", 90)
    write("sm_90_tma", with_descriptors, "fp16", 90)
