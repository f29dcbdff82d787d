//! The time limit and the abort, on a stand-in for NCCL whose other rank can be dead.

use super::api::{Api, Config, Handle, IN_PROGRESS, SUCCESS, Status};
use super::{Communicator, Group, Reduction, UniqueId};
use crate::sys::{CUdeviceptr, CUstream};
use crate::{Device, DeviceBuffer, ErrorKind, PinnedHostBuffer, Result, Stream, driver};
use std::ffi::{c_char, c_int};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

const SHORT: Duration = Duration::from_millis(400);
const REMOTE_ERROR: Status = 6;
const DESTROYED: u32 = 1;
const ABORTED: u32 = 2;

/// Its all-reduce holds the stream until `gate` opens, as NCCL's does until the others answer.
struct World {
    gate: &'static AtomicU32,
    status: AtomicI32,
    end: AtomicU32,
}

fn world(handle: Handle) -> &'static World {
    // SAFETY: each handle is a leaked world.
    unsafe { &*handle.0.cast() }
}

fn stand_in() -> &'static Api {
    type Address = CUdeviceptr;
    macro_rules! answer {
        ($answer:expr, ($($ty:ty),*) -> $result:ty) => {{
            extern "C" fn answer($(_: $ty),*) -> $result {
                $answer
            }
            answer
        }};
    }
    unsafe extern "C" fn join(
        out: *mut Handle,
        _: c_int,
        id: UniqueId,
        _: c_int,
        _: *mut Config,
    ) -> Status {
        let address = bytemuck::pod_read_unaligned(&id.to_bytes()[..8]);
        // SAFETY: the caller gives a place for the handle.
        unsafe { out.write(Handle(std::ptr::with_exposed_provenance_mut(address))) };
        IN_PROGRESS
    }
    unsafe extern "C" fn progress(handle: Handle, out: *mut Status) -> Status {
        // SAFETY: the caller gives a place for the status.
        unsafe { out.write(world(handle).status.load(SeqCst)) };
        SUCCESS
    }
    extern "C" fn end<const HOW: u32>(handle: Handle) -> Status {
        world(handle).end.fetch_add(HOW, SeqCst);
        world(handle).gate.store(1, SeqCst);
        SUCCESS
    }
    unsafe extern "C" fn all_reduce(
        _: Address,
        _: Address,
        _: usize,
        _: c_int,
        _: c_int,
        handle: Handle,
        stream: CUstream,
    ) -> Status {
        let gate = world(handle).gate.as_ptr().addr() as Address;
        // SAFETY: the gate is pinned, and never freed.
        unsafe { (driver::table().unwrap().cuStreamWaitValue32)(stream, gate, 1, 0) as Status }
    }
    Box::leak(Box::new(Api {
        join,
        progress,
        all_reduce,
        destroy: end::<DESTROYED>,
        abort: end::<ABORTED>,
        version: answer!(SUCCESS, (*mut c_int) -> Status),
        status_text: answer!(c"remote process exited".as_ptr(), (Status) -> *const c_char),
        last_error: answer!(c"".as_ptr(), (Handle) -> *const c_char),
        unique_id: answer!(SUCCESS, (*mut UniqueId) -> Status),
        finalize: answer!(IN_PROGRESS, (Handle) -> Status),
        group_start: answer!(SUCCESS, () -> Status),
        group_end: answer!(IN_PROGRESS, () -> Status),
        reduce_scatter: answer!(SUCCESS, (Address, Address, usize, c_int, c_int, Handle, CUstream) -> Status),
        broadcast: answer!(SUCCESS, (Address, Address, usize, c_int, c_int, Handle, CUstream) -> Status),
        all_gather: answer!(SUCCESS, (Address, Address, usize, c_int, Handle, CUstream) -> Status),
        send: answer!(SUCCESS, (Address, usize, c_int, c_int, Handle, CUstream) -> Status),
        receive: answer!(SUCCESS, (Address, usize, c_int, c_int, Handle, CUstream) -> Status),
    }))
}

struct Rank {
    world: &'static World,
    stream: Arc<Stream>,
    data: DeviceBuffer<f32>,
}

impl Rank {
    fn new() -> Self {
        let stream = Device::new(0).unwrap().new_stream().unwrap();
        let gate = Box::leak(Box::new(PinnedHostBuffer::zeroed(stream.device(), 1).unwrap()));
        // SAFETY: the gate is never freed, and the host touches it only through this.
        let gate = unsafe { AtomicU32::from_ptr(gate.as_mut_ptr()) };
        let world = Box::leak(Box::new(World { gate, status: SUCCESS.into(), end: 0.into() }));
        Self { world, data: DeviceBuffer::zeroed(&stream, 4).unwrap(), stream }
    }

    fn join(&self, time_limit: Duration) -> Result<Communicator> {
        let mut id = [0; UniqueId::BYTES];
        id[..8].copy_from_slice(&std::ptr::from_ref(self.world).expose_provenance().to_ne_bytes());
        let id = UniqueId::from_bytes(&id)?;
        Communicator::join_through(stand_in(), self.stream.device(), &id, (0, 2), time_limit)
    }

    fn all_reduce(&mut self, communicator: &mut Communicator) -> Result<()> {
        communicator.all_reduce(&self.stream, &mut self.data, Reduction::Sum)
    }

    fn enqueue(&mut self, communicator: &mut Communicator) {
        let mut group = Group::new();
        communicator
            .enqueue(&self.stream, group.all_reduce(&mut self.data, Reduction::Sum))
            .unwrap();
    }

    fn await_end(&self) -> u32 {
        while self.world.end.load(SeqCst) == 0 {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.world.end.load(SeqCst)
    }
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
fn joining_without_the_others_ends_at_the_time_limit() {
    let rank = Rank::new();
    rank.world.status.store(IN_PROGRESS, SeqCst);
    assert_fails(rank.join(SHORT), ErrorKind::Communication, "time limit of 400ms");
    assert_eq!(rank.await_end(), ABORTED);
}

#[test]
fn a_held_operation_fails_at_the_time_limit_and_so_does_every_later_one() {
    let mut rank = Rank::new();
    let mut communicator = rank.join(SHORT).unwrap();
    for _ in 0..2 {
        assert_fails(rank.all_reduce(&mut communicator), ErrorKind::Communication, "time limit");
    }
    drop(communicator);
    assert_eq!(rank.data.to_vec(&rank.stream).unwrap(), [0.0; 4]);
    assert_eq!(rank.await_end(), ABORTED);
}

#[test]
fn a_held_operation_that_nobody_waits_for_is_aborted_too() {
    let mut rank = Rank::new();
    let mut communicator = rank.join(SHORT).unwrap();
    rank.enqueue(&mut communicator);
    rank.stream.synchronize().unwrap();
    assert_fails(communicator.synchronize(), ErrorKind::Communication, "time limit");
}

#[test]
fn a_held_operation_fails_when_nccl_reports_a_dead_rank() {
    let mut rank = Rank::new();
    let mut communicator = rank.join(Duration::MAX).unwrap();
    rank.enqueue(&mut communicator);
    rank.world.status.store(REMOTE_ERROR, SeqCst);
    assert_fails(communicator.synchronize(), ErrorKind::Communication, "remote process exited");
}

#[test]
fn another_thread_aborts_a_held_operation() {
    let mut rank = Rank::new();
    let mut communicator = rank.join(Duration::MAX).unwrap();
    rank.enqueue(&mut communicator);
    let handle = communicator.abort_handle();
    std::thread::spawn(move || handle.abort());
    assert_fails(communicator.synchronize(), ErrorKind::Communication, "aborted");
}

#[test]
fn time_behind_held_work_does_not_count_towards_the_limit() {
    let mut rank = Rank::new();
    rank.world.gate.store(1, SeqCst);
    let mut communicator = rank.join(SHORT).unwrap();
    rank.stream.enqueue_host(|| std::thread::sleep(2 * SHORT)).unwrap();
    rank.all_reduce(&mut communicator).unwrap();
}

#[test]
fn a_drop_lets_a_held_operation_finish() {
    let mut rank = Rank::new();
    let mut communicator = rank.join(Duration::MAX).unwrap();
    rank.enqueue(&mut communicator);
    drop(communicator);
    std::thread::sleep(SHORT);
    assert_eq!(rank.world.end.load(SeqCst), 0);
    rank.world.gate.store(1, SeqCst);
    assert_eq!(rank.await_end(), DESTROYED);
}

#[test]
fn bad_arguments_are_named_and_leave_the_communicator_working() {
    let mut rank = Rank::new();
    rank.world.gate.store(1, SeqCst);
    let (mut world, stream) = (rank.join(Duration::MAX).unwrap(), rank.stream.clone());
    let mut short = DeviceBuffer::<i16>::zeroed(&stream, 4).unwrap();
    let (part, whole) = rank.data.split_at_mut(1);
    let bad = ErrorKind::InvalidArgument;
    assert_fails(world.all_reduce(&stream, &mut short, Reduction::Max), bad, "reduce int16");
    assert_fails(
        world.all_gather(&stream, part, whole),
        bad,
        "3 elements are not 2 ranks' parts of 1",
    );
    assert_fails(world.reduce_scatter(&stream, whole, part, Reduction::Sum), bad, "3 elements");
    assert_fails(world.send(&stream, part, 2), bad, "no rank 2 among 2");
    let captured = crate::Graph::capture(stream.device(), |on| world.broadcast(on, part, 0));
    assert_fails(captured.map(drop), ErrorKind::Capture, "time limit");
    rank.all_reduce(&mut world).unwrap();
}
