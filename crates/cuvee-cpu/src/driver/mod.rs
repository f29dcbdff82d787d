//! The driver's objects, and the threads that run their work.
//!
//! One lock guards them all. Kernels, copies and host functions run outside it.

mod advice;
mod allocation;
mod allocator;
mod array;
mod capture;
mod code;
mod conditional;
mod context;
mod device;
mod finding;
pub mod fork;
mod graph;
mod kernel;
mod memory;
mod pool;
mod printed;
mod races;
mod registry;
mod runnable;
pub mod shared_pages;
mod storage;
mod stream;
pub mod thread;
mod transfer;
mod view;
mod wait;
mod work;
mod worker;

pub use advice::{Advice, Hints, Location};
pub use allocation::{Allocation, Kind, State};
pub use array::Array;
pub use capture::{Capture, Tail};
pub use code::{Code, Function, LaunchSettings, Library, Module};
pub use conditional::{Condition, Conditional};
pub use context::Context;
pub use device::Device;
pub use finding::warn;
pub use graph::{Attributes, Graph, Node, UserObject, UserReferences};
pub use kernel::{Launch, Shape, failure_of};
pub use pool::{Pool, Residence, Sharing};
pub use registry::{Id, Registry};
pub use runnable::Runnable;
pub use storage::Storage;
pub use stream::{Event, Mark, Recording, Stream};
pub use transfer::{Rows, Source, Transfer};
pub use wait::{
    announce_progress, drain, wait_for, wait_for_drains, wait_for_lost_work, wait_until,
};
pub use work::{HostFunction, Task, Work};

use crate::check::Timelines;
use crate::control::watch::WatchState;
use parking_lot::{Mutex, MutexGuard};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

#[derive(Default)]
pub struct Driver {
    pub initialised: bool,
    pub devices: BTreeMap<i32, Device>,
    pub contexts: Registry<Context>,
    pub green_contexts: Registry<crate::api::GreenContext>,
    pub streams: Registry<Stream>,
    pub events: Registry<Event>,
    pub memory: memory::AddressSpace,
    pub arrays: Registry<Array>,
    pub external_memory: Registry<crate::api::ExternalMemory>,
    pub external_semaphores: Registry<crate::api::ExternalSemaphore>,
    pub pools: Registry<Pool>,
    /// The default and the current pool of each place for pinned and managed memory.
    pub host_pools: BTreeMap<(Residence, Location), [Id<Pool>; 2]>,
    pub libraries: Registry<Library>,
    pub modules: Registry<Module>,
    pub functions: Registry<Function>,
    /// What `CUkernel` handles stand for: a library, and an index among its kernels.
    pub kernels: Registry<(Id<Library>, usize)>,
    pub captures: Registry<Capture>,
    pub graphs: Registry<Graph>,
    pub runnables: Registry<Runnable>,
    pub conditions: Registry<std::sync::Weak<Condition>>,
    pub user_objects: Registry<UserReferences>,
    pub links: Registry<crate::api::Link>,
    pub virtual_memory: crate::api::VirtualMemory,
    pub timelines: Timelines,
    pub watches: Registry<WatchState>,
    /// What kernels have printed since the host last waited.
    printed: Vec<u8>,
    /// The reports, and places of findings, that are not to be printed again.
    reported: BTreeSet<String>,
}

pub type Locked = MutexGuard<'static, Driver>;

pub fn lock() -> Locked {
    static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(Mutex::default);
    DRIVER.lock()
}
