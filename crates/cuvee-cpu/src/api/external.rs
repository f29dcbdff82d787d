//! Memory and semaphores of other APIs. Here both are plain files: memory is a file's bytes, and a
//! semaphore is the number in its first eight.

use super::*;
use shared_pages::SharedPages;
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

pub struct ExternalMemory {
    file: File,
    bytes: u64,
}

#[derive(Clone)]
pub struct ExternalSemaphore {
    counter: Arc<Storage>,
    is_timeline: bool,
}

impl ExternalSemaphore {
    fn counter(&self) -> &AtomicU64 {
        // SAFETY: the storage starts on a page, is this long, and is only used as this atomic.
        unsafe { &*(self.counter.address() as *const _) }
    }

    /// Whether a wait for `value` is over. A binary semaphore's wait takes its signal.
    fn try_wait(&self, value: u64) -> bool {
        match self.is_timeline {
            true => self.counter().load(SeqCst) >= value,
            false => self.counter().swap(0, SeqCst) != 0,
        }
    }
}

/// Makes something of a copy of a file of at least `bytes`. The descriptor is closed only if that
/// succeeds, since it otherwise stays the program's.
#[cfg(unix)]
fn take_over<T>(
    descriptor: c_int,
    bytes: u64,
    import: impl FnOnce(File) -> Result<T>,
) -> Result<T> {
    use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};
    valid(descriptor >= 0)?;
    let system = |error| OPERATING_SYSTEM.because(error);
    // SAFETY: the entry point's caller vouches that the descriptor is open.
    let copy = unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned();
    let file = File::from(copy.map_err(system)?);
    let too_short = format!("the CPU device imports a file of {bytes} bytes or more");
    require(file.metadata().map_err(system)?.len() >= bytes, INVALID_VALUE.because(too_short))?;
    // SAFETY: a successful import passes the descriptor to the driver.
    import(file).inspect(|_| drop(unsafe { OwnedFd::from_raw_fd(descriptor) }))
}

#[cfg(not(unix))]
fn take_over<T>(_: c_int, _: u64, _: impl FnOnce(File) -> Result<T>) -> Result<T> {
    Err(only_descriptors())
}

fn only_descriptors() -> Failure {
    NOT_SUPPORTED.because("the CPU device imports only file descriptors, on Linux")
}

pub fn cuImportExternalMemory(
    driver: &mut Locked,
    memory: Out<CUexternalMemory>,
    description: In<CUDA_EXTERNAL_MEMORY_HANDLE_DESC>,
) -> Result {
    driver.current()?;
    let CUDA_EXTERNAL_MEMORY_HANDLE_DESC { type_, handle, size: bytes, .. } = description.get()?;
    let opaque = CUexternalMemoryHandleType_enum_CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD;
    require(type_ == opaque, only_descriptors())?;
    valid(bytes > 0)?;
    let add = |file| Ok(driver.external_memory.add(ExternalMemory { file, bytes }).raw());
    // SAFETY: the type says which field is set.
    memory.set_with(|| take_over(unsafe { handle.fd }, bytes, add))
}

pub fn cuExternalMemoryGetMappedBuffer(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    memory: Id<ExternalMemory>,
    description: In<CUDA_EXTERNAL_MEMORY_BUFFER_DESC>,
) -> Result {
    let (context, part) = (driver.current()?, description.get()?);
    let ExternalMemory { file, bytes } = driver.external_memory.get(memory)?;
    valid(part.size > 0 && part.offset.saturating_add(part.size) <= *bytes)?;
    let file = file.try_clone().map_err(|error| OPERATING_SYSTEM.because(error))?;
    let storage = Storage::showing(SharedPages(file), *bytes as usize)?;
    let start = storage.address() + part.offset;
    address.set(start)?;
    let (range, storage) = (start..start + part.size, Some(Arc::new(storage)));
    let allocation = driver.describe_allocation(context, Kind::External, range, storage);
    driver.memory.insert(allocation);
    Ok(())
}

pub fn cuDestroyExternalMemory(driver: &mut Locked, memory: Id<ExternalMemory>) -> Result {
    driver.external_memory.remove(memory).map(drop).ok_or(INVALID_HANDLE)
}

pub fn cuImportExternalSemaphore(
    driver: &mut Locked,
    semaphore: Out<CUexternalSemaphore>,
    description: In<CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC>,
) -> Result {
    driver.current()?;
    let CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC { type_, handle, .. } = description.get()?;
    let is_timeline = match type_ {
        CUexternalSemaphoreHandleType_enum_CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD => false,
        CUexternalSemaphoreHandleType_enum_CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD => {
            true
        }
        _ => return Err(only_descriptors()),
    };
    let bytes = size_of::<AtomicU64>();
    let add = |file| {
        let counter = Arc::new(Storage::showing(SharedPages(file), bytes)?);
        Ok(driver.external_semaphores.add(ExternalSemaphore { counter, is_timeline }).raw())
    };
    // SAFETY: the type says which field is set.
    semaphore.set_with(|| take_over(unsafe { handle.fd }, bytes as u64, add))
}

pub fn cuDestroyExternalSemaphore(driver: &mut Locked, semaphore: Id<ExternalSemaphore>) -> Result {
    driver.external_semaphores.remove(semaphore).map(drop).ok_or(INVALID_HANDLE)
}

/// Queues `action` for each semaphore, with its value.
fn for_each_semaphore(
    driver: &mut Locked,
    (semaphores, values): (In<CUexternalSemaphore>, Vec<u64>),
    stream: Id<Stream>,
    action: impl Fn(&ExternalSemaphore, u64) + Clone + Send + Sync + 'static,
) -> Result {
    driver.stream_outside_capture(stream)?;
    for (handle, value) in semaphores.list(values.len())?.into_iter().zip(values) {
        let semaphore = driver.external_semaphores.get(Id::new(handle as u64))?.clone();
        let action = action.clone();
        let call = Box::new(move |_| action(&semaphore, value));
        driver
            .submit(stream, Work::Host(HostFunction::Closure { call, runs_after_errors: false }))?;
    }
    Ok(())
}

pub fn cuSignalExternalSemaphoresAsync(
    driver: &mut Locked,
    semaphores: In<CUexternalSemaphore>,
    signals: In<CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS>,
    count: c_uint,
    stream: Id<Stream>,
) -> Result {
    let values = signals.list(count as usize)?.iter().map(|it| it.params.fence.value).collect();
    for_each_semaphore(driver, (semaphores, values), stream, |semaphore, value| {
        semaphore.counter().fetch_max(if semaphore.is_timeline { value } else { 1 }, SeqCst);
    })
}

pub fn cuWaitExternalSemaphoresAsync(
    driver: &mut Locked,
    semaphores: In<CUexternalSemaphore>,
    waits: In<CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS>,
    count: c_uint,
    stream: Id<Stream>,
) -> Result {
    let values = waits.list(count as usize)?.iter().map(|it| it.params.fence.value).collect();
    let id = driver.stream(stream)?;
    let lost = driver.contexts[driver.streams[id].context].cancelled.clone();
    for_each_semaphore(driver, (semaphores, values), stream, move |semaphore, value| {
        while !semaphore.try_wait(value) && !lost.load(SeqCst) {
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
    })
}
