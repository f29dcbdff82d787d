//! Where the driver feeds the race check, and the orderings that pass through memory.

use super::{Allocation, Context, Driver, Id, Work};
use crate::check::{Access, Clock, Stamp, race_report};
use crate::status::{LAUNCH_FAILED, Result};
use cuvee_exec::ByteSet;
use std::ops::Range;
use std::sync::Arc;

/// An operation's name, less its stream: each launch of a graph has new streams.
fn without_stream(name: &str) -> &str {
    name.split_once(" on stream").map_or(name, |(work, _)| work)
}

impl Driver {
    /// Notes an access to the allocation that starts at `start`. A race is an error.
    pub fn note(
        &mut self,
        context: Id<Context>,
        by: &Arc<Stamp>,
        start: u64,
        access: Access,
        bytes: ByteSet,
    ) -> Result {
        if !self.config_of(context).check_races {
            return Ok(());
        }
        let Some(allocation) = self.memory.get_mut(start) else { return Ok(()) };
        let Err(rival) = allocation.history.note(by, access, bytes) else { return Ok(()) };
        let place = self.memory.describe(rival.address);
        let report = race_report(&place, (&by.name, access), (&rival.name, rival.access));
        self.tolerate(
            context,
            [&by.name, &rival.name].map(|name| without_stream(name)).join(" and "),
            LAUNCH_FAILED.because(report),
        )
    }

    /// Allocating and freeing in stream order conflict with every use, as writes do.
    pub fn note_whole(&mut self, context: Id<Context>, by: &Arc<Stamp>, start: u64) -> Result {
        let range = self.memory.find(start).map_or(0..0, |allocation| allocation.range());
        self.note(context, by, start, Access::Write, range.into())
    }

    /// The host may poll memory that it sees, and then knows how far the stream has come.
    pub fn signal_if_host_memory(&mut self, address: u64, by: &Stamp) {
        let allocation = self.memory.find(address);
        if allocation.is_some_and(Allocation::is_page_locked) {
            self.timelines.host_learns(&by.clock);
        }
    }

    /// The past of everything that may have given a word the value that a stream waited for.
    pub fn possible_writers(&self, address: u64) -> Clock {
        let mut clock = Clock::default();
        let Some(allocation) = self.memory.find(address) else { return clock };
        if allocation.is_host_visible() {
            clock.join(self.timelines.host());
        }
        let running = self.streams.iter().filter_map(|(_, stream)| stream.running.as_ref());
        let kernels = running.filter(|running| running.touched.contains(&allocation.start));
        for writer in allocation.history.writers(address).chain(kernels.map(|it| &it.stamp)) {
            clock.join(&writer.clock);
        }
        clock
    }

    /// Checks an access by the host against past and queued work. A race loses the context.
    pub fn check_host_access(&mut self, range: Range<u64>, access: Access) -> Result {
        let Some(allocation) = self.memory.find(range.start) else { return Ok(()) };
        let (start, context) = (allocation.start, allocation.context);
        if !self.contexts.get(context).is_ok_and(|_| self.config_of(context).check_races) {
            return Ok(());
        }
        let stamp = Arc::new(self.timelines.stamp_host());
        let bytes = ByteSet::from(range);
        let verdict = self.check_queued_work(&stamp, access, &bytes);
        let verdict =
            verdict.or_else(|race| self.tolerate(context, format!("the host at {start}"), race));
        let verdict = verdict.and_then(|()| self.note(context, &stamp, start, access, bytes));
        verdict.inspect_err(|race| self.lose_context(context, race.clone()))
    }

    /// Looks at what unfinished work is known to touch, so that the host hears before its access.
    fn check_queued_work(&self, host: &Stamp, access: Access, bytes: &ByteSet) -> Result {
        for (id, stream) in self.streams.iter() {
            let signalled =
                stream.running.as_ref().is_some_and(|it| it.stamp.precedes(&host.clock));
            for operation in stream.queue.iter().skip(signalled.into()) {
                let work = &operation.task.work;
                let known = match work {
                    Work::Transfer(transfer) => transfer.footprint(),
                    Work::Kernel(launch) => launch.declared_footprint(),
                    _ => continue,
                };
                for (theirs, touched) in known.iter().filter(|it| access.conflicts_with(it.0)) {
                    if let Some(address) = touched.first_common(bytes) {
                        let rival = format!("{} on stream {id:?}", work.name());
                        let place = self.memory.describe(address);
                        let report = race_report(&place, (&host.name, access), (&rival, *theirs));
                        return Err(LAUNCH_FAILED.because(report));
                    }
                }
            }
        }
        Ok(())
    }
}
