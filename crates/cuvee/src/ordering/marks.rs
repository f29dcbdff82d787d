//! The events that a timeline has recorded, and those that it can record again.

use std::{collections::VecDeque, sync::Arc};

/// Finished events that are kept for reuse.
const MAX_SPARE: usize = 128;

/// Asking the driver costs six recordings, so progress is checked once in this many.
const CHECK_EVERY: usize = 64;

/// An event that finishes when its timeline has reached the position.
pub(super) type Mark<E> = (u64, Arc<E>);

pub(super) struct Marks<E> {
    pending: VecDeque<Mark<E>>,
    spare: Vec<Arc<E>>,
}

impl<E> Default for Marks<E> {
    fn default() -> Self {
        Self { pending: VecDeque::new(), spare: Vec::new() }
    }
}

impl<E> Marks<E> {
    /// The earliest mark at or after `position`.
    pub fn covering(&self, position: u64) -> Option<Mark<E>> {
        self.pending.get(self.pending.partition_point(|(at, _)| *at < position)).cloned()
    }

    pub fn push(&mut self, mark: Mark<E>) {
        self.pending.push_back(mark);
    }

    /// An event that is finished and that nobody is waiting on.
    pub fn reuse(&mut self, reached: u64) -> Option<Arc<E>> {
        while let Some((_, event)) = self.pending.pop_front_if(|(at, _)| *at <= reached) {
            if self.spare.len() < MAX_SPARE && Arc::strong_count(&event) == 1 {
                self.spare.push(event);
            }
        }
        self.spare.pop()
    }

    /// A mark to ask the driver about, when so many are pending that most have probably finished.
    pub fn due_for_check(&self) -> Option<Mark<E>> {
        let count = self.pending.len();
        (count > 0 && count.is_multiple_of(CHECK_EVERY)).then(|| self.pending[count / 2].clone())
    }
}
