//! A kernel in one context: its attributes and parameters.

use super::BestBlock;
use crate::device::Context;
use crate::driver::{Handle, ask, call};
use crate::launch::{LaunchCount, Repeats};
use crate::sync::Mutex;
use crate::{Dim3, Error, ErrorKind, Result, attributes, sys};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

/// Dynamic shared memory up to this, with the static, needs no opt-in.
const DEFAULT_SHARED_BYTES: usize = 48 << 10;

pub(crate) struct LoadedCode {
    pub context: Arc<Context>,
    pub raw: Handle<sys::CUfunc_st>,
    pub attributes: FunctionAttributes,
    /// None before CUDA 12.4, whose drivers do not tell.
    pub parameters: Option<Box<[Parameter]>>,
    /// The dynamic shared memory that a launch may ask for without another opt-in.
    allowed_shared_bytes: AtomicUsize,
    /// The answer for the dynamic shared memory that was last asked about.
    pub(super) last_best: Mutex<Option<(usize, BestBlock)>>,
    pub launch_count: LaunchCount,
}

/// Where one parameter lies among a kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Bytes before it.
    pub offset: usize,
    /// Its bytes.
    pub size: usize,
}

/// What a kernel needs on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionAttributes {
    /// The largest block that it can be launched with.
    pub max_threads_per_block: u32,
    /// Registers for each thread.
    pub registers: u32,
    /// Bytes of static shared memory for each block.
    pub static_shared_bytes: usize,
    /// Bytes of local memory for each thread, spills included.
    pub local_bytes: usize,
    /// Bytes of constant memory.
    pub constant_bytes: usize,
    /// The architecture of its machine code: 90 for sm_90.
    pub architecture: u32,
    /// The cluster that it was compiled for, with `__cluster_dims__`.
    pub cluster: Option<Dim3>,
}

impl LoadedCode {
    /// Reads what there is to know of a function of the current context.
    pub(super) fn new(context: &Arc<Context>, raw: sys::CUfunction) -> Result<Self> {
        let attributes = read_attributes(context, raw)?;
        let allowed = DEFAULT_SHARED_BYTES.saturating_sub(attributes.static_shared_bytes);
        Ok(Self {
            context: context.clone(),
            raw: Handle::new(raw),
            attributes,
            parameters: read_parameters(raw)?,
            allowed_shared_bytes: AtomicUsize::new(allowed),
            last_best: Mutex::default(),
            launch_count: LaunchCount::new(context),
        })
    }

    /// Opts in to `bytes` of dynamic shared memory, if that is needed.
    #[inline]
    pub fn allow_shared_bytes(&self, bytes: usize) -> Result<()> {
        if bytes <= self.allowed_shared_bytes.load(Acquire) { Ok(()) } else { self.opt_in(bytes) }
    }

    // Always to the device's limit, so that threads asking for different sizes cannot lower it.
    #[cold]
    fn opt_in(&self, bytes: usize) -> Result<()> {
        let fixed = self.attributes.static_shared_bytes;
        let total = attributes::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN.of(&self.context)?;
        let limit = total.saturating_sub(fixed);
        if bytes > limit {
            let message = format!(
                "{bytes} dynamic and {fixed} static bytes are more than the device's {total} for a block"
            );
            return Err(Error::invalid("sizing shared memory", message));
        }
        let _entered = self.context.enter()?;
        let attribute =
            sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the function is live.
        unsafe { call!(cuFuncSetAttribute(self.raw.get(), attribute, limit as i32)) }?;
        self.allowed_shared_bytes.store(limit, Release);
        Ok(())
    }
}

impl Drop for LoadedCode {
    fn drop(&mut self) {
        Repeats::forget(self);
    }
}

fn read_attributes(context: &Context, raw: sys::CUfunction) -> Result<FunctionAttributes> {
    let read = |attribute| {
        // SAFETY: the function is live, and the call writes its answer.
        unsafe { ask!(cuFuncGetAttribute(attribute, raw)) }.map(|value: i32| value as u32)
    };
    let mut cluster = Dim3::from(0);
    if attributes::CLUSTER_LAUNCH.of(context)? {
        cluster.x = read(sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)?;
        cluster.y = read(sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT)?;
        cluster.z = read(sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)?;
    }
    Ok(FunctionAttributes {
        cluster: (cluster.x > 0).then_some(cluster),
        max_threads_per_block: read(
            sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        )?,
        registers: read(sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_NUM_REGS)?,
        static_shared_bytes: read(
            sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
        )? as usize,
        local_bytes: read(sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?
            as usize,
        constant_bytes: read(sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)?
            as usize,
        architecture: read(sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_BINARY_VERSION)?,
    })
}

fn read_parameters(raw: sys::CUfunction) -> Result<Option<Box<[Parameter]>>> {
    let mut parameters = Vec::new();
    loop {
        let (mut offset, mut size) = (0, 0);
        // SAFETY: the function is live, and the call writes its answers.
        match unsafe { call!(cuFuncGetParamInfo(raw, parameters.len(), &mut offset, &mut size)) } {
            Ok(()) => parameters.push(Parameter { offset, size }),
            Err(error) if error.kind() == ErrorKind::DriverTooOld => return Ok(None),
            // This is how the driver says that there are no more.
            Err(error) if error.0 == sys::cudaError_enum_CUDA_ERROR_INVALID_VALUE => {
                return Ok(Some(parameters.into()));
            }
            Err(error) => return Err(error),
        }
    }
}
