//! Where the results of a kernel are, and how they are read.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Traceable, result_copier};
use crate::{Device, DeviceBuffer, Error, ErrorKind, Mailbox, Result, StatusRecord, Stream};

/// The words in which a kernel reports an error, by the steps of a [`StatusRecord`]: a [`Failure`],
/// or zero, and then its two numbers.
pub(crate) const STATUS_WORDS: usize = StatusRecord::WORDS;

#[derive(Clone, Copy)]
pub(crate) enum Failure {
    /// With the index and the length.
    IndexOutOfRange = 1,
    /// With the two lengths.
    UnequalLengths = 2,
    /// With the [number](assertion_number) of its message.
    Assertion = 3,
}

/// The messages of the assertions in closures. An error is passed from kernel to kernel as numbers,
/// so it can outlive the kernel that has the assertion.
static ASSERTIONS: Mutex<BTreeMap<u64, String>> = Mutex::new(BTreeMap::new());

/// The number that stands for this message. It is the same in every run, so that the driver's
/// cache on disk still finds the kernel.
pub(crate) fn assertion_number(message: String) -> u64 {
    let hash = FxBuildHasher.hash_one(&message);
    // In the child of a `fork`, a thread that is gone may hold the lock, and no kernel will run.
    if !crate::background::fork::is_child() {
        ASSERTIONS.lock().unwrap_or_else(PoisonError::into_inner).insert(hash, message);
    }
    hash
}

pub(crate) fn invalid(operation: &'static str, message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, operation, message)
}

pub(crate) fn unequal_lengths(operation: &'static str, a: u64, b: u64) -> Error {
    invalid(operation, format!("the lengths {a} and {b} must be equal"))
}

/// The 32-bit pieces of a kernel's results.
pub(crate) type Words = SmallVec<[u32; 4]>;

/// The value that starts at word `first`.
pub(crate) fn decode<T: Traceable>(words: &[u32], first: usize) -> T {
    let mut words = words[first..].iter().map(|&word| u64::from(word));
    T::from_fields(&mut |ty| {
        words
            .by_ref()
            .take(ty.bytes().div_ceil(4) as usize)
            .zip([0, 32])
            .map(|(w, by)| w << by)
            .sum()
    })
}

/// The inverse of [`decode`].
pub(crate) fn encode(value: impl Traceable) -> Words {
    let mut words = Words::new();
    value.for_each_field(&mut |ty, bits| {
        let halves = [bits & ty.mask(), bits >> 32].map(|half| half as u32);
        words.extend_from_slice(&halves[..ty.bytes().div_ceil(4) as usize]);
    });
    words
}

/// The words of a length.
pub(crate) const LENGTH_WORDS: usize = 2;

/// The results of a kernel.
#[derive(Clone, Debug)]
pub enum Results {
    Known(Words),
    OnDevice(Arc<Record>),
}

/// Results in device memory, as tagged words.
#[derive(Debug)]
pub struct Record {
    pub(crate) words: DeviceBuffer<u64>,
    pub(crate) device: Arc<Device>,
    /// Whether a status comes before the results.
    pub(crate) fallible: bool,
    /// Whether a graph writes it, so that each replay can give other results.
    pub(crate) is_replayed: bool,
    /// Whether its only result is a length that the host gave.
    pub(crate) is_constant: bool,
    /// Whether it was made to be written again.
    pub(crate) is_variable: bool,
    pub(crate) operation: &'static str,
}

impl Results {
    /// The results of a kernel whose only result is a length that the host knows.
    pub(crate) fn known(len: usize) -> Self {
        Self::Known([len as u32, (len >> 32) as u32].into_iter().collect())
    }

    /// Waits for the results, or for the error that the kernel or one before it met.
    pub(crate) fn read(&self, stream: &Stream) -> Result<Words> {
        match self {
            Self::Known(words) => Ok(words.clone()),
            Self::OnDevice(record) => record.interpret(&match record.send(stream) {
                Some(mailbox) => result_copier::unpack(mailbox?.wait()?, record.words.len()),
                None => record.words.to_vec(stream)?,
            }),
        }
    }

    pub(crate) fn read_async(
        &self,
        stream: &Stream,
    ) -> impl Future<Output = Result<Words>> + use<> {
        let queued = match self {
            Self::Known(words) => ControlFlow::Break(words.clone()),
            Self::OnDevice(record) => {
                let sent = record.send(stream).map(|mailbox| mailbox.map(Mailbox::into_future));
                let way = sent.ok_or_else(|| record.words.to_vec_async(stream));
                ControlFlow::Continue((record.clone(), way))
            }
        };
        async move {
            match queued {
                ControlFlow::Break(words) => Ok(words),
                ControlFlow::Continue((record, way)) => record.interpret(&match way {
                    Ok(delivery) => result_copier::unpack(delivery?.await?, record.words.len()),
                    Err(download) => download.await?,
                }),
            }
        }
    }
}

impl Record {
    fn send(&self, stream: &Stream) -> Option<Result<Mailbox>> {
        result_copier::send(stream, &self.words, &self.device)
    }

    pub(crate) fn first_result(&self) -> usize {
        if self.fallible { STATUS_WORDS } else { 0 }
    }

    pub(crate) fn interpret(&self, words: &[u64]) -> Result<Words> {
        let (status, results) = words.split_at(self.first_result());
        interpret(self.operation, status, results)
    }
}

/// The data of the tagged results, or the error in the status, which may be absent.
pub(crate) fn interpret(operation: &'static str, status: &[u64], results: &[u64]) -> Result<Words> {
    match status {
        &[code @ (1..), first, second, _] => Err(describe(operation, code, first, second)),
        _ => Ok(results.iter().map(|&word| word as u32).collect()),
    }
}

/// The error for the words of a status.
pub(crate) fn describe(operation: &'static str, code: u64, first: u64, second: u64) -> Error {
    if code == Failure::UnequalLengths as u64 {
        return unequal_lengths(operation, first, second);
    }
    if code == Failure::Assertion as u64
        && let Some(message) = ASSERTIONS.lock().unwrap_or_else(PoisonError::into_inner).get(&first)
    {
        return invalid(operation, message);
    }
    // A negative index has wrapped, and no length comes near those numbers.
    invalid(operation, format!("index {} is out of range for length {second}", first as i64))
}
