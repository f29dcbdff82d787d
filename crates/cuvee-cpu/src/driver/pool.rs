//! Memory pools. They keep the real driver's accounts, but never reuse an address.

use super::{Driver, Id};
use crate::status::{OUT_OF_MEMORY, Result, require};
use std::collections::BTreeSet;

/// The kind of memory that a pool gives. Only the first counts against a device's.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Residence {
    #[default]
    Device,
    Pinned,
    Managed,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sharing {
    #[default]
    Private,
    Exportable,
    /// It stands for another process's pool, and cannot allocate.
    Imported,
}

#[derive(Default)]
pub struct Pool {
    pub device: i32,
    pub residence: Residence,
    pub sharing: Sharing,
    /// Such a pool cannot be destroyed.
    pub is_default: bool,
    /// The most that it may reserve, or zero.
    pub limit: usize,
    pub used: usize,
    pub reserved: usize,
    pub used_peak: usize,
    pub reserved_peak: usize,
    pub release_threshold: u64,
    /// The three attributes that allow kinds of reuse.
    pub reuse: [i32; 3],
    /// The other devices that may touch its memory.
    pub peers: BTreeSet<i32>,
    /// Its handle is dead, and it goes with its last allocation.
    pub destroyed: bool,
}

impl Pool {
    pub fn new(device: i32) -> Self {
        Self { device, reuse: [1; 3], ..Self::default() }
    }
}

impl Driver {
    /// Pools grow by 32 MiB, or by less on a device so small that this would waste it.
    fn pool_bytes(&self, pool: Id<Pool>, bytes: usize) -> Option<usize> {
        let memory = self.devices[&self.pools[pool].device].config.memory;
        bytes.checked_next_multiple_of((memory / 256).clamp(1, 32 << 20))
    }

    /// Accounts for an allocation, and gives the pool's device.
    pub fn draw_from_pool(&mut self, id: Id<Pool>, bytes: usize) -> Result<i32> {
        let Pool { device, residence, limit, used, reserved, .. } = self.pools[id];
        let needed = used.checked_add(bytes).and_then(|used| self.pool_bytes(id, used));
        let needed = needed.ok_or(OUT_OF_MEMORY)?;
        if needed > reserved {
            require(limit == 0 || Some(needed) <= self.pool_bytes(id, limit), OUT_OF_MEMORY)?;
            // Charging may trim this pool too, so leave it nothing to trim.
            self.trim_pool(id, 0);
            if residence == Residence::Device {
                self.charge(device, needed - self.pools[id].reserved)?;
            }
            self.pools[id].reserved = needed;
        }
        let pool = &mut self.pools[id];
        pool.used += bytes;
        pool.used_peak = pool.used_peak.max(pool.used);
        pool.reserved_peak = pool.reserved_peak.max(pool.reserved);
        Ok(device)
    }

    pub fn return_to_pool(&mut self, id: Id<Pool>, bytes: usize) {
        let pool = &mut self.pools[id];
        pool.used -= bytes;
        if pool.destroyed && pool.used == 0 {
            self.trim_pool(id, 0);
            self.pools.remove(id);
        }
    }

    pub fn trim_pool(&mut self, id: Id<Pool>, keep: usize) {
        let Pool { device, residence, used, reserved, .. } = self.pools[id];
        let kept = self.pool_bytes(id, used.max(keep)).map_or(reserved, |kept| kept.min(reserved));
        self.pools[id].reserved = kept;
        if residence == Residence::Device {
            self.refund(device, reserved - kept);
        }
    }

    /// What every synchronisation does.
    pub fn release_spare_pool_memory(&mut self, device: i32) {
        for id in self.pools.find_all(|pool| pool.device == device) {
            let threshold = self.pools[id].release_threshold;
            self.trim_pool(id, threshold.try_into().unwrap_or(usize::MAX));
        }
    }
}
