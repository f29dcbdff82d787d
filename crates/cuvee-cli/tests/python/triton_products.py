"""Triton's own compiler and launcher against NumPy. Run this under `cuvee run`, for any device."""

import numpy as np
import pytest
import triton
import triton.language as tl
from cuda import core
from cuda.bindings import driver
from ml_dtypes import bfloat16


class Tensor:
    """A copy of an array in pinned memory, with as much of a tensor's interface as Triton needs."""

    def __init__(self, values):
        self.buffer = core.LegacyPinnedMemoryResource().allocate(values.nbytes)
        self.values = np.from_dlpack(self.buffer).view(values.dtype).reshape(values.shape)
        self.values[:] = values
        self.dtype = getattr(tl, values.dtype.name)

    def data_ptr(self):
        return int(self.buffer.handle)


@pytest.fixture
def device():
    device = core.Device()
    device.set_current()
    triton.set_allocator(lambda size, *_: Tensor(np.zeros(size, np.int8)))
    return device


@triton.jit
def with_pointers(a, b, c, m, n, k, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for start in range(0, k, STEP):
        along = start + tl.arange(0, STEP)
        left = tl.load(a + rows * k + along[None, :], (rows < m) & (along[None, :] < k), 0)
        right = tl.load(b + along[:, None] * n + columns, (along[:, None] < k) & (columns < n), 0)
        total = tl.dot(left, right, total, out_dtype=total.dtype)
    tl.store(c + rows * n + columns, total, (rows < m) & (columns < n))


@triton.jit
def with_descriptors(a, b, c, m, n, k, TILE: tl.constexpr, STEP: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [TILE, STEP])
    right = tl.make_tensor_descriptor(b, [k, n], [n, 1], [STEP, TILE])
    result = tl.make_tensor_descriptor(c, [m, n], [n, 1], [TILE, TILE])
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for start in range(0, k, STEP):
        total = tl.dot(left.load([row, start]), right.load([start, column]), total)
    result.store([row, column], total)


@pytest.mark.parametrize(
    "kernel, element, tile, warps",
    [
        (with_pointers, np.float16, 128, 8),
        (with_pointers, np.float32, 64, 4),
        (with_pointers, np.int8, 64, 4),
        (with_descriptors, bfloat16, 64, 4),
    ],
)
def test_a_matrix_product_is_numpys(device, kernel, element, tile, warps):
    m, n, k = 150, 144, 208
    # Every type holds these and their sums exactly.
    a, b = (np.random.default_rng(0).integers(-9, 9, shape) for shape in [(m, k), (k, n)])
    c = Tensor(np.zeros((m, n), np.int32 if element is np.int8 else np.float32))
    operands = Tensor(a.astype(element)), Tensor(b.astype(element))
    grid = triton.cdiv(m, tile), triton.cdiv(n, tile)
    compiled = kernel[grid](*operands, c, m, n, k, tile, 32, num_warps=warps)
    assert driver.cuCtxSynchronize() == (0,)
    assert ("wgmma" if device.arch == "90" else "mma.sync") in compiled.asm["ptx"]
    assert (c.values == a @ b).all()
