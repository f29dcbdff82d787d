//! GPUs, their attributes and their settings.

mod attribute;
mod borrow;
mod context;
mod limit;
mod memory_info;
mod sync_policy;

pub use attribute::{Attribute, attributes};
pub(crate) use context::{
    Context, in_host_closure, refuse_in_host_closure, relax_capture_mode, set_in_host_closure,
};
pub use limit::ContextLimit;
pub(crate) use limit::LimitObserver;
pub use memory_info::MemoryInfo;
pub use sync_policy::SyncPolicy;

use crate::append_list::Locals;
use crate::background::Owner;
use crate::driver::{ask, call};
use crate::sync::Mutex;
use crate::{ErrorKind, Result, sys};
use std::{ffi::CStr, fmt, sync::Arc};

/// A GPU with its primary context.
///
/// All handles to one GPU share its memory caches. The primary context stays alive until the
/// process ends, as it does under the CUDA runtime.
///
/// Cuvee makes its context current for each call, on any thread, and then restores the one that
/// was current. A thread that had none keeps the primary context.
///
/// ```
/// let device = cuvee::Device::new(0)?;
/// println!("{}: compute capability {:?}", device.name()?, device.compute_capability()?);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Device {
    shared: Arc<DeviceState>,
    _owner: Owner,
}

/// Another name for [`Device`].
pub type CudaContext = Device;

struct DeviceState {
    locals: Locals,
    /// The default resources. They are apart from the rest, so that an allocation searches no list.
    memory_locals: Locals,
    context: Arc<Context>,
}

/// The primary contexts that are in use, in the order of their first use.
static OPENED: Mutex<Vec<Arc<Device>>> = Mutex::new(Vec::new());

impl Device {
    /// The GPU with this ordinal, counting from 0.
    ///
    /// # Errors
    ///
    /// [`NoDriver`](crate::ErrorKind::NoDriver), [`StubDriver`](crate::ErrorKind::StubDriver) or
    /// [`BrokenDriver`](crate::ErrorKind::BrokenDriver) if the driver cannot be used, and
    /// [`NoDevice`](crate::ErrorKind::NoDevice) if there is no such GPU.
    #[doc(alias = "cuDevicePrimaryCtxRetain")]
    pub fn new(ordinal: usize) -> Result<Arc<Self>> {
        refuse_in_host_closure()?;
        let mut opened = OPENED.lock();
        if let Some(device) = opened.iter().find(|device| device.ordinal() == ordinal) {
            return Ok(device.clone());
        }
        // SAFETY: the call only writes its answer.
        let device = unsafe { ask!(cuDeviceGet(i32::try_from(ordinal).unwrap_or(-1))) };
        let device = device.map_err(|error| match Self::device_count() {
            Ok(count) => error.explain(format!("Device {ordinal} was asked for, of {count}.")),
            Err(_) => error,
        })?;
        // SAFETY: the call only writes its answer.
        let raw = unsafe { ask!(cuDevicePrimaryCtxRetain(device)) }?;
        let device = Self::from_context(Context::new(raw, device, ordinal, true, Owner::default()));
        opened.push(device.clone());
        Ok(device)
    }

    fn from_context(context: Context) -> Arc<Self> {
        let (locals, memory_locals) = Default::default();
        let shared = Arc::new(DeviceState { locals, memory_locals, context: Arc::new(context) });
        Arc::new(Self { shared, _owner: Owner::default() })
    }

    /// How many GPUs the driver sees.
    #[doc(alias = "cuDeviceGetCount")]
    pub fn device_count() -> Result<usize> {
        refuse_in_host_closure()?;
        // SAFETY: the call only writes its answer.
        match unsafe { ask!(cuDeviceGetCount()) } {
            Ok::<i32, _>(count) => Ok(count as usize),
            Err(error) if error.kind() == ErrorKind::NoDevice => Ok(0),
            Err(error) => Err(error),
        }
    }

    /// Every GPU. Each gets a context, which takes some of its memory.
    pub fn all() -> Result<Vec<Arc<Self>>> {
        (0..Self::device_count()?).map(Self::new).collect()
    }

    /// The GPUs that this process uses, or else the first.
    pub(crate) fn in_use() -> Result<Vec<Arc<Self>>> {
        let opened = OPENED.lock().clone();
        if opened.is_empty() { Ok(vec![Self::new(0)?]) } else { Ok(opened) }
    }

    #[inline]
    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.shared.context
    }

    /// Its place in the driver's list of GPUs.
    pub fn ordinal(&self) -> usize {
        self.context().ordinal
    }

    /// The model's name.
    #[doc(alias = "cuDeviceGetName")]
    pub fn name(&self) -> Result<String> {
        refuse_in_host_closure()?;
        let mut name = [0_u8; 256];
        // SAFETY: the length is the buffer's.
        unsafe { call!(cuDeviceGetName(name.as_mut_ptr().cast(), 256, self.cu_device())) }?;
        Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
    }

    /// The identifier that stays the same across processes and restarts.
    #[doc(alias = "cuDeviceGetUuid")]
    pub fn uuid(&self) -> Result<[u8; 16]> {
        refuse_in_host_closure()?;
        // SAFETY: the call only writes its answer.
        let uuid: sys::CUuuid = unsafe { ask!(cuDeviceGetUuid(self.cu_device())) }?;
        Ok(bytemuck::cast(uuid.bytes))
    }

    /// This device's one value of type `T`, made on first use: a place for a library to keep its
    /// kernels. The value must not hold the device or one of its streams, or neither is ever freed.
    #[inline]
    pub fn local<T: Default + Send + Sync + 'static>(&self) -> &T {
        self.shared.locals.get()
    }

    /// Like `local`, for the default resources.
    #[inline]
    pub(crate) fn memory_local<T: Default + Send + Sync + 'static>(&self) -> &T {
        self.shared.memory_locals.get()
    }
}

/// Handles are equal when they name the same context.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.cu_ctx() == other.cu_ctx()
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device").field("ordinal", &self.ordinal()).finish_non_exhaustive()
    }
}
