//! Allocations, fills, and what a pointer or a symbol is.

use super::*;

/// The runtime gives null for an allocation of nothing, which the driver refuses.
fn unless_empty(pointer: &Out<CUdeviceptr>, bytes: usize, allocate: impl Fn() -> Result) -> Result {
    if bytes == 0 { pointer.set(0) } else { allocate() }
}

fn allocate_rows(width: usize, height: usize) -> Result<(CUdeviceptr, usize)> {
    let (mut address, mut pitch) = (0, 0);
    if width > 0 && height > 0 {
        driver!(cuMemAllocPitch(&mut address, &mut pitch, width, height, 4))?;
    }
    Ok((address, pitch))
}

fn fill_rows(
    to: u64,
    pitch: usize,
    value: c_int,
    [width, height]: [usize; 2],
    queue: Queue,
) -> Result {
    match queue {
        None => driver!(cuMemsetD2D8(to, pitch, value as u8, width, height)),
        Some(stream) => driver!(cuMemsetD2D8Async(to, pitch, value as u8, width, height, stream)),
    }
}

fn fill_box(to: cudaPitchedPtr, value: c_int, extent: cudaExtent, queue: Queue) -> Result {
    valid(extent.depth <= 1 || extent.height <= to.ysize)?;
    (0..extent.depth).try_for_each(|slice| {
        let offset = slice.saturating_mul(to.ysize).saturating_mul(to.pitch);
        let start = (to.ptr as u64).saturating_add(offset as u64);
        fill_rows(start, to.pitch, value, [extent.width, extent.height], queue)
    })
}

with_and_without_stream! {
    cudaMemset, cudaMemsetAsync(to: u64, value: c_int, bytes: usize)
        => fill_rows(to, bytes, value, [bytes, 1]);
    cudaMemset2D, cudaMemset2DAsync(to: u64, pitch: usize, value: c_int, width: usize, height: usize)
        => fill_rows(to, pitch, value, [width, height]);
    cudaMemset3D, cudaMemset3DAsync(to: cudaPitchedPtr, value: c_int, extent: cudaExtent)
        => fill_box(to, value, extent);
}

calls! {
    bind;

    fn cudaMalloc(pointer: Out<CUdeviceptr>, bytes: usize) {
        unless_empty(&pointer, bytes, || driver!(cuMemAlloc(pointer.0, bytes)))
    }

    fn cudaMallocManaged(pointer: Out<CUdeviceptr>, bytes: usize, flags: c_uint) {
        unless_empty(&pointer, bytes, || driver!(cuMemAllocManaged(pointer.0, bytes, flags)))
    }

    fn cudaMallocPitch(pointer: Out<CUdeviceptr>, pitch: Out<usize>, width: usize, height: usize) {
        valid(!pointer.0.is_null() && !pitch.0.is_null())?;
        let (address, row_bytes) = allocate_rows(width, height)?;
        pointer.set(address).and(pitch.set(row_bytes))
    }

    fn cudaMalloc3D(pointer: Out<cudaPitchedPtr>, extent: cudaExtent) {
        valid(!pointer.0.is_null())?;
        let cudaExtent { width, height, depth } = extent;
        let (address, pitch) = allocate_rows(width, height.saturating_mul(depth))?;
        pointer.set(cudaPitchedPtr { ptr: address as _, pitch, xsize: width, ysize: height })
    }

    fn cudaGetSymbolAddress(address: Out<CUdeviceptr>, symbol: *const c_void) {
        address.set(registration::variable(symbol)?.0)
    }

    fn cudaGetSymbolSize(size: Out<usize>, symbol: *const c_void) {
        size.set(registration::variable(symbol)?.1)
    }

    fn cudaPointerGetAttributes(attributes: Out<cudaPointerAttributes>, pointer: CUdeviceptr) {
        let (mut it, mut is_managed) = (cudaPointerAttributes::default(), 0_u32);
        let mut wanted = [
            CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
            CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_HOST_POINTER,
            CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_IS_MANAGED,
        ];
        let mut outputs: [*mut c_void; _] = [
            (&raw mut it.type_).cast(),
            (&raw mut it.device).cast(),
            (&raw mut it.devicePointer).cast(),
            (&raw mut it.hostPointer).cast(),
            (&raw mut is_managed).cast(),
        ];
        let count = wanted.len() as c_uint;
        driver!(cuPointerGetAttributes(count, wanted.as_mut_ptr(), outputs.as_mut_ptr(), pointer))?;
        if is_managed != 0 {
            it.type_ = cudaMemoryTypeManaged;
        }
        attributes.set(it)
    }
}
