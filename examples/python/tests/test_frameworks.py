"""Round trips from PyTorch and CuPy, on busy streams. These need a GPU."""

import subprocess
import sys
import time

import cupy
import cuvee_example as ours
import numpy
import pytest
import torch

LEN = 100_000
# Small whole numbers, whose sums are exact in any order.
VALUES = numpy.random.default_rng(1).integers(0, 100, LEN).astype("float32")

SPIN = cupy.RawKernel(
    """extern "C" __global__ void spin() {
        for (long long start = clock64(); clock64() - start < 400000000;) {}
    }""",
    "spin",
)


class Torch:
    module, array = torch, torch.Tensor
    new_stream = torch.cuda.Stream
    using = staticmethod(torch.cuda.stream)
    upload = staticmethod(lambda values: torch.from_numpy(values).cuda())
    download = staticmethod(lambda tensor: tensor.cpu().numpy())
    address = staticmethod(lambda tensor: tensor.data_ptr())
    is_idle = staticmethod(lambda stream: stream.query())
    keep_busy = staticmethod(lambda: torch.cuda._sleep(400_000_000))
    used_bytes = staticmethod(torch.cuda.memory_allocated)


class CuPy:
    module, array = cupy, cupy.ndarray
    new_stream = staticmethod(lambda: cupy.cuda.Stream(non_blocking=True))
    using = staticmethod(lambda stream: stream)
    upload = staticmethod(cupy.asarray)
    download = staticmethod(cupy.asnumpy)
    address = staticmethod(lambda array: array.data.ptr)
    is_idle = staticmethod(lambda stream: stream.done)
    keep_busy = staticmethod(lambda: SPIN((1,), (1,), ()))
    used_bytes = staticmethod(lambda: cupy.get_default_memory_pool().used_bytes())


@pytest.fixture(params=[Torch, CuPy], name="library")
def loaded_library(request):
    """Loading a kernel waits for the device, which would hide a missing order."""
    library = request.param
    library.keep_busy()
    warm = library.upload(VALUES) + 1
    warm += warm
    ours.cumsum(ours.sort_(warm, None), None)
    torch.cuda.synchronize()
    return library


def written_late(library):
    """VALUES, but only once the current stream has been busy for a while."""
    source, late = library.upload(VALUES), library.upload(numpy.zeros_like(VALUES))
    torch.cuda.synchronize()
    library.keep_busy()
    late += source
    return late


def test_a_round_trip_keeps_the_pointer_and_does_not_wait(library):
    stream = library.new_stream()
    with library.using(stream):
        values = written_late(library)
        back = library.module.from_dlpack(ours.sort_(values, stream))
        assert not library.is_idle(stream)
        assert library.address(back) == library.address(values)
        assert (library.download(back) == numpy.sort(VALUES)).all()


@pytest.mark.parametrize("consumer", [Torch, CuPy])
def test_producer_algorithm_and_consumer_may_each_have_a_stream(library, consumer):
    first, second = library.new_stream(), library.new_stream()
    with library.using(first):
        sums = ours.cumsum(written_late(library).reshape(100, -1), second)
    with consumer.using(consumer.new_stream()):
        result = consumer.module.from_dlpack(sums)
        assert not library.is_idle(first)
        assert (consumer.download(result) == VALUES.cumsum().reshape(100, -1)).all()


@pytest.mark.parametrize("by_to", [True, False])
@pytest.mark.parametrize("same_stream", [True, False])
def test_a_result_is_not_reused_before_its_consumer_has_read_it(
    library, same_stream, by_to
):
    values, zeros = library.upload(VALUES), library.upload(numpy.zeros_like(VALUES))
    first, other = library.new_stream(), library.new_stream()
    sums = ours.cumsum(values, first)
    consumer = first if same_stream else library.new_stream()
    with library.using(consumer):
        result = sums.to(library.array) if by_to else library.module.from_dlpack(sums)
        torch.cuda.synchronize()
        library.keep_busy()
        late = result + 1
    del sums, result
    with library.using(other):
        _reused = [ours.cumsum(zeros, other) for _ in range(20)]
    with library.using(consumer):
        assert (library.download(late) == VALUES.cumsum() + 1).all()


@pytest.mark.parametrize("consumer", [Torch, CuPy])
@pytest.mark.parametrize("same_stream", [True, False])
def test_a_result_becomes_an_array_on_the_current_stream(
    library, consumer, same_stream
):
    first = library.new_stream()
    with library.using(first):
        sums = ours.cumsum(written_late(library).reshape(100, -1), first)
    with library.using(first) if same_stream else consumer.using(consumer.new_stream()):
        result = sums.to(consumer.array)
        del sums
        assert not library.is_idle(first)
        assert (consumer.download(result) == VALUES.cumsum().reshape(100, -1)).all()


def test_an_array_from_to_has_any_shape_and_holds_its_memory(library):
    for shape in [(), (0,), (3, 0), (2, 1, 3)]:
        ones = numpy.ones(shape, "float32")
        result = library.download(
            ours.sort(library.upload(ones), None).to(library.array)
        )
        assert result.shape == shape and result.dtype == "float32" and result.all()
    ours.finish_drops()
    before = library.used_bytes()
    kept = ours.sort_(library.upload(VALUES), None).to(library.array)
    ours.finish_drops()
    assert library.used_bytes() > before
    del kept
    ours.finish_drops()
    assert library.used_bytes() == before


def test_an_input_may_be_freed_and_reused_once_its_work_is_queued(library):
    stream = library.new_stream()
    with library.using(stream):
        sums = ours.cumsum(written_late(library), stream)
        other = library.module.from_dlpack(sums)
        _reused = [other * 0 for _ in range(4)]
        assert (library.download(other) == VALUES.cumsum()).all()


def test_a_tensor_with_a_gradient_is_refused():
    with pytest.raises(BufferError, match="require gradient"):
        ours.cumsum(Torch.upload(VALUES).requires_grad_(), None)


def test_inputs_go_back_to_their_library(library):
    ours.finish_drops()
    before = library.used_bytes()
    result = ours.sort_(library.upload(VALUES), None)
    unused_capsule = result.__dlpack__()
    del result
    ours.finish_drops()
    assert library.used_bytes() > before
    del unused_capsule
    ours.finish_drops()
    assert library.used_bytes() == before


def test_inputs_go_back_with_no_further_call(library):
    ours.finish_drops()
    before = library.used_bytes()
    for _ in range(300):
        ours.sort_(library.upload(VALUES), None)
    deadline = time.monotonic() + 20
    while library.used_bytes() != before:
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.mark.parametrize("stream", [None, cupy.cuda.Stream()], ids=["default", "own"])
def test_a_managed_array_is_taken_on_any_stream(stream):
    with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        values = cupy.asarray(VALUES)
    assert values.__dlpack_device__()[0] == 13
    result = cupy.from_dlpack(ours.sort_(values, stream))
    assert result.data.ptr == values.data.ptr
    assert (result.get() == numpy.sort(VALUES)).all()


def test_a_wrong_type_device_or_layout_is_named(library):
    values = library.upload(VALUES)
    for wrong, words in [
        (library.upload(VALUES.astype("int64")), "int64, where float32"),
        (values.reshape(100, -1).T, "not contiguous"),
        (values[::2], r"strides are \[2\]"),
        (torch.from_numpy(VALUES), "not on a CUDA device"),
    ]:
        with pytest.raises(ValueError, match=words):
            ours.cumsum(wrong, None)
    assert ours.to_list(values[3:5], None) == VALUES[3:5].tolist()
    assert library.module.from_dlpack(ours.cumsum(values[:0], None)).shape == (0,)


def test_a_process_exits_cleanly_with_work_in_flight():
    program = """
import cupy, cuvee_example as ours
kept = [cupy.from_dlpack(ours.sort_(cupy.zeros(1 << 24, "f"), None)) for _ in range(9)]
ours.cumsum(cupy.zeros(1 << 28, "f"), None)
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
