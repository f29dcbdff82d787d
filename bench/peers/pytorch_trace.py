"""Replays an allocation trace on PyTorch's allocator. src/cases/runtime/trace.rs runs this script.

The loop is C++ and calls the allocator directly, so no time goes to Python or to tensors.
"""

import ctypes
import json
import sys
import time
from pathlib import Path

import torch
from torch.utils.cpp_extension import load_inline

SOURCE = """
#include <c10/cuda/CUDACachingAllocator.h>
#include <vector>

extern "C" void replay(const uint64_t* events, size_t count) {
    static std::vector<void*> slots(count);
    for (const uint64_t* event = events; event < events + 2 * count; event += 2) {
        if (event[1]) {
            slots[event[0]] = c10::cuda::CUDACachingAllocator::raw_alloc(event[1]);
        } else {
            c10::cuda::CUDACachingAllocator::raw_delete(slots[event[0]]);
        }
    }
}
"""


def main(trace: Path) -> None:
    """Answers each line of input with one replay's time and the peak so far."""
    torch.cuda.init()
    load_inline(
        "replay",
        SOURCE,
        extra_cflags=["-O3"],
        build_directory=str(trace.parent),
        with_cuda=True,
        is_python_module=False,
        no_implicit_headers=True,
    )
    replay = ctypes.CDLL(str(trace.parent / "replay.so")).replay
    events = trace.read_bytes()
    for line in sys.stdin:
        if line.strip() == "cold":
            torch.cuda.empty_cache()
        start = time.perf_counter()
        replay(events, ctypes.c_size_t(len(events) // 16))
        microseconds = (time.perf_counter() - start) * 1e6
        reply = {"us": microseconds, "peak": torch.cuda.max_memory_reserved()}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
