//! Where a kernel leaves its status and its results.

use std::panic::Location;
use std::sync::Arc;

use super::cleared_record::{self, NextRecord};
use super::parts::tagged;
use super::results::{Record, Results, STATUS_WORDS, describe, interpret};
use super::submit::Mode;
use crate::{DeviceBuffer, Error, ErrorKind, Mailbox, Result, StatusRecord, Stream, Uses};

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
    Record(Record, Option<StatusRecord>, Option<NextRecord>),
}

/// What a kernel is told of its destination. Those that it lacks are null.
#[derive(Default)]
pub(super) struct Addresses<'a> {
    pub results: u64,
    pub status: u64,
    pub host_status: Option<&'a StatusRecord>,
    pub next_record: u64,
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
        let (words, next) = match fallible {
            true => cleared_record::take(stream, STATUS_WORDS + words)?,
            // SAFETY: the kernel writes every word before anything can read one.
            false => (unsafe { DeviceBuffer::<u64>::uninit(stream, words)?.assume_init() }, None),
        };
        let status = (fallible && mode == Mode::Deferred).then(|| {
            let describe = move |[code, first, second, _]: [u64; STATUS_WORDS]| {
                describe(operation, code, first, second)
            };
            StatusRecord::at(stream, site, Arc::new(describe))
        });
        let (device, is_replayed) = (stream.device().clone(), stream.is_capturing());
        let record = Record {
            words,
            device,
            fallible,
            is_replayed,
            is_constant,
            is_variable: false,
            operation,
        };
        Ok(Self::Record(record, status.transpose()?, next))
    }

    /// Adds its memory to `uses`, and tells the kernel where that is.
    pub fn declare<'a>(&'a mut self, uses: &mut Uses<'a>) -> Addresses<'a> {
        let after = |start: u64, words: usize| start + words as u64 * u64::from(tagged::WORD_BYTES);
        match self {
            Self::Nowhere => Addresses::default(),
            Self::Mailbox { mailbox, .. } => {
                let results = mailbox.address();
                Addresses {
                    results,
                    status: after(results, MAILBOX_RESULT_WORDS),
                    ..Addresses::default()
                }
            }
            Self::Record(record, copy, next) => {
                let (status, first_result) = (record.words.address(), record.first_result());
                let next_record = next.as_ref().map_or(0, |next| next.address());
                // An error of the kernel that cleared it is none of this one's.
                uses.overwrites(&mut record.words);
                next.iter_mut().for_each(|next| _ = uses.overwrites(next));
                Addresses {
                    results: after(status, first_result),
                    status,
                    host_status: copy.as_ref(),
                    next_record,
                }
            }
        }
    }

    /// The results of a call over this many items.
    ///
    /// # Safety
    ///
    /// If `has_launched`, a kernel has been queued with the addresses from `declare`.
    pub unsafe fn collect(
        self,
        stream: &Stream,
        mode: Mode,
        (items, has_launched): (usize, bool),
    ) -> Result<Results> {
        match self {
            Self::Nowhere => Ok(Results::known(items)),
            Self::Mailbox { mailbox, words, fallible, operation } => {
                // Any block can still fail after another has published.
                let all = if fallible { mailbox.wait_for_end(stream) } else { mailbox.wait() }?;
                interpret(operation, &all[MAILBOX_RESULT_WORDS..], &all[..words])
                    .map(Results::Known)
            }
            Self::Record(record, _, next) => {
                if let Some(next) = next.filter(|_| has_launched) {
                    // SAFETY: every kernel that can fail clears it.
                    unsafe { cleared_record::keep(stream, next) };
                }
                let results = Results::OnDevice(Arc::new(record));
                if mode == Mode::Host {
                    results.read(stream).map(Results::Known)
                } else {
                    Ok(results)
                }
            }
        }
    }
}
