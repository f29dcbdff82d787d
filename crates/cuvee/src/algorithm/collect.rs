use bytemuck::Pod;

use super::arrangement::Arrangement;
use super::call::Call;
use super::columns::{Columns, Plain, Stored, store};
use super::iter::Kind;
use super::launch::ChainGrid;
use super::lookup::fail_if;
use super::reduce::Host;
use super::skeleton::Skeleton;
use super::submit::{Mode, allocate};
use super::trace::{Combiner, Hole, Role, close, routine};
use super::{DeviceIterator, Integer, Number, Submit, Symbolic, Unscanned, Val, leaves, val};
use crate::kernel::raw::Type;
use crate::{DeviceBuffer, DeviceSlice, Element, Result};

/// Two sequences, in the form that `S` asks for.
pub(super) type Buffers<S, A, B> = (<S as Submit>::Buffer<A>, <S as Submit>::Buffer<B>);

/// Ends a chain in device memory.
pub trait Collect: DeviceIterator {
    /// The items in a new buffer.
    #[track_caller]
    fn collect<S: Submit>(self, stream: S) -> Result<S::Buffer<Host<Self>>>
    where
        Self::Item: Symbolic<Host: Pod>,
    {
        self.collect_columns::<S, Plain>(stream)
    }

    /// Like [`collect`](Self::collect), with a buffer for each of the [`Columns`] of a tuple.
    ///
    /// ```
    /// # use cuvee::{Device, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let table = range(1..4u32).map(|i| (i * i, i.cast::<f32>() / 2.0, i.gt(1).cast::<u8>()));
    /// let (squares, halves, mask) = table.collect_columns(&stream)?;
    /// assert_eq!(squares.to_vec(&stream)?, [1, 4, 9]);
    /// assert_eq!(halves.to_vec(&stream)?, [0.5, 1.0, 1.5]);
    /// assert_eq!(mask.to_vec(&stream)?, [0, 1, 1]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn collect_columns<S: Submit, Form>(self, stream: S) -> Result<Stored<Self::Item, Form, S>>
    where
        Self::Item: Columns<Form>,
    {
        let mut call = Call::new("collect");
        close(self.trace(&mut call));
        store::<Self::Item, Form, S>(call, stream, Self::Kind::STORE)
    }

    /// The two halves of each item in two new buffers.
    #[track_caller]
    fn unzip<S: Submit, A, B>(self, stream: S) -> Result<Buffers<S, A::Host, B::Host>>
    where
        Self: DeviceIterator<Item = (A, B)>,
        A: Symbolic<Host: Pod>,
        B: Symbolic<Host: Pod>,
    {
        self.collect_columns::<S, (Plain, Plain)>(stream)
    }

    /// The items for which `predicate` holds and the others, each in their order.
    #[track_caller]
    fn partition<S: Submit>(
        self,
        stream: S,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> Result<Buffers<S, Host<Self>, Host<Self>>>
    where
        Self: DeviceIterator<Item: Symbolic<Host: Pod>, Kind: Unscanned>,
    {
        let mut call = Call::new("partition");
        let item = self.trace(&mut call);
        close((item, predicate(item)));
        let allocate = || allocate::<S, Host<Self>>(stream, call.most_items()?);
        let (mut first, mut second) = (allocate()?, allocate()?);
        let mut call = call;
        call.output::<Host<Self>>(&mut first);
        call.output::<Host<Self>>(&mut second);
        let results = call.run(stream, Skeleton::Partition)?;
        // SAFETY: the kernel writes as many items to each as its results say.
        unsafe { Ok((stream.buffer(first, &results, 0)?, stream.buffer(second, &results, 1)?)) }
    }

    /// Writes the items to the start of `output`, and gives their number.
    ///
    /// `output` must be as long as the chain. If the host cannot know that length, as after a
    /// filter, it must have room for the most that there can be.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mut out = DeviceBuffer::<i32>::zeroed(&stream, 4)?;
    /// assert_eq!(range(1..5).filter(|i| i.gt(2)).write_to(&stream, &mut out)?, 2);
    /// assert_eq!(out.to_vec(&stream)?, [3, 4, 0, 0]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn write_to<S: Submit>(
        self,
        stream: S,
        output: &mut DeviceSlice<impl Element<Host<Self>>>,
    ) -> Result<S::Scalar<usize>>
    where
        Self::Item: Symbolic<Host: Pod>,
    {
        let mut call = Call::new("write_to");
        close(self.trace(&mut call));
        let (most, room) = (call.most_items()?, output.len());
        let drops_items = call.arrangement.is_some_and(Arrangement::may_drop_items);
        if call.host_len().is_some() && !Self::Kind::MAY_DROP_ITEMS && !drops_items {
            call.require_len(room);
        } else if room < most {
            call.fail(format!("there may be {most} items, and the output has room for {room}"));
        }
        call.output::<Host<Self>>(output);
        Ok(S::scalar(&call.run(stream, Self::Kind::STORE)?))
    }

    /// Does `output[index] = value` for each `(index, value)`. Of those that share an index the
    /// last wins, as in a loop. An index out of range is an error; the others are still written.
    ///
    /// Finding the winners takes a second pass and 4 bytes of scratch for each element of
    /// `output`. [`scatter_unique`](Self::scatter_unique) needs neither.
    #[track_caller]
    fn scatter<S: Submit, I: Integer, V>(
        self,
        stream: S,
        output: &mut DeviceSlice<impl Element<V::Host>>,
    ) -> Result<S::Scalar<()>>
    where
        Self: DeviceIterator<Item = (Val<I>, V), Kind: Unscanned>,
        V: Symbolic<Host: Pod>,
    {
        let mut call = Call::new("scatter");
        let (index, value) = self.trace(&mut call);
        let slots = output.len();
        close((check_index(index, slots), value));
        let has_wide_marks = call.most_items()? > u32::MAX as usize;
        routine(Role::Settings, |()| val(has_wide_marks));
        let words = if S::MODE == Mode::LoadOnly { 0 } else { slots << u32::from(has_wide_marks) };
        let mut marks = DeviceBuffer::<u32>::zeroed(stream.stream(), words)?;
        let mut call = call;
        call.output::<V::Host>(output);
        call.sink::<u32>(&mut marks);
        let grid = ChainGrid::ThenFor(slots);
        Ok(S::scalar(&call.run_on(stream.stream(), S::MODE, Skeleton::Scatter, grid)?))
    }

    /// Like [`scatter`](Self::scatter), in one pass, for indices that all differ. An element that
    /// several items write gets its bytes from any of them.
    #[track_caller]
    fn scatter_unique<S: Submit, I: Integer, V>(
        self,
        stream: S,
        output: &mut DeviceSlice<impl Element<V::Host>>,
    ) -> Result<S::Scalar<()>>
    where
        Self: DeviceIterator<Item = (Val<I>, V)>,
        V: Symbolic<Host: Pod>,
    {
        let mut call = Call::new("scatter_unique");
        let (index, value) = self.trace(&mut call);
        let index = check_index(index, output.len());
        call.store(output, index, value);
        close(());
        Ok(S::scalar(&call.run(stream, Self::Kind::VISIT)?))
    }

    /// Does `output[index] += value` for each `(index, value)`, atomically, for numbers of 32 or 64 bits.
    ///
    /// Floats are added in an order that varies from run to run, and a subnormal `f32` counts as zero.
    /// For totals that repeat bit for bit, sort by index and [reduce](super::Group::reduce_by_key).
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mut totals = DeviceBuffer::from_slice(&stream, &[100u32, 0])?;
    /// range(1..6u32).map(|i| (i % 2, i)).scatter_add(&stream, &mut totals)?;
    /// assert_eq!(totals.to_vec(&stream)?, [106, 9]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn scatter_add<S: Submit, I: Integer, T: Number>(
        self,
        stream: S,
        output: &mut DeviceSlice<T>,
    ) -> Result<S::Scalar<()>>
    where
        Self: DeviceIterator<Item = (Val<I>, Val<T>)>,
    {
        accumulate("scatter_add", self, stream, output, Combiner::Sum)
    }

    /// Like [`scatter_add`](Self::scatter_add), keeping the lesser. Floats compare as in `total_cmp`.
    #[track_caller]
    fn scatter_min<S: Submit, I: Integer, T: Number>(
        self,
        stream: S,
        output: &mut DeviceSlice<T>,
    ) -> Result<S::Scalar<()>>
    where
        Self: DeviceIterator<Item = (Val<I>, Val<T>)>,
    {
        accumulate("scatter_min", self, stream, output, Combiner::Min)
    }

    /// Like [`scatter_add`](Self::scatter_add), keeping the greater. Floats compare as in `total_cmp`.
    #[track_caller]
    fn scatter_max<S: Submit, I: Integer, T: Number>(
        self,
        stream: S,
        output: &mut DeviceSlice<T>,
    ) -> Result<S::Scalar<()>>
    where
        Self: DeviceIterator<Item = (Val<I>, Val<T>)>,
    {
        accumulate("scatter_max", self, stream, output, Combiner::Max)
    }
}

impl<I: DeviceIterator> Collect for I {}

#[track_caller]
fn accumulate<S: Submit, I: Integer, T: Number, C: DeviceIterator<Item = (Val<I>, Val<T>)>>(
    operation: &'static str,
    items: C,
    stream: S,
    output: &mut DeviceSlice<T>,
    combiner: Combiner,
) -> Result<S::Scalar<()>> {
    const { assert!(size_of::<T>() >= 4, "atomic updates need a type of 32 or 64 bits") };
    let mut call = Call::new(operation);
    let (index, value) = items.trace(&mut call);
    let operands = leaves((check_index(index, output.len()), value));
    Hole::Accumulate(call.sink::<T>(output), combiner.number()).leave(Type::Bool, &operands);
    close(());
    Ok(S::scalar(&call.run(stream, C::Kind::VISIT)?))
}

/// The index, which makes the algorithm fail unless it is below `len`.
fn check_index<I: Integer>(index: Val<I>, len: usize) -> Val<usize> {
    let (index, len) = (index.cast::<usize>(), val(len));
    fail_if(index.ge(len), index, len);
    index
}
