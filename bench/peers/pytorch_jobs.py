"""The peers that run in Python: PyTorch and Triton. src/peers/pytorch.rs runs this script."""

import json
import math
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
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

Results = tuple[Tensor, ...]
Compute = Callable[..., Results]
Run = Callable[[Sequence[Tensor]], list[Tensor]]
# Of 4, 8, 16 and 32 MiB, this uploads fastest on an H100.
PIECE_BYTES = 8 << 20
# How many elements of an operator's result are sent back, and the `k` of its `top_k`.
CHECKED, TOP = 1 << 20, 50
# How much further on in a pool of random numbers each input of a product starts.
INPUT_STEP = 50_021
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


def from_pool(pool: Tensor, dtype: str, *shapes: Sequence[int]) -> list[Tensor]:
    """Inputs that repeat the pool, each from a place of its own."""
    pool = pool.cuda().to(getattr(torch, dtype))
    inputs = []
    for number, shape in enumerate(shapes):
        count = math.prod(shape)
        repeated = pool.roll(-number * INPUT_STEP).repeat(count // len(pool) + 1)
        inputs.append(repeated[:count].view(*shape))
    return inputs


class Replay:
    """A graph of calls, which is timed on the GPU. Its result is a sample of the last call's."""

    def __init__(self, call: Callable[[], Tensor], calls: int) -> None:
        self.graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        torch.cuda.synchronize()
        # `torch.cuda.graph` would also collect garbage, which takes longer than a short case.
        with torch.cuda.stream(stream):
            call()
            stream.synchronize()
            self.graph.capture_begin()
            for _ in range(calls - 1):
                call()
            self.output = call()
            self.graph.capture_end()

    def __call__(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return [self.output.flatten()[inputs[1].cuda()].double()]

    def microseconds(self) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        # A first record makes the event, which should not be timed.
        end.record()
        start.record()
        self.graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) * 1e3


def gated(a: Tensor, b: Tensor, bias: Tensor, gate: Tensor) -> Tensor:
    return functional.silu(functional.linear(a, b, bias)) * gate


def tensor_call(
    job: str,
    style: str,
    pool: Tensor,
    dtype: str,
    shape: list[int],
    is_causal: bool = False,
) -> Callable[[], Tensor]:
    if job == "attention":
        batch, heads, queries, keys, width = shape
        shapes = [(batch, heads, length, width) for length in (queries, keys, keys)]
        q, k, v = from_pool(pool, dtype, *shapes)
        flash, cudnn = SDPBackend.FLASH_ATTENTION, SDPBackend.CUDNN_ATTENTION

        def attend() -> Tensor:
            with sdpa_kernel(cudnn if style == "cudnn" else flash):
                return functional.scaled_dot_product_attention(
                    q, k, v, is_causal=is_causal
                )

        return attend
    m, n, k = shape
    a, b, bias, c = from_pool(pool, dtype, (m, k), (n, k), (n,), (m, n))
    return partial(gated if style == "pytorch" else compiled(gated), a, b, bias, c)


def product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
) -> None:
    rows = tl.program_id(0) * 128 + tl.arange(0, 128)[:, None]
    columns = tl.program_id(1) * 256 + tl.arange(0, 256)[None, :]
    total = tl.zeros((128, 256), tl.float32)
    for start in range(0, k, 64):
        at = start + tl.arange(0, 64)
        left = tl.load(a + rows % m * k + at[None, :], at[None, :] < k, 0.0)
        right = tl.load(b + columns % n * k + at[:, None], at[:, None] < k, 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + columns, total.to(tl.bfloat16), (rows < m) & (columns < n))


def first_matmul(inputs: Sequence[Tensor], shape: list[int]) -> list[Tensor]:
    """As `first_saxpy`, for a product with the tiles that cuvee's has."""
    m, n, k = shape
    a, b, c = from_pool(inputs[0], "bfloat16", (m, k), (n, k), (m, n))
    grid = (triton.cdiv(m, 128), triton.cdiv(n, 256))
    with tempfile.TemporaryDirectory() as folder, triton.knobs.cache.scope():
        triton.knobs.cache.dir = folder
        triton.jit(product)[grid](a, b, c, m, n, k, num_warps=8, num_stages=3)
    return [c.flatten()[inputs[1].cuda()].double().cpu()]


def gpt2(inputs: Sequence[Tensor], shapes: list[Any], count: int) -> Run:
    """Greedy decoding, with a graph for one step and a cache of just the length needed."""
    pairs = zip(shapes, inputs, strict=True)
    weights = {name: array.cuda().view(shape) for (name, shape), array in pairs}
    width = weights["wte.weight"].shape[1]
    layers, heads = sum(name.endswith("ln_1.bias") for name in weights), width // 64
    caches = torch.zeros(layers, 2, heads, count, 64, device="cuda")
    token, position = (torch.zeros(1, dtype=torch.long, device="cuda") for _ in "tp")
    places = torch.arange(count, device="cuda")

    def norm(name: str, x: Tensor) -> Tensor:
        gain, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return functional.layer_norm(x, (width,), gain, bias)

    def linear(name: str, x: Tensor) -> Tensor:
        return torch.addmm(weights[f"{name}.bias"], x, weights[f"{name}.weight"])

    def step() -> Tensor:
        x = weights["wte.weight"][token] + weights["wpe.weight"][position]
        mask = torch.where(places <= position, 0.0, -math.inf)
        for number, cache in enumerate(caches):
            layer = f"h.{number}"
            new = linear(f"{layer}.attn.c_attn", norm(f"{layer}.ln_1", x))
            new = new.view(3, heads, 1, 64)
            cache.index_copy_(2, position, new[1:])
            scores = torch.baddbmm(mask, new[0], cache[0].mT, alpha=1 / 8)
            mixed = scores.softmax(2) @ cache[1]
            x = x + linear(f"{layer}.attn.c_proj", mixed.view(1, width))
            wide = linear(f"{layer}.mlp.c_fc", norm(f"{layer}.ln_2", x))
            wide = functional.gelu(wide, approximate="tanh")
            x = x + linear(f"{layer}.mlp.c_proj", wide)
        logits = functional.linear(norm("ln_f", x), weights["wte.weight"])
        torch.argmax(logits, 1, out=token)
        position.add_(1).remainder_(count)
        return logits

    replay, copied = Replay(step, 1), torch.cuda.Event()
    mailbox = torch.zeros(1, dtype=torch.long, pin_memory=True)

    def run(_: Sequence[Tensor]) -> list[Tensor]:
        token.zero_()
        position.zero_()
        tokens = []
        replay.graph.replay()
        for number in range(count):
            mailbox.copy_(token, non_blocking=True)
            copied.record()
            if number + 1 < count:
                replay.graph.replay()
            copied.synchronize()
            tokens.append(mailbox.item())
        return [torch.tensor(tokens, dtype=torch.int32), replay.output]

    return run


JOBS: dict[str, Compute] = {"kmeans": kmeans, "group_by": group_by, "edges": edges}


def contender(
    style: str, inputs: Sequence[Tensor], job: str, settings: dict[str, Any]
) -> Run:
    if job in ("fused", "attention"):
        rest = {name: value for name, value in settings.items() if name != "calls"}
        return Replay(tensor_call(job, style, inputs[0], **rest), settings["calls"])
    if job == "gpt2":
        return gpt2(inputs, **settings)
    if job == "first_matmul":
        return partial(first_matmul, **settings)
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
    if isinstance(run, Replay):
        return run.microseconds() / calls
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
                styles = request["styles"]
                runs = {style: contender(style, inputs, *job) for style in styles}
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
