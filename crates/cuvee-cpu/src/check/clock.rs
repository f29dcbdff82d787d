//! Vector clocks: which work is certain to be over before other work starts.
//!
//! Each stream has a timeline. The host's threads share one, because they can order each other in
//! ways that a driver never sees.

use std::collections::VecDeque;
use std::sync::Arc;

/// For each timeline, how many of its operations are in the past.
#[derive(Clone, Debug, Default)]
pub struct Clock(Vec<u64>);

impl Clock {
    fn get(&self, timeline: usize) -> u64 {
        self.0.get(timeline).copied().unwrap_or(0)
    }

    fn raise(&mut self, timeline: usize, position: u64) {
        if self.0.len() <= timeline {
            self.0.resize(timeline + 1, 0);
        }
        self.0[timeline] = self.0[timeline].max(position);
    }

    pub fn join(&mut self, other: &Clock) {
        for (timeline, &position) in other.0.iter().enumerate().rev() {
            self.raise(timeline, position);
        }
    }

    pub fn tick(&mut self, timeline: usize) {
        self.raise(timeline, self.get(timeline) + 1);
    }
}

/// One operation's place in time.
#[derive(Debug)]
pub struct Stamp {
    pub timeline: usize,
    /// The operation's past, and the operation itself.
    pub clock: Clock,
    /// What reports call it.
    pub name: String,
}

impl Stamp {
    pub fn precedes(&self, later: &Clock) -> bool {
        self.clock.get(self.timeline) <= later.get(self.timeline)
    }

    pub fn is_ordered_with(&self, other: &Stamp) -> bool {
        self.precedes(&other.clock) || other.precedes(&self.clock)
    }
}

const HOST_TIMELINE: usize = 0;

/// Past this many destroyed streams that nobody waited for, the oldest counts as waited for.
const MOST_RETIRED: usize = 256;

/// The host's clock, and the timelines that streams take and give back.
#[derive(Default)]
pub struct Timelines {
    host: Arc<Clock>,
    opened: usize,
    /// Timelines of destroyed streams, with their last positions.
    retired: VecDeque<(usize, u64)>,
}

impl Timelines {
    /// What the host knows to be over.
    pub fn host(&self) -> &Arc<Clock> {
        &self.host
    }

    /// Notes that the host has seen, or may have seen, this moment pass.
    pub fn host_learns(&mut self, clock: &Clock) {
        Arc::make_mut(&mut self.host).join(clock);
    }

    pub fn stamp_host(&mut self) -> Stamp {
        Arc::make_mut(&mut self.host).tick(HOST_TIMELINE);
        Stamp { timeline: HOST_TIMELINE, clock: Clock::clone(&self.host), name: "the host".into() }
    }

    /// A timeline for a new stream. One whose end the host has seen is reused, since all that the
    /// new stream does comes after that end. This keeps clocks short.
    pub fn open(&mut self) -> usize {
        let seen = self.retired.iter().position(|&(timeline, end)| end <= self.host.get(timeline));
        let reusable = seen.or((self.retired.len() > MOST_RETIRED).then_some(0));
        if let Some((timeline, end)) = reusable.and_then(|index| self.retired.remove(index)) {
            Arc::make_mut(&mut self.host).raise(timeline, end);
            return timeline;
        }
        self.opened += 1;
        self.opened
    }

    pub fn retire(&mut self, timeline: usize, last: &Clock) {
        self.retired.push_back((timeline, last.get(timeline)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeline_is_reused_only_once_the_host_has_seen_its_end() {
        let mut timelines = Timelines::default();
        let (first, mut clock) = (timelines.open(), Clock::default());
        clock.tick(first);
        timelines.retire(first, &clock);
        assert_ne!(timelines.open(), first);
        timelines.host_learns(&clock);
        assert_eq!(timelines.open(), first);
    }

    #[test]
    fn streams_that_nobody_waits_for_do_not_lengthen_clocks_without_end() {
        let mut timelines = Timelines::default();
        for _ in 0..4 * MOST_RETIRED {
            let (timeline, mut clock) = (timelines.open(), Clock::clone(timelines.host()));
            clock.tick(timeline);
            timelines.retire(timeline, &clock);
            assert!(timeline <= MOST_RETIRED + 1);
        }
    }
}
