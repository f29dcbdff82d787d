//! Taking memory back from a consumer, whose work on it may still be queued.
//!
//! DLPack orders only the hand-over. Consumers call the deleter as soon as the host is done.

use super::export::Exported;
use super::returns::IS_CALLER;
use crate::interop::lock;
use crate::{Error, ErrorKind, Result, Stream, background};
use std::sync::{Arc, Mutex};

/// Loans that could not end when asked to, as in a capture or a host closure. The next one retries.
static OVERDUE: Mutex<Vec<Loan>> = Mutex::new(Vec::new());

/// One tensor's hold on an export.
pub(super) struct Loan {
    pub exported: Arc<Exported>,
    /// Where the consumer's last work is, if that is known.
    pub consumer: Option<Arc<Stream>>,
}

impl Loan {
    pub fn end(self) {
        if background::fork::is_child() {
            return std::mem::forget(self);
        }
        let mut loans = std::mem::take(&mut *lock(&OVERDUE));
        loans.push(self);
        // One that waits for the device must not hold up a caller who came for other tensors.
        if IS_CALLER.get() && loans.iter().any(|loan| loan.consumer.is_none()) {
            return background::defer(Vec::new(), || loans.into_iter().for_each(Self::end));
        }
        loans.retain(|loan| loan.outlast_consumer().is_err_and(|error| !error.is_context_lost()));
        lock(&OVERDUE).append(&mut loans);
    }

    fn outlast_consumer(&self) -> Result<()> {
        match &self.consumer {
            Some(stream) if stream.is_capturing() => {
                Err(Error::new(ErrorKind::Capture, "deleting a tensor", "its stream is captured"))
            }
            Some(stream) => self.exported.join(stream).or_else(|_| stream.drain()),
            None => self.exported.stream.device().drain(),
        }
    }
}
