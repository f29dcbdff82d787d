use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use cuvee_ir::MemoryKind;
use cuvee_ir::build::Value;

use super::path::{Path, scalars_of};
use super::{Access, Atomic, IntoIndex, ReadWrite, Readable, View};
use crate::kernel::val::{from_each, leaves};
use crate::kernel::{Carrier, Carry, IntoVal, Traceable, at_caller};

/// The place of one `T` in global, shared or local memory. A cell of an array can be indexed further.
///
/// In a `#[kernel]`, `a[i]` and `*cell` read and write it as they would a Rust place. Its indices are
/// checked at each access. Where one is out of range, a read gives zeros, a write is skipped, and
/// the launch fails.
pub struct Cell<T, A = ReadWrite> {
    pub(in crate::kernel) path: Path,
    ty: PhantomData<(T, A)>,
}

/// Memory that belongs to this thread, and starts as zeros.
///
/// Unlike an array of [`Val`](crate::kernel::Val)s, which lives in registers, it is cheap to index
/// by a value that is known only on the device.
#[track_caller]
pub fn local<T: Traceable + Pod>() -> Cell<T> {
    at_caller(|| Cell::new(Path::declare::<T>("local", MemoryKind::Local, None, &[])))
}

impl<T, A> Cell<T, A> {
    pub(in crate::kernel) fn new(path: Path) -> Self {
        Self { path, ty: PhantomData }
    }
}

impl<T: Traceable, A: Readable> Cell<T, A> {
    /// Reads the value.
    #[track_caller]
    pub fn get(self) -> T::Val {
        at_caller(|| from_each(self.path.access(&scalars_of::<T>(), |place| place.read(false))))
    }
}

impl<T: Traceable> Cell<T, ReadWrite> {
    /// Writes the value.
    #[track_caller]
    pub fn set(self, value: impl IntoVal<T>) {
        at_caller(|| self.write(0, &leaves(value.into_val())));
    }

    /// Reads the value, lets `change` change it, and writes the scalars that it changed.
    #[track_caller]
    pub fn update<R>(self, change: impl FnOnce(&mut T::Val) -> R) -> R {
        let mut value = self.get();
        let old = leaves(value);
        let result = change(&mut value);
        let new = leaves(value);
        let is_changed: Vec<_> = old.iter().zip(&new).map(|(a, b)| a.id() != b.id()).collect();
        let mut skipped = 0;
        for run in is_changed.chunk_by(|a, b| a == b) {
            if run[0] {
                at_caller(|| self.write(skipped, &new[skipped..][..run.len()]));
            }
            skipped += run.len();
        }
        result
    }

    /// The same place, for atomic accesses.
    pub fn atomic(self) -> Cell<T, Atomic> {
        Cell::new(self.path)
    }

    fn write(self, skipped: usize, values: &[Value]) {
        self.path.access(&[], |place| {
            place.write(skipped, values, false);
            Vec::new()
        });
    }
}

impl<T: Traceable, const N: usize, A: Access> Cell<[T; N], A> {
    /// `N`.
    #[allow(clippy::len_without_is_empty, reason = "the length is a constant")]
    pub fn len(self) -> usize {
        N
    }

    /// The array as a view, for a function that takes any length.
    pub fn as_slice(self) -> View<T, 1, A> {
        View::new(self.path)
    }
}

impl<T: Traceable, const H: usize, const W: usize, A: Access> Cell<[[T; W]; H], A> {
    /// The array of arrays as a view, for a function that takes any shape.
    pub fn as_matrix(self) -> View<T, 2, A> {
        View::new(self.path)
    }
}

impl<T: Traceable, const LEN: usize, A: Readable> Cell<[T; LEN], A> {
    /// Reads `N` neighbours, as [`View::load`] does.
    #[track_caller]
    pub fn load<const N: usize>(self, first: impl IntoIndex) -> [T::Val; N] {
        self.as_slice().load(first)
    }
}

impl<T: Traceable, const LEN: usize> Cell<[T; LEN], ReadWrite> {
    /// Writes `N` neighbours, as [`View::store`] does.
    #[track_caller]
    pub fn store<const N: usize>(self, first: impl IntoIndex, values: [T::Val; N]) {
        self.as_slice().store(first, values);
    }
}

/// Which element it is may change in a branch or a loop, and which buffer may not.
impl<T, A> Carry for Cell<T, A> {
    fn carry(&mut self, carrier: &mut Carrier) {
        self.path.carry(carrier);
    }
}

impl<T, A> Clone for Cell<T, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, A> Copy for Cell<T, A> {}

impl<T, A> fmt::Debug for Cell<T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}
