"""The peers that run in Python: PyTorch and Triton. src/peers/pytorch.rs runs this script."""

import json
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy
import torch
import triton
import triton.language as tl
from torch import Tensor

Results = tuple[Tensor, ...]
Compute = Callable[..., Results]
Run = Callable[[Sequence[Tensor]], list[Tensor]]
# Of 4, 8, 16 and 32 MiB, this uploads fastest on an H100.
PIECE_BYTES = 8 << 20
# How many elements of an operator's result are sent back, and the `k` of its `top_k`.
CHECKED, TOP = 1 << 20, 50
# Exact division costs no time here, and without it some pixels differ.
compiled = partial(
    torch.compile, dynamic=False, options={"eager_numerics.division_rounding": True}
)


def kmeans(coordinates: Tensor, clusters: int, rounds: int) -> Results:
    points = coordinates.view(-1, 2)
    centres = points[:clusters]
    # With a row of ones, one product gives the distances and one the sums and counts.
    rows = torch.cat((points.T, points.new_ones(1, len(points))))
    labels = torch.arange(clusters, device=points.device)[:, None]
    for _ in range(rounds):
        weights = torch.cat((-2 * centres, centres.square().sum(1, keepdim=True)), 1)
        nearest = (weights @ rows).argmin(0)
        totals = (nearest == labels).float() @ rows.T
        sums, counts = totals[:, :2], totals[:, 2:]
        centres = torch.where(counts > 0, sums / counts, centres)
    return (centres,)


def improve(points: Tensor, centres: Tensor) -> Tensor:
    """A round for `torch.compile`, which fuses this broadcast and not a matrix product."""
    x, y = points.unbind(1)
    distances = (x - centres[:, :1]).square() + (y - centres[:, 1:]).square()
    is_own = distances.argmin(0) == torch.arange(len(centres), device=x.device)[:, None]
    sums = torch.stack(((is_own * x).sum(1), (is_own * y).sum(1)), 1)
    counts = is_own.sum(1, keepdim=True)
    return torch.where(counts > 0, sums / counts, centres)


def kmeans_by(
    step: Callable[[Tensor, Tensor], Tensor],
    coordinates: Tensor,
    clusters: int,
    rounds: int,
) -> Results:
    points = coordinates.view(-1, 2)
    centres = points[:clusters].clone()
    for _ in range(rounds):
        centres = step(points, centres)
    return (centres,)


def group_by(
    products: Tensor, days: Tensor, cents: Tensor, first_day: int, end_day: int
) -> Results:
    kept = ((days >= first_day) & (days < end_day)).nonzero().squeeze(1)
    keys, order = products[kept].sort()
    sold, counts = keys.unique_consecutive(return_counts=True)
    running = cents[kept][order].cumsum(0)[counts.cumsum(0) - 1]
    takings = running.diff(prepend=running.new_zeros(1))
    return sold, torch.stack((takings, counts), 1)


def with_border(image: Tensor) -> Tensor:
    image = torch.cat((image[:1], image, image[-1:]))
    return torch.cat((image[:, :1], image, image[:, -1:]), 1)


def smooth_down(image: Tensor) -> Tensor:
    return torch.add(image[:-2] + image[2:], image[1:-1], alpha=2)


def smooth_across(image: Tensor) -> Tensor:
    return torch.add(image[:, :-2] + image[:, 2:], image[:, 1:-1], alpha=2)


def edges(channels: Tensor, side: int) -> Results:
    red, green, blue = channels.view(side, side, 3).unbind(2)
    luma = (red.int() * 54).add(green, alpha=183).add(blue, alpha=19)
    # The stencils are separable, and their sums fit in 16 bits.
    grey = with_border((luma >> 8).short())
    blurred = with_border(smooth_across(smooth_down(grey)) >> 4)
    across = smooth_down(blurred[:, 2:] - blurred[:, :-2]).float()
    down = smooth_across(blurred[2:] - blurred[:-2]).float()
    strength = torch.addcmul(across * across, down, down).sqrt()
    return ((255 * strength / strength.max()).byte(),)


def plainly(compute: Compute, inputs: Sequence[Tensor]) -> list[Tensor]:
    return [result.cpu() for result in compute(*(array.cuda() for array in inputs))]


def upload(array: Tensor) -> Tensor:
    """In pieces, so that each crosses the link while the next is being pinned."""
    piece = PIECE_BYTES // array.element_size()
    if len(array) <= piece:
        return array.pin_memory().cuda(non_blocking=True)
    uploaded = torch.empty_like(array, device="cuda")
    for to, source in zip(uploaded.split(piece), array.split(piece), strict=True):
        to.copy_(source.pin_memory(), non_blocking=True)
    return uploaded


def through_pinned(compute: Compute, inputs: Sequence[Tensor]) -> list[Tensor]:
    """Copies by way of PyTorch's cache of pinned memory, where the results stay."""
    results = compute(*map(upload, inputs))
    on_host = [result.to("cpu", non_blocking=True) for result in results]
    torch.cuda.synchronize()
    return on_host


def allocation(size: int, pinned: bool, wait: bool) -> Run:
    """Takes memory from one of PyTorch's caching allocators, and drops it."""
    empty, byte = torch.empty, torch.uint8
    device = torch.device("cpu" if pinned else "cuda:0")

    def run(_: Sequence[Tensor]) -> list[Tensor]:
        empty(size, dtype=byte, device=device, pin_memory=pinned)
        if wait:
            torch.cuda.synchronize()
        return []

    return run


def saxpy(
    a: tl.tensor,
    x: tl.tensor,
    y: tl.tensor,
    z: tl.tensor,
    n: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(z + i, a * tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)


def first_saxpy(inputs: Sequence[Tensor], a: float) -> list[Tensor]:
    """Launches a Triton kernel that is in no cache, in memory or on disk."""
    x, y = (array.cuda() for array in inputs)
    z, grid = torch.empty_like(x), (triton.cdiv(len(x), 1024),)
    with tempfile.TemporaryDirectory() as folder, triton.knobs.cache.scope():
        triton.knobs.cache.dir = folder
        triton.jit(saxpy)[grid](a, x, y, z, len(x), BLOCK=1024)
    return [z.cpu()]


def operator(name: str, shape: list[int]) -> Run:
    """One operator on a matrix that is on the device. It gives the end of each result."""
    operators: dict[str, Callable[[Tensor], Sequence[Tensor]]] = {
        "softmax": lambda x: [x.softmax(1)],
        "layer_norm": lambda x: [torch.nn.functional.layer_norm(x, x.shape[1:])],
        "sum": lambda x: [x.sum(1)],
        "sum_columns": lambda x: [x.sum(0)],
        "scan": lambda x: [x.cumsum(1)],
        "transpose": lambda x: [x.T.contiguous()],
        "top_k": lambda x: [x.topk(min(TOP, shape[1]), 1).values],
        "uniform": lambda x: [x.uniform_()],
        "normal": lambda x: [x.normal_()],
    }
    compute, matrix = operators[name], torch.empty(shape, device="cuda")
    is_uploaded = False

    def run(inputs: Sequence[Tensor]) -> list[Tensor]:
        nonlocal is_uploaded
        if inputs and not is_uploaded:
            matrix.copy_(inputs[0].view(shape))
            is_uploaded = True
        results = compute(matrix)
        ends = [result.view(-1)[-CHECKED:] for result in results]
        torch.cuda.synchronize()
        return ends

    return run


JOBS: dict[str, Compute] = {"kmeans": kmeans, "group_by": group_by, "edges": edges}


def contender(style: str, job: str, settings: dict[str, Any]) -> Run:
    if job == "allocate":
        return allocation(**settings)
    if job == "operator":
        return operator(**settings)
    if job == "first_saxpy":
        return partial(first_saxpy, **settings)
    compute = JOBS[job]
    if style == "pytorch-compiled":
        compute = (
            partial(kmeans_by, compiled(improve))
            if job == "kmeans"
            else compiled(compute)
        )
    copying = plainly if style == "pytorch" else through_pinned
    return partial(copying, partial(compute, **settings))


def receive(size: int, type_name: str) -> Tensor:
    array = numpy.frombuffer(sys.stdin.buffer.read(size), type_name)
    return torch.from_numpy(array.copy())


def reply(message: dict[str, Any], results: Sequence[Tensor] = ()) -> None:
    arrays = [result.cpu().numpy().tobytes() for result in results]
    line = json.dumps({**message, "sizes": [len(array) for array in arrays]})
    sys.stdout.buffer.writelines([line.encode(), b"\n", *arrays])
    sys.stdout.buffer.flush()


def microseconds(run: Run, inputs: Sequence[Tensor], calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        run(inputs)
    return (time.perf_counter() - start) * 1e6 / calls


def serve() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            if "load" in request:
                inputs = list(map(receive, request["sizes"], request["types"]))
                job = request["load"], request["settings"]
                runs = {style: contender(style, *job) for style in request["styles"]}
                reply({})
            elif "time" in request:
                run = runs[request["time"]]
                reply({"us": microseconds(run, inputs, request["calls"])})
            else:
                reply({}, runs[request["results"]](inputs))
        # The benchmark reports it, and goes on to the next case.
        except Exception:  # noqa: BLE001
            reply({"error": traceback.format_exc()})


if __name__ == "__main__":
    torch.cuda.init()
    with torch.inference_mode():
        serve()
