//! The runtime's `sync` module, over loom.

pub use loom::sync::atomic;
pub use loom::thread::yield_now;

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

/// The cores have statics, so one model runs at a time.
static ONE_MODEL: std::sync::Mutex<()> = std::sync::Mutex::new(());
static RUN: AtomicU64 = AtomicU64::new(0);

/// Runs `program` in every interleaving with up to this many preemptions.
pub fn check(preemptions: usize, program: impl Fn() + Send + Sync + 'static) {
    let _alone = ONE_MODEL.lock();
    let (mut builder, first) = (loom::model::Builder::new(), RUN.load(Relaxed));
    builder.preemption_bound.get_or_insert(preemptions);
    builder.check(move || {
        RUN.fetch_add(1, Relaxed);
        IS_ENDING.store(false, Relaxed);
        SLEEPING_PLACES.lock().unwrap().clear();
        program();
    });
    println!("{} interleavings", RUN.load(Relaxed) - first);
}

/// Runs the threads at once.
pub fn race<T: Send + Sync + 'static>(shared: T, threads: &[fn(&T)]) -> T {
    let shared = Arc::new(shared);
    let spawn = |&body: &fn(&T)| {
        let shared = shared.clone();
        loom::thread::spawn(move || body(&shared))
    };
    let others: Vec<_> = threads[1..].iter().map(spawn).collect();
    threads[0](&shared);
    others.into_iter().for_each(|thread| thread.join().unwrap());
    Arc::into_inner(shared).unwrap()
}

/// One of loom's objects, which last for one run, in a place that may outlive that.
struct PerRun<T>(std::sync::Mutex<Option<(u64, Arc<T>)>>);

impl<T: Default> PerRun<T> {
    const fn new() -> Self {
        Self(std::sync::Mutex::new(None))
    }

    fn shared(&self) -> Arc<T> {
        let (mut slot, run) = (self.0.lock().unwrap(), RUN.load(Relaxed));
        slot.take_if(|(made_in, _)| *made_in != run);
        slot.get_or_insert_with(|| (run, Arc::default())).1.clone()
    }

    fn get(&self) -> &T {
        // SAFETY: `self` keeps it until a later run, and no borrow outlives its run.
        unsafe { &*Arc::as_ptr(&self.shared()) }
    }
}

type Lock = loom::sync::Mutex<()>;
pub type BriefMutex<T> = Mutex<T>;

pub struct Mutex<T>(PerRun<Lock>, UnsafeCell<T>);

// SAFETY: the lock guards the value.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(PerRun::new(), UnsafeCell::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard(self, self.0.get().lock().unwrap())
    }

    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        self.0.get().try_lock().ok().map(|held| MutexGuard(self, held))
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.1.get_mut()
    }
}

pub struct MutexGuard<'a, T>(&'a Mutex<T>, loom::sync::MutexGuard<'a, ()>);

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { &*self.0.1.get() }
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held.
        unsafe { &mut *self.0.1.get() }
    }
}

pub fn unpoison<T>(guard: T) -> T {
    guard
}

type Place = (Arc<Lock>, Arc<loom::sync::Condvar>);

static IS_ENDING: AtomicBool = AtomicBool::new(false);
static SLEEPING_PLACES: std::sync::Mutex<Vec<Place>> = std::sync::Mutex::new(Vec::new());

/// What a helper thread unwinds with when it would sleep for good.
pub struct Ended;

/// Helper threads never return, and loom would take that for a deadlock.
pub fn end_sleepers() {
    IS_ENDING.store(true, Relaxed);
    let places = std::mem::take(&mut *SLEEPING_PLACES.lock().unwrap());
    for (lock, condvar) in places {
        drop(lock.lock());
        condvar.notify_all();
    }
}

static PAUSES: AtomicU64 = AtomicU64::new(0);

/// Runs must repeat exactly, so time stands still except that every timed wait takes a second.
pub fn now() -> Instant {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    *START + Duration::from_secs(PAUSES.load(Relaxed))
}

pub struct Condvar(PerRun<loom::sync::Condvar>);

impl Condvar {
    pub const fn new() -> Self {
        Self(PerRun::new())
    }

    pub fn notify_one(&self) {
        self.0.get().notify_one();
    }

    pub fn notify_all(&self) {
        self.0.get().notify_all();
    }

    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut waits: impl FnMut(&mut T) -> bool,
    ) -> MutexGuard<'a, T> {
        while waits(&mut guard) {
            if IS_ENDING.load(Relaxed) {
                drop(guard);
                std::panic::resume_unwind(Box::new(Ended));
            }
            let mut places = SLEEPING_PLACES.lock().unwrap();
            if !places.iter().any(|(_, known)| Arc::ptr_eq(known, &self.0.shared())) {
                places.push((guard.0.0.shared(), self.0.shared()));
            }
            drop(places);
            guard.1 = self.0.get().wait(guard.1).unwrap();
        }
        guard
    }

    pub fn wait_timeout<'a, T>(&self, guard: MutexGuard<'a, T>, _: Duration) -> MutexGuard<'a, T> {
        let mutex = guard.0;
        drop(guard);
        PAUSES.fetch_add(1, Relaxed);
        yield_now();
        mutex.lock()
    }
}

/// A `Cell` for each of loom's threads, which all run on one of the system's.
pub struct Local<T: 'static>(pub &'static loom::thread::LocalKey<std::cell::Cell<T>>);

impl<T: Copy> Local<T> {
    pub fn get(&self) -> T {
        self.0.with(|cell| cell.get())
    }

    pub fn set(&self, value: T) {
        self.0.with(|cell| cell.set(value));
    }
}

macro_rules! thread_local {
    ($(#[$doc:meta])* static $name:ident: Cell<$value:ty> = const { $first:expr };) => {
        static $name: crate::sync::Local<$value> = {
    loom::thread_local!(static KEY: Cell<$value> = $first);
            crate::sync::Local(&KEY)
        };
    };
}
