//! Sharing memory and events between processes. Each process checks only its own accesses.

use super::*;
use shared_pages::Ticket;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

pub(super) const DESCRIPTOR: CUmemAllocationHandleType =
    CUmemAllocationHandleType_enum_CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

type Handle = [c_char; CU_IPC_HANDLE_SIZE as usize];

fn encode(ticket: Ticket) -> Handle {
    let mut bytes = ticket.into_iter().flat_map(u64::to_ne_bytes);
    std::array::from_fn(|_| bytes.next().unwrap_or(0) as c_char)
}

fn decode(handle: Handle) -> Ticket {
    std::array::from_fn(|word| {
        u64::from_ne_bytes(std::array::from_fn(|i| handle[8 * word + i] as u8))
    })
}

/// Lets other processes open the allocation that holds an address, if it is of a wanted kind.
pub(super) fn share(
    driver: &mut Locked,
    address: CUdeviceptr,
    wanted: fn(&Driver, &Kind) -> bool,
) -> Result<Handle> {
    let context = driver.memory.find_live(address).ok_or(INVALID_VALUE)?.context;
    // Sharing moves the contents, so wait for a moment when nothing is changing them. An upload that
    // has returned is as good as done on a GPU, and programs rely on another process finding it so.
    wait_until(driver, |driver| !driver.is_moving_data(context) && !driver.is_uploading(context));
    let allocation = driver.memory.find_live(address).filter(|it| wanted(driver, &it.kind));
    let start = allocation.ok_or(INVALID_VALUE)?.start;
    let allocation = driver.memory.get_mut(start).ok_or(INVALID_VALUE)?;
    let ticket = allocation.storage.as_ref().ok_or(INVALID_VALUE)?.share()?;
    // Another process's writes go unseen.
    allocation.written = None;
    let range = allocation.range();
    driver.memory.bounds.forget(range);
    Ok(encode(ticket))
}

/// Maps what another process has shared.
pub(super) fn open(
    driver: &mut Driver,
    handle: Handle,
    kind: Kind,
    owner: (Id<Context>, CUdevice),
) -> Result<CUdeviceptr> {
    let (storage, bytes) = Storage::open(decode(handle))?;
    let start = storage.address();
    let (range, storage) = (start..start + bytes as u64, Some(Arc::new(storage)));
    driver.memory.insert(Allocation::new(kind, range, storage, owner));
    Ok(start)
}

/// Whether memory with these types of handle can be exported. Only descriptors exist here.
pub(super) fn is_shareable(kinds: CUmemAllocationHandleType) -> Result<bool> {
    match kinds {
        CUmemAllocationHandleType_enum_CU_MEM_HANDLE_TYPE_NONE => Ok(false),
        DESCRIPTOR if shared_pages::SUPPORTED => Ok(true),
        _ => Err(NOT_SUPPORTED),
    }
}

pub fn cuIpcGetMemHandle(
    driver: &mut Locked,
    handle: Out<CUipcMemHandle>,
    address: CUdeviceptr,
) -> Result {
    driver.current()?;
    handle.set(CUipcMemHandle { reserved: share(driver, address, |_, it| *it == Kind::Device)? })
}

pub fn cuIpcOpenMemHandle(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    handle: CUipcMemHandle,
    flags: c_uint,
) -> Result {
    let owner = (driver.current()?, driver.current_mut()?.device);
    valid(flags <= CUipcMem_flags_enum_CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)?;
    address.set_with(|| open(driver, handle.reserved, Kind::Imported { pooled: false }, owner))
}

pub fn cuIpcCloseMemHandle(driver: &mut Locked, start: CUdeviceptr) -> Result {
    valid(start != 0)?;
    free_now(driver, start, |kind| *kind == Kind::Imported { pooled: false }, "cuIpcCloseMemHandle")
}

/// Two counters that processes share: an event's recordings, and the latest that has been reached.
#[derive(Clone)]
pub struct SharedEvent(Arc<Storage>);

impl SharedEvent {
    const BYTES: usize = size_of::<[AtomicU64; 2]>();

    pub(super) fn new() -> Result<Self> {
        let storage = Storage::new(Self::BYTES)?;
        storage.share().map(|_| Self(Arc::new(storage)))
    }

    fn counters(&self) -> &[AtomicU64; 2] {
        // SAFETY: the storage starts on a page, has this size, and is only used as these atomics.
        unsafe { &*(self.0.address() as *const _) }
    }

    pub(super) fn is_complete(&self) -> bool {
        let [recorded, reached] = self.counters();
        recorded.load(SeqCst) <= reached.load(SeqCst)
    }

    pub(super) fn record(self, driver: &mut Driver, stream: Id<Stream>) -> Result {
        driver.stream_outside_capture(stream)?;
        let number = self.counters()[0].fetch_add(1, SeqCst) + 1;
        let call = Box::new(move |_| _ = self.counters()[1].fetch_max(number, SeqCst));
        driver
            .submit(stream, Work::Host(HostFunction::Closure { call, runs_after_errors: true }))
            .map(drop)
    }

    /// A function that blocks until the latest recording is reached, or the context is lost.
    pub(super) fn waiter(&self, context: &Context) -> impl Fn() + use<> {
        let (event, lost) = (self.clone(), context.cancelled.clone());
        let number = self.counters()[0].load(SeqCst);
        move || {
            while event.counters()[1].load(SeqCst) < number && !lost.load(SeqCst) {
                std::thread::sleep(std::time::Duration::from_micros(200));
            }
        }
    }

    pub(super) fn hold_back(&self, driver: &mut Driver, stream: Id<Stream>) -> Result {
        driver.stream_outside_capture(stream)?;
        let wait = self.waiter(&driver.contexts[driver.streams[stream].context]);
        let function =
            HostFunction::Closure { call: Box::new(move |_| wait()), runs_after_errors: false };
        driver.submit(stream, Work::Host(function)).map(drop)
    }
}

pub fn cuIpcGetEventHandle(
    driver: &mut Locked,
    handle: Out<CUipcEventHandle>,
    id: Id<Event>,
) -> Result {
    let shared = usable_event(driver, id)?.shared.as_ref().ok_or(INVALID_HANDLE)?;
    handle.set(CUipcEventHandle { reserved: encode(shared.0.share()?) })
}

pub fn cuIpcOpenEventHandle(
    driver: &mut Locked,
    event: Out<CUevent>,
    handle: CUipcEventHandle,
) -> Result {
    let context = driver.current()?;
    let (storage, bytes) = Storage::open(decode(handle.reserved))?;
    valid(bytes == SharedEvent::BYTES)?;
    let (flags, shared) = (INTERPROCESS | UNTIMED, Some(SharedEvent(Arc::new(storage))));
    event.set_with(|| {
        Ok(driver.events.add(Event { context, flags, recording: Recording::Never, shared }).raw())
    })
}
