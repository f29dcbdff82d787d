//! Devices, and the accounts of their memory.

use super::{Context, Driver, Id, Pool};
use crate::config::{DeviceConfig, FIRST_PRIVATE_ORDINAL};
use crate::status::{INVALID_DEVICE, OUT_OF_MEMORY, Result, require};

pub struct Device {
    pub config: DeviceConfig,
    /// The primary context keeps this handle through resets. It exists only while it is retained.
    pub primary: Id<Context>,
    pub primary_references: usize,
    pub primary_flags: u32,
    pub default_pool: Id<Pool>,
    pub current_pool: Id<Pool>,
    /// Bytes allocated, or reserved by pools.
    pub used: usize,
    /// The most that graphs' allocations have needed at once: since the last trim, and ever.
    pub graph_bytes: u64,
    pub graph_bytes_peak: u64,
}

impl Device {
    pub fn free(&self) -> usize {
        self.config.memory - self.used
    }
}

impl Driver {
    pub fn add_device(&mut self, ordinal: i32, config: DeviceConfig) {
        let pool = self.pools.add(Pool { is_default: true, ..Pool::new(ordinal) });
        let device = Device {
            config,
            primary: Id::fresh(),
            primary_references: 0,
            primary_flags: 0,
            default_pool: pool,
            current_pool: pool,
            used: 0,
            graph_bytes: 0,
            graph_bytes_peak: 0,
        };
        self.devices.insert(ordinal, device);
    }

    pub fn add_private_device(&mut self, config: DeviceConfig) -> i32 {
        let next = self.devices.last_key_value().map_or(0, |(last, _)| last + 1);
        let ordinal = next.max(FIRST_PRIVATE_ORDINAL);
        self.add_device(ordinal, config);
        ordinal
    }

    /// How many devices every program sees.
    pub fn device_count(&self) -> usize {
        self.devices.range(..FIRST_PRIVATE_ORDINAL).count()
    }

    pub fn device(&mut self, ordinal: i32) -> Result<&mut Device> {
        self.devices.get_mut(&ordinal).ok_or(INVALID_DEVICE)
    }

    pub fn config_of(&self, context: Id<Context>) -> &DeviceConfig {
        &self.devices[&self.contexts[context].device].config
    }

    /// Takes bytes from a device's free memory, and from its pools' spare memory if need be.
    pub fn charge(&mut self, ordinal: i32, bytes: usize) -> Result {
        if self.device(ordinal)?.free() < bytes {
            for pool in self.pools.find_all(|pool| pool.device == ordinal) {
                self.trim_pool(pool, 0);
            }
        }
        let device = self.device(ordinal)?;
        require(bytes <= device.free(), OUT_OF_MEMORY)?;
        device.used += bytes;
        Ok(())
    }

    pub fn refund(&mut self, ordinal: i32, bytes: usize) {
        self.devices.entry(ordinal).and_modify(|device| device.used -= bytes);
    }
}
