//! Controls for tests.
//!
//! Each works beside other tests in the same process. What concerns the whole process, such as the
//! driver's version, is set through `CUVEE_CPU_*` environment variables instead.

mod census;
mod hold;
pub(crate) mod watch;

pub use crate::config::DeviceConfig;
pub use census::census;
pub use hold::{Hold, hold};
pub use watch::Watch;

use crate::driver::{self, thread};

/// Adds a device for one test's use, and returns its ordinal.
///
/// It has its own primary context, so a fault, a held stream or a full memory there disturbs no
/// other test. `cuDeviceGet` accepts the ordinal, and `cuDeviceGetCount` does not count it.
///
/// ```
/// use cuvee_cpu::control::{DeviceConfig, add_device};
///
/// let ordinal = add_device(DeviceConfig { memory: 1 << 20, ..Default::default() });
/// assert!(ordinal >= 1000);
/// ```
pub fn add_device(config: DeviceConfig) -> usize {
    driver::lock().add_private_device(config) as usize
}

/// What the CPU device found, if the last call that failed on this thread came with a report.
pub fn last_report() -> Option<String> {
    thread::last_report().map(|report| report.to_string())
}
