//! The runtime's own kernels.

use super::{Function, Module};
use crate::sync::Mutex;
use crate::{Device, Result};

/// A kernel in PTX, which each device loads when it is first needed.
pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub ptx: &'static str,
}

#[derive(Default)]
struct LoadedBuiltIns(Mutex<Vec<Function>>);

impl BuiltIn {
    pub fn on(&self, device: &Device) -> Result<Function> {
        crate::device::refuse_in_host_closure()?;
        let loaded = &device.local::<LoadedBuiltIns>().0;
        let find = |all: &[Function]| all.iter().find(|it| it.name() == self.name).cloned();
        if let Some(function) = find(&loaded.lock()) {
            return Ok(function);
        }
        // Loading waits for the device, so the other kernels stay within reach meanwhile.
        let new = Module::from_bytes(device, self.ptx.as_bytes())?.load_function(self.name)?;
        let mut all = loaded.lock();
        Ok(find(&all).unwrap_or_else(|| all.push_mut(new).clone()))
    }
}
