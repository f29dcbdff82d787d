use std::marker::PhantomData;

use super::results::{Results, decode};
use super::trace::{BufferUse, fields_of, record};
use super::{Traceable, val};
use crate::graph::{Condition, ConditionSource};
use crate::kernel::sugar::Pending;
use crate::{Result, Stream};

/// A value that an algorithm left on the device, or the error that it met.
///
/// The closure of another algorithm can use its [`val`](Self::val), and then inherits the error.
/// It can be dropped unread: the error then comes back from the next wait on its stream.
/// In a graph, each replay writes it anew.
#[derive(Clone, Debug)]
pub struct DeviceScalar<T> {
    pub(crate) results: Results,
    pub(super) first_word: usize,
    value: PhantomData<T>,
}

impl<T: Traceable> DeviceScalar<T> {
    pub(crate) fn new(results: Results, first_word: usize) -> Self {
        Self { results, first_word, value: PhantomData }
    }

    /// Waits for the value. If the host knew it all along, as it knows the length of a plain
    /// `write_to`, this does not wait for the algorithm.
    pub fn read(&self, stream: &Stream) -> Result<T> {
        Ok(decode(&self.results.read(stream)?, self.first_word))
    }

    /// Queues the download now, and returns a future of the value.
    pub fn read_async(&self, stream: &Stream) -> impl Future<Output = Result<T>> + Send + use<T> {
        let (words, first_word) = (self.results.read_async(stream), self.first_word);
        async move { Ok(decode(&words.await?, first_word)) }
    }

    /// The value, for the closure of an algorithm. The host does not wait for it. Inside
    /// [`on_device!`](crate::kernel::on_device) it is also spelled `*scalar`.
    ///
    /// # Panics
    ///
    /// Outside the closure of an algorithm.
    #[track_caller]
    pub fn val(&self) -> T::Val {
        match self.capture(false) {
            Ok(buffer) => fields_of::<T>(buffer),
            Err(known) => val(known),
        }
    }

    /// Gives the call that is being traced the record of the value, and tells its number. If the
    /// host has the value already, it gives that instead.
    #[track_caller]
    pub(super) fn capture(&self, is_length: bool) -> std::result::Result<u32, T> {
        let source = match &self.results {
            Results::Known(words) => return Err(decode(words, self.first_word)),
            Results::OnDevice(source) => source,
        };
        let first_word = (source.first_result() + self.first_word) as u32;
        let usage = BufferUse::Record { first_word, has_status: source.fallible, is_length };
        Ok(record(|recording| {
            recording.trace.fallible |= source.fallible;
            recording.capture::<T, u64>(usage, &source.words)
        }))
    }

    pub(crate) fn is_replayed(&self) -> bool {
        matches!(&self.results, Results::OnDevice(record) if record.is_replayed)
    }

    pub(crate) fn varies_between_replays(&self) -> bool {
        matches!(&self.results, Results::OnDevice(record) if record.is_replayed && !record.is_constant)
    }
}

impl<T: Traceable> Pending for DeviceScalar<T> {
    type Val = T::Val;

    fn read_on_device(&self) -> T::Val {
        self.val()
    }
}

impl Condition for DeviceScalar<bool> {
    fn source(&self) -> Result<ConditionSource<'_>> {
        Ok(match &self.results {
            Results::Known(words) => ConditionSource::Constant(decode(words, self.first_word)),
            Results::OnDevice(record) => {
                // The value is the low half of its tagged word.
                let tagged = &record.words[record.first_result() + self.first_word..];
                let failure = record.fallible.then(|| &record.words[..1]);
                ConditionSource::Memory { word: &tagged.cast()?[..1], failure }
            }
        })
    }
}
