use bytemuck::Pod;
use cuvee_ir::build::{self, Array, Value};
use cuvee_ir::{Axis, Memory, MemoryKind, Special, Type, WARP_SIZE};

use super::group::sealed::{Exchange, Scanned};
use super::sealed::Threads;
use super::{Grid, Team, ThreadGroup, Turn, Warp, Xyz, special};
use crate::kernel::val::{from_each, leaves};
use crate::kernel::view::{Path, size};
use crate::kernel::{Cell, IntoIndex, IntoVal, SliceMut, Symbolic, Traceable, Val, at_caller};

const WARP: usize = WARP_SIZE as usize;

/// What messages call a block's arrays.
const SHARED: &str = "shared";

/// The threads that run on one multiprocessor, and share memory there.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    threads: [u32; 3],
}

impl Block {
    pub(in crate::kernel) fn new(threads: [u32; 3]) -> Self {
        Self { threads }
    }

    /// The whole launch.
    pub fn grid(self) -> Grid {
        Grid(self)
    }

    /// This thread's warp.
    pub fn warp(self) -> Warp {
        Warp(self)
    }

    /// This thread's place in the block.
    #[doc(alias = "threadIdx")]
    #[track_caller]
    pub fn thread(self) -> Xyz {
        Xyz::from_fn(|axis| self.turn_along(axis).rank)
    }

    /// The number of threads along each axis, as constants.
    #[doc(alias = "blockDim")]
    #[track_caller]
    pub fn shape(self) -> Xyz {
        Xyz::from_fn(|axis| self.turn_along(axis).count)
    }

    /// The block's place in the grid.
    #[doc(alias = "blockIdx")]
    #[track_caller]
    pub fn index(self) -> Xyz {
        Xyz::from_fn(|axis| special(Special::BlockIndex(axis)))
    }

    /// The block's number among all of the grid's, with x varying fastest.
    #[track_caller]
    pub fn number(self) -> Val<usize> {
        Val::from_value(build::block_rank())
    }

    /// A `T` in shared memory, which starts as zeros. Each call makes another. One that is made in a
    /// loop gets no zeros, and is refused unless each round writes what it reads.
    ///
    /// Two threads may reach one element, if one of them writes it, only with a
    /// [`sync`](ThreadGroup::sync) between them or through an atomic view.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, kernel::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// #[kernel(threads = 4)]
    /// fn reverse(block: Block, x: SliceMut<u32>) {
    ///     let (staged, t) = (block.shared::<[u32; 4]>(), block.thread().x);
    ///     staged[t] = x[t];
    ///     block.sync();
    ///     x[t] = staged[3 - t];
    /// }
    ///
    /// let mut x = DeviceBuffer::from_slice(&stream, &[1_u32, 2, 3, 4])?;
    /// reverse(&stream, &mut x)?;
    /// assert_eq!(x.to_vec(&stream)?, [4, 3, 2, 1]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "__shared__")]
    #[track_caller]
    pub fn shared<T: Traceable + Pod>(self) -> Cell<T> {
        at_caller(|| Cell::new(Path::declare::<T>(SHARED, MemoryKind::Shared, None, &[])))
    }

    /// Like [`shared`](Self::shared), for `len` elements. The length must depend only on the
    /// kernel's arguments, and each launch gets as much memory as it needs.
    #[doc(alias = "extern __shared__")]
    #[track_caller]
    pub fn shared_slice<T: Traceable + Pod>(self, len: impl IntoIndex) -> SliceMut<T> {
        at_caller(|| {
            let axis = (len.into_index().value(), size(1));
            SliceMut::new(Path::declare::<T>(SHARED, MemoryKind::Shared, None, &[axis]))
        })
    }

    pub(super) fn has_whole_warps(self) -> bool {
        self.threads().is_multiple_of(WARP)
    }

    pub(super) fn turn_along(self, axis: Axis) -> Turn {
        match self.threads[axis as usize] {
            1 => Turn::alone(),
            count => Turn::within_block(special(Special::ThreadIndex(axis)), count as usize),
        }
    }

    /// The threads of the y and z axes, as one axis.
    fn turn_down(self) -> Turn {
        let ([_, height, depth], place) = (self.threads.map(|it| it as usize), self.thread());
        Turn::within_block(place.y + place.z * height, height * depth)
    }

    /// Gives every thread one value from each part of the block, by way of shared memory. A part is
    /// a warp, from whose lane `lane` it comes, or each thread if the warps are not whole.
    fn gather<V: Symbolic>(self, value: V, lane: usize) -> Slots<V> {
        if !self.has_whole_warps() {
            return Slots::publish(value, self.rank(), self.threads(), Val::constant(true));
        }
        let warp = self.warp();
        Slots::publish(value, warp.index(), self.threads() / WARP, warp.lane().eq(lane))
    }
}

/// Values in shared memory, with an array for each of their scalars.
struct Slots<V> {
    arrays: Vec<Array>,
    count: usize,
    like: V,
}

impl<V: Symbolic> Slots<V> {
    /// Makes `count` slots, lets the threads where `writes` holds fill one each, and waits for them.
    fn publish(value: V, slot: Val<usize>, count: usize, writes: Val<bool>) -> Self {
        let stored: Vec<_> = leaves(value).into_iter().map(storable).collect();
        let declare = |leaf: &Value| {
            let (name, fields, align) = (SHARED.into(), vec![leaf.ty()], leaf.ty().bytes());
            let memory = Memory { name, kind: MemoryKind::Shared, fields, align, surface: None };
            Array::new(memory, None, &[(size(count), size(1))])
        };
        let arrays: Vec<_> = stored.iter().map(declare).collect();
        // Other threads may still be reading what the last pass of the loop left here.
        if build::is_in_loop() {
            build::sync_block();
        }
        for (array, &leaf) in arrays.iter().zip(&stored) {
            if let Some(place) = array.at(&[slot.value()], 1, writes.value()) {
                place.write(0, &[leaf], false);
            }
        }
        build::sync_block();
        Self { arrays, count, like: value }
    }

    /// The values of `len` slots from `first` on.
    fn read(&self, first: Val<usize>, len: usize) -> Vec<V> {
        let read = |array: &Array| {
            let place = array.at(&[first.value()], len as u32, Val::constant(true).value());
            place.expect("the array was declared in this region").read(false)
        };
        let columns: Vec<_> = self.arrays.iter().map(read).collect();
        let value = |slot: usize| {
            let scalars = columns.iter().zip(leaves(self.like));
            from_each(scalars.map(|(column, like)| column[slot].cast(like.ty())))
        };
        (0..len).map(value).collect()
    }

    fn all(&self) -> Vec<V> {
        self.read(Val::constant(0), self.count)
    }
}

fn storable(leaf: Value) -> Value {
    if leaf.ty() == Type::Bool { leaf.cast(Type::U8) } else { leaf }
}

impl Threads for Block {
    fn turn(self) -> Turn {
        let across = self.turn_along(Axis::X);
        Turn::within_block(across.rank + self.turn_down().rank * across.count, self.threads())
    }

    fn turns(self, width: Option<usize>) -> [Turn; 2] {
        match self.threads {
            [_, 1, 1] => self.turn().folded(width),
            _ => [self.turn_down(), self.turn_along(Axis::X)],
        }
    }
}

impl Exchange for Block {
    fn threads(self) -> usize {
        self.threads.iter().product::<u32>() as usize
    }

    fn turn_in_grid(self) -> Turn {
        self.grid().spread(Turn::alone())
    }

    fn exchange<V: Symbolic>(self, value: V, rank_bits: usize) -> V {
        if self.has_whole_warps() && rank_bits < WARP {
            return self.warp().exchange(value, rank_bits);
        }
        let (rank, count) = (self.rank(), self.threads());
        let partner = (rank ^ rank_bits).lt(count).select(rank ^ rank_bits, rank);
        Slots::publish(value, rank, count, Val::constant(true)).read(partner, 1)[0]
    }

    fn reduce_by_warps<V: Symbolic>(
        self,
        value: V,
        in_warp: impl Fn(V) -> V,
        combine: impl Fn(V, V) -> V,
    ) -> V {
        let part = if self.has_whole_warps() { in_warp(value) } else { value };
        self.gather(part, 0).all().into_iter().reduce(combine).expect("a block has a thread")
    }

    fn scan<V: Symbolic>(self, value: V, combine: &impl Fn(V, V) -> V) -> Scanned<V> {
        let (part, own) = match self.has_whole_warps() {
            true => (self.warp().index(), self.warp().scan(value, combine)),
            false => (self.rank(), Scanned { inclusive: value, exclusive: value }),
        };
        let totals = self.gather(own.inclusive, WARP - 1).all();
        let (mut running, mut before) = (totals[0], totals[0]);
        for (earlier, &total) in totals.iter().enumerate().take(totals.len() - 1).skip(1) {
            running = combine(running, total);
            before = part.gt(earlier).select(running, before);
        }
        let after_before = |own: V| part.eq(0).select(own, combine(before, own));
        let exclusive = match self.has_whole_warps() {
            true => self.warp().lane().eq(0).select(before, after_before(own.exclusive)),
            false => before,
        };
        Scanned { inclusive: after_before(own.inclusive), exclusive }
    }
}

impl ThreadGroup for Block {
    fn sync(self) {
        build::sync_block();
    }

    fn any(self, condition: impl IntoVal<bool>) -> Val<bool> {
        Val::from_value(build::sync_block_any(condition.into_val().value()))
    }

    fn all(self, condition: impl IntoVal<bool>) -> Val<bool> {
        !self.any(!condition.into_val())
    }

    fn count(self, condition: impl IntoVal<bool>) -> Val<u32> {
        Val::from_value(build::sync_block_count(condition.into_val().value()))
    }

    fn broadcast<V: Symbolic>(self, value: V, from: impl IntoIndex) -> V {
        at_caller(|| {
            let from = from.into_index();
            let (part, slot) = match self.has_whole_warps() {
                true => (self.warp().shuffle(value, from % WARP), from / WARP),
                false => (value, from),
            };
            self.gather(part, 0).read(slot, 1)[0]
        })
    }

    fn reduce<V: Symbolic>(self, value: V, combine: impl Fn(V, V) -> V) -> V {
        at_caller(|| {
            let in_warp = |value| self.warp().reduce_to_first_lane(value, &combine);
            self.reduce_by_warps(value, in_warp, &combine)
        })
    }
}
