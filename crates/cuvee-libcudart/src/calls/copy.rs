//! Copies. Each form becomes the driver's copy of a box, for a stream or for a graph.

use super::*;

/// The driver's types for the source and the destination. A pointer to the host may be to any memory.
fn memory_types(kind: cudaMemcpyKind) -> Result<[CUmemorytype; 2]> {
    let (host, device) =
        (CUmemorytype_enum_CU_MEMORYTYPE_HOST, CUmemorytype_enum_CU_MEMORYTYPE_DEVICE);
    Ok(match kind {
        cudaMemcpyHostToHost => [host, host],
        cudaMemcpyHostToDevice => [host, device],
        cudaMemcpyDeviceToHost => [device, host],
        cudaMemcpyDeviceToDevice => [device, device],
        cudaMemcpyDefault => [CUmemorytype_enum_CU_MEMORYTYPE_UNIFIED; 2],
        _ => return Err(cudaErrorInvalidMemcpyDirection),
    })
}

/// With an array on either side, the width counts its texels, and so does the array's own offset.
pub(super) fn of_box(mut it: cudaMemcpy3DParms) -> Result<CUDA_MEMCPY3D> {
    let mut texel_bytes = 1;
    for (array, place) in [(it.srcArray, &mut it.srcPos), (it.dstArray, &mut it.dstPos)] {
        if !array.is_null() {
            texel_bytes = ArrayInfo::of(array)?.texel_bytes();
            place.x = place.x.saturating_mul(texel_bytes);
        }
    }
    it.extent.width = it.extent.width.saturating_mul(texel_bytes);
    of_byte_box(it)
}

pub(super) fn of_byte_box(it: cudaMemcpy3DParms) -> Result<CUDA_MEMCPY3D> {
    let cudaExtent { width, height, depth } = it.extent;
    let side = |memory_type, array: CUarray, rows: cudaPitchedPtr| {
        if !array.is_null() {
            return valid(rows.ptr.is_null()).map(|()| CUmemorytype_enum_CU_MEMORYTYPE_ARRAY);
        }
        let has_rows = height > 1 || depth > 1;
        require(!has_rows || width <= rows.pitch, cudaErrorInvalidPitchValue).map(|()| memory_type)
    };
    let [from, to] = memory_types(it.kind)?;
    let srcMemoryType = side(from, it.srcArray, it.srcPtr)?;
    let dstMemoryType = side(to, it.dstArray, it.dstPtr)?;
    Ok(CUDA_MEMCPY3D {
        srcXInBytes: it.srcPos.x,
        srcY: it.srcPos.y,
        srcZ: it.srcPos.z,
        srcMemoryType,
        srcHost: it.srcPtr.ptr,
        srcDevice: it.srcPtr.ptr as u64,
        srcArray: it.srcArray,
        srcPitch: it.srcPtr.pitch,
        srcHeight: it.srcPtr.ysize,
        dstXInBytes: it.dstPos.x,
        dstY: it.dstPos.y,
        dstZ: it.dstPos.z,
        dstMemoryType,
        dstHost: it.dstPtr.ptr,
        dstDevice: it.dstPtr.ptr as u64,
        dstArray: it.dstArray,
        dstPitch: it.dstPtr.pitch,
        dstHeight: it.dstPtr.ysize,
        WidthInBytes: width,
        Height: height,
        Depth: depth,
        ..Default::default()
    })
}

/// The reverse of [`of_box`].
pub(super) fn as_box(it: CUDA_MEMCPY3D) -> cudaMemcpy3DParms {
    let types = Ok([it.srcMemoryType, it.dstMemoryType]);
    let kind = (0..cudaMemcpyDefault).find(|&kind| memory_types(kind) == types);
    let side = |memory_type, host: *const c_void, device: u64, pitch, ysize| {
        let is_host = memory_type == CUmemorytype_enum_CU_MEMORYTYPE_HOST;
        let ptr = if is_host { host.cast_mut() } else { device as _ };
        cudaPitchedPtr { ptr, pitch, xsize: it.WidthInBytes, ysize }
    };
    cudaMemcpy3DParms {
        srcPos: cudaPos { x: it.srcXInBytes, y: it.srcY, z: it.srcZ },
        srcPtr: side(it.srcMemoryType, it.srcHost, it.srcDevice, it.srcPitch, it.srcHeight),
        dstPos: cudaPos { x: it.dstXInBytes, y: it.dstY, z: it.dstZ },
        dstPtr: side(it.dstMemoryType, it.dstHost, it.dstDevice, it.dstPitch, it.dstHeight),
        extent: cudaExtent { width: it.WidthInBytes, height: it.Height, depth: it.Depth },
        kind: kind.unwrap_or(cudaMemcpyDefault),
        ..Default::default()
    }
}

fn of_peer_box(it: cudaMemcpy3DPeerParms) -> Result<CUDA_MEMCPY3D> {
    let cudaMemcpy3DPeerParms {
        srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, ..
    } = it;
    let kind = between_devices(it.dstDevice, it.srcDevice)?;
    of_box(cudaMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind })
}

fn between_devices(to: c_int, from: c_int) -> Result<cudaMemcpyKind> {
    context::primary(to).and(context::primary(from)).map(|_| cudaMemcpyDeviceToDevice)
}

/// Each side is an address and a pitch.
fn of_rows(
    to: (u64, usize),
    from: (u64, usize),
    [width, height]: [usize; 2],
    kind: cudaMemcpyKind,
) -> Result<CUDA_MEMCPY3D> {
    let side =
        |(address, pitch)| cudaPitchedPtr { ptr: address as _, pitch, xsize: width, ysize: height };
    let extent = cudaExtent { width, height, depth: 1 };
    of_box(cudaMemcpy3DParms {
        srcPtr: side(from),
        dstPtr: side(to),
        extent,
        kind,
        ..Default::default()
    })
}

pub(super) fn of_bytes(
    to: u64,
    from: u64,
    bytes: usize,
    kind: cudaMemcpyKind,
) -> Result<CUDA_MEMCPY3D> {
    of_rows((to, bytes), (from, bytes), [bytes, 1], kind)
}

/// The address of a part of a variable. `across` is the one direction with the host that fits.
fn in_symbol(
    symbol: *const c_void,
    bytes: usize,
    offset: usize,
    [kind, across]: [cudaMemcpyKind; 2],
) -> Result<u64> {
    let (address, size) = registration::variable(symbol)?;
    valid(offset.checked_add(bytes).is_some_and(|end| end <= size))?;
    let fits = [across, cudaMemcpyDeviceToDevice, cudaMemcpyDefault].contains(&kind);
    require(fits, cudaErrorInvalidMemcpyDirection).map(|()| address + offset as u64)
}

pub(super) fn to_symbol(
    symbol: *const c_void,
    from: u64,
    bytes: usize,
    offset: usize,
    kind: cudaMemcpyKind,
) -> Result<CUDA_MEMCPY3D> {
    of_bytes(in_symbol(symbol, bytes, offset, [kind, cudaMemcpyHostToDevice])?, from, bytes, kind)
}

pub(super) fn from_symbol(
    to: u64,
    symbol: *const c_void,
    bytes: usize,
    offset: usize,
    kind: cudaMemcpyKind,
) -> Result<CUDA_MEMCPY3D> {
    of_bytes(to, in_symbol(symbol, bytes, offset, [kind, cudaMemcpyDeviceToHost])?, bytes, kind)
}

pub(super) fn copy(request: Result<CUDA_MEMCPY3D>, queue: Queue) -> Result {
    match queue {
        None => driver!(cuMemcpy3D(&request?)),
        Some(stream) => driver!(cuMemcpy3DAsync(&request?, stream)),
    }
}

with_and_without_stream! {
    cudaMemcpy, cudaMemcpyAsync(to: u64, from: u64, bytes: usize, kind: cudaMemcpyKind)
        => copy(of_bytes(to, from, bytes, kind));
    cudaMemcpyPeer, cudaMemcpyPeerAsync(to: u64, at: c_int, from: u64, of: c_int, bytes: usize)
        => copy(of_bytes(to, from, bytes, between_devices(at, of)?));
    cudaMemcpy2D, cudaMemcpy2DAsync(
        to: u64, to_pitch: usize, from: u64, from_pitch: usize, width: usize, height: usize,
        kind: cudaMemcpyKind,
    ) => copy(of_rows((to, to_pitch), (from, from_pitch), [width, height], kind));
    cudaMemcpy3D, cudaMemcpy3DAsync(request: In<cudaMemcpy3DParms>)
        => copy(of_box(request.get()?));
    cudaMemcpy3DPeer, cudaMemcpy3DPeerAsync(request: In<cudaMemcpy3DPeerParms>)
        => copy(of_peer_box(request.get()?));
    cudaMemcpyToSymbol, cudaMemcpyToSymbolAsync(
        symbol: *const c_void, from: u64, bytes: usize, offset: usize, kind: cudaMemcpyKind,
    ) => copy(to_symbol(symbol, from, bytes, offset, kind));
    cudaMemcpyFromSymbol, cudaMemcpyFromSymbolAsync(
        to: u64, symbol: *const c_void, bytes: usize, offset: usize, kind: cudaMemcpyKind,
    ) => copy(from_symbol(to, symbol, bytes, offset, kind));
}
