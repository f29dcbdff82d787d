//! Copies and fills, and when they make the host wait.

use super::*;

/// A pageable upload up to this size is staged, and a larger one waits for its stream.
const MOST_STAGED_BYTES: usize = 1 << 20;

/// How a call names one side.
#[derive(Clone, Copy)]
enum Side {
    /// Memory that the driver must know.
    Device(u64),
    /// That, or any of the host's.
    Any(u64),
}
use Side::{Any, Device as Known};

/// The calls without a stream use the legacy one, and wait in more cases.
type Queue = Option<Id<Stream>>;

fn rows(driver: &Driver, side: Side, pitch: usize, rows_per_slice: usize) -> Rows {
    let (address, pageable) = match side {
        Known(address) => (address, false),
        Any(address) => (address, driver.memory.find(address).is_none()),
    };
    Rows { address, pitch, rows_per_slice, pageable }
}

/// The legacy streams of the other contexts between whose device memory a copy moves. A copy without a
/// stream takes its place in those too.
fn peer_streams(driver: &Driver, transfer: &Transfer, own: Id<Context>) -> Vec<Id<Stream>> {
    let Source::Memory(from) = transfer.from else { return Vec::new() };
    if driver.is_on_host(&from) || driver.is_on_host(&transfer.to) {
        return Vec::new();
    }
    let allocations = [from, transfer.to].map(|side| driver.memory.find(side.address));
    let owners = allocations.into_iter().flatten().map(|it| it.context).filter(|&it| it != own);
    owners.filter_map(|owner| Some(driver.contexts.get(owner).ok()?.legacy_stream)).collect()
}

fn submit(driver: &mut Locked, mut transfer: Transfer, queue: Queue) -> Result {
    let stream = driver.stream(queue.unwrap_or(Id::NULL))?;
    let bytes = transfer.len()?;
    if bytes == 0 {
        return Ok(());
    }
    transfer.validate(driver)?;
    let is_captured = driver.capture_of(stream)?.is_some();
    let to_host = driver.is_on_host(&transfer.to);
    let is_synchronous =
        driver.memory.find(transfer.to.address).is_some_and(|it| it.is_synchronous);
    let waits = match transfer.from {
        _ if is_captured => false,
        _ if is_synchronous && queue.is_none() => true,
        Source::Memory(from) if from.pageable && !to_host && bytes <= MOST_STAGED_BYTES => {
            transfer.stage();
            false
        }
        Source::Memory(from) if from.pageable || transfer.to.pageable => true,
        Source::Memory(from) if driver.is_on_host(&from) => to_host || queue.is_none(),
        _ => to_host && queue.is_none(),
    };
    let context = driver.streams[stream].context;
    if queue.is_none() && matches!(transfer.from, Source::Staged(_)) {
        // It waits for earlier work, and may return before its own data has arrived.
        let earlier = driver.enqueue_marker(stream, Vec::new())?;
        wait_for(driver, context, &[earlier])?;
    }
    let peers = if queue.is_none() { peer_streams(driver, &transfer, context) } else { Vec::new() };
    for &peer in &peers {
        let earlier = driver.enqueue_marker(peer, Vec::new())?;
        driver.enqueue_marker(stream, vec![earlier])?;
    }
    let end = driver.submit(stream, Work::Transfer(transfer))?;
    for peer in peers {
        driver.enqueue_marker(peer, end.iter().cloned().collect())?;
    }
    if waits { wait_for(driver, context, end.as_slice()) } else { Ok(()) }
}

fn copy(driver: &mut Locked, to: Side, from: Side, bytes: usize, queue: Queue) -> Result {
    let (to, from) = (rows(driver, to, bytes, 1), Source::Memory(rows(driver, from, bytes, 1)));
    submit(driver, Transfer { to, from, width: bytes, height: 1, depth: 1 }, queue)
}

/// The copy of a box of up to three dimensions.
pub(super) fn box_copy(driver: &Driver, it: &CUDA_MEMCPY3D) -> Result<Transfer> {
    let (width, height, depth) = (it.WidthInBytes, it.Height, it.Depth);
    let side = |memory_type, (host, mut device, array): (u64, u64, CUarray), place: [usize; 5]| {
        let [x, y, z, mut pitch, mut slice] = place;
        let fits =
            |start: usize, len, whole| start.checked_add(len).is_some_and(|end| end <= whole);
        if memory_type == CUmemorytype_enum_CU_MEMORYTYPE_ARRAY {
            let texels = driver.arrays.get(Id::new(array as u64))?.texels;
            let [_, rows, slices] = texels.size.map(|side| side as usize);
            (device, pitch, slice) = (texels.address, texels.pitch as usize, rows);
            valid(fits(x, width, pitch) && fits(y, height, rows) && fits(z, depth, slices))?;
        }
        let is_one_row = height <= 1 && depth <= 1;
        valid(is_one_row && (pitch == 0 || width <= pitch) || fits(x, width, pitch))?;
        valid(depth <= 1 || fits(y, height, slice))?;
        let offset = || z.checked_mul(slice)?.checked_add(y)?.checked_mul(pitch)?.checked_add(x);
        let from =
            |base: u64| offset().and_then(|it| base.checked_add(it as u64)).ok_or(INVALID_VALUE);
        let side = match memory_type {
            CUmemorytype_enum_CU_MEMORYTYPE_HOST => Any(from(host)?),
            CUmemorytype_enum_CU_MEMORYTYPE_DEVICE | CUmemorytype_enum_CU_MEMORYTYPE_ARRAY => {
                Known(from(device)?)
            }
            CUmemorytype_enum_CU_MEMORYTYPE_UNIFIED => Any(from(device)?),
            _ => return Err(INVALID_VALUE),
        };
        Ok(rows(driver, side, pitch, slice))
    };
    let from = side(
        it.srcMemoryType,
        (it.srcHost as u64, it.srcDevice, it.srcArray),
        [it.srcXInBytes, it.srcY, it.srcZ, it.srcPitch, it.srcHeight],
    )?;
    let to = side(
        it.dstMemoryType,
        (it.dstHost as u64, it.dstDevice, it.dstArray),
        [it.dstXInBytes, it.dstY, it.dstZ, it.dstPitch, it.dstHeight],
    )?;
    Ok(Transfer { to, from: Source::Memory(from), width, height, depth })
}

fn copy_box(driver: &mut Locked, request: CUDA_MEMCPY3D, queue: Queue) -> Result {
    box_copy(driver, &request).and_then(|transfer| submit(driver, transfer, queue))
}

/// A rectangle, as a box of one slice.
fn as_box(it: CUDA_MEMCPY2D) -> CUDA_MEMCPY3D {
    macro_rules! with_fields {
        ($($field:ident)*) => {
            CUDA_MEMCPY3D { $($field: it.$field,)* Depth: 1, ..Default::default() }
        };
    }
    with_fields!(
        srcXInBytes srcY srcMemoryType srcHost srcDevice srcArray srcPitch
        dstXInBytes dstY dstMemoryType dstHost dstDevice dstArray dstPitch WidthInBytes Height
    )
}

pub(super) fn fill_of(
    to: u64,
    pitch: usize,
    element: &[u8],
    [count, height]: [usize; 2],
) -> Result<Transfer> {
    valid(to.is_multiple_of(element.len() as u64))?;
    let width = count.checked_mul(element.len()).ok_or(INVALID_VALUE)?;
    valid(height <= 1 || width <= pitch && pitch.is_multiple_of(element.len()))?;
    let to = Rows { address: to, pitch, rows_per_slice: height, pageable: false };
    Ok(Transfer { to, from: Source::Pattern(element.into()), width, height, depth: 1 })
}

fn fill(driver: &mut Locked, to: u64, element: &[u8], count: usize, queue: Queue) -> Result {
    submit(driver, fill_of(to, 0, element, [count, 1])?, queue)
}

/// Writes each call in its two forms, without a stream and with one.
macro_rules! with_and_without_stream {
    ($($plain:ident, $queued:ident ($($arg:ident: $ty:ty),*) => $action:ident($($value:expr),*);)*) => {$(
        #[allow(unused_variables)]
        pub fn $plain(driver: &mut Locked, $($arg: $ty),*) -> Result {
            $action(driver, $($value,)* None)
        }

        #[allow(unused_variables)]
        pub fn $queued(driver: &mut Locked, $($arg: $ty,)* stream: Id<Stream>) -> Result {
            $action(driver, $($value,)* Some(stream))
        }
    )*};
}

with_and_without_stream! {
    cuMemcpy, cuMemcpyAsync(to: u64, from: u64, bytes: usize)
        => copy(Any(to), Any(from), bytes);
    cuMemcpyHtoD, cuMemcpyHtoDAsync(to: u64, from: *const c_void, bytes: usize)
        => copy(Known(to), Any(from as u64), bytes);
    cuMemcpyDtoH, cuMemcpyDtoHAsync(to: *mut c_void, from: u64, bytes: usize)
        => copy(Any(to as u64), Known(from), bytes);
    cuMemcpyDtoD, cuMemcpyDtoDAsync(to: u64, from: u64, bytes: usize)
        => copy(Known(to), Known(from), bytes);
    cuMemcpyPeer, cuMemcpyPeerAsync(to: u64, at: CUcontext, from: u64, of: CUcontext, bytes: usize)
        => copy(Known(to), Known(from), bytes);
    cuMemcpy2D, cuMemcpy2DAsync(request: In<CUDA_MEMCPY2D>)
        => copy_box(as_box(request.get()?));
    cuMemcpy3D, cuMemcpy3DAsync(request: In<CUDA_MEMCPY3D>)
        => copy_box(request.get()?);
    // Its structure differs only in having contexts where the other has reserved fields.
    cuMemcpy3DPeer, cuMemcpy3DPeerAsync(request: In<CUDA_MEMCPY3D_PEER>)
        => copy_box(request.cast().get()?);
    cuMemsetD8, cuMemsetD8Async(to: u64, value: u8, count: usize)
        => fill(to, &[value], count);
    cuMemsetD16, cuMemsetD16Async(to: u64, value: u16, count: usize)
        => fill(to, &value.to_ne_bytes(), count);
    cuMemsetD32, cuMemsetD32Async(to: u64, value: u32, count: usize)
        => fill(to, &value.to_ne_bytes(), count);
    cuMemsetD2D8, cuMemsetD2D8Async(to: u64, pitch: usize, value: u8, count: usize, rows: usize)
        => submit(fill_of(to, pitch, &value.to_ne_bytes(), [count, rows])?);
    cuMemsetD2D16, cuMemsetD2D16Async(to: u64, pitch: usize, value: u16, count: usize, rows: usize)
        => submit(fill_of(to, pitch, &value.to_ne_bytes(), [count, rows])?);
    cuMemsetD2D32, cuMemsetD2D32Async(to: u64, pitch: usize, value: u32, count: usize, rows: usize)
        => submit(fill_of(to, pitch, &value.to_ne_bytes(), [count, rows])?);
}

pub use self::cuMemcpy2D as cuMemcpy2DUnaligned;

/// The attributes say when each source may be read. Stream order suits all but a source that
/// must be read during the call, for which the call waits.
pub fn cuMemcpyBatchAsync_v2(
    driver: &mut Locked,
    to: In<CUdeviceptr>,
    from: In<CUdeviceptr>,
    sizes: In<usize>,
    count: usize,
    attributes: In<CUmemcpyAttributes>,
    _: In<usize>,
    attribute_count: usize,
    stream: Id<Stream>,
) -> Result {
    let id = driver.stream_outside_capture(stream)?;
    valid(count > 0 && (1..=count).contains(&attribute_count) && !driver.is_legacy(id))?;
    for index in 0..count {
        copy(driver, Any(to.at(index)?), Any(from.at(index)?), sizes.at(index)?, Some(stream))?;
    }
    let during_call = CUmemcpySrcAccessOrder_enum_CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    if attributes.list(attribute_count)?.iter().any(|it| it.srcAccessOrder == during_call) {
        return cuStreamSynchronize(driver, stream);
    }
    Ok(())
}
