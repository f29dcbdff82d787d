//! Where a kernel leaves its status and its results.

use std::panic::Location;
use std::sync::Arc;

use super::kernel::tagged::WORD_BYTES;
use super::receipt::{Receipt, Record, STATUS_WORDS, describe, interpret};
use super::submit::Mode;
use crate::{Arguments, DeviceBuffer, Error, ErrorKind, Mailbox, Result, StatusRecord, Stream};

/// A mailbox has the results first, because those are the words that it waits for.
const MAILBOX_RESULT_WORDS: usize = Mailbox::WORDS - STATUS_WORDS;

pub(super) enum Destination {
    /// The host knows the result, and nothing can fail.
    Nowhere,
    Mailbox {
        mailbox: Mailbox,
        words: usize,
        fallible: bool,
        operation: &'static str,
    },
    /// Later kernels find an error in the record, and the host, if it does not wait, in the status.
    Record(Record, Option<StatusRecord>),
}

impl Destination {
    /// Room for `words` of results. `is_constant` is as in [`Record`].
    pub fn new(
        stream: &Stream,
        mode: Mode,
        (operation, site): (&'static str, &'static Location<'static>),
        fallible: bool,
        words: usize,
        is_constant: bool,
    ) -> Result<Self> {
        if words == 0 && !fallible {
            return Ok(Self::Nowhere);
        }
        if mode == Mode::Host && stream.is_capturing() {
            let message =
                "the host cannot wait for a result inside a capture: pass `stream.deferred()`";
            return Err(Error::new(ErrorKind::Capture, operation, message));
        }
        if mode == Mode::Host && (1..=MAILBOX_RESULT_WORDS).contains(&words) {
            return Ok(Self::Mailbox {
                mailbox: Mailbox::new(stream, words)?,
                words,
                fallible,
                operation,
            });
        }
        let words = match fallible {
            true => DeviceBuffer::zeroed(stream, STATUS_WORDS + words)?,
            // SAFETY: the kernel writes every word before anything can read one.
            false => unsafe { DeviceBuffer::<u64>::uninit(stream, words)?.assume_init() },
        };
        let status = (fallible && mode == Mode::Deferred).then(|| {
            let describe = move |[code, first, second, _]: [u64; STATUS_WORDS]| {
                describe(operation, code, first, second)
            };
            StatusRecord::at(stream, site, Arc::new(describe))
        });
        let (device, is_replayed) = (stream.device().clone(), stream.is_capturing());
        let record = Record { words, device, fallible, is_replayed, is_constant, operation };
        Ok(Self::Record(record, status.transpose()?))
    }

    /// Where the status, its copy for the host, and the results go. With no need of a copy the status
    /// stands in for it, as a second report to one place is ignored.
    pub fn addresses(&self) -> [u64; 3] {
        let word = |start: u64, index: usize| start + index as u64 * u64::from(WORD_BYTES);
        match self {
            Self::Nowhere => [0; 3],
            Self::Mailbox { mailbox, .. } => {
                [MAILBOX_RESULT_WORDS, MAILBOX_RESULT_WORDS, 0].map(|i| word(mailbox.address(), i))
            }
            Self::Record(record, copy) => {
                let status = record.words.address();
                let copy = copy.as_ref().map_or(status, StatusRecord::address);
                [status, copy, word(status, record.first_result())]
            }
        }
    }

    pub fn declare<'a>(&'a mut self, arguments: &mut Arguments<'a>) {
        if let Self::Record(record, status) = self {
            arguments.writes(&mut record.words);
            if let Some(status) = status {
                arguments.reports_to(status);
            }
        }
    }

    /// The receipt of a kernel that has been queued over this many items.
    pub fn collect(self, stream: &Stream, mode: Mode, items: usize) -> Result<Receipt> {
        match self {
            Self::Nowhere => Ok(Receipt::known(items)),
            Self::Mailbox { mailbox, words, fallible, operation } => {
                // Any block can still fail after another has published.
                let all = if fallible { mailbox.wait_for_end(stream) } else { mailbox.wait() }?;
                interpret(operation, &all[MAILBOX_RESULT_WORDS..], &all[..words])
                    .map(Receipt::Known)
            }
            Self::Record(record, _) => {
                let receipt = Receipt::OnDevice(Arc::new(record));
                if mode == Mode::Host {
                    receipt.read(stream).map(Receipt::Known)
                } else {
                    Ok(receipt)
                }
            }
        }
    }
}
