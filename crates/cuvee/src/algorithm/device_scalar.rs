use std::marker::PhantomData;
use std::sync::Arc;

use super::call::Call;
use super::iter::Length;
use super::parts::tagged;
use super::results::{Record, Results, decode, encode, invalid};
use super::skeleton::Skeleton;
use super::trace::{BufferUse, Hole, close, fields_of, record};
use super::{Submit, Symbolic, Traceable, leaves, val};
use crate::graph::{Condition, ConditionSource};
use crate::kernel::raw::{Type, build};
use crate::kernel::sugar::Pending;
use crate::{DeviceBuffer, Result, Stream};

/// A value that an algorithm left on the device, or the error that it met.
///
/// The closure of another algorithm can use its [`val`](Self::val), and then inherits the error.
/// It can be dropped unread: the error then comes back from the next wait on its stream.
/// In a graph, each replay writes it anew. One that [`new`](Self::new) made is a variable, which can
/// carry a value from one replay to the next.
///
/// ```
/// # use cuvee::{Device, Graph, algorithm::{DeviceScalar, prelude::*}};
/// # let stream = Device::new(0)?.new_stream()?;
/// let mut seed = DeviceScalar::new(&stream, 7u64)?;
/// let (mut graph, noise) = Graph::capture(stream.device(), |capture| {
///     seed.update(capture, |seed| seed + 1)?;
///     random::normal::<f32>(&seed, 100).collect(capture)
/// })?;
/// graph.replay(&stream)?;
/// let first = noise.to_vec(&stream)?;
/// graph.replay(&stream)?;
/// assert_ne!(noise.to_vec(&stream)?, first);
/// assert_eq!(seed.read(&stream)?, 9);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DeviceScalar<T> {
    pub(crate) results: Results,
    pub(super) first_word: usize,
    value: PhantomData<T>,
}

impl<T: Traceable> DeviceScalar<T> {
    pub(crate) fn of(results: Results, first_word: usize) -> Self {
        Self { results, first_word, value: PhantomData }
    }

    /// A variable on the device, which [`update`](Self::update) can write.
    pub fn new(stream: &Stream, value: T) -> Result<Self> {
        let words = Vec::from_iter(encode(value).into_iter().map(u64::from));
        let record = Record {
            words: DeviceBuffer::from_slice(stream, &words)?,
            device: stream.device().clone(),
            fallible: false,
            is_replayed: stream.is_capturing(),
            is_constant: false,
            is_variable: true,
            operation: "DeviceScalar::new",
        };
        Ok(Self::of(Results::OnDevice(Arc::new(record)), 0))
    }

    /// What `f` makes of the value, in one small launch. It can capture other scalars and buffers.
    ///
    /// A chain that uses the result can spare that launch by computing it in its own closure.
    #[track_caller]
    pub fn map<S: Submit, U: Symbolic>(
        &self,
        stream: S,
        f: impl FnOnce(T::Val) -> U,
    ) -> Result<S::Scalar<U::Host>> {
        let mut call = Call::new("DeviceScalar::map");
        call.require_len(1);
        close(f(self.val()));
        Ok(S::scalar(&call.run(stream, Skeleton::Single)?))
    }

    /// Replaces the value by what `f` makes of it. If that fails, the value stays as it is.
    ///
    /// It must be a variable that [`new`](Self::new) made, with no clone and no read in progress.
    #[track_caller]
    pub fn update<S: Submit>(
        &mut self,
        stream: S,
        f: impl FnOnce(T::Val) -> T::Val,
    ) -> Result<S::Scalar<()>> {
        let mut call = Call::new("DeviceScalar::update");
        call.require_len(1);
        let words = tagged::to_words(&leaves(f(self.val())));
        let variable = match &mut self.results {
            Results::OnDevice(record) if record.is_variable => Arc::get_mut(record)
                .ok_or("a clone or a pending read shares the value: drop that first"),
            _ => Err(
                "an algorithm's result cannot be written: make a variable with `DeviceScalar::new`",
            ),
        };
        let variable = variable.map_err(|problem| invalid(call.operation, problem))?;
        let sink = call.sink::<u64>(&mut variable.words);
        for (index, word) in words.into_iter().enumerate() {
            Hole::Write(sink)
                .leave(Type::Bool, &[build::constant(Type::U64, index), word.cast(Type::U64)]);
        }
        close(());
        Ok(S::scalar(&call.run(stream, Skeleton::Single)?))
    }

    /// Replaces the value of a variable by one from the host, as [`update`](Self::update) does.
    #[track_caller]
    pub fn write<S: Submit>(&mut self, stream: S, value: T) -> Result<S::Scalar<()>> {
        self.update(stream, |_| val(value))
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
        match self.capture() {
            Ok(buffer) => fields_of::<T>(buffer),
            Err(known) => val(known),
        }
    }

    /// Gives the call that is being traced the record of the value, and tells its number. If the
    /// host has the value already, it gives that instead.
    #[track_caller]
    pub(super) fn capture(&self) -> std::result::Result<u32, T> {
        let source = match &self.results {
            Results::Known(words) => return Err(decode(words, self.first_word)),
            Results::OnDevice(source) => source,
        };
        let first_word = (source.first_result() + self.first_word) as u32;
        let usage = BufferUse::Record { first_word, has_status: source.fallible };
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

impl DeviceScalar<usize> {
    /// The value, as the length of a chain that has room for `most` items.
    pub(super) fn as_length(&self, most: usize) -> Length {
        match self.capture() {
            Ok(buffer) => Length::new(most, Some(fields_of::<usize>(buffer).min(most))),
            Err(known) => Length::known(known.min(most)),
        }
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
