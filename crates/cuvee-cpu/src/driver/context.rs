//! Contexts, and their sticky errors.

use super::{Driver, Id, Stream, announce_progress, thread};
use crate::check::Clock;
use crate::status::{CONTEXT_IS_DESTROYED, Failure, INVALID_CONTEXT, Result, require};
use cuvee_exec::{Heap, Textures};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Each `CUlimit` of a new context. The device runtime's synchronisation depth has no value.
const DEFAULT_LIMITS: [usize; 7] = [1024, 8_650_752, 8 << 20, 0, 2048, 64, 9_830_400];

pub struct Context {
    /// Unlike the handle, this changes when a primary context is reset.
    pub serial: u64,
    pub device: i32,
    pub flags: u32,
    pub limits: [usize; 7],
    pub cache_config: u32,
    /// How many calls of `cuCtxAttach` no `cuCtxDetach` has matched.
    pub attachments: usize,
    pub legacy_stream: Id<Stream>,
    /// Each thread's own default stream, by the thread's number.
    pub thread_streams: BTreeMap<u64, Id<Stream>>,
    /// The devices whose memory this context may touch.
    pub peers: BTreeSet<i32>,
    pub error: Option<Failure>,
    /// Stops running kernels once there is an error.
    pub cancelled: Arc<AtomicBool>,
    /// How many calls are waiting for all of its work. Launches wait for those calls.
    pub drains: usize,
    /// The end of all work on streams that no longer exist.
    pub retired: Clock,
    /// What kernels' `malloc` draws on, from the first launch on.
    pub heap: Option<Arc<Heap>>,
    /// Its texture and surface objects. A running kernel keeps those that it started with.
    pub textures: Arc<Textures>,
    pub texture_requests: BTreeMap<u64, crate::api::TextureRequest>,
}

impl Driver {
    pub fn create_context(&mut self, id: Id<Context>, device: i32, flags: u32) {
        let context = Context {
            serial: Id::<()>::fresh().0,
            device,
            flags,
            limits: DEFAULT_LIMITS,
            cache_config: 0,
            attachments: 0,
            legacy_stream: self.create_stream(id, 0, 0),
            thread_streams: BTreeMap::new(),
            peers: BTreeSet::new(),
            error: None,
            cancelled: Arc::default(),
            drains: 0,
            retired: Clock::default(),
            heap: None,
            textures: Arc::default(),
            texture_requests: BTreeMap::new(),
        };
        self.contexts.insert(id, context);
    }

    /// Counts one more user of a device's primary context, which is made if it has none.
    pub fn retain_primary(&mut self, ordinal: i32) -> Result {
        let device = self.device(ordinal)?;
        let (id, flags) = (device.primary, device.primary_flags);
        device.primary_references += 1;
        if self.contexts.get(id).is_err() {
            self.create_context(id, ordinal, flags);
        }
        announce_progress();
        Ok(())
    }

    /// Destroys a context whose work is over, and all that it owns.
    pub fn destroy_context(&mut self, id: Id<Context>) {
        self.flush_printed();
        for stream in self.streams.find_all(|stream| stream.context == id) {
            self.destroy_stream(stream);
        }
        for module in self.modules.find_all(|module| module.context == id) {
            self.unload_module(module);
        }
        self.events.retain(|event| event.context != id);
        self.arrays.retain(|array| array.context != id);
        for start in self.memory.owned_by(id) {
            self.free(start);
        }
        if let Some(context) = self.contexts.remove(id) {
            self.timelines.host_learns(&context.retired);
            self.devices.entry(context.device).and_modify(|device| {
                if device.primary == id {
                    device.primary_flags = 0;
                }
            });
        }
    }

    /// This thread's current context, even if it has an error.
    pub fn bound_context(&self) -> Result<Id<Context>> {
        let id = thread::CONTEXT.get();
        require(id != Id::NULL, INVALID_CONTEXT)?;
        self.contexts.get(id).map(|_| id).map_err(|_| CONTEXT_IS_DESTROYED)
    }

    /// This thread's current context, if it can be used.
    pub fn current(&self) -> Result<Id<Context>> {
        let id = self.bound_context()?;
        self.check_health(id).map(|()| id)
    }

    pub fn current_mut(&mut self) -> Result<&mut Context> {
        let id = self.current()?;
        self.contexts.get_mut(id)
    }

    pub fn check_health(&self, id: Id<Context>) -> Result {
        let context = self.contexts.get(id).map_err(|_| CONTEXT_IS_DESTROYED)?;
        context.error.clone().map_or(Ok(()), Err)
    }

    /// Gives a context its sticky error. Its queued work is skipped from here on.
    pub fn lose_context(&mut self, id: Id<Context>, failure: Failure) {
        let Ok(context) = self.contexts.get_mut(id) else { return };
        if context.error.is_none() {
            context.error = Some(failure.clone());
            context.cancelled.store(true, Relaxed);
            self.report_finding(&failure);
            announce_progress();
        }
    }
}
