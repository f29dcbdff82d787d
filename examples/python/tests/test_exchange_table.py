"""DLPack's table of C functions, from a library made of ctypes. These need no GPU."""

import ctypes
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object

import cuvee_example as ours


def python_function(name, *types):
    return PYFUNCTYPE(*types)((name, ctypes.pythonapi))


new_capsule = python_function("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
pointer_in = python_function("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
rename = python_function("PyCapsule_SetName", c_int, py_object, c_char_p)
NAME, USED_NAME, TABLE_NAME = b"dltensor_versioned", b"used", b"dlpack_exchange_api"


@PYFUNCTYPE(c_int, py_object, POINTER(c_void_p))
def from_object(array, out):
    capsule = array.tensor.__dlpack__(max_version=(1, 0))
    out[0] = pointer_in(capsule, NAME)
    return rename(capsule, USED_NAME)


@PYFUNCTYPE(c_int, c_void_p, POINTER(py_object))
def to_object(raw, out):
    array = Array(Wrapped(new_capsule(raw, NAME, None)))
    ctypes.pythonapi.Py_IncRef(py_object(array))
    out[0] = array
    return 0


@PYFUNCTYPE(c_int, c_int, c_int, POINTER(c_void_p))
def current_stream(_type, _ordinal, out):
    out[0] = Array.stream
    return 0


VERSION_1_3 = 1 | 3 << 32
FUNCTIONS = [None, from_object, to_object, None, current_stream]
TABLE = (c_void_p * 7)(
    VERSION_1_3, None, *(ctypes.cast(f, c_void_p) for f in FUNCTIONS)
)


class Wrapped:
    def __init__(self, capsule):
        self.capsule = capsule

    def __dlpack__(self, **_options):
        return self.capsule


class Array:
    __dlpack_c_exchange_api__ = new_capsule(TABLE, TABLE_NAME, None)
    stream = None

    def __init__(self, tensor):
        self.tensor, self.was_asked = tensor, False

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, **options):
        self.was_asked = True
        return self.tensor.__dlpack__(**options)


def takes_the_capsule(array):
    assert ours.to_list(ours.cumsum(array, None), None) == [1, 3]
    return array.was_asked


def test_tensors_go_both_ways_through_the_table():
    assert not takes_the_capsule(Array(ours.from_list([1, 2])))
    result = ours.from_list([4, 5]).to(Array)
    assert type(result) is Array
    assert ours.to_list(result, None) == [4, 5]


def test_a_producer_on_another_stream_is_asked_to_order_the_two(monkeypatch):
    monkeypatch.setattr(Array, "stream", 2)
    assert takes_the_capsule(Array(ours.from_list([1, 2])))


def test_a_subclass_or_a_tensor_with_a_gradient_gets_its_say():
    class Derived(Array):
        pass

    assert takes_the_capsule(Derived(ours.from_list([1, 2])))
    learning = Array(ours.from_list([1, 2]))
    learning.requires_grad = True
    assert takes_the_capsule(learning)
