//! The kernels that have been generated and loaded, for each device.

use std::hash::{BuildHasher, Hash};
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use cuvee_ir::Target;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Device, Error, ErrorKind, Function, Result};

/// A program that keeps making new kernels starts afresh at this many, so that it does not leak.
const MOST_KERNELS: usize = 4096;

/// A kernel in the cache.
#[derive(Debug)]
pub struct Loaded<F> {
    /// What is launched.
    pub function: Function,
    /// What its author noted while recording it, for the host to launch it by.
    pub facts: F,
}

/// A device has one of these for each pair of a key's type and its facts' type.
struct KernelCache<K, F>(RwLock<FxHashMap<K, Arc<Loaded<F>>>>);

impl<K, F> Default for KernelCache<K, F> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

/// The kernel that `key` stands for. If the device has not seen it, `record` is asked for it, and
/// it is written as PTX and loaded.
///
/// Equal keys must stand for the same kernel, so give each family of kernels a key type of its own.
pub fn load<K, F>(
    device: &Arc<Device>,
    key: &K,
    record: impl FnOnce(Target) -> Result<(cuvee_ir::Function, F)>,
) -> Result<Arc<Loaded<F>>>
where
    K: Clone + Eq + Hash + Send + Sync + 'static,
    F: Send + Sync + 'static,
{
    // In the child of a `fork`, a thread that is gone may hold the cache's lock.
    crate::background::fork::refuse_in_child()?;
    let KernelCache(cache) = device.local::<KernelCache<K, F>>();
    if let Some(loaded) = cache.read().unwrap_or_else(PoisonError::into_inner).get(key) {
        return Ok(loaded.clone());
    }
    // A load can wait for the whole device, so no lock is held, and two threads may both do it.
    let (function, facts) = record(target_of(device)?)?;
    let loaded = Arc::new(Loaded { function: compile(device, &function)?, facts });
    let mut cache = cache.write().unwrap_or_else(PoisonError::into_inner);
    if cache.len() >= MOST_KERNELS {
        cache.clear();
    }
    Ok(cache.entry(key.clone()).or_insert(loaded).clone())
}

/// The instruction set that kernels for this device are recorded for.
pub fn target_of(device: &Device) -> Result<Target> {
    let (major, minor) = device.compute_capability()?;
    Target::for_capability(major, minor).ok_or_else(|| {
        let message = format!(
            "algorithms and Rust kernels need compute capability 7.5, and this is {major}.{minor}"
        );
        Error::new(ErrorKind::Unsupported, "compiling a kernel", message)
    })
}

/// Writes a kernel as PTX, and loads that.
pub(super) fn compile(device: &Arc<Device>, function: &cuvee_ir::Function) -> Result<Function> {
    let text = cuvee_ptx::emit(function);
    if let Some(folder) = std::env::var_os("CUVEE_DUMP_PTX") {
        let hash = FxBuildHasher.hash_one(&text);
        let name = format!("{}.{hash:016x}.{}.ptx", function.name(), function.target().name());
        let path = Path::new(&folder).join(name);
        let written = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, &text));
        written.map_err(|cause| Error::of_file("CUVEE_DUMP_PTX", &path, cause))?;
    }
    device.load_module_from_ptx_src(&text)?.load_function(function.name())
}
