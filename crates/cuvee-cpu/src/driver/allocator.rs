//! Allocating and freeing, with the accounts that go with them.

use super::{Allocation, Context, Driver, Id, Kind, Residence, State, Storage};
use crate::status::Result;
use cuvee_exec::Shadow;
use std::ops::Range;
use std::sync::Arc;

impl Driver {
    /// An allocation that is not yet in the address space, nor in any account.
    pub fn describe_allocation(
        &self,
        context: Id<Context>,
        kind: Kind,
        range: Range<u64>,
        storage: Option<Arc<Storage>>,
    ) -> Allocation {
        let on_device = matches!(kind, Kind::Device | Kind::Pooled(_, Residence::Device));
        let checked = on_device && self.config_of(context).check_unwritten;
        let written = checked.then(|| Arc::new(Shadow::new(range.clone())));
        let owner = (context, self.contexts[context].device);
        Allocation { written, ..Allocation::new(kind, range, storage, owner) }
    }

    pub fn allocate(&mut self, context: Id<Context>, kind: Kind, len: usize) -> Result<Allocation> {
        let is_variable = matches!(kind, Kind::Variable { .. });
        let storage = if is_variable { Storage::new(len) } else { Storage::poisoned(len) }?;
        let device = match kind {
            Kind::Pooled(pool, _) => self.draw_from_pool(pool, len)?,
            _ => self.contexts[context].device,
        };
        if kind == Kind::Device {
            self.charge(device, len)?;
        }
        let range = storage.address()..storage.address() + len as u64;
        let allocation = self.describe_allocation(context, kind, range, Some(Arc::new(storage)));
        let allocation = Allocation { device, ..allocation };
        self.memory.insert(allocation.clone());
        Ok(allocation)
    }

    /// Settles a live allocation's account. A stream may go on using it until its free runs.
    pub fn begin_free(&mut self, start: u64) {
        let live = self.memory.get_mut(start).filter(|allocation| allocation.state == State::Live);
        let Some(allocation) = live else { return };
        allocation.state = State::Freeing;
        match (allocation.kind.clone(), allocation.device, allocation.len) {
            (Kind::Device, device, len) => self.refund(device, len),
            (Kind::Pooled(pool, _), _, len) => self.return_to_pool(pool, len),
            _ => {}
        }
    }

    pub fn free(&mut self, start: u64) {
        self.begin_free(start);
        self.memory.discard(start);
    }
}
