//! Launches, and the calls that take a kernel by its host function.

use super::*;
use registration::function;
use std::cell::RefCell;
use std::collections::LinkedList;
use std::mem::ManuallyDrop;

thread_local! {
    /// What `<<< >>>` said, until its kernel's stub asks. An argument can launch a kernel too.
    /// An empty list holds no memory and needs no destructor, so it still works in the program's own
    /// destructors.
    static CONFIGURATIONS: RefCell<ManuallyDrop<LinkedList<cudaLaunchConfig_st>>> = const { RefCell::new(ManuallyDrop::new(LinkedList::new())) };
}

fn configuration(
    gridDim: dim3,
    blockDim: dim3,
    shared: usize,
    stream: CUstream,
) -> cudaLaunchConfig_st {
    cudaLaunchConfig_st {
        gridDim,
        blockDim,
        dynamicSmemBytes: shared,
        stream,
        ..Default::default()
    }
}

#[unsafe(no_mangle)]
extern "C" fn __cudaPushCallConfiguration(
    grid: dim3,
    block: dim3,
    shared: usize,
    stream: CUstream,
) -> c_uint {
    CONFIGURATIONS
        .with_borrow_mut(|stack| stack.push_back(configuration(grid, block, shared, stream)));
    0
}

#[unsafe(no_mangle)]
extern "C" fn __cudaPopCallConfiguration(
    grid: Out<dim3>,
    block: Out<dim3>,
    shared: Out<usize>,
    stream: Out<CUstream>,
) -> Status {
    let popped = CONFIGURATIONS
        .with_borrow_mut(|stack| stack.pop_back())
        .ok_or(cudaErrorMissingConfiguration);
    record(popped.and_then(|it| {
        grid.set(it.gridDim).and(block.set(it.blockDim))?;
        shared.set(it.dynamicSmemBytes).and(stream.set(it.stream))
    }))
}

/// A stub keeps this answer for good, and passes it to `__cudaLaunchKernel`. The host function
/// serves as that handle, so that a failure to load is reported by each launch.
#[unsafe(no_mangle)]
extern "C" fn __cudaGetKernel(handle: Out<*const c_void>, host_function: *const c_void) -> Status {
    record(handle.set(host_function))
}

fn for_driver(it: cudaLaunchConfig_st) -> Result<CUlaunchConfig> {
    Ok(CUlaunchConfig {
        gridDimX: it.gridDim.x,
        gridDimY: it.gridDim.y,
        gridDimZ: it.gridDim.z,
        blockDimX: it.blockDim.x,
        blockDimY: it.blockDim.y,
        blockDimZ: it.blockDim.z,
        sharedMemBytes: it.dynamicSmemBytes.try_into().map_err(|_| cudaErrorInvalidValue)?,
        hStream: it.stream,
        attrs: it.attrs,
        numAttrs: it.numAttrs,
    })
}

fn launch(kernel: *const c_void, how: cudaLaunchConfig_st, arguments: *mut *mut c_void) -> Result {
    driver!(cuLaunchKernelEx(&for_driver(how)?, function(kernel)?, arguments, null_mut()))
}

pub use self::cudaLaunchKernel as __cudaLaunchKernel;

calls! {
    bind;

    fn cudaLaunchKernel(
        kernel: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void, shared: usize,
        stream: CUstream,
    ) {
        launch(kernel, configuration(grid, block, shared, stream), arguments)
    }

    fn cudaLaunchCooperativeKernel(
        kernel: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void, shared: usize,
        stream: CUstream,
    ) {
        let id = CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
        let mut attribute = CUlaunchAttribute { id, ..Default::default() };
        attribute.value.cooperative = 1;
        let plain = configuration(grid, block, shared, stream);
        launch(kernel, cudaLaunchConfig_st { attrs: &mut attribute, numAttrs: 1, ..plain }, arguments)
    }

    fn cudaLaunchKernelExC(
        how: In<cudaLaunchConfig_st>, kernel: *const c_void, arguments: *mut *mut c_void,
    ) {
        launch(kernel, how.get()?, arguments)
    }

    fn cudaGetKernel(handle: Out<CUkernel>, kernel: *const c_void) {
        handle.set(registration::kernel(kernel)?)
    }

    fn cudaGetFuncBySymbol(handle: Out<CUfunction>, kernel: *const c_void) {
        handle.set(function(kernel)?)
    }

    fn cudaFuncSetAttribute(kernel: *const c_void, attribute: c_uint, value: c_int) {
        driver!(cuFuncSetAttribute(function(kernel)?, attribute, value))
    }

    fn cudaKernelSetAttributeForDevice(kernel: CUkernel, attribute: c_uint, value: c_int, device: c_int) {
        context::primary(device)?;
        driver!(cuKernelSetAttribute(attribute, value, kernel, device))
    }

    fn cudaFuncSetCacheConfig(kernel: *const c_void, config: CUfunc_cache) {
        driver!(cuFuncSetCacheConfig(function(kernel)?, config))
    }

    fn cudaFuncSetSharedMemConfig(kernel: *const c_void, config: CUsharedconfig) {
        driver!(cuFuncSetSharedMemConfig(function(kernel)?, config))
    }

    fn cudaFuncGetName(name: *mut *const c_char, kernel: *const c_void) {
        driver!(cuFuncGetName(name, function(kernel)?))
    }

    fn cudaFuncGetParamInfo(kernel: *const c_void, index: usize, offset: *mut usize, size: *mut usize) {
        driver!(cuFuncGetParamInfo(function(kernel)?, index, offset, size))
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int, kernel: *const c_void, threads: c_int, shared: usize,
    ) {
        driver!(cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function(kernel)?, threads, shared))
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: *mut c_int, kernel: *const c_void, threads: c_int, shared: usize, flags: c_uint,
    ) {
        let kernel = function(kernel)?;
        driver!(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared, flags))
    }

    fn cudaOccupancyAvailableDynamicSMemPerBlock(
        bytes: *mut usize, kernel: *const c_void, blocks: c_int, threads: c_int,
    ) {
        driver!(cuOccupancyAvailableDynamicSMemPerBlock(bytes, function(kernel)?, blocks, threads))
    }

    fn cudaOccupancyMaxActiveClusters(
        clusters: *mut c_int, kernel: *const c_void, how: In<cudaLaunchConfig_st>,
    ) {
        driver!(cuOccupancyMaxActiveClusters(clusters, function(kernel)?, &for_driver(how.get()?)?))
    }

    fn cudaOccupancyMaxPotentialClusterSize(
        size: *mut c_int, kernel: *const c_void, how: In<cudaLaunchConfig_st>,
    ) {
        driver!(cuOccupancyMaxPotentialClusterSize(size, function(kernel)?, &for_driver(how.get()?)?))
    }
}
