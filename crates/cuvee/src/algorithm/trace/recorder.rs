//! The call that this thread is tracing, which closures reach without being handed it.

use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};

use super::limits::MOST_BUFFERS;
use super::{BufferLayout, BufferUse, ChainTrace, Hole, Role, Routine};
use crate::DeviceSlice;
use crate::algorithm::leaves;
use crate::algorithm::{Symbolic, Traceable, Val};
use crate::kernel::raw::{Id, Refusal, Target, Type, build};
use crate::memory::Retained;

thread_local! {
    /// The innermost call that is running its closures. It is empty by the time the thread ends,
    /// and having no destructor lets other thread-locals run algorithms in theirs.
    static ACTIVE: RefCell<ManuallyDrop<Option<Box<TracedCall>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
    /// A used recording, kept for its allocations.
    static SPARE: Cell<Option<Box<TracedCall>>> = const { Cell::new(None) };
}

/// A trace, and what its kernel is given beside it.
#[derive(Default)]
pub(crate) struct TracedCall {
    pub trace: ChainTrace,
    pub host_words: Vec<u32>,
    /// The address and the length of each buffer.
    pub extents: Vec<[u64; 2]>,
    /// The buffers that closures read, by their numbers. A closure can drop one before the launch.
    pub captured: Vec<(u32, Retained)>,
    /// Whether the sources that are being traced run from their ends.
    pub is_reversed: bool,
    /// The index that they are read at, unless it is the position of the item.
    pub index: Option<Val<usize>>,
    /// The role of the routine that is open, and its first instruction.
    open: Option<(Role, Id)>,
}

impl TracedCall {
    /// Gives the kernel a buffer of `T`s, and tells its number. The caller declares its use.
    pub fn bind<T: Traceable, E>(&mut self, usage: BufferUse, slice: &DeviceSlice<E>) -> u32 {
        self.trace.buffers.push(BufferLayout::new::<T>(usage, slice.address()));
        self.extents.push([slice.address(), slice.len() as u64]);
        self.extents.len() as u32 - 1
    }

    /// The same for a buffer that is only read, and need not outlive this call. However often a
    /// closure names it, it is bound once.
    pub fn capture<T: Traceable, E>(&mut self, usage: BufferUse, slice: &DeviceSlice<E>) -> u32 {
        let is_same = |(number, hold): &&(u32, Retained)| {
            let known = BufferLayout { is_searched: false, ..self.trace.buffers[*number as usize] };
            hold.is_of(slice) && known == BufferLayout::new::<T>(usage, slice.address())
        };
        if let Some(&(number, _)) = self.captured.iter().take(MOST_BUFFERS).find(is_same) {
            return number;
        }
        let number = self.bind::<T, E>(usage, slice);
        self.captured.push((number, slice.retain()));
        number
    }
}

/// Gives access to what this thread is tracing.
#[track_caller]
#[inline]
pub(crate) fn record<R>(write: impl FnOnce(&mut TracedCall) -> R) -> R {
    // Of the ways to reach a thread-local, only this one is inlined.
    let result = ACTIVE.try_with(|active| active.borrow_mut().as_deref_mut().map(write));
    result.ok().flatten().expect("a buffer can be captured only by the closure of an algorithm")
}

/// Starts a routine, and gives its inputs. The values of earlier ones can no longer be used.
pub(crate) fn open<I: Symbolic>(role: Role) -> I {
    let first = build::start_afresh();
    record(|recording| recording.open = Some((role, first)));
    inputs()
}

/// The inputs of the routine that is being recorded.
pub(crate) fn inputs<I: Symbolic>() -> I {
    let mut numbers = 0..;
    I::from_leaves(&mut |ty| Hole::Input(numbers.next().unwrap_or(0)).leave(ty, &[]))
}

/// Makes what has been recorded since `start` a routine of its own, in the midst of the open one.
/// Its role is made from a number that no other has, which this also gives.
#[track_caller]
pub(crate) fn nest_since(start: Id, role: fn(u32) -> Role, results: impl Symbolic) -> u32 {
    let end = Hole::Return.leave(Type::Bool, &leaves(results)).id();
    record(|recording| {
        let routines = &mut recording.trace.routines;
        let number = routines.len() as u32;
        routines.push(Routine { role: role(number), body: start..end, is_nested: true });
        number
    })
}

/// Ends the routine that is open.
#[track_caller]
pub(crate) fn close(results: impl Symbolic) {
    let end = Hole::Return.leave(Type::Bool, &leaves(results)).id();
    record(|recording| {
        let (role, first) = recording.open.take().expect("a routine is open");
        recording.trace.routines.push(Routine { role, body: first..end, is_nested: false });
    });
}

#[track_caller]
pub(crate) fn routine<I: Symbolic, O: Symbolic>(role: Role, body: impl FnOnce(I) -> O) {
    close(body(open(role)));
}

/// While it is active, this thread's closures go into its recording. Tracers nest.
pub(crate) struct Tracer {
    session: build::Session,
    /// The recording that this one displaced, and once it has stopped its own.
    held: Option<Box<TracedCall>>,
    is_active: bool,
}

impl Tracer {
    /// Starts with the chain's routine open.
    pub fn start() -> Self {
        // The closures are inlined into kernels for any target.
        let session = build::Session::start("", Target::default());
        build::pass_host_values(0);
        let mut recording = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        recording.trace.routines.clear();
        recording.trace.buffers.clear();
        recording.extents.clear();
        (recording.trace.fallible, recording.is_reversed) = (false, false);
        (recording.trace.is_keyed, recording.index) = (false, None);
        recording.open = Some((Role::Chain, build::position()));
        let held = ACTIVE.with_borrow_mut(|active| active.replace(recording));
        Self { session, held, is_active: true }
    }

    /// Ends the tracing, and lends what it recorded.
    pub fn stop(&mut self) -> Result<&mut TracedCall, Refusal> {
        self.deactivate();
        let recording = self.held.as_deref_mut().expect("tracers end in the opposite order");
        let (closures, host_words) = self.session.stop()?;
        // The builder gets the last call's allocations in return.
        mem::swap(closures, &mut recording.trace.closures);
        mem::swap(host_words, &mut recording.host_words);
        Ok(recording)
    }

    fn deactivate(&mut self) {
        if mem::take(&mut self.is_active) {
            ACTIVE.with_borrow_mut(|active| mem::swap(&mut **active, &mut self.held));
        }
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        self.deactivate();
        if let Some(mut recording) = self.held.take() {
            recording.captured.clear();
            // A thread that is ending has no use for a spare.
            let _ = SPARE.try_with(|spare| spare.set(Some(recording)));
        }
    }
}
