//! Accesses that move several neighbouring elements at once.

use cuvee_ir::build::Value;

use super::path::{choose, scalars_of, zeros};
use super::{IntoIndex, ReadWrite, Readable, Subscript, View};
use crate::kernel::val::{from_each, leaves};
use crate::kernel::{Traceable, Val, at_caller};

impl<T: Traceable, A: Readable> View<T, 1, A> {
    /// Reads `N` elements from `first` on, with one check and the widest loads that their
    /// alignment allows.
    ///
    /// They must all be in range. For a length that `N` does not divide, read through
    /// [`masked`](Self::masked), which gives zeros for the elements past the end.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, kernel::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// #[kernel]
    /// fn copy(grid: Grid, from: Slice<f32>, to: SliceMut<f32>) {
    ///     for i in grid.share((0..to.len()).step_by(4)) {
    ///         to.masked().store(i, from.masked().load::<4>(i));
    ///     }
    /// }
    ///
    /// let from = DeviceBuffer::from_slice(&stream, &[1.0, 2.0, 3.0, 4.0, 5.0])?;
    /// let mut to = DeviceBuffer::<f32>::zeroed(&stream, 5)?;
    /// copy(&stream, &from, &mut to)?;
    /// assert_eq!(to.to_vec(&stream)?, [1.0, 2.0, 3.0, 4.0, 5.0]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    pub fn load<const N: usize>(self, first: impl IntoIndex) -> [T::Val; N] {
        const { assert!(N > 0, "a load moves at least one element") };
        at_caller(|| {
            let (first, types) = (first.into_index(), scalars_of::<[T; N]>());
            let path = self.at(first).path;
            let each = || (0..N).flat_map(|i| leaves(self.at(first + i).get())).collect();
            let all = || path.place(N as u32).map_or_else(|| zeros(&types), |at| at.read(false));
            from_each(self.together_or_apart::<N>(first, &types, all, each))
        })
    }

    /// Makes an access to `N` elements as one where it can, and otherwise element by element.
    fn together_or_apart<const N: usize>(
        self,
        first: Val<usize>,
        results: &[cuvee_ir::Type],
        together: impl FnOnce() -> Vec<Value>,
        apart: impl FnOnce() -> Vec<Value>,
    ) -> Vec<Value> {
        if !self.path.has_spans() {
            return apart();
        }
        match self.at(first).path.is_unmasked(N as u32) {
            Some(is_whole) => choose(is_whole, results, together, apart),
            None => together(),
        }
    }
}

impl<T: Traceable> View<T, 1, ReadWrite> {
    /// Writes `N` elements from `first` on, as [`load`](Self::load) reads them.
    #[track_caller]
    pub fn store<const N: usize>(self, first: impl IntoIndex, values: [T::Val; N]) {
        const { assert!(N > 0, "a store moves at least one element") };
        at_caller(|| {
            let first = first.into_index();
            let each = || {
                values.into_iter().enumerate().for_each(|(i, value)| self.at(first + i).set(value));
                Vec::new()
            };
            let all = || {
                if let Some(place) = self.at(first).path.place(N as u32) {
                    place.write(0, &leaves(values), false);
                }
                Vec::new()
            };
            self.together_or_apart::<N>(first, &[], all, each);
        });
    }
}
