//! Queues a program's work through cuvee.

use super::machine::Machine;
use super::memory::Memory;
use super::oracle::words;
use super::program::*;
use super::{copy_through_array, hold_briefly};
use cuvee::algorithm::prelude::*;
use cuvee::interop::BorrowedSlice;
use cuvee::memory::Pitched;
use cuvee::{DeviceSlice, Launch, RangeCopy, Result, Stream, Uses, driver};

type Words = DeviceSlice<u32>;

impl Machine<'_> {
    pub fn queue(&self, stream: &Stream, work: &Work) -> Result<()> {
        match *work {
            Work::Allocate(id, source, len, salt) => {
                // An allocation for no stream is not the capture's, so that makes no output.
                let is_outside = source == Source::CacheForAnyStream && stream.is_capturing();
                let source = if is_outside { Source::Cache } else { source };
                let other = self.stream(salt as usize % STREAMS);
                let home = if salt < 50 && !stream.is_capturing() { &other } else { stream };
                self.put(id, Memory::new(self.rig, [home, stream], source, len, salt)?);
                Ok(())
            }
            Work::Drop(id) => {
                drop(self.take(id));
                Ok(())
            }
            Work::Write(how, ref to, value) => {
                self.writing(to, |to| self.write(stream, how, to, value))
            }
            Work::Transfer(how, ref from, ref to) if from.buffer == to.buffer => {
                self.with_mut(to.buffer, |both| {
                    let (from, to, both) = (&from.range, &to.range, both.on_device_mut());
                    let (low, high) = both.split_at_mut(both.len() / 2);
                    let in_high =
                        |at: &std::ops::Range<_>| at.start - low.len()..at.end - low.len();
                    let (from, to) = match from.end <= low.len() && to.start >= low.len() {
                        true => (&low[from.clone()], &mut high[in_high(to)]),
                        false => (&high[in_high(from)], &mut low[to.clone()]),
                    };
                    self.transfer(stream, how, from, to)
                })
            }
            Work::Transfer(how, ref from, ref to) => self
                .reading(from, |from| self.writing(to, |to| self.transfer(stream, how, from, to))),
            Work::Repeat(..) => unreachable!("only a capture has these"),
            Work::SetBias(bias) => self.rig.bias.write(stream, bias),
            Work::AddBias => self.with_mut(BIASED, |all| {
                let (len, all) = (all.on_device().len(), all.on_device_mut());
                let shape = Launch::for_elements(len);
                // SAFETY: it touches `len` elements, and they order its launches.
                unsafe { self.rig.add_bias.launch(stream, shape, (all, len as u32)) }
            }),
        }
    }

    pub fn write(&self, stream: &Stream, how: Write, to: &mut Words, value: u32) -> Result<()> {
        let (address, len) = (to.address(), to.len());
        match how {
            Write::Upload => to.copy_from_slice(stream, &words(len, value)),
            Write::Zero => to.fill_zero(stream),
            Write::Sort => to.sort(stream),
            Write::Fill => to.fill(stream, value),
            Write::Lend if len == 0 => stream.lend(Uses::new().writes(to), |_| ()),
            Write::Lend => {
                let memset = driver::table()?.cuMemsetD32Async;
                // SAFETY: it writes the elements that are lent.
                let queue = |raw| unsafe { memset(address, value, len, raw) };
                driver::check("cuMemsetD32Async", stream.lend(Uses::new().writes(to), queue)?)
            }
            // SAFETY: it touches the first `len` elements.
            Write::AddByKernel => unsafe {
                self.rig.add_to.launch(stream, Launch::for_elements(len), (to, value, len as u32))
            },
            Write::AddByBorrower if !stream.is_capturing() => {
                // SAFETY: the elements are lent to this stream until the closure returns.
                let borrow = || unsafe { BorrowedSlice::<u32>::new(stream, address, len) };
                let other = self.stream(value as usize % STREAMS);
                let add = |_| self.write(&other, Write::AddByKernel, &mut borrow()?, value);
                stream.lend(Uses::new().writes(to), add)?
            }
            Write::AddByAlgorithm | Write::AddByBorrower => to.update(stream, |word| word + value),
        }
    }

    fn transfer(&self, stream: &Stream, how: Transfer, from: &Words, to: &mut Words) -> Result<()> {
        let (len, later) = (to.len(), stream.deferred());
        match how {
            Transfer::Copy => to.copy_from(stream, from),
            // SAFETY: it touches the first `len` elements of each.
            Transfer::CopyByKernel => unsafe {
                let shape = Launch::for_elements(len);
                self.rig.copy_words.launch(stream, shape, (from, to, len as u32))
            },
            Transfer::CopyThroughArray => copy_through_array([stream, &self.stream(0)], from, to),
            Transfer::Rectangle => {
                let shape = Pitched { width: 2, height: len / 3, from_pitch: 3, to_pitch: 3 };
                to.copy_2d_from(stream, from, shape)
            }
            Transfer::Ranges => {
                let copy = |run| RangeCopy { from: run * 7, to: (len / 7 - 1 - run) * 7, len: 7 };
                to.copy_ranges_from(stream, from, &Vec::from_iter((0..len / 7).map(copy)))
            }
            Transfer::Mix => to.update_with(later, from, |to, from| (to >> 1) ^ from).map(drop),
            Transfer::Scan => from.iter().inclusive_sum().write_to(later, to).map(drop),
            Transfer::AddSum => {
                let sum = from.iter().sum(later)?;
                to.update_with(later, repeat(()).with(&sum), |to, (_, sum)| to + sum).map(drop)
            }
        }
    }

    /// Adds `amount` to each element, a piece at a time, on all the streams.
    pub fn add_in_pieces(&self, how: Pieces, all: &mut Words, amount: u32) -> Result<()> {
        let size = all.len().div_ceil(STREAMS).max(1);
        let add = |index: usize, piece: &mut Words| {
            self.write(&self.stream(index % STREAMS), Write::AddByKernel, piece, amount)
        };
        match how {
            Pieces::Threads => std::thread::scope(|scope| {
                let pieces = all.chunks_mut(size).enumerate();
                let threads: Vec<_> =
                    pieces.map(|(i, it)| scope.spawn(move || add(i, it))).collect();
                threads.into_iter().try_for_each(|thread| thread.join().unwrap())
            }),
            Pieces::SharedWrites => all.chunks(size).enumerate().try_for_each(|(index, piece)| {
                let (stream, len) = (self.stream(index), piece.len());
                // Only another kind of use orders a shared write after an earlier one.
                self.stream(0).lend(Uses::new().reads(piece), |_| ())?;
                // SAFETY: the pieces are disjoint, and the host holds no borrow of them.
                unsafe {
                    let arguments = (piece.shared_write(), amount, len as u32);
                    self.rig.add_to.launch(&stream, Launch::for_elements(len), arguments)
                }
            }),
            Pieces::Slivers => {
                // With the streams held, no use is known to have finished.
                (0..STREAMS).try_for_each(|index| hold_briefly(&self.stream(index)))?;
                all.chunks_mut(1).enumerate().try_for_each(|(index, piece)| add(index, piece))
            }
        }
    }
}
