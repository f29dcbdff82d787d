use std::marker::PhantomData;

use super::call::Call;
use super::receipt::{Receipt, decode};
use super::trace::{Op, record};
use super::{Symbolic, Traceable, val};
use crate::{Result, Stream};

/// A value that an algorithm left on the device, or the error that it met.
///
/// [`with`](super::DeviceIterator::with) passes it to another algorithm, which inherits the error.
/// It can be dropped unread: the error then comes back from the next wait on its stream.
/// In a graph, each replay writes it anew.
#[derive(Clone, Debug)]
pub struct DeviceScalar<T> {
    pub(crate) receipt: Receipt,
    first_word: usize,
    value: PhantomData<T>,
}

impl<T: Traceable> DeviceScalar<T> {
    pub(crate) fn new(receipt: Receipt, first_word: usize) -> Self {
        Self { receipt, first_word, value: PhantomData }
    }

    /// Waits for the value. If the host knew it all along, as it knows the length of a plain
    /// `write_to`, this does not wait for the algorithm.
    pub fn read(&self, stream: &Stream) -> Result<T> {
        Ok(decode(&self.receipt.read(stream)?, self.first_word))
    }

    /// Queues the download now, and returns a future of the value.
    pub fn read_async(&self, stream: &Stream) -> impl Future<Output = Result<T>> + Send + use<T> {
        let (words, first_word) = (self.receipt.read_async(stream), self.first_word);
        async move { Ok(decode(&words.await?, first_word)) }
    }

    /// The value, if the host has it already.
    pub(crate) fn known(&self) -> Option<T> {
        match &self.receipt {
            Receipt::Known(words) => Some(decode(words, self.first_word)),
            Receipt::OnDevice(_) => None,
        }
    }

    pub(crate) fn is_replayed(&self) -> bool {
        matches!(&self.receipt, Receipt::OnDevice(record) if record.is_replayed)
    }

    pub(crate) fn varies_between_replays(&self) -> bool {
        matches!(&self.receipt, Receipt::OnDevice(record) if record.is_replayed && !record.is_constant)
    }

    pub(crate) fn trace<'a>(&'a self, call: &mut Call<'a>) -> T::Val {
        let source = match &self.receipt {
            Receipt::Known(words) => return val(decode::<T>(words, self.first_word)),
            Receipt::OnDevice(source) => source,
        };
        let buffer = call.record(source);
        let mut next = (source.first_result() + self.first_word) as u32;
        T::Val::from_leaves(&mut |ty| {
            let word = next;
            next += ty.bytes().div_ceil(4);
            record(|trace| trace.push(Op::Recorded, ty, [buffer, word, 0]))
        })
    }
}
