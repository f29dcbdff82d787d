//! Where a kernel leaves its status and its results.

use std::sync::Arc;

use super::kernel::tagged::WORD_BYTES;
use super::receipt::{Receipt, Record, STATUS_WORDS, interpret};
use super::submit::Mode;
use crate::{Arguments, DeviceBuffer, Error, ErrorKind, Mailbox, Result, Stream};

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
    Record(Record),
}

impl Destination {
    /// Room for `words` of results.
    pub fn new(
        stream: &Stream,
        mode: Mode,
        operation: &'static str,
        fallible: bool,
        words: usize,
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
        Ok(Self::Record(Record { words, device: stream.device().clone(), fallible, operation }))
    }

    /// Where the status and the results go.
    pub fn addresses(&self) -> [u64; 2] {
        let word = |start: u64, index: usize| start + index as u64 * u64::from(WORD_BYTES);
        match self {
            Self::Nowhere => [0; 2],
            Self::Mailbox { mailbox, .. } => {
                [MAILBOX_RESULT_WORDS, 0].map(|i| word(mailbox.address(), i))
            }
            Self::Record(record) => {
                [0, record.first_result()].map(|i| word(record.words.address(), i))
            }
        }
    }

    pub fn declare<'a>(&'a mut self, arguments: &mut Arguments<'a>) {
        if let Self::Record(record) = self {
            arguments.writes(&mut record.words);
        }
    }

    /// The receipt of a kernel that has been queued over this many items.
    pub fn collect(self, stream: &Stream, mode: Mode, items: usize) -> Result<Receipt> {
        match self {
            Self::Nowhere => Ok(Receipt::known(items)),
            Self::Mailbox { mailbox, words, fallible, operation } => {
                if fallible {
                    // Any block can still fail after another has published.
                    stream.synchronize()?;
                }
                let all = mailbox.wait()?;
                interpret(operation, &all[MAILBOX_RESULT_WORDS..], &all[..words])
                    .map(Receipt::Known)
            }
            Self::Record(record) => {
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
