//! What the threads of a block or a warp can do together.

use cuvee_ir::WarpReduction;
use cuvee_ir::build;

use super::{Portion, Team, sort};
use crate::kernel::{Integer, IntoIndex, IntoVal, Number, Steps, Symbolic, Val, at_caller};

pub(super) mod sealed {
    use crate::kernel::Symbolic;
    use crate::kernel::team::Turn;

    /// What a scan gives each thread. The first thread's `exclusive` means nothing.
    pub struct Scanned<V> {
        pub inclusive: V,
        pub exclusive: V,
    }

    /// The steps that differ between a block's collectives and a warp's.
    pub trait Exchange: Copy {
        fn threads(self) -> usize;

        /// How the grid's groups of this kind take turns.
        fn turn_in_grid(self) -> Turn;

        /// The value of the thread whose rank differs in these bits, or its own if there is none.
        fn exchange<V: Symbolic>(self, value: V, rank_bits: usize) -> V;

        /// Reduces each warp with `in_warp`, and then their first lanes' results with `combine`.
        fn reduce_by_warps<V: Symbolic>(
            self,
            value: V,
            in_warp: impl Fn(V) -> V,
            combine: impl Fn(V, V) -> V,
        ) -> V;

        fn scan<V: Symbolic>(self, value: V, combine: &impl Fn(V, V) -> V) -> Scanned<V>;
    }
}

/// A team whose threads can wait for each other and exchange values: a [`Block`](super::Block) or a
/// [`Warp`](super::Warp).
///
/// All its threads must reach each of these calls together, `claim` aside. A kernel in which some
/// might not is refused. Values may be numbers, tuples, arrays or structs. Only [`sync`](Self::sync)
/// promises to order the threads' accesses to memory.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, kernel::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// #[kernel(threads = 4)]
/// fn sorted_sums(block: Block, x: SliceMut<u32>) {
///     let sorted = block.sort(x[block.rank()], |a, b| a < b);
///     x[block.rank()] = block.inclusive_sum(sorted);
/// }
///
/// let mut x = DeviceBuffer::from_slice(&stream, &[300_u32, 1, 4000, 20])?;
/// sorted_sums(&stream, &mut x)?;
/// assert_eq!(x.to_vec(&stream)?, [1, 21, 321, 4321]);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub trait ThreadGroup: Team + sealed::Exchange {
    /// Hands each value of a range to one of the grid's blocks or warps. All of that one's threads
    /// get it, so they can work on it together.
    ///
    /// It is right for any grid, and asks for one in which each gets one value.
    #[track_caller]
    fn claim<T: Integer>(self, range: impl Into<Steps<T>>) -> Portion<T> {
        at_caller(|| Portion::new(range.into(), self.turn_in_grid()))
    }

    /// Waits for all the threads. What any wrote before, all can read afterwards.
    #[doc(alias = "__syncthreads", alias = "__syncwarp")]
    #[track_caller]
    fn sync(self);

    /// Whether the condition holds in any thread.
    #[doc(alias = "__syncthreads_or", alias = "__any_sync")]
    #[track_caller]
    fn any(self, condition: impl IntoVal<bool>) -> Val<bool>;

    /// Whether the condition holds in every thread.
    #[doc(alias = "__syncthreads_and", alias = "__all_sync")]
    #[track_caller]
    fn all(self, condition: impl IntoVal<bool>) -> Val<bool>;

    /// The number of threads where the condition holds.
    #[doc(alias = "__syncthreads_count")]
    #[track_caller]
    fn count(self, condition: impl IntoVal<bool>) -> Val<u32>;

    /// The value of the thread whose rank is `from`. All threads must name the same one.
    #[track_caller]
    fn broadcast<V: Symbolic>(self, value: V, from: impl IntoIndex) -> V;

    /// Combines all the threads' values in the order of their ranks, and gives each the result.
    /// The operation must be associative, and need not commute.
    #[track_caller]
    fn reduce<V: Symbolic>(self, value: V, combine: impl Fn(V, V) -> V) -> V;

    /// The sum of all the threads' values. Floats are added in the same order at each run.
    #[track_caller]
    fn sum<T: Number>(self, value: Val<T>) -> Val<T> {
        reduce_numbers(self, value, WarpReduction::Add, |a, b| a + b)
    }

    /// The least of all the threads' values. A NaN loses to a number.
    #[track_caller]
    fn min<T: Number>(self, value: Val<T>) -> Val<T> {
        reduce_numbers(self, value, WarpReduction::Min, |a, b| a.min(b))
    }

    /// The greatest of all the threads' values. A NaN loses to a number.
    #[track_caller]
    fn max<T: Number>(self, value: Val<T>) -> Val<T> {
        reduce_numbers(self, value, WarpReduction::Max, |a, b| a.max(b))
    }

    /// Combines the values of the threads up to and including this one, as `reduce` does.
    #[track_caller]
    fn inclusive_scan<V: Symbolic>(self, value: V, combine: impl Fn(V, V) -> V) -> V {
        at_caller(|| self.scan(value, &combine).inclusive)
    }

    /// Combines `initial` and the values of the threads before this one, as `reduce` does.
    #[track_caller]
    fn exclusive_scan<V: Symbolic>(
        self,
        value: V,
        initial: impl IntoVal<V::Host>,
        combine: impl Fn(V, V) -> V,
    ) -> V {
        at_caller(|| {
            let (initial, before) = (initial.into_val(), self.scan(value, &combine).exclusive);
            self.rank().eq(0).select(initial, combine(initial, before))
        })
    }

    /// The sum of the values of the threads up to and including this one.
    #[track_caller]
    fn inclusive_sum<T: Number>(self, value: Val<T>) -> Val<T> {
        self.inclusive_scan(value, |a, b| a + b)
    }

    /// The sum of the values of the threads before this one.
    #[track_caller]
    fn exclusive_sum<T: Number>(self, value: Val<T>) -> Val<T> {
        let zero = Val::<T>::from_value(build::from_bits(T::TYPE, 0));
        self.exclusive_scan(value, zero, |a, b| a + b)
    }

    /// Sorts the threads' values, and gives each thread the one at its rank. Equal values may change
    /// their order.
    #[track_caller]
    fn sort<V: Symbolic>(self, value: V, is_less: impl Fn(V, V) -> Val<bool>) -> V {
        self.sort_items([value], is_less)[0]
    }

    /// Like [`sort`](Self::sort), with a power of two of items in each thread. The first thread gets
    /// the `N` least, in order.
    #[track_caller]
    fn sort_items<V: Symbolic, const N: usize>(
        self,
        items: [V; N],
        is_less: impl Fn(V, V) -> Val<bool>,
    ) -> [V; N] {
        const { assert!(N.is_power_of_two(), "each thread must have a power of two of items") };
        at_caller(|| sort::bitonic(self, items, is_less))
    }
}

/// A reduction that the hardware may do across a warp in one instruction.
#[track_caller]
fn reduce_numbers<T: Number>(
    group: impl ThreadGroup,
    value: Val<T>,
    reduction: WarpReduction,
    combine: fn(Val<T>, Val<T>) -> Val<T>,
) -> Val<T> {
    let in_warp = |value: Val<T>| Val::from_value(value.value().reduce_warp(reduction));
    at_caller(|| group.reduce_by_warps(value, in_warp, combine))
}
