"""A first kernel with each of NVIDIA's Python packages. Run these under `cuvee run`."""

import ctypes

import numpy as np
import pytest
from cuda import core
from cuda.bindings import driver, nvrtc

SCALE = """
extern "C" __global__ void scale(float* values, float factor) { values[threadIdx.x] *= factor; }
"""


def checked(result):
    status, *values = result
    assert status == 0, status
    return values[0] if len(values) == 1 else values


@pytest.fixture
def device():
    device = core.Device()
    device.set_current()
    return device


def compile_source(device, source, form, **options):
    options = core.ProgramOptions(arch=f"sm_{device.arch}", **options)
    return core.Program(source, "c++", options).compile(form)


def pinned_range():
    buffer = core.LegacyPinnedMemoryResource().allocate(32 * 4)
    values = np.from_dlpack(buffer).view(np.float32)
    values[:] = np.arange(32)
    return buffer, values


def test_the_bindings_run_a_cubin_from_nvrtc(device):
    program = checked(nvrtc.nvrtcCreateProgram(SCALE.encode(), b"scale.cu", 0, [], []))
    checked(nvrtc.nvrtcCompileProgram(program, 1, [f"-arch=sm_{device.arch}".encode()]))
    cubin = b" " * checked(nvrtc.nvrtcGetCUBINSize(program))
    checked(nvrtc.nvrtcGetCUBIN(program, cubin))
    module = checked(driver.cuModuleLoadData(cubin))
    kernel = checked(driver.cuModuleGetFunction(module, b"scale"))

    values = np.arange(32, dtype=np.float32)
    memory = checked(driver.cuMemAlloc(values.nbytes))
    checked(driver.cuMemcpyHtoD(memory, values, values.nbytes))
    arguments = ((memory, 3.0), (None, ctypes.c_float))
    checked(driver.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, arguments, 0))
    checked(driver.cuMemcpyDtoH(values, memory, values.nbytes))
    assert list(values) == list(range(0, 96, 3))


@pytest.mark.parametrize("form", ["ptx", "cubin", "ltoir"])
def test_core_links_and_launches(device, form):
    is_lto = form == "ltoir"
    options = {"relocatable_device_code": True, "link_time_optimization": is_lto or None}
    code = compile_source(device, SCALE, form, **options)
    options = core.LinkerOptions(arch=f"sm_{device.arch}", link_time_optimization=is_lto or None)
    kernel = core.Linker(code, options=options).link("cubin").get_kernel("scale")

    stream = device.create_stream()
    buffer, values = pinned_range()
    core.launch(stream, core.LaunchConfig(grid=1, block=32), kernel, buffer, np.float32(2))
    stream.sync()
    assert list(values) == list(range(0, 64, 2))


def test_core_replays_a_graph_with_memory_from_a_pool(device):
    kernel = compile_source(device, SCALE, "cubin").get_kernel("scale")
    stream = device.create_stream()
    buffer, values = pinned_range()
    on_device = device.allocate(buffer.size, stream=stream)
    on_device.copy_from(buffer, stream=stream)

    builder = device.create_graph_builder().begin_building()
    core.launch(builder, core.LaunchConfig(grid=1, block=32), kernel, on_device, np.float32(2))
    graph = builder.end_building().complete()
    graph.launch(stream)
    graph.launch(stream)
    on_device.copy_to(buffer, stream=stream)
    stream.sync()
    assert list(values) == list(range(0, 128, 4))


@pytest.mark.parametrize("resource", [core.PinnedMemoryResource, core.ManagedMemoryResource])
def test_core_has_pools_that_the_host_can_reach(device, resource):
    kernel = compile_source(device, SCALE, "cubin").get_kernel("scale")
    stream = device.create_stream()
    buffer = resource().allocate(32 * 4, stream=stream)
    stream.sync()
    values = np.from_dlpack(buffer).view(np.float32)
    values[:] = 3
    core.launch(stream, core.LaunchConfig(grid=1, block=32), kernel, buffer, np.float32(2))
    stream.sync()
    assert list(values) == [6] * 32
