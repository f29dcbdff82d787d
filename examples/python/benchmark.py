"""Times the extension beside PyTorch and CuPy, from their tensor to their tensor.

Arguments are lengths to time in the place of the usual ones.
"""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import cupy
import cuvee_example as ours
import torch

Call = Callable[[], Any]
LENGTHS = [1, 1000, 30_011, 1_000_003, 50_000_000, 300_000_007]
# A list takes 32 bytes for each element, and Python's own time is all that shows.
LONGEST_LIST = 100_000
ROUNDS = 7
BATCH_MICROSECONDS = 5000
COLUMNS = ["PyTorch", "cuvee", "by from_dlpack", "CuPy", "cuvee", "by from_dlpack"]


def microseconds(call: Call, calls: int) -> float:
    # The batch then pays for its own kind's clean-up, and not for its neighbour's.
    for _ in range(calls // 2):
        call()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / calls


def are_equal(first: Any, second: Any) -> bool:
    if isinstance(first, list):
        return bool(first == second)
    return bool(torch.equal(torch.from_dlpack(first), torch.from_dlpack(second)))


def race(peer: Call, *others: Call) -> list[str]:
    """Each one's time, and the peer's time over that. All must give the peer's result."""
    expected = peer()
    assert all(are_equal(other(), expected) for other in others)
    calls = int(BATCH_MICROSECONDS / microseconds(peer, 2)) + 1
    rounds = [
        [microseconds(it, calls) for it in (peer, *others)] for _ in range(ROUNDS)
    ]
    first, *rest = (statistics.median(times) for times in zip(*rounds, strict=True))
    return [f"{first:.1f}", *(f"{us:.1f} ({first / us:.2f}x)" for us in rest)]


def show(name: str, cells: Sequence[str]) -> None:
    print(f"{name:<20}", *(f"{cell:>17}" for cell in cells))


def cupy_sort_in_place(array: Any) -> Any:
    array.sort()
    return array


def compare(length: int, torch_stream: Any, cupy_stream: Any) -> None:
    # Whole numbers around zero, whose sums are exact in any order.
    steps = torch.randint(-9, 10, (length,), device="cuda").float()
    keys = torch.rand(length, device="cuda")
    cupy_steps, cupy_keys = cupy.from_dlpack(steps), cupy.from_dlpack(keys)
    torch.cuda.synchronize()

    def row(
        name: str, with_torch: tuple[Call, Call], with_cupy: tuple[Call, Call]
    ) -> None:
        (torch_peer, on_tensor), (cupy_peer, on_array) = with_torch, with_cupy
        cells = race(
            torch_peer,
            lambda: on_tensor().to(torch.Tensor),
            lambda: torch.from_dlpack(on_tensor()),
        )
        cells += race(
            cupy_peer,
            lambda: on_array().to(cupy.ndarray),
            lambda: cupy.from_dlpack(on_array()),
        )
        show(f"{name}/{length}", cells)

    row(
        "cumsum",
        (lambda: steps.cumsum(0), lambda: ours.cumsum(steps, torch_stream)),
        (cupy_steps.cumsum, lambda: ours.cumsum(cupy_steps, cupy_stream)),
    )
    # PyTorch's sort always gives the indices too, and is never in place.
    row(
        "sort",
        (lambda: keys.sort().values, lambda: ours.sort(keys, torch_stream)),
        (lambda: cupy.sort(cupy_keys), lambda: ours.sort(cupy_keys, cupy_stream)),
    )
    row(
        "sort_",
        (lambda: keys.sort().values, lambda: ours.sort_(keys.clone(), torch_stream)),
        (
            lambda: cupy_sort_in_place(cupy_keys.copy()),
            lambda: ours.sort_(cupy_keys.copy(), cupy_stream),
        ),
    )
    if length > LONGEST_LIST:
        return
    values = keys.tolist()
    row(
        "from_list",
        (lambda: torch.tensor(values, device="cuda"), lambda: ours.from_list(values)),
        (lambda: cupy.array(values, "float32"), lambda: ours.from_list(values)),
    )
    cells = [
        *race(keys.tolist, lambda: ours.to_list(keys, torch_stream)),
        "",
        *race(cupy_keys.tolist, lambda: ours.to_list(cupy_keys, cupy_stream)),
    ]
    show(f"to_list/{length}", cells)


def main() -> None:
    print(f"{torch.cuda.get_device_name()}: median µs a call, in batches until done")
    show("", COLUMNS)
    torch_stream, cupy_stream = torch.cuda.Stream(), cupy.cuda.Stream(non_blocking=True)
    with torch.cuda.stream(torch_stream), cupy_stream:
        for length in list(map(int, sys.argv[1:])) or LENGTHS:
            compare(length, torch_stream, cupy_stream)


if __name__ == "__main__":
    main()
