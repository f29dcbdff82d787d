"""The capsules and their names, with the extension on both sides. These need no GPU."""

import ctypes
import subprocess
import sys

import cuvee_example as ours
import pytest


class Producer:
    """Hands out one capsule, as a library from before DLPack 1.0 would."""

    def __init__(self, capsule, device=(2, 0)):
        self.capsule, self.device = capsule, device

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream):
        assert stream == 1
        return self.capsule


def test_results_serve_as_inputs_and_sorting_is_in_place():
    values = ours.from_list([3, 1, 2])
    sums = ours.cumsum(ours.sort_(values, None), None)
    assert ours.to_list(values, None) == [1, 2, 3]
    assert ours.to_list(sums, None) == [1, 3, 6]
    assert ours.to_list(ours.cumsum(ours.from_list([]), None), None) == []


def test_sort_leaves_its_input_as_it_was():
    values = ours.from_list([3, 1, 2])
    assert ours.to_list(ours.sort(values, None), None) == [1, 2, 3]
    assert ours.to_list(values, None) == [3, 1, 2]


def test_the_device_number_of_a_managed_tensor_is_not_believed():
    managed_on_a_missing_gpu = (13, 7)
    capsule = ours.from_list([4, 5]).__dlpack__()
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    raw = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    # The device follows the address of the elements.
    (ctypes.c_int32 * 2).from_address(raw + 8)[:] = managed_on_a_missing_gpu
    assert ours.to_list(Producer(capsule, managed_on_a_missing_gpu), None) == [4, 5]


@pytest.mark.parametrize(
    ("max_version", "name"), [(None, "dltensor"), ((1, 0), "dltensor_versioned")]
)
def test_a_capsule_is_used_once(max_version, name):
    capsule = ours.from_list([4, 5]).__dlpack__(max_version=max_version)
    assert f'"{name}"' in repr(capsule)
    assert ours.to_list(Producer(capsule), None) == [4, 5]
    assert f'"used_{name}"' in repr(capsule)
    with pytest.raises(BufferError, match="no unused"):
        ours.to_list(Producer(capsule), None)


def test_what_cannot_be_done_is_refused_by_name():
    values = ours.from_list([1])
    with pytest.raises(ValueError, match="not on a CUDA device"):
        ours.cumsum(Producer(None, device=(1, 0)), None)
    with pytest.raises(ValueError, match="stream 0 is not allowed"):
        values.__dlpack__(stream=0)
    with pytest.raises(TypeError, match="no DLPack exchange table"):
        values.to(Producer)
    for options in [{"copy": True}, {"dl_device": (1, 0)}]:
        with pytest.raises(BufferError, match="not copied"):
            values.__dlpack__(**options)


def test_a_process_exits_cleanly_with_tensors_and_capsules_alive():
    program = """
import cuvee_example as ours
sums = [ours.cumsum(ours.from_list([1, 2]), None) for _ in range(9)]
capsules = [tensor.__dlpack__(stream=-1) for tensor in sums]
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_a_forked_child_gets_an_error_and_exits_with_a_drop_pending():
    program = """
import os, sys
import cuvee_example as ours
kept = ours.from_list([1, 2])
for _ in range(20):
    ours.cumsum(ours.from_list([1] * 100_000), None)
    if os.fork() == 0:
        try:
            ours.cumsum(kept, None)
        except (RuntimeError, BufferError) as error:
            sys.exit("fork" not in str(error))
        sys.exit(1)
    assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
