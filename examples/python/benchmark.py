"""Times the extension beside PyTorch and CuPy, from their tensor to their tensor."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import cupy
import cuvee_example as ours
import torch

Call = Callable[[], Any]
ROUNDS = 9


def microseconds(call: Call, calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / calls


def race(name: str, calls: int, contenders: dict[str, Call]) -> None:
    """The first contender is the peer, whose result the others must give."""
    expected, *others = (torch.from_dlpack(call()) for call in contenders.values())
    assert all(torch.equal(other, expected) for other in others), name
    rounds = [
        [microseconds(call, calls) for call in contenders.values()]
        for _ in range(ROUNDS)
    ]
    times = [statistics.median(column) for column in zip(*rounds, strict=True)]
    cells = (f"{who} {us:.1f}" for who, us in zip(contenders, times, strict=True))
    print(f"{name:<24}", *(f"{cell:<24}" for cell in cells))


def compare(length: int, calls: int) -> None:
    torch_stream, cupy_stream = torch.cuda.Stream(), cupy.cuda.Stream(non_blocking=True)
    # Whole numbers around zero, whose sums are exact in any order.
    steps = torch.randint(-9, 10, (length,), device="cuda").float()
    keys = torch.rand(length, device="cuda")
    cupy_steps, cupy_keys = cupy.from_dlpack(steps), cupy.from_dlpack(keys)
    torch.cuda.synchronize()

    def with_torch(name: str, peer: Call, call: Call) -> None:
        contenders = {
            "torch": peer,
            "cuvee": lambda: call().to(torch.Tensor),
            "cuvee, from_dlpack": lambda: torch.from_dlpack(call()),
        }
        with torch.cuda.stream(torch_stream):
            race(f"{name}/{length}", calls, contenders)

    def with_cupy(name: str, peer: Call, call: Call) -> None:
        contenders = {"cupy": peer, "cuvee": lambda: cupy.from_dlpack(call())}
        with cupy_stream:
            race(f"{name}/{length}", calls, contenders)

    with_torch(
        "cumsum", lambda: steps.cumsum(0), lambda: ours.cumsum(steps, torch_stream)
    )
    with_cupy("cumsum", cupy_steps.cumsum, lambda: ours.cumsum(cupy_steps, cupy_stream))
    # PyTorch's sort always gives the indices too.
    with_torch(
        "sort",
        lambda: keys.sort().values,
        lambda: ours.sort_(keys.clone(), torch_stream),
    )
    with_cupy(
        "sort",
        lambda: cupy.sort(cupy_keys),
        lambda: ours.sort_(cupy_keys.copy(), cupy_stream),
    )


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}: median µs a call, in batches until done")
    compare(1000, calls=200)
    compare(50_000_000, calls=3)
