//! The kernels that have been generated and loaded, for each device.

use std::hash::{BuildHasher, Hash};
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use cuvee_ptx::{Kernel, Target};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Device, Error, ErrorKind, Function, Result};

/// A program that keeps making new kernels starts afresh at this many, so that it does not leak.
const MOST_KERNELS: usize = 4096;

/// The description of a kernel. Equal descriptions must generate the same kernel.
pub(crate) trait Generator: Clone + Eq + Hash + Send + Sync + 'static {
    /// What the host must know to launch it.
    type Facts: Send + Sync;

    fn generate(&self, target: Target) -> (Kernel, Self::Facts);

    /// Loads the other kernels that its users may need.
    fn load_companions(_: &Arc<Device>) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct Loaded<F> {
    pub function: Function,
    pub facts: F,
}

struct Cache<G: Generator>(RwLock<FxHashMap<G, Arc<Loaded<G::Facts>>>>);

impl<G: Generator> Default for Cache<G> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

/// The kernel, which is generated and loaded if this device has not seen it.
pub(crate) fn load<G: Generator>(
    device: &Arc<Device>,
    kernel: &G,
) -> Result<Arc<Loaded<G::Facts>>> {
    let Cache(cache) = device.local::<Cache<G>>();
    if let Some(loaded) = cache.read().unwrap_or_else(PoisonError::into_inner).get(kernel) {
        return Ok(loaded.clone());
    }
    // A load can wait for the whole device, so no lock is held, and two threads may both do it.
    G::load_companions(device)?;
    let (text, facts) = kernel.generate(target_of(device)?);
    let loaded = Arc::new(Loaded { function: compile(device, &text)?, facts });
    let mut cache = cache.write().unwrap_or_else(PoisonError::into_inner);
    if cache.len() >= MOST_KERNELS {
        cache.clear();
    }
    Ok(cache.entry(kernel.clone()).or_insert(loaded).clone())
}

fn target_of(device: &Device) -> Result<Target> {
    let (major, minor) = device.compute_capability()?;
    Target::for_capability(major, minor).ok_or_else(|| {
        let message =
            format!("algorithms need compute capability 7.5, and this is {major}.{minor}");
        Error::new(ErrorKind::Unsupported, "compile an algorithm", message)
    })
}

fn compile(device: &Arc<Device>, kernel: &Kernel) -> Result<Function> {
    let text = kernel.finish();
    if let Some(folder) = std::env::var_os("CUVEE_DUMP_PTX") {
        let hash = FxBuildHasher.hash_one(&text);
        let name = format!("{}.{hash:016x}.{}.ptx", kernel.name(), kernel.target().name());
        let path = Path::new(&folder).join(name);
        std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, &text)).map_err(
            |error| {
                Error::new(ErrorKind::Io, "CUVEE_DUMP_PTX", format!("{}: {error}", path.display()))
            },
        )?;
    }
    device.load_module_from_ptx_src(&text)?.load_function(kernel.name())
}
