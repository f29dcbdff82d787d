//! The status records of a graph, which all its replays share.

use super::StatusRecord;
use crate::Error;
use crate::sync::Mutex;
use std::sync::Arc;

pub(crate) struct GraphStatus {
    records: Vec<StatusRecord>,
    replays: Mutex<Replays>,
}

#[derive(Default)]
struct Replays {
    begun: u64,
    /// The latest error, and the last replay that may have been the one to write it.
    failed: Option<(Error, u64)>,
}

impl GraphStatus {
    /// None for a graph that cannot fail.
    pub fn new(records: Vec<StatusRecord>) -> Option<Arc<Self>> {
        (!records.is_empty()).then(|| Arc::new(Self { records, replays: Mutex::default() }))
    }

    /// Counts a replay before it is queued, as it may fail at once.
    pub fn begin_replay(&self) {
        self.replays.lock().begun += 1;
    }

    pub(super) fn latest_replay(&self) -> u64 {
        self.replays.lock().begun
    }

    /// The error of a replay that has finished. A record does not say which replay wrote it, so its
    /// error counts for each one that was queued and unchecked when it was found.
    pub(super) fn error_of(&self, replay: u64) -> Option<Error> {
        let mut replays = self.replays.lock();
        if let Some(error) = StatusRecord::take_first_error(&self.records) {
            replays.failed = Some((error, replays.begun));
        }
        replays.failed.as_ref().filter(|(_, last)| replay <= *last).map(|(error, _)| error.clone())
    }
}
