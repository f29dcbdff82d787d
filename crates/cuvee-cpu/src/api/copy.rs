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

fn rows(driver: &Driver, side: Side, pitch: usize) -> Rows {
    match side {
        Known(address) => Rows { address, pitch, pageable: false },
        Any(address) => Rows { address, pitch, pageable: driver.memory.find(address).is_none() },
    }
}

fn submit(driver: &mut Locked, mut transfer: Transfer, queue: Queue) -> Result {
    let stream = driver.stream(queue.unwrap_or(Id::NULL))?;
    let bytes = transfer.width.checked_mul(transfer.height).ok_or(INVALID_VALUE)?;
    if bytes == 0 {
        return Ok(());
    }
    transfer.validate(driver)?;
    let is_captured = driver.capture_of(stream)?.is_some();
    let is_on_host = |side: Rows| {
        side.pageable || driver.memory.find(side.address).is_some_and(Allocation::is_page_locked)
    };
    let to_host = is_on_host(transfer.to);
    let waits = match transfer.from {
        _ if is_captured => false,
        Source::Memory(from) if from.pageable && !to_host && bytes <= MOST_STAGED_BYTES => {
            transfer.stage();
            false
        }
        Source::Memory(from) if from.pageable || transfer.to.pageable => true,
        Source::Memory(from) if is_on_host(from) => to_host || queue.is_none(),
        _ => to_host && queue.is_none(),
    };
    let context = driver.streams[stream].context;
    if queue.is_none() && matches!(transfer.from, Source::Staged(_)) {
        // It waits for earlier work, and may return before its own data has arrived.
        let earlier = driver.enqueue_marker(stream, Vec::new())?;
        wait_for(driver, context, &[earlier])?;
    }
    let end = driver.submit(stream, Work::Transfer(transfer))?;
    if waits { wait_for(driver, context, end.as_slice()) } else { Ok(()) }
}

fn copy(driver: &mut Locked, to: Side, from: Side, bytes: usize, queue: Queue) -> Result {
    let (to, from) = (rows(driver, to, 0), Source::Memory(rows(driver, from, 0)));
    submit(driver, Transfer { to, from, width: bytes, height: 1 }, queue)
}

fn copy_rows(driver: &mut Locked, request: In<CUDA_MEMCPY2D>, queue: Queue) -> Result {
    let it = request.get()?;
    let (width, height) = (it.WidthInBytes, it.Height);
    let side = |memory_type, host: u64, device: u64, [x, y, pitch]: [usize; 3]| {
        valid(height <= 1 || x.checked_add(width).is_some_and(|end| end <= pitch))?;
        let offset = y.checked_mul(pitch).and_then(|row| row.checked_add(x));
        let from =
            |base: u64| offset.and_then(|it| base.checked_add(it as u64)).ok_or(INVALID_VALUE);
        let side = match memory_type {
            CUmemorytype_enum_CU_MEMORYTYPE_HOST => Any(from(host)?),
            CUmemorytype_enum_CU_MEMORYTYPE_DEVICE => Known(from(device)?),
            CUmemorytype_enum_CU_MEMORYTYPE_UNIFIED => Any(from(device)?),
            _ => return Err(INVALID_VALUE),
        };
        Ok(rows(driver, side, pitch))
    };
    let from = side(
        it.srcMemoryType,
        it.srcHost as u64,
        it.srcDevice,
        [it.srcXInBytes, it.srcY, it.srcPitch],
    )?;
    let to = side(
        it.dstMemoryType,
        it.dstHost as u64,
        it.dstDevice,
        [it.dstXInBytes, it.dstY, it.dstPitch],
    )?;
    submit(driver, Transfer { to, from: Source::Memory(from), width, height }, queue)
}

fn fill(driver: &mut Locked, to: u64, element: &[u8], count: usize, queue: Queue) -> Result {
    fill_rows(driver, to, 0, element, [count, 1], queue)
}

fn fill_rows(
    driver: &mut Locked,
    to: u64,
    pitch: usize,
    element: &[u8],
    [count, height]: [usize; 2],
    queue: Queue,
) -> Result {
    valid(to.is_multiple_of(element.len() as u64))?;
    let width = count.checked_mul(element.len()).ok_or(INVALID_VALUE)?;
    valid(height <= 1 || width <= pitch && pitch.is_multiple_of(element.len()))?;
    let (to, from) = (rows(driver, Known(to), pitch), Source::Pattern(element.into()));
    submit(driver, Transfer { to, from, width, height }, queue)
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
        => copy_rows(request);
    cuMemsetD8, cuMemsetD8Async(to: u64, value: u8, count: usize)
        => fill(to, &[value], count);
    cuMemsetD16, cuMemsetD16Async(to: u64, value: u16, count: usize)
        => fill(to, &value.to_ne_bytes(), count);
    cuMemsetD32, cuMemsetD32Async(to: u64, value: u32, count: usize)
        => fill(to, &value.to_ne_bytes(), count);
    cuMemsetD2D8, cuMemsetD2D8Async(to: u64, pitch: usize, value: u8, count: usize, rows: usize)
        => fill_rows(to, pitch, &value.to_ne_bytes(), [count, rows]);
    cuMemsetD2D16, cuMemsetD2D16Async(to: u64, pitch: usize, value: u16, count: usize, rows: usize)
        => fill_rows(to, pitch, &value.to_ne_bytes(), [count, rows]);
    cuMemsetD2D32, cuMemsetD2D32Async(to: u64, pitch: usize, value: u32, count: usize, rows: usize)
        => fill_rows(to, pitch, &value.to_ne_bytes(), [count, rows]);
}
